"""A scene that holds only what is baked, for as long as the bake lasts."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Object, Scene
from mathutils import Matrix

from ... import compat
from ...errors import SwirlError
from ...flipbook.plan import Frames, Plan
from ...flipbook.settings import OWN_RAMP
from ...model.effect import MapType
from ...model.parameters import OPENED, Value
from ...model.ramps import RAMPS
from ...model.srgb import Floats
from ...model.textures import Pixels
from .. import parts, sync
from ..cleanup import remove_unused
from ..state import color, playhead, renders
from ..state.owner import PREFIX, effect_of, is_editable, path_of, read, write
from ..state.survey import STUDIO_KEY
from .layers import Layer
from .views import Framing, orbit

_BLENDED = 4  # a loop is blended shut over one part in so many
_MOST_MEASURED = 64  # frames
_SPREAD = 3  # pixels past an outline that take its vector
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
        bpy.data.batch_remove([scene, *own])
        remove_unused()


def points_of(objects: Sequence[Object], like: Scene, moments: Sequence[float]) -> Floats:
    """The corners of all that they draw, instances and particles too, at any of those moments."""
    found = [np.empty((0, 3))]
    with _holding(objects, like) as scene:
        for moment in moments[:: len(moments) // _MOST_MEASURED + 1]:
            playhead.go_to(scene, moment)
            for each in scene.view_layers[0].depsgraph.object_instances:
                if each.object.type in _DRAWN and (each.show_self or each.is_instance):
                    corners = (
                        np.array(each.object.bound_box) @ np.array(each.matrix_world.to_3x3()).T
                    )
                    found += [corners + each.matrix_world.translation[:]] * bool(
                        np.ptp(corners, axis=0).any()
                    )
    return np.vstack(found)


def _looped(layer: Layer, scene: Scene, undo: ExitStack) -> None:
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


def _taken_over(layer: Layer, undo: ExitStack) -> list[tuple[str, Value, str]]:
    """Mutes the drivers of its ramps. Gives each uniform's key, and what holds it at which path."""
    found: list[tuple[str, Value, str]] = [
        (k, layer.owner, path_of(PREFIX + k)) for k in (*RAMPS, OPENED)
    ]
    found += parts.ramp_inputs(layer.obj)
    for _, holder, path in found:
        block, before = holder.id_data, np.array(holder.path_resolve(path)).tolist()
        whole = path if holder == block else holder.path_from_id() + "." * (path[0] != "[") + path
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
    objects: Sequence[Object]
    like: Scene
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
            _looped(layer, shoot.like, undo)
        is_ramped = settings.clips or settings.ramp != OWN_RAMP
        self._ramps = [
            (each, _taken_over(each, undo))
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
        passes.use_pass_vector, passes.use_pass_normal = (
            m in plan.maps for m in (MapType.MOTION, MapType.NORMAL)
        )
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
        """Each is rendered once."""
        file, scene, plan = self._folder / f"{direction}_{index}.exr", self._scene, self._plan
        if not file.exists():
            for obj, matrix in self._turning.items():
                obj.matrix_world = (
                    orbit(self._shoot.framing.pivot, direction, plan.settings.directions) @ matrix
                )
            for layer, places in self._ramps:
                cell = layer.plan.cells[min(index, len(layer.plan.cells) - 1)]
                for key, holder, path in places:
                    _put(holder, path, cell[key] if cell[key][1:] else float(cell[key][0]))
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

    def _camera_at(self, direction: int, index: int) -> Matrix:
        if framing := self._shoot.framing:
            return orbit(framing.pivot, direction, self._plan.settings.directions) @ framing.matrix
        scene, moment = self._scene, self._plan.moment(index)
        playhead.go_to(scene, moment)
        return scene.camera.evaluated_get(scene.view_layers[0].depsgraph).matrix_world

    def _color(self, direction: int, index: int) -> Pixels:
        return color.transform(renders.color_of(self._passes(direction, index)), color.to_rec709())

    def frames(self, name: str, cell: int) -> Pixels:
        plan = self._plan
        direction, index = divmod(cell, plan.settings.frames)
        if name == MapType.COLOR:
            own, blended = self._color(direction, index), plan.settings.frames // _BLENDED
            if not (plan.settings.blend_loop and plan.loop and index < blended):
                return own
            beyond = self._color(direction, index + plan.settings.frames)
            return beyond + (own - beyond) * np.float32((index + 1) / (blended + 1))
        passes = self._passes(direction, index)
        cover = renders.color_of(passes)[..., 3:]
        if name == MapType.MOTION:
            backward = np.dstack([passes["Vector.Z"], passes["Vector.W"]])
            return _spread(
                backward * np.float32(-plan.step) / np.array(plan.inner_size, np.float32), cover > 0
            )
        camera = self._camera_at(direction, index).to_3x3().normalized()
        normal = np.dstack([passes[f"Normal.{axis}"] for axis in "XYZ"]) @ np.array(
            camera, np.float32
        )
        normal[..., 2] += 1e-3
        return np.asarray(0.5 + 0.5 * normal / np.linalg.norm(normal, axis=2, keepdims=True))


def _spread(vectors: Pixels, known: Floats) -> Pixels:
    """A player reads a vector where a thing is about to be."""
    for _ in range(_SPREAD):
        for axis, step in ((0, 1), (0, -1), (1, 1), (1, -1)):
            vectors = np.where(known, vectors, np.roll(vectors, step, axis))
            known = np.logical_or(known, np.roll(known, step, axis))
    return vectors


def is_rendered(obj: Object) -> bool:
    return not obj.hide_render and not all(home.hide_render for home in obj.users_collection)


@contextmanager
def rendering(shoot: Shoot, plan: Plan) -> Iterator[Frames]:
    with ExitStack() as undo:
        yield _Studio(shoot, plan, undo).frames
