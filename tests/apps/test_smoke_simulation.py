"""A fluid simulation, in the application: the bpy module's Mantaflow does not run.

The application that the tests install has a Cycles with no volumes, so Workbench renders it.
"""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from support.studio import ROOT

_SCRIPT = """
import json, sys, bpy
from pathlib import Path
sys.path[:0] = [sys.argv[-1]]
from support.flipbooks import listing
from support.pixels import psnr
from support.simulations import played_and_rendered, smoke_simulation, stage
from support.studio import bake_linear

found = {}
for cached in ("no", "baked"):
    bpy.ops.wm.read_homefile(use_empty=True)
    box = smoke_simulation(home := stage(), fire=True)
    bpy.context.scene.render.engine = "BLENDER_WORKBENCH"
    bpy.context.scene.display.render_aa = "OFF"
    domain, folder = box.modifiers[0].domain_settings, Path(cached).absolute()
    domain.cache_directory = str(folder)
    if cached == "baked":
        domain.cache_type = "ALL"
        bpy.ops.fluid.bake_all()
    bpy.context.scene.frame_set(1)
    before = sorted(listing(folder)), domain.cache_directory, domain.has_cache_baked_any
    cells = bake_linear(home, frames=4, size=32, view="camera")
    after = sorted(listing(folder)), domain.cache_directory, domain.has_cache_baked_any
    plain = played_and_rendered(range(1, 14, 4), Path.cwd())
    found[cached] = before, after, psnr(cells, plain), psnr(plain[0], plain[-1])
Path("found.json").write_text(json.dumps(found))
"""


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    folder = tmp_path_factory.mktemp("smoke")
    for package in ("swirl_addon", "tests/support"):
        shutil.copytree(ROOT / package, folder / Path(package).name)
    command = ["blender", "-b", "--factory-startup", "--python-expr", _SCRIPT, "--", folder]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    assert (folder / "found.json").exists(), done.stdout + done.stderr
    return json.loads((folder / "found.json").read_text())


@pytest.mark.parametrize("cached", ["no", "baked"])
def test_smoke_and_fire_bake_as_they_render_and_their_cache_is_left_alone(found, cached):
    before, after, against_the_render, first_against_last = found[cached]
    assert before == after
    assert against_the_render > 45 > first_against_last
