"""The differences between Blender versions, and between the application and the bpy module."""

from typing import Any, cast

import bpy
from bpy.types import (
    Action,
    ActionSlot,
    ImageFormatSettings,
    Material,
    NodeTree,
    Object,
    Scene,
    World,
)
from bpy_extras import anim_utils

IS_5 = bpy.app.version >= (5, 0)
Curves = Any  # a channel bag's F-curves, whose class differs between versions, or none
RenderLayers = bpy.types.CompositorNodeRLayers
EEVEE = "BLENDER_EEVEE" if IS_5 else "BLENDER_EEVEE_NEXT"


def expose_bundled_modules() -> None:
    """The bpy module keeps OpenImageIO off the path until asked."""
    if not bpy.app.binary_path:
        bpy.utils.expose_bundled_modules()


def start_gpu() -> None:
    """Brings the gpu module up in background mode. Without a driver this kills the process."""
    import bpy
    import gpu

    if hasattr(gpu, "init"):
        gpu.init()
        return
    # Before 5.2 only a render does it.
    had_result = any(image.type == "RENDER_RESULT" for image in bpy.data.images)
    scene = bpy.data.scenes.new("Swirl FX")
    lens = bpy.data.cameras.new("Swirl FX")
    scene.camera = camera = bpy.data.objects.new("Swirl FX", lens)
    scene.render.engine = "BLENDER_WORKBENCH"
    scene.render.resolution_x = scene.render.resolution_y = 4
    scene.display.render_aa = "OFF"
    bpy.ops.render.render(scene=scene.name)
    results = [i for i in bpy.data.images if i.type == "RENDER_RESULT" and not had_result]
    bpy.data.batch_remove([scene, camera, lens, *results])


def node_tree_of(material: Material | World) -> NodeTree:
    if not IS_5:
        material.use_nodes = True
    return material.node_tree


def slot_curves(action: Action | None, slot: ActionSlot | None) -> Curves:
    bag = action and slot and anim_utils.action_get_channelbag_for_slot(action, slot)
    return bag.fcurves if bag else ()


def action_curves(block: Material | Object | Scene) -> Curves:
    """The F-curves of the action that animates `block`; empty if there is none."""
    data = block.animation_data
    return slot_curves(data.action, data.action_slot) if data else ()


def compositor_tree(scene: Scene) -> NodeTree:
    """The first node tree that a render passes through, or None."""
    if hasattr(scene, "compositor_effects"):
        stack = (entry.node_group for entry in scene.compositor_effects if entry.enable_for_render)
        return next(filter(None, stack), None)
    if IS_5:
        return scene.compositing_node_group
    return scene.node_tree if scene.use_nodes else None


def new_compositor_tree(scene: Scene) -> NodeTree:
    if not IS_5:
        # Nodes that the user had switched off must not come back on with ours.
        switched_off = scene.node_tree is not None
        scene.use_nodes = True
        for node in scene.node_tree.nodes if switched_off else ():
            node.mute = node.bl_idname not in ("CompositorNodeRLayers", "CompositorNodeComposite")
        return scene.node_tree
    tree = bpy.data.node_groups.new("Compositor Nodes", "CompositorNodeTree")
    cast(RenderLayers, tree.nodes.new("CompositorNodeRLayers")).scene = scene
    if hasattr(scene, "compositor_effects"):
        scene.compositor_effects.new("Swirl FX").node_group = tree
    else:
        scene.compositing_node_group = tree
    return tree


def own_compositor_tree(scene: Scene) -> NodeTree:
    """Gives the scene a copy of the tree that it shares, which only Blender 5 allows."""
    shared = compositor_tree(scene)
    tree = shared.copy()
    for node in tree.nodes:
        if isinstance(node, RenderLayers) and compositor_tree(node.scene or scene) == shared:
            node.scene, node.layer = scene, node.layer
    if hasattr(scene, "compositor_effects"):
        next(e for e in scene.compositor_effects if e.node_group == shared).node_group = tree
    else:
        scene.compositing_node_group = tree
    return tree


def save_as_multilayer_exr(image_settings: ImageFormatSettings) -> None:
    if IS_5:
        image_settings.media_type = "MULTI_LAYER_IMAGE"
    image_settings.file_format = "OPEN_EXR_MULTILAYER"
    image_settings.color_depth, image_settings.exr_codec = "32", "NONE"


def choose(node: bpy.types.Node, menu: str, item: str, before_5: str) -> None:
    """Sets a compositor node's menu, which is a socket in Blender 5 and a property before."""
    if IS_5:
        node.inputs[menu].default_value = item
    else:
        setattr(node, before_5, item.upper().replace(" ", "_"))
