"""Works out what each channel of a pasted shader reads.

Shadertoy keeps that beside the code, so a pasted tab lacks it. The user's choice comes first, then
a comment such as `// iChannel0: Buffer A, nearest`, and then a guess from how the code reads it.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from ...glsl import tree
from ...glsl.tree import Call, Routine, Use, Variable
from ..effect import Effect
from ..passes import BUFFERS, IMAGE_TAB, Channel, Filter, Stock, Wrap
from . import tabs

COMMENT = re.compile(r"//\s*(iChannel[0-3])\s*[:=]([^\n]{0,200})")
_OTHER_WORDS = {
    "rgba noise small": Stock.SMALL_COLOR_NOISE,
    "gray noise small": Stock.SMALL_GRAY_NOISE,
    "noise3d": Stock.VOLUME_NOISE,
    "cube": Stock.SKY,
    "keyboard": Stock.NOTHING,
    "music": Stock.SOUND,
}
# A lookup of noise divides by the texture's side, or wraps round at it.
_NOISE_SIDES = {256: Stock.COLOR_NOISE, 64: Stock.SMALL_COLOR_NOISE}
_VOLUME_SIDE = 32
SOURCES = (*BUFFERS, *(stock.choice.label for stock in Stock))


class Lookup(NamedTuple):
    """One call that reads a sampler."""

    call: Call

    @property
    def is_in_space(self) -> bool:
        return self.call.args[1].type.width == 3 and self.call.routine.name != "textureProj"

    @property
    def is_of_a_texel(self) -> bool:
        return self.call.routine.name == "texelFetch"

    @property
    def asks_for_a_blur(self) -> bool:
        if len(self.call.args) != 3 or self.call.routine.name not in ("texture", "textureLod"):
            return False
        level = tree.number_in(self.call.args[2])
        return level is None or level > 0

    def is_scaled_by(self, side: int) -> bool:
        for item in tree.expressions_in(self.call.args[1]):
            if isinstance(item, tree.Operation) and len(item.args) == 2:
                wanted = {"/": side, "%": side, "&": side - 1, "*": 1 / side}.get(item.sign)
                if wanted and wanted in map(tree.number_in, tree.expressions_in(item.args[1])):
                    return True
        return False


def lookups_in(routines: Iterable[Routine], file: str) -> dict[Variable, list[Lookup]]:
    """Finds how the user's code reads each sampler, also through its own functions. `routines` has
    each function after those that it calls."""
    found: dict[Variable, list[Lookup]] = defaultdict(list)
    for routine in routines:
        if routine.file != file:
            continue
        for call in routine.expressions:
            if not isinstance(call, Call):
                continue
            for parameter, arg in zip(call.routine.parameters, call.args, strict=True):
                if not (isinstance(arg, Use) and arg.type.name == "sampler2D"):
                    continue
                if call.routine.file == file:
                    found[arg.variable] = [*dict.fromkeys(found[arg.variable] + found[parameter])]
                elif call.routine.name not in ("textureSize", "fx_size_of"):
                    found[arg.variable].append(Lookup(call))
    return found


def _with_usual_sampler(tab: str, name: str, source: str) -> Channel:
    """Samples it as Shadertoy does when it is first chosen there."""
    if source in BUFFERS:
        return Channel(tab, name, source)
    return Channel(tab, name, source, Filter.MIPMAP, Wrap.REPEAT)


def _source_in(words: str) -> str | None:
    if (buffer := tabs.named_in(words)) in BUFFERS:
        return buffer
    labels = {stock.choice.label.lower(): stock for stock in Stock} | _OTHER_WORDS
    for label in sorted(labels, key=len, reverse=True):
        if label in words:
            return labels[label]
    return Stock.COLOR_NOISE if "noise" in words else None


def described(tab: str, name: str, text: str) -> Channel | None:
    """Reads words such as "Buffer A, nearest, repeat". Gives None if they name no source."""
    words = text.lower().replace("_", " ").replace("grey", "gray")
    if not (source := _source_in(words)):
        return None
    channel = _with_usual_sampler(tab, name, source)
    return channel._replace(
        filter=next((each for each in Filter if each in words), channel.filter),
        wrap=next((each for each in Wrap if each in words), channel.wrap),
    )


def in_comments(tab: str, text: str) -> dict[str, Channel]:
    found = (described(tab, name, words) for name, words in COMMENT.findall(text))
    return {channel.name: channel for channel in found if channel}


def _guessed_stock(lookups: Collection[Lookup]) -> Stock | None:
    if not lookups:
        return Stock.NOTHING
    if any(each.is_in_space for each in lookups):
        is_volume = any(each.is_scaled_by(_VOLUME_SIDE) or each.is_of_a_texel for each in lookups)
        return Stock.VOLUME_NOISE if is_volume else Stock.SKY
    for side, stock in _NOISE_SIDES.items():
        if any(each.is_scaled_by(side) for each in lookups):
            return stock
    return None


def _guessed_buffer(tab: str, name: str, buffers: list[str], is_only_channel: bool) -> str | None:
    """Most authors put Buffer A in the first channel, and so on. An Image tab with one channel most
    often shows the last buffer."""
    if not (buffers and name.startswith("iChannel")):
        return None
    if tab == IMAGE_TAB and is_only_channel:
        return buffers[-1]
    in_order = BUFFERS[int(name[-1])]
    return in_order if in_order in buffers else None


def guessed(
    tab: str, name: str, lookups: Collection[Lookup], buffers: list[str], is_only_channel: bool
) -> Channel:
    source = _guessed_stock(lookups) or _guessed_buffer(tab, name, buffers, is_only_channel)
    channel = _with_usual_sampler(tab, name, source or Stock.IMAGE)._replace(is_guess=True)
    if source in (*BUFFERS, *_NOISE_SIDES.values()):
        is_blurred = any(each.asks_for_a_blur for each in lookups)
        return channel._replace(filter=Filter.MIPMAP if is_blurred else Filter.LINEAR)
    return channel


def lacking(effect: Effect, given: Collection[str | None]) -> Iterator[tuple[Channel, str]]:
    """Yields each channel that has nothing to read, and what to do about it. `given` are the keys
    of the images that the user has chosen."""
    written = {each.target for each in effect.passes}
    for channel in effect.channels:
        reads = f"{channel.name} of the {channel.tab} tab reads"
        is_unknown = channel.is_guess and channel.source == Stock.IMAGE
        if channel.source in BUFFERS and channel.source not in written:
            yield channel, f"{reads} {channel.source}, which is missing: paste that tab too"
        elif is_unknown and channel.name.startswith("iChannel") and channel.image_key not in given:
            cure = "if that is a buffer, paste its tab too, and otherwise choose an image"
            yield channel, f"{reads} something that was not pasted with it: {cure}"
