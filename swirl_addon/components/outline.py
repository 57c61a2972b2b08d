"""An outline taken from a curve, text, a mesh or an image."""

import zlib
from collections.abc import Iterable
from contextlib import suppress
from typing import cast

import bpy
import numpy as np
from bpy.types import ID, Image, Material, Mesh, Object, UILayout
from idprop.types import IDPropertyGroup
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
_ALL_SOURCES_KEY = Key("outline_sources", IDPropertyGroup, Scope.LOOK)
_KINDS = ("CURVE", "FONT", "MESH", "SURFACE")
# This is on an effect whose outline fills an opening or its own mesh, and so fits nowhere else.
FILLS_KEY = Key("fills", bool, Scope.COPY)


def _image_of_mask(mask: outlines.Mask) -> Image:
    recipe = (Placeholder.OUTLINE, zlib.crc32(np.packbits(mask).tobytes()))
    return images.with_recipe(recipe) or images.packed(
        outlines.encoded(mask), recipe, TextureKind.NOISE
    )


def _facing_us(normal: Points) -> Points:
    """Flips the normal if need be, so that it points up or to the front."""
    return normal if normal @ (0.1, -1, 1.5) > 0 else -normal


def _pieces(obj: Object, to_common: Matrix) -> Points:
    """Gives the object's triangles or, if it has no faces, its edges, in the common space."""
    if obj.type not in _KINDS:
        raise SwirlError("An outline comes from a curve, text, a flat mesh or an image")
    evaluated = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    try:
        mesh = evaluated.to_mesh()
        mesh.transform(to_common @ evaluated.matrix_world)
        places = array_of(mesh.vertices, "co", 3, np.float32)
        corners = array_of(mesh.loop_triangles, "vertices", 3, np.int32)
        if not corners.size:
            corners = array_of(mesh.edges, "vertices", 2, np.int32)
            if not corners.size or (np.bincount(corners.ravel()) % 2).any():
                raise SwirlError(f"{obj.name!r} is not closed, so it cannot be an outline")
    finally:
        evaluated.to_mesh_clear()
    return np.asarray(places[corners], float)


def _flat_shapes(sources: list[Object]) -> list[Points]:
    """Gives each object's pieces as they are seen together from the front of the first."""
    place, turn, _ = sources[0].matrix_world.decompose()
    to_first = Matrix.LocRotScale(place, turn, None).inverted()
    pieces = [_pieces(obj, to_first) for obj in sources]
    # Text and 2D curves lie in their own XY plane, however deeply they are extruded.
    if sources[0].type == "FONT" or getattr(sources[0].data, "dimensions", "") == "2D":
        normal = np.array((0.0, 0.0, 1.0))
    else:
        places = np.vstack([each.reshape(-1, 3) for each in pieces])
        normal = _facing_us(np.linalg.eigh(np.cov(places.T))[1][:, 0])
    return [meshes.seen_along(each, normal) for each in pieces]


def _image_of_shapes(shapes: list[Points]) -> Image:
    """Takes normalized triangles, or the edges of loops, and gives the outline of them all."""
    checksum = zlib.crc32(b"".join((shape.round(4) + 0.0).tobytes() for shape in shapes))
    if found := images.with_recipe(recipe := (Placeholder.OUTLINE, checksum)):
        return found
    masks = [
        outlines.inside_triangles(shape) if shape.shape[1] == 3 else outlines.inside_loops(shape)
        for shape in shapes
    ]
    return images.packed(outlines.encoded(np.any(masks, axis=0)), recipe, TextureKind.NOISE)


def _image_of_objects(sources: list[Object]) -> Image:
    shapes = _flat_shapes(sources)
    _, middle, half = outlines.normalized(np.vstack([shape.reshape(-1, 2) for shape in shapes]))
    return _image_of_shapes([(shape - middle) / half for shape in shapes])


def _image_of_alpha(source: Image) -> Image:
    reading = Reading(image_files.orientation_of(source))
    alpha = image_files.pixels_of(source, reading, side=1024)[..., 3]
    if alpha.min() > 0.5:
        raise SwirlError(f"{source.name!r} has no transparent parts to take an outline from")
    return _image_of_mask(outlines.inside_alpha(alpha))


def use(owner: Material, source: Image | list[Object]) -> Values:
    """Takes the outline from there, and gives the values that go with it."""
    objects = [] if isinstance(source, Image) else source
    image = _image_of_alpha(source) if isinstance(source, Image) else _image_of_objects(objects)
    owner[IMAGE_KEY], owner[FILLS_KEY] = image, False
    declare_key(owner, SOURCE_KEY, objects[0] if objects else None)
    owner[_ALL_SOURCES_KEY] = {str(index): obj for index, obj in enumerate(objects)}
    return {"outline": "custom"}


def _sources_of(owner: ID) -> list[Object]:
    """Gives the objects that the outline follows. Another object that the user picks in the panel
    takes the place of them all."""
    first, together = SOURCE_KEY.on(owner), list(owner.get(_ALL_SOURCES_KEY, {}).values())
    if first is None:
        return []
    if first not in together:
        return [first]
    return [obj for obj in together if obj and (obj == first or obj.users_scene)]


def use_own_mesh(owner: Material, effect: Effect, obj: Object) -> Values:
    """Gives the values that lay the outline on the border of the faces that have this material."""
    mesh = cast(Mesh, obj.data)
    if not (plane := meshes.uv_plane(obj, owner)) or not plane[1] or meshes.uv_axes(mesh) is None:
        meshes.project_uvs(mesh, meshes.PROJECTED_UVS)
        obj.pop(meshes.TILE_KEY, None)
        materials.read_projected_uvs(owner)
    if (axes := meshes.uv_axes(mesh)) is not None:
        meshes.store_axes(obj, axes)
    aspect = meshes.aspect_of(obj, obj.matrix_world)
    span = effect.size * np.array((max(aspect, 1), max(1 / aspect, 1)))
    corners = array_of(mesh.loop_triangles, "loops", 3, np.int32)
    corners = corners[np.isin(corners[:, 0], meshes.loops_with(obj, owner))]
    uv_map = meshes.render_uvs(mesh)
    assert uv_map is not None  # A mesh that had none was given one above.
    uvs = array_of(uv_map.uv, "vector", 2, np.float32)
    shape, middle, half = outlines.normalized((uvs[corners] - meshes.tile_of(obj)) * span)
    center, radius = tuple((middle / span).tolist()), half
    values = effect.checked({"center": center, effect.roles[Role.RADIUS]: radius})
    owner[IMAGE_KEY], owner[SOURCE_KEY], owner[FILLS_KEY] = _image_of_shapes([shape]), None, True
    return values | {"outline": "custom", "fit": False, "keep_round": True}


def _triangles(obj: Object) -> Points:
    """Gives the object's evaluated triangles, in world space."""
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
        return _image_of_objects(_sources_of(look.owner))
    return None


class Outline(LookComponent):
    """Follows the object that an outline was taken from."""

    name = "outline"
    order = Order.VALUES
    keys = (SOURCE_KEY, _ALL_SOURCES_KEY, FILLS_KEY)
    is_slow = True
    section = "Outline"
    example = "api.set_outline(api.add_effect('classic_portal'), prop)"

    def applies_to(self, look: Look) -> bool:
        return "outline" in look.values

    def is_wanted(self, look: Look) -> bool:
        return look.values["outline"] == "custom" and SOURCE_KEY.on(look.owner) is not None

    def signature(self, look: Look) -> object:
        return look.owner.get(IMAGE_KEY), _followed_image(look)

    def sources(self, look: Look) -> Iterable[ID | None]:
        return _sources_of(look.owner)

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
