"""What Set Up Footage does once: it fits the scene and its camera to a plate."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import bpy
import numpy as np
from bpy.types import Camera, Image, Mask, MovieClip, Object, Scene
from idprop.types import IDPropertyArray

from ... import compat
from ...activity import ACTIVITY
from ...errors import SwirlError
from ...model.parameters import Value
from ...model.textures import Reading, TextureKind
from ...scene import motion
from ...scene.compositor import cameras, user_tree
from ...scene.nodes import image_nodes
from ...scene.state import image_files, images, plates
from ...scene.state.owner import declare_param, is_editable
from ...scene.state.plates import Matte, Plate
from ...scene.state.schema import Key
from . import catchers, colors, overscan, stages, wiring
from .lens import lens_of

_RANGE_KEY = Key("plate_range", IDPropertyArray)  # This is the range that a plate gave the scene.
_FACTORY_RANGE = range(1, 251)
_FRACTIONAL_RATE = 1.001  # 23.976 frames a second is 24 divided by this.


def _loaded(given: object, what: str) -> Plate:
    if isinstance(given, Plate):
        return given
    if not isinstance(given, str | os.PathLike):
        kinds = "a path, an image or a movie clip" + (", or a mask" if what == "matte" else "")
        raise SwirlError(f"A {what} is {kinds}")
    file = image_files.absolute(given)
    if not file.is_file():
        raise SwirlError(f"The {what} {file} is missing: there is no such file")
    is_sequence = image_files.starts_sequence(file)
    if what == "matte":
        return image_files.load(given, TextureKind.DATA, reuse=True, sequence=is_sequence)
    opened: list[Plate] = [*bpy.data.movieclips, *bpy.data.images]
    for each in opened:
        is_alike = isinstance(each, MovieClip) or (each.source == "SEQUENCE") == is_sequence
        if is_alike and each.filepath and image_files.file_of(each) == file:
            return each
    if not (is_sequence or image_files.is_movie(file)):
        return image_files.load(given, TextureKind.IMAGE)
    try:
        clip = bpy.data.movieclips.load(
            text if (text := os.fspath(given))[:2] == "//" else str(file)
        )
    except RuntimeError:
        raise SwirlError(
            f"The plate {file} is damaged, or Blender cannot read its format"
        ) from None
    clip.frame_start = bpy.context.scene.frame_start
    return clip


@contextmanager
def _unloading_on_error() -> Iterator[None]:
    had = {*bpy.data.images, *bpy.data.movieclips}
    try:
        yield
    except SwirlError:
        bpy.data.batch_remove({*bpy.data.images, *bpy.data.movieclips} - had)
        raise


def _orientation(footage: Matte | None) -> int:
    return image_files.orientation_of(footage) if isinstance(footage, Image) else 1


def _extent(footage: Plate, start: int) -> plates.Extent:
    if problem := plates.problem_with(footage):
        raise SwirlError(problem)
    return plates.extent_of(footage, start, _orientation(footage))


def _frames_for(scene: Scene, plate: Plate, extent: plates.Extent) -> range:
    """Gives the scene's new range. One that the user has set must fit in the plate."""
    now = range(scene.frame_start, scene.frame_end + 1)
    is_users = now != _FACTORY_RANGE and [now.start, now.stop] != list(scene.get(_RANGE_KEY, ()))
    if extent.frames is None:
        return now
    if is_users and (len(extent.frames) < len(now) or plate == plates.plate_of(scene)):
        if problem := plates.shortfall(plate, extent, now, "the scene"):
            raise SwirlError(f"{problem}. Shorten the scene first")
        return now
    return extent.frames


def _check_matte(
    matte: Plate, plate: Plate, size: tuple[int, ...], frames: range, start: int
) -> None:
    extent = _extent(matte, start)
    if extent.size != size:
        own, needed = ("{} × {}".format(*each) for each in (extent.size, size))
        raise SwirlError(
            f"The matte {matte.name!r} is {own} pixels and the plate {plate.name!r} is {needed}: "
            "they must be the same size"
        )
    if problem := plates.shortfall(matte, extent, frames, "the scene"):
        raise SwirlError(f"The matte {problem}")


def _is_in_alpha(matte: Matte | None) -> bool:
    """Tells a matte that is in the alpha channel from one that is gray on black."""
    if not isinstance(matte, Plate):
        return False
    if isinstance(matte, Image):
        return bool(np.min(image_files.pixels_of(matte, Reading(), side=256)[..., 3]) < 0.99)
    with image_files.temporary(
        image_files.load(image_files.file_of(matte), TextureKind.DATA)
    ) as own:
        return _is_in_alpha(own)


def _rate_of(plate: Plate) -> float:
    """Gives 0 for a still or a sequence, which have none."""
    if plate.source != "MOVIE":
        return 0.0
    if isinstance(plate, MovieClip):
        return plate.fps
    clip = bpy.data.movieclips.load(str(image_files.file_of(plate)))
    rate = clip.fps
    bpy.data.movieclips.remove(clip)
    return rate


def _match_format(scene: Scene, plate: Plate, size: tuple[int, ...], frames: range) -> None:
    render = scene.render
    render.resolution_x, render.resolution_y = size
    render.resolution_percentage = 100
    aspect = plates.tracking_of(plate).camera.pixel_aspect if isinstance(plate, MovieClip) else 1.0
    render.pixel_aspect_x, render.pixel_aspect_y = max(aspect, 1.0), max(1 / aspect, 1.0)
    if rate := _rate_of(plate):
        render.fps = max(round(rate), 1)
        base = render.fps / rate
        render.fps_base = _FRACTIONAL_RATE if abs(base - _FRACTIONAL_RATE) < 1e-4 else base
    if frames != range(scene.frame_start, scene.frame_end + 1):
        scene.frame_start, scene.frame_end = frames.start, frames[-1]
        scene[_RANGE_KEY] = [frames.start, frames.stop]
        ACTIVITY.tell(f"The scene now has the plate's frames, {frames.start} to {frames[-1]}")
    if scene.frame_current not in frames:
        scene.frame_set(frames.start)


def _follow_solve(camera: Object, clip: MovieClip) -> None:
    solver: Value = camera.constraints.new("CAMERA_SOLVER")
    solver.use_active_clip, solver.clip = False, clip
    solved, lens, (width, height) = plates.tracking_of(clip).camera, camera.data, clip.size
    lens.sensor_fit, lens.sensor_width = "HORIZONTAL", solved.sensor_width
    lens.lens = solved.focal_length
    across, up = solved.principal_point
    lens.shift_x, lens.shift_y = -across / 2, -up / 2 * height / (width * solved.pixel_aspect)


def _match_camera(scene: Scene, plate: Plate) -> None:
    """Adds a camera if there is none. One that stands still is given the clip's solve."""
    if not cameras.is_camera(scene.camera):
        scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
        scene.camera.location, scene.camera.rotation_euler = (0, -6, 1.6), (np.radians(85), 0, 0)
        scene.collection.objects.link(scene.camera)
    if isinstance(plate, MovieClip):
        scene.active_clip, camera = plate, scene.camera
        is_free = is_editable(camera) and not any(map(motion.is_animated, motion.movers_of(camera)))
        if is_free and plates.tracking_of(plate).reconstruction.is_valid:
            _follow_solve(camera, plate)


def _backgrounds(camera: Camera, footage: Plate | None) -> list[Value]:
    def shown(each: Value) -> Plate | None:
        if each.source == "IMAGE":
            return each.image
        return bpy.context.scene.active_clip if each.use_camera_clip else each.clip

    return [each for each in camera.background_images if footage and shown(each) == footage]


def _show_behind(camera: Camera, plate: Plate, before: Plate | None, start: int) -> None:
    found = _backgrounds(camera, plate) or _backgrounds(camera, before)
    background = found[0] if found else camera.background_images.new()
    if not found:
        background.alpha, background.scale = 1.0, 1 / overscan.widened_by(camera)
    camera.show_background_images = True
    if isinstance(plate, MovieClip):
        background.source, background.clip, background.use_camera_clip = "MOVIE_CLIP", plate, False
        background.clip_user.use_render_undistorted = lens_of(plate) is not None
    else:
        background.source, background.image = "IMAGE", plate
        image_nodes.play(background.image_user, images.reading_of(plate, 1, start))


def set_up(scene: Scene, given_plate: object, given_matte: object) -> None:
    user_tree.require_local(scene)
    before = plates.plate_of(scene)
    with _unloading_on_error():
        plate = _loaded(given_plate, "plate")
        is_whole = given_matte is None or isinstance(given_matte, Mask)
        matte: Value = given_matte if is_whole else _loaded(given_matte, "matte")
        start = scene[plates.START_KEY] if plate == before else scene.frame_start
        extent = _extent(plate, start)
        start = extent.frames.start if extent.frames else start
        frames = _frames_for(scene, plate, extent)
        if isinstance(matte, Plate):
            _check_matte(matte, plate, extent.size, frames, start)
        is_in_alpha = _is_in_alpha(matte)
    if plate != before:
        wiring.unplug(scene, stages.PLATE)
    if matte != plates.matte_of(scene):
        wiring.unplug(scene, stages.MATTE)
    _match_format(scene, plate, extent.size, frames)
    _match_camera(scene, plate)
    for camera in filter(is_editable, overscan.cameras_of(scene)):
        _show_behind(camera, plate, before, start)
    if not catchers.catchers_in(scene):
        catchers.add_floor(scene)
    scene[plates.PLATE_KEY], scene[plates.MATTE_KEY] = plate, matte
    scene[plates.START_KEY], scene[plates.HAS_PLATE_KEY] = start, 1.0
    scene[plates.PLATE_TURN_KEY], scene[plates.MATTE_TURN_KEY] = map(_orientation, (plate, matte))
    scene[plates.MATTE_IS_ALPHA_KEY] = is_in_alpha
    for control in (*plates.SHOT_CONTROLS, *plates.MATTE_CONTROLS):
        declare_param(scene, control)
    if user_tree.has_users_nodes(scene):
        scene.render.use_compositing = True
    for tree in compat.compositor_trees(scene)[:1]:
        compat.switch_compositor_on(scene, tree)
    scene.update_tag()


def take_away(scene: Scene) -> None:
    """Leaves the scene's size, rate and range as they are, and its camera's background."""
    user_tree.require_local(scene)
    for name in (stages.PLATE, stages.MATTE):
        wiring.unplug(scene, name)
    for key in (plates.PLATE_KEY, plates.MATTE_KEY, plates.HAS_PLATE_KEY, plates.START_KEY):
        scene.pop(key, None)
    colors.match(scene)
    catchers.remove_floor(scene)
    scene.update_tag()
