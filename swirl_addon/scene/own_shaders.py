"""A user's own shader in a file: its Text block, and compiling it again."""

import os
import zlib
from collections.abc import Sized
from dataclasses import replace

import bpy
from bpy.types import Image, Text

from ..compiler.capacity import require_measures
from ..model.effect import CustomShader, Effect
from ..model.parameters import Param, ParamType, Value, Values, differs
from . import sync
from .animation import fcurves, ramp_state
from .state import color, image_files, images, substitutes
from .state.owner import (
    PREFIX,
    PRESET_KEY,
    Owner,
    all_owners,
    declare,
    declare_param,
    describe,
    path_of,
    read,
    require_effect,
    write,
)
from .state.schema import Key

TEXT_KEY = Key("text", Text)
ERROR_KEY = Key("error", str)  # This is on a Text block, until it compiles.
STAMP_KEY = Key("sheet_stamp", str)


def shader_in(source: Text | str | os.PathLike[str]) -> CustomShader:
    from ..model.custom import texts  # A late import keeps enabling the add-on quick.

    if isinstance(source, Text):
        return texts.shader_from(source.name, source.as_string())
    return texts.read(image_files.absolute(source))


def text_of(owner: Owner) -> Text | None:
    text = owner.get(TEXT_KEY)
    return text if isinstance(text, Text) else None


def owners_of(text: Text) -> list[Owner]:
    return [owner for owner, _ in all_owners() if owner.users and text_of(owner) == text]


def new_text(name: str, source: str) -> Text:
    text = bpy.data.texts.new(name)
    text.from_string(source)
    text.cursor_set(0)
    return text


def attach(owner: Owner, text: Text) -> None:
    owner[TEXT_KEY] = text
    describe(owner, TEXT_KEY, id_type="TEXT", description="The text that Recompile reads")


def _shape(param: Param) -> tuple[object, ...]:
    is_number = param.type in (ParamType.FLOAT, ParamType.INT, ParamType.BOOL)
    return (is_number, param.width) if is_number or param.width > 1 else (param.type,)


def _carried(owner: Owner, param: Param, old: Param | None, values: Values) -> Value:
    """Gives a parameter's value under a new table, or None for its default. A row that an earlier
    compile dropped has left its value and keys behind, for when it comes back."""
    stored = owner.get(param.key)
    if old is None:
        fits = len(stored) == param.width if isinstance(stored, Sized) else param.width == 1
        is_plain = param.type not in (ParamType.ENUM, ParamType.GRADIENT)
        value = stored if fits and is_plain and not isinstance(stored, Image | str) else None
    else:
        value = values[old.key] if _shape(old) == _shape(param) else None
    if value is None or param.type is ParamType.GRADIENT:
        return value
    if param.type is ParamType.ENUM:
        return value if value in (choice.id for choice in param.choices) else None
    if param.width > 1:
        return tuple(value)
    return round(value) if param.type is ParamType.INT else type(param.default)(value)


def change_effect(owner: Owner, effect: Effect) -> None:
    """Gives the owner another shader. Values and keys stay. A value that was never changed follows
    a new default."""
    before = require_effect(owner, editable=True)
    values, _ = read(owner, before)
    defaults = color.converted(effect, effect.defaults, color.primaries())
    had = color.converted(before, before.defaults, color.primaries())
    keyed, kept = {key for key, _ in fcurves.keyed(owner)}, dict(defaults)
    unfit = [t.key for t in effect.textures if not isinstance(owner.get(t.key), Image | None)]
    for param in effect.params:
        old = before.by_key.get(param.key)
        if (value := _carried(owner, param, old, values)) is None:
            unfit.append(param.key)
        elif not old or param.key in keyed or differs(values[old.key], had[old.key]):
            kept[param.key] = value
    require_measures(effect, effect.chosen(kept))
    for key in (key for key in unfit if key in owner):
        fcurves.remove_curve(owner, key)
        owner.driver_remove(path_of(key))
        del owner[key]
    changed = [p for p in effect.params if before.by_key.get(p.key) != p]
    for param in changed:  # Blender would keep the old type
        owner.pop(param.key, None)
    write(owner, effect, {param.key: kept[param.key] for param in changed})
    for param in changed:
        declare_param(owner, replace(param, default=defaults[param.key]))
    declare(owner, effect)
    owner.pop(PRESET_KEY, None)
    forget_sheet(owner)
    sync.update(owner)


def forget_sheet(owner: Owner) -> None:
    if substitutes.SHEET_KEY in owner:
        owner.driver_remove(path_of(f"{PREFIX}sheet_cell"))
        keys: list[str] = [substitutes.SHEET_KEY, STAMP_KEY]
        keys += [PREFIX + uniform for uniform in substitutes.SHEET_UNIFORMS]
        for key in keys:
            owner.pop(key, None)


def stamp_of(owner: Owner, effect: Effect) -> str:
    """Changes when its frames would."""
    curves = fcurves.keyed(owner)
    moving = {key for key, _ in curves} | fcurves.indirectly_animated(owner)
    values = [value for key, value in read(owner, effect)[0].items() if key not in moving]
    pictures = [(image.name, reading) for image, reading in images.shown(owner).values()]
    summary = repr((effect.id, values, pictures, ramp_state.ramps_of(owner))).encode()
    return f"{zlib.crc32(summary + b''.join(map(fcurves.fingerprint, curves.values()))):08x}"


def problem_with(owner: Owner, effect: Effect) -> str | None:
    """Says why a render would differ from the viewport, if it would."""
    name = repr(owner.name)
    if effect.custom and substitutes.sheet_of(owner):
        is_stale = owner.get(STAMP_KEY) != stamp_of(owner, effect)
        return f"{name} has changed since Bake to Texture: bake it again" if is_stale else None
    if not (cause := substitutes.refusal_for(owner, effect)):
        return None
    shown = "show a still" if owner.get(substitutes.STILL_KEY) else "leave it out"
    cure = (
        "it previews and bakes"
        if effect.on_screen and effect.reads_frame
        else "use Bake to Texture"
    )
    return f"{name} is too rich for nodes, so renders {shown}: {cure} ({cause})"
