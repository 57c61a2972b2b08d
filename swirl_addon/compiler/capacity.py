"""Whether a user's shader fits a target, worked out before anything is built."""

from functools import lru_cache

from ..errors import CompileError
from ..model.effect import Effect, Options
from .cycles_stack import floats_held
from .frontend import translate
from .graph import FREE, Builder, heaviest, walk
from .linking import SHUTTER, composite_function, composite_program, defines, link, surface_function

MOST_OPERATIONS = 10_000  # Cycles compiles so many in a few seconds, and again on every frame
# Cycles holds 255 floats at once, and renders a material that needs more black. The rest is for
# what this estimate leaves out: constants on their way into a node, and the nodes round ours.
MOST_FLOATS = 200
_VARYING = (
    "uv",
    "u_aspect",
    "u_slope",
    "u_ray",
    "u_in_frame",
    SHUTTER,
)  # Cycles folds the others away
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
    if (held := floats_held(emitted_and_transmitted, _VARYING, in_passes)) > MOST_FLOATS:
        cause = f"it holds {held} numbers at once, and Cycles is good for {MOST_FLOATS}"
        return _at(effect, heaviest(color), cause)
    return None
