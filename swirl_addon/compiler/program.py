"""What the compiler and the GPU are both given: GLSL, and the names that it may use."""

from dataclasses import dataclass, replace

from .. import shaders
from ..model.effect import USUAL_CONSTANTS
from ..model.textures import TextureKind
from ..shaders import Source


@dataclass(frozen=True)
class Program:
    """GLSL sees uniform `key` as `u_key` and texture `key` as the function `t_key`."""

    sources: tuple[Source, ...]
    entry: str
    uniforms: tuple[tuple[str, int], ...] = ()  # key and number of components
    textures: tuple[tuple[str, TextureKind], ...] = ()
    constants: tuple[tuple[str, float], ...] = ()  # by their GLSL names
    aliases: tuple[tuple[str, str], ...] = ()  # a name, and the symbol that it stands for

    @property
    def is_custom(self) -> bool:
        """Whether it is a user's, which may be of any size and do anything."""
        return "FX_IS_CUSTOM" in dict(self.constants)

    def with_uniforms(self, **widths: int) -> "Program":
        return replace(self, uniforms=tuple((dict(self.uniforms) | widths).items()))

    def with_textures(self, kind: TextureKind, *keys: str) -> "Program":
        return replace(self, textures=(*self.textures, *((key, kind) for key in keys)))

    def with_constants(self, **numbers: float) -> "Program":
        floats = {name: float(number) for name, number in numbers.items()}
        return replace(self, constants=tuple((dict(self.constants) | floats).items()))

    def with_aliases(self, **symbols: str) -> "Program":
        return replace(self, aliases=tuple((dict(self.aliases) | symbols).items()))

    def with_sources(self, entry: str, *names: str) -> "Program":
        more = (source for source in map(shaders.load, names) if source not in self.sources)
        return replace(self, sources=(*self.sources, *more), entry=entry)


def program_of(entry: str, *names: str) -> Program:
    """From files that need no effect."""
    return (
        Program((), entry)
        .with_sources(entry, "lib/common", *names)
        .with_constants(**USUAL_CONSTANTS)
    )
