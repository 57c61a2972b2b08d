"""The ramps that open, close and pulse an effect: their widgets, and the drivers that play them."""

from collections.abc import Iterable

from bpy.types import ID, bpy_struct

from ..model.parameters import OPENED
from ..model.ramps import PROGRESS, RAMPS
from ..scene.animation import ramp_keys, ramp_state
from ..scene.animation.drivers import driver_of
from ..scene.component import Look, LookComponent, Order
from ..scene.state import widgets
from ..scene.state.owner import PREFIX, path_of


class Ramps(LookComponent):
    name = "ramps"
    order = Order.TIME
    keys = (widgets.EDITOR_KEY, ramp_state.MOVEMENT_KEY)

    def signature(self, look: Look) -> object:
        owner = look.owner
        is_whole = PROGRESS.key in owner and widgets.has_own_editor(owner)
        has_drivers = all(driver_of(owner, path_of(PREFIX + key)) for key in (*RAMPS, OPENED))
        repeats = [len(curve.modifiers) for curve in ramp_keys.beat_curves(owner)]
        is_drawn = look.effect.draws_opening(look.values)
        curves = ramp_state.curves_behind(owner), widgets.points_of(owner)
        return is_whole, has_drivers, repeats, is_drawn, curves

    def sources(self, look: Look) -> Iterable[ID | None]:
        return [widgets.editor_of(look.owner)]

    def build(self, look: Look) -> None:
        ramp_state.follow_widgets(look.owner, look.effect, look.values)

    def made(self, look: Look) -> Iterable[bpy_struct]:
        return [look.owner]
