"""No label is cut off in a sidebar of the default width."""

import blf
import pytest

from swirl_addon.model.parameters import ParamType
from swirl_addon.model.registry import effects
from swirl_addon.scene.state.bake_settings import SWIRL_PG_bake

# Pixels, measured in Blender 5.2's window.
BESIDE_A_FIELD, IN_A_MENU, BESIDE_A_BOX, ON_HALF_A_ROW = 84, 88, 100, 112


def too_long(labels):
    blf.size(0, 11)
    assert 55 < blf.dimensions(0, "Extrapolation")[0] < BESIDE_A_FIELD
    return {text for text, room in labels if blf.dimensions(0, text)[0] > room}


@pytest.mark.parametrize("effect", effects().values(), ids=effects())
def test_an_effects_labels_fit(effect):
    labels = [(texture.label, BESIDE_A_FIELD) for texture in effect.textures]
    for param in effect.params:
        room = BESIDE_A_BOX if param.type is ParamType.BOOL else BESIDE_A_FIELD
        text = f"{param.label} X" if param.type is ParamType.VECTOR else param.label
        labels += [(text, room), *((choice.label, IN_A_MENU) for choice in param.choices)]
    assert not too_long(labels)


def test_the_bakes_labels_fit(scene):
    labels = []
    for setting in SWIRL_PG_bake.bl_rna.properties:
        # These rows have no keyframe dot, which leaves them more room.
        labels.append((setting.name, 9 + BESIDE_A_BOX if setting.type == "BOOLEAN" else 92))
        labels += [(item.name, ON_HALF_A_ROW) for item in getattr(setting, "enum_items", ())]
    assert not too_long(labels)
