"""The footage that a scene's effects are put into, and the matte of what is in front of them."""

from typing import NamedTuple

from bpy.types import ID, Image, Mask, MovieClip, Object, Scene
from idprop.types import IDPropertyArray

from ...model.parameters import Param, Unit, Value
from ...model.textures import Reading
from . import image_files, survey
from .schema import Key, Scope

Plate = Image | MovieClip
Matte = Image | MovieClip | Mask

PLATE_KEY, MATTE_KEY = Key("plate", ID, Scope.COPY), Key("plate_matte", ID, Scope.COPY)
HAS_PLATE_KEY = Key("has_plate", float)  # Drivers read this, since they cannot read a pointer.
START_KEY = Key("plate_start", int)  # This is the frame on which the plate and its matte start.
# These are read from the files once, so that a scene keeps its picture while they are away.
PLATE_TURN_KEY, MATTE_TURN_KEY = (
    Key("plate_turn", int, default=1),
    Key("matte_turn", int, default=1),
)
# These take a UV of the render to the plate, closely enough for a material. They are the lens's
# axis in each, the frame's aspect, and a polynomial in the square of the distance from the axis.
LENS_FIT_KEY = Key("plate_lens", IDPropertyArray)
NO_LENS_FIT = (0.5, 0.5, 0.5, 0.5, 1.0, 1.0, 0.0, 0.0, 0.0)
MATTE_IS_ALPHA_KEY = Key("matte_is_alpha", bool, default=False)

IN_FRONT = Param(
    Key("in_front", float, Scope.COPY),
    "In Front",
    "How much the matte keeps the actor in front of the effects. Key it to 0 to put them behind",
    1.0,
    unit=Unit.FACTOR,
)
LIGHT_WRAP = Param(
    Key("light_wrap", float, Scope.COPY),
    "Light Wrap",
    "How much of the effects' light creeps round the edges of what is in front",
    0.5,
    limits=(0.0, 10.0),
    slider=(0.0, 2.0),
)
PLATE_LIGHT = Param(
    Key("plate_light", float, Scope.COPY),
    "Light on Plate",
    "How much a portal's lamp brightens the filmed floor. Lower it for a bright day, and raise it "
    "for a dark room",
    1.0,
    limits=(0.0, 1000.0),
    slider=(0.0, 5.0),
)
BURN = Param(
    Key("burn", float, Scope.COPY),
    "White Hot",
    "How soon the effects' brightest light turns white, as it does in a camera. At 0 it keeps its "
    "color, and clips",
    1.0,
    limits=(0.0, 10.0),
    slider=(0.0, 3.0),
)
SHOT_CONTROLS, MATTE_CONTROLS = (PLATE_LIGHT, BURN), (IN_FRONT, LIGHT_WRAP)


class Extent(NamedTuple):
    size: tuple[int, ...]
    frames: range | None  # These are frames of the timeline. A still is there on all of them.


def plate_of(scene: Scene) -> Plate | None:
    plate = scene.get(PLATE_KEY)
    return plate if isinstance(plate, Plate) and survey.is_users_scene(scene) else None


def matte_of(scene: Scene) -> Matte | None:
    matte = scene.get(MATTE_KEY)
    return matte if isinstance(matte, Matte) and plate_of(scene) else None


def tracking_of(clip: MovieClip) -> Value:
    return clip.tracking


def is_only_over_plates(obj: Object) -> bool:
    scenes = survey.scenes_of(obj)
    return bool(scenes) and all(map(plate_of, scenes))


def problem_with(footage: Plate) -> str | None:
    if isinstance(footage, Image):
        return image_files.problem_with(footage)
    file = image_files.file_of(footage)
    if not file.is_file():
        return f"The footage {file} is missing"
    if footage.source == "SEQUENCE":
        files = image_files.numbered_like(file)
        first = next((number for number in files if files[number] == file), 0)
        numbers = range(first, max(files, default=0) + 1)
        gap = next((number for number in numbers if number not in files), None)
        if files and gap is not None:
            return f"Frame {gap} of the sequence {file} is missing"
    if min(footage.size) == 0 or footage.frame_duration < 1:
        return f"The footage {file} is damaged, or in a format that Blender cannot read"
    return None


def extent_of(footage: Plate, start: int, orientation: int = 1) -> Extent:
    """Measures footage. An image plays from the frame `start`, and a clip from its own start."""
    if isinstance(footage, Image):
        size, count = image_files.size_of(footage), len(image_files.frames_of(footage))
        upright = size[::-1] if Reading(orientation).turn[0] else size
        return Extent(upright, range(start, start + count) if count else None)
    size = footage.size[0], footage.size[1]
    is_numbered = image_files.numbered_like(image_files.file_of(footage))
    if footage.source == "SEQUENCE" and not is_numbered:
        return Extent(size, None)
    first = footage.frame_start - footage.frame_offset
    return Extent(size, range(max(first, footage.frame_start), first + footage.frame_duration))


def shortfall(footage: Plate, extent: Extent, needed: range, needed_by: str) -> str | None:
    frames = extent.frames
    if frames is None or (needed.start in frames and needed[-1] in frames):
        return None
    return (
        f"{footage.name!r} is shorter than {needed_by}: it has frames {frames.start} to "
        f"{frames.stop - 1}, and {needed.start} to {needed[-1]} are needed"
    )
