"""Sparks, which the rim throws. Each is a streak from its head to its tail."""

from collections.abc import Callable

from ..effect import Effect
from ..parameters import Param, Unit, Value, Values
from ..streaks import SPIKE_WIDTH, Streaks
from .base import ELEVATION, Body, Cell, Lifetime, Output


class Sparks(Body):
    id, label, switch = "sparks", "Sparks", "use_sparks"
    source = "lib/sparks"
    # The fourth component of a head is the spark's radius, and that of a tail is its heat.
    outputs = {
        "head": Output("fx_spark", {"is_tail": 0}),
        "tail": Output("fx_spark", {"is_tail": 1}),
    }
    lifetime = Lifetime("spark_life", "spark_clock")
    live_source, live_entry = "playback/live#sparks", "fx_live_spark"
    live_constants = {"FX_SPIKE_WIDTH": SPIKE_WIDTH}

    def in_cell(self, cell: Cell) -> Streaks:
        heads, tails = cell.outputs(int(cell.uniforms["spark_count"][0]))
        is_alive = heads[:, 3] > 0
        heads, tails = heads[is_alive], tails[is_alive]
        colors = cell.evaluate("EFFECT_spark_color", tails[:, (3, 3)])
        return Streaks(cell.to_uv(heads), cell.to_uv(tails), heads[:, 3] / cell.width, colors)

    def values_in_cell(self, values: Values, height: float, scale: float) -> dict[str, Value]:
        drop = (height - values["spark_floor"]) / scale
        # A portal that lies on its floor, or is sunk in it, is shown standing.
        return {"spark_floor": ELEVATION - max(drop, ELEVATION)}

    def triangle_count(self, values: Values) -> int:
        return int(values["spark_count"])

    def live_parameters(self, effect: Effect) -> list[Param]:
        tooltip = "Meters down to where sparks bounce"
        return [Param("floor_below", "Floor Below", tooltip, effect.size / 2, unit=Unit.LENGTH)]

    def live_uniforms(self, parameter: Callable[[str], Value], scale: Value) -> dict[str, Value]:
        return {"spark_floor": parameter("floor_below") * scale * -1}
