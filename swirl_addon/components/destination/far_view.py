"""The route for EEVEE and for other scenes: a compositor node adds the view through each portal
that has a window, from a second render."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, cast

from bpy.types import (
    ID,
    CompositorNodeGroup,
    CompositorNodeTree,
    Node,
    Object,
    Scene,
    ViewLayer,
    bpy_struct,
)

from ... import compat
from ...compat import RenderLayers
from ...scene.animation.clock import SCENE_TIME_SCALE
from ...scene.animation.drivers import has_lost_targets, retarget, targets_of
from ...scene.component import Order, Problem, SceneComponent
from ...scene.compositor import user_tree
from ...scene.compositor.user_tree import WINDOW_KEY
from ...scene.nodes import edits
from ...scene.nodes.builder import NodeBuilder, group_of
from ...scene.nodes.generated import edited_in
from ...scene.state import survey
from ...scene.state.owner import DIGEST_KEY, is_editable
from ...scene.state.schema import Key
from ...scene.state.survey import VIEW_KEY
from . import limits, view_node, view_scene
from .sights import Sight, aov_in, sights_in
from .window import Window, origins_aov

# This is on a view, and sums up what its camera's drivers were written for.
_AIMED_AT_KEY = Key("aimed_at", str)
_SPARE_KEY = Key("is_spare", bool)  # This is on the Render Layers node of a spare view.
_WINDOW_INPUT, _VIEW_INPUT, _SPARE_INPUT, _ORIGINS_INPUT = 1, 2, 3, 4


class _Renders(NamedTuple):
    """The Render Layers nodes that feed one portal's node."""

    window: RenderLayers | None = None
    view: RenderLayers | None = None
    spare: RenderLayers | None = None


def nodes_in(scene: Scene) -> list[CompositorNodeGroup]:
    nodes = (node for tree in compat.compositor_trees(scene) for node in tree.nodes)
    return [n for n in nodes if WINDOW_KEY in n and isinstance(n, CompositorNodeGroup)]


def _renders_of(node: Node) -> _Renders:
    """Finds them however they are wired now."""
    found = {}
    for each in node.id_data.nodes:
        if isinstance(each, RenderLayers) and each.get(WINDOW_KEY) == node[WINDOW_KEY]:
            is_view = each.scene and VIEW_KEY in each.scene
            found["spare" if _SPARE_KEY in each else "view" if is_view else "window"] = each
    return _Renders(**found)


def _views_of(node: Node) -> list[Scene]:
    renders = _renders_of(node)
    return [each.scene for each in (renders.view, renders.spare) if each and each.scene]


def view_of(node: Node) -> Scene | None:
    render = _renders_of(node).view
    return render.scene if render else None


def _layer_with(obj: Object, scene: Scene) -> ViewLayer:
    layers = (layer for layer in scene.view_layers if layer.use and obj.name in layer.objects)
    return next(layers, scene.view_layers[0])


def _engines(sight: Sight, scene: Scene) -> list[str]:
    """Gives the engine of its view, and that of its spare view if it needs one."""
    if sight.link.is_traceable(scene) or not hasattr(scene, "cycles"):
        return [compat.EEVEE]
    is_cycles = scene.render.engine == "CYCLES"
    return ["CYCLES", compat.EEVEE] if is_cycles else [compat.EEVEE, "CYCLES"]


def _portal_of(node: Node) -> Object | None:
    view = view_of(node)
    return view_scene.portal_of(view) if view else None


def _paired(
    nodes: list[CompositorNodeGroup], sights: dict[str, Sight], scene: Scene
) -> dict[str, CompositorNodeGroup]:
    """Finds the node that each sight had. After a rename, it is the one whose view follows the
    portal. In a copy of a scene, it is one whose portal is in the original."""

    def has_its_name(node: Node, name: str) -> bool:
        return bool(node[WINDOW_KEY] == name)

    def follows_portal(node: Node, name: str) -> bool:
        return _portal_of(node) == sights[name].link.portal

    def is_left_over(node: Node, name: str) -> bool:
        portal = _portal_of(node)
        return not (portal and scene in survey.scenes_of(portal))

    found: dict[str, CompositorNodeGroup] = {}
    for suits in (has_its_name, follows_portal, is_left_over):
        for name in sights:
            free = (node for node in nodes if node not in found.values())
            if name not in found and (node := next((n for n in free if suits(n, name)), None)):
                found[name] = node
    return found


def _has_users_work(node: CompositorNodeGroup) -> bool:
    renders = [render for render in _renders_of(node) if render]
    if any(map(edits.is_touched, (node, *renders))) or edited_in(group_of(node)):
        return True
    readers = (k.to_node for render in renders for out in render.outputs for k in out.links)
    sources = (k.from_node for socket in node.inputs[_WINDOW_INPUT:] for k in socket.links)
    return any(each != node for each in readers) or any(each not in renders for each in sources)


def _drop_aov(scene: Scene, aov: str, but_on: list[ViewLayer]) -> None:
    for layer in scene.view_layers:
        for name in (aov, origins_aov(aov)):
            if layer not in but_on and (found := layer.aovs.get(name)):
                layer.aovs.remove(found)


def _drop_unread_aovs(scene: Scene, aovs: Iterable[str]) -> None:
    """Removes those AOVs from each layer where no window's Render Layers node reads them."""
    renders = [(node, _renders_of(node).window) for node in nodes_in(scene)]
    for aov in aovs:
        readers = (each for node, each in renders if each and aov_in(node[WINDOW_KEY]) == aov)
        _drop_aov(scene, aov, [user_tree.layer_of(each, scene) for each in readers])


def _switch_off(node: CompositorNodeGroup, scene: Scene) -> None:
    """Mutes the nodes if the user has built on them, which also spares the second render."""
    tree, renders = node.id_data, list(filter(None, _renders_of(node)))
    if _has_users_work(node):
        for each in (node, *renders):
            edits.mute(each)
        return
    for each in (node, *renders):
        user_tree.remove(each)
    user_tree.undo(scene, tree)


def _insert(name: str, sight: Sight, scene: Scene) -> CompositorNodeGroup:
    tree = user_tree.own_tree(scene, user_tree.editable_tree(scene))
    user_tree.output_of(tree)
    view = view_scene.new(sight.link.portal)
    _aim(view, sight, scene)
    group = view_node.new_view_group(sight, scene, view_scene.camera_of(view))
    label = f"Through {sight.link.portal.name}"
    node = NodeBuilder(tree).add("CompositorNodeGroup", node_tree=group, label=label)
    node[WINDOW_KEY] = name
    user_tree.insert_early(tree, node)
    edits.note_as_made(node)
    _add_render(node, view.view_layers[0], _VIEW_INPUT)
    return cast(CompositorNodeGroup, node)


def _add_render(node: Node, layer: ViewLayer, index: int) -> RenderLayers:
    nodes = NodeBuilder(node.id_data)
    render = cast(RenderLayers, nodes.add("CompositorNodeRLayers", scene=layer.id_data))
    render.layer, render.hide, render.select = layer.name, True, False
    render[WINDOW_KEY] = node[WINDOW_KEY]
    render.location = node.location.x - 280, node.location.y + 45 * (4 - index)
    edits.note_as_made(render)
    if index != _WINDOW_INPUT:
        node.id_data.links.new(render.outputs["Image"], node.inputs[index])
    return render


def _follow_window(node: Node, name: str, sight: Sight, layer: ViewLayer) -> None:
    """Feeds the node from the window's AOVs, under their present names and on their present
    layer."""
    renders, old = _renders_of(node), aov_in(node[WINDOW_KEY])
    render = renders.window or _add_render(node, layer, _WINDOW_INPUT)
    passes = {_WINDOW_INPUT: (old, sight.aov)}
    if sight.rivals and len(node.inputs) > _ORIGINS_INPUT:
        passes[_ORIGINS_INPUT] = origins_aov(old), origins_aov(sight.aov)
    readers = {}
    for index, (before, now) in passes.items():
        had = render.outputs.get(before)
        readers[now] = [link.to_socket for link in had.links] if had else []
        if not node.inputs[index].is_linked:
            readers[now].append(node.inputs[index])
        if now not in layer.aovs:
            layer.aovs.add().name = now
    if (render.scene, render.layer) != (layer.id_data, layer.name):
        render.scene, render.layer = layer.id_data, layer.name
    for ours in filter(None, (node, render, renders.view, renders.spare)):
        ours[WINDOW_KEY] = name
        edits.unmute(ours)
    for aov, sockets in readers.items():
        for reader in sockets:
            if not any(link.from_socket == render.outputs[aov] for link in reader.links):
                node.id_data.links.new(render.outputs[aov], reader)


def _is_another_scenes(view: Scene, scene: Scene) -> bool:
    """Tells whether another scene uses this view. A copy of a scene starts out with the original's
    view."""
    others = (
        each for each in view_scene.follows(view) if isinstance(each, Scene) and each != scene
    )
    return any(view in map(view_of, nodes_in(other)) for other in dict.fromkeys(others))


def _aim(view: Scene, sight: Sight, scene: Scene) -> None:
    aimed_at = view_scene.aimed_at(sight, scene)
    if view.get(_AIMED_AT_KEY) != aimed_at or has_lost_targets(view_scene.camera_of(view)):
        view_scene.aim(view, sight, scene)
        view[_AIMED_AT_KEY] = aimed_at


def _own_view(node: CompositorNodeGroup, sight: Sight, scene: Scene) -> Scene:
    render = _renders_of(node).view
    view = render.scene if render else None
    if view and view.camera and not _is_another_scenes(view, scene):
        return view
    view = view_scene.new(sight.link.portal, like=view if view and view.camera else None)
    view.pop(_AIMED_AT_KEY, None)
    if render:
        render.scene = view
    else:
        _add_render(node, view.view_layers[0], _VIEW_INPUT)
    return view


def _follow_view(node: CompositorNodeGroup, sight: Sight, scene: Scene) -> None:
    view = _own_view(node, sight, scene)
    _aim(view, sight, scene)
    view_scene.follow_settings(view, sight, scene, _engines(sight, scene)[0])
    camera, group = view_scene.camera_of(view), group_of(node)
    if group.get(DIGEST_KEY) != view_node.digest_for(sight, scene) and not edited_in(group):
        node.node_tree = cast(CompositorNodeTree, view_node.new_view_group(sight, scene, camera))
    for other in set(targets_of(group_of(node), "a")) - {camera}:
        if group_of(node).users > 1:
            node.node_tree = cast(CompositorNodeTree, group_of(node).copy())
        retarget(group_of(node), other, camera)


def _follow_spare(node: CompositorNodeGroup, sight: Sight, scene: Scene) -> None:
    _, *others = _engines(sight, scene)
    render, view = _renders_of(node).spare, view_of(node)
    if not (view and others and len(node.inputs) > _SPARE_INPUT):
        if render:
            node.id_data.nodes.remove(render)
        return
    if not render:
        render = _add_render(node, view_scene.new_spare(view).view_layers[0], _SPARE_INPUT)
        render[_SPARE_KEY] = True
    if not render.scene or render.scene.camera != view.camera:
        render.scene = view_scene.new_spare(view)
    view_scene.follow_settings(render.scene, sight, scene, others[0])


class FarView(SceneComponent):
    name = "far_view"
    order = Order.COMPOSITOR
    version = 2
    keys = (WINDOW_KEY, VIEW_KEY, _AIMED_AT_KEY, _SPARE_KEY)
    example = Window.example

    def may_edit(self, block: ID) -> bool:
        return all(map(is_editable, (block, *compat.compositor_trees(cast(Scene, block)))))

    def is_wanted(self, scene: Scene) -> bool:
        return bool(sights_in(scene) or nodes_in(scene) or view_scene.switched_views(scene))

    def signature(self, scene: Scene) -> object:
        found: list[object] = [view_scene.switched_views(scene)]
        engines = set()
        for name, sight in sights_in(scene).items():
            far = sight.link.far_scene(scene)
            found += [name, view_scene.aimed_at(sight, scene), view_node.digest_for(sight, scene)]
            found += [_layer_with(sight.placer, scene).name, far.world, far.get(SCENE_TIME_SCALE)]
            engines.update(_engines(sight, scene))
        for node in nodes_in(scene):
            views = _views_of(node)
            is_whole = all(view.camera and not has_lost_targets(view.camera) for view in views[:1])
            found += [node[WINDOW_KEY], views, is_whole, node.inputs[_WINDOW_INPUT].is_linked]
            found += [view.render.engine for view in views]
        return found, [view_scene.settings_of(scene, engine) for engine in sorted(engines)]

    def sources(self, scene: Scene) -> Iterable[ID | str | None]:
        if not self.is_wanted(scene):
            return ()
        far_scenes = [sight.link.far_scene(scene) for sight in sights_in(scene).values()]
        return scene, *far_scenes, *compat.compositor_trees(scene)

    def build(self, scene: Scene) -> None:
        sights = sights_in(scene)
        for tree in {node.id_data for node in nodes_in(scene)}:
            user_tree.own_tree(scene, tree)
        nodes, views = nodes_in(scene), []
        aovs = {aov_in(node[WINDOW_KEY]) for node in nodes}
        paired = _paired(nodes, sights, scene)
        for name, sight in sights.items():
            node = paired.get(name) or _insert(name, sight, scene)
            _follow_view(node, sight, scene)
            _follow_window(node, name, sight, _layer_with(sight.placer, scene))
            _follow_spare(node, sight, scene)
            views += _views_of(node)
        for node in nodes:
            if node not in paired.values():
                _switch_off(node, scene)
        _drop_unread_aovs(scene, aovs)
        view_scene.switch_by_engine(scene, views)

    def made(self, scene: Scene) -> Iterable[bpy_struct]:
        nodes = [each for node in nodes_in(scene) for each in (node, *_renders_of(node)) if each]
        return *nodes, *filter(None, map(view_of, nodes_in(scene)))

    def problems(self, scene: Scene, _: Scene) -> Iterator[Problem]:
        nodes = [node for node in nodes_in(scene) if edits.MUTED_KEY not in node]
        return limits.problems(scene, [node for node in nodes if is_editable(node.id_data)])
