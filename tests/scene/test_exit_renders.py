"""The view through a portal is right with no click, however the shot is set up or rendered.

In Cycles an exit in another scene takes the same route as EEVEE does, and is far quicker to test.
"""

import math

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from support.exit_shots import from_exit, miss, stage
from support.exits import EYES, looking_from, marked_exit, markers_in
from support.pixels import psnr
from support.shots import instance_of, into, said, update
from support.studio import render, render_on_farm
from swirl_addon import api, compat

pytestmark = pytest.mark.usefixtures("scene")
EEVEE = pytest.param("EEVEE", marks=pytest.mark.thorough)
ROUTES = pytest.mark.parametrize("route", ["rays", "other scene", EEVEE])
SECOND_RENDERS = pytest.mark.parametrize("route", ["other scene", EEVEE])


def shot_by(route):
    """Gives the scene, the portal, its exit and what stands behind that."""
    scene = stage("EEVEE" if route == "EEVEE" else "CYCLES")
    return scene, *marked_exit(api, bpy.data.scenes.new("Far") if route == "other scene" else None)


def warnings():
    return [message for message in said() if "In reflections" not in message]


# Only a driver that is missing shows that a render has not started EEVEE or the GPU compositor.
_AS_CYCLES_FARM = """
os.environ.update(dict.fromkeys(
    ("__EGL_VENDOR_LIBRARY_FILENAMES", "VK_DRIVER_FILES", "VK_ICD_FILENAMES"), os.devnull))
scene.render.engine = "CYCLES"
def count(scene, depsgraph):
    if scene.name.startswith(".") and not {elsewhere}:
        os._exit(3)
bpy.app.handlers.frame_change_post.append(count)
"""


@pytest.mark.parametrize("elsewhere", [False, True], ids=["here", "another scene"])
def test_a_cycles_farm_with_another_camera_renders_what_was_saved_for_the_other_engine(elsewhere):
    scene = stage("EEVEE")
    scene.render.compositor_device = "CPU"
    scene.collection.objects.link(other := bpy.data.objects.new("B", scene.camera.data.copy()))
    other.matrix_world, other.data.lens = looking_from(EYES[1]), 35
    portal, *ends = marked_exit(api, bpy.data.scenes.new("Far") if elsewhere else None)
    script = _AS_CYCLES_FARM.format(elsewhere=elsewhere) + "scene.camera = scene.objects['B']"
    [picture] = render_on_farm(1, 1, script=script)
    scene.render.engine, scene.camera = "CYCLES", other
    assert miss(picture, from_exit(portal, *ends)) < 0.5


def test_a_cycles_file_needs_no_second_render_and_no_graphics_driver():
    _, portal, *ends = shot_by("rays")
    new_camera = "scene.camera = scene.camera.copy(); scene.collection.objects.link(scene.camera)"
    [picture] = render_on_farm(1, 1, script=_AS_CYCLES_FARM.format(elsewhere=False) + new_camera)
    assert miss(picture, from_exit(portal, *ends)) < 0.5


@pytest.mark.thorough
@pytest.mark.opengl
@pytest.mark.parametrize("route", ["rays", "other scene"])
def test_an_eevee_farm_with_another_camera_renders_what_was_saved_for_cycles(route):
    scene, portal, *ends = shot_by(route)
    scene.collection.objects.link(other := bpy.data.objects.new("B", scene.camera.data.copy()))
    other.matrix_world, other.data.lens = looking_from(EYES[1]), 35
    script = f"scene.render.engine, scene.camera = {compat.EEVEE!r}, scene.objects['B']"
    [picture] = render_on_farm(1, 1, script=script)
    scene.camera = other
    assert miss(picture, from_exit(portal, *ends)) < 0.5


@ROUTES
def test_a_mirrored_end_shows_the_same_view(route):
    _, portal, far, _ = shot_by(route)
    plain = render()
    for obj in (far, portal, far):
        obj.scale.x *= -1
        assert miss(render(), plain) < 0.3
    api.set_values(portal, back="nothing")
    assert miss(render(), plain) < 0.3 and warnings() == []


def test_a_farm_renders_a_mirrored_exit():
    *_, far, _ = shot_by("rays")
    plain, far.scale.x = render(), -far.scale.x
    assert miss(render_on_farm(1, 1)[0], plain) < 0.3


@ROUTES
def test_each_instance_of_a_portal_shows_its_own_view(route):
    scene, portal, *_ = shot_by(route)
    places = [Matrix.Translation((x, 0, 0)) @ Matrix.Scale(0.5, 4) for x in (-0.6, 0.6)]
    scene.camera.matrix_world, alone, rest = (
        looking_from((0, -4, 0.1)),
        [],
        portal.matrix_world.copy(),
    )
    for place in places:
        portal.matrix_world = place @ rest
        alone.append(render())
    portal.matrix_world = rest
    home = into(portal, "Door", linked=False)
    for place in places:
        instance_of(home).matrix_world = place
    update()
    both = render()
    assert all(each[..., :3].sum() > 10 for each in alone)
    assert psnr(both[..., :3], sum(alone)[..., :3]) > 38 and warnings() == []


@pytest.mark.parametrize("route", ["rays", EEVEE])
def test_an_exit_in_a_linked_instance_moves_with_its_portal(route, tmp_path):
    scene, *_ = shot_by(route)
    expected, file = render(), str(tmp_path / "door.blend")
    for obj in [obj for obj in scene.objects if obj.type != "CAMERA"]:
        into(obj, "Door")
    bpy.ops.wm.save_as_mainfile(filepath=file, copy=True)
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    camera = stage("EEVEE" if route == "EEVEE" else "CYCLES").camera
    with bpy.data.libraries.load(file, link=True) as (_, wanted):
        wanted.collections = ["Door"]
    moved = Matrix.Translation((5, 70, 2)) @ Matrix.Rotation(1, 4, "Z")
    instance_of(wanted.collections[0]).matrix_world = moved
    camera.matrix_world = moved @ camera.matrix_world
    assert miss(render(), expected) < 0.3 and warnings() == []


@SECOND_RENDERS
def test_a_portal_in_a_background_set_shows_its_view(route):
    scene, *_ = shot_by(route)
    expected = render()
    bpy.context.window.scene = bpy.data.scenes.new("Shot")
    stage("EEVEE" if route == "EEVEE" else "CYCLES").background_set = scene
    assert miss(render(), expected) < 0.3 and warnings() == []


@SECOND_RENDERS
@pytest.mark.parametrize("mode", ["OFFAXIS", pytest.param("TOE", marks=pytest.mark.thorough)])
def test_each_eye_has_its_own_view(route, mode):
    scene, portal, *ends = shot_by(route)
    rig, scene.render.use_multiview = scene.camera.data.stereo, True
    rig.convergence_mode, rig.interocular_distance, rig.convergence_distance = mode, 0.3, 4

    def both_eyes():
        return render_on_farm(1, 1, views=("_L", "_R"))

    left, right = both_eyes()
    assert miss(left, right) > 3 and warnings() == []
    for picture, expected in zip((left, right), from_exit(portal, *ends, both_eyes), strict=True):
        assert miss(picture, expected) < 0.5


def test_a_panoramic_camera_sees_another_scene():
    scene, portal, *ends = shot_by("other scene")
    lens = scene.camera.data
    lens.type, lens.panorama_type, lens.fisheye_fov = "PANO", "FISHEYE_EQUIDISTANT", 0.9
    portal.scale.x = -1
    picture, portal.scale.x = render(), 1
    assert warnings() == [] and miss(picture, from_exit(portal, *ends)) < 0.5


@SECOND_RENDERS
def test_the_view_takes_depth_of_field(route):
    scene, portal, *ends = shot_by(route)
    scene.cycles.samples, sharp = 24, render()
    dof = scene.camera.data.dof
    dof.use_dof, dof.aperture_fstop, dof.focus_distance = True, 0.15, 3

    def spreads(picture):
        """Gives the radius of each marker's light."""
        found = []
        for light in np.moveaxis(picture[..., :3], 2, 0):
            places = np.indices(light.shape).reshape(2, -1)
            found.append(np.trace(np.cov(places, aweights=light.ravel().clip(0))) ** 0.5)
        return np.array(found)

    blurred = spreads(render())
    assert (blurred > 1.4 * spreads(sharp)).all() and warnings() == []
    assert blurred == pytest.approx(spreads(from_exit(portal, *ends)), rel=0.1)


@SECOND_RENDERS
@pytest.mark.parametrize("is_cropped", [False, True], ids=["whole", "cropped"])
def test_a_render_region_shows_its_part_of_the_view(route, is_cropped):
    scene, *_ = shot_by(route)
    expected, settings = render()[20:140, 56:196], scene.render
    settings.use_border, settings.use_crop_to_border = True, is_cropped
    settings.border_min_x, settings.border_max_x = 0.25, 0.875
    settings.border_min_y, settings.border_max_y = 0.125, 0.875
    assert miss(render() if is_cropped else render()[20:140, 56:196], expected) < 0.3


@ROUTES
def test_a_curved_portal_shows_the_view_all_over(route):
    scene = stage("EEVEE" if route == "EEVEE" else "CYCLES")
    bpy.ops.mesh.primitive_grid_add(size=2.24, rotation=(math.pi / 2, 0, 0))
    curved = bpy.context.object
    for vertex in curved.data.vertices:
        vertex.co.z = 0.3 * vertex.co.x**2 - 0.15
    flat, far, behind = marked_exit(api, bpy.data.scenes.new("Far") if route != "rays" else None)
    expected = from_exit(flat, far, behind)
    behind.hide_render, curved.active_material = True, flat.active_material
    bpy.data.objects.remove(flat)
    assert miss(render(), expected) < 0.5 and warnings() == [] and scene.camera


def test_the_view_is_whole_through_the_skin_of_a_liquid():
    _, portal, far, behind = shot_by("rays")
    api.set_values(portal, finish="liquid", wave_height=0.004)
    assert miss(render(), from_exit(portal, far, behind)) < 3


def test_a_portal_that_multiplies_shows_its_destination_and_goes_back_to_it():
    _, portal, *_ = shot_by("rays")
    expected = render()
    api.set_values(portal, blend="multiply", opacity=0)
    assert miss(render(), expected) < 0.1 and said() == []
    api.set_values(portal, destination="none")
    assert api.get_values(portal)["blend"] == "multiply"


def test_compositing_is_turned_on_for_the_view_and_put_back():
    scene = stage()
    scene.render.use_compositing = False
    portal, *_ = marked_exit(api, bpy.data.scenes.new("Far"))
    assert len(markers_in(render())) == 3 and warnings() == []
    api.set_destination(portal, None)
    assert not scene.render.use_compositing


@pytest.mark.parametrize("engine", ["CYCLES", "EEVEE"], ids=["rays", "window"])
def test_checks_cope_with_an_empty_as_the_scenes_camera(engine):
    scene = stage(engine)
    camera, (_, far, _) = scene.camera, marked_exit(api)
    scene.camera = far
    update()
    assert said() == []
    scene.camera, scene.render.engine = camera, "CYCLES"
    assert len(markers_in(render())) == 3
