"""A ramped, time-scaled effect looks the same in a bake, a render and on a farm."""

import bpy
import numpy as np
import pytest

from support.animation import add_owner, drag_point, driven, largest_difference
from support.pixels import psnr, read_image
from support.studio import bake_linear, key, render, render_on_farm, set_up_render
from swirl_addon import api
from swirl_addon.flipbook.encode import write_image

pytestmark = pytest.mark.usefixtures("scene")
LAST, SIZE = 12, 48


def animate(owner, rate):
    api.add_ramp(owner, "birth", 1, 7)
    api.add_ramp(owner, "close", 9, LAST)
    key(owner, "time_scale", {1: 4.0, 5: 0.0, 7: 0.0, 10: 6.0}, "BEZIER")
    key(bpy.context.scene, "swirl_time_scale", {1: 1.0, LAST: 2.0})
    key(owner, rate, {1: 0.2, LAST: 1.5})
    drag_point(owner, "radius", 1, (0.5, 1.3))


def render_animation(folder):
    scene = bpy.context.scene
    scene.frame_end, scene.render.filepath = LAST, f"{folder}/"
    bpy.ops.render.render(animation=True)
    return np.array([read_image(file) for file in sorted(folder.glob("*.exr"))])


def test_a_portal_agrees_on_every_frame(tmp_path):
    owner = add_owner("classic_portal")
    animate(owner, "spin")
    set_up_render(size=(SIZE, SIZE), width=2.24 * 1.3)
    assert largest_difference(owner, range(1, LAST + 1)) < 1e-4
    baked = bake_linear(owner, frames=LAST, size=SIZE, backend="cpu")[..., :3]
    rendered = render_animation(tmp_path)[..., :3]
    assert baked[3].max() > 1
    assert min(map(psnr, baked, rendered)) > 40
    assert psnr(baked[6], rendered[8]) < 30, "the comparison would miss a wrong time"
    assert np.array_equal(np.array(render_on_farm(1, LAST))[..., :3], rendered)
    drag_point(owner, "strength", 1, (0.25, 1.0))
    edited = bake_linear(owner, frames=LAST, size=SIZE, backend="cpu")[2, ..., :3]
    assert psnr(edited, baked[2]) < 25
    assert psnr(edited, render(3)[..., :3]) > 40


def test_a_black_hole_agrees_on_every_frame(tmp_path):
    scene = set_up_render(size=(SIZE, SIZE))
    owner = add_owner("glowing_hole")
    animate(owner, "glow_speed")
    scene.view_layers[0].update()
    assert largest_difference(owner, range(1, LAST + 1)) < 1e-4
    baked = bake_linear(owner, frames=LAST, size=SIZE, backend="cpu", backdrop="camera")[..., :3]
    rendered = render_animation(tmp_path)[..., :3]
    assert baked[3].max() > 1
    assert min(map(psnr, baked, rendered)) > 40
    assert psnr(baked[6], rendered[8]) < 30, "the comparison would miss a wrong time"
    assert np.array_equal(np.array(render_on_farm(1, LAST))[..., :3], rendered)


def test_a_bake_with_more_frames_than_its_range_uses_sub_frames():
    owner = add_owner("classic_portal")
    api.add_ramp(owner, "open", 1, 3)
    plan = api.plan_bake(owner, frames=9)
    radii = [cell["radius"][0] for cell in plan.cells]
    assert len(set(radii)) == 9
    assert radii == pytest.approx(
        [driven(owner, 1 + i / 4)["radius"][0] for i in range(9)], abs=1e-5
    )


# A reveal's own curves run the other way, from wound up to clean.
@pytest.mark.parametrize(
    "preset",
    [p for p in api.presets() if not (p.layers or p.ramps.strength(0))],
    ids=lambda p: p.id,
)
def test_closed_is_invisible(preset, tmp_path):
    options = {"frames": 2, "size": 65, "backend": "cpu", "frame_start": 1, "frame_end": 14}
    untouched = np.zeros((65, 65, 4))
    if any(texture.key == "picture" for texture in preset.effect.textures):
        untouched[..., :3], untouched[..., 3] = np.random.default_rng(0).random((65, 65, 3)), 1
        write_image(tmp_path / "picture.exr", untouched.astype(np.float32))
        options["image"] = tmp_path / "picture.exr"
    closed, opened = bake_linear(preset, ramp="open", **options)
    assert np.abs(closed - untouched).max() < 1e-3 < 0.1 < np.abs(opened - untouched).max()
