"""What the image nodes of materials and of the compositor share: which way up, and which frame."""

from bpy.types import CompositorNodeImage, ImageUser

from ...model.textures import Reading
from .builder import NodeBuilder, Wire


def in_file(nodes: NodeBuilder, uv: Wire, reading: Reading) -> Wire:
    swaps, *mirrors = reading.turn
    if swaps:
        u, v, _ = nodes.add("ShaderNodeSeparateXYZ", [uv]).outputs
        uv = nodes.add("ShaderNodeCombineXYZ", [v, u]).outputs[0]
    if not any(mirrors):
        return uv
    signs, ends = (*(1.0 - 2 * m for m in mirrors), 1.0), (*map(float, mirrors), 0.0)
    return nodes.vector_math("MULTIPLY_ADD", uv, signs, ends)


def play(user: ImageUser | CompositorNodeImage, reading: Reading) -> None:
    """Sets an image user to play a movie or a sequence. Before it starts Blender shows the frame
    before the first, so it starts one frame late."""
    if reading.frames:
        user.use_auto_refresh, user.use_cyclic = True, bool(reading.loops or reading.frames == 1)
        late = not user.use_cyclic
        user.frame_start, user.frame_offset = reading.start + late, reading.first - 1 + late
        user.frame_duration = reading.frames - late
