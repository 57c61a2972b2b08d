"""What a stage makes of the Depth pass: how much is in front, and what its effect is to bend."""

from collections.abc import Callable, Mapping
from functools import lru_cache

from bpy.types import Node, NodeSocket

from ... import compat
from ...compiler.graph import Function
from ...compiler.linking import link, with_clamped_inputs
from ...model.effect import Effect, Options
from ...model.textures import TextureKind
from ...render.depth import COARSE_HEIGHT, ON_OUTLINE, OUTLINE
from ..nodes.builder import NodeBuilder, Wire
from .pixels import alpha_of, size_of, uv_of, with_alpha

Given = dict[str, list[Wire]]
# Gives a function's node, from wires for some of its inputs and for the image that it reads.
Call = Callable[[Function, Given, Wire | None], Node]
_SPILL = 2  # pixels past its depth that an object's color reaches
_PAINT_REACH = 10_000


@lru_cache(maxsize=64)
def _functions(effect: Effect, options: Options) -> Mapping[str, Function]:
    program = link(effect, options).with_uniforms(own_nearness=1)
    program = program.with_textures(TextureKind.DATA, "nearest", "coarse")
    parts = (f"lib/depth#{part}" for part in ("nearness", "given", "march", "coarse"))
    program = program.with_sources("", *parts)
    names = ("nearness", "front", "coarse_share", "fine_share")
    return {name: with_clamped_inputs(effect, program, {name: f"depth_{name}"}) for name in names}


def _grown(nodes: NodeBuilder, mask: Wire, pixels: Wire) -> NodeSocket:
    return nodes.one("CompositorNodeDilateErode", mask, pixels)


def gradual(
    nodes: NodeBuilder,
    call: Call,
    effect: Effect,
    options: Options,
    given: Given,
    margin: Wire,
    is_clear: bool,
) -> Given:
    """The rays are followed on a coarse grid. `given` has the pass as `depth`. `is_clear` if the
    film is transparent."""
    functions = _functions(effect, options)
    nearness = call(functions["nearness"], given, None).outputs[0]
    # Added, so that a missing pass still has the frame's size.
    nearness = nodes.math("MULTIPLY_ADD", given["original"][1], 0.0, nearness)
    height = nodes.add("ShaderNodeSeparateXYZ", [size_of(nodes, nearness)]).outputs[1]
    shrink = nodes.math("MINIMUM", nodes.math("DIVIDE", COARSE_HEIGHT, height), 1.0)
    scaled = nodes.add("CompositorNodeScale", {"Image": nearness, "X": shrink, "Y": shrink})
    compat.choose(scaled, "Interpolation", "Nearest", before_5="interpolation")
    own = nodes.add("CompositorNodeSeparateColor", [scaled.outputs[0]]).outputs[0]
    rows = nodes.math("MULTIPLY", height, shrink)
    reach = nodes.math("MAXIMUM", nodes.math("ROUND", nodes.math("MULTIPLY", margin, rows)), 2.0)
    on_grid: Given = {"uv": [uv_of(nodes, own)], "u_own_nearness": [own]}
    around = _grown(nodes, own, reach)
    rise = nodes.math("SUBTRACT", _grown(nodes, around, 1), around)
    around = nodes.mix(around, ON_OUTLINE, nodes.math("GREATER_THAN", rise, OUTLINE))
    coarse = call(functions["coarse_share"], given | on_grid, around).outputs[0]
    share = call(functions["fine_share"], given | {"size": [size_of(nodes, own)]}, coarse)
    front = call(functions["front"], {"nearness": [nearness]}, None).outputs[0]
    # Closed, since Cycles gives what is blurred a speckled depth.
    speckle = nodes.math("CEIL", nodes.math("DIVIDE", 1.0, shrink))
    front = _grown(nodes, _grown(nodes, front, speckle), nodes.math("MULTIPLY", speckle, -1.0))
    behind = _without_edges(nodes, given, nodes.math("GREATER_THAN", front, 0.99), is_clear)
    front = nodes.one("CompositorNodeAntiAliasing", front)
    return {"u_share": [share.outputs[0]], "front": [front], "behind": behind}


def _without_edges(nodes: NodeBuilder, given: Given, mask: Wire, is_clear: bool) -> list[Wire]:
    """The image and its alpha, with the pixels round the mask taken from those further out."""
    (image, alpha), spilled = given["original"], _grown(nodes, mask, _SPILL)
    known = nodes.math("SUBTRACT", 1.0, spilled)

    def blurred(wire: Wire) -> NodeSocket:
        node = nodes.add("CompositorNodeBlur", [wire])
        node.inputs["Size"].default_value[:2] = (2 * _SPILL + 1,) * 2
        return node.outputs[0]

    color = blurred(with_alpha(nodes, nodes.scale(image, known), known))
    gain = nodes.math("DIVIDE", 1.0, weight := alpha_of(nodes, color))
    share = nodes.math("MULTIPLY", spilled, nodes.math("GREATER_THAN", weight, 1e-4))
    if is_clear:
        filled = nodes.math("MULTIPLY", blurred(nodes.math("MULTIPLY", alpha, known)), gain)
        alpha = nodes.mix(alpha, filled, share)
    return [
        with_alpha(nodes, nodes.mix(image, nodes.scale(color, gain), share, vectors=True), alpha),
        alpha,
    ]


def painted_out(nodes: NodeBuilder, given: Given) -> Given:
    """The image without what is nearer than the effect, and how much that covers."""
    [depth], [limit] = given["depth"], given["u_view_depth"]
    has_depth = nodes.math("GREATER_THAN", depth, 0.0)  # a missing pass reads 0
    mask = nodes.math("MULTIPLY", nodes.math("LESS_THAN", depth, limit), has_depth)
    known = nodes.math("SUBTRACT", 1.0, _grown(nodes, mask, _SPILL))
    color, alpha = (
        nodes.one("CompositorNodeInpaint", with_alpha(nodes, part, known), _PAINT_REACH)
        for part in given["original"]
    )
    behind = with_alpha(nodes, color, alpha)
    front = nodes.one("CompositorNodeAntiAliasing", mask)
    return {"behind": [behind, alpha_of(nodes, behind)], "front": [front]}
