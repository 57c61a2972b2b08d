"""Bakes for the tests of exported files, and the images that engines should draw from them."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from support.pixels import cells, pixel_centers, to_linear, to_srgb
from swirl_addon import api
from swirl_addon import export as exporters
from swirl_addon.export.live import live
from swirl_addon.flipbook.encode import write_image
from swirl_addon.flipbook.guard import Guard
from swirl_addon.flipbook.plan import BakeSource, Plan, make_plan
from swirl_addon.flipbook.result import BakeResult, run_to_end
from swirl_addon.flipbook.run import bake_steps
from swirl_addon.flipbook.settings import Settings
from swirl_addon.model.presets import built_in
from swirl_addon.model.registry import effects
from swirl_addon.model.timeline import steady
from swirl_addon.render.devices import choose_backend

# What a file name keeps of it is the second.
ODD_NAME = """../it's "é" 渦 😀 #1 %41 $name `x` ${y} [a]; </script><b> */ &amp;"""
ODD_STEM = "_it's _é_ 渦 😀 #1 %41 $name `x` ${y} [a]; __script__b_ __ &amp;"


@dataclass(frozen=True)
class Export:
    plan: Plan
    result: BakeResult

    def folder(self, engine) -> Path:
        return self.result.sheet.parent / engine

    def over(self, background=0.0):
        """Each frame over an sRGB background, as its sheet says to blend it. In sRGB."""
        frames, settings = cells(self.result), self.plan.settings
        rgb, alpha = frames[..., :3], frames[..., 3:] * (settings.alpha != "additive")
        share = alpha if settings.alpha == "straight" else 1
        if settings.blend_space == "srgb" and settings.format != "exr":
            return np.minimum(rgb * share + (1 - alpha) * background, 1)
        light = rgb if settings.format == "exr" else to_linear(rgb)
        return to_srgb(light * share + (1 - alpha) * to_linear(np.asarray(background)))

    @property
    def live_background(self):
        """What a live shader must be drawn over to give the frames of `truth_options`."""
        if self.plan.effect.on_screen:
            return scenery(*self.plan.grid.cell)
        return float(self.plan.values["blend"] == "multiply")

    def paused_at(self, frame):
        """The parameters that hold a live shader at the moment of this cell."""
        timeline, values = self.plan.timeline, self.plan.values
        seconds = timeline.clock(self.plan.moments[frame], values) + values["phase"]
        return {"time_scale": 0.0, "phase": seconds}


def export(preset, directory, **options):
    plan = api.plan_bake(preset, **{"frames": 4, "size": 64, "backend": "cpu", **options})
    return Export(
        plan,
        run_to_end(
            bake_steps(plan, Guard(Path(directory), plan.name), choose_backend, exporters.export)
        ),
    )


def scenery(width, height):
    """In sRGB. Each place has its own color, and soft bands show any bending."""
    u, v = pixel_centers(width, height)
    bands = 0.5 + 0.3 * np.sin(22 * u) * np.sin(22 * v)
    return np.round(np.dstack([0.1 + 0.8 * u, 0.1 + 0.8 * v, bands]) * 255) / 255


def scenery_file(directory, width, height):
    path = Path(directory) / f"scenery_{width}x{height}.png"
    write_image(path, np.round(scenery(width, height) * 255).astype(np.uint8))
    return path


MULTIPLIES = "ink_whirl"  # This one is tested with that blend, which no preset has.
NO_BODY = dict.fromkeys(("use_sparks", "use_strands", "use_mist", "use_haze"), False)
NO_BODY |= {"throat": 0.0, "finish": "light"}


def truth_options(preset, directory, size):
    """Bake options that make each cell the image that a live shader should draw."""
    effect = built_in()[preset].effect
    options = {"size": size, "padding": 0, "bloom": 0.0, "alpha": "premultiplied"}
    options["blend_space"] = "linear"
    if "use_sparks" in effect.by_key:  # A body has shaders of its own.
        options["values"] = dict(NO_BODY)
    if preset == MULTIPLIES:
        options["values"]["blend"] = "multiply"
    if "picture" in (texture.key for texture in effect.textures):
        options |= {"image": scenery_file(directory, *size), "backdrop": "picture", "samples": 1}
    if effect.on_screen or preset == MULTIPLIES:
        options |= {"tonemap": "none", "exposure": 0.0}
    return options


def _every_option():
    """Each effect with each value of each option that changes its shader, in turn."""
    for effect in effects().values():
        yield effect, {}
        images = {key for texture in effect.textures for key in texture.depends_on}
        for param in (option for option in effect.options if option.key not in images):
            needs = {param.shown_if[0]: param.shown_if[1]} if len(param.shown_if) > 1 else {}
            for value in [choice.id for choice in param.choices] or (False, True):
                if value != param.default:
                    yield effect, needs | {param.key: value}


def every_live_shader():
    """Each with a name that says which effect and option it has."""
    for effect, values in _every_option():
        source = BakeSource("effect", steady(effect, {**effect.defaults, **values}))
        plan = make_plan(source, Settings(frames=1, size=(8, 8), loop=False))
        name = "_".join([effect.id, *(f"{key}_{value}" for key, value in values.items())])
        yield name, live(plan)


def snippets(page, language):
    """The code blocks of one of the manual's pages."""
    text = (Path(__file__).parents[2] / "docs" / page).read_text("utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
