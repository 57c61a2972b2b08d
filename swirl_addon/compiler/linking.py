"""Joins an effect's GLSL to its table."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache, lru_cache

from .. import shaders
from ..errors import CompileError
from ..model.effect import Effect, Options, option_constants
from ..model.parameters import ParamType, Role
from ..model.textures import TextureKind
from ..model.timeline import CLOCK
from .frontend import declarations, translate
from .graph import Builder, Function, Node, Term, function_of
from .program import Program

SHUTTER = "shutter"
INVERSE = (0.0, 1.0, 1.0, 0.0)  # the `depth_terms` of a depth that is stored as its inverse
SURFACE_OUTPUTS = {"emission": "fx_emitted", "transparency": "fx_transmitted", "alpha": "fx_alpha"}
_OPTIONAL_OUTPUTS = ("mask", "radial", "pattern")
_HOOKS = "lib/hooks"


@cache
def hooks_of(effect: Effect) -> dict[str, str]:
    """The function behind each `EFFECT_<hook>`: the effect's own, or else the default."""
    found: dict[str, str] = {}
    for prefix, source in (
        ("fx_default", shaders.load(_HOOKS)),
        (effect.shader, effect.sources[-1]),
    ):
        names = (name for name, _ in declarations(source) if name.startswith(f"{prefix}_"))
        found |= {name.removeprefix(f"{prefix}_"): name for name in names}
    required = ("color", "bounds") if effect.bounded else ("color",)
    for hook in required:
        if hook not in found:
            raise CompileError(effect.sources[-1].name, 1, f"{effect.shader}_{hook} is missing")
    return found


def defines(effect: Effect, hook: str) -> bool:
    return hooks_of(effect).get(hook) == f"{effect.shader}_{hook}"


@lru_cache(maxsize=128)
def link(effect: Effect, options: Options) -> Program:
    """Its entry is the effect's color. What is added to it calls the effect as `EFFECT_color`."""
    aliases = {f"EFFECT_{hook}": name for hook, name in hooks_of(effect).items()}
    aliases |= {"FX_SHARE": "fx_given_share"} if effect.on_screen else {}
    side = effect.roles.get(Role.SIDE)
    aliases["EFFECT_SIDE"] = f"u_{side}" if side else "OFF"
    radius, custom = effect.roles.get(Role.RADIUS), {"FX_IS_CUSTOM": 1} if effect.custom else {}
    return Program(
        sources=(*effect.sources, shaders.load(_HOOKS)),
        entry=aliases["EFFECT_color"],
        uniforms=tuple(effect.uniforms.items()),
        textures=tuple((texture.key, texture.kind) for texture in effect.textures),
        aliases=(*aliases.items(), ("EFFECT_RADIUS", f"u_{radius}" if radius else "ON")),
    ).with_constants(**option_constants(effect.options, options), **custom)


def with_depth(program: Program) -> Program:
    """A screen effect that follows each ray through the textures `depth` and `nearest`."""
    parts = (f"lib/depth#{part}" for part in ("nearness", "textures", "march"))
    common, *rest = program.sources
    program = replace(program, sources=(common, *map(shaders.load, parts), *rest))
    program = program.with_uniforms(depth_terms=4, depth_step=2)
    return program.with_textures(TextureKind.DATA, "depth", "nearest").with_aliases(
        FX_SHARE="depth_share"
    )


def clamped(effect: Effect, key: str, uniform: Callable[[str], Term]) -> Term:
    """A uniform from values that may be anything, as sockets and engines ignore ranges: clamped
    and ramped, as `Effect.to_uniforms` does for the GPU and numpy."""
    value, param = uniform(key), effect.by_key.get(key)
    if param is None:
        return value
    if param.type is ParamType.INT:
        value = math.floor(value + 0.5)
    value = value.apply("clamp", *param.limits)
    return value * uniform(param.ramp).apply("max", 0) if param.ramp else value


def with_clamped_inputs(
    effect: Effect,
    program: Program,
    outputs: Mapping[str, str],
    blurred: bool = False,
    unlit: Mapping[str, str] | None = None,
) -> Function:
    """A function of `clamped` uniforms, with the result of a GLSL function for each output. One
    that takes a `color` is given the entry's. If `blurred`, its phases are SHUTTER seconds on. The
    outputs `unlit` find the frame empty."""
    build, functions = Builder(), translate(program)
    rates = {f"{rate.key}_phase": rate for rate in effect.rates if blurred}

    def uniform(key: str) -> Term:
        found = build.term(f"u_{key}", effect.uniforms.get(key, 1))
        if key not in rates:
            return found
        speed = uniform(rates[key].key) * uniform(CLOCK)
        return (found[0] + build.term(SHUTTER) * speed).joined(found[1], found[2])

    def argument(wanted: Node) -> Node:
        if wanted.data == "color":
            return build.call(functions[program.entry], argument)
        if (key := wanted.data.removeprefix("u_")) in effect.uniforms and key != wanted.data:
            return clamped(effect, key, uniform).node
        return build.input(wanted.data, wanted.width)

    results = {label: build.call(functions[name], argument) for label, name in outputs.items()}
    for label, name in (unlit or {}).items():
        bound = {node: argument(node) for node in functions[name].inputs}
        [results[label]] = build.inline(functions[name], bound, deep=False, blank=effect.frame_key)
    order = ["uv", *(f"u_{key}" for key in (*effect.by_key, *effect.uniforms))]
    return function_of(effect.label, results, order)


@lru_cache(maxsize=64)
def side_by_side(name: str, program: Program, outputs: tuple[str, ...]) -> Function:
    """Several GLSL functions as one. Arguments of one name are one input."""
    build, functions = Builder(), translate(program)
    results = {
        key: build.call(functions[key], lambda node: build.input(node.data, node.width))
        for key in outputs
    }
    return function_of(name, results)


def leads_somewhere(effect: Effect, options: Options) -> bool:
    return bool(option_constants(effect.options, options)["FX_LEADS_SOMEWHERE"])


@lru_cache(maxsize=64)
def surface_function(effect: Effect, options: Options) -> Function:
    """What a material's node gives."""
    hooks = {name: f"EFFECT_{name}" for name in _OPTIONAL_OUTPUTS if defines(effect, name)}
    hooks |= {"window": "EFFECT_window"} if leads_somewhere(effect, options) else {}
    hooks |= {"empty": "EFFECT_empty"} if defines(effect, "empty") else {}
    return with_clamped_inputs(effect, link(effect, options), SURFACE_OUTPUTS | hooks, blurred=True)


def composite_program(effect: Effect, options: Options) -> Program:
    return link(effect, options).with_sources("fx_composite_render", "passes/composite")


@lru_cache(maxsize=64)
def composite_function(effect: Effect, options: Options) -> Function:
    """What a screen effect's node gives."""
    program = composite_program(effect, options).with_constants(FX_CAN_SKIP=0)
    outputs = {"color": program.entry, "map": "fx_composite_map"}
    return with_clamped_inputs(effect, program, outputs, unlit={"alone": "fx_composite_alone"})
