"""A portal's body at work, and film strips of portals that are thrown across the set."""

import math
from pathlib import Path

import bpy

from swirl_addon import api

from .stage import aim, factory_scene, montage, still

_THROW = {30: (-2.4, 1.2, 0.6), 38: (0, 1.9, 0), 46: (2.4, 1.2, -0.6)}  # x, z and the turn


def _new_shot() -> bpy.types.Scene:
    scene = factory_scene((220, 190), 8, is_night=True)
    scene.cursor.location.z = 1.2
    return scene


def _from_the_side() -> None:
    api.add_effect("portal")
    aim((4.8, -1.3, 1.5), (0, 0, 1.2), lens=45)


def _plume() -> None:
    api.add_ramp(api.add_effect("liquid_gate"), "open", 14, 54)
    aim((4.6, -3.4, 1.5), (0, -0.8, 1.2))


def _contact() -> None:
    portal = api.add_effect("liquid_gate")
    place, turn = (0.35, -0.5, 1), (math.pi / 2, 0, 0.3)
    bpy.ops.mesh.primitive_cylinder_add(radius=0.13, depth=1.6, location=place, rotation=turn)
    bpy.ops.object.shade_auto_smooth()
    api.add_contact(portal, [bpy.context.object])
    aim((-1.2, -2.8, 1.6), (0.1, 0, 1.15))


def _conform() -> None:
    portal = api.add_effect("orange_oval")
    bpy.ops.mesh.primitive_cylinder_add(vertices=64, radius=0.7, depth=9, location=(0, 0.8, 0))
    api.conform(portal, bpy.context.object)
    bpy.ops.object.empty_add(location=(40, 0, 1.2))
    api.set_destination(portal, bpy.context.object)
    bpy.ops.mesh.primitive_monkey_add(location=(38.6, 3, 1.2))
    bpy.ops.object.light_add(location=(39, 0.5, 3))
    bpy.context.object.data.energy = 500
    aim((1.8, -3.6, 1.4), (0, 0.3, 1.2))


def _colliders() -> None:
    bpy.context.scene.cursor.location.z = 1.9
    ring, steps = api.add_effect("spark_ring"), bpy.data.collections.new("Steps")
    for step in range(3):
        bpy.ops.mesh.primitive_cube_add(location=(-0.6 * step, 0, -0.25 * step - 0.25))
        bpy.context.object.scale.y += 0.2 * step
        steps.objects.link(bpy.context.object)
    api.set_colliders(ring, steps)
    aim((-3, -5, 2.4), (-0.4, 0, 1.4))


def _thrown(preset: str, folder: Path) -> list[Path]:
    _new_shot().render.use_motion_blur = True
    portal = api.add_effect(preset)
    for frame, (x, z, turn) in _THROW.items():
        portal.location, portal.rotation_euler.z = (x, 0, z), turn
        for path in ("location", "rotation_euler"):
            portal.keyframe_insert(path, frame=frame)
    aim((0, -8.5, 1.8), (0, 0, 1.5), lens=40)
    return [still(folder / f"{preset} {frame}.png", frame) for frame in (30, 35, 40, 45, 52)]


def make(folder: Path) -> None:
    files = []
    for set_up in (_from_the_side, _plume, _contact, _conform, _colliders):
        _new_shot()
        set_up()
        files.append(still(folder / f"{set_up.__name__}.png", 30))
    montage([*files, *_thrown("portal", folder), *_thrown("spark_ring", folder)], 5, "body.jpg")
