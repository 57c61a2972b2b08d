"""An outline taken from a curve, text, a mesh or an image."""

import zlib
from collections.abc import Iterable
from contextlib import suppress
from typing import cast

import bpy
import numpy as np
from bpy.types import ID, Image, Material, Mesh, Object, UILayout
from mathutils import Matrix

from ..errors import SwirlError
from ..model.effect import Effect
from ..model.parameters import Role, Values
from ..model.textures import Placeholder, Reading, TextureKind, outlines
from ..model.textures.outlines import Points
from ..scene import meshes
from ..scene.component import Look, LookComponent, Order
from ..scene.meshes import array_of
from ..scene.nodes import materials
from ..scene.state import image_files, images
from ..scene.state.owner import declare_key, path_of
from ..scene.state.schema import Key, Scope

IMAGE_KEY = "outline_image"
SOURCE_KEY = Key(
    "outline_source", Object, Scope.LOOK, tooltip="The curve, text or flat mesh to follow"
)
# This is on an effect whose outline fills an opening or its own mesh, and so fits nowhere else.
FILLS_KEY = Key("fills", bool, Scope.COPY)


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
    """Takes the outline from there, and gives the values that go with it."""
    owner[IMAGE_KEY], owner[FILLS_KEY] = image_from(source), False
    declare_key(owner, SOURCE_KEY, source if isinstance(source, Object) else None)
    return {"outline": "custom"}


def use_own_mesh(owner: Material, effect: Effect, obj: Object) -> Values:
    """Gives the values that lay the outline on the border of the faces that have this material."""
    mesh = cast(Mesh, obj.data)
    if not (plane := meshes.uv_plane(obj, owner)) or not plane[1] or meshes.uv_axes(mesh) is None:
        meshes.project_uvs(mesh, meshes.PROJECTED_UVS)
        materials.read_projected_uvs(owner)
    meshes.store_axes(obj, meshes.uv_axes(mesh))
    aspect = meshes.aspect_of(obj, obj.matrix_world)
    span = effect.size * np.array((max(aspect, 1), max(1 / aspect, 1)))
    corners = array_of(mesh.loop_triangles, "loops", 3, np.int32)
    corners = corners[np.isin(corners[:, 0], meshes.loops_with(obj, owner))]
    uvs = array_of(meshes.render_uvs(mesh).uv, "vector", 2, np.float32)
    shape, middle, half = outlines.normalized(uvs[corners] * span)
    center, radius = tuple((middle / span).tolist()), half
    values = effect.checked({"center": center, effect.roles[Role.RADIUS]: radius})
    owner[IMAGE_KEY], owner[SOURCE_KEY], owner[FILLS_KEY] = _image(shape), None, True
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


def opening_in(frame: list[Object]) -> tuple[outlines.Mask, Matrix]:
    """Finds the shape of the gap in an arch or a door frame, and where a portal fills it."""
    if not (places := (triangles := np.vstack([*map(_triangles, frame)])).reshape(-1, 3)).size:
        raise SwirlError(f"{frame[0].name!r} has no faces")
    own_axes = np.array(frame[0].matrix_world.to_3x3().normalized()).T
    axes = (*own_axes, np.linalg.eigh(np.cov(places.T))[1][:, 0])
    normal = _facing_us(min(axes, key=lambda axis: np.ptp(places @ axis)))
    across, up = meshes.seen_along(np.eye(3), normal).T
    shape, center, size = outlines.normalized(meshes.seen_along(triangles, normal))
    mask, middle, half = outlines.opening(outlines.inside_triangles(shape))
    (x, y), depths = center + middle * size, places @ normal
    place = x * across + y * up + (depths.min() + depths.max()) / 2 * normal
    turn = Matrix(np.array([across, up, normal]).T.tolist())
    return mask, Matrix.LocRotScale(place, turn, (half * size,) * 3)


def use_opening(owner: Material, mask: outlines.Mask) -> None:
    owner[IMAGE_KEY], owner[SOURCE_KEY], owner[FILLS_KEY] = _image_of_mask(mask), None, True


def _followed_image(look: Look) -> Image | None:
    """Gives None if the source no longer gives an outline, so that the last one stays."""
    with suppress(SwirlError):
        return image_from(look.owner[SOURCE_KEY])
    return None


class Outline(LookComponent):
    """Follows the object that an outline was taken from."""

    name = "outline"
    order = Order.VALUES
    keys = (SOURCE_KEY, FILLS_KEY)
    is_slow = True
    section = "Outline"
    example = "api.set_outline(api.add_effect('portal'), prop)"

    def applies_to(self, look: Look) -> bool:
        return "outline" in look.values

    def is_wanted(self, look: Look) -> bool:
        return look.values["outline"] == "custom" and SOURCE_KEY.on(look.owner) is not None

    def signature(self, look: Look) -> object:
        return look.owner.get(IMAGE_KEY), _followed_image(look)

    def sources(self, look: Look) -> Iterable[ID | None]:
        return [SOURCE_KEY.on(look.owner)]

    def build(self, look: Look) -> None:
        if (image := _followed_image(look)) and image != look.owner.get(IMAGE_KEY):
            look.owner[IMAGE_KEY] = image
            look.owner.update_tag()

    def copy_rows(self, look: Look) -> Iterable[str]:
        if look.values.get("outline") != "custom" or not look.owner.get(FILLS_KEY):
            return ()
        radius = look.effect.roles[Role.RADIUS]
        return "outline", IMAGE_KEY, SOURCE_KEY, "fit", "keep_round", radius

    def draw(self, layout: UILayout, look: Look) -> None:
        if look.values["outline"] == "custom" and SOURCE_KEY in look.owner:
            row = layout.row()
            row.use_property_decorate = False
            row.prop(look.owner, path_of(SOURCE_KEY), text="Follows")
        row, from_other = layout.row(align=True), len(bpy.context.selected_objects) > 1
        text = "Shape of Selected" if from_other else "Shape of This Mesh"
        row.operator("swirl.set_outline", text=text)
        row.operator("swirl.open_outline", text="", icon="IMAGE_ALPHA")
        layout.operator("swirl.fill_opening")
