"""Lays the built-in presets' thumbnails out on one sheet for the README. Needs ImageMagick."""

import subprocess
from pathlib import Path

from swirl_addon.model.presets import built_in
from swirl_addon.scene.state.user_library import thumbnail_of

OUT = Path(__file__).parents[2] / "docs/media/presets.jpg"

if __name__ == "__main__":
    tiles = [str(part) for p in built_in().values() for part in ("-label", p.id, thumbnail_of(p))]
    style = ["-background", "#16171c", "-fill", "#d0d0d0", "-pointsize", "15", "-quality", "88"]
    layout = ["-tile", "9x", "-geometry", "+4+4"]
    subprocess.run(["montage", *style, *tiles, *layout, OUT], check=True)
