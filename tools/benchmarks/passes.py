"""The viewport's screen passes at 1080p against a plain copy, and the cheaper ways to draw them."""

from collections.abc import Callable
from typing import Any

import gpu
import numpy as np

from swirl_addon.model.presets import built_in
from swirl_addon.model.textures import placeholders
from swirl_addon.model.timeline import steady
from swirl_addon.render.devices import choose_backend
from swirl_addon.render.gpu_backend import as_texture, drawing, read_color
from swirl_addon.viewport.camera_frame import Frame
from swirl_addon.viewport.canvas import Canvas, effect_shader, pass_shader
from swirl_addon.viewport.scene_buffer import Box, Capture

from .report import fastest, figure

SIZE = (1920, 1080)
WHOLE = Box(0, 0, *SIZE)
_BACKGROUND = {"high": (0, 0, 0), "low": (0, 0, 0), "pattern": (0, 1), "region": SIZE}
# A 50 mm lens, 11 m from a hole of the default mass.
LENS = {"view_has_camera": (1,), "view_is_perspective": (1,), "view_focal": (2.47,)}
LENS |= {"view_pixel": (1 / 1080,)}
_POLE = {"view_pole": (0.0, 0.98, -0.2), "view_scale": (2.47 / 11,)}


class _Bench:
    def __init__(self) -> None:
        choose_backend("gpu")
        picture = np.tile(placeholders.stars(), (3, 4, 1))[: SIZE[1], : SIZE[0]].copy()
        texture = as_texture(picture)
        capture = Capture(WHOLE, None, texture, is_opaque=True)
        self.canvas = Canvas(Frame((0, 0), SIZE, WHOLE, {}), capture, texture, _BACKGROUND, True)
        self._target = gpu.types.GPUTexture(SIZE, format="RGBA16F")
        self.screen = gpu.types.GPUFrameBuffer(color_slots=self._target)

    def _wait(self, texture: Any) -> None:
        read_color(gpu.types.GPUFrameBuffer(color_slots=texture), (0, 0), (1, 1))

    def copy(self) -> None:
        shader, whole = pass_shader("present"), (0, 0, 1, 1)
        textures = dict.fromkeys(("after", "before"), self.canvas.image)
        with self.screen.bind(), drawing():
            shader.draw(shader.block(_BACKGROUND), textures, fx_box=whole, fx_uvs=whole)
        self._wait(self._target)

    def job(
        self, name: str, box: Box = WHOLE, shrink: int = 1, show: bool = False
    ) -> Callable[[], None]:
        preset = built_in()[name]
        effect, values = preset.effect, preset.values
        uniforms = steady(effect, values).uniforms(30, None) | {"aspect": (16 / 9,)}
        uniforms |= LENS | _POLE if name == "schwarzschild" else {}
        shader = effect_shader(effect, effect.chosen(values))
        textures = {}
        for texture in effect.textures:
            pixels = texture.pixels(values)
            rgba = np.ascontiguousarray(np.broadcast_to(pixels, (*pixels.shape[:2], 4)))
            textures[texture.key] = as_texture(rgba)
            uniforms[f"{texture.key}_storage"] = (0.0, 0.0, 0.0, 0.0)
        textures |= {"picture": self.canvas.image}

        def draw() -> None:
            shaded = self.canvas.shade(shader, uniforms, textures, box, shrink)
            if show:
                self.canvas.present(shaded, box, self.screen)
            self._wait(self._target if show else shaded)

        return draw

    def picture_of(self, job: Callable[[], None]) -> Any:
        self.copy()
        job()
        return read_color(self.screen, (0, 0), SIZE)


def run() -> None:
    bench = _Bench()
    copy, stylized, true = fastest(bench.copy, bench.job("black_hole"), bench.job("schwarzschild"))
    figure("Plain copy pass", copy * 1e3, "ms")
    figure("Black hole pass, against the copy", stylized / copy, "×")
    figure("True black hole pass, against the stylized one", true / stylized, "×")
    for label, name, mode in (
        ("Bounding box", "black_hole", {"box": Box(150, 0, 1770, 1080)}),
        ("Bounding box", "local_storm", {"box": Box(528, 108, 1392, 972)}),
        ("Half resolution", "black_hole", {"shrink": 2}),
        ("Half resolution", "schwarzschild", {"shrink": 2}),
    ):
        options: dict[str, Any] = dict(mode)
        jobs = bench.job(name, show=True), bench.job(name, show=True, **options)
        full, cheap = fastest(*jobs)
        error = np.subtract(*map(bench.picture_of, jobs))
        figure(f"{label}, {name}: time saved", 100 * (1 - cheap / full), "%")
        figure(f"{label}, {name}: PSNR", -10 * np.log10(np.mean(error**2) + 1e-12), "dB")
