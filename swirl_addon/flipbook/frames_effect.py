"""The effect that only shows a texture, through which ready frames join an ordinary bake."""

from functools import cache

from .. import shaders
from ..model.effect import Effect
from ..model.registry import from_table
from .maps import optional_maps

_ID = "staged"  # sidecars hold it


@cache
def frames_effect() -> Effect:
    rows = {"frame": {"type": "image", "generator": "chart"}, "blend": {"default": "alpha"}}
    table = {
        "kinds": {"material": {"id": _ID, "label": "A render or footage"}},
        "maps": optional_maps(None),
        "targets": ["numpy"],
        "sections": {"": rows},
    }
    return from_table(_ID, table, shaders.load(f"effects/{_ID}"))[0]
