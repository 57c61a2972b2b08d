"""Writes the extension zip and a repository's index to `dist/`, with Blender's own tool."""

import argparse
import importlib.util
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

from environment import ROOT, python_with

MANIFEST = ROOT / "blender_manifest.toml"


def _extension_tool() -> list[str | Path]:
    """Blender's `extension` command, which runs as a plain script."""
    python = sys.executable if importlib.util.find_spec("bpy") else python_with()
    where = "import importlib.util; print(importlib.util.find_spec('bpy').origin)"
    package = Path(subprocess.check_output([python, "-c", where], text=True).strip()).parent
    return [python, next(package.glob("*/scripts/addons_core/bl_pkg/cli/blender_ext.py"))]


def build(folder: Path) -> Path:
    manifest = tomllib.loads(MANIFEST.read_text("utf-8"))
    archive = folder / f"{manifest['id']}-{manifest['version']}.zip"
    folder.mkdir(parents=True, exist_ok=True)
    tool = _extension_tool()
    with tempfile.TemporaryDirectory() as temporary:
        stage = Path(temporary) / "stage"
        left_out = shutil.ignore_patterns("__pycache__", "__main__.py")
        shutil.copytree(ROOT / "swirl_addon", stage, ignore=left_out)
        for file in (MANIFEST, ROOT / "LICENSE"):
            shutil.copy(file, stage)
        pins = ["==".join(Path(wheel).name.split("-")[:2]) for wheel in manifest["wheels"]]
        download = ["download", "-qq", "--no-deps", "--only-binary=:all:", "--dest"]
        subprocess.check_call([tool[0], "-m", "pip", *download, stage / "wheels", *pins])
        subprocess.check_call([*tool, "build", "--source-dir", stage, "--output-filepath", archive])
    subprocess.check_call([*tool, "validate", archive])
    subprocess.check_call([*tool, "server-generate", "--repo-dir", folder])
    return archive


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=ROOT / "dist", help="the folder to write to")
    print(build(parser.parse_args().out))
