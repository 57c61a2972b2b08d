"""One graph as the statements of a function's body."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from ..graph import Function, Node, walk
from .dialects import Dialect, Precedence, identifier

_LONGEST = 72  # a longer expression gets a variable
_CHOICE, _SUM, _PRODUCT, _SIGNED, _ATOM = Precedence
_OPERATORS = {
    "add": ("+", _SUM),
    "subtract": ("-", _SUM),
    "multiply": ("*", _PRODUCT),
    "divide": ("/", _PRODUCT),
}
# The arguments that every language lets be floats among vectors, if all of them are.
_MAY_BE_FLOATS = {"min": (1,), "max": (1,), "clamp": (1, 2), "mix": (2,), "mod": (1,)}
# Left to the caller, given the text of their arguments.
_EXTERNAL = ("input", "call", "sample", "footprint")


class _Text(NamedTuple):
    code: str
    precedence: int = _ATOM

    def within(self, precedence: int) -> str:
        return self.code if self.precedence >= precedence else f"({self.code})"


class Statements:
    """`lines` declares what is shared, named in the source or long; `self[root]` is the rest."""

    def __init__(
        self,
        roots: Sequence[Node],
        dialect: Dialect,
        external: Callable[[Node, list[str]], str],
        names: Mapping[Node, str],
        taken: Iterable[str],
    ) -> None:
        self.lines: list[str] = []
        self._dialect, self._external, self._taken = dialect, external, set(taken)
        self._texts: dict[Node, _Text] = {}
        self._variables: set[Node] = set()
        nodes = walk(roots)
        uses = Counter(roots)
        for node in nodes:
            uses.update(node.args)
            # An operand that is written twice gets a variable, as a shared one does.
            spelling = dialect.spellings.get(node.op)
            if node.op == "sample" or (spelling and spelling.repeats_operands):
                uses.update(node.args)
        for node in nodes:
            self._texts[node] = text = self._expression(node)
            is_free = node.op in ("input", "constant", "part")
            # Derivatives are undefined inside a branch, so what may take them stays out of `?:`.
            stands_alone = node.op != "input" and _samples(node)
            wanted = uses[node] > 1 or node in names or len(text.code) > _LONGEST or stands_alone
            if wanted and not is_free and (uses[node] > 1 or node not in roots):
                self._declare(node, names.get(node))

    def __getitem__(self, node: Node) -> str:
        return self._texts[node].code

    def _declare(self, node: Node, wanted: str | None) -> None:
        stem = identifier(wanted) if wanted else "v"
        name, count = stem if wanted else "v1", 1
        while name in self._taken:
            count += 1
            name = f"{stem}{count}"
        self._taken.add(name)
        self.lines.append(f"{self._dialect.type(node.width)} {name} = {self[node]};")
        self._texts[node] = _Text(name)
        self._variables.add(node)

    def _expression(self, node: Node) -> _Text:
        dialect, args = self._dialect, [self._texts[arg] for arg in node.args]
        match node.op, node.args:
            case op, _ if op in _EXTERNAL:
                return _Text(self._external(node, [arg.code for arg in args]))
            case "constant", _:
                code = dialect.constant(node.data)
                return _Text(code, _SIGNED if code[0] == "-" else _ATOM)
            case "part", _:
                return _Text(f"{args[0].within(_ATOM)}.{'xyzw'[node.data]}")
            case "vector", _:
                return _Text(self._vector(node))
            case "select", (test, _, _):
                yes, no = (self._widened(arg, node.width).within(_SUM) for arg in node.args[1:])
                return _Text(f"{self._condition(test)} ? {yes} : {no}", _CHOICE)
            case "subtract", (one, flag) if one.is_all(1) and self._is_inline(flag, "less"):
                return _Text(self._builtin("step", node.width, flag.args[::-1]))
            case (("less" | "equal"), _) if node.width == 1:
                return _Text(f"float({self._condition(node)})")
            case "less", (a, b):
                return _Text(f"1.0 - {self._builtin('step', node.width, (b, a))}", _SUM)
            case "multiply", (_, factor) if factor.width == 1 and factor.is_all(-1):
                return _Text(f"-{args[0].within(_ATOM)}", _SIGNED)
            case "sqrt", (dot,) if self._is_inline(dot, "dot") and dot.args[0] is dot.args[1]:
                return _Text(dialect.call("length", self[dot.args[0]]))
            case "dot", _:
                return _Text(dialect.call("dot", args[0].code, args[1].code))
            case op, _ if spelling := dialect.spellings.get(op):
                operands = [arg.within(spelling.operands) for arg in args]
                code = spelling.form.format(*operands, type=dialect.type(node.width))
                return _Text(code, spelling.result)
            case op, _ if op in _OPERATORS:
                sign, precedence = _OPERATORS[op]
                left, right = args[0].within(precedence), args[1].within(precedence + 1)
                return _Text(f"{left} {sign} {right}", precedence)
        return _Text(self._builtin(node.op, node.width, node.args))

    def _is_inline(self, node: Node, op: str) -> bool:
        return node.op == op and node not in self._variables

    def _widened(self, node: Node, width: int) -> _Text:
        if node.width == width:
            return self._texts[node]
        return _Text(self._dialect.filled(width, self[node]))

    def _builtin(self, name: str, width: int, args: Sequence[Node]) -> str:
        floats = _MAY_BE_FLOATS.get(name, ())
        if any(args[index].width > 1 for index in floats):
            floats = ()
        texts = (self._widened(a, 1 if i in floats else width).code for i, a in enumerate(args))
        return self._dialect.call(name, *texts)

    def _vector(self, node: Node) -> str:
        if len(set(node.args)) == 1:
            return self._dialect.filled(node.width, self[node.args[0]])
        pieces = []
        for whole, run in groupby(node.args, lambda arg: arg.args[0] if arg.op == "part" else None):
            if whole is None:
                pieces += [self[arg] for arg in run]
                continue
            letters = "".join("xyzw"[arg.data] for arg in run)
            is_whole = letters == "xyzw"[: whole.width]
            pieces.append(self._texts[whole].within(_ATOM) + ("" if is_whole else f".{letters}"))
        return pieces[0] if len(pieces) == 1 else self._dialect.vector(node.width, pieces)

    def _condition(self, flag: Node, negated: bool = False) -> str:
        if self._is_inline(flag, "subtract") and flag.args[0].is_all(1) and _is_flag(flag.args[1]):
            return self._condition(flag.args[1], not negated)
        if self._is_inline(flag, "less") or self._is_inline(flag, "equal"):
            a, b = (self._texts[arg].within(_SUM) for arg in flag.args)
            if flag.op == "less" and flag.args[0].op == "constant":
                return f"{b} {'<=' if negated else '>'} {a}"
            sign = (("==", "!="), ("<", ">="))[flag.op == "less"][negated]
            return f"{a} {sign} {b}"
        return f"{self._texts[flag].within(_SUM)} {'==' if negated else '!='} 0.0"


def _is_flag(node: Node) -> bool:
    return node.op in ("less", "equal")


def _samples(node: Node) -> bool:
    if node.op == "call":
        return _function_samples(node.data)
    return node.op in ("sample", "footprint")


@lru_cache(maxsize=1024)
def _function_samples(function: Function) -> bool:
    return any(map(_samples, function.nodes))
