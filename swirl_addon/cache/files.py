"""The frames of a cache, which are numbered EXR files in one folder.

Each ends with a seal, which readers of EXR ignore and which no program that saves the image again
keeps. The seal says what the frame was drawn from, and shows that the file is as it was written.
So it stays true whichever frames are copied, and while several machines fill one folder.
"""

import os
import re
import shutil
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from enum import Enum
from pathlib import Path

import numpy as np

from .. import compat
from ..errors import SwirlError
from ..flipbook.encode import write_image
from ..model.passes import WRITTEN_ALPHA
from ..model.textures import Pixels

_MARK = b"Swirl FX frame"
# It holds the picture's key and height, the image's checksum, and _MARK.
_SEAL = struct.Struct(f"<20sII{len(_MARK)}s")
_NO_KEY = bytes(20)  # A placeholder has this.
_NAME = re.compile(r"frame_\d{4,}\.exr")
_BRIGHTEST = 65000  # A half float holds no more.


class State(Enum):
    CURRENT = "current"
    MISSING = "missing"
    STALE = "stale"
    FOREIGN = "edited or damaged"
    LEFT_OUT = "left out"  # It is current and clear, since layers cannot hold its filter.


def file_of(folder: Path, frame: int) -> Path:
    return folder / f"frame_{max(frame, 0):04}.exr"


def state_of(file: Path, key: bytes, height: int) -> State:
    """Reads no more than the seal. A frame that is larger than it need be is current."""
    try:
        with file.open("rb") as stream:
            stream.seek(-_SEAL.size, os.SEEK_END)
            drawn_from, drawn_height, _, mark = _SEAL.unpack(stream.read())
    except OSError:
        return State.FOREIGN if os.path.lexists(file) else State.MISSING
    if mark != _MARK:
        return State.FOREIGN
    if drawn_from == _NO_KEY:
        return State.MISSING
    if drawn_from == key and not drawn_height:
        return State.LEFT_OUT
    return State.CURRENT if drawn_from == key and drawn_height >= height else State.STALE


def is_untouched(file: Path) -> bool:
    with suppress(OSError, struct.error):
        content = file.read_bytes()
        *_, checksum, mark = _SEAL.unpack(content[-_SEAL.size :])
        return bool(mark == _MARK and checksum == zlib.crc32(content[: -_SEAL.size]))
    return False


def _draft_of(file: Path) -> Path:
    return file.with_name(f".{os.urandom(4).hex()}.exr")


@contextmanager
def _replacing(file: Path) -> Iterator[Path]:
    """Gives a draft to write. The earlier frame stays until the new one is whole."""
    draft = _draft_of(file)
    try:
        if os.path.lexists(file) and not is_untouched(file):
            raise SwirlError(
                f"{file} was edited, so it is not drawn again: delete it to allow that"
            )
        file.parent.mkdir(parents=True, exist_ok=True)
        yield draft
        draft.replace(file)
    except OSError as error:
        raise SwirlError(f"Cannot write {file}: {error.strerror or error}") from None
    finally:
        with suppress(OSError):
            draft.unlink()


def write(file: Path, pixels: Pixels | None, key: bytes, height: int) -> None:
    """Takes the bottom row first. With no pixels, the frame is clear and has no height."""
    if pixels is None:
        pixels, height = np.array([[[0, 0, 0, WRITTEN_ALPHA]]], np.float32), 0
    with _replacing(file) as draft:
        write_image(draft, np.clip(pixels[::-1], -_BRIGHTEST, _BRIGHTEST).astype(np.float16))
        seal = _SEAL.pack(key, height, zlib.crc32(draft.read_bytes()), _MARK)
        with draft.open("ab") as stream:
            stream.write(seal)


def write_placeholder(file: Path, like: Path | None) -> None:
    """Puts another frame's image there, or else a clear one. It still counts as missing."""
    if not (like and is_untouched(like)):
        compat.expose_bundled_modules()
        write(file, None, _NO_KEY, 0)
        return
    with _replacing(file) as draft:
        image = like.read_bytes()[: -_SEAL.size]
        draft.write_bytes(image + _SEAL.pack(_NO_KEY, 0, zlib.crc32(image), _MARK))


def remove_placeholder(file: Path) -> None:
    if state_of(file, b"", 0) is State.MISSING:
        with suppress(OSError):
            file.unlink()


def frames_in(folder: Path) -> list[Path]:
    with suppress(OSError):
        return sorted(file for file in folder.iterdir() if _NAME.fullmatch(file.name))
    return []


def delete(folder: Path) -> None:
    """Deletes the frames that are as they were written, and the folder if that empties it."""
    for file in filter(is_untouched, frames_in(folder)):
        with suppress(OSError):
            file.unlink()
    with suppress(OSError):
        folder.rmdir()


def copy(old: Path, new: Path) -> None:
    """Gives another folder these frames too. Where the disk can link files, they take no more room:
    a frame is only ever replaced whole, so neither folder can change the other's."""
    for file in frames_in(old):
        target, draft = new / file.name, _draft_of(new / file.name)
        if os.path.lexists(target) and not is_untouched(target):
            continue
        try:
            new.mkdir(parents=True, exist_ok=True)
            try:
                os.link(file, draft)
            except OSError:
                shutil.copyfile(file, draft)
            draft.replace(target)
        except OSError:
            return  # What is missing is drawn again when it is needed.
        finally:
            with suppress(OSError):
                draft.unlink()
