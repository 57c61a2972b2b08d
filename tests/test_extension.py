"""The built zip, installed by Blender's own operator in a process that has no checkout."""

import os
import subprocess
import sys
import tomllib

from support.studio import ROOT
from support.window import build_zip

_USE = """
import bpy, os, sys
bpy.ops.extensions.package_install_files(
    filepath=sys.argv[1], repo="user_default", enable_on_install=True)
bpy.ops.swirl.add_effect(preset="black_hole")
bpy.ops.swirl.add_effect(preset="portal")
bpy.ops.swirl.bake_flipbook(directory=sys.argv[2], frames=4, size=16, backend="cpu")
assert "swirl_addon" not in sys.modules
os._exit(0)
"""


def test_the_zip_installs_and_runs(tmp_path):
    (tmp_path / "user").mkdir()
    environment = os.environ | {"BLENDER_USER_RESOURCES": str(tmp_path / "user")}
    del environment["BLENDER_USER_EXTENSIONS"]
    command = [sys.executable, "-I", "-c", _USE, build_zip(tmp_path), tmp_path / "out"]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    assert (tmp_path / "out/Portal.png").is_file()
    assert list((tmp_path / "user").glob("**/site-packages/pygif*"))


def test_the_extension_and_the_package_have_one_version():
    manifest, project = (
        tomllib.loads((ROOT / name).read_text())
        for name in ("blender_manifest.toml", "pyproject.toml")
    )
    assert manifest["version"] == project["project"]["version"]
