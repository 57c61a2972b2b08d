"""Tabs, Shadertoy's JSON, ISF passes, channels and plain main(), from the text to a picture."""

import json

import bpy
import numpy as np
import pytest

from support.own_shaders import COUNTER, TABS, counted, image_of, text_block
from support.pixels import pixel_centers, psnr, to_linear, to_srgb
from support.stage import plain_world, uv_picture, write_picture
from support.studio import bake_linear, render, set_up_render
from swirl_addon import api
from swirl_addon.errors import SwirlError
from swirl_addon.model.passes import Stock
from swirl_addon.model.textures import look_alikes

pytestmark = pytest.mark.usefixtures("scene")
SIDE = 16
U, V = pixel_centers(SIDE, SIDE)


def rendered(frame=1):
    if not bpy.context.scene.camera:
        set_up_render(size=(SIDE, SIDE), width=2)
    return render(frame)[..., :3]


def baked(source, frame=1, **options):
    options = {"size": SIDE, "loop": False, "frame_start": frame} | options
    return bake_linear(source, **options)[0, ..., :3]


def messages():
    return [problem.message for problem in api.check_scene(for_farm=False)]


def exported(tabs, inputs):
    """As Shadertoy's API lays it out."""
    passes = []
    for name, code in tabs.items():
        kind = name.split()[0].lower()
        outputs = [{"id": 257 + "ABCD".index(name[-1]), "channel": 0}] if kind == "buffer" else []
        given = inputs.get(name, [])
        passes.append(
            {"name": name, "type": kind, "code": code, "inputs": given, "outputs": outputs}
        )
    info = {"id": "abc123", "name": "Counter", "username": "tester"}
    return json.dumps({"Shader": {"info": info, "renderpass": passes}})


def channel(number, kind, id=0, src="", **sampler):
    return {"channel": number, "ctype": kind, "id": id, "src": src, "sampler": sampler}


def test_tabs_pasted_as_texts_are_one_shader_and_an_error_names_its_own_text():
    texts = {"Image": text_block(TABS["Image"], "Hole.glsl")}
    for tab in ("Common", "Buffer A", "Buffer B"):
        with bpy.context.temp_override(edit_text=texts["Image"]):
            bpy.ops.swirl.open_tab(tab=tab)
        texts[tab] = bpy.data.texts[f"hole {tab}"]
        texts[tab].from_string(TABS[tab])
    text_block("this belongs to another", "other Buffer C")
    api.add_shader(texts["Buffer A"])
    assert psnr(rendered(25), counted(1)) > 50 and messages() == []
    texts["Buffer B"].from_string(TABS["Buffer B"].replace("MOST", "LEAST"))
    with pytest.raises(SwirlError, match=r"^hole Buffer B:2: 'LEAST' is not declared"):
        api.recompile()
    assert texts["Buffer B"].current_line_index == 1


def test_shadertoys_json_says_what_each_channel_reads_and_bakes_for_games(tmp_path):
    tabs = TABS | {"Image": TABS["Image"].replace("iChannel1", "iChannel3")}
    from_a, from_b = channel(0, "buffer", 257), channel(3, "buffer", 258)
    inputs = {"Buffer A": [from_a], "Buffer B": [from_a], "Image": [from_b]}
    (file := tmp_path / "abc123.json").write_text(exported(tabs, inputs))
    frames = bake_linear(file, size=4, frames=2, loop=False, frame_start=13, frame_end=26)
    for frame, seconds in zip(frames, (12 / 24, 25 / 24), strict=True):
        assert psnr(frame[..., :3], counted(seconds)) > 50
    result = api.bake_flipbook(file, tmp_path / "out", frames=2, size=8, engine="godot")
    assert "Counter, by tester" in result.sidecar["meta"]["swirl"]["credit"]
    assert list(tmp_path.rglob("*.tscn")) and not list(tmp_path.rglob("*live*"))
    with pytest.raises(SwirlError, match="only the gpu backend"):
        baked(file, backend="cpu")


def test_a_channel_that_the_json_leaves_empty_is_black_and_is_no_buffer():
    tabs = {
        "Common": "#define EMPTY texture(iChannel0, uv).rgb",
        "Buffer A": image_of("color.rgb = EMPTY + 0.25;"),
        "Image": image_of("color.rgb = EMPTY + texture(iChannel1, uv).rgb;"),
    }
    api.add_shader(text_block(exported(tabs, {"Image": [channel(1, "buffer", 257)]})))
    assert psnr(rendered(3), to_linear(np.full(3, 0.25))) > 50 and messages() == []


@pytest.mark.parametrize("route", ["nodes", "frames"])
def test_an_image_is_filtered_and_wrapped_as_its_channel_says(tmp_path, route):
    body = "color.rgb = texture(iChannel0, 2.0 * uv).rgb;"
    video = channel(0, "video", filter="nearest", wrap="clamp")
    obj = api.add_shader(text_block(exported({"Image": image_of(body)}, {"Image": [video]})))
    api.set_image(obj, write_picture(tmp_path / "uv.exr", uv_picture((2, 2))))
    api.set_values(obj, render_as=route)
    assert psnr(rendered()[..., 0], np.where(U < 0.25, 0.25, 0.75)) > 50
    api.set_channel(obj, "iChannel0", "Image, nearest, repeat")
    assert psnr(rendered()[..., 0], np.where(U % 0.5 < 0.25, 0.25, 0.75)) > 50


def test_a_shader_that_takes_its_brightness_from_music_is_lit():
    body = "color.r = texelFetch(iChannel0, ivec2(128, 0), 0).r;"
    body += "color.g = texture(iChannel0, vec2(uv.x, 0.75)).r;"
    source = exported({"Image": image_of(body)}, {"Image": [channel(0, "musicstream")]})
    loudness, wave, _ = to_srgb(baked(text_block(source))).reshape(-1, 3).T
    assert 0.3 < loudness.mean() < 0.7 and wave.min() < 0.45 and wave.max() > 0.55


def test_a_shader_file_reads_no_file_that_it_names(tmp_path):
    secret = write_picture(tmp_path / "secret.exr", np.full((4, 4, 4), 9, np.float32))
    tabs = {"Image": image_of("color = texelFetch(iChannel0, ivec2(at), 0);")}
    source = exported(tabs, {"Image": [channel(0, "texture", src=str(secret))]})
    stone = look_alikes.pixels_of(Stock.STONE)[:SIDE, :SIDE, :3][::-1]
    assert psnr(baked(text_block(source)), to_linear(stone)) > 50


def test_isf_passes_keep_a_persistent_buffer_of_their_own_size():
    source = """/*{"PASSES": [
        {"TARGET": "total", "PERSISTENT": true, "FLOAT": true, "WIDTH": "$WIDTH/4", "HEIGHT": 2}, {}
    ]}*/
    void main() {
        vec4 before = IMG_THIS_NORM_PIXEL(total);
        if (PASSINDEX == 0) gl_FragColor = before + 0.01;
        else gl_FragColor = vec4(before.r, IMG_SIZE(total) / 10.0, 1.0);
    }"""
    api.add_shader(text_block(source))
    assert psnr(rendered(13), to_linear(np.array([0.31, 0.4, 0.2]))) > 50


def test_an_image_tab_that_lacks_its_buffer_says_so():
    alone = image_of("color = texelFetch(iChannel0, ivec2(at), 0);")
    obj = api.add_shader(text_block(alone))
    [problem] = api.check_scene()
    assert "iChannel0 of the Image tab" in problem.message and "buffer" in problem.message
    problem.fix()
    noise = look_alikes.pixels_of(Stock.COLOR_NOISE)[:SIDE, :SIDE, :3][::-1]
    assert messages() == [] and psnr(rendered(), to_linear(noise)) > 50
    bpy.ops.swirl.set_channel(source="Buffer B")
    assert "reads Buffer B, which is missing" in messages()[0]
    with pytest.raises(SwirlError, match="Unknown source of a channel"):
        api.set_channel(obj, "iChannel0", "Buffer")


def test_color_noise_has_the_offset_that_3d_noise_relies_on():
    body = "vec2 p = floor(at) + 0.5; color.r = textureLod(iChannel0, p / 256.0, 0.0).r;"
    body += "color.g = textureLod(iChannel0, (p + vec2(37, 17)) / 256.0, 0.0).g;"
    frame = baked(text_block(image_of(body)))
    assert frame[..., 0].std() > 0.2 and psnr(frame[..., 0], frame[..., 1]) > 60


@pytest.mark.parametrize("wrap", ["repeat", "clamp"])
def test_a_channel_has_mips(wrap):
    head = f"// iChannel0: Small Color Noise, mipmap, {wrap}\n"
    noise = look_alikes.pixels_of(Stock.SMALL_COLOR_NOISE)[::-1, :, :3]
    averaged = noise.reshape(SIDE, 4, SIDE, 4, 3).mean(axis=(1, 3))
    source = text_block(image_of("color.rgb = texture(iChannel0, uv).rgb;", head))
    assert psnr(baked(source), to_linear(averaged)) > 50


@pytest.mark.parametrize(
    "lookup",
    [
        "texture(iChannel0, vec3(at, 2.5) * 2.0 / iChannelResolution[0])",
        "texelFetch(iChannel0, ivec3(at, 2), 1)",
    ],
)
def test_a_volume_has_mips_and_three_sides(lookup):
    noise = look_alikes.pixels_of(Stock.VOLUME_NOISE)
    averaged = noise.reshape(SIDE, 2, SIDE, 2, SIDE, 2, 4).mean(axis=(1, 3, 5))
    source = image_of(f"color.rgb = {lookup}.rgb;", "// iChannel0: Volume Noise\n")
    assert psnr(baked(text_block(source)), to_linear(averaged[2, ::-1, :, :3])) > 50


def test_long_arrays_start_at_zero_without_a_list_that_the_driver_is_slow_to_compile():
    body = """for (int turn = 0; turn < 2; turn++) {
        float own[1000];
        own[int(at.x)] += 0.25;
        total[int(at.y)].x += own[int(at.x)] + own[999];
    }
    color.rg = total[int(at.y)];"""
    text = text_block(image_of(body, "vec2 total[100];"))
    assert psnr(baked(text), to_linear(np.array([0.5, 0, 0]))) > 50
    [own] = (each for each in api.load_shader(text).effect.sources if each.name == text.name)
    assert own.for_gpu.text.count("0.0") < 100


def test_an_image_is_blurred_when_the_shader_asks_for_a_mip(tmp_path):
    text = text_block(image_of("color.rgb = textureLod(iChannel0, uv, 2.0).rgb;"))
    stripes = np.ones((SIDE, SIDE, 4), np.float32)
    stripes[:, ::2, :3] = 0
    api.set_image(api.add_shader(text), write_picture(tmp_path / "stripes.exr", stripes))
    assert psnr(rendered(), to_linear(np.full(3, 0.5))) > 50
    assert api.load_shader(text, on_screen=True).effect.reads_frame


def test_a_cube_map_is_a_sky_a_panorama_or_the_world(tmp_path, monkeypatch):
    body = """vec2 turn = (uv - 0.5) * vec2(6.2831853, 3.1415927);
    vec3 way = vec3(sin(turn.x) * cos(turn.y), sin(turn.y), -cos(turn.x) * cos(turn.y));
    color = textureLod(iChannel0, way, 0.0);"""
    obj = api.add_shader(text_block(image_of(body)))
    sky = rendered()
    assert sky[:4, :, 2].mean() > 3 * sky[-4:, :, 2].mean() and messages() == []
    api.set_image(obj, write_picture(tmp_path / "uv.exr", uv_picture((64, 32))))
    assert psnr(rendered(), uv_picture((SIDE, SIDE))[..., :3]) > 45
    tree, background = plain_world()
    panorama = tree.nodes.new("ShaderNodeTexEnvironment")
    panorama.image = bpy.data.images["uv.exr"]
    tree.links.new(panorama.outputs[0], background.inputs[0])
    background.inputs["Strength"].default_value = 0.5
    monkeypatch.setattr("swirl_addon.scene.panoramas.WIDTH", 256)
    bpy.ops.swirl.use_world()
    # The middle of Blender's own panoramas lies along +X, a quarter turn from the view ahead.
    turned = np.roll(uv_picture((SIDE, SIDE))[..., :3], SIDE // 4, axis=1)
    assert psnr(rendered(), 0.5 * turned) > 40


def test_a_cube_maps_mips_blur_alike_in_every_direction_and_leave_no_seam(tmp_path):
    """Each pixel of this panorama holds its own direction, so a blur leaves that direction as it
    is. The mips of the panorama itself would shift it near the poles."""

    def directions(u, v):
        turn, rise = (u - 0.5) * 2 * np.pi, (v - 0.5) * np.pi
        return np.dstack([np.sin(turn) * np.cos(rise), np.sin(rise), -np.cos(turn) * np.cos(rise)])

    body = """vec2 turn = (uv - 0.5) * vec2(6.2831853, 3.1415927);
    vec3 way = vec3(sin(turn.x) * cos(turn.y), sin(turn.y), -cos(turn.x) * cos(turn.y));
    color = textureLod(iChannel0, way, 5.5);"""
    obj = api.add_shader(text_block(image_of(body)))
    panorama = np.ones((64, 128, 4), np.float32)
    panorama[..., :3] = to_linear(0.5 + 0.5 * directions(*pixel_centers(128, 64)))
    api.set_image(obj, write_picture(tmp_path / "directions.exr", panorama))
    expected = 0.5 + 0.5 * directions(*pixel_centers(64, 64))
    assert 0.005 < np.abs(to_srgb(baked(obj, size=64)) - expected).max() < 0.03


def test_a_movie_and_a_painted_image_reach_the_passes(tmp_path):
    for number in (1, 2, 3):
        write_picture(tmp_path / f"m{number}.exr", np.full((2, 2, 4), (number / 4, 0, 0, 1), "f4"))
    body = "color.rgb = texture(iChannel0, uv).rgb + texture(iChannel1, uv).rgb;"
    head = "// iChannel0: Stone\n// iChannel1: Image\n"
    obj = api.add_shader(text_block(image_of(body, head)))
    api.set_image(obj, tmp_path / "m1.exr", "channel_0", sequence=True)
    api.set_image(obj, painted := bpy.data.images.new("Painted", 1, 1), "channel_1")
    for frame, green in ((2, 0.2), (3, 0.6)):
        painted.pixels = 0, green, 0, 1
        expected = frame / 4, to_linear(np.array(green)), 0
        assert psnr(rendered(frame), expected) > 50 and psnr(baked(obj, frame), expected) > 50


def test_a_loop_of_a_feedback_shader_is_blended_shut():
    green = bake_linear(text_block(COUNTER), size=2, frames=12)[:, 0, 0, 1]
    steps = np.abs(green - np.roll(green, 1))
    assert np.ptp(green) > 0.02 and steps[0] <= 1.5 * steps[1:].max()


def _ramp(head, output, size, time):
    color = f"vec4(gl_FragCoord.xy / {size}.xy, 0.25 * {time}, 1)"
    return f"{head} void main() {{ {output} = {color}; }}"


_ES = "#version 300 es\nprecision highp float; out vec4 c;"
PLAIN = {
    "book": _ramp(
        "uniform vec2 u_resolution; uniform float u_time;", "gl_FragColor", "u_resolution", "u_time"
    ),
    "sandbox": _ramp(
        "uniform vec2 resolution; uniform float time;", "gl_FragColor", "resolution", "time"
    ),
    "out": _ramp(
        f"{_ES} uniform vec3 iResolution; uniform float iTime;", "c", "iResolution", "iTime"
    ),
    "varying": "varying vec2 vUv; uniform float uTime; uniform vec2 mouse;"
    "void main() { gl_FragColor = vec4(vUv + mouse, 0.25 * uTime, 1.0); }",
    "both": image_of("color.rgb = vec3(uv, 0.25 * iTime);")
    + "void main() { mainImage(gl_FragColor, gl_FragCoord.xy); }",
}


@pytest.mark.parametrize("name", PLAIN)
def test_a_plain_main_gets_its_usual_uniforms(name):
    expected = to_linear(np.dstack([U, V, np.full_like(U, 0.25)]))
    assert psnr(baked(text_block(PLAIN[name]), 25, backend="cpu"), expected) > 50


def _default_of(declaration):
    source = image_of("color.rgb = level;", f"\nuniform vec3 level{declaration}\n")
    return api.load_shader(text_block(source)).values["level"]


@pytest.mark.parametrize(
    "declaration",
    [
        "; // = 0.2, 0.8, 1.0",
        "; // = (0.2, .8, 1) [0, 2] How high",
        "; // default: 0.2 0.8 1",
        "; /* = vec3(0.2f, 0.8f, 1.f) */",
        "; // = #33ccff",
        " = vec3(1, 4, 5) / 5.0;",
    ],
)
def test_a_default_is_read_as_people_write_it(declaration):
    assert _default_of(declaration) == pytest.approx((0.2, 0.8, 1))


@pytest.mark.parametrize("declaration", ["; // = 0.2, 0.8", "; // = blue", "; // = 1/3"])
def test_a_default_that_cannot_be_read_is_refused_with_its_line(declaration):
    with pytest.raises(SwirlError, match=r"^mine\.glsl:2: the default of 'level' cannot be read"):
        _default_of(declaration)
