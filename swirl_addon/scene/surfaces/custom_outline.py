"""An outline taken from a curve, text, a mesh or an image."""

import zlib
from contextlib import suppress
from typing import cast

import bpy
import numpy as np
from bpy.types import Image, Material, Mesh, Object
from mathutils import Matrix

from ...errors import SwirlError
from ...model.effect import Effect
from ...model.parameters import Role, Values
from ...model.textures import Placeholder, Reading, TextureKind, outlines
from ...model.textures.outlines import Points
from ..state import image_files, images
from ..state.owner import describe, is_editable
from . import material as nodes
from . import meshes
from .meshes import array_of

SOURCE_KEY, IMAGE_KEY = "swirl_outline_source", "outline_image"


def _image(shape: Points) -> Image:
    """From normalized triangles, or else the edges of loops."""
    recipe = (Placeholder.OUTLINE, zlib.crc32(shape.round(4).tobytes()))
    inside = outlines.inside_triangles if shape.shape[1] == 3 else outlines.inside_loops
    return images.with_recipe(recipe) or images.packed(
        outlines.encoded(inside(shape)), recipe, TextureKind.NOISE
    )


def _image_of_mask(mask: outlines.Mask) -> Image:
    recipe = (Placeholder.OUTLINE, zlib.crc32(np.packbits(mask).tobytes()))
    return images.with_recipe(recipe) or images.packed(
        outlines.encoded(mask), recipe, TextureKind.NOISE
    )


def _facing_us(normal: Points) -> Points:
    """From above, or from the front."""
    return normal if normal @ (0.1, -1, 1.5) > 0 else -normal


def _flat_shape(obj: Object, mesh: Mesh) -> Points:
    places = array_of(mesh.vertices, "co", 3, np.float32) * obj.matrix_world.to_scale()
    corners = array_of(mesh.loop_triangles, "vertices", 3, np.int32)
    if not corners.size:
        corners = array_of(mesh.edges, "vertices", 2, np.int32)
        if not corners.size or (np.bincount(corners.ravel()) % 2).any():
            raise SwirlError(f"{obj.name!r} is not closed, so it cannot be an outline")
    normal = _facing_us(np.linalg.eigh(np.cov(places.T))[1][:, 0])
    return np.asarray(meshes.seen_along(places, normal)[corners], float)


def image_from(source: Object | Image) -> Image:
    if isinstance(source, Image):
        alpha = image_files.pixels_of(
            source, Reading(image_files.orientation_of(source)), side=1024
        )[..., 3]
        if alpha.min() > 0.5:
            raise SwirlError(f"{source.name!r} has no transparent parts to take an outline from")
        return _image_of_mask(outlines.inside_alpha(alpha))
    if getattr(source, "type", "") not in ("CURVE", "FONT", "MESH", "SURFACE"):
        raise SwirlError("An outline comes from a curve, text, a flat mesh or an image")
    evaluated = source.evaluated_get(bpy.context.evaluated_depsgraph_get())
    try:
        return _image(outlines.normalized(_flat_shape(source, evaluated.to_mesh()))[0])
    finally:
        evaluated.to_mesh_clear()


def use(owner: Material, source: Object | Image) -> Values:
    """Gives the values that go with it."""
    owner[IMAGE_KEY], owner[SOURCE_KEY] = (
        image_from(source),
        source if isinstance(source, Object) else None,
    )
    describe(
        owner, SOURCE_KEY, id_type="OBJECT", description="The curve, text or flat mesh to follow"
    )
    return {"outline": "custom"}


def follow_source(owner: Material) -> None:
    """If it no longer gives an outline, the last one stays."""
    if is_editable(owner) and isinstance(source := owner.get(SOURCE_KEY), Object):
        with suppress(SwirlError):
            if (image := image_from(source)) != owner.get(IMAGE_KEY):
                owner[IMAGE_KEY] = image
                owner.update_tag()


def use_own_mesh(owner: Material, effect: Effect, obj: Object) -> Values:
    """Gives the values that lay the outline on the border of the faces that have this material."""
    mesh = cast(Mesh, obj.data)
    if not (plane := meshes.uv_plane(obj, owner)) or not plane[1] or meshes.uv_axes(mesh) is None:
        meshes.project_uvs(mesh, meshes.PROJECTED_UVS)
        nodes.read_projected_uvs(owner)
    meshes.store_axes(obj, meshes.uv_axes(mesh))
    aspect = meshes.aspect_of(obj, obj.matrix_world)
    span = effect.size * np.array((max(aspect, 1), max(1 / aspect, 1)))
    corners = array_of(mesh.loop_triangles, "loops", 3, np.int32)
    corners = corners[np.isin(corners[:, 0], meshes.loops_with(obj, owner))]
    uvs = array_of(meshes.render_uvs(mesh).uv, "vector", 2, np.float32)
    shape, middle, half = outlines.normalized(uvs[corners] * span)
    center, radius = tuple((middle / span).tolist()), half
    values = effect.checked({"center": center, effect.roles[Role.RADIUS]: radius})
    owner[IMAGE_KEY], owner[SOURCE_KEY] = _image(shape), None
    return values | {"outline": "custom", "fit": False, "keep_round": True}


def _triangles(obj: Object) -> Points:
    """In the world."""
    evaluated = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    try:
        mesh = evaluated.to_mesh()
        mesh.transform(evaluated.matrix_world)
        places = array_of(mesh.vertices, "co", 3, np.float32)
        return np.asarray(places[array_of(mesh.loop_triangles, "vertices", 3, np.int32)], float)
    finally:
        evaluated.to_mesh_clear()


def use_opening(owner: Material, frame: list[Object]) -> Matrix:
    """Takes the shape of the gap in an arch or a door frame. Gives where it fills that."""
    if not (places := (triangles := np.vstack([*map(_triangles, frame)])).reshape(-1, 3)).size:
        raise SwirlError(f"{frame[0].name!r} has no faces")
    own_axes = np.array(frame[0].matrix_world.to_3x3().normalized()).T
    axes = (*own_axes, np.linalg.eigh(np.cov(places.T))[1][:, 0])
    normal = _facing_us(min(axes, key=lambda axis: np.ptp(places @ axis)))
    across, up = meshes.seen_along(np.eye(3), normal).T
    shape, center, size = outlines.normalized(meshes.seen_along(triangles, normal))
    mask, middle, half = outlines.opening(outlines.inside_triangles(shape))
    owner[IMAGE_KEY], owner[SOURCE_KEY] = _image_of_mask(mask), None
    (x, y), depths = center + middle * size, places @ normal
    place = x * across + y * up + (depths.min() + depths.max()) / 2 * normal
    turn = Matrix(np.array([across, up, normal]).T.tolist())
    return Matrix.LocRotScale(place, turn, (half * size,) * 3)
