"""GLSL text to a syntax tree. The subset is C once its vector types are declared."""

import re
from functools import cache
from typing import Any, NoReturn

from pycparser.c_parser import CParser

from ...shaders import Source
from ..program import CompileError

Syntax = Any  # a node of pycparser's, which has no types
CONSTRUCTOR = "__make_"  # GLSL reserves names with two underscores
_CONSTRUCTION = re.compile(r"\b(?=(?:float|vec[234])\s*\()")
_TYPES = "typedef int vec2, vec3, vec4, bool;"


class _Parser(CParser):  # type: ignore[misc]
    def _parse_error(self, message: str, place: Syntax) -> NoReturn:
        """Many of pycparser's own errors have no line."""
        line = getattr(place, "line", None) or getattr(self._peek(), "lineno", self.clex._lineno)
        raise CompileError(f"{self.clex.filename}:{line}: {message} (not in the GLSL subset)")


@cache
def parse(source: Source) -> list[Syntax]:
    """The file's top-level declarations."""
    tree = _Parser().parse(_TYPES + _CONSTRUCTION.sub(CONSTRUCTOR, source.code), source.name)
    return list(tree.ext[_TYPES.count(",") + 1 :])


def error_at(syntax: Syntax, message: str) -> CompileError:
    return CompileError(f"{syntax.coord.file}:{syntax.coord.line}: {message}")
