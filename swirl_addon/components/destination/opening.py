"""The shape that a portal's opening has at present, for nodes and for numpy."""

from functools import lru_cache

import numpy as np
from bpy.types import Material
from mathutils import Matrix
from numpy.typing import NDArray

from ...compiler.gates import gate_function
from ...compiler.graph import Function
from ...compiler.linking import link as linked
from ...compiler.linking import with_clamped_inputs
from ...compiler.targets.numpy_kernel import evaluate, evaluate_each
from ...compiler.targets.sampling import Sampler
from ...model.effect import Effect, Options
from ...model.parameters import Values
from ...scene.state import image_files, images
from ...scene.state.owner import read, require_effect
from .exits import Link

Floats = NDArray[np.float64]
# A gate lies at the portal's center, and its sides are those of a quad that has not grown.
GIVEN_BY_GATE = {"center": (0.5, 0.5), "reach": (1.0,)}


def surface_function() -> Function:
    return gate_function("surface", "x", "y", "z", "origin")


@lru_cache(maxsize=32)
def outside_function(effect: Effect, options: Options) -> Function:
    """Gives a function of `uv` that is negative inside the opening."""
    return with_clamped_inputs(effect, linked(effect, options), {"outside": "EFFECT_outside"})


def surface_matrix(link: Link, portal: Matrix) -> Floats:
    """Gives the matrix from u, v and the height over the portal's surface to the world."""
    given = {**link.uniforms(portal, portal), "sides": link.entrance_gate.sides}
    return np.vstack([np.transpose(evaluate(surface_function(), given)), (0, 0, 0, 1)])


def is_inside(material: Material, surface: Floats, uvs: Floats) -> NDArray[np.bool_]:
    """Tells which of these points lie in the opening of an evaluated material."""
    effect = require_effect(material)
    values, derived = read(material, effect)
    function, shown = outside_function(effect, effect.chosen(values)), images.shown(material)
    samplers = {}
    for key in function.textures:
        pixels = image_files.pixels_of(shown[key].image.original, shown[key].reading)
        samplers[key] = Sampler(pixels, effect.texture(key).kind)
    width, height = np.linalg.norm(surface[:3, :2], axis=0)
    given: Values = {param.key: np.ravel(values[param.key]) for param in effect.shader_params}
    given = {**given, **derived, **GIVEN_BY_GATE}
    given |= {"aspect": (width / max(height, 1e-9),), "uv": list(uvs.T)}
    [outside] = evaluate_each(function, len(uvs), given, samplers)
    return np.asarray(outside[:, 0] < 0)
