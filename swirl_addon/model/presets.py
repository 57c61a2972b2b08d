"""Preset files. Those that ship with the add-on lie beside their effect's table."""

import json
import os
import re
from functools import cache
from pathlib import Path

from ..errors import SwirlError, unknown
from . import preset_format
from .parameters import Value
from .preset_format import Preset
from .registry import FOLDER, effects

LAYERED_FOLDER = FOLDER / "layered"
LARGEST_FILE = 1_000_000  # bytes
# A list of plain values, as `json` spreads it over lines. Text never holds a raw line break.
_SPREAD_LIST = re.compile(r"\[\n\s*([^][{}]*?)\n\s*\]")


def _filled_in(data: Value) -> Value:
    """A layer that is `like` a built-in preset takes from that whatever it does not give itself."""
    layers = data.get("layers") if isinstance(data, dict) else None
    for layer in layers if isinstance(layers, list) else ():
        if isinstance(layer, dict) and "like" in layer:
            if (like := str(layer.pop("like"))) not in built_in():
                raise unknown("preset", like, built_in())
            usual, values = preset_format.to_data(built_in()[like]), layer.get("values", {})
            layer["values"] = usual["values"] | values if isinstance(values, dict) else values
            layer |= {key: usual[key] for key in usual.keys() - layer.keys() - {"ramps"}}
    return data


def load(path: str | os.PathLike[str]) -> Preset:
    """The preset's id is the file's stem."""
    file = Path(path)
    try:
        with file.open("rb") as stream:
            content = stream.read(LARGEST_FILE + 1)
        if len(content) > LARGEST_FILE:
            raise SwirlError("it is larger than 1 MB, too large for a preset")
        return preset_format.from_data(_filled_in(json.loads(content)), file.stem)
    except OSError as error:
        raise SwirlError(f"{file}: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise SwirlError(f"{file}: it is not valid JSON ({error})") from None
    except SwirlError as error:
        raise SwirlError(f"{file}: {error}") from None


def save(preset: Preset, file: Path) -> None:
    """Writes the whole file, or leaves what was there."""
    text = json.dumps(preset_format.to_data(preset), indent=2, ensure_ascii=False)
    text = _SPREAD_LIST.sub(lambda match: f"[{' '.join(match[1].split())}]", text)
    draft = file.with_name(f".{os.getpid()}.swirl-draft")
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_text(text + "\n", "utf-8")
            draft.replace(file)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise SwirlError(f"{file} cannot be written: {error.strerror}") from None


@cache
def _built_in_files() -> dict[str, Path]:
    return {file.stem: file for file in FOLDER.glob("*/presets/*.json")}


@cache
def built_in_named(name: str) -> Preset | None:
    """Reads only that one of the presets with a single effect."""
    file = _built_in_files().get(name)
    return load(file) if file else None


@cache
def built_in() -> dict[str, Preset]:
    """By effect, each effect's namesake first."""
    order = list(effects())
    presets = sorted(
        filter(None, map(built_in_named, _built_in_files())),
        key=lambda preset: (
            order.index(preset.effect.id),
            preset.id != preset.effect.id,
            preset.id,
        ),
    )
    return {preset.id: preset for preset in presets}


@cache
def built_in_layered() -> dict[str, Preset]:
    """Those that have several effects."""
    return {file.stem: load(file) for file in sorted(LAYERED_FOLDER.glob("*.json"))}


def all_built_in() -> dict[str, Preset]:
    return built_in() | built_in_layered()
