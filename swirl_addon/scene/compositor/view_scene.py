"""The hidden scene that renders the view through a portal, and its camera."""

import bpy
from bpy.types import Object, Scene

from ...compiler.gates import SOURCE_UNIFORMS, window_function
from ...compiler.graph import Term
from ...model.parameters import Value
from ..animation.clock import SCENE_TIME_SCALE
from ..animation.driver_graph import DriverGraph, components
from ..state.contents import VIEW_KEY
from ..state.owner import FORMAT, FORMAT_KEY, PREFIX, path_of
from ..surfaces.exits import Link
from . import cameras

_RENDER_SETTINGS = (
    "engine", "fps", "fps_base", "resolution_x", "resolution_y", "resolution_percentage",
    "pixel_aspect_x", "pixel_aspect_y", "filter_size", "use_motion_blur", "motion_blur_shutter",
    "use_simplify", "simplify_subdivision_render", "use_persistent_data",
)  # fmt: skip


def new(link: Link, scene: Scene) -> Scene:
    view = bpy.data.scenes.new(f".{link.portal.name} View")
    view[VIEW_KEY], view[FORMAT_KEY] = 1.0, FORMAT
    view.background_set = link.far_scene(scene)
    view.camera = _new_camera(link, scene)
    view.collection.objects.link(view.camera)
    # Blender crashes on copying a new view layer, until reading this has filled it in.
    for layer in (*view.view_layers, *view.background_set.view_layers):
        _ = layer.objects.active
    return view


def _new_camera(link: Link, scene: Scene) -> Object:
    """It also holds SOURCE_UNIFORMS, for the compositor."""
    camera = bpy.data.objects.new(".View", lens := bpy.data.cameras.new(".View"))
    camera[FORMAT_KEY] = lens[FORMAT_KEY] = FORMAT
    lens.sensor_fit, gate, graph = "HORIZONTAL", link.entrance_gate, DriverGraph(camera)
    cameras.add_shot_counter(camera, scene)
    growth = graph.read(link.growth()) / gate.reach if gate.reach else graph.build.number(1)
    given: dict[str, list[Term | float]] = {
        "half_size": [growth * side for side in gate.half_size],
        "unit": [gate.unit],
    }
    ends = {**link.in_graph(graph), **cameras.in_graph(graph, scene)}
    found = graph.call(window_function(), {**ends, **given, "has_aspect": [1.0]})
    results = components(camera, "location", found["window_location"])
    results += components(camera, "rotation_euler", found["window_rotation"])
    for key, width in SOURCE_UNIFORMS.items():
        camera[PREFIX + key] = [0.0] * width
        results += components(camera, path_of(PREFIX + key), found[key])
    names = ("lens", "sensor_width", "shift_x", "shift_y", "clip_start", "clip_end")
    terms = (*found["window_lens"], *found["window_shift"], *found["window_clip"])
    graph.drive([*results, *(((lens, n, -1), t) for n, t in zip(names, terms, strict=True))])
    return camera


def _copy(source: object, target: object, names: list[str] | tuple[str, ...]) -> None:
    for name in names:
        if getattr(target, name) != (value := getattr(source, name)):
            setattr(target, name, value)


def _plain_settings(settings: Value) -> list[str]:
    rows = (row for row in settings.bl_rna.properties if not row.is_readonly)
    return [
        row.identifier
        for row in rows
        if row.type in ("BOOLEAN", "INT", "FLOAT", "ENUM") and not getattr(row, "is_array", False)
    ]


def follow_settings(view: Scene, scene: Scene) -> None:
    """It renders as `scene` does, in the world of the scene that it shows."""
    _copy(scene.render, view.render, _RENDER_SETTINGS)
    _copy(scene.view_settings, view.view_settings, ("view_transform", "look", "exposure", "gamma"))
    _copy(view.background_set, view, ("world",))
    groups = (
        ["cycles"] if scene.render.engine == "CYCLES" else ["eevee", "eevee.ray_tracing_options"]
    )
    for source, target in ((scene.path_resolve(g), view.path_resolve(g)) for g in groups):
        _copy(source, target, _plain_settings(source))
    if view.get(SCENE_TIME_SCALE) != (scale := view.background_set.get(SCENE_TIME_SCALE, 1.0)):
        view[SCENE_TIME_SCALE] = scale
