"""How each shading language spells what a graph holds."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

_LARGEST = 1e38
# Keywords and built-ins of any of the languages that could also name a variable.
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
    finite = np.float32(np.nan_to_num(value, posinf=_LARGEST, neginf=-_LARGEST))
    if finite and not 1e-4 <= abs(finite) < 1e6:
        return np.format_float_scientific(finite, trim="0", exp_digits=1).replace("+", "")
    return np.format_float_positional(finite, trim="0")


@dataclass(frozen=True)
class Dialect:
    vector_type: str
    # Samples, with the fields texture, at, dx and dy.
    sample_top: str
    sample_mipped: str
    sample_graded: str
    v_is_down: bool = False
    is_hlsl: bool = False
    renamed: Mapping[str, str] = field(default_factory=dict)

    def type(self, width: int) -> str:
        return "float" if width == 1 else f"{self.vector_type}{width}"

    def call(self, name: str, *args: str) -> str:
        return f"{self.renamed.get(name, name)}({', '.join(args)})"

    def vector(self, width: int, parts: Sequence[str]) -> str:
        return f"{self.type(width)}({', '.join(parts)})"

    def filled(self, width: int, part: str) -> str:
        """A vector with one float in every component."""
        return f"(({self.type(width)})({part}))" if self.is_hlsl else self.vector(width, [part])

    def constant(self, parts: Sequence[float]) -> str:
        texts = [number(part) for part in parts]
        if len(texts) == 1:
            return texts[0]
        short = len(set(texts)) == 1 and not self.is_hlsl
        return self.vector(len(texts), texts[:1] if short else texts)


_GLSL_SAMPLES = (
    "textureLod({texture}, {at}, 0.0)",
    "texture({texture}, {at})",
    "textureGrad({texture}, {at}, {dx}, {dy})",
)
_HLSL_NAMES = {"fract": "frac", "mix": "lerp", "dFdx": "ddx", "dFdy": "ddy"}

GLSL = Dialect("vec", *_GLSL_SAMPLES, renamed={"atan2": "atan"})
GODOT = Dialect("vec", *_GLSL_SAMPLES, v_is_down=True, renamed=GLSL.renamed)
UNITY = Dialect(
    "float",
    "SAMPLE_TEXTURE2D_LOD({texture}, sampler{texture}, {at}, 0)",
    "SAMPLE_TEXTURE2D({texture}, sampler{texture}, {at})",
    "SAMPLE_TEXTURE2D_GRAD({texture}, sampler{texture}, {at}, {dx}, {dy})",
    is_hlsl=True,
    renamed=_HLSL_NAMES,
)
UNREAL = Dialect(
    "float",
    "Texture2DSampleLevel({texture}, {texture}Sampler, {at}, 0)",
    "Texture2DSample({texture}, {texture}Sampler, {at})",
    "Texture2DSampleGrad({texture}, {texture}Sampler, {at}, {dx}, {dy})",
    v_is_down=True,
    is_hlsl=True,
    renamed=_HLSL_NAMES,
)
