"""All GLSL that reaches the gpu module keeps to Metal's rules, and still means what it meant."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from support.awkward_glsl import AWKWARD, text_of
from support.metal import noting_shaders, refusals
from support.own_shaders import GRADIENT, HASHED, INVERT, WIPE, image_of
from support.stage import shot
from swirl_addon import api, shaders
from swirl_addon.cache.drawing import Drawer
from swirl_addon.cache.picture import picture_of
from swirl_addon.compiler.linking import link
from swirl_addon.compiler.program import Program
from swirl_addon.model.bodies import all_bodies
from swirl_addon.model.bodies.base import Shape
from swirl_addon.model.custom import effect_for, texts
from swirl_addon.model.effect import CustomShader
from swirl_addon.model.menus import TEMPLATES
from swirl_addon.model.presets import built_in
from swirl_addon.model.registry import effects
from swirl_addon.render import gpu_backend
from swirl_addon.render.depth import depth_program, traces_program
from swirl_addon.render.devices import choose_backend
from swirl_addon.shaders import Source
from swirl_addon.viewport import canvas, draw_haze, draw_surfaces, draw_windows, meshes, snapshot
from swirl_addon.viewport.caches import CACHES, Until

SHADERS = Path(shaders.__file__).parent
PASTED = (
    *(GRADIENT, HASHED, INVERT, WIPE),
    *(texts.template(name).text for name in TEMPLATES),
    image_of("color = texture(iChannel0, uv) * iChannelResolution[int(uv.x)].x;"),
)


def drawn(program, uniforms):
    draw = choose_backend("gpu").render_pass(program, (16, 16))
    draw(uniforms, {})
    return draw.read()


@pytest.mark.parametrize("name", AWKWARD)
def test_a_rewritten_construct_draws_what_the_driver_makes_of_it_as_written(name):
    expected = drawn(Program((Source("own.glsl", text_of(name)),), "own_color"), {})
    effect = effect_for(CustomShader("own.glsl", text_of(name)))
    program = link(effect, effect.chosen(effect.defaults))
    assert np.ptp(expected) > 0.1
    assert drawn(program, effect.to_uniforms(effect.defaults, {})) == pytest.approx(
        expected, abs=1e-5
    )


def bake_everything(folder):
    small = {"frames": 2, "size": 16, "samples": 1, "backend": "gpu"}
    for effect in effects().values():
        preset = next(each for each in built_in().values() if each.effect is effect)
        api.bake_flipbook(preset, folder, maps=list(effect.maps), **small)
    api.bake_flipbook(
        "spark_ring", folder, **small | {"samples": 16, "bloom": 1, "maps": "gradient"}
    )
    for index, text in enumerate(PASTED):
        (file := folder / f"pasted_{index}.glsl").write_text(text)
        api.bake_flipbook(file, folder, **small)
    shot((16, 16))
    api.bake_flipbook(api.add_effect("black_hole"), folder, backdrop="camera", **small)


def make_the_viewports_shaders():
    for effect in effects().values():
        options = effect.chosen(effect.defaults)
        if effect.on_screen:
            canvas.effect_shader(effect, options, depth_program)
            canvas.effect_shader(effect, options, traces_program)
        else:
            snapshot._shader(effect, options, None)
    portal = effects()["portal"]
    whole = portal.chosen({**portal.defaults, "finish": "liquid", "edge_style": "torn"})
    for body in (each for each in all_bodies().values() if each.shape is not Shape.SURFACE):
        snapshot._shader(portal, whole, body)
    draw_haze.haze_shader(portal, whole, all_bodies()["haze"])
    draw_windows._shader(portal, portal.chosen(portal.defaults))
    for name in ("present", "present_whitened", "merge", "cover_background", "show_background"):
        canvas.pass_shader(name)
    meshes._depth_only()
    draw_surfaces._from_layer(False)
    draw_windows._from_layer()
    draw_windows._whole_view()


def lines_that_a_gpu_must_get():
    """Those of the host, the passes and the effects, less any with a word that is filled in."""
    for folder in ("host", "passes", "effects"):
        for file in sorted((SHADERS / folder).glob("*.glsl")):
            # Rendered objects are baked with numpy, and a plate's haze runs in the compositor.
            if file.stem in ("staged", "haze"):
                continue
            for line in shaders.load(f"{folder}/{file.stem}").code.splitlines():
                if not re.search(r"KEY|SLOTS|STEPS|SAMPLES|MOST_TURNS", line):
                    yield file.name, line.strip()


def test_every_source_that_reaches_the_gpu_module_keeps_to_metals_rules(scene, tmp_path):
    choose_backend("gpu")
    gpu_backend.full_frame.cache_clear()
    CACHES.end(Until.DISABLE)
    with noting_shaders() as noted:
        bake_everything(tmp_path)
        make_the_viewports_shaders()
    stages = dict.fromkeys(stage for info in noted for stage in info.stages())
    assert {cause for head, text in stages for cause in refusals(text, head)} == set()
    seen = {line.strip() for _, text in stages for line in text.splitlines()}
    assert [(file, line) for file, line in lines_that_a_gpu_must_get() if line not in seen] == []
    samplers = {
        args[1:] for info in noted if info.calls["depth_write"] for args in info.calls["sampler"]
    }
    assert samplers == {("FLOAT_2D", "s_color"), ("DEPTH_2D", "s_depth")}


def test_passes_keep_to_metals_rules():
    words = ("Color Noise, nearest", "Buffer A, mipmap, clamp", "Sky, linear", "Volume Noise")
    head = "".join(f"// iChannel{number}: {each}\n" for number, each in enumerate(words))
    reads = "color = texture(iChannel0, uv) + texelFetch(iChannel1, ivec2(at), 1)"
    reads += " + texture(iChannel2, uv.xyx) + textureLod(iChannel3, uv.xyx, 0.0);"
    source = f"{image_of(reads, head)}// [Buffer A]\n{GRADIENT}"
    effect = effect_for(texts.shader_from("mine.glsl", source))
    picture = picture_of(effect, effect.defaults, effect.to_uniforms(effect.defaults, {}), (8, 8))
    drawer = Drawer(choose_backend("gpu"))
    gpu_backend.full_frame.cache_clear()
    with noting_shaders() as noted:
        drawer.texture(picture)
    assert len(noted) == 4  # They are the two tabs, the mips and the finish.
    stages = (stage for info in noted for stage in info.stages())
    assert {cause for head, text in stages for cause in refusals(text, head)} == set()


def test_one_module_alone_compiles_shaders():
    files = SHADERS.parent.rglob("*.py")
    compiling = [
        f for f in files if re.search(r"create_from_info|GPUShader\(", f.read_text("utf-8"))
    ]
    assert compiling == [Path(gpu_backend.__file__)]


def test_a_driver_that_refuses_a_pasted_shader_names_the_users_line():
    effect = effect_for(CustomShader("mine.glsl", "\n\n" + text_of("stpq")))
    sources = tuple(
        source._replace(gpu_text=source.gpu_text.replace("p_", "sampler2D"))
        if source.name == "mine.glsl"
        else source
        for source in effect.sources
    )
    program = link(replace(effect, sources=sources), effect.chosen(effect.defaults))
    with pytest.raises(api.SwirlError, match=r"^mine\.glsl:4: .*own_f"):
        choose_backend("gpu").render_pass(program, (4, 4))
