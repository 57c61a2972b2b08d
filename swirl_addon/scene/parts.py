"""The objects that an effect brings with it, such as its lamp. Each is a part of one copy.

The effect's object points at its parts. So they come along when it is appended, and a duplicate can
take copies of them with all that the user has changed. A part that is switched off is taken out of
its collections, and lives on through that pointer.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from typing import ClassVar, cast

import bpy
import numpy as np
from bpy.types import ID, Material, NodesModifier, NodeTree, Object, Scene, bpy_struct
from idprop.types import IDPropertyArray, IDPropertyGroup
from mathutils import Matrix, Vector

from .. import compat
from ..compiler.graph import Function
from ..compiler.linking import link, with_clamped_inputs
from ..model.bodies.base import Body
from ..model.effect import Effect, Options
from . import meshes, quads, sync
from .animation import fcurves
from .animation.drivers import (
    WRITTEN_KEY,
    Variable,
    drive,
    drive_unless_changed,
    driver_of,
    forget_written,
    retarget,
)
from .component import Copy, CopyComponent, Look, Order, Problem, components
from .nodes import effect_node, modifiers
from .nodes.builder import NodeBuilder, Wire
from .nodes.generated import edited_in
from .nodes.materials import HELPER_KEY
from .state import survey
from .state.owner import FORMAT, FORMAT_KEY, is_editable, owner_of, path_of
from .state.schema import Key

PARTS_KEY = Key("parts", IDPropertyGroup)  # This is on the effect's object, by component.
KIND_KEY = Key("attachment", str)  # This names the component that a part belongs to.
OFF_KEY = Key("off", bool)
HIDDEN_KEY = Key("carrier_is_hidden", bool)  # A driver keeps this at its carrier's `hide_render`.
# These remember the parent inverse that a part was given, and its own transform under that.
_FRAME_KEY, _OFFSET_KEY = Key("frame", IDPropertyArray), Key("offset_in_frame", IDPropertyArray)


def pointed_at(obj: Object | None, kind: str) -> Object | None:
    found = obj.get(PARTS_KEY, {}).get(kind) if obj else None
    return found if isinstance(found, Object) else None


def _followed_by(part: Object) -> Object | None:
    """Gives the object that its visibility follows. Unlike a property, a driver does not keep that
    object in the file, and unlike the parent, the user has no reason to change it."""
    curve = driver_of(part, path_of(HIDDEN_KEY)) or driver_of(part, "hide_render")
    variable = curve.driver.variables.get("hidden") if curve else None
    return cast(Object | None, variable.targets[0].id) if variable else None


def carrier_of(part: Object) -> Object | None:
    """Gives the object whose part this is."""
    for candidate in (part.parent, _followed_by(part)):
        if pointed_at(candidate, part[KIND_KEY]) == part:
            return candidate
    return None


def has_lost_its_carrier(part: Object) -> bool:
    """Tells whether the object that it belonged to has been deleted."""
    return _followed_by(part) is None and not owner_of(part.parent)


def part_of(obj: Object, kind: str) -> Object | None:
    """Gives the object's own part of that kind, whether or not it is switched on."""
    if part := pointed_at(obj, kind):
        return part if carrier_of(part) in (obj, None) else None
    # Linked data of an earlier format has no pointers.
    children = survey.children_of(obj) if not is_editable(obj) else ()
    return next((child for child in children if child.get(KIND_KEY) == kind), None)


def active_parts(obj: Object) -> dict[str, Object]:
    """Gives the object's parts that are switched on, by their component's name."""
    kinds = (each.name for each in components() if isinstance(each, PartComponent))
    found = {kind: part_of(obj, kind) for kind in kinds}
    return {kind: part for kind, part in found.items() if part and OFF_KEY not in part}


def ramp_inputs(obj: Object) -> list[tuple[str, bpy_struct, str]]:
    """Gathers `PartComponent.ramp_inputs` from the object's parts."""
    found: list[tuple[str, bpy_struct, str]] = []
    active = active_parts(obj)
    for component in components():
        if isinstance(component, PartComponent) and component.name in active:
            found += component.ramp_inputs(active[component.name])
    return found


def transparent_layers(obj: Object) -> int:
    active = active_parts(obj) if PARTS_KEY in obj else {}
    kinds = (each for each in components() if isinstance(each, PartComponent))
    return sum(each.transparent_layers for each in kinds if each.name in active)


def _as_list(matrix: Matrix) -> list[float]:
    return [round(entry, 6) for row in matrix for entry in row]


def _as_matrix(entries: Sequence[float]) -> Matrix:
    return Matrix(np.reshape(entries, (4, 4)).tolist())


def keep_frame(part: Object, frame: Matrix | None = None) -> None:
    """Gives the part this parent inverse, or the one that it had, and keeps the user's offset.

    Apply Transform and Set Origin on the parent rewrite both, so there both are put back.
    """
    had = part.get(_FRAME_KEY)
    if had is not None and not np.allclose(had, _as_list(part.matrix_parent_inverse), atol=1e-4):
        part.matrix_basis = _as_matrix(part[_OFFSET_KEY])
    if frame is None:
        frame = part.matrix_parent_inverse if had is None else _as_matrix(had)
    if not np.allclose(_as_list(frame), _as_list(part.matrix_parent_inverse), atol=1e-5):
        part.matrix_parent_inverse = frame
    part[_FRAME_KEY], part[_OFFSET_KEY] = _as_list(frame), _as_list(part.matrix_basis)


_uv_plane = survey.remembered(meshes.uv_plane)  # Every part of a copy asks for these.
_built_reach = survey.remembered(quads.built_reach)


def is_flat(copy: Copy) -> bool:
    """Tells whether the effect's faces lie flat and evenly mapped. A mesh that cannot be measured
    now, as in Edit Mode, counts as flat."""
    plane = _uv_plane(copy.obj, copy.look.material)
    return plane is None or plane[1]


def surface_frame(copy: Copy, spans_uvs: bool = False) -> Matrix | None:
    """Gives the axes of the effect's surface in its object's space, one radius long. With
    `spans_uvs`, X and Y are instead the sides of the UV square."""
    obj, material = copy.obj, copy.look.material
    if not (plane := _uv_plane(obj, material)):
        return None
    across, up = (Vector(column[:3]) for column in plane[0].T[:2])
    middle = Vector((plane[0] @ (0.5, 0.5, 1))[:3])
    side = min(across.length, up.length)
    unit = side / copy.look.effect.size / (_built_reach(obj, material) or 1)
    axes = [across, up, cast(Vector, across.cross(up)).normalized() * unit]
    if not spans_uvs:
        axes = [axis.normalized() * unit for axis in axes]
    return Matrix.Translation(middle) @ Matrix(axes).transposed().to_4x4()


def _copy_of(template: Object, obj: Object) -> Object:
    """Copies another object's part for this one, with all that the user has changed on it."""
    part, before = template.copy(), carrier_of(template)
    part.data = template.data.copy()
    for block in (part, part.data):
        fcurves.own_actions(block)
        if before:
            retarget(block, before, obj)
    if part.parent == before:
        inverse = part.matrix_parent_inverse.copy()
        part.parent, part.matrix_parent_inverse = obj, inverse
    return part


def follow_copies(copy: Object, copies: Mapping[Object, Object]) -> None:
    """Points one of several objects that were copied together at the copies of the others."""
    for kind, part in list(copy.get(PARTS_KEY, {}).items()):
        if part in copies:
            copy[PARTS_KEY][kind] = copies[part]
    if KIND_KEY in copy:
        copy.data = copy.data.copy()
        fcurves.own_actions(copy.data)
        for original, other in copies.items():
            retarget(copy, original, other)
            retarget(copy.data, original, other)


class PartComponent(CopyComponent):
    """A component that is one object beside the effect's own.

    A subclass gives `new_object`, and `update` to bring that object up to date in place.
    """

    order = Order.PARTS
    label: ClassVar[str]
    body: ClassVar[Body | None] = None  # Solid view draws a part that is a body.
    # This is how many transparent surfaces of it a ray can cross.
    transparent_layers: ClassVar[int] = 0

    def new_object(self) -> Object:
        raise NotImplementedError

    def update(self, copy: Copy, part: Object) -> None:
        raise NotImplementedError

    def built_from(self, copy: Copy) -> object:
        """Gives what `update` reads, as `signature` would."""
        return copy.look.compiled_from

    def frame(self, copy: Copy) -> Matrix | None:
        """Gives its place in the object's space, or None while that cannot be measured."""
        return surface_frame(copy)

    def ramp_inputs(self, part: Object) -> Iterator[tuple[str, bpy_struct, str]]:
        """Gives each uniform that follows the ramps by a driver of its own, with what holds it at
        which path. A bake sets these by hand to play another ramp."""
        yield from ()

    def signature(self, copy: Copy) -> object:
        frame, part = self.frame(copy), part_of(copy.obj, self.name)
        is_whole = part is not None and (part.type != "MESH" or len(part.modifiers) > 0)
        return part, is_whole, frame and _as_list(frame), self.cause(copy), self.built_from(copy)

    def sources(self, copy: Copy) -> Iterable[ID | str | None]:
        return [pointed_at(copy.obj, self.name)]

    def build(self, copy: Copy) -> None:
        obj, frame = copy.obj, self.frame(copy)
        if frame is None and not part_of(obj, self.name):
            return
        part = self._own_part(obj)
        part.pop(OFF_KEY, None)
        if part.parent == obj:
            keep_frame(part, frame)
        sync.touch(part)
        self.update(copy, part)
        self._hide_with_carrier(obj, part, self.cause(copy))

    def hides_itself(self, part: Object) -> bool:
        """Tells whether it leaves a render along with its carrier, with no driver on its own render
        toggle. That toggle is then the user's. A mesh does, since its modifier is switched off."""
        return part.type == "MESH"

    def cause(self, copy: Copy) -> Object | None:
        """Gives another part, without which this one makes no sense in a render."""
        return None

    def _hide_with_carrier(self, obj: Object, part: Object, cause: Object | None) -> None:
        hidden = {"hidden": Variable(obj, "hide_render")}
        part[HIDDEN_KEY] = obj.hide_render
        drive(part, path_of(HIDDEN_KEY), "hidden", **hidden)
        shown, toggles = "not hidden", dict(hidden)
        if cause:
            shown, toggles["no_cause"] = "not (hidden or no_cause)", Variable(cause, "hide_render")
        for modifier in modifiers.modifiers_made(part, "")[:1]:
            drive_unless_changed((modifier, "show_render", -1), "show_render", shown, toggles)
        toggle = driver_of(part, "hide_render")
        if not self.hides_itself(part):
            is_keyed = any(curve.data_path == "hide_render" for curve in fcurves.all_curves(part))
            if toggle or not (part.hide_render or is_keyed):
                drive_unless_changed((part, "hide_render", -1), "hide_render", "hidden", hidden)
        elif toggle and toggle.driver.expression == "hidden":
            part.driver_remove("hide_render")
            forget_written(part, "hide_render")
            part.hide_render = False

    def rebuild(self, copy: Copy) -> None:
        if (part := part_of(copy.obj, self.name)) and is_editable(part):
            for block in (part, part.data):
                block.pop(WRITTEN_KEY, None)
            for modifier in _edited_modifiers(part):
                modifiers.remove(modifier)
        self.build(copy)

    def problems(self, copy: Copy, scene: Scene) -> Iterator[Problem]:
        part = part_of(copy.obj, self.name)
        if part and OFF_KEY not in part and _edited_modifiers(part):
            yield Problem(
                f"A group of {part.name!r} was edited, so it keeps your edit and ignores changes "
                "to menus, switches and images",
                "Rebuild",
                partial(sync.rebuild, copy.obj),
            )

    def _own_part(self, obj: Object) -> Object:
        part = part_of(obj, self.name)
        if part and is_editable(part):
            if part.parent is None and _followed_by(part) is None:
                part.parent = obj
            return part
        # It may have been duplicated along with the object, by a script or an earlier version.
        children = (each for each in survey.children_of(obj) if each.get(KIND_KEY) == self.name)
        if not (part := next(filter(is_editable, children), None)):
            if template := pointed_at(obj, self.name):
                part = _copy_of(template, obj)
            else:
                part = self.new_object()
                part.parent = obj
            part.name = f"{obj.name} {self.label}"
        part[KIND_KEY], part[FORMAT_KEY], part.data[FORMAT_KEY] = self.name, FORMAT, FORMAT
        if PARTS_KEY not in obj:
            obj[PARTS_KEY] = {}
        obj[PARTS_KEY][self.name] = part
        return part

    def mute(self, copy: Copy) -> None:
        self.remove(copy.obj)

    def remove(self, obj: Object) -> None:
        if (part := part_of(obj, self.name)) and is_editable(part):
            part[OFF_KEY] = True
            sync.touch(part)

    def made(self, copy: Copy) -> Iterable[bpy_struct]:
        if not (part := part_of(copy.obj, self.name)):
            return ()
        return part, part.data, *part.modifiers, *filter(None, map(_material_in, part.modifiers))


def _material_in(modifier: bpy.types.Modifier) -> Material | None:
    if isinstance(modifier, NodesModifier):
        for name in ("Material", "material"):
            if name in modifiers.input_names(modifier):
                return cast(Material | None, compat.get_modifier_input(modifier, name))
    return None


def _edited_modifiers(part: Object) -> list[NodesModifier]:
    """Finds the add-on's modifiers that run an edited group, themselves or in their material."""
    found = []
    for modifier in modifiers.modifiers_made(part, ""):
        material = _material_in(modifier)
        our_tree = material.node_tree if material and HELPER_KEY in material else None
        if edited_in(modifier.node_group) or (our_tree and edited_in(our_tree)):
            found.append(modifier)
    return found


def part_modifier(part: Object, name: str, digest_start: str, group: NodeTree) -> NodesModifier:
    """Gives the modifier that makes the part's geometry. It runs this group, unless the user has
    edited the one that it has."""
    for modifier in modifiers.modifiers_made(part, digest_start):
        modifiers.use_group(modifier, group)
        return modifier
    modifier = modifiers.new_modifier(part, name, group)
    part.modifiers.move(len(part.modifiers) - 1, 0)
    for each in ("show_render", *modifiers.input_names(modifier)):
        forget_written(part, each)
    return modifier


def own_material(modifier: NodesModifier, name: str) -> Material | None:
    """Gives the material in that input. One of the add-on's that is shared is copied first."""
    material: Material | None = compat.get_modifier_input(modifier, name)
    is_shared = material and (material.users > 1 or not is_editable(material))
    if material and is_shared and HELPER_KEY in material:
        material = material.copy()
        fcurves.own_actions(material)
        compat.set_modifier_input(modifier, name, material)
    return material


@lru_cache(maxsize=64)
def _hooks_function(effect: Effect, options: Options, hooks: tuple[str, ...]) -> Function:
    outputs = {hook: f"EFFECT_{hook}" for hook in hooks}
    return with_clamped_inputs(effect, link(effect, options), outputs)


def new_function_node(
    nodes: NodeBuilder, look: Look, function: Function, given: Mapping[str, Wire]
) -> bpy.types.Node:
    """Adds a function of the effect to a part's material, with drivers on what is not given."""
    library = effect_node.shader_groups(look.effect, look.images)
    return effect_node.new_node(nodes, look.owner, library, function, given)


def update_function_node(material: Material, look: Look, function: Function) -> None:
    """Brings that node up to date. A material that the user has put there instead is theirs."""
    if HELPER_KEY not in material:
        return
    library = effect_node.shader_groups(look.effect, look.images)
    for node in effect_node.effect_nodes(material):
        effect_node.put_function(node, look.owner, library, function)


def new_hooks_node(
    nodes: NodeBuilder, look: Look, hooks: tuple[str, ...], given: Mapping[str, Wire]
) -> bpy.types.Node:
    return new_function_node(nodes, look, _hooks_function(look.effect, look.options, hooks), given)


def update_hooks_node(material: Material, look: Look, hooks: tuple[str, ...]) -> None:
    update_function_node(material, look, _hooks_function(look.effect, look.options, hooks))
