"""Sparks, which the rim throws. Each is a streak from its head to its tail."""

from collections.abc import Callable

from ..effect import Effect
from ..parameters import Param, Unit, Value, Values
from .base import ELEVATION, Body, Lifetime, Mesh, Shape


class Sparks(Body):
    id, label, prefix, switch = "sparks", "Sparks", "spark", "use_sparks"
    shape, is_baked = Shape.TRAILS, True
    needs_flat_mesh = False  # They have the plane that fits it best.
    lifetime, floor_key = Lifetime("spark_life", "spark_clock"), "spark_floor"

    def mesh(self, values: Values) -> Mesh:
        return Mesh(int(values["spark_count"]), int(values["spark_segments"]) + 1)

    def values_in_cell(self, values: Values, height: float, scale: float) -> dict[str, Value]:
        drop = (height - values["spark_floor"]) / scale
        # A portal that lies on its floor, or is sunk in it, is shown standing.
        return {"spark_floor": ELEVATION - max(drop, ELEVATION)}

    def live_parameters(self, effect: Effect) -> list[Param]:
        tooltip = "Meters down to where sparks bounce"
        return [Param("floor_below", "Floor Below", tooltip, effect.size / 2, unit=Unit.LENGTH)]

    def live_uniforms(self, parameter: Callable[[str], Value], scale: Value) -> dict[str, Value]:
        return {"spark_floor": parameter("floor_below") * scale * -1}


class SparkLight(Body):
    """As lights, thousands of sparks would give only grain, so their light is drawn instead."""

    id, label, prefix, switch = "spark_light", "Floor Glow", "spark_light", "spark_light"
    shape, follows, floor_key = Shape.GROUND, Sparks.id, Sparks.floor_key
    transparent_layers = 1
    example = "prop.location.y, prop.location.z = 0, -1; api.add_effect('spark_ring')"

    def is_on(self, values: Values) -> bool:
        return bool(values.get(Sparks.switch) and values[self.switch] > 0)

    def mesh(self, values: Values) -> Mesh:
        return Mesh(1, 112, 112)
