"""An effect: its GLSL, and all that the rest of the add-on may know of it."""

import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum, auto
from functools import cached_property

from ..errors import unknown
from ..shaders import Source
from .parameters import (
    OPENED,
    RADIUS_RAMP,
    STRENGTH_RAMP,
    Menu,
    Param,
    ParamType,
    Role,
    Value,
    Values,
    check,
    clamp,
)
from .passes import Channel, Pass
from .textures import Placeholder, Texture, TextureKind

Uniforms = Mapping[str, Sequence[float]]
Numbers = dict[str, tuple[float, ...]]  # uniforms that are being worked out
# The index chosen for each of an effect's options.
Options = tuple[int, ...]
USUAL_CONSTANTS = {"OFF": 0.0, "ON": 1.0, "FX_CAN_SKIP": 1.0}
USUAL_CONSTANTS |= dict.fromkeys(("FX_LEADS_SOMEWHERE", "FX_REPEATS", "FX_SURROUNDS"), 0.0)

# Where a screen effect is. Each uniform `view_*` is the function of that name in camera.glsl.
_PLACEMENT = {"view_center": (0.5, 0.5), "view_scale": (1.0,), "view_depth": (0.0,)}
_PLACEMENT |= {"view_eye": (1.0,), "share": (1.0,)}  # these are for lib/depth.glsl
# This is the picture of a user's shader, as it has been drawn beforehand: linear and premultiplied.
FRAMES = Texture("fx_frames", TextureKind.DATA, Placeholder.CLEAR, role=Role.FRAMES)


class Kind(StrEnum):
    MATERIAL = auto()
    SCREEN = auto()  # bends the frame, and belongs to an Empty


class Family(Menu):
    """In the gallery's order."""

    PORTAL = "portal", "Portal"
    BLACK_HOLE = "black_hole", "Black Hole"
    SWIRL = "swirl", "Swirl"
    DISTORTION = "distortion", "Distortion"
    OTHER = "other", "Other"


@dataclass(frozen=True)
class CustomShader:
    """All that a user's own effect is made from."""

    name: str
    text: str
    kind: Kind | None = None  # None leaves it to the shader
    sliders: tuple[str, ...] = ()  # the macros and constants that are ticked
    channels: tuple[tuple[str, str], ...] = ()  # a channel's place, and the user's choice for it
    # What release 0.2 stored keeps its picture: no tabs, channels or uniforms are looked for in it.
    is_from_0_2: bool = False


@dataclass(frozen=True, eq=False)
class Effect:
    id: str
    label: str
    kind: Kind
    family: Family
    shader: str  # the prefix of its functions, such as `<shader>_color`; see lib/hooks.glsl
    sources: tuple[Source, ...]  # its own last
    params: tuple[Param, ...]
    textures: tuple[Texture, ...]
    maps: tuple[str, ...]  # the ids of the bake maps that its GLSL gives
    bounded: bool  # its light ends at `<shader>_bounds()`, so it can fit a quad or a cell
    size: float  # of its quad, in meters
    extra_uniforms: Mapping[str, tuple[float, ...]]
    credit: str = ""  # a user's shader's header comment, with its author and license
    custom: CustomShader | None = None
    reads_frame: bool = True  # on the screen, as against lying over it
    offered: tuple[str, ...] = ()  # the macros and constants that could be sliders
    approximations: tuple[str, ...] = ()  # where targets will differ, each with its line
    is_foreign: bool = False  # It is in another's format, and its picture is `fx_custom`.
    passes: tuple[Pass, ...] = ()  # If it has any, its own GLSL only shows FRAMES.
    channels: tuple[Channel, ...] = ()  # those that the user can choose

    @cached_property
    def digest(self) -> str:
        """Changes with the table or the GLSL."""
        return f"{zlib.crc32(repr(self).encode()):08x}"

    @cached_property
    def on_screen(self) -> bool:
        return self.kind is Kind.SCREEN

    @cached_property
    def is_filter(self) -> bool:
        """Tells whether it is a screen effect that reads the frame."""
        return self.on_screen and self.reads_frame

    @cached_property
    def has_buffers(self) -> bool:
        return any(each.target for each in self.passes)

    @cached_property
    def by_key(self) -> dict[str, Param]:
        return {param.key: param for param in self.params}

    @cached_property
    def roles(self) -> dict[Role, str]:
        """The key of each parameter or texture that has one."""
        rows: tuple[Param | Texture, ...] = (*self.params, *self.textures)
        return {row.role: row.key for row in rows if row.role}

    @cached_property
    def frame_key(self) -> str | None:
        """The texture that is the frame, in the viewport, a render and a game."""
        return self.roles[Role.IMAGE] if self.on_screen else None

    @cached_property
    def defaults(self) -> Values:
        return {param.key: param.default for param in self.params}

    @cached_property
    def options(self) -> tuple[Param, ...]:
        return tuple(param for param in self.params if param.is_option)

    @cached_property
    def gradients(self) -> tuple[str, ...]:
        return tuple(param.key for param in self.params if param.type is ParamType.GRADIENT)

    @cached_property
    def rates(self) -> tuple[Param, ...]:
        return tuple(param for param in self.params if param.rate)

    @cached_property
    def shader_params(self) -> tuple[Param, ...]:
        numbers = (p for p in self.params if not p.is_option and p.type is not ParamType.GRADIENT)
        generating = {key for texture in self.textures for key in texture.depends_on}
        return tuple(p for p in numbers if not p.rate and p.key not in generating)

    @cached_property
    def derived(self) -> Numbers:
        """The uniforms that the add-on works out, with their values at rest."""
        noises = (texture for texture in self.textures if texture.kind is TextureKind.NOISE)
        images = (texture for texture in self.textures if texture.kind is TextureKind.IMAGE)
        return {
            STRENGTH_RAMP: (1.0,),
            RADIUS_RAMP: (1.0,),
            OPENED: (1.0,),
            "loop_phase": (0.0,),
            **{f"{rate.key}_phase": (0.0, 0.0, 0.0) for rate in self.rates},
            **{f"{noise.key}_mean": (0.5,) for noise in noises},
            **{f"{image.key}_texel": (0.0, 0.0) for image in images},
            **(_PLACEMENT if self.on_screen else {"reach": (1.0,)} if self.bounded else {}),
            "aspect": (1.0,),
            # Where the eye's ray goes on behind a surface, across and up for each unit of depth.
            # Then the side that it comes from: 1 is the front, -1 the back, and 0 is no eye.
            # That is doubled on a mirrored object, whose own front is then the UVs' back.
            **({} if self.on_screen else {"slope": (0.0, 0.0, 0.0)}),
            **self.extra_uniforms,
        }

    @cached_property
    def uniforms(self) -> dict[str, int]:
        widths = {param.key: param.width for param in self.shader_params}
        return widths | {key: len(rest) for key, rest in self.derived.items()}

    def draws_opening(self, values: Values) -> bool:
        key = self.roles.get(Role.OPENING)
        return bool(key and self.by_key[key].index(values[key]))

    def texture(self, key: str) -> Texture:
        return next(texture for texture in self.textures if texture.key == key)

    def param(self, key: str) -> Param:
        if key not in self.by_key:
            raise unknown(f"{self.label} parameter", key, self.by_key)
        return self.by_key[key]

    def checked(self, values: Values) -> dict[str, Value]:
        return {key: check(self.param(key), value) for key, value in values.items()}

    def chosen(self, values: Values) -> Options:
        return tuple(param.index(values[param.key]) for param in self.options)

    def to_uniforms(self, values: Values, derived: Uniforms) -> Numbers:
        """Every uniform, clamped and ramped, and the index of each option."""
        uniforms = self.derived | {key: tuple(value) for key, value in derived.items()}
        for param in self.options:
            uniforms[param.key] = (param.index(values[param.key]),)
        for param in self.shader_params:
            value = values[param.key]
            if param.width > 1:
                uniforms[param.key] = tuple(clamp(param, part) for part in value)
            else:
                ramp = max(uniforms[param.ramp][0], 0.0) if param.ramp else 1.0
                uniforms[param.key] = (clamp(param, value) * ramp,)
        return uniforms


def uses_depth(values: Values) -> bool:
    """Of a screen effect."""
    return bool(values["use_depth"] and values["anchor"] == "object")


def is_gradual(values: Values) -> bool:
    return bool(values.get("use_gradual")) and uses_depth(values)


def is_traced(values: Values) -> bool:
    """Whether Cycles turns real rays for it, in place of bending the frame."""
    is_in_scene = values.get("anchor") == "object" and values.get("size_unit") == "world"
    return bool(values.get("use_traced") and is_in_scene)


def choice_constants(options: Iterable[Param], chosen: Iterable[int]) -> dict[str, float]:
    """Options are constants in GLSL: `u_blend == BLEND_ALPHA`, `u_loop == ON`."""
    constants: dict[str, float] = {}
    for param, index in zip(options, chosen, strict=True):
        constants[f"u_{param.key}"] = index
        for number, choice in enumerate(param.choices):
            constants[f"{param.key}_{choice.id}".upper()] = number
    return constants


def option_constants(options: Sequence[Param], chosen: Iterable[int]) -> dict[str, float]:
    """Those of all of an effect's options, and what follows from them."""
    constants = USUAL_CONSTANTS | choice_constants(options, chosen)
    exits = (constants[f"u_{param.key}"] for param in options if param.role is Role.DESTINATION)
    repeats = constants.get("u_loop", 0) * constants.get("u_use_repeat", 0)
    constants["FX_SURROUNDS"] = constants.get("u_use_surround", 0.0)
    return constants | {"FX_LEADS_SOMEWHERE": float(any(exits)), "FX_REPEATS": repeats}
