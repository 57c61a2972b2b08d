"""What a bake takes in video memory, and the most that fits into some."""

from collections.abc import Mapping
from dataclasses import replace

from ..errors import SwirlError
from ..model.effect import Effect
from ..model.parameters import Values
from .defaults import resolve_defaults
from .maps import map_types, map_types_named
from .settings import Backdrop, Settings
from .sheets import Sheet, sheets_for, shown_among

_FRAMES = (64, 36, 16)
_SIDES = (512, 384, 256, 224, 192, 160, 128, 96, 64, 48, 32)


def video_bytes(settings: Settings, sheets: Mapping[str, Sheet]) -> int:
    """With mips. Engines compress the sheet that they show to a byte a pixel."""
    has_mips = settings.backdrop is Backdrop.NONE and not settings.is_pixel_art
    shown = shown_among(sheets)
    pixels = shown.grid.size[0] * shown.grid.size[1]
    color = (pixels if settings.compress else shown.video_bytes) * (4 / 3 if has_mips else 1)
    others = [sheet for sheet in sheets.values() if not sheet.spec.is_shown]
    return round(color) + sum(sheet.video_bytes for sheet in others)


def fitting(settings: Settings, effect: Effect, has_image: bool) -> Values:
    """The options that fit its budget. With vectors few frames will do, so size comes first."""
    chosen = map_types_named(resolve_defaults(settings, effect, has_image).maps)
    kept = [kind.id for kind in chosen if not kind.saves_frames]
    offered = [kind for kind in map_types().values() if kind.is_offered_by(effect)]
    smoothing = [kind.id for kind in offered if kind.saves_frames and not settings.is_pixel_art]
    longest = max(settings.size)
    for side in _SIDES:
        if side > max(longest, _SIDES[-1]):
            continue
        width, height = (max(round(each * side / longest / 4) * 4, 4) for each in settings.size)
        for frames in _FRAMES:
            maps = kept if frames == max(_FRAMES) else kept + smoothing
            options = {"frames": frames, "size": (width, height), "maps": maps, "budget": 0}
            options |= {"data_scale": 0.25, "compress": True}
            tried = replace(settings, columns=None).updated(options)
            tried = resolve_defaults(tried, effect, has_image)
            if video_bytes(tried, sheets_for(tried)) <= settings.budget * 1e6:
                return options
    raise SwirlError(f"No flipbook fits into {settings.budget:g} MB: allow more, or use fewer maps")
