"""What renders is what bakes: simulations, visibility, ranges and empty bakes."""

import json
from itertools import pairwise

import bpy
import numpy as np
import pytest

from support.pixels import psnr
from support.simulations import cube, group, material, played_and_rendered, stage, sun
from support.studio import bake_linear
from swirl_addon import api

FRAMES = range(1, 14, 4)
AS_THE_CAMERA = {"frames": len(FRAMES), "size": 32, "view": "camera"}


def zone(home):
    tree = bpy.data.node_groups.new("Drift", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    kinds = ("SimulationInput", "SetPosition", "SimulationOutput")
    kinds = ("NodeGroupInput", *(f"GeometryNode{kind}" for kind in kinds), "NodeGroupOutput")
    chain = [tree.nodes.new(kind) for kind in kinds]
    chain[1].pair_with_output(chain[3])
    chain[2].inputs["Offset"].default_value = (0, 0, -0.25)
    for before, after in pairwise(chain):
        tree.links.new(before.outputs["Geometry"], after.inputs["Geometry"])
    cube(home, (0, 0, 2)).modifiers.new("Drift", "NODES").node_group = tree


def floor():
    """It is outside what is baked, and hidden from the camera, and things still land on it."""
    obj = cube(bpy.context.scene.collection, (0, 0, -0.9), size=4)
    obj.visible_camera = False
    return obj


def cloth(home):
    floor().modifiers.new("Floor", "COLLISION")
    return cube(home, (0, 0, 2)).modifiers.new("Cloth", "CLOTH").point_cache


def soft_body(home):
    modifier = (obj := cube(home, (0, 0, 2))).modifiers.new("Soft", "SOFT_BODY")
    obj.soft_body.use_goal = False
    return modifier.point_cache


def rigid(home):
    floor()
    bpy.ops.rigidbody.object_add(type="PASSIVE")
    cube(home, (0, 0, 2.3)).rotation_euler.y = 0.4
    bpy.ops.rigidbody.object_add()
    return bpy.context.scene.rigidbody_world.point_cache


def particles(home):
    piece = cube(group("Pieces"), (50, 0, 0))
    system = cube(home, (0, 0, 2)).modifiers.new("Debris", "PARTICLE_SYSTEM").particle_system
    settings = system.settings
    settings.count, settings.frame_end, settings.normal_factor = 12, 5, 3
    settings.render_type, settings.instance_object, settings.particle_size = "OBJECT", piece, 0.5
    return system.point_cache


@pytest.mark.parametrize("make", [zone, cloth, soft_body, rigid, particles])
def test_a_simulation_with_no_cache_is_where_playing_puts_it(scene, tmp_path, make):
    make(home := stage())
    baked = bake_linear(home, **AS_THE_CAMERA)
    assert scene.frame_current == 1
    assert psnr(baked, played_and_rendered(FRAMES, tmp_path)) > 45 > psnr(baked[0], baked[-1])


@pytest.mark.parametrize("make", [cloth, rigid, particles])
@pytest.mark.parametrize("cached", ["partly", "further", "baked"])
def test_caches_are_as_they_were_after_a_bake_and_after_a_cancel(scene, tmp_path, make, cached):
    cache = make(home := stage())
    bpy.context.evaluated_depsgraph_get()
    for frame in range(1, 20 if cached == "further" else 7):
        scene.frame_set(frame)
    if cached == "baked":
        cache.frame_end = 13
        bpy.ops.ptcache.bake_all()
    before = cache.info, cache.is_baked, scene.frame_current
    steps = api.start_bake(home, tmp_path / "out", **AS_THE_CAMERA)
    for _ in range(18):
        next(steps)
    steps.close()
    assert (cache.info, cache.is_baked, scene.frame_current) == before
    baked = bake_linear(home, **AS_THE_CAMERA)
    assert (cache.info, cache.is_baked, scene.frame_current) == before
    assert psnr(baked, played_and_rendered(FRAMES, tmp_path)) > 45


def test_the_view_holds_a_simulation_that_is_disabled_in_viewports(scene):
    zone(home := stage())
    home.objects[0].hide_viewport = True
    alpha = bake_linear(home, frames=2, size=32)[..., 3]
    rows = [np.nonzero(cell)[0] for cell in alpha]
    assert rows[0].max() < 9 and rows[1].min() > 22 and alpha[0].sum() == pytest.approx(62, abs=9)
    assert home.objects[0].hide_viewport


def test_every_kind_of_visibility_is_as_in_a_render(scene, tmp_path):
    home, layers = stage(), bpy.context.view_layer.layer_collection.children
    places = iter([(x, 0, z) for z in (3, 1, -1, -3) for x in (-3, -1, 1, 3)])
    keyed, driven = cube(home, next(places)), cube(home, next(places))
    for frame, is_hidden in ((1, True), (6, False)):
        keyed.hide_render = is_hidden
        keyed.keyframe_insert("hide_render", frame=frame)
    driven.driver_add("hide_render").driver.expression = "frame > 6"
    cube(home, next(places)).hide_viewport = True
    cube(home, next(places)).hide_render = True
    cube(home, next(places)).visible_camera = False
    cube(group("Inner", off := group("Off", home)), next(places))
    off.hide_render = True
    for switch in ("exclude", "holdout", "indirect_only", "hide_viewport"):
        x, _, z = next(places)
        cube(home, (x + 0.5, 2, z), (0, 1, 0))
        cube(group(switch, home), (x, 0, z))
        setattr(layers["Baked"].children[switch], switch, True)
    cube(source := bpy.data.collections.new("Instanced"))
    home.objects.link(empty := bpy.data.objects.new("Instance", None))
    empty.instance_type, empty.instance_collection = "COLLECTION", source
    empty.location = next(places)
    cube(home, next(places)).data.materials.clear()
    sun(group("Old Lamps"), (0, -1, 0), (1, 0, 0))
    layers["Old Lamps"].exclude = True
    sun(scene.collection, (0, -1, 0), (0, 0, 1)).driver_add(
        "hide_render"
    ).driver.expression = "frame < 6"
    scene.frame_set(1)
    baked = bake_linear(home, **AS_THE_CAMERA)
    assert psnr(baked, played_and_rendered(FRAMES, tmp_path)) > 45 > psnr(baked[0], baked[-1])


def test_effects_follow_visibility_and_their_range_covers_them_all(scene):
    home, layers = stage(), bpy.context.view_layer.layer_collection.children
    for place, (start, end) in zip(
        (home, home, group("Off", home)), ((20, 30), (1, 10), (40, 60)), strict=True
    ):
        effect = api.add_effect("classic_portal")
        api.add_ramp(effect, "open", start, end)
        effect.users_collection[0].objects.unlink(effect)
        place.objects.link(effect)

    def span():
        settings = api.plan_bake(home, frames=2, size=16).settings
        return settings.frame_start, settings.frame_end

    assert span() == (1, 60)
    layers["Baked"].children["Off"].exclude = True
    assert span() == (1, 30)
    assert not api.plan_bake(home, frames=2, size=16).source.uses_the_scene
    for path in ("hide_render", "location"):
        home.objects[0].driver_add(path)
        assert api.plan_bake(home, frames=2, size=16).source.uses_the_scene
        home.objects[0].driver_remove(path)


def test_tight_frames_what_is_lit(scene):
    cube(home := stage(), (1, 0, 1))
    cube(home, size=4).data.materials[0] = material("ShaderNodeBsdfTransparent")[0]
    loose, tight = (bake_linear(home, size=32, tight=each)[..., 3].mean() for each in (False, True))
    assert loose < 0.1 and 0.6 < tight < 0.95


def test_an_empty_bake_is_an_error_that_says_why_and_writes_nothing(scene, tmp_path):
    def refused(source, words, **options):
        with pytest.raises(api.SwirlError, match=f"would be empty, as .*{words}"):
            api.bake_flipbook(source, tmp_path / "out", frames=1, size=16, **options)
        assert not (tmp_path / "out").exists()

    obj = cube(home := stage(), (30, 0, 0))
    refused(home, "outside the camera's view", view="camera")
    obj.data.materials[0] = material("ShaderNodeBsdfTransparent")[0]
    refused(home, "transparent")
    obj.is_holdout = True
    refused(home, "'Cube' is a holdout")
    bpy.context.view_layer.layer_collection.children["Baked"].exclude = True
    refused(home, "collection that is excluded")
    obj.hide_render = True
    refused(home, "'Cube' is disabled in renders")
    refused("classic_portal", "closed", ramp="open")


@pytest.mark.parametrize(
    ("source", "options", "name"),
    [
        ("cube", {"ramp": "open"}, "ramp"),
        ("cube", {"clips": True}, "clips"),
        ("cube", {"repeat": True}, "repeat"),
        ("cube", {"tight": True, "view": "camera"}, "tight"),
        ("cube", {"backdrop": "camera"}, "backdrop"),
        ("cube", {"blend_loop": True, "loop": False}, "blend_loop"),
        ("cube", {"alpha_from_brightness": True}, "alpha_from_brightness"),
        ("classic_portal", {"blend_loop": True}, "blend_loop"),
        ("classic_portal", {"clips": True, "ramp": "pulse"}, "ramp"),
        ("classic_portal", {"maps": "six_way"}, "six_way"),
        ("swirl", {"tight": True}, "tight"),
    ],
)
def test_an_option_that_cannot_work_is_refused_by_name(scene, source, options, name):
    cube(home := stage())
    with pytest.raises(api.SwirlError, match=name):
        api.plan_bake(home if source == "cube" else source, **options)


def test_a_sidecar_that_holds_an_ignored_option_still_bakes(tmp_path):
    first = api.bake_flipbook("swirl", tmp_path / "a", frames=1, size=8, backend="cpu")
    first.sidecar["meta"]["swirl"]["settings"] |= {"blend_loop": True, "tight": True}
    first.files[-1].write_text(json.dumps(first.sidecar))
    again = api.bake_flipbook(first.files[-1], tmp_path / "b")
    assert again.sheet.read_bytes() == first.sheet.read_bytes()
