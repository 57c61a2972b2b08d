"""Keeps a scene's compositor in step with its screen effects."""

from typing import cast

import bpy
from bpy.types import CompositorNodeGroup, CompositorNodeTree, Material, NodeTree, Scene

from ... import compat
from ...model.effect import Target
from ..nodes import generated
from ..state.contents import VIEW_KEY
from ..state.owner import effect_of, is_editable, is_from_newer_version
from . import chain, glow, screens, stage, user_tree, windows
from .stage import Stage
from .user_tree import Path

_FED_KEY = "swirl_depth_from"
_ByPlace = dict[tuple[object, ...], Stage]  # by `stage.placed_by`


def wanted_stages(scene: Scene) -> list[Stage]:
    found = ((p, effect_of(p.obj)) for p in screens.composited(scene))
    return [
        stage.stage_of(placed, effect, scene)
        for placed, effect in found
        if effect and Target.NODES in effect.targets and len(placed.instancers) < 2
    ]


def _loose(scene: Scene) -> list[CompositorNodeGroup]:
    """The stages that the user has taken out of the add-on's node, by ungrouping it."""
    trees = (tree for top in compat.compositor_trees(scene) for tree in _own_groups(top))
    return [node for tree in trees if is_editable(tree) for node in chain.stage_nodes(tree)]


def _own_groups(tree: NodeTree) -> list[NodeTree]:
    inner = (n.node_tree for n in tree.nodes if isinstance(n, CompositorNodeGroup) and n.node_tree)
    users = (group for group in inner if not (chain.is_chain(group) or stage.is_stage(group)))
    return [tree, *(each for group in users for each in _own_groups(group))]


def refresh(scene: Scene, force: bool = False) -> None:
    """Writes nothing when all is up to date. Groups that the user has edited are replaced only by
    force."""
    if not is_editable(scene) or VIEW_KEY in scene:
        return
    windows.refresh(scene)
    present, paths, loose = has_effects(scene), user_tree.paths(scene), _loose(scene)
    if not (present or paths or loose):
        return
    wanted: _ByPlace = {(s.placed.obj, s.placed.outermost): s for s in wanted_stages(scene)}
    for node in loose:
        _refresh_loose(node, wanted, scene)
    if not present:
        _leave(scene)
    elif paths or (
        (wanted or _glowing(scene)) and all(map(is_editable, compat.compositor_trees(scene)[:1]))
    ):
        paths = paths or [[insert(scene)]]
        first = next(filter(user_tree.reaches_output, paths), paths[0]) if paths[1:] else paths[0]
        if may_edit(first):
            _refresh_chain(scene, first, list(wanted.values()), force)


def has_effects(scene: Scene) -> bool:
    return bool(screens.in_scene(scene) or glow.glowing_in(scene))


def _glowing(scene: Scene) -> list[Material]:
    is_loose = any(glow.is_glow(node.node_tree) for node in _loose(scene))
    return [] if is_loose else glow.glowing_in(scene)


def may_edit(path: Path) -> bool:
    return all(is_editable(node.id_data) for node in path) and chain.is_ours(path[-1].node_tree)


def _refresh_loose(node: CompositorNodeGroup, wanted: _ByPlace, scene: Scene) -> None:
    group = node.node_tree
    own = wanted.pop(placed_by := stage.placed_by(group), None)
    if None in placed_by:
        user_tree.remove(node)
    elif own and not (stage.is_current(group, own) or generated.edited_in(group)):
        node.node_tree = cast(CompositorNodeTree, stage.build(own, scene))


def insert(scene: Scene) -> CompositorNodeGroup:
    tree = user_tree.own_tree(scene, user_tree.editable_tree(scene))
    user_tree.output_of(tree)
    node = cast(CompositorNodeGroup, tree.nodes.new("CompositorNodeGroup"))
    node.node_tree, node.label = chain.new(), "Swirl FX"
    user_tree.insert_early(tree, node)
    return node


def _leave(scene: Scene) -> None:
    while path := next(filter(may_edit, user_tree.paths(scene)), None):
        top = cast(NodeTree, path[0].id_data)
        sharers = (s for s in bpy.data.scenes if s != scene and top in compat.compositor_trees(s))
        if path[1:] or any(map(has_effects, sharers)):
            path = user_tree.own_path(scene, path)
        top = cast(NodeTree, path[0].id_data)
        user_tree.remove(path[-1])
        user_tree.undo(scene, top)


def is_current(group: NodeTree, stages: list[Stage], scene: Scene) -> bool:
    known = [node.node_tree for node in chain.stage_nodes(group) if not _is_foreign(node.node_tree)]
    if (glowing := _glowing(scene)) and not (known and glow.is_current(known.pop(), glowing)):
        return False
    is_filled = chain.holds(group, [node.node_tree for node in chain.stage_nodes(group)])
    return is_filled and len(known) == len(stages) and all(map(stage.is_current, known, stages))


def _is_foreign(group: NodeTree) -> bool:
    """It cannot be built again, so it stays for as long as its Empty does."""
    empty = cast(bpy.types.Object, next(iter(stage.placed_by(group)), None))
    return bool(is_from_newer_version(empty) and empty.users)


def _refresh_chain(scene: Scene, path: Path, stages: list[Stage], force: bool) -> None:
    if any(each.uses_depth for each in stages):
        feed_depth(scene, path)
    group = path[-1].node_tree
    if not force and (is_current(group, stages, scene) or generated.edited_in(group)):
        return
    group = user_tree.own_path(scene, path)[-1].node_tree
    had = [node.node_tree for node in chain.stage_nodes(group)]
    built = [
        next((old for old in had if not force and stage.is_current(old, each)), None)
        or stage.build(each, scene)
        for each in stages
    ]
    if glowing := _glowing(scene):
        built.append(glow.build(glowing))
    chain.fill(group, [*filter(_is_foreign, had), *built])


def feed_depth(scene: Scene, path: Path, force: bool = False) -> None:
    """From the layers that feed the image, whenever those change. The user's own links stay."""
    node, tree = path[-1], cast(NodeTree, path[-1].id_data)
    renders = user_tree.renders_feeding(path)
    layers = {user_tree.layer_of(render, scene): render for render in renders}
    summary = " ".join(sorted(map(repr, layers)))
    if node.get(_FED_KEY) == summary and not force:
        return
    node[_FED_KEY], links = summary, [link for socket in node.inputs[1:] for link in socket.links]
    for layer in layers:
        user_tree.enable_depth(layer)
    is_within_reach = all(render.id_data == tree for render in renders)
    if is_within_reach and all(link.from_node.type == "R_LAYERS" for link in links):
        for link in links:
            tree.links.remove(link)
        for number in range(chain.depth_count(node.node_tree), len(layers)):
            stage.add_depth_socket(node.node_tree, f"Depth {number + 1}")
        for render, socket in zip(layers.values(), node.inputs[1:], strict=False):
            source = render if render.type == "R_LAYERS" else user_tree.render_layers(tree)
            if depth := source.outputs.get("Depth"):
                tree.links.new(depth, socket)
        user_tree.release_depth()


def without_drivers(group: NodeTree) -> NodeTree | None:
    """One of the chain's stages whose drivers the user has cleared."""
    stages = (node.node_tree for node in chain.stage_nodes(group))
    return next(
        (each for each in stages if not (each.animation_data and each.animation_data.drivers)), None
    )
