"""GLSL's typing rules: each function gives a typed expression, or raises a Mistake."""

from collections.abc import Iterator, Sequence
from functools import cache

from .tree import (
    Builtin,
    Call,
    Construct,
    Expression,
    Literal,
    Operation,
    Pick,
    Routine,
    Storage,
    holder_of,
    number_in,
    targets_of,
)
from .types import BOOL, FLOAT, INT, VOID, Mistake, Type, matrix, vector

DERIVATIVES = ("dFdx", "dFdy", "fwidth")
_RANKS = {"int": 0, "uint": 1, "float": 2}
# The result, then the arguments. A capital is a float, int, uint or bool of any one width, and a
# small letter is one scalar. N and n are any number; M is a matrix.
_SIGNATURES = {
    "FF": "radians degrees sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh exp log "
    "exp2 log2 sqrt inversesqrt abs sign floor trunc round roundEven ceil fract normalize "
    "dFdx dFdy fwidth",
    "II": "abs sign",
    "FFF": "atan pow mod step reflect modf",
    "FFf": "mod",
    "FfF": "step",
    "NNN": "min max",
    "NNn": "min max",
    "NNNN": "clamp",
    "NNnn": "clamp",
    "FFFF": "mix smoothstep faceforward fma",
    "FFFf": "mix refract",
    "FFFB": "mix",
    "FffF": "smoothstep",
    "fF": "length",
    "fFF": "distance dot",
    "BF": "isnan isinf",
    "BNN": "lessThan lessThanEqual greaterThan greaterThanEqual equal notEqual",
    "BBB": "equal notEqual",
    "bB": "any all",
    "BB": "not",
    "IF": "floatBitsToInt",
    "UF": "floatBitsToUint",
    "FI": "intBitsToFloat",
    "FU": "uintBitsToFloat",
}
_Signature = tuple[Type, ...]


def _special_signatures() -> Iterator[tuple[str, _Signature]]:
    yield "cross", (vector("float", 3),) * 3
    for name in ("Snorm2x16", "Unorm2x16", "Half2x16"):
        yield f"pack{name}", (vector("uint", 1), vector("float", 2))
        yield f"unpack{name}", (vector("float", 2), vector("uint", 1))
    for columns in range(2, 5):
        square = matrix(columns, columns)
        yield from (("inverse", (square, square)), ("determinant", (FLOAT, square)))
        for rows in range(2, 5):
            kind = matrix(columns, rows)
            yield "matrixCompMult", (kind, kind, kind)
            yield "transpose", (matrix(rows, columns), kind)
            yield "outerProduct", (kind, vector("float", rows), vector("float", columns))


@cache
def builtins() -> dict[str, list[_Signature]]:
    found: dict[str, list[_Signature]] = {}
    for letters, names in _SIGNATURES.items():
        for number in _RANKS if "N" in letters else ("float",):
            bases = {"f": "float", "i": "int", "u": "uint", "b": "bool", "n": number}
            for width in range(1, 5):
                types = tuple(vector(bases[c.lower()], width if c < "a" else 1) for c in letters)
                for name in names.split():
                    found.setdefault(name, []).append(types)
    for name, types in _special_signatures():
        found.setdefault(name, []).append(types)
    return found


def _distance(given: Type, wanted: Type) -> int | None:
    """How far GLSL would convert it unasked."""
    if given is wanted:
        return 0
    if given.width and given.width == wanted.width and {given.base, wanted.base} <= _RANKS.keys():
        steps = _RANKS[wanted.base] - _RANKS[given.base]
        return (1 if wanted.base == "float" else 2) if steps > 0 else None
    return None


def _nearest(given: _Signature, choices: Sequence[_Signature]) -> int | None:
    costs = {}
    for index, wanted in enumerate(choices):
        if len(wanted) == len(given):
            steps = [_distance(*pair) for pair in zip(given, wanted, strict=True)]
            if None not in steps:
                costs[index] = sum(filter(None, steps))
    return min(costs, key=costs.__getitem__, default=None)


def converted(value: Expression, wanted: Type) -> Expression:
    if value.type is wanted:
        return value
    if _distance(value.type, wanted) is None:
        raise Mistake(f"{value.type.name} given where {wanted.name} is needed")
    return construct(wanted, [value])


def _unified(a: Expression, b: Expression) -> tuple[Expression, Expression]:
    """With one base."""
    bases = a.type.base, b.type.base
    if bases[0] == bases[1] or not set(bases) <= _RANKS.keys():
        return a, b
    base = max(bases, key=_RANKS.__getitem__)
    return converted(a, a.type.of(base)), converted(b, b.type.of(base))


def _arithmetic(sign: str, a: Type, b: Type) -> Type | None:
    if a.base != b.base or a.base not in _RANKS or (sign in "%&|^" and not a.is_whole):
        return None
    if 1 in (a.width, b.width):
        return b if a.width == 1 else a
    if sign != "*" or (a.width and b.width):
        return a if a is b else None
    if (a.width or a.length) != b.rows:
        return None
    return (
        matrix(b.length, a.rows) if a.length and b.length else vector("float", b.length or a.rows)
    )


def binary(sign: str, a: Expression, b: Expression) -> Operation:
    result: Type | None
    if sign in ("<<", ">>"):
        fits = a.type.is_whole and b.type.is_whole and b.type.width in (1, a.type.width)
        result = a.type if fits else None
    else:
        a, b = _unified(a, b)
        if sign in ("&&", "||", "^^"):
            result = BOOL if a.type is b.type is BOOL else None
        elif sign in ("==", "!="):
            result = BOOL if a.type is b.type is not VOID else None
        elif sign in ("<", ">", "<=", ">="):
            result = BOOL if a.type is b.type is not BOOL and a.type.width == 1 else None
        else:
            result = _arithmetic(sign, a.type, b.type)
    if result is None:
        raise Mistake(f"'{sign}' does not work between {a.type.name} and {b.type.name}")
    return Operation(result, (a, b), sign)


def unary(sign: str, a: Expression) -> Expression:
    fits = {"!": a.type is BOOL, "~": a.type.is_whole}.get(sign, a.type.base in _RANKS)
    if not fits:
        raise Mistake(f"'{sign.strip('x')}' does not work on {a.type.name}")
    return a if sign == "+" else _writing(Operation(a.type, (a,), sign))


def _writing(item: Expression) -> Expression:
    for target in targets_of(item):
        variable = holder_of(target)
        if not variable or variable.is_const or variable.storage is Storage.UNIFORM:
            what = f"'{variable.name}'" if variable else "this"
            raise Mistake(f"{what} is no variable, so it cannot be assigned")
        if isinstance(target, Pick) and len(set(target.indices)) < len(target.indices):
            raise Mistake("a component is assigned twice")
        variable.is_assigned = True
    return item


def assignment(sign: str, target: Expression, value: Expression) -> Expression:
    if sign == "=":
        value = converted(value, target.type)
    else:
        worked = binary(sign[:-1], target, value)
        if worked.type is not target.type:
            raise Mistake(f"{worked.type.name} given where {target.type.name} is needed")
        value = worked.args[1]
    return _writing(Operation(target.type, (target, value), sign))


def choice(test: Expression, yes: Expression, no: Expression) -> Expression:
    yes, no = _unified(yes, no)
    return Operation(yes.type, (converted(test, BOOL), yes, converted(no, yes.type)), "?")


def index(whole: Expression, at: Expression) -> Expression:
    kind = whole.type
    if not (kind.element or kind.width > 1):
        raise Mistake(f"{kind.name} cannot be indexed")
    if not (at.type.is_whole and at.type.width == 1):
        raise Mistake(f"an index must be an int, not {at.type.name}")
    if (number := number_in(at)) is not None and not 0 <= number < (kind.length or kind.width):
        raise Mistake(f"{kind.name} has no element {number}")
    return Operation(kind.element or vector(kind.base, 1), (whole, at), "[]")


def member(whole: Expression, name: str) -> Expression:
    kind = whole.type
    for number, (field, held) in enumerate(kind.fields):
        if field == name:
            return Pick(held, (whole,), (number,))
    for letters in ("xyzw", "rgba", "stpq"):
        if len(name) <= 4 and set(name) <= set(letters[: kind.width]):
            if kind.width == 1:
                return construct(vector(kind.base, len(name)), [whole])
            return Pick(vector(kind.base, len(name)), (whole,), tuple(map(letters.index, name)))
    raise Mistake(f"{kind.name} has no '.{name}'")


def length_of(whole: Expression) -> Expression:
    if not (whole.type.element or whole.type.width > 1):
        raise Mistake(f"{whole.type.name} has no length()")
    return Literal(INT, (), whole.type.length or whole.type.width)


def construct(kind: Type, args: Sequence[Expression]) -> Expression:
    if kind.element and kind.is_array and not kind.length:
        kind = kind.element.array(len(args))
    if not kind.base:
        if not args or len(args) != len(kind.members):
            raise Mistake(f"{kind.name} takes {len(kind.members)} values, not {len(args)}")
        return Construct(kind, tuple(map(converted, args, kind.members)))
    if not all(arg.type.base for arg in args):
        raise Mistake(f"{kind.name} is made of numbers, not of arrays or structs")
    sizes = [arg.type.size for arg in args]
    is_one = sizes == [1] or (len(args) == 1 and kind.is_matrix and args[0].type.is_matrix)
    if not (is_one or sum(sizes[:-1]) < kind.size <= sum(sizes)):
        raise Mistake(f"{kind.name} takes {kind.size} components, not {sum(sizes)}")
    if len(args) == 1 and args[0].type is kind:
        return args[0]
    # At once, since a float can hold numbers that the nodes' integers cannot.
    if kind.base == "float":
        known = ((arg, number_in(arg) if arg.type.is_whole else None) for arg in args)
        args = [arg if n is None else Literal(FLOAT, (), float(n)) for arg, n in known]
    return args[0] if len(args) == 1 and args[0].type is kind else Construct(kind, tuple(args))


@cache
def _builtin_for(name: str, given: _Signature) -> _Signature | None:
    choices = builtins().get(name, [])
    found = _nearest(given, [types[1:] for types in choices])
    return None if found is None else choices[found]


def call(name: str, routines: Sequence[Routine], args: Sequence[Expression]) -> Expression:
    given = tuple(arg.type for arg in args)
    choices = [tuple(each.type for each in routine.parameters) for routine in routines]
    own = choices.index(given) if given in choices else None
    types = _builtin_for(name, given) if own is None and all(t.base for t in given) else None
    if own is None and not (types and types[1:] == given):
        own = _nearest(given, choices)
    if own is not None:
        routine = routines[own]
        return _writing(Call(routine.result, tuple(map(converted, args, choices[own])), routine))
    if types:
        return _writing(Builtin(types[0], tuple(map(converted, args, types[1:])), name))
    if routines or name in builtins():
        raise Mistake(f"there is no {name}({', '.join(each.name for each in given)})")
    raise Mistake(f"the function '{name}' is not declared")
