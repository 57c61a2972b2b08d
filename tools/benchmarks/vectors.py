"""The in-between frames of 16-frame sheets, against OpenCV's DIS optical flow."""

import importlib
import tempfile
from pathlib import Path
from typing import Any

import bpy

from swirl_addon import api
from swirl_addon.model.effect import Family

from .report import figure


def _compare(label: str, source: Any, allowed: float, **options: Any) -> None:
    with tempfile.TemporaryDirectory() as folder:
        scores = importlib.import_module("support.in_between").scores
        faded, flowed, ours = scores(source, folder, every=4, **options)
    label = f"{label}: over DIS at {flowed:.1f} dB (cross-fade {faded:.1f})"
    figure(label, ours - flowed, "dB", at_least=-allowed)


def _smoke() -> None:
    simulations = importlib.import_module("support.simulations")
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    home = simulations.stage(last=61, samples=16)
    simulations.smoke(home)
    simulations.sun(home, (1, -1, 1))
    _compare("smoke", home, 0.3, size=96)


def _footage() -> None:
    with tempfile.TemporaryDirectory() as folder:
        options = {"frames": 61, "loop": False, "alpha": "additive", "sequence": True}
        api.bake_flipbook("fire_ring", folder, name="fire", **options)
        _compare("footage", Path(folder, "fire_frames/fire_0000.png"), 0.3)


def run() -> None:
    _smoke()
    _footage()
    for preset in api.presets():
        if preset.effect.family is Family.PORTAL and not preset.layers:
            _compare(preset.id, preset.id, 0, loop=True, duration=2)
