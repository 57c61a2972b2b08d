"""A collection or a selection with its children, as a camera sees it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Self

import bpy
import numpy as np
from bpy.types import Collection, Material, Object, Scene
from mathutils import Matrix

from ...compiler.placement import measure
from ...errors import EmptyBake, SwirlError, UnusedOption
from ...model.effect import Effect
from ...model.parameters import Value
from ...model.srgb import Floats
from ...model.timeline import steady
from ...scene import parts
from ...scene.animation import clock, ramp_keys
from ...scene.animation.timelines import timeline_of
from ...scene.compositor import cameras
from ...scene.state.contents import instanced_collection
from ...scene.state.owner import FINISH_KEY, Owner, effect_of, materials_of, require_effect
from ..frames_effect import frames_effect
from ..plan import BakeSource, Plan, make_plan, resolved
from ..settings import OWN_RAMP, Device, Settings, View
from ..timing import first_given, time_cells
from . import simulations, stack, studio, views, visibility
from .base import Request, Source, refuse_changes, refuse_effect_options, with_origin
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
        refuse_changes(request, "What is rendered bakes as it is in the scene, so change it there")
        scene, objects = bpy.context.scene, _with_children(self._objects)
        shown = visibility.in_renders(objects, scene)
        if not _effects_on(shown) and (cause := visibility.why_hidden(objects, scene)):
            raise EmptyBake(self.name, cause)
        plan = with_blend_file(_plan(self.name, shown, scene, request.settings))
        if self._is_collection:
            return with_origin(plan, "collection", self.name)
        return with_origin(plan, "objects", [obj.name for obj in self._objects])


def with_blend_file(plan: Plan) -> Plan:
    """With the open file as what it was baked from."""
    path = bpy.data.filepath
    return with_origin(plan, "file", bpy.path.basename(path), Path(path) if path else None)


def _with_children(objects: Iterable[Object]) -> list[Object]:
    found = dict.fromkeys(each for obj in objects for each in (obj, *obj.children_recursive))
    return [obj for obj in found if obj.type != "CAMERA"]


def _plan(name: str, objects: Sequence[Object], scene: Scene, settings: Settings) -> Plan:
    effect, carried = frames_effect(), _effects_on(objects)
    owners = list(dict.fromkeys(owner for _, owner in carried))
    if not owners:
        refuse_effect_options(settings, f"{name!r} has no effect")
    # A budget or a power of two changes the frames, so they are settled before the timing.
    settings = resolved(settings, effect, False)
    instanced = [owner for _, owner in _effects_on(_instanced_by(objects))]
    settings = _timed(settings, [*owners, *instanced], scene)
    layers = [stack.layer_of(obj, owner, settings, scene) for obj, owner in carried]
    source = BakeSource(
        name,
        steady(effect, effect.defaults, clock.fps_of(scene)),
        dict(owners[0].get(FINISH_KEY, {})) if owners else {},
        files=[file for layer in layers for file in layer.plan.source.files],
        warnings=list(dict.fromkeys(w for layer in layers for w in layer.plan.source.warnings)),
        credits=[require_effect(owner).credit for owner in (*owners, *instanced)],
        has_frames=True,
        has_whole_frames=simulations.has_whole_frames(objects),
        why_empty=_why_empty(settings),
    )
    plan, view_axes = make_plan(source, settings), None
    points, unmeasured = _known_extent(objects, layers)
    if settings.view is not View.CAMERA:
        view_axes = _view_axes(settings.view, layers)
        if len(unmeasured) == len(objects) and _can_stack(plan, layers, view_axes, scene):
            framed = views.framing(points, view_axes, plan, has_geometry=False)
            plan = views.with_width(plan, framed.width)
            return plan.with_source(open_frames=partial(stack.open_stack, layers, framed))
    _require_renderable(plan, objects, scene)
    shoot = studio.Shoot(objects, scene, layers, view_axes, points, unmeasured)
    plan = plan.with_source(open_frames=partial(studio.open_studio, shoot), uses_the_scene=True)
    return replace(plan, settings=replace(plan.settings, backend=Device.CPU))


def _can_stack(plan: Plan, layers: Sequence[Layer], view_axes: Matrix, scene: Scene) -> bool:
    settings = plan.settings
    if settings.directions > 1 or settings.blend_loop or settings.tight:
        return False
    if any(kind.needs_render for kind in plan.map_types):
        return False
    return all(
        stack.can_stack(layer, view_axes) and visibility.is_plainly_shown(layer.obj, scene)
        for layer in layers
    )


def _why_empty(settings: Settings) -> str:
    causes = "transparent, hidden or closed"
    if settings.view is View.CAMERA:
        causes = "transparent, hidden, closed or outside the camera's view"
    return f"all of it is {causes} in these frames; a fluid may need baking"


def _effects_on(objects: Iterable[Object]) -> list[tuple[Object, Owner]]:
    found = []
    for obj in objects:
        blocks: list[Owner] = [obj, *filter(None, materials_of(obj))]
        found += [(obj, block) for block in blocks if effect_of(block)]
    return found


def _instanced_by(objects: Iterable[Object]) -> Iterator[Object]:
    for collection in filter(None, map(instanced_collection, objects)):
        yield from collection.all_objects
        yield from _instanced_by(collection.all_objects)


def _timed(settings: Settings, owners: Sequence[Owner], scene: Scene) -> Settings:
    """Gives the timing that covers every effect's ramp, or else that of the first effect, or else
    the scene's."""
    if not owners:
        start = first_given(settings.frame_start, scene.frame_start)
        scene_end = None if settings.duration else max(scene.frame_end, start + 1)
        end = first_given(settings.frame_end, scene_end)
        loop = first_given(settings.loop, settings.blend_loop)
        return replace(settings, frame_start=start, frame_end=end, loop=loop)
    ramped = {o: keys for o in owners if (keys := ramp_keys.ramped_range(o, require_effect(o)))}
    lead = next(iter(ramped), owners[0])
    with timeline_of(lead, require_effect(lead), scene) as timeline:
        if ramped and settings.ramp == OWN_RAMP:
            starts, ends = zip(*ramped.values(), strict=True)
            timeline = replace(timeline, ramped_range=(min(starts), max(ends)))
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
    """With no effect on a quad, the studio may still turn the automatic view."""
    cells = [layer.cell for layer in layers if layer.cell is not None]
    return views.showing_quads(cells) if view is View.AUTO and cells else views.axes_of(view)


def _known_extent(
    objects: Sequence[Object], layers: Sequence[Layer]
) -> tuple[Floats, list[Object]]:
    """Gives the points round the effects that stand still, and what needs no measuring."""
    points, known = [np.empty((0, 3))], set()
    for layer in layers:
        if layer.cell is not None and stack.stands_still(layer.obj):
            points.append(np.array([(0, 0, 1), (0, 1, 1), (1, 0, 1), (1, 1, 1)]) @ layer.cell)
            known.add(layer.obj)
        elif layer.plan.effect.on_screen:
            points.append(_around_screen_effect(layer))
    # A part is framed with its effect: by its quad if that stands still, and else by measuring.
    measured = {obj for obj in objects if obj not in known and parts.KIND_KEY not in obj}
    unmeasured = [obj for obj in objects if obj not in measured and obj.parent not in measured]
    return np.vstack(points), list(dict.fromkeys([*known, *unmeasured]))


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
    if settings.view is View.CAMERA and settings.tight:
        raise UnusedOption("tight", "The scene's camera sets the framing")
    for kind in (kind for kind in plan.map_types if kind.needs_render):
        if kind.render_pass and any(map(effect_of, objects)):
            raise SwirlError(
                f"A screen effect does not bend a {kind.id} map: leave one of them out"
            )
        if "WORKBENCH" in scene.render.engine:
            raise SwirlError(f"Workbench gives no {kind.id} map: choose EEVEE or Cycles")
