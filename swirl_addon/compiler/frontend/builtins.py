"""GLSL's operators, constructors and built-in functions, as graph nodes."""

from collections.abc import Callable, Sequence

from ..graph import Builder, Node
from ..operations import BUILTINS

ARITHMETIC = {"+": "add", "-": "subtract", "*": "multiply", "/": "divide"}
# The arguments that GLSL lets be a float among vectors.
_MAY_BE_FLOAT = {
    "min": (1,),
    "max": (1,),
    "mod": (1,),
    "clamp": (1, 2),
    "mix": (2,),
    "smoothstep": (0, 1),
    "step": (0,),
}


class Unsupported(Exception):
    """Raised without a place; the translator adds the file and line."""


def negate(build: Builder, flag: Node) -> Node:
    return build.apply("subtract", build.constant(1), flag)


def binary(build: Builder, operator: str, a: Node, b: Node) -> Node:
    if operator in ARITHMETIC:
        if a.width != b.width and 1 not in (a.width, b.width):
            raise Unsupported(f"'{operator}' between vectors of different sizes")
        return build.apply(ARITHMETIC[operator], a, b)
    if (a.width, b.width) != (1, 1):
        raise Unsupported(f"'{operator}' takes floats, not vectors")
    match operator:
        case "<":
            return build.apply("less", a, b)
        case ">":
            return build.apply("less", b, a)
        case "<=":
            return negate(build, build.apply("less", b, a))
        case ">=":
            return negate(build, build.apply("less", a, b))
        case "==":
            return build.apply("equal", a, b)
        case "!=":
            return negate(build, build.apply("equal", a, b))
        case "&&":
            return build.apply("multiply", a, b)
        case "||":
            return build.apply("max", a, b)
    raise Unsupported(f"the operator '{operator}' is not in the GLSL subset")


def construct(build: Builder, width: int, args: Sequence[Node]) -> Node:
    parts = [part for arg in args for part in build.parts(arg)]
    if len(parts) not in (1, width):
        raise Unsupported(f"{len(parts)} components given where {width} are needed")
    return build.widen(build.vector(parts), width)


def swizzle_indices(letters: str, width: int) -> list[int]:
    for names in ("xyzw"[:width], "rgba"[:width]):
        if width > 1 and len(letters) <= 4 and set(letters) <= set(names):
            return [names.index(letter) for letter in letters]
    raise Unsupported(f"no component '.{letters}' in a value of {width}")


def _length(build: Builder, v: Node) -> Node:
    return build.apply("sqrt", build.dot(v, v))


def _cross(build: Builder, a: Node, b: Node) -> Node:
    if a.width != 3:
        raise Unsupported("cross takes two vec3")

    def term(i: int, j: int) -> Node:
        return build.apply("multiply", build.part(a, i % 3), build.part(b, j % 3))

    return build.vector(
        [build.apply("subtract", term(i, i + 1), term(i + 1, i)) for i in (1, 2, 3)]
    )


_COMPOSED: dict[tuple[str, int], Callable[..., Node]] = {
    ("dot", 2): Builder.dot,
    ("cross", 2): _cross,
    ("length", 1): _length,
    ("distance", 2): lambda build, a, b: _length(build, build.apply("subtract", a, b)),
    ("normalize", 1): lambda build, v: build.apply("divide", v, _length(build, v)),
    ("step", 2): lambda build, edge, x: negate(build, build.apply("less", x, edge)),
    ("atan", 2): lambda build, y, x: build.apply("atan2", y, x),
}


def builtin(build: Builder, name: str, args: Sequence[Node]) -> Node:
    composed = _COMPOSED.get((name, len(args)))
    if not composed and (name == "atan2" or name not in BUILTINS.get(len(args), ())):
        raise Unsupported(f"no function '{name}' of {len(args)} argument(s) in the GLSL subset")
    width = max(arg.width for arg in args)
    for index, arg in enumerate(args):
        if arg.width != width and (arg.width > 1 or index not in _MAY_BE_FLOAT.get(name, ())):
            raise Unsupported(f"the arguments of '{name}' differ in size")
    return composed(build, *args) if composed else build.apply(name, *args)
