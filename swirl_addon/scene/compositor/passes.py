"""Saves the add-on's passes, with the image, in a multilayer EXR."""

from typing import cast

from bpy.types import Node, NodeTree, Scene

from ... import compat
from ...errors import SwirlError
from ...model.parameters import Value
from ..nodes.builder import NodeBuilder
from . import stage, sync, user_tree


def add_output(scene: Scene, folder: str) -> Node:
    """Beside the add-on's node, with which it also leaves."""
    if not (path := next(filter(sync.may_edit, user_tree.paths(scene)), None)):
        raise SwirlError("No screen effect is composited in this scene, so there are no passes")
    source = user_tree.own_path(scene, path)[-1]
    tree, name = cast(NodeTree, source.id_data), "swirl_passes_"
    for old in [node for node in tree.nodes if user_tree.PASSES_KEY in node]:
        tree.nodes.remove(old)
    node: Value = NodeBuilder(tree).add("CompositorNodeOutputFile", label="Swirl FX Passes")
    node[user_tree.PASSES_KEY], node.select = True, False
    node.location = source.location_absolute.x + 220, source.location_absolute.y + 260
    if compat.IS_5:
        node.format.media_type, node.directory, node.file_name = (
            "MULTI_LAYER_IMAGE",
            folder,
            f"{name}####",
        )
    node.format.file_format = "OPEN_EXR_MULTILAYER"
    node.format.color_depth = "32"  # half floats would put an ST map a pixel out
    if not compat.IS_5:
        node.base_path = f"{folder.rstrip('/')}/{name}"
        node.layer_slots.clear()
    for output, kind in {"Image": "Color", **stage.PASSES}.items():
        if compat.IS_5:
            node.file_output_items.new({"Color": "RGBA", "Float": "FLOAT"}[kind], output)
        else:
            node.layer_slots.new(output)
        tree.links.new(source.outputs[output], node.inputs[output])
    return cast(Node, node)
