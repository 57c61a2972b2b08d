"""The meshes that carry surface effects."""

import bpy
import numpy as np
from bpy.types import Mesh, MeshUVLoopLayer, Object, Scene
from mathutils import Matrix, Vector

from ...compiler.placement import function_named
from ...compiler.targets.numpy_kernel import evaluate
from ...model.effect import Effect
from ...model.ramps import PROGRESS
from ..animation import fcurves, ramp_state
from ..animation.timelines import keyed_state
from ..state.owner import (
    FORMAT,
    FORMAT_KEY,
    PREFIX,
    Owner,
    effect_of,
    is_editable,
    materials_of,
    read,
    store,
)
from .material import ASPECT_KEY

REACH_KEY = f"{PREFIX}reach"
_CORNERS = ((0, 0), (1, 0), (1, 1), (0, 1))
_FACES_MEASURED = 64


def square(name: str, size: float) -> Mesh:
    """Flat in XY."""
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata([((u - 0.5) * size, (v - 0.5) * size, 0) for u, v in _CORNERS], [], [range(4)])
    mesh.uv_layers.new().uv.foreach_set("vector", [part for corner in _CORNERS for part in corner])
    return mesh


def new_quad(name: str, size: float) -> Object:
    """The add-on keeps its mesh large enough for the effect."""
    mesh = square(name, size)
    mesh[REACH_KEY], mesh[FORMAT_KEY] = 1.0, FORMAT
    quad = bpy.data.objects.new(name, mesh)
    quad.color = (1.0, 1.0, 1.0, 0.0)
    quad.display.show_shadows = False
    return quad


def has_effect(obj: Object) -> bool:
    return obj.type == "MESH" and any(map(effect_of, materials_of(obj)))


def render_uvs(mesh: Mesh) -> MeshUVLoopLayer | None:
    return next((layer for layer in mesh.uv_layers if layer.active_render), None)


def refresh_reach(material: Owner, effect: Effect, scene: Scene) -> None:
    """Makes room for the largest size that the animation reaches."""
    if not effect.bounded:
        return
    keyed, indirect = fcurves.keyed(material), fcurves.indirectly_animated(material)
    shapes, states = ramp_state.ramps_of(material), [read(material, effect)[0]]
    bounds = function_named(effect, effect.chosen(states[0]), "EFFECT_bounds")
    sizes = {node.data.removeprefix("u_") for node in bounds.inputs}
    ramp = shapes.at(material[PROGRESS.key])
    if (PROGRESS.key, 0) in keyed or PROGRESS.key in indirect:
        ramp = {key: (curve.peak,) for key, curve in shapes.curves.items()}
    if curves := [curve for (key, _), curve in keyed.items() if key in sizes]:
        frames = fcurves.sample_frames(curves, scene)
        frames = np.union1d(frames[:: len(frames) // 100 + 1], fcurves.key_frames(curves)[:100])
        states = [dict(keyed_state(material, effect, frame)[0]) for frame in frames]
    reach = max(1.0, *(evaluate(bounds, effect.to_uniforms(state, ramp))[0][0] for state in states))
    if indirect & sizes:  # their peak is unknown, so keep the largest seen
        reach = max(reach, material[REACH_KEY])
    store(material, REACH_KEY, reach)
    for mesh in _quads(material):
        growth = reach / mesh[REACH_KEY]
        if store(mesh, REACH_KEY, reach):
            mesh.transform(Matrix.Scale(growth, 4))
            mesh.update()


def _quads(material: Owner) -> list[Mesh]:
    """The meshes that the add-on made for this material, and may change."""
    ours = (m for m in bpy.data.meshes if REACH_KEY in m and material in m.materials.values())
    return [mesh for mesh in ours if is_editable(mesh) and not mesh.is_editmode]


def fit_quads(material: Owner, aspect: float) -> None:
    """Gives the added quad the shape of its image."""
    for mesh in _quads(material):
        widening = aspect / mesh.get(ASPECT_KEY, 1.0)
        if store(mesh, ASPECT_KEY, aspect):
            mesh.transform(Matrix.Scale(widening, 4, (1, 0, 0)))
            mesh.update()


def refresh_aspect(obj: Object) -> None:
    """Stores how much wider than tall the UV square lies on the object."""
    uvs = render_uvs(mesh := obj.data)
    if not uvs or mesh.is_editmode or not is_editable(obj):
        return
    stretch, width, height = Matrix.Diagonal(obj.matrix_world.to_scale()), 0.0, 0.0
    for index in range(0, len(mesh.polygons), len(mesh.polygons) // _FACES_MEASURED + 1):
        face = mesh.polygons[index]
        p0, p1, p2 = (stretch @ mesh.vertices[vertex].co for vertex in face.vertices[:3])
        t0, t1, t2 = (Vector(uvs.uv[loop].vector) for loop in face.loop_indices[:3])
        width += ((p1 - p0) * (t2.y - t0.y) - (p2 - p0) * (t1.y - t0.y)).length
        height += ((p2 - p0) * (t1.x - t0.x) - (p1 - p0) * (t2.x - t0.x)).length
    if width > 0 and height > 0:
        store(obj, ASPECT_KEY, width / height)
