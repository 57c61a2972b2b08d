"""A user's own shader in a real window, and in engines."""

import numpy as np
import pytest

from support.engines import export, scenery, scenery_file
from support.godot import Project, Shot
from support.input_events import click_button, move, open_sidebar, press
from support.own_shaders import GRADIENT, HASHED, INVERT, image_of, text_block
from support.pixels import psnr, read_image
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
    # A new shader is drawn once another process has tried it.
    window.view(until=lambda view: share_of(view, 1) > 0.02)
    window.run(f"text.from_string({GREEN.replace('0, LEVEL', 'LEVEL, 0')!r})")
    click_button(window, "swirl.recompile", across=0.7, below=125)
    window.view(until=lambda view: share_of(view, 0) > 0.02)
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
    window.view(until=lambda view: (np.abs(view - before)[middle].max(axis=2) > 0.1).mean() > 0.02)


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


def _filled_with(channel):
    """Its buffer holds the color, and adds to it on every step."""
    buffer = image_of(f"color = texture(iChannel0, uv); color.{channel} += 1.0;")
    return f"// [Buffer A]\n{buffer}// [Image]\n{image_of('color = texture(iChannel0, uv);')}"


def test_passes_show_in_the_viewport_and_f12_draws_its_own_frames(window, tmp_path):
    noisy = image_of("color.rgb = vec3(0, 0, 1) + 0.1 * texture(iChannel0, at / 256.0).rgb;")
    window.run(f"""
        scene = bpy.context.scene
        scene.render.resolution_x = scene.render.resolution_y = 32
        scene.view_settings.view_transform, scene.eevee.taa_samples = "Standard", 1
        scene.eevee.use_shadows = False
        space.shading.use_scene_world = True
        text = bpy.data.texts.new("mine.glsl")
        text.from_string({noisy!r})
        bpy.ops.swirl.make_effect("INVOKE_DEFAULT", text=text.name)
    """)
    window.view(until=lambda view: share_of(view, 2) > 0.02)
    window.run(f"text.from_string({_filled_with('g')!r}); api.recompile()")
    window.view(until=lambda view: share_of(view, 1) > 0.02)
    window.run("scene.frame_set(30); space.shading.type = 'MATERIAL'")
    window.view(until=lambda view: share_of(view, 1) > 0.02)
    window.run(f"text.from_string({_filled_with('r')!r}); api.recompile()")
    window.view(until=lambda view: share_of(view, 0) > 0.02 > share_of(view, 1))
    window.run(f"""
        space.shading.type = "SOLID"
        bpy.ops.object.camera_add(location=(0, -2.7, 0), rotation=(1.5708, 0, 0))
        scene.camera, scene.render.engine = bpy.context.object, "CYCLES"
        scene.cycles.samples, scene.cycles.use_denoising = 1, False
        scene.frame_start, scene.frame_end, scene.render.filepath = 50, 51, {f"{tmp_path}/f"!r}
        bpy.context.preferences.view.render_display_type = "NONE"
        bpy.ops.render.render("INVOKE_DEFAULT", animation=True)
    """)
    window.wait_for("not bpy.app.is_job_running('RENDER')")
    assert share_of(read_image(tmp_path / "f0051.png")[..., :3], 0) > 0.9

    # This frame is a hundred thousand steps away, so Esc must end the wait for it.
    move(window, (300, 300))
    window.run("""
        scene.frame_start = scene.frame_end = 40000
        bpy.ops.render.render("INVOKE_DEFAULT", animation=True)
    """)
    window.wait_for("'SWIRL_OT_wait_for_frames' in bpy.context.window.modal_operators")
    press(window, "Escape")
    window.wait_for("not bpy.app.is_job_running('RENDER')")
    assert window.run("result = len(api.missing_frames())") == 1
