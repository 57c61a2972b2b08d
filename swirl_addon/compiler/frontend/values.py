"""GLSL's values as graph nodes: constructors, indices and operators.

A scalar or vector is one node, whatever its base. A matrix, array or struct is a tuple of values.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial, reduce
from typing import Any, TypeAlias, cast

from ...glsl.preprocessor import ON_INTEGERS, wrapped
from ...glsl.types import Mistake, Type
from ..graph import FREE, Builder, Node
from ..ranges import Ranges

Value: TypeAlias = "Node | tuple[Value, ...]"
LARGEST_WHOLE = 1 << 24  # that a float holds exactly
_ARITHMETIC = {"+": "add", "-": "subtract", "*": "multiply", "/": "divide"}
_MOST_BITS = 16
_LARGEST, _HUGE = 3e38, 1e30
_RISKY = 24  # operations in a row, which may well overflow
_STEEP, _BOUNDED = ("exp", "pow"), ("clamp", "less", "equal", "sample")
_NO_INTEGERS = "needs 32-bit integers, and nodes have only floats"


def leaves(value: Value) -> Iterator[Node]:
    if isinstance(value, Node):
        yield value
    else:
        for member in value:
            yield from leaves(member)


def one(value: Value) -> Node:
    return cast(Node, value)


def several(value: Value) -> tuple[Node, ...]:
    return cast(tuple[Node, ...], value)


def paired(combine: Callable[[Node, Node], Node], a: Value, b: Value) -> Value:
    """Leaf by leaf. What both share stays."""
    if a is b:
        return a
    if isinstance(a, Node):
        return combine(a, one(b))
    return tuple(paired(combine, x, y) for x, y in zip(a, several(b), strict=True))


class Values(Builder):
    def __init__(self, may_overflow: bool = False) -> None:
        """`may_overflow` if the side of a branch that is not taken may be infinite or NaN."""
        super().__init__()
        self._may_overflow = may_overflow
        self._risks: dict[Node, int] = {}
        self.range = Ranges()
        self.true, self.false = self.constant(1), self.constant(0)

    def filled(self, kind: Type, leaf: Callable[[int], Node]) -> Value:
        """`leaf` is given a width."""
        return leaf(kind.width) if kind.width else tuple(self.filled(m, leaf) for m in kind.members)

    def zero(self, kind: Type) -> Value:
        if kind.element:
            return (self.zero(kind.element),) * kind.length
        return (
            self.constant(*[0] * kind.width) if kind.width else tuple(map(self.zero, kind.members))
        )

    def whole(self, number: float) -> Node:
        if abs(number) > LARGEST_WHOLE:
            raise Mistake(f"{int(number)} {_NO_INTEGERS}")
        return self.constant(number)

    def negate(self, flag: Node) -> Node:
        return self.apply("subtract", self.true, flag)

    def times(self, a: Node, b: Node | float) -> Node:
        return self.apply("multiply", a, b if isinstance(b, Node) else self.constant(b))

    def plus(self, a: Node, b: Node | float) -> Node:
        return self.apply("add", a, b if isinstance(b, Node) else self.constant(b))

    def either(self, a: Node, b: Node) -> Node:
        if a.op == "constant" or b.op == "constant":
            return self.true if self.true in (a, b) else b if a is self.false else a
        return self.apply("max", a, b)

    def every(self, flags: Iterable[Node]) -> Node:
        return reduce(self.times, flags, self.true)

    def select(self, test: Node, yes: Value, no: Value) -> Value:
        if not self._may_overflow or test.op == "constant":
            return paired(partial(self.apply, "select", test), yes, no)
        return paired(lambda *sides: self.apply("select", test, *map(self._finite, sides)), yes, no)

    def node(self, op: str, width: int, args: Sequence[Node] = (), data: Any = None) -> Node:
        made = super().node(op, width, args, data)
        if self._may_overflow and op not in _BOUNDED and made not in self._risks:
            own = data.size if op == "call" else _RISKY if op in _STEEP else int(op not in FREE)
            self._risks[made] = own + max((self._risks.get(arg, 0) for arg in args), default=0)
        return made

    def _finite(self, side: Node) -> Node:
        """Nodes select by weighting both sides, and infinity times 0 is NaN. A clamp drops both,
        but costs nodes, so a short chain of plain arithmetic goes without."""
        if self._risks.get(side, 0) < _RISKY or self.range.is_finite(side):
            return side
        return self.apply("clamp", side, self.constant(-_LARGEST), self.constant(_LARGEST))

    def each(self, operation: Callable[..., Node], *args: Node) -> Node:
        """Component by component."""
        width = max(arg.width for arg in args)
        return self.vector([operation(*(self.part(a, i) for a in args)) for i in range(width)])

    def truncated(self, x: Node) -> Node:
        if self.range(x)[0] >= 0:
            return self.apply("floor", x)
        return self.times(self.apply("sign", x), self.apply("floor", self.apply("abs", x)))

    def _converted(self, x: Node, given: Type, wanted: Type) -> Node:
        if wanted.base == "bool" and given.base != "bool":
            return self.each(lambda part: self.compare("!=", part, self.false), x)
        if wanted.base == "uint" and given.base == "int" and self.range(x)[0] < 0:
            raise Mistake(f"an int that may be negative, as a uint, {_NO_INTEGERS}")
        return self.truncated(x) if wanted.is_whole and given.base == "float" else x

    def construct(self, kind: Type, types: Sequence[Type], args: Sequence[Value]) -> Value:
        if not kind.base:
            return tuple(args)
        pairs = zip(types, args, strict=True)
        nodes = [self._converted(leaf, given, kind) for given, arg in pairs for leaf in leaves(arg)]
        parts = [part for node in nodes for part in self.parts(node)]
        if kind.width:
            return self.widen(self.vector(parts[: kind.width]), kind.width)

        def cell(column: int, row: int) -> Node:
            if len(args) == 1 and types[0].is_matrix:
                is_inside = column < types[0].length and row < types[0].rows
                return self.part(nodes[column], row) if is_inside else self.constant(row == column)
            if len(parts) == 1:
                return parts[0] if row == column else self.false
            return parts[column * kind.rows + row]

        return tuple(
            self.vector([cell(c, r) for r in range(kind.rows)]) for c in range(kind.length)
        )

    def members(self, whole: Value) -> list[Value]:
        return [*self.parts(whole)] if isinstance(whole, Node) else list(whole)

    def joined(self, like: Value, members: Sequence[Value]) -> Value:
        return self.vector(several(tuple(members))) if isinstance(like, Node) else tuple(members)

    def places(self, at: Node, count: int) -> range:
        """Those that an index can reach. One outside reaches the nearest."""
        low, high = (int(min(max(end, 0), count - 1)) for end in self.range(at))
        return range(low, high + 1)

    def element(self, whole: Value, at: Node) -> Value:
        members = self.parts(whole) if isinstance(whole, Node) else whole
        first, *others = self.places(at, len(members))
        found = members[first]
        for place in others:
            found = self.select(
                self.apply("less", self.constant(place - 0.5), at), members[place], found
            )
        return found

    def transposed(self, columns: Value) -> tuple[Node, ...]:
        rows = zip(*map(self.parts, several(columns)), strict=True)
        return tuple(self.vector(row) for row in rows)

    def compare(self, sign: str, a: Node, b: Node) -> Node:
        if sign in ("==", "!="):
            flag = self.apply("equal", a, b)
        else:
            flag = self.apply("less", *((a, b) if sign in ("<", ">=") else (b, a)))
        return self.negate(flag) if sign in ("!=", "<=", ">=") else flag

    def binary(self, sign: str, kind: Type, a: Value, b: Value) -> Value:
        """`kind` is that of `a`."""
        if sign in ("==", "!=", "^^"):
            x, y = ([p for leaf in leaves(v) for p in self.parts(leaf)] for v in (a, b))
            same = self.every(map(partial(self.compare, "=="), x, y))
            return same if sign == "==" else self.negate(same)
        if sign in ("<", ">", "<=", ">="):
            return self.compare(sign, one(a), one(b))
        if kind.is_whole:
            return self.each(partial(self._on_integers, sign, kind.base == "int"), one(a), one(b))
        if isinstance(a, Node) and isinstance(b, Node):
            # Nodes give 0, where a loop's first turn may count on min(least, x / 0.0) being least.
            if sign == "/" and self._may_overflow and b.is_all(0):
                return self.times(a, self.constant(*[_HUGE] * b.width))
            return self.apply(_ARITHMETIC[sign], a, b)
        if sign == "*" and not any(isinstance(v, Node) and v.width == 1 for v in (a, b)):
            return self._product(a, b)
        count = len(several(b if isinstance(a, Node) else a))
        columns = ((v,) * count if isinstance(v, Node) else several(v) for v in (a, b))
        return tuple(map(partial(self.apply, _ARITHMETIC[sign]), *columns))

    def _product(self, a: Value, b: Value) -> Value:
        if isinstance(a, Node):
            return self.vector([self.dot(a, column) for column in several(b)])
        if isinstance(b, Node):
            return reduce(self.plus, map(self.times, several(a), self.parts(b)))
        return tuple(self._product(a, column) for column in b)

    def _on_integers(self, sign: str, is_signed: bool, a: Node, b: Node) -> Node:
        if a.op == b.op == "constant" and self.range.is_finite(a) and self.range.is_finite(b):
            return self.whole(wrapped(ON_INTEGERS[sign](int(a.data[0]), int(b.data[0])), is_signed))
        if sign in ("/", "%"):
            # Half a step up, since a GPU's 6 / 3 may fall short of 2.
            ratio = self.apply("divide", self.plus(self._size(a), 0.5), self._size(b))
            signs = (self.apply("sign", x) for x in (a, b) if self.range(x)[0] < 0)
            quotient = self.times(self.apply("floor", ratio), self.every(signs))
            if sign == "/":
                return quotient
            most = max(map(abs, self.range(b))) - 1
            rest = self.apply("subtract", a, self.times(b, quotient))
            ends = self.constant(0 if self.range(a)[0] >= 0 else -most), self.constant(most)
            return self.apply("clamp", rest, *ends) if self.range.is_finite(b) else rest
        if sign in ("<<", ">>"):
            power = self.apply("floor", self.plus(self.apply("pow", self.constant(2), b), 0.5))
            if sign == ">>":
                return self.apply("floor", self.apply("divide", self.plus(a, 0.5), power))
            found = self.times(a, power)
        elif sign in _ARITHMETIC:
            found = self.apply(_ARITHMETIC[sign], a, b)
        else:
            return self._bitwise(sign, a, b)
        # Plain counting is taken to stay small. What hashes do overflows on purpose.
        is_large = any(x.op == "constant" and abs(x.data[0]) > 4096 for x in (a, b))
        if not is_signed or sign == "<<" or (sign == "*" and is_large):
            low, high = self.range(found)
            if high > LARGEST_WHOLE or low < -LARGEST_WHOLE * is_signed:
                raise Mistake(f"this '{sign}' {_NO_INTEGERS}")
        return found

    def _size(self, x: Node) -> Node:
        return x if self.range(x)[0] >= 0 else self.apply("abs", x)

    def _low_bits(self, x: Node, count: int) -> Node:
        rest = self.apply("mod", x, self.constant(1 << count))
        return self.apply("min", rest, self.constant((1 << count) - 1))

    def _bitwise(self, sign: str, a: Node, b: Node) -> Node:
        for mask, other in ((a, b), (b, a)):
            if sign == "&" and mask.op == "constant" and 0 <= mask.data[0] < LARGEST_WHOLE:
                bits = int(mask.data[0])
                if not bits & (bits + 1):
                    return self._low_bits(other, bits.bit_length())
        tops = [high if low >= 0 else float("inf") for low, high in map(self.range, (a, b))]
        if (top := min(tops) if sign == "&" else max(tops)) >= 1 << _MOST_BITS:
            raise Mistake(f"this '{sign}' {_NO_INTEGERS}")
        total = self.false
        for place in range(int(top).bit_length()):
            x, y = (
                self._low_bits(self.apply("floor", self.times(v, 0.5**place)), 1) for v in (a, b)
            )
            differ = self.apply("abs", self.apply("subtract", x, y))
            bit = {"&": self.times(x, y), "|": self.apply("max", x, y), "^": differ}[sign]
            total = self.plus(total, self.times(bit, 1 << place))
        return total
