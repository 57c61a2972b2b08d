"""The lens that surrounds the camera. A ray goes from plane to plane in chords: see lib/chords.glsl.

A sphere round the camera starts its rays on their first chord, and one round the whole lens catches
those that meet no plane.
"""

from collections.abc import Iterable

import numpy as np
from bpy.types import ID, Object

from ...compiler.linking import defines
from ...compiler.placement import measure
from ...model.effect import is_traced
from ...scene import parts
from ...scene.component import Copy, Look, Reader
from ...scene.compositor import screens
from ...scene.nodes.builder import NodeBuilder, Wire
from ...scene.state import survey
from .base import (
    AT_CAMERA,
    IN_OWN_SPACE,
    Ray,
    TracedPart,
    attribute,
    facing,
    in_world,
    marked,
    only_where,
    onward,
    sphere_at_camera,
)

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


def _traced_beside(copy: Copy) -> list[Copy]:
    """Finds the other traced black holes in the scenes that this one is in."""
    found = []
    for scene in survey.scenes_of(copy.obj):
        reader = Reader(scene)
        for placed in screens.in_scene(scene):
            if placed.obj != copy.obj or placed.instancers:
                found += reader.copies(placed.obj)
    traced = (each for each in found if is_traced(each.look.values))
    return [each for each in traced if defines(each.look.effect, "traced_light")]


def surrounds(copy: Copy) -> bool:
    """Tells whether the hole has this lens. Another hole's planes would cut its chords short, so
    several in a scene have flat lenses."""
    return bool(copy.look.values["use_surround"]) and not _traced_beside(copy)


class BlackHoleLens(TracedPart):
    """One of the two lenses between which `surrounds` chooses."""

    watches_collections = True

    def sources(self, copy: Copy) -> Iterable[ID | str | None]:
        scenes = survey.scenes_of(copy.obj) if is_traced(copy.look.values) else []
        others = (placed.obj for scene in scenes for placed in screens.in_scene(scene))
        return [*super().sources(copy), *others]


class SurroundLens(BlackHoleLens):
    name = "surround_lens"
    label = "Surround Lens"
    hooks = ("chord_light", "chord_disc", "chord_position", "chord_direction", "chord_is_near")
    size_hook = "EFFECT_chord_size"
    transparent_layers = 36  # This takes a ray twice round the hole.

    def is_wanted(self, copy: Copy) -> bool:
        return super().is_wanted(copy) and surrounds(copy)

    def new_object(self) -> Object:
        obj = super().new_object()
        obj.display_type = "BOUNDS"  # Its planes would fill the viewport with lines.
        return obj

    def geometry(self, nodes: NodeBuilder, radius: Wire, look: Look) -> Wire:
        plane = _plane(nodes, radius)
        disc, *others = (facing(nodes, plane, normal) for normal in _normals(look))
        outermost = nodes.one("GeometryNodeMeshIcoSphere", radius, 3)
        return nodes.join(
            marked(nodes, disc, _IS_DISC),
            *others,
            marked(nodes, outermost, _IS_OUTERMOST),
            sphere_at_camera(nodes, radius),
        )

    def shader(self, nodes: NodeBuilder, look: Look) -> Wire:
        ray, math = Ray(nodes, turns_once=False), nodes.math
        given = {"start": ray.start, "point": ray.point, "way": ray.way, "eye": ray.eye}
        given["path"] = nodes.one("ShaderNodeCombineXYZ", ray.is_camera, ray.has_passed_any)
        node = parts.new_hooks_node(nodes, look, self.hooks, {**given, **IN_OWN_SPACE})
        light, lost, disc, cover, place, way, is_close = node.outputs
        bent = in_world(nodes, place, "POINT"), in_world(nodes, way, "VECTOR")
        # Cycles skips the branch of a Mix Shader that has no weight, and with it the disc's shading.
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
