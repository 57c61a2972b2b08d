"""The syntax of each engine's shading language, as a table. A new language is a new table."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import NamedTuple

import numpy as np

_LARGEST = 1e38
# The keywords and built-ins that could also name a variable. All languages share one list, so that
# a parameter has the same name in every engine.
_RESERVED = re.compile(
    r"""abs|acos|active|all|any|asin|atan2?|attribute|bool|break|buffer|case|cast|ceil|centroid
    |clamp|class|clip|coherent|common|compile|const|continue|cos|cross|dd[xy]|default|degrees
    |determinant|discard|distance|do|dot|double|else|enum|exp2?|export|extern|external|filter
    |fixed|flat|float|floor|for|fract?|fragment|global|half|if|in|inline|inout|input|instance|int
    |interface|invariant|inverse|layout|length|lerp|light|line|linear|log2?|long|luminance|matrix
    |max|min|mix|mod|mul|namespace|noise|normalize|out|output|packed|partition|pass|patch|point|pow
    |precise|precision|public|radians|real|reflect|refract|register|resource|restrict|return|round
    |sample|sampler|saturate|shared|short|sign|sin|smooth|smoothstep|sqrt|static|step|string|struct
    |switch|tan|technique|template|texture|this|transpose|triangle|trunc|uniform|union|unsigned
    |using|varying|vector|vertex|void|volatile|while""",
    re.VERBOSE,
)


def identifier(name: str) -> str:
    """`name`, changed only if a language has taken it."""
    return f"{name}_value" if _RESERVED.fullmatch(name) else name


def number(value: float) -> str:
    """The shortest literal of a 32-bit float. Only a branch not taken folds to NaN or infinity."""
    if not math.isfinite(value):
        value = 0.0 if math.isnan(value) else math.copysign(_LARGEST, value)
    finite = np.float32(value)
    if finite and not 1e-4 <= abs(finite) < 1e6:
        return np.format_float_scientific(finite, trim="0", exp_digits=1).replace("+", "")
    return np.format_float_positional(finite, trim="0")


class Precedence(IntEnum):
    """How tightly an expression holds together. A looser one needs brackets as an operand."""

    CHOICE = 0
    SUM = 1
    PRODUCT = 2
    SIGNED = 3
    ATOM = 4


class Spelling(NamedTuple):
    """An operation that a language has no function for, or none that means the same."""

    form: str  # with the fields 0, 1... for the operands, and `type` for the result's type
    operands: Precedence = Precedence.CHOICE  # the loosest that needs no brackets in `form`
    result: Precedence = Precedence.ATOM

    @property
    def repeats_operands(self) -> bool:
        return self.form.count("{0}") > 1


@dataclass(frozen=True, kw_only=True, eq=False)
class Dialect:
    """Each text is a form for `str.format`, with the fields that its comment names."""

    vector_type: str  # width
    splat: str  # type, x: a vector with the float x in every component
    constant_splat: str  # type, x, all: the same for a literal, which `all` repeats
    function_names: Mapping[str, str]  # where they differ from the graph's
    spellings: Mapping[str, Spelling]
    # These three have the fields texture, at, dx and dy.
    sample_top: str
    sample_mipped: str
    sample_graded: str
    # at: a graph's v points up, and these turn a position and a gradient the engine's way.
    texture_position: str = "{at}"
    texture_gradient: str = "{at}"

    def type(self, width: int) -> str:
        return "float" if width == 1 else self.vector_type.format(width=width)

    def call(self, name: str, *args: str) -> str:
        return f"{self.function_names.get(name, name)}({', '.join(args)})"

    def vector(self, width: int, parts: Sequence[str]) -> str:
        return f"{self.type(width)}({', '.join(parts)})"

    def filled(self, width: int, part: str) -> str:
        """A vector with one float in every component."""
        return self.splat.format(type=self.type(width), x=part)

    def constant(self, parts: Sequence[float]) -> str:
        texts = [number(part) for part in parts]
        if len(texts) == 1:
            return texts[0]
        if len(set(texts)) > 1:
            return self.vector(len(texts), texts)
        kind = self.type(len(texts))
        return self.constant_splat.format(type=kind, x=texts[0], all=", ".join(texts))


GLSL = Dialect(
    vector_type="vec{width}",
    splat="{type}({x})",
    constant_splat="{type}({x})",
    function_names={"atan2": "atan"},
    spellings={},
    sample_top="textureLod({texture}, {at}, 0.0)",
    sample_mipped="texture({texture}, {at})",
    sample_graded="textureGrad({texture}, {at}, {dx}, {dy})",
)
GODOT = replace(
    GLSL, texture_position="vec2({at}.x, 1.0 - {at}.y)", texture_gradient="{at} * vec2(1.0, -1.0)"
)
UNITY = Dialect(
    vector_type="float{width}",
    splat="(({type})({x}))",
    constant_splat="{type}({all})",
    function_names={"fract": "frac", "mix": "lerp", "dFdx": "ddx", "dFdy": "ddy"},
    spellings={
        # HLSL's fmod rounds toward zero, and its sign gives integers.
        "mod": Spelling("{0} - {1} * floor({0} / {1})", Precedence.ATOM, Precedence.SUM),
        "sign": Spelling("(({type})(sign({0})))"),
    },
    sample_top="SAMPLE_TEXTURE2D_LOD({texture}, sampler{texture}, {at}, 0)",
    sample_mipped="SAMPLE_TEXTURE2D({texture}, sampler{texture}, {at})",
    sample_graded="SAMPLE_TEXTURE2D_GRAD({texture}, sampler{texture}, {at}, {dx}, {dy})",
)
UNREAL = replace(
    UNITY,
    sample_top="Texture2DSampleLevel({texture}, {texture}Sampler, {at}, 0)",
    sample_mipped="Texture2DSample({texture}, {texture}Sampler, {at})",
    sample_graded="Texture2DSampleGrad({texture}, {texture}Sampler, {at}, {dx}, {dy})",
    texture_position="float2({at}.x, 1.0 - {at}.y)",
    texture_gradient="{at} * float2(1.0, -1.0)",
)
