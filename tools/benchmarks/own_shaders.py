"""A user's own shader: how soon it shows, how its nodes scale, and how soon it is refused."""

import subprocess
import sys
import time
from itertools import count

import bpy

from swirl_addon import api
from swirl_addon.compiler.linking import link
from swirl_addon.model.custom import effect_for, texts
from swirl_addon.render.devices import choose_backend

from .report import fastest, figure

_FRESH = count(1)  # so that no cache, the driver's included, knows the shader
_REFUSE = """
import resource, sys, time
resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
sys.path.append("tests")
from support.mutations import outcome
from support.runaways import RUNAWAYS
for source, cause in RUNAWAYS.values():
    started = time.perf_counter()
    assert cause in outcome(source)
    print(time.perf_counter() - started)
"""


def _shader(lines: int) -> str:
    """No two lines are alike, and each is five nodes."""
    salt = time.time() % 1 + next(_FRESH)
    steps = (
        f"x = sin(x * {1 + n / 977 + salt:.5f} + uv.y) * 0.7 + cos(x + uv.x);"
        for n in range(lines - 3)
    )
    start = (
        "void mainImage(out vec4 color, vec2 at) {\nvec2 uv = at / iResolution.xy; float x = iTime;"
    )
    return "\n".join([start, *steps, "color = vec4(x); }"])


def _add(source: str) -> None:
    bpy.ops.wm.read_homefile(use_empty=True)
    text = bpy.data.texts.new("own.glsl")
    text.from_string(source)
    api.set_values(api.add_shader(text), render_as="nodes")


def _show(source: str) -> None:
    _add(source)
    effect = effect_for(texts.shader_from("own.glsl", source))
    draw = choose_backend("gpu").render_pass(
        link(effect, effect.chosen(effect.defaults)), (512, 512)
    )
    draw(effect.to_uniforms(effect.defaults, {}), {})
    draw.read()


def run() -> None:
    [shown] = fastest(lambda: _show(_shader(200)), rounds=3)
    figure("200 lines, from the text to nodes and a first frame", shown, "s", at_most=2)
    few, many = fastest(lambda: _add(_shader(83)), lambda: _add(_shader(803)), rounds=3)
    figure("Building 400 nodes", few, "s")
    figure("Building ten times as many, against that", many / few, "times", at_most=15)
    seconds = subprocess.check_output([sys.executable, "-c", _REFUSE], text=True).split()
    figure(
        "The slowest refusal of a runaway, within 2 GB", max(map(float, seconds)), "s", at_most=2
    )
