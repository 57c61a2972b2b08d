"""Baking from Blender: the operators, the saved settings and the preview plane."""

import json

import bpy
import numpy as np
import pytest

from support.flipbooks import frames_of, listing
from support.pixels import psnr, read_image, to_linear
from support.studio import key, render, set_up_render
from swirl_addon import api, compat
from swirl_addon.flipbook.report import estimate
from swirl_addon.flipbook.settings import Settings
from swirl_addon.scene.state.bake_settings import saved_options
from swirl_addon.scene.state.owner import owner_of, require_effect


def added(preset="portal", **saved):
    obj = api.add_effect(preset)
    for name, value in ({"frames": 4, "size": (32, 32)} | saved).items():
        setattr(owner_of(obj).swirl_bake, name, value)
    return obj


def settings_in(file):
    return json.loads(file.read_text())["meta"]["swirl"]["settings"]


def test_the_operator_blocks_for_a_script_whose_arguments_win(scene, tmp_path):
    added(alpha="additive")
    done = bpy.ops.swirl.bake_flipbook(directory=str(tmp_path), frames=6, size=20, maps={"motion"})
    assert done == {"FINISHED"}
    assert read_image(tmp_path / "Portal_motion.png").shape[:2] == (40, 60)
    assert settings_in(tmp_path / "Portal.json")["alpha"] == "additive"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"frames": 0}, "frames must be"),
        ({"size": 99999}, "16384"),
        ({"directory": "//x"}, "saved"),
    ],
)
def test_the_operator_reports_bad_input(scene, tmp_path, arguments, cause):
    added()
    with pytest.raises(RuntimeError, match=cause) as refusal:
        bpy.ops.swirl.bake_flipbook(**{"directory": str(tmp_path)} | arguments)
    assert "Traceback" not in str(refusal.value)
    assert not listing(tmp_path)


def test_settings_are_saved_with_the_effect_so_that_baking_again_is_one_call(scene, tmp_path):
    added(directory="//sheets", stem="gate", maps={"layers"}, clips=True, frames=8, playback="LOOP")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.swirl.bake_flipbook()
    wanted = {"maps": ["color", "layers"], "clips": True, "size": [32, 32]}
    assert settings_in(tmp_path / "sheets/gate.json").items() >= wanted.items()


@pytest.mark.parametrize(
    ("quality", "side", "megabytes"),
    [("phone", 1024, 1), ("desktop", 2048, 16), ("hero", 4096, 64)],
)
def test_a_quality_sets_the_sheet_and_the_forecast_gives_its_memory(
    scene, quality, side, megabytes
):
    owner = owner_of(added(quality=quality))

    def ahead():
        settings = Settings().updated(saved_options(owner))
        return estimate(settings, require_effect(owner), api.get_values(owner), False)

    assert owner.swirl_bake.quality == quality
    assert (ahead().grid.size, ahead().video_bytes) == (
        (side, side),
        round(megabytes * 2**20 * 4 / 3),
    )
    assert ahead().warnings == []
    owner.swirl_bake.maps, owner.swirl_bake.data_scale = {"motion"}, 0.5
    exact_vectors = (side // 2) ** 2 * 4
    assert ahead().video_bytes == pytest.approx(4 / 3 * megabytes * 2**20 + exact_vectors)


def test_the_forecast_warns_of_what_engines_cannot_load():
    portal = api.presets()[0]

    def warnings(**options):
        return " ".join(
            estimate(Settings().updated(options), portal.effect, portal.values, False).warnings
        )

    assert "past 4096" in warnings(size=513)
    assert "powers of two" in warnings(size=100, engine="unreal")
    assert "power of two" in warnings(size=100, engine="unity", compress=True)
    assert warnings(size=100, engine="godot", compress=True) == ""
    assert "at most 128" in warnings(size=4, frames=256, columns=256, engine="godot")
    assert "without the bloom" in warnings(maps="layers", bloom=1)
    assert warnings(engine="godot,unity,unreal,web") == ""


def test_bake_all_does_every_effect_with_its_own_settings(scene, tmp_path):
    added(frames=2, directory=str(tmp_path / "own"))
    added("black_hole", maps={"distortion"})
    scene.collection.objects.link(added("swirl").copy())
    assert bpy.ops.swirl.bake_all(directory=str(tmp_path)) == {"FINISHED"}
    stems = {name.removesuffix(".png") for name in listing(tmp_path) if name.endswith(".png")}
    assert stems == {"own/Portal", "Black Hole", "Black Hole_distortion", "Swirl"}
    assert settings_in(tmp_path / "own/Portal.json")["frames"] == 2


@pytest.mark.parametrize(
    ("saved", "cause"), [({"stem": "portal"}, "Name of its own"), ({"clips": True}, "Swirl: Clips")]
)
def test_bake_all_checks_every_effect_before_it_writes_any(scene, tmp_path, saved, cause):
    added()
    added("swirl", **saved)
    with pytest.raises(RuntimeError, match=cause):
        bpy.ops.swirl.bake_all(directory=str(tmp_path))
    assert not listing(tmp_path)


def state_of(scene, obj):
    owner = owner_of(obj)
    keys = [[tuple(p.co) for p in curve.keyframe_points] for curve in compat.action_curves(owner)]
    blocks = [
        sorted(getattr(bpy.data, kind).keys())
        for kind in ("objects", "images", "scenes", "cameras", "materials", "node_groups")
    ]
    output = scene.render
    shot = (output.engine, output.resolution_x, output.filepath, scene.camera, obj.hide_render)
    return api.get_values(obj), keys, blocks, shot, scene.frame_current, scene.frame_subframe


def test_the_scene_is_the_same_after_success_error_and_cancel(scene, tmp_path):
    swirl = added("swirl")
    set_up_render()
    key(swirl.active_material, "radius", {1: 0.2, 20: 0.5})
    swirl.active_material.driver_add('["strength"]').driver.expression = "frame / 10"
    scene.frame_set(7, subframe=0.25)
    api.set_values(swirl)
    before = state_of(scene, swirl)
    options = {"frames": 4, "size": 32, "maps": "motion", "backdrop": "camera"}
    api.bake_flipbook(swirl, tmp_path, values={"speed": 2}, **options)
    assert state_of(scene, swirl) == before
    with pytest.raises(api.SwirlError):
        api.bake_flipbook(swirl, tmp_path, image=tmp_path / "missing.png", **options)
    assert state_of(scene, swirl) == before
    steps = api.start_bake(swirl, tmp_path, **options)
    for _ in range(3):
        next(steps)
    steps.close()
    assert state_of(scene, swirl) == before


def test_a_bake_under_way_outlives_its_effect(scene, tmp_path):
    portal = added()
    api.add_ramp(portal)
    steps = api.start_bake(portal, tmp_path, frames=4, size=32, maps="layers", engine="godot")
    next(steps)
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    assert list(steps)[-1] == pytest.approx(1)
    assert read_image(tmp_path / "Portal.png")[..., :3].max() > 0.5


@pytest.mark.parametrize("alpha", ["straight", "premultiplied", "additive"])
def test_the_preview_plane_plays_the_written_file(scene, tmp_path, alpha):
    options = {"frames": 6, "size": 48, "duration": 1, "alpha": alpha}
    result = api.bake_flipbook("portal", tmp_path, **options)
    frames = frames_of(result)
    light = to_linear(frames[..., :3]) * (frames[..., 3:] if alpha == "straight" else 1)
    plane = api.preview_flipbook(result.files[-1])
    assert plane.hide_render
    plane.hide_render = False
    set_up_render(size=(48, 48))
    for frame, cell in ((1, 0), (5, 1), (20, 4), (29, 1), (0, 5)):
        assert psnr(render(frame)[..., :3], light[cell]) > 45


def test_the_preview_stands_beside_the_effect_and_follows_a_new_bake(scene, tmp_path):
    portal = added(directory=str(tmp_path))
    with pytest.raises(RuntimeError, match="bake it first"):
        bpy.ops.swirl.preview_flipbook()
    bpy.ops.swirl.bake_flipbook()
    for _ in range(2):
        bpy.ops.swirl.preview_flipbook()
    (plane,) = (obj for obj in scene.objects if portal not in (obj, obj.parent))
    assert bpy.context.active_object == portal
    assert np.allclose(plane.location, (1.1 * 2.24, 0, 0), atol=1e-4)
    mine = plane.active_material.node_tree.nodes.new("ShaderNodeRGB").name
    bpy.ops.swirl.bake_flipbook(size=48, height=24)
    assert mine in plane.active_material.node_tree.nodes
    assert [tuple(i.size) for i in bpy.data.images if i.name.startswith("Portal")] == [(96, 48)]
    assert plane.scale.x == 2


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[]", "not the JSON"),
        ("{", "not the JSON"),
        ('{"meta": {"swirl": {"format": 9}}}', "newer"),
    ],
)
def test_the_preview_refuses_other_files(scene, tmp_path, text, cause):
    (tmp_path / "other.json").write_text(text)
    with pytest.raises(api.SwirlError, match=cause):
        api.preview_flipbook(tmp_path / "other.json")
    assert not scene.objects
