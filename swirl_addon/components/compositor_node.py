"""The Swirl FX node in a scene's compositor, which runs the stages that other components want."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import cast

import bpy
from bpy.types import ID, CompositorNodeGroup, CompositorNodeTree, NodeTree, Scene, bpy_struct

from .. import compat
from ..scene import sync
from ..scene.animation.drivers import has_lost_targets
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


def needs_node(scene: Scene) -> bool:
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


def editable_node(scene: Scene) -> CompositorNodeGroup | None:
    """Gives the add-on's node, if other components may wire to it."""
    path = _main_path(scene)
    return path[-1] if path and may_edit(path) else None


def own_node(scene: Scene) -> CompositorNodeGroup | None:
    """Gives that node in a tree that no other scene uses."""
    path = _main_path(scene)
    return user_tree.own_path(scene, path)[-1] if path and may_edit(path) else None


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
        if len(path) > 1 or any(map(needs_node, sharers)):
            path = user_tree.own_path(scene, path)
        top = path[0].id_data
        user_tree.remove(path[-1])
        user_tree.undo(scene, top)


def _is_edited(group: NodeTree) -> bool:
    """Tells whether filling the chain again would lose an edit. An edited stage is put back into
    it, but a chain of format 1 holds its effects' groups without stages."""
    inner = (node.node_tree for node in group.nodes if isinstance(node, CompositorNodeGroup))
    unstaged = (each for each in inner if not stage.is_stage(each))
    return generated.is_edited(group) or any(map(generated.edited_in, unstaged))


def _fill_chain(scene: Scene, path: Path, force: bool) -> None:
    stages = _chained_stages(scene)
    if any(each.uses_depth for each in stages):
        feed_depth(scene, path)
    if not force and _holds(group_of(path[-1]), stages):
        return
    if not force and _is_edited(group_of(path[-1])):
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
    node[_FED_KEY] = summary
    links = [link for socket in chain.depth_inputs(node) for link in socket.links]
    for layer in layers:
        user_tree.enable_depth(layer)
    is_within_reach = all(render.id_data == tree for render in renders)
    if is_within_reach and all(link.from_node.type == "R_LAYERS" for link in links):
        for link in links:
            tree.links.remove(link)
        for number in range(chain.depth_count(group_of(node)), len(layers)):
            stage.add_depth_socket(group_of(node), f"Depth {number + 1}")
        for render, socket in zip(layers.values(), chain.depth_inputs(node), strict=False):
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
        return needs_node(scene) or bool(user_tree.paths(scene) or _loose_nodes(scene))

    def signature(self, scene: Scene) -> object:
        found: list[object] = [[each.digest for each in wanted_stages(scene)], needs_node(scene)]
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
        if not needs_node(scene):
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
        path = _main_path(scene)
        if not (may_edit(path) if path else is_editable(scene) and _may_insert(scene)):
            if not (path and _holds(group_of(path[-1]), _chained_stages(scene))):
                yield Problem(
                    "The compositor is linked or from a newer version, so renders do not follow "
                    "the screen effects and glow"
                )
        elif path and (edited := _edited_group(group_of(path[-1]))):
            yield Problem(
                f"The group {edited.name!r} was edited, so renders no longer follow the screen "
                "effects",
                "Rebuild",
                partial(sync.rebuild, scene),
            )
        if found := _switched_off(scene, path):
            yield found


def _may_insert(scene: Scene) -> bool:
    return all(map(is_editable, compat.compositor_trees(scene)[:1]))


def _reinsert(scene: Scene, path: Path) -> None:
    for node in path:
        node.mute = False
    if not user_tree.reaches_output(path):
        user_tree.remove(path[-1])
    sync.update(scene)


def _edited_group(group: NodeTree) -> NodeTree | None:
    """Finds a group in the chain that the user has edited, or whose drivers they have cleared."""
    stages = (group_of(node) for node in chain.stage_nodes(group))
    return generated.edited_in(group) or next(filter(chain.has_lost_drivers, stages), None)


def _lacks_depth(scene: Scene, path: Path) -> bool:
    if not any(each.uses_depth for each in _chained_stages(scene)):
        return False
    layers = {user_tree.layer_of(render, scene) for render in user_tree.renders_feeding(path)}
    linked = sum(socket.is_linked for socket in chain.depth_inputs(path[-1]))
    return linked < len(layers) or not all(layer.use_pass_z for layer in layers)


def _switched_off(scene: Scene, path: Path | None) -> Problem | None:
    """Finds what the user has switched off between the effects and the render. That is theirs to
    decide, so it is only named."""
    lost = "so screen effects and glow do not render"
    if not scene.render.use_compositing:
        turn_on = setting(scene.render, "use_compositing", True)
        return Problem(f"Compositing is off in Post Processing, {lost}", "Turn It On", turn_on)
    if not path:
        return None
    if not compat.compositor_runs(scene, path[0].id_data):
        turn_on = partial(compat.switch_compositor_on, scene, path[0].id_data)
        return Problem(f"The compositor's nodes are switched off, {lost}", "Turn Them On", turn_on)
    if not may_edit(path):
        return None
    if not user_tree.reaches_output(path):
        message = f"The Swirl FX node is muted or bypassed, {lost}"
        return Problem(message, "Put It Back", partial(_reinsert, scene, path))
    if _lacks_depth(scene, path):
        message = "The Depth pass is off or not linked to Swirl FX, so near objects are bent too"
        return Problem(message, "Use Depth", partial(feed_depth, scene, path, force=True))
    return None
