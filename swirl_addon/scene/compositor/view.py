"""How a render sees an effect's Empty: the nodes and drivers that give camera.glsl its uniforms.

They read the scene that is being rendered, so a farm may change its camera, size or engine.
"""

from functools import partial
from typing import NamedTuple

import bpy
from bpy.types import Node, NodeSocket, Object, Scene

from ... import compat
from ...compiler.graph import Term
from ...compiler.placement import CAMERA_UNIFORMS, RENDER_UNIFORMS
from ..animation.driver_graph import Destination, DriverGraph
from ..animation.drivers import Variable, drive
from ..nodes.builder import NodeBuilder, Wire
from ..state import survey
from ..state.contents import Placed
from ..state.owner import FORMAT_KEY, path_of
from . import cameras, scene_strips
from .cameras import CameraInForce, Switches
from .pixels import as_number
from .screens import DEEPEST_INSTANCE

UNIFORMS = {*CAMERA_UNIFORMS, *RENDER_UNIFORMS, "aspect"}
# Only Cycles has spherical stereo. The engine's own number depends on which add-ons are enabled.
IS_CYCLES = Variable(None, "render.use_spherical_stereo")
# These driver variables read whether an effect's Empty exists, and whether each object that places
# it is hidden. Files store their names.
EXISTS = "exists"
PLACERS_HIDDEN = ("gate", *(f"gate{level}" for level in range(1, DEEPEST_INSTANCE)))


class Setup(NamedTuple):
    """What the drivers cannot read of a scene's cameras, and are built for."""

    switches: Switches
    is_stereo: bool
    # In Multi-View, this has each view's camera for each of the others. None is the scene's.
    views: dict[str, dict[Object | None, Object]]
    has_panorama: bool


def _switches(scene: Scene) -> Switches:
    """On the frame of a cut, Blender 4.5 shows a driver the previous `scene.camera`, so there the
    drivers read the markers' cameras themselves."""
    cuts = [] if compat.IS_5 and not _has_view_cameras(scene) else cameras.cuts(scene)
    bound = (index for index, marker in enumerate(scene.timeline_markers) if marker.camera)
    return Switches(cuts, next(bound) if cuts else None, scene_strips.tracks_of(scene))


def _has_view_cameras(scene: Scene) -> bool:
    return bool(scene.render.use_multiview and scene.render.views_format == "MULTIVIEW")


def _view_camera(scene: Scene, camera: Object, suffix: str) -> Object:
    """Finds the camera whose name has that suffix in place of another view's."""
    own = [v.camera_suffix for v in scene.render.views if camera.name.endswith(v.camera_suffix)]
    if not own:
        return camera
    found = scene.objects.get(camera.name.removesuffix(max(own, key=len)) + suffix)
    return found if cameras.is_camera(found) else camera


def _views(scene: Scene, switches: Switches) -> dict[str, dict[Object | None, Object]]:
    if not (_has_view_cameras(scene) and cameras.is_camera(scene.camera)):
        return {}
    used: dict[Object | None, Object] = {camera: camera for camera in switches.cameras}
    used[None] = scene.camera
    found = {}
    for view in scene.render.views:
        found[view.name] = {k: _view_camera(scene, c, view.camera_suffix) for k, c in used.items()}
    return found


def _has_panorama(scene: Scene, switches: Switches) -> bool:
    """Looks at all of the scene's cameras, since a farm may render with any of them."""
    if all(lens.type != "PANO" for lens in bpy.data.cameras):
        return False
    objects = (scene.camera, *switches.cameras, *scene.objects)
    return any(cameras.is_camera(obj) and obj.data.type == "PANO" for obj in objects)


@survey.remembered
def setup_of(scene: Scene) -> Setup:
    switches = _switches(scene)
    is_stereo = scene.render.use_multiview and not _has_view_cameras(scene)
    return Setup(switches, is_stereo, _views(scene, switches), _has_panorama(scene, switches))


@survey.remembered
def summary_of(scene: Scene) -> str:
    """Gives a text that changes when the drivers must be written again."""
    setup = setup_of(scene)
    lenses = [camera.data for camera in setup.switches.cameras]
    lenses += [camera.data for view in setup.views.values() for camera in view.values()]
    # A Switch View node belongs to the scene that it was made in.
    return repr((setup, lenses, scene if scene.render.use_multiview else None))


class ViewNodes:
    """Gives each uniform as a socket. Call `write_drivers` when all have been asked for."""

    def __init__(self, nodes: NodeBuilder, placed: Placed, scene: Scene, is_traced: bool) -> None:
        self._nodes, self._placed, self._scene, self._is_traced = nodes, placed, scene, is_traced
        self.setup, self._graph = setup_of(scene), DriverGraph(nodes.tree)
        self._in_force = CameraInForce(self._graph, self.setup.switches)
        self._sockets: dict[str, NodeSocket] = {}
        self._results: list[tuple[Destination, Term]] = []

    def uniform(self, key: str) -> NodeSocket:
        if key not in self._sockets:
            self._sockets[key] = self._new_uniform(key)
        return self._sockets[key]

    def write_drivers(self) -> None:
        self._graph.drive(self._results)

    def _new_uniform(self, key: str) -> NodeSocket:
        if key == "shown":
            return self._shown()
        if key == "render_eye":
            is_stereo = self._driven(key, [self._setting("use_multiview")])
            is_left = self._by_view({"left": (1.0, 1.0, 1.0), "right": (0.0, 0.0, 0.0)})
            side = self._nodes.math("MULTIPLY_ADD", as_number(self._nodes, is_left), 2.0, -1.0)
            return self._nodes.math("MULTIPLY", is_stereo, side)
        if key.startswith("camera_"):
            return self._of_camera(key)
        if key.startswith("object_"):
            return self._driven(key, self._column(cameras.COLUMNS[key.removeprefix("object_")]))
        return self._driven(key, [self._of_render(key)])

    def _setting(self, name: str) -> Term:
        return self._graph.read(Variable(None, f"render.{name}"))

    def _of_render(self, key: str) -> Term:
        match key:
            case "aspect":
                return cameras.aspect_in(self._graph, None)
            case "frame_height":
                return self._setting("resolution_y")
            case "frame_pixels":
                return self._setting("resolution_y") * self._setting("resolution_percentage") / 100
            case "render_shutter":
                return self._setting("use_motion_blur") * self._setting("motion_blur_shutter")
            case "render_has_panoramas":
                return self._graph.read(IS_CYCLES) + float(compat.EEVEE_HAS_PANORAMAS)
        assert key == "render_is_cycles", key
        return self._graph.read(IS_CYCLES)

    def _value_node(self, label: str, width: int) -> Node:
        if width > 1:
            return self._nodes.add("ShaderNodeCombineXYZ", label=label)
        return self._nodes.add("ShaderNodeMath", [0.0, 0.0], label=label)

    def _driven(self, key: str, terms: list[Term]) -> NodeSocket:
        node = self._value_node(key, len(terms))
        for socket, term in zip(node.inputs, terms, strict=False):
            self._results.append(((socket, "default_value", -1), term))
        return node.outputs[0]

    def _by_view(self, wires: dict[str, Wire]) -> NodeSocket:
        with bpy.context.temp_override(scene=self._scene):
            node = self._nodes.add("CompositorNodeSwitchView")
        self._nodes.feed(node, {name: wire for name, wire in wires.items() if name in node.inputs})
        return node.outputs[0]

    def _of_camera(self, key: str) -> NodeSocket:
        read = partial(self._in_force.uniform, key)
        if not self.setup.views:
            return self._driven(key, read(lambda camera: camera))
        views = self.setup.views.items()
        return self._by_view({name: self._driven(key, read(own.get)) for name, own in views})

    def _column(self, column: int) -> list[Term]:
        """Gives a column of the Empty's matrix in the world, through all of its instancers."""

        def of(obj: Object, index: int) -> list[Term]:
            paths = (f"matrix_world[{index}][{row}]" for row in range(3))
            return [self._graph.read(Variable(obj, path)) for path in paths]

        found, is_point = of(self._placed.obj, column), column == cameras.COLUMNS["position"]
        for instancer in reversed(self._placed.instancers):
            if is_point:
                for axis in range(3):
                    offset = Variable(instancer.instance_collection, f"instance_offset[{axis}]")
                    found[axis] -= self._graph.read(offset)
            x, y, z = (of(instancer, axis) for axis in range(3))
            found = [x[n] * found[0] + y[n] * found[1] + z[n] * found[2] for n in range(3)]
            if is_point:
                found = [a + b for a, b in zip(found, of(instancer, column), strict=True)]
        return found

    def _shown(self) -> NodeSocket:
        obj, node = self._placed.obj, self._value_node("shown", 1)
        switches = {"hidden": Variable(obj, "hide_render", 0.0)}
        for name, placer in zip(PLACERS_HIDDEN, self._placed.instancers or [obj], strict=False):
            switches[name] = Variable(placer, "hide_render", 0.0)
        if self._is_traced:
            switches["cycles"] = IS_CYCLES
        # Every property of a deleted object reads 0.
        variables = {EXISTS: Variable(obj, path_of(FORMAT_KEY), 0.0), **switches}
        formula = "*".join((f"min({EXISTS},1)", *(f"(1-{name})" for name in switches)))
        drive(node.inputs[0], "default_value", formula, **variables)
        return node.outputs[0]
