"""What was stored with, or written against, a release keeps working. Never change its files:
add to `names.txt`, and put a later format's files beside these."""

import json
import shutil
from pathlib import Path

import bpy
import numpy as np
import pytest

from support.names import public_names
from support.pixels import psnr, read_image
from support.studio import render, render_on_farm
from swirl_addon import api
from swirl_addon.errors import SwirlError
from swirl_addon.scene.state.survey import is_users_scene

RELEASED = Path(__file__).with_name("released")


def test_public_names_are_kept_and_new_ones_are_pinned():
    pinned, now = set((RELEASED / "names.txt").read_text().splitlines()), set(public_names())
    assert not pinned - now, "a released name has gone"
    assert not now - pinned, "add the new names to names.txt"


def test_a_blend_opens_whole_and_renders_the_same(scene):
    expected = read_image(RELEASED / "shot-1.exr")
    bpy.ops.wm.open_mainfile(filepath=str(RELEASED / "shot-1.blend"))
    assert psnr(render(12), expected) > 45
    portal = bpy.data.objects["Portal"]
    assert api.get_values(portal)["twist_mode"] == "log"
    assert api.get_ramp_curve(portal, "radius")[1][:2] == pytest.approx((0.5, 1.25))
    assert portal.active_material.swirl_bake.frames == 16
    # Today's add-on takes the file over, and builds its nodes again.
    for obj in (obj for obj in bpy.data.objects if obj.type != "CAMERA"):
        for loop in (True, False):
            api.set_values(obj, loop=loop)
    assert psnr(render_on_farm(12, 12)[0], expected) > 45


def test_a_preset_bakes_the_same(tmp_path):
    options = {"frames": 4, "size": 32, "backend": "cpu"}
    result = api.bake_flipbook(RELEASED / "preset-1.json", tmp_path, **options)
    assert psnr(read_image(result.sheet), read_image(RELEASED / "sheet-1.png")) > 45


def test_a_sidecar_plays_and_holds_what_baking_it_again_needs(scene, tmp_path):
    plane = api.preview_flipbook(RELEASED / "sheet-1.json")
    assert plane.active_material and bpy.data.images["sheet-1.png"].size[:] == (64, 64)
    old = json.loads((RELEASED / "sheet-1.json").read_text())["meta"]["swirl"]
    source = RELEASED / old["source"]["preset"]
    again = api.bake_flipbook(source, tmp_path, values=old["values"], **old["settings"])
    assert psnr(read_image(again.sheet), read_image(RELEASED / "sheet-1.png")) > 45
    assert set(old) <= set(again.sidecar["meta"]["swirl"])


@pytest.mark.parametrize(
    ("name", "use"), [("preset-1.json", api.import_preset), ("sheet-1.json", api.preview_flipbook)]
)
def test_a_newer_format_is_refused_by_name(scene, tmp_path, name, use):
    shutil.copy(RELEASED / "sheet-1.png", tmp_path)
    (tmp_path / name).write_text(
        (RELEASED / name).read_text().replace('"format": 1', '"format": 99')
    )
    with pytest.raises(SwirlError, match=rf"{name}.*newer"):
        use(tmp_path / name)
    assert not bpy.data.objects


@pytest.mark.parametrize("format", [2, 3])
def test_a_blend_of_many_scenes_opens_whole_and_renders_the_same(scene, tmp_path, capfd, format):
    stem = f"scenes-{format}-4.5"
    expected = read_image(RELEASED / "{}.{}.{}.exr".format(stem, *bpy.app.version))
    # A render may add to the frames that lie beside a file.
    for frames in RELEASED.glob(f"{stem}_frames"):
        shutil.copytree(frames, tmp_path / frames.name)
    bpy.ops.wm.open_mainfile(filepath=shutil.copy(RELEASED / f"{stem}.blend", tmp_path))
    ring, scenes = bpy.data.objects["Spark Ring"], list(filter(is_users_scene, bpy.data.scenes))
    assert api.get_values(ring)["outline"] == "polygon"
    assert api.get_gradient(ring)[1][0] == pytest.approx(0.6)
    vortex = bpy.data.objects["Vortex"]
    assert api.get_values(vortex)["twist"] == 9 and "rim" in api.get_values(vortex)
    assert "mainImage" in api.shader_text(vortex).as_string()
    for shown, picture in zip(scenes, np.split(expected, len(scenes)), strict=True):
        bpy.context.window.scene, shown.render.compositor_device = shown, "CPU"
        assert psnr(render(), picture) > 45, shown.name
    assert "Dependency cycle" not in "".join(capfd.readouterr())


@pytest.mark.parametrize("name", ["ring-2", "vortex-2", "ring-3", "vortex-3"])
@pytest.mark.parametrize("file", ["{}.json", "{}-sheet.json"], ids=["preset", "sidecar"])
def test_a_users_preset_bakes_the_same(tmp_path, name, file):
    options = {} if "sheet" in file else {"frames": 4, "size": 32, "backend": "cpu"}
    result = api.bake_flipbook(RELEASED / file.format(name), tmp_path, **options)
    assert psnr(read_image(result.sheet), read_image(RELEASED / f"{name}-sheet.png")) > 45


def test_a_layered_preset_bakes_the_same(scene, tmp_path):
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 8, False
    layers = api.add_effect(api.import_preset(RELEASED / "spell-3.json")[0]).users_collection[0]
    result = api.bake_flipbook(layers, tmp_path, frames=4, size=32, backend="cpu")
    assert psnr(read_image(result.sheet), read_image(RELEASED / "spell-3-sheet.png")) > 45


@pytest.mark.parametrize("release", ["0.1", "0.2", "0.3"])
def test_every_released_preset_bakes_the_same(tmp_path, release):
    ids = (RELEASED / f"presets-{release}.txt").read_text().split()
    options = {
        "frames": 3,
        "columns": 3,
        "size": 40,
        "samples": 2,
        "format": "exr",
        "backend": "cpu",
    }
    rows = np.split(read_image(RELEASED / f"presets-{release}.exr"), len(ids))
    # A preset that has been retuned since is baked from the file that the release had.
    retuned = {}
    for file in ("portals-0.2.json", "holes-0.2.json") if release != "0.3" else ():
        retuned |= json.loads((RELEASED / file).read_text())
    for id, expected in zip(ids, rows, strict=True):
        sources = [id] if id not in retuned else ["classic_portal"] if id == "portal" else []
        if id in retuned:
            sources.append(tmp_path / f"released {id}.json")
            sources[-1].write_text(json.dumps(retuned[id]))
        for source in sources:
            sheet = api.bake_flipbook(source, tmp_path, name=id, **options).sheet
            assert psnr(read_image(sheet), expected) > 60, id
