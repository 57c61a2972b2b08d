"""The shader's side of a game object: the parameters that its script sets on every frame.

At their defaults they change nothing, so a material also works with no script.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from ..compiler.graph import Builder, Term
from ..compiler.program import Program
from ..flipbook.plan import Plan
from ..model.history import HISTORY
from ..model.hue import hue_of
from .shader import COLOR_UNIFORMS, Parameter, host, type_of

SECTION = "Object"
SOFT_FADE = Parameter(
    "soft_fade", "Soft Fade", "Over how many meters it fades where it meets geometry",
    (0.3,), slider=(0.0, 2.0),
)  # fmt: skip


class Instance(NamedTuple):
    parameters: list[Parameter]
    terms: Mapping[str, Term]  # by key, without the prefix
    state: dict[str, Term]  # the uniforms of playback/color.glsl and object.glsl


def own_color(plan: Plan) -> tuple[float, ...]:
    return tuple(round(float(part), 4) for part in hue_of(plan.effect, plan.values))


def soft_fade_of(plan: Plan) -> float:
    """It costs a copy of the screen's depth, which a bake that saves memory does without."""
    return 0.0 if plan.settings.compress or plan.settings.budget else SOFT_FADE.default[0]


def with_instance(program: Program, plan: Plan) -> Program:
    channels = zip(("FX_OWN_RED", "FX_OWN_GREEN", "FX_OWN_BLUE"), own_color(plan), strict=True)
    program = program.with_uniforms(**COLOR_UNIFORMS, object_color=3, object_fog=4)
    return program.with_constants(**{name: max(part, 1e-3) for name, part in channels})


def instance(build: Builder, plan: Plan, is_surface: bool) -> Instance:
    rows = {
        "driven": ("1 if a script gives the clock and the ramps", (0.0,)),
        "clock": ("The effect's seconds, and the steps until its history shifts", (0.0, 0.0)),
        "ramps": ("Strength, radius and progress", (1.0, 1.0, 1.0)),
        "closing": ("1 if it was last fully open", (0.0,)),
        "color": ("In linear light, times the intensity", own_color(plan)),
        "fog": ("The fog's color, and how much of it there is", (0.0,) * 4),
        "opacity": ("Fades it, glow included", (1.0,)),
        **dict.fromkeys(HISTORY[1:], ("The ramps, some time ago", (1.0, 1.0, 1.0))),
    }
    parameters = {
        key: Parameter(f"object_{key}", key.replace("_", " ").title(), tooltip, default,
                       type_of(default), section=SECTION)
        for key, (tooltip, default) in rows.items()
    }  # fmt: skip
    terms = {key: parameter.term(build) for key, parameter in parameters.items()}
    state = {key: host(build, key) for key in COLOR_UNIFORMS}
    opacity = terms["opacity"] * (_soft_fade(build) if is_surface else 1.0)
    state["modulate"] *= build.number(1).joined(build.number(1), build.number(1), opacity)
    state |= {"object_color": terms["color"], "object_fog": terms["fog"]}
    soft_fade = replace(SOFT_FADE, default=(soft_fade_of(plan),))
    return Instance([soft_fade, *parameters.values()], terms, state)


def _soft_fade(build: Builder) -> Term:
    """By the distance to the line where they meet, so that one laid flat on a wall still shows."""
    gap, slope = host(build, "gap")[0], host(build, "gap")[1]
    width = (SOFT_FADE.term(build) * slope.apply("min", 1.5)).apply("max", 1e-6)
    return gap.apply("less", 0).apply("select", 1, eased(gap / width))


def eased(x: Term) -> Term:
    x = x.apply("clamp", 0, 1)
    return x * x * (x * -2 + 3)
