"""An effect's state, held as custom properties of its owner.

Parameters are stored under their own keys. What the add-on works out has the prefix `swirl_`.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

import bpy
from bpy.types import ID, Material, Object
from idprop.types import IDPropertyGroup

from ...errors import SwirlError
from ...model import custom
from ...model.effect import Effect, Uniforms
from ...model.former_defaults import former_defaults
from ...model.parameters import Param, ParamType, Unit, Value, Values
from ...model.registry import effects
from .schema import PREFIX as PREFIX
from .schema import Key, Scope

FORMAT = 3
EFFECT_KEY = Key("effect", str)
FORMAT_KEY = Key("format", int)
PRESET_KEY = Key("preset", str, Scope.LOOK)
DIGEST_KEY = Key("digest", str)  # This tells which table and GLSL a data-block was made from.
FINISH_KEY = Key("finish", IDPropertyGroup, Scope.LOOK)  # This is the post-processing of a bake.
SHADER_KEY = Key("shader", str)  # This is a user's own shader, as it last compiled.

Owner = Material | Object  # A screen effect belongs to an Empty.
NO_EFFECT = "No effect is active"


_SUBTYPE_OF = {Unit.ANGLE: "ANGLE", Unit.TIME: "TIME_ABSOLUTE", Unit.FACTOR: "FACTOR"}


def effect_of(owner: ID | None) -> Effect | None:
    """Gives the owner's effect. Gives None for other data, and for an effect that a newer version
    wrote."""
    if owner is None or owner.get(FORMAT_KEY) not in range(1, FORMAT + 1):
        return None
    if isinstance(stored := owner.get(SHADER_KEY), str) and EFFECT_KEY in owner:
        return custom.from_stored(stored)
    return effects().get(owner.get(EFFECT_KEY))


def is_from_newer_version(owner: ID | None) -> bool:
    return owner is not None and EFFECT_KEY in owner and effect_of(owner) is None


def owner_of(obj: Object | None) -> Owner | None:
    """Gives the owner of the object's effect: itself, its active material, or its first material
    that is an effect."""
    if obj is None:
        return None
    candidates: list[Owner | None] = [obj, obj.active_material, *materials_of(obj)]
    return next((owner for owner in candidates if owner and EFFECT_KEY in owner), None)


def require_owner(obj: Object | None) -> Owner:
    """Gives the owner of the object's effect, and refuses an object that has none."""
    found = owner_of(obj)
    if found is None:
        raise SwirlError(NO_EFFECT)
    return found


def given_or_active(obj: Object | None) -> Object:
    """Gives the object, or else the active one. It raises an error if there is neither."""
    obj = obj or bpy.context.active_object
    if obj is None:
        raise SwirlError(NO_EFFECT)
    return obj


def materials_of(obj: Object) -> list[Material | None]:
    """Gives the material in each of the object's slots, and None for an empty slot."""
    return [slot.material for slot in obj.material_slots]


def all_owners() -> Iterator[tuple[Owner, Effect]]:
    for owner in (*bpy.data.materials, *bpy.data.objects):
        if effect := effect_of(owner):
            yield owner, effect


def is_editable(block: ID) -> bool:
    return not (block.library or block.override_library)


def require_editable(*blocks: ID) -> None:
    for block in blocks:
        if not is_editable(block):
            raise SwirlError(
                f"{block.name!r} is linked from another file: make it local to edit it"
            )


def takes_modifiers(obj: Object) -> bool:
    """Tells whether a modifier can be added. A library override takes new modifiers and keys,
    unless it is still locked."""
    override = obj.override_library
    return not (obj.library or (override and override.is_system_override))


def require_modifiable(*objects: Object) -> None:
    for obj in objects:
        if not takes_modifiers(obj):
            raise SwirlError(
                f"{obj.name!r} is linked from another file: make an editable override of it"
            )


def require_effect(owner: Owner | None, editable: bool = False) -> Effect:
    if owner is None:
        raise SwirlError(NO_EFFECT)
    effect = effect_of(owner)
    if is_from_newer_version(owner):
        raise SwirlError(f"{owner.name!r} was made by a newer Swirl FX: update the add-on")
    if effect is None:
        raise SwirlError(f"{owner.name!r} is no Swirl FX effect")
    if editable:
        require_editable(owner)
    return effect


def path_of(key: str) -> str:
    return f'["{key}"]'


def tooltip(param: Param) -> str:
    spelled_out = param.unit not in (Unit.NONE, Unit.LENGTH, *_SUBTYPE_OF)
    return f"{param.tooltip} ({param.unit})" if spelled_out else param.tooltip


def _stored(param: Param, value: Value) -> Value:
    if param.type is ParamType.GRADIENT:
        return [float(number) for place, rgb in value for number in (place, *rgb)]
    return param.index(value) if param.type is ParamType.ENUM else value


def describe(block: ID, key: str, **ui: object) -> None:
    block.id_properties_ui(key).update(**ui)


def declare_param(owner: ID, param: Param, keep_default: bool = False) -> None:
    """Gives the owner a parameter's property, with its limits and tooltip. A value that the owner
    has already stays."""
    default = _stored(param, param.default)
    if param.key not in owner:
        owner[param.key] = default
    ui: dict[str, object] = {"description": tooltip(param)}
    if not keep_default:
        ui["default"] = default
    if param.type is ParamType.ENUM:
        ui["items"] = [(*choice, index) for index, choice in enumerate(param.choices)]
    elif param.type not in (ParamType.BOOL, ParamType.GRADIENT):
        number = int if param.type is ParamType.INT else float
        ends = map(number, (*param.limits, *(param.slider or param.limits)))
        ui |= zip(("min", "max", "soft_min", "soft_max"), ends, strict=True)
        if param.type is not ParamType.INT:
            subtype = {ParamType.COLOR: "COLOR", ParamType.VECTOR: "XYZ"}.get(param.type)
            ui |= {"subtype": subtype or _SUBTYPE_OF.get(param.unit, "NONE"), "step": 1}
    with suppress(TypeError):  # a script has stored another type of number, which reads as well
        describe(owner, param.key, **ui)
    owner.property_overridable_library_set(path_of(param.key), param.keyable)


def declare(owner: Owner, effect: Effect) -> None:
    """Gives the owner every property of its table that it lacks."""
    present, is_stale = set(owner.keys()), owner.get(DIGEST_KEY) != effect.digest
    if is_stale:
        owner[EFFECT_KEY], owner[FORMAT_KEY], owner[DIGEST_KEY] = effect.id, FORMAT, effect.digest
        if effect.custom:
            owner[SHADER_KEY] = custom.to_stored(effect.custom)
    for param in effect.params:
        if is_stale or param.key not in present:
            declare_param(owner, param, keep_default=param.key in present)
    for texture in effect.textures:
        if texture.key not in present:
            owner[texture.key] = None
            describe(owner, texture.key, id_type="IMAGE", description=texture.tooltip)
    for key, rest in effect.derived.items():
        if PREFIX + key not in present:
            owner[PREFIX + key] = rest[0] if len(rest) == 1 else rest


def declare_key(block: ID, key: Key[Any], value: object = None) -> None:
    """Stores a key that the user may edit, with that value or else its default."""
    block[key] = key.default if value is None else value
    if issubclass(key.value_type, ID):
        describe(block, key, id_type=key.value_type.__name__.upper(), description=key.tooltip)
    else:
        describe(block, key, description=key.tooltip)


def write(owner: Owner, effect: Effect, values: Values) -> None:
    for key, value in values.items():
        owner[key] = _stored(effect.by_key[key], value)
    owner.update_tag()


def properties_of(block: ID) -> Values:
    return block.id_properties_ensure().to_dict()


def read(owner: Owner, effect: Effect) -> tuple[dict[str, Value], Uniforms]:
    """Reads the parameters, and the derived uniforms."""
    stored = properties_of(owner)
    # Linked data is not migrated, so it may be of an older format.
    defaults = {**effect.defaults, **former_defaults(effect, stored.get(FORMAT_KEY, FORMAT))}
    values = {key: stored.get(key, default) for key, default in defaults.items()}
    for param in effect.options:
        if param.choices and not isinstance(values[param.key], str):
            values[param.key] = param.choice_at(values[param.key]).id
    for key in (key for key in effect.gradients if key in stored):
        rows = zip(*[iter(stored[key])] * 4, strict=False)
        values[key] = tuple((place, tuple(rgb)) for place, *rgb in rows)
    derived = {}
    for key, rest in effect.derived.items():
        value = stored.get(PREFIX + key, rest)
        derived[key] = value if isinstance(value, list | tuple) else (value,)
    return values, derived


def store(block: ID, key: str, number: float) -> bool:
    """Writes only a change, since every write makes Blender evaluate the scene again."""
    if key in block and abs(block[key] - number) < 1e-5:
        return False
    block[key] = float(number)
    block.update_tag()
    return True


def geometry_among(objects: Iterable[Object]) -> list[Object]:
    """Picks, from the objects and their children, those that take modifiers and are not the
    add-on's."""
    family = (o for obj in objects if not owner_of(obj) for o in (obj, *obj.children_recursive))
    kinds = ("MESH", "CURVE", "FONT")
    return [obj for obj in dict.fromkeys(family) if obj.type in kinds and FORMAT_KEY not in obj]
