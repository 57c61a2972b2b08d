"""A program as graphs, one for each GLSL function.

The parser is imported on first use, to keep enabling the add-on quick.
"""

from collections.abc import Mapping
from functools import lru_cache

from ...shaders import Source
from ..graph import Function
from ..program import Program


def declarations(source: Source) -> list[tuple[str, int]]:
    """The name and the first line of each function."""
    from .symbols import functions_in

    return functions_in(source)


def check(program: Program) -> None:
    """Raises for a mistake anywhere in it."""
    from .symbols import unit_of

    unit_of(program, lazily=False)


@lru_cache(maxsize=256)
def translate(program: Program) -> Mapping[str, Function]:
    """Gives its functions by name and by alias. Each is made when it is first asked for. Programs
    that differ only in switches which their GLSL never reads share them."""
    from .symbols import without_unread_constants

    return _translated(without_unread_constants(program))


@lru_cache(maxsize=128)
def _translated(program: Program) -> Mapping[str, Function]:
    from .lowering import Functions

    return Functions(program)


def translate_briefly(program: Program, steps: int) -> Mapping[str, Function]:
    """As `translate`, but a function that takes more steps than this to write out is refused."""
    from .lowering import Functions

    return Functions(program, steps)
