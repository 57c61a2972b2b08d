"""Every control has a tooltip that can be understood without its label."""

import bpy
import pytest
from bpy.types import Collection, Object

from swirl_addon import api, registration
from swirl_addon.model.ramps import PROGRESS, WRAP
from swirl_addon.model.registry import effects
from swirl_addon.scene.animation.clock import SCENE_SCALE
from swirl_addon.scene.component import components
from swirl_addon.scene.state import images, plates
from swirl_addon.scene.state.bake_settings import SWIRL_PG_bake
from swirl_addon.scene.state.schema import KEYS, Scope

# The file browser draws these itself.
_IN_A_BROWSER = ("filepath", "directory")


def of_rows(rows):
    for row in rows:
        if row.label:
            yield row.key, row.tooltip
            for choice in getattr(row, "choices", ()):
                yield f"{row.key}: {choice.label}", choice.tooltip


def of_properties(struct):
    for field in struct.properties:
        if field.is_runtime and not field.is_hidden and field.identifier not in _IN_A_BROWSER:
            name = f"{struct.identifier}.{field.identifier}"
            yield name, field.description
            for item in getattr(field, "enum_items_static", ()):
                yield f"{name}: {item.name}", item.description


def of_tables():
    for effect in effects().values():
        yield from of_rows((*effect.params, *effect.textures))
    yield from of_rows((PROGRESS, WRAP, SCENE_SCALE, *plates.SHOT_CONTROLS, *plates.MATTE_CONTROLS))
    yield from of_rows(images.playback_params("picture").values())


def of_keys():
    """A key is shown if it has a label, or if the user picks an object or a collection in it."""
    components()
    for key in KEYS.values():
        is_picked = key.value_type in (Object, Collection) and key.scope is not Scope.DERIVED
        if key.label or is_picked:
            yield key, key.tooltip


def of_operators():
    for name in dir(bpy.ops.swirl):
        struct = getattr(bpy.ops.swirl, name).get_rna_type()
        yield name, struct.description
        yield from of_properties(struct)


def of_menus():
    for each in registration.CLASSES:
        if issubclass(each, bpy.types.Menu):
            yield each.__name__, getattr(each, "bl_description", each.__doc__ or "")
    yield from ((preset.id, preset.description) for preset in api.presets())


def of_bake_settings():
    yield from of_properties(SWIRL_PG_bake.bl_rna)


def is_plain(tooltip):
    """A tooltip such as "Of the gas" only finishes its label."""
    words = tooltip.split()
    return len(words) >= 3 and words[0] not in ("Of", "With", "From", "At", "As")


@pytest.mark.parametrize("controls", [of_tables, of_keys, of_operators, of_menus, of_bake_settings])
def test_every_control_says_what_it_does(controls):
    found = list(controls())
    assert len(found) > 3
    unclear = sorted({f"{name}: {tooltip!r}" for name, tooltip in found if not is_plain(tooltip)})
    assert not unclear, "\n".join(unclear)
