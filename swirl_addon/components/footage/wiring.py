"""Feeds the add-on's compositor node with a scene's plate and matte. Their nodes are in the user's
own tree, where a grade or a keyer can go in between."""

from collections.abc import Iterable, Iterator
from typing import cast

from bpy.types import ID, Image, Mask, MovieClip, Node, NodeSocket, Scene, bpy_struct

from ... import compat
from ...model.parameters import Value
from ...scene.component import Order, Problem, SceneComponent, Stage
from ...scene.compositor import render_passes, user_tree
from ...scene.nodes import edits, image_nodes
from ...scene.nodes.builder import NodeBuilder
from ...scene.state import images, plates
from ...scene.state.plates import Matte
from ...scene.state.schema import Key
from ..compositor_node import editable_node, own_node
from . import joining, stages
from .lens import lens_of, radial_fit
from .overscan import overscan_of

_FEEDS_KEY = Key("feeds", str)  # This is on a node that the add-on made, and names its input.
# Without the threshold, Cycles would take a half-clear portal for the floor that it lies over.
_SETTINGS = {"pass_alpha_threshold": 0.99, "use_pass_position": True, "use_pass_normal": True}


def _start(scene: Scene) -> int:
    return cast(int, scene.get(plates.START_KEY, 1))


def _new_source(node: Node, name: str, footage: Matte, scene: Scene) -> Node:
    kind = {MovieClip: "MovieClip", Image: "Image", Mask: "Mask"}[type(footage)]
    source: Value = NodeBuilder(node.id_data).add(f"CompositorNode{kind}", label=name, select=False)
    setattr(source, joining.SHOWN_BY[source.type], footage)
    if isinstance(footage, Image):
        image_nodes.play(source, images.reading_of(footage, 1, _start(scene)))
    elif isinstance(footage, Mask):
        compat.choose(source, "Size Source", "Fixed", before_5="size_source")
        source.inputs["Size X"].default_value = scene.render.resolution_x
        source.inputs["Size Y"].default_value = scene.render.resolution_y
    source[_FEEDS_KEY] = name
    lowest = min(each.location_absolute.y for each in node.id_data.nodes if each != source)
    source.location = node.location_absolute.x - 300, lowest - 380
    edits.note_as_made(source)
    return cast(Node, source)


def _output(node: Node, name: str, footage: Matte, scene: Scene) -> NodeSocket:
    """Gives the socket that has the footage, of a node that is there if there is one."""
    shown = (each for each in node.id_data.nodes if joining.shows(each, footage))
    source = next(shown, None) or _new_source(node, name, footage, scene)
    is_alpha = name == stages.MATTE and plates.MATTE_IS_ALPHA_KEY.on(scene)
    return source.outputs.get("Alpha" if is_alpha else "Image") or source.outputs[0]


def _sources(node: Node) -> list[Node]:
    return [each for each in node.id_data.nodes if _FEEDS_KEY in each]


def unplug(scene: Scene, name: str) -> None:
    """Empties one of the node's inputs, before its footage is changed or taken away."""
    if not (node := own_node(scene)):
        return
    for link in node.inputs[name].links if name in node.inputs else ():
        node.id_data.links.remove(link)
    if name == stages.PLATE:
        joining.give_plate_back(node, scene)
    for source in (each for each in _sources(node) if each[_FEEDS_KEY] == name):
        if edits.holds_users_work(source) or any(each.is_linked for each in source.outputs):
            del source[_FEEDS_KEY]
        else:
            node.id_data.nodes.remove(source)


def _is_linked(scene: Scene, name: str) -> bool:
    nodes = (path[-1] for path in user_tree.paths(scene))
    return any(name in node.inputs and node.inputs[name].is_linked for node in nodes)


def has_matte(scene: Scene) -> bool:
    """Tells whether there is a matte, which may also be a keyer that the user has wired in."""
    return plates.matte_of(scene) is not None or _is_linked(scene, stages.MATTE)


def _store_lens(scene: Scene) -> None:
    if lens := lens_of(plates.plate_of(scene)):
        scene[plates.LENS_FIT_KEY] = radial_fit(lens, overscan_of(scene))
    else:
        scene.pop(plates.LENS_FIT_KEY, None)
    scene.update_tag()


class Footage(SceneComponent):
    name = "footage"
    order = Order.SETTINGS
    keys = (plates.PLATE_KEY, plates.MATTE_KEY, _FEEDS_KEY, joining.JOINED_KEY)
    example = """
import bpy
api.set_up_footage(bpy.data.images.new('Plate', 32, 18), bpy.data.masks.new('Actor'))
api.set_values(api.add_effect('classic_portal'), use_light=True)
"""

    def is_wanted(self, scene: Scene) -> bool:
        return plates.plate_of(scene) is not None

    def stages(self, scene: Scene) -> list[Stage]:
        return stages.stages_of(scene, has_matte(scene)) if self.is_wanted(scene) else []

    def signature(self, scene: Scene) -> object:
        node = editable_node(scene)
        inputs = node and [(socket.name, socket.is_linked) for socket in node.inputs]
        layer = node and render_passes.layer_for(node, scene)
        footage = plates.plate_of(scene), plates.matte_of(scene)
        return footage, inputs, layer, lens_of(footage[0]), overscan_of(scene)

    def sources(self, scene: Scene) -> Iterable[ID | str | None]:
        if not self.is_wanted(scene):
            return ()
        return "compositor_node", scene, plates.plate_of(scene), *compat.compositor_trees(scene)

    def build(self, scene: Scene) -> None:
        node, plate = own_node(scene), plates.plate_of(scene)
        _store_lens(scene)
        if not (node and plate and stages.PLATE in node.inputs):
            return
        links = node.id_data.links
        if not node.inputs[stages.PLATE].is_linked:
            source = joining.take_plate(node, plate, scene)
            links.new(
                source or _output(node, stages.PLATE, plate, scene), node.inputs[stages.PLATE]
            )
        if (matte := plates.matte_of(scene)) and not node.inputs[stages.MATTE].is_linked:
            links.new(_output(node, stages.MATTE, matte, scene), node.inputs[stages.MATTE])
        render_passes.feed(self.name, node, scene, _SETTINGS, stages.SURFACE)

    def mute(self, scene: Scene) -> None:
        _store_lens(scene)
        render_passes.release(self.name, scene)

    def made(self, scene: Scene) -> Iterable[bpy_struct]:
        return _sources(node) if (node := editable_node(scene)) else ()

    def problems(self, scene: Scene, _: Scene) -> Iterator[Problem]:
        needed = range(scene.frame_start, scene.frame_end + 1)
        for footage in (plates.plate_of(scene), plates.matte_of(scene)):
            if isinstance(footage, plates.Plate):
                message = plates.problem_with(footage) or plates.shortfall(
                    footage, plates.extent_of(footage, _start(scene)), needed, "the scene"
                )
                if message:
                    yield Problem(message)
