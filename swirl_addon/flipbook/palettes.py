"""Reads palettes."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from ..errors import SwirlError
from ..model.parameters import from_hex
from ..render.backend import Texels
from .encode import read_image
from .text_files import text_of

MOST_COLORS = 255  # a GIF's last is for transparency
_LARGEST_IMAGE = 1 << 20  # bytes


def as_text(palette: Texels) -> str:
    return ",".join(f"#{bytes(color).hex()}" for color in palette.tolist())


def typed(text: str) -> Texels | None:
    """The palette, if the text is hex colors and no file's name."""
    colors = [from_hex(word) for word in text.split(",")]
    return palette_of(filter(None, colors), "The palette") if all(colors) else None


def palette_of(colors: Iterable[Sequence[int]], name: object) -> Texels:
    unique = list(dict.fromkeys(tuple(color) for color in colors))
    if not 0 < len(unique) <= MOST_COLORS:
        raise SwirlError(f"{name} has {len(unique)} colors, not from 1 to {MOST_COLORS}")
    return np.array(unique, np.uint8)


def read(file: Path) -> Texels:
    """A GIMP palette, a list of hex colors, or the colors of a PNG."""
    if file.suffix.lower() == ".png":
        return palette_of(_colors_in_image(file), file)
    colors: list[Sequence[int]] = []
    for number, line in enumerate(text_of(file).splitlines(), 1):
        numbers = re.match(r"\s*(\d{1,3})\s+(\d{1,3})\s+(\d{1,3})(\s|$)", line)
        is_comment = line.lstrip().startswith("#") and file.suffix.lower() == ".gpl"
        if color := (not is_comment and from_hex(line)) or (
            numbers and tuple(map(int, numbers.groups()[:3]))
        ):
            colors.append(color)
        is_header = re.match(r"\s*($|;|GIMP Palette|(Name|Columns|Channels):)", line)
        if (color and max(color) > 255) or not (color or is_header or is_comment):
            raise SwirlError(f"{file}:{number}: {line.strip()[:40]!r} is no color")
    return palette_of(colors, file)


def _colors_in_image(file: Path) -> Iterable[Sequence[int]]:
    if not file.is_file() or file.stat().st_size > _LARGEST_IMAGE:
        raise SwirlError(f"{file} does not exist, or is larger than 1 MB")
    if (pixels := read_image(file)).ndim != 3:
        raise SwirlError(f"{file} is no image")
    pixels = np.round(pixels.reshape(-1, pixels.shape[2]) * 255).astype(int)
    if pixels.shape[1] in (2, 4):
        pixels = pixels[pixels[:, -1] > 0, :-1]
    return np.broadcast_to(pixels, (len(pixels), 3)).tolist()  # type: ignore[no-any-return]
