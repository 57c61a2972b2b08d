import numpy as np
import pytest

from support.exits import markers_in
from support.pixels import read_image
from support.stage import find_hole

# A white wall behind a hole, seen through a camera.
SHOT = """
import math
scene = bpy.context.scene
scene.camera = camera = bpy.data.objects.new('Camera', bpy.data.cameras.new('Camera'))
scene.collection.objects.link(camera)
camera.location, camera.rotation_euler = (0, -5, 0), (math.pi / 2, 0, 0)
scene.render.resolution_x, scene.render.resolution_y = 480, 300
scene.render.engine, scene.view_settings.view_transform = 'BLENDER_WORKBENCH', 'Standard'
scene.eevee.taa_samples = scene.cycles.preview_samples = 1
scene.render.image_settings.file_format = 'OPEN_EXR'

def plane(color, location, size):
    bpy.ops.mesh.primitive_plane_add(size=size, location=location, rotation=(math.pi / 2, 0, 0))
    material = bpy.data.materials.new('Flat')
    material.diffuse_color = (*color, 1)
    tree = material.node_tree
    glow = tree.nodes.new('ShaderNodeEmission')
    glow.inputs[0].default_value = (*color, 1)
    tree.links.new(glow.outputs[0], tree.nodes['Material Output'].inputs[0])
    bpy.context.object.data.materials.append(material)
    return bpy.context.object

wall = plane((1, 1, 1), (0, 4, 0), 60)
for shading in (space.shading, scene.display.shading):
    shading.light, shading.show_object_outline = 'FLAT', False
hole = api.add_effect('black_hole')
api.set_values(hole, hole_radius=0.08, hole_edge=0.95, radius=0.3, strength=3.0)
hole.location = (0.4, 0, 0.2)
space.region_3d.view_perspective = 'CAMERA'
space.show_region_toolbar = space.show_region_tool_header = False
"""
FRAME = """
from bpy_extras.view3d_utils import location_3d_to_region_2d as project
points = [camera.matrix_world @ p for p in camera.data.view_frame(scene=scene)]
xs, ys = zip(*(project(region, space.region_3d, p) for p in points))
result = min(xs), region.height - max(ys), max(xs) - min(xs), max(ys) - min(ys)
"""
COUNT_READS = """
buffer = addon.viewport.scene_buffer
reads, buffer.real_read = [], getattr(buffer, 'real_read', buffer.read_color)
buffer.read_color = lambda *given: reads.append(1) or buffer.real_read(*given)
"""
ENGINES = {
    "solid": "pass",
    "material": "scene.render.engine = 'BLENDER_EEVEE'; space.shading.type = 'MATERIAL'",
    "eevee": "scene.render.engine = 'BLENDER_EEVEE'; space.shading.type = 'RENDERED'",
    "cycles": "scene.render.engine = 'CYCLES'; space.shading.type = 'RENDERED'",
}


@pytest.fixture
def shot(window):
    window.run(SHOT)
    return window


def hole_in(window, picture):
    """Row and column of the dark patch near the Empty, in the view, and its radius."""
    row, column = window.pixel_of(window.run("result = hole.location[:]"))
    patch = picture[row - 70 : row + 70, column - 70 : column + 70]
    (x, y), radius = find_hole(patch.mean(axis=-1, keepdims=True) > 0.5)
    return np.array([column - 70 + x, row - 70 + y]), radius


def distance_from_hole(window, shape):
    """In frame heights."""
    row, column = window.pixel_of(window.run("result = hole.location[:]"))
    rows, columns = np.indices(shape[:2])
    return np.hypot(rows - row, columns - column) / window.run(FRAME)[3]


@pytest.mark.parametrize(
    "change",
    [
        "pass",
        "space.region_3d.view_camera_zoom = 22; space.region_3d.view_camera_offset = (0.06, -0.04)",
        "data = camera.data; data.sensor_fit, data.shift_x, data.shift_y = 'VERTICAL', 0.15, 0.1",
        "scene.render.resolution_x = 220; camera.data.lens = 35; camera.data.shift_x = 0.1",
        "camera.data.type = 'ORTHO'; camera.data.ortho_scale = 4",
    ],
)
def test_camera_view_and_the_render_put_the_hole_in_the_same_place(shot, change, tmp_path):
    shot.run(change)
    center, radius = hole_in(shot, shot.view())
    left, top, width, _ = shot.run(FRAME)
    shot.run(f"scene.render.filepath = {str(tmp_path / 'f12.exr')!r}")
    shot.run("bpy.ops.render.render(write_still=True)")
    rendered = read_image(tmp_path / "f12.exr")
    expected, expected_radius = find_hole(rendered > 0.22)
    zoom = width / rendered.shape[1]
    assert np.abs(center - (expected * zoom + (left, top))).max() < 1
    assert abs(radius - expected_radius * zoom) < 1


@pytest.mark.parametrize("overlays", [True, False])
@pytest.mark.parametrize("engine", ENGINES)
def test_it_bends_what_is_behind_and_changes_nothing_outside_its_radius(shot, engine, overlays):
    shot.run(f"""
        space.overlay.show_overlays = space.show_gizmo = {overlays}
        space.overlay.show_cursor = space.overlay.show_extras = False
        behind, front = plane((0, 1, 0), (1.35, 3, 0.35), 0.4), plane((1, 0, 0), (0.1, -1, 0), 0.3)
        bpy.ops.object.select_all(action='DESELECT')
        hole.hide_set(True)
        {ENGINES[engine]}
    """)
    green, red, center = (
        tuple(shot.pixel_of(point)) for point in ((1.35, 3, 0.35), (0.2, -1, 0.1), (0.45, 0, 0.27))
    )
    off = shot.view(until=lambda view: view[green][0] < 0.2 < view[red][0])
    shot.run("hole.hide_set(False)")
    on = shot.view(until=lambda view: view[center].max() < 0.03 and view[red][0] > 0.9)
    distance = distance_from_hole(shot, on.shape)
    below_the_status_text = np.indices(distance.shape)[0] > 110 * (engine == "cycles")
    changed = (np.abs(on - off).max(axis=-1) > 1.01 / 255) & below_the_status_text
    assert not np.argwhere(changed & (distance > 0.305)).tolist()
    places = [np.argwhere((v[..., 1] > v[..., 0] + 0.9) & (distance < 0.3)) for v in (off, on)]
    assert np.hypot(*(places[1].mean(axis=0) - places[0].mean(axis=0))) > 5
    assert np.abs(on[red] - off[red]).max() < 2 / 255
    is_red = [(view[..., 0] > 0.9) & (view[..., 1] < 0.6) & (distance < 0.3) for view in (off, on)]
    assert is_red[1].sum() == pytest.approx(is_red[0].sum(), rel=0.12)


def test_over_the_empty_background_the_hole_is_black_and_overlays_stay_on_top(shot):
    shot.run("""
        wall.hide_set(True)
        hole.empty_display_size = 1
        space.overlay.show_overlays = True
        bpy.ops.object.select_all(action='DESELECT')
        hole.select_set(True)
    """)
    picture = shot.view()
    in_hole = picture[distance_from_hole(shot, picture.shape) < 0.07]
    assert np.median(in_hole) < 1.5 / 255 and in_hole[:, 0].max() > 0.7


def test_glow_takes_the_scenes_view_transform(shot, tmp_path):
    shot.run(f"""
        wall.active_material.node_tree.nodes['Emission'].inputs[1].default_value = 0
        api.set_values(hole, use_glow=True, glow=3.0)
        scene.view_settings.view_transform, scene.view_settings.exposure = 'AgX', -1
        scene.eevee.taa_render_samples = 1
        {ENGINES["eevee"]}
    """)
    picture, frame = shot.view(), shot.run(FRAME)
    shot.run(f"""
        scene.render.resolution_x, scene.render.resolution_y = {round(frame[2])}, {round(frame[3])}
        scene.render.image_settings.file_format = 'PNG'
        scene.render.filepath = {str(tmp_path / "f12.png")!r}
        bpy.ops.render.render(write_still=True)
    """)
    rendered = read_image(tmp_path / "f12.png")[..., :3]
    seen = picture[round(frame[1]) :, round(frame[0]) :][: len(rendered), : rendered.shape[1]]
    assert rendered.max() > 0.8 and np.abs(seen - rendered).mean() < 0.004


def test_it_is_applied_once_with_the_viewport_compositor(shot):
    shot.run(f"plane((0, 1, 0), (1.35, 3, 0.35), 0.4); {ENGINES['eevee']}")
    by_handler = shot.view()
    shot.run("space.shading.use_compositor = 'CAMERA'")
    by_compositor = shot.view()
    near = distance_from_hole(shot, by_handler.shape) < 0.3
    assert by_handler[near].min() < 0.03
    assert np.abs(by_handler - by_compositor)[near].mean() < 0.01


def test_each_eye_of_a_stereo_view_has_it_at_its_own_place(shot):
    shot.run("""
        scene.render.use_multiview, camera.data.stereo.interocular_distance = True, 0.4
        camera.data.stereo.pivot, camera.data.stereo.convergence_distance = 'CENTER', 8
        space.overlay.show_overlays, marker = False, plane((1, 0, 0), (0.4, 0, 0.2), 0.1)
    """)
    places = []
    for eye in ("LEFT", "RIGHT"):
        shot.run(f"space.stereo_3d_camera = {eye!r}; hole.hide_set(True)")
        picture = shot.view()
        is_red = picture[..., 0] - picture[..., 1] > 0.5
        row, column = (round(each.mean()) for each in np.nonzero(is_red))
        shot.run("hole.hide_set(False)")
        patch = shot.view()[row - 70 : row + 70, column - 70 : column + 70, 1:2]
        assert find_hole(patch > 0.5)[0] == pytest.approx((70.5, 70.5), abs=1.5)
        places.append(column)
    assert places[0] - places[1] > 15


def test_effects_share_one_capture_which_their_own_edits_reuse(shot):
    shot.run("other = api.add_effect('black_hole'); other.location.x = -0.8")
    picture = shot.view()
    for point in ((0.4, 0, 0.2), (-0.8, 0, 0)):
        assert picture[tuple(shot.pixel_of(point))].max() < 0.03

    def reads_after(step):
        shot.view()
        shot.run(COUNT_READS + step)
        shot.view()
        return shot.run("result = len(reads)")

    assert reads_after("area.tag_redraw()") == 1
    assert reads_after("hole['strength'] = 1.0; hole.update_tag(); area.tag_redraw()") == 0
    assert reads_after("wall.location.y = 5") == 1
    assert reads_after("hole.hide_set(True); other.location.y = -9") == 0


def test_fast_preview_looks_alike(shot):
    shot.run("plane((0, 1, 0), (1.35, 3, 0.35), 0.4)")
    full = shot.view()
    shot.run("api.set_values(hole, half_resolution=True)")
    error, distance = np.abs(shot.view() - full), distance_from_hole(shot, full.shape)
    assert 0 < error[distance < 0.3].mean() < 0.01 and error[distance > 0.31].max() == 0


def test_a_shader_that_fails_gives_one_message_and_the_plain_scene(shot):
    shot.run("""
        from dataclasses import replace
        effects = addon.model.registry.effects()
        good = effects['black_hole']
        bad = good.sources[-1]._replace(text=good.sources[-1].text.replace('window', 'filter'))
        effects['black_hole'] = replace(good, sources=(*good.sources[:-1], bad))
        hole.update_tag()
    """)
    try:
        for _ in range(3):
            shot.run("area.tag_redraw()")
            assert shot.view()[tuple(shot.pixel_of((0.4, 0, 0.2)))].min() > 0.9
        shot.allowed_messages = 1
        assert "black_hole.glsl:5: " in shot.log
    finally:
        shot.run("effects['black_hole'] = good")


def test_the_true_shadow_from_20_masses(shot):
    shot.run("""
        bpy.data.objects.remove(hole)
        camera.data.sensor_fit, camera.data.lens = 'VERTICAL', 15
        scene.world = bpy.data.worlds.new('White')
        scene.world.node_tree.nodes['Background'].inputs[0].default_value = (1, 1, 1, 1)
        hole = api.add_effect('schwarzschild')
        api.set_values(hole, mass=0.25, use_disc=False, stars=0.0)
    """)
    center, radius = hole_in(shot, shot.view())
    assert np.abs(center[::-1] - shot.pixel_of((0, 0, 0))).max() < 1
    expected = np.tan(np.radians(14.269)) * 15 / 24 * shot.run(FRAME)[3]
    assert radius == pytest.approx(expected, abs=0.5)


@pytest.mark.parametrize(("kind", "gradual"), [("PERSP", True), ("ORTHO", True), ("PERSP", False)])
def test_things_at_each_depth_are_bent_as_in_a_render(shot, kind, gradual, tmp_path):
    shot.run(f"""
        camera.data.type, camera.data.ortho_scale = {kind!r}, 4
        api.set_values(hole, radius=0.6, strength=2.0, use_gradual={gradual})
        plane((1, 0, 0), (1.2, 1.2, 0.2), 0.2), plane((0, 1, 0), (-0.4, 3.5, 0.4), 0.3)
        plane((0, 0, 1), (0.4, -1, 0.8), 0.2)
        scene.render.engine, scene.cycles.samples = 'CYCLES', 4
        scene.cycles.use_denoising, scene.render.filepath = False, '{tmp_path}/f.exr'
        bpy.ops.render.render(write_still=True)
    """)
    left, top, width, _ = shot.run(FRAME)
    seen = (markers_in(shot.view()[80:, 80:]) + 80.5 - (left, top)) * 480 / width
    assert np.abs(seen - 0.5 - markers_in(read_image(tmp_path / "f.exr"))).max() < 1.5


@pytest.mark.parametrize("first", ["glowing_hole", "screen_swirl"])
def test_a_second_effect_bends_what_the_first_has_left_as_in_a_render(shot, first, tmp_path):
    shot.run(f"""
        hole.name, hole.location = 'Second', (0.9, 0, 0)
        api.set_values(hole, radius=1.5)
        earlier = api.add_effect({first!r})
        earlier.name, earlier.location.x = 'First', -0.6
        if 'use_bloom' in api.get_values(earlier):
            api.set_values(earlier, use_bloom=False)
        wall.location.y, wall.active_material = 40, plane((0, 0, 0), (0, -9, 0), 1).active_material
        plane((0, 1, 0), (-1.4, 3, 0), 0.8)
        scene.render.engine, scene.cycles.samples = 'CYCLES', 4
        scene.cycles.use_denoising, scene.render.filepath = False, '{tmp_path}/f.exr'
        bpy.ops.render.render(write_still=True)
    """)
    left, top, width, _ = shot.run(FRAME)
    rows, columns = ((np.arange(side) + 0.5) * width / 480 for side in (300, 480))
    seen = shot.view()[np.ix_((top + rows).astype(int), (left + columns).astype(int))]
    # Solid view whitens what is brighter than white, which adds blue.
    is_lit = read_image(tmp_path / "f.exr")[..., :2] > 0.2
    differs = (seen[..., :2] > 0.2 ** (1 / 2.2)) != is_lit
    assert is_lit.sum() > 1000 and differs.sum() < 0.1 * is_lit.sum()


def test_a_traced_hole_is_the_screen_effect_until_cycles_draws(shot):
    shot.run("""
        bpy.data.objects.remove(hole)
        scene.render.engine, scene.world = 'CYCLES', bpy.data.worlds.new('White')
        scene.world.node_tree.nodes['Background'].inputs[0].default_value = (1, 1, 1, 1)
        api.set_values(api.add_effect('traced_hole'), mass=0.06, use_disc=False, stars=0)
    """)
    row, column = shot.pixel_of((0, 0, 0))
    middle = np.s_[row - 70 : row + 70, column - 70 : column + 70]
    solid = find_hole(shot.view()[middle] > 0.2)
    shot.run("space.shading.type = 'RENDERED'")
    traced = find_hole(
        shot.view(
            until=lambda view: view[row, column - 60].min() > 0.9 and view[row, column].max() < 0.1
        )[middle]
        > 0.2
    )
    assert solid[1] > 30 and traced[1] == pytest.approx(solid[1], rel=0.25)
