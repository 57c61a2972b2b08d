"""An effect's bodies as live shaders, each of which places the corners of its own triangles."""

from dataclasses import replace
from typing import NamedTuple

from ..compiler.graph import Term
from ..compiler.targets.engine_source import Mips
from ..flipbook.plan import Plan
from ..model.bodies import bodies_of
from ..model.bodies.base import Body
from ..model.history import HISTORY, STEP
from ..model.parameters import Role
from .instance import Instance, instance
from .live import LOOP_CLOCK
from .shader import EngineShader, Place, host, parameter_of


class LiveBody(NamedTuple):
    shader: EngineShader
    triangles: int


def live_bodies(plan: Plan, surface: EngineShader) -> list[LiveBody]:
    """`surface` is the effect's own live shader, whose parameters they share."""
    return [
        LiveBody(_shader(plan, surface, body), body.mesh(plan.values).pieces)
        for body in bodies_of(plan.values)
        if body.live_entry
    ]


def history_step(plan: Plan) -> float:
    """The effect's seconds between two samples of the history that a game object keeps."""
    lifetimes = [body.lifetime for body in bodies_of(plan.values) if body.lifetime]
    return float(plan.values[lifetimes[0].key] * STEP) if lifetimes else 1.0


def _shader(plan: Plan, surface: EngineShader, body: Body) -> EngineShader:
    build = surface.all_state["modulate"].build
    own = instance(build, plan, is_surface=False)
    up, (width, height) = host(build, "up"), surface.meters
    state = {
        **surface.all_state,
        **own.state,
        "reach": build.term("reach"),
        "frame_center": build.number(0, 0, 0),
        "frame_u": host(build, "across") * width,
        "frame_v": up * height,
        "body_eye": host(build, "eye"),
        "body_pixel": host(build, "pixel"),
    }
    if body.lifetime:
        in_loop, steps_ahead = state[LOOP_CLOCK], own.terms["clock"][1]
        state[body.lifetime.clock] = in_loop[0].joined(in_loop[1], steps_ahead)
        state |= _history(plan, own)
    parameters = [parameter_of(row, row.default) for row in body.live_parameters(plan.effect)]
    terms = {parameter.key: parameter.term(build) for parameter in parameters}
    scale = Term(build, build.dot(up.node, up.node)).apply("sqrt")
    state |= body.live_uniforms(terms.__getitem__, scale)
    program = surface.program.with_uniforms(**body.uniforms, body_eye=3, body_pixel=1)
    program = program.with_sources(body.live_entry, *body.sources, body.live_source)
    return replace(
        surface,
        id=body.id,
        program=program.with_constants(**body.live_constants),
        all_state=state,
        all_parameters=[*parameters, *surface.all_parameters],
        # A vertex shader has no derivatives to choose a mip level by.
        all_images=[replace(image, mips=Mips.NONE) for image in surface.all_images],
        place=Place.BODY,
        multiplies=False,
    )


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
