"""The hidden scene that renders the view through a portal, and its camera."""

import json
from collections.abc import Iterator

import bpy
from bpy.types import Object, Scene, bpy_struct

from ...compiler.gates import SOURCE_UNIFORMS, window_function
from ...compiler.graph import Term
from ...model.parameters import Value
from ...scene.animation import fcurves
from ...scene.animation.clock import SCENE_TIME_SCALE
from ...scene.animation.driver_graph import DriverGraph, clear_steps, components
from ...scene.animation.drivers import targets_of
from ...scene.compositor import cameras
from ...scene.state.owner import FORMAT, FORMAT_KEY, PREFIX, path_of
from ...scene.state.schema import Key
from ...scene.state.survey import VIEW_KEY
from .exits import Link

_RENDER_SETTINGS = (
    "engine", "fps", "fps_base", "resolution_x", "resolution_y", "resolution_percentage",
    "pixel_aspect_x", "pixel_aspect_y", "filter_size", "use_motion_blur", "motion_blur_shutter",
    "use_simplify", "simplify_subdivision_render", "use_persistent_data",
)  # fmt: skip
_VIEW_SETTINGS = ("view_transform", "look", "exposure", "gamma")
# This holds the settings as they were last copied. One that differs now is the user's.
_COPIED_KEY = Key("copied_settings", str)
SOURCE_KEYS = tuple(Key(key, object) for key in SOURCE_UNIFORMS)


def camera_of(scene: Scene) -> Object:
    """Gives the camera of a scene that is known to have one."""
    assert scene.camera is not None
    return scene.camera


def new(portal: Object, like: Scene | None = None) -> Scene:
    """Makes one afresh, or as a copy of another with all that the user has changed in it."""
    if like:
        view = like.copy()
        view.collection.objects.unlink(camera_of(like))
        camera = camera_of(like).copy()
        camera.data = camera.data.copy()
        fcurves.own_actions(camera)
    else:
        view = bpy.data.scenes.new(f".{portal.name} View")
        camera = bpy.data.objects.new(".View", bpy.data.cameras.new(".View"))
    view[VIEW_KEY], view[FORMAT_KEY] = 1.0, FORMAT
    camera[FORMAT_KEY] = camera.data[FORMAT_KEY] = FORMAT
    view.camera = camera
    view.collection.objects.link(camera)
    return view


def follows(view: Scene) -> list[Value]:
    """Gives what its camera's drivers read: the portal, its exit, the scene and its cameras."""
    return targets_of(view.camera) if view.camera else []


def aim(view: Scene, link: Link, scene: Scene) -> None:
    """Has the view show what `scene` sees through the portal.

    Its camera also holds SOURCE_UNIFORMS, for the compositor.
    """
    view.background_set = link.far_scene(scene)
    camera = camera_of(view)
    lens, gate = camera.data, link.entrance_gate
    clear_steps(camera)
    lens.sensor_fit, graph = "HORIZONTAL", DriverGraph(camera)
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


def _plain_settings(settings: bpy_struct) -> Iterator[str]:
    for row in settings.bl_rna.properties:
        is_plain = row.type in ("BOOLEAN", "INT", "FLOAT", "ENUM") and not row.is_readonly
        if is_plain and not getattr(row, "is_array", False) and not row.is_enum_flag:
            yield row.identifier


def settings_of(scene: Scene) -> dict[str, Value]:
    """Gives the settings that a view takes from the scene that sees it, by their paths."""
    groups = {"render": _RENDER_SETTINGS, "view_settings": _VIEW_SETTINGS}
    is_cycles = scene.render.engine == "CYCLES"
    for group in ["cycles"] if is_cycles else ["eevee", "eevee.ray_tracing_options"]:
        groups[group] = tuple(_plain_settings(scene.path_resolve(group)))
    found: dict[str, Value] = {}
    for group, names in groups.items():
        holder = scene.path_resolve(group)
        found |= {f"{group}.{name}": getattr(holder, name) for name in names}
    return found


def follow_settings(view: Scene, scene: Scene) -> None:
    """Has the view render as `scene` does, in the world of the scene that it shows. A setting that
    the user has changed in the view stays."""
    copied, far = json.loads(view.get(_COPIED_KEY, "{}")), view.background_set
    assert far is not None  # `aim` has set it.
    for path, value in settings_of(scene).items():
        group, _, name = path.rpartition(".")
        holder = view.path_resolve(group)
        now = getattr(holder, name)
        if now == value or now == copied.get(path, now):
            if now != value:
                setattr(holder, name, value)
            copied[path] = getattr(holder, name)
    view[_COPIED_KEY] = json.dumps(copied)
    if view.world != far.world:
        view.world = far.world
    view[SCENE_TIME_SCALE] = far.get(SCENE_TIME_SCALE, 1.0)
