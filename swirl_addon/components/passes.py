"""Saves the add-on's passes, with the image, in a multilayer EXR."""

from collections.abc import Iterable
from typing import cast

from bpy.types import ID, Node, Scene, bpy_struct

from .. import compat
from ..errors import SwirlError
from ..model.parameters import Value
from ..scene import sync
from ..scene.component import Order, SceneComponent
from ..scene.compositor import user_tree
from ..scene.compositor.user_tree import SAVES_KEY
from ..scene.nodes.builder import NodeBuilder
from ..scene.state.schema import Key
from .compositor_node import editable_node, own_node

_FILE_NAME = "swirl_passes_"
_OFFERED_KEY = Key("layers", str)  # This names the layers that a File Output has been given.
_ASKED_KEY = Key("asks_for_passes", bool)  # This is on a scene while it gets its File Output.


def saves_passes(scene: Scene) -> bool:
    nodes = (path[-1].id_data.nodes for path in user_tree.paths(scene))
    return _ASKED_KEY in scene or any(SAVES_KEY in node for each in nodes for node in each)


def _savers(source: Node | None) -> list[Node]:
    return [node for node in source.id_data.nodes if SAVES_KEY in node] if source else []


def _new_saver(source: Node) -> Node:
    node: Value = NodeBuilder(source.id_data).add(
        "CompositorNodeOutputFile", label="Swirl FX Passes"
    )
    node[SAVES_KEY], node.select = True, False
    node.location = source.location_absolute.x + 220, source.location_absolute.y + 260
    if compat.IS_5:
        node.format.media_type, node.file_name = "MULTI_LAYER_IMAGE", f"{_FILE_NAME}####"
    node.format.file_format = "OPEN_EXR_MULTILAYER"
    node.format.color_depth = "32"  # Half floats would put an ST map a pixel out.
    if not compat.IS_5:
        node.layer_slots.clear()
    return cast(Node, node)


def _wire(source: Node, saver: Value) -> None:
    """Gives the File Output each layer once, and feeds those that have nothing wired to them."""
    offered = saver.get(_OFFERED_KEY, "").split(",")
    for layer in source.outputs:
        if layer.name not in offered and layer.name not in saver.inputs:
            if compat.IS_5:
                saver.file_output_items.new(
                    "FLOAT" if layer.type == "VALUE" else "RGBA", layer.name
                )
            else:
                saver.layer_slots.new(layer.name)
        socket = saver.inputs.get(layer.name)
        if socket and not socket.is_linked:
            source.id_data.links.new(layer, socket)
    saver[_OFFERED_KEY] = ",".join(layer.name for layer in source.outputs)


def add_output(scene: Scene, folder: str) -> Node:
    """Adds a File Output beside the add-on's node. One that is there gets the new folder."""
    user_tree.require_local(scene)
    scene[_ASKED_KEY] = True
    try:
        sync.update_all()
        return _output_in(scene, folder)
    finally:
        del scene[_ASKED_KEY]
        sync.update(scene)


def _output_in(scene: Scene, folder: str) -> Node:
    if not (source := own_node(scene)):
        raise SwirlError(
            "No screen effect, portal or plate is in this scene, so there are no passes"
        )
    saver: Value = next(iter(_savers(source)), None) or _new_saver(source)
    if compat.IS_5:
        saver.directory = folder
    else:
        saver.base_path = f"{folder.rstrip('/')}/{_FILE_NAME}"
    _wire(source, saver)
    return cast(Node, saver)


class Passes(SceneComponent):
    """A File Output that outlived the last screen effect is wired to the next one again."""

    name = "passes"
    order = Order.SETTINGS
    keys = (SAVES_KEY, _OFFERED_KEY, _ASKED_KEY)
    example = "api.add_effect('black_hole'); api.add_passes()"

    def is_wanted(self, scene: Scene) -> bool:
        return bool(_savers(editable_node(scene)))

    def signature(self, scene: Scene) -> object:
        source = editable_node(scene)
        return source and source.outputs.keys()

    def sources(self, scene: Scene) -> Iterable[ID | str]:
        return ["compositor_node"]

    def build(self, scene: Scene) -> None:
        if source := editable_node(scene):
            for saver in _savers(source):
                _wire(source, saver)

    def made(self, scene: Scene) -> Iterable[bpy_struct]:
        return _savers(editable_node(scene))
