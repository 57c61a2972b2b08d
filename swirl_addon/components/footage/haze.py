"""A portal's haze over a plate. A render cannot refract what is laid under it afterwards, so the
compositor works out where each pixel's ray would have gone."""

from functools import lru_cache, partial
from typing import NamedTuple

from bpy.types import Scene

from ...compiler.frontend import translate
from ...compiler.graph import Function
from ...compiler.linking import link, with_clamped_inputs
from ...compiler.placement import CAMERA_UNIFORMS
from ...compiler.program import program_of
from ...model.bodies import all_bodies
from ...model.effect import Effect, Options
from ...scene import parts
from ...scene.animation.drivers import drive_from
from ...scene.component import Look, Reader
from ...scene.compositor import cameras, screens, view
from ...scene.compositor.pixels import sample
from ...scene.nodes.builder import Wire
from ...scene.nodes.groups import GroupLibrary
from ...scene.state.contents import Placed, effects_in
from ..destination.exits import in_world
from .driven import Driven

_LENS = ("camera_lens", "camera_shift", "camera_kind")
_SHEET = ("sheet_across", "sheet_up", "sheet_middle")


class Haze(NamedTuple):
    placed: Placed
    look: Look
    sheet: tuple[tuple[float, ...], ...]  # These are the uniforms of _SHEET, in its object's space.

    @property
    def built_from(self) -> object:
        return self.placed, self.look.compiled_from, self.sheet


def hazes_in(scene: Scene) -> list[Haze]:
    bodies = [body for body in all_bodies().values() if body.refracts_in_eevee]
    reader, found = Reader(scene), []
    for placed in screens.rendered(effects_in(scene), scene):
        for copy in reader.copies(placed.obj) if placed.obj.type == "MESH" else ():
            values = copy.look.values
            is_on = any(body.switch in values and body.is_on(values) for body in bodies)
            frame = is_on and parts.is_flat(copy) and parts.surface_frame(copy, spans_uvs=True)
            if frame:
                sheet = tuple(tuple(round(x, 5) for x in frame.col[n]) for n in (0, 1, 3))
                found.append(Haze(placed, copy.look, sheet))
    return found


@lru_cache(maxsize=16)
def _function(effect: Effect, options: Options) -> Function:
    lens = {key: width for key, width in CAMERA_UNIFORMS.items() if key.startswith("camera_")}
    program = link(effect, options).with_uniforms(**lens, **dict.fromkeys(_SHEET, 3))
    return with_clamped_inputs(
        effect, program.with_sources("", "passes/haze"), {"offset": "plate_haze"}
    )


def _lens(driven: Driven, camera: cameras.CameraInForce) -> list[Wire]:
    """Gives the focal length in frame widths and heights, and where the axis meets the frame."""
    functions = translate(program_of("", "lib/lens").with_uniforms(**CAMERA_UNIFORMS, aspect=1))
    given = {key: camera.uniform(key, lambda each: each) for key in _LENS}
    given["aspect"] = [aspect := cameras.aspect_in(driven.graph, None)]
    [[focal]] = driven.graph.call(functions["camera_focal"], given).values()
    [axis] = driven.graph.call(functions["camera_axis_uv"], given).values()
    return [driven.socket([focal / aspect, focal]), driven.socket(axis)]


def offset_by(driven: Driven, haze: Haze, scene: Scene, at: Wire, position: Wire) -> Wire:
    """Gives how far from `at`, a UV of the render, the plate is read."""
    nodes, graph, look = driven.nodes, driven.graph, haze.look
    effect, function = look.effect, _function(look.effect, look.options)
    library = GroupLibrary(
        "CompositorNodeTree", effect, look.images, partial(sample, effect, look.images)
    )
    node = nodes.add("CompositorNodeGroup", node_tree=library.group_for(function))
    camera = cameras.CameraInForce(graph, view.setup_of(scene).switches)
    given: dict[str, Wire] = {"at": at, "seen": position}
    given["focal"], given["axis"] = _lens(driven, camera)
    for key, own in zip(_SHEET, haze.sheet, strict=True):
        given[key] = driven.socket(in_world(graph, haze.placed, own))
    across, up = (nodes.vector_math("LENGTH", given[key]) for key in _SHEET[:2])
    given["aspect"] = nodes.math("DIVIDE", across, up)
    for wanted, socket in zip(function.inputs, node.inputs, strict=True):
        key = wanted.data.removeprefix("u_")
        if key in given:
            nodes.connect(given[key], socket)
        elif key in CAMERA_UNIFORMS:
            nodes.connect(driven.socket(camera.uniform(key, lambda each: each)), socket)
        else:
            drive_from(socket, look.owner, effect, key)
    return nodes.scale(node.outputs[0], driven.socket([driven.is_shown(haze.placed)]))
