"""Cells that keep to a palette, and the palette that suits some cells."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from ..render.backend import Texels
from .palettes import palette_of

_BAYER = (np.array([[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]]) - 7.5) / 16
_WEIGHTS = np.sqrt([0.3, 0.5, 0.2])  # about as the eye weighs a difference
_COVERS = 0.3 * 255
_MOST_SAMPLES, _ROUNDS = 20_000, 12
_GIF_SIDE, _GIF_FASTEST, _GIF_COLORS = 256, 50, 256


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
    return palette_of(sorted(np.round(found).astype(int).tolist(), key=sum), "The palette")


class Quantizer:
    """Gives straight cells the palette's colors and a hard alpha, and keeps them for a GIF."""

    def __init__(self, palette: Texels, dither: float) -> None:
        self._palette, self._dither, self._frames = palette, dither, list[Texels]()
        apart = np.linalg.norm((palette[:, None] * 1.0 - palette) * _WEIGHTS, axis=2)
        self._spread = dither * float(np.median(np.sort(apart)[:, :2][:, -1]))

    def __call__(self, cell: Texels) -> Texels:
        rows, columns = np.indices(cell.shape[:2]) % len(_BAYER)
        pattern = np.asarray(_BAYER[rows, columns])
        index = _nearest(_over_black(cell) + (self._spread * pattern)[..., None], self._palette)
        covers = cell[..., 3] > _COVERS * (1 + self._dither * pattern)
        self._frames.append(np.where(covers, index, len(self._palette)).astype(np.uint16))
        return np.dstack([self._palette[index * covers], 255 * covers]).astype(np.uint8)

    def _gif_colors(self) -> tuple[Texels, Texels]:
        """The GIF's table, and for each of the frames' indices one into it. The next is clear."""
        palette, count = self._palette, len(self._palette)
        if count < _GIF_COLORS:
            return palette, np.arange(count + 1)
        # Transparency takes an entry, so the rarest color gives way to the one nearest to it.
        uses = sum(np.bincount(frame.ravel(), minlength=count + 1) for frame in self._frames)
        table = np.delete(palette, np.asarray(uses)[:count].argmin(), axis=0)
        return table, np.append(_nearest(palette, table), len(table))

    def write_gif(self, path: Path, fps: float) -> Iterable[None]:
        """Enlarged, so that a viewer does not blur it. Yields after each frame."""
        import gif

        table, entries = self._gif_colors()
        zoom, clear = max(_GIF_SIDE // max(self._frames[0].shape), 1), len(table)
        height, width = (zoom * side for side in self._frames[0].shape)
        depth, every = max(clear.bit_length(), 2), int(np.ceil(fps / _GIF_FASTEST))
        with path.open("wb") as file:
            writer = gif.Writer(file)
            writer.write_header()
            writer.write_screen_descriptor(width, height, has_color_table=True, depth=depth)
            writer.write_color_table(table.tolist(), depth)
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
                    width,
                    height,
                    depth,
                    entries[frame].repeat(zoom, 0).repeat(zoom, 1).ravel().tolist(),
                )
                yield
            writer.write_trailer()
