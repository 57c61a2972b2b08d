"""What each component-wise operation means, in numpy. Booleans are 0 and 1."""

from collections.abc import Callable
from typing import Any

import numpy as np

Floats = Any  # an array of any shape, or one number
Operation = Callable[..., Floats]


def _flag(test: Operation) -> Operation:
    return lambda a, b: test(a, b).astype(np.float32)


def _smoothstep(low: Floats, high: Floats, x: Floats) -> Floats:
    t = np.clip((x - low) / (high - low), np.float32(0), np.float32(1))
    return t * t * (np.float32(3) - np.float32(2) * t)


# GLSL built-ins, by number of arguments.
BUILTINS: dict[int, dict[str, Operation]] = {
    1: {
        "sin": np.sin,
        "cos": np.cos,
        "tan": np.tan,
        "asin": np.arcsin,
        "acos": np.arccos,
        "atan": np.arctan,
        "exp": np.exp,
        "log": np.log,
        "sqrt": np.sqrt,
        "abs": np.abs,
        "sign": np.sign,
        "floor": np.floor,
        "ceil": np.ceil,
        "fract": lambda x: x - np.floor(x),
    },
    2: {
        "atan2": np.arctan2,
        "pow": np.power,
        "min": np.fmin,  # as on GPUs, NaN loses
        "max": np.fmax,
        "mod": lambda x, y: x - y * np.floor(x / y),
    },
    3: {"clamp": np.clip, "mix": lambda a, b, t: a + (b - a) * t, "smoothstep": _smoothstep},
}

COMPONENT_WISE: dict[str, Operation] = {
    "add": np.add,
    "subtract": np.subtract,
    "multiply": np.multiply,
    "divide": np.divide,
    "less": _flag(np.less),
    "equal": _flag(np.equal),
    "select": lambda test, yes, no: np.where(test != 0, yes, no),
    **{name: operation for group in BUILTINS.values() for name, operation in group.items()},
}
