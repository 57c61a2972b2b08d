"""The library that the Asset Browser shows. A real drag is in apps/test_authoring.py."""

from pathlib import Path

import bpy
import pytest

from swirl_addon import api
from swirl_addon.api import assets


@pytest.fixture
def library(scene):
    assets.publish()
    libraries = bpy.context.preferences.filepaths.asset_libraries
    yield Path(libraries[assets.LIBRARY].path)
    assets.withdraw()
    assert assets.LIBRARY not in libraries


def append(library, *labels):
    with bpy.data.libraries.load(str(library / "presets.blend"), assets_only=True) as (there, here):
        here.objects = list(labels or there.objects)
    return here.objects


def test_every_preset_is_an_asset_with_a_picture_and_a_catalog(library):
    catalogs = (library / "blender_assets.cats.txt").read_text()
    found = append(library)
    assert sorted(obj.name for obj in found) == sorted(preset.label for preset in api.presets())
    assert all(obj.preview.image_size[0] and obj.asset_data.catalog_id in catalogs for obj in found)
    assert "Surface" in catalogs and "Bends Frame" in catalogs


def test_a_preset_of_ones_own_joins_them_and_becomes_an_effect_where_it_lands(scene, library):
    original = api.add_effect("classic_portal")
    api.set_values(original, arms=7)
    saved = api.save_preset(original, "Seven: Arms/2")
    assets.publish()
    (dropped,) = append(library, saved.label)
    scene.collection.objects.link(dropped)
    dropped.location = 4, 5, 0
    assets.realize(bpy.context)
    api.delete_preset(saved.id)
    made = bpy.context.object
    assert len(scene.objects) == 2 and api.get_values(made)["arms"] == 7
    assert made.location[:] == pytest.approx((4, 5, 1)) and not scene.cursor.location.length
