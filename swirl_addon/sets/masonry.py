"""Procedural stonework for the portal scene: rings of rough blocks, and runes."""

import math
from itertools import pairwise
from random import Random
from typing import cast

import bpy
from bpy.types import Material, Object

Range = tuple[float, float]
SHADE = "shade"  # a face attribute: one random number for each block
_JOINT = 0.012  # meters between two blocks
_SLICES = 3  # along a block's arc
# A rune is a stem and a few of these strokes, in a box from -1 to 1.
_STROKES = (
    ((0, 1), (1, 0.4)), ((0, 1), (-1, 0.4)), ((0, -1), (1, -0.4)), ((0, -1), (-1, -0.4)),
    ((0, 0), (1, 0.5)), ((0, 0), (-1, 0.5)), ((0, -0.1), (1, -0.7)), ((-1, -0.3), (1, 0.3)),
)  # fmt: skip


class Masonry:
    """Collects blocks round the Z axis into one mesh."""

    def __init__(self, seed: int) -> None:
        self.random = Random(seed)
        self._vertices: list[tuple[float, ...]] = []
        self._faces: list[tuple[int, ...]] = []
        self._shades: list[float] = []

    def block(self, radii: Range, angles: Range, heights: Range, rough: float = 0.008) -> None:
        (inner, outer), (low, high), first = radii, heights, len(self._vertices)
        for step in range(_SLICES + 1):
            for radius, z in ((inner, low), (outer, low), (outer, high), (inner, high)):
                joint = _JOINT / 2 / radius
                angle = angles[0] + joint + (angles[1] - angles[0] - 2 * joint) * step / _SLICES
                place = radius * math.cos(angle), radius * math.sin(angle), z
                self._vertices.append(tuple(p + self.random.uniform(-rough, rough) for p in place))
        rings = [range(at, at + 4) for at in range(first, len(self._vertices), 4)]
        faces = [tuple(rings[0]), tuple(reversed(rings[-1]))]
        for near, far in pairwise(rings):
            faces += [(near[i], far[i], far[(i + 1) % 4], near[(i + 1) % 4]) for i in range(4)]
        self._faces += faces
        self._shades += [self.random.random()] * len(faces)

    def course(self, radii: Range, count: int, heights: Range, uneven: float = 0.012) -> None:
        """A whole circle of blocks."""
        turn = self.random.random()
        ends = [(index + turn) * math.tau / count for index in range(count + 1)]
        for angles in pairwise(ends):
            top = heights[1] + self.random.uniform(-uneven, uneven)
            self.block((radii[0] + _JOINT, radii[1]), angles, (heights[0], top))

    def finish(self, name: str, material: Material) -> Object:
        mesh = bpy.data.meshes.new(name)
        mesh.from_pydata(self._vertices, [], self._faces)
        cast(
            bpy.types.FloatAttribute, mesh.attributes.new(SHADE, "FLOAT", "FACE")
        ).data.foreach_set("value", self._shades)
        mesh.materials.append(material)
        obj = bpy.data.objects.new(name, mesh)
        bevel = cast(bpy.types.BevelModifier, obj.modifiers.new("Worn Edges", "BEVEL"))
        bevel.width, bevel.segments = 0.022, 2
        return obj


def runes(
    name: str, places: list[tuple[float, float, float]], size: float, material: Material
) -> Object:
    """A rune at each radius, angle and height, on both faces."""
    random, corners = Random(3), []
    for radius, angle, z in places:
        outward = complex(math.cos(angle), math.sin(angle))
        for stroke in (((0, -1), (0, 1)), *random.sample(_STROKES, 3)):
            start, end = (outward * (radius + size * complex(y, 0.6 * x)) for x, y in stroke)
            side = (end - start) / abs(end - start) * 0.085j * size
            z += 1e-4  # strokes that cross must not lie in one plane
            outline = (start - side, end - side, end + side, start + side)
            corners += [(at.real, at.imag, height) for height in (z, -z) for at in outline]
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(corners, [], [range(at, at + 4) for at in range(0, len(corners), 4)])
    mesh.materials.append(material)
    return bpy.data.objects.new(name, mesh)
