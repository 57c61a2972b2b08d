"""The defaults that earlier formats had, so that what leaves a value out keeps its picture."""

from functools import lru_cache

from .effect import Effect, Kind
from .parameters import Value, Values

# Each default that has changed, under the last format that had it, and then under an effect's id
# or under a kind for every effect of that kind. Presets and .blend files number their formats
# alike. A new parameter belongs here too if its default changes the picture.
_CHANGED_AFTER: dict[int, dict[str, Values]] = {
    2: {
        Kind.SCREEN: {"use_gradual": False},
        "schwarzschild": {
            "disc_style": "streaks",
            "use_surround": False,
            "brightness": 1.6,
            "turbulence": 0.6,
            "rings": 2.2,
        },
        Kind.MATERIAL: {
            "spark_segments": 1,
            "spark_clumping": 0.0,
            "spark_follow": 1.0,
            "spark_skitter": 0.0,
            "spark_light": 0.0,
        },
    }
}


@lru_cache(maxsize=256)
def former_defaults(effect: Effect, version: int) -> Values:
    """The effect's defaults in that format, where they differ from today's."""
    found: dict[str, Value] = {}
    # From the newest back, so that the entry nearest to the format is the one that stays.
    for last, changes in sorted(_CHANGED_AFTER.items(), reverse=True):
        if last >= version:
            found |= changes.get(effect.kind, {})
            found |= changes.get(effect.id, {})
    return {key: value for key, value in found.items() if key in effect.by_key}
