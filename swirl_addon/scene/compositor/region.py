"""Lets a stage work on the whole frame when only a Render Region of it was rendered.

Drivers read the region, since a farm that renders tiles sets it after the file is saved. Without
one, these nodes only pass the image on.
"""

from collections.abc import Sequence

from bpy.types import NodeSocket

from ... import compat
from ..animation.drivers import Variable, drive
from ..nodes.builder import NodeBuilder, Wire
from .pixels import alpha_of, as_number, gated, grid_of, nearest, size_of, switch, uv_of, with_alpha
from .shared import SharedNodes

_ZERO, _ONE, _FLAT = (0.0, 0.0, 0.0), (1.0, 1.0, 1.0), (1.0, 1.0, 0.0)
_UP = (0.0, 0.0, 1.0)


def _driven_pair(nodes: NodeBuilder, formula: str, z: float, **paths: str) -> NodeSocket:
    """Gives a vector from the render's settings. `{}` in a path stands for the axis."""
    node = nodes.add("ShaderNodeCombineXYZ", {"Z": z})
    for axis, socket in zip("xy", node.inputs, strict=False):
        variables = {k: Variable(None, f"render.{path.format(axis)}") for k, path in paths.items()}
        drive(socket, "default_value", formula, **variables)
    return node.outputs[0]


class _Region:
    """`image` is as the compositor gets it: cropped to the region, or empty around it."""

    def __init__(self, nodes: NodeBuilder, image: Wire) -> None:
        self._nodes, self._image, vector = nodes, image, nodes.vector_math
        sizes = {"a": "resolution_{}", "b": "resolution_percentage"}
        frame = _driven_pair(nodes, "floor(a*b/100)", 1.0, **sizes)
        low = _driven_pair(nodes, "a if b else 0", 0.0, a="border_min_{}", b="use_border")
        high = _driven_pair(nodes, "a if b else 1", 1.0, a="border_max_{}", b="use_border")
        # Nodes round this product as Blender does. A driver's greater precision can lose a pixel.
        first, end = (vector("FLOOR", vector("MULTIPLY", each, frame)) for each in (low, high))
        pixels = vector("SUBTRACT", end, first)
        self._is_on = nodes.math("GREATER_THAN", self._distance(pixels, frame), 0.5)
        self._rendered = gated(nodes, self._is_on, image)
        size = size_of(nodes, self._rendered)
        is_cropped = nodes.math("LESS_THAN", self._distance(pixels, size), 0.5)
        # These are the corners and sizes of the region and of the image, in the frame's UV.
        self._corner, self._span = vector("DIVIDE", first, frame), vector("DIVIDE", pixels, frame)
        self._image_corner = nodes.mix(_ZERO, self._corner, is_cropped, vectors=True)
        self._image_span = nodes.mix(_ONE, self._span, is_cropped, vectors=True)
        self._frame_size = nodes.mix(size, frame, is_cropped, vectors=True)

    def _distance(self, a: Wire, b: Wire) -> NodeSocket:
        vector = self._nodes.vector_math
        return vector("LENGTH", vector("MULTIPLY", vector("SUBTRACT", a, b), _FLAT))

    def _grid(self, size: Wire) -> NodeSocket:
        """Gives the UVs of an image of that size. Scale alone may be a pixel out."""
        nodes = self._nodes
        width, height, _ = nodes.add("ShaderNodeSeparateXYZ", [size]).outputs
        larger = {"X": nodes.math("ADD", width, 2.0), "Y": nodes.math("ADD", height, 2.0)}
        scale = nodes.add("CompositorNodeScale", {"Image": self._rendered, **larger})
        compat.choose(scale, "Type", "Absolute", before_5="space")
        return grid_of(nodes, scale.outputs[0], size)

    def _in_region(self, uv: Wire) -> NodeSocket:
        vector = self._nodes.vector_math
        return vector("DIVIDE", vector("SUBTRACT", uv, self._corner), self._span)

    def _is_inside(self, uv: Wire) -> NodeSocket:
        tile = self._nodes.vector_math("FLOOR", self._in_region(uv))
        return self._nodes.math("LESS_THAN", self._distance(tile, _ZERO), 0.5)

    def _in_image(self, uv: Wire) -> NodeSocket:
        """Gives the image's UV for one of the frame's. Beyond its edges the region is mirrored."""
        vector = self._nodes.vector_math
        folded = vector("ABSOLUTE", vector("WRAP", self._in_region(uv), _ONE, (-1.0, -1.0, -1.0)))
        rendered = vector("MULTIPLY_ADD", folded, self._span, self._corner)
        return vector("DIVIDE", vector("SUBTRACT", rendered, self._image_corner), self._image_span)

    def _mixed(self, a: Wire, b: Wire, factor: Wire) -> NodeSocket:
        nodes = self._nodes
        alpha = nodes.mix(alpha_of(nodes, a), alpha_of(nodes, b), factor)
        return with_alpha(nodes, nodes.mix(a, b, factor, vectors=True), alpha)

    def _masked(self, image: Wire, mask: Wire) -> NodeSocket:
        nodes = self._nodes
        alpha = nodes.math("MULTIPLY", alpha_of(nodes, image), mask)
        return with_alpha(nodes, nodes.scale(image, mask), alpha)

    def placement(self) -> list[Wire]:
        return [self._image_corner, self._image_span]

    def whole_frame(self, depth: Wire) -> list[Wire]:
        nodes, uv = self._nodes, self._grid(self._frame_size)
        source = self._in_image(uv)
        mirrored = nearest(nodes, self._rendered, source)
        padded = self._masked(mirrored, self._is_inside(uv))
        whole_depth = nearest(nodes, gated(nodes, self._is_on, depth), source)
        return [
            switch(nodes, self._is_on, self._image, mirrored),
            as_number(nodes, switch(nodes, self._is_on, depth, whole_depth)),
            switch(nodes, self._is_on, self._image, padded),
        ]

    def cut_out(self, results: Sequence[Wire]) -> list[Wire]:
        nodes, vector = self._nodes, self._nodes.vector_math
        own_uv = uv_of(nodes, self._rendered)
        uv = vector("MULTIPLY_ADD", own_uv, self._image_span, self._image_corner)
        is_inside = self._is_inside(uv)
        image, glow, matte, st_map = (
            nearest(nodes, gated(nodes, self._is_on, each), uv) for each in results
        )
        st_map = nodes.mix(own_uv, self._in_image(st_map), is_inside, vectors=True)
        cut = (
            self._mixed(self._rendered, image, is_inside),
            self._masked(glow, is_inside),
            nodes.math("MULTIPLY", as_number(nodes, matte), is_inside),
            vector("MULTIPLY_ADD", st_map, _FLAT, _UP),
        )
        image, glow, matte, st_map = (
            switch(nodes, self._is_on, whole, part)
            for whole, part in zip(results, cut, strict=True)
        )
        return [image, glow, as_number(nodes, matte), st_map]


# This gives the image and its depth at the frame's size. What was not rendered is a mirror image of
# what was, except in Padded, where it is empty.
whole_frame = SharedNodes(
    "Whole Frame",
    lambda nodes, image, depth: _Region(nodes, image).whole_frame(depth),
    {"Image": "Color", "Depth": "Color"},
    {"Image": "Color", "Depth": "Float", "Padded": "Color"},
)
# This gives the image's lower left corner and its size, in the frame's UV.
placement = SharedNodes(
    "Place in Frame",
    lambda nodes, image: _Region(nodes, image).placement(),
    {"Image": "Color"},
    {"Corner": "Vector", "Span": "Vector"},
)
_RESULTS = {"Image": "Color", "Glow": "Color", "Matte": "Float", "ST Map": "Color"}
# This takes a stage's results back to the size of the image that came in, which stays as it was
# around the region.
_cut_out = SharedNodes(
    "Render Region",
    lambda nodes, rendered, *results: _Region(nodes, rendered).cut_out(results),
    {"Rendered": "Color", **_RESULTS},
    _RESULTS,
)


def cut_out(nodes: NodeBuilder, rendered: Wire, *results: Wire) -> list[NodeSocket]:
    """Cuts out each result with a node of its own. Blender works out every input of a group if any
    output is used, so with one node a pass that nothing reads would take as long as the image."""
    found = []
    for index, result in enumerate(results):
        found.append(_cut_out(nodes, rendered, *[None] * index, result)[index])
    return found
