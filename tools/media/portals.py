"""Each portal preset in a new file, and a film strip of each opening."""

from pathlib import Path

from swirl_addon import api
from swirl_addon.model.presets import built_in
from swirl_addon.model.registry import effect_named

from .stage import factory_scene, montage, still

_STRIPS = (
    *((preset, "open") for preset in ("wormhole", "spark_ring", "rift", "doorway", "burst_gate")),
    ("spark_ring", "collapse"),
)
_FRAMES = {"open": (4, 9, 15, 21, 27, 34, 41, 52), "collapse": (8, 22, 30, 37, 40, 43, 46, 52)}


def make(folder: Path) -> None:
    files = []
    for preset in (each for each in built_in().values() if each.effect is effect_named("portal")):
        factory_scene((176, 176), 12)
        api.add_effect(preset)
        files.append(still(folder / f"{preset.id}.png", 30))
    montage(files, 8, "portals.jpg", labels=True)
    files = []
    for name, shape in _STRIPS:
        factory_scene((140, 140), 8, is_night=True)
        api.add_ramp(api.add_effect(name), shape, 1, 49)
        files += [still(folder / f"{name} {shape} {at}.png", at) for at in _FRAMES[shape]]
    montage(files, 8, "openings.jpg")
