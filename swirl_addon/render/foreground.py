"""Separates a frame into what is in front of a screen effect and what is behind it."""

from functools import cache

from ..compiler.linking import link
from ..compiler.program import Program, program_of
from ..model.effect import Effect, Options
from ..model.textures import TextureKind
from .backend import Backend, DeviceTexture

_SHRINK = 4
_TEXTURES = ("depth", "front", "finer", "coarser")


def program_with_foreground(effect: Effect, options: Options) -> Program:
    """The effect, over the textures that `Foreground` gives."""
    program = link(effect, options).with_sources(
        "fx_frame", "passes/composite", "passes/frame#painted_out"
    )
    return program.with_textures(TextureKind.IMAGE, "original", "front")


@cache
def _program(entry: str, is_finest: bool) -> Program:
    program = program_of(entry, "passes/foreground").with_uniforms(step=2, limit=1)
    return program.with_textures(TextureKind.DATA, *_TEXTURES).with_constants(u_is_finest=is_finest)


class Foreground:
    def __init__(self, backend: Backend, size: tuple[int, int]) -> None:
        self._sizes = sizes = [size]
        while max(sizes[-1]) > 1:
            sizes.append((-(-sizes[-1][0] // _SHRINK), -(-sizes[-1][1] // _SHRINK)))
        self._front = backend.render_pass(_program("fx_front", True), size)
        levels = range(len(sizes) - 1)
        self._shrink = [
            backend.render_pass(_program("fx_shrink", n == 0), sizes[n + 1]) for n in levels
        ]
        self._fill = [backend.render_pass(_program("fx_fill", n == 0), sizes[n]) for n in levels]

    def __call__(
        self, image: DeviceTexture, depth: DeviceTexture, limit: float
    ) -> dict[str, DeviceTexture]:
        """What has a depth below `limit` is in front."""
        given = [{"step": (1 / x, 1 / y), "limit": (limit,)} for x, y in self._sizes]
        textures = dict.fromkeys(_TEXTURES, depth)
        textures["front"] = self._front(given[0], textures)
        pyramid = [image]
        for shrink, uniforms in zip(self._shrink, given, strict=False):
            pyramid.append(shrink(uniforms, textures | {"finer": pyramid[-1]}))
        behind = pyramid.pop()
        for fill in reversed(self._fill):
            behind = fill(given[0], textures | {"finer": pyramid.pop(), "coarser": behind})
        return {"original": image, "picture": behind, "front": textures["front"]}
