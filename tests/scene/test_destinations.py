"""The view through a portal, by each route."""

import math

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from support.exit_shots import from_exit, miss, stage
from support.exits import EYES, NO_SWIRL, ball, looking_from, marked_exit, markers_in
from support.pixels import psnr
from support.shots import mend, said, select, update
from support.stage import plain_world, uv_picture, write_picture
from support.studio import bake_linear, render, render_on_farm
from swirl_addon import api, compat

ENGINES = ("CYCLES", "EEVEE")


@pytest.mark.parametrize("elsewhere", [False, True], ids=["here", "another scene"])
@pytest.mark.parametrize("engine", ENGINES)
def test_the_view_is_that_of_a_camera_at_the_exit(scene, engine, elsewhere):
    camera = stage(engine).camera
    portal, *ends = marked_exit(api, bpy.data.scenes.new("Far") if elsewhere else None)
    for eye in EYES:
        camera.matrix_world = looking_from(eye)
        update()
        assert miss(picture := render(), from_exit(portal, *ends)) < 0.5
        assert picture[..., :3].min(axis=2).max() < 0.1, "what is behind the exit shows"
    ball((1, 1, 0), Matrix.Translation(np.multiply(EYES[1], 0.5)), radius=0.5)
    assert render()[..., 2].max() < 0.02


@pytest.mark.parametrize("engine", ENGINES)
def test_a_farm_follows_both_ends_and_a_cut(scene, engine):
    first = stage(engine).camera
    portal, far, behind = marked_exit(api)
    scene.collection.objects.link(second := bpy.data.objects.new("Second", first.data.copy()))
    second.matrix_world, second.data.type, second.data.ortho_scale = (
        looking_from(EYES[1]),
        "ORTHO",
        3,
    )
    for frame, camera in ((1, first), (2, second)):
        scene.timeline_markers.new("Cut", frame=frame).camera = camera
        for obj in (portal, far):
            obj.location.x += 0.1
            obj.rotation_euler.z += 0.04
            for name in ("location", "rotation_euler"):
                obj.keyframe_insert(name, frame=frame)
    for frame, picture in enumerate(render_on_farm(1, 2), 1):
        scene.frame_set(frame)
        assert miss(picture, from_exit(portal, far, behind)) < 0.6


def counts(portal):
    kinds = ("objects", "scenes", "cameras", "meshes", "materials", "node_groups", "images")
    found = {
        kind: len(set(getattr(bpy.data, kind).keys()) - {"Render Result", "Viewer Node"})
        for kind in kinds
    }
    nodes = len(portal.active_material.node_tree.nodes)
    keys = [sorted(block.keys()) for block in (*bpy.data.objects, *bpy.data.materials)]
    trees = [t for t in compat.compositor_trees(bpy.context.scene) if compat.IS_5]
    return found, nodes, keys, trees, len(bpy.context.view_layer.aovs), bpy.context.scene.camera


def test_the_route_follows_the_engine_and_leaves_nothing_behind(scene):
    stage()
    portal, far, _ = marked_exit(api)
    api.set_destination(portal, None)
    walker = ball((1, 1, 1), Matrix.Translation((3, -1, 0)))
    # Pass Through turns Contact on, and a part that is switched off is kept.
    api.add_contact(portal, [walker])
    api.remove_contact(portal)
    update()
    before = set(scene.objects), 1, counts(portal)[1:]
    api.set_destination(portal, far)
    traced = render()
    api.add_pass_through(portal, [walker])
    api.add_fly_through(portal)
    scene.render.engine = compat.EEVEE
    update()
    assert miss(render(), traced) < 0.5 and said() == []
    api.set_destination(portal, None)
    api.remove_pass_through(portal, [walker])
    api.remove_fly_through(portal)
    assert (set(scene.objects), len(bpy.data.scenes), counts(portal)[1:]) == before
    assert not scene.animation_data and not walker.modifiers and not walker.animation_data


def test_in_cycles_the_far_side_lights_the_room(scene):
    stage(size=(48, 48)).cycles.samples = 64
    portal, far, _ = marked_exit(api)
    ball((0, 9, 0), far.matrix_world @ Matrix.Translation((0, 0, -9)), radius=6)
    bpy.ops.mesh.primitive_plane_add(size=6, location=(0, 0, -1.1))
    lit = render()[-4:, :, 1].mean()
    api.set_values(portal, strength=0)
    assert lit > 0.02 + 2 * render()[-4:, :, 1].mean()


def test_another_scene_brings_its_world_and_says_what_it_lacks(scene):
    stage(size=(32, 32))
    elsewhere = bpy.data.scenes.new("Far")
    plain_world((0.1, 0.4, 0.8))
    elsewhere.world = scene.world
    plain_world((0, 0, 0))
    marked_exit(api, elsewhere)
    assert np.median(render()[12:20, 14:22, :3], axis=(0, 1)) == pytest.approx(
        (0.1, 0.4, 0.8), abs=0.01
    )
    [problem] = api.check_scene()
    assert "reflections" in problem.message and problem.fix


@pytest.mark.parametrize("engine", ENGINES)
def test_odd_exits_give_a_sensible_picture(scene, engine):
    stage(engine, (48, 48)).camera.matrix_world = Matrix.Translation(
        (0, -2.5, 0)
    ) @ Matrix.Rotation(math.pi / 2, 4, "X")
    plain_world((0.2, 0.2, 0.2))
    first = api.add_effect("classic_portal")
    alone = render()
    second = api.add_effect("classic_portal")
    second.location.y, second.rotation_euler.z = -3, math.pi
    select(second, first)
    bpy.ops.swirl.link_portals()
    facing = render()
    assert np.isfinite(facing).all() and facing[..., :3].min() > 0.15
    assert any("through other portals" in line for line in said()) == (engine == "EEVEE")
    api.set_progress(first, 0)
    assert np.ptp(render()[..., :3]) < 0.01
    api.set_progress(first, 1)
    select(second)
    bpy.ops.object.delete()
    update()
    assert psnr(render(), alone) > 35
    mend("deleted")
    api.set_destination(first, first)
    assert render()[24, 24, :3] == pytest.approx(0.2, abs=0.02)


def test_a_plain_empty_is_left_upright(scene):
    stage().camera.matrix_world = Matrix.Translation((0, -4, 0)) @ Matrix.Rotation(
        math.pi / 2, 4, "X"
    )
    api.set_values(portal := api.add_effect("classic_portal"), **NO_SWIRL)
    scene.collection.objects.link(far := bpy.data.objects.new("Exit", None))
    far.location.x = 50
    for color, place in zip(np.eye(3), ((50, 1, 0), (50.4, 1, 0), (50, 1, 0.4)), strict=True):
        ball(color, Matrix.Translation(place))
    api.set_destination(portal, far)
    middle, right, up = markers_in(render())
    assert right - middle == pytest.approx((25, 0), abs=1) and up - middle == pytest.approx(
        (0, -25), abs=1
    )


@pytest.mark.parametrize(
    ("back", "marked", "lit"), [("same", 1, 1), ("swirl", 0, 1), ("nothing", 0, 0)]
)
def test_what_the_back_shows(scene, back, marked, lit):
    camera = stage().camera
    api.set_values(portal := marked_exit(api)[0], back=back, rim_gain=1, rim_width=0.02)
    front = render()
    camera.matrix_world = Matrix.Rotation(math.pi, 4, "Z") @ camera.matrix_world
    picture = render()
    assert (psnr(picture, front) > 35, picture[..., :3].max() > 0.5) == (marked, lit)
    assert said() == [] and portal.active_material["swirl_has_exit"] == 2


def test_the_swirl_clears_from_the_center_and_bends_only_the_rim(scene, tmp_path):
    api.set_destination(
        portal := api.add_effect("doorway"), write_picture(tmp_path / "a.exr", uv_picture((96, 96)))
    )
    api.set_values(portal, outline="circle", opening="trace", bend=0, veil=0, rim_gain=0)
    bare = bake_linear(portal, loop=False)[0]
    assert bare[48, 48] == pytest.approx((0.5, 0.5, 1, 1), abs=0.02) and bare[2, 2].max() == 0
    api.set_values(portal, veil=1, bend=1)
    changed = np.abs(bake_linear(portal, loop=False)[0] - bare).max(axis=2)
    assert changed[40:56, 40:56].max() < 0.01 < 0.05 < changed[48, 76:84].max()
    api.set_values(portal, clearing=0)
    assert np.abs(bake_linear(portal, loop=False)[0] - bare)[40:56, 40:56].max() > 0.1


@pytest.mark.parametrize("engine", ENGINES)
def test_a_panorama_lines_up_with_the_same_world(scene, tmp_path, engine):
    stage(engine, (64, 64))
    api.set_values(portal := api.add_effect("classic_portal"), **NO_SWIRL)
    api.set_destination(portal, write_picture(tmp_path / "sky.exr", uv_picture((256, 128))))
    through = render()
    tree, background = plain_world()
    (sky := tree.nodes.new("ShaderNodeTexEnvironment")).image = portal.active_material[
        "destination_image"
    ]
    tree.links.new(sky.outputs[0], background.inputs[0])
    portal.hide_render = True
    assert np.abs(through - render())[26:40, 30:44].max() < 0.004


def test_a_flat_image_stands_at_its_depth(scene, tmp_path):
    camera = stage(size=(65, 65)).camera
    api.set_values(portal := api.add_effect("classic_portal"), **NO_SWIRL)
    api.set_destination(portal, write_picture(tmp_path / "a.exr", uv_picture((96, 96))))
    api.set_values(portal, destination_depth=2.5)
    camera.location, camera.rotation_euler = (1, -4, 0), (math.pi / 2, 0, math.atan(0.25))
    assert render()[32, 32, :2] == pytest.approx((0.5 - 0.625 / 4, 0.5), abs=0.005)


def test_a_captured_panorama_shows_what_the_exit_did_and_bakes(scene):
    camera = stage(size=(96, 96)).camera
    camera.matrix_world = looking_from((0.02, -0.1, 0.01))
    camera.data.lens, camera.data.clip_start = 18, 0.01
    portal, *_ = marked_exit(api)
    assert "capture a panorama" in api.plan_bake(portal).source.warnings[0]
    through, objects = render(), set(bpy.data.objects)
    assert api.capture_panorama(portal, 512).packed_file
    assert miss(render(), through) < 6
    assert set(bpy.data.objects) <= objects and len(bpy.data.scenes) == 1
    api.set_values(portal, destination="exit")
    assert bake_linear(portal)[0, ..., 2].max() > 0.5 and not api.plan_bake(portal).source.warnings


def test_bad_destinations_are_refused(scene, tmp_path):
    portal, hole = api.add_effect("classic_portal"), api.add_effect("black_hole")
    for effect, target in ((hole, portal), (portal, 3), (portal, tmp_path / "no.png")):
        with pytest.raises(api.SwirlError):
            api.set_destination(effect, target)
    stage()
    with pytest.raises(api.SwirlError, match="no exit"):
        api.add_fly_through(portal)
    assert api.get_values(portal)["destination"] == "none"
