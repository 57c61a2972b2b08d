"""A typed tree as the GLSL that Blender's gpu module gets, which Metal must compile as C++.

metal.py rewrites the expressions, and this settles the declarations. A member function cannot have
a prototype, so each function follows those that it calls. A C++ array cannot be copied, so one that
is used as a value is wrapped in a struct.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from .. import shaders
from ..errors import CompileError
from . import tree
from .inventory import Inventory, is_constant
from .metal import Rewriter, members_of
from .printer import ATOM, START, Printer
from .tree import Construct, Expression, Operation, Statement, Storage, Variable
from .types import INT, Mistake, Type

_LONGEST_LISTED = 64  # of an array's zeros: a driver takes seconds over a list of a thousand


def _is_stored_array(item: Expression) -> bool:
    """As against a uniform, whose value is printed in its place."""
    return isinstance(item, tree.Use) and item.variable.storage is not Storage.UNIFORM


def _values_in(item: Statement | Expression) -> Sequence[Statement | Expression | None]:
    """Its parts, less any that C++ can take as a plain array: one that is indexed or filled."""
    match item:
        case Operation(sign="[]", args=(whole, index)) if _is_stored_array(whole):
            return [index]
        case tree.Declare(variable=Variable(value=Construct() as value)) if value.type.is_array:
            return value.args
        case Expression():
            return item.args
    return tree.parts_of(item)


def _types_of_values(root: Statement) -> Iterator[Type]:
    left: list[Statement | Expression | None] = [root]
    while left:
        if (item := left.pop()) is None:
            continue
        left += _values_in(item)
        if isinstance(item, Expression):
            yield item.type
        elif isinstance(item, tree.Switch):
            # What a case declares is assigned later: see `Printer._switch`.
            yield from (variable.type for variable in tree.declared_in_cases(item))


def _arrays_to_wrap(inventory: Inventory) -> set[Type]:
    types: set[Type] = set()
    for _, _, item in inventory.unit.items:
        if isinstance(item, Type):
            types.update(item.members)
    for variable in inventory.reached:
        types.update(_types_of_values(tree.Declare(variable.line, variable)))
    for routine in inventory.workload.routines:
        types.update(_types_of_values(routine.body))
        types.update([routine.result], (each.type for each in routine.parameters))
    return {kind for kind in types if kind.is_array}


class GpuPrinter(Printer):
    def __init__(self, inventory: Inventory) -> None:
        super().__init__(inventory)
        self._rewriter = Rewriter()
        self._wrapped = _arrays_to_wrap(inventory)
        self._structs: dict[Type, tuple[str, str]] = {}  # the name and the definition
        self._printed: list[str] = []

    def text(self, last: str) -> str:
        """The whole shader. START comes before the functions of the file `last`."""
        mutable = self._globals()
        # The workload lists a function after those that it calls, but not after those that a
        # uniform's value calls. They are the format's, so its functions come first.
        routines = [routine for routine in self._inventory.workload.routines if routine.parse]
        routines.sort(key=lambda routine: routine.file == self._inventory.file)
        for routine in routines:
            if routine.file != last:
                self._at, self._line = routine.file, routine.line
                self._with_temporaries(partial(self._routine, routine))
        self._with_temporaries(partial(self._start, mutable))
        for routine in routines:
            if routine.file == last:
                self._with_temporaries(partial(self._routine, routine))
        supplied = sorted(set(self._rewriter.supplied))
        head = [shaders.load(f"custom/builtins#{name}").code.strip() for name in supplied]
        head += (definition for _, definition in self._structs.values())
        return "\n".join([*head, *self._printed, ""])

    def _globals(self) -> list[Variable]:
        """Declares them all, and gives those that START must assign."""
        mutable, to_assign = set(self._inventory.mutable), []
        for variable in self._inventory.stored_globals():
            self._at, self._line = variable.file, variable.line
            declared = self._declared(variable.type, self._name(variable))
            if value := self._constant_value(variable, mutable):
                self._put(f"const {declared} = {value};")
            else:
                self._put(f"{declared};")
                mutable.add(variable)
                if variable.file == self._inventory.file:
                    to_assign.append(variable)
        return to_assign

    def _constant_value(self, variable: Variable, mutable: set[Variable]) -> str | None:
        """None unless it is still a constant once it is rewritten."""
        if variable in mutable or not is_constant(variable.value, mutable):
            return None
        calls = len(self._rewriter.supplied)
        text = self._initial(variable)
        stays_constant = not self._rewriter.temporaries and len(self._rewriter.supplied) == calls
        self._rewriter.temporaries.clear()
        return text if stays_constant else None

    def _start(self, variables: Sequence[Variable]) -> None:
        self._put(f"void {START}() {{")
        for variable in variables:
            if self._starts_with_many_zeros(variable):
                self._clear(variable)
                continue
            target = tree.Use(variable.type, (), variable)
            value = variable.value or self._zero_value(variable.type)
            pairs: list[tuple[Expression, Expression]] = [(target, value)]
            if self._is_plain_array(variable.type):
                pairs = list(zip(members_of(target), value.args, strict=True))
            for target_part, value_part in pairs:
                self._put(f"{self._text(target_part)} = {self._text(value_part)};")
        self._put("}")

    def _statement(self, item: Statement) -> None:
        if isinstance(item, tree.Declare) and self._starts_with_many_zeros(item.variable):
            self._put(f"{self._declared(item.variable.type, self._name(item.variable))};")
            self._clear(item.variable)
        else:
            super()._statement(item)

    def _starts_with_many_zeros(self, variable: Variable) -> bool:
        return variable.value is None and variable.type.length > _LONGEST_LISTED

    def _clear(self, array: Variable) -> None:
        assert array.type.element is not None
        index, items = self._name(Variable("index", INT)), tree.Use(array.type, (), array)
        head = f"for (int {index} = 0; {index} < {array.type.length}; {index}++)"
        self._put(
            f"{head} {{ {self._indexed(items)}[{index}] = {self._zero(array.type.element)}; }}"
        )

    def _with_temporaries(self, print_function: Callable[[], None]) -> None:
        """Declares those that the function turns out to need, right after its head."""
        top = len(self._printed) + 1
        print_function()
        temporaries = self._rewriter.temporaries
        self._printed[top:top] = [f"{self._declared(v.type, self._name(v))};" for v in temporaries]
        temporaries.clear()

    def _put(self, text: str, line: int = 0) -> None:
        self._printed.append(text)

    def _is_plain_array(self, kind: Type) -> bool:
        return kind.is_array and kind not in self._wrapped

    def _type(self, kind: Type) -> str:
        """Defines a struct when it is first named, after any that it holds."""
        if kind.base or not kind.members or self._is_plain_array(kind):
            return super()._type(kind)
        if kind not in self._structs:
            if kind.element:
                name = self._name(Type(f"{kind.element.name}_array"))
                members = f"{self._type(kind.element)} items[{kind.length}];"
            else:
                name, members = self._name(kind), self._members(kind)
            self._structs[kind] = name, f"struct {name} {{ {members} }};"
        return self._structs[kind][0]

    def _declared(self, kind: Type, name: str) -> str:
        if kind in self._wrapped:
            return f"{self._type(kind)} {name}"
        return super()._declared(kind, name)

    def _initial(self, variable: Variable) -> str:
        """Blender turns an array's constructor into braces, but only in a declaration."""
        if self._is_plain_array(variable.type):
            value = variable.value or self._zero_value(variable.type)
            return f"{self._type(variable.type)}({', '.join(map(self._text, value.args))})"
        return super()._initial(variable)

    def _rewritten(self, item: Expression) -> Expression:
        try:
            return self._rewriter(item)
        except Mistake as mistake:
            raise CompileError(self._at, self._line, str(mistake)) from None

    def _indexed(self, whole: Expression) -> str:
        text = self._text(whole, ATOM)
        return f"{text}.items" if whole.type in self._wrapped else text
