"""What a bake takes in video memory, and the most that fits into some."""

from collections.abc import Mapping
from dataclasses import replace

from ..errors import SwirlError
from ..model.effect import Effect, MapType
from ..model.parameters import Values
from .maps import GRAY, Map, maps_for
from .settings import Backdrop, Settings, resolve_defaults

_FRAMES, _SIDES = (16, 36, 64), (512, 384, 256, 224, 192, 160, 128, 96, 64, 48, 32)


def video_bytes(settings: Settings, maps: Mapping[str, Map]) -> int:
    """With mips. Engines compress color to a byte a pixel, and play a gray sheet in its place."""
    has_mips = settings.backdrop is Backdrop.NONE and not settings.is_pixel_art
    shown = maps.get(GRAY, maps[MapType.COLOR])
    pixels = shown.grid.size[0] * shown.grid.size[1]
    color = (pixels if settings.compress else shown.video_bytes) * (4 / 3 if has_mips else 1)
    others = (m for m in maps.values() if m is not shown and m.name != MapType.COLOR)
    return round(color) + sum(sheet.video_bytes for sheet in others)


def fitting(settings: Settings, effect: Effect, has_image: bool) -> Values:
    """The options that fit its budget. With vectors few frames will do, so size comes first."""
    kept = [
        name
        for name in resolve_defaults(settings, effect, has_image).maps or ()
        if name != MapType.MOTION
    ]
    for side in (side for side in _SIDES if side <= max(*settings.size, _SIDES[-1])):
        width, height = (
            max(round(each * side / max(settings.size) / 4) * 4, 4) for each in settings.size
        )
        for frames in reversed(_FRAMES):
            has_vectors = frames < _FRAMES[-1] and not settings.is_pixel_art
            maps = [*kept, *[MapType.MOTION] * (has_vectors and MapType.MOTION in effect.maps)]
            options = {"frames": frames, "size": (width, height), "maps": maps, "budget": 0}
            options |= {"data_scale": 0.25, "compress": True}
            tried = resolve_defaults(
                replace(settings, columns=None).updated(options), effect, has_image
            )
            if video_bytes(tried, maps_for(tried)) <= settings.budget * 1e6:
                return options
    raise SwirlError(f"No flipbook fits into {settings.budget:g} MB: allow more, or use fewer maps")
