"""A user's own shader in a real window, and in engines."""

import numpy as np
import pytest

from support.engines import export, scenery, scenery_file
from support.godot import Project, Shot
from support.input_events import click_button, move, open_sidebar
from support.own_shaders import GRADIENT, HASHED, INVERT, image_of, text_block
from support.pixels import psnr
from swirl_addon import api
from swirl_addon.model.custom import texts

GREEN = image_of("color.rgb = vec3(0, LEVEL, 0);", "#define LEVEL 1.0\n")
# Its names are words of the engines' languages, and it has each kind of statement.
AWKWARD = image_of(
    """mat2 lerp = mat2(cos(COLOR), sin(COLOR), -sin(COLOR), cos(COLOR));
    vec2 float2 = lerp * (uv - 0.5), half_[2];
    for (int i = 0; i < samples; i++) { if (float2.x > 0.9) break; frac(float2, half_[i % 2]); }
    color.rgb = 0.5 + 0.4 * sin(vec3(half_[0], half_[1].x + iTime));""",
    """/* By A. Tester --> \\*/ uniform float COLOR; // = 0.4
    uniform int samples; // = 3 [1, 4]
    void frac(inout vec2 TIME, out vec2 UV) { UV = TIME; TIME = 1.5 * TIME.yx + 0.1; }""",
)


def share_of(view, channel):
    others = np.delete(view, channel, axis=2).max(axis=2)
    return (view[..., channel] > others + 0.3).mean()


def test_pasted_text_shows_and_an_error_leaves_it(window):
    window.run(f"""
        text = bpy.data.texts.new("mine.glsl")
        text.from_string({GREEN!r})
        editor = next(a for a in bpy.context.screen.areas if a.type == "PROPERTIES")
        editor.type = "TEXT_EDITOR"
        editor.spaces.active.text, editor.spaces.active.show_region_ui = text, True
        with bpy.context.temp_override(area=editor):
            bpy.ops.swirl.make_effect("INVOKE_DEFAULT")
        bpy.context.window_manager.swirl_view = "LOOK"
    """)
    open_sidebar(window)
    assert share_of(window.view(), 1) > 0.02
    window.run(f"text.from_string({GREEN.replace('0, LEVEL', 'LEVEL, 0')!r})")
    click_button(window, "swirl.recompile", across=0.7, below=125)
    assert share_of(window.view(), 0) > 0.02
    window.run("""
        text.from_string(text.as_string().replace("(LEVEL", "(LEVER"))
        try:
            api.recompile()
        except addon.errors.SwirlError:
            area.tag_redraw()
    """)
    assert "mine.glsl:4: " in window.run("result = text['swirl_error']")
    assert share_of(window.view(), 0) > 0.02


@pytest.mark.parametrize("source", [GRADIENT, HASHED], ids=["nodes", "too rich"])
def test_a_file_dropped_on_the_viewport_becomes_an_effect(window, tmp_path, source):
    (tmp_path / "dropped.frag").write_text(source)
    before = window.view()
    move(window, (300, 300))
    # What Blender calls for a drop, which looks for the file's handler.
    window.run(f"""
        bpy.ops.wm.drop_import_file(
            "INVOKE_DEFAULT", directory={f"{tmp_path}/"!r}, files=[{{"name": "dropped.frag"}}])
    """)
    assert window.run("result = api.shader_text().as_string()") == source
    middle = np.s_[:, : len(before[0]) * 2 // 3]
    assert (np.abs(window.view() - before)[middle].max(axis=2) > 0.1).mean() > 0.02


def test_live_shaders_draw_in_godot_what_the_bake_does(scene, tmp_path):
    sources = {"vortex": texts.template("vortex").text, "awkward": AWKWARD, "invert": INVERT}
    options = {"engine": "godot", "padding": 0, "alpha": "premultiplied", "blend_space": "linear"}
    project, bakes, shots = Project(tmp_path / "game"), [], []
    for name, source in sources.items():
        preset = api.load_shader(text_block(source))
        behind = {"image": scenery_file(tmp_path, 64, 64), "backdrop": "picture", "samples": 1}
        more = behind if preset.effect.on_screen else {}
        bakes.append(baked := export(preset, tmp_path / name, name=name, **options, **more))
        scene_file = f"{project.add(baked.folder('godot'), name)}/{name}_live_2d.tscn"
        background = scenery(64, 64) if more else 0.0
        paused = {} if source is INVERT else baked.paused_at(1)  # it reads no time
        shots.append(Shot(scene_file, (64, 64), background, paused))
    for baked, picture in zip(bakes, project.draw(shots, "gl_compatibility"), strict=True):
        assert psnr(picture, baked.over(baked.live_background)[1]) > 34, baked.plan.name
