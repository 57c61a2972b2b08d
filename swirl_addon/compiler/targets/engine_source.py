"""A program as the source of an engine's shader: one function for each GLSL function.

Godot has no global variables, so the uniforms travel in a struct, where `u_radius` is `u.radius`.
The function MAIN fills that struct from what the engine gives it, then calls the entry.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from ..frontend import translate
from ..graph import Builder, Function, Node, walk
from ..program import Program
from .dialects import Dialect, identifier
from .statements import Statements

MAIN = "swirl_fx"
_STATE = "SwirlState"
_SOFTER = 1.4  # on gradients: a contrast curve after the sample makes finer detail than it read


class Mips(Enum):
    """What chooses a sample's mip level. A sample across a seam always chooses its own."""

    NONE = auto()
    LOOKUP = auto()
    SURFACE = auto()  # the undistorted UV, so that a torn image shows no lines


class Binding(NamedTuple):
    """A texture, as the engine's shader declares it."""

    name: str
    mips: Mips = Mips.NONE
    read: str | None = None  # the engine's own way to read it, with the field `at`


class Entry(NamedTuple):
    """A function that the engine calls, and the widths of what the engine gives it."""

    function: Function
    arguments: Mapping[str, int]


@dataclass(frozen=True)
class Writer:
    program: Program
    state: Mapping[str, Node]  # each uniform that the entry reads, by its GLSL name
    dialect: Dialect
    inputs: Mapping[str, str]  # the text for each input of `state`, and for "uv"
    textures: Mapping[str, Binding]

    @property
    def _entry(self) -> Function:
        return translate(self.program)[self.program.entry]

    def functions(self, arguments: Mapping[str, int], taken: Sequence[str]) -> str:
        """The struct, every function, and MAIN of `arguments`. `taken` are the global names."""
        return self.with_entries({MAIN: Entry(self._entry, arguments)}, taken)

    def with_entries(self, entries: Mapping[str, Entry], taken: Sequence[str]) -> str:
        """The same for several entries, each under its name."""
        own = [entry.function for entry in entries.values()]
        calls = _called([*(function.result for function in own), *self.state.values()])
        functions = list(dict.fromkeys([*calls, *own]))
        taken = [*taken, "u", *(function.name for function in functions)]
        fields = {"uv": 2} | {_field(name): node.width for name, node in self.state.items()}
        members = [f"{self.dialect.type(width)} {name};" for name, width in fields.items()]
        blocks = [_block(f"struct {_STATE}", members) + ";", *self._samplers(functions)]
        blocks += [_definition(self.dialect, function, frozenset(taken)) for function in functions]
        blocks += [self._main(name, entry, taken) for name, entry in entries.items()]
        return "\n\n".join(blocks)

    def flattened(self, constants: Mapping[str, Sequence[float]]) -> str:
        """The body of one function that does it all, for a place where none can be defined."""
        build = Builder()
        given = {
            node: build.constant(*constants[node.data])
            for node in walk(self.state.values())
            if node.op == "input" and node.data in constants
        }
        state = dict(
            zip(self.state, build.inline(Function("", (), self.state), given), strict=True)
        )
        bound = {node: state[node.data] for node in self._entry.inputs if node.data in state}
        (result,) = build.inline(self._entry, bound)

        def external(node: Node, args: list[str]) -> str:
            if node.op == "input":
                return self.inputs[node.data]
            return self._sample(node.data, args[0], self.inputs["uv"]) + _swizzle(node)

        body = Statements([result], self.dialect, external, {}, ())
        return "\n".join([*body.lines, f"return {body[result]};"])

    def _main(self, name: str, entry: Entry, taken: Sequence[str]) -> str:
        function, arguments = entry
        read = {node.data: self.state[node.data] for node in function.inputs if _is_uniform(node)}
        external = _external(lambda node: self.inputs[node.data])
        body = Statements([*read.values()], self.dialect, external, {}, [*taken, *arguments])
        lines = [*body.lines, f"{_STATE} u;", f"u.uv = {self.inputs['uv']};"]
        for key, node in self.state.items():  # HLSL wants every field set, read or not.
            text = body[node] if key in read else self.dialect.constant([0.0] * node.width)
            lines.append(f"u.{_field(key)} = {text};")
        result = _call(function, ["u.uv"] * len(function.inputs))
        return _block(
            _signature(self.dialect, 4, name, arguments, False), [*lines, f"return {result};"]
        )

    def _samplers(self, functions: Sequence[Function]) -> Iterator[str]:
        dialect = self.dialect
        nodes = (node for function in functions for node in function.nodes)
        used = {_sampler_name(node): node for node in nodes if node.op in ("sample", "footprint")}
        for name, node in used.items():
            arguments, lines = {"at": 2}, []
            if len(node.args) == 3:
                arguments |= {"other": 2, "use_other": 1}
                for axis in "xy":
                    steps = (dialect.call(f"dFd{axis}", at) for at in ("at", "other"))
                    step = dialect.call("mix", *steps, "step(0.5, use_other)")
                    lines.append(f"{dialect.type(2)} d{axis} = {step};")
            if node.op == "footprint":
                steps = (f"d{axis}" if lines else dialect.call(f"dFd{axis}", "at") for axis in "xy")
                result = dialect.call("max", *(f"length({step})" for step in steps))
            else:
                gradients = (f"dx * {_SOFTER}", f"dy * {_SOFTER}") if lines else None
                if gradients:
                    # Some drivers' anisotropic filters ignore the gradients that they are given, so
                    # each block of 2 × 2 pixels reads from the side that has no jump in it.
                    edge = " - ".join(f"abs({dialect.call(f'dFd{a}', 'use_other')})" for a in "xy")
                    side = dialect.call("mix", "at", "other", f"step(0.5, use_other - {edge})")
                    lines.append(f"at = {side};")
                result = self._sample(node.data, "at", "u.uv", gradients) + _swizzle(node)
            head = _signature(self.dialect, node.width, name, arguments, True)
            yield _block(head, [*lines, f"return {result};"])

    def _sample(self, key: str, at: str, uv: str, steps: tuple[str, str] | None = None) -> str:
        dialect, texture = self.dialect, self.textures[key]
        if steps is None and texture.mips is Mips.SURFACE:
            steps = dialect.call("dFdx", uv), dialect.call("dFdy", uv)
        at = dialect.texture_position.format(at=at)
        dx, dy = (dialect.texture_gradient.format(at=step) for step in steps or ("", ""))
        plain = dialect.sample_mipped if texture.mips is Mips.LOOKUP else dialect.sample_top
        form = texture.read or (dialect.sample_graded if steps else plain)
        return form.format(texture=texture.name, at=at, dx=dx, dy=dy)


def _signature(
    dialect: Dialect, width: int, name: str, arguments: Mapping[str, int], state: bool
) -> str:
    declared = [f"{dialect.type(size)} {key}" for key, size in arguments.items()]
    if state:
        declared.append(f"{_STATE} u")
    return f"{dialect.type(width)} {name}({', '.join(declared)})"


@lru_cache(maxsize=1024)
def _definition(dialect: Dialect, function: Function, taken: frozenset[str]) -> str:
    """Gives the function's text. An engine's shaders for 2D and for 3D share most of these."""
    own = [node for node in function.inputs if not _is_uniform(node)]
    names = {node: identifier(node.data) for node in own}
    names = {node: f"{name}_in" if name in taken else name for node, name in names.items()}
    body = Statements(
        [function.result],
        dialect,
        _external(lambda node: names.get(node) or f"u.{_field(node.data)}"),
        function.names,
        [*taken, *names.values()],
    )
    arguments = {name: node.width for node, name in names.items()}
    head = _signature(dialect, function.result.width, function.name, arguments, _takes_u(function))
    return _block(head, [*body.lines, f"return {body[function.result]};"])


def _called(roots: Sequence[Node]) -> list[Function]:
    """Each function after those that it calls."""
    found: dict[Function, None] = {}

    def add(nodes: Iterable[Node]) -> None:
        for node in nodes:
            if node.op == "call" and node.data not in found:
                add(node.data.nodes)
                found[node.data] = None

    add(walk(roots))
    return list(found)


def _is_uniform(node: Node) -> bool:
    return bool(node.data.startswith("u_"))


def _field(uniform: str) -> str:
    return identifier(uniform.removeprefix("u_"))


@lru_cache(maxsize=1024)
def _takes_u(function: Function) -> bool:
    return any(map(_is_uniform, function.inputs)) or any(
        node.op in ("sample", "footprint") or (node.op == "call" and _takes_u(node.data))
        for node in function.nodes
    )


def _swizzle(sample: Node) -> str:
    """A texture of one channel is read from red."""
    return ".x" if sample.width == 1 else ""


def _sampler_name(node: Node) -> str:
    stem = "fx_footprint" if node.op == "footprint" else f"t_{node.data}"
    return f"{stem}_seamless" if len(node.args) == 3 else stem


def _call(function: Function, args: Sequence[str]) -> str:
    own = [arg for node, arg in zip(function.inputs, args, strict=True) if not _is_uniform(node)]
    if _takes_u(function):
        own.append("u")
    return f"{function.name}({', '.join(own)})"


def _external(text_of_input: Callable[[Node], str]) -> Callable[[Node, list[str]], str]:
    def text(node: Node, args: list[str]) -> str:
        if node.op == "input":
            return text_of_input(node)
        if node.op == "call":
            return _call(node.data, args)
        return f"{_sampler_name(node)}({', '.join(args)}, u)"

    return text


def _block(head: str, lines: Sequence[str]) -> str:
    return "\n".join([f"{head} {{", *(f"    {line}" for line in lines), "}"])
