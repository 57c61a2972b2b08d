"""A table with a bake in each row. Its columns are `name`, bake options and parameters."""

import csv
import io
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ..errors import SwirlError, unknown
from ..model.effect import Effect
from ..model.parameters import Param, ParamType, Value, Values, check, parse
from . import palettes
from .settings import LISTS, ROWS
from .text_files import json_of, text_of

MOST_VARIANTS = 1000
_OPTIONS = ROWS | {"loop": Param("loop", default=False, type=ParamType.BOOL)}
_AS_TYPED = ("name", "size", "palette", "image", *LISTS)


class Variant(NamedTuple):
    place: str  # its file and line
    options: dict[str, Value]  # as `bake_flipbook` takes them


@contextmanager
def at(place: str) -> Iterator[None]:
    try:
        yield
    except SwirlError as error:
        raise SwirlError(f"{place}: {error}") from None


def _csv_rows(file: Path, text: str) -> Iterator[tuple[int, Values]]:
    stated = re.match(r"sep=(.)\r?\n", text)
    body = text[stated.end() :] if stated else text
    delimiter = stated[1] if stated else max(",;\t", key=body.lstrip().partition("\n")[0].count)
    reader = csv.reader(
        io.StringIO(body, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True
    )
    header: list[str] = []
    try:
        for cells in ([cell.strip() for cell in row] for row in reader if "".join(row).strip()):
            line = reader.line_num + bool(stated)
            if not header:
                header = [cell.lower().replace(" ", "_").replace("-", "_") for cell in cells]
                if twice := [key for key in header if key and header.count(key) > 1]:
                    raise SwirlError(f"{file}:{line}: the column {twice[0]!r} is there twice")
                continue
            if any(cell for n, cell in enumerate(cells) if not "".join(header[n : n + 1])):
                raise SwirlError(
                    f"{file}:{line}: a value has no column: quote any that has a comma"
                )
            yield line, {key: cell for key, cell in zip(header, cells, strict=False) if cell}
    except csv.Error as error:
        raise SwirlError(f"{file}:{reader.line_num + bool(stated)}: {error}") from None


def _json_rows(file: Path, text: str) -> Iterator[tuple[int, Values]]:
    if not isinstance(rows := json_of(file, text), list):
        raise SwirlError(f"{file}:1: it must be a list, with an object for each bake")
    end, gap = text.index("[") + 1, re.compile(r"[^\s,]")
    for row in rows:
        start = next(gap.finditer(text, end)).start()
        line, end = text.count("\n", 0, start) + 1, json.JSONDecoder().raw_decode(text, start)[1]
        if not isinstance(row, dict):
            raise SwirlError(f"{file}:{line}: each bake must be an object")
        yield line, {key: value for key, value in row.items() if value not in (None, "")}


def _value(param: Param, given: Value) -> Value:
    if not isinstance(given, str):
        return check(param, str(given) if param.choices else given)
    # Spreadsheets in much of the world write 0,5. With three digits it could be a thousand.
    has_decimal_comma = param.width == 1 and re.fullmatch(r"-?(0,\d+|\d+,(\d\d?|\d{4,}))", given)
    return parse(param, given.replace(",", ".") if has_decimal_comma else given)


def read(file: Path, effect: Effect, stem: str) -> list[Variant]:
    """A row with no name is numbered after `stem`. Its files are found from the table's folder."""
    reader = _json_rows if file.suffix.lower() == ".json" else _csv_rows
    rows, found = list(islice(reader(file, text_of(file)), MOST_VARIANTS + 1)), []
    if not 0 < len(rows) <= MOST_VARIANTS:
        raise SwirlError(f"{file} must have from 1 to {MOST_VARIANTS} variants")
    for number, (line, row) in enumerate(rows, 1):
        options: dict[str, Value] = {"name": f"{stem}_{number:03}", "values": {}}
        with at(place := f"{file}:{line}"):
            for key, given in row.items():
                if key == "image" or (key == "palette" and palettes.typed(str(given)) is None):
                    options[key] = str(file.parent / str(given))
                elif key in _AS_TYPED:
                    options[key] = given
                elif key in _OPTIONS:
                    options[key] = _value(_OPTIONS[key], given)
                elif (own := key.removeprefix("set_")) in effect.by_key:
                    options["values"][own] = _value(effect.by_key[own], given)
                else:
                    raise unknown("column", key, (*_AS_TYPED, *_OPTIONS, *effect.by_key))
        found.append(Variant(place, options))
    return found
