"""Tokens to a typed tree. GLSL declares before it uses, so names resolve as they are read."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

from ..errors import CompileError
from . import rules, tree
from .preprocessor import DEEPEST, PRECEDENCE, Tokens, integer, wrapped
from .tree import Block, Expression, Literal, Routine, Statement, Storage, Variable
from .types import BOOL, FLOAT, INT, NAMED, UINT, VOID, Mistake, Type, vector

_T = TypeVar("_T")
_LONGEST_CHAIN = 200  # of operations, each on the result of the last
_LARGEST = 16384  # scalars in one variable
_MOST_OVERLOADS = 64
_IGNORED = ("highp", "mediump", "lowp", "invariant", "centroid")
_ALSO_NAMES = ("precise", "flat", "smooth")  # older versions of GLSL leave these free
_QUALIFIERS = frozenset((*_IGNORED, "const", "uniform", "in", "out", "inout", "varying"))
_KEYWORDS = _QUALIFIERS | {
    *("if", "else", "for", "while", "do", "switch", "case", "default", "break", "continue"),
    *("return", "struct", "true", "false", "discard", "precision", *NAMED),
}
_END = "the end of the text"
Symbol = Variable | Type | list[Routine]


@dataclass
class Unit:
    """What several sources declare at their top level. Those of a host may be declared anew."""

    symbols: dict[str, Symbol] = field(default_factory=dict)
    items: list[tuple[str, int, Variable | Type | Routine]] = field(default_factory=list)
    aliases: Mapping[str, str] = field(default_factory=dict)
    hosts: set[str] = field(default_factory=lambda: {""})  # their files
    sliders: Collection[str] = ()  # globals to read as uniforms
    varyings: list[Variable] = field(default_factory=list)  # They are read as uniforms too.
    outputs: list[Variable] = field(default_factory=list)

    def add_uniform(self, name: str, width: int = 1) -> Variable:
        found = self.symbols[name] = Variable(name, vector("float", width), Storage.UNIFORM)
        return found

    def add_routine(self, name: str, result: Type, *widths: int) -> Routine:
        parameters = tuple(Variable("", vector("float", width)) for width in widths)
        self.symbols[name] = [routine := Routine(name, result, parameters)]
        return routine

    def routines(self, name: str) -> list[Routine]:
        found = self.symbols.get(self.aliases.get(name, name))
        return found if isinstance(found, list) else []

    def read(self, tokens: Tokens, lazily: bool = False) -> None:
        """If `lazily`, a function's body is parsed when it is first needed."""
        parser = _Parser(self, tokens, 0)
        parser.located(partial(parser.top_level, lazily))


class _Parser:
    def __init__(self, unit: Unit, tokens: Tokens, at: int) -> None:
        self._unit, self._tokens, self._at = unit, tokens, at
        self._texts, self._count = tokens.texts, len(tokens.texts)
        self._next = self._peek(0)
        self._scopes: list[dict[str, Symbol]] = [unit.symbols]
        self._result, self._depth = VOID, 0
        self._within: list[str] = []  # loops and switches

    def located(self, parse: Callable[[], _T]) -> _T:
        try:
            return parse()
        except (Mistake, RecursionError) as error:
            cause = str(error) if isinstance(error, Mistake) else "this is nested too deeply"
            raise CompileError(self._tokens.file, self._line(-1), cause[:300]) from None

    def _line(self, ahead: int = 0) -> int:
        lines = self._tokens.lines
        return lines[min(max(self._at + ahead, 0), len(lines) - 1)] if lines else 1

    def _peek(self, ahead: int) -> str:
        at = self._at + ahead
        return self._texts[at] if at < self._count else _END

    def _take(self) -> str:
        taken = self._next
        self._at = at = self._at + 1
        self._next = self._texts[at] if at < self._count else _END
        return taken

    def _accept(self, text: str) -> bool:
        return self._next == text and bool(self._take())

    def _unexpected(self, wanted: str, found: str) -> Mistake:
        return Mistake(f"{wanted} is expected before {found if found is _END else repr(found)}")

    def _expect(self, text: str) -> None:
        if not self._accept(text):
            raise self._unexpected(repr(text), self._next)

    def _name(self) -> str:
        name = self._take()
        if not (name.isidentifier() and name.isascii()) or name in _KEYWORDS:
            raise self._unexpected("a name", name)
        return name

    def _find(self, name: str) -> Symbol | None:
        for scope in self._scopes[:0:-1]:
            if name in scope:
                return scope[name]
        return self._unit.symbols.get(self._unit.aliases.get(name, name))

    def _declare(self, name: str, symbol: Variable | Type) -> None:
        old = self._scopes[-1].get(name)
        if old and not self._is_hosts(old):
            raise Mistake(f"'{name}' is declared twice")
        self._scopes[-1][name] = symbol
        if len(self._scopes) == 1 or isinstance(symbol, Type):
            self._unit.items.append((self._tokens.file, self._line(-1), symbol))

    def _is_hosts(self, symbol: Symbol) -> bool:
        first = symbol[0] if isinstance(symbol, list) else symbol
        return not isinstance(first, Type) and first.file in self._unit.hosts

    def _deeper(self) -> None:
        self._depth += 1
        if self._depth > 2 * DEEPEST:
            raise Mistake("this is nested too deeply")

    # Declarations

    def top_level(self, lazily: bool) -> None:
        while self._next is not _END:
            if self._accept("precision"):
                while self._take() not in (";", _END):
                    pass
            elif not self._accept(";"):
                words, kind = self._qualifiers(), self._type()
                if self._peek(1) == "(":
                    self._routine(kind, lazily)
                elif words & {"in", "varying"}:
                    self._unit.varyings += self._globals({"uniform"}, kind)
                elif "out" in words:
                    self._unit.outputs += self._globals(set(), kind)
                else:
                    self._variables(words, kind)

    def _globals(self, words: set[str], kind: Type) -> list[Variable]:
        made = self._variables(words, kind)
        return [each.variable for each in made if isinstance(each, tree.Declare)]

    def _is_at_qualifier(self) -> bool:
        if self._next in _ALSO_NAMES:
            return self._peek(1).isidentifier()
        return self._next in _QUALIFIERS

    def _qualifiers(self) -> set[str]:
        words = set()
        if len(self._scopes) == 1 and (self._next, self._peek(1)) == ("layout", "("):
            while self._take() not in (")", _END):
                pass
        while self._is_at_qualifier():
            words.add(self._take())
        return words

    def _named_type(self, name: str) -> Type | None:
        found = NAMED.get(name) or self._find(name)
        return found if isinstance(found, Type) else None

    def _type(self) -> Type:
        name = self._take()
        if kind := self._struct() if name == "struct" else self._named_type(name):
            return self._with_length(kind)
        if name.isidentifier() and name not in _KEYWORDS:
            raise Mistake(f"there is no type '{name}'")
        raise self._unexpected("a type", name)

    def _with_length(self, kind: Type) -> Type:
        if not self._accept("["):
            return kind
        if kind.is_array or kind is VOID:
            raise Mistake(f"there are no arrays of {kind.name}")
        length = 0 if self._next == "]" else self._whole_number("an array's length", 1)
        self._expect("]")
        return _not_too_large(kind.array(length))

    def _whole_number(self, what: str, least: float) -> int:
        value = self._assignment()
        number = tree.number_in(value)
        if number is None or not value.type.is_whole or number < least:
            raise Mistake(f"{what} must be a constant whole number")
        return int(number)

    def _complete(self, kind: Type, name: str) -> Type:
        if not kind.size:
            raise Mistake(f"'{name}' cannot be of the type {kind.name}")
        return kind

    def _struct(self) -> Type:
        name, fields = "unnamed" if self._next == "{" else self._name(), dict[str, Type]()
        self._deeper()
        self._expect("{")
        while not (fields and self._accept("}")):
            self._qualifiers()
            kind = self._type()
            while True:
                if (member := self._name()) in fields:
                    raise Mistake(f"'{member}' is declared twice")
                fields[member] = self._complete(self._with_length(kind), member)
                if not self._accept(","):
                    break
            self._expect(";")
        self._depth -= 1
        self._declare(name, made := _not_too_large(Type(name, fields=tuple(fields.items()))))
        return made

    def _variables(self, words: set[str], shared: Type) -> list[Statement]:
        storage = Storage.LOCAL
        if len(self._scopes) == 1:
            storage = Storage.UNIFORM if "uniform" in words else Storage.GLOBAL
        made: list[Statement] = []
        while self._next != ";":
            line, name = self._line(), self._name()
            kind = self._with_length(shared)
            value = self._initial(kind) if self._accept("=") else None
            kind = self._complete(value.type if value else kind, name)
            variable = Variable(
                name, kind, storage, self._tokens.file, line, value, "const" in words
            )
            if variable.is_const and not value:
                raise Mistake(f"the constant '{name}' needs a value")
            if storage is Storage.GLOBAL and name in self._unit.sliders:
                variable.storage = Storage.UNIFORM
            elif variable.is_const and value:
                variable.number = tree.number_in(value)
            old = self._scopes[-1].get(name)
            is_given = isinstance(old, Variable) and self._is_hosts(old) and old.type is kind
            if not (is_given and storage is Storage.UNIFORM):
                self._declare(name, variable)
            made.append(tree.Declare(line, variable))
            if not self._accept(","):
                break
        self._expect(";")
        return made

    def _initial(self, kind: Type) -> Expression:
        value = self._assignment()
        if kind.is_array and not kind.length and value.type.element is kind.element:
            kind = value.type if value.type.is_array else kind
        return rules.converted(value, kind)

    def _parameter(self) -> Variable:
        words, kind = self._qualifiers(), self._type()
        name = "" if self._next in (",", ")") else self._name()
        storage = Storage.OUT if "out" in words else Storage.LOCAL
        if "inout" in words or {"in", "out"} <= words:
            storage = Storage.INOUT
        kind = self._complete(self._with_length(kind), name)
        return Variable(
            name, kind, storage, self._tokens.file, self._line(), None, "const" in words
        )

    def _routine(self, result: Type, lazily: bool) -> None:
        line, name, file = self._line(), self._name(), self._tokens.file
        self._expect("(")
        if (self._next, self._peek(1)) == ("void", ")"):
            self._take()
        parameters = tuple(self._listed(self._parameter))
        known = self._unit.symbols.get(name, [])
        if not isinstance(known, list) and not self._is_hosts(known):
            raise Mistake(f"'{name}' is declared twice")
        others, types = known if isinstance(known, list) else [], [p.type for p in parameters]
        routine = next((r for r in others if [p.type for p in r.parameters] == types), None)
        if routine and routine.file != file and self._is_hosts([routine]):
            others, routine = [each for each in others if each is not routine], None
        if len(others) > _MOST_OVERLOADS:
            raise Mistake(f"'{name}' has more than {_MOST_OVERLOADS} overloads")
        if not routine:
            result = result if result is VOID else self._complete(result, name)
            routine = Routine(name, result, parameters, file, line)
            self._unit.symbols[name] = [*others, routine]
        storages = ([p.storage for p in each] for each in (parameters, routine.parameters))
        if routine.result is not result or next(storages) != next(storages):
            raise Mistake(f"'{name}' differs from its declaration on line {routine.line}")
        if self._accept(";"):
            return
        if routine.parse:
            raise Mistake(f"'{name}' is defined twice")
        body = _Parser(self._unit, self._tokens, self._at)
        routine.parameters, routine.line = parameters, line
        routine.parse = partial(body.located, partial(body._body, routine))
        if lazily:
            self._skip_body()
        else:
            _ = routine.body
            self._at = body._at - 1
        self._take()
        self._unit.items.append((file, line, routine))

    def _skip_body(self) -> None:
        level = 0
        for self._at in range(self._at, self._count):  # noqa: B020
            text = self._texts[self._at]
            if text in "{}" and not (level := level + (1 if text == "{" else -1)):
                return
        raise self._unexpected("'}'", _END)

    def _body(self, routine: Routine) -> Block:
        self._result = routine.result
        self._scopes.append({})
        for parameter in routine.parameters:
            if parameter.name:
                self._declare(parameter.name, parameter)
        if self._next != "{":
            raise self._unexpected("'{'", self._next)
        return self._block()

    def _listed(self, item: Callable[[], _T]) -> list[_T]:
        """Up to the closing parenthesis."""
        if self._accept(")"):
            return []
        items = [item()]
        while self._accept(","):
            items.append(item())
        self._expect(")")
        return items

    # Statements

    def _block(self) -> Block:
        """One statement, or several in braces, in a scope of their own."""
        line, body = self._line(), list[Statement]()
        self._deeper()
        self._scopes.append({})
        if self._accept("{"):
            while not self._accept("}"):
                body += self._statement()
        else:
            body = self._statement()
        self._scopes.pop()
        self._depth -= 1
        return Block(line, tuple(body))

    def _statement(self) -> list[Statement]:
        line, word = self._line(), self._next
        if word is _END:
            raise self._unexpected("'}'", word)
        if word == "{":
            return [self._block()]
        if self._accept("if"):
            test, yes = self._test(), self._block()
            return [
                tree.If(line, test, yes, self._block() if self._accept("else") else Block(line, ()))
            ]
        if word in ("for", "while", "do", "switch"):
            self._scopes.append({})
            self._within.append(self._take())
            made = self._switch(line) if word == "switch" else self._loop(word, line)
            self._within.pop()
            self._scopes.pop()
            return [made]
        if word in ("break", "continue", "return"):
            return [self._jump(self._take(), line)]
        return self._simple()

    def _simple(self) -> list[Statement]:
        line, word = self._line(), self._next
        if self._accept(";"):
            return []
        if (
            self._is_at_qualifier()
            or word == "struct"
            or (self._peek(1) != "(" and self._named_type(word))
        ):
            return self._variables(self._qualifiers(), self._type())
        value = self._expression()
        self._expect(";")
        return [tree.Evaluate(line, value)]

    def _test(self) -> Expression:
        self._expect("(")
        test = rules.converted(self._expression(), BOOL)
        self._expect(")")
        return test

    def _loop(self, word: str, line: int) -> Statement:
        if word == "while":
            return tree.Loop(line, Block(line, ()), self._test(), None, self._block())
        if word == "do":
            body = self._block()
            self._expect("while")
            test = self._test()
            self._expect(";")
            return tree.Loop(line, Block(line, ()), test, None, body, tests_first=False)
        self._expect("(")
        start = Block(line, tuple(self._simple()))
        test = Literal(BOOL, (), 1) if self._next == ";" else self._expression()
        test = rules.converted(test, BOOL)
        self._expect(";")
        step = None if self._next == ")" else self._expression()
        self._expect(")")
        return tree.Loop(line, start, test, step, self._block())

    def _switch(self, line: int) -> Statement:
        self._deeper()
        self._expect("(")
        value = self._expression()
        if value.type not in (INT, UINT):
            raise Mistake(f"switch takes an int, not {value.type.name}")
        self._expect(")")
        self._expect("{")
        cases: dict[int | None, Block] = {}
        while not self._accept("}"):
            if (word := self._take()) not in ("case", "default"):
                raise self._unexpected("'case'", word)
            label = self._whole_number("a case", -(2**31)) if word == "case" else None
            if label in cases:
                raise Mistake("this case is there twice")
            self._expect(":")
            first, body = self._line(-1), list[Statement]()
            while self._next not in ("case", "default", "}"):
                body += self._statement()
            cases[label] = Block(first, tuple(body))
        self._depth -= 1
        return tree.Switch(line, value, tuple(cases.items()))

    def _jump(self, word: str, line: int) -> Statement:
        value = None
        if word == "return" and (self._next != ";" or self._result is not VOID):
            value = rules.converted(self._expression(), self._result)
        elif word != "return" and not any(word == "break" or w != "switch" for w in self._within):
            raise Mistake(f"'{word}' is outside a loop")
        self._expect(";")
        return tree.Jump(line, word, value)

    # Expressions

    def _expression(self) -> Expression:
        value = self._assignment()
        while self._accept(","):
            last = self._assignment()
            value = _not_too_long(tree.Operation(last.type, (value, last), ","))
        return value

    def _assignment(self) -> Expression:
        self._deeper()
        value = self._binary(0)
        if self._accept("?"):
            yes = self._expression()
            self._expect(":")
            value = rules.choice(value, yes, self._assignment())
        elif self._next in tree.ASSIGNMENTS:
            value = rules.assignment(self._take(), value, self._assignment())
        self._depth -= 1
        return _not_too_long(value)

    def _binary(self, level: int) -> Expression:
        value = self._unary()
        while PRECEDENCE.get(self._next, 0) > level:
            sign = self._take()
            value = _not_too_long(rules.binary(sign, value, self._binary(PRECEDENCE[sign])))
        return value

    def _unary(self) -> Expression:
        if self._next in ("-", "+", "!", "~", "++", "--"):
            sign = self._take()
            self._deeper()
            value = rules.unary(sign + "x" * (len(sign) - 1), self._unary())
            self._depth -= 1
            return value
        value = self._primary()
        while self._next in (".", "[", "++", "--"):
            sign = self._take()
            if sign == "[":
                value = rules.index(value, self._expression())
                self._expect("]")
            elif sign != ".":
                value = rules.unary(f"x{sign}", value)
            elif (name := self._name()) == "length" and self._accept("("):
                self._expect(")")
                value = rules.length_of(value)
            else:
                value = rules.member(value, name)
            _not_too_long(value)
        return value

    def _primary(self) -> Expression:
        text = self._take()
        if text == "(":
            value = self._expression()
            self._expect(")")
            return value
        if text[0] in "0123456789." and text != ".":
            return _number(text)
        if text in ("true", "false"):
            return Literal(BOOL, (), text == "true")
        found = NAMED.get(text) or self._find(text)
        if isinstance(found, Type):
            kind = self._with_length(found)
            self._expect("(")
            return rules.construct(kind, self._listed(self._assignment))
        if not text.isidentifier() or text in _KEYWORDS:
            raise self._unexpected("a value", text)
        if self._accept("("):
            return rules.call(text, self._unit.routines(text), self._listed(self._assignment))
        if not isinstance(found, Variable):
            raise Mistake(f"'{text}' is {'a function' if found else 'not declared'}")
        return tree.Use(found.type, (), found)


def _number(text: str) -> Literal:
    if (whole := integer(text)) is not None:
        if whole >> 32:
            raise Mistake(f"{text} is too large for an int")
        is_signed = text[-1] not in "uU"
        return Literal(INT if is_signed else UINT, (), wrapped(whole, is_signed))
    try:
        return Literal(FLOAT, (), min(float(text.rstrip("fFlL")), 3.4e38))
    except ValueError:
        raise Mistake(f"{text} is no number") from None


def _not_too_long(value: Expression) -> Expression:
    if value.depth > _LONGEST_CHAIN:
        raise Mistake(f"this is more than {_LONGEST_CHAIN} operations deep: split it")
    return value


def _not_too_large(kind: Type) -> Type:
    if kind.size > _LARGEST:
        raise Mistake(f"{kind.name} holds more than {_LARGEST} numbers")
    return kind
