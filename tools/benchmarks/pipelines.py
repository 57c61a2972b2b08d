"""Baking a collection, a cold start of the command, and our vectors against optical flow."""

import importlib
import subprocess
import sys
import tempfile
from pathlib import Path

import bpy
import cv2
import numpy as np

from swirl_addon import api
from swirl_addon.flipbook.encode import read_image, write_image
from swirl_addon.model.effect import Family
from swirl_addon.render.backend import to_bytes

from .report import fastest, figure

_FRAMES, _SIDE = 64, 128
_KEYS, _MORE = 16, 4


def _collection(folder: str) -> None:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene = importlib.import_module("support.stage").shot((_SIDE, _SIDE))
    scene.cycles.samples, scene.render.film_transparent = 4, True
    scene.render.image_settings.file_format, scene.camera.location.y = "PNG", -6
    portal = api.add_portal_scene("portal", new_scene=False)

    def plain_loop() -> None:
        cells = []
        for frame in range(1, _FRAMES + 1):
            scene.frame_set(frame)
            scene.render.filepath = f"{folder}/{frame}.png"
            bpy.ops.render.render(write_still=True)
            cells.append(read_image(Path(scene.render.filepath)))
        rows = [np.hstack(cells[first : first + 8]) for first in range(0, _FRAMES, 8)]
        write_image(Path(folder, "sheet.png"), to_bytes(np.vstack(rows)))

    def bake() -> None:
        api.bake_flipbook([portal], folder, frames=_FRAMES, size=_SIDE, view="camera", loop=False)

    baked, plain = fastest(bake, plain_loop, rounds=1)
    figure(
        "The stone ring's bake, against a plain loop of renders", baked / plain, "×", at_most=0.8
    )


def _cold_start(folder: str) -> None:
    def command(*arguments: str) -> None:
        subprocess.run([sys.executable, *arguments], check=True, capture_output=True)

    cold, importing, warm = fastest(
        lambda: command("-m", "swirl_addon", "bake", "portal", "--out", folder),
        lambda: command("-c", "import bpy, os; os._exit(0)"),
        lambda: api.bake_flipbook("portal", folder),
    )
    figure(
        "A cold `swirl bake`, against import bpy and a warm bake",
        cold / (importing + warm),
        "×",
        at_most=1.2,
    )


def _against_flow(preset: str, folder: str) -> float:
    """Both blend 16 frames. The flow may follow each step through 64."""
    pixels, flipbooks = (
        importlib.import_module(f"support.{name}") for name in ("pixels", "flipbooks")
    )
    options = {"size": 256, "duration": 2, "alpha": "premultiplied", "loop": True}
    dense = pixels.cells(api.bake_flipbook(preset, folder, frames=_KEYS * _MORE, **options))[
        ..., :3
    ]
    options |= {"frames": _KEYS, "maps": "motion"}
    result = api.bake_flipbook(preset, folder, **options)
    play = flipbooks.player("flipbook", api.plan_bake(preset, **options), result)
    gray = [cv2.cvtColor(to_bytes(frame), cv2.COLOR_RGB2GRAY) for frame in dense]
    finder = cv2.DISOpticalFlow_create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    grid = np.dstack(np.indices((256, 256), np.float32)[::-1])

    def read_at(image: np.ndarray, offset: np.ndarray) -> np.ndarray:
        return cv2.remap(
            image, grid + offset, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
        )

    def half_way(key: int, step: int) -> np.ndarray:
        """As a map must, it keeps the vectors on the key frames."""
        offset = np.zeros_like(grid)
        for index in range(key, key + step * _MORE, step):
            offset += read_at(
                finder.calc(gray[index % len(gray)], gray[(index + step) % len(gray)], None), offset
            )
        return pixels.to_linear(read_at(dense[key % len(gray)], -0.5 * offset))

    keys = range(0, _KEYS, 4)
    flowed = [
        pixels.to_srgb((half_way(k * _MORE, 1) + half_way((k + 1) * _MORE, -1)) / 2) for k in keys
    ]
    true = dense[[k * _MORE + _MORE // 2 for k in keys]]
    return pixels.psnr([play(k + 0.5) for k in keys], true) - pixels.psnr(flowed, true)


def run() -> None:
    with tempfile.TemporaryDirectory() as folder:
        _cold_start(folder)
        _collection(folder)
        for preset in (p.id for p in api.presets() if p.effect.family is Family.PORTAL):
            figure(
                f"{preset}: our vectors, over optical flow",
                _against_flow(preset, folder),
                "dB",
                at_least=0,
            )
