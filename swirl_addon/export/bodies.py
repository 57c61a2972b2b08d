"""An effect's bodies as live shaders, each of which places the vertices of its own mesh."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from ..compiler.bodies import steps_in
from ..compiler.frontend import translate
from ..compiler.graph import Builder, Function, Node, Term, function_of
from ..compiler.linking import defines
from ..compiler.program import Program
from ..compiler.targets.engine_source import MAIN, Mips
from ..flipbook.plan import Plan
from ..model.bodies import all_bodies, bodies_of
from ..model.bodies.base import OPEN_AIR, Body, Mesh, Shape
from ..model.history import HISTORY, STEP
from ..model.parameters import ParamType, Role, Values
from ..model.streaks import SPIKE_WIDTH
from .instance import SECTION, Instance, instance
from .live import LOOP_CLOCK
from .shader import CORNER, DATA, EngineShader, Parameter, Place, host, parameter_of

ROOM = Parameter(
    "room_behind", "Room Behind", "Radii to a wall behind it, which its body keeps off",
    (OPEN_AIR,), section="Body",
)  # fmt: skip
DRIFT = Parameter(
    "object_drift", "Drift", "Where a body trails to in a second, along the layer's own axes",
    (0.0, 0.0, 0.0), ParamType.VECTOR, section=SECTION,
)  # fmt: skip
SHOWN = Parameter("object_shown", "Shown", "0 while its layer is hidden", (1.0,), section=SECTION)
_NEAR = 0.002  # A normal is measured over this much of a sheet's UV.
_DRAWN_FIRST = (Shape.SHEETS, Shape.TRAILS)


class LiveBody(NamedTuple):
    """Each vertex has its piece in uv.x, and its number within the piece in uv.y."""

    shader: EngineShader
    grid: Mesh
    lingers: bool  # It goes on after the effect has closed, as sparks do.


def live_bodies(plan: Plan, surface: EngineShader, is_flat: bool = True) -> list[LiveBody]:
    """`surface` is the effect's own live shader, whose parameters they share."""
    bodies = (body for body in bodies_of(plan.values) if is_flat or not body.needs_flat_mesh)
    ordered = sorted(bodies, key=lambda body: _DRAWN_FIRST.index(body.shape))
    return [_live_body(plan, surface, body) for body in ordered]


def with_relief(plan: Plan, surface: EngineShader, values: Values) -> tuple[EngineShader, int]:
    """Gives the surface's shader with its vertices out of their plane, if the effect has that
    switched on, and how many times its quad must be divided."""
    for body in all_bodies().values():
        if body.shape is Shape.SURFACE and body.is_on(values):
            shader = _shared(plan, surface, body, body.mesh(values))
            graph = _Graph(shader.program, body)
            place = graph.steps(uv=graph.uv)("place")
            corner = graph.entry("relief_corner", graph.call("fx_relief_corner", place=place))
            shader = _with_entries(replace(shader, id=f"{surface.id}_{body.id}"), {CORNER: corner})
            return shader, body.mesh(values).along * 3 // 2
    return surface, 1


def history_step(plan: Plan) -> float:
    """The effect's seconds between two samples of the history that a game object keeps."""
    lifetimes = [body.lifetime for body in bodies_of(plan.values) if body.lifetime]
    return float(plan.values[lifetimes[0].key] * STEP) if lifetimes else 0.0


class _Graph:
    """Joins a body's steps to the functions of playback/bodies.glsl."""

    def __init__(self, program: Program, body: Body) -> None:
        self._program, self._body, self.build = program, body, Builder()
        self.uv = self.build.input("uv", 2)

    def steps(self, **given: Node) -> Callable[[str], Node]:
        given["room"] = self.build.input(f"u_{ROOM.key}", 1)
        return steps_in(self.build, self._program, self._body, given)

    def call(self, name: str, **given: Node) -> Node:
        def argument(wanted: Node) -> Node:
            return given.get(wanted.data) or self.build.input(wanted.data, wanted.width)

        return self.build.call(translate(self._program)[name], argument)

    def place(self, step: Callable[[str], Node]) -> Node:
        """A piece that clings to the effect trails behind it as it moves."""
        if self._body.lifetime:
            return step("place")
        return self.call("fx_body_trailed", place=step("place"), anchor=step("anchor"))

    def entry(self, name: str, result: Node) -> Function:
        return function_of(f"fx_{name}_entry", {"": result})


def _trail(graph: _Graph, vertex: Term) -> dict[str, Node]:
    """A trail is a ribbon that faces the eye."""
    index, along = vertex[0].node, vertex[1].node
    here = graph.steps(index=index, along=along)
    beside = graph.steps(index=index, along=graph.call("fx_trail_neighbor", along=along))
    given = {"place": graph.place(here), "vertex": vertex.node}
    color = graph.steps(data=graph.call("fx_trail_heat"), facing=graph.build.constant(1))("color")
    return {
        CORNER: graph.call("fx_trail_corner", neighbor=graph.place(beside), **given),
        DATA: graph.call("fx_trail_data", heat=here("heat"), **given),
        MAIN: graph.call("fx_trail_color", color=color),
    }


def _sheet(graph: _Graph, vertex: Term) -> dict[str, Node]:
    here, along, across = (
        graph.steps(index=vertex[0].node, uv=(vertex[1] + u).joined(vertex[2] + v).node)
        for u, v in ((0, 0), (_NEAR, 0), (0, _NEAR))
    )
    places = {
        "place": graph.place(here),
        "along": graph.place(along),
        "across": graph.place(across),
    }
    varied = graph.build.term("u_body_data", 4)
    data, facing = varied[0].joined(varied[1], varied[2]), varied[3].apply("abs")
    color = graph.steps(data=data.node, facing=facing.node)("color")
    return {
        CORNER: graph.call("fx_sheet_corner", place=graph.place(here)),
        DATA: graph.call("fx_sheet_data", data=here("data"), **places),
        MAIN: graph.call("fx_body_written", color=color),
    }


def _live_body(plan: Plan, surface: EngineShader, body: Body) -> LiveBody:
    is_trail, grid = body.shape is Shape.TRAILS, body.mesh(plan.values)
    grid = grid._replace(across=2) if is_trail else grid
    shader = _shared(plan, surface, body, grid)
    graph = _Graph(shader.program, body)
    vertex = Term(graph.build, graph.call("fx_body_vertex"))
    results = (_trail if is_trail else _sheet)(graph, vertex)
    entries = {name: graph.entry(name, result) for name, result in results.items()}
    shader = replace(shader, id=body.id, place=Place.BODY, multiplies=False, plays={})
    return LiveBody(_with_entries(shader, entries), grid, body.lifetime is not None)


def _with_entries(shader: EngineShader, entries: dict[str, Function]) -> EngineShader:
    """A vertex shader has no derivatives to choose a mip level by."""
    in_vertices = {key for name in entries.keys() - {MAIN} for key in entries[name].textures}
    images = [
        replace(image, mips=Mips.NONE) if image.key in in_vertices else image
        for image in shader.all_images
    ]
    return replace(shader, own_entries=entries, all_images=images)


def _shared(plan: Plan, surface: EngineShader, body: Body, grid: Mesh) -> EngineShader:
    """Gives the surface's shader with the body's GLSL, uniforms and parameters."""
    build = surface.all_state["modulate"].build
    up, (width, height) = host(build, "up"), surface.meters
    state = {
        **surface.all_state,
        "frame_center": build.number(0, 0, 0),
        "frame_u": host(build, "across") * width,
        "frame_v": up * height,
        "body_eye": host(build, "eye"),
        "body_pixel": host(build, "pixel"),
        "body_data": host(build, "data"),
        "body_drift": DRIFT.term(build),
        "body_shown": SHOWN.term(build),
        "body_meter": Term(build, build.dot(up.node, up.node)).apply("sqrt"),
        ROOM.key: ROOM.term(build),
    }
    own = instance(build, plan, is_surface=False)
    if body.shape is not Shape.SURFACE:  # It has no soft fade, and does not grow with the quad.
        state |= {**own.state, "reach": build.term("reach")}
    if body.lifetime:
        in_loop, steps_ahead = state[LOOP_CLOCK], own.terms["clock"][1]
        state[body.lifetime.clock] = in_loop[0].joined(in_loop[1], steps_ahead)
        state |= _history(plan, own)
    parameters = [parameter_of(row, row.default) for row in body.live_parameters(plan.effect)]
    terms = {parameter.key: parameter.term(build) for parameter in parameters}
    state |= body.live_uniforms(terms.__getitem__, state["body_meter"])
    widths = {"body_eye": 3, "body_pixel": 1, "body_data": 4, ROOM.key: 1}
    widths |= {"body_drift": 3, "body_shown": 1, "body_meter": 1}
    hiding = "hidden" if defines(plan.effect, "hides") else "never_hidden"
    sources = *body.sources, f"playback/bodies#{hiding}", "playback/bodies#shapes"
    program = surface.program.with_uniforms(**body.uniforms, **widths)
    program = program.with_sources(program.entry, *sources).with_constants(
        FX_TUBE_WIDTH=SPIKE_WIDTH, FX_ALONG=grid.along, FX_ACROSS=grid.across
    )
    parameters = [*parameters, ROOM, DRIFT, SHOWN, *surface.all_parameters]
    return replace(surface, program=program, all_state=state, all_parameters=parameters)


def _history(plan: Plan, own: Instance) -> dict[str, Term]:
    """The uniforms of HISTORY, from the past ramps that the object's script keeps."""
    # The script cannot know the sample that lies ahead, so the last change is carried on.
    steps_ahead, latest = own.terms["clock"][1], own.terms[HISTORY[1]]
    coming = latest + (own.terms["ramps"] - latest) / (steps_ahead * -1 + 1).apply("max", 0.02)
    radius = latest.build.term(plan.effect.roles[Role.RADIUS])
    strength = latest.build.term(plan.effect.roles[Role.STRENGTH])
    history = {}
    for key in HISTORY:
        ramps = own.terms.get(key, coming).apply("max", 0)
        history[key] = (ramps[1] * radius).joined(ramps[0] * strength, ramps[2].apply("min", 1))
    return history
