"""Preset files, and the user's own presets."""

import json

import bpy
import numpy as np
import pytest

from support.animation import add_owner, drag_point, keys_of, track
from support.pixels import read_image
from support.studio import key, swirl
from swirl_addon import api
from swirl_addon.model import presets
from swirl_addon.model.registry import effects
from swirl_addon.scene.state import user_library

pytestmark = pytest.mark.usefixtures("scene")


@pytest.fixture(autouse=True)
def read_library(tmp_path, monkeypatch):
    (tmp_path / "user").mkdir()
    monkeypatch.setenv("BLENDER_USER_EXTENSIONS", str(tmp_path / "user"))
    assert tmp_path in user_library.folder().parents
    return user_library.folder()


def own_names():
    return [preset.label for preset in api.presets() if preset.id not in presets.all_built_in()]


def test_the_library_covers_every_effect_with_images():
    shipped = presets.all_built_in().values()
    assert {preset.effect.id for preset in shipped} == set(effects())
    pictures = [read_image(user_library.thumbnail_of(preset)) for preset in shipped]
    assert len({picture.tobytes() for picture in pictures}) == len(shipped) >= 16
    assert min(picture.std() for picture in pictures) > 0.03


@pytest.mark.parametrize(
    "content",
    [
        b'\xef\xbb\xbf{"values": {"arms": 5}}',
        b'{\r\n"format": 1.0,\r\n"effect": "portal",\r\n"values": {"arms": 5.0}\r\n}\r\n',
        '{"values": {"arms": 5}, "ramps": {}, "finish": {}}'.encode("utf-16"),
    ],
)
def test_a_bom_crlf_and_missing_keys_load(tmp_path, content):
    (tmp_path / "mine.json").write_bytes(content)
    assert bpy.ops.swirl.import_preset(filepath=str(tmp_path / "mine.json")) == {"FINISHED"}
    values = api.get_values(api.add_effect("mine"))
    assert (values["arms"], values["contrast"]) == (5, 2.5)


BAD_FILES = {
    '{"color": 1}': "Unknown preset key 'color'",
    '{"values": {"twsit": 1}}': "did you mean 'twist'",
    '{"ramps": {"size": []}}': "Unknown ramps key 'size'",
    '{"finish": {"glow": 1}}': "Unknown finish key 'glow'",
    '{"effect": "wormhole"}': "Unknown effect 'wormhole'",
    '{"values": {"twist": "1"}}': "twist must be a number",
    '{"values": {"twist": NaN}}': "twist must be from",
    '{"values": []}': "values must be an object",
    '{"label": 7}': "label must be text",
    '{"description": "\\ud800"}': "description must be text",
    '{"finish": {"bloom": -1}}': "bloom must be from",
    '{"ramps": {"radius": [[0, 0], [1]]}}': "point of the radius curve must be like",
    '{"ramps": {"radius": [[1, 0], [0, 1]]}}': "must be in order",
    '{"ramps": {"radius": [[0, 0, "sharp"], [1, 1]]}}': "Unknown handle 'sharp'",
    '{"ramps": {"progress": "half"}}': "progress must be a number",
    '{"format": 4, "novelty": 1}': "format 4 is newer",
    '{"format": "1"}': "format must be a number",
    "[]": "a preset must be an object",
    '{"label": ': "not valid JSON",
    "": "not valid JSON",
    "[" * 100_000: "not valid JSON",
    "{}" + " " * 2**20: "larger than 1 MB",
}


@pytest.mark.parametrize(("text", "cause"), BAD_FILES.items(), ids=range(len(BAD_FILES)))
def test_a_bad_file_is_named_with_its_cause_and_changes_nothing(
    tmp_path, read_library, text, cause
):
    (tmp_path / "good.json").write_text("{}")
    (tmp_path / "bad.json").write_text(text)
    with pytest.raises(api.SwirlError, match=rf"^\S*bad\.json: .*{cause}.*$"):
        api.import_preset(tmp_path / "good.json", tmp_path / "bad.json")
    assert not read_library.exists()


@pytest.mark.parametrize("preset", ["dark_vortex", "glowing_hole"])
def test_a_preset_keeps_values_and_ramps_through_export_and_import(scene, tmp_path, preset):
    owner, frames = add_owner(preset), range(1, 60)
    api.set_values(owner, strength=2.5, seed=7)
    key(owner, "progress", {1: 0.0, 25: 1.0}, "BEZIER")
    drag_point(owner, "radius", 2, (0.5, 1.7))
    api.set_ramp_wrap(owner, "ping_pong")
    bpy.ops.swirl.save_preset(name="Mine")
    bpy.ops.swirl.export_preset(preset="Mine", filepath=str(tmp_path / "shared"))
    bpy.ops.swirl.delete_preset(preset="Mine")
    assert own_names() == []
    (imported,) = api.import_preset(tmp_path / "shared.json")
    assert read_image(user_library.thumbnail_of(imported)).std() > 0.03
    copy = add_owner("Mine")
    for name, value in api.get_values(owner).items():
        assert api.get_values(copy)[name] == (value if name == "gradient" else pytest.approx(value))
    radii = track(owner, "radius", frames)
    assert track(copy, "radius", frames) == pytest.approx(radii, abs=0.01)
    baked = [imported.timeline().uniforms(frame, None)["radius"][0] for frame in frames]
    assert baked == pytest.approx(radii, abs=0.01)


def test_a_presets_ramp_keeps_its_seconds(scene):
    api.add_ramp(add_owner(), "open", 50, 74)
    api.save_preset(None, "Mine")
    scene.render.fps, scene.frame_start = 60, 101
    assert keys_of(add_owner("Mine"), "progress") == [(101, 0), (161, 1)]


@pytest.mark.parametrize("name", ["../../up", "/tmp/root", "C:\\a\\b", "CON", "..", "門 [ 1 ] 🌀"])
def test_a_name_never_becomes_a_path(tmp_path, read_library, name):
    saved = api.save_preset(add_owner(), name)
    api.rename_preset(name, f"{name}/again")
    files = [file for file in tmp_path.rglob("*") if file.is_file()]
    assert sorted(files) == [read_library / f"{saved.id}.jpg", read_library / f"{saved.id}.json"]
    assert saved.id.isidentifier() and saved.id.isascii()
    assert own_names() == [f"{name}/again"]


def test_no_preset_is_lost_to_another_of_its_name(tmp_path):
    owner = add_owner()
    api.save_preset(owner, "One")
    api.save_preset(owner, "Two")
    api.set_values(owner, arms=7)
    for act in (lambda: api.save_preset(owner, " one "), lambda: api.rename_preset("Two", "ONE")):
        with pytest.raises(api.SwirlError, match="already have a preset named 'One'"):
            act()
    api.import_preset(api.export_preset("One", tmp_path / "one.json"))
    api.save_preset(owner, "One", overwrite=True)
    assert own_names() == ["One", "One 2", "Two"]
    assert [api.find_preset(name).values["arms"] for name in own_names()] == [7, 3, 3]


@pytest.mark.parametrize(
    ("act", "message"),
    [
        (lambda: api.save_preset(None, "  "), "from 1 to 63 characters"),
        (lambda: api.save_preset(None, "a\nb"), "one line"),
        (lambda: api.delete_preset("portal"), "is built in"),
        (lambda: api.rename_preset("portal", "Door"), "is built in"),
        (lambda: api.import_preset("nowhere.json"), "nowhere.json: No such file"),
        (lambda: api.export_preset("portal", ""), "Choose a .json file"),
        (lambda: api.export_preset("portal", f"{__file__}/x.json"), "cannot be written"),
        (lambda: api.switch_preset(None, "black_hole"), "is no preset of Portal"),
    ],
)
def test_bad_requests(read_library, act, message):
    add_owner()
    with pytest.raises(api.SwirlError, match=message):
        act()
    assert not read_library.exists()


def test_a_damaged_file_hides_no_other_preset(read_library):
    api.save_preset(add_owner(), "Mine")
    (read_library / "damaged.json").write_text("{")
    assert own_names() == ["Mine"]
    assert "damaged.json: it is not valid JSON" in user_library.read_library().problems[0]


def test_switching_presets_keeps_the_animation():
    owner = add_owner()
    api.add_ramp(owner, "birth", 1, 21)
    before = track(owner, "strength_ramp", range(1, 22))
    bpy.ops.swirl.switch_preset(preset="dark_vortex")
    assert api.get_values(owner)["blend"] == "alpha"
    assert np.array_equal(track(owner, "strength_ramp", range(1, 22)), before)


def test_a_baked_close_follows_a_presets_own_curves():
    api.set_ramp_curve(add_owner(), "radius", [(0, 0), (0.5, 2), (1, 1)])
    api.add_ramp(None, "close", 1, 25)
    plan = api.plan_bake(api.save_preset(None, "Mine"), frames=5, ramp="close")
    radii = [cell["radius"][0] for cell in plan.cells]
    assert radii[::2] == pytest.approx([1, 2, 0])


def test_clips_open_and_close_along_a_presets_own_curves():
    api.set_ramp_curve(add_owner(), "radius", [(0, 0), (0.5, 2), (1, 1)])
    api.add_ramp(None, "close", 1, 25)
    plan = api.plan_bake(api.save_preset(None, "Mine"), frames=32, clips=True)
    radii = np.array([cell["radius"][0] for cell in plan.cells])
    assert (radii[0], radii[16], radii[-1]) == (0, 1, 0)
    assert min(radii[:16].max(), radii[16:].max()) > 1.9


def test_the_command_bakes_a_preset_file_with_its_ramp(tmp_path):
    api.add_ramp(add_owner(), "open", 1, 25)
    file = api.export_preset(api.save_preset(None, "Mine"), tmp_path / "my.json")
    done = swirl(
        "bake", file, "--out", tmp_path / "out", "--frames", 4, "--size", 32, "--backend", "cpu"
    )
    assert done.returncode == 0, done.stderr
    meta = json.loads((tmp_path / "out/my.json").read_text())["meta"]["swirl"]
    assert (meta["loop"], meta["fps"]) == (False, 3)
    sheet = read_image(tmp_path / "out/my.png")
    assert not sheet[:32, :32, 3].any()
    assert sheet[32:, 32:, 3].max() > 0.8
