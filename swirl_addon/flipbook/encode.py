"""Image files and sheets, through the OpenImageIO that Blender ships."""

import tempfile
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
from numpy.typing import DTypeLike

from ..model.parameters import Values
from ..render.backend import Texels
from .sheets import Sheet

_PNG_FILTER_UP = 32
_ATTRIBUTES: dict[str, Values] = {
    # Twice as fast as "pngfast", for a file a sixth larger.
    ".png": {"compression": "rle", "png:filter": _PNG_FILTER_UP},
    ".tga": {"compression": "rle"},
    ".tif": {"compression": "none"},
    ".exr": {"compression": "zip"},
    ".webp": {"compression": "webp:88"},
}
_SMALLEST_PNG: Values = {"compression": "zip:9", "png:filter": 0xF8}  # the best filter for each row
# Which of these OpenImageIO writes depends on its version. An eXIf chunk of this size is empty.
_PNG_CHUNK_SIZES = {b"IHDR": 13, b"sRGB": 1, b"gAMA": 4, b"cHRM": 32, b"eXIf": 14, b"oFFs": 9}
_PNG_CHUNK_SIZES |= {b"IEND": 0}
AddRows = Callable[[Texels], None]


@contextmanager
def image_file(
    path: Path, size: tuple[int, int], channels: int, dtype: DTypeLike, smallest: bool = False
) -> Iterator[AddRows]:
    """Gives a function that takes the next rows from the top, and writes them exactly as given."""
    import OpenImageIO as oiio

    spec = oiio.ImageSpec(*size, channels, np.dtype(dtype).name.replace("float16", "half"))
    # Otherwise the writer divides color by alpha.
    spec.attribute("oiio:UnassociatedAlpha", 1)
    chosen = _SMALLEST_PNG if smallest and path.suffix == ".png" else _ATTRIBUTES[path.suffix]
    for name, value in chosen.items():
        spec.attribute(name, value)
    writer, done = oiio.ImageOutput.create(path.suffix[1:]), 0

    def check(succeeded: bool) -> None:
        if not succeeded:
            reason = " ".join(writer.geterror().split())
            _check_room(path)
            raise OSError(reason or f"{path.name} was not written")

    def add(rows: Texels) -> None:
        nonlocal done
        check(writer.write_scanlines(done, done + len(rows), 0, np.ascontiguousarray(rows)))
        done += len(rows)

    check(writer.open(str(path), spec))
    try:
        yield add
    finally:
        closed = writer.close()
    check(closed)
    _check_room(path)


def _check_room(path: Path) -> None:
    """OpenImageIO says nothing if the disk fills as it closes a file. Then no more will fit."""
    with path.open("ab", buffering=0) as file:
        length = file.tell()
        file.write(b"\0")
        file.truncate(length)


def read_image(path: Path) -> Texels:
    """From 0 to 1, top row first, exactly as stored."""
    import OpenImageIO as oiio

    as_stored = oiio.ImageSpec()
    as_stored.attribute("oiio:UnassociatedAlpha", 1)
    return np.asarray(oiio.ImageBuf(str(path), 0, 0, as_stored).get_pixels(oiio.FLOAT))


def write_image(path: Path, pixels: Texels) -> None:
    """Writes rows × columns × channels, top row first, exactly as given."""
    height, width, channels = pixels.shape
    with image_file(path, (width, height), channels, pixels.dtype) as add:
        add(pixels)


def is_our_png(path: Path) -> bool:
    """Whether encoding its pixels again gives the very same compressed data, and it holds nothing
    else. Editors compress in other ways, so this shows that none has saved the file."""
    import OpenImageIO as oiio

    stored, as_stored = _png_pixel_data(path), oiio.ImageSpec()
    as_stored.attribute("oiio:UnassociatedAlpha", 1)
    if not stored or not (reader := oiio.ImageInput.open(str(path), as_stored)):
        oiio.geterror()  # or it is printed when Blender ends
        return False
    with closing(reader):
        pixels = reader.read_image(oiio.UNKNOWN)
        if pixels is None:
            reader.geterror()
            return False
    with tempfile.TemporaryDirectory() as folder:
        write_image(again := Path(folder, "again.png"), pixels)
        return _png_pixel_data(again) == stored


def _png_pixel_data(path: Path) -> bytes | None:
    """None if the file has more than the pixels, and the short chunks that OpenImageIO adds."""
    content, start, parts = path.read_bytes(), len(b"\x89PNG\r\n\x1a\n"), []
    while start < len(content):
        size, kind = int.from_bytes(content[start : start + 4]), content[start + 4 : start + 8]
        if kind == b"IDAT":
            parts.append(content[start + 8 : start + 8 + size])
        elif _PNG_CHUNK_SIZES.get(kind) != size:
            return None
        start += size + 12  # with its size, its kind and its checksum
    return b"".join(parts)


# Encoded between two yields: about a hundredth of a second.
_BAND_PIXELS = 1 << 18


def write_sheet(
    path: Path, sheet: Sheet, cells: Iterable[Texels], blank: Sequence[float] = (0,)
) -> Iterator[float]:
    """Yields how many more cells' worth is done. `blank` fills the cells that have no frame.

    Only two rows of cells are ever in memory: part of the previous one is encoded after each cell,
    while a GPU draws the next.
    """
    grid = sheet.grid
    width, height = grid.cell
    band = max(min(_BAND_PIXELS // grid.size[0], height // grid.columns), 1)
    per_band = 0.5 * grid.frames / grid.rows / -(-height // band)
    bands: deque[Texels] = deque()
    rows = np.empty((min(grid.rows, 2), height, grid.size[0], sheet.channels), sheet.dtype)
    with image_file(path, grid.size, sheet.channels, sheet.dtype, sheet.smallest) as add:
        for index, cell in enumerate(cells):
            column, row = index % grid.columns, rows[index // grid.columns % 2]
            row[:, column * width : (column + 1) * width] = cell[..., : sheet.channels]
            yield 0.5
            if is_last := index + 1 == grid.frames:
                row[:, (column + 1) * width :] = blank[: sheet.channels]
            due = -(-len(bands) // (grid.columns - column))
            if is_last or column + 1 == grid.columns:
                bands.extend(row[top : top + band] for top in range(0, height, band))
            for _ in range(len(bands) if is_last else due):
                add(bands.popleft())
                yield per_band
