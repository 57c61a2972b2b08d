"""The compositor works out parts of a screen effect on fewer pixels, and gives the same picture."""

import bpy
import numpy as np
import pytest

from support.pixels import pixel_centers, psnr
from support.stage import feed_compositor, glowing_plane, shot
from support.studio import render
from swirl_addon import api
from swirl_addon.compiler.graph import FREE
from swirl_addon.compiler.grids import FEWEST_ROWS
from swirl_addon.compiler.kernels import Kernel, plan_of
from swirl_addon.compiler.linking import composite_function
from swirl_addon.compiler.placement import function_named, measure
from swirl_addon.compiler.targets.numpy_kernel import evaluate_each
from swirl_addon.model.registry import effect_named
from swirl_addon.scene.compositor import depth

HOLES = ["schwarzschild", "sphere_wormhole"]


@pytest.mark.each_version
@pytest.mark.parametrize(
    "preset", [HOLES[0], pytest.param(HOLES[1], marks=pytest.mark.thorough)], ids=str
)
def test_the_half_size_warp_matches_the_full_size_one(scene, preset):
    """The frame is a strip of a 1080p one, with sides of odd length."""
    size = (241, 1081)
    shot(size).render.compositor_device = "CPU"
    hole = api.add_effect(preset)
    api.set_values(hole, use_bloom=False, use_depth=False)
    u, v = pixel_centers(*size)
    stripes = [0.5 + 0.5 * np.sin(each) for each in (80 * u, 360 * v, 30 * u + 90 * v)]
    feed_compositor(np.dstack([*stripes, np.ones_like(u)]).astype(np.float32))
    half = render()
    nodes = (node for group in bpy.data.node_groups for node in group.nodes if node.type == "GROUP")
    [rows] = [node.inputs[FEWEST_ROWS] for node in nodes if "original" in node.inputs]
    rows.default_value = size[1]
    full = render()
    assert np.ptp(full[..., 0]) > 0.9 and 40 < psnr(half, full) < 90
    assert np.abs(half - full)[[0, -1]].max() < 0.01


@pytest.mark.each_version
def test_edges_are_the_same_in_their_box_as_over_the_whole_frame(scene, monkeypatch):
    """One plane is cut by the frame's edge, and the other is thinner than a coarse pixel."""

    def picture():
        hole = api.add_effect("black_hole")
        api.set_values(hole, hole_radius=0.4)
        found = render()
        hole.hide_render = True
        return found

    shot((201, 601)).render.compositor_device = "CPU"
    glowing_plane((1, 0, 0), (0.4, -1, 0.3), 0.4).rotation_euler.y = 0.2
    glowing_plane((0, 1, 0), (0, -1, -0.6), 0.3).scale.y = 0.02
    boxed, round_front = picture(), depth._round_front
    monkeypatch.setattr(depth, "_round_front", lambda *given: round_front(*given[:-1], 1.0))
    assert (boxed[..., 1] - boxed[..., 0] > 0.3).sum() > 30
    # The Anti-Aliasing node rounds a little differently in an image of another size.
    assert np.abs(boxed - picture()).max() < 0.05


@pytest.mark.parametrize("preset", HOLES)
def test_nothing_shows_outside_the_rectangle_that_is_worked_out(preset):
    effect, random = effect_named(preset), np.random.default_rng(25)
    options = effect.chosen(effect.defaults)
    is_hole = preset == HOLES[0]
    rectangle = "schwarzschild_disc_rectangle" if is_hole else "wormhole_rectangle"
    shown = function_named(
        effect, options, "schwarzschild_seen_disc" if is_hole else "wormhole_pixel_ray"
    )
    u, v = (each.astype(np.float32).ravel() for each in pixel_centers(96, 96))
    bounded = 0
    for _ in range(60):
        pole = random.normal(size=3)
        values = {"disc_size": random.choice([7, 20, 100]), "thickness": random.choice([0, 0.3, 5])}
        values = values if is_hole else {"throat_length": random.choice([0, 2, 50])}
        size = values["disc_size"] * effect.defaults["mass"] if is_hole else 1.2
        view = {
            "view_has_camera": (1.0,),
            "view_is_perspective": (1.0,),
            "view_focal": (0.5,),
            "view_pole": tuple(pole / np.linalg.norm(pole)),
            "view_center": tuple(random.uniform(0, 1, 2)),
            "view_scale": (random.uniform(0.03, 0.35) / size,),
        }
        given = effect.to_uniforms(effect.defaults | values, view)
        left, bottom, right, top = measure(effect, options, rectangle, given)
        everywhere = {**given, "uv": (u, v), "within": (-1, -1, 2, 2)}
        [found] = evaluate_each(shown, u.size, everywhere, {"noise": lambda u, v: (0.7 + 0 * u,)})
        seen = found[:, 3 if is_hole else 2]  # This is the disc's alpha, or whether a ray passes.
        is_outside = (u < left) | (u > right) | (v < bottom) | (v > top)
        assert seen.max() > 0.1 and seen[is_outside].max(initial=0) < 2e-3, (values, view)
        bounded += is_outside.any()
    assert bounded > 30


def test_a_kernel_holds_only_arithmetic_on_pixels():
    """A single value or a call within one would have Blender write out all that is still needed."""
    effect = effect_named("schwarzschild")
    function = composite_function(effect, effect.chosen(effect.defaults))
    images = frozenset(("uv", "original", "background", "front", "is_soft", "u_share"))
    plan = plan_of(function, images, True)
    single = {*plan.once.gives, *(node for node in plan.inputs if node.data not in images)}
    kernels = [step for step in plan.steps if isinstance(step, Kernel)]
    for kernel in kernels:
        pairs = zip(kernel.function.inputs, kernel.takes, strict=True)
        varying = {own for own, taken in pairs if taken not in single}
        for node in kernel.function.nodes:
            if varying.intersection(node.args):
                varying.add(node)
            assert node.op in FREE or (node in varying and node.width == 1 and node.op != "call")
    assert sum(kernel.function.size for kernel in kernels) > 30 * len(kernels)
