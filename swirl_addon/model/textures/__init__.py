"""An effect's textures, and the pixels behind them."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum, auto
from functools import partial

import numpy as np
from numpy.typing import NDArray

from ..parameters import Row, Value, Values
from . import noise, placeholders

# Rows × columns × channels, bottom row first, linear and premultiplied.
Pixels = NDArray[np.float32]
# Bakes have no mips, so noise much finer than this would only sparkle.
_NOISE_TEXELS_PER_PIXEL = 2


class TextureKind(StrEnum):
    NOISE = auto()  # one channel, repeating
    IMAGE = auto()  # color, clamped
    DATA = auto()  # what one pass hands to the next, clamped; never in a table
    FRAME = auto()  # a capture of the viewport; nor is this


class Placeholder(StrEnum):
    """What a texture holds until the user chooses an image. Files store these values."""

    BLANK = auto()
    NOISE = auto()
    CHART = auto()
    DUSK = auto()
    STARS = auto()
    STAR_MAP = auto()
    HAZE = auto()


_GENERATORS: dict[Placeholder, Callable[..., Pixels]] = {
    Placeholder.BLANK: lambda: np.zeros((1, 1, 1), np.float32),
    Placeholder.NOISE: noise.generate,
    Placeholder.CHART: placeholders.chart,
    Placeholder.DUSK: placeholders.dusk,
    Placeholder.STARS: placeholders.stars,
    Placeholder.STAR_MAP: placeholders.star_map,
    Placeholder.HAZE: partial(placeholders.star_map, placeholders.HAZE_HEIGHT),
}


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
        side = max(_NOISE_TEXELS_PER_PIXEL * max(size), 512)
        return shrunk(pixels, (side, side) if self.kind is TextureKind.NOISE else size)


def shrunk(pixels: Pixels, size: tuple[int, int]) -> Pixels:
    """Averaged down to at most `size`."""
    target = min(size[0], pixels.shape[1]), min(size[1], pixels.shape[0])
    if target == (pixels.shape[1], pixels.shape[0]):
        return pixels
    import OpenImageIO as oiio

    region = oiio.ROI(0, target[0], 0, target[1], 0, 1, 0, pixels.shape[2])
    source = oiio.ImageBuf(np.ascontiguousarray(pixels))
    return np.asarray(oiio.ImageBufAlgo.resize(source, "triangle", roi=region).get_pixels("float"))
