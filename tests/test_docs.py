import re
import runpy
import shutil
import subprocess
import sys

import pytest

from support.studio import ROOT
from swirl_addon.model.registry import effects

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]


def test_every_effect_has_a_reference_that_is_up_to_date():
    updated = runpy.run_path(str(ROOT / "tools/reference.py"))["updated"]
    text = "".join(page.read_text("utf-8") for page in PAGES)
    assert updated(text) == text, "run tools/reference.py"
    assert set(re.findall(r"<!-- reference: (\w+)", text)) == {e.shader for e in effects().values()}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_the_readme_lists_the_page(page):
    for target, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", page.read_text("utf-8")):
        file = page.parent / target if target else page
        assert file.exists(), target
        assert not anchor or anchor in anchors(file), (target, anchor)
    assert page == PAGES[0] or f"({page.relative_to(ROOT)})" in PAGES[0].read_text("utf-8")


_USE = """
import bpy, os, swirl_addon
from swirl_addon import api, compat
compat.expose_bundled_modules()
from support.pixels import psnr
from support.stage import shot
from support.studio import bake_linear, render, set_up_render
swirl_addon.register()
once = {"frame_start": 7, "loop": False, "backend": "cpu"}
for preset in ("halo", "stripes"):
    bpy.ops.wm.read_homefile(use_empty=True)
    effect = api.add_effect(preset)
    if preset == "halo":
        shot((48, 32), color=(0, 0, 0))
        baked = bake_linear(effect, size=(48, 32), backdrop="camera", **once)
    else:
        set_up_render(size=(32, 32), width=2)
        baked = bake_linear(effect, size=32, **once)
    frame = render(7)[..., :3]
    assert frame.max() > 0.5 and psnr(frame, baked[0, ..., :3]) > 50, preset
    everything = {"clips": True, "maps": "motion", "engine": "godot,unity,unreal,web"}
    result = api.bake_flipbook(preset, "out", frames=8, size=16, backend="cpu", **everything)
    assert result.sidecar["meta"]["swirl"]["motion_strength"] > 0.01, preset
os._exit(0)
"""


def test_the_steps_for_adding_an_effect_are_enough(tmp_path):
    shutil.copytree(ROOT / "swirl_addon", tmp_path / "swirl_addon")
    shutil.copytree(ROOT / "tests/support", tmp_path / "support")
    page = (ROOT / "docs/architecture.md").read_text("utf-8")
    files = re.findall(r"`(swirl_addon/[\w/]+\.\w+)`[^\n]*:\n\n```\w+\n(.*?)```", page, re.DOTALL)
    assert len(files) == 6
    for name, text in files:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text, "utf-8")
    subprocess.run([sys.executable, "-c", _USE], cwd=tmp_path, check=True)
