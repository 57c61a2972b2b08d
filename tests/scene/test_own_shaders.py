"""From a pasted text to a render, and back to the text."""

import json

import bpy
import numpy as np
import pytest

from support.own_shaders import GRADIENT, HASHED, INVERT, WIPE, image_of, text_block
from support.pixels import pixel_centers, psnr, to_linear, to_srgb
from support.stage import feed_compositor, shot, uv_picture, write_picture
from support.studio import bake_linear, key, render, render_on_farm, set_up_render, swirl
from swirl_addon import api
from swirl_addon.errors import SwirlError
from swirl_addon.model.menus import TEMPLATES
from swirl_addon.scene.nodes.effect_node import effect_nodes
from swirl_addon.scene.nodes.generated import nested
from swirl_addon.scene.state.substitutes import FRAMES_KEY

pytestmark = pytest.mark.usefixtures("scene")
SIDE = 32
U, V = pixel_centers(SIDE, SIDE)


def baked(source, frame=1, **options):
    return bake_linear(source, **{"size": SIDE, "loop": False, "frame_start": frame} | options)[0]


def rendered(frame=1, engine="CYCLES"):
    if not bpy.context.scene.camera:
        set_up_render(engine, (SIDE, SIDE), width=2)
    return render(frame)[..., :3]


def gradient(blue, gain=1.0):
    return to_linear(np.dstack([gain * U, gain * V, np.full_like(U, blue)]))


def messages():
    return [problem.message for problem in api.check_scene(for_farm=False)]


@pytest.mark.parametrize("engine", ["CYCLES", "EEVEE"])
def test_a_pasted_shader_bakes_and_renders_as_it_is_written(engine):
    bpy.ops.swirl.make_effect(text=text_block(GRADIENT).name)
    assert psnr(rendered(25, engine), gradient(0.25)) > 50
    for backend in ("gpu", "cpu"):
        assert psnr(baked(bpy.context.object, 25, backend=backend)[..., :3], gradient(0.25)) > 60
    assert messages() == []


def test_keyed_sliders_and_speed_render_without_the_add_on():
    material = api.add_shader(text_block(GRADIENT), sliders=["GAIN"]).active_material
    api.set_values(material, play_speed=2)
    key(material, "gain", {1: 1.0, 25: 0.5})
    set_up_render(size=(SIDE, SIDE), width=2)
    first, last = render_on_farm(1, 25, 24)
    assert psnr(first[..., :3], gradient(0)) > 50
    assert psnr(last[..., :3], gradient(0.5, 0.5)) > 50


@pytest.mark.parametrize("alpha_from", ["opaque", "shader", "brightness"])
def test_alpha_comes_from_where_it_is_told(alpha_from):
    frame = baked(api.load_shader(text_block(GRADIENT)), values={"alpha_from": alpha_from})
    alpha = {"opaque": 1, "shader": 0.5, "brightness": gradient(0).max(axis=2)}[alpha_from]
    assert np.abs(frame[..., 3] - alpha).max() < 2e-3


def test_a_shader_that_never_repeats_is_blended_into_a_loop():
    blue = bake_linear(text_block(GRADIENT), size=4, frames=32)[:, 0, 0, 2]
    steps = np.abs(blue - np.roll(blue, 1))
    assert np.ptp(blue) > 0.1
    assert steps[0] <= steps[1:].max() < np.ptp(blue) / 4


def test_a_channel_takes_an_image_and_repeats_it(tmp_path):
    obj = api.add_shader(text_block(image_of("color = texture(iChannel1, uv + vec2(0.5, 0));")))
    picture = uv_picture((SIDE, SIDE))
    api.set_image(obj, write_picture(tmp_path / "uv.exr", picture), "channel_1")
    for frame in (baked(obj)[..., :3], rendered()):
        assert psnr(frame, np.roll(picture, SIDE // 2, axis=1)[..., :3]) > 45


def test_a_repeating_channel_has_no_seam(tmp_path):
    obj = api.add_shader(text_block(image_of("color = texture(iChannel0, (uv - 0.5) / 2.0);")))
    api.set_image(obj, write_picture(tmp_path / "uv.exr", uv_picture((2, 2))))
    for frame in (baked(obj), rendered()):
        assert psnr(frame[..., :2], 0.75 - 0.5 * np.dstack([U, V])) > 45


@pytest.mark.parametrize("on_screen", [False, True])
def test_an_image_is_read_at_a_fixed_place(tmp_path, on_screen):
    head = "float green(vec2 at, float x) { return texture(iChannel1, at).g + 1e-9 * sin(x); }"
    body = "color.rg = vec2(texture(iChannel1, vec2(0.25)).r, green(vec2(0.75), uv.x));"
    set_up_render(size=(SIDE, SIDE), width=2)
    obj = api.add_shader(text_block(image_of(body, head)), on_screen)
    api.set_image(obj, write_picture(tmp_path / "uv.exr", uv_picture((8, 8))), "channel_1")
    for repeats in (True, False):
        api.set_values(obj, channel_1_repeat=repeats)
        assert psnr(rendered(), (0.25, 0.75, 0)) > 45


def test_a_texel_outside_a_channel_is_zero(tmp_path):
    body = "color = texelFetch(iChannel0, ivec2(floor(8.0 * uv)) - 2, 0);"
    obj = api.add_shader(text_block(image_of(body)))
    api.set_image(obj, write_picture(tmp_path / "white.exr", np.ones((4, 4, 4), np.float32)))
    inside = np.maximum(abs(U - 0.5), abs(V - 0.5)) < 0.25
    for frame in (baked(obj), rendered()):
        assert psnr(frame[..., 0], inside) > 50


def test_an_isf_filter_is_a_screen_effect_with_its_inputs():
    shot((SIDE, SIDE))
    empty, picture = api.add_shader(text_block(INVERT)), uv_picture((SIDE, SIDE))
    feed_compositor(picture)
    inverted = to_linear((1 - to_srgb(picture[..., :3])) * (1, 0.5, 1))
    assert empty.type == "EMPTY"
    assert psnr(rendered(), inverted) > 45
    api.set_values(empty, mode="keep", mirror=True, tint=(1, 1, 1))
    assert psnr(rendered(), picture[::-1, ::-1, :3]) > 45


@pytest.mark.skipif(bpy.app.version < (5, 2), reason="strips take no node group before 5.2")
def test_a_transition_goes_between_two_strips(scene):
    shot((SIDE, SIDE))
    strips = scene.sequence_editor_create().strips
    for channel, color in enumerate([(1, 0, 0), (0, 0, 1)], 1):
        strip = strips.new_effect("Color", "COLOR", channel, 1, length=20)
        strip.color, strip.select = color, True
    bpy.ops.swirl.make_effect(text=text_block(WIPE).name, place="TRANSITION")
    for frame in (6, 16):
        blue = rendered(frame)[..., 2]
        assert blue[:, 0].min() > 0.9
        assert blue.mean() == pytest.approx((frame - 1) / 20, abs=0.05)


def test_recompile_keeps_values_and_keys_and_follows_new_defaults():
    text = text_block(GRADIENT)
    material = api.add_shader(text, sliders=["GAIN", "LIFT"]).active_material
    api.set_values(material, gain=0.5)
    key(material, "amount", {1: 0.0, 25: 1.0})
    changed = GRADIENT.replace("GAIN 1.0", "GAIN 2.0").replace("LIFT = 0.0", "LIFT = 0.25")
    # While one is out of the shader, its keys wait for it.
    for source in (changed.replace("amount * ", ""), changed.replace("amount *", "0.5 * amount *")):
        text.from_string(source)
        bpy.ops.swirl.recompile()
    expected = to_linear(np.dstack([0.5 * U + 0.25, 0.5 * V + 0.25, np.full_like(U, 0.5)]))
    assert psnr(rendered(25), expected) > 50


def test_a_slider_may_change_its_type():
    text = text_block(image_of("color.rgb = vec3(tone);", "uniform float tone = 0.5;"))
    material = api.add_shader(text).active_material
    key(material, "tone", {1: 0.1, 9: 0.2})
    text.from_string(image_of("color.rgb = tone;", "uniform vec3 tone = vec3(1, 0, 1);"))
    api.recompile(material)
    assert psnr(rendered(), (1, 0, 1)) > 50


def test_an_error_names_the_line_and_leaves_the_last_good_picture(tmp_path):
    text = text_block(GRADIENT)
    api.add_shader(text)
    text.from_string(GRADIENT.replace("+ LIFT", "+ LEFT"))
    with pytest.raises(RuntimeError, match=r"mine\.glsl:7: 'LEFT' is not declared"):
        bpy.ops.swirl.recompile()
    assert text.current_line_index == 6
    with pytest.raises(SwirlError, match=r"^mine\.glsl:7: "):
        api.add_shader(text)
    assert len(bpy.data.objects) == 1
    bpy.data.texts.remove(text)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "kept.blend"))
    assert psnr(rendered(25), gradient(0.25)) > 50
    assert api.shader_text().as_string() == GRADIENT
    done = swirl("bake", tmp_path / "kept.blend", "--out", tmp_path, "--frames=1", "--backend=cpu")
    assert done.returncode == 0, done.stderr


def test_a_preset_holds_the_source(tmp_path):
    obj = api.add_shader(text_block(GRADIENT), sliders=["GAIN"])
    api.set_values(obj, gain=0.5)
    file = api.export_preset(saved := api.save_preset(obj, "Shared"), tmp_path / "shared.json")
    api.delete_preset(saved)
    assert json.loads(file.read_bytes())["shader"]["source"] == GRADIENT
    bpy.ops.wm.read_homefile(use_empty=True)
    [imported] = api.import_preset(file)
    api.add_effect(imported.id)
    api.delete_preset(imported)
    assert psnr(rendered(), gradient(0, 0.5)) > 50


def test_a_file_bakes_with_its_credit_and_bakes_again(tmp_path):
    file = tmp_path / "my shader.frag"
    file.write_bytes(GRADIENT.replace("\n", "\r\n").encode("utf-16"))
    options = ("--frames=2", "--size=16", "--backend=cpu", "--engine=godot,unity,web")
    done = swirl("bake", file, "--out", tmp_path / "out", "--set", "amount=1", *options)
    assert done.returncode == 0, done.stderr
    [sidecar] = (tmp_path / "out").glob("*.json")
    first = json.loads(sidecar.read_bytes())["meta"]["swirl"]
    assert first["credit"] == "Gradient, by A. Tester\nSPDX-License-Identifier: CC0-1.0"
    assert (first["values"]["amount"], first["values"]["resolution"]) == (1, 12)
    again = api.bake_flipbook(sidecar, tmp_path / "again", engine=())
    assert again.sheet.read_bytes() == sidecar.with_suffix(".png").read_bytes()
    bpy.ops.swirl.open_shader(filepath=str(file))
    assert api.shader_text().as_string() == GRADIENT


def test_check_says_what_is_wrong_with_shader_files(tmp_path):
    sources = {"good": GRADIENT, "wrong": image_of("color = 1.0;"), "rich": HASHED}
    bits = "seen.r += float(floatBitsToUint(TIME)); gl_FragColor ="
    sources["rich_filter"] = INVERT.replace("gl_FragColor =", bits)
    sources["filter"] = INVERT.replace("gl_FragColor =", f"seen = seen.gbra; {bits}")
    sources["alone"] = image_of("color = texture(iChannel0, uv);")
    for name, source in sources.items():
        (tmp_path / f"{name}.glsl").write_text(source)
    done = swirl("check", *(f"{name}.glsl" for name in sources), cwd=tmp_path)
    assert done.returncode == 2
    assert [line.split()[0] for line in done.stdout.splitlines()] == [
        "wrong.glsl:3:",
        "filter.glsl:11:",
        "alone.glsl:",
    ]


@pytest.mark.parametrize("template", TEMPLATES)
def test_a_template_renders_as_it_bakes(template):
    obj = api.add_shader(api.new_shader(template), on_screen=False)
    frame = baked(obj, 20, size=SIDE)[..., :3]
    assert frame.std() > 0.05
    assert psnr(rendered(20), frame) > (50 if template == "vortex" else 15)  # a bake shrinks images


@pytest.mark.parametrize(
    "preset", ["spark_ring", "black_hole", "swirl", "heat_haze", "schwarzschild"]
)
def test_a_copy_of_a_built_in_effect_is_the_same_until_it_is_edited(preset):
    shot((SIDE, SIDE), color=(0.2, 0.3, 0.4))
    obj = api.add_effect(preset)
    before, text = (baked(obj, 9), rendered(9)), api.edit_copy(obj)
    assert psnr(baked(obj, 9), before[0]) > 55
    assert psnr(rendered(9), before[1]) > 55
    head, entry, body = text.as_string().rpartition("_color(vec2 uv) {")
    prefix = head.split()[-1]
    source = f"{head}_former(vec2 uv) {{{body}\nvec4 {prefix}{entry} return vec4(9, 0, 0, 1); }}"
    text.from_string(source)
    api.recompile(obj)
    assert psnr(rendered(9), before[1]) < 20


def test_too_rich_for_engines_gives_them_the_sheet(tmp_path):
    result = api.bake_flipbook(text_block(HASHED), tmp_path, frames=2, size=8, engine="godot")
    assert any(warning.startswith("mine.glsl:4: ") for warning in result.warnings)
    assert not list(tmp_path.rglob("*live*"))
    assert list(tmp_path.rglob("*.tscn"))


def _many_at_once(count):
    return image_of(
        f"""float kept[{count}], x = uv.x;
        for (int i = 0; i < {count}; i++) kept[i] = x = sin(x + uv.y);
        for (int i = {count} - 1; i >= 0; i--) x = cos(x * kept[i]);
        color.rgb = vec3(x);"""
    )


@pytest.mark.parametrize("count", [150, 300])
def test_what_would_overflow_the_stack_of_cycles_is_never_black(count):
    obj = api.add_shader(text_block(_many_at_once(count)))
    api.set_values(obj, render_as="nodes")
    assert psnr(rendered(), baked(obj)[..., :3]) > 40
    assert (FRAMES_KEY in obj.active_material) == (count > 255)
    groups = nested(effect_nodes(obj.active_material)[0].node_tree)
    assert max(len(group.nodes) for group in groups) < 120


@pytest.mark.parametrize("loop", ["while (uv.x > -1.0)", "for (;;)", "for (int i = 0; i < 9; i--)"])
def test_a_loop_without_end_stops_on_the_gpu(loop):
    source = image_of(f"float turns = 0.0; {loop} turns += 1.0; color.rgb = vec3(turns > 999.0);")
    assert baked(text_block(source), size=4, backend="gpu").min() == 1


def test_every_export_has_the_credit_as_a_comment(tmp_path):
    head = "/* By <b>A. Tester</b> --> $name \\\n   https://example.org/terms */\n"
    source = text_block(head + image_of("color.rg = uv;"))
    engines = ("godot", "unity", "unreal", "web")
    api.bake_flipbook(source, tmp_path, name="own", frames=2, size=8, engine=engines)
    for engine in engines:
        assert "By <b>A. Tester</b>" in (tmp_path / engine / "own_CREDIT.txt").read_text()
    marks = {"gdshader": "//", "gd": "#", "shader": "//", "hlsl": "//", "js": "//", "html": "<!--"}
    for suffix, mark in marks.items():
        files = list(tmp_path.rglob(f"*.{suffix}"))
        assert files, suffix
        for file in files:
            lines = [line.removesuffix(" -->") for line in file.read_text().splitlines()]
            at = lines.index(f"{mark} | By (b)A. Tester(/b) --) $name")
            assert lines[at + 1] == f"{mark} | https://example.org/terms"


@pytest.mark.parametrize("taps", [18, 36, 90])
def test_a_blur_with_many_taps_is_never_black(taps):
    """Cycles finishes the alpha first, and holds the color of every tap meanwhile."""
    source = f"""vec4 transition(vec2 uv) {{
        vec4 sum = vec4(0.0);
        for (int i = 0; i < {taps}; i++) sum += getFromColor(uv + 0.001 * float(i));
        return sum / {taps}.0; }}"""
    obj = api.add_shader(text_block(source), on_screen=False)
    api.set_values(obj, render_as="nodes")
    assert np.abs(rendered().mean() - baked(obj)[..., :3].mean()) < 0.05 < rendered().mean()
    assert (FRAMES_KEY in obj.active_material) == (taps > (36 if bpy.app.version >= (5, 0) else 18))


def test_an_overflow_in_a_branch_that_is_not_taken_does_not_show():
    body = "color = vec4(0.5); if (uv.x < 0.5) color.rgb = 1e-9 * exp(vec3(99, 199, 299) * uv.x);"
    obj = api.add_shader(text_block(image_of(body)))
    assert psnr(rendered()[:, SIDE // 2 :], to_linear(np.array(0.5))) > 50
    assert psnr(baked(obj)[:, SIDE // 2 :, :3], to_linear(np.array(0.5))) > 50


def test_a_loop_may_divide_by_zero_on_its_first_turn():
    body = "color.r = 1.0; for (float t = 0.0; t < 2.5; t++) color.r = min(color.r, uv.x / t);"
    api.add_shader(text_block(image_of(body)))
    assert psnr(rendered()[..., 0], to_linear(U / 2)) > 50


def test_a_shader_inside_a_portal_ends_at_its_rim_and_opens_with_it():
    white = text_block("void mainImage(out vec4 color, in vec2 at) { color = vec4(1.0); }")
    portal, shader = api.add_effect("classic_portal"), api.add_shader(white)
    api.set_values(portal, strength=0, radius=0.5, rim_position=1)
    api.add_ramp(portal, "open", 1, 10)
    with pytest.raises(SwirlError, match="no pasted shader"):
        api.put_inside(shader, portal)
    api.put_inside(portal, shader)
    set_up_render(size=(SIDE, SIDE), width=2)
    assert render(1)[..., 0].max() == 0
    assert render(10)[..., 0].mean() == pytest.approx(np.pi * (0.5 * 0.94) ** 2 / 4, rel=0.03)
    api.add_ramp(portal, "close", 20, 30)
    assert render(20)[..., 0].max() > 0.9 and render(30)[..., 0].max() == 0


@pytest.mark.parametrize("is_rendered", [False, True], ids=["stacked", "rendered"])
def test_a_bake_of_several_objects_has_each_shaders_credit(tmp_path, is_rendered):
    set_up_render(size=(8, 8))
    texts = [text_block(f"// By {name}\n" + image_of("color.rg = uv;")) for name in "AB"]
    shaders = [*map(api.add_shader, texts)]
    if is_rendered:
        shaders[0].constraints.new("LIMIT_DISTANCE")
    assert api.plan_bake(shaders).source.uses_the_scene == is_rendered
    result = api.bake_flipbook(shaders, tmp_path, name="both", frames=2, size=16, engine="godot")
    assert result.sidecar["meta"]["swirl"]["credit"] == "By A\n\nBy B"
    assert (tmp_path / "godot/both_CREDIT.txt").read_text() == "By A\n\nBy B\n"
