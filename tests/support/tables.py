"""Effects of the tests' own."""

import json
from copy import deepcopy

from swirl_addon.model import registry
from swirl_addon.model.preset_format import Preset
from swirl_addon.shaders import Source


def table_of(shader):
    return json.loads((registry.FOLDER / shader / "effect.json").read_bytes())


def effect_from(glsl, kind="material", **table):
    """The shader's prefix is `own`."""
    table = {"kinds": {kind: {"id": "own", "label": "Own"}}, **deepcopy(table)}
    return registry.from_table("own", table, Source("own.glsl", glsl))[0]


def preset_of_effect(effect):
    return Preset(effect.id, effect.label, "", effect, effect.defaults, {})


def textures_on(device, effect, values, size, **given):
    """The effect's textures on a backend, and the uniforms that describe them."""
    pixels = {t: t.for_cell(t.pixels(values, given.get(t.key)), size) for t in effect.textures}
    measured = {key: value for t, p in pixels.items() for key, value in t.measured(p).items()}
    return {t.key: device.upload(p, t.kind) for t, p in pixels.items()}, measured


# Every outline and opening, and each way to color.
PORTAL_VARIANTS = [
    {
        "outline": outline,
        "opening": opening,
        "coloring": coloring,
        "intensity": 2,
        "use_parallax": outline == "arch",
    }
    for outline, opening, coloring in (
        ("rectangle", "trace", "colors"),
        ("arch", "tear", "heat"),
        ("polygon", "burn", "radius"),
        ("rift", "burst", "colors"),
        ("custom", "grow", "heat"),
        ("oval", "burn", "colors"),
    )
]
