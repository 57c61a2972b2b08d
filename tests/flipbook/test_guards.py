"""A bake harms no file but its own, and says what is wrong."""

import math

import bpy
import pytest

from support.flipbooks import listing
from support.footage import write_flat, write_sequence
from support.studio import swirl
from swirl_addon import api

SMALL = {"frames": 2, "size": 8, "samples": 1, "backend": "cpu"}


def added(preset, name):
    obj = api.add_effect(preset)
    obj.name, saved = name, obj.active_material.swirl_bake
    saved.frames, saved.size, saved.backend = 2, (8, 8), "cpu"
    return obj


@pytest.mark.parametrize("reader", ["effect", "another material", "sequence", "link"])
def test_a_file_in_use_is_not_written_over(scene, tmp_path, reader):
    obj, out = added("swirl", "f"), tmp_path / "out"
    (out / "f_frames").mkdir(parents=True)
    file = write_flat(out / "f.png", 9)
    if reader == "effect":
        api.set_image(obj, file)
    elif reader == "sequence":
        file.unlink()
        write_flat(out / "f_frames/f_0001.png", 9)
        api.set_image(obj, write_flat(out / "f_frames/f_0000.png", 9), sequence=True)
    else:
        if reader == "link":
            (file := tmp_path / "other.png").symlink_to(out / "f.png")
        bpy.data.images.load(str(file))
    before = listing(out)
    with pytest.raises(api.SwirlError, match="would write over"):
        api.bake_flipbook(obj, out, sequence=True, **SMALL)
    assert listing(out) == before


def test_its_own_sheet_may_be_in_use_unless_it_is_the_input(scene, tmp_path):
    obj = added("swirl", "logo")
    first = api.bake_flipbook(obj, tmp_path, **SMALL)
    api.preview_flipbook(first.files[-1])
    api.bake_flipbook(obj, tmp_path, **SMALL)
    api.set_image(obj, first.sheet)
    with pytest.raises(api.SwirlError, match="would write over"):
        api.bake_flipbook(obj, tmp_path, **SMALL)


def test_what_the_last_bake_wrote_and_this_does_not_is_removed(tmp_path):
    write_sequence(tmp_path, 1)
    api.bake_flipbook(
        "classic_portal", tmp_path, maps="motion", sequence=True, preview=True, **SMALL
    )
    api.bake_flipbook("classic_portal", tmp_path, format="tga", **SMALL)
    assert sorted(f.name for f in tmp_path.iterdir()) == [
        "classic_portal.json",
        "classic_portal.tga",
        "f0001.png",
    ]


@pytest.mark.parametrize("names", [("Gate", "Gate_motion"), ("Gate_motion", "Gate")])
def test_one_bake_does_not_take_the_file_of_another(scene, tmp_path, names):
    for name in names:
        added("classic_portal", name).active_material.swirl_bake.maps = {"motion"}
    with pytest.raises(RuntimeError, match=r"2 effects would write .*gate_motion\.png"):
        bpy.ops.swirl.bake_all(directory=str(tmp_path))
    assert not listing(tmp_path)
    api.bake_flipbook(bpy.data.objects[names[0]], tmp_path, maps="motion", **SMALL)
    with pytest.raises(api.SwirlError, match=f"belongs to the bake '{names[0]}'"):
        api.bake_flipbook(bpy.data.objects[names[1]], tmp_path, maps="motion", **SMALL)


@pytest.mark.parametrize("steps", range(1, 12, 2))
def test_of_two_bakes_of_one_name_the_later_stays_whole(tmp_path, steps):
    options = SMALL | {"name": "fx", "maps": "motion", "sequence": True, "engine": "unreal"}
    first = api.start_bake("classic_portal", tmp_path, **options)
    for _ in range(steps):
        next(first)
    api.bake_flipbook("fire_ring", tmp_path, **options)
    whole = listing(tmp_path)
    with pytest.raises(api.SwirlError, match="took this one's place"):
        list(first)
    assert listing(tmp_path) == whole


def test_bake_all_skips_what_was_deleted(scene, tmp_path):
    added("classic_portal", "Portal")
    bpy.ops.object.delete()
    added("fire_ring", "Fire")
    bpy.ops.swirl.bake_all(directory=str(tmp_path))
    assert sorted(listing(tmp_path)) == ["Fire.json", "Fire.png"]


@pytest.mark.parametrize("key", ["spin", "twist", "radius"])
def test_a_value_that_is_no_number_stops_a_bake_and_is_then_reset(scene, tmp_path, key):
    obj = api.add_effect("classic_portal")
    obj.active_material[key] = math.nan
    with pytest.raises(api.SwirlError, match=f"{key.title()} is not a number"):
        api.bake_flipbook(obj, tmp_path, **SMALL)
    assert api.check_scene() == [] and math.isfinite(obj.active_material[key])
    baked = api.bake_flipbook(obj, tmp_path, **SMALL | {"frames": 8})
    assert baked.warnings == api.check_scene() == []


def test_the_command_line_checks_files_and_overrides_what_they_saved(scene, tmp_path):
    obj, clean, broken = (
        added("classic_portal", "Gate"),
        tmp_path / "clean.blend",
        tmp_path / "broken.blend",
    )
    saved = obj.active_material.swirl_bake
    saved.clips = saved.sequence = saved.use_columns = True
    saved.maps, saved.engine, saved.columns = {"motion"}, {"web"}, 1
    bpy.ops.wm.save_as_mainfile(filepath=str(clean), copy=True)
    obj.active_material.node_tree.animation_data_clear()
    bpy.ops.wm.save_as_mainfile(filepath=str(broken), copy=True)
    (tmp_path / "preset.json").write_text('{"values": {"twirl": 1}}')
    assert swirl("check", clean).returncode == 0
    done = swirl("check", clean, broken, tmp_path / "preset.json")
    lines = done.stdout.splitlines()
    assert done.returncode == 2 and len(lines) == 2
    assert "lost drivers" in lines[0] and "twirl" in lines[1]
    off = "--loop --no-sequence --maps none --engine none --columns auto".split()  # noqa: SIM905
    assert swirl("bake", clean, "--out", tmp_path / "out", *off).returncode == 0
    assert sorted(listing(tmp_path / "out")) == ["Gate.json", "Gate.png"]
