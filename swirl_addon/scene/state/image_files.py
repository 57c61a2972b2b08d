"""The user's images, movies and sequences, read as Blender's renders read them."""

import io
import os
import re
import struct
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import bpy
import numpy as np
from bpy.types import Image, MovieClip

from ... import compat
from ...errors import SwirlError
from ...model.parameters import Value
from ...model.textures import Pixels, Reading, TextureKind
from . import color

LARGEST_SIDE = 4096  # larger images take gigabytes as floats
_EXIF_ORIENTATION = 274
_NUMBERED = re.compile(r"(.*?)(\d+|<UDIM>|<UVTILE>)(\D*)", re.DOTALL)


def absolute(path: str | os.PathLike[str]) -> Path:
    """Resolves Blender's `//` and the shell's `~`."""
    text = os.fspath(path)
    if text.startswith("//") and not bpy.data.filepath:
        raise SwirlError(f"{text!r} is relative to the .blend file, which is not saved yet")
    return Path(bpy.path.abspath(text)).expanduser().absolute()


def file_of(image: Image | MovieClip) -> Path:
    return Path(bpy.path.abspath(image.filepath, library=image.library))


def moves(image: Image) -> bool:
    return image.source in ("MOVIE", "SEQUENCE")


def load(
    path: str | os.PathLike[str], kind: TextureKind, reuse: bool = False, sequence: bool = False
) -> Image:
    """Loads an image file. A path that is relative to the .blend file stays so."""
    file, is_data = absolute(path), kind is not TextureKind.IMAGE
    if not file.is_file():
        raise SwirlError(f"The image {file} does not exist")
    if reuse:
        for image in bpy.data.images:
            alike = image.colorspace_settings.is_data == is_data and not image.library
            if alike and (image.source == "SEQUENCE") == sequence and file_of(image) == file:
                return image
    try:
        image = bpy.data.images.load(text if (text := os.fspath(path))[:2] == "//" else str(file))
    except RuntimeError:
        raise SwirlError(f"The image {file} cannot be opened") from None
    if is_data:
        image.colorspace_settings.is_data = True
    if problem := problem_with(image):
        bpy.data.images.remove(image)
        raise SwirlError(problem)
    if sequence:
        image.source = "SEQUENCE"
    return image


def numbered_like(file: Path) -> dict[int, Path]:
    """Finds the files that differ from this one only in its last number, by that number."""
    if not (parts := _NUMBERED.fullmatch(file.stem)) or not file.parent.is_dir():
        return {}
    pattern = re.compile(rf"{re.escape(parts[1])}(\d+){re.escape(parts[3] + file.suffix)}")
    matches = (pattern.fullmatch(each.name) for each in file.parent.iterdir())
    return {int(match[1]): file.with_name(match[0]) for match in matches if match}


def frames_of(image: Image) -> range:
    """Gives the image's frames, as the file numbers them. A sequence starts with the file that was
    chosen."""
    if image.source != "SEQUENCE":
        return range(1, 1 + image.frame_duration) if moves(image) else range(1, 1)
    files = numbered_like(file := file_of(image))
    first = next((number for number in files if files[number] == file), min(files, default=1))
    return range(first, max(files, default=0) + 1)


def problem_with(image: Image) -> str | None:
    file = file_of(image)
    if image.source == "SEQUENCE":
        frames, files = frames_of(image), numbered_like(file)
        gap = next((number for number in frames[: len(files) + 1] if number not in files), None)
        if gap is not None:
            return f"Frame {gap} of the sequence {file} is missing"
        return None if frames else f"The sequence {file} is missing, or its files have no numbers"
    if min(image.size) > 0:
        return None
    if file.is_file():
        return f"The image {file} is damaged, or in a format that Blender cannot read"
    return f"The image {file if image.filepath else image.name} is missing"


def _header(image: Image) -> Value:
    """Gives OpenImageIO's description of the file, or None."""
    compat.expose_bundled_modules()
    import OpenImageIO as oiio

    if image.source not in ("FILE", "SEQUENCE"):
        return None
    with tempfile.TemporaryDirectory() as folder:
        file = file_of(image)
        if image.packed_file:
            (file := Path(folder, f"packed{file.suffix}")).write_bytes(image.packed_file.data)
        reader = oiio.ImageInput.open(str(file))
        header = reader and reader.spec()
        if reader:
            reader.close()
        else:
            oiio.geterror()  # An error that is not read is printed when Blender ends.
    return header


def _is_photo(file: Path) -> bool:
    """Tells whether a still camera wrote the file, by the exposure time that it records."""
    compat.expose_bundled_modules()
    import OpenImageIO as oiio

    image = oiio.ImageBuf(str(file))
    exposure = image.spec().getattribute("ExposureTime")
    image.geterror()  # An error that is not read is printed when Blender ends.
    return exposure is not None


def is_movie(file: Path) -> bool:
    return file.suffix.lower() in bpy.path.extensions_movie  # type: ignore[attr-defined]


def starts_sequence(file: Path) -> bool:
    """Tells whether later frames lie beside the file. Photos are numbered too, and are stills."""
    files = numbered_like(file)
    has_later = bool(files) and file != files[max(files)]
    return has_later and not is_movie(file) and not _is_photo(file)


def orientation_of(image: Image) -> int:
    """Reads the image's EXIF orientation. Blender shows a photo as it is stored, whichever way the
    camera was held."""
    header = _header(image)
    orientation = header.get_int_attribute("Orientation", 0) if header else 1
    return int(orientation) if 1 <= orientation <= 8 else _webp_orientation(image)


def _webp_orientation(image: Image) -> int:
    """Reads the orientation from a WebP file. OpenImageIO misses a WebP's EXIF chunk before Blender
    5.3. Other formats give 1."""
    with suppress(OSError, struct.error):
        packed = image.packed_file
        with io.BytesIO(packed.data) if packed else file_of(image).open("rb") as stream:
            if stream.read(12)[8:] != b"WEBP":
                return 1
            kind, size = struct.unpack("<4sI", stream.read(8))
            while kind != b"EXIF":
                stream.seek(size + size % 2, os.SEEK_CUR)
                kind, size = struct.unpack("<4sI", stream.read(8))
            exif = stream.read(size).removeprefix(b"Exif\0\0")
        # It is laid out as a TIFF: a byte order, then a directory with 12 bytes for each tag.
        order = "<" if exif.startswith(b"II") else ">"
        [directory] = struct.unpack_from(f"{order}I", exif, 4)
        for index in range(struct.unpack_from(f"{order}H", exif, directory)[0]):
            tag, value = struct.unpack_from(f"{order}H6xH", exif, directory + 2 + 12 * index)
            if tag == _EXIF_ORIENTATION and 1 <= value <= 8:
                return int(value)
    return 1


def size_of(image: Image) -> tuple[int, int]:
    header = image.source == "SEQUENCE" and _header(image)
    return (header.width, header.height) if header else (image.size[0], image.size[1])


@contextmanager
def temporary(image: Image) -> Iterator[Image]:
    try:
        yield image
    finally:
        bpy.data.images.remove(image)


def pixels_of(image: Image, reading: Reading, frame: float = 1, side: int = LARGEST_SIDE) -> Pixels:
    """Gives the image's pixels on a frame of the timeline. They are upright, in the working space,
    and at most `side` across."""
    if problem := problem_with(image):
        raise SwirlError(problem)
    size = size_of(image)
    if not moves(image) and (max(size) <= side or image.is_dirty):
        return reading.upright(_decoded(image, _encoding_of(image)))
    number = reading.file_frame(frame) if reading.frames else frames_of(image).start
    with temporary(image.copy()) as copy:
        width, height = (max(round(each * min(side / max(size), 1)), 1) for each in size)
        space = None
        if image.source == "MOVIE" and image.is_float and not image.colorspace_settings.is_data:
            # Blender converts a movie of more than 8 bits as if its straight alpha were
            # premultiplied. So it is read as data, and converted as 8 bits are.
            space, copy.colorspace_settings.is_data = image.colorspace_settings.name, True
        try:
            copy.scale(width, height, frame=number if moves(image) else 0)  # This also seeks.
        except RuntimeError:
            raise SwirlError(f"Frame {number} of {file_of(image)} cannot be read") from None
        return reading.upright(_decoded(copy, space or _encoding_of(copy)))


def _encoding_of(image: Image) -> str | None:
    """Names the color space that its pixels are still in. Blender holds float images linear and
    premultiplied, and byte images as the file has them."""
    settings = image.colorspace_settings
    return None if image.is_float or settings.is_data else settings.name


def _decoded(image: Image, encoding: str | None) -> Pixels:
    width, height = image.size
    pixels = np.empty((height, width, image.channels), np.float32)
    image.pixels.foreach_get(pixels.ravel())
    if image.channels < 4:
        pixels = np.dstack([pixels.repeat(3 // image.channels, 2), np.ones_like(pixels[..., :1])])
    if image.alpha_mode == "NONE":
        pixels[..., 3] = 1
    if encoding:
        color.linearize(np.clip(pixels, 0, 1, out=pixels)[..., :3], encoding)
        if image.alpha_mode == "STRAIGHT":
            pixels[..., :3] *= pixels[..., 3:]
    return np.nan_to_num(pixels, copy=False, posinf=65000, neginf=0)


def baked_pixels(image: Image, reading: Reading, frame: float, side: int) -> Pixels:
    """Gives the image's pixels for a bake, in Rec.709 unless they are data."""
    pixels = pixels_of(image, reading, frame, side)
    return (
        pixels if image.colorspace_settings.is_data else color.transform(pixels, color.to_rec709())
    )


@dataclass(frozen=True)
class Footage:
    """A movie or a sequence for a bake, which may outlive Blender's image of it."""

    file: Path
    reading: Reading
    side: int
    source: Value
    alpha_mode: Value
    space: Value

    @classmethod
    def of(cls, image: Image, reading: Reading, side: int) -> Self:
        space = image.colorspace_settings.name
        return cls(file_of(image), reading, side, image.source, image.alpha_mode, space)

    def __call__(self, frame: float) -> Pixels:
        with temporary(load(self.file, TextureKind.IMAGE)) as image:
            image.source, image.alpha_mode = self.source, self.alpha_mode
            image.colorspace_settings.name = self.space
            return baked_pixels(image, self.reading, frame, self.side)


def files_in_use() -> set[Path]:
    """Lists all the files that the open file reads, with every frame of its sequences."""
    found = {
        Path(path) for path in (bpy.data.filepath, *bpy.utils.blend_paths(absolute=True)) if path
    }
    series: list[Image | MovieClip] = [
        i for i in bpy.data.images if i.source in ("SEQUENCE", "TILED")
    ]
    series += [clip for clip in bpy.data.movieclips if clip.source == "SEQUENCE"]
    return found.union(*(numbered_like(file_of(block)).values() for block in series))
