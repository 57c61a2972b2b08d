"""The one color that stands for an effect."""

import numpy as np

from .effect import Effect
from .parameters import ParamType, Role, Value, Values

RECOLOR = "use_recolor"  # With this switch, a gradient takes its hues from the two colors.


def color_keys(effect: Effect) -> list[str]:
    return [effect.roles[role] for role in (Role.INNER_COLOR, Role.OUTER_COLOR)]


def with_recolor(effect: Effect, changes: Values) -> dict[str, Value]:
    """Gives the changes that a user has asked for, with the switch that makes their colors show."""
    implied = {}
    if RECOLOR in effect.by_key and any(key in changes for key in effect.gradients):
        implied[RECOLOR] = False
    elif RECOLOR in effect.by_key and any(key in changes for key in color_keys(effect)):
        implied[RECOLOR] = True
    return {**implied, **changes}


def gradient_hue(effect: Effect, values: Values) -> list[float] | None:
    """If one is in use, with hues of its own."""
    if values.get(RECOLOR):
        return None
    for key in (key for key in effect.gradients if effect.by_key[key].is_shown(values)):
        total = np.sum([np.multiply(rgb, place + 0.2) for place, rgb in values[key]], axis=0)
        return list(np.round(total / max(total.max(), 1e-6), 4))
    return None


def hue_of(effect: Effect, values: Values) -> list[float]:
    """The rim's color, or else the last that it has, with its brightest channel at 1."""
    keys = [p.key for p in effect.params if p.type is ParamType.COLOR and p.is_shown(values)]
    key = effect.roles.get(Role.OUTER_COLOR, keys[-1] if keys else None)
    color = np.array(values[key] if key and max(values[key]) > 0 else (1.0, 1.0, 1.0))
    return gradient_hue(effect, values) or list(color / color.max())
