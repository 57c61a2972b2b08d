"""Keeps a scene's compositor in step with its screen effects."""

from typing import cast

import bpy
from bpy.types import NodeTree, Scene

from ... import compat
from ...model.effect import Target, uses_depth
from ..nodes import groups
from ..state import images
from ..state.owner import FORMAT, FORMAT_KEY, is_editable, is_from_newer_version, read
from . import cameras, chain, screens, sky, user_tree
from .chain import Link

_NAME = ".Swirl FX Screen Effects"
_CHAIN_KEY = "swirl_chain"


def _links(scene: Scene) -> list[Link]:
    found = []
    for owner, effect in screens.in_render(scene):
        if Target.NODES not in effect.targets:
            continue
        sky.refresh(owner, effect, scene)
        values, _ = read(owner, effect)
        options = effect.chosen(values)
        found.append(Link(owner, effect, options, images.shown(owner), uses_depth(values)))
    return found


def _signature(links: list[Link], scene: Scene) -> str:
    """Changes when the chain must be built again."""
    effects = [
        (
            link.owner.name_full,
            link.effect.digest,
            link.options,
            [i.name for i in link.images.values()],
        )
        for link in links
    ]
    shots = [(frame, camera.name_full, camera.data.name) for frame, camera in cameras.cuts(scene)]
    return repr((effects, shots))


def _has_lost_a_target(group: NodeTree) -> bool:
    """As when an object is deleted and another takes its name."""
    curves = group.animation_data.drivers if group.animation_data else ()
    variables = (v for curve in curves for v in curve.driver.variables if v.name in ("exists", "z"))
    return any(variable.targets[0].id is None for variable in variables)


def node_in(tree: NodeTree | None) -> bpy.types.CompositorNodeGroup:
    groups = (
        node
        for node in (tree.nodes if tree else ())
        if isinstance(node, bpy.types.CompositorNodeGroup) and node.node_tree
    )
    return next((node for node in groups if _CHAIN_KEY in node.node_tree), None)


def refresh(scene: Scene) -> None:
    """Writes nothing when all is up to date."""
    tree = compat.compositor_tree(scene)
    node, links = node_in(tree), _links(scene)
    if not (node or links) or not is_editable(scene) or (tree and not is_editable(tree)):
        return
    signature = _signature(links, scene)
    if node and node.node_tree[_CHAIN_KEY] == signature and not _has_lost_a_target(node.node_tree):
        return
    if any(map(is_from_newer_version, scene.objects)):  # a rebuild would drop that effect
        return
    if tree and len(user_tree.scenes_using(tree)) > 1:
        tree = compat.own_compositor_tree(scene)
        node = node_in(tree)
    old = node and node.node_tree
    if links:
        _put_in(scene, node, links).node_tree[_CHAIN_KEY] = signature
    else:
        user_tree.remove(tree, node)
    if old and old.users == 0:
        bpy.data.node_groups.remove(old)
        if links:
            node.node_tree.name = _NAME
    groups.remove_unused()
    images.remove_unused()


def _put_in(
    scene: Scene, node: bpy.types.CompositorNodeGroup, links: list[Link]
) -> bpy.types.CompositorNodeGroup:
    tree = user_tree.editable_tree(scene)
    group = cast(bpy.types.CompositorNodeTree, chain.build(_NAME, links, scene))
    group[FORMAT_KEY] = FORMAT
    if node is None:
        node = cast(bpy.types.CompositorNodeGroup, tree.nodes.new("CompositorNodeGroup"))
        node.node_tree, node.label = group, "Swirl FX"
        user_tree.insert_early(tree, node)
    node.node_tree = group
    if any(link.uses_depth for link in links) and not node.inputs["Depth"].is_linked:
        layers = user_tree.render_layers(tree)
        source = cast(compat.RenderLayers, layers)
        (source.scene or scene).view_layers[source.layer or 0].use_pass_z = True
        tree.links.new(layers.outputs["Depth"], node.inputs["Depth"])
    return node


def warnings(scene: Scene) -> list[str]:
    """Why a render would differ from the viewport."""
    tree, render = compat.compositor_tree(scene), scene.render
    node = node_in(tree)
    checks = (
        (not cameras.is_camera(scene.camera), "The scene has no camera"),
        (not render.use_compositing, "Compositing is off in Output Properties > Post Processing"),
        (node and node.mute, "The Swirl FX node is muted in the compositor"),
        (tree and not is_editable(tree), "The scene's compositor is linked from another file"),
        (render.use_border and render.use_crop_to_border, "Crop to Render Region is on"),
        (
            cameras.is_camera(scene.camera) and scene.camera.data.type not in ("PERSP", "ORTHO"),
            "The camera is panoramic",
        ),
    )
    return [
        f"{cause}, so the render will not show this effect rightly" for bad, cause in checks if bad
    ]
