"""The command, as users install it."""

import json
import os
import shutil
import site
import subprocess
import sys
from pathlib import Path

from support.pixels import read_image
from support.studio import ROOT

BAKE = ["bake", "portal", "--frames", "4", "--size", "32", "--maps", "motion,layers"]


def run(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)


def check_bake(folder):
    assert read_image(folder / "portal.png")[..., 3].max() > 0.8
    assert json.loads((folder / "portal.json").read_text())["meta"]["swirl"]["backend"] == "gpu"


def test_an_installed_wheel_bakes_outside_the_checkout(tmp_path):
    """The new environment borrows this one's bpy, which would take a gigabyte to fetch."""
    source, home = tmp_path / "source", tmp_path / "venv"
    shutil.copytree(ROOT / "swirl_addon", source / "swirl_addon")
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    environment = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
    options = {"cwd": tmp_path, "env": environment, "check": True}
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-deps", source], **options)
    shutil.rmtree(source)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", home], **options)
    packages = next(home.glob("lib/*/site-packages"))
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    wheel = next(tmp_path.glob("*.whl"))
    subprocess.run(
        [*pip, "--python", home / "bin/python", "install", "--no-index", wheel], **options
    )
    arguments = [*BAKE, "--engine", "godot,unity,unreal,web", "--out", "out"]
    done = run(home / "bin/swirl", *arguments, cwd=tmp_path, env=environment)
    assert done.returncode == 0, done.stderr
    check_bake(tmp_path / "out")
    folders = {
        Path(line).relative_to(tmp_path / "out").parts[0] for line in done.stdout.splitlines()
    }
    assert folders >= {"godot", "unity", "unreal", "web"}


def test_blender_runs_the_same_command(tmp_path, archive):
    (tmp_path / "user").mkdir()
    options = {
        "cwd": tmp_path,
        "env": os.environ | {"BLENDER_USER_RESOURCES": str(tmp_path / "user")},
    }
    install = ["install-file", "--repo", "user_default", "--enable", archive]
    assert run("blender", "-c", "extension", *install, **options).returncode == 0
    done = run("blender", "-c", "swirl", *BAKE, "--out", "out", **options)
    assert done.returncode == 0, done.stdout + done.stderr
    check_bake(tmp_path / "out")
    refused = run("blender", "-c", "swirl", "bake", "nope", "--out", "other", **options)
    assert refused.returncode == 2
    assert "Unknown preset 'nope'" in refused.stderr
    assert "Traceback" not in refused.stderr


_OBJECT_BAKES = """
import sys, bpy
sys.path.insert(0, sys.argv[-1])
from swirl_addon import api
scene = bpy.context.scene
scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 1, False
for index in range(20):
    api.bake_flipbook([bpy.data.objects["Cube"]], "out", name=index, frames=2, size=16)
"""


def test_the_application_survives_many_bakes_of_objects(tmp_path):
    """The bpy module survives a render's depsgraph that outlives its scene, and this does not."""
    shutil.copytree(ROOT / "swirl_addon", tmp_path / "swirl_addon")
    script = ["--python-expr", _OBJECT_BAKES, "--", tmp_path]
    done = run("blender", "-b", "--factory-startup", *script, cwd=tmp_path)
    assert done.returncode == 0 and len(list(tmp_path.glob("out/*.png"))) == 20, done.stderr
