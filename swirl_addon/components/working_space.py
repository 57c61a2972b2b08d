"""Keeps an effect's colors the same when the file's working space changes.

Blender then converts every color but those of custom properties.
"""

import numpy as np

from ..model.parameters import ParamType
from ..model.textures import Pixels
from ..scene.animation import fcurves
from ..scene.component import Look, LookComponent, Order
from ..scene.state import color
from ..scene.state.owner import PREFIX, path_of, write


def _convert_keys(look: Look, change: Pixels) -> None:
    """Converts the keys of the look's colors to another working space. A new channel mixes all
    three old ones, so each gets a key wherever any of them has one."""
    paths = {path_of(p.key): p.key for p in look.effect.params if p.type is ParamType.COLOR}
    if not any(curve.data_path in paths for curve in fcurves.all_curves(look.owner)):
        return
    if fcurves.shares_keys(look.owner):
        fcurves.own_actions(look.owner)
    for curves in fcurves.channel_bags(look.owner):
        for path, key in paths.items():
            if any(curve.data_path == path for curve in curves):
                fcurves.mix_channels(curves, path, look.values[key], change)


class WorkingSpace(LookComponent):
    name = "working_space"
    # Blender converts a gradient's widget by itself. Read before this, it would be converted twice.
    order = Order.TABLE
    keys = (color.PRIMARIES_KEY,)

    def signature(self, look: Look) -> object:
        return color.primaries().round(4).tolist(), color.PRIMARIES_KEY in look.owner

    def build(self, look: Look) -> None:
        owner, now = look.owner, color.primaries()
        before = owner.get(color.PRIMARIES_KEY)
        if before is not None and not np.allclose(before, now.ravel(), atol=1e-4):
            change = np.linalg.inv(np.reshape(before, (3, 3))) @ now
            _convert_keys(look, change)
            write(owner, look.effect, color.converted(look.effect, look.values, change))
        owner[color.PRIMARIES_KEY] = now.ravel().tolist()
        for key, primary in zip(color.PRIMARIES, now.tolist(), strict=True):
            if key in look.effect.derived:
                owner[PREFIX + key] = primary
