"""The C# component, with the menu command that builds its prefabs."""

import re
import zlib
from collections.abc import Iterable, Mapping, Sequence

from ...flipbook.plan import Plan
from ..folder import filled
from ..objects import GameObject, Keys
from ..shader import Place
from .shaderlab import decimal


def class_name(name: str) -> str:
    """Each bake has a class of its own, so that any number fit into one project."""
    plain = re.sub(r"[^A-Za-z0-9_]", "", name)
    if plain != name:
        plain += f"_{zlib.crc32(name.encode()):08x}"
    return f"Swirl_{plain}"


def _floats(numbers: Iterable[float]) -> str:
    return ", ".join(f"{decimal(number)}f" for number in numbers)


def _curve(keys: Keys) -> str:
    return f"new AnimationCurve({', '.join(f'new Keyframe({_floats(key)})' for key in keys)})"


def _prefab(item: GameObject, guids: Mapping[str, str]) -> str:
    materials = ", ".join(f'Load("{guids[body.shader.id]}")' for body in item.bodies)
    triangles = ", ".join(str(body.triangles) for body in item.bodies)
    fields = {
        "material": f'Load("{guids[item.shader.id]}")',
        "bodyMaterials": f"new Material[] {{ {materials} }}",
        "openSeconds": _floats([item.open_seconds]),
        "closeSeconds": _floats([item.close_seconds]),
        "strengthCurve": _curve(item.strength_curve),
        "radiusCurve": _curve(item.radius_curve),
        "timeScale": _floats([item.time_scale]),
        "color": f"new Color({_floats(item.color)}).gamma",
        "lightEnergy": _floats([item.light_energy]),
        "size": f"new Vector2({_floats(item.shader.meters)})",
        "growth": f"new Vector2({_floats(item.growth)})",
        "hasPlace": str(item.shader.place is not Place.SCREEN).lower(),
        "bodyTriangles": f"new int[] {{ {triangles} }}",
        "historyStep": _floats([item.history_step]),
    }
    lines = [f"    made.{key} = {text};" for key, text in fields.items()]
    head = f'Prefab("{item.suffix}", {str(item.shader.on_screen).lower()}, made => {{'
    return "\n".join(" " * 8 + line for line in (head, *lines, "});"))


def source(plan: Plan, items: Sequence[GameObject], guids: Mapping[str, str]) -> str:
    """`guids` are those of the materials, by their shader's id."""
    prefabs = [_prefab(item, guids) for item in items]
    if "particles" in guids:
        life = _floats([plan.duration])
        prefabs.append(f'        Particles(Load("{guids["particles"]}"), {life});')
    return filled("unity/component.cs", name=class_name(plan.name), prefabs="\n".join(prefabs))
