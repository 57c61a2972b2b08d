"""A screen effect that reads the frame, and that nodes cannot hold, reaches a render as layers."""

import bpy
import numpy as np
import pytest

from support.own_shaders import image_of, text_block
from support.pixels import pixel_centers, psnr
from support.stage import feed_compositor, shot
from support.studio import render, render_on_farm
from swirl_addon import api
from swirl_addon.cache import files
from swirl_addon.model.srgb import from_srgb, to_srgb
from swirl_addon.scene.frame_cache import storage
from swirl_addon.scene.state.substitutes import FRAMES_KEY

pytestmark = pytest.mark.usefixtures("scene")
SIZE = 32, 24
U, V = pixel_centers(*SIZE)
# It is 1, but nodes have no such function.
_ONE = "uniform float one; // = 1\nfloat unit() { return uintBitsToFloat(floatBitsToUint(one)); }\n"
# The right half is mirrored, tinted, bent by a gamma curve and lit.
LENS = image_of(
    """vec4 plain = texture(iChannel0, uv), bent = texture(iChannel0, vec2(1.0 - uv.x, uv.y));
    bent.rgb = pow(bent.rgb * vec3(1.0, 0.5, unit()), vec3(0.8)) + 0.2 * uv.y * iTime;
    color = uv.x > 0.5 ? bent : plain;""",
    _ONE,
)


def noisy_picture():
    """It has light past white."""
    picture = np.ones((*U.shape, 4), np.float32)
    picture[..., :3] = from_srgb(1.5 * np.random.RandomState(1).rand(*U.shape, 3))
    return picture


def filtering(source, picture):
    shot(SIZE)
    empty = api.add_shader(text_block(source), on_screen=True)
    feed_compositor(picture)
    assert FRAMES_KEY in empty
    return empty


def through_lens(picture, seconds):
    seen = to_srgb(picture[..., :3])
    bent = (seen[:, ::-1] * (1, 0.5, 1)) ** 0.8 + 0.2 * V[..., None] * seconds
    return np.where(U[..., None] > 0.5, bent, seen)


@pytest.mark.each_version
def test_a_lens_bends_the_render_and_keeps_its_alpha():
    empty = filtering(LENS, picture := noisy_picture())
    frame = to_srgb(render(25)[..., :3])
    assert psnr(frame, through_lens(picture, 1)) > 40
    assert psnr(frame[U < 0.5], to_srgb(picture[U < 0.5][:, :3])) > 60
    assert api.check_scene(for_farm=False) == []
    picture[:, :4] = 0
    feed_compositor(picture)
    api.set_values(empty, alpha_from="shader")
    assert psnr(render()[..., 3], abs(U - 0.5) < 0.375) > 60


def test_a_filter_that_layers_cannot_hold_is_left_out_and_says_so(scene):
    blur = (
        "color = 0.5 * unit() * (texture(iChannel0, uv) + texture(iChannel0, uv + 0.1 * spread));"
    )
    empty = filtering(image_of(blur, f"uniform float spread; // = 1\n{_ONE}"), noisy_picture())
    [problem] = api.check_scene(for_farm=False)
    assert "renders leave it out" in problem.message
    scene.frame_end = 1
    assert psnr(render(1), noisy_picture()) > 60
    assert "1 of the 1 cached frames of 'Mine' are left out" in api.missing_frames()[0]
    api.set_values(empty, spread=0, one=0.5)
    assert psnr(to_srgb(render()[..., :3]), 0.5 * to_srgb(noisy_picture()[..., :3])) > 50
    assert api.check_scene() == []


@pytest.mark.each_version
def test_on_a_farm_a_missing_frame_is_magenta_and_a_placeholder_is_not():
    empty = filtering(LENS, picture := noisy_picture())
    assert api.get_values(empty)["render_as"] == "auto"
    bpy.data.images["Feed"].pack()
    api.cache_frames(frame_start=13, frame_end=13)
    files.write_placeholder(files.file_of(storage.folder_of(empty[FRAMES_KEY]), 12), None)
    missing, held, drawn, missing_later = render_on_farm(11, 14)
    assert np.allclose([missing, missing_later], (1, 0, 1, 1), atol=1e-3)
    assert psnr(held, picture) > 60
    assert psnr(to_srgb(drawn[..., :3]), through_lens(picture, 0.5)) > 40


@pytest.mark.each_version
def test_a_missing_frame_of_a_shader_over_the_screen_is_magenta_too():
    shot(SIZE)
    source = image_of("color = vec4(0.0, 1.0, 0.0, step(0.5, uv.x));")
    empty = api.add_shader(text_block(source), on_screen=True)
    api.set_values(empty, render_as="frames", alpha_from="shader")
    feed_compositor(picture := noisy_picture())
    bpy.data.images["Feed"].pack()
    api.cache_frames(frame_start=13, frame_end=13)
    files.write_placeholder(files.file_of(storage.folder_of(empty[FRAMES_KEY]), 12), None)
    missing, held, drawn = render_on_farm(11, 13)
    assert np.allclose(missing, (1, 0, 1, 1), atol=1e-3)
    assert psnr(held, picture) > 60
    assert psnr(drawn, np.where(U[..., None] > 0.5, (0, 1, 0, 1), picture)) > 50
