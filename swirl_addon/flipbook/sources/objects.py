"""A collection or a selection with its children, as a camera sees it."""

from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Self

import bpy
import numpy as np
from bpy.types import Collection, Material, Object, Scene
from mathutils import Matrix

from ...compiler.placement import measure
from ...errors import SwirlError
from ...model.bodies import all_bodies
from ...model.effect import Effect
from ...model.parameters import Value
from ...model.srgb import Floats
from ...model.timeline import steady
from ...scene import parts
from ...scene.animation import clock, ramp_keys
from ...scene.animation.timelines import timeline_of
from ...scene.compositor import cameras
from ...scene.state.owner import FINISH_KEY, Owner, effect_of, materials_of, require_effect
from ..frames_effect import frames_effect
from ..plan import BLOOM_MARGIN, BakeSource, Plan, make_plan, resolved
from ..settings import Backdrop, Device, Settings, View
from ..timing import first_given, time_cells
from . import stack, studio, views
from .base import Request, Source, with_origin
from .stack import Layer


class ObjectsSource(Source):
    def __init__(self, name: str, objects: Sequence[Object], is_collection: bool = False) -> None:
        self._name, self._objects, self._is_collection = name, objects, is_collection

    @classmethod
    def of(cls, given: Value) -> Self:
        """From a collection, objects, one object, or a material that one of the scene's has."""
        if isinstance(given, Collection):
            return cls(given.name, list(given.all_objects), is_collection=True)
        if isinstance(given, Material):
            objects = [o for o in bpy.context.scene.objects if given in materials_of(o)][:1]
        else:
            objects = list(given) if isinstance(given, Iterable) else [given]
        if not objects or not all(isinstance(obj, Object) for obj in objects):
            raise SwirlError("No effect is active, and nothing is selected to bake")
        return cls(given.name if isinstance(given, Material) else objects[0].name, objects)

    @property
    def name(self) -> str:
        return self._name

    @property
    def effect(self) -> Effect:
        return frames_effect()

    def plan(self, request: Request) -> Plan:
        if request.values or request.image:
            raise SwirlError("What is rendered bakes as it is in the scene: change it there")
        objects = _with_children(self._objects)
        plan = with_blend_file(_plan(self.name, objects, bpy.context.scene, request.settings))
        if self._is_collection:
            return with_origin(plan, "collection", self.name)
        return with_origin(plan, "objects", [obj.name for obj in self._objects])


def with_blend_file(plan: Plan) -> Plan:
    """With the open file as what it was baked from."""
    path = bpy.data.filepath
    return with_origin(plan, "file", bpy.path.basename(path), Path(path) if path else None)


def _with_children(objects: Iterable[Object]) -> list[Object]:
    found = dict.fromkeys(each for obj in objects for each in (obj, *obj.children_recursive))
    return [obj for obj in found if studio.is_rendered(obj) and obj.type != "CAMERA"]


def _plan(name: str, objects: Sequence[Object], scene: Scene, settings: Settings) -> Plan:
    effect, carried = frames_effect(), _effects_on(objects)
    owners = list(dict.fromkeys(owner for _, owner in carried))
    # A budget or a power of two changes the frames, so they are settled before the timing.
    settings = replace(resolved(settings, effect, False), backdrop=Backdrop.NONE, tight=False)
    settings = _timed(settings, owners, scene)
    layers = [stack.layer_of(obj, owner, settings, scene) for obj, owner in carried]
    source = BakeSource(
        name,
        steady(effect, effect.defaults, clock.fps_of(scene)),
        dict(owners[0].get(FINISH_KEY, {})) if owners else {},
        files=[file for layer in layers for file in layer.plan.source.files],
        warnings=list(dict.fromkeys(w for layer in layers for w in layer.plan.source.warnings)),
        has_frames=True,
    )
    plan, framing = make_plan(source, settings), None
    if settings.view is not View.CAMERA:
        view_axes, size = _view_axes(settings.view, layers), plan.inner_size
        points, has_geometry = _points_to_frame(plan, objects, layers, scene)
        margin = BLOOM_MARGIN if plan.bloom else 1.02 if has_geometry else 1.0
        framed = views.framing(points, view_axes, settings.directions, size[0] / size[1], margin)
        reach = framed.width * min(1, size[1] / size[0]) / effect.size
        plan = plan.with_uniforms(lambda uniforms: {**uniforms, "reach": (reach,)})
        needs_render = has_geometry or any(kind.needs_render for kind in plan.map_types)
        is_flat = all(stack.can_stack(layer, view_axes) for layer in layers)
        if is_flat and not needs_render and settings.directions == 1:
            stacked = partial(stack.Stack, layers, framed, size)
            return plan.with_source(open_frames=lambda backend: nullcontext(stacked(backend)))
        framing = framed
    _require_renderable(plan, objects, scene)
    rendering = partial(studio.rendering, studio.Shoot(objects, scene, layers, framing), plan)
    plan = plan.with_source(open_frames=lambda _: rendering(), uses_the_scene=True)
    return replace(plan, settings=replace(plan.settings, backend=Device.CPU))


def _effects_on(objects: Sequence[Object]) -> list[tuple[Object, Owner]]:
    found = []
    for obj in objects:
        blocks: list[Owner] = [obj, *filter(None, materials_of(obj))]
        found += [(obj, block) for block in blocks if effect_of(block)]
    return found


def _timed(settings: Settings, owners: Sequence[Owner], scene: Scene) -> Settings:
    """With the timing of the first effect that has a ramp, or of the first, or of the scene."""
    if not owners:
        start = first_given(settings.frame_start, scene.frame_start)
        scene_end = None if settings.duration else max(scene.frame_end, start + 1)
        end = first_given(settings.frame_end, scene_end)
        loop = None if settings.clips else first_given(settings.loop, settings.blend_loop)
        return replace(settings, frame_start=start, frame_end=end, loop=loop)
    lead = next((o for o in owners if ramp_keys.ramped_range(o, require_effect(o))), owners[0])
    with timeline_of(lead, require_effect(lead), scene) as timeline:
        timing = time_cells(timeline, settings)
    if settings.clips:
        return replace(settings, duration=timing.duration)
    # A loop's range ends one frame before the loop starts again.
    if timing.loop:
        end = timing.moment(settings.frames) - 1
    else:
        end = timing.moment(max(settings.frames - 1, 1))
    return replace(settings, frame_start=timing.first, frame_end=end, loop=timing.loop)


def _view_axes(view: View, layers: Sequence[Layer]) -> Matrix:
    """The automatic view faces the first effect that is on a quad."""
    cells = [layer.cell for layer in layers if layer.cell is not None]
    if view is not View.AUTO or not cells:
        return views.axes_of(view)
    across, up, _ = cells[0]
    axes = Matrix(np.array([across, up, np.cross(across, up)]).T.tolist())
    return axes.to_quaternion().to_matrix()


def _points_to_frame(
    plan: Plan, objects: Sequence[Object], layers: Sequence[Layer], scene: Scene
) -> tuple[Floats, bool]:
    """The points that the view must hold, and whether there is more than effects on still quads."""
    points, on_quads = [np.empty((0, 3))], set()
    for layer in layers:
        if layer.cell is not None and stack.stands_still(layer.obj):
            points.append(np.array([(0, 0, 1), (0, 1, 1), (1, 0, 1), (1, 1, 1)]) @ layer.cell)
            on_quads.add(layer.obj)
        elif layer.plan.effect.on_screen:
            points.append(_around_screen_effect(layer))
    others = [o for o in objects if o not in on_quads and parts.KIND_KEY not in o]
    # A body that clings to a moving effect is framed with it. What it throws may leave the view.
    steady = [body.id for body in all_bodies().values() if body.is_baked and not body.lifetime]
    others += [o for o in objects if o.get(parts.KIND_KEY) in steady and o.parent not in on_quads]
    if others:
        attached = [o for o in objects if parts.KIND_KEY in o and o.parent in others]
        held = list(dict.fromkeys(others + attached))
        points.append(studio.points_of(held, scene, plan.moments))
    if not sum(map(len, points)):
        raise SwirlError(
            f"{plan.source.name!r} has nothing to frame: add something that renders, "
            "or use the camera view"
        )
    return np.vstack(points), bool(others)


def _around_screen_effect(layer: Layer) -> Floats:
    """One that is sized to the frame needs only to be in it."""
    plan, matrix, radius = layer.plan, layer.obj.matrix_world, 0.0
    if plan.values["size_unit"] == "world" and plan.effect.bounded:
        sizes = (measure(plan.effect, plan.options, "EFFECT_bounds", c)[0] for c in plan.cells)
        radius = max(sizes) * matrix.median_scale
    return np.asarray(np.vstack([np.eye(3), -np.eye(3)]) * radius + matrix.translation[:])


def _require_renderable(plan: Plan, objects: Sequence[Object], scene: Scene) -> None:
    settings = plan.settings
    if settings.view is View.CAMERA and not (scene.camera and cameras.is_camera(scene.camera)):
        raise SwirlError("The scene has no camera to bake through")
    if settings.view is View.CAMERA and settings.directions > 1:
        raise SwirlError("The scene's camera has one direction: choose another view")
    for kind in plan.map_types:
        if kind.render_pass and any(map(effect_of, objects)):
            raise SwirlError(
                f"A screen effect does not bend a {kind.id} map: leave one of them out"
            )
        if cause := kind.render_refusal(settings.shutter):
            raise SwirlError(cause)
        if kind.render_pass and "WORKBENCH" in scene.render.engine:
            raise SwirlError(f"Workbench gives no {kind.id} map: choose EEVEE or Cycles")
