"""The differences between Blender versions, and between the application and the bpy module."""

import atexit
import typing
from contextlib import suppress
from typing import Any, NamedTuple, cast

import bpy
from bpy.types import (
    Action,
    ActionSlot,
    Material,
    NodesModifier,
    NodeTree,
    NodeTreeInterfaceSocket,
    Scene,
    World,
)

IS_5 = bpy.app.version >= (5, 0)
EEVEE_HAS_PANORAMAS = bpy.app.version >= (5, 3)
# These outputs of a Render Layers node have other names before Blender 5.
PASS_NAMES = {} if IS_5 else {"Transparent": "Transp"}
Curves = Any  # a channel bag's F-curves, whose class differs between versions, or none
RenderLayers = bpy.types.CompositorNodeRLayers
EEVEE = "BLENDER_EEVEE" if IS_5 else "BLENDER_EEVEE_NEXT"

# The bpy module of 4.5 hangs at exit unless Python frees it. The caches of `typing` outlive it, and
# lead to it through the add-on's generic classes.
if not (IS_5 or bpy.app.binary_path):
    for clear_cache in vars(typing)["_cleanups"]:
        atexit.register(clear_cache)


def expose_bundled_modules() -> None:
    """The bpy module keeps OpenImageIO off the path until asked."""
    if not bpy.app.binary_path:
        bpy.utils.expose_bundled_modules()


def node_tree_of(material: Material | World) -> NodeTree:
    if not IS_5:
        material.use_nodes = True
    assert material.node_tree is not None
    return material.node_tree


def fill_in_view_layers() -> None:
    """Call this after linking an object or adding a scene in a handler.

    Blender brings view layers up to date lazily, and does not do so between a handler and the
    evaluation that follows it. It then crashes on a scene that the compositor reads.
    """
    for scene in bpy.data.scenes:
        for layer in scene.view_layers:
            _ = layer.objects.active


def render(scene: Scene, write_still: bool = False, animation: bool = False) -> None:
    """Renders a scene that is not the current one, whose view layers Blender would leave stale."""
    fill_in_view_layers()
    bpy.ops.render.render(scene=scene.name, write_still=write_still, animation=animation)


def slot_curves(action: Action | None, slot: ActionSlot | None) -> Curves:
    from bpy_extras import anim_utils

    bag = action and slot and anim_utils.action_get_channelbag_for_slot(action, slot)
    return bag.fcurves if bag else ()


def action_curves(block: bpy.types.ID) -> Curves:
    """The F-curves of the action that animates `block`; empty if there is none."""
    data = getattr(block, "animation_data", None)
    return slot_curves(data.action, data.action_slot) if data else ()


def compositor_trees(scene: Scene) -> list[NodeTree]:
    """Those that a render passes through come first, in its order."""
    if hasattr(scene, "compositor_effects"):
        stack = sorted(scene.compositor_effects, key=lambda entry: not entry.enable_for_render)
        return [entry.node_group for entry in stack if entry.node_group]
    return list(filter(None, [scene.compositing_node_group if IS_5 else scene.node_tree]))


def compositor_runs(scene: Scene, tree: NodeTree) -> bool:
    if hasattr(scene, "compositor_effects"):
        return any(e.enable_for_render and e.node_group == tree for e in scene.compositor_effects)
    return IS_5 or scene.use_nodes


def switch_compositor_on(scene: Scene, tree: NodeTree) -> None:
    for entry in getattr(scene, "compositor_effects", ()):
        entry.enable_for_render |= entry.node_group == tree
    if not IS_5:
        scene.use_nodes = True


def new_compositor_tree(scene: Scene) -> NodeTree:
    if not IS_5:
        scene.use_nodes = True
        return scene.node_tree
    tree = bpy.data.node_groups.new("Compositor Nodes", "CompositorNodeTree")
    cast(RenderLayers, tree.nodes.new("CompositorNodeRLayers")).scene = scene
    if hasattr(scene, "compositor_effects"):
        scene.compositor_effects.new("Swirl FX").node_group = tree
    else:
        scene.compositing_node_group = tree
    return tree


def choose(node: bpy.types.Node, menu: str, item: str, before_5: str) -> None:
    """Sets a compositor node's menu, which is a socket in Blender 5 and a property before."""
    if IS_5:
        node.inputs[menu].default_value = item
    else:
        setattr(node, before_5, item.upper().replace(" ", "_"))


def replace_compositor_tree(scene: Scene, old: NodeTree, new: NodeTree | None) -> None:
    """Before Blender 5 a scene's tree is part of it, and can only be switched off."""
    if hasattr(scene, "compositor_effects"):
        entry = next(entry for entry in scene.compositor_effects if entry.node_group == old)
        entry.node_group = new
        if new is None:
            scene.compositor_effects.remove(entry)
    elif IS_5:
        scene.compositing_node_group = new
    else:
        scene.use_nodes = False


class StripTimes(NamedTuple):
    left: int
    right: int
    content_start: int
    content_end: int
    trimmed: int  # This many frames are cut from the start of its content.


def strip_times(strip: Any) -> StripTimes:
    if hasattr(strip, "left_handle"):
        left, right, start = strip.left_handle, strip.right_handle, int(strip.content_start)
        return StripTimes(left, right, start, strip.content_end, strip.content_trim_start)
    left, right, start = strip.frame_final_start, strip.frame_final_end, int(strip.frame_start)
    return StripTimes(
        left, right, start, start + strip.frame_duration, strip.animation_offset_start
    )


def modifier_input(modifier: NodesModifier, name: str) -> tuple[Any, str]:
    """What holds the value of a geometry nodes modifier's input, and its path there."""
    assert modifier.node_group is not None
    identifier = cast(
        NodeTreeInterfaceSocket, modifier.node_group.interface.items_tree[name]
    ).identifier
    if hasattr(modifier, "properties"):
        return modifier.properties.path_resolve(f"inputs.{identifier}"), "value"
    return modifier, f'["{identifier}"]'


def path_from_id(holder: bpy.types.bpy_struct, path: str) -> str:
    """Gives a property's path from its data-block, as an F-curve has it."""
    if isinstance(holder, bpy.types.ID):
        return path
    return holder.path_from_id() + ("" if path.startswith("[") else ".") + path


def get_modifier_input(modifier: NodesModifier, name: str) -> Any:
    holder, path = modifier_input(modifier, name)
    return holder.path_resolve(path)


def set_modifier_input(modifier: NodesModifier, name: str, value: object) -> None:
    holder, path = modifier_input(modifier, name)
    if holder == modifier:
        modifier[path[2:-2]] = value
    else:
        setattr(holder, path, value)


def remove_modifier(modifier: Any) -> None:
    """Blender 5.2 goes on counting it as a user of what its inputs held."""
    items = (
        modifier.node_group.interface.items_tree if getattr(modifier, "node_group", None) else ()
    )
    for item in items:
        if getattr(item, "socket_type", "") in ("NodeSocketObject", "NodeSocketMaterial"):
            set_modifier_input(modifier, item.name, None)
    modifier.id_data.modifiers.remove(modifier)


def sample_as_light(material: Material, is_sampled: bool) -> None:
    """Cycles is an add-on, and may be off."""
    if settings := getattr(material, "cycles", None):
        settings.emission_sampling = "FRONT_BACK" if is_sampled else "NONE"


def working_space() -> str:
    """Names the scene's linear color space, as a Convert Colorspace node wants it."""
    return "scene_linear" if IS_5 else "Linear Rec.709"


def use_standard_view(scene: Scene) -> None:
    """Configurations name it differently, and cannot be asked, only tried."""
    for name in ("Standard", "Un-tone-mapped"):
        with suppress(TypeError):
            scene.view_settings.view_transform, scene.view_settings.look = cast(Any, (name, "None"))
            return
