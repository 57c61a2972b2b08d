"""Plans the bake of a collection or a selection."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from typing import cast

import bpy
import numpy as np
from bpy.types import Material, Object, Scene
from mathutils import Matrix

from ... import shaders
from ...compiler.placement import measure
from ...components.destination import exits
from ...errors import SwirlError
from ...flipbook.plan import BLOOM_MARGIN, BakeSource, Plan, make_plan
from ...flipbook.settings import Backdrop, Device, Settings, View
from ...flipbook.timing import first_given, time_cells
from ...model.effect import Effect, MapType
from ...model.parameters import Value
from ...model.registry import from_table
from ...model.srgb import Floats
from ...model.timeline import steady
from .. import meshes, parts, quads
from ..animation import clock, ramp_keys
from ..animation.timelines import timeline_of
from ..bake_sources import plan_owner
from ..compositor import cameras
from ..nodes import materials
from ..state.owner import FINISH_KEY, PREFIX, Owner, effect_of, materials_of, require_effect
from . import studio, views
from .layers import Layer, stacked

_TABLE = {
    "kinds": {"material": {"id": "staged", "label": "A collection or a selection"}},
    "maps": ["motion", "normal"],
    "targets": ["numpy"],
    "sections": {
        "": {"frame": {"type": "image", "generator": "chart"}, "blend": {"default": "alpha"}}
    },
}
_FINER = 1.5  # a layer is resampled, so it is drawn larger


@cache
def staged_effect() -> Effect:
    return from_table("staged", _TABLE, shaders.load("effects/staged"))[0]


def _family(objects: Iterable[Object]) -> list[Object]:
    found = dict.fromkeys(each for obj in objects for each in (obj, *obj.children_recursive))
    return [obj for obj in found if studio.is_rendered(obj) and obj.type != "CAMERA"]


def _timed(settings: Settings, owners: Sequence[Owner], scene: Scene) -> Settings:
    """With the timing of the first effect that has a ramp, or of the first, or of the scene."""
    if not owners:
        start = first_given(settings.frame_start, scene.frame_start)
        end = first_given(
            settings.frame_end, None if settings.duration else max(scene.frame_end, start + 1)
        )
        loop = None if settings.clips else first_given(settings.loop, settings.blend_loop)
        return replace(settings, frame_start=start, frame_end=end, loop=loop)
    lead = next((o for o in owners if ramp_keys.ramped_range(o, require_effect(o))), owners[0])
    with timeline_of(lead, require_effect(lead), scene) as timeline:
        timing = time_cells(timeline, settings)
    if settings.clips:
        return replace(settings, duration=timing.duration)
    end = (
        timing.moment(settings.frames if timing.loop else max(settings.frames - 1, 1)) - timing.loop
    )
    return replace(settings, frame_start=timing.first, frame_end=end, loop=timing.loop)


def _layer(obj: Object, owner: Owner, settings: Settings, scene: Scene) -> Layer:
    is_quad = isinstance(owner, Material) and obj.type == "MESH" and quads.marked_with(obj, owner)
    evaluated = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    plane = is_quad and meshes.uv_plane(obj, owner, evaluated.data)
    cell = (np.array(evaluated.matrix_world) @ plane[0])[:3].T if plane and plane[1] else None
    sides = np.linalg.norm(cell[:2], axis=1) if cell is not None else np.ones(2)
    width, height = np.clip(
        sides / max(sides.max(), 1e-9) * _FINER * max(settings.size), 4, 4096
    ).astype(int)
    timing = (
        "frames",
        "loop",
        "duration",
        "frame_start",
        "frame_end",
        "ramp",
        "clips",
        "repeat",
        "shutter",
        "samples",
    )
    own: dict[str, Value] = {key: getattr(settings, key) for key in timing}
    own["maps"] = tuple({MapType.MOTION} & {*settings.maps} & {*require_effect(owner).maps})
    exact = Settings(
        size=(int(width), int(height)), padding=0, exposure=0.0, bloom=0.0, columns=None, **own
    )
    plan = plan_owner(owner, obj.name, scene, exact, {}, None)
    if cell is not None:
        grown = plan.cells[0].get("reach", (1.0,))[0] / owner.get(f"{PREFIX}reach", 1.0)
        cell = np.array([*cell[:2] * grown, cell[2] + (1 - grown) / 2 * cell[:2].sum(axis=0)])
    return Layer(obj, owner, plan, cell)


def _around_hole(layer: Layer) -> Floats:
    """One that is sized to the frame needs only to be in it."""
    plan, matrix = layer.plan, layer.obj.matrix_world
    has_size = plan.values["size_unit"] == "world" and plan.effect.bounded
    sizes = (measure(plan.effect, plan.options, "EFFECT_bounds", cell)[0] for cell in plan.cells)
    radius = max(sizes) * matrix.median_scale if has_size else 0.0
    return np.asarray(np.vstack([np.eye(3), -np.eye(3)]) * radius + matrix.translation[:])


def _stands_still(obj: Object) -> bool:
    is_moved = obj.constraints or (
        obj.animation_data and (obj.animation_data.action or obj.animation_data.nla_tracks)
    )
    return not is_moved and (not obj.parent or _stands_still(obj.parent))


def _is_flat(layer: Layer, turn: Matrix) -> bool:
    """Whether its own shader gives what that view would render."""
    owner = layer.owner
    if layer.cell is None or not isinstance(owner, Material) or materials.is_rewired(owner):
        return False
    normal = np.cross(*layer.cell[:2])
    faces_us = normal @ turn.col[2][:] > 0.9999 * np.linalg.norm(normal)
    is_plain = layer.plan.values["blend"] != "multiply" and not exits.link_of(layer.obj)
    return bool(
        faces_us and is_plain and len(layer.obj.modifiers) == 1 and _stands_still(layer.obj)
    )


def _turn(view: View, layers: Sequence[Layer]) -> Matrix:
    if (
        view is View.AUTO
        and (cell := next((each.cell for each in layers if each.cell is not None), None))
        is not None
    ):
        return (
            Matrix(np.array([*cell[:2], np.cross(*cell[:2])]).T.tolist())
            .to_quaternion()
            .to_matrix()
        )
    return views.turn_of(view)


def _refuse_what_cannot_be(settings: Settings, objects: Sequence[Object], scene: Scene) -> None:
    has_passes = {MapType.MOTION, MapType.NORMAL} & {*settings.maps}
    if settings.view is View.CAMERA and not cameras.is_camera(scene.camera):
        raise SwirlError("The scene has no camera to bake through")
    if settings.view is View.CAMERA and settings.directions > 1:
        raise SwirlError("The scene's camera has one direction: choose another view")
    if has_passes and any(map(effect_of, objects)):
        raise SwirlError(
            "A screen effect does not bend vectors or normals: leave it or those maps out"
        )
    if MapType.MOTION in has_passes and settings.shutter:
        raise SwirlError("A render gives vectors or motion blur, not both: set the shutter to 0")
    if has_passes and "WORKBENCH" in scene.render.engine:
        raise SwirlError("Workbench gives no vectors or normals: choose EEVEE or Cycles")


def plan_objects(given: Iterable[Object], name: str, scene: Scene, settings: Settings) -> Plan:
    """Their children too."""
    objects, effect = _family(given), staged_effect()
    blocks = ((obj, cast(Owner, block)) for obj in objects for block in (obj, *materials_of(obj)))
    carried = [(obj, block) for obj, block in blocks if effect_of(block)]
    owners = list(dict.fromkeys(owner for _, owner in carried))
    timeline = steady(effect, effect.defaults, clock.fps_of(scene))
    source = BakeSource(name, timeline, dict(owners[0].get(FINISH_KEY, {})) if owners else {})
    # A budget or a power of two changes the frames, so they are settled before the timing.
    settings = make_plan(source, replace(settings, tight=False, drop_alpha=False)).settings.updated(
        {"drop_alpha": settings.drop_alpha}
    )
    settings = _timed(replace(settings, backdrop=Backdrop.NONE), owners, scene)
    layers = [_layer(obj, owner, settings, scene) for obj, owner in carried]
    plan, turn = make_plan(replace(source, is_staged=True), settings), _turn(settings.view, layers)
    is_sized = {each.obj for each in layers if each.cell is not None and _stands_still(each.obj)}
    others = [o for o in objects if o not in is_sized and parts.KIND_KEY not in o]
    points = [each.corners for each in layers if each.obj in is_sized]
    thrown = [o for o in objects if parts.KIND_KEY in o and o.parent in others]
    points += [studio.points_of(others + thrown, scene, plan.moments)] if others else []
    points += [_around_hole(each) for each in layers if each.plan.effect.on_screen]
    framing, (width, height) = None, plan.inner_size
    if settings.view is not View.CAMERA:
        if not sum(map(len, points)):
            raise SwirlError(
                f"{name!r} has nothing to frame: add something that renders, or use the camera view"
            )
        margin = BLOOM_MARGIN if plan.bloom else 1.0 + 0.02 * bool(others)
        framing = views.framing(
            np.vstack(points), turn, settings.directions, width / height, margin
        )
        reach = framing.width * min(1, height / width) / effect.size
        plan = replace(plan, cells=tuple({**cell, "reach": (reach,)} for cell in plan.cells))
    is_simple = (
        framing and not others and settings.directions == 1 and MapType.NORMAL not in plan.maps
    )
    source = replace(
        plan.source, files=[file for each in layers for file in each.plan.source.files]
    )
    said = (text for each in layers for text in each.plan.source.warnings)
    source = replace(source, warnings=list(dict.fromkeys(said)))
    if is_simple and all(_is_flat(each, turn) for each in layers):
        source = replace(
            source, stage=lambda backend: stacked(layers, framing, (width, height), backend)
        )
        return replace(plan, source=source)
    _refuse_what_cannot_be(settings, objects, scene)
    shoot = studio.Shoot(objects, scene, layers, framing)
    source = replace(source, stage=lambda _: studio.rendering(shoot, plan), uses_the_scene=True)
    return replace(plan, source=source, settings=replace(plan.settings, backend=Device.CPU))
