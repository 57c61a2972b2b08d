"""A bake's settings as Blender properties, saved with each effect."""

import bpy
from bpy import props
from bpy.types import Object, PropertyGroup

from ...flipbook.settings import LISTS, MAX_SIDE, QUALITIES, ROWS, Settings
from ...model.effect import MapType
from ...model.parameters import Param, ParamType, Role, Unit, Value
from ...model.preset_format import POST_PROCESSING
from .owner import EFFECT_KEY, FINISH_KEY, Owner, require_effect

SAVED = "swirl_bake"
_OWNER_TYPES = (bpy.types.Material, bpy.types.Object)
# Settings that the effect decides until their switch is on.
SWITCHES = {
    "use_columns": ("columns",),
    "use_duration": ("duration",),
    "use_range": ("frame_start", "frame_end"),
    "use_padding": ("padding",),
}
STAGED_MAPS = (MapType.MOTION, MapType.GRADIENT, MapType.NORMAL)
_PLAYBACK = (
    ("AUTO", "Automatic", "A one-shot if the effect has a ramp, else a loop"),
    ("LOOP", "Loop", "The last frame leads back into the first"),
    ("ONCE", "Once", "Includes both ends of the range"),
)


SUBJECTS = (
    ("EFFECT", "Effect", "The active effect alone"),
    ("SELECTION", "Selection", "The selected objects and their children, as a camera sees them"),
    ("COLLECTION", "Collection", "All in the active object's collection, as a camera sees it"),
)


def row_property(row: Param, bounded: bool, **more: Value) -> object:
    """Blender clamps to a bound in silence, so an operator has none and reports instead."""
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
    """Its index from 1, or 0 if the settings are none of the qualities."""
    now = {key: getattr(saved, key) for key in ("frames", "samples", "compress")}
    now["size"] = tuple(saved.size)
    return next((n for n, wanted in enumerate(QUALITIES.values(), 1) if wanted == now), 0)


def _set_quality(saved: PropertyGroup, number: int) -> None:
    for key, value in list(QUALITIES.values())[number - 1].items():
        setattr(saved, key, value)


def _post_property(row: Param) -> object:
    """Edits the post-processing that the effect took from its preset."""

    def get(settings: PropertyGroup) -> Value:
        value = settings.id_data.get(FINISH_KEY, {}).get(row.key, row.default)
        return row.index(value) if row.choices else value

    def put(settings: PropertyGroup, value: Value) -> None:
        changed = {row.key: row.choices[value].id if row.choices else value}
        settings.id_data[FINISH_KEY] = dict(settings.id_data.get(FINISH_KEY, {})) | changed

    return row_property(row, bounded=True, get=get, set=put, options=set())


def _saved_properties() -> dict[str, Value]:
    found = {
        key: _post_property(row)
        if key in POST_PROCESSING
        else row_property(row, True, options=set())
        for key, row in ROWS.items()
    }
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
    stem: props.StringProperty(name="Name", description="Of the files; by default the object's")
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
        description="Pixel art with the colors of a .gpl, .hex or PNG file",
        subtype="FILE_PATH",
        options={"PATH_SUPPORTS_BLEND_RELATIVE"},
    )
    subject: props.EnumProperty(name="Bake", items=SUBJECTS, options=set())
    playback: props.EnumProperty(name="Playback", items=_PLAYBACK, options=set())
    quality: props.EnumProperty(
        name="Quality",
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


def is_staged(owner: Owner, subject: str | None = None) -> bool:
    return (subject or getattr(owner, SAVED).subject) != "EFFECT" or EFFECT_KEY not in owner


def subject_of(
    owner: Owner, obj: Value, selected: list[Object], subject: str | None = None
) -> Value:
    """As `api.bake_flipbook` takes it. `obj` carries the owner."""
    if not is_staged(owner, subject) or not isinstance(obj, Object):
        return obj
    if (subject or getattr(owner, SAVED).subject) == "COLLECTION" and obj.users_collection:
        home = obj.users_collection[0]
        return [obj, *home.all_objects] if home.is_embedded_data else home
    return list(dict.fromkeys([obj, *selected]))


def saved_options(owner: Owner, subject: str | None = None) -> dict[str, Value]:
    """As `api.bake_flipbook` takes them."""
    saved, effect = (
        getattr(owner, SAVED),
        None if is_staged(owner, subject) else require_effect(owner),
    )
    automatic = {k for switch, keys in SWITCHES.items() if not getattr(saved, switch) for k in keys}
    # What the panel hides or grays out must not stop a bake.
    automatic |= {"budget", *(("view", "directions", "blend_loop") if effect else ())}
    options = {key: getattr(saved, key) for key in ROWS if key not in automatic}
    options["maps"] = [
        name for name in saved.maps if name in (effect.maps if effect else STAGED_MAPS)
    ] or None
    options["backdrop"] = saved.backdrop if effect and Role.IMAGE in effect.roles else None
    options |= {
        "engine": sorted(saved.engine),
        "scenes": sorted(saved.scenes),
        "palette": saved.palette or None,
    }
    loop = None if saved.clips else {"LOOP": True, "ONCE": False}.get(saved.playback)
    return options | {"name": saved.stem or None, "size": tuple(saved.size), "loop": loop}
