"""The hidden scene that renders the view through a portal, and its camera."""

import json
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import reduce

import bpy
from bpy.types import Object, Scene, bpy_struct

from ...compiler.gates import SOURCE_UNIFORMS, gate_function, window_function
from ...compiler.graph import Term
from ...model.parameters import Value
from ...scene.animation import fcurves
from ...scene.animation.clock import SCENE_TIME_SCALE
from ...scene.animation.driver_graph import DriverGraph, clear_steps, components
from ...scene.animation.drivers import Variable, drive, drivers_of, set_driver, targets_of
from ...scene.compositor import cameras
from ...scene.compositor.view import IS_CYCLES, setup_of, summary_of
from ...scene.state.contents import Placed
from ...scene.state.owner import FORMAT, FORMAT_KEY, PREFIX, path_of
from ...scene.state.schema import Key
from ...scene.state.survey import VIEW_KEY
from . import exits, fly_through
from .exits import Link
from .sights import Sight
from .window import ENGINE

_RENDER_SETTINGS = (
    "fps", "fps_base", "resolution_x", "resolution_y", "resolution_percentage",
    "pixel_aspect_x", "pixel_aspect_y", "filter_size", "use_motion_blur", "motion_blur_shutter",
    "use_simplify", "simplify_subdivision_render", "use_persistent_data",
)  # fmt: skip
_VIEW_SETTINGS = ("view_transform", "look", "exposure", "gamma")
# This holds the settings as they were last copied. One that differs now is the user's.
_COPIED_KEY = Key("copied_settings", str)
# A view's camera holds these for the compositor. Each has so many components.
HELD = {**SOURCE_UNIFORMS, "window_origin": 3, "window_leeway": 1, "window_is_beyond": 1}
HELD_KEYS = tuple(Key(key, object) for key in HELD)
_FOLLOWS_KEY = Key("follows_portal", float)  # Its driver tells which portal a camera is for.
_RENDERS_KEYS = Key("renders_view_*", Scene)  # These are on the scene that sees the views.
_CAMERA_UNIFORMS = (
    *(f"camera_{name}" for name in (*cameras.COLUMNS, "lens", "shift", "kind", "stereo", "rig")),
    *("camera_dof", "camera_focus", "camera_has_focus", "near", "far"),
)
_BORDER = {"min_x": 0.0, "min_y": 0.0, "max_x": 1.0, "max_y": 1.0}
_Given = dict[str, list[Term] | list[float]]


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


def new_spare(view: Scene) -> Scene:
    """Makes its double for the other engine, since no driver can set a scene's engine."""
    spare = bpy.data.scenes.new(f"{view.name} Spare")
    spare[VIEW_KEY], spare[FORMAT_KEY], spare.camera = 1.0, FORMAT, view.camera
    spare.collection.objects.link(camera_of(view))
    return spare


def follows(view: Scene) -> list[Value]:
    """Gives what its camera's drivers read: the portal, its exit, the scene and its cameras."""
    return targets_of(view.camera) if view.camera else []


def portal_of(view: Scene) -> Value:
    return next(iter(targets_of(view.camera, "portal")), None) if view.camera else None


def _flight_elsewhere(link: Link, scene: Scene) -> Object | None:
    if link.instancers or link.far_scene(scene) == scene:
        return None
    return next(iter(fly_through.flights_through(link.portal)), None)


def aimed_at(sight: Sight, scene: Scene) -> str:
    """Sums up what `aim` writes its drivers for."""
    cuts = [(frame, camera, camera.data) for frame, camera in cameras.cuts(scene)]
    flight = _flight_elsewhere(sight.link, scene)
    return repr((sight, scene, sight.link.far_scene(scene), cuts, summary_of(scene), flight))


def _seeing_camera(graph: DriverGraph, sight: Sight, scene: Scene) -> _Given:
    """Reads the camera that `scene` is rendered with, or one of its eyes. With Persistent Data a
    view would not hear of a marker's cut, so the markers' own cameras are read."""
    setup, cuts = setup_of(scene), cameras.cuts(scene)
    bound = (index for index, marker in enumerate(scene.timeline_markers) if marker.camera)
    switches = setup.switches._replace(cuts=cuts, marker=next(bound, None))
    in_force, own = cameras.CameraInForce(graph, switches, scene), setup.views.get(sight.eye, {})
    found: _Given = {"aspect": [cameras.aspect_in(graph, scene)]}
    for key in _CAMERA_UNIFORMS:
        found[key] = in_force.uniform(key, lambda camera: own.get(camera, camera))
    if setup.is_stereo and sight.eye:
        found["render_eye"] = [1.0 if sight.eye == "left" else -1.0]
        found["render_is_cycles"] = [graph.read(IS_CYCLES)]
        found["object_position"] = sight.link.in_graph(graph)["entrance_position"]
        names = (*cameras.COLUMNS, "shift")
        eye = graph.call(gate_function("eye", *names), found)
        found |= {f"camera_{name}": eye[f"eye_{name}"] for name in names}
    return found


def _border(graph: DriverGraph, scene: Scene) -> list[Term]:
    is_on = graph.read(Variable(scene, "render.use_border"))
    sides = {name: graph.read(Variable(scene, f"render.border_{name}")) for name in _BORDER}
    return [is_on.apply("select", sides[name], whole) for name, whole in _BORDER.items()]


def _beyond(graph: DriverGraph, link: Link, scene: Scene) -> Term:
    """Gives the side from which the scene's camera has flown through to another scene, or 0."""
    if not (flying := _flight_elsewhere(link, scene)):
        return graph.build.number(0)
    path = path_of(fly_through.BEYOND_KEY)
    is_in_force = graph.read(Variable(scene, f"camera{path}", 0.0)).apply("abs")
    return graph.read(Variable(flying, path, 0.0)) * is_in_force


def _origin_and_leeway(graph: DriverGraph, sight: Sight) -> dict[str, list[Term]]:
    """Gives the window's origin, and half the distance from there to its nearest rival's."""

    def origin(link: Link) -> list[Term]:
        return exits.in_world(graph, Placed(link.portal, link.instancers), (0, 0, 0, 1))

    own, distances = origin(sight.link), []
    for rival in sight.rivals:
        x, y, z = (a - b for a, b in zip(own, origin(rival), strict=True))
        distances.append((x * x + y * y + z * z).apply("sqrt"))
    nearest = reduce(lambda a, b: a.apply("min", b), distances)
    return {"window_origin": own, "window_leeway": [nearest / 2]}


def aim(view: Scene, sight: Sight, scene: Scene) -> None:
    """Has the view's camera show what `scene` sees through the portal."""
    camera, link = camera_of(view), sight.link
    lens, gate = camera.data, link.entrance_gate
    clear_steps(camera)
    lens.sensor_fit, graph = "HORIZONTAL", DriverGraph(camera)
    camera[_FOLLOWS_KEY] = 0.0
    drive(camera, path_of(_FOLLOWS_KEY), "portal", portal=Variable(link.portal, "pass_index"))
    growth = graph.read(link.growth()) / gate.reach if gate.reach else graph.build.number(1)
    beyond = _beyond(graph, link, scene)
    given: _Given = {
        **link.in_graph(graph),
        **_seeing_camera(graph, sight, scene),
        **{"half_size": [growth * side for side in gate.half_size], "bulge": [gate.bulge]},
        **{"unit": [gate.unit], "has_aspect": [1.0]},
        **{"border": _border(graph, scene), "beyond": [beyond]},
    }
    found = graph.call(window_function("dof"), given)
    found["window_is_beyond"] = [beyond.apply("abs")]
    if sight.rivals:
        found |= _origin_and_leeway(graph, sight)
    results = components(camera, "location", found["window_location"])
    results += components(camera, "rotation_euler", found["window_rotation"])
    for key, width in HELD.items():
        if PREFIX + key in camera:
            camera.driver_remove(path_of(PREFIX + key))
        camera[PREFIX + key] = [0.0] * width if width > 1 else 0.0
        results += components(camera, path_of(PREFIX + key), found.get(key, ()))
    names = ["lens", "sensor_width", "shift_x", "shift_y", "clip_start", "clip_end"]
    names += ["dof.use_dof", "dof.aperture_fstop", "dof.focus_distance"]
    terms = [term for key in ("lens", "shift", "clip", "dof") for term in found[f"window_{key}"]]
    graph.drive([*results, *(((lens, n, -1), t) for n, t in zip(names, terms, strict=True))])


def switched_views(scene: Scene) -> list[Value]:
    """Gives the views that `switch_by_engine` was last called with, as far as they are driven."""
    driven = {curve.data_path for curve in drivers_of(scene)}
    keys = sorted(key for key in scene.keys() if fnmatchcase(key, _RENDERS_KEYS))  # noqa: SIM118
    return [scene[key] for key in keys if _layer_switch(key) in driven]


def _layer_switch(key: str) -> str:
    return f"{path_of(key)}.view_layers[0].use"


def switch_by_engine(scene: Scene, views: list[Scene]) -> None:
    """Has each view render only while the scene has the same engine, so that Cycles pays for no
    view that it traces.

    The drivers are the scene's and not the views', since the scene's are the only ones that Blender
    evaluates before it decides which view layers to render. They name the scene, because a view
    evaluates them too, and would otherwise depend on itself.
    """
    engines = {"engine": ENGINE._replace(block=scene), "cycles": IS_CYCLES._replace(block=scene)}
    for curve in drivers_of(scene):
        if fnmatchcase(curve.data_path[2:], _RENDERS_KEYS):
            scene.animation_data_create().drivers.remove(curve)
    for key in [key for key in scene.keys() if fnmatchcase(key, _RENDERS_KEYS)]:  # noqa: SIM118
        del scene[key]
    for number, view in enumerate(views):
        scene[key := _RENDERS_KEYS.replace("*", str(number))] = view
        formula = "cycles" if view.render.engine == "CYCLES" else "engine==0"
        curve = scene.animation_data_create().drivers.new(_layer_switch(key))
        set_driver(curve, formula, engines)
    data = scene.animation_data
    if data and not (data.action or data.drivers or data.nla_tracks):
        scene.animation_data_clear()
    scene.update_tag()


def _plain_settings(settings: bpy_struct) -> Iterator[str]:
    for row in settings.bl_rna.properties:
        is_plain = row.type in ("BOOLEAN", "INT", "FLOAT", "ENUM") and not row.is_readonly
        if is_plain and not getattr(row, "is_array", False) and not row.is_enum_flag:
            yield row.identifier


def settings_of(scene: Scene, engine: str) -> dict[str, Value]:
    """Gives the settings that a view with that engine takes from the scene that sees it, by their
    paths."""
    groups = {"render": _RENDER_SETTINGS, "view_settings": _VIEW_SETTINGS}
    for group in ["cycles"] if engine == "CYCLES" else ["eevee", "eevee.ray_tracing_options"]:
        groups[group] = tuple(_plain_settings(scene.path_resolve(group)))
    found: dict[str, Value] = {"render.engine": engine}
    for group, names in groups.items():
        holder = scene.path_resolve(group)
        found |= {f"{group}.{name}": getattr(holder, name) for name in names}
    return found


def _render_only(view: Scene, eye: str) -> None:
    """The compositor looks for an image by its eye's name. Multi-View gives it that, and leaves the
    camera where it is."""
    render = view.render
    render.use_multiview, render.views_format = bool(eye), "MULTIVIEW"
    if eye and eye not in render.views:
        render.views.new(eye)
    for each in render.views:
        each.use = each.name == eye


def follow_settings(view: Scene, sight: Sight, scene: Scene, engine: str) -> None:
    """Has the view render as `scene` would with that engine, in the world of the scene that it
    shows. A setting that the user has changed in the view stays."""
    copied, far = json.loads(view.get(_COPIED_KEY, "{}")), sight.link.far_scene(scene)
    for path, value in settings_of(scene, engine).items():
        group, _, name = path.rpartition(".")
        holder = view.path_resolve(group)
        now = getattr(holder, name)
        if now == value or now == copied.get(path, now):
            if now != value:
                setattr(holder, name, value)
            copied[path] = getattr(holder, name)
    view[_COPIED_KEY] = json.dumps(copied)
    if (view.background_set, view.world) != (far, far.world):
        view.background_set, view.world = far, far.world
    view[SCENE_TIME_SCALE] = far.get(SCENE_TIME_SCALE, 1.0)
    if sight.eye or view.render.use_multiview:
        _render_only(view, sight.eye)
