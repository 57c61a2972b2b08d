"""Collections and selections, as a camera sees them."""

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from support.exits import ball
from support.flipbooks import frames_of, swirl_meta, vectors_of
from support.pixels import cells, psnr
from support.shots import into, select
from support.stage import shot
from support.studio import LINEAR, bake_linear, render, swirl
from swirl_addon import api, compat
from swirl_addon.scene.state.owner import properties_of


def stage(engine="CYCLES"):
    scene = shot((48, 48), engine, (0.5, 0.5, 0.5))
    scene.render.film_transparent, scene.frame_end = True, 8
    scene.cycles.samples, scene.cycles.filter_width = 4, 1.5
    return scene


def moving_cube():
    bpy.ops.mesh.primitive_cube_add(size=0.8, rotation=(0.4, 0.3, 0))
    (cube := bpy.context.object).driver_add("location", 0).driver.expression = "0.1 * frame - 0.4"
    return cube


def state():
    kinds = (
        "objects",
        "scenes",
        "cameras",
        "lights",
        "materials",
        "node_groups",
        "images",
        "actions",
    )
    blocks = (*bpy.data.materials, *bpy.data.objects)
    muted = [c.mute for b in blocks if b.animation_data for c in b.animation_data.drivers]
    bpy.context.view_layer.update()
    values = [
        {k: v for k, v in properties_of(b).items() if not k.startswith("swirl")} for b in blocks
    ]
    return (
        [len(getattr(bpy.data, kind)) for kind in kinds],
        muted,
        values,
        bpy.context.scene.frame_current,
    )


@pytest.mark.parametrize("engine", ["CYCLES", "EEVEE"])
def test_cells_equal_plain_renders_and_the_rest_is_left_out(scene, tmp_path, engine):
    stage(engine)
    home, portal = into(moving_cube(), "Effect"), api.add_effect("classic_portal")
    into(portal, "Effect")
    other = ball((1, 0, 0), Matrix.Translation((0, -2, 0)), 0.3)
    timing = {"loop": False, "frame_start": 1, "frame_end": 7, "exposure": 0}
    baked = bake_linear(home, frames=2, size=48, view="camera", **timing)
    other.hide_render = True
    assert psnr(baked, [render(1), render(7)]) > 45 > 30 > psnr(*baked)


def test_the_stone_ring_is_in_its_sheet_or_is_named(scene, tmp_path):
    stage()
    portal = api.add_portal_scene("classic_portal", new_scene=False)
    assert "is left out" in api.plan_bake(portal).source.warnings[0]
    select(portal)
    bpy.ops.swirl.bake_flipbook(
        directory=str(tmp_path),
        subject="SELECTION",
        frames=4,
        size=48,
        format="exr",
        alpha="premultiplied",
        engine={"godot"},
    )
    from swirl_addon.operators.bake import last_results

    result = last_results[portal.active_material.session_uid]
    alpha = cells(result)[..., 3]
    assert 0.15 < (alpha > 0.9).mean() < 0.6 and alpha[:, 20:28, 20:28].max() < 0.1
    assert swirl_meta(result)["loop"] and result.report["loop_seam"] < 1.5
    assert (tmp_path / "godot/Classic Portal_flipbook_3d.tscn").exists()


def test_clips_and_sparks_render_as_they_stack_and_the_scene_is_left_as_it_was(scene, tmp_path):
    stage().cycles.samples = 16
    portal = api.add_effect("spark_ring")
    api.set_values(portal, spark_count=300, use_light=False)
    before, options = state(), {"frames": 8, "size": 48, "clips": True}
    assert not api.plan_bake([portal], **options).source.uses_the_scene
    stacked = np.minimum(bake_linear([portal], samples=16, **options), 1)
    portal.constraints.new("LIMIT_DISTANCE")
    assert api.plan_bake([portal], **options).source.uses_the_scene
    steps = api.start_bake([portal], tmp_path / "out", **options)
    for _ in range(4):
        next(steps)
    steps.close()
    assert state() == before and not (tmp_path / "out").exists()
    rendered = np.minimum(bake_linear([portal], **options), 1)
    assert state() == before and rendered[0].max() == 0 == rendered[-1, 20:26, 20:28].max()
    brightness = [each[..., :3].mean(axis=(1, 2, 3)) for each in (stacked, rendered)]
    assert np.corrcoef(*brightness)[0, 1] > 0.95 and stacked[0].max() == 0


def test_a_keyed_object_is_back_in_its_pose_after_a_bake(scene, tmp_path):
    stage()
    cube = moving_cube()
    for frame, scale in ((1, 0.4), (8, 1.0)):
        cube.scale.z = scale
        cube.keyframe_insert("scale", frame=frame)
    scene.frame_set(1)
    api.bake_flipbook([cube], tmp_path, frames=2, size=16)
    assert (cube.scale.z, cube.location.x) == pytest.approx((0.4, -0.3))


def test_a_stack_stays_on_the_gpu_and_agrees_with_a_render(scene, tmp_path):
    stage().cycles.filter_width = 1.0
    scene.cycles.samples = 16
    front, back = api.add_effect("dark_vortex", size=1), api.add_effect("classic_portal")
    api.set_values(front, use_strands=False, use_mist=False, throat=0, use_bloom=False)
    api.set_values(front, intensity=2, use_detail=False)  # Fine, hot lines differ by their filter.
    front.location, front.rotation_euler.y = (0.7, -0.2, 0.3), 0.5
    options = {"frames": 2, "size": 64, "exposure": 0, "view": "front", "maps": "motion"}
    result = api.bake_flipbook([back, front], tmp_path, **LINEAR | options)
    assert swirl_meta(result)["backend"] == "gpu" and np.abs(vectors_of(result)).max() > 0.02
    back.modifiers.new("Nothing", "TRIANGULATE")
    assert (
        psnr(np.minimum(bake_linear([back, front], **options), 1), np.minimum(cells(result), 1))
        > 30
    )


def test_a_stack_has_vectors_also_for_a_shader_that_declares_none(scene, tmp_path):
    stage()
    portal, shader = api.add_effect("classic_portal"), api.add_shader(api.new_shader("vortex"))
    shader.location.x = 3
    result = api.bake_flipbook([portal, shader], tmp_path, frames=2, size=32, maps="motion")
    moved = np.abs(vectors_of(result)).max(axis=(0, 1, 3))
    assert min(moved[:12].max(), moved[20:].max()) > 0.02


def test_a_rewired_material_is_rendered(scene):
    stage()
    tree = (portal := api.add_effect("classic_portal")).active_material.node_tree
    tint = tree.nodes.new("ShaderNodeVectorMath")
    tint.operation, tint.inputs[1].default_value = "MULTIPLY", (0, 1, 0)
    tree.links.new(tree.nodes["Swirl FX"].outputs[0], tint.inputs[0])
    tree.links.new(tint.outputs[0], tree.nodes["Add Shader"].inputs[0])
    red, green, _, _ = bake_linear(portal, size=32)[0].max(axis=(0, 1))
    assert red == 0 < green


@pytest.mark.parametrize("engine", ["CYCLES", "EEVEE"])
def test_directions_fit_the_whole_animation_with_vectors_and_normals(scene, tmp_path, engine):
    stage(engine).cycles.samples = 1
    scene.frame_start, scene.frame_end = 2, 4
    maps = {"maps": "motion,normal", "data_depth": "16", "engine": "godot,web"}
    result = api.bake_flipbook([moving_cube()], tmp_path, frames=2, size=40, directions=2, **maps)
    assert list(result.sidecar["animations"]) == ["Cube_000", "Cube_180"]
    covers = cells(result)[..., 3] > 0.5
    columns = np.array([np.nonzero(each)[1].mean() for each in covers])
    assert not covers[:, :, [0, 1, -2, -1]].any() and covers[:, :, 3:5].any()
    moved = np.diff(columns)[[0, 2]]
    assert moved[0] > 3 and moved[1] == pytest.approx(-moved[0], abs=0.5)
    assert vectors_of(result)[[0, 2], 20, 20] * 40 == pytest.approx(
        np.outer(moved, (1, 0)), abs=0.6
    )
    normals = frames_of(result, "normal") * 2 - 1
    assert normals[0, 0, 0] == pytest.approx((0, 0, 1), abs=0.01)
    assert normals[0, 20, 18] == pytest.approx((-0.115, -0.372, 0.921), abs=0.02)


def test_a_loop_is_blended_shut_and_a_hole_bends_what_is_baked_with_it(scene, tmp_path):
    stage().frame_end = 12
    cube, options = moving_cube(), {"frames": 12, "size": 24, "loop": True}
    seams = [
        api.bake_flipbook(cube, tmp_path, blend_loop=b, **options).report["loop_seam"]
        for b in (False, True)
    ]
    assert seams[0] > 5 and seams[1] < 2
    cube.location.y, hole = 2, api.add_effect("black_hole")
    hole.location.x = -0.3
    trees = compat.compositor_trees(scene)
    api.set_values(hole, hole_radius=0.2)
    picture = bake_linear([cube, hole], size=32, loop=False)[0]
    assert picture[16, 16].tolist() == [0, 0, 0, 1] and picture[..., 0].max() > 0.1
    assert compat.compositor_trees(scene) == trees


def test_a_collection_bakes_from_the_command_line_and_again_from_its_json(scene, tmp_path):
    stage()
    into(moving_cube(), "Crate")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "props.blend"))
    asked = ("--collection", "Crate", "--view", "isometric", "--frames", 2, "--size", 24)
    assert swirl("bake", "props.blend", "--out", "a/b/c", *asked, cwd=tmp_path).returncode == 0
    done = swirl("bake", tmp_path / "a/b/c/Crate.json", "--out", tmp_path / "d")
    assert (tmp_path / "d/Crate.png").read_bytes() == (tmp_path / "a/b/c/Crate.png").read_bytes(), (
        done.stderr
    )


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"view": "camera", "directions": 2}, "one direction"),
        ({"directions": 17}, "from 1 to 16"),
        ({"maps": "layers"}, "no layers map"),
        ({"values": {"radius": 2}}, "change it there"),
    ],
)
def test_what_cannot_be_is_refused(scene, options, words):
    stage()
    with pytest.raises(api.SwirlError, match=words):
        api.plan_bake([moving_cube()], **options)
    with pytest.raises(api.SwirlError, match="nothing to frame"):
        api.plan_bake([scene.camera])


def test_a_portal_with_an_exit_renders_without_a_second_view(scene, tmp_path, capfd):
    stage()
    portal = api.add_effect("classic_portal")
    api.set_destination(portal, api.add_effect("classic_portal"))
    scene.collection.objects.link(twin := portal.copy())
    result = api.bake_flipbook([twin], tmp_path, frames=1, size=8)
    assert "without its exit" in result.warnings[0]
    assert "Failed to add relation" not in "".join(capfd.readouterr())
