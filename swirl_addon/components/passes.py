"""Saves the add-on's passes, with the image, in a multilayer EXR."""

from collections.abc import Iterable
from typing import cast

from bpy.types import ID, Node, Scene, bpy_struct

from .. import compat
from ..errors import SwirlError
from ..model.parameters import Value
from ..scene.component import Order, SceneComponent
from ..scene.compositor import chain, stage, user_tree
from ..scene.compositor.user_tree import SAVES_KEY
from ..scene.nodes.builder import NodeBuilder, group_of
from ..scene.state.owner import is_editable

_LAYERS = {"Image": "Color", **stage.PASSES}
_FILE_NAME = "swirl_passes_"


def _source(scene: Scene) -> Node | None:
    """Gives the add-on's node, if it may be wired to."""
    for path in user_tree.paths(scene):
        if all(is_editable(node.id_data) for node in path) and chain.is_ours(group_of(path[-1])):
            return path[-1]
    return None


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
    for name, kind in _LAYERS.items():
        if compat.IS_5:
            node.file_output_items.new({"Color": "RGBA", "Float": "FLOAT"}[kind], name)
        else:
            node.layer_slots.new(name)
    return cast(Node, node)


def _wire(source: Node, saver: Node) -> None:
    """Feeds each of the add-on's layers that has nothing wired to it."""
    for name in _LAYERS:
        socket = saver.inputs.get(name)
        if socket and not socket.is_linked:
            source.id_data.links.new(source.outputs[name], socket)


def add_output(scene: Scene, folder: str) -> Node:
    """Adds a File Output beside the add-on's node. One that is there gets the new folder."""
    paths = [path for path in user_tree.paths(scene) if path[-1] == _source(scene)]
    if not paths:
        raise SwirlError("No screen effect is composited in this scene, so there are no passes")
    source = user_tree.own_path(scene, paths[0])[-1]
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
    keys = (SAVES_KEY,)
    example = "api.add_effect('black_hole'); api.add_passes()"

    def is_wanted(self, scene: Scene) -> bool:
        return bool(_savers(_source(scene)))

    def sources(self, scene: Scene) -> Iterable[ID | str]:
        return ["compositor_node"]

    def build(self, scene: Scene) -> None:
        if source := _source(scene):
            for saver in _savers(source):
                _wire(source, saver)

    def made(self, scene: Scene) -> Iterable[bpy_struct]:
        return _savers(_source(scene))
