"""All that one picture of a user's shader is drawn from, as plain data."""

import hashlib
import re
from array import array
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from ..errors import SwirlError
from ..model import custom
from ..model.effect import Effect, Numbers, Options, Uniforms
from ..model.parameters import OPENED, RADIUS_RAMP, STRENGTH_RAMP, Role, Values
from ..model.passes import FILTER_GRID, LARGEST_SIDE, remembering
from ..model.textures import Pixels, Reading
from ..model.timeline import Timeline
from ..render.backend import Size

MOST_BUFFER_BYTES = 4 << 30
LONGEST_FEEDBACK = 1800  # seconds of the shader's time
_LARGEST_TEXTURE = 16384
_BYTES_A_PIXEL = 48  # A buffer is three textures of four floats.
# Nodes apply these to the frames of a shader in another's format, so they draw nothing again.
_APPLIED_LATER = ["presence", "opacity", "center", "blend", "light_alpha"]
_APPLIED_LATER += [STRENGTH_RAMP, RADIUS_RAMP, OPENED]
# The phases hold all that these do.
_IN_THE_PHASES = ("time_scale", "phase", "loop_length")
_ROUTING = ("render_as", "frame_size")
_FAR_AHEAD = 100_000  # frames


class ImageSource(NamedTuple):
    """An image of the user's that the shader reads."""

    read: Callable[[float], Pixels]  # This gives its pixels on a frame. It must pickle.
    stamp: str  # This changes when they do.
    reading: Reading = Reading()

    def stamp_on(self, frame: float) -> tuple[str, int]:
        return self.stamp, self.reading.file_frame(frame) if self.reading.frames else 0


class History(NamedTuple):
    """How the inputs of a shader's buffers change. They hold before and after."""

    seconds: tuple[float, ...]  # of the shader's own time, rising
    frames: tuple[float, ...]  # of the scene, at those times
    uniforms: Mapping[str, tuple[tuple[float, ...], ...]]  # each component, at those times

    def frame_at(self, seconds: float) -> float:
        return float(np.interp(seconds, self.seconds, self.frames))

    def uniforms_at(self, seconds: float) -> Numbers:
        found = {}
        for key, components in self.uniforms.items():
            found[key] = tuple(float(np.interp(seconds, self.seconds, c)) for c in components)
        return found


@lru_cache(maxsize=64)
def remembered_uniforms(effect: Effect) -> tuple[str, ...]:
    """Names the uniforms whose earlier values leave a trace in the shader's buffers."""
    texts: list[str] = []
    for each in remembering(effect.passes):
        texts += (*each.size, *(source.for_gpu.text for source in each.sources))
    return tuple(sorted(set(re.findall(r"\bu_(\w+)", " ".join(texts))) & effect.uniforms.keys()))


def history_of(timeline: Timeline, frames: Sequence[float], has_movie: bool) -> History | None:
    """Samples what a shader's buffers read, on frames that cover all of its keys. Gives None if
    none of that changes, or if nothing feeds back."""
    effect = timeline.effect
    if not remembering(effect.passes):
        return None
    samples: list[tuple[float, float, Uniforms]] = []
    for frame in (*frames, frames[-1] + _FAR_AHEAD):
        uniforms = timeline.uniforms(frame, None)
        now, start, _ = uniforms["play_speed_phase"]
        if not samples or now - start > samples[-1][0]:
            samples.append((round(now - start, 6), frame, uniforms))
    changing = {}
    for key in remembered_uniforms(effect):
        values = [tuple(uniforms[key]) for _, _, uniforms in samples]
        if len(set(values)) > 1:
            changing[key] = tuple(zip(*values, strict=True))
    if not (changing or has_movie):
        return None
    return History(tuple(each[0] for each in samples), tuple(each[1] for each in samples), changing)


def _as_a_gpu_has_them(uniforms: Uniforms) -> list[tuple[str, bytes]]:
    return [(key, array("f", uniforms[key]).tobytes()) for key in sorted(uniforms)]


@dataclass(frozen=True)
class Picture:
    shader: str  # as an owner stores it
    values: Values
    uniforms: Uniforms
    size: Size
    frame: float = 1.0  # This is the scene's, for the movies that it reads.
    number: int = 1  # This is that of its file in a cache.
    images: Mapping[str, ImageSource] = field(default_factory=dict)
    history: History | None = None
    primaries: tuple[tuple[float, ...], ...] = ()  # Rec.709's in the result, if it is another space
    in_layers: bool = False  # It is a filter, and is wanted as filters.py describes.

    @property
    def effect(self) -> Effect:
        effect = custom.from_stored(self.shader)
        assert effect is not None
        return effect

    @property
    def options(self) -> Options:
        return self.effect.chosen(self.values)

    @property
    def times(self) -> list[float]:
        """Gives the shader's time now and, while a loop is being blended, one loop later."""
        now, start, end = self.uniforms["play_speed_phase"]
        blends = self.values["loop"] and self.values["use_loop_blend"] and end != start
        if blends and self.uniforms["loop_phase"][0] < self.uniforms["loop_blend"][0]:
            return [now - start, now - start + end - start]
        return [now - start]

    @cached_property
    def key(self) -> bytes:
        """Is the same for two pictures only if they show the same, however finely."""
        size = self.size if self.effect.has_buffers else None
        recipes = [texture.recipe(self.values) for texture in self.effect.textures]
        images = [(key, self.images[key].stamp_on(self.frame)) for key in sorted(self.images)]
        parts = self.effect.digest, self.options, recipes, size, self.history, self.primaries
        text = repr((parts, images, _as_a_gpu_has_them(self.uniforms)))
        return hashlib.sha1(text.encode()).digest()

    @property
    def past(self) -> object:
        """Is the same for two pictures only if they can share the steps that lead up to them."""
        changing = self.history.uniforms if self.history else {}
        keys = (key for key in remembered_uniforms(self.effect) if key not in changing)
        fixed = _as_a_gpu_has_them({key: self.uniforms[key] for key in keys})
        images = [(key, each.stamp, each.reading) for key, each in sorted(self.images.items())]
        return repr((self.effect.id, self.options, self.size, fixed, images, self.history))


def picture_of(
    effect: Effect, values: Values, uniforms: Uniforms, size: Size, in_layers: bool = False
) -> Picture:
    """Leaves out what does not change the picture, and refuses one that is past a limit."""
    assert effect.custom is not None
    values, own = dict(values), {key: uniforms[key] for key in effect.uniforms}
    for key in (*_IN_THE_PHASES, *_ROUTING, *(_APPLIED_LATER if effect.is_foreign else ())):
        if key in values:
            values[key] = effect.defaults[key]
        if key in own:
            own[key] = (0.0,) * effect.uniforms[key]
    if menu := effect.roles.get(Role.DESTINATION):
        values[menu] = effect.defaults[menu]
    picture = Picture(custom.to_stored(effect.custom), values, own, size, in_layers=in_layers)
    _require_limits(picture, effect)
    return picture


def _require_limits(picture: Picture, effect: Effect) -> None:
    (width, height), name = picture.size, effect.label
    if max(width, height) > LARGEST_SIDE:
        raise SwirlError(f"{name} would be {width}x{height} px: the limit is {LARGEST_SIDE} across")
    if picture.in_layers and height * FILTER_GRID[1] > _LARGEST_TEXTURE:
        most = _LARGEST_TEXTURE // FILTER_GRID[1]
        raise SwirlError(f"{name} would be {height} px high: the limit for a filter is {most}")
    if width * height * len(effect.passes) * _BYTES_A_PIXEL > MOST_BUFFER_BYTES:
        raise SwirlError(
            f"The buffers of {name} would take over {MOST_BUFFER_BYTES >> 30} GB at "
            f"{width}x{height} px: give it a lower Resolution"
        )
    if remembering(effect.passes) and not max(picture.times) <= LONGEST_FEEDBACK:
        raise SwirlError(
            f"{name} feeds back, so it can run for {LONGEST_FEEDBACK // 60} minutes at most: "
            "lower its Speed or its Start Offset, or turn Loop on"
        )
