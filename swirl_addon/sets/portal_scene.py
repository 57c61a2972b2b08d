"""A portal in a stone ring with its light, and a whole shot round it."""

import math
from contextlib import suppress

import bpy
from bpy.types import ID, Object, Scene
from mathutils import Vector

from .. import compat
from ..components import light as portal_light
from ..scene import parts
from ..scene.compositor import user_tree
from ..scene.nodes.builder import NodeBuilder
from ..scene.state.schema import Key
from . import masonry, materials

_BLOCKS = 18
_RING = (0.97, 1.36)  # radii; the portal's disc ends at 1
_HALF_DEPTH = 0.2
_DAIS_TOP = 0.3
PORTAL_HEIGHT = _DAIS_TOP + 1.3
_SHOT_SECONDS = 5
_COPIED_SETTINGS = (
    "engine", "fps", "fps_base", "resolution_x", "resolution_y", "resolution_percentage", "filepath"
)  # fmt: skip


def _ring() -> tuple[Object, Object]:
    blocks, places, step = masonry.Masonry(seed=1), [], math.tau / _BLOCKS
    for index in range(_BLOCKS):
        angle, is_keystone = math.pi / 2 + index * step, index % 3 == 0
        proud = 0.06 if is_keystone else blocks.random.uniform(-0.015, 0.015)
        radii = _RING[0] - proud / 3, _RING[1] + proud * (3.5 if index == 0 else 2)
        depth = _HALF_DEPTH + proud
        blocks.block(radii, (angle - step / 2, angle + step / 2), (-depth, depth))
        places.append((sum(radii) / 2, angle, depth + 0.009))
    stone = materials.stone("Portal Stone", (0.24, 0.225, 0.21), roughness=0.8)
    return blocks.finish("Stone Ring", stone), masonry.runes(
        "Runes", places, 0.085, materials.rune_glow()
    )


def add_ring(portal: Object) -> None:
    """Gives the portal a ring, runes and a light, as its children."""
    ring, runes = _ring()
    light = bpy.data.objects.new("Portal Light", bpy.data.lights.new("Portal Light", "POINT"))
    light.location.z, light.data.shadow_soft_size = 0.65, 0.4
    has_lamp = portal_light.PortalLight.name in parts.active_parts(portal)
    for child in (ring, runes, *[light] * (not has_lamp)):
        portal.users_collection[0].objects.link(child)
        child.parent = portal
    runes.visible_shadow = False
    portal_light.follow_parent(runes)
    if has_lamp:
        bpy.data.batch_remove([light, light.data])
    else:
        portal_light.follow_parent(light)


def _courtyard() -> Object:
    blocks = masonry.Masonry(seed=2)
    blocks.course((0.01, 0.75), 5, (0, _DAIS_TOP))
    blocks.course((0.75, 1.3), 11, (0, _DAIS_TOP))
    blocks.course((1.3, 1.85), 16, (0, _DAIS_TOP))
    blocks.course((1.8, 2.35), 20, (0, _DAIS_TOP / 2))
    radius = 2.3
    while radius < 11:
        width = 0.4 + radius / 10
        count = round(math.tau * radius / (1.4 * width))
        blocks.course((radius, radius + width), count, (-0.1, 0))
        radius += width
    # Broken pillars, behind and beside the portal.
    for degrees, drums in ((22, 3), (50, 7), (74, 3), (139, 7), (166, 4)):
        for drum in range(drums):
            angle = math.radians(degrees + blocks.random.uniform(-0.35, 0.35))
            half = 0.42 if drum == 0 else 0.31
            radii, angles = (5.2 - half, 5.2 + half), (angle - half / 5.2, angle + half / 5.2)
            blocks.block(radii, angles, (0.52 * drum, 0.52 * drum + 0.51), rough=0.02)
    stone = materials.stone("Courtyard Stone", (0.15, 0.15, 0.155), roughness=0.42)
    return blocks.finish("Courtyard", stone)


def aimed(data: ID, location: tuple[float, ...], target: tuple[float, ...]) -> Object:
    obj = bpy.data.objects.new(data.name, data)
    obj.location = location
    obj.rotation_euler = (Vector(target) - obj.location).to_track_quat("-Z", "Y").to_euler()
    return obj


def scene_like(like: Scene, name: str, seconds: float) -> Scene:
    """An empty one, in the other's format."""
    scene = bpy.data.scenes.new(name)
    for setting in _COPIED_SETTINGS:
        setattr(scene.render, setting, getattr(like.render, setting))
    scene.frame_end = 1 + round(seconds * scene.render.fps / scene.render.fps_base)
    return scene


def new_shot(like: Scene) -> Scene:
    """A scene at night, with a camera on the place for the portal."""
    scene = scene_like(like, "Portal", _SHOT_SECONDS)
    scene.world = materials.night_sky()
    scene.camera = aimed(bpy.data.cameras.new("Camera"), (2.2, -6.7, 1.6), (0, 0, 1.52))
    scene.camera.data.lens = 36
    moon = aimed(bpy.data.lights.new("Moon", "SUN"), (-6, -2.5, 5), (0, 0, 0))
    moon.data.color, moon.data.energy, moon.data.angle = (0.5, 0.68, 1.0), 2.6, 0.15
    for obj in (scene.camera, moon, _courtyard()):
        scene.collection.objects.link(obj)
    scene.cursor.location.z = PORTAL_HEIGHT
    return scene


_BLOOM, _BLOOM_KEY = "Swirl FX Bloom", Key("bloom", bool)


def add_bloom(scene: Scene) -> None:
    """Last in the compositor, and only once."""
    tree = user_tree.editable_tree(scene)
    if _BLOOM in tree.nodes or any(_BLOOM_KEY in node for node in tree.nodes):
        return
    inputs = {"Threshold": 0.7, "Strength": 0.7, "Size": 0.6}
    glare = NodeBuilder(tree).add("CompositorNodeGlare", name=_BLOOM, label=_BLOOM)
    compat.choose(glare, "Type", "Bloom", before_5="glare_type")
    NodeBuilder(tree).feed(glare, inputs)
    glare[_BLOOM_KEY] = True
    user_tree.insert_last(tree, glare)


def use_aces(scene: Scene) -> bool:
    """Gives whether the color configuration has it; it cannot be asked, only tried."""
    for name in ("ACES 1.3", "ACES 2.0"):
        with suppress(TypeError):
            scene.view_settings.view_transform = name
            return True
    return False


def raise_contrast(scene: Scene) -> None:
    """Plain AgX washes a glow out."""
    with suppress(TypeError):
        scene.view_settings.look = "AgX - High Contrast"
