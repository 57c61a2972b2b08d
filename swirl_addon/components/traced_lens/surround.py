"""The lens that surrounds the camera. Rays go from plane to plane: see lib/chords.glsl.

A sphere round the camera starts its rays on their first chord, and one round the whole lens catches
those that meet no plane.
"""

from collections.abc import Sequence

import numpy as np
from bpy.types import NodeSocket

from ...compiler.placement import measure
from ...scene.component import Look
from ...scene.nodes.builder import NodeBuilder, Wire
from .base import (
    AT_CAMERA,
    Ray,
    attribute,
    facing,
    in_world,
    marked,
    only_where,
    onward,
    sphere_at_camera,
)

HOOKS = ("chord_light", "chord_disc", "chord_position", "chord_direction", "chord_is_near")
_IS_DISC, _IS_OUTERMOST = "is_disc", "is_outermost"
_RINGS = 12
_PAST_OUTERMOST = 1.05  # The planes end a little outside the outer sphere, so that no gap is left.


def _normals(look: Look) -> list[tuple[float, ...]]:
    """Reads the planes' normals from the effect's GLSL, and gives them in the Empty's space."""
    found: list[tuple[float, ...]] = []
    for three in range(3):
        given = ({"v": axis, "three": (three,)} for axis in np.diag((1.0, 1.0, -1.0)).tolist())
        parts_along = [measure(look.effect, look.options, "EFFECT_chord_planes", g) for g in given]
        found += zip(*parts_along, strict=True)
    return found


def _plane(nodes: NodeBuilder, radius: Wire) -> Wire:
    """Gives a disc whose faces grow with the distance from its center. On one large face, a ray's
    place near the hole would be lost to rounding."""
    inputs = {"Vertices": 16, "Side Segments": _RINGS, "Depth": 0.0}
    disc = nodes.add("GeometryNodeMeshCone", inputs, fill_type="NONE").outputs[0]
    position = nodes.one("GeometryNodeInputPosition")
    growth = nodes.math("POWER", nodes.vector_math("LENGTH", position), 3.0)
    size = nodes.math("MULTIPLY", growth, nodes.math("MULTIPLY", radius, _PAST_OUTERMOST))
    return nodes.one("GeometryNodeSetPosition", disc, None, nodes.scale(position, size))


def geometry(nodes: NodeBuilder, radius: Wire, look: Look) -> Wire:
    plane = _plane(nodes, radius)
    disc, *others = (facing(nodes, plane, normal) for normal in _normals(look))
    outermost = nodes.one("GeometryNodeMeshIcoSphere", radius, 3)
    return nodes.join(
        marked(nodes, disc, _IS_DISC),
        *others,
        marked(nodes, outermost, _IS_OUTERMOST),
        sphere_at_camera(nodes, radius),
    )


def shader(nodes: NodeBuilder, ray: Ray, results: Sequence[NodeSocket]) -> Wire:
    """`results` are those of HOOKS."""
    light, lost, disc, cover, place, way, is_close = results
    math = nodes.math
    bent = in_world(nodes, place, "POINT"), in_world(nodes, way, "VECTOR")
    # Cycles skips the branch of a Mix Shader that has no weight, and so the disc's shading.
    lit = nodes.vector_math("MULTIPLY_ADD", disc, math("SUBTRACT", 1.0, lost), light)
    at_disc = onward(nodes, lit, nodes.mix(lost, 1.0, cover), *bent)
    elsewhere = onward(nodes, light, lost, *bent)
    shader = nodes.one("ShaderNodeMixShader", attribute(nodes, _IS_DISC), elsewhere, at_disc)
    only_bent = nodes.one("ShaderNodeBsdfRayPortal", (1.0, 1.0, 1.0), *bent)
    shader = nodes.one("ShaderNodeMixShader", is_close, only_bent, shader)
    # A chord goes straight through the sphere at the camera, and into the outer one.
    is_near = math("SUBTRACT", attribute(nodes, AT_CAMERA), ray.is_leaving_camera)
    is_entering = math("SUBTRACT", attribute(nodes, _IS_OUTERMOST), ray.surface["Backfacing"])
    is_ignored = math("MAXIMUM", is_near, math("MULTIPLY", is_entering, ray.has_passed_any))
    return only_where(nodes, math("LESS_THAN", is_ignored, 0.5), shader)
