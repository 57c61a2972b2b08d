"""The textures that exported shaders read, and their files."""

import shutil
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path

import numpy as np
from numpy.typing import DTypeLike

from ..compiler.targets.engine_source import Mips
from ..flipbook.encode import image_file, write_image
from ..model.srgb import to_srgb
from ..model.textures import Pixels, Texture, TextureKind
from ..render.backend import Texels, to_bytes

_BAND = 32  # rows converted at once, which stay in the processor's cache


class Usage(Enum):
    SHEET = auto()  # a bake's color
    MAP = auto()  # a bake's data
    IMAGE = auto()
    NOISE = auto()
    STRIP = auto()  # the colors of a gray sheet


@dataclass(frozen=True, eq=False)
class ImageFile:
    key: str
    label: str
    file: str
    usage: Usage
    size: tuple[int, int]
    content: Path | Pixels  # a file to copy, or an effect's texture
    mips: Mips = Mips.NONE
    is_straight: bool = False
    is_16_bit: bool = False
    is_compressed: bool = False
    is_nearest: bool = False
    # The file as it was first written, which the other engines get too.
    _encoded: bytearray = field(default_factory=bytearray, init=False, repr=False)

    @property
    def has_mips(self) -> bool:
        return self.usage is Usage.NOISE or self.mips is not Mips.NONE

    @property
    def is_srgb(self) -> bool:
        return self.usage in (Usage.SHEET, Usage.IMAGE, Usage.STRIP) and not self.file.endswith(
            ".exr"
        )

    @property
    def is_compressible(self) -> bool:
        """For the engines that compress color unless told not to."""
        return self.is_compressed or (
            self.is_srgb and not self.is_nearest and self.usage is not Usage.STRIP
        )

    def write(self, path: Path) -> None:
        if isinstance(self.content, Path):
            shutil.copyfile(self.content, path)
        elif self._encoded:
            path.write_bytes(self._encoded)
        else:
            write_image(path, np.ascontiguousarray(_stored(self.content[::-1], self.usage)))
            self._encoded.extend(path.read_bytes())


def image_of(texture: Texture, name: str, pixels: Pixels, on_screen: bool) -> ImageFile:
    usage = {TextureKind.NOISE: Usage.NOISE}.get(texture.kind, Usage.IMAGE)
    mips = Mips.SURFACE if texture.kind is TextureKind.IMAGE and not on_screen else Mips.NONE
    size, file = (pixels.shape[1], pixels.shape[0]), f"{name}_{texture.key}.png"
    label = texture.key.replace("_", " ").title()
    return ImageFile(texture.key, label, file, usage, size, pixels, mips, usage is Usage.IMAGE)


def convert(image: ImageFile, path: Path, dtype: DTypeLike) -> Iterator[None]:
    """Writes a map again, in another type. Yields after each band of rows."""
    import OpenImageIO as oiio

    config = oiio.ImageSpec()
    config.attribute("oiio:UnassociatedAlpha", 1)
    with closing(oiio.ImageInput.open(str(image.content), config)) as reader:
        height, channels = image.size[1], reader.spec().nchannels
        kind = np.dtype(dtype).name.replace("float16", "half")
        with image_file(path, image.size, channels, dtype) as add:
            for top in range(0, height, _BAND):
                band = reader.read_scanlines(
                    0, 0, top, min(top + _BAND, height), 0, 0, channels, kind
                )
                add(band)
                yield


def gain_of(pixels: Pixels) -> float:
    """What 8 bits must be multiplied by to hold these."""
    return max(float(pixels[..., :3].max()), 1.0)


def _stored(pixels: Pixels, usage: Usage) -> Texels:
    if usage is Usage.NOISE:
        return to_bytes(pixels)
    # Straight and sRGB, so that any of the game's own images can take its place.
    alpha = pixels[..., 3:]
    return to_bytes(
        np.dstack([to_srgb(pixels[..., :3] / np.maximum(alpha * gain_of(pixels), 1e-6)), alpha])
    )
