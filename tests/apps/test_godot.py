"""Baked folders, imported and drawn by Godot itself."""

from functools import cache
from itertools import product
from types import SimpleNamespace

import numpy as np
import pytest

from support.engines import (
    ODD_NAME,
    ODD_STEM,
    every_live_shader,
    export,
    scenery,
    scenery_file,
    truth_options,
)
from support.godot import RENDERERS, Project, Shot
from support.pixels import psnr
from support.stage import uv_picture
from support.tables import PORTAL_VARIANTS
from swirl_addon import api
from swirl_addon.export.godot import gdshader
from swirl_addon.export.godot.gdshader import Space
from swirl_addon.model.presets import built_in

SPACES = ("2d", "3d")
WIDE, SQUARE = (320, 256), (128, 128)
STORED = {
    "straight": {"alpha": "straight"},
    "additive": {"alpha": "additive"},
    "srgb": {"alpha": "straight", "blend_space": "srgb"},
    "tga": {"format": "tga"},
    "exr": {"format": "exr", "exposure": -2.0},
}
DESTINATIONS = ("image", "panorama")
HOLE = {"radius": 0.5, "strength": 2.0, "use_gradual": False}


def held(frame):
    return {"auto_play": False, "frame": frame}


def bake_all(root, presets):
    def baked(name, preset, **options):
        return export(preset, root / name, name=name, engine="godot", **options)

    sized = {"size": 256, "duration": 2.0, "padding": 0}
    bent = {"size": SQUARE, "padding": 0, "values": HOLE, "tonemap": "none"}
    found = {
        "portal": baked("portal", "classic_portal", frames=32, maps="motion,layers", **sized),
        "true": export("classic_portal", root / "true", frames=64, alpha="premultiplied", **sized),
        "hole": baked("hole", "glowing_hole", **bent),
        "hole16": baked("hole16", "glowing_hole", data_depth="16", **bent),
        "bent": export(
            "glowing_hole", root / "bent", **bent | truth_options("glowing_hole", root, SQUARE)
        ),
        "gradual": baked(
            "gradual", "glowing_hole", frames=3, **bent | {"values": HOLE | {"use_gradual": True}}
        ),
        "gray": baked("gray", "spark_ring", size=128, maps="gradient"),
        "small": baked("small", "classic_portal", budget=1, **sized),
        "small_true": export(
            "classic_portal",
            root / "small_true",
            frames=32,
            alpha="premultiplied",
            **sized | {"size": 192},
        ),
        "pixels": baked("pixels", "spark_ring", size=32, palette_size=5),
        "clips": baked("clips", "classic_portal", frames=12, clips=True, duration=1.5),
        "ramp": baked("ramp", "classic_portal", frames=5, ramp="open_close", size=128, padding=0),
        "odd": export(
            "classic_portal",
            root / "odd",
            name=ODD_NAME,
            engine="godot",
            **truth_options("classic_portal", root, SQUARE),
        ),
    }
    found |= {key: baked(key, "dark_vortex", **options) for key, options in STORED.items()}
    for key in presets:
        preset, options = built_in()[key], truth_options(key, root, WIDE)
        if preset.values.get("coloring", "colors") != "colors":
            # A gradient magnifies what mips blur, so these are drawn too large to need any.
            options |= {"size": 1024, "samples": 1, "backend": "gpu"}
        if key == "warp_tunnel":
            # Even then, its fine veins are thinner than a pixel.
            options["values"]["use_detail"] = False
        found[f"live_{key}"] = baked(f"live_{key}", key, frames=3, **options)
    for index, variant in enumerate(PORTAL_VARIANTS):
        options = truth_options("classic_portal", root, WIDE) | {"values": variant, "ramp": "open"}
        found[f"variant{index}"] = baked(f"variant{index}", "classic_portal", frames=3, **options)
    for kind in DESTINATIONS:
        portal = api.add_effect("classic_portal")
        api.set_destination(portal, scenery_file(root, *WIDE), kind)
        options = truth_options("classic_portal", root, WIDE)
        found[f"through_{kind}"] = baked(f"through_{kind}", portal, frames=3, **options)
    return found


def plan_shots(bakes, folders, renderer):
    shots = {}

    def shoot(key, bake, scene, size=None, **options):
        plan = bakes[bake].plan
        path = f"{folders[bake]}/{plan.name}_{scene}.tscn"
        shots[key] = Shot(path, size or plan.grid.cell, **options)

    for frame in range(32):
        shoot(("sprite", frame), "portal", "sprite_2d", frame=frame)
    shoot("faded", "portal", "flipbook_2d", parameters=held(0), opacity=0.5)
    shoot("faded sprite", "portal", "sprite_2d", opacity=0.5)
    shoot("odd", "odd", "sprite_2d", frame=2)
    shoot("odd live", "odd", "live_2d", parameters=bakes["odd"].paused_at(2))
    shoot("open", "clips", "sprite_2d", frame=1)
    shoot("after open", "clips", "sprite_2d", frame=1, finish=True)
    shoot("close", "clips", "sprite_2d", frame=1, animation="close", finish=True)
    for key in STORED:
        shoot(("stored", key), key, "sprite_2d", frame=1)
        shoot(("stored flipbook", key), key, "flipbook_2d", parameters=held(1))
    behind = {"background": scenery(*SQUARE)}
    shoot("16 bits", "hole16", "distortion_2d", parameters=held(1), **behind)
    shoot("turned", "hole", "distortion_2d", parameters=held(1), turn=np.pi / 2, **behind)
    live = {"parameters": bakes["bent"].paused_at(1), **behind}
    for space in (*SPACES, "hdr"):
        kind, extra = ("2d", {"hdr_2d": True}) if space == "hdr" else (space, {})
        for frame in (2, 5.5, 31.5):
            for scene in ("flipbook", "layers"):
                options = {"parameters": held(frame), **extra}
                shoot((scene, space, frame), "portal", f"{scene}_{kind}", **options)
        paused = {"parameters": bakes["true"].paused_at(11), **extra}
        shoot(("live", space), "portal", f"live_{kind}", **paused)
        shoot(("gray", space), "portal", f"live_{kind}", background=0.4, **paused)
    for space in SPACES:
        shoot(("bend", space), "hole", f"distortion_{space}", parameters=held(1), **behind)
        shoot(("lens", space), "hole", f"live_{space}", **live)
        shoot(("moved", space), "hole", f"live_{space}", at=(0.25, 0.75), **live)
        shoot(("clips", space), "clips", f"flipbook_{space}", advance=(0, 0.75, 0, 0.5))
        paused = bakes["ramp"].paused_at(1)
        shoot(("ramp", space), "ramp", f"live_{space}", advance=(0, 0.5), parameters=paused)
        tinted = {"background": 1.0, "parameters": bakes["live_ink_whirl"].paused_at(1)}
        shoot(("multiply", space), "live_ink_whirl", f"live_{space}", **tinted)
    for scene in ("flipbook_2d", "flipbook_3d"):
        shoot(("gray", scene), "gray", scene, parameters=held(1))
    shoot(("gray", "sprite_2d"), "gray", "sprite_2d", frame=1)
    shoot("gray glowing", "gray", "flipbook_2d", parameters=held(1) | {"intensity": 8.0})
    shoot("pixels", "pixels", "flipbook_2d", (128, 128), parameters=held(1.5), scale=4.0)
    for frame in range(0, 16, 3):
        shoot(("small", frame), "small", "flipbook_2d", parameters=held(frame + 0.5))
    shoot("hidden", "hole", "live_3d", obstacle=True, **live)
    unlit = {
        "parameters": live["parameters"] | {"glow": 0.0},
        "background": uv_picture(SQUARE)[..., :3],
    }
    for key, space in product(("hole", "gradual"), SPACES):
        shoot(("depth", key, space), key, f"live_{space}", **unlit)
    shoot("gradual hidden", "gradual", "live_3d", obstacle=True, **live)
    shoot("behind", "hole", "live_3d", toward=5.0, **live)
    if renderer == "gl_compatibility":  # which compiles fastest without a GPU
        for key in (key for key in built_in() if f"live_{key}" in bakes):
            baked = bakes[f"live_{key}"]
            source = (baked.folder("godot") / f"live_{key}_live_2d.gdshader").read_text()
            paused = baked.paused_at(1) if "float time_scale" in source else {}
            paused |= {"auto_play": False, "progress": 0.5} if "bool auto_play" in source else {}
            options = {"parameters": paused, "background": baked.live_background}
            if baked.plan.values.get("size_unit") == "world":  # where a meter is 100 px
                options["scale"] = baked.plan.cells[0]["view_scale"][0] * WIDE[1] / 100
            shoot(("preset", key), f"live_{key}", "live_2d", **options)
        for name in (f"through_{kind}" for kind in DESTINATIONS):
            shoot(name, name, "live_2d", parameters=bakes[name].paused_at(1))
        for index in range(len(PORTAL_VARIANTS)):
            name = f"variant{index}"
            half_open = {"parameters": bakes[name].paused_at(1), "advance": (0, 1.0)}
            shoot(name, name, "live_2d", **half_open)
    return shots


@pytest.fixture(scope="module")
def game(request, tmp_path_factory):
    root = tmp_path_factory.mktemp("godot")
    to_run = (i for i in request.session.items if i.originalname == "test_every_preset_runs_live")
    presets = {"ink_whirl", *(item.callspec.params["preset"] for item in to_run)}
    bakes, project = bake_all(root, sorted(presets)), Project(root / "game")
    exported = {key: bake for key, bake in bakes.items() if bake.plan.settings.engine}
    folders = {key: project.add(b.folder("godot"), f"art/é {key}") for key, b in exported.items()}

    @cache
    def drawn(renderer):
        shots = plan_shots(bakes, folders, renderer)
        pictures = project.draw(list(shots.values()), renderer)
        return dict(zip(shots, pictures, strict=True))

    return SimpleNamespace(drawn=drawn, project=project, **bakes)


@pytest.fixture(params=RENDERERS)
def drawn(request, game):
    return game.drawn(request.param)


def test_each_sprite_frame_matches_the_sheet(game, drawn):
    for frame, expected in enumerate(game.portal.over()):
        assert np.abs(drawn["sprite", frame] - expected).max() <= 2 / 255


@pytest.mark.parametrize("stored", STORED)
def test_every_way_to_store_a_sheet_draws_the_same(game, drawn, stored):
    expected = getattr(game, stored).over()[1]
    assert expected.max() > 0.3
    assert psnr(drawn["stored", stored], expected) > 50
    assert psnr(drawn["stored flipbook", stored], expected) > 50


@pytest.mark.parametrize("space", [*SPACES, "hdr"])
@pytest.mark.parametrize(("scene", "least"), [("flipbook", 35), ("layers", 42)])
def test_blended_frames_match_blenders_image(game, drawn, space, scene, least):
    true, sheet = game.true.over(), game.portal.over()
    for frame in (2, 5.5, 31.5):
        assert psnr(drawn[scene, space, frame], true[int(2 * frame)]) > least
    cross_fade = psnr((sheet[5] + sheet[6]) / 2, true[11])
    assert psnr(drawn[scene, space, 5.5], true[11]) > cross_fade + 4


@pytest.mark.parametrize("space", [*SPACES, "hdr"])
def test_the_live_shader_matches_blenders_image(game, drawn, space):
    assert psnr(drawn["live", space], game.true.over()[11]) > 40
    assert psnr(drawn["live", space], game.true.over()[13]) < 30


@pytest.mark.parametrize("space", [*SPACES, "hdr"])
def test_glow_over_gray_is_near_to_linear_blending(game, drawn, space):
    expected, black = game.true.over(0.4)[11], game.true.over()[11]
    assert psnr(drawn["gray", space], expected) > psnr(np.minimum(black + 0.4, 1), expected) + 6


@pytest.mark.parametrize("preset", built_in())
def test_every_preset_runs_live(game, preset):
    picture, baked = game.drawn("gl_compatibility")["preset", preset], vars(game)[f"live_{preset}"]
    expected = baked.over(baked.live_background)[1]
    # A live shader reads its noise through mips where a bake takes four samples, so detail a pixel
    # wide differs: by up to 2% on the finest spirals. Averaged over 4 × 4 pixels, 1% is left.
    # These three are made of bright streaks that are thinner than a pixel, and differ more.
    slack = 5 if preset in ("burst_gate", "hex_tunnel", "toon_portal") else 0
    assert psnr(picture, expected) > 34 - slack
    blocks = (each.reshape(-1, 4, len(each[0]) // 4, 4, 3) for each in (picture, expected))
    assert psnr(*(each.mean((1, 3)) for each in blocks)) > 40 - slack


@pytest.mark.parametrize("space", SPACES)
def test_the_distortion_bends_the_right_way(game, drawn, space):
    expected = game.bent.over()[1]
    assert psnr(drawn["bend", space], expected) > 30
    assert psnr(drawn["lens", space], expected) > 35
    assert psnr(game.hole.over(scenery(*SQUARE))[1], expected) < 25


def test_a_turned_distortion_bends_as_before(game, drawn):
    outside_the_glow = game.hole.over()[1].max(axis=2) == 0
    outside_the_glow &= np.rot90(outside_the_glow)
    assert psnr(drawn["turned"][outside_the_glow], drawn["bend", "2d"][outside_the_glow]) > 40


def test_16_bit_maps_keep_their_precision(game, drawn):
    clear = game.hole.over()[1].max(axis=2) == 0
    expected = game.bent.over()[1][clear]
    assert psnr(drawn["16 bits"][clear], expected) > psnr(drawn["bend", "2d"][clear], expected)


@pytest.mark.parametrize("space", SPACES)
def test_a_screen_effect_follows_its_node(drawn, space):
    rows, columns = np.nonzero(drawn["moved", space].max(axis=2) < 0.02)
    assert (rows.mean(), columns.mean()) == pytest.approx((31.5, 31.5), abs=0.5)


def test_a_screen_effect_stays_behind_what_is_nearer_and_off_behind_the_camera(drawn):
    assert min(drawn[key][:, :62].min() for key in ("hidden", "gradual hidden")) > 0.98
    assert drawn["hidden"][64, 68].max() < 0.02
    assert psnr(drawn["behind"], scenery(*SQUARE)) > 45


@pytest.mark.parametrize("space", SPACES)
def test_scenes_play_their_animation(game, drawn, space):
    assert psnr(drawn["clips", space], game.clips.over()[5]) > 38
    assert psnr(drawn["ramp", space], game.ramp.over()[1]) > 35


def test_a_sprite_opens_then_loops_and_closes_on_request(game, drawn):
    frames = game.clips.over()
    for key, frame in (("open", 1), ("after open", 4), ("close", 10)):
        assert psnr(drawn[key], frames[frame]) > 50


@pytest.mark.parametrize("space", SPACES)
def test_multiply_tints_what_is_behind(game, drawn, space):
    assert psnr(drawn["multiply", space], game.live_ink_whirl.over(1.0)[1]) > 35


def test_modulate_fades_the_glow(game, drawn):
    for key in ("faded", "faded sprite"):
        assert psnr(drawn[key], game.portal.over()[0] / 2) > 45


def test_an_odd_name_stays_text(game, drawn):
    assert game.odd.plan.name == ODD_STEM
    assert psnr(drawn["odd"], game.odd.over()[2]) > 50
    assert psnr(drawn["odd live"], game.odd.over()[2]) > 40


def test_every_option_compiles(tmp_path):
    project = Project(tmp_path)
    sources = {
        name: gdshader.source(shading, Space.SPATIAL) for name, shading in every_live_shader()
    }
    project.check_shaders(sources)
    with pytest.raises(AssertionError, match="did not compile"):
        project.check_shaders({"broken": sources["portal"].replace("u.twist", "u.twine", 1)})


@pytest.mark.parametrize("index", range(len(PORTAL_VARIANTS)))
def test_each_outline_and_opening_runs_live(game, index):
    expected = vars(game)[f"variant{index}"].over()[1]
    assert expected.max() > 0.5
    assert psnr(game.drawn("gl_compatibility")[f"variant{index}"], expected) > 34


@pytest.mark.parametrize("kind", DESTINATIONS)
def test_a_destination_runs_live(game, kind):
    expected = vars(game)[f"through_{kind}"].over()[1]
    assert expected[128, 160, :3].max() > 0.1
    assert psnr(game.drawn("gl_compatibility")[f"through_{kind}"], expected) > 34


def test_gradual_depth_bends_a_wall_twice_as_far_away_by_half(drawn):
    whole, half = (
        drawn["depth", key, "3d"][..., :2] - uv_picture(SQUARE)[..., :2]
        for key in ("hole", "gradual")
    )
    moves = (np.abs(whole) > 0.04) & (drawn["depth", "hole", "3d"][..., 2:3] > 0.99)
    assert np.median(half[moves] / whole[moves]) == pytest.approx(0.5, abs=0.05)
    assert psnr(drawn["depth", "gradual", "2d"], drawn["depth", "hole", "2d"]) > 45


@pytest.mark.parametrize("scene", ["flipbook_2d", "flipbook_3d", "sprite_2d"])
def test_a_gray_sheet_is_shaded_to_the_color_bake(game, drawn, scene):
    assert psnr(drawn["gray", scene], game.gray.over()[1]) > 35
    assert drawn["gray glowing"].mean() > 1.1 * drawn["gray", "flipbook_2d"].mean()


def test_a_loop_fits_into_a_megabyte(game, drawn):
    frames, imported = range(0, 16, 3), game.project.root / ".godot/imported"
    [color] = imported.glob("small.png-*.bptc.ctex")
    motion = game.small.plan.maps["motion"].video_bytes
    quality = psnr(
        [drawn["small", frame] for frame in frames],
        game.small_true.over()[[2 * n + 1 for n in frames]],
    )
    print(color.stat().st_size + motion, "bytes,", quality, "dB")
    assert 768**2 * 1.3 < color.stat().st_size < 1e6 - motion and quality > 33


def test_pixel_art_stays_sharp(game, drawn):
    assert psnr(drawn["pixels"], game.pixels.over()[1].repeat(4, 0).repeat(4, 1)) > 45
