"""A user's own shader in a file: its Text blocks, and compiling it again."""

import os
from collections.abc import Sized
from dataclasses import replace

import bpy
from bpy.types import Image, Text

from ..compiler.capacity import require_measures
from ..errors import SwirlError, unknown
from ..model import custom
from ..model.effect import CustomShader, Effect
from ..model.parameters import Param, ParamType, Value, Values, differs
from ..model.passes import IMAGE_TAB
from . import sync
from .animation import fcurves
from .state import color, image_files, substitutes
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
_PATIENCE_SECONDS = 1.0


def tabs_with(text: Text) -> dict[str, Text]:
    """Gives the texts that are the tabs of one shader with this one, such as "hole" or "hole Image"
    with "hole Buffer A"."""
    from ..model.custom import tabs

    stem, own = tabs.stem_and_tab(text.name)
    found: dict[str, Text] = {}
    for other in bpy.data.texts:
        other_stem, tab = tabs.stem_and_tab(other.name)
        if other_stem == stem and other.library == text.library:
            found.setdefault(tab, other)
    found[own] = text
    is_whole = IMAGE_TAB not in found or tabs.has_tabs(found[IMAGE_TAB].as_string())
    return {IMAGE_TAB: text} if is_whole else found


def main_text(text: Text) -> Text:
    return tabs_with(text)[IMAGE_TAB]


def shader_in(source: Text | str | os.PathLike[str]) -> CustomShader:
    from ..model.custom import tabs, texts  # A late import keeps enabling the add-on quick.

    if not isinstance(source, Text):
        return texts.read(image_files.absolute(source))
    found = tabs_with(source)
    if len(found) == 1:
        return texts.shader_from(source.name, source.as_string())
    joined = tabs.joined({tab: text.as_string() for tab, text in found.items()})
    return texts.shader_from(found[IMAGE_TAB].name, joined)


def place_of(source: Text, line: int) -> tuple[Text, int]:
    """Gives the text that has this line of the whole shader, and its number there."""
    from ..model.custom import tabs

    if len(found := tabs_with(source)) == 1:
        return source, line
    tab, number = tabs.place_of(shader_in(source).text, line)
    return found.get(tab, source), number


def text_of(owner: Owner) -> Text | None:
    return TEXT_KEY.on(owner)


def owners_of(text: Text) -> list[Owner]:
    texts = {text, *(tabs_with(text).values() if len(bpy.data.texts) > 1 else ())}
    return [owner for owner, _ in all_owners() if owner.users and text_of(owner) in texts]


def new_text(name: str, source: str) -> Text:
    text = bpy.data.texts.new(name)
    text.from_string(source)
    text.cursor_set(0)
    return text


def text_for_tab(text: Text, tab: str) -> Text:
    """Gives the text of another tab of that text's shader, which is made if there is none."""
    from ..model.custom import tabs

    if tabs.has_tabs(text.as_string()):
        raise SwirlError(f"{text.name!r} holds all of its tabs: start one with a line // [{tab}]")
    stem, _ = tabs.stem_and_tab(text.name)
    return tabs_with(text).get(tab) or new_text(f"{stem} {tab}".strip(), "")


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


def update_added(owner: Owner) -> None:
    """Builds a new effect without waiting for the driver, which compiles it in the child process
    meanwhile. If that fails, the checks say so."""
    from ..cache import trial
    from .frame_cache import filling

    effect = require_effect(owner)
    route = substitutes.route_for(effect, effect.chosen(read(owner, effect)[0]))
    if route is not substitutes.Route.FRAMES and bpy.app.background:
        sync.update(owner)  # Neither its nodes nor its export still need the driver.
        return
    trial.begin_again(effect)
    with sync.deferring_slow_updates():
        sync.update(owner)
    filling.finish_before_next_operator(owner)


def try_replacement(before: Effect, effect: Effect) -> None:
    """Raises if the driver fails on it, so that the last good shader stays. An artist is kept
    waiting only for a moment, and the checks tell them of a later failure."""
    from ..cache import trial

    if before is not effect:
        trial.abandon(before)
    ticket = trial.begin_again(effect)
    if not sync.defers_slow_updates() or ticket.wait(_PATIENCE_SECONDS):
        ticket.result()


def change_effect(owner: Owner, effect: Effect) -> None:
    """Gives the owner another shader. Values and keys stay. A value that was never changed follows
    a new default."""
    before = require_effect(owner, editable=True)
    try_replacement(before, effect)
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
    free_sheet(owner)


def choose_channel(owner: Owner, place: str, words: str) -> None:
    """Has the channel at a place such as "Image/iChannel0" read what the words describe."""
    from ..model.custom import channels

    effect = require_effect(owner, editable=True)
    known = {channel.place: channel for channel in effect.channels}
    if place not in known or not effect.custom:
        raise unknown("channel", place, known or ["none"])
    if not channels.described(known[place].tab, known[place].name, words):
        raise unknown("source of a channel", words, channels.SOURCES)
    chosen = tuple(sorted((dict(effect.custom.channels) | {place: words}).items()))
    change_effect(owner, custom.effect_for(replace(effect.custom, channels=chosen)))


def free_sheet(owner: Owner) -> None:
    """Drops the sheet that release 0.2 baked for it, if it has one, and brings it up to date."""
    if substitutes.SHEET_KEY in owner:
        owner.driver_remove(path_of(f"{PREFIX}sheet_cell"))
        keys: list[str] = [substitutes.SHEET_KEY, STAMP_KEY]
        keys += [PREFIX + uniform for uniform in substitutes.SHEET_UNIFORMS]
        for key in keys:
            owner.pop(key, None)
    sync.update(owner)
