"""The lines of a user's shader on which the targets cannot agree."""

from collections.abc import Collection, Iterable, Iterator

from ...glsl import tree
from ...glsl.rules import DERIVATIVES
from ...glsl.tree import Builtin, Expression, Operation, Routine, Statement, Use, Variable

_HASH = "this hash depends on rounding, so its pattern differs between viewport and render"
_STEP = "in renders and live shaders, a derivative is the step to the next pixel at Resolution"
_NO_NAN = "nodes give 0 where a GPU gives NaN or infinity, so in renders this test is false"
_LEVEL = "images are read sharp, whatever level of detail is asked for"
# Factors that bring rounding errors into sight. Sines differ more between devices than sums do.
_LARGE, _LARGE_FOR_A_SINE = 5000, 50


def approximations_in(routines: Iterable[Routine], file: str) -> tuple[str, ...]:
    """The first line of each kind."""
    lines: dict[str, int] = {}
    for routine in (routine for routine in routines if routine.file == file):
        fractions = set(_fractions_in(routine))
        for statement in (s for s in tree.everything_in(routine.body) if isinstance(s, Statement)):
            parts = (part for part in tree.parts_of(statement) if isinstance(part, Expression))
            for item in (item for part in parts for item in tree.expressions_in(part)):
                if cause := _cause(item, file, fractions):
                    lines[cause] = min(lines.get(cause, statement.line), statement.line)
    return tuple(f"{file}:{line}: {cause}" for cause, line in lines.items())


def _cause(item: Expression, file: str, fractions: Collection[Variable | None]) -> str | None:
    if isinstance(item, Builtin) and item.name in DERIVATIVES:
        return _STEP
    if isinstance(item, Builtin) and item.name in ("isnan", "isinf"):
        return _NO_NAN
    if isinstance(item, tree.Call) and item.routine.file != file:
        has_level = item.routine.name in ("textureLod", "textureGrad")
        return _LEVEL if has_level and tree.number_in(item.args[2]) != 0 else None
    return _HASH if _is_fraction(item) and _magnifies(item.args[0], fractions) else None


def _is_fraction(item: Expression) -> bool:
    name = item.name if isinstance(item, Builtin) else ""
    return name == "fract" or (name == "mod" and tree.number_in(item.args[1]) == 1)


def _fractions_in(routine: Routine) -> Iterator[Variable | None]:
    """The variables that are given a fractional part, or a multiple of one."""
    for item in tree.everything_in(routine.body):
        match item:
            case (
                tree.Declare(variable=Variable(value=Expression() as value) as variable)
                | Operation(sign="=", args=(Use(variable=variable), value))
            ):
                factors = value.args if _is_product(value) else [value]
                yield from [variable] * any(map(_is_fraction, factors))


def _is_product(item: Expression) -> bool:
    return isinstance(item, Operation) and item.sign == "*"


def _magnifies(value: Expression, fractions: Collection[Variable | None]) -> bool:
    parts = list(tree.expressions_in(value))
    named = {each.variable for each in parts if isinstance(each, Use)}
    parts += (p for v in named if not v.is_assigned for p in tree.expressions_in(v.value))
    if any(abs(tree.number_in(part) or 0) > _LARGE for part in parts):
        return True
    for factors in (part.args for part in parts if _is_product(part)):
        has_sine = any(isinstance(f, Builtin) and f.name in ("sin", "cos") for f in factors)
        if has_sine and any(abs(tree.number_in(f) or 0) > _LARGE_FOR_A_SINE for f in factors):
            return True
    # A hash with no sine multiplies fractional parts together.
    return _is_product(value) and all(
        any(isinstance(p, Use) and p.variable in fractions for p in tree.expressions_in(factor))
        for factor in value.args
    )
