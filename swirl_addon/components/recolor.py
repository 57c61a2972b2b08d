"""Has whichever the user changes last, the two colors or the gradient, give the effect its hues."""

import zlib

from idprop.types import IDPropertyGroup

from ..model.effect import Effect
from ..model.hue import RECOLOR, color_keys
from ..model.parameters import Values
from ..scene.animation import fcurves
from ..scene.component import Look, LookComponent, Order
from ..scene.state.owner import Owner, write
from ..scene.state.schema import Key

# This holds a checksum of the colors, of the gradient and of the switch, as they were last seen.
_SEEN_KEY = Key("seen_colors", IDPropertyGroup)


def _checksums(owner: Owner, effect: Effect, values: Values) -> dict[str, str]:
    """Leaves out colors that are animated, since they change without the user."""
    animated = {key for key, _ in fcurves.keyed(owner)} | fcurves.indirectly_animated(owner)
    steady = [key for key in color_keys(effect) if key not in animated]
    groups = {
        "colors": [values[key] for key in steady],
        "gradient": [values[key] for key in effect.gradients],
        "rest": [values[RECOLOR], effect.param(RECOLOR).is_shown(values), steady],
    }
    return {name: f"{zlib.crc32(repr(group).encode()):08x}" for name, group in groups.items()}


class Recolor(LookComponent):
    name = "recolor"
    order = Order.VALUES
    keys = (_SEEN_KEY,)

    def applies_to(self, look: Look) -> bool:
        return RECOLOR in look.values

    def signature(self, look: Look) -> object:
        return _checksums(look.owner, look.effect, look.values)

    def build(self, look: Look) -> None:
        owner, effect, values = look.owner, look.effect, dict(look.values)
        now = _checksums(owner, effect, values)
        seen = owner.get(_SEEN_KEY, now)
        changed = [name for name in now if seen.get(name) != now[name]]
        # A preset changes several of them at once, and says for itself which is to count.
        if changed in (["colors"], ["gradient"]) and effect.param(RECOLOR).is_shown(values):
            values[RECOLOR] = changed == ["colors"]
            write(owner, effect, {RECOLOR: values[RECOLOR]})
        owner[_SEEN_KEY] = _checksums(owner, effect, values)
