"""GLSL's built-in functions, from the few operations that every target has."""

import math
from collections.abc import Callable, Sequence
from functools import partial, reduce

from ...glsl.types import Mistake, Type
from ..graph import Node, Term
from ..operations import BUILTINS
from .values import Value, Values, one, several

_COMPARISONS = {"lessThan": "<", "lessThanEqual": "<=", "greaterThan": ">"}
_COMPARISONS |= {"greaterThanEqual": ">=", "equal": "==", "notEqual": "!="}


def _dot(a: Term, b: Term) -> Term:
    return Term(a.build, a.build.dot(a.node, b.node))


def _length(v: Term) -> Term:
    return _dot(v, v).apply("sqrt")


def _from(number: float, x: Term) -> Term:
    return x.build.number(number) - x


def _cross(a: Term, b: Term) -> Term:
    x, y, z = (a[i % 3] * b[(i + 1) % 3] - a[(i + 1) % 3] * b[i % 3] for i in (1, 2, 3))
    return x.joined(y, z)


def _round(x: Term) -> Term:
    """Halves go to the even number, as on GPUs."""
    up = math.floor(x + 0.5)
    return up - up.apply("mod", 2) * _from(1, (up - x).apply("less", 0.5))


def _tanh(x: Term) -> Term:
    grown = (x.apply("clamp", -15, 15) * 2).apply("exp")
    return (grown - 1) / (grown + 1)


def _refract(ray: Term, normal: Term, ratio: Term) -> Term:
    facing = _dot(normal, ray)
    k = _from(1, ratio * ratio * _from(1, facing * facing))
    bent = ray * ratio - normal * (ratio * facing + k.apply("max", 0).apply("sqrt"))
    return bent * _from(1, k.apply("less", 0))


_COMPOSED: dict[str, Callable[..., Term]] = {
    "dot": _dot,
    "cross": _cross,
    "length": _length,
    "distance": lambda a, b: _length(a - b),
    "normalize": lambda v: v / _length(v),
    "step": lambda edge, x: _from(1, x.apply("less", edge)),
    "not": partial(_from, 1),
    "radians": lambda x: x * (math.pi / 180),
    "degrees": lambda x: x * (180 / math.pi),
    "exp2": lambda x: x.build.number(2).apply("pow", x),
    "log2": lambda x: x.apply("log") / math.log(2),
    "inversesqrt": lambda x: x.build.number(1) / x.apply("sqrt"),
    "round": _round,
    "roundEven": _round,
    "sinh": lambda x: (x.apply("exp") - (x * -1).apply("exp")) * 0.5,
    "cosh": lambda x: (x.apply("exp") + (x * -1).apply("exp")) * 0.5,
    "tanh": _tanh,
    "asinh": lambda x: x.apply("sign") * (x.apply("abs") + (x * x + 1).apply("sqrt")).apply("log"),
    "acosh": lambda x: (x + (x * x - 1).apply("sqrt")).apply("log"),
    "atanh": lambda x: ((x + 1) / _from(1, x)).apply("log") * 0.5,
    "fma": lambda a, b, c: a * b + c,
    "reflect": lambda ray, normal: ray - normal * (_dot(normal, ray) * 2),
    "refract": _refract,
    "faceforward": lambda n, ray, other: n * (_dot(other, ray).apply("less", 0) * 2 - 1),
    "isinf": lambda x: x.build.number(3.4e38).apply("less", x.apply("abs")),
}


def _cofactor(build: Values, cells: Sequence[Sequence[Node]], column: int, row: int) -> Node:
    rest = [[*c[:row], *c[row + 1 :]] for index, c in enumerate(cells) if index != column]
    return build.times(_determinant(build, rest), (-1) ** (column + row))


def _determinant(build: Values, cells: Sequence[Sequence[Node]]) -> Node:
    terms = (build.times(c[0], _cofactor(build, cells, index, 0)) for index, c in enumerate(cells))
    return reduce(build.plus, terms) if cells else build.true


def _on_matrices(build: Values, name: str, args: Sequence[Value]) -> Value:
    if name == "outerProduct":
        return tuple(build.times(one(args[0]), part) for part in build.parts(one(args[1])))
    if name == "matrixCompMult":
        return tuple(map(build.times, *map(several, args)))
    if name == "transpose":
        return build.transposed(args[0])
    cells = [build.parts(column) for column in several(args[0])]
    determinant, sides = _determinant(build, cells), range(len(cells))
    if name == "determinant":
        return determinant
    adjugate = (build.vector([_cofactor(build, cells, r, c) for r in sides]) for c in sides)
    return tuple(build.apply("divide", column, determinant) for column in adjugate)


def builtin(build: Values, name: str, types: Sequence[Type], values: Sequence[Value]) -> Value:
    if name == "outerProduct" or types[0].is_matrix:
        return _on_matrices(build, name, values)
    args = several(tuple(values))
    if name in _COMPOSED:
        return _COMPOSED[name](*(Term(build, arg) for arg in args)).node
    if name in _COMPARISONS:
        return build.each(partial(build.compare, _COMPARISONS[name]), *args)
    match name, args:
        case "atan", (y, x):
            return build.apply("atan2", y, x)
        case "trunc", (x,):
            return build.truncated(x)
        case "isnan", (x,):
            return build.each(lambda part: build.compare("!=", part, part), x)
        case (("any" | "all"), (flags,)):
            return reduce(build.either if name == "any" else build.times, build.parts(flags))
        case "mix", (no, yes, test) if types[2].base == "bool":
            return build.each(partial(build.apply, "select"), test, yes, no)
        case (("min" | "max"), (a, b)) if types[0].is_whole:
            # Shaders hide a loop's 0 from the driver as min(iFrame, 0).
            for low, high in ((a, b), (b, a)):
                if build.range(low)[1] <= build.range(high)[0]:
                    return build.widen(low if name == "min" else high, a.width)
    if name not in BUILTINS.get(len(args), ()):
        raise Mistake(f"{name}() reads the bits of a number, which nodes cannot do")
    return build.apply(name, *args)
