"""A program as graphs, one for each GLSL function.

The parser is imported on first use: it would be a third of the time that enabling the add-on takes.
"""

from collections.abc import Mapping
from functools import lru_cache

from ...shaders import Source
from ..graph import Function
from ..program import Program


def declarations(source: Source) -> list[tuple[str, int]]:
    """The name and the first line of each function and constant."""
    from .parse import parse

    items = (item.decl if hasattr(item, "decl") else item for item in parse(source))
    return [(getattr(item, "name", None) or "", item.coord.line) for item in items]


@lru_cache(maxsize=64)
def translate(program: Program) -> Mapping[str, Function]:
    """By name, and by alias."""
    from .translator import Translator

    functions = Translator(program).functions
    return functions | {alias: functions[to] for alias, to in program.aliases if to in functions}
