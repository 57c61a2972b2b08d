"""Reads palettes, as pixel artists download and type them. A clear entry is no color."""

import re
import struct
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from pathlib import Path

import numpy as np

from ..errors import SwirlError
from ..render.backend import Texels, to_bytes
from .encode import read_image
from .text_files import bytes_of, text_of

MOST_COLORS = 256
Color = Sequence[int]  # bytes: red, green, blue and perhaps alpha
_IMAGES = (".png", ".gif", ".bmp", ".tga")
_LARGEST_IMAGE = 1 << 20  # bytes
_ASE_COLOR = 1  # the type of a block that is no group's start or end
_ASEPRITE = b"\xe0\xa5"  # after the size, in a sprite that has the same extension

_HEADER = re.compile(r"(JASC-PAL|GIMP Palette|(Name|Columns|Channels) *:).*", re.IGNORECASE)
_COMMENT = re.compile(r"(;|//|#(\s|#|$|\w[\w ]*:)).*")  # a mistyped hex color is no comment
_BETWEEN = r"[\s,;\"'()\[\]]+"
_HEX = re.compile(r"(?:#|0x)?([0-9a-f]{6}|[0-9a-f]{8})|#([0-9a-f]{3})", re.IGNORECASE)
_NAMED_HEX = re.compile(r"(#[0-9a-f]{6})\s+[^\d#,;]+", re.IGNORECASE)
_BYTE = re.compile("[0-9]{1,3}")


def as_text(palette: Texels) -> str:
    return ",".join(f"#{bytes(color).hex()}" for color in palette.tolist())


def palette_of(colors: Iterable[Color], name: object) -> Texels:
    """Each color once, in the order given."""
    visible = (color for color in colors if len(color) == 3 or color[3] > 0)
    unique = list(dict.fromkeys(tuple(color[:3]) for color in visible))
    if not 0 < len(unique) <= MOST_COLORS:
        raise SwirlError(f"{name} has {len(unique)} colors, not from 1 to {MOST_COLORS}")
    return np.array(unique, np.uint8)


def typed(text: str) -> Texels | None:
    """The palette, if the text is hex colors and no file's name."""
    words = _words(text)
    if not words or not all(map(_HEX.fullmatch, words)):
        return None
    return palette_of(_from_hex(words, "The palette"), "The palette")


def read(file: Path) -> Texels:
    if file.suffix.lower() in _IMAGES:
        return palette_of(_in_image(file), file)
    content = bytes_of(file)
    try:
        if content.startswith(b"ASEF"):
            return palette_of(_in_swatch_exchange(content, file), file)
        if content.startswith(b"RIFF") and content[8:16] == b"PAL data":
            [count] = struct.unpack_from("<H", content, 22)
            return palette_of(struct.iter_unpack("3Bx", content[24:][: 4 * count]), file)
    except struct.error:
        raise SwirlError(f"{file} is cut short, or damaged") from None
    if content[4:6] == _ASEPRITE:
        raise SwirlError(f"{file} is an Aseprite sprite: export its palette as .gpl or PNG")
    # Only the colors count, so their names may be in any encoding.
    return palette_of(_in_text(text_of(file, errors="replace"), file), file)


def _words(text: str) -> list[str]:
    return [word for word in re.split(_BETWEEN, text) if word]


def _in_text(text: str, file: Path) -> list[Color]:
    """A GIMP, JASC or Paint.NET palette, or a list of hex colors or of lines with three numbers."""
    lines = [(n, line.strip()) for n, line in enumerate(text.splitlines(), 1) if line.strip()]
    first = lines[0][1].upper() if lines else ""
    is_gimp = first.startswith("GIMP PALETTE") or file.suffix.lower() == ".gpl"
    # In a GIMP palette the color's name comes next, and that may be a number.
    has_alpha = not is_gimp or bool(re.search(r"^\s*Channels *: *RGBA", text, re.I | re.M))
    if first.startswith("JASC-PAL"):
        lines = lines[3:]  # after its version and the number of colors
    colors: list[Color] = []
    hex_words: list[str] = []
    for number, line in lines:
        if _HEADER.fullmatch(line) or _COMMENT.fullmatch(line) or (is_gimp and line[0] == "#"):
            continue
        named = _NAMED_HEX.fullmatch(line)
        words = _words(named[1] if named else line.partition("//")[0].removeprefix("rgb"))
        if all(map(_HEX.fullmatch, words)):
            hex_words += words
        elif color := _from_numbers(words, 4 if has_alpha else 3, is_gimp):
            colors.append(color)
        else:
            raise SwirlError(f"{file}:{number}: {line[:40]!r} is no color")
    is_paint_net = any(line.startswith(";") for _, line in lines)
    return colors + _from_hex(hex_words, file, is_paint_net)


def _from_numbers(words: Sequence[str], channels: int, is_gimp: bool) -> Color | None:
    """From one line's three or four numbers, which a name may follow."""
    numbers = [int(word) for word in takewhile(_BYTE.fullmatch, words)]
    if len(numbers) < 3 or (len(numbers) > channels and not is_gimp):
        return None
    return numbers[:channels] if max(numbers[:channels]) <= 255 else None


def _from_hex(words: Sequence[str], place: object, is_paint_net: bool = False) -> list[Color]:
    """Eight digits are #RRGGBBAA as in CSS, or without the # may be Paint.NET's AARRGGBB."""
    colors: list[Color] = []
    bare: list[bytes] = []
    for word in words:
        digits = word.lower().removeprefix("0x").removeprefix("#")
        color = bytes.fromhex(
            "".join(2 * digit for digit in digits) if len(digits) == 3 else digits
        )
        if len(color) == 4 and not word.startswith("#"):
            bare.append(color)
        else:
            colors.append(color)
    if not bare:
        return colors
    # A palette's entries are opaque or clear, which shows where their alpha is.
    is_first, is_last = ({color[at] for color in bare} <= {0, 255} for at in (0, 3))
    if is_first == is_last and not is_paint_net:
        raise SwirlError(
            f"{place}: {bare[0].hex()} may be AARRGGBB or RRGGBBAA: write the colors as #RRGGBB"
        )
    if is_first or is_paint_net:
        bare = [color[1:] + color[:1] for color in bare]
    return [*colors, *bare]


def _in_swatch_exchange(content: bytes, file: Path) -> Iterator[Color]:
    """Adobe's .ase: blocks, of which a color has a UTF-16 name, a model and floats."""
    [count], start = struct.unpack_from(">I", content, 8), 12
    for _ in range(count):
        kind, size = struct.unpack_from(">HI", content, start)
        block, start = content[start + 6 :][:size], start + 6 + size
        if kind != _ASE_COLOR:
            continue
        [letters] = struct.unpack_from(">H", block)
        [model] = struct.unpack_from("4s", block, 2 + 2 * letters)
        if model not in (b"RGB ", b"Gray"):
            name = model.decode("ascii", "replace").strip()
            raise SwirlError(f"{file} has {name} swatches: convert them to RGB, and save it again")
        parts = struct.unpack_from(">3f" if model == b"RGB " else ">f", block, 6 + 2 * letters)
        yield np.broadcast_to(to_bytes(np.nan_to_num(parts)), 3).tolist()


def _in_image(file: Path) -> list[Color]:
    if not file.is_file() or file.stat().st_size > _LARGEST_IMAGE:
        raise SwirlError(f"{file} does not exist, or is larger than 1 MB")
    if (pixels := read_image(file)).ndim != 3:
        raise SwirlError(f"{file} is no image")
    texels = to_bytes(pixels.reshape(-1, pixels.shape[2]))
    if texels.shape[1] < 3:  # gray, with or without alpha
        texels = np.hstack([texels[:, :1], texels[:, :1], texels])
    _, firsts = np.unique(texels, axis=0, return_index=True)
    return list(texels[np.sort(firsts)].tolist())
