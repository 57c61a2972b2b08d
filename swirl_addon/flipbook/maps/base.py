"""What a map declares: its sheets, how they are drawn, and how an engine plays them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple, Protocol

from ...model.parameters import Param

if TYPE_CHECKING:
    from ...model.bodies.base import Body
    from ...model.effect import Effect
    from ...model.srgb import Floats
    from ...model.textures import Pixels
    from ..cells import LoadedEffect
    from ..plan import Plan
    from ..sheets import Sheet
    from ..writer import SheetWriter


class Content(Enum):
    """What a sheet's texels mean."""

    COLOR = auto()  # sRGB, or linear in an EXR
    VECTORS = auto()  # in cells; they are scaled to fit, and the sidecar has the scale
    METERS = auto()  # about zero, and scaled to fit as vectors are
    NUMBERS = auto()  # from 0 to 1


class Storage(Enum):
    """Which settings choose a sheet's file format and size."""

    PICTURE = auto()  # Format
    BYTES = auto()  # always 8 bits, with no loss
    DATA = auto()  # Map Depth and Map Scale


class SheetSpec(NamedTuple):
    """One image file of a map."""

    name: str  # in its file's name, in the sidecar and in shaders
    content: Content
    storage: Storage = Storage.DATA
    channels: int = 3  # two channels of data leave blue at 0
    largest_scale: float = 1.0  # against the color sheet, whatever Map Scale says
    table_size: tuple[int, int] | None = None  # of a look-up table, which has no frames
    is_shown: bool = False  # players show the last such sheet, so it gets mips


class Player(NamedTuple):
    """A shader that engines get with the map. Its GLSL is under shaders/playback."""

    id: str  # in its files' names
    entry: str
    sources: tuple[str, ...] = ()  # The name of a step stands for the GLSL that the maps give it.
    parameters: tuple[Param, ...] = ()
    shades_effect: bool = False  # it calls the effect's own GLSL, and reads no color sheet
    bends_screen: bool = False
    is_lit: bool = False  # the engine's lights may take the place of its own sun
    suits_objects: bool = True  # a game object plays the sheet with the last such player


Direction = tuple[float, float, float]  # right, up, and towards the camera


class RenderedFrame(Protocol):
    """One cell of a bake of objects, as Blender renders it, with the bottom row first."""

    passes: dict[str, Pixels]  # by names such as Normal.X
    alpha: Pixels

    def camera_axes(self) -> Floats:
        """As the columns of a matrix."""

    def lit_from(self, direction: Direction | None) -> Pixels:
        """Renders it with no light but one white sun, or with None in the dark."""

    def depth_range(self) -> tuple[float, float]:
        """The nearest and the farthest that anything comes to the camera, on any frame."""

    def alpha_before(self, distance: float) -> Pixels:
        """Renders only what is nearer than that to the camera."""


class StackedCell(NamedTuple):
    """One effect's part of a cell, where flat effects are stacked without a render."""

    color: Pixels
    data: Pixels | None  # the effect's own cell of this map, if it has the map
    sides: Floats  # the effect's u and v, as rows, in the bake's cell


class MapType:
    id: str
    label: str
    tooltip: str
    number: int  # from 0. Saved files hold it, so a new map takes the next one.
    sheets: tuple[SheetSpec, ...]

    is_always_baked = False
    is_made_from_color = False  # so that anything that bakes has it
    render_pass = ""  # the view layer's switch for the pass that `from_render` reads
    needs_render = False  # no effect's GLSL gives it
    needs_neighbors = False  # it reads `Plan.neighbors`
    follows_pictures = False  # it reads `Plan.in_between`
    needs_depth = False  # it reads `RenderedFrame.depth_range`
    is_light = False  # its padding is black, and no copy of its edge
    holds_warp = False  # the cell must hold all that the effect bends, over nothing
    saves_frames = False  # it lets an engine play fewer frames smoothly, as Fit Budget needs

    player: Player | None = None
    # The GLSL that other players use for a step, such as "blend", and the parameters that it has.
    playback_steps: Mapping[str, str] = {}
    playback_parameters: tuple[Param, ...] = ()

    def is_offered_by(self, effect: Effect) -> bool:
        return self.is_made_from_color or self.id in effect.maps

    def is_default_in_games(self, effect: Effect) -> bool:
        """Whether a bake for an engine, over no image and with no map chosen, gets it."""
        return False

    def warnings(self, bloom: float, bodies: Sequence[Body]) -> list[str]:
        return []

    def write(self, writer: SheetWriter) -> Iterator[float]:
        """Writes its sheets. Yields how many more cells' worth is done."""
        for spec in self.sheets:
            sheet = writer.plan.maps[spec.name]
            yield from writer.write_data(sheet, writer.data_cells(self, sheet))

    def from_effect(self, loaded: LoadedEffect, sheet: Sheet) -> Iterator[Pixels]:
        """Each cell of that sheet, top row first. What is smooth may be smaller than its cell."""
        raise NotImplementedError

    def from_render(self, frame: RenderedFrame, plan: Plan) -> Pixels:
        """One cell without its padding, bottom row first."""
        raise NotImplementedError

    def from_picture(self, color: Pixels, plan: Plan) -> Pixels:
        """The same from a frame of footage, of which only the color is known."""
        raise NotImplementedError

    def from_stack(self, cells: Sequence[StackedCell]) -> Pixels:
        """The same from flat effects, the farthest first."""
        raise NotImplementedError
