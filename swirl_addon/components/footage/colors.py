"""The settings with which a plate is saved as it was read."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial

from bpy.types import ID, Node, Scene
from idprop.types import IDPropertyGroup

from ... import compat
from ...activity import ACTIVITY
from ...model.parameters import Value
from ...scene.component import Order, Problem, SceneComponent
from ...scene.compositor import user_tree
from ...scene.settings import SettingComponent
from ...scene.state import image_files
from ...scene.state.owner import is_editable
from ...scene.state.plates import Plate, plate_of
from ...scene.state.schema import Key
from .wiring import Footage

# By a setting's path, this holds the value that the user had, and the one that it was given.
_CHANGED_KEY = Key("plate_colors", IDPropertyGroup)
_ENCODES_KEY = Key("encodes_plate", bool)  # This is on the node that converts the frame back.
_DISPLAY, _VIEW = "display_settings.display_device", "view_settings.view_transform"
_OUTPUT = "render.image_settings"
_DISPLAYS = ("sRGB", "Display P3", "Rec.1886", "Rec.2020")  # Each is also a color space.
_NEUTRAL = {
    "view_settings.look": "None",
    "view_settings.exposure": 0.0,
    "view_settings.gamma": 1.0,
    "view_settings.use_curve_mapping": False,
    "view_settings.use_white_balance": False,
    "render.dither_intensity": 0.0,
}


def _holds_light(plate: Plate) -> bool:
    """Tells whether the plate is linear, so that it needs a view transform to be looked at."""
    if plate.filepath:
        return image_files.file_of(plate).suffix.lower() in (".exr", ".hdr")
    return bool(getattr(plate, "is_float", False))


def _saves_light(scene: Scene) -> bool:
    return "EXR" in scene.render.image_settings.file_format


def _encoding(scene: Scene, plate: Plate) -> str | None:
    """Names the color space, such as a camera's log, that no view gives and a node must."""
    space = plate.colorspace_settings.name
    return None if space in _DISPLAYS or _holds_light(plate) or _saves_light(scene) else space


def _needed(scene: Scene, plate: Plate) -> dict[str, Value]:
    """Gives the settings in the order in which they can be set."""
    space = plate.colorspace_settings.name
    found: dict[str, Value] = {_DISPLAY: space if space in _DISPLAYS else "sRGB"}
    found[_VIEW] = "Raw" if _encoding(scene, plate) else "Standard"
    if _holds_light(plate) and _saves_light(scene):
        found[f"{_OUTPUT}.color_management"] = "OVERRIDE"
        found[f"{_OUTPUT}.linear_colorspace_settings.name"] = space
    return found | _NEUTRAL


def _put(scene: Scene, path: str, value: Value) -> None:
    holder, _, name = path.rpartition(".")
    if scene.path_resolve(path) != value:
        with suppress(TypeError):  # Another OpenColorIO configuration has other names.
            setattr(scene.path_resolve(holder), name, value)


def _restore(scene: Scene) -> None:
    """Puts back each setting that the user has not changed since."""
    record = scene.get(_CHANGED_KEY, {})
    untouched = {
        p: each["was"] for p, each in record.items() if each["set"] == scene.path_resolve(p)
    }
    for path, was in untouched.items():
        _put(scene, path, type(scene.path_resolve(path))(was))
    scene.pop(_CHANGED_KEY, None)


def _encoders(scene: Scene) -> list[Node]:
    trees = filter(is_editable, compat.compositor_trees(scene))
    return [node for tree in trees for node in tree.nodes if _ENCODES_KEY in node]


def _encode(scene: Scene, space: str | None) -> None:
    nodes: list[Value] = _encoders(scene)
    trees = list(filter(is_editable, compat.compositor_trees(scene)[:1]))
    if space and trees and not nodes:
        nodes = [trees[0].nodes.new("CompositorNodeConvertColorSpace")]
        nodes[0][_ENCODES_KEY], nodes[0].label = True, "As the Plate"
        user_tree.insert_last(trees[0], nodes[0])
    for node in nodes:
        if space:
            node.from_color_space, node.to_color_space = compat.working_space(), space
        else:
            user_tree.remove(node)


def match(scene: Scene) -> None:
    """Has the scene save its plate in the plate's own color space or, with no plate, as before."""
    _restore(scene)
    plate = plate_of(scene)
    _encode(scene, _encoding(scene, plate) if plate else None)
    if plate:
        needed = _needed(scene, plate)
        had = {path: scene.path_resolve(path) for path in needed}
        for path, value in needed.items():
            _put(scene, path, value)
            if path == _VIEW and value == "Standard":
                compat.use_standard_view(scene)
        scene[_CHANGED_KEY] = {
            p: {"was": was, "set": scene.path_resolve(p)} for p, was in had.items()
        }


class PlateColors(SceneComponent):
    name = "plate_colors"
    order = Order.SETTINGS
    keys = (_CHANGED_KEY, _ENCODES_KEY)
    example = Footage.example

    def is_wanted(self, scene: Scene) -> bool:
        return plate_of(scene) is not None

    def signature(self, scene: Scene) -> object:
        """Leaves out the present values, so that a change by the user stands."""
        plate = plate_of(scene)
        return plate and (_needed(scene, plate), _encoding(scene, plate))

    def sources(self, scene: Scene) -> Iterable[ID | None]:
        return (scene, plate) if (plate := plate_of(scene)) else ()

    def build(self, scene: Scene) -> None:
        before = scene.view_settings.view_transform
        match(scene)
        if (view := scene.view_settings.view_transform) != before:
            ACTIVITY.tell(f"The view transform is now {view}, so that the plate keeps its colors")

    def mute(self, scene: Scene) -> None:
        match(scene)

    def problems(self, scene: Scene, _: Scene) -> Iterator[Problem]:
        given = scene.get(_CHANGED_KEY, {}).get(_VIEW)
        if given and given["set"] != (view := scene.view_settings.view_transform):
            message = f"The view transform is {view}, which changes the plate's colors"
            yield Problem(message, "Match the Plate", partial(match, scene))


class TransparentFilm(SettingComponent):
    name = "transparent_film"
    path = "render.film_transparent"
    order = Order.OTHER_OBJECTS  # Stages are built for the kind of film.
    example = Footage.example

    def needed(self, scene: Scene, users_value: bool) -> bool | None:
        return True if plate_of(scene) else None

    def notice(self, value: bool) -> str:
        return "Film > Transparent is now on, so that the plate shows behind the render"
