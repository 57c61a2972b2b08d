"""The web folder, loaded by PixiJS, Phaser and three.js in headless Chromium."""

import json
from types import SimpleNamespace
from urllib.parse import quote

import numpy as np
import pytest

from support.browser import picture_of, report_of
from support.engines import ODD_NAME, export, scenery, scenery_file, truth_options
from support.pixels import psnr
from swirl_addon.flipbook.encode import write_image
from swirl_addon.model.presets import built_in

SQUARE, WIDE = (128, 128), (320, 256)
SPRITE_ENGINES = ("pixi", "phaser")
SHEETS = {
    "web": {},
    "linear": {"blend_space": "linear"},
    "premultiplied": {"blend_space": "linear", "alpha": "premultiplied"},
    "additive": {"alpha": "additive"},
    "odd": {"name": ODD_NAME},
}
# One preset of each effect, and one that multiplies.
_FIRST = {preset.effect.id: key for key, preset in reversed(built_in().items())}
LIVE = (*(_FIRST | {"portal": "classic_portal"}).values(), "ink_whirl")


def bake_all(root):
    def baked(key, preset, **options):
        return export(preset, root / key, **{"name": key, "engine": "web", **options})

    sized = {"size": 256, "duration": 2.0, "padding": 0}
    bent = {"size": SQUARE, "padding": 0, "values": {"radius": 0.5, "strength": 2.0}}
    exact = SHEETS["premultiplied"]
    found = {key: baked(key, "dark_vortex", **options) for key, options in SHEETS.items()}
    for key in LIVE:
        options = truth_options(key, root, WIDE)
        if key == "ink_whirl":  # Its glints are a pixel wide, and a browser filters them otherwise.
            options["values"]["intensity"] = 1
        found[f"live_{key}"] = baked(f"live_{key}", key, **options)
    return found | {
        "blended": baked("blended", "classic_portal", frames=32, maps="motion,layers", **sized),
        "true": export("classic_portal", root / "true", frames=64, alpha="premultiplied", **sized),
        "hole": baked("hole", "glowing_hole", tonemap="none", data_depth="16", **bent | exact),
        "bent": export(
            "glowing_hole", root / "bent", **bent | truth_options("glowing_hole", root, SQUARE)
        ),
        "clips": baked("clips", "classic_portal", frames=12, clips=True, duration=1.5),
    }


def plan_jobs(root, bakes):
    def url(key, file):
        return f"./{key}/web/{quote(file)}"

    def sprite(engine, key, frame, gray=0, animation=None):
        plan = bakes[key].plan
        (image,) = [*bakes[key].folder("web").glob("*_atlas.png")] or [bakes[key].result.sheet]
        job = {"atlas": url(key, f"{plan.name}.json"), "image": url(key, image.name), "gray": gray}
        job |= {"animation": animation or plan.name, "frame": frame}
        return job | {"engine": engine, "size": plan.grid.cell}

    def three(key, kind, background=0.0, **more):
        plan = bakes[key].plan
        file = f"gray_{background}.png" if np.ndim(background) == 0 else None
        if file:
            write_image(root / file, np.full((1, 1, 3), round(background * 255), np.uint8))
        file = file or scenery_file(root, *plan.grid.cell).name
        job = {"module": url(key, f"{plan.name}.js"), "kind": kind, "background": file}
        return job | {"engine": "three", "size": plan.grid.cell, **more}

    jobs, behind = {}, scenery(*SQUARE)
    for engine in SPRITE_ENGINES:
        jobs |= {(engine, key): sprite(engine, key, 3) for key in SHEETS}
        jobs[engine, "gray"] = sprite(engine, "web", 1, gray=102)
        jobs[engine, "close"] = sprite(engine, "clips", 1, animation="close")
    for key in SHEETS:
        jobs["three", key] = three(key, "flipbook", uniforms={"auto_play": 0, "frame": 3})
    for kind in ("flipbook", "layers", "live"):
        jobs[kind] = three("blended", kind, updates=[0.25, 3 / 32])
    jobs["target"] = three("blended", "live", 0.4, updates=[11 / 32], target=True)
    for target in (False, True):
        jobs["bend", target] = three("hole", "distortion", behind, updates=[0.5], target=target)
        jobs["lens", target] = three("hole", "live", behind, updates=[0.5], target=target)
    jobs["moved"] = three("hole", "live", behind, at=(0.25, 0.75))
    jobs["clips"] = three("clips", "flipbook", updates=[0.5, 0.5, 1.5, 0.25])
    for key in (f"live_{preset}" for preset in LIVE):
        seconds = bakes[key].paused_at(1)["phase"]
        jobs[key] = three(key, "live", bakes[key].live_background, updates=[seconds])
    for key in ("odd", "hole"):
        jobs["page", key] = {"engine": "page", "url": url(key, f"{bakes[key].plan.name}.html")}
    return jobs


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    root = tmp_path_factory.mktemp("web")
    bakes = bake_all(root)
    jobs = plan_jobs(root, bakes)
    (root / "jobs.json").write_text(json.dumps(list(jobs.values())))
    report = report_of(root, "web_driver.html")
    assert not report["complaints"], "\n".join(report["complaints"])
    results = dict(zip(jobs, report["results"], strict=True))
    drawn = {key: picture_of(r) if "bytes" in r else r for key, r in results.items()}
    return SimpleNamespace(drawn=drawn, bakes=bakes, **bakes)


@pytest.mark.parametrize("sheet", SHEETS)
@pytest.mark.parametrize("engine", [*SPRITE_ENGINES, "three"])
def test_a_frame_matches_the_sheet(site, engine, sheet):
    frames = site.bakes[sheet].over()
    assert np.abs(site.drawn[engine, sheet] - frames[3]).max() <= 3 / 255
    assert np.abs(frames[2] - frames[3]).max() > 0.2


@pytest.mark.parametrize("engine", SPRITE_ENGINES)
def test_a_sprite_covers_what_is_behind_and_finds_its_clips(site, engine):
    assert psnr(site.drawn[engine, "gray"], site.web.over(0.4)[1]) > 48
    assert psnr(site.drawn[engine, "close"], site.clips.over()[10]) > 48


@pytest.mark.parametrize(("kind", "least"), [("flipbook", 35), ("layers", 42), ("live", 40)])
def test_shaders_match_blenders_image_between_frames(site, kind, least):
    assert psnr(site.drawn[kind], site.true.over()[11]) > least


def test_a_render_target_blends_in_linear_light(site):
    assert psnr(site.drawn["target"], site.true.over(0.4)[11]) > 40


@pytest.mark.parametrize("preset", LIVE)
def test_each_effect_runs_live(site, preset):
    baked = site.bakes[f"live_{preset}"]
    assert psnr(site.drawn[f"live_{preset}"], baked.over(baked.live_background)[1]) > 34


@pytest.mark.parametrize("target", [False, True])
def test_the_distortion_bends_the_right_way(site, target):
    expected = site.bent.over()[1]
    assert psnr(site.drawn["bend", target], expected) > 30
    assert psnr(site.drawn["lens", target], expected) > 35


def test_a_screen_effect_follows_its_object(site):
    rows, columns = np.nonzero(site.drawn["moved"].max(axis=2) < 0.02)
    assert (rows.mean(), columns.mean()) == pytest.approx((31.5, 31.5), abs=0.5)


def test_clips_open_and_then_loop(site):
    assert psnr(site.drawn["clips"], site.clips.over()[5]) > 38


@pytest.mark.parametrize(("key", "canvases"), [("odd", 3), ("hole", 4)])
def test_the_demo_page_plays_everything(site, key, canvases):
    page = site.drawn["page", key]
    assert (page["title"], page["needsHelp"]) == (site.bakes[key].plan.name, False)
    assert len(page["canvases"]) == canvases
    # The tiles behind are never this red.
    assert all(picture_of(canvas)[..., 0].max() > 0.5 for canvas in page["canvases"])
