"""The built zip, installed by Blender's own operator in a process that has no checkout."""

import os
import re
import subprocess
import sys
import tomllib
from importlib import metadata
from pathlib import Path

import pytest

from support.studio import ROOT
from support.window import build_zip

_FROM_DISK = """
bpy.ops.extensions.package_install_files(
    filepath=sys.argv[1], repo="user_default", enable_on_install=True)
"""
_FROM_A_REPOSITORY = """
bpy.context.preferences.system.use_online_access = True
repositories = bpy.context.preferences.extensions.repos
for other in list(repositories):
    repositories.remove(other)
index = pathlib.Path(sys.argv[1]).with_name("index.json")
repositories.new(name="Studio", module="studio", remote_url=index.as_uri())
bpy.ops.extensions.repo_sync(repo_index=0)
bpy.ops.extensions.package_install(repo_index=0, pkg_id="swirl_fx", enable_on_install=True)
"""
_USE = """
bpy.ops.swirl.add_effect(preset="black_hole")
bpy.ops.swirl.add_effect(preset="portal")
bpy.ops.swirl.bake_flipbook(directory=sys.argv[2], frames=4, size=16, backend="cpu")
assert "swirl_addon" not in sys.modules
os._exit(0)
"""


@pytest.mark.parametrize("install", [_FROM_DISK, _FROM_A_REPOSITORY], ids=["disk", "repository"])
def test_the_zip_installs_and_runs(tmp_path, install):
    (tmp_path / "user").mkdir()
    environment = os.environ | {"BLENDER_USER_RESOURCES": str(tmp_path / "user")}
    del environment["BLENDER_USER_EXTENSIONS"]
    script = "import bpy, os, pathlib, sys" + install + _USE
    command = [sys.executable, "-I", "-c", script, build_zip(tmp_path), tmp_path / "out"]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    assert (tmp_path / "out/Portal.png").is_file()
    assert list((tmp_path / "user").glob("**/site-packages/pygif*"))


def test_the_manifest_credits_the_holders_of_each_wheel():
    manifest = tomllib.loads((ROOT / "blender_manifest.toml").read_text())
    for wheel in manifest["wheels"]:
        files = metadata.files(Path(wheel).name.partition("-")[0])
        texts = "".join(file.read_text() for file in files if file.suffix == ".py")
        holders = set(re.findall(r"Copyright (\d+ .*)", texts))
        assert holders and all(holder in " ".join(manifest["copyright"]) for holder in holders)


def test_the_extension_and_the_package_have_one_version():
    manifest, project = (
        tomllib.loads((ROOT / name).read_text())
        for name in ("blender_manifest.toml", "pyproject.toml")
    )
    assert manifest["version"] == project["project"]["version"]
