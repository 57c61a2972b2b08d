"""A scene that holds only what is baked, for as long as the bake lasts."""

import math
import tempfile
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Collection, Object, Scene
from mathutils import Matrix, Vector

from ... import compat
from ...errors import EmptyBake, SwirlError
from ...model.parameters import Value
from ...model.srgb import Floats
from ...model.textures import Pixels
from ...render.backend import Backend
from ...scene import parts, sync
from ...scene.cleanup import remove_unused
from ...scene.state import color, playhead, renders
from ...scene.state.owner import effect_of, is_editable
from ...scene.state.survey import STUDIO_KEY
from ..framing import lit_box
from ..maps import map_types
from ..maps.base import Direction, MapType
from ..plan import Frames, Plan
from ..settings import OWN_RAMP, View
from . import overrides, simulations, views, visibility
from .overrides import set_until
from .stack import Layer
from .views import Framing, orbit

_MOST_MEASURED = 64  # frames
_MOST_PROBED, _PROBED_SIDE = 16, 48  # frames and pixels, to find what is lit
_PLAYING = 0.7  # the part of getting ready that playing the simulations counts for


@contextmanager
def _empty_copy(like: Scene) -> Iterator[Scene]:
    """Gives a copy of the scene with one view layer, no objects and no compositor."""
    kept = visibility.rendered_layer(like).name
    scene, trees = like.copy(), set(bpy.data.node_groups)
    try:
        top = scene.collection
        for child in list(top.children):
            top.children.unlink(child)
        for obj in list(top.objects):
            top.objects.unlink(obj)
        for tree in compat.compositor_trees(scene):
            compat.replace_compositor_tree(scene, tree, None)
            if tree.is_embedded_data:
                tree.nodes.clear()
        for layer in [layer for layer in scene.view_layers if layer.name != kept]:
            scene.view_layers.remove(layer)
        scene.background_set, scene[STUDIO_KEY] = None, True
        simulations.keep_rigid_bodies(scene)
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


@dataclass(frozen=True)
class Shoot:
    """What a studio renders."""

    objects: Sequence[Object]
    like: Scene  # whose settings, world and lamps it takes
    layers: Sequence[Layer]
    view_axes: Matrix | None  # None for the scene's own camera
    points: Floats  # The view must hold these,
    unmeasured: Sequence[Object]  # and all the objects but these.


def open_studio(
    shoot: Shoot, plan: Plan, _: Backend, undo: ExitStack
) -> Generator[float, None, tuple[Plan, Frames]]:
    """Plays the simulations and frames the view. All is put back when `undo` closes."""
    undo.enter_context(renders.leaving_no_result())
    undo.callback(remove_unused)
    undo.callback(sync.update, shoot.like)
    # A render leaves animated objects in the pose of its own frame.
    undo.callback(lambda: playhead.go_to(shoot.like, shoot.like.frame_float))
    for layer in shoot.layers:
        overrides.set_loop(layer, shoot.like, undo)
    # A shutter and a render's vectors look past the last frame.
    until = plan.moment(plan.last_index + plan.settings.shutter) + 1
    for done in simulations.played(shoot.like, shoot.objects, until, undo):
        yield _PLAYING * done
    studio = _Studio(shoot, plan, undo)
    for done in studio.frame_view():
        yield _PLAYING + (1 - _PLAYING) * done
    return studio.plan, studio


class _Studio:
    def __init__(self, shoot: Shoot, plan: Plan, undo: ExitStack) -> None:
        self._shoot, self.plan, settings = shoot, plan, plan.settings
        self._folder = Path(undo.enter_context(tempfile.TemporaryDirectory()))
        is_ramped = settings.clips or settings.ramp != OWN_RAMP
        self._ramps = [
            (each, overrides.mute_ramps(each, undo))
            for each in shoot.layers
            if is_ramped and is_editable(each.owner)
        ]
        self.framing: Framing | None = None
        self._corners = np.empty((0, 3))
        self._made: list[bpy.types.ID] = []
        undo.callback(lambda: bpy.data.batch_remove(self._made))
        self.scene = scene = undo.enter_context(_empty_copy(shoot.like))
        self._turntable = self._new_object("Turntable", None, scene.collection)
        self._lamps = self._new_collection()
        self._link_objects()
        self._link_lamps()
        self._sun = self._new_object("Sun", bpy.data.lights.new("Sun", "SUN"), scene.collection)
        # At this strength, a white surface that faces the sun is 1.
        self._sun.data.energy, self._sun.hide_render = math.pi, True
        if shoot.view_axes is not None:
            scene.timeline_markers.clear()
            scene.camera = self._new_object("Bake", bpy.data.cameras.new("Bake"), scene.collection)
        self._has_screens = any(map(effect_of, shoot.objects))
        renders.to_exr(scene, plan.inner_size, has_passes=not self._has_screens)
        output, passes = scene.render, scene.view_layers[0]
        output.film_transparent = output.use_persistent_data = True
        output.use_compositing, output.use_motion_blur = False, settings.shutter > 0
        output.motion_blur_shutter = settings.shutter * plan.step
        for kind in map_types().values():
            if kind.render_pass:
                setattr(passes, kind.render_pass, kind in plan.map_types)

    def _new_object(self, name: str, data: Value, home: Collection) -> Value:
        obj = bpy.data.objects.new(name, data)
        self._made += filter(None, (obj, data))
        home.objects.link(obj)
        return obj

    def _new_collection(self) -> Collection:
        self._made.append(made := bpy.data.collections.new("Bake"))
        self.scene.collection.children.link(made)
        return made

    def _link_objects(self) -> None:
        """Objects are held out, or shown only indirectly, as they are in the user's view layer."""
        homes = {(False, False): self.scene.collection}
        for obj in self._shoot.objects:
            if _is_users_lamp(obj):
                continue
            if (roles := visibility.roles_of(obj, self._shoot.like)) not in homes:
                homes[roles] = self._new_collection()
                layer = self.scene.view_layers[0].layer_collection.children[homes[roles].name]
                layer.holdout, layer.indirect_only = roles
            homes[roles].objects.link(obj)

    def _link_lamps(self) -> None:
        """The scene's lamps turn with the camera, so that every direction is lit alike."""
        shoot = self._shoot
        in_scene = visibility.in_renders(list(shoot.like.objects), shoot.like)
        for lamp in filter(_is_users_lamp, dict.fromkeys((*in_scene, *shoot.objects))):
            if self.plan.settings.directions > 1 and lamp not in shoot.objects:
                self._made.append(lamp := lamp.copy())
                turning: Value = lamp.constraints.new("COPY_TRANSFORMS")
                turning.target, turning.mix_mode = self._turntable, "BEFORE_FULL"
            self._lamps.objects.link(lamp)

    def frame_view(self) -> Iterator[float]:
        """Fits the camera to the whole animation. Yields the fraction done."""
        shoot, plan, settings = self._shoot, self.plan, self.plan.settings
        measured = set(shoot.objects).difference(shoot.unmeasured)
        cutters = [obj for obj in measured if any(visibility.roles_of(obj, shoot.like))]
        indices = np.unique(np.linspace(0, plan.last_index, _MOST_MEASURED).round())
        found, needs_corners = [shoot.points], any(k.needs_depth for k in plan.map_types)
        if measured and (shoot.view_axes is not None or needs_corners):
            for number, index in enumerate(indices):
                left_out = (*shoot.unmeasured, *cutters)
                found.append(visibility.corners_at(self.scene, self._moment(index), left_out))
                yield 0.5 * number / len(indices)
        self._corners = points = np.vstack(found)
        if shoot.view_axes is not None:
            if not len(points):
                raise EmptyBake(plan.name, "nothing that renders is there in these frames")
            has_geometry = len(points) > len(shoot.points)
            axes, has_quads = shoot.view_axes, any(each.cell is not None for each in shoot.layers)
            if settings.view is View.AUTO and has_geometry and not has_quads:
                axes = views.turned_to_show(axes, points[len(shoot.points) :])
            self._look_through(views.framing(points, axes, plan, has_geometry))
        if self._has_screens:
            self.scene.render.use_compositing = True
            sync.update(self.scene)
        if self.framing and settings.tight:
            yield from (0.5 + 0.5 * done for done in self._tighten(self.framing))
        if self.framing:
            self.plan = views.with_width(plan, self.framing.width)
        elif needs_corners:  # A depth map is in meters, so its quad must be too.
            middle = sum(self.depth_range(self.camera(0, 0))) / 2
            self.plan = views.with_width(plan, views.width_seen(self.scene, middle))

    def _look_through(self, framing: Framing) -> None:
        assert self.scene.camera
        lens: Value = self.scene.camera.data
        lens.type, lens.sensor_fit, lens.ortho_scale = "ORTHO", "HORIZONTAL", framing.width
        lens.clip_start, lens.clip_end = 0.01 * framing.width, 2 * framing.depth
        self.framing = framing

    def _tighten(self, framing: Framing) -> Iterator[float]:
        """Narrows the view to what small renders show, since smoke fills little of its domain."""
        plan, output, probes = self.plan, self.scene.render, []
        indices = np.unique(np.linspace(0, plan.last_index, _MOST_PROBED).round())
        cells = [(turn, index) for turn in range(plan.settings.directions) for index in indices]
        with ExitStack() as undo:
            for name, side in zip("xy", plan.inner_size, strict=True):
                small = max(round(side * _PROBED_SIDE / max(plan.inner_size)), 4)
                set_until(undo, output, f"resolution_{name}", small)
            for number, (direction, index) in enumerate(cells):
                probes.append(self.color_of(self.render(direction, index)))
                yield number / len(cells)
        if box := lit_box(np.max(probes, axis=0)):
            self._look_through(views.narrowed(framing, box, plan))

    def _moment(self, index: float) -> float:
        moment = self.plan.moment(index)
        return math.floor(moment + 1e-3) if self.plan.source.has_whole_frames else moment

    def render(self, direction: int, index: float, kept_as: str = "") -> dict[str, Pixels]:
        """Gives a render's passes. One that is kept under a name is not rendered again."""
        scene, moment = self.scene, self._moment(index)
        file = self._folder / f"{kept_as}_{direction}_{index:g}.exr"
        if not (kept_as and file.exists()):
            if self.framing and scene.camera:
                turn = orbit(self.framing.pivot, direction, self.plan.settings.directions)
                self._turntable.matrix_world = turn
                scene.camera.matrix_world = turn @ self.framing.matrix
            for layer, places in self._ramps:
                cell = layer.plan.drawn_at(min(index, len(layer.plan.cells) - 1))
                for key, holder, path in places:
                    overrides.put(
                        holder, path, cell[key] if len(cell[key]) > 1 else float(cell[key][0])
                    )
            scene.render.filepath = str(file)
            try:
                visibility.render_at(scene, moment)
            except RuntimeError as error:
                raise SwirlError(f"Blender could not render it: {error}") from None
            if not file.exists():
                raise SwirlError("The render was stopped")
        passes = renders.read_passes(file)
        if not kept_as:
            file.unlink()
        return passes

    def passes(self, direction: int, index: float) -> dict[str, Pixels]:
        """Gives the passes under the scene's own lamps, which other maps may want again."""
        is_shared = len(self.plan.maps) > 1 or self.plan.settings.palette_size
        return self.render(direction, index, "lit" if is_shared and index % 1 == 0 else "")

    @staticmethod
    def color_of(passes: dict[str, Pixels]) -> Pixels:
        return color.transform(renders.color_of(passes), color.to_rec709())

    def camera(self, direction: int, index: float) -> Matrix:
        """Gives the camera's place on that frame."""
        if framing := self.framing:
            return orbit(framing.pivot, direction, self.plan.settings.directions) @ framing.matrix
        with playhead.kept(like := self._shoot.like):
            playhead.go_to(like, self._moment(index))
            assert like.camera
            evaluated = like.camera.evaluated_get(bpy.context.evaluated_depsgraph_get())
            return evaluated.matrix_world.normalized()

    @contextmanager
    def in_the_dark(self, sun: Vector | None) -> Iterator[None]:
        """Switches off the scene's world and lamps. `sun` is the way to a white sun, if any."""
        with ExitStack() as undo:
            set_until(undo, self.scene, "world", None)
            set_until(undo, self._lamps, "hide_render", True)
            if sun is not None:
                set_until(undo, self._sun, "hide_render", False)
                self._sun.rotation_euler = sun.to_track_quat("Z", "Y").to_euler()
            yield

    @contextmanager
    def cut_off(self, camera: Matrix, distance: float) -> Iterator[None]:
        """Holds out all that is farther away. Clipping would drop the whole of a volume."""
        mesh, side = bpy.data.meshes.new("Cut"), 100 * (distance + np.ptp(self._corners))
        corners = [(x * side, y * side, -distance) for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))]
        mesh.from_pydata(corners, [], [range(4)])
        plane = bpy.data.objects.new("Cut", mesh)
        try:
            plane.matrix_world, plane.is_holdout = camera, True
            self.scene.collection.objects.link(plane)
            yield
        finally:
            bpy.data.batch_remove([plane, mesh])

    def depth_range(self, camera: Matrix) -> tuple[float, float]:
        if not len(self._corners):
            return 0.0, 1.0
        distances = (camera.translation[:] - self._corners) @ camera.col[2].xyz[:]
        return float(distances.min()), float(distances.max())

    def color(self, direction: int, index: float) -> Pixels:
        return self.color_of(self.passes(direction, index))

    def data(self, kind: MapType, direction: int, index: int) -> Pixels:
        return kind.from_render(_Frame(self, direction, index), self.plan)


class _Frame:
    """One cell in a studio, as `RenderedFrame` describes it."""

    def __init__(self, studio: _Studio, direction: int, index: int) -> None:
        self._studio, self._cell = studio, (direction, index)
        self.passes = studio.passes(direction, index)
        self.alpha = self.passes["Combined.A"][..., None]

    @cached_property
    def _camera(self) -> Matrix:
        return self._studio.camera(*self._cell)

    def camera_axes(self) -> Floats:
        return np.array(self._camera.to_3x3(), np.float32)

    def lit_from(self, direction: Direction | None) -> Pixels:
        studio = self._studio
        sun = self._camera.to_3x3() @ Vector(direction) if direction else None
        with studio.in_the_dark(sun):
            return studio.color_of(studio.render(*self._cell, "" if direction else "dark"))

    def depth_range(self) -> tuple[float, float]:
        return self._studio.depth_range(self._camera)

    def alpha_before(self, distance: float) -> Pixels:
        with self._studio.in_the_dark(None), self._studio.cut_off(self._camera, distance):
            return self._studio.render(*self._cell)["Combined.A"][..., None]


def _is_users_lamp(obj: Object) -> bool:
    """An effect's own lamp is part of its glow, and no lighting of the scene's."""
    return obj.type == "LIGHT" and parts.KIND_KEY not in obj
