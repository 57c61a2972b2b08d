"""A modifier that cuts a mesh at a portal, and shows the rest at the exit.

That part is an instance. If the exit is in another scene, a twin there shows it.
"""

from collections.abc import Iterable

import bpy
import numpy as np
from bpy.types import ID, Material, NodesModifier, NodeTree, Object, Scene, bpy_struct
from idprop.types import IDPropertyGroup
from mathutils import Vector

from ... import compat
from ...model.hue import hue_of
from ...scene import sync
from ...scene.animation.driver_graph import DriverGraph, clear_steps, components
from ...scene.animation.drivers import variables_of
from ...scene.component import Look, ObjectComponent, Order
from ...scene.nodes import edits, modifiers
from ...scene.nodes.builder import NodeBuilder
from ...scene.nodes.materials import helper_material
from ...scene.state import survey
from ...scene.state.owner import FORMAT, FORMAT_KEY, is_editable, require_effect, takes_modifiers
from ...scene.state.schema import Key
from .. import instance_mesh
from . import course, exits, passing_nodes, slicing
from .course import Course, State
from .exits import Link
from .passing_nodes import DIGEST, TWIN_DIGEST

TWIN_KEY = Key("twin_of", Object)
# For each modifier, this holds the Glow that the portal gave it last.
_GIVEN_GLOW_KEY = Key("given_glow", IDPropertyGroup)
_GLOW_GAIN, _GLOW_WIDTH = 12.0, 0.012


def _glow_material() -> Material:
    material = helper_material(".Cut Glow")
    material.diffuse_color, nodes = (1.0, 1.0, 1.0, 1.0), NodeBuilder(material.node_tree)
    color = nodes.one("ShaderNodeAttribute", attribute_name=passing_nodes.GLOW)
    nodes.add("ShaderNodeOutputMaterial", [color])
    nodes.arrange()
    return material


def _look_of(link: Link) -> Look:
    return Look(link.material, require_effect(link.material), bpy.context.scene)


def _attributes(obj: Object) -> slicing.Attributes:
    sources = (source for source, _ in instance_mesh.sources_of(obj))
    return slicing.point_attributes(source.data for source in sources if source.type == "MESH")


def _group(obj: Object, look: Look) -> NodeTree:
    return passing_nodes.group_for(look, _attributes(obj))


def modifiers_of(obj: Object) -> dict[NodesModifier, Object | None]:
    """Gives the object's Pass Through modifiers, each with its portal."""
    found = modifiers.modifiers_made(obj, DIGEST)
    return {modifier: compat.get_modifier_input(modifier, "Portal") for modifier in found}


def _glow_of(link: Link) -> list[float]:
    look = _look_of(link)
    return [*(_GLOW_GAIN * part for part in hue_of(look.effect, look.values)), 1.0]


def _give_glow(modifier: NodesModifier, link: Link) -> None:
    obj, glow = modifier.id_data, _glow_of(link)
    modifiers.set_inputs(modifier, {"Glow": glow})
    if _GIVEN_GLOW_KEY not in obj:
        obj[_GIVEN_GLOW_KEY] = {}
    obj[_GIVEN_GLOW_KEY][str(modifier.persistent_uid)] = glow


def add(starts: dict[Object, tuple[float, Vector]], link: Link) -> None:
    """Gives each object a modifier, with the side and the place that it starts from. An object that
    passes through this portal already keeps its modifier and its settings."""
    look, material = _look_of(link), _glow_material()
    for obj, (side, place) in starts.items():
        had = [modifier for modifier, portal in modifiers_of(obj).items() if portal == link.portal]
        if not had:
            had.append(modifiers.new_modifier(obj, "Pass Through", _group(obj, look)))
            inputs: dict[str, object] = {"Portal": link.portal, "material": material}
            inputs["Glow Width"] = _GLOW_WIDTH / (obj.matrix_world.median_scale or 1)
            modifiers.set_inputs(had[0], inputs)
            _give_glow(had[0], link)
        modifiers.set_present_inputs(had[0], {"side": side, "start": place[:]})


def remove(obj: Object, portal: Object) -> None:
    for modifier in modifiers.own_modifiers(obj, DIGEST):
        if compat.get_modifier_input(modifier, "Portal") == portal:
            modifiers.remove(modifier)


def _links(obj: Object) -> list[Link | None]:
    return [exits.link_in_scene(portal) for portal in modifiers_of(obj).values()]


def _scene_elsewhere(obj: Object) -> Scene | None:
    """Gives the scene that the object comes out in, if its portal is not in that one."""
    for link in filter(None, _links(obj)):
        homes = survey.scenes_of(link.portal)
        if (far := link.far_scene(homes[0])) not in homes:
            return far
    return None


def _twins_of(obj: Object) -> list[Object]:
    return [twin for twin in bpy.data.objects if TWIN_KEY.on(twin) == obj and is_editable(twin)]


def _add_twin(obj: Object, scene: Scene) -> Object:
    twin = bpy.data.objects.new(f"{obj.name} at the Exit", bpy.data.meshes.new("Twin"))
    twin[TWIN_KEY], twin.hide_select = obj, True
    twin[FORMAT_KEY] = twin.data[FORMAT_KEY] = FORMAT
    modifier = modifiers.new_modifier(twin, "Twin", passing_nodes.twin_group())
    modifiers.set_inputs(modifier, {"Object": obj})
    scene.collection.objects.link(twin)
    return twin


def _follow(modifier: NodesModifier, link: Link, graph: DriverGraph) -> None:
    """Gives the modifier the group for this portal, and drivers on both ends and on its opening."""
    look, had_start = _look_of(link), "start" in modifiers.input_names(modifier)
    modifiers.use_group(modifier, _group(modifier.id_data, look))
    values: dict[str, object] = {"sides": (*link.entrance_gate.sides, 0.0)}
    if not had_start:
        # A modifier of an earlier release cut along the whole plane, and keeps that picture.
        values[passing_nodes.WHOLE_PLANE] = True
        values["start"] = modifier.id_data.matrix_world.translation[:]
    modifiers.set_present_inputs(modifier, values)
    ends = link.in_graph(graph)
    for name in modifiers.input_names(modifier):
        terms = ends.get(name)
        if name.startswith("u_"):
            variables = variables_of(look.owner, look.effect, name.removeprefix("u_"))
            terms = [graph.read(variable) for variable in variables]
        if terms:
            graph.drive(components(*compat.modifier_input(modifier, name), terms))


class _OfPassingObject(ObjectComponent):
    order = Order.OTHER_OBJECTS
    watches_collections = True
    example = """
portal = api.add_effect('classic_portal')
api.set_destination(portal, target)
api.add_pass_through(portal, [prop])
"""

    def applies_to(self, obj: Object) -> bool:
        return bool(modifiers.modifiers_made(obj, DIGEST))

    def may_edit(self, block: ID) -> bool:
        return isinstance(block, Object) and takes_modifiers(block)

    def sources(self, obj: Object) -> Iterable[ID | None]:
        return [
            each for portal in modifiers_of(obj).values() for each in exits.link_sources(portal)
        ]


class CutGlow(_OfPassingObject):
    """The cut glows in the portal's color, until the user gives it another."""

    name = "cut_glow"
    keys = (_GIVEN_GLOW_KEY,)

    def signature(self, obj: Object) -> object:
        return [link and _glow_of(link) for link in _links(obj)]

    def build(self, obj: Object) -> None:
        for modifier, link in zip(modifiers_of(obj), _links(obj), strict=True):
            given = obj.get(_GIVEN_GLOW_KEY, {}).get(str(modifier.persistent_uid))
            if link and given and "Glow" in modifiers.input_names(modifier):
                now = compat.get_modifier_input(modifier, "Glow")[:]
                if np.allclose(now, given[:], atol=1e-4) and not np.allclose(now, _glow_of(link)):
                    _give_glow(modifier, link)

    def remove(self, obj: Object) -> None:
        obj.pop(_GIVEN_GLOW_KEY, None)


class PassThrough(_OfPassingObject):
    """While its portal has no exit, the modifier stays and leaves the mesh whole."""

    name = "pass_through"
    version = 2

    def signature(self, obj: Object) -> object:
        far = _scene_elsewhere(obj)
        looks = [_look_of(link).compiled_from for link in _links(obj) if link]
        return len(modifiers_of(obj)), _links(obj), looks, _attributes(obj), far, far and obj

    def build(self, obj: Object) -> None:
        far, graph = _scene_elsewhere(obj), DriverGraph(obj)
        clear_steps(obj)
        for modifier in modifiers.own_modifiers(obj, DIGEST):
            if link := exits.link_in_scene(compat.get_modifier_input(modifier, "Portal")):
                _follow(modifier, link, graph)
            modifiers.set_present_inputs(
                modifier, {"is_elsewhere": bool(far), "has_exit": bool(link)}
            )
        twins = _twins_of(obj)
        if far and not any(far in survey.scenes_of(twin) for twin in twins):
            twins.append(_add_twin(obj, far))
        sync.touch(*twins)

    def remove(self, obj: Object) -> None:
        sync.touch(*_twins_of(obj))

    def made(self, obj: Object) -> Iterable[bpy_struct]:
        return modifiers_of(obj)


def _courses(obj: Object) -> dict[NodesModifier, Course]:
    """Records the object's course for each modifier. Once it has gone through one portal it is no
    longer where its keys say, so nothing is recorded for the later ones."""
    found: dict[NodesModifier, Course] = {}
    has_left = False
    for modifier in modifiers.own_modifiers(obj, DIGEST):
        link = exits.link_in_scene(compat.get_modifier_input(modifier, "Portal"))
        if link and set(State._fields) <= set(modifiers.input_names(modifier)):
            side = compat.get_modifier_input(modifier, "side")
            found[modifier] = [] if has_left else course.recorded(obj, link, side)
            has_left |= any(state.is_through for _, state in found[modifier])
    return found


class PassingCourse(_OfPassingObject):
    name = "passing_course"
    is_slow = True

    def signature(self, obj: Object) -> object:
        return list(_courses(obj).values())

    def sources(self, obj: Object) -> Iterable[ID | None]:
        return obj, *super().sources(obj)

    def build(self, obj: Object) -> None:
        for modifier, steps in _courses(obj).items():
            for field in State._fields:
                holder, path = compat.modifier_input(modifier, field)
                bpy.types.bpy_struct.driver_remove(holder, path)
                modifiers.set_inputs(modifier, {field: 0.0})
                if steps:
                    course.drive_by_course((holder, path, -1), steps, field)


class Twin(ObjectComponent):
    """A twin that is no longer needed is empty. It goes, unless the user has changed it."""

    name = "twin"
    version = 2
    order = Order.OTHER_OBJECTS
    keys = (TWIN_KEY,)
    watches_collections = True
    example = PassThrough.example.replace("target", "distant_target")

    def applies_to(self, obj: Object) -> bool:
        return TWIN_KEY in obj

    def is_wanted(self, twin: Object) -> bool:
        obj = TWIN_KEY.on(twin)
        return bool(
            obj and survey.scenes_of(obj) and _scene_elsewhere(obj) in survey.scenes_of(twin)
        )

    def build(self, twin: Object) -> None:
        for modifier in modifiers.modifiers_made(twin, TWIN_DIGEST):
            modifiers.use_group(modifier, passing_nodes.twin_group())
        self._show(twin, True)

    def mute(self, twin: Object) -> None:
        if edits.is_object_touched(twin) or len(twin.modifiers) > 1:
            self._show(twin, False)
            return
        for home in filter(is_editable, twin.users_collection):
            home.objects.unlink(twin)

    def _show(self, twin: Object, is_shown: bool) -> None:
        for modifier in modifiers.modifiers_made(twin, TWIN_DIGEST):
            modifier.show_viewport = modifier.show_render = is_shown

    def made(self, twin: Object) -> Iterable[bpy_struct]:
        return [twin]
