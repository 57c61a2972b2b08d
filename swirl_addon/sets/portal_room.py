"""A dim round room, and far from it a sunlit ruin for its portal to lead to."""

import math

import bpy
from bpy.types import Object, Scene
from mathutils import Matrix, noise

from . import masonry, materials
from .portal_scene import aimed, scene_like

PORTAL_HEIGHT = 1.2
EXIT_AT = (0.0, 300.0, PORTAL_HEIGHT)
_DUNES, _CELLS = 240.0, 96


def _room() -> Object:
    blocks = masonry.Masonry(seed=4)
    for ring in range(12):
        blocks.course((0.01 + 0.6 * ring, 0.61 + 0.6 * ring), 4 + 5 * ring, (-0.2, 0))
    for row in range(8):
        blocks.course((6.8, 7.6), 40, (0.55 * row - 0.05, 0.55 * row + 0.51))
    for start in (0, math.pi):  # no sun may come through the joints
        blocks.block((9.4, 10), (start - 0.1, start + math.pi + 0.1), (-0.3, 4.4))
    blocks.block((0.001, 12), (0, math.pi), (4.3, 4.5))
    blocks.block((0.001, 12), (math.pi, math.tau), (4.3, 4.5))
    return blocks.finish("Room", materials.stone("Room Stone", (0.2, 0.19, 0.19), roughness=0.4))


def _ruin() -> Object:
    blocks = masonry.Masonry(seed=5)
    for ring in range(4):
        blocks.course((0.01 + 0.7 * ring, 0.71 + 0.7 * ring), 4 + 5 * ring, (-0.3, 0), uneven=0.02)
    pillars = ((7, 62, 7), (8, 104, 4), (13, 77, 9), (15, 118, 8), (21, 96, 11), (26, 70, 5))
    for radius, degrees, drums in pillars:
        for drum in range(drums):
            angle, half = (
                math.radians(degrees + blocks.random.uniform(-0.2, 0.2)),
                0.4 + 0.15 * (not drum),
            )
            angles = angle - half / radius, angle + half / radius
            blocks.block(
                (radius - half, radius + half), angles, (0.6 * drum - 0.6, 0.6 * drum - 0.01), 0.02
            )
    return blocks.finish("Ruin", materials.stone("Sandstone", (0.62, 0.42, 0.24), roughness=0.9))


def _dunes() -> Object:
    steps = [_DUNES * (index / _CELLS - 0.5) for index in range(_CELLS + 1)]

    def height(x: float, y: float) -> float:
        ridges = 1 - abs(noise.noise((x / 38, y / 26, 0.3)))
        return min(max(math.hypot(x, y) - 20, 0) / 9, 8) * ridges**2 - 0.12

    corners = (row * len(steps) + column for row in range(_CELLS) for column in range(_CELLS))
    faces = [(at, at + 1, at + 1 + len(steps), at + len(steps)) for at in corners]
    mesh = bpy.data.meshes.new("Dunes")
    mesh.from_pydata(
        [(x, y, height(x, y)) for y in steps for x in steps], [], faces, shade_flat=False
    )
    mesh.materials.append(materials.plain("Sand", (0.72, 0.4, 0.15)))
    return bpy.data.objects.new("Dunes", mesh)


def new_shot(like: Scene) -> Scene:
    """Its camera walks up to the place for the portal, and through it."""
    scene = scene_like(like, "Portal Room", seconds=6)
    scene.world, scene.cursor.location.z = materials.day_sky(), PORTAL_HEIGHT
    scene.camera = camera = aimed(bpy.data.cameras.new("Camera"), (0, 0, 0), (0, 1, 0))
    camera.data.lens, camera.data.clip_start = 26, 0.02
    path = {0: (2.4, -4.6, 0.46), 0.45: (1.3, -4.0, 0.31), 1: (-0.25, 1.6, 0.0)}
    for along, (x, y, turn) in path.items():
        camera.location, camera.rotation_euler.z = (x, y, PORTAL_HEIGHT + 0.1), turn
        for name in ("location", "rotation_euler"):
            camera.keyframe_insert(name, frame=1 + round(along * (scene.frame_end - 1)))
    sun = aimed(bpy.data.lights.new("Sun", "SUN"), (6, -3, 5), (0, 0, 0))
    sun.data.color, sun.data.energy = (1.0, 0.9, 0.75), 2.4
    far = _ruin(), _dunes()
    for obj in far:
        obj.matrix_basis = Matrix.Translation((*EXIT_AT[:2], 0))
    for obj in (camera, sun, _room(), *far):
        scene.collection.objects.link(obj)
    return scene
