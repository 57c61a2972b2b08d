"""A user's own shader as an effect.

The adapter is imported on first use, to keep enabling the add-on quick.
"""

import json
import os
from functools import lru_cache
from pathlib import Path
from typing import TypeGuard

from ...errors import SwirlError
from ..effect import CustomShader, Effect
from ..menus import SHADER_SUFFIXES

_BY_SHADER: dict[CustomShader, Effect] = {}


def is_shader_file(source: object) -> TypeGuard[str | os.PathLike[str]]:
    """A JSON file counts if it is Shadertoy's, as against a preset or a sidecar."""
    if not isinstance(source, str | os.PathLike):
        return False
    if not (name := os.fspath(source).lower()).endswith(".json"):
        return name.endswith(SHADER_SUFFIXES)
    from .texts import is_export

    return is_export(Path(source))


@lru_cache(maxsize=256)
def effect_for(shader: CustomShader) -> Effect:
    """Raises for a mistake in it, with its line."""
    from .adapter import adapted

    effect = _BY_SHADER.get(shader) or adapted(shader)
    assert effect.custom is not None
    # One object for each effect, however it was asked for, since caches go by identity.
    return _BY_SHADER.setdefault(effect.custom, effect)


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
