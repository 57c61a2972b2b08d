"""A portal with its swirl off, an exit with markers behind it, and the camera that stands there.

It needs only bpy, so that a window can run it too.
"""

import math

import bpy
import numpy as np
from mathutils import Euler, Matrix

NO_SWIRL = {"pattern_gain": 0, "rim_gain": 0, "core_gain": 0, "bend": 0}
EYES = ((0.9, -4.0, 0.5), (-1.1, -2.6, -0.3))
# In the exit's own space.
MARKERS = {(1, 0, 0): (0.3, 0.3, -0.5), (0, 1, 0): (-0.1, -0.35, -1.1), (0, 0, 1): (-0.05, 0.3, -2)}


def ball(color, matrix, radius=0.09, scene=None):
    bpy.ops.mesh.primitive_uv_sphere_add(radius=radius, segments=16, ring_count=8)
    obj, material = bpy.context.object, bpy.data.materials.new("Marker")
    if bpy.app.version < (5, 0):
        material.use_nodes = True
    material.diffuse_color, tree = (*color, 1), material.node_tree
    emission = tree.nodes.new("ShaderNodeEmission")
    emission.inputs[0].default_value = (*color, 1)
    tree.links.new(emission.outputs[0], tree.nodes["Material Output"].inputs[0])
    obj.active_material, obj.matrix_world = material, matrix
    if scene:
        obj.users_collection[0].objects.unlink(obj)
        scene.collection.objects.link(obj)
    return obj


def marked_exit(api, scene=None):
    """Gives the portal, its exit, and what stands behind that."""
    api.set_values(portal := api.add_effect("classic_portal"), **NO_SWIRL)
    far = bpy.data.objects.new("Exit", None)
    (scene or bpy.context.scene).collection.objects.link(far)
    far.matrix_world = Matrix.LocRotScale((-40, -9, 3), Euler((1.3, 0.2, 2)), (1.7,) * 3)
    for color, place in MARKERS.items():
        ball(color, far.matrix_world @ Matrix.Translation(place), scene=scene)
    behind = ball((1, 1, 1), far.matrix_world @ Matrix.Translation((0, 0, 1.05)), 1, scene)
    api.set_destination(portal, far)
    return portal, far, behind


def looking_from(eye):
    turn = Matrix.Translation(eye).translation.to_track_quat("Z", "Y")
    return Matrix.LocRotScale(eye, turn @ Euler((0.05, 0.1, math.radians(7))).to_quaternion(), None)


def at_exit(camera, portal, far):
    place, turn, _ = (far.matrix_world @ portal.matrix_world.inverted() @ camera).decompose()
    return Matrix.LocRotScale(place, turn, None)


def markers_in(picture):
    """The column and row of each."""
    found, rgb = [], picture[..., :3]
    for channel in range(3):
        weight = np.maximum(rgb[..., channel] - np.delete(rgb, channel, 2).max(axis=2) - 0.1, 0)
        assert weight.sum() > 2, f"marker {channel} is missing"
        found.append(
            [(axis * weight).sum() / weight.sum() for axis in np.indices(weight.shape)[::-1]]
        )
    return np.array(found)
