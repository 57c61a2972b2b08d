"""The Swirl FX node in a scene's compositor, which runs the stages that other components want."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import cast

import bpy
from bpy.types import ID, CompositorNodeGroup, CompositorNodeTree, NodeTree, Scene, bpy_struct

from .. import compat
from ..scene import sync
from ..scene.animation.drivers import drivers_of, has_lost_targets
from ..scene.component import KeptEdit, Order, Problem, SceneComponent, Stage, components, setting
from ..scene.compositor import chain, screens, stage, user_tree
from ..scene.compositor.user_tree import Path
from ..scene.nodes import edits, generated
from ..scene.nodes.builder import group_of
from ..scene.state import survey
from ..scene.state.contents import effects_in
from ..scene.state.owner import DIGEST_KEY, is_editable, is_from_newer_version
from ..scene.state.schema import Key

_FED_KEY = Key("depth_from", str)  # This names the view layers whose depth the node was given.


@survey.remembered
def wanted_stages(scene: Scene) -> list[Stage]:
    found = [each for component in components() for each in component.stages(scene)]
    return sorted(found, key=lambda each: each.rank)


def _needs_node(scene: Scene) -> bool:
    """Tells whether the scene needs the add-on's compositor node. A screen effect that is only
    hidden keeps the node in its place."""
    return bool(screens.in_scene(scene) or wanted_stages(scene))


def _loose_nodes(scene: Scene) -> list[CompositorNodeGroup]:
    """Finds the stages that the user has taken out of the add-on's node, by ungrouping it."""
    trees = (tree for top in compat.compositor_trees(scene) for tree in _own_groups(top))
    return [node for tree in trees if is_editable(tree) for node in chain.stage_nodes(tree)]


def _chained_stages(scene: Scene) -> list[Stage]:
    loose = [group_of(node) for node in _loose_nodes(scene)]
    return [each for each in wanted_stages(scene) if not any(map(each.is_same, loose))]


def may_edit(path: Path) -> bool:
    return all(is_editable(node.id_data) for node in path) and chain.is_ours(group_of(path[-1]))


def _main_path(scene: Scene) -> Path | None:
    """Gives the way to the copy of the node that the render passes through."""
    paths = user_tree.paths(scene)
    if len(paths) > 1:
        return next(filter(user_tree.reaches_output, paths), paths[0])
    return paths[0] if paths else None


def _is_current(group: NodeTree, wanted: Stage) -> bool:
    """Tells whether the group is up to date. Its digest alone cannot tell, since an object may be
    deleted and another take its name."""
    is_alike = group[DIGEST_KEY] == wanted.digest and wanted.is_same(group)
    return is_alike and not has_lost_targets(group)


def _is_foreign(group: NodeTree) -> bool:
    """Tells whether the group is the stage of a newer version's effect. That cannot be built again,
    so it stays for as long as its Empty does."""
    empty = cast(bpy.types.Object, next(iter(stage.placed_by(group)), None))
    return bool(is_from_newer_version(empty) and empty.users)


def _group_for(wanted: Stage, had: list[NodeTree], force: bool) -> NodeTree:
    """Keeps the group that the stage has if that is up to date, or if the user has edited it."""
    if not force:
        for group in filter(wanted.is_same, had):
            if _is_current(group, wanted) or generated.edited_in(group):
                return group
    return wanted.build()


def _holds(group: NodeTree, stages: list[Stage]) -> bool:
    groups = [group_of(node) for node in chain.stage_nodes(group)]
    known = [each for each in groups if not _is_foreign(each)]
    is_alike = len(known) == len(stages) and all(map(_is_current, known, stages))
    return is_alike and chain.holds(group, groups)


def _follow_loose(scene: Scene, force: bool) -> None:
    for node in _loose_nodes(scene):
        group = group_of(node)
        if None in stage.placed_by(group):
            user_tree.remove(node)
        elif wanted := next((each for each in wanted_stages(scene) if each.is_same(group)), None):
            node.node_tree = cast(CompositorNodeTree, _group_for(wanted, [group], force))


def _insert(scene: Scene) -> CompositorNodeGroup:
    tree = user_tree.own_tree(scene, user_tree.editable_tree(scene))
    user_tree.output_of(tree)
    node = cast(CompositorNodeGroup, tree.nodes.new("CompositorNodeGroup"))
    node.node_tree, node.label = chain.new(), "Swirl FX"
    user_tree.insert_early(tree, node)
    edits.note_as_made(node)
    return node


def _is_worth_keeping(node: CompositorNodeGroup, scene: Scene) -> bool:
    """Tells whether the node holds work of the user's. A node that was only moved is kept while the
    scene has an effect that may want it back."""
    if edits.holds_users_work(node) or user_tree.feeds_users_nodes(node):
        return True
    return bool(effects_in(scene)) and edits.is_touched(node)


def _leave(scene: Scene) -> None:
    def may_leave(path: Path) -> bool:
        return may_edit(path) and not _is_worth_keeping(path[-1], scene)

    while path := next(filter(may_leave, user_tree.paths(scene)), None):
        top = path[0].id_data
        sharers = (s for s in bpy.data.scenes if s != scene and top in compat.compositor_trees(s))
        if len(path) > 1 or any(map(_needs_node, sharers)):
            path = user_tree.own_path(scene, path)
        top = path[0].id_data
        user_tree.remove(path[-1])
        user_tree.undo(scene, top)


def _fill_chain(scene: Scene, path: Path, force: bool) -> None:
    stages = _chained_stages(scene)
    if any(each.uses_depth for each in stages):
        feed_depth(scene, path)
    if not force and _holds(group_of(path[-1]), stages):
        return
    if not force and generated.is_edited(group_of(path[-1])):
        raise KeptEdit
    had = [group_of(node) for node in chain.stage_nodes(group_of(path[-1]))]
    groups = [*filter(_is_foreign, had), *(_group_for(each, had, force) for each in stages)]
    if not chain.holds(group_of(path[-1]), groups) or force:
        chain.fill(group_of(user_tree.own_path(scene, path)[-1]), groups)


def feed_depth(scene: Scene, path: Path, force: bool = False) -> None:
    """Links the node's depth inputs to the layers that feed its image, whenever those change. The
    user's own links stay."""
    node, tree = path[-1], path[-1].id_data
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
        for number in range(chain.depth_count(group_of(node)), len(layers)):
            stage.add_depth_socket(group_of(node), f"Depth {number + 1}")
        for render, socket in zip(layers.values(), node.inputs[1:], strict=False):
            source = render if render.type == "R_LAYERS" else user_tree.render_layers(tree)
            if depth := source.outputs.get("Depth"):
                tree.links.new(depth, socket)
        user_tree.release_depth()


def _own_groups(tree: NodeTree) -> list[NodeTree]:
    inner = (n.node_tree for n in tree.nodes if isinstance(n, CompositorNodeGroup) and n.node_tree)
    users = (group for group in inner if not (chain.is_chain(group) or stage.is_stage(group)))
    return [tree, *(each for group in users for each in _own_groups(group))]


class CompositorNode(SceneComponent):
    name = "compositor_node"
    order = Order.COMPOSITOR
    keys = (_FED_KEY,)
    example = "api.add_effect('black_hole')"

    def is_wanted(self, scene: Scene) -> bool:
        return _needs_node(scene) or bool(user_tree.paths(scene) or _loose_nodes(scene))

    def signature(self, scene: Scene) -> object:
        found: list[object] = [[each.digest for each in wanted_stages(scene)], _needs_node(scene)]
        found.append(bool(effects_in(scene)))
        holders = _loose_nodes(scene)
        for path in user_tree.paths(scene):
            layers = [user_tree.layer_of(each, scene) for each in user_tree.renders_feeding(path)]
            found += [group_of(path[-1]), layers, user_tree.reaches_output(path)]
            holders += chain.stage_nodes(group_of(path[-1]))
        for node in holders:
            group = group_of(node)
            found += [group[DIGEST_KEY], has_lost_targets(group), _is_foreign(group)]
        return found

    def sources(self, scene: Scene) -> Iterable[ID | None]:
        if not self.is_wanted(scene):
            return ()
        trees = [tree for top in compat.compositor_trees(scene) for tree in _own_groups(top)]
        return scene, scene.world, *trees

    def build(self, scene: Scene, force: bool = False) -> None:
        _follow_loose(scene, force)
        if not _needs_node(scene):
            _leave(scene)
        elif _chained_stages(scene) and not user_tree.paths(scene) and _may_insert(scene):
            _insert(scene)
        if (path := _main_path(scene)) and may_edit(path):
            _fill_chain(scene, path, force)

    def rebuild(self, scene: Scene) -> None:
        self.build(scene, force=True)

    def made(self, scene: Scene) -> Iterable[bpy_struct]:
        return [path[-1] for path in user_tree.paths(scene)]

    def problems(self, scene: Scene, _: Scene) -> Iterator[Problem]:
        if not wanted_stages(scene):
            return
        yield from _output(scene)
        if path := _main_path(scene):
            yield from _of_node(scene, path)
        elif not (is_editable(scene) and _may_insert(scene)):
            yield Problem(
                "The compositor is linked from another file, so screen effects and glow do "
                "not render"
            )


def _may_insert(scene: Scene) -> bool:
    return all(map(is_editable, compat.compositor_trees(scene)[:1]))


def _output(scene: Scene) -> Iterator[Problem]:
    render, editor = scene.render, scene.sequence_editor
    if not render.use_compositing:
        message = "Compositing is off in Post Processing, so screen effects and glow do not render"
        yield Problem(message, "Turn It On", setting(render, "use_compositing", True))
    if render.use_sequencer and editor and any(strip.type != "SOUND" for strip in editor.strips):
        message = "Sequencer strips replace this scene's render, and its screen effects with it"
        yield Problem(message, "Render Without Strips", setting(render, "use_sequencer", False))


def _reinsert(scene: Scene, path: Path) -> None:
    for node in path:
        node.mute = False
    if not user_tree.reaches_output(path):
        user_tree.remove(path[-1])
    sync.update(scene)


def _without_drivers(group: NodeTree) -> NodeTree | None:
    """Finds one of the chain's stages whose drivers the user has cleared."""
    stages = (group_of(node) for node in chain.stage_nodes(group))
    return next((each for each in stages if not drivers_of(each)), None)


def _of_node(scene: Scene, path: Path) -> Iterator[Problem]:
    top, group, stages = path[0].id_data, group_of(path[-1]), _chained_stages(scene)
    if not compat.compositor_runs(scene, top):
        message = (
            "The compositor's nodes are switched off, so screen effects and glow do not render"
        )
        yield Problem(message, "Turn Them On", partial(compat.switch_compositor_on, scene, top))
    if not may_edit(path):
        if not _holds(group, stages):
            yield Problem(
                "The Swirl FX node is linked or from a newer version, so it stays as it is"
            )
        return
    if not user_tree.reaches_output(path):
        message = "The Swirl FX node is muted or bypassed, so screen effects and glow do not render"
        yield Problem(message, "Put It Back", partial(_reinsert, scene, path))
        return
    if edited := generated.edited_in(group) or _without_drivers(group):
        message = (
            f"The group {edited.name!r} was edited, so renders no longer follow the screen effects"
        )
        yield Problem(message, "Rebuild", partial(sync.rebuild, scene))
    layers = {user_tree.layer_of(render, scene) for render in user_tree.renders_feeding(path)}
    has_depth = all(layer.use_pass_z for layer in layers)
    linked = sum(socket.is_linked for socket in path[-1].inputs[1:])
    if any(each.uses_depth for each in stages) and not (has_depth and linked >= len(layers)):
        message = "The Depth pass is off or not linked to Swirl FX, so near objects are bent too"
        yield Problem(message, "Use Depth", partial(feed_depth, scene, path, force=True))
