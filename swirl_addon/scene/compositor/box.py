"""Finds the part of the frame that holds a mask, so that slow nodes need run only there."""

from bpy.types import NodeSocket

from ..nodes.builder import NodeBuilder, Wire
from .pixels import as_number, grown, nearest, resized, size_of, uv_of

_COARSER = 4  # The bounds are found on a grid that is this many times coarser than the mask's.


def _greatest(nodes: NodeBuilder, field: Wire, reach: Wire) -> NodeSocket:
    """Gives a single value. Blender 4.5 can take the mean of an image, but not its maximum."""
    return nodes.one("CompositorNodeLevels", grown(nodes, field, reach))


class Box:
    """A rectangle of the frame's own pixels. It is never empty."""

    def __init__(self, nodes: NodeBuilder, frame: Wire, mask: Wire, margin: Wire) -> None:
        """It holds all that is 1 in `mask`, which is a small image of the frame, and at least
        `margin` pixels round that."""
        self._nodes, self._frame, self._frame_size = nodes, frame, size_of(nodes, frame)
        math, vector = nodes.math, nodes.vector_math
        mask = as_number(nodes, resized(nodes, grown(nodes, mask, _COARSER), 1 / _COARSER))
        reach = vector("LENGTH", size_of(nodes, mask))
        places, sides = (
            nodes.add("ShaderNodeSeparateXYZ", [each]).outputs[:2]
            for each in (uv_of(nodes, mask), self._frame_size)
        )
        self._first, self._size = list[Wire](), list[Wire]()

        def length_up_to(place: Wire, side: Wire) -> NodeSocket:
            last = _greatest(nodes, math("MULTIPLY", mask, place), reach)
            return math("MINIMUM", math("CEIL", math("MULTIPLY_ADD", last, side, margin)), side)

        for place, side in zip(places, sides, strict=True):
            end = length_up_to(place, side)
            first = math("SUBTRACT", side, length_up_to(math("SUBTRACT", 1.0, place), side))
            # With nothing in the mask, that would lie past the end.
            first = math("MULTIPLY", first, math("LESS_THAN", first, end))
            self._first.append(first)
            self._size.append(math("SUBTRACT", end, first))

    def cut(self, image: Wire) -> NodeSocket:
        return self._nodes.one("CompositorNodeCrop", image, *self._first, *self._size)

    def put_back(self, image: Wire) -> NodeSocket:
        """Gives an image of the frame's size, which is 0 outside the box."""
        nodes, vector = self._nodes, self._nodes.vector_math
        first, size = (
            nodes.one("ShaderNodeCombineXYZ", *each) for each in (self._first, self._size)
        )
        scale, shift = (vector("DIVIDE", each, size) for each in (self._frame_size, first))
        uv = vector("MULTIPLY_ADD", uv_of(nodes, self._frame), scale, nodes.scale(shift, -1.0))
        return nearest(nodes, image, uv)
