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
