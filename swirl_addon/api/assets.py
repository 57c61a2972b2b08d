"""Presets in the Asset Browser.

Each asset is an Empty that names its preset, and gives way to the effect once it is in a scene.
So the library takes no time to write, suits any Blender, and holds the user's own presets too.
"""

import uuid
from pathlib import Path

import bpy
from bpy.types import BlendData, Context, Object, UserAssetLibrary
from mathutils import Matrix

from ..errors import SwirlError
from ..model.preset_format import Preset
from ..scene import placing
from ..scene.state import user_library
from ..scene.state.schema import Key
from .library import add_effect, presets

LIBRARY = "Swirl FX"
_STANDS_FOR = Key("stands_for", str)


def _folder() -> Path:
    return user_library.folder().with_name("assets")


def _catalog_id(path: str) -> str:
    return str(uuid.uuid5(uuid.NAMESPACE_URL, path))


def _placeholder(data: BlendData, preset: Preset, catalog: str) -> Object:
    obj = data.objects.new(preset.label, None)
    obj[_STANDS_FOR] = preset.id
    obj.asset_mark()
    obj.asset_data.description, obj.asset_data.catalog_id = preset.description, _catalog_id(catalog)
    obj.asset_data.tags.new(user_library.KIND_LABELS[preset.effect.kind])
    if (file := user_library.thumbnail_of(preset)).is_file():
        image, preview = data.images.load(str(file)), obj.preview_ensure()
        preview.image_size, preview.image_pixels_float = image.size, image.pixels[:]
    return obj


def _write(offered: list[Preset]) -> None:
    catalogs = {
        f"{LIBRARY}/{title}/{user_library.KIND_LABELS[kind]}": members
        for title, kinds in user_library.shelves(offered).items()
        for kind, members in kinds.items()
    }
    paths = sorted({path.rsplit("/", up)[0] for path in catalogs for up in range(3)})
    lines = (f"{_catalog_id(path)}:{path}:{path.replace('/', '-')}\n" for path in paths)
    _folder().mkdir(parents=True, exist_ok=True)
    (_folder() / "blender_assets.cats.txt").write_text("VERSION 1\n" + "".join(lines), "utf-8")
    data: BlendData
    with bpy.data.temp_data() as data:
        made = {_placeholder(data, p, path) for path, members in catalogs.items() for p in members}
        data.libraries.write(str(_folder() / "presets.blend"), made, compress=True)


def _listed() -> list[UserAssetLibrary]:
    libraries = bpy.context.preferences.filepaths.asset_libraries
    return [each for each in libraries if Path(each.path) == _folder()]


def publish() -> None:
    """Writes the library if a preset has changed, and lists it in the preferences."""
    offered = presets()
    pictures = map(user_library.thumbnail_of, offered)
    times = [file.is_file() and file.stat().st_mtime_ns for file in pictures]
    stamp, stamp_file = repr((times, [p.label for p in offered])), _folder() / "stamp"
    if not stamp_file.is_file() or stamp_file.read_text("utf-8") != stamp:
        _write(offered)
        stamp_file.write_text(stamp, "utf-8")
    if not _listed():
        libraries = bpy.context.preferences.filepaths.asset_libraries
        libraries.new(name=LIBRARY, directory=str(_folder())).import_method = "APPEND"


def withdraw() -> None:
    for library in _listed():
        bpy.context.preferences.filepaths.asset_libraries.remove(library)


def realize(context: Context) -> None:
    """Replaces the placeholders that have been dropped into the scene."""
    for obj in [each for each in context.scene.objects if _STANDS_FOR in each]:
        name, where = obj[_STANDS_FOR], obj.matrix_basis.copy()
        try:
            preset = user_library.find(name)
        except SwirlError:  # It was deleted after the browser read the library.
            obj.name = "Deleted Preset"
            del obj[_STANDS_FOR]
            continue
        bpy.data.objects.remove(obj)
        cursor, before = context.scene.cursor, context.scene.cursor.matrix.copy()
        upright = Matrix.Translation(where.translation)  # Several effects stand on their origin.
        cursor.matrix = upright if preset.layers else placing.dropped(where, preset.effect)
        try:
            add_effect(preset, align="cursor", world_units=True)
        finally:
            cursor.matrix = before
