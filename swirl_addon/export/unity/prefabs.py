"""Prefabs, and the asset that holds an object's layers and their timing."""

import json
from collections.abc import Iterator, Sequence

import numpy as np

from ...model.keyframes import Samples
from ...model.parameters import Value, Values
from ...model.srgb import to_srgb
from ..folder import filled, plain_name
from ..layers import Layer, in_camel_case, rounded
from ..objects import GameObject, Keys
from ..shader import Place
from .shaderlab import decimal, property_name

# Unity's z points the other way, so its turns go the other way round too.
_MIRRORED: Values = {"position": (1, 1, -1), "rotation": (-1, -1, 1, 1)}
_UNTURNED, _POINTING_UP = "{x: 0, y: 0, z: 0, w: 1}", "{x: -0.7071068, y: 0, z: 0, w: 0.7071068}"
_CLAMP_FOREVER = 2


def class_name(name: str) -> str:
    return f"Swirl_{plain_name(name)}"


def quoted(name: str) -> str:
    """Python's escapes are also YAML's, and a file name has no quote."""
    return f'"{name.encode("unicode_escape").decode()}"'


def _reference(file_id: int, guid: str) -> str:
    return f"{{fileID: {file_id}, guid: {guid}, type: 2}}"


def _track(name: str, rows: Samples) -> Values:
    return {"name": name, "width": rows.shape[1], "values": rounded(rows.ravel())}


def _layer(layer: Layer) -> Values:
    places, uvs = layer.mesh or (np.empty((0, 3)), np.empty((0, 2)))
    return in_camel_case(layer.described()) | {
        "hasPlace": layer.surface.place is not Place.SCREEN,
        "readsScreen": layer.surface.reads_screen,
        "places": rounded((places * _MIRRORED["position"]).ravel()),
        "uvs": rounded(uvs.ravel()),
        **{key: _track(key, rows * _MIRRORED.get(key, 1)) for key, rows in layer.tracks.items()},
        "parameters": [_track(property_name(p.key), rows) for p, rows in layer.parameters.items()],
        "bodies": [body.grid._asdict() | {"lingers": body.lingers} for body in layer.bodies],
    }


def _settings(item: GameObject) -> dict[str, Value]:
    color = dict(zip("rgba", [*rounded(to_srgb(np.array(item.color))), 1.0], strict=True))
    return in_camel_case(item.settings()) | {"color": color}


def asset(name: str, item: GameObject, script: str, materials: Sequence[str]) -> str:
    """`script` and `materials` are GUIDs."""
    own = {"settings": _settings(item), "layers": [*map(_layer, item.layers)]}
    text = json.dumps(in_camel_case(item.described()) | own, separators=(",", ":"))
    return filled(
        "unity/effect.asset",
        name=quoted(name),
        script=script,
        materials="\n".join(f"  - {_reference(2100000, guid)}" for guid in materials),
        json=text.replace("'", "''"),
    )


def _lines(fields: Values, indent: str = "  ") -> Iterator[str]:
    """As Unity writes a script's fields."""
    for key, item in fields.items():
        if key == "color":
            parts = (f"{channel}: {decimal(part)}" for channel, part in item.items())
            yield f"{indent}{key}: {{{', '.join(parts)}}}"
        elif isinstance(item, dict):
            yield f"{indent}{key}:"
            yield from _lines(item, indent + "  ")
        elif isinstance(item, list):
            yield f"{indent}{key}:"
            for first, *others in (_lines(each, indent + "  ") for each in item):
                yield from (f"{indent}- {first.lstrip()}", *others)
        else:
            yield f"{indent}{key}: {item if isinstance(item, str) else decimal(item)}"


def _curve(keys: Keys) -> Values:
    names = ("time", "value", "inSlope", "outSlope")
    points = [{"serializedVersion": 3, **dict(zip(names, key, strict=True))} for key in keys]
    ends = dict.fromkeys(("m_PreInfinity", "m_PostInfinity"), _CLAMP_FOREVER)
    return {"serializedVersion": 2, "m_Curve": points, **ends}


def _prefab(name: str, script: str, rotation: str, fields: Values) -> str:
    lines = "\n".join(_lines(fields))
    return filled("unity/object.prefab", name=name, script=script, rotation=rotation, fields=lines)


def object_prefab(name: str, item: GameObject, script: str, data: str) -> str:
    curves = dict(
        zip(("strengthCurve", "radiusCurve"), map(_curve, item.curves or ()), strict=False)
    )
    own = {"effect": _reference(11400000, data), "exported": _settings(item)}
    return _prefab(name, script, _UNTURNED, _settings(item) | curves | own)


def particles_prefab(name: str, script: str, material: str, life: float) -> str:
    fields = {"material": _reference(2100000, material), "life": life}
    return _prefab(name, script, _POINTING_UP, fields)
