"""The names of a bake's files, which must be valid on every system."""

import re

from ..errors import SwirlError

_MAX_STEM_BYTES = 160
_NOT_IN_FILE_NAMES = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*]')
_NOT_TEXT = re.compile(r"[\ud800-\udfff]")  # bytes of an argument that were not UTF-8
# Windows takes these for devices, also before spaces and an extension.
_WINDOWS_DEVICE = re.compile(
    r"^(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³])(?= *(\.|$))", re.IGNORECASE
)


def safe_stem(name: str) -> str:
    """`name` as a file name that is valid everywhere and stays in its folder."""
    stem = _WINDOWS_DEVICE.sub(r"\1_", _NOT_IN_FILE_NAMES.sub("_", name).strip(". "))
    if not stem or _NOT_TEXT.search(stem):
        raise SwirlError(f"{name!r} cannot be used as a file name")
    if len(stem.encode()) > _MAX_STEM_BYTES:
        raise SwirlError(f"The name {stem[:20]!r}... is longer than {_MAX_STEM_BYTES} bytes")
    return stem


def frame_file(stem: str, index: int, extension: str) -> str:
    return f"{stem}_frames/{stem}_{index:04}.{extension}"
