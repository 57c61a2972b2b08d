"""An effect's textures, and the pixels behind them."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum, auto
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..parameters import Role, Row, Value, Values
from . import noise, outlines, placeholders

# Rows × columns × channels, bottom row first, linear and premultiplied.
Pixels = NDArray[np.float32]
# Bakes have no mips, so noise much finer than this would only flicker.
_NOISE_TEXELS_PER_PIXEL = 2


class TextureKind(StrEnum):
    NOISE = auto()  # one channel, repeating
    IMAGE = auto()  # color, clamped
    STRIP = auto()  # a row of colors to look up
    DATA = auto()  # what one pass hands to the next, clamped; never in a table
    ALIGNED = auto()  # the same, but read only at its texels' middles, which needs no filter
    FRAME = auto()  # a capture of the viewport; nor is this
    TEXELS = auto()  # read by the number of a texel, and only on a GPU; nor is this


class Placeholder(StrEnum):
    """What a texture holds until the user chooses an image. Files store these values."""

    BLANK = auto()
    NOISE = auto()
    CHART = auto()
    DUSK = auto()
    STARS = auto()
    STAR_MAP = auto()
    HAZE = auto()
    GRADIENT = auto()
    OUTLINE = auto()
    CLOUDS = auto()
    CLEAR = auto()
    MIST = auto()
    NEBULA = auto()


_GENERATORS: dict[Placeholder, Callable[..., Pixels]] = {
    Placeholder.BLANK: lambda: np.zeros((1, 1, 1), np.float32),
    Placeholder.CLEAR: lambda: np.zeros((1, 1, 4), np.float32),
    Placeholder.NOISE: noise.generate,
    Placeholder.CLOUDS: placeholders.clouds,
    Placeholder.MIST: partial(noise.generate, "clouds", 11),
    Placeholder.CHART: placeholders.chart,
    Placeholder.DUSK: placeholders.dusk,
    Placeholder.STARS: placeholders.stars,
    Placeholder.NEBULA: placeholders.nebula,
    Placeholder.STAR_MAP: placeholders.star_map,
    Placeholder.GRADIENT: placeholders.gradient,
    Placeholder.OUTLINE: outlines.star,
    Placeholder.HAZE: partial(placeholders.star_map, placeholders.HAZE_HEIGHT),
}


class Reading(NamedTuple):
    """How an image is read: which way up, and for a movie or a sequence, which frame when."""

    orientation: int = 1  # as EXIF numbers them
    start: int = 1  # the timeline's frame that shows `first`
    first: int = 1  # the file's frame
    frames: int = 0  # none for a still
    loops: bool = False

    @property
    def turn(self) -> tuple[bool, bool, bool]:
        """What to do to an upright UV to find it in the file: swap u and v, then mirror each."""
        tag = self.orientation
        return tag > 4, tag in (2, 3, 5, 6), tag in (3, 4, 5, 8)

    def upright(self, pixels: Pixels) -> Pixels:
        swaps, *mirrors = self.turn
        mirrored = pixels[:: 1 - 2 * mirrors[1], :: 1 - 2 * mirrors[0]]
        return mirrored.transpose(1, 0, 2) if swaps else mirrored

    def file_frame(self, frame: float) -> int:
        played, last = math.floor(frame + 1e-3) - self.start, self.frames - 1
        return self.first + (played % self.frames if self.loops else min(max(played, 0), last))


@dataclass(frozen=True)
class Texture(Row):
    key: str
    kind: TextureKind
    generator: Placeholder
    label: str = ""  # none for one that the add-on fills
    tooltip: str = ""
    depends_on: tuple[str, ...] = ()  # the parameters that the generator takes

    def recipe(self, values: Values) -> tuple[Value, ...]:
        return self.generator, *(values[key] for key in self.depends_on)

    def pixels(self, values: Values, given: Pixels | None = None) -> Pixels:
        """The user's image, or else the generated one."""
        if given is None and not self.is_shown(values):
            return np.zeros((1, 1, 1 if self.kind is TextureKind.NOISE else 4), np.float32)
        if given is None:
            return _GENERATORS[self.generator](*self.recipe(values)[1:])
        is_gray = self.kind is TextureKind.NOISE
        return given[..., :3].mean(axis=2, keepdims=True) if is_gray else given

    def measured(self, pixels: Pixels) -> dict[str, tuple[float, ...]]:
        """The uniform that describes it."""
        if self.kind is TextureKind.NOISE:
            return {f"{self.key}_mean": (float(pixels.mean()),)}
        return {f"{self.key}_texel": (1 / pixels.shape[1], 1 / pixels.shape[0])}

    def for_cell(self, pixels: Pixels, size: tuple[int, int]) -> Pixels:
        """No finer than a cell of this size can show."""
        # An image with no role is a shader's channel, which may be read texel by texel.
        is_channel = self.kind is TextureKind.IMAGE and not self.role
        if is_channel or self.kind is TextureKind.STRIP or self.role is Role.FRAMES:
            return pixels
        side = max(_NOISE_TEXELS_PER_PIXEL * max(size), 512)
        return shrunk(pixels, (side, side) if self.kind is TextureKind.NOISE else size)


def shrunk(pixels: Pixels, size: tuple[int, int]) -> Pixels:
    """Averaged down to at most `size`."""
    return resized(pixels, (min(size[0], pixels.shape[1]), min(size[1], pixels.shape[0])))


def resized(pixels: Pixels, size: tuple[int, int]) -> Pixels:
    if size == (pixels.shape[1], pixels.shape[0]):
        return pixels
    import OpenImageIO as oiio

    region = oiio.ROI(0, size[0], 0, size[1], 0, 1, 0, pixels.shape[2])
    source = oiio.ImageBuf(np.ascontiguousarray(pixels, np.float32))
    return np.asarray(oiio.ImageBufAlgo.resize(source, "triangle", roi=region).get_pixels("float"))
