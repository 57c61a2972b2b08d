"""The add-on's geometry nodes modifiers, which are changed in place."""

from collections.abc import Mapping, Sequence
from typing import cast

import bpy
from bpy.types import GeometryNodeTree, NodesModifier, NodeTree, NodeTreeInterfaceSocket, Object

from ... import compat
from ...compiler.graph import Term
from ...model.keyframes import Integral
from ..animation import drivers, fcurves
from ..animation.drivers import Variable
from ..state.owner import DIGEST_KEY
from .generated import edited_in


def modifiers_made(obj: Object, digest_start: str) -> list[NodesModifier]:
    """Finds those whose group's digest starts so, whatever the user has named them."""
    found = []
    for modifier in obj.modifiers:
        if isinstance(modifier, NodesModifier):
            digest = DIGEST_KEY.on(modifier.node_group)
            if digest is not None and digest.startswith(digest_start):
                found.append(modifier)
    return found


def own_modifiers(obj: Object, digest_start: str) -> list[NodesModifier]:
    """Leaves out those that a library override has from its library, which cannot be changed."""
    found = modifiers_made(obj, digest_start)
    return [
        modifier for modifier in found if not (obj.override_library and modifier.is_override_data)
    ]


def new_modifier(obj: Object, name: str, group: NodeTree) -> NodesModifier:
    modifier = cast(NodesModifier, obj.modifiers.new(f"Swirl FX {name}", "NODES"))
    modifier.node_group, modifier.show_group_selector = cast(GeometryNodeTree, group), False
    return modifier


def input_names(modifier: NodesModifier) -> list[str]:
    items = modifier.node_group.interface.items_tree if modifier.node_group else ()
    sockets = (item for item in items if isinstance(item, NodeTreeInterfaceSocket))
    return [s.name for s in sockets if s.in_out == "INPUT" and "Geometry" not in s.socket_type]


def input_path(modifier: NodesModifier, name: str) -> str:
    return compat.path_from_id(*compat.modifier_input(modifier, name))


def taken_over(modifier: NodesModifier) -> list[str]:
    """Names the inputs that the user has keyed, or whose driver they have changed."""
    keyed = {curve.data_path for curve in fcurves.all_curves(modifier.id_data)}
    found = []
    for name in input_names(modifier):
        holder, path = compat.modifier_input(modifier, name)
        is_changed = any(drivers.was_changed(holder, path, index, name) for index in range(4))
        if is_changed or input_path(modifier, name) in keyed:
            found.append(name)
    return found


def is_touched(modifier: NodesModifier) -> bool:
    """Tells whether the user has renamed it, keyed it, or changed its drivers or its group."""
    path = modifier.path_from_id()
    is_keyed = any(c.data_path.startswith(path) for c in fcurves.all_curves(modifier.id_data))
    is_renamed = not modifier.name.startswith("Swirl FX ")
    return bool(is_keyed or is_renamed or taken_over(modifier) or edited_in(modifier.node_group))


def use_group(modifier: NodesModifier, group: NodeTree) -> bool:
    """Puts another group into the modifier. Values, keys and drivers follow the inputs by name.

    A group that the user has edited stays, and then this gives False.
    """
    if modifier.node_group == group:
        return True
    if edited_in(modifier.node_group):
        return False
    obj, names = modifier.id_data, input_names(modifier)
    paths = {name: input_path(modifier, name) for name in names}
    values = {name: _plain(compat.get_modifier_input(modifier, name)) for name in names}
    for name in names:
        if name not in group.interface.items_tree:
            bpy.types.bpy_struct.driver_remove(*compat.modifier_input(modifier, name))
            drivers.forget_written(obj, name)
        if isinstance(values[name], bpy.types.ID):  # Blender 5.2 would go on counting this user.
            compat.set_modifier_input(modifier, name, None)
    modifier.node_group = cast(GeometryNodeTree, group)
    kept = [name for name in input_names(modifier) if name in values]
    for name in kept:
        compat.set_modifier_input(modifier, name, values[name])
    fcurves.move_paths(obj, {paths[name]: input_path(modifier, name) for name in kept})
    return True


def _plain(value: object) -> object:
    """Copies an array out of the modifier, where it would not outlive the group."""
    is_array = hasattr(value, "__len__") and not isinstance(value, str | bpy.types.ID)
    return list(cast(Sequence[float], value)) if is_array else value


def set_inputs(modifier: NodesModifier, values: Mapping[str, object]) -> None:
    for name, value in values.items():
        compat.set_modifier_input(modifier, name, value)
    modifier.id_data.update_tag()


def set_present_inputs(modifier: NodesModifier, values: Mapping[str, object]) -> None:
    """Sets those that it has. An earlier version's group that the user has edited lacks some."""
    names = input_names(modifier)
    set_inputs(modifier, {name: value for name, value in values.items() if name in names})


def drive_input(
    modifier: NodesModifier,
    name: str,
    formulas: Sequence[Term | str],
    variables: Mapping[str, Variable],
    through: Sequence[Integral] | None = None,
) -> None:
    """Drives each component of an input, unless the user has taken it over."""
    holder, path = compat.modifier_input(modifier, name)
    for index, formula in enumerate(formulas):
        place = holder, path, index if len(formulas) > 1 else -1
        drivers.drive_unless_changed(
            place, name, formula, variables, through[index] if through else None
        )


def remove(modifier: NodesModifier) -> None:
    """Removes it with its drivers."""
    obj = modifier.id_data
    modifier.driver_remove("show_render")
    for name in input_names(modifier):
        bpy.types.bpy_struct.driver_remove(*compat.modifier_input(modifier, name))
        drivers.forget_written(obj, name)
    compat.remove_modifier(modifier)
    data = obj.animation_data
    if data and not (data.action or data.drivers or data.nla_tracks):
        obj.animation_data_clear()
