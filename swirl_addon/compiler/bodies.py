"""Joins a body's GLSL to its effect's. model/bodies/base.py describes how its functions fit."""

from collections.abc import Callable, Mapping
from functools import cache, lru_cache

from .. import shaders
from ..model.bodies.base import AT_REST, Body
from ..model.effect import Effect, Options
from .frontend import declarations, translate
from .graph import Builder, Function, Node, function_of
from .linking import link, with_clamped_inputs
from .program import Program

# These functions of bodies/common.glsl are called by nearly every step, and are steps themselves.
_MEASURES = {"body_span": "span", "body_unit": "unit", "body_normal": "normal"}


@cache
def steps_of(body: Body) -> Mapping[str, str]:
    """Gives the GLSL name of each of the body's steps."""
    names = (name for source in body.sources for name, _ in declarations(shaders.load(source)))
    found = {}
    for name in names:
        for prefix in (f"{body.prefix}_", "body_"):
            if name.startswith(prefix):
                found[name.removeprefix(prefix)] = name
    return found


@lru_cache(maxsize=64)
def body_program(effect: Effect, options: Options, body: Body) -> Program:
    """Its entry is the body's color."""
    program = link(effect, options).with_uniforms(**body.uniforms)
    return program.with_sources(f"{body.prefix}_color", *body.sources)


def step_function(effect: Effect, options: Options, body: Body, step: str) -> Function:
    return translate(body_program(effect, options, body))[steps_of(body)[step]]


@lru_cache(maxsize=512)
def with_measures_given(function: Function) -> Function:
    """Gives the function with an argument in place of each call to one of the effect's measures,
    however deep. Geometry nodes then work those out once for all steps."""
    build, copies = Builder(), dict[Node, Node]()
    for node in function.nodes:
        args = [copies[arg] for arg in node.args]
        if node.op != "call":
            copies[node] = build.node(node.op, node.width, args, node.data)
        elif node.data.name in _MEASURES:
            copies[node] = build.input(_MEASURES[node.data.name], node.width)
        else:
            called = with_measures_given(node.data)
            given = dict(zip((wanted.data for wanted in node.data.inputs), args, strict=True))
            args = [given.get(n.data) or build.input(n.data, n.width) for n in called.inputs]
            copies[node] = build.node("call", node.width, args, called)
    outputs = {name: copies[node] for name, node in function.outputs.items()}
    names = {copies[node]: name for node, name in function.names.items() if node in copies}
    return function_of(function.name, outputs, [node.data for node in function.inputs], names)


@lru_cache(maxsize=512)
def with_constants(
    function: Function, constants: tuple[tuple[str, tuple[float, ...]], ...]
) -> Function:
    """Gives the function without these arguments, and without the work that they make needless."""
    if not constants:
        return function
    build, values = Builder(), dict(constants)
    bound = {n: build.constant(*values[n.data]) for n in function.inputs if n.data in values}
    outputs = dict(zip(function.outputs, build.inline(function, bound, deep=False), strict=True))
    return function_of(function.name, outputs, [node.data for node in function.inputs])


def steps_in(
    build: Builder, program: Program, body: Body, given: Mapping[str, Node]
) -> Callable[[str], Node]:
    """Gives a function from a step's name to its result. The arguments that are not `given` are
    those of a world at rest."""

    @cache
    def step(name: str) -> Node:
        return build.call(translate(program)[steps_of(body)[name]], argument)

    def argument(wanted: Node) -> Node:
        if wanted.data in given:
            return given[wanted.data]
        if wanted.data in AT_REST:
            return build.constant(*AT_REST[wanted.data])
        if wanted.data in steps_of(body):
            return step(wanted.data)
        return build.input(wanted.data, wanted.width)

    return step


@lru_cache(maxsize=64)
def joined_steps(effect: Effect, options: Options, body: Body, steps: tuple[str, ...]) -> Function:
    """Gives these steps as one function, with all that they depend on, in a world at rest."""
    step = steps_in(Builder(), body_program(effect, options, body), body, {})
    return function_of(body.label, {name: step(name) for name in steps})


@lru_cache(maxsize=64)
def shading_function(effect: Effect, options: Options, body: Body) -> Function:
    """Gives what the node in a body's material gives."""
    wanted = ("color",) if body.is_opaque else ("color", "transmitted", "optics")
    outputs = {name: steps_of(body)[name] for name in wanted if name in steps_of(body)}
    return with_clamped_inputs(effect, body_program(effect, options, body), outputs)
