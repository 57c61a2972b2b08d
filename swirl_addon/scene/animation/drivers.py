"""Drivers that Blender evaluates by itself, with scripts off and no add-on."""

import string
from collections.abc import Mapping, Sequence
from typing import NamedTuple, cast

import bpy
import numpy as np
from bpy.types import ID, AnimData, Driver, FCurve, NodeSocket

from ...compiler.graph import Builder, Function, Node, Term, walk
from ...compiler.targets.driver_expression import expression
from ...model.effect import Effect
from ...model.keyframes import NEAREST, Integral, with_handles
from ..state.owner import PREFIX, Owner, path_of
from .fcurves import set_bezier

# An F-curve takes keys that are nearer than 0.01 for one, as they would be where time slows down.
_SPREAD = round(0.02 / NEAREST)
_OUTER_STRETCH = 3000


class Variable(NamedTuple):
    block: ID | None  # None reads the scene that is being evaluated
    path: str
    fallback: float | None = None


def drive(
    target: bpy.types.bpy_struct,
    path: str,
    formula: str | Term,
    index: int = -1,
    /,
    **variables: Variable,
) -> FCurve:
    """Replaces the property's driver, and gives its F-curve."""
    target.driver_remove(path, index)
    curve = cast(FCurve, target.driver_add(path, index))
    for modifier in list(curve.modifiers):
        curve.modifiers.remove(modifier)
    curve.keyframe_points.clear()
    if isinstance(formula, Term):
        variables = {n.data: variables[n.data] for n in walk([formula.node]) if n.data in variables}
        formula = expression(formula.node)
    _add_variables(curve.driver, variables)
    curve.driver.expression = formula
    assert curve.driver.expression == formula, "the expression is too long"
    assert curve.driver.is_simple_expression, formula
    return curve


def driven_terms(
    function: Function, given: Mapping[str, Sequence[Variable | float]]
) -> tuple[list[list[Term]], dict[str, Variable]]:
    """Each component of each output as a driver's formula, and the variables of them all. `given`
    has the components of the function's inputs."""
    build, variables = Builder(), dict[str, Variable]()

    def component(source: Variable | float) -> Node:
        if not isinstance(source, Variable):
            return build.constant(source)
        variables[name := string.ascii_letters[len(variables)]] = source
        return build.input(name, 1)

    inputs = ((node, given[node.data.removeprefix("u_")]) for node in function.inputs)
    bound = {node: build.vector([*map(component, sources)]) for node, sources in inputs}
    outputs = build.inline(function, bound)
    return [
        [Term(build, build.component(o, i)) for i in range(o.width)] for o in outputs
    ], variables


def variables_of(owner: Owner, effect: Effect, key: str) -> list[Variable]:
    """The components of one of the owner's uniforms. A linked owner may be too old to have it."""
    path = path_of(key if key in effect.by_key else PREFIX + key)
    rest = effect.derived.get(key) or np.ravel(effect.defaults[key])
    return [Variable(owner, path + f"[{i}]" * (len(rest) > 1), part) for i, part in enumerate(rest)]


def drive_from(socket: NodeSocket, owner: Owner, effect: Effect, key: str) -> None:
    variables = variables_of(owner, effect, key)
    for index, value in enumerate(variables):
        drive(socket, "default_value", "value", index if variables[1:] else -1, value=value)


def driver_of(target: ID, path: str) -> FCurve | None:
    data: AnimData | None = getattr(target, "animation_data", None)
    return data.drivers.find(path) if data else None


def _add_variables(driver: Driver, variables: Mapping[str, Variable]) -> None:
    for name, (block, path, fallback) in variables.items():
        variable = driver.variables.new()
        variable.name = name
        variable.type = "CONTEXT_PROP" if block is None else "SINGLE_PROP"
        source = variable.targets[0]
        if block is None:
            source.context_property = "ACTIVE_SCENE"
        else:
            source.id_type, source.id = block.id_type, block
        source.data_path = path
        if fallback is not None:
            source.use_fallback_value, source.fallback_value = True, fallback


def map_through(curve: FCurve, integral: Integral) -> None:
    """Makes a driver's F-curve map its expression's value through `integral`."""
    triples = with_handles(integral.x, integral.y, integral.slope_before, integral.slope_after)
    # The outer handles set the slopes beyond the ends; short ones would lose those in 32 bits.
    for key, side in ((0, 0), (-1, 2)):
        triples[key, side] += (triples[key, side] - triples[key, 1]) * _OUTER_STRETCH
    set_bezier(curve, triples * (_SPREAD, 1))
    curve.extrapolation = "LINEAR"
    curve.driver.expression = f"{_SPREAD}*({curve.driver.expression})"


def targets_of(block: ID, *names: str) -> list[ID | None]:
    """What the variables of these names, or else all, point at in the block's drivers."""
    data: AnimData | None = getattr(block, "animation_data", None)
    variables = (v for curve in (data.drivers if data else ()) for v in curve.driver.variables)
    return [variable.targets[0].id for variable in variables if variable.name in names or not names]
