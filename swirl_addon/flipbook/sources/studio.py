"""A scene that holds only what is baked, for as long as the bake lasts."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Object, Scene

from ... import compat
from ...errors import SwirlError
from ...model.parameters import OPENED, Value
from ...model.ramps import RAMPS
from ...model.srgb import Floats
from ...model.textures import Pixels
from ...scene import parts, sync
from ...scene.cleanup import remove_unused
from ...scene.state import color, playhead, renders
from ...scene.state.owner import PREFIX, effect_of, is_editable, path_of, read, write
from ...scene.state.survey import STUDIO_KEY
from ..maps import map_types
from ..maps.base import MapType, RenderedFrame
from ..plan import Frames, Plan
from ..settings import OWN_RAMP
from .stack import Layer
from .views import Framing, orbit

_BLENDED = 4  # a loop is blended shut over one part in so many
_MOST_MEASURED = 64  # frames
_DRAWN = (
    "MESH",
    "CURVE",
    "FONT",
    "SURFACE",
    "META",
    "CURVES",
    "POINTCLOUD",
    "VOLUME",
    "GREASEPENCIL",
)


@contextmanager
def _holding(objects: Sequence[Object], like: Scene) -> Iterator[Scene]:
    """A copy of the scene with only these objects, and with no compositor."""
    scene, trees = like.copy(), set(bpy.data.node_groups)
    try:
        top = scene.collection
        for child in list(top.children):
            top.children.unlink(child)
        for obj in list(top.objects):
            top.objects.unlink(obj)
        for obj in objects:
            top.objects.link(obj)
        for tree in compat.compositor_trees(scene):
            compat.replace_compositor_tree(scene, tree, None)
            if tree.is_embedded_data:
                tree.nodes.clear()
        scene.background_set, scene[STUDIO_KEY] = None, True
        yield scene
    finally:
        own = [
            t for t in compat.compositor_trees(scene) if t not in trees and not t.is_embedded_data
        ]
        # This frees the render's depsgraph. Left alive, it would point at the removed scene, and
        # Blender would crash on the next change to any collection.
        scene.render.use_persistent_data = False
        bpy.data.batch_remove([scene, *own])
        remove_unused()


def points_of(objects: Sequence[Object], like: Scene, moments: Sequence[float]) -> Floats:
    """The corners of all that they draw, instances and particles too, at any of those moments."""
    found = [np.empty((0, 3))]
    with _holding(objects, like) as scene:
        for moment in moments[:: len(moments) // _MOST_MEASURED + 1]:
            playhead.go_to(scene, moment)
            depsgraph = scene.view_layers[0].depsgraph
            assert depsgraph is not None  # Going to a frame has made it.
            for each in depsgraph.object_instances:
                if each.object.type in _DRAWN and (each.show_self or each.is_instance):
                    matrix = each.matrix_world
                    corners = np.array(each.object.bound_box) @ np.array(matrix.to_3x3()).T
                    if np.ptp(corners, axis=0).any():  # an object with no geometry has no box
                        found.append(corners + matrix.translation[:])
    return np.vstack(found)


def _set_loop(layer: Layer, scene: Scene, undo: ExitStack) -> None:
    """Gives the effect the loop that its plan has, until `undo` closes."""
    had = read(layer.owner, effect := layer.plan.effect)[0]
    changes = {
        k: v for k in ("loop", "loop_length", "use_repeat") if (v := layer.plan.values[k]) != had[k]
    }
    if changes and is_editable(layer.owner):
        undo.callback(sync.update, layer.owner)
        undo.callback(write, layer.owner, effect, {key: had[key] for key in changes})
        write(layer.owner, effect, changes)
        sync.update(layer.owner)


def _mute_ramps(layer: Layer, undo: ExitStack) -> list[tuple[str, Value, str]]:
    """Mutes the drivers of its ramps until `undo` closes, so that the bake can set them. Gives the
    key of each such uniform, with the holder and the path of its property."""
    found: list[tuple[str, Value, str]] = [
        (k, layer.owner, path_of(PREFIX + k)) for k in (*RAMPS, OPENED)
    ]
    found += parts.ramp_inputs(layer.obj)
    for _, holder, path in found:
        block, before = holder.id_data, np.array(holder.path_resolve(path)).tolist()
        whole = path
        if holder != block:
            whole = holder.path_from_id() + (path if path.startswith("[") else f".{path}")
        for curve in getattr(block.animation_data, "drivers", ()):
            if curve.data_path == whole:
                undo.callback(setattr, curve, "mute", curve.mute)
                curve.mute = True
        undo.callback(_put, holder, path, before)
    return found


def _put(holder: Value, path: str, value: Value) -> None:
    if path.startswith("["):
        holder[path[2:-2]] = value
    else:
        setattr(holder, path, value)
    holder.id_data.update_tag()


@dataclass(frozen=True)
class Shoot:
    """What a studio renders."""

    objects: Sequence[Object]
    like: Scene  # whose settings, world and lamps it takes
    layers: Sequence[Layer]
    framing: Framing | None  # None for the scene's own camera


class _Studio:
    def __init__(self, shoot: Shoot, plan: Plan, undo: ExitStack) -> None:
        self._shoot, self._plan, settings = shoot, plan, plan.settings
        self._folder = Path(undo.enter_context(tempfile.TemporaryDirectory()))
        undo.enter_context(renders.leaving_no_result())
        undo.callback(remove_unused)
        undo.callback(sync.update, shoot.like)
        for layer in shoot.layers:
            _set_loop(layer, shoot.like, undo)
        is_ramped = settings.clips or settings.ramp != OWN_RAMP
        self._ramps = [
            (each, _mute_ramps(each, undo))
            for each in shoot.layers
            if is_ramped and is_editable(each.owner)
        ]
        self._scene = scene = undo.enter_context(_holding(shoot.objects, shoot.like))
        self._turning = self._lamps_and_camera(undo)
        self._has_screens = any(map(effect_of, shoot.objects))
        renders.to_exr(scene, plan.inner_size, has_passes=not self._has_screens)
        output, passes = scene.render, next(each for each in scene.view_layers if each.use)
        output.film_transparent = output.use_persistent_data = True
        output.use_compositing, output.use_motion_blur = self._has_screens, settings.shutter > 0
        output.motion_blur_shutter = settings.shutter * plan.step
        passes.use_pass_z = False
        for kind in map_types().values():
            if kind.render_pass:
                setattr(passes, kind.render_pass, kind in plan.map_types)
        if self._has_screens:
            sync.update(scene)

    def _lamps_and_camera(self, undo: ExitStack) -> dict[Object, Value]:
        """The scene's lamps turn with the camera, so that every direction is lit alike."""
        shoot, scene, turning = self._shoot, self._scene, {}
        lamps = (o for o in shoot.like.objects if o.type == "LIGHT" and parts.KIND_KEY not in o)
        for lamp in [o for o in lamps if o not in shoot.objects and is_rendered(o)]:
            if self._plan.settings.directions > 1:
                matrix, lamp = lamp.matrix_world.copy(), bpy.data.objects.new(lamp.name, lamp.data)
                undo.callback(bpy.data.objects.remove, lamp)
                turning[lamp] = matrix
            scene.collection.objects.link(lamp)
        if framing := shoot.framing:
            scene.timeline_markers.clear()
            scene.camera = bpy.data.objects.new("Bake", lens := bpy.data.cameras.new("Bake"))
            undo.callback(bpy.data.batch_remove, [scene.camera, lens])
            lens.type, lens.sensor_fit, lens.ortho_scale = "ORTHO", "HORIZONTAL", framing.width
            lens.clip_start, lens.clip_end = 0.01 * framing.width, 2 * framing.depth
            scene.collection.objects.link(scene.camera)
            turning[scene.camera] = framing.matrix
        return turning

    def _passes(self, direction: int, index: int) -> dict[str, Pixels]:
        """Renders that frame, unless an earlier map has done so."""
        file, scene, plan = self._folder / f"{direction}_{index}.exr", self._scene, self._plan
        if not file.exists():
            if framing := self._shoot.framing:
                for obj, matrix in self._turning.items():
                    turn = orbit(framing.pivot, direction, plan.settings.directions)
                    obj.matrix_world = turn @ matrix
            for layer, places in self._ramps:
                cell = layer.plan.cells[min(index, len(layer.plan.cells) - 1)]
                for key, holder, path in places:
                    _put(holder, path, cell[key] if len(cell[key]) > 1 else float(cell[key][0]))
            moment, scene.render.filepath = plan.moment(index), str(file)
            scene.frame_current, scene.frame_subframe = int(moment // 1), moment % 1
            try:
                # A scene that is only named would be put on the current scene's frame.
                with bpy.context.temp_override(scene=scene, view_layer=scene.view_layers[0]):
                    bpy.ops.render.render(write_still=True)
            except RuntimeError as error:
                raise SwirlError(f"Blender could not render it: {error}") from None
            if not file.exists():
                raise SwirlError("The render was stopped")
        return renders.read_passes(file)

    def _camera_axes(self, direction: int, index: int) -> Floats:
        scene, plan = self._scene, self._plan
        if framing := self._shoot.framing:
            matrix = orbit(framing.pivot, direction, plan.settings.directions) @ framing.matrix
        else:
            playhead.go_to(scene, plan.moment(index))
            assert scene.camera
            matrix = scene.camera.evaluated_get(scene.view_layers[0].depsgraph).matrix_world
        return np.array(matrix.to_3x3().normalized(), np.float32)

    def _color(self, direction: int, index: int) -> Pixels:
        return color.transform(renders.color_of(self._passes(direction, index)), color.to_rec709())

    def color(self, cell: int) -> Pixels:
        plan = self._plan
        direction, index = divmod(cell, plan.settings.frames)
        own, blended = self._color(direction, index), plan.settings.frames // _BLENDED
        if not (plan.settings.blend_loop and plan.loop and index < blended):
            return own
        beyond = self._color(direction, index + plan.settings.frames)
        return beyond + (own - beyond) * np.float32((index + 1) / (blended + 1))

    def data(self, kind: MapType, cell: int) -> Pixels:
        direction, index = divmod(cell, self._plan.settings.frames)
        passes = self._passes(direction, index)
        camera_axes = partial(self._camera_axes, direction, index)
        frame = RenderedFrame(passes, renders.color_of(passes)[..., 3:], camera_axes)
        return kind.from_render(frame, self._plan)


def is_rendered(obj: Object) -> bool:
    return not obj.hide_render and not all(home.hide_render for home in obj.users_collection)


@contextmanager
def rendering(shoot: Shoot, plan: Plan) -> Iterator[Frames]:
    with ExitStack() as undo:
        yield _Studio(shoot, plan, undo)
