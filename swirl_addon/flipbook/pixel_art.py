"""Palettes, and cells that keep to one."""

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
_BAYER = (np.array([[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]]) - 7.5) / 16
_WEIGHTS = np.sqrt([0.3, 0.5, 0.2])  # about as the eye weighs a difference
_COVERS = 0.3 * 255
_MOST_SAMPLES, _ROUNDS = 20_000, 12
_GIF_SIDE, _GIF_FASTEST = 256, 50
_LARGEST_IMAGE = 1 << 20  # bytes


def as_text(palette: Texels) -> str:
    return ",".join(f"#{bytes(color).hex()}" for color in palette.tolist())


def listed(text: str) -> Texels | None:
    """The palette, if the text is hex colors and no file's name."""
    colors = [from_hex(word) for word in text.split(",")]
    return _palette(filter(None, colors), "The palette") if all(colors) else None


def _palette(colors: Iterable[Sequence[int]], name: object) -> Texels:
    unique = list(dict.fromkeys(tuple(color) for color in colors))
    if not 0 < len(unique) <= MOST_COLORS:
        raise SwirlError(f"{name} has {len(unique)} colors, not from 1 to {MOST_COLORS}")
    return np.array(unique, np.uint8)


def read_palette(file: Path) -> Texels:
    """A GIMP palette, a list of hex colors, or the colors of a PNG."""
    if file.suffix.lower() == ".png":
        return _palette(_colors_in_image(file), file)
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
    return _palette(colors, file)


def _colors_in_image(file: Path) -> Iterable[Sequence[int]]:
    if not file.is_file() or file.stat().st_size > _LARGEST_IMAGE:
        raise SwirlError(f"{file} does not exist, or is larger than 1 MB")
    if (pixels := read_image(file)).ndim != 3:
        raise SwirlError(f"{file} is no image")
    pixels = np.round(pixels.reshape(-1, pixels.shape[2]) * 255).astype(int)
    if pixels.shape[1] in (2, 4):
        pixels = pixels[pixels[:, -1] > 0, :-1]
    return np.broadcast_to(pixels, (len(pixels), 3)).tolist()  # type: ignore[no-any-return]


def _over_black(cell: Texels) -> Texels:
    """Glow has nothing to blend with in pixel art, so it fades through darker colors."""
    return np.asarray(cell[..., :3] * (cell[..., 3:] / 255))


def _nearest(colors: Texels, palette: Texels) -> Texels:
    weighted = palette * _WEIGHTS
    return np.asarray(
        (np.square(weighted).sum(axis=1) - 2 * (colors * _WEIGHTS) @ weighted.T).argmin(axis=-1)
    )


def samples_of(cell: Texels, frames: int) -> Texels:
    shown = _over_black(cell)[cell[..., 3] > _COVERS]
    return np.asarray(shown[:: len(shown) * frames // _MOST_SAMPLES + 1])


def palette_for(samples: Texels, count: int) -> Texels:
    """By k-means, from centers that lie as far apart as they can. Dark colors come first."""
    samples = samples if len(samples) else np.zeros((1, 3))
    centers, gaps = [samples.mean(axis=0)], np.full(len(samples), np.inf)
    while len(centers) < count:
        gaps = np.minimum(gaps, np.square((samples - centers[-1]) * _WEIGHTS).sum(axis=1))
        centers.append(samples[gaps.argmax()])
    found = np.array(centers)
    for _ in range(_ROUNDS):
        nearest = _nearest(samples, found)
        for index in np.unique(nearest):
            found[index] = samples[nearest == index].mean(axis=0)
    return _palette(sorted(np.round(found).astype(int).tolist(), key=sum), "The palette")


class Quantizer:
    """Gives straight cells the palette's colors and a hard alpha, and keeps them for a GIF."""

    def __init__(self, palette: Texels, dither: float) -> None:
        self._palette, self._dither, self._frames = palette, dither, list[Texels]()
        apart = np.linalg.norm((palette[:, None] * 1.0 - palette) * _WEIGHTS, axis=2)
        self._spread = dither * float(np.median(np.sort(apart)[:, :2][:, -1]))

    def __call__(self, cell: Texels) -> Texels:
        rows, columns = np.indices(cell.shape[:2]) % len(_BAYER)
        pattern = _BAYER[rows, columns]
        index = _nearest(_over_black(cell) + (self._spread * pattern)[..., None], self._palette)
        covers = cell[..., 3] > _COVERS * (1 + self._dither * pattern)
        self._frames.append(np.where(covers, index, len(self._palette)).astype(np.uint8))
        return np.dstack([self._palette[index * covers], 255 * covers]).astype(np.uint8)

    def write_gif(self, path: Path, fps: float) -> Iterable[None]:
        """Enlarged, so that a viewer does not blur it. Yields after each frame."""
        import gif

        zoom, clear = max(_GIF_SIDE // max(self._frames[0].shape), 1), len(self._palette)
        height, width = (zoom * side for side in self._frames[0].shape)
        depth, every = max(clear.bit_length(), 2), int(np.ceil(fps / _GIF_FASTEST))
        with path.open("wb") as file:
            writer = gif.Writer(file)
            writer.write_header()
            writer.write_screen_descriptor(width, height, has_color_table=True, depth=depth)
            writer.write_color_table(self._palette.tolist(), depth)
            writer.write_netscape_extension(loop_count=0)
            for index, frame in enumerate(self._frames[::every]):
                start, end = (round(100 * n * every / fps) for n in (index, index + 1))
                writer.write_graphic_control_extension(
                    gif.DisposalMethod.RESTORE_BACKGROUND,
                    min(end - start, 65535),
                    False,
                    True,
                    clear,
                )
                writer.write_image(
                    width, height, depth, frame.repeat(zoom, 0).repeat(zoom, 1).ravel().tolist()
                )
                yield
            writer.write_trailer()
