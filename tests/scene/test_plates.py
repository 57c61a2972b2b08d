"""Effects in a filmed shot: the plate, its lens, its matte, its light and its layers."""

from types import SimpleNamespace

import bpy
import numpy as np
import OpenImageIO as oiio
import pytest
from bl_operators.clip import CLIP_OT_setup_tracking_scene as SetupTrackingScene
from bpy_extras.object_utils import world_to_camera_view

from support import plates
from support.footage import UPRIGHT, write_movie, write_photo
from support.pixels import psnr
from support.plates import SIZE, levels, linear, picture
from support.stage import glowing_plane, node_in, shot
from support.studio import render, render_on_farm, set_up_render
from swirl_addon import api, compat
from swirl_addon.components.footage.lens import lens_of
from swirl_addon.scene.compositor import user_tree

ENGINES = ("CYCLES", "EEVEE")
BARE = dict.fromkeys(("use_bloom", "use_light", "use_sparks", "use_strands", "use_mist"), False)
LOG = "ACEScct" if compat.IS_5 else "Linear Rec.2020"  # No view transform gives either.
ACTOR = plates.actor() == 1


def changed(image, frame):
    return np.abs(levels(image) - picture(frame)).max(axis=-1) > 1


def said():
    return [problem.message for problem in api.check_scene()]


def nodes_of(scene, kind):
    return [node for node in compat.compositor_trees(scene)[0].nodes if node.type == kind]


def ring(**values):
    portal = api.add_effect("spark_ring")
    api.set_values(portal, **values)
    return portal


def saved(file):
    scene = bpy.context.scene
    scene.render.filepath = str(file)
    bpy.ops.render.render(write_still=True)
    return oiio.ImageBuf(str(file)).get_pixels(oiio.FLOAT)[..., :3]


@pytest.mark.parametrize("engine", ENGINES)
def test_on_a_farm_the_plate_is_untouched_and_effects_stay_on_their_track(scene, tmp_path, engine):
    api.set_up_footage(plates.tracked_shot(tmp_path, samples=8))
    # Without overscan, the second would be cut off by the render's edge.
    places = [(-3.2, 0, 2.5), (3.9, 0, 2.4)]
    for place in places:
        dot = api.add_effect("classic_portal", size=0.2)
        dot.location = place
        api.set_values(dot, pattern_gain=0, core_gain=4, rim_turbulence=0, opacity=0)
    script = f"scene.render.engine = {compat.EEVEE!r}" * (engine == "EEVEE")
    rows, columns = np.indices(SIZE[::-1]) + 0.5
    for frame, image in zip((1, 3), render_on_farm(1, 3, 2, script), strict=True):
        added, reached = (image[..., :3] - linear(picture(frame))).sum(axis=-1), False
        for x, y in (plates.pixel_of(place, frame) for place in places):
            is_near = np.hypot(columns - x, rows - y) < 6
            found = [np.average(each, weights=added * is_near) for each in (columns, rows)]
            assert added[is_near].max() > 0.2 and np.hypot(*np.subtract(found, (x, y))) < 0.5
            reached |= is_near
        assert not changed(image, frame)[~reached].any() and image[..., 3].min() == 1
    assert plates.pixel_of(places[1], 3)[0] > SIZE[0] - 7 and said() == []


@pytest.mark.parametrize("engine", ENGINES)
def test_a_portal_lights_the_floor_behind_an_actor_and_its_layers_rebuild_the_shot(
    scene, tmp_path, engine
):
    api.set_up_footage(plates.tracked_shot(tmp_path, engine), plates.write_matte(tmp_path))
    portal, plate = ring(use_haze=True), linear(picture(2))
    api.set_destination(portal, plates.write(tmp_path / "far.png", picture(2)[..., ::-1]))
    api.add_passes(str(tmp_path))
    image = render(2)[..., :3]
    layers = plates.read_layers(tmp_path / "swirl_passes_0002.exr")
    assert psnr(plates.merged(plate, layers), image) > 60 and portal["swirl_has_floor"]
    assert np.abs(layers["Residual"]).mean() < 1e-4 and layers["Glow"].min() > -1e-4

    x, y = plates.pixel_of((0, -1.2, 0), 2).astype(int)
    lamp = next(obj for obj in scene.objects if obj.type == "LIGHT")
    lamp = lamp.evaluated_get(bpy.context.evaluated_depsgraph_get())
    way = np.subtract(lamp.matrix_world.translation, (0, -1.2, 0))
    lit = lamp.data.energy * way[2] / (2 * np.pi) ** 2 / (way @ way + 0.45**2) ** 1.5
    assert layers["Light"][y, x] - 1 == pytest.approx(np.array(lamp.data.color) * lit, abs=0.08)
    assert image[y, x, 0] > 1.5 * plate[y, x, 0] and np.allclose(layers["Light"][:15], 1)

    x, y = plates.pixel_of((0, 0, 1), 2).astype(int)
    middle = np.s_[y - 12 : y + 8, x - 8 : x + 4]
    assert psnr(layers["Far View"][middle], plate[middle][..., ::-1]) > 27
    assert layers["Matte"][middle].min() > 0.99 and layers["Matte"][ACTOR].max() == 0
    assert layers["Sparks"].max() > 1 and layers["Sparks"][ACTOR].max() == 0
    over_actor = (image - plate)[..., 0][ACTOR]
    assert over_actor.min() > -1e-4 and 0.01 < over_actor.max() < 0.5
    assert (layers["Glow"][..., 0] > 0.003)[layers["Matte"][..., 0] == 0].mean() > 0.03
    moved = np.abs(layers["ST Map"][..., 0] * SIZE[0] - np.arange(SIZE[0]) - 0.5)
    assert moved.max() > 0.3 and max(moved[:, :40].max(), moved[ACTOR].max()) < 0.001


@pytest.mark.parametrize("width", [30, 2], ids=["ground", "rug"])
def test_a_plane_of_the_users_at_height_0_is_the_filmed_floor_or_lies_on_it(scene, tmp_path, width):
    plane = glowing_plane((0, 1, 0), (0, 0, 0), width)
    plane.rotation_euler = (0, 0, 0)
    api.set_up_footage(plates.tracked_shot(tmp_path))
    image = render(1)
    column, row = plates.pixel_of((0, 0, 0), 1).astype(int)
    if width == 30:
        assert not changed(image, 1).any() and "Floor Catcher" not in scene.objects
    else:
        assert (
            np.abs(image[row - 1 : row + 2, column - 9 : column + 9, :3] - (0, 1, 0)).max() < 0.02
        )
    assert ring(**BARE).location.z == pytest.approx(1)
    api.remove_footage()
    assert not (plane.is_shadow_catcher or plane.is_holdout or plane.keys())


def test_a_matte_is_soft_wraps_light_and_can_be_keyed_off(scene, tmp_path):
    api.set_up_footage(plates.tracked_shot(tmp_path), plates.write_matte(tmp_path))
    glowing_plane((0.5, 0.5, 0.5), (0, 0, 2), 3).visible_shadow = False
    for frame, value in {1: 1.0, 2: 1.0, 3: 0.0}.items():
        scene["swirl_in_front"], scene["swirl_light_wrap"] = value, float(frame == 2)
        for key in ("swirl_in_front", "swirl_light_wrap"):
            scene.keyframe_insert(f'["{key}"]', frame=frame)
    plain, wrapped, behind = (render(frame)[40, 90:120, :3] for frame in (1, 2, 3))
    matte = plates.actor()[40, 90:120, None]
    expected = [linear(picture(n))[40, 90:120] * matte + 0.5 * (1 - matte) for n in (1, 2)]
    assert np.abs(plain - expected[0]).max() < 0.003 and np.abs(behind - 0.5).max() < 0.003
    wrap = (wrapped - expected[1])[:, 0]
    assert wrap.max() > 0.05 and wrap[17] < 0.003


@pytest.mark.parametrize("kind", ["mask", "alpha", "holdout"])
def test_a_hole_bends_the_plate_and_leaves_what_is_in_front(scene, tmp_path, kind):
    clip, matte = plates.tracked_shot(tmp_path), None
    if kind == "mask":
        matte = bpy.data.masks.new("Roto")
        spline = matte.layers.new().splines.new()
        spline.points.add(3)
        spline.use_cyclic = True
        for point, at in zip(spline.points, ((0.5, 0), (0.6, 0), (0.6, 1), (0.5, 1)), strict=True):
            point.co, point.handle_type = at, "VECTOR"
    elif kind == "alpha":
        pixels = np.dstack([picture(1), np.uint8(plates.actor() * 255)])
        matte = plates.write(tmp_path / "keyed.png", pixels)
    else:
        bpy.ops.mesh.primitive_cube_add(location=(0.27, -3, 1.5), scale=(0.2, 0.05, 2))
        bpy.context.object.is_holdout = True
    api.set_up_footage(clip, matte)
    hole = api.add_effect("black_hole", world_units=True)
    hole.location = (0, 1, 2)
    api.add_passes(str(tmp_path))
    image = render(2)[..., :3]
    x, y = plates.pixel_of(hole.location, 2).astype(int)
    assert image[y, x - 1].max() < 0.03 and changed(image, 2)[20:50, 50:85].mean() > 0.8
    assert not changed(image, 2)[:, 105:110].any() and not changed(image, 2)[85:].any()
    layers = plates.read_layers(tmp_path / "swirl_passes_0002.exr")
    assert psnr(plates.merged(linear(picture(2)), layers), image) > 60
    assert np.median(np.abs(layers["Residual"])) < 1e-4


def test_a_traced_hole_bends_the_plate_and_an_exit_shows_its_own_sky(scene, tmp_path):
    api.set_up_footage(plates.tracked_shot(tmp_path))
    hole = api.add_effect("traced_hole")
    hole.location = (0, 9, 3)
    api.set_values(hole, use_disc=False, use_bloom=False)
    image = render(2)
    assert changed(image, 2)[:40].mean() > 0.5 and np.median(image[:20, :, 2]) > 0.15
    bpy.data.objects.remove(hole)
    scene.world = bpy.data.worlds.new("Sky")
    compat.node_tree_of(scene.world).nodes["Background"].inputs[0].default_value = (0, 1, 0, 1)
    bpy.ops.object.empty_add(location=(0, 0, 200))
    exit_ = bpy.context.object
    api.set_destination(ring(**BARE), exit_)
    api.add_passes(str(tmp_path))
    x, y = plates.pixel_of((0, 0, 1), 2).astype(int)
    assert render(2)[y, x, :3] == pytest.approx((0, 1, 0), abs=0.05)
    layers = plates.read_layers(tmp_path / "swirl_passes_0002.exr")
    assert layers["Far View"][y, x] == pytest.approx((0, 1, 0), abs=0.05)


@pytest.mark.parametrize("space", ["sRGB", "Rec.1886", "Display P3", LOG, "Non-Color", "ACEScg"])
def test_a_plate_is_saved_as_it_was_read(scene, tmp_path, space):
    set_up_render().render.image_settings.file_format = "PNG"
    scene.view_settings.exposure, is_float = 1, space == "ACEScg"
    pixels = np.float32(8 * linear(picture(1))) if is_float else picture(1)
    image = bpy.data.images.load(
        str(plates.write(tmp_path / ("a.exr" if is_float else "a.png"), pixels))
    )
    api.set_up_footage(image)
    image.colorspace_settings.name = space
    ring(**BARE | {"use_bloom": True}).location.y = -50
    if is_float:
        scene.render.image_settings.file_format = "OPEN_EXR"
        scene.render.image_settings.color_depth = "32"
        assert np.abs(saved(tmp_path / "out.exr") - pixels).max() < 0.004
    else:
        assert np.abs(255 * saved(tmp_path / "out.png") - pixels).max() < 1.01
    api.remove_footage()
    view = scene.view_settings
    assert (view.view_transform, view.exposure, scene.render.film_transparent) == ("AgX", 1, False)


@pytest.mark.parametrize(
    ("model", "coefficients"),
    [
        ("POLYNOMIAL", {"k1": 0.1, "k2": -0.05, "k3": 0.03}),
        ("DIVISION", {"division_k1": -0.1, "division_k2": 0.04}),
        ("NUKE", {"nuke_k1": 0.05, "nuke_k2": 0.01, "nuke_p1": 0.03, "nuke_p2": -0.02}),
        ("BROWN", {"brown_k1": 0.1, "brown_k4": 0.05, "brown_p1": 0.02, "brown_p2": -0.01}),
    ],
)
@pytest.mark.skipif(not compat.IS_5, reason="Blender 4.5's node shifts its result by pixels")
def test_each_lens_model_agrees_with_blenders(scene, tmp_path, model, coefficients):
    clip = plates.tracked_shot(tmp_path, samples=1)
    scene.render.resolution_x, scene.render.resolution_y = SIZE
    lens, scene.render.compositor_device = clip.tracking.camera, "CPU"
    lens.distortion_model, lens.principal_point = model, (0.06, -0.1)
    for name in (name for name in coefficients if hasattr(lens, name)):
        setattr(lens, name, coefficients[name])
    tree = compat.new_compositor_tree(scene)
    uvs, node = (
        tree.nodes.new(f"CompositorNode{k}") for k in ("ImageCoordinates", "MovieDistortion")
    )
    node.clip = clip
    compat.choose(node, "Type", "Distort", before_5="distortion_type")
    tree.links.new(nodes_of(scene, "R_LAYERS")[0].outputs[0], uvs.inputs[0])
    tree.links.new(uvs.outputs["Normalized"], node.inputs[0])
    tree.links.new(node.outputs[0], user_tree.output_of(tree))
    theirs = render(1)[::-1][20:-20, 25:-25]
    rows, columns = np.indices(SIZE[::-1])[:, 20:-20, 25:-25] + 0.5
    ours = lens_of(clip).undistorted(uv := columns / SIZE[0] + 1j * rows / SIZE[1])
    errors = (np.dstack([ours.real, ours.imag]) - theirs[..., :2]) * SIZE
    # Where the distorted image has an odd size, Blender shifts all of it by half a pixel.
    assert np.abs(errors).max() < 0.55 and np.ptp(errors, axis=(0, 1)).max() < 0.1
    assert np.abs(ours - uv).max() * SIZE[0] > 1
    assert np.abs(lens_of(clip).distorted(ours) - uv).max() < 1e-6


def set_up_tracking_scene(clip):
    """Runs the steps of Blender's operator, which itself needs a window and a solve."""
    editor = SimpleNamespace(clip=clip, clip_user=SimpleNamespace(proxy_render_size="FULL"))
    context = SimpleNamespace(scene=bpy.context.scene, space_data=editor)
    type("Steps", (), dict(vars(SetupTrackingScene)))().execute(context)
    bpy.context.scene.camera.constraints.clear()  # Its keys stand for the solve.
    bpy.context.scene.render.use_motion_blur = False
    bpy.data.batch_remove([o for o in bpy.data.objects if o.name in ("Cube", "Light")])


@pytest.mark.parametrize("is_first", [True, False])
def test_it_joins_setup_tracking_scene_before_or_after(scene, tmp_path, is_first):
    clip = plates.tracked_shot(tmp_path)
    if not is_first:
        api.set_up_footage(clip)
    set_up_tracking_scene(clip)
    for _ in range(2):
        api.set_up_footage(clip.filepath)
    portal = ring(**BARE)
    portal.location = (2, 0, 1.2)
    image = render(2)
    assert len(bpy.data.movieclips) == len(nodes_of(scene, "MOVIECLIP")) == 1
    assert (
        sum(o.is_shadow_catcher for o in scene.objects)
        == len(scene.camera.data.background_images)
        == 1
    )
    assert not changed(image, 2)[:, :100].any() and changed(image, 2).sum() > 200 and said() == []
    added = (levels(image) - picture(2))[..., 0] > 40
    rows, columns = np.nonzero(added)
    middle = np.array([columns.min() + columns.max(), rows.min() + rows.max()]) / 2
    assert np.abs(middle + 0.5 - plates.pixel_of(portal.location, 2)).max() < 2.5
    api.remove_footage()
    assert all(
        over.inputs[0].is_linked or over.inputs[1].is_linked
        for over in nodes_of(scene, "ALPHAOVER")
    )
    assert not any(node.mute for node in node_tree_of(scene).nodes)
    assert scene.camera.data.sensor_width == pytest.approx(plates.SENSOR)
    assert all(layer.use for layer in scene.view_layers)


def node_tree_of(scene):
    return compat.compositor_trees(scene)[0]


def test_an_effect_stays_in_place_on_a_plate_that_the_user_has_undistorted(scene, tmp_path):
    clip = plates.tracked_shot(tmp_path)
    set_up_tracking_scene(clip)
    scene.render.resolution_x, scene.render.resolution_y = SIZE
    scene.render.film_transparent, scene.render.compositor_device = True, "CPU"
    before, hole = render(2), api.add_effect("black_hole")
    hole.location = (-2, 0, 2)
    values = api.get_values(hole)
    api.set_values(hole, strength=0, pull=0, rotation_speed=0)
    assert psnr(render(2)[:, 60:], before[:, 60:]) > 50
    api.set_values(hole, **values)
    scene.frame_set(2)
    x, y, _ = world_to_camera_view(scene, scene.camera, hole.location)
    assert render(2)[int((1 - y) * SIZE[1]), int(x * SIZE[0]), :3].max() < 0.03


def test_a_movie_gives_its_size_rate_and_range_and_plays_in_a_region(scene, tmp_path):
    movie = write_movie(tmp_path, 20)
    set_up_render().render.fps = 50
    bpy.ops.swirl.set_up_footage(filepath=str(movie))
    render_ = scene.render
    assert (render_.resolution_x, render_.fps, scene.frame_start, scene.frame_end) == (
        16,
        24,
        1,
        20,
    )
    assert scene.camera.data.background_images[0].clip == scene.active_clip
    assert np.abs(levels(render(17)) - 34).max() < 1
    scene.frame_end = 40
    assert "shorter than the scene" in said()[0]
    scene.frame_end = 3
    api.set_up_footage(plates.write_plate(tmp_path))
    render_.use_border = render_.use_crop_to_border = True
    render_.border_min_x, render_.border_max_y = 0.25, 0.5
    assert np.abs(levels(render(3)) - picture(3)[54:, 48:]).max() < 1
    assert len(scene.camera.data.background_images) == len(nodes_of(scene, "MOVIECLIP")) == 1


def test_a_photo_is_upright_on_every_frame_and_leaves_no_trace(scene, tmp_path):
    set_up_render()
    api.set_up_footage(write_photo(tmp_path, 6))
    assert scene.frame_end == 250 and np.abs(levels(render(99)) - UPRIGHT).mean() < 8
    bpy.ops.swirl.remove_footage()
    assert list(scene.objects) == [scene.camera] and not node_in(scene)
    assert not scene.view_layers[0].use_pass_position


def test_bad_footage_is_named_and_changes_nothing(scene, tmp_path):
    set_up_render()
    plate, matte = plates.write_plate(tmp_path), plates.write_matte(tmp_path, frames=2)
    small = plates.write(tmp_path / "small.png", picture(1, (96, 54)))
    (tmp_path / "broken.mp4").write_text("no movie")
    for number in (1, 2, 4):
        plates.write(tmp_path / f"gap{number}.png", picture(1))

    def refused(message, *footage):
        before = state()
        with pytest.raises(api.SwirlError, match=message):
            api.set_up_footage(*footage)
        assert state() == before

    def state():
        data = [len(each) for each in (bpy.data.images, bpy.data.movieclips, bpy.data.objects)]
        return data, list(scene.keys()), scene.frame_end, scene.render.resolution_x, node_in(scene)

    refused(r"nowhere\.mov is missing", tmp_path / "nowhere.mov")
    refused(r"matte .*nowhere\.png is missing", plate, tmp_path / "nowhere.png")
    refused("damaged", tmp_path / "broken.mp4")
    refused("Frame 3 of the sequence", tmp_path / "gap1.png")
    refused("96 × 54 .* 192 × 108", plate, small)
    refused("matte .* is shorter .* frames 1 to 2", plate, matte)
    refused("a path, an image or a movie clip", 7)
    scene.frame_end = 10
    refused("shorter than the scene: it has frames 1 to 3", plate)


@pytest.mark.parametrize("engine", ["CYCLES", pytest.param("EEVEE", marks=pytest.mark.thorough)])
def test_with_no_plate_a_portals_layers_lay_it_over_the_background(scene, tmp_path, engine):
    shot((64, 64), engine, color=(0.1, 0.2, 0.3))
    api.set_values(api.add_effect("classic_portal"), blend="alpha")
    api.add_passes(str(tmp_path))
    image = render(1)[..., :3]
    layers = plates.read_layers(tmp_path / "swirl_passes_0001.exr")
    assert layers["Matte"].max() > 0.5 and layers["Matte"][0, 0] == 0
    assert psnr(layers["Glow"] + (1 - layers["Matte"]) * (0.1, 0.2, 0.3), image) > 45
    node_in(scene).id_data.nodes.remove(nodes_of(scene, "OUTPUT_FILE")[0])
    render()
    assert not node_in(scene) and not scene.view_layers[0].aovs
