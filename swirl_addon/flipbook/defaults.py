"""Fills in the settings that are left automatic, and refuses those that do not go together."""

import math
from dataclasses import replace

from ..errors import SwirlError, UnusedOption
from ..model.effect import Effect
from ..model.menus import Shape
from ..model.parameters import Role, Values
from .maps import map_types, map_types_named
from .maps.base import MapType
from .settings import Alpha, Backdrop, BlendSpace, Depth, Engine, Format, Settings


def resolve_defaults(settings: Settings, effect: Effect, has_image: bool) -> Settings:
    """With what follows from the effect and the engines. `has_image` if the user gave it one."""
    for_web = Engine.WEB in settings.engine
    if settings.format is Format.WEBP and {Engine.UNITY, Engine.UNREAL} & {*settings.engine}:
        raise SwirlError("Unity and Unreal cannot load WebP: bake PNG for them")
    if settings.is_pixel_art and settings.format not in (Format.PNG, Format.TGA):
        raise SwirlError(f"{settings.format.upper()} keeps no palette: bake pixel art as PNG")
    if for_web and settings.format not in (Format.PNG, Format.WEBP):
        raise SwirlError(f"Browsers cannot load {settings.format.upper()}: bake PNG for the web")
    if for_web and settings.data_depth is Depth.HALF:
        raise SwirlError("Browsers cannot load EXR: bake 8-bit data maps for the web")
    if settings.clips and settings.loop:
        raise SwirlError("Clips hold a loop of their own: leave loop out")
    if settings.clips and settings.ramp in (Shape.PULSE, Shape.FLICKER):
        raise UnusedOption("ramp", f"Clips open and close, so they take no {settings.ramp}")
    if settings.blend_loop and (settings.clips or settings.loop is False):
        raise UnusedOption("blend_loop", "Clips, and what plays once, have no seam to blend")
    takes_image = Role.IMAGE in effect.roles
    if not takes_image and settings.backdrop in (Backdrop.IMAGE, Backdrop.CAMERA):
        raise SwirlError(f"{effect.label} distorts no image, so it takes no backdrop")
    maps = _maps(settings, effect, has_image)
    stands_alone = (effect.bounded or any(kind.holds_warp for kind in maps)) and not has_image
    automatic: Values = {
        # Browsers premultiply an image as they load it, so it must not be so already.
        "alpha": Alpha.PREMULTIPLIED if settings.engine and not for_web else Alpha.STRAIGHT,
        "blend_space": BlendSpace.SRGB if settings.engine == (Engine.WEB,) else BlendSpace.LINEAR,
        "data_depth": Depth.HALF if settings.is_hdr else Depth.BYTE,
        "backdrop": Backdrop.IMAGE if takes_image and not stands_alone else Backdrop.NONE,
    }
    chosen = {key: value for key, value in automatic.items() if getattr(settings, key) == "auto"}
    if settings.is_pixel_art:
        chosen |= {"alpha": Alpha.STRAIGHT, "blend_space": BlendSpace.SRGB, "compress": False}
    settings = replace(settings, maps=tuple(kind.id for kind in maps), **chosen)
    return _as_power_of_two(settings) if settings.power_of_two else settings


def _as_power_of_two(settings: Settings) -> Settings:
    def nearest(number: float) -> int:
        return 1 << round(math.log2(number))

    if nearest(settings.directions) != settings.directions:
        raise SwirlError(f"{settings.directions} directions cannot fill a power of two")
    frames, (width, height) = nearest(settings.frames), map(nearest, settings.size)
    columns = nearest(settings.columns or 1.01 * math.sqrt(frames * settings.directions))
    return replace(settings, frames=frames, size=(width, height), columns=columns)


def _maps(settings: Settings, effect: Effect, has_image: bool) -> list[MapType]:
    wanted = map_types_named(settings.maps)
    for kind in wanted:
        if not kind.is_offered_by(effect):
            raise SwirlError(f"{effect.label} has no {kind.id} map: leave it out of maps")
    offered = [kind for kind in map_types().values() if kind.is_offered_by(effect)]
    is_automatic = settings.backdrop is Backdrop.AUTO
    over_nothing = settings.backdrop is Backdrop.NONE or (is_automatic and not has_image)
    if settings.maps is None and settings.engine and over_nothing:
        wanted = [kind for kind in offered if kind.is_default_in_games(effect)]
    return [kind for kind in offered if kind.is_always_baked or kind in wanted]
