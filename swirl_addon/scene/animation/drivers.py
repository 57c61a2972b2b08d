"""Drivers that Blender evaluates by itself, with scripts off and no add-on."""

import string
import zlib
from collections.abc import Mapping, Sequence
from typing import NamedTuple, cast

import bpy
import numpy as np
from bpy.types import ID, AnimData, Driver, FCurve, NodeSocket
from idprop.types import IDPropertyGroup

from ... import compat
from ...compiler.graph import Builder, Function, Node, Term, walk
from ...compiler.targets.driver_expression import expression
from ...model.effect import Effect
from ...model.keyframes import NEAREST, Integral, with_handles
from ..state.owner import PREFIX, Owner, path_of
from ..state.schema import Key
from .fcurves import set_bezier

# An F-curve takes keys that are nearer than 0.01 for one, as they would be where time slows down.
_SPREAD = round(0.02 / NEAREST)
_OUTER_STRETCH = 3000
# This holds a checksum of each expression that `drive_unless_changed` has written.
WRITTEN_KEY = Key("drivers", IDPropertyGroup)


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
    return set_driver(cast(FCurve, target.driver_add(path, index)), formula, variables)


def set_driver(curve: FCurve, formula: str | Term, variables: Mapping[str, Variable]) -> FCurve:
    """Fills in a new driver."""
    curve.driver.type = "SCRIPTED"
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
    """Gives each component of each output as a driver's formula, and the variables of them all.
    `given` has the components of the function's inputs."""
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
    """Gives the components of one of the owner's uniforms. A linked owner may be too old to have
    it."""
    path = path_of(key if key in effect.by_key else PREFIX + key)
    rest = effect.derived.get(key) or np.ravel(effect.defaults[key])
    if len(rest) == 1:
        return [Variable(owner, path, rest[0])]
    return [Variable(owner, f"{path}[{index}]", part) for index, part in enumerate(rest)]


def drive_from(socket: NodeSocket, owner: Owner, effect: Effect, key: str) -> None:
    variables = variables_of(owner, effect, key)
    for index, value in enumerate(variables):
        drive(socket, "default_value", "value", index if len(variables) > 1 else -1, value=value)


def driver_of(target: bpy.types.bpy_struct, path: str, index: int = 0) -> FCurve | None:
    data: AnimData | None = getattr(target.id_data, "animation_data", None)
    whole = compat.path_from_id(target, path)
    return data.drivers.find(whole, index=max(index, 0)) if data else None


def drivers_of(block: ID) -> list[FCurve]:
    data: AnimData | None = getattr(block, "animation_data", None)
    return list(data.drivers) if data else []


def _checksum(curve: FCurve | None) -> str:
    return f"{zlib.crc32(curve.driver.expression.encode()):08x}" if curve else "removed"


def was_changed(target: bpy.types.bpy_struct, path: str, index: int, label: str) -> bool:
    """Tells whether the user has removed or rewritten a driver from `drive_unless_changed`."""
    written = target.id_data.get(WRITTEN_KEY, {}).get(f"{label} {max(index, 0)}")
    return written is not None and written != _checksum(driver_of(target, path, index))


def note_written(block: ID, label: str, index: int, checksum: str = "none") -> None:
    """Records that the add-on has written a driver. Without a checksum, this records a driver as
    one that the user has removed."""
    if WRITTEN_KEY not in block:
        block[WRITTEN_KEY] = {}
    block[WRITTEN_KEY][f"{label} {max(index, 0)}"] = checksum


def forget_written(block: ID, label: str) -> None:
    written = block.get(WRITTEN_KEY, {})
    for name in [name for name in written if name.rpartition(" ")[0] == label]:
        del written[name]
    if not len(written):
        block.pop(WRITTEN_KEY, None)


def drive_unless_changed(
    place: tuple[bpy.types.bpy_struct, str, int],
    label: str,
    formula: str | Term,
    variables: Mapping[str, Variable],
    through: Integral | None = None,
) -> None:
    """Writes a driver that the user may take over. One that they have removed stays removed, and
    one that they have rewritten is only pointed at the present data-blocks.

    `place` is what holds the property, its path and its index. `label` names the driver for as long
    as it lives, whatever becomes of its path. `through` maps the formula's value.
    """
    target, path, index = place
    if not was_changed(target, path, index, label):
        curve = drive(target, path, formula, index, **variables)
        if through:
            map_through(curve, through)
        note_written(target.id_data, label, index, _checksum(curve))
    elif theirs := driver_of(target, path, index):
        for variable in theirs.driver.variables:
            ours, source = variables.get(variable.name), variable.targets[0]
            if ours and ours.block and source.data_path == ours.path:
                source.id = ours.block


def has_lost_targets(block: ID) -> bool:
    """Tells whether one of its drivers reads a data-block that has been deleted."""
    for curve in drivers_of(block):
        for variable in curve.driver.variables:
            if variable.type == "SINGLE_PROP" and variable.targets[0].id is None:
                return True
    return False


def retarget(block: ID, old: ID | None, new: ID) -> None:
    """Has its drivers read `new` wherever they read `old`."""
    for curve in drivers_of(block):
        for variable in curve.driver.variables:
            if variable.targets[0].id == old:
                variable.targets[0].id = new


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
    """Gives the targets of the variables with these names in the block's drivers. With no names, it
    gives those of all variables."""
    variables = (v for curve in drivers_of(block) for v in curve.driver.variables)
    return [variable.targets[0].id for variable in variables if variable.name in names or not names]
