"""Whether a user's shader fits a target, worked out before anything is built."""

from collections.abc import Iterable
from functools import lru_cache

from ..errors import CompileError
from ..model.effect import Effect, Options
from ..model.parameters import Role
from .cycles_stack import floats_held, works_on_vectors
from .frontend import translate, translate_briefly
from .graph import FREE, Builder, Node, heaviest, walk
from .linking import SHUTTER, composite_function, composite_program, defines, link, surface_function

MOST_OPERATIONS = 10_000  # Cycles compiles so many in a few seconds, and again on every frame
# Cycles holds 255 floats at once, and renders a material that needs more black. The rest is for
# what this estimate leaves out: constants on their way into a node, and the nodes round ours.
MOST_FLOATS = 200
# EEVEE gives every unlinked socket a place in a block of 64 KB, and past that renders magenta. The
# rest is for the nodes round ours.
MOST_UNIFORM_BYTES = 56_000
_BYTES_OF = {"mix": 80, "select": 80, "smoothstep": 112}  # These nodes have many hidden sockets.
# So many are worked out and built in about a second, and render about as fast as an image does.
FEW_OPERATIONS, _FEW_STEPS = 1_000, 12_000
# Cycles folds the other inputs away.
_VARYING = ("uv", "u_aspect", "u_slope", "u_ray", "u_in_frame", SHUTTER)
_MEASURES = ("bounds", "extent", "span", "horizon", "offset", "source", "light", "rim")


def require_measures(effect: Effect, options: Options) -> None:
    """Compiles the functions that size and place a user's shader, or the whole of a built-in
    effect. No baked image can replace these, so a mistake in one is raised at once."""
    program = composite_program(effect, options) if effect.on_screen else link(effect, options)
    hooks = [hook for hook in _MEASURES if defines(effect, hook)] if effect.custom else ["color"]
    for hook in hooks:
        _ = translate(program)[f"EFFECT_{hook}"]


def _at(effect: Effect, place: tuple[str, int], cause: str) -> str:
    name = effect.custom.name if effect.custom else effect.label
    return f"{name}:{place[1]}: {cause}" if place[0] == name else f"{name}: {cause}"


@lru_cache(maxsize=64)
def graph_refusal(effect: Effect, options: Options) -> str | None:
    """Why numpy, live shaders and nodes cannot have it, if they cannot."""
    if effect.passes:
        return _at(effect, ("", 0), "it reads buffers or Shadertoy's textures, which need a GPU")
    try:
        _ = effect.custom and translate(link(effect, options))["EFFECT_color"]
    except CompileError as error:
        return _at(effect, (error.file, error.line), error.cause)
    return None


@lru_cache(maxsize=64)
def node_refusal(effect: Effect, options: Options, in_passes: bool) -> str | None:
    """Why nodes cannot have it, if they cannot. See `floats_held` for `in_passes`."""
    if not effect.custom or (cause := graph_refusal(effect, options)):
        return cause if effect.custom else None
    color = translate(link(effect, options))["EFFECT_color"]
    # Repeats are shared once calls are written out, but never so many as this.
    flat = walk(Builder().inline(color, {})) if color.size < 4 * MOST_OPERATIONS else None
    if (
        count := sum(node.op not in FREE for node in flat) if flat else color.size
    ) > MOST_OPERATIONS:
        cause = f"it takes {count:,} operations, and nodes are good for {MOST_OPERATIONS:,}"
        return _at(effect, heaviest(color), cause)
    try:
        whole = (composite_function if effect.on_screen else surface_function)(effect, options)
    except CompileError as error:
        return _at(effect, (error.file, error.line), error.cause)
    if effect.on_screen:
        return None
    emitted_and_transmitted = Builder().inline(whole, {})[:2]
    # On an opaque film, Cycles folds away what ties the two outputs together.
    build = Builder()
    opaque = {node: build.constant(0.0) for node in whole.inputs if node.data == "u_view_film"}
    films = emitted_and_transmitted, build.inline(whole, opaque)[:2]
    if (held := max(floats_held(each, _VARYING, in_passes) for each in films)) > MOST_FLOATS:
        cause = f"it holds {held} numbers at once, and Cycles is good for {MOST_FLOATS}"
        return _at(effect, heaviest(color), cause)
    if (taken := _uniform_bytes(walk(emitted_and_transmitted))) > MOST_UNIFORM_BYTES:
        cause = f"its constants take {taken // 1000} KB, and EEVEE has room for 56"
        return _at(effect, heaviest(color), cause)
    return None


def needs_layers(effect: Effect, options: Options) -> bool:
    """Tells whether it is a filter that is cached in layers, since nodes cannot hold it. Those know
    of no second image and of no camera, which a shader in our own form may follow."""
    may_have_them = effect.is_filter and effect.is_foreign and Role.SECOND not in effect.roles
    return may_have_them and node_refusal(effect, options, False) is not None


def _uniform_bytes(nodes: Iterable[Node]) -> int:
    total = 0
    for node in nodes:
        if node.op in FREE:
            continue
        linked = sum(arg.op != "constant" for arg in node.args)
        for_a_float = _BYTES_OF.get(node.op, 4 * max(3 - linked, 0))
        if node.op == "dot" or (node.width > 1 and works_on_vectors(node)):
            total += _BYTES_OF.get(node.op, 16 * max(3 - linked, 1) * (1 + (node.op == "clamp")))
            total += for_a_float if node.width == 4 else 0
        else:
            total += for_a_float * node.width
    return total


@lru_cache(maxsize=64)
def is_small(effect: Effect, options: Options) -> bool:
    """Tells whether it takes few operations, and gives up early on one that takes many."""
    try:
        color = translate_briefly(link(effect, options), _FEW_STEPS)["EFFECT_color"]
    except CompileError:
        return False
    if color.size > 4 * FEW_OPERATIONS:
        return False
    return sum(n.op not in FREE for n in walk(Builder().inline(color, {}))) <= FEW_OPERATIONS
