"""Parameters, and the checks on the values that users give them."""

import json
import math
import re
import reprlib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum, auto
from functools import cached_property
from numbers import Real
from typing import Any, NamedTuple, Self

from ..errors import SwirlError, unknown

# A number, a tuple of numbers, a switch, a choice's id, or a gradient's stops.
Value = Any
Values = Mapping[str, Value]

STRENGTH_RAMP = "strength_ramp"
RADIUS_RAMP = "radius_ramp"
OPENED = "opened"  # Progress, from 0 to 1, for a shader that draws its own opening
MOST_STOPS = 32  # as in Blender's widget
_BOOL_WORDS = {"true": True, "on": True, "yes": True, "1": True}
_BOOL_WORDS |= {"false": False, "off": False, "no": False, "0": False}


class ParamType(StrEnum):
    FLOAT = auto()
    INT = auto()
    VECTOR = auto()
    COLOR = auto()
    BOOL = auto()
    ENUM = auto()
    GRADIENT = auto()  # stops, each a position and a color


class Unit(StrEnum):
    NONE = ""
    FACTOR = "factor"
    ANGLE = "rad"
    TIME = "s"
    LENGTH = "length"  # on the screen, in the effect's Units
    RADIANS_PER_SECOND = "radians a second"
    TURNS_PER_SECOND = "turns a second"
    CYCLES_PER_SECOND = "cycles a second"
    TILES_PER_SECOND = "noise tiles a second"
    HOLE_RADII = "hole radii"
    MASSES = "masses"
    KELVIN = "kelvin"
    WATTS = "watts"


class Role(StrEnum):
    """What a parameter or a texture means to the rest of the add-on. Each is optional."""

    STRENGTH = auto()
    RADIUS = auto()
    RIM = auto()  # where its rim lies, as a share of the radius
    FRAMES = auto()  # the image sequence that a user's shader is drawn into
    INNER_COLOR = auto()
    OUTER_COLOR = auto()
    IMAGE = auto()  # what the effect distorts; on the screen, the frame
    SECOND = auto()  # the image that a transition leads to
    MIX = auto()  # how far it has got
    SKY = auto()  # the world's image
    HAZE = auto()  # a small copy of that
    DESTINATION = auto()  # a menu of what shows through it, whose first choice is nothing
    FAR_SIDE = auto()  # the image for that
    SIDE = auto()  # 1 once the camera has gone through a screen effect
    WAY = auto()  # the direction in which it does so
    OPENING = auto()  # a menu whose first choice grows by the ramps; the shader draws the others


class Choice(NamedTuple):
    id: str
    label: str
    tooltip: str


class Menu(StrEnum):
    """An enum that users choose from. A member is written as a Choice."""

    choice: Choice

    def __new__(cls, id: str, label: str = "", tooltip: str = "") -> Self:
        member = str.__new__(cls, id)
        member._value_, member.choice = id, Choice(id, label, tooltip)
        return member

    @classmethod
    def named(cls, what: str, id: object) -> Self:
        if id not in list(cls):
            raise unknown(what, str(id), cls)
        return cls(str(id))

    @classmethod
    def choices(cls) -> tuple[Choice, ...]:
        return tuple(member.choice for member in cls)


@dataclass(frozen=True, kw_only=True)
class Row:
    """What parameters and textures share."""

    section: str = ""
    role: Role | None = None
    shown_if: tuple[Value, ...] = ()  # an option's key, then the values that use this row

    def is_shown(self, values: Values) -> bool:
        return not self.shown_if or values[self.shown_if[0]] in self.shown_if[1:]


@dataclass(frozen=True)
class Param(Row):
    key: str
    label: str = ""
    tooltip: str = ""
    default: Value = 0.0
    limits: tuple[float, float] = (0.0, 1.0)
    slider: tuple[float, float] | None = None
    unit: Unit = Unit.NONE
    type: ParamType = ParamType.FLOAT
    choices: tuple[Choice, ...] = ()  # stored by index: append, never reorder
    rate: bool = False  # shaders see only its accumulated phase, `u_<key>_phase`
    ramp: str = ""  # the ramp that multiplies it
    setup: bool = False  # fits the effect to its shot, and is no part of its look
    static: bool = False  # a number that generates an image, so it cannot be keyed

    @cached_property
    def width(self) -> int:
        return len(self.default) if self.type in (ParamType.VECTOR, ParamType.COLOR) else 1

    @cached_property
    def is_option(self) -> bool:
        """Options are compiled in, so what they leave out costs nothing."""
        return self.type in (ParamType.BOOL, ParamType.ENUM)

    @property
    def keyable(self) -> bool:
        return not (self.is_option or self.static or self.type is ParamType.GRADIENT)

    def index(self, value: Value) -> int:
        """An option's value as the number that shaders and saved files hold."""
        return [choice.id for choice in self.choices].index(value) if self.choices else int(value)

    def choice_at(self, index: float) -> Choice:
        return self.choices[min(max(int(index), 0), len(self.choices) - 1)]


def check(param: Param, value: Value) -> Value:
    """`value` in the parameter's own type, or an error that says what is wrong with it."""
    if param.type is ParamType.ENUM:
        ids = [choice.id for choice in param.choices]
        if value not in ids:
            raise unknown(param.key, str(value), ids)
        return str(value)
    if param.type is ParamType.BOOL:
        if value not in (True, False):
            raise SwirlError(f"{param.key} must be true or false, not {value!r}")
        return bool(value)
    if param.type is ParamType.GRADIENT:
        return _stops(param, value)
    if param.width == 1:
        return _number(param, value)
    if param.type is ParamType.COLOR and isinstance(value, str) and (rgb := from_hex(value)):
        import numpy as np  # here, to keep enabling the add-on quick

        from .srgb import from_srgb

        return tuple(from_srgb(np.array(rgb) / 255).tolist())
    if isinstance(value, str) or not hasattr(value, "__len__") or len(value) != param.width:
        raise SwirlError(f"{param.key} must be {param.width} numbers, not {value!r}")
    return tuple(_number(param, part) for part in value)


def from_hex(text: str) -> tuple[int, ...] | None:
    """The bytes of a color such as #ff8800, ff8800 or #f80."""
    if not (match := re.fullmatch(r"#?([0-9a-f]{6})|#([0-9a-f]{3})", text.strip().lower())):
        return None
    return tuple(bytes.fromhex(match[1] or "".join(2 * digit for digit in match[2])))


def _stops(param: Param, value: Value) -> Value:
    rows = value if isinstance(value, list | tuple) else ()
    if not 0 < len(rows) <= MOST_STOPS or any(
        not isinstance(r, list | tuple) or len(r) != 2 for r in rows
    ):
        like = f"1 to {MOST_STOPS} stops like [0.5, [1, 0.2, 0]]"
        raise SwirlError(f"{param.key} must be {like}, not {reprlib.repr(value)}")
    place = Param("a stop's position")
    rgb = Param("a stop's color", default=(0, 0, 0), limits=(0, 1e4), type=ParamType.COLOR)
    return tuple(sorted(((check(place, x), check(rgb, c)) for x, c in rows), key=lambda s: s[0]))


def _number(param: Param, value: Value) -> float:
    if isinstance(value, bool) or not isinstance(value, Real):
        raise SwirlError(f"{param.key} must be a number, not {value!r}")
    low, high = param.limits
    # Blender stores 32-bit floats, which can lie a hair outside a limit that they were set to.
    slack = 1e-6 * max(abs(low), abs(high))
    number: Value = value
    if not low - slack * (low != 0) <= number <= high + slack:
        raise SwirlError(f"{param.key} must be from {low:g} to {high:g}, not {value}")
    if param.type is ParamType.INT and number != int(number):
        raise SwirlError(f"{param.key} must be a whole number, not {value}")
    return int(number) if param.type is ParamType.INT else float(min(max(number, low), high))


def parse(param: Param, text: str) -> Value:
    """A value as typed on the command line."""
    word = text.strip().lower()
    if param.type is ParamType.ENUM:
        return check(param, word)
    if param.type is ParamType.BOOL:
        return check(param, _BOOL_WORDS.get(word, text))
    if param.type is ParamType.GRADIENT:
        with suppress(ValueError, RecursionError):
            return check(param, json.loads(text))
        return check(param, text)
    if param.type is ParamType.COLOR and from_hex(word):
        return check(param, word)
    try:
        numbers = [float(part) for part in word.strip("()[]").split(",")]
    except ValueError:
        return check(param, text)
    if param.width == 1 and len(numbers) > 1:
        raise SwirlError(f"{param.key} must be one number, with a point for decimals, not {text!r}")
    return check(param, numbers[0] if param.width == 1 else numbers)


def clamp(param: Param, number: float) -> float:
    """Keys and drivers ignore ranges."""
    low, high = param.limits
    if param.type is ParamType.INT:
        number = math.floor(number + 0.5)
    return low if number < low else high if number > high else number


def differs(a: Value, b: Value) -> bool:
    """By more than the rounding of a stored float."""
    if isinstance(a, tuple | list) and isinstance(b, tuple | list):
        return len(a) != len(b) or any(map(differs, a, b))
    return bool(
        a != b if isinstance(a, str) else not math.isclose(a, b, rel_tol=1e-5, abs_tol=1e-8)
    )
