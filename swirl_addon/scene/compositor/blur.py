"""What EEVEE's blur does to the outlines of the Depth pass. It works on depth.py's coarse grid."""

from collections.abc import Iterator
from itertools import pairwise

from bpy.types import NodeSocket

from ...render.depth import OUTLINE
from ..nodes.builder import NodeBuilder, Wire
from .pixels import as_number, blurred, gated, grown
from .shared import SharedNodes

# A Dilate node has one size for all pixels, so a reach is rounded up to one of these.
_STEPS = (2, 4, 7, 11, 16, 23, 33, 45)


def _spread(
    nodes: NodeBuilder, field: Wire, least_drop: float, reach: Wire
) -> Iterator[tuple[int, NodeSocket]]:
    """Yields each step, with the outlines of `field` whose `reach` needs it grown by that much."""
    drop = nodes.math("SUBTRACT", field, grown(nodes, field, -1))
    outlines = nodes.math("MULTIPLY", field, nodes.math("GREATER_THAN", drop, least_drop))
    for least, most in pairwise(_STEPS):
        wide = nodes.math("MULTIPLY", outlines, nodes.math("GREATER_THAN", reach, least))
        yield most, grown(nodes, wide, most)


def _nearness_around(
    nodes: NodeBuilder, nearness: Wire, around: Wire, reach: Wire, is_on: Wire
) -> list[Wire]:
    nearness, reach = (as_number(nodes, gated(nodes, is_on, each)) for each in (nearness, reach))
    widest: Wire = 0.0
    for _, spread in _spread(nodes, nearness, OUTLINE, reach):
        widest = nodes.math("MAXIMUM", widest, spread)
    return [nodes.math("MAXIMUM", around, widest)]


def _soft_front(nodes: NodeBuilder, front: Wire, defocus: Wire) -> list[Wire]:
    soft: Wire = front
    mask: Wire = 0.0
    is_front = nodes.math("GREATER_THAN", front, 0.99)
    for radius, covered in _spread(nodes, is_front, 0.5, defocus):
        soft = nodes.mix(soft, blurred(nodes, front, radius), covered)
        mask = nodes.math("MAXIMUM", mask, covered)
    # EEVEE cannot see behind an object, so its blur is all but opaque up to the outline.
    clear = nodes.math("POWER", nodes.math("SUBTRACT", 1.0, soft), 4.0)
    return [nodes.one("ShaderNodeCombineXYZ", nodes.math("SUBTRACT", 1.0, clear), mask)]


# This spreads the nearness of each outline over Around, as far as its blur reaches in pixels.
nearness_around = SharedNodes(
    "Blurred Outlines",
    _nearness_around,
    {"Nearness": "Float", "Around": "Float", "Reach": "Float", "Is On": "Float"},
    {"Around": "Float"},
)
# This gives the matte Front as it is out of focus, in X, and a mask of where it is so, in Y.
soft_front = SharedNodes(
    "Soft Front", _soft_front, {"Front": "Float", "Defocus": "Float"}, {"Soft": "Vector"}
)
