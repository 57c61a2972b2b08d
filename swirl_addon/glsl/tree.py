"""The typed tree. Names are resolved to symbols, and every conversion is spelled out."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property

from .preprocessor import ON_INTEGERS, wrapped
from .types import Type

ASSIGNMENTS = frozenset(f"{sign}=" for sign in ("", *"+-*/%&|^", "<<", ">>"))
STEPS = frozenset(("++x", "--x", "x++", "x--"))


class Storage(Enum):
    LOCAL = auto()  # also a parameter that is passed in
    OUT = auto()
    INOUT = auto()
    GLOBAL = auto()
    UNIFORM = auto()


@dataclass(eq=False)
class Variable:
    name: str
    type: Type
    storage: Storage = Storage.LOCAL
    file: str = ""
    line: int = 0
    value: "Expression | None" = None  # its initial one
    is_const: bool = False
    is_assigned: bool = False
    number: float | None = None  # of a const scalar, if `number_in` knows it


@dataclass(eq=False)
class Routine:
    """A function. One that only the host defines has no body."""

    name: str
    result: Type
    parameters: tuple[Variable, ...]
    file: str = ""
    line: int = 0
    parse: "Callable[[], Block] | None" = None

    @cached_property
    def body(self) -> "Block":
        return self.parse() if self.parse else Block(self.line, ())

    @cached_property
    def expressions(self) -> "list[Expression]":
        return list(expressions_in(self.body))


@dataclass(eq=False, slots=True)
class Expression:
    type: Type
    args: tuple["Expression", ...]
    depth: int = field(init=False)

    def __post_init__(self) -> None:
        self.depth = 1 + max([arg.depth for arg in self.args]) if self.args else 0


@dataclass(eq=False, slots=True)
class Literal(Expression):
    number: float


@dataclass(eq=False, slots=True)
class Use(Expression):
    variable: Variable


@dataclass(eq=False, slots=True)
class Operation(Expression):
    sign: str  # as it is written, or one of STEPS, "?" or "[]"


@dataclass(eq=False, slots=True)
class Pick(Expression):
    """A swizzle, or a struct's member."""

    indices: tuple[int, ...]


@dataclass(eq=False, slots=True)
class Construct(Expression):
    pass


@dataclass(eq=False, slots=True)
class Builtin(Expression):
    name: str


@dataclass(eq=False, slots=True)
class Call(Expression):
    routine: Routine


@dataclass(eq=False)
class Statement:
    line: int


@dataclass(eq=False)
class Block(Statement):
    body: tuple[Statement, ...]


@dataclass(eq=False)
class Declare(Statement):
    variable: Variable


@dataclass(eq=False)
class Evaluate(Statement):
    value: Expression


@dataclass(eq=False)
class If(Statement):
    test: Expression
    yes: Block
    no: Block


@dataclass(eq=False)
class Loop(Statement):
    start: Block
    test: Expression
    step: Expression | None
    body: Block
    tests_first: bool = True


@dataclass(eq=False)
class Switch(Statement):
    value: Expression
    cases: tuple[tuple[int | None, Block], ...]  # None is the default


@dataclass(eq=False)
class Jump(Statement):
    word: str  # break, continue or return
    value: Expression | None = None


def parts_of(statement: Statement) -> tuple[Statement | Expression | None, ...]:
    match statement:
        case Block():
            return statement.body
        case Declare():
            return (statement.variable.value,)
        case Evaluate() | Jump():
            return (statement.value,)
        case If():
            return statement.test, statement.yes, statement.no
        case Loop():
            return statement.start, statement.test, statement.step, statement.body
        case Switch():
            return statement.value, *(block for _, block in statement.cases)
    raise TypeError(statement)


def everything_in(root: Statement | Expression | None) -> Iterator[Statement | Expression]:
    left = [root]
    while left:
        if (item := left.pop()) is not None:
            yield item
            left += item.args if isinstance(item, Expression) else parts_of(item)


def expressions_in(root: Statement | Expression | None) -> Iterator[Expression]:
    return (item for item in everything_in(root) if isinstance(item, Expression))


def declared_in_cases(switch: Switch) -> Iterator[Variable]:
    for _, block in switch.cases:
        for statement in block.body:
            if isinstance(statement, Declare):
                yield statement.variable


def holder_of(target: Expression) -> Variable | None:
    """The variable that it is a part of."""
    while isinstance(target, Pick) or (isinstance(target, Operation) and target.sign == "[]"):
        target = target.args[0]
    return target.variable if isinstance(target, Use) else None


def targets_of(item: Expression) -> list[Expression]:
    """What it assigns to."""
    if isinstance(item, Operation):
        return [item.args[0]] if item.sign in ASSIGNMENTS or item.sign in STEPS else []
    if isinstance(item, Call):
        pairs = zip(item.args, item.routine.parameters, strict=True)
        return [arg for arg, parameter in pairs if parameter.storage is not Storage.LOCAL]
    return [item.args[1]] if isinstance(item, Builtin) and item.name == "modf" else []


def assigned_in(root: Statement | Expression | None) -> set[Variable | None]:
    return {holder_of(target) for item in expressions_in(root) for target in targets_of(item)}


def number_in(item: Expression) -> float | None:
    """The value of a simple constant scalar, such as an array's length or a loop's bound."""
    if isinstance(item, Literal | Use):
        return item.number if isinstance(item, Literal) else item.variable.number
    if item.type.width != 1 or not isinstance(item, Operation | Construct | Builtin):
        return None
    numbers = []
    for arg in item.args:
        if (number := number_in(arg)) is None or not abs(number) < 1e30:
            return None
        numbers.append(number)
    if isinstance(item, Builtin):
        choose = {"min": min, "max": max}.get(item.name)
        return choose(numbers) if choose else None
    if isinstance(item, Operation):
        found = _operated(item.sign, numbers, item.args[0].type.is_whole)
    else:
        found = bool(numbers[0]) if item.type.base == "bool" else numbers[0]
    if found is not None and item.type.is_whole:
        return wrapped(int(found), item.type.base == "int")
    return found


def _operated(sign: str, numbers: list[float], is_whole: bool) -> float | None:
    match sign, numbers:
        case "-", [a]:
            return -a
        case "?", [test, yes, no]:
            return yes if test else no
        case _, [a, b] if is_whole and sign in ON_INTEGERS:
            return ON_INTEGERS[sign](int(a), int(b))
        case _, [a, b] if b:
            return {"+": a + b, "-": a - b, "*": a * b, "/": a / b}.get(sign)
    return None
