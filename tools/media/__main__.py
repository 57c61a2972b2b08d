"""Makes the manual's pictures again, by name. Needs ImageMagick."""

import argparse
import importlib
import os
import tempfile
from pathlib import Path

import swirl_addon
from swirl_addon import compat

NAMES = sorted(p.stem for p in Path(__file__).parent.glob("*.py") if "\ndef make(" in p.read_text())

parser = argparse.ArgumentParser(prog="run.py media", description=__doc__)
parser.add_argument("names", nargs="+", choices=[*NAMES, "all"])
names = parser.parse_args().names
compat.expose_bundled_modules()
swirl_addon.register()
for name in NAMES if "all" in names else names:
    with tempfile.TemporaryDirectory() as folder:
        importlib.import_module(f"{__package__}.{name}").make(Path(folder))
# The bpy module can hang or crash while it shuts down.
os._exit(0)
