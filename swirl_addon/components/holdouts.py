"""Gives holdouts a depth in Cycles, which leaves them out of its passes.

One hidden object has a shell just in front of each. The shell is a holdout that lets a little
through, so Cycles writes it to the passes, and the picture stays as it was.
"""

from collections.abc import Iterable
from functools import partial

import bpy
from bpy.types import ID, Material, NodeTree, Object, Scene

from ..scene.animation.drivers import Variable, drive
from ..scene.bodies.keys import is_solid
from ..scene.component import Order, SceneComponent
from ..scene.compositor import screens
from ..scene.compositor.view import IS_CYCLES
from ..scene.nodes import generated, modifiers
from ..scene.nodes.builder import NodeBuilder, declare_sockets, upstream
from ..scene.nodes.materials import helper_material
from ..scene.state import survey
from ..scene.state.contents import Placed, instanced_collection
from ..scene.state.owner import FORMAT, FORMAT_KEY, materials_of
from ..scene.state.plates import plate_of
from ..scene.state.schema import Key
from .compositor_node import wanted_stages
from .footage import catchers

_SHELL_KEY = Key("holdout_shell", Object)  # This is on the scene.
_NEARER = 5e-4  # The shell is this fraction of the way to the camera.


@survey.remembered
def _shaders(material: Material | None) -> list[bpy.types.Node]:
    output = material and material.node_tree and material.node_tree.get_output_node("CYCLES")
    return list(upstream(output.inputs[0])) if output else []


def _has_holes(material: Material | None) -> bool:
    for node in _shaders(material):
        alpha = node.inputs.get("Alpha")
        if node.type == "BSDF_TRANSPARENT" or (
            alpha and (alpha.is_linked or alpha.default_value < 1)
        ):
            return True
    return False


def _is_held_out(obj: Object, scene: Scene, with_catchers: bool) -> bool:
    materials = list(materials_of(obj))
    if catchers.HELD_OUT_KEY in obj:
        return with_catchers and not any(map(_has_holes, materials))
    by_shader = materials and all([n.type for n in _shaders(m)] == ["HOLDOUT"] for m in materials)
    layers = [layer for layer in scene.view_layers if layer.use]
    is_held = obj.is_holdout or by_shader or all(obj.holdout_get(view_layer=v) for v in layers)
    if not (is_held and obj.visible_camera) or any(map(_has_holes, materials)):
        return False
    # The shell is in every view layer, so it must not hide what one of them shows.
    return all(
        obj.name in layer.objects and not obj.indirect_only_get(view_layer=layer)
        for layer in layers
    )


@survey.remembered
def _holdouts(scene: Scene) -> list[Object]:
    if not (plate_of(scene) or any(each.uses_depth for each in wanted_stages(scene))):
        return []
    with_catchers = bool(plate_of(scene)) and catchers.holds_out_in_cycles(scene)
    solids = (
        o for o in scene.objects if (is_solid(o) or instanced_collection(o)) and FORMAT_KEY not in o
    )
    found = [Placed(obj) for obj in solids if _is_held_out(obj, scene, with_catchers)]
    return [placed.obj for placed in screens.rendered(found, scene)]


def _new_material() -> Material:
    material = helper_material(".Holdout Shell")
    nodes = NodeBuilder(material.node_tree)
    shaders = nodes.one("ShaderNodeHoldout"), nodes.one("ShaderNodeBsdfTransparent")
    nodes.add(
        "ShaderNodeOutputMaterial",
        [nodes.one("ShaderNodeMixShader", catchers.LET_THROUGH, *shaders)],
    )
    nodes.arrange()
    return material


def _fill(holdouts: list[Object], group: NodeTree) -> None:
    declare_sockets(group, {"Geometry": "Geometry"}, {})
    nodes, shells = NodeBuilder(group), []
    for obj in holdouts:
        info = nodes.add("GeometryNodeObjectInfo", [obj], transform_space="RELATIVE")
        switch = nodes.add(
            "GeometryNodeSwitch", [None, info.outputs["Geometry"]], input_type="GEOMETRY"
        )
        drive(switch.inputs[0], "default_value", "a", a=Variable(obj, "hide_render"))
        shells.append(switch.outputs[0])
    whole = nodes.one("GeometryNodeRealizeInstances", nodes.join(*shells))
    mesh = nodes.one("GeometryNodeSeparateComponents", whole)
    camera = nodes.one("GeometryNodeInputActiveCamera")
    eye = nodes.add("GeometryNodeObjectInfo", [camera], transform_space="RELATIVE")
    place = nodes.mix(
        nodes.one("GeometryNodeInputPosition"), eye.outputs["Location"], _NEARER, True
    )
    moved = nodes.one("GeometryNodeSetPosition", mesh, None, place)
    nodes.add(
        "NodeGroupOutput", [nodes.one("GeometryNodeSetMaterial", moved, None, _new_material())]
    )


def _new_shell(scene: Scene) -> Object:
    shell = bpy.data.objects.new("Holdout Depth", bpy.data.meshes.new("Holdout Depth"))
    shell[FORMAT_KEY] = shell.data[FORMAT_KEY] = FORMAT
    shell.hide_select = shell.hide_viewport = True
    for ray in ("shadow", "diffuse", "glossy", "transmission", "volume_scatter"):
        setattr(shell, f"visible_{ray}", False)
    drive(shell, "hide_render", "not cycles", cycles=IS_CYCLES)
    scene.collection.objects.link(shell)
    return shell


def _drop_shell(scene: Scene) -> None:
    shell = _SHELL_KEY.on(scene)
    if shell and scene.collection.objects.get(shell.name) == shell:
        scene.collection.objects.unlink(shell)
    scene.pop(_SHELL_KEY, None)


class Holdouts(SceneComponent):
    name = "holdouts"
    order = Order.SETTINGS
    keys = (_SHELL_KEY,)
    is_slow = True
    example = "prop.is_holdout = True; api.add_effect('black_hole')"

    def is_wanted(self, scene: Scene) -> bool:
        return bool(survey.is_users_scene(scene) and _holdouts(scene))

    def signature(self, scene: Scene) -> object:
        shell = _SHELL_KEY.on(scene)
        return scene, _holdouts(scene), shell and shell.name in scene.objects

    def sources(self, scene: Scene) -> Iterable[ID | str]:
        return (scene, "catchers", *_holdouts(scene)) if wanted_stages(scene) else ()

    def build(self, scene: Scene) -> None:
        _drop_shell(scene)
        shell = scene[_SHELL_KEY] = _new_shell(scene)
        fill = partial(_fill, _holdouts(scene))
        group = generated.new_group("Holdout Depth", "GeometryNodeTree", "holdouts", fill)
        modifiers.new_modifier(shell, "Holdout Depth", group)

    def mute(self, scene: Scene) -> None:
        _drop_shell(scene)
