"""What a bake leaves in each engine's folder. The engines themselves run it in tests/apps."""

import json
import re

import bpy
import numpy as np
import pytest

from support.engines import ODD_NAME, ODD_STEM, export
from support.flipbooks import listing
from support.pixels import cells, read_image
from swirl_addon import api
from swirl_addon.compiler.graph import Function
from swirl_addon.compiler.targets.numpy_kernel import evaluate
from swirl_addon.export.live import live
from swirl_addon.flipbook.settings import Engine
from swirl_addon.model.presets import built_in

ALL = ",".join(Engine)
EFFECT_PRESETS = {preset.effect: key for key, preset in built_in().items()}.values()


@pytest.fixture(scope="module")
def portal(tmp_path_factory):
    folder = tmp_path_factory.mktemp("engines") / "out"
    return export("portal", folder, engine=ALL, maps="motion,layers", name=ODD_NAME)


def fields(path):
    """The last value of each key in a .meta or .import file."""
    return dict(re.findall(r"^[ -]*([\w/]+)(?:: |=)(.*)$", path.read_text("utf-8"), re.MULTILINE))


def guids(folder):
    return {path.stem: fields(path)["guid"] for path in folder.glob("*.meta")}


def live_uniforms(plan, time=0.0, **parameters):
    """The uniforms that a live shader works out, with its object in the middle of the screen."""
    shading = live(plan)
    given = {parameter.key: parameter.default for parameter in shading.parameters}
    given |= {"fx_time": (time,), "fx_origin": (0.5, 0.5, 1.0), "fx_screen_size": plan.grid.cell}
    given |= {"fx_focal": (1,), "fx_pole": (0, 1, 0), "fx_meridian": (1, 0, 0), "fx_nearness": (1,)}
    given |= {"fx_slope": (0, 0, 0), **{key: (value,) for key, value in parameters.items()}}
    state = {k[2:]: node for k, node in shading.state.items() if k[2:] in plan.effect.uniforms}
    return dict(zip(state, evaluate(Function("", (), state), given), strict=True))


def test_every_engine_gets_the_bakes_own_files_and_the_license(portal):
    for folder in (portal.folder(engine) for engine in Engine):
        for sheet in portal.plan.maps.values():
            file = sheet.file(ODD_STEM)
            assert (folder / file).read_bytes() == (folder.parent / file).read_bytes()
        assert (folder / "SwirlFX_LICENSE.txt").read_text().startswith("MIT License")


def test_an_odd_name_stays_text_and_in_its_folder(portal):
    out = portal.result.sheet.parent
    assert [path.name for path in out.parent.iterdir()] == ["out"]
    assert {path.name for path in out.rglob("*") if path.is_dir()} == set(Engine)
    for pattern in ("godot/*.gdshader", "unreal/*.hlsl", "web/*.js"):
        texts = [path.read_text("utf-8") for path in out.glob(pattern)]
        assert texts and not any("渦" in text or "`x`" in text for text in texts)
    shader = (out / f"unity/{ODD_STEM}_live.shader").read_text("utf-8")
    assert re.findall(".*渦.*", shader) == [f'Shader "Swirl FX/{ODD_STEM}/Live"']
    quoted = fields(out / f"unity/{ODD_STEM}_live.mat")["m_Name"]
    assert re.fullmatch(r'"([ !#-\[\]-~]|\\x\w\w|\\u\w{4}|\\U\w{8})*"', quoted)
    assert quoted[1:-1].encode().decode("unicode_escape") == f"{ODD_STEM}_live"
    sprites = json.loads((out / f"unreal/{ODD_STEM}.paper2dsprites").read_text("utf-8"))
    assert sprites["meta"]["image"] == f"{ODD_STEM}.png"


def test_unity_imports_color_as_color_and_data_as_data(portal):
    color, motion, noise = (
        fields(portal.folder("unity") / f"{ODD_STEM}{suffix}.png.meta")
        for suffix in ("", "_motion", "_noise")
    )
    keys = "sRGBTexture", "alphaIsTransparency", "nPOTScale", "wrapU", "textureCompression"
    assert ["".join(meta[key] for key in keys) for meta in (color, motion, noise)] == [
        "11012",
        "00010",
        "00000",
    ]


def test_unity_keeps_a_wide_premultiplied_sheet_as_it_is(tmp_path):
    baked = export("portal", tmp_path, engine="unity", size=(600, 4), columns=4, padding=0)
    meta = fields(baked.folder("unity") / "portal.png.meta")
    assert (meta["maxTextureSize"], meta["alphaIsTransparency"]) == ("4096", "0")


def test_each_unity_material_fills_its_shaders_properties(portal):
    folder = portal.folder("unity")
    known = guids(folder)
    assert (
        len(set(known.values()))
        == len(known)
        == len([p for p in folder.iterdir() if p.suffix not in (".meta", ".record")])
    )
    for kind in ("flipbook", "layers", "live", "particles"):
        material, shader = (
            (folder / f"{ODD_STEM}_{kind}.{suffix}").read_text("utf-8")
            for suffix in ("mat", "shader")
        )
        first, *textures = re.findall(r"guid: (\w+)", material)
        assert first == known[f"{ODD_STEM}_{kind}.shader"]
        assert textures and set(textures) <= {g for n, g in known.items() if n.endswith(".png")}
        properties = set(re.findall(r'(_\w+) \("', shader))
        assert set(re.findall(r"- (_\w+):", material)) == properties
        buffer = shader.partition("(UnityPerMaterial)")[2].partition("CBUFFER_END")[0]
        assert set(re.findall(r"(_\w+);", buffer)) == {p for p in properties if p[-3:] != "Tex"}


def test_references_from_a_project_survive_another_bake(tmp_path):
    first = export("portal", tmp_path / "a", engine="unity,godot")
    elsewhere = export("portal", tmp_path / "b", engine="unity", frames=2)
    before = guids(first.folder("unity"))
    assert guids(elsewhere.folder("unity")) == before
    # As the engines would, had they chosen their own.
    meta = first.folder("unity") / "portal.png.meta"
    meta.write_text(meta.read_text().replace(before["portal.png"], "ab" * 16), newline="\r\n")
    settings = first.folder("godot") / "portal.png.import"
    settings.write_text('[remap]\n\nuid="uid://c4x7"\n', newline="\r\n")
    export("portal", tmp_path / "a", engine="unity,godot", frames=6)
    assert guids(first.folder("unity")) == before | {"portal.png": "ab" * 16}
    assert "ab" * 16 in (first.folder("unity") / "portal_flipbook.mat").read_text()
    assert fields(settings)["uid"] == '"uid://c4x7"'


def test_another_bake_removes_only_its_own_outdated_files(tmp_path):
    export("portal", tmp_path / "a", engine=ALL, maps="layers")
    for folder in ("a", "b"):
        export("swirl", tmp_path / folder, engine="godot", name="portal_2")
        (tmp_path / folder / "godot/portal_mine.tscn").write_text("mine")
        export("portal", tmp_path / folder, engine=ALL)
    for engine in Engine:
        assert set(listing(tmp_path / "a" / engine)) == set(listing(tmp_path / "b" / engine))
    assert (tmp_path / "a/godot/portal_mine.tscn").exists()
    assert (tmp_path / "a/godot/portal_2_live_3d.tscn").exists()


def test_a_loop_ends_as_godots_clock_starts_again(tmp_path):
    export("portal", tmp_path, engine="godot", duration=1.3, size=8)
    for kind in ("flipbook", "live"):
        text = (tmp_path / f"godot/portal_{kind}_3d.gdshader").read_text()
        loops = 3600 * float(re.search(r"TIME \* ([\d.]+)", text)[1]) / 1.3
        assert loops == pytest.approx(2769, abs=0.002)


def test_paper2d_gets_a_run_of_sprites_for_each_clip(tmp_path):
    baked = export("portal", tmp_path, engine="unreal", frames=8, clips=True, size=16)
    sprites = json.loads((baked.folder("unreal") / "portal.paper2dsprites").read_text())
    clips = [name.split("_")[1] for name in sprites["frames"]]
    assert clips == ["open"] * 2 + ["loop"] * 4 + ["close"] * 2
    assert list(sprites["frames"].values()) == list(baked.result.sidecar["frames"].values())
    assert sprites["meta"]["app"] and sprites["meta"]["target"] == "paper2d"
    notes = (baked.folder("unreal") / "portal_import.txt").read_text()
    assert "4 x 2 cells, 8 frames at 2 frames a second" in notes
    assert "loop: Time 1 to 3, looping" in notes


def test_the_web_atlas_is_converted_only_when_browsers_need_it(portal, tmp_path):
    atlas = cells(portal.result, portal.folder("web") / f"{ODD_STEM}_atlas.png")
    assert np.abs(atlas[..., :3] * atlas[..., 3:] - portal.over()).max() < 1.5 / 255
    alone = export("portal", tmp_path, engine="web")
    assert json.loads((alone.folder("web") / "portal.json").read_text())["meta"]["image"] == (
        "portal.png"
    )
    assert not list(alone.folder("web").glob("*_atlas.png"))


def test_the_live_noise_is_the_effects_own(portal):
    texture = portal.plan.effect.texture("noise")
    written = read_image(portal.folder("godot") / f"{ODD_STEM}_noise.png")
    expected = texture.pixels(portal.plan.values)
    np.testing.assert_allclose(written[::-1], expected, atol=1e-6)


@pytest.mark.parametrize("loop", [True, False])
@pytest.mark.parametrize("preset", EFFECT_PRESETS)
def test_a_live_shader_keeps_blenders_time(preset, loop):
    values = {"time_scale": 1.7, "phase": 0.4}
    plan = api.plan_bake(preset, frames=5, size=16, loop=loop, values=values)
    timeline = plan.timeline
    for frame in (1.0, 30.0, 200.0):
        expected = timeline.uniforms(frame, plan.loop_length)
        found = live_uniforms(plan, (frame - 1) / timeline.fps)
        for key in found.keys() & {*plan.effect.by_key, *(k for k in found if "phase" in k)}:
            assert found[key] == pytest.approx(expected[key], abs=1e-4), key


@pytest.mark.parametrize("ramp", ["open", "close", "open_close", "birth", "pulse"])
def test_a_live_shader_follows_the_ramp(ramp):
    plan = api.plan_bake("portal", frames=9, size=16, ramp=ramp, values={"strength": 2.0})
    for index, cell in enumerate(plan.cells[:-1:2]):
        by_hand = live_uniforms(plan, auto_play=0.0, progress=index / 4)
        playing = live_uniforms(plan, plan.duration * (1.00001 + index / 4))
        for key in ("strength", "radius"):
            assert by_hand[key] == pytest.approx(cell[key], abs=0.01)
            assert playing[key] == pytest.approx(cell[key], abs=0.01)
    assert live_uniforms(plan, auto_play=0.0)["radius"] == pytest.approx((1.0,), abs=0.01)


def test_a_live_shader_follows_a_scenes_keys_between_the_frames_baked(scene):
    bpy.ops.swirl.add_effect(preset="portal")
    bpy.ops.swirl.add_ramp(shape="open_close", frame_start=10, frame_end=106)
    plan, finer = (api.plan_bake(frames=n, size=16, engine="godot") for n in (4, 190))
    for index, cell in list(enumerate(finer.cells))[1::12]:
        found = live_uniforms(plan, auto_play=0.0, progress=index / 189)
        assert found["radius"] == pytest.approx(cell["radius"], abs=0.015)


def test_progress_opens_an_effect_that_has_no_keys_and_ranges_hold():
    plan = api.plan_bake("portal", frames=1, size=16)
    assert live_uniforms(plan, progress=0.0)["radius"] == (0.0,)
    assert live_uniforms(plan)["radius"] == pytest.approx((1.0,), abs=1e-5)
    wild = live_uniforms(plan, arms=2.6, contrast=-4.0)
    assert (wild["arms"], wild["contrast"]) == ((3.0,), (0.5,))


def test_a_live_shader_leaves_out_what_needs_blenders_camera():
    shading = live(api.plan_bake("schwarzschild", frames=1, size=16))
    assert [image.key for image in shading.images] == ["noise"]
    assert not [p.key for p in shading.parameters if p.key.startswith(("view_", "sky_"))]


@pytest.mark.parametrize("preset", ["spark_ring", "rift", "rune_circle"])
def test_the_layers_player_brings_the_textures_that_the_effect_reads(tmp_path, preset):
    baked = export(
        preset, tmp_path, frames=2, size=16, maps="layers,gradient", engine="godot,unity,unreal,web"
    )
    read = re.findall(
        r'path="\./(.*?\.png)"', (tmp_path / f"godot/{preset}_layers_3d.tscn").read_text()
    )
    assert f"{preset}_gradient_strip.png" in read
    assert all((baked.folder("godot") / file).is_file() for file in read)


def test_a_live_shader_keeps_what_follows_from_its_effects_options():
    values = {"destination": "image", "loop": True, "use_repeat": True}
    constants = dict(live(api.plan_bake("portal", values=values)).program.constants)
    assert constants["FX_LEADS_SOMEWHERE"] == constants["FX_REPEATS"] == 1
