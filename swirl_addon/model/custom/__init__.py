"""A user's own shader as an effect.

The adapter is imported on first use, to keep enabling the add-on quick.
"""

from dataclasses import replace
from functools import lru_cache

from ..effect import CustomShader, Effect, Kind


@lru_cache(maxsize=256)
def effect_for(shader: CustomShader) -> Effect:
    """Raises for a mistake in it, with its line."""
    from .adapter import adapted

    effect = adapted(shader)
    # One object for each effect, however it was asked for, since caches go by identity.
    return _FIRST.setdefault(effect.id, effect)


_FIRST: dict[str, Effect] = {}


def already_made(effect_id: str) -> Effect | None:
    return _FIRST.get(effect_id)


def as_kind(shader: CustomShader, kind: Kind) -> Effect:
    return effect_for(replace(shader, kind=kind))
