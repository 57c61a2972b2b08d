"""Text files, as editors and spreadsheets save them."""

import codecs
import json
from pathlib import Path

from ..errors import SwirlError
from ..model.parameters import Value

LARGEST = 8_000_000  # bytes


def bytes_of(file: Path) -> bytes:
    try:
        with file.open("rb") as stream:
            content = stream.read(LARGEST + 1)
    except OSError as error:
        raise SwirlError(f"{file}: {error.strerror}") from None
    if len(content) > LARGEST:
        raise SwirlError(f"{file} is larger than {LARGEST // 10**6} MB")
    return content


def text_of(file: Path, errors: str = "strict") -> str:
    content = bytes_of(file)
    is_wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        return content.decode("utf-16" if is_wide else "utf-8-sig", errors)
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise SwirlError(
            f"{file}:{line}: it is not UTF-8: save it again in that encoding"
        ) from None


def json_of(file: Path, text: str) -> Value:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        place = f"{file}:{getattr(error, 'lineno', 1)}"
        raise SwirlError(
            f"{place}: it is not valid JSON ({getattr(error, 'msg', error)})"
        ) from None
