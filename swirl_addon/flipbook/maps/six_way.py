"""The six-way map: the subject under a white sun from each of six sides, for a game to mix.

The channels are laid out as Unity's Six Way shaders read them. The first sheet holds right, top,
back and alpha, and the second left, bottom, front and emission. Both are linear and premultiplied.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from ...model.parameters import Param, ParamType
from .base import Content, Direction, MapType, Player, RenderedFrame, SheetSpec
from .emission import BRIGHTEST

if TYPE_CHECKING:
    from ...model.textures import Pixels
    from ..plan import Plan
    from ..writer import SheetWriter

# The way to each sun, in the order of the channels.
_SUNS: tuple[Direction, ...] = ((1, 0, 0), (0, 1, 0), (0, 0, -1), (-1, 0, 0), (0, -1, 0), (0, 0, 1))
_POSITIVE = SheetSpec("six_way_positive", Content.NUMBERS, channels=4)
_NEGATIVE = SheetSpec("six_way_negative", Content.NUMBERS, channels=4)
# The six are gray, and this is the color that they are multiplied by.
_TINT = SheetSpec("six_way_tint", Content.NUMBERS, largest_scale=0.5)
# These are the channels of a cell as it is drawn.
_LIGHTS, _ALPHA, _TINTS, _GLOW = slice(0, 6), slice(6, 7), slice(7, 10), slice(10, 13)
_BRIGHTEST_LIGHT = 4.0  # More would cost the other five sides their precision.
_DARKEST = 1e-3
_SOURCES = ("playback/lit#frames", "glow", "playback/lit#player")
_PARAMETERS = (
    Param("sun_direction", "Sun Direction", "The way to the sun: right, up and towards the viewer",
          (0.5, 0.7, 0.5), (-1.0, 1.0), type=ParamType.VECTOR),
    Param("sun_color", "Sun Color", "The light that comes from there",
          (1.0, 1.0, 1.0), (0.0, 16.0), type=ParamType.COLOR),
    Param("ambient_color", "Ambient Color", "The light that comes from all round",
          (0.1, 0.1, 0.1), (0.0, 16.0), type=ParamType.COLOR),
    Param("glow", "Glow", "How bright its own emission is; 1 is as baked", 1.0, (0.0, 16.0)),
)  # fmt: skip


class SixWayMap(MapType):
    id, label = "six_way", "Six-Way Light"
    tooltip = "Light from six sides, so that the game's own lamps light the smoke"
    number = 6
    sheets = (_POSITIVE, _NEGATIVE, _TINT)
    needs_render = is_light = True
    player = Player("lit", "fx_lit", _SOURCES, _PARAMETERS, is_lit=True)
    playback_steps = {"glow": "playback/lit#own_glow"}

    def from_render(self, frame: RenderedFrame, plan: Plan) -> Pixels:
        glow = frame.lit_from(None)
        return _cell(lambda sun: frame.lit_from(sun) - glow, frame.alpha, glow[..., :3])

    def from_picture(self, color: Pixels, plan: Plan) -> Pixels:
        from ..cloud import lit_from

        return _cell(lambda sun: lit_from(color, sun), color[..., 3:], 0 * color[..., :3])

    def write(self, writer: SheetWriter) -> Iterator[float]:
        import numpy as np

        from ..spool import LightSpool

        positive, negative, tint = (writer.plan.maps[spec.name] for spec in self.sheets)
        gain = 2**writer.plan.exposure
        with LightSpool() as spool:
            for cell in writer.data_cells(self, positive):
                spool.add(cell)
                yield 2.7
            light = float(np.clip(spool.peaks[_LIGHTS].max(), 1, _BRIGHTEST_LIGHT))
            glow = float(np.clip(spool.peaks[_GLOW].max(), _DARKEST, BRIGHTEST))
            hue = spool.sums[_GLOW] / max(spool.sums[_GLOW].max(), _DARKEST)
            writer.scales[positive.name] = {"strength": light * gain}
            writer.scales[negative.name] = {
                "strength": light * gain,
                "emission": np.round(hue * glow * gain, 4).tolist(),
            }
            cells = {
                positive: (np.dstack([c[..., 0:3] / light, c[..., _ALPHA]]) for c in spool),
                negative: (
                    np.dstack([c[..., 3:6] / light, c[..., _GLOW].max(2) / glow]) for c in spool
                ),
                tint: (_hue(cell[..., _TINTS]) for cell in spool),
            }
            for sheet, drawn in cells.items():
                yield from (0.1 * done for done in writer.write_data(sheet, drawn))


def _cell(lit_from: Callable[[Direction], Pixels], alpha: Pixels, glow: Pixels) -> Pixels:
    import numpy as np

    colors = [np.maximum(lit_from(sun)[..., :3], 0) for sun in _SUNS]
    total = np.sum(colors, axis=0)
    weight = _hue(total).sum(axis=2)
    return np.dstack([*(color.sum(axis=2) / weight for color in colors), alpha, total, glow])


def _hue(light: Pixels) -> Pixels:
    """Gives the color with its brightest channel at 1. Where there is no light, that is white."""
    return (light + _DARKEST) / (light.max(axis=2, keepdims=True) + _DARKEST)
