"""A movie clip's lens distortion, as maps between the plate and the render.

Blender's Movie Distortion node knows nothing of what lies beyond the frame, which a wide lens
brings into it. So the render is made wider by an overscan, and these maps allow for that.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from bpy.types import Image, MovieClip, NodeSocket

from ...model.srgb import Floats
from ...model.textures import TextureKind
from ...scene.compositor.pixels import filtered
from ...scene.nodes.builder import NodeBuilder, Wire
from ...scene.state import images
from ...scene.state.plates import Plate, tracking_of

_COEFFICIENTS = {
    "POLYNOMIAL": ("k1", "k2", "k3"),
    "DIVISION": ("division_k1", "division_k2"),
    "NUKE": ("nuke_k1", "nuke_k2", "nuke_p1", "nuke_p2"),
    "BROWN": ("brown_k1", "brown_k2", "brown_k3", "brown_k4", "brown_p1", "brown_p2"),
}
_MAP_SIDE = 257
_NEWTON_STEPS, _NUDGE, _LONGEST_STEP = 16, 1e-6, 0.1
_MOST_OVERSCAN = 1.5


class Lens(NamedTuple):
    """Its points are complex numbers, with U as the real part and V as the imaginary one."""

    model: str
    coefficients: tuple[float, ...]
    center: tuple[float, float]  # This is the principal point, in UV.
    span: tuple[float, float]  # This is the frame's size, in the unit that the model works in.

    def _formula(self, point: Floats) -> Floats:
        """Gives a distorted point from an undistorted one. Nuke's model goes the other way."""
        x, y = point.real, point.imag
        r2 = x * x + y * y
        if self.model == "NUKE":
            k1, k2, p1, p2 = self.coefficients
            radial = 1 + r2 * (k1 + r2 * k2)
            return x / (radial + p1 * y * y) + 1j * y / (radial + p2 * x * x)
        radial = np.polyval([*self.coefficients[:4][::-1], 1], r2)
        if self.model == "BROWN":
            p1, p2 = self.coefficients[4:]
            across = p1 * (r2 + 2 * x * x) + 2 * p2 * x * y
            up = p2 * (r2 + 2 * y * y) + 2 * p1 * x * y
            return point * radial + across + 1j * up
        return point / radial if self.model == "DIVISION" else point * radial

    def _inverse(self, target: Floats) -> Floats:
        point = target
        for _ in range(_NEWTON_STEPS):
            here = self._formula(point)
            across, up = ((self._formula(point + way * _NUDGE) - here) / _NUDGE for way in (1, 1j))
            error, area = target - here, (across.conj() * up).imag
            step = (error.conj() * up).imag + 1j * (across.conj() * error).imag
            # Far out a model folds back on itself, and a point there has no inverse.
            step = np.where(area > 0.01, step / np.maximum(area, 0.01), 0)
            point = point + step * _LONGEST_STEP / np.maximum(abs(step), _LONGEST_STEP)
        return point

    def _moved(self, uv: Floats, by_formula: bool) -> Floats:
        offset, (width, height) = uv - complex(*self.center), self.span
        point = offset.real * width + 1j * offset.imag * height
        point = self._formula(point) if by_formula else self._inverse(point)
        return point.real / width + 1j * point.imag / height + complex(*self.center)

    def distorted(self, uv: Floats) -> Floats:
        return self._moved(uv, self.model != "NUKE")

    def undistorted(self, uv: Floats) -> Floats:
        return self._moved(uv, self.model == "NUKE")


def lens_of(plate: Plate | None) -> Lens | None:
    """Gives None for a plate with no distortion."""
    if not isinstance(plate, MovieClip) or min(plate.size) == 0:
        return None
    camera = tracking_of(plate).camera
    model = camera.distortion_model
    coefficients = tuple(round(getattr(camera, name, 0.0), 7) for name in _COEFFICIENTS[model])
    if not any(coefficients):
        return None
    width, height = plate.size[0], plate.size[1] / camera.pixel_aspect
    unit = max(width, height) / 2 if model == "NUKE" else camera.focal_length_pixels
    across, up = (round(0.5 + each / 2, 7) for each in camera.principal_point)
    return Lens(
        model, coefficients, (across, up), (round(width / unit, 7), round(height / unit, 7))
    )


def _grid(side: int) -> Floats:
    steps = np.linspace(0, 1, side)
    return steps + 1j * steps[:, None]


@lru_cache(maxsize=8)
def overscan_for(lens: Lens) -> float:
    """Gives how much wider than the frame a render must be, to cover all of the plate."""
    offsets = lens.undistorted(_grid(33)) - (0.5 + 0.5j)
    reach = 2 * max(abs(offsets.real).max(), abs(offsets.imag).max())
    return min(max(math.ceil(reach * 200) / 200, 1.0), _MOST_OVERSCAN)


def radial_fit(lens: Lens, overscan: float) -> list[float]:
    """Gives the value of `plates.LENS_FIT_KEY`."""
    middle, center, aspect = 0.5 + 0.5j, complex(*lens.center), lens.span[0] / lens.span[1]
    axis = (center - middle) / overscan + middle
    in_plate = _grid(16).ravel()
    before, after = (lens.undistorted(in_plate) - center) / overscan, in_plate - center
    squared = (before.real * aspect) ** 2 + before.imag**2
    polynomial = np.polyfit(squared, abs(after) / abs(before), 3)[::-1]
    return [axis.real, axis.imag, *lens.center, aspect, *polynomial.tolist()]


def _map_image(lens: Lens, overscan: float, to_render: bool) -> Image:
    """Gives an image of offsets in UV, whose corner pixels lie on the frame's corners."""
    recipe = ("Lens", lens, overscan, to_render)
    if image := images.with_recipe(recipe):
        return image
    uv, middle = _grid(_MAP_SIDE), 0.5 + 0.5j
    if to_render:
        offsets = (lens.undistorted(uv) - middle) / overscan + middle - uv
    else:
        offsets = lens.distorted((uv - middle) * overscan + middle) - uv
    pixels = np.dstack([offsets.real, offsets.imag, np.zeros(uv.shape)])
    return images.packed(pixels.astype(np.float32), recipe, TextureKind.DATA)


def mapped(
    nodes: NodeBuilder, lens: Lens, overscan: float, uv: Wire, to_render: bool
) -> NodeSocket:
    """Takes a UV of the plate's to the render or, without `to_render`, the other way."""
    image = nodes.one("CompositorNodeImage", image=_map_image(lens, overscan, to_render))
    inner, edge = 1 - 1 / _MAP_SIDE, 0.5 / _MAP_SIDE
    at = nodes.vector_math("MULTIPLY_ADD", uv, (inner, inner, 0.0), (edge, edge, 0.0))
    return nodes.vector_math("ADD", uv, filtered(nodes, image, at, repeats=False)[0])
