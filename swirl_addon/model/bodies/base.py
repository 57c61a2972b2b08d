"""What a body declares, and what a bake gives it to draw with."""

from collections.abc import Callable, Mapping
from typing import NamedTuple, Protocol

from ..effect import Effect, Uniforms
from ..history import HISTORY
from ..parameters import Param, Value, Values
from ..srgb import Floats
from ..textures import Pixels

# The uniforms that place a body: the middle and the sides of the UV square, in a world with z up.
FRAME = ("frame_center", "frame_u", "frame_v")
# In a bake the effect stands upright with its middle at this height, so on a floor at 0.
ELEVATION = 1.0


class Output(NamedTuple):
    """A GLSL function of `index`, and a number for each of its other arguments."""

    function: str
    arguments: Mapping[str, float]


class Lifetime(NamedTuple):
    """Of a body whose pieces are born and die. Such a body reads the effect's HISTORY."""

    key: str  # of the parameter that says how long they live
    clock: str  # of the uniform that holds `history.clock`


class Cell(Protocol):
    """One frame of a bake, seen from straight in front of the effect."""

    uniforms: Uniforms

    def outputs(self, count: int) -> list[Floats]:
        """Each of the body's outputs, with a row for each index below `count`."""

    def evaluate(self, function: str, uv: Floats) -> Floats:
        """A GLSL function of the effect or of the body, with a row for each row of `uv`."""

    def to_uv(self, points: Floats) -> Floats:
        """Where points of the world lie in the cell."""

    @property
    def width(self) -> float:
        """Of the cell, in the world."""


class Drawing(Protocol):
    """A body as one cell shows it."""

    def spread(self) -> float:
        """How many times wider the cell must be to hold nearly all of it."""

    def drawn(self, size: tuple[int, int]) -> Pixels:
        """Its light, which is added to the surface's."""


class Body:
    id: str  # names its shaders in an engine, and its object in a scene
    label: str
    switch: str  # the key of the parameter that turns it on
    source: str  # its GLSL, which may read the effect's uniforms and `uniforms`
    outputs: Mapping[str, Output]  # what geometry nodes and bakes work out for each piece
    lifetime: Lifetime | None = None

    # An engine draws it as triangles. With a triangle's index in uv.x, `live_entry` gives its
    # corners for uv.y from 0 to 2, and its color for 3. It may read `u_body_eye`, the camera's
    # place, and `u_body_pixel`, the angle of a pixel.
    live_source: str
    live_entry: str
    live_constants: Mapping[str, float] = {}

    def is_on(self, values: Values) -> bool:
        return bool(values.get(self.switch))

    @property
    def uniforms(self) -> dict[str, int]:
        """The width of each uniform that it has beside the effect's."""
        timed = (*HISTORY, self.lifetime.clock) if self.lifetime else ()
        return dict.fromkeys((*FRAME, *timed), 3)

    def in_cell(self, cell: Cell) -> Drawing:
        raise NotImplementedError

    def values_in_cell(self, values: Values, height: float, scale: float) -> dict[str, Value]:
        """The changes that keep its look when an effect of this height and scale in a scene is
        moved to ELEVATION and to a scale of 1."""
        return {}

    def triangle_count(self, values: Values) -> int:
        raise NotImplementedError

    def live_parameters(self, effect: Effect) -> list[Param]:
        """What only its live shader has."""
        return []

    def live_uniforms(self, parameter: Callable[[str], Value], scale: Value) -> dict[str, Value]:
        """The uniforms that follow from those parameters and from the game object's scale. All of
        these are the compiler's terms."""
        return {}
