"""Writes each effect's presets and parameter table into docs/parameters.md."""

import re
from pathlib import Path

from swirl_addon.model.effect import Effect
from swirl_addon.model.parameters import Param, ParamType, Value
from swirl_addon.model.presets import built_in
from swirl_addon.model.registry import effects

PAGE = Path(__file__).resolve().parent.parent / "docs/parameters.md"
_BLOCK = re.compile(r"(<!-- reference: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def _written(value: Value) -> str:
    if isinstance(value, tuple):
        return ",".join(map(_written, value))
    return (
        f"{value:.3g}"
        if isinstance(value, float) and value % 1
        else str(value).lower().removesuffix(".0")
    )


def _row(param: Param, place: str) -> str:
    allowed = ", ".join(f"`{choice.id}`" for choice in param.choices)
    if param.type not in (ParamType.ENUM, ParamType.BOOL):
        allowed = " to ".join(map(_written, param.limits))
        allowed += f" {param.unit}" * (param.unit not in ("", "factor", "length"))
    name = " > ".join(filter(None, (param.section, param.label)))
    cells = (f"`{param.key}`", name, _written(param.default), allowed, param.tooltip + place)
    if param.type is ParamType.GRADIENT:
        cells = (*cells[:2], "fire", "stops, as JSON", cells[-1])
    return f"| {' | '.join(cells)} |"


def reference(shader: str) -> str:
    variants: list[Effect] = [effect for effect in effects().values() if effect.shader == shader]
    lines = ["| Preset | Looks like |", "|---|---|"]
    lines += [
        f"| `{p.id}` | {p.description} |" for p in built_in().values() if p.effect in variants
    ]
    lines += ["", "| Key | In the panel | Default | Range | Meaning |", "|---|---|---|---|---|"]
    for key in dict.fromkeys(key for effect in variants for key in effect.by_key):
        having = [effect for effect in variants if key in effect.by_key]
        only = " (screen only)" if having[0].on_screen else " (material only)"
        lines.append(_row(having[0].by_key[key], only * (having != variants)))
    return "\n".join(lines) + "\n"


def updated(page: str) -> str:
    return _BLOCK.sub(lambda block: block[1] + reference(block[2]) + block[3], page)


if __name__ == "__main__":
    PAGE.write_text(updated(PAGE.read_text("utf-8")), "utf-8")
