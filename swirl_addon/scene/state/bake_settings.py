"""A bake's settings as Blender properties, saved with each effect.

Enabling the add-on imports this module, so what knows of effects is imported on first use.
"""

from typing import TYPE_CHECKING

import bpy
from bpy import props
from bpy.types import Material, Object, PropertyGroup, Scene

from ...errors import SwirlError
from ...flipbook.maps import map_types_named, optional_maps
from ...flipbook.settings import LISTS, MAX_SIDE, QUALITIES, ROWS, Settings
from ...model.menus import POST_PROCESSING
from ...model.parameters import Param, ParamType, Role, Unit, Value

if TYPE_CHECKING:
    from ...model.effect import Effect

# The settings are held by an effect's owner, by an object with no effect, or with nothing active by
# the scene, which bakes footage.
Holder = Material | Object | Scene
SAVED = "swirl_bake"
_OWNER_TYPES = (Material, Object, Scene, bpy.types.Collection)
# Settings that the effect decides until their switch is on.
SWITCHES = {
    "use_columns": ("columns",),
    "use_duration": ("duration",),
    "use_range": ("frame_start", "frame_end"),
    "use_padding": ("padding",),
}
_OF_OBJECTS = ("view", "directions")
_OF_EFFECTS = ("ramp", "clips", "repeat", "samples")  # Footage does not use these.
_NOTHING_CHOSEN = "No effect is active, and nothing is selected to bake: or choose footage"
_PLAYBACK = (
    ("AUTO", "Automatic", "A one-shot if the effect has a ramp, else a loop"),
    ("LOOP", "Loop", "The last frame leads back into the first"),
    ("ONCE", "Once", "Includes both ends of the range"),
)


SUBJECTS = (
    ("EFFECT", "Effect", "The active effect alone"),
    ("SELECTION", "Selection", "The selected objects and their children, as a camera sees them"),
    ("COLLECTION", "Collection", "All in the active object's collection, as a camera sees it"),
    ("FOOTAGE", "Footage", "A movie, or a numbered sequence of images"),
)


def row_property(row: Param, bounded: bool, **more: Value) -> object:
    """Makes the Blender property of a bake option. Blender clamps to a bound in silence, so an
    operator has none and reports instead."""
    common = {"name": row.label, "description": row.tooltip, "default": row.default, **more}
    if row.type is ParamType.ENUM:
        return props.EnumProperty(items=[choice[:] for choice in row.choices], **common)
    if row.type is ParamType.BOOL:
        return props.BoolProperty(**common)
    common["soft_min"], common["soft_max"] = row.slider or row.limits
    if bounded:
        common["min"], common["max"] = row.limits
    if row.type is ParamType.INT:
        return props.IntProperty(**common)
    return props.FloatProperty(
        subtype="TIME_ABSOLUTE" if row.unit is Unit.TIME else "NONE", **common
    )


def list_property(row: Param, options: set[str]) -> object:
    items = [(*choice, 1 << index) for index, choice in enumerate(row.choices)]
    flags: Value = options | {"ENUM_FLAG"}
    return props.EnumProperty(name=row.label, description=row.tooltip, items=items, options=flags)


def _quality_of(saved: "SWIRL_PG_bake") -> int:
    """Gives the index, from 1, of the quality that the settings match, or 0 if they match none."""
    now = {key: getattr(saved, key) for key in ("frames", "samples", "compress")}
    now["size"] = tuple(saved.size)
    return next((n for n, wanted in enumerate(QUALITIES.values(), 1) if wanted == now), 0)


def _set_quality(saved: PropertyGroup, number: int) -> None:
    for key, value in list(QUALITIES.values())[number - 1].items():
        setattr(saved, key, value)


def _post_property(row: Param) -> object:
    """Edits the post-processing that the effect took from its preset."""

    def get(settings: PropertyGroup) -> Value:
        from .owner import FINISH_KEY

        value = settings.id_data.get(FINISH_KEY, {}).get(row.key, row.default)
        return row.index(value) if row.choices else value

    def put(settings: PropertyGroup, value: Value) -> None:
        from .owner import FINISH_KEY

        changed = {row.key: row.choices[value].id if row.choices else value}
        settings.id_data[FINISH_KEY] = dict(settings.id_data.get(FINISH_KEY, {})) | changed

    return row_property(row, bounded=True, get=get, set=put, options=set())


def _saved_properties() -> dict[str, Value]:
    found = {key: row_property(row, bounded=True, options=set()) for key, row in ROWS.items()}
    found |= {key: _post_property(ROWS[key]) for key in POST_PROCESSING}
    found |= {key: list_property(row, options=set()) for key, row in LISTS.items()}
    for switch, keys in SWITCHES.items():
        tooltip = f"Set this by hand. {ROWS[keys[0]].tooltip}"
        found[switch] = props.BoolProperty(name="Custom", description=tooltip, options=set())
    return found


class SWIRL_PG_bake(bpy.types.PropertyGroup):
    directory: props.StringProperty(
        name="Folder",
        description="Where the flipbook is written",
        subtype="DIR_PATH",
        options={"PATH_SUPPORTS_BLEND_RELATIVE"},
    )
    stem: props.StringProperty(
        name="Name", description="The name of the files. If it is empty, they take the object's"
    )
    size: props.IntVectorProperty(
        name="Cell Size",
        description="Width and height of one frame",
        size=2,
        default=Settings.size,
        min=1,
        max=MAX_SIDE,
        subtype="XYZ",
        options=set(),
    )
    palette: props.StringProperty(
        name="Palette",
        description="Pixel art in the colors of a palette file, or in hex colors typed here",
        subtype="FILE_PATH",
        options={"PATH_SUPPORTS_BLEND_RELATIVE"},
    )
    is_sheet_layer: props.BoolProperty(
        name="Sheet",
        description="In an exported collection, play this effect as a flipbook: it takes less time "
        "to draw, and more memory",
        options=set(),
    )
    footage: props.StringProperty(
        name="File",
        description="The movie to bake, or any one image of a numbered sequence",
        subtype="FILE_PATH",
        options={"PATH_SUPPORTS_BLEND_RELATIVE"},
    )
    subject: props.EnumProperty(
        name="Bake", description="What the flipbook shows", items=SUBJECTS, options=set()
    )
    playback: props.EnumProperty(
        name="Playback",
        description="Whether the flipbook loops or plays once",
        items=_PLAYBACK,
        options=set(),
    )
    quality: props.EnumProperty(
        name="Quality",
        description="How large and how sharp the flipbook is",
        items=[(*choice, number) for number, choice in enumerate(QUALITIES, 1)],
        get=_quality_of,
        set=_set_quality,
        options=set(),
    )


SWIRL_PG_bake.__annotations__.update(_saved_properties())


def attach() -> None:
    bpy.utils.register_class(SWIRL_PG_bake)
    for owner_type in _OWNER_TYPES:
        setattr(owner_type, SAVED, props.PointerProperty(type=SWIRL_PG_bake))


def detach() -> None:
    for owner_type in _OWNER_TYPES:
        delattr(owner_type, SAVED)
    bpy.utils.unregister_class(SWIRL_PG_bake)


def is_sheet_layer(holder: Holder) -> bool:
    return hasattr(holder, SAVED) and bool(getattr(holder, SAVED).is_sheet_layer)


def bakes_footage(holder: Holder, subject: str | None = None) -> bool:
    return isinstance(holder, Scene) or (subject or getattr(holder, SAVED).subject) == "FOOTAGE"


def effect_to_bake(holder: Holder, subject: str | None = None) -> "Effect | None":
    """Gives the holder's effect if that is baked alone, or None if objects are baked. `subject`
    takes the place of the saved one."""
    from .owner import EFFECT_KEY, require_effect

    is_alone = (subject or getattr(holder, SAVED).subject) == "EFFECT"
    if isinstance(holder, Scene) or not (is_alone and EFFECT_KEY in holder):
        return None
    return require_effect(holder)


def subject_of(
    holder: Holder, obj: Holder, selected: list[Object], subject: str | None = None
) -> Value:
    """Gives what to bake, as `api.bake_flipbook` takes it. `obj` is the holder or its carrier."""
    if bakes_footage(holder, subject):
        if not (footage := getattr(holder, SAVED).footage):
            idle = isinstance(holder, Scene)
            raise SwirlError(_NOTHING_CHOSEN if idle else "Choose the footage to bake")
        return footage
    if not isinstance(obj, Object) or effect_to_bake(holder, subject):
        return obj
    if (subject or getattr(holder, SAVED).subject) == "COLLECTION" and obj.users_collection:
        home = obj.users_collection[0]
        return [obj, *home.all_objects] if home.is_embedded_data else home
    return list(dict.fromkeys([obj, *selected]))


def unused_options(holder: Holder, subject: str | None = None) -> set[str]:
    """Names the options that do not apply to what the holder bakes, which the panel hides."""
    from . import image_files, images

    saved, effect = getattr(holder, SAVED), effect_to_bake(holder, subject)
    is_footage = bakes_footage(holder, subject)
    unused = {*_OF_OBJECTS, *_OF_EFFECTS} if is_footage else {"alpha_from_brightness"}
    if effect and not isinstance(holder, Scene):
        unused.update(_OF_OBJECTS)
        if not any(map(image_files.moves, images.chosen(holder, effect).values())):
            unused.add("blend_loop")
    if saved.playback == "ONCE" or (saved.clips and not is_footage):
        unused.add("blend_loop")
    return unused


def saved_options(holder: Holder, subject: str | None = None) -> dict[str, Value]:
    """Gives the saved options, as `api.bake_flipbook` takes them. What the panel hides or grays out
    is left out, since it must not stop a bake."""
    saved, effect = getattr(holder, SAVED), effect_to_bake(holder, subject)
    unused = {"budget", *unused_options(holder, subject)}
    for switch, keys in SWITCHES.items():
        if not getattr(saved, switch):
            unused.update(keys)
    options = {key: getattr(saved, key) for key in ROWS if key not in unused}
    offered = optional_maps(effect)
    maps = [k.id for k in map_types_named(saved.maps) if k.is_always_baked or k.id in offered]
    return options | {
        "name": saved.stem or None,
        "size": tuple(saved.size),
        "loop": None if options.get("clips") else {"LOOP": True, "ONCE": False}.get(saved.playback),
        "maps": maps or None,
        "backdrop": saved.backdrop if effect and Role.IMAGE in effect.roles else None,
        "engine": sorted(saved.engine),
        "scenes": sorted(saved.scenes),
        "palette": saved.palette or None,
    }
