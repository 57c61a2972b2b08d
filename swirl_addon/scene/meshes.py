"""Any mesh that carries a surface effect: its UVs, and what Keep Round knows of them."""

from typing import cast

import bpy
import numpy as np
from bpy.types import FloatVectorAttribute, Mesh, MeshUVLoopLayer, Object
from idprop.types import IDPropertyArray
from mathutils import Matrix, Vector
from numpy.typing import NDArray

from ..model.parameters import Value
from .state.owner import Owner, effect_of, materials_of
from .state.schema import Key

# These are on the object, and say how far a step in u, and one in v, go along each of its axes.
AXIS_KEYS = (Key("u_axis", IDPropertyArray), Key("v_axis", IDPropertyArray))
OLD_ASPECT_KEY = Key("aspect", float)  # A linked material of format 1 reads this instead.
# This is on an object whose effect lies in another UDIM tile than 1001, and is that tile's corner.
TILE_KEY = Key("uv_tile", IDPropertyArray)
PROJECTED_UVS = "Swirl FX"  # This UV map is made where a mesh's own will not do.
RELIEF_ATTRIBUTE = "swirl_relief"  # This is how far a throat or a liquid has moved each vertex.
_FACES_MEASURED = 64
_FLATNESS = 0.02  # This is a fraction of the surface's size.


def has_effect(obj: Object) -> bool:
    return obj.type == "MESH" and any(map(effect_of, materials_of(obj)))


def render_uvs(mesh: Mesh) -> MeshUVLoopLayer | None:
    active = (layer for layer in mesh.uv_layers if layer.active_render)
    return mesh.uv_layers.get(PROJECTED_UVS) or next(active, None)


def array_of(
    items: "bpy.types.bpy_prop_collection[Value]", name: str, width: int, dtype: type
) -> NDArray[Value]:
    values: NDArray[Value] = np.empty(len(items) * width, dtype)
    items.foreach_get(name, values)
    return values.reshape(-1, width)


def corner_vertices(mesh: Mesh) -> NDArray[np.int32]:
    """Gives the vertex of each loop. Blender copies this attribute whole, where it would read the
    loops one by one."""
    if not mesh.loops or mesh.is_editmode:  # In Edit Mode the attributes have no data.
        return array_of(mesh.loops, "vertex_index", 1, np.int32).ravel()
    attribute = cast(bpy.types.IntAttribute, mesh.attributes[".corner_vert"])
    return array_of(attribute.data, "value", 1, np.int32).ravel()


def triangle_loops(mesh: Mesh) -> NDArray[np.uint32]:
    """Gives the three loops of each triangle. Only unsigned numbers are copied whole."""
    return array_of(mesh.loop_triangles, "loops", 3, np.uint32)


def tile_of(obj: Object) -> tuple[float, float]:
    across, up, *_ = obj.get(TILE_KEY, (0.0, 0.0))
    return across, up


def uv_plane(
    obj: Object,
    material: Owner,
    mesh: Mesh | None = None,
    relief: FloatVectorAttribute | None = None,
) -> tuple[NDArray[np.float64], bool] | None:
    """Fits a plane to the faces of a material. Gives the 4 × 3 matrix from UV to the object's
    space, and whether the faces do lie flat and evenly mapped. Each vertex is first moved back by
    its `relief`."""
    mesh = mesh or obj.data
    if (
        obj.data.is_editmode
        or not (uvs := render_uvs(mesh))
        or not (loops := loops_with(obj, material, mesh)).size
    ):
        return None
    corners = loops[:: len(loops) // (4 * _FACES_MEASURED) + 1].tolist()
    flat = np.array([(*uvs.uv[loop].vector, 1) for loop in corners]) - (*tile_of(obj), 0)
    vertices = [mesh.loops[loop].vertex_index for loop in corners]
    solid = np.array([(*mesh.vertices[vertex].co, 1) for vertex in vertices])
    if relief:
        solid[:, :3] -= [relief.data[vertex].vector for vertex in vertices]
    fit = np.linalg.lstsq(flat, solid, rcond=None)[0]
    return fit.T, bool(np.abs(flat @ fit - solid).max() <= _FLATNESS * np.ptp(solid, axis=0).max())


def rim_plane(obj: Object, material: Owner, evaluated: Mesh) -> NDArray[np.float64] | None:
    """Gives the 4 × 3 matrix from UV to the object's space for the mesh as its modifiers leave it,
    or None if that is curved. A throat or a liquid does not count: it has the plane of its rim."""
    relief = evaluated.attributes.get(RELIEF_ATTRIBUTE)
    found = uv_plane(obj, material, evaluated, cast(FloatVectorAttribute | None, relief))
    return found[0] if found and found[1] else None


def loops_with(obj: Object, material: Owner, mesh: Mesh | None = None) -> NDArray[np.intp]:
    """Gives the corners of the faces that have this material."""
    faces, last = (mesh or obj.data).polygons, len(obj.material_slots) - 1
    slots = [index for index, each in enumerate(materials_of(obj)) if each == material]
    has_it = np.isin(np.minimum(array_of(faces, "material_index", 1, np.int32), last), slots)
    return np.flatnonzero(has_it.ravel().repeat(array_of(faces, "loop_total", 1, np.int32).ravel()))


def seen_along(places: NDArray[Value], normal: NDArray[Value]) -> NDArray[Value]:
    """Projects points on to a plane, as seen upright from its front."""
    across = np.cross((0, 1, 0) if abs(normal[2]) > 0.9 else (0, 0, 1), normal)
    return np.asarray(
        places @ np.array([across, np.cross(normal, across)]).T / np.linalg.norm(across)
    )


def project_uvs(mesh: Mesh, name: str = "UVMap") -> None:
    """Gives it a UV map, as seen from the front of its largest face, upright."""
    normal = max(mesh.polygons, key=lambda face: face.area).normal
    corners = corner_vertices(mesh)
    flat = seen_along(array_of(mesh.vertices, "co", 3, np.float32)[corners], np.array(normal))
    uvs = (flat - flat.min(axis=0)) / np.maximum(np.ptp(flat, axis=0), 1e-9)
    (mesh.uv_layers.get(name) or mesh.uv_layers.new(name=name)).uv.foreach_set(
        "vector", uvs.astype(np.float32).ravel()
    )
    mesh.update()


def uv_axes(mesh: Mesh) -> NDArray[np.float64] | None:
    if not (uvs := render_uvs(mesh)) or mesh.is_editmode or not mesh.polygons:
        return None
    steps = []
    for index in range(0, len(mesh.polygons), len(mesh.polygons) // _FACES_MEASURED + 1):
        face = mesh.polygons[index]
        p0, p1, p2 = (mesh.vertices[vertex].co for vertex in face.vertices[:3])
        t0, t1, t2 = (Vector(uvs.uv[loop].vector) for loop in face.loop_indices[:3])
        along_u = (p1 - p0) * (t2.y - t0.y) - (p2 - p0) * (t1.y - t0.y)
        steps.append((along_u, (p2 - p0) * (t1.x - t0.x) - (p1 - p0) * (t2.x - t0.x)))
    faces = np.array(steps)
    lengths = np.linalg.norm(faces, axis=2).sum(axis=0)
    if not lengths.all():
        return None
    typical = np.copysign(np.sqrt((faces**2).sum(axis=0)), faces.sum(axis=0))
    return np.asarray(typical * (lengths / lengths[1] / np.linalg.norm(typical, axis=1))[:, None])


def store_axes(obj: Object, axes: NDArray[np.float64]) -> None:
    for key, axis in zip(AXIS_KEYS, axes, strict=True):
        if key not in obj or not np.allclose(obj[key], axis, atol=1e-5):
            obj[key] = axis.tolist()
            obj.update_tag()


def aspect_of(obj: Object, matrix: Matrix) -> float:
    """Gives how much wider than tall the UV square lies, as `aspect_node` works it out."""
    if AXIS_KEYS[0] not in obj:
        return float(obj.get(OLD_ASPECT_KEY, 1.0))
    width, height = ((matrix.to_3x3() @ Vector(obj[key])).length for key in AXIS_KEYS)
    return round(width / height, 4) if height else 1.0
