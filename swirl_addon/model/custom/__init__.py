"""A user's own shader as an effect.

The adapter is imported on first use, to keep enabling the add-on quick.
"""

import json
import os
from functools import lru_cache
from typing import TypeGuard

from ...errors import SwirlError
from ..effect import CustomShader, Effect
from ..menus import SHADER_SUFFIXES

_BY_ID: dict[str, Effect] = {}


def is_shader_file(source: object) -> TypeGuard[str | os.PathLike[str]]:
    return isinstance(source, str | os.PathLike) and os.fspath(source).lower().endswith(
        SHADER_SUFFIXES
    )


@lru_cache(maxsize=256)
def effect_for(shader: CustomShader) -> Effect:
    """Raises for a mistake in it, with its line."""
    from .adapter import adapted

    effect = adapted(shader)
    # One object for each effect, however it was asked for, since caches go by identity.
    return _BY_ID.setdefault(effect.id, effect)


def to_stored(shader: CustomShader) -> str:
    from .texts import to_data

    return json.dumps(to_data(shader))


@lru_cache(maxsize=256)
def from_stored(stored: str) -> Effect | None:
    """None for what this version cannot compile."""
    from .texts import from_data

    try:
        return effect_for(from_data(json.loads(stored)))
    except (SwirlError, ValueError):
        return None
