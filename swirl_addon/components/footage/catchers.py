"""The objects that stand for the filmed floor and walls: the scene's shadow catchers.

Each is a holdout in EEVEE, which has no catchers. It is one in Cycles too while nothing casts a
shadow, since a catcher takes long to render and adds grain to the plate.
"""

from collections.abc import Iterable

import bpy
import numpy as np
from bpy.types import ID, Material, Object, Scene
from mathutils import Vector

from ...activity import ACTIVITY
from ...scene import motion
from ...scene.animation.drivers import drive, driver_of
from ...scene.bodies.keys import is_solid
from ...scene.component import Order, SceneComponent
from ...scene.compositor.view import IS_CYCLES
from ...scene.nodes.builder import NodeBuilder
from ...scene.nodes.materials import HELPER_KEY, helper_material
from ...scene.state.contents import instanced_collection
from ...scene.state.owner import FORMAT_KEY, is_editable
from ...scene.state.plates import plate_of
from ...scene.state.schema import Key
from .wiring import Footage

HELD_OUT_KEY = Key("held_out", bool)  # The add-on drives this object's Holdout.
LET_THROUGH = 0.002
_FLOOR_KEY = Key("is_plate_floor", bool)
_GROUND = "is_ground"  # With this on an object, Setup Tracking Scene adds no floor of its own.
_MADE_CATCHER_KEY = Key("made_catcher", bool)  # This is on a ground of the user's own.
# The floor is a millimeter low, since Cycles renders two faces in one plane black.
_CORNERS = [(x, y, -(2**-10)) for x, y in ((-50, -50), (50, -50), (50, 50), (-50, 50))]
_LEAST_GROUND, _LEVEL = 4.0, 0.02  # A ground is so many meters wide, and so near to height 0.


def catchers_in(scene: Scene) -> list[Object]:
    return [obj for obj in scene.objects if obj.is_shadow_catcher and is_solid(obj)]


def _is_ground(obj: Object) -> bool:
    corners = np.array([obj.matrix_world @ Vector(corner) for corner in obj.bound_box])
    is_wide = np.ptp(corners[:, :2], axis=0).min() >= _LEAST_GROUND
    is_shown = is_solid(obj) and not obj.hide_render and obj.visible_get()
    return bool(is_wide and abs(corners[:, 2].max()) < _LEVEL and is_shown and is_editable(obj))


def add_floor(scene: Scene) -> None:
    """A ground of the user's own would hide the filmed floor, so it becomes the catcher."""
    bpy.context.evaluated_depsgraph_get()
    if grounds := [obj for obj in scene.objects if _is_ground(obj)]:
        for obj in grounds:
            obj.is_shadow_catcher, obj[_MADE_CATCHER_KEY] = True, True
            ACTIVITY.tell(f"{obj.name!r} is now a shadow catcher, so that the filmed floor shows")
        return
    mesh = bpy.data.meshes.new("Floor Catcher")
    mesh.from_pydata(_CORNERS, [], [range(4)])
    floor = bpy.data.objects.new(mesh.name, mesh)
    floor.is_shadow_catcher, floor.display_type = True, "WIRE"
    floor[_GROUND], floor[_FLOOR_KEY] = True, True
    scene.collection.objects.link(floor)


def remove_floor(scene: Scene) -> None:
    """Takes the floor out of the scene, unless the user has changed it."""
    for obj in filter(is_editable, scene.objects):
        if obj.pop(_MADE_CATCHER_KEY, False):
            obj.is_shadow_catcher = False
    for floor in [obj for obj in scene.collection.objects if _FLOOR_KEY in obj]:
        corners = [vertex.co[:] for vertex in floor.data.vertices]
        has_additions = floor.modifiers or floor.children or floor.parent
        is_plain = _has_only_our_material(floor) and not has_additions
        is_still = floor.matrix_basis.is_identity and not motion.is_animated(floor)
        if is_plain and is_still and corners == _CORNERS:
            scene.collection.objects.unlink(floor)
            if not floor.users:
                bpy.data.batch_remove([floor, floor.data] if floor.data.users == 1 else [floor])


def _new_material() -> Material:
    """Cycles writes a holdout to its passes only if that lets a little through. With this material
    a catcher needs no shell from `holdouts.py`, and so takes half as long to render."""
    material = helper_material("Catcher")
    material.diffuse_color = (0.8, 0.8, 0.8, 1.0)
    nodes = NodeBuilder(material.node_tree)
    solid, clear = nodes.one("ShaderNodeBsdfDiffuse"), nodes.one("ShaderNodeBsdfTransparent")
    nodes.add("ShaderNodeOutputMaterial", [solid], target="EEVEE")
    mixed = nodes.one("ShaderNodeMixShader", LET_THROUGH, solid, clear)
    nodes.add("ShaderNodeOutputMaterial", [mixed], target="CYCLES")
    nodes.arrange()
    return material


def _has_only_our_material(obj: Object) -> bool:
    return all(slot.material and HELPER_KEY in slot.material for slot in obj.material_slots)


def _casts_shadows(obj: Object) -> bool:
    is_filmed = obj.is_shadow_catcher or obj.is_holdout or FORMAT_KEY in obj
    has_faces = is_solid(obj) or obj.type in ("VOLUME", "CURVES") or instanced_collection(obj)
    return bool(has_faces and obj.visible_shadow and not is_filmed)


def holds_out_in_cycles(scene: Scene) -> bool:
    return not any(map(_casts_shadows, scene.objects))


def _finish() -> None:
    """Frees the objects that are no longer catchers over a plate."""
    used = {obj for scene in bpy.data.scenes if plate_of(scene) for obj in catchers_in(scene)}
    for obj in bpy.data.objects:
        if HELD_OUT_KEY in obj and obj not in used and is_editable(obj):
            del obj[HELD_OUT_KEY]
            obj.driver_remove("is_holdout")
            obj.is_holdout = False
            if obj.type == "MESH" and is_editable(obj.data) and _has_only_our_material(obj):
                obj.data.materials.clear()
    # A ray cast at an object whose drivers have changed crashes Blender until it is evaluated.
    bpy.context.evaluated_depsgraph_get()


class Catchers(SceneComponent):
    name = "catchers"
    order = Order.OTHER_OBJECTS
    keys = (HELD_OUT_KEY, _FLOOR_KEY, _MADE_CATCHER_KEY)
    is_slow = True
    example = Footage.example

    def is_wanted(self, scene: Scene) -> bool:
        return plate_of(scene) is not None

    def signature(self, scene: Scene) -> object:
        return catchers_in(scene), holds_out_in_cycles(scene)

    def sources(self, scene: Scene) -> Iterable[ID]:
        return (scene, *catchers_in(scene)) if self.is_wanted(scene) else ()

    def build(self, scene: Scene) -> None:
        in_cycles = holds_out_in_cycles(scene)
        for obj in filter(is_editable, catchers_in(scene)):
            is_free = not (obj.is_holdout or driver_of(obj, "is_holdout"))
            if is_free or (HELD_OUT_KEY in obj and driver_of(obj, "is_holdout")):
                obj[HELD_OUT_KEY] = True
                is_bare = obj.type == "MESH" and not (obj.material_slots or obj.modifiers)
                if is_bare and obj.data.users == 1 and is_editable(obj.data):
                    obj.data.materials.append(_new_material())
                drive(obj, "is_holdout", "1" if in_cycles else "not cycles", cycles=IS_CYCLES)
        _finish()

    def mute(self, scene: Scene) -> None:
        _finish()
