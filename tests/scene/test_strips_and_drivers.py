"""Ramps and speeds play the same from NLA strips and drivers as from keys."""

import bpy
import numpy as np
import pytest

from support.animation import driven, push_down
from support.pixels import psnr
from support.shots import said
from support.studio import key, render, render_on_farm, set_up_render
from swirl_addon import api


def phases(owner, frames):
    return np.array([driven(owner, frame)["spin_phase"][0] for frame in frames])


@pytest.mark.parametrize("closing", ["close", "collapse"])
def test_pushing_down_and_sliding_a_strip_only_delays_the_picture(scene, closing):
    set_up_render(width=4, samples=4)
    material = api.add_effect("spark_ring").active_material
    api.add_ramp(None, "open", 1, 12)
    api.add_ramp(None, closing, 16, 28)
    key(material, "spin", {1: 0.0, 20: 2.0}, "BEZIER")
    expected = [render(frame) for frame in (8, 22)]
    strip = push_down(material)
    assert min(map(psnr, render_on_farm(8, 22, 14), expected)) > 38 and said() == []
    before = driven(material, 22)
    strip.frame_start_ui += 100
    api.set_values()
    after = driven(material, 122)
    assert all(after[k] == pytest.approx(before[k], abs=2e-3) for k in ("radius", "strength"))


@pytest.mark.parametrize("what", ["spin", "time_scale", "swirl_time_scale"])
def test_a_driven_speed_is_summed_over_time_as_a_keyed_one_is(scene, what):
    material, frames = api.add_effect("classic_portal").active_material, (1, 7, 30, 41)
    holder = scene if what.startswith("swirl") else material
    key(holder, what, {1: 2.0, 41: 0.0})
    expected = phases(material, frames)
    holder.animation_data.action = None
    holder.driver_add(f'["{what}"]').driver.expression = "clamp(2.05-frame/20,0,2)"
    bpy.context.view_layer.update()
    api.set_values()
    assert phases(material, frames) == pytest.approx(expected, abs=2e-3) and said() == []
    holder.driver_remove(f'["{what}"]')
    holder[what] = 1.0
    holder.update_tag()
    bpy.context.view_layer.update()
    api.set_values()
    assert not [name for name in holder.keys() if "played" in name]  # noqa: SIM118
    assert np.diff(phases(material, (1, 11, 21)), 2) == pytest.approx([0], abs=1e-5)


@pytest.mark.skipif(bpy.app.version < (5, 0), reason="Blender 4.5 has one working space")
@pytest.mark.parametrize("in_strip", [False, True])
def test_keyed_colors_follow_a_change_of_working_space(scene, in_strip):
    keyed, *plain = (api.add_effect("classic_portal").active_material for _ in range(3))
    colors = {1: (0.25, 0.9, 1.8), 11: (2.0, 0.9, 0.1)}
    key(keyed, "color_inner", colors)
    for material, color in zip(plain, colors.values(), strict=True):
        api.set_values(material, color_inner=color)
    if in_strip:
        push_down(keyed)
    bpy.ops.wm.set_working_color_space(working_space="ACEScg", convert_colors=True)
    bpy.context.view_layer.update()
    api.check_scene()
    for frame, material in zip(colors, plain, strict=True):
        assert driven(keyed, frame)["color_inner"] == pytest.approx(
            material["color_inner"], abs=1e-3
        )
        assert material["color_inner"][0] != pytest.approx(colors[frame][0], abs=0.05)
