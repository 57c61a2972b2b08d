"""Outlines, openings, gradients and depth: their shapes, and that every target agrees on them."""

import math

import bpy
import numpy as np
import pytest

from support import formulas
from support.pixels import psnr
from support.shots import lit_size, said, select, update
from support.stage import write_picture
from support.studio import bake_linear, render, set_up_render
from support.tables import PORTAL_VARIANTS
from swirl_addon import api
from swirl_addon.scene.sync import run_deferred_updates

SOLID = {"blend": "alpha", "edge_softness": 0.005}
RIM_ALONE = {"pattern_gain": 0, "core_gain": 0, "rim_width": 0.05}


def at_progress(obj, progress):
    api.set_progress(obj, progress)
    return bake_linear(obj, loop=False, size=112)[0]


@pytest.mark.parametrize("variant", PORTAL_VARIANTS, ids=lambda v: f"{v['outline']}-{v['opening']}")
def test_cycles_and_both_backends_agree(scene, variant):
    set_up_render()
    api.set_values(obj := api.add_effect("classic_portal"), **variant)
    api.set_progress(obj, 0.5)
    gpu, cpu = (bake_linear(obj, loop=False, frame_start=9, backend=b)[0] for b in ("gpu", "cpu"))
    assert gpu.max() > 0.5 and psnr(gpu, cpu) > 50
    assert psnr(render(9)[..., :3], gpu[..., :3]) > 40


def test_eevee_agrees_on_them_all(scene):
    """Large enough that EEVEE's mips leave the noise of a narrow outline alone."""
    count, baked = len(PORTAL_VARIANTS), []
    set_up_render("EEVEE", size=(320 * count, 320), width=2.24 * count)
    for index, variant in enumerate(PORTAL_VARIANTS):
        api.set_values(obj := api.add_effect("classic_portal"), **variant)
        api.set_progress(obj, 0.5)
        obj.location.x = 2.24 * (index + 0.5 - count / 2)
        baked.append(bake_linear(obj, loop=False, frame_start=9, size=320)[0])
    for found, expected in zip(np.hsplit(render(9), count), baked, strict=True):
        assert psnr(found[..., :3], expected[..., :3]) > 35


@pytest.mark.parametrize("outline", ["rectangle", "arch", "oval"])
def test_the_rim_is_as_wide_on_the_long_side_as_on_the_short(outline):
    white = dict.fromkeys(("color_inner", "color_outer"), (1, 1, 1))
    values = RIM_ALONE | white | {"outline": outline, "proportion": 0.45}
    picture = bake_linear("classic_portal", size=400, values=values)[0, ..., 0]
    assert picture[200, 200:].sum() == pytest.approx(picture[200:, 200].sum(), rel=0.05)


@pytest.mark.parametrize(
    ("values", "area"),
    [
        ({"outline": "rectangle", "corner": 0}, 2.4),
        ({"outline": "rectangle", "corner": 1, "proportion": 2}, 1 + math.pi / 4),
        ({"outline": "arch", "corner": 0}, 1.2 * 1.4 + math.pi * 0.18),
        ({"outline": "oval"}, math.pi * 0.6),
        ({"outline": "polygon", "sides": 3, "corner": 0}, 0.75 * 3**0.5),
        ({"outline": "rift", "jaggedness": 0}, 1.28),
    ],
)
def test_an_outline_encloses_its_area(values, area):
    alpha = bake_linear("classic_portal", size=200, values=SOLID | values)[0, ..., 3]
    assert alpha.mean() * 2.24**2 == pytest.approx(area, rel=0.02)


def outline_source(kind, folder):
    """A ring whose hole is half its width."""
    if kind == "image":
        ring = abs(abs(formulas.offsets((300, 300))) - 0.3) < 0.1
        return write_picture(folder / "ring.png", np.dstack([ring * 255] * 4).astype(np.uint8))
    bpy.ops.curve.primitive_bezier_circle_add(radius=4, location=(9, 9, 9), rotation=(1, 2, 3))
    ring = bpy.context.object
    bpy.ops.curve.primitive_bezier_circle_add(radius=2, location=(9, 9, 9), rotation=(1, 2, 3))
    select(bpy.context.object, ring)
    bpy.ops.object.join()
    if kind != "curve":
        ring.data.dimensions, ring.data.fill_mode, ring.data.extrude = "2D", "BOTH", 0.1
    if kind == "mesh":
        bpy.ops.object.convert(target="MESH")
    return ring


@pytest.mark.parametrize("kind", ["curve", "filled curve", "mesh", "image"])
def test_a_custom_outline_has_its_sources_shape(scene, tmp_path, kind):
    api.set_values(obj := api.add_effect("classic_portal"), **SOLID)
    api.set_outline(obj, outline_source(kind, tmp_path))
    ring = abs(2.24 * abs(formulas.offsets((112, 112))) - 0.75) < 0.25
    assert np.mean((at_progress(obj, 1)[..., 3] > 0.5) != ring) < 0.015


def test_text_reads_the_right_way_and_is_followed(scene):
    api.set_values(obj := api.add_effect("classic_portal"), **SOLID)
    bpy.ops.object.text_add()
    text = bpy.context.object
    text.data.body = "L"
    api.set_outline(obj, text)
    rows, columns = np.nonzero(at_progress(obj, 1)[..., 3] > 0.5)
    assert rows.mean() > 60 and columns.mean() < 52
    text.data.body = "T"
    update()
    run_deferred_updates()
    assert np.nonzero(at_progress(obj, 1)[..., 3] > 0.5)[0].mean() < 52


def test_several_shapes_make_one_outline_and_text_may_be_extruded(scene):
    def covered(*words, extrude=0.0):
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        api.set_values(portal := api.add_effect("classic_portal"), **SOLID)
        for line, word in enumerate(words):
            bpy.ops.object.text_add(location=(0, -line, 0))
            bpy.context.object.data.body, bpy.context.object.data.extrude = word, extrude
        bpy.ops.object.select_all(action="SELECT")
        bpy.context.view_layer.objects.active = portal
        bpy.ops.swirl.set_outline()
        return at_progress(portal, 1)[..., 3] > 0.5

    expected = covered("GO\nON")
    for found in (covered("GO", "ON"), covered("GO\nON", extrude=2)):
        assert (found & expected).sum() > 0.98 * (found | expected).sum() > 500


def test_a_render_shows_an_outline_that_was_edited_but_not_saved(scene):
    set_up_render()
    api.set_values(portal := api.add_effect("classic_portal"), **SOLID)
    bpy.ops.curve.primitive_bezier_circle_add(location=(20, 0, 0))
    api.set_outline(portal, bpy.context.object)
    bpy.context.object.scale.x = 0.3
    width, height = lit_size(render())
    assert width / height == pytest.approx(0.3, abs=0.08)


def test_what_encloses_nothing_is_refused(scene):
    obj = api.add_effect("classic_portal")
    bpy.ops.curve.primitive_bezier_curve_add()
    for source in (bpy.context.object, bpy.data.images.new("Opaque", 4, 4), scene.world):
        with pytest.raises(api.SwirlError):
            api.set_outline(obj, source)
    assert api.get_values(obj)["outline"] == "circle"


@pytest.mark.parametrize("uvs", ["none", "even", "useless"])
def test_one_click_fills_a_mesh(scene, uvs):
    set_up_render(width=6).render.film_transparent = True
    mesh = bpy.data.meshes.new("Doorway")
    mesh.from_pydata(
        [(0, 0, -2), (1.5, 0, -2), (1.5, 0, 1), (0.75, 0, 2), (0, 0, 1)], [], [range(5)]
    )
    scene.collection.objects.link(obj := bpy.data.objects.new("Doorway", mesh))
    for corner, vertex in (
        zip(mesh.uv_layers.new().uv, mesh.vertices, strict=True) if uvs != "none" else ()
    ):
        corner.vector = vertex.co.xz / 9 + type(vertex.co)((0.2, 0.5)) if uvs == "even" else (0, 0)
    whole = render()[..., 3]
    select(obj)
    api.set_values(api.apply_preset("classic_portal"), **SOLID)
    bpy.ops.swirl.set_outline()
    api.add_ramp(obj, "open", 1, 10)
    assert np.mean(abs(render(20)[..., 3] - whole)) < 0.01 and said() == []
    api.set_values(radius=api.get_values()["radius"] / 2)
    assert render()[..., 3].sum() == pytest.approx(whole.sum() / 4, rel=0.1)


def test_without_fit_the_mesh_cuts_a_large_portal(scene):
    set_up_render(width=2).render.film_transparent = True
    bpy.ops.mesh.primitive_plane_add(rotation=(math.pi / 2, 0, 0))
    api.set_values(api.apply_preset("classic_portal"), radius=1.7, **SOLID)
    assert render()[2, 2, 3] == 0
    api.set_values(fit=False)
    assert render()[2, 2, 3] == 1


def test_each_opening_runs_from_nothing_to_the_same_portal_its_own_way(scene):
    obj, halfway = api.add_effect("classic_portal"), []
    api.set_values(obj, fit=False, **SOLID)
    settled = at_progress(obj, 1)
    for opening in ("grow", "trace", "tear", "burn", "burst"):
        api.set_values(obj, opening=opening)
        assert at_progress(obj, 0).max() == 0 and psnr(at_progress(obj, 1), settled) > 60, opening
        assert psnr(at_progress(obj, 0.999), settled) > 35, opening
        halfway.append(at_progress(obj, 0.35))
    assert all(psnr(a, b) < 25 for n, a in enumerate(halfway) for b in halfway[:n])
    traced = halfway[1][..., :3]
    assert traced[:, 70:].sum() > 20 * traced[:, :42].sum()


def test_a_gradient_colors_by_radius_past_white(scene):
    stops = [(0.0, (4.0, 0.0, 0.0)), (0.5, (0.0, 4.0, 0.0)), (1.0, (0.0, 0.0, 40.0))]
    api.set_gradient(obj := api.add_effect("classic_portal"), stops[::-1])
    assert api.get_gradient(obj) == stops and api.get_values(obj)["coloring"] == "heat"
    api.set_values(obj, coloring="radius", intensity=1)
    picture = at_progress(obj, 1)
    assert [picture[56, column, :3].argmax() for column in (57, 79, 100)] == [0, 1, 2]
    api.set_values(obj, intensity=10)
    assert at_progress(obj, 1).max() > 5 * picture.max() > 100
    with pytest.raises(api.SwirlError, match="stop"):
        api.set_gradient(obj, [(2, (1, 1, 1))])


def test_the_gradients_widget_and_its_values_follow_each_other(scene):
    owner = api.add_effect("spark_ring").active_material
    api.set_gradient(owner, [(0.25, (1, 0, 0)), (0.75, (0, 2, 0))])
    editor = owner["swirl_ramp_editor"]
    stops = editor.nodes["gradient"].color_ramp.elements
    assert [(stop.position, stop.color[1]) for stop in stops] == [(0.25, 0), (0.75, 2)]
    stops.new(0.5).color = (0, 0, 3, 1)
    editor.update_tag()
    update()
    assert api.get_values(owner)["gradient"][1] == (0.5, (0, 0, 3))


@pytest.mark.parametrize("side", [-1, 1])
def test_depth_moves_the_core_towards_the_cameras_side(scene, side):
    camera = set_up_render().camera
    camera.location, camera.rotation_euler.z = (3 * side, -4, 0), side * math.atan(0.75)
    api.set_values(api.add_effect("classic_portal"), pattern_gain=0, rim_gain=0, core_size=0.1)
    assert abs(render()[48, :, 2].argmax() - 47.5) < 1
    api.set_values(use_parallax=True, depth=0.2)
    assert 6 < (render()[48, :, 2].argmax() - 47.5) * side < 12


def test_the_pattern_takes_the_scenes_motion_blur(scene):
    set_up_render(samples=64).cycles.filter_width = 0.2
    api.set_values(api.add_effect("classic_portal"), spin=6)
    sharp, moments = (
        render(9),
        np.mean([render(9 + lag) for lag in np.linspace(-0.225, 0.225, 10)], axis=0),
    )
    scene.render.use_motion_blur = True
    assert psnr(render(9), moments) > psnr(sharp, moments) + 8


def test_an_option_that_is_off_adds_no_node(scene):
    api.add_effect("classic_portal")
    names = {group.name for group in bpy.data.node_groups}
    assert not any(
        word in name for name in names for word in ("spark", "outline_box", "hot", "Slope", "foam")
    )
    assert len(bpy.data.objects) == 1 and not bpy.data.lights
