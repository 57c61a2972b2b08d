"""A strip of pixel art, enlarged."""

import subprocess
from pathlib import Path

from swirl_addon import api

from .stage import MEDIA


def make(folder: Path) -> None:
    options = {"frames": 6, "columns": 6, "size": 48, "samples": 16, "bloom": 0, "palette_size": 6}
    sheet = api.bake_flipbook("spark_ring", folder, **options).sheet
    enlarged = ["-background", "#16171c", "-flatten", "-scale", "300%"]
    subprocess.run(["convert", sheet, *enlarged, MEDIA / "pixel-art.png"], check=True)
