"""GLSL text to tokens, with its directives obeyed and its macros expanded."""

import operator
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from ..errors import CompileError
from ..shaders import COMMENT, Source

MOST_TOKENS = 150_000
DEEPEST = 64
_MOST_WORK = 600_000  # tokens that macros may move
_LONGEST_TOKEN = 1024
_JOINED = "\v"  # stands for a line break that does not end a directive
_TOKEN = re.compile(
    r"[A-Za-z_]\w*|0[xX][0-9a-fA-F]+[uU]?|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?(?:lf|LF|[fFuU])?"
    r"|<<=|>>=|\+\+|--|<<|>>|&&|\|\||\^\^|##|[-+*/%<>=!&|^]=|[^ \t\f]",
    re.ASCII,
)
_DIRECTIVE = re.compile(r"\s*#\s*(\w*)(.*)", re.ASCII)
_DEFINITION = re.compile(r"\s*([A-Za-z_]\w*)(?:\(([^)]*)\))?(.*)", re.ASCII)
_LEVELS = ("||", "^^", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %")
PRECEDENCE = {sign: level for level, signs in enumerate(_LEVELS, 1) for sign in signs.split()}


def _quotient(a: int, b: int) -> int:
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1) if b else 0


ON_INTEGERS: dict[str, Callable[[int, int], int]] = {
    **{"+": operator.add, "-": operator.sub, "*": operator.mul, "/": _quotient},
    **{"&": operator.and_, "|": operator.or_, "^": operator.xor},
    **{"<": operator.lt, ">": operator.gt, "<=": operator.le, ">=": operator.ge},
    **{"==": operator.eq, "!=": operator.ne},
    "%": lambda a, b: a - b * _quotient(a, b),
    "<<": lambda a, b: a << (b & 31),
    ">>": lambda a, b: a >> (b & 31),
    "&&": lambda a, b: bool(a and b),
    "||": lambda a, b: bool(a or b),
    "^^": lambda a, b: bool(a) != bool(b),
}


def wrapped(number: int, is_signed: bool = True) -> int:
    """In 32 bits."""
    half = is_signed << 31
    return (number + half) % (1 << 32) - half


def integer(text: str) -> int | None:
    digits = text.rstrip("uU").lower()
    try:
        return int(digits, 16 if digits[:2] == "0x" else 8 if digits[:1] == "0" else 10)
    except ValueError:
        return None


class Tokens(NamedTuple):
    file: str
    texts: list[str]
    lines: list[int]


class _Token(NamedTuple):
    text: str
    line: int
    within: frozenset[str] = frozenset()  # the macros that it came from


class Macro(NamedTuple):
    body: tuple[str, ...]
    parameters: tuple[str, ...] | None = None
    file: str = ""
    line: int = 0


@dataclass
class _Conditional:
    line: int
    is_on: bool
    is_settled: bool


def _logical_lines(text: str) -> Iterator[tuple[int, str]]:
    text = re.sub(r"\\[ \t]*\n", _JOINED, text.replace(_JOINED, " "))
    text = COMMENT.sub(lambda c: " " + _JOINED * (c[0].count("\n") + c[0].count(_JOINED)), text)
    number = 1
    for line in text.split("\n"):
        yield number, line
        number += 1 + line.count(_JOINED)


class Preprocessor:
    """Macros last from one source to the next. One that is in `replaced` gets that body."""

    def __init__(self, replaced: Mapping[str, str] | None = None) -> None:
        self.macros: dict[str, Macro] = {}
        self.expanded: set[str] = set()
        self.tested: set[str] = set()  # by #if, or defined twice: these cannot be sliders
        self._replaced = replaced or {}
        self._file, self._work = "", 0

    def __call__(self, source: Source) -> Tokens:
        self._file = source.name
        done: list[_Token] = []
        waiting: list[_Token] = []
        conditionals: list[_Conditional] = []
        for number, line in _logical_lines(source.text):
            if "#" in line and (directive := _DIRECTIVE.match(line.replace(_JOINED, " "))):
                done += self._expand(waiting)
                waiting.clear()
                self._obey(directive[1], directive[2], number, conditionals)
            elif not conditionals or conditionals[-1].is_on:
                for at, part in enumerate(line.split(_JOINED), number):
                    waiting += [_Token(text, at) for text in _TOKEN.findall(part)]
        if conditionals:
            raise self._error(conditionals[-1].line, "this #if has no #endif")
        done += self._expand(waiting)
        if len(done) > MOST_TOKENS:
            cause = f"the shader is longer than {MOST_TOKENS:,} tokens, with its macros expanded"
            raise self._error(done[MOST_TOKENS].line, cause)
        return Tokens(source.name, [token.text for token in done], [token.line for token in done])

    def _error(self, line: int, cause: str) -> CompileError:
        return CompileError(self._file, line, cause)

    def _obey(self, word: str, rest: str, line: int, open_: list[_Conditional]) -> None:
        is_on = not open_ or open_[-1].is_on
        if word in ("if", "ifdef", "ifndef"):
            holds = is_on and self._holds(word, rest, line)
            open_.append(_Conditional(line, holds, holds or not is_on))
        elif word in ("elif", "else", "endif"):
            if not open_:
                raise self._error(line, f"#{word} has no #if")
            last = open_.pop() if word == "endif" else open_[-1]
            may_hold = word != "endif" and not last.is_settled
            last.is_on = may_hold and (word == "else" or self._holds("if", rest, line))
            last.is_settled |= last.is_on
        elif not is_on or word in ("", "version", "extension", "pragma", "line"):
            return
        elif word == "define":
            self._define(rest, line)
        elif word == "undef":
            self.tested.add(rest.strip())
            self.macros.pop(rest.strip(), None)
        elif word == "include":
            raise self._error(line, "#include reads no file: paste that code in its place")
        else:
            raise self._error(line, f"#{word}{rest}"[:200] + " is unknown" * (word != "error"))

    def _define(self, rest: str, line: int) -> None:
        if not (match := _DEFINITION.match(rest)):
            raise self._error(line, "#define needs a name")
        name, listed, body = match.groups()
        if name in self.macros:
            self.tested.add(name)
        parameters = None if listed is None else tuple(listed.replace(",", " ").split())
        text = self._replaced.get(name, body)
        self.macros[name] = Macro(tuple(_TOKEN.findall(text)), parameters, self._file, line)

    def _spend(self, count: int, line: int) -> None:
        self._work += count
        if self._work > _MOST_WORK:
            raise self._error(line, "the macros here expand without end")

    def _expand(self, tokens: Sequence[_Token], depth: int = 0) -> list[_Token]:
        if not self.macros:
            return list(tokens)
        done, left = list[_Token](), list(reversed(tokens))
        while left:
            name, line, within = token = left.pop()
            macro = self.macros.get(name)
            is_called = bool(left) and left[-1].text == "("
            if not macro or name in within or not (macro.parameters is None or is_called):
                done.append(token)
                continue
            if max(depth, len(within)) > DEEPEST:
                raise self._error(line, "the macros here are nested too deeply")
            self.expanded.add(name)
            given = {} if macro.parameters is None else self._arguments(token, macro, left)
            left += reversed(self._body(token, macro, given, depth))
        return done

    def _arguments(self, call: _Token, macro: Macro, left: list[_Token]) -> dict[str, list[_Token]]:
        found: list[list[_Token]] = [[]]
        left.pop()
        level, names = 0, macro.parameters or ()
        while left and (level or left[-1].text != ")"):
            token = left.pop()
            level += (token.text == "(") - (token.text == ")")
            if token.text == "," and not level:
                found.append([])
            else:
                found[-1].append(token)
        if not left:
            raise self._error(call.line, f"the macro {call.text} has no closing ')'")
        left.pop()
        self._spend(sum(map(len, found)) + len(found), call.line)
        if len(found) != len(names) and (names or found != [[]]):
            raise self._error(call.line, f"the macro {call.text} takes {len(names)} argument(s)")
        return dict(zip(names, found, strict=False))

    def _body(
        self, call: _Token, macro: Macro, given: Mapping[str, list[_Token]], depth: int
    ) -> list[_Token]:
        within, body, line = call.within | {call.text}, macro.body, call.line
        made: list[_Token] = []
        ready: dict[str, list[_Token]] = {}
        self._spend(3 + len(within) // 4, line)
        for index, text in enumerate(body):
            is_pasted = index > 0 and body[index - 1] == "##"
            if text == "##":
                continue
            if text not in given:
                more = [_Token(text, line, within)]
            else:
                if is_pasted or body[index + 1 : index + 2] == ("##",):
                    argument = given[text]
                elif (argument := ready.get(text)) is None:  # type: ignore[assignment]
                    argument = ready[text] = self._expand(given[text], depth + 1)
                more = [
                    _Token(t.text, line, t.within | within if t.within else within)
                    for t in argument
                ]
            self._spend(len(more) + 1, line)
            if is_pasted and made and more:
                more[0] = _Token((made.pop().text + more[0].text)[:_LONGEST_TOKEN], line, within)
            made += more
        return made

    def _holds(self, word: str, rest: str, line: int) -> bool:
        if word != "if":
            return (next(iter(rest.split()), "") in self.macros) == (word == "ifdef")
        rest = re.sub(
            r"\bdefined\b\s*(?:\(\s*(\w+)\s*\)|(\w+))",
            lambda match: f" {int((match[1] or match[2]) in self.macros)} ",
            rest,
        )
        before, self.expanded = self.expanded, set()
        tokens = self._expand([_Token(text, line) for text in _TOKEN.findall(rest)])
        self.tested |= self.expanded
        self.expanded = before
        left = ["", *(token.text for token in reversed(tokens))]
        value = self._condition(left, line, 0, 0)
        if left != [""]:
            raise self._error(line, "#if takes one whole number")
        return bool(value)

    def _condition(self, left: list[str], line: int, level: int, depth: int) -> int:
        text = left.pop() if left[-1] and depth < DEEPEST else ""
        if text == "(":
            value = self._condition(left, line, 0, depth + 1)
            if left[-1] != ")":
                raise self._error(line, "#if lacks a ')'")
            left.pop()
        elif text in ("!", "-", "+", "~"):
            value = self._condition(left, line, len(_LEVELS), depth + 1)
            value = {"!": not value, "-": -value, "+": value, "~": ~value}[text]
        elif (number := 0 if text.isidentifier() else integer(text)) is not None:
            value = wrapped(number)
        else:
            raise self._error(line, "#if takes one whole number")
        while PRECEDENCE.get(left[-1], 0) > level:
            sign = left.pop()
            other = self._condition(left, line, PRECEDENCE[sign], depth + 1)
            value = wrapped(ON_INTEGERS[sign](value, other))
        return int(value)


@lru_cache(maxsize=128)
def tokens_of(source: Source) -> Tokens:
    """Of a source that shares no macros with another."""
    return Preprocessor()(source)
