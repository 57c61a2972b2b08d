"""Godot's text format for resources and scenes."""

import json
import math
import re
from collections.abc import Mapping


class Raw(str):
    """A value that is already in Godot's syntax."""


def made(kind: str, *args: object) -> Raw:
    """A constructor, such as Vector2(1, 2)."""
    return Raw(f"{kind}({', '.join(map(value, args))})")


def string_name(text: str) -> Raw:
    return Raw(f"&{value(text)}")


def value(item: object) -> str:
    if isinstance(item, Raw):
        return item
    if type(item) is float and math.isfinite(item):  # Tracks hold thousands of these.
        return repr(item)
    if isinstance(item, Mapping):
        return "{\n" + ",\n".join(f"{value(key)}: {value(v)}" for key, v in item.items()) + "\n}"
    if isinstance(item, list):
        return f"[{', '.join(map(value, item))}]"
    return json.dumps(item, ensure_ascii=False)


def node_name(name: str) -> str:
    return re.sub(r'[.:@/"%]', "_", name)


class Document:
    """A .tres or .tscn. Its paths are relative, so that the folder can go anywhere."""

    def __init__(self, kind: str, **attributes: object) -> None:
        self._head = _section(kind, {**attributes, "format": 3}, {})
        self._external: dict[str, str] = {}
        self._rest: list[str] = []

    def external(self, kind: str, file: str) -> Raw:
        key = str([*self._external, file].index(file) + 1)
        attributes = {"type": kind, "path": f"./{file}", "id": key}
        self._external[file] = _section("ext_resource", attributes, {})
        return made("ExtResource", key)

    def internal(self, kind: str, properties: Mapping[str, object]) -> Raw:
        key = f"{kind}_{len(self._rest) + 1}"
        self.add("sub_resource", {"type": kind, "id": key}, properties)
        return made("SubResource", key)

    def add(
        self, kind: str, attributes: Mapping[str, object], properties: Mapping[str, object]
    ) -> None:
        self._rest.append(_section(kind, attributes, properties))

    def text(self) -> str:
        return "\n\n".join([self._head, *self._external.values(), *self._rest]) + "\n"


def _section(kind: str, attributes: Mapping[str, object], properties: Mapping[str, object]) -> str:
    head = " ".join([kind, *(f"{key}={value(item)}" for key, item in attributes.items())])
    return "\n".join([f"[{head}]", *(f"{key} = {value(item)}" for key, item in properties.items())])
