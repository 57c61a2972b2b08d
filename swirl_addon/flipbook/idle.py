"""Options that do nothing beside the others that were chosen.

A source refuses an option that it can never use. One that is merely idle leaves the bake right, so
the bake goes on and names it in a warning, and the panel grays it out.
"""

from dataclasses import fields, replace
from typing import TYPE_CHECKING

from ..model.bodies import bodies_of
from ..model.parameters import Values
from .maps import map_types_named
from .maps.base import Storage
from .settings import Alpha, BlendSpace, Device, Engine, Format, Offer, Settings

if TYPE_CHECKING:
    from .plan import Plan


def idle_options(settings: Settings) -> dict[str, str]:
    """Gives each option that these settings leave with no effect, and the cause."""
    found: dict[str, str] = {}
    keys: tuple[str, ...]
    if not settings.engine:
        found |= dict.fromkeys(("scenes", "compress"), "no engine is chosen")
    if settings.is_hdr:
        found |= dict.fromkeys(("tonemap", "blend_space"), "an EXR holds linear light as it is")
    elif settings.alpha is Alpha.ADDITIVE:
        found["blend_space"] = "an additive sheet has no alpha to blend by"
    if not settings.is_pixel_art:
        found["dither"] = "there is no palette"
    if settings.palette:
        found["palette_size"] = "the palette gives the colors"
    if settings.is_pixel_art:
        keys = ("alpha", "blend_space", "compress", "drop_alpha")
        found |= dict.fromkeys(keys, "pixel art is stored exactly, with a hard alpha")
    # With an engine and no map chosen, the effect may bring a map of its own.
    may_get_more = settings.maps is None and settings.engine
    specs = [spec for kind in map_types_named(settings.maps) for spec in kind.sheets]
    if not may_get_more and not any(spec.storage is Storage.DATA for spec in specs):
        found |= dict.fromkeys(("data_scale", "data_depth"), "no map holds data")
    if settings.budget:
        keys = ("frames", "columns", "data_scale")
        found |= dict.fromkeys(keys, "the budget chooses it")
    return found


def idle_warnings(asked: Settings, plan: "Plan") -> list[str]:
    """Names each option that the user set in `asked`, and that makes no difference to the plan."""
    usual = Settings()
    chosen = {each.name: getattr(asked, each.name) for each in fields(Settings)}
    chosen = {key: value for key, value in chosen.items() if value != getattr(usual, key)}
    changes: Values = chosen | {"maps": plan.settings.maps}
    idle = idle_options(replace(plan.settings, **changes))
    if plan.settings.is_pixel_art:  # It is no mistake to ask for what pixel art gets anyway.
        gets = {"alpha": Alpha.STRAIGHT, "blend_space": BlendSpace.SRGB}
        chosen = {key: value for key, value in chosen.items() if gets.get(key) is not value}
    if asked.backend is Device.CPU:  # A bake that renders finishes its cells on the processor.
        del chosen["backend"]
    idle = _idle_in(plan) | idle
    found = [f"{key} does nothing here, as {idle[key]}" for key in chosen if key in idle]
    return found + _unread_maps(plan)


def _unread_maps(plan: "Plan") -> list[str]:
    """Names each map that only gives a shape in 3D, if all that is exported is 2D."""
    settings = plan.settings
    if {*settings.engine} != {Engine.GODOT} or settings.offers(Offer.SPATIAL):
        return []
    return [
        f"No exported scene reads the {kind.id} map, as scenes has only 2d: add 3d to use it"
        for kind in plan.map_types
        if {*kind.playback_steps} == {"relief"}
    ]


def _idle_in(plan: "Plan") -> dict[str, str]:
    """Gives what only a plan shows to be idle."""
    settings, source, found = plan.settings, plan.source, {}
    if all(sheet.extension is not Format.PNG for sheet in plan.maps.values()):
        found["smallest"] = "no sheet is a PNG"
    if Engine.GODOT not in settings.engine and {*settings.scenes} <= {Offer.FLAT, Offer.SPATIAL}:
        found["scenes"] = "only Godot has 2D and 3D scenes"
    if plan.sheet.has_alpha:
        found["drop_alpha"] = "the sheet may need its alpha; an additive one does not"
    if plan.zoom == 1 and not source.has_frames:
        has_body = bodies_of(plan.values)
        found["tight"] = "the cell must hold the body" if has_body else "the effect fills its cell"
    if not any(clip.loop for clip in plan.clips):
        found["repeat"] = "the sheet plays once"
    elif not (source.has_frames or _dissolves(plan)):
        found["repeat"] = "this effect loops with no dissolve"
    if source.has_whole_frames and not source.uses_the_scene and settings.shutter * plan.step < 2:
        found["shutter"] = "it is open for less than two frames of the footage"
    if source.uses_the_scene:
        found["backend"] = "a render uses the scene's own device"
    return found


def _dissolves(plan: "Plan") -> bool:
    """Tells whether the effect's GLSL asks if its speeds are rounded. Its first source is the
    common library, which always does."""
    _, *own = plan.effect.sources
    return any("FX_REPEATS" in source.code for source in own)
