"""The route for EEVEE and for other scenes: a compositor node adds the view through each portal
that has a window, from a second render."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import cast

from bpy.types import (
    ID,
    CompositorNodeGroup,
    CompositorNodeTree,
    Node,
    NodeTree,
    Object,
    Scene,
    ViewLayer,
    bpy_struct,
)

from ... import compat
from ...compat import RenderLayers
from ...compiler.gates import SOURCE_UNIFORMS, gate_function
from ...scene import parts
from ...scene.animation.clock import SCENE_TIME_SCALE
from ...scene.animation.drivers import Variable, drive, has_lost_targets, retarget, targets_of
from ...scene.component import Order, Problem, SceneComponent
from ...scene.compositor import cameras, user_tree
from ...scene.compositor.pixels import alpha_of, filtered, uv_of, with_alpha
from ...scene.compositor.user_tree import WINDOW_KEY
from ...scene.nodes import edits
from ...scene.nodes.builder import NodeBuilder, declare_sockets, group_of
from ...scene.nodes.generated import edited_in, new_group
from ...scene.nodes.groups import GroupLibrary
from ...scene.state import survey
from ...scene.state.contents import effects_in
from ...scene.state.owner import PREFIX, is_editable, path_of
from ...scene.state.schema import Key
from ...scene.state.survey import VIEW_KEY
from . import exits, limits, view_scene
from .exits import Link
from .window import Window, aov_of

# This is on a view, and sums up what its camera's drivers were written for.
_AIMED_AT_KEY = Key("aimed_at", str)
_WINDOW_INPUT, _VIEW_INPUT = 1, 2


@survey.remembered
def windows_in(scene: Scene) -> dict[Object, Link]:
    """Gives the links that need a second render in this scene, by their window's object."""
    found: dict[Object, Link] = {}
    for placed in effects_in(scene):
        has_parts = parts.PARTS_KEY in placed.obj or placed.obj.library
        window = parts.part_of(placed.obj, Window.name) if has_parts else None
        if window and scene in survey.scenes_of(window):
            link = exits.link_of(placed.obj)
            # Windows from two libraries may have one AOV, which only one of them can use.
            is_taken = window.library and aov_of(window) in map(aov_of, found)
            if link and link.needs_window(scene) and not is_taken:
                found[window] = link
    return found


def nodes_in(scene: Scene) -> list[CompositorNodeGroup]:
    nodes = (node for tree in compat.compositor_trees(scene) for node in tree.nodes)
    return [n for n in nodes if WINDOW_KEY in n and isinstance(n, CompositorNodeGroup)]


def _renders_of(node: Node) -> tuple[RenderLayers | None, RenderLayers | None]:
    """Finds the Render Layers nodes of its window and of its view, however they are wired now."""
    of_window = of_view = None
    for each in node.id_data.nodes:
        if isinstance(each, RenderLayers) and each.get(WINDOW_KEY) == node[WINDOW_KEY]:
            if each.scene and VIEW_KEY in each.scene:
                of_view = each
            else:
                of_window = each
    return of_window, of_view


def view_of(node: Node) -> Scene | None:
    render = _renders_of(node)[1]
    return render.scene if render else None


def _layer_with(obj: Object, scene: Scene) -> ViewLayer:
    layers = (layer for layer in scene.view_layers if layer.use and obj.name in layer.objects)
    return next(layers, scene.view_layers[0])


def _aimed_at(link: Link, scene: Scene) -> str:
    shots = cameras.cuts(scene)
    camera = shots[0][1] if shots else view_scene.camera_of(scene)
    return repr((link, scene, link.far_scene(scene), shots, camera, camera.data))


def _portals_of(node: Node) -> list[Object]:
    view = view_of(node)
    followed = view_scene.follows(view) if view else []
    return [each for each in followed if isinstance(each, Object) and exits.EXIT_KEY in each]


def _paired(
    nodes: list[CompositorNodeGroup], windows: dict[Object, Link], scene: Scene
) -> dict[Object, CompositorNodeGroup]:
    """Finds the node that each window had. After a rename, it is the one whose view follows the
    portal. In a copy of a scene, it is one whose portal is in the original."""

    def is_named_for(node: Node, window: Object) -> bool:
        return bool(node[WINDOW_KEY] == aov_of(window))

    def follows_portal(node: Node, window: Object) -> bool:
        return _portals_of(node)[:1] == [windows[window].portal]

    def is_spare(node: Node, window: Object) -> bool:
        return not any(scene in survey.scenes_of(each) for each in _portals_of(node)[:1])

    found: dict[Object, CompositorNodeGroup] = {}
    for suits in (is_named_for, follows_portal, is_spare):
        for window in windows:
            free = (node for node in nodes if node not in found.values())
            if window not in found and (node := next((n for n in free if suits(n, window)), None)):
                found[window] = node
    return found


def _has_users_work(node: CompositorNodeGroup) -> bool:
    renders = [render for render in _renders_of(node) if render]
    if any(map(edits.is_touched, (node, *renders))) or edited_in(group_of(node)):
        return True
    readers = (k.to_node for render in renders for out in render.outputs for k in out.links)
    sources = (k.from_node for socket in node.inputs[_WINDOW_INPUT:] for k in socket.links)
    return any(each != node for each in readers) or any(each not in renders for each in sources)


def _switch_off(node: CompositorNodeGroup, scene: Scene) -> None:
    """Mutes the nodes if the user has built on them, which also spares the second render."""
    tree, aov, renders = node.id_data, node[WINDOW_KEY], list(filter(None, _renders_of(node)))
    if _has_users_work(node):
        for each in (node, *renders):
            edits.mute(each)
        return
    for each in (node, *renders):
        user_tree.remove(each)
    for layer in scene.view_layers:
        if found := layer.aovs.get(aov):
            layer.aovs.remove(found)
    user_tree.undo(scene, tree)


def _insert(window: Object, link: Link, scene: Scene) -> CompositorNodeGroup:
    tree = user_tree.own_tree(scene, user_tree.editable_tree(scene))
    user_tree.output_of(tree)
    view = view_scene.new(link.portal)
    view_scene.aim(view, link, scene)
    view[_AIMED_AT_KEY] = _aimed_at(link, scene)
    camera = view_scene.camera_of(view)
    group = new_group("Portal View", "CompositorNodeTree", "view 1", partial(_fill, camera))
    label = f"Through {link.portal.name}"
    node = NodeBuilder(tree).add("CompositorNodeGroup", node_tree=group, label=label)
    node[WINDOW_KEY] = aov_of(window)
    user_tree.insert_early(tree, node)
    edits.note_as_made(node)
    _add_render(node, view.view_layers[0], _VIEW_INPUT)
    return cast(CompositorNodeGroup, node)


def _add_render(node: Node, layer: ViewLayer, index: int) -> RenderLayers:
    nodes = NodeBuilder(node.id_data)
    render = cast(RenderLayers, nodes.add("CompositorNodeRLayers", scene=layer.id_data))
    render.layer, render.hide, render.select = layer.name, True, False
    render[WINDOW_KEY] = node[WINDOW_KEY]
    render.location = node.location.x - 280, node.location.y + 45 * (3 - index)
    edits.note_as_made(render)
    if index == _VIEW_INPUT:
        node.id_data.links.new(render.outputs["Image"], node.inputs[index])
    return render


def _follow_window(node: Node, window: Object, layer: ViewLayer) -> None:
    """Feeds the node from the window's AOV, under its present name and on its present layer."""
    renders, old, new = _renders_of(node), node[WINDOW_KEY], aov_of(window)
    render = renders[0] or _add_render(node, layer, _WINDOW_INPUT)
    had = render.outputs.get(old)
    readers = [link.to_socket for link in had.links] if had else []
    if not node.inputs[_WINDOW_INPUT].is_linked:
        readers.append(node.inputs[_WINDOW_INPUT])
    for each in layer.id_data.view_layers:
        if (aov := each.aovs.get(old)) and (old != new or each != layer):
            each.aovs.remove(aov)
    if new not in layer.aovs:
        layer.aovs.add().name = new
    if (render.scene, render.layer) != (layer.id_data, layer.name):
        render.scene, render.layer = layer.id_data, layer.name
    for ours in filter(None, (node, render, renders[1])):
        ours[WINDOW_KEY] = new
        edits.unmute(ours)
    for reader in readers:
        if not any(link.from_socket == render.outputs[new] for link in reader.links):
            node.id_data.links.new(render.outputs[new], reader)


def _is_another_scenes(view: Scene, scene: Scene) -> bool:
    """Tells whether another scene uses this view. A copy of a scene starts out with the original's
    view."""
    others = (
        each for each in view_scene.follows(view) if isinstance(each, Scene) and each != scene
    )
    return any(view in map(view_of, nodes_in(other)) for other in dict.fromkeys(others))


def _follow_view(node: CompositorNodeGroup, link: Link, scene: Scene) -> None:
    render = _renders_of(node)[1]
    view = render.scene if render else None
    if not (render and view and view.camera) or _is_another_scenes(view, scene):
        view = view_scene.new(link.portal, like=view if view and view.camera else None)
        view.pop(_AIMED_AT_KEY, None)
        if render:
            render.scene = view
        else:
            _add_render(node, view.view_layers[0], _VIEW_INPUT)
    view_camera = view_scene.camera_of(view)
    is_broken = not view.background_set or has_lost_targets(view_camera)
    if is_broken or view.get(_AIMED_AT_KEY) != _aimed_at(link, scene):
        view_scene.aim(view, link, scene)
        view[_AIMED_AT_KEY] = _aimed_at(link, scene)
    view_scene.follow_settings(view, scene)
    for camera in set(targets_of(group_of(node))) - {view_camera}:
        if group_of(node).users > 1:
            node.node_tree = cast(CompositorNodeTree, group_of(node).copy())
        retarget(group_of(node), camera, view_camera)


def _fill(camera: Object, group: NodeTree) -> None:
    declare_sockets(group, {"Image": "Color"}, dict.fromkeys(("Image", "Window", "View"), "Color"))
    nodes, function = NodeBuilder(group), gate_function("window", "source_from_pass")
    image, window, view, _ = nodes.add("NodeGroupInput").outputs
    library = GroupLibrary("CompositorNodeTree")
    source = nodes.add("CompositorNodeGroup", node_tree=library.group_for(function))
    uv = uv_of(nodes, image)
    for wanted, socket in zip(function.inputs, source.inputs, strict=True):
        if (key := wanted.data.removeprefix("u_")) not in SOURCE_UNIFORMS:
            nodes.connect(uv if key == "uv" else window, socket)
        for index in range(SOURCE_UNIFORMS.get(key, 0)):
            held = Variable(camera, f"{path_of(PREFIX + key)}[{index}]")
            drive(socket, "default_value", "a", index, a=held)
    far = filtered(nodes, view, source.outputs[0], repeats=False)[0]
    weight = nodes.add("ShaderNodeSeparateXYZ", [window]).outputs[2]
    total = nodes.vector_math("MULTIPLY_ADD", far, weight, image)
    nodes.add("NodeGroupOutput", [with_alpha(nodes, total, alpha_of(nodes, image))])


def _seen_in(scene: Scene) -> dict[Object, Link]:
    return windows_in(scene) if cameras.is_camera(scene.camera) else {}


class FarView(SceneComponent):
    name = "far_view"
    order = Order.COMPOSITOR
    keys = (WINDOW_KEY, VIEW_KEY, _AIMED_AT_KEY)
    example = Window.example

    def may_edit(self, block: ID) -> bool:
        return all(map(is_editable, (block, *compat.compositor_trees(cast(Scene, block)))))

    def is_wanted(self, scene: Scene) -> bool:
        return bool(windows_in(scene) or nodes_in(scene))

    def signature(self, scene: Scene) -> object:
        found: list[object] = []
        for window, link in _seen_in(scene).items():
            far = link.far_scene(scene)
            found += [aov_of(window), _aimed_at(link, scene), _layer_with(link.portal, scene).name]
            found += [far.world, far.get(SCENE_TIME_SCALE)]
        for node in nodes_in(scene):
            view = view_of(node)
            is_whole = bool(view and view.camera and not has_lost_targets(view.camera))
            found += [node[WINDOW_KEY], view, is_whole, node.inputs[_WINDOW_INPUT].is_linked]
        return found, view_scene.settings_of(scene) if _seen_in(scene) else None

    def sources(self, scene: Scene) -> Iterable[ID | None]:
        if not self.is_wanted(scene):
            return ()
        far_scenes = [link.far_scene(scene) for link in windows_in(scene).values()]
        return scene, *far_scenes, *compat.compositor_trees(scene)

    def build(self, scene: Scene) -> None:
        windows = _seen_in(scene)
        for tree in {node.id_data for node in nodes_in(scene)}:
            user_tree.own_tree(scene, tree)
        nodes = nodes_in(scene)
        paired = _paired(nodes, windows, scene)
        for window, link in windows.items():
            node = paired.get(window) or _insert(window, link, scene)
            _follow_window(node, window, _layer_with(link.portal, scene))
            _follow_view(node, link, scene)
        for node in nodes:
            if node not in paired.values():
                _switch_off(node, scene)

    def made(self, scene: Scene) -> Iterable[bpy_struct]:
        nodes = [each for node in nodes_in(scene) for each in (node, *_renders_of(node)) if each]
        return *nodes, *filter(None, map(view_of, nodes_in(scene)))

    def problems(self, scene: Scene, _: Scene) -> Iterator[Problem]:
        nodes = [node for node in nodes_in(scene) if edits.MUTED_KEY not in node]
        return limits.problems(scene, list(windows_in(scene).values()), nodes)
