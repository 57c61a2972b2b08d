"""The JSON beside a sheet: a TexturePacker hash, with all else under `meta.swirl`."""

from collections.abc import Mapping
from dataclasses import asdict

from ..model.effect import MapType
from ..model.parameters import Value, Values
from .maps import Map
from .plan import Plan
from .result import SIDECAR_FORMAT
from .settings import Depth


def frame_names(plan: Plan) -> list[str]:
    # Padded, so that engines which sort by name keep the order.
    return [f"{plan.name}_{index:04}" for index in range(plan.grid.frames)]


def _map(plan: Plan, sheet: Map, strength: float | None) -> dict[str, Value]:
    described: dict[str, Value] = {
        "file": sheet.file(plan.name),
        "size": dict(zip("wh", sheet.grid.size, strict=True)),
        "depth": sheet.depth,
        "encoding": "linear" if sheet.depth is Depth.HALF else "srgb",
    }
    if strength is not None:
        return described | {"encoding": "vectors", "zero": sheet.zero, "strength": strength}
    return described if sheet.name == MapType.COLOR else described | {"encoding": sheet.name}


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
    plan: Plan, backend: str, seconds: float, strengths: Mapping[str, float], report: Values
) -> dict[str, Value]:
    """`strengths` are those of the vector maps."""
    grid, names = plan.grid, frame_names(plan)
    resolved = ("loop", "duration", "padding", "exposure", "tonemap", "bloom")
    settings = asdict(plan.settings) | {key: getattr(plan, key) for key in resolved}
    return {
        "frames": _frames(plan),
        "animations": {clip.name: names[clip.first :][: clip.frames] for clip in plan.clips},
        "meta": {
            "app": "Swirl FX",
            "image": plan.maps[MapType.COLOR].file(plan.name),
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
                "clips": [clip._asdict() for clip in plan.clips],
                "alpha": plan.settings.alpha,
                "blend_space": plan.settings.blend_space,
                "padding": plan.padding,
                "maps": {n: _map(plan, m, strengths.get(n)) for n, m in plan.maps.items()},
                **{f"{name}_strength": strength for name, strength in strengths.items()},
                "report": dict(report),
                "backend": backend,
                "bake_seconds": round(seconds, 3),
                "effect": plan.effect.id,
                "source": dict(plan.source.origin),
                "values": dict(plan.values),
                "settings": settings,
            },
        },
    }
