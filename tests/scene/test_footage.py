"""Effects on Sequencer strips, and on an image that fills the frame."""

import bpy
import numpy as np
import pytest

from support.footage import write_flat
from support.pixels import psnr
from support.stage import shot, source_uv, uv_picture, write_picture
from support.studio import bake_linear, render, render_on_farm
from swirl_addon import api

SIZE = (96, 64)
HAS_STRIP_NODES = bpy.app.version >= (5, 2)


def strip_of(file, start, channel):
    strips = bpy.context.scene.sequence_editor_create().strips
    strip = strips.new_image("Clip", str(file), channel, start, fit_method="STRETCH")
    setattr(strip, "duration" if HAS_STRIP_NODES else "frame_final_duration", 20)
    return strip


@pytest.mark.parametrize("preset", ["screen_swirl", "glowing_hole"])
def test_an_effect_on_a_strip_plays_on_a_farm_and_follows_edits(scene, tmp_path, preset):
    shot(SIZE).render.dither_intensity = 0
    scene.sequencer_colorspace_settings.name = "Linear Rec.709"
    strip = scene.sequence_editor_create().active_strip = strip_of(
        write_picture(tmp_path / "a.exr", uv_picture(SIZE)), 1, 1
    )
    if not HAS_STRIP_NODES:
        with pytest.raises(api.SwirlError, match=r"5\.2"):
            api.add_strip_effect(strip, preset)
        return
    bpy.ops.swirl.add_strip_effect(preset=preset)
    [picture] = render_on_farm(13, 13)
    assert psnr(picture, source_uv(preset, SIZE, 0.5, anchor="screen")) > 40
    assert len(scene.objects) == 1 and api.check_scene() == []
    api.set_values(strip.modifiers[0].node_group["swirl_strip_effect"], motion="rigid", radius=0.3)
    expected = source_uv(preset, SIZE, 0.5, anchor="screen", motion="rigid", radius=0.3)
    assert psnr(render(13), expected) > 40


def test_a_transition_is_timed_to_the_overlap(scene, tmp_path):
    shot(SIZE)
    first = strip_of(write_picture(tmp_path / "a.exr", uv_picture(SIZE)), 1, 1)
    second = strip_of(write_flat(tmp_path / "b.png", (255, 0, 0)), 30, 2)
    with pytest.raises(api.SwirlError, match="Overlap" if HAS_STRIP_NODES else "need Blender"):
        api.add_transition(second, first)
    if HAS_STRIP_NODES:
        second.content_start = 11
        before, after = render(10), render(21)
        api.add_transition(second, first)
        frames = render_on_farm(10, 21)
        steps = np.abs(np.diff(frames, axis=0)).mean(axis=(1, 2, 3))
        assert psnr(frames[0], before) > 50 < psnr(frames[-1], after)
        assert steps[[0, -1]].max() < 0.3 * steps.max()
        is_first = frames[3][..., 2] > 0.99
        assert np.abs(frames[3] - before)[is_first].max() > 0.2


def test_a_logo_starts_wound_up_is_never_cut_and_ends_filling_the_frame(scene, tmp_path):
    camera = shot(SIZE, color=(0, 0, 0)).camera
    camera.rotation_euler.z, camera.data.shift_x, camera.scale = 0.2, 0.1, (2, 2, 2)
    logo = api.add_effect("logo_reveal")
    api.set_image(logo, write_picture(tmp_path / "logo.exr", uv_picture(SIZE)))
    alpha = bake_linear(logo, frames=12, size=SIZE)[..., 3]
    assert alpha[0].mean() < 0.3 * alpha[-1].mean()
    assert max(alpha[:, [0, -1]].max(), alpha[:, :, [0, -1]].max()) == 0
    bpy.ops.swirl.fit_to_camera()
    camera.location.x += 3
    assert psnr(render(60)[1:-1, 1:-1], uv_picture(SIZE)[1:-1, 1:-1]) > 45
