"""A shader to export, in terms that suit every engine."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from itertools import pairwise

import numpy as np

from ..compiler.frontend import translate
from ..compiler.graph import Builder, Function, Node, Term, walk
from ..compiler.program import Program
from ..compiler.targets.dialects import Dialect
from ..compiler.targets.engine_source import MAIN, Binding, Entry, Writer
from ..model.keyframes import Samples, linear_keys
from ..model.parameters import Param, ParamType, Unit, Value
from .textures import ImageFile

SCREEN = "screen"  # the key of the texture that holds what the engine has drawn so far
DEPTH = "depth"  # and of its depth, as a multiple of one over the distance
# What an engine gives a shader, and the widths. Every v points up.
HOST = {
    "fx_uv": 2,
    "fx_time": 1,  # seconds
    "fx_texel": 4,  # a sprite's own sample
    "fx_modulate": 4,  # the vertex color
    "fx_reads_srgb": 1,  # 1 if samples in sRGB files are not decoded
    "fx_writes_srgb": 1,  # 1 if the screen holds and blends encoded colors
    "fx_screen_uv": 2,
    "fx_screen_size": 2,
    "fx_uv_steps": 4,  # how fx_uv changes to the next pixel in x, and in y
    "fx_screen_steps": 4,  # the same for fx_screen_uv
    "fx_slope": 3,  # as the uniform `slope`
    "fx_nearness": 1,  # the object's own DEPTH
    "fx_origin": 3,  # the object's place in screen UV, and frame heights to its meter; 0 if behind
    "fx_gap": 2,  # meters to what is behind, or less than 0; and their change along a meter
    "fx_focal": 1,  # in frame heights; 0 with no camera, and negative for an orthographic one
    "fx_pole": 3,  # the object's up, as the camera's right, up and forward
    "fx_meridian": 3,  # the same for its x
    "fx_particle": 2,  # its age and a random number, each from 0 to 1
    # These are for bodies: from the object's origin, along the world's axes, with z up.
    "fx_across": 3,  # the object's x
    "fx_up": 3,  # its y
    "fx_eye": 3,
    "fx_pixel": 1,  # a pixel's angle
    "fx_data": 4,  # what DATA gave, blended between the vertices
}
# Beside MAIN, which colors a pixel, a shader may have these functions for each vertex.
CORNER = "swirl_corner"  # gives its place, in the same axes as fx_eye
DATA = "swirl_data"
EXIT = "exit"  # the key of the texture that holds the view from a linked portal
# The uniforms of playback/color.glsl.
COLOR_UNIFORMS = {"modulate": 4, "reads_srgb": 1, "writes_srgb": 1}


class Place(Enum):
    SURFACE = auto()
    SCREEN = auto()
    SCREEN_AT_OBJECT = auto()  # covers the screen, and needs fx_origin
    PARTICLE = auto()  # a surface that faces the camera
    BODY = auto()  # a mesh that only its CORNER gives a shape


@dataclass(frozen=True)
class Parameter:
    """What a material shows. Its node in a state graph is the input `key`."""

    key: str
    label: str
    tooltip: str
    default: tuple[float, ...]
    type: ParamType = ParamType.FLOAT
    slider: tuple[float, float] | None = None
    section: str = ""

    @property
    def remark(self) -> str:
        """The tooltip, with nothing that could end a comment or a string."""
        return plain_text(self.tooltip)

    @property
    def is_vector(self) -> bool:
        return len(self.default) > 1

    def term(self, build: Builder) -> Term:
        return build.term(self.key, len(self.default))


def plain_text(text: str) -> str:
    return re.sub(r"[^\w .,:;'()+=<>%@&#!?-]", " ", text)


def type_of(default: Sequence[float]) -> ParamType:
    return ParamType.VECTOR if len(default) > 1 else ParamType.FLOAT


def parameter_of(param: Param, value: Value) -> Parameter:
    default = tuple(map(float, value)) if param.width > 1 else (float(value),)
    low, high = param.slider or param.limits
    # A slider is a hard limit in some engines, and a length may be in pixels.
    slider = None if param.unit is Unit.LENGTH else (min(low, *default), max(high, *default))
    return Parameter(
        param.key, param.label, param.tooltip, default, param.type, slider, param.section
    )


@dataclass(frozen=True)
class EngineShader:
    """Its entry gives a premultiplied color, or what to multiply the screen by."""

    id: str  # part of its files' names
    program: Program
    all_state: Mapping[str, Term]  # by uniform key, from parameters and HOST
    all_parameters: Sequence[Parameter]
    all_images: Sequence[ImageFile]
    place: Place = Place.SURFACE
    multiplies: bool = False
    behind_nearer: bool = True  # whether what is nearer than the object hides it
    pixels: tuple[int, int] = (256, 256)  # the size of a surface in 2D
    meters: tuple[float, float] = (2.0, 2.0)
    # For what must not just repeat. The first plays at once.
    plays: Mapping[str, "Play"] = field(default_factory=dict)
    period: float | None = None  # seconds after which it repeats on the engine's clock
    own_entries: Mapping[str, Function] = field(default_factory=dict)  # CORNER, DATA or MAIN
    relief: str = ""  # the function of its program that reads a depth map, if it has one

    @cached_property
    def entries(self) -> dict[str, Function]:
        if MAIN in self.own_entries:
            return dict(self.own_entries)
        return {MAIN: translate(self.program)[self.program.entry], **self.own_entries}

    def _state_of(self, *entries: Function) -> dict[str, Node]:
        inputs = (node.data for entry in entries for node in entry.inputs)
        return {name: self.all_state[name[2:]].node for name in inputs if name.startswith("u_")}

    @cached_property
    def state(self) -> dict[str, Node]:
        """What the entries read, once their options have left the rest out."""
        return self._state_of(*self.entries.values())

    @cached_property
    def _inputs(self) -> set[str]:
        return {node.data for node in walk(self.state.values()) if node.op == "input"}

    @cached_property
    def _sampled(self) -> frozenset[str]:
        return frozenset().union(*(entry.textures for entry in self.entries.values()))

    @property
    def parameters(self) -> list[Parameter]:
        """Section by section."""
        used = [p for p in self.all_parameters if p.key in self._inputs]
        sections = list(dict.fromkeys(["", *(parameter.section for parameter in used)]))
        return sorted(used, key=lambda parameter: sections.index(parameter.section))

    @property
    def images(self) -> list[ImageFile]:
        return [image for image in self.all_images if image.key in self._sampled]

    @property
    def reads_screen(self) -> bool:
        return SCREEN in self._sampled

    @property
    def reads_exit(self) -> bool:
        return EXIT in self._sampled

    @property
    def on_screen(self) -> bool:
        return self.place in (Place.SCREEN, Place.SCREEN_AT_OBJECT)

    @property
    def reads_depth(self) -> bool:
        return DEPTH in self._sampled

    @property
    def arguments(self) -> dict[str, int]:
        return self._arguments[MAIN]

    @cached_property
    def _arguments(self) -> dict[str, dict[str, int]]:
        """What each entry takes from HOST."""
        found = {}
        for name, entry in self.entries.items():
            nodes = walk(self._state_of(entry).values())
            read = {"fx_uv", *(node.data for node in nodes if node.op == "input")}
            found[name] = {key: width for key, width in HOST.items() if key in read}
        return found

    def functions(self, writer: Writer, taken: Sequence[str], *names: str) -> str:
        """The text of those entries, by default all, and of all that they call."""
        wanted = (name for name in self.entries if name in names or not names)
        entries = {name: Entry(self.entries[name], self._arguments[name]) for name in wanted}
        return writer.with_entries(entries, taken)

    def writer(
        self, dialect: Dialect, inputs: Mapping[str, str], textures: Mapping[str, Binding]
    ) -> Writer:
        """`inputs` has the text that reads each parameter."""
        given = {key: key for key in HOST} | dict(inputs)
        return Writer(self.program, self.state, dialect, given | {"uv": given["fx_uv"]}, textures)

    def call(self, given: Mapping[str, str], entry: str = MAIN) -> str:
        """The call of one of its entries, with the engine's text for each of HOST."""
        return f"{entry}({', '.join(given[key] for key in self._arguments[entry])})"


@dataclass(frozen=True)
class Play:
    """An animation: one parameter running evenly, with Auto Play off."""

    key: str
    start: float
    end: float
    seconds: float
    loop: bool = False
    next: str | None = None


def host(build: Builder, name: str) -> Term:
    return build.term(f"fx_{name}", HOST[f"fx_{name}"])


def along_keys(x: Term, places: Samples, values: Samples, tolerance: float) -> Term:
    """`values` at x, as a sum of slopes that each act between two of the places."""
    keys = linear_keys(places, values, tolerance) if np.ptp(values) else [(0.0, values[0])]
    total = x.build.number(keys[0][1])
    for (start, value), (end, next_value) in pairwise(keys):
        total += (x - start).apply("clamp", 0, end - start) * ((next_value - value) / (end - start))
    return total


def slope_from(ray: str, dialect: Dialect) -> str:
    """The text of fx_slope, from the eye's ray in the axes of a surface that faces its +z."""
    steepness = f"max(abs({ray}.z), 0.05 * length({ray}) + 1e-9)"
    return dialect.vector(3, [f"{ray}.xy / {steepness}", f"-sign({ray}.z)"])


def gap_from(gap: str, position: str, dialect: Dialect) -> str:
    """The text of fx_gap, from variables that hold the gap and the fragment's place in meters."""
    change = dialect.vector(2, [dialect.call(f"dFd{axis}", gap) for axis in "xy"])
    slope = f"length({change}) / max(length({dialect.call('dFdy', position)}), 1e-9)"
    return dialect.vector(2, [gap, slope])
