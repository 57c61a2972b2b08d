import json
import re

import pytest

from support.tables import effect_from, table_of
from swirl_addon.compiler.linking import defines
from swirl_addon.errors import SwirlError
from swirl_addon.model import registry
from swirl_addon.model.registry import effects

GLSL = "vec4 own_color(vec2 uv) { return vec4(uv, 0.0, 1.0); }"
ROW = {"label": "Level", "tooltip": "How high", "type": "float", "default": 0.5}


def test_a_table_needs_only_its_kinds():
    effect = effect_from(GLSL)
    assert {"blend", "center", "time_scale", "loop"} <= set(effect.by_key)
    assert not (effect.roles or effect.textures or effect.bounded)


def test_a_table_changes_only_the_fields_that_it_gives_of_a_shared_row():
    blend = effect_from(GLSL, sections={"Look": {"blend": {"default": "alpha"}}}).by_key["blend"]
    assert (blend.default, blend.section, len(blend.choices)) == ("alpha", "Look", 3)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"type": "colour"}, "colour"),
        ({"unit": "inches"}, "inches"),
        ({"default": 7}, "level must be from 0 to 1"),
        ({"limit": [0, 1]}, "limit"),
    ],
)
def test_a_wrong_row_is_named(change, cause):
    with pytest.raises(SwirlError, match=f"table of own.*{cause}"):
        effect_from(GLSL, sections={"": {"level": ROW | change}})


def test_the_digest_follows_the_table_and_the_glsl():
    changed = effect_from(GLSL + " "), effect_from(GLSL, sections={"": {"level": ROW}})
    assert effect_from(GLSL).digest == effect_from(GLSL).digest
    assert len({effect.digest for effect in (effect_from(GLSL), *changed)}) == 3


@pytest.mark.parametrize("effect", effects().values(), ids=effects())
def test_the_declared_maps_are_those_that_the_glsl_gives(effect):
    assert defines(effect, "source") == ("distortion" in effect.maps)
    assert defines(effect, "from_layers") == ("layers" in effect.maps)


def test_no_code_names_an_effect_or_a_key_that_is_its_own():
    shared = json.loads((registry.FOLDER / "shared.json").read_bytes())
    common = {
        key
        for part in shared.values()
        for rows in part.get("sections", {}).values()
        for key in rows
    }
    own = set(effects())
    for shader in {effect.shader for effect in effects().values()}:
        own |= {key for rows in table_of(shader)["sections"].values() for key in rows}
    # Words that also name a ramp, a map, a family, a preset, a noise, or a field of an export.
    own -= common | {
        "strength",
        "radius",
        "distortion",
        "black_hole",
        "portal",
        "swirl",
        "pulse",
        "speed",
        "shards",
        "depth",
        "glow",
        "colors",
    }
    for file in registry.FOLDER.parent.rglob("*.py"):
        named = own & set(re.findall(r'"(\w+)"', file.read_text("utf-8")))
        # That file is a table of what earlier formats had, by effect.
        assert not named or file.name == "former_defaults.py", file
