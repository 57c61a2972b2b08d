"""How large an effect is in its cell."""

from collections.abc import Sequence

import numpy as np

from ..compiler.placement import boxes, function_named, measure
from ..model.effect import Effect, Numbers, Options, Uniforms
from ..model.textures import Pixels
from ..render.backend import Size
from .bodies import BodyRenderer
from .timing import Timing

_FAINTEST = 0.002  # linear light or alpha
Box = tuple[float, float, float, float]  # left, bottom, right and top, from 0 to 1
_EVERYWHERE = 1e8
_MOST_ROOM = 2.0  # for bodies, in cells that hold the effect alone
_OPEN_WARP = 2.5  # the cell of a warp that has no end, in radii of its light


def fit(
    timing: Timing,
    cells: Sequence[Uniforms],
    size: Size,
    margin: float | None,
    with_warp: bool = False,
) -> Numbers:
    """The uniforms that place the effect. With a margin, it is a sprite that must fit the cell:
    its light, or `with_warp` all that it bends."""
    effect, values = timing.timeline.effect, timing.values

    def furthest(hook: str) -> float:
        """Most cells differ only in their phases, so each size is measured once."""
        options = effect.chosen(values)
        read = [
            node.data.removeprefix("u_") for node in function_named(effect, options, hook).inputs
        ]
        distinct = {tuple(cell.get(key) for key in read): cell for cell in cells}
        return max(measure(effect, options, hook, cell)[0] for cell in distinct.values())

    aspect = size[0] / size[1]
    fitted: Numbers = {"aspect": (aspect,)}
    if not effect.on_screen:
        if effect.bounded:
            fitted["reach"] = ((margin or 1.0) * max(1.0, furthest("EFFECT_bounds")),)
        bodies = BodyRenderer(effect, values, {})
        if bodies.bodies:
            spread = max(bodies.spread({**moment, **fitted}) for moment in timing.overview())
            fitted["reach"] = (fitted["reach"][0] * min(max(spread, 1.0), _MOST_ROOM),)
        return fitted
    fitted["view_scale"] = (1 / size[1] if values["size_unit"] == "pixels" else 1.0,)
    radius = light = margin * furthest("EFFECT_bounds") if margin and effect.bounded else 0.0
    if margin and with_warp:
        warp = furthest("EFFECT_extent")
        radius = max(warp, light) if warp < _EVERYWHERE else _OPEN_WARP * light
    elif not light and values["size_unit"] == "world":  # with no camera, meters mean nothing
        radius = furthest("EFFECT_extent")
    elif not light:
        return fitted
    if 0 < radius < _EVERYWHERE:
        fitted["view_scale"] = (0.5 * min(aspect, 1.0) / radius,)
    if margin:
        fitted["center"] = (0.5, 0.5)
    return fitted


def lit_share(frames: Sequence[Pixels]) -> float:
    """How much of the cell's width, about its middle, holds all that shows."""
    shown = np.max(frames, axis=(0, 3)) > _FAINTEST
    places = (np.flatnonzero(shown.any(axis=1 - axis)) for axis in (0, 1))
    spans = (np.abs(2 * at + 1 - side) + 3 for at, side in zip(places, shown.shape, strict=True))
    shares = (span.max(initial=0) / side for span, side in zip(spans, shown.shape, strict=True))
    return min(float(max(shares)), 1.0) or 1.0


def lit_box(picture: Pixels, faintest: float = _FAINTEST) -> Box | None:
    """Gives the box round all that shows, with a pixel to spare, or None if nothing does."""
    rows, columns = np.nonzero(picture.max(axis=2) > faintest)
    if not len(rows):
        return None
    height, width = picture.shape[:2]
    low = max(columns.min() - 1, 0) / width, max(rows.min() - 1, 0) / height
    return *low, min((columns.max() + 2) / width, 1.0), min((rows.max() + 2) / height, 1.0)


def zoomed(cell: Uniforms, zoom: float) -> Uniforms:
    key = "view_scale" if "view_scale" in cell else "reach"
    return {**cell, key: (cell[key][0] * (zoom if key == "view_scale" else 1 / zoom),)}


def warps_past_cell(effect: Effect, options: Options, cells: Sequence[Uniforms]) -> bool:
    changed = (boxes(effect, options, cell)[0] for cell in cells)
    return any(abs(side - 0.5) > 0.501 for box in changed for side in box)
