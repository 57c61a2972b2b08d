"""What a body declares, and how its GLSL is written.

A body's GLSL is a set of *steps*: functions named `<prefix>_<step>`. An argument that has the name
of another step is given that step's result. These steps have a meaning:

    vec4 anchor    the point that it clings to, in the effect's units, and how many seconds it lags
                   behind an effect that moves. The uniforms of FRAME are those of that point.
    vec4 place     a vertex in the world, and for a trail its radius
    float alive    a quick test, if it has this step: nothing more is worked out for a trail with 0
    float radius   of a whole trail, if it has this step; one with 0 is left out
    vec3 flight    with colliders: where a piece would be after `share` of its life
    vec3 course    and where that `flight` is once the floor has stopped its fall
    vec4 support   and where to test that one is still over its collider, and how far down
    float heat     a trail's data
    vec3 data      any other shape's. A face is left out where z is 0 at all of its corners.
    vec4 color     its light and its alpha, from `vec3 data` and `float facing`
    vec4 optics    from `data`: the tilt of its normal (xy), and how much it reflects and refracts

Any other argument comes from its `Shape`, or from the scene, as AT_REST lists.
"""

from collections.abc import Callable, Mapping
from enum import Enum, auto
from typing import NamedTuple

from ..effect import Effect
from ..history import HISTORY
from ..parameters import Param, Value, Values

# The uniforms that place a body: the middle and the sides of the UV square, in a world with z up.
FRAME = ("frame_center", "frame_u", "frame_v")
# In a bake the effect stands upright with its middle at this height, so on a floor at 0.
ELEVATION = 1.0
OPEN_AIR = 1000.0
NO_HIT = 2.0
# These are the arguments that a scene gives, with the values that they have without one.
AT_REST: Mapping[str, tuple[float, ...]] = {
    "room": (OPEN_AIR,),  # This is the distance to a wall behind the effect, in its units.
    "carried": (0.0, 0.0, 0.0),  # This is the anchor's velocity in the world.
    "shutter": (0.0,),  # This is how long the camera's shutter is open.
    "hit": (0.0, 0.0, 0.0, NO_HIT),  # This is where a flight meets a collider, and at which share.
    "hit_normal": (0.0, 0.0, 0.0),
}
# For each Quality, this is the share of the body that is built in a render and in the viewport.
SHARES = {"full": (1.0, 1.0), "preview": (1.0, 0.25), "crowd": (0.25, 0.0)}


class Shape(Enum):
    TRAILS = auto()  # These are thin tubes. Each has an `index`, and `along` runs from 0 to 1.
    SHEETS = auto()  # These are grids. Each has an `index`, and `uv` runs from 0 to 1.
    SURFACE = auto()  # This is the effect's own mesh, with its `uv`.
    # This lies on both sides of that mesh. `touch` is the distance to the objects of Contact.
    SKIN = auto()
    # This is a grid on the floor, with `uv`. `nearest` is the way to the nearest point of the body
    # that it follows, and the heat there.
    GROUND = auto()


class Mesh(NamedTuple):
    """How many pieces a body has, and how many vertices each has along and across it."""

    pieces: int
    along: int
    across: int = 1


class Lifetime(NamedTuple):
    """Of a body whose pieces are born and die. Such a body reads the effect's HISTORY."""

    key: str  # of the parameter that says how long they live
    clock: str  # of the uniform that holds `history.clock`


class Body:
    id: str  # names its component, its file in shaders/bodies, and its shaders in an engine
    label: str
    prefix: str  # of its steps
    shape: Shape
    switch: str  # the key of the parameter that turns it on
    includes: tuple[str, ...] = ()  # more of the files in shaders/bodies
    is_baked = False  # a bake and an engine draw it; the others need a scene to act on
    needs_flat_mesh = True
    needs_contact = False  # it shows only where the objects of Contact are
    transparent_layers = 0  # the most of its surfaces that a ray can cross
    # EEVEE can refract only where it also hides what is transparent behind, so a body must ask.
    refracts_in_eevee = False
    lifetime: Lifetime | None = None
    floor_key = ""  # of the parameter that holds the height of its floor
    follows = ""  # the id of the body that a GROUND lies under
    example = ""  # as a component's

    def is_on(self, values: Values) -> bool:
        return bool(values.get(self.switch))

    def mesh(self, values: Values) -> Mesh:
        raise NotImplementedError

    @property
    def sources(self) -> tuple[str, ...]:
        return tuple(f"bodies/{name}" for name in ("common", *self.includes, self.id))

    @property
    def is_opaque(self) -> bool:
        return self.shape is Shape.TRAILS

    @property
    def is_one_sided(self) -> bool:
        """Tells whether it has a copy for each side, of which only the one in view may count."""
        return self.shape is Shape.SKIN or self.refracts_in_eevee

    @property
    def uniforms(self) -> dict[str, int]:
        """The width of each uniform that it has beside the effect's."""
        timed = (*HISTORY, self.lifetime.clock) if self.lifetime else ()
        return dict.fromkeys((*FRAME, *timed), 3)

    def values_in_cell(self, values: Values, height: float, scale: float) -> dict[str, Value]:
        """The changes that keep its look when an effect of this height and scale in a scene is
        moved to ELEVATION and to a scale of 1."""
        return {}

    def live_parameters(self, effect: Effect) -> list[Param]:
        """What only its live shader has."""
        return []

    def live_uniforms(self, parameter: Callable[[str], Value], scale: Value) -> dict[str, Value]:
        """The uniforms that follow from those parameters and from the game object's scale. All of
        these are the compiler's terms."""
        return {}
