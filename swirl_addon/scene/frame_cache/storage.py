"""A frame cache's image, and the folder that goes along with the .blend file."""

import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import cast

import bpy
from bpy.types import Image, NodeTree, ShaderNodeTexImage

from ...cache import files
from ..state import image_files, images
from ..state.owner import Owner, is_editable
from ..state.schema import Key
from ..state.substitutes import FRAMES_KEY

FOLDER_KEY = Key("folder", str)  # This is on the image, and is the name that its folder was given.
_HOME_SUFFIX = "_frames"
_NAME = re.compile(r".*_[0-9a-f]{6}")  # `new_image` names a folder so.


def folder_of(image: Image) -> Path:
    return Path(os.path.normpath(image_files.file_of(image).parent))


def has_any() -> bool:
    return any(FOLDER_KEY in image for image in bpy.data.images)


def cached_owners() -> Iterator[tuple[Owner, Image]]:
    if not has_any():
        return
    for owner in (*bpy.data.materials, *bpy.data.objects):
        if image := FRAMES_KEY.on(owner):
            yield owner, image


def _home_of(blend_file: str) -> Path:
    """Until there is a .blend file, the frames are among Blender's temporary files."""
    file = Path(blend_file or Path(bpy.app.tempdir or tempfile.gettempdir(), "untitled.blend"))
    return file.absolute().with_name(file.stem + _HOME_SUFFIX)


def _folder_beside(blend_file: str, image: Image) -> Path:
    return _home_of(blend_file) / bpy.path.clean_name(image[FOLDER_KEY])


def _point_at(image: Image, folder: Path, base: str) -> None:
    """The path is relative to the .blend file `base`, if there is one."""
    path = str(files.file_of(folder, 1))
    if base:
        with suppress(ValueError):  # It may be on another drive.
            path = "//" + Path(os.path.relpath(path, Path(base).parent)).as_posix()
    if image.filepath_raw != path:
        image.filepath_raw = path


def new_image(owner: Owner, like: Image | None) -> Image:
    """Makes a sequence with a folder of its own, which starts out with the frames of `like`."""
    image = bpy.data.images.new(f"{owner.name} Frames", 1, 1, float_buffer=True)
    image.source = "SEQUENCE"
    image.colorspace_settings.is_data, image.alpha_mode = True, "CHANNEL_PACKED"
    image[FOLDER_KEY] = f"{bpy.path.clean_name(owner.name)[:40]}_{os.urandom(3).hex()}"
    folder = _folder_beside(bpy.data.filepath, image)
    _point_at(image, folder, bpy.data.filepath)
    if like:
        files.copy(folder_of(like), folder)
    return images.stamped(image, ["frames"])


def hold_frame(image: Image, frame: int) -> None:
    """Until the playhead next moves, Blender shows the frame that is stored on an image node
    whenever it copies that node for the viewport again."""
    for group in bpy.data.user_map(subset=[image], value_types={"NODETREE"})[image]:
        nodes = cast(NodeTree, group).nodes
        for node in (each for each in nodes if isinstance(each, ShaderNodeTexImage)):
            if node.image == image and node.image_user.frame_current != frame:
                node.image_user.frame_current = frame


def refresh(image: Image, frame: int) -> None:
    """Has the viewport read the files again. Reloading would not make Cycles do so, but another
    alpha mode does, and for data these two are the same."""
    hold_frame(image, frame)
    image.alpha_mode = "PREMUL" if image.alpha_mode == "CHANNEL_PACKED" else "CHANNEL_PACKED"


def _movable_images() -> Iterator[Image]:
    """Leaves out an image that the user has pointed at a folder of their own."""
    for image in bpy.data.images:
        if FOLDER_KEY in image and image.users and is_editable(image):
            folder = folder_of(image)
            if folder.name == image[FOLDER_KEY] and folder.parent.name.endswith(_HOME_SUFFIX):
                yield image


def before_save(new_file: str) -> None:
    """Gives the file that is being saved frames of its own, so that two versions of a shot never
    draw over each other's."""
    for image in _movable_images():
        old, new = folder_of(image), _folder_beside(new_file, image)
        if old != new:
            files.copy(old, new)
        # As it saves, Blender makes paths that are relative to the old file relative to the new.
        _point_at(image, new, bpy.data.filepath or new_file)


def after_save() -> None:
    """Points the images at the open file's folder, which a saved copy has left as it was."""
    for image in _movable_images():
        _point_at(image, _folder_beside(bpy.data.filepath, image), bpy.data.filepath)


def delete_unused(saved_file: str) -> None:
    """Deletes the frames of effects that the saved file no longer has, unless they were edited."""
    sequences = (image for image in bpy.data.images if image.source == "SEQUENCE")
    in_use = {folder_of(image).name for image in sequences}
    with suppress(OSError):
        for folder in _home_of(saved_file).iterdir():
            if folder.name not in in_use and _NAME.fullmatch(folder.name):
                files.delete(folder)
