"""The JSON beside a sheet: a TexturePacker hash, with all else under `meta.swirl`."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from ..errors import SwirlError
from ..model.parameters import Value, Values
from .maps.base import Content
from .plan import Plan
from .result import SIDECAR_FORMAT
from .sheets import Sheet
from .text_files import json_of, text_of


def frame_names(plan: Plan) -> list[str]:
    # Padded, so that engines which sort by name keep the order.
    return [f"{plan.name}_{index:04}" for index in range(plan.grid.frames)]


def _map(plan: Plan, sheet: Sheet, scale: Values) -> dict[str, Value]:
    described: dict[str, Value] = {
        "file": sheet.file(plan.name),
        "size": dict(zip("wh", sheet.grid.size, strict=True)),
        "depth": sheet.depth,
        "encoding": sheet.encoding,
    }
    if sheet.spec.content in (Content.VECTORS, Content.METERS):
        described["zero"] = sheet.zero
    return described | dict(scale)


def _frames(plan: Plan) -> dict[str, Value]:
    cell = {"w": plan.grid.cell[0], "h": plan.grid.cell[1]}
    return {
        name: {
            "frame": dict(zip("xy", plan.grid.corner(index), strict=True)) | cell,
            "rotated": False,
            "trimmed": False,
            "spriteSourceSize": {"x": 0, "y": 0} | cell,
            "sourceSize": cell,
            "pivot": {"x": 0.5, "y": 0.5},
        }
        for index, name in enumerate(frame_names(plan))
    }


def describe(
    plan: Plan, backend: str, seconds: float, scales: Mapping[str, Values], report: Values
) -> dict[str, Value]:
    """`scales` say what the stored numbers of a sheet are multiplied by, where they are."""
    grid, names = plan.grid, frame_names(plan)
    resolved = ("loop", "duration", "padding", "exposure", "tonemap", "bloom")
    settings = asdict(plan.settings) | {key: getattr(plan, key) for key in resolved}
    return {
        "frames": _frames(plan),
        "animations": {c.name: names[c.first :][: c.frames] for c in plan.directed_clips},
        "meta": {
            "app": "Swirl FX",
            "image": plan.sheet.file(plan.name),
            "format": "RGBA16F" if plan.settings.is_hdr else "RGBA8888",
            "size": {"w": grid.size[0], "h": grid.size[1]},
            "scale": "1",
            "swirl": {
                "format": SIDECAR_FORMAT,
                "columns": grid.columns,
                "rows": grid.rows,
                "frames": grid.frames,
                "fps": plan.fps,
                "loop": plan.loop,
                "clips": [clip._asdict() for clip in plan.directed_clips],
                "alpha": plan.settings.alpha,
                "blend_space": plan.settings.blend_space,
                "padding": plan.padding,
                "maps": {n: _map(plan, m, scales.get(n, {})) for n, m in plan.maps.items()},
                **{f"{name}_strength": scale["strength"] for name, scale in scales.items()},
                "report": dict(report),
                "backend": backend,
                "bake_seconds": round(seconds, 3),
                "effect": plan.effect.id,
                **({"credit": plan.credit} if plan.effect.custom or plan.credit else {}),
                "source": dict(plan.source.origin),
                "values": dict(plan.values),
                "settings": settings,
            },
        },
    }


def is_sidecar(file: Path) -> bool:
    """As against a preset."""
    with suppress(SwirlError):
        return bool(re.search(r'"meta"\s*:', text_of(file)))
    return False


def read(file: Path) -> dict[str, Value]:
    """What it has under `meta.swirl`."""
    data = json_of(file, text_of(file))
    kinds = {"format": int, "effect": str} | dict.fromkeys(
        ("maps", "source", "values", "settings"), dict
    )
    with suppress(LookupError, TypeError):
        swirl: dict[str, Value] = data["meta"]["swirl"]
        if swirl["format"] > SIDECAR_FORMAT:
            raise SwirlError(f"{file} was baked by a newer Swirl FX: update the add-on")
        if all(isinstance(swirl[key], kind) for key, kind in kinds.items()):
            return swirl
    raise SwirlError(f"{file}:1: it is not the JSON beside a Swirl FX sheet")


def checked(file: Path, group: str, stored: Values, check: Callable[[Values], object]) -> Values:
    """`stored`, or an error with the line of the entry that `check` refuses."""
    for key, value in stored.items():
        try:
            check({key: value})
        except SwirlError as error:
            text = text_of(file)
            line = text.count("\n", 0, max(text.find(f'"{key}"', text.rfind(f'"{group}"')), 0)) + 1
            raise SwirlError(f"{file}:{line}: {error}") from None
    return stored
