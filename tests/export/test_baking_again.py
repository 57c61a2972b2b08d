"""A bake into a folder that an engine and its user have been at."""

import os
import re
import shutil
from pathlib import Path

import pytest

from support.engines import export
from swirl_addon import api

RELEASED = Path(__file__).parents[1] / "released/export-1.tar.xz"
ENGINES = "godot,unity,web"


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new), newline="\r\n")


def bake(folder, **options):
    options = {"maps": "motion,layers", "name": "portal", **options}
    return export("classic_portal", folder, engine=ENGINES, **options)


@pytest.fixture(params=["today's", "released"])
def project(request, tmp_path):
    if request.param == "released":
        shutil.unpack_archive(RELEASED, tmp_path)
    else:
        bake(tmp_path)
    return tmp_path


def test_the_users_import_settings_stay_and_ours_follow_the_bake(project):
    color, motion = (project / f"godot/portal{map}.png.import" for map in ("", "_motion"))
    meta = project / "unity/portal.png.meta"
    edit(motion, "compress/mode=0", "compress/mode=1\nprocess/size_limit=512")
    edit(meta, "maxTextureSize: 2048", "maxTextureSize: 256")
    result = bake(project, compress=True, frames=16).result
    assert "compress/mode=2" in color.read_text()
    assert "compress/mode=1\nprocess/size_limit=512" in motion.read_text()
    assert "maxTextureSize: 256" in meta.read_text()
    assert not [warning for warning in result.warnings if "edited" in warning]


def test_an_edited_file_is_left_with_a_message_until_it_is_deleted(tmp_path):
    bake(tmp_path)
    shader, outdated = (tmp_path / f"godot/portal_{k}_3d.gdshader" for k in ("flipbook", "layers"))
    for file in (shader, outdated):
        edit(file, "shader_type", "// mine\nshader_type")
    for _ in range(2):
        result = bake(tmp_path, maps="motion", frames=6).result
        assert sum(shader.name in warning for warning in result.warnings) == 1
        assert result.kept == [shader] and "// mine" in shader.read_text() and outdated.exists()
    assert not (tmp_path / "godot/portal_layers_2d.gdshader").exists()
    shader.unlink()
    assert shader not in bake(tmp_path).result.kept and shader.exists()


def test_overwrite_replaces_only_the_files_that_it_lists(tmp_path):
    options = {"frames": 2, "size": 8, "backend": "cpu", "engine": "godot"}
    api.bake_flipbook("portal", tmp_path, **options)
    first, second = (tmp_path / f"godot/portal_{space}.gd" for space in ("2d", "3d"))
    for file in (first, second):
        edit(file, "signal opened", "signal mine")
    assert api.bake_flipbook("portal", tmp_path, overwrite=[first], **options).kept == [second]
    assert "mine" not in first.read_text() and "mine" in second.read_text()


def test_an_export_with_no_record_is_kept_beside_the_new_one_whatever_its_dates(tmp_path):
    shutil.unpack_archive(RELEASED, tmp_path)
    shader, outdated = (tmp_path / f"godot/portal_{k}_3d.gdshader" for k in ("flipbook", "layers"))
    for file in (shader, outdated):
        edit(file, "shader_type", "// mine\nshader_type")
    for file in tmp_path.rglob("*"):
        os.utime(file, (1e9, 1e9))
    result = bake(tmp_path, maps="motion", frames=6).result
    assert "// mine" not in shader.read_text() and not outdated.exists() and not result.kept
    assert all("// mine" in Path(f"{file}~").read_text() for file in (shader, outdated))
    assert (
        not list(tmp_path.rglob("*.png~")) and not (tmp_path / "godot/portal_layers.png").exists()
    )
    backups = set(tmp_path.rglob("*~"))
    assert not [w for w in bake(tmp_path).result.warnings if "edit" in w]
    assert set(tmp_path.rglob("*~")) == backups


@pytest.mark.parametrize("name", ["SwirlFX_LICENSE.txt", "portal.png.import", ".portal.record"])
def test_the_files_round_an_export_are_not_lost_either(tmp_path, name):
    bake(tmp_path)
    (tmp_path / "godot" / name).write_text("all mine")
    bake(tmp_path, compress=True)
    assert "all mine" in [file.read_text() for file in (tmp_path / "godot").glob(f"{name}*")]


def test_line_ends_from_version_control_are_no_edit(tmp_path):
    bake(tmp_path)
    edit(tmp_path / "godot/portal_flipbook_3d.gdshader", "\n", "\n")
    assert not [w for w in bake(tmp_path, frames=6).result.warnings if "edited" in w]


def test_a_live_export_says_so_too(tmp_path):
    api.export_live("portal", tmp_path, engine="godot")
    edit(tmp_path / "godot/portal_3d.gd", "signal opened", "signal mine\nsignal opened")
    with pytest.warns(UserWarning, match="portal_3d.gd"):
        api.export_live("portal", tmp_path, engine="godot")


def test_a_released_export_keeps_its_files_nodes_and_parameters(tmp_path):
    shutil.unpack_archive(RELEASED, tmp_path)
    named = {
        ".gdshader": r"^uniform \w+ (\w+)",
        ".tscn": r'^\[node (name="\w+" type="\w+")',
        ".shader": r'(_\w+) \("',
        ".meta": r"^guid: (\w+)",
        ".js": r"^export (?:async )?\w+ (\w+)",
    }

    def names():
        files = (file for file in tmp_path.glob("*/*") if file.suffix in named)
        found = ((f, re.findall(named[f.suffix], f.read_text(), re.MULTILINE)) for f in files)
        return {(file.name, name) for file, each in found for name in each}

    before = names()
    bake(tmp_path)
    export("glowing_hole", tmp_path, engine=ENGINES, maps="distortion")
    assert len(before) > 250 and not before - names()
    assert (tmp_path / "godot/portal_3d.tscn").exists()
