"""Makes passes of Shadertoy's tabs, or of ISF's PASSES."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ... import shaders
from ...glsl.types import Mistake
from ...shaders import Source
from ..effect import CustomShader
from ..parameters import Value
from ..passes import IMAGE_TAB, Channel, Filter, Pass, Stock, Wrap
from ..registry import Table
from . import channels, isf, tabs, texts
from .inputs import MOST_IMAGES, Rows
from .reader import Tab

_FILE = "custom/passes.glsl"
_MOST_SAMPLERS = 16  # for one pass, which is all that some GPUs have
_TAKE_NO_IMAGE = (Stock.NOTHING, Stock.VOLUME_NOISE, Stock.SOUND)


def channels_of(shader: CustomShader, read: Mapping[str, Tab]) -> list[Channel]:
    """Gives what each sampler of each tab reads, in the order of their numbers."""
    buffers, found = [name for name in read if name != IMAGE_TAB], []
    chosen, tab_texts = dict(shader.channels), tabs.split(shader.text)
    for tab_name, tab in read.items():
        lookups = channels.lookups_in(tab.inventory.workload.routines, shader.name)
        commented = channels.in_comments(tab_name, tab_texts[tab_name])
        samplers = [variable for _, variable in tab.samplers()]
        is_only = sum(bool(lookups[each]) for each in samplers) == 1
        for sampler in samplers:
            guess = channels.guessed(tab_name, sampler.name, lookups[sampler], buffers, is_only)
            choice = channels.described(tab_name, sampler.name, chosen.get(guess.place, ""))
            channel = choice or commented.get(sampler.name) or guess
            is_asked = any(each.asks_for_a_blur for each in lookups[sampler])
            found.append(channel._replace(is_blurred=is_asked and channel.filter is Filter.MIPMAP))
    return found


def isf_channels(shader: CustomShader, tab: Tab, table: Table) -> list[Channel]:
    targets = {each.target for each in isf.passes(table)}
    found = []
    for channel in channels_of(shader, {IMAGE_TAB: tab}):
        if channel.name in targets:
            found.append(Channel(IMAGE_TAB, channel.name, isf.buffer_named(channel.name)))
        elif channel.source == Stock.SKY:
            found.append(channel._replace(is_guess=False))
        else:
            found.append(Channel(IMAGE_TAB, channel.name, Stock.IMAGE))
    return found


def with_image_rows(found: Sequence[Channel], rows: Rows) -> tuple[list[Channel], dict[str, Value]]:
    """Gives a row to each channel that can take an image of the user's. Tabs that read the same
    stock on the same channel share it."""
    keys: dict[tuple[str, str], str] = {}
    table: dict[str, Value] = {}
    keyed = []
    for channel in found:
        identity = channel.name, channel.source
        if channel.source in list(Stock) and channel.source not in _TAKE_NO_IMAGE:
            if identity not in keys:
                if len(keys) == MOST_IMAGES:
                    raise Mistake(f"a shader may read {MOST_IMAGES} images at most")
                keys[identity] = rows.key_for(channel.name.replace("iChannel", "channel_"))
                stock = Stock(channel.source).choice.label
                table[keys[identity]] = {
                    "label": texts.as_label(channel.name),
                    "tooltip": f"An image of your own, in place of the generated {stock}",
                    "type": "image",
                    "generator": "clear",
                }
            channel = channel._replace(image_key=keys[identity])
        keyed.append(channel)
    return keyed, table


def _part(name: str) -> Source:
    return shaders.load(f"custom/passes#{name}")


def _reader(index: int, channel: Channel) -> list[Source]:
    """Gives the functions that read the channel of that number."""
    key = f"c{index}"
    parts = [_part("bilinear").for_texture(key)]
    if channel.has_mip_texture:
        parts.append(_part("bilinear").for_texture(f"{key}_mips"))
    if channel.source == Stock.SKY:
        parts = [_part("cube").for_texture(key)]
    elif channel.source == Stock.VOLUME_NOISE:
        parts.append(_part("volume").for_texture(key))
    else:
        names = channel.wrap, channel.filter, "channel", "panorama"
        parts += (_part(name).for_texture(key) for name in names)
    words = {
        "HAS_MIPS": str(channel.filter is Filter.MIPMAP).lower(),
        "IS_NEAREST": str(channel.filter is Filter.NEAREST).lower(),
        "REPEATS": "vec2(1.0)" if channel.wrap is Wrap.REPEAT else "vec2(0.0)",
    }
    for word, text in words.items():
        parts = [part._replace(text=part.text.replace(word, text)) for part in parts]
    return parts


def _sources(tab: Tab, own: Sequence[Channel]) -> tuple[Source, ...]:
    if sum(1 + channel.has_mip_texture for channel in own) > _MOST_SAMPLERS:
        raise Mistake(f"a pass may read {_MOST_SAMPLERS} images and buffers at most")
    text = _part("inputs").text
    calls = {
        "FLAT": "fx_flat_KEY(uv, level, is_bias)",
        "AROUND": "fx_around_KEY(at, level, is_bias)",
        "FETCH": "fx_fetch_KEY(vec2(at), float(level))",
        "SIZE": "fx_size_KEY()",
    }
    for word, call in calls.items():
        cases = (f"index == {n} ? {call.replace('KEY', f'c{n}')} : " for n in range(len(own)))
        text = text.replace(f"{word}_CASES", "".join(cases))
    volumes = (n for n, channel in enumerate(own) if channel.source == Stock.VOLUME_NOISE)
    text = text.replace(
        "DEPTH_CASES", "".join(f"index == {n} ? fx_size_c{n}().x : " for n in volumes)
    )
    readers = [part for index, channel in enumerate(own) for part in _reader(index, channel)]
    entry = _part("entry").text.replace("ENTRY", tab.inventory.name(tab.roots["shade"]))
    head = shaders.load("lib/common"), shaders.load("lib/tonemap"), _part("common")
    return *head, *readers, Source(_FILE, text), *tab.printed(), Source(_FILE, entry)


def of_tabs(read: Mapping[str, Tab], found: Sequence[Channel]) -> tuple[Pass, ...]:
    passes = []
    for name, tab in read.items():
        own = tuple(channel for channel in found if channel.tab == name)
        passes.append(Pass(_sources(tab, own), own, "" if name == IMAGE_TAB else name))
    return tuple(passes)


def of_isf(tab: Tab, found: Sequence[Channel], table: Table, rows: Rows) -> tuple[Pass, ...]:
    inputs = {given.name: given for given in tab.inputs.values()}

    def uniform(match: re.Match[str]) -> str:
        given = inputs.get(match[1])
        return f"u_{rows.key_of(given)}" if given and given.type.width == 1 else match[1]

    listed = isf.passes(table) or [Pass((), ())]
    sources, passes = _sources(tab, found), []
    for each in listed:
        width, height = (re.sub(r"\$(\w+)", uniform, formula) for formula in each.size)
        for formula in (width, height):
            isf.evaluated(formula, dict.fromkeys(re.findall(r"WIDTH|HEIGHT|u_\w+", formula), 1.0))
        if each.target or each is listed[-1]:
            target = each.target and isf.buffer_named(each.target)
            own = replace(each, sources=sources, channels=tuple(found), size=(width, height))
            passes.append(replace(own, target=target))
    return tuple(passes)
