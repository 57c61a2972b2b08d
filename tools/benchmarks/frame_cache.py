"""The frame cache: how soon a shader of any length is added, and what caching adds to drawing."""

import shutil
import tempfile
import time
from pathlib import Path

import bpy
import numpy as np

from swirl_addon import api
from swirl_addon.cache.drawing import Drawer
from swirl_addon.flipbook.encode import write_image
from swirl_addon.render.devices import choose_backend
from swirl_addon.scene import sync
from swirl_addon.scene.frame_cache import storage
from swirl_addon.scene.frame_cache.pictures import Pictures
from swirl_addon.scene.state.owner import require_owner
from swirl_addon.scene.state.substitutes import FRAMES_KEY

from .report import fastest, figure

_FRAMES, _SIDE = 6, 512
_TEMPLATE = """
float field(vec3 p) {
    for (int i = 0; i < FOLDS; i++) p = abs(p.yzx) * 1.1 - vec3(0.3, 0.2, SALT);
    return length(p) * 0.3 - 0.1;
}
void mainImage(out vec4 color, vec2 at) {
    vec3 way = normalize(vec3(at / iResolution.y - 0.5, 1.0)), p = vec3(sin(iTime), 0.0, -3.0);
    color = vec4(0.0);
    for (int i = 0; i < STEPS; i++) {
        float d = field(p);
        p += way * d;
        color += 0.002 / (abs(d) + 0.1);
    }
}
"""


def _add(steps: int, folds: int) -> bpy.types.Object:
    """No cache knows the shader, the driver's included."""
    bpy.ops.wm.read_homefile(use_empty=True)
    numbers = f"#define STEPS {steps}\n#define FOLDS {folds}\n#define SALT {time.time() % 1:.6f}"
    text = bpy.data.texts.new("marcher.glsl")
    text.from_string(numbers + _TEMPLATE)
    return api.add_shader(text)


def _adding() -> None:
    # These lie below the limit for nodes, just above it, near what nodes can hold, and far beyond.
    shapes = (20, 6), (30, 8), (200, 8), (500, 16)
    seconds = fastest(*(lambda shape=shape: _add(*shape) for shape in shapes), rounds=1)
    figure("The slowest of four ray marchers to add", max(seconds), "s", at_most=3)


def _caching() -> None:
    owner, scene = require_owner(_add(30, 8)), bpy.context.scene
    scene.frame_end, scene.render.resolution_x, scene.render.resolution_y = _FRAMES, _SIDE, _SIDE
    sync.update_all()
    own, drawer = Pictures(owner, scene), Drawer(choose_backend("gpu"))
    pictures = [own.on(frame + 1, own.size(None)) for frame in range(_FRAMES)]

    def cache() -> None:
        shutil.rmtree(storage.folder_of(owner[FRAMES_KEY]), ignore_errors=True)
        assert api.cache_frames() == _FRAMES

    def draw_and_write() -> None:
        with tempfile.TemporaryDirectory() as folder:
            for index, picture in enumerate(pictures):
                pixels = drawer.pixels(picture, lambda _: None)[::-1].astype(np.float16)
                write_image(Path(folder, f"{index}.exr"), pixels)

    cached, bare = fastest(cache, draw_and_write, rounds=3)
    figure("Caching frames, against drawing and writing them", cached / bare, "times", at_most=1.5)


def run() -> None:
    _adding()
    _caching()
