"""Keeps screen effects in place on an image that reaches beyond the frame, as one does that a Movie
Distortion node has undistorted. They work on the frame alone, and the margin stays as it was."""

from bpy.types import Scene

from ..scene.component import Order, SceneComponent, Stage
from ..scene.compositor import screens, user_tree
from ..scene.compositor.chain import Wires
from ..scene.compositor.pixels import alpha_of, with_alpha
from ..scene.named_stages import named_stage
from ..scene.nodes.builder import NodeBuilder, upstream


def _cut_to_frame(nodes: NodeBuilder, given: Wires) -> Wires:
    # A node's result is as large as its first image, and a Box Mask is as large as the frame.
    frame = with_alpha(nodes, nodes.scale(nodes.one("CompositorNodeBoxMask"), 0.0), 0.0)
    over = nodes.add("CompositorNodeAlphaOver")
    back, front = (socket for socket in over.inputs if socket.type == "RGBA")
    nodes.connect(frame, back)
    nodes.connect(given["Image"], front)
    return {"Image": over.outputs[0], "Cut": over.outputs[0], "Uncut": given["Image"]}


def _put_back(nodes: NodeBuilder, given: Wires) -> Wires:
    after, before, whole = given["Image"], given["Cut"], given["Uncut"]
    color = nodes.vector_math("ADD", whole, nodes.vector_math("SUBTRACT", after, before))
    change = nodes.math("SUBTRACT", alpha_of(nodes, after), alpha_of(nodes, before))
    return {"Image": with_alpha(nodes, color, nodes.math("ADD", alpha_of(nodes, whole), change))}


class OverscannedImage(SceneComponent):
    name = "overscanned_image"
    order = Order.COMPOSITOR
    example = """
import bpy
from swirl_addon.scene.compositor import user_tree
api.add_effect('black_hole')
node = user_tree.paths(bpy.context.scene)[0][-1]
tree, source = node.id_data, node.inputs[0].links[0].from_socket
undistort = tree.nodes.new('CompositorNodeMovieDistortion')
tree.links.new(source, undistort.inputs[0])
tree.links.new(undistort.outputs[0], node.inputs[0])
"""

    def is_wanted(self, scene: Scene) -> bool:
        sockets = (path[-1].inputs[0] for path in user_tree.paths(scene))
        nodes = (node for socket in sockets for node in upstream(socket))
        is_distorted = any(node.type == "MOVIEDISTORTION" and not node.mute for node in nodes)
        return is_distorted and bool(screens.in_scene(scene))

    def stages(self, scene: Scene) -> list[Stage]:
        if not self.is_wanted(scene):
            return []
        both = dict.fromkeys(("Cut", "Uncut"), "Color")
        return [
            named_stage("Cut to Frame", -30, None, {}, _cut_to_frame),
            named_stage("Margin Back", 30, None, both, _put_back),
        ]
