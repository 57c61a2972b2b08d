"""What a stage makes of the Depth pass: how much is in front, and what its effect is to bend."""

from collections.abc import Callable, Mapping
from functools import lru_cache

from bpy.types import NodeSocket

from ...compiler.graph import Function
from ...compiler.linking import link, with_clamped_inputs
from ...compiler.placement import blur_reach
from ...model.effect import Effect, Options, option_constants
from ...model.textures import TextureKind
from ...render.depth import COARSE_HEIGHT, ON_OUTLINE, OUTLINE
from ..nodes.builder import NodeBuilder, Wire
from . import blur
from .box import Box
from .pixels import (
    alpha_of,
    as_number,
    blurred,
    filtered,
    gated,
    grown,
    resized,
    size_of,
    uv_of,
    with_alpha,
)

Given = dict[str, Wire]
# Gives a function's outputs. It takes wires for some of its inputs and for the image that it reads,
# and then the names of the inputs that are images if it is to be written as kernels.
Call = Callable[[Function, Given, Wire | None, frozenset[str]], list[Wire]]
_PLAIN = frozenset[str]()
_SPILL = 2  # An object's color reaches this many pixels past its edge in the depth pass.
_FILL_BLUR = 2 * _SPILL + 1
_ANY_FRAME = 1e6  # No frame is this many pixels across.
_FILL_REACH = 1000  # This many coarse pixels reach across any frame.
_FILL_WEIGHT = 0.5  # This weighs the coarse fill against a blur of the pixels beside an edge.


@lru_cache(maxsize=64)
def _functions(effect: Effect, options: Options) -> Mapping[str, Function]:
    program = link(effect, options).with_uniforms(own_nearness=1)
    program = program.with_textures(TextureKind.DATA, "nearest", "coarse")
    parts = (f"lib/depth#{part}" for part in ("nearness", "given", "march", "coarse"))
    program = program.with_sources("", *parts)
    names = ("nearness", "front", "coarse_share", "corners", "fine_share")
    return {name: with_clamped_inputs(effect, program, {name: f"depth_{name}"}) for name in names}


def inputs_from_depth(
    nodes: NodeBuilder,
    call: Call,
    effect: Effect,
    options: Options,
    given: Given,
    margin: Wire,
    is_clear: bool,
) -> Given:
    """Gives what passes/composite.glsl needs to know of the depth. `given` has the pass as `depth`,
    and `is_clear` says whether the film is transparent. `background` is the image to bend."""
    functions = _functions(effect, options)
    image = given["original"]
    [nearness] = call(functions["nearness"], given, None, frozenset(["depth"]))
    # Added, so that a missing pass still has the frame's size.
    nearness = nodes.math("MULTIPLY_ADD", alpha_of(nodes, image), 0.0, nearness)
    height = nodes.add("ShaderNodeSeparateXYZ", [size_of(nodes, nearness)]).outputs[1]
    shrink = nodes.math("MINIMUM", nodes.math("DIVIDE", COARSE_HEIGHT, height), 1.0)
    rows = nodes.math("MULTIPLY", height, shrink)
    # The front is grown and then shrunk, since Cycles gives what is blurred a speckled depth.
    speckle = nodes.math("CEIL", nodes.math("DIVIDE", 1.0, shrink))
    # Scale and Crop take colors, so one image saves making a color of each of these.
    fields = grown(nodes, nearness, speckle), nearness, given["depth"]
    packed = nodes.one("CompositorNodeCombineColor", *fields)
    small = resized(nodes, packed, shrink)
    nearest, own, distance, _ = nodes.add("CompositorNodeSeparateColor", [small]).outputs
    found_blur = call(blur_reach(effect, options), given | {"depth": distance}, None, _PLAIN)
    *reaches, is_blurred, has_defocus = found_blur
    reach, defocus = (nodes.math("MULTIPLY", each, rows) for each in reaches)
    is_gradual = option_constants(effect.options, options)["u_use_gradual"]
    # Defocus spreads far, and the fill that is used without Gradual needs the frame's coarse grid.
    is_whole = has_defocus if is_gradual else 1.0
    box = _round_front(nodes, image, nearest, speckle, is_whole)
    [front] = call(
        functions["front"], {"nearness": as_number(nodes, box.cut(packed))}, None, _PLAIN
    )
    front = grown(nodes, front, nodes.math("MULTIPLY", speckle, -1.0))
    hidden = grown(nodes, nodes.math("GREATER_THAN", front, 0.99), _SPILL)
    soft, is_soft = _out_of_focus(nodes, front, shrink, defocus, has_defocus)
    front = nodes.mix(nodes.one("CompositorNodeAntiAliasing", front), soft, is_soft)
    found: Given = {"is_soft": is_soft}
    fill_shrink = None
    if is_gradual:
        least = nodes.math(
            "MAXIMUM", nodes.math("ROUND", nodes.math("MULTIPLY", margin, rows)), 2.0
        )
        [around] = blur.nearness_around(nodes, own, grown(nodes, own, least), reach, is_blurred)
        found["u_share"] = _share(nodes, call, functions, given, own, around)
    else:
        # Where the share steps, every ray goes all the way, and may end anywhere behind an object.
        fill_shrink, hidden = shrink, nodes.math("MAXIMUM", hidden, nodes.math("CEIL", is_soft))
    part, alpha = box.cut(image), alpha_of(nodes, image)
    change = _to_background(nodes, part, hidden, fill_shrink)
    change = box.put_back(with_alpha(nodes, change, front))
    if is_clear:
        clearer = box.put_back(_to_background(nodes, alpha_of(nodes, part), hidden, fill_shrink))
        alpha = nodes.math("ADD", alpha, as_number(nodes, clearer))
    background = with_alpha(nodes, nodes.vector_math("ADD", image, change), alpha)
    return found | {"front": alpha_of(nodes, change), "background": background}


def _round_front(
    nodes: NodeBuilder, image: Wire, nearest: Wire, spacing: Wire, is_whole: Wire
) -> Box:
    """Gives the box round all that is in front of the effect, or else the whole frame. `nearest`
    has a pixel for each `spacing` of the image's."""
    is_front = nodes.math("GREATER_THAN", nearest, 1.0)
    margin = nodes.math("MULTIPLY_ADD", spacing, 3.0, _SPILL + _FILL_BLUR)
    return Box(nodes, image, is_front, nodes.math("MULTIPLY_ADD", is_whole, _ANY_FRAME, margin))


def _out_of_focus(
    nodes: NodeBuilder, front: Wire, shrink: Wire, defocus: Wire, has_defocus: Wire
) -> tuple[NodeSocket, NodeSocket]:
    """Gives the two parts of `blur.soft_front` at full size. They are 0 if all is in focus."""
    front = gated(nodes, has_defocus, front)
    defocus = as_number(nodes, gated(nodes, has_defocus, defocus))
    [coarse] = blur.soft_front(nodes, as_number(nodes, resized(nodes, front, shrink)), defocus)
    fine, _ = filtered(nodes, coarse, uv_of(nodes, front), repeats=False)
    soft, is_soft, _ = nodes.add("ShaderNodeSeparateXYZ", [fine]).outputs
    return soft, is_soft


def _share(
    nodes: NodeBuilder,
    call: Call,
    functions: Mapping[str, Function],
    given: Given,
    nearness: Wire,
    around: Wire,
) -> Wire:
    """Follows the rays on the coarse grid that `nearness` has. `around` is the nearness of what may
    have colored each pixel."""
    rise = nodes.math("SUBTRACT", grown(nodes, around, 1), around)
    around = nodes.mix(around, ON_OUTLINE, nodes.math("GREATER_THAN", rise, OUTLINE))
    on_grid: Given = {"uv": uv_of(nodes, nearness), "u_own_nearness": nearness}
    [coarse] = call(functions["coarse_share"], given | on_grid, around, frozenset(on_grid))
    sized: Given = given | {"size": size_of(nodes, nearness)}
    [corners] = call(functions["corners"], sized | on_grid, coarse, frozenset(["uv"]))
    return call(functions["fine_share"], sized, corners, frozenset(["uv"]))[0]


def _to_background(nodes: NodeBuilder, image: Wire, hidden: Wire, shrink: Wire | None) -> Wire:
    """Gives what to add to the image, to take the edge of what is `hidden` from the pixels further
    out. With `shrink`, the rest of it is filled too, at that fraction of the size."""
    known = nodes.math("SUBTRACT", 1.0, hidden)
    weighted = with_alpha(nodes, nodes.scale(image, known), known)
    total = blurred(nodes, weighted, _FILL_BLUR)
    weight = alpha_of(nodes, total)
    if shrink is not None:
        small = nodes.one("CompositorNodeInpaint", resized(nodes, weighted, shrink), _FILL_REACH)
        filled, _ = filtered(nodes, small, uv_of(nodes, image), repeats=False)
        total = nodes.vector_math("MULTIPLY_ADD", filled, (_FILL_WEIGHT,) * 3, total)
        weight = nodes.math("ADD", weight, _FILL_WEIGHT)
    share = nodes.math("MULTIPLY", hidden, nodes.math("GREATER_THAN", weight, 1e-4))
    mean = nodes.scale(total, nodes.math("DIVIDE", 1.0, weight))
    return nodes.scale(nodes.vector_math("SUBTRACT", mean, image), share)
