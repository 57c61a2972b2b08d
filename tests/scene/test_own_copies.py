"""What belongs to one copy stays with it, and so does what the user built on our data."""

import bpy
import pytest

from support.exits import ball, marked_exit
from support.shots import into, select, update
from support.stage import shot
from support.studio import render
from swirl_addon import api, compat
from swirl_addon.components import strips
from swirl_addon.components.destination.exits import link_of
from swirl_addon.scene import parts

pytestmark = pytest.mark.usefixtures("scene")


def empty(name):
    bpy.context.scene.collection.objects.link(obj := bpy.data.objects.new(name, None))
    return obj


@pytest.mark.parametrize("linked", [False, True], ids=["shift_d", "alt_d"])
@pytest.mark.parametrize("how", ["api", "panel"])
def test_a_duplicate_shares_its_look_until_it_is_given_an_exit_of_its_own(linked, how):
    api.set_destination(portal := api.add_effect("blue_oval"), first := empty("First"))
    bpy.ops.object.duplicate(linked=linked)
    copy, second = bpy.context.object, empty("Second")
    update()
    assert copy.active_material == portal.active_material and link_of(copy).exit == first
    if how == "api":
        api.set_destination(copy, second)
    else:
        copy["swirl_exit"] = second
        copy.update_tag()
        update()
    assert (link_of(portal).exit, link_of(copy).exit) == (first, second)
    assert copy.active_material != portal.active_material


def test_a_full_copy_of_a_scene_leads_to_its_own_exit():
    shot((48, 32), color=(0, 0, 0))
    marked_exit(api)
    bpy.ops.scene.new(type="FULL_COPY")
    assert render()[..., 0].max() > 0.5
    bpy.data.objects["Exit.001"].location.z += 50
    assert render()[..., 0].max() < 0.01
    bpy.context.window.scene = bpy.data.scenes["Scene"]
    assert render()[..., 0].max() > 0.5


def test_without_an_exit_what_passes_through_is_whole_and_the_camera_stays(scene):
    camera = shot((8, 8)).camera
    portal, *_ = marked_exit(api)
    walker = ball((1, 1, 1), portal.matrix_world.copy(), radius=0.5)
    api.add_pass_through(portal, [walker])
    flying = api.add_fly_through(portal)
    camera.location.y = 1

    def state():
        evaluated = walker.evaluated_get(bpy.context.evaluated_depsgraph_get())
        is_whole = len(evaluated.data.vertices) == len(walker.data.vertices)
        return is_whole, (flying.matrix_world.translation - camera.location).length < 1e-4

    for destination in ("exit", "none", "exit"):
        api.set_values(portal, destination=destination)
        assert state() == (destination == "none",) * 2 and scene.camera == flying


def test_a_lamp_stays_in_the_collection_that_the_user_moved_it_to():
    ring = api.add_effect("spark_ring")
    lights = into(lamp := parts.active_parts(ring)["lamp"], "Lights")
    update()
    effects = into(ring, "Effects")
    update()
    for is_on in (False, True):
        api.set_values(ring, use_light=is_on)
    assert (
        lights.objects[:] == [lamp] and parts.active_parts(ring)["sparks"].name in effects.objects
    )


def test_a_duplicate_of_a_lamp_alone_is_the_users(scene):
    select(parts.active_parts(ring := api.add_effect("spark_ring"))["lamp"])
    bpy.ops.object.duplicate()
    mine = bpy.context.object
    update()
    api.set_values(ring, use_light=False)
    assert [obj for obj in scene.objects if obj.type == "LIGHT"] == [mine]


def test_a_file_output_with_an_input_of_the_users_outlasts_the_last_hole():
    hole, saver = api.add_effect("black_hole"), api.add_passes()
    tree, name = saver.id_data, saver.name
    saver.file_output_items.new("RGBA", "Beauty") if compat.IS_5 else saver.layer_slots.new(
        "Beauty"
    )
    render_layers = next(node for node in tree.nodes if node.type == "R_LAYERS")
    tree.links.new(render_layers.outputs[0], saver.inputs["Beauty"])
    bpy.data.objects.remove(hole)
    update()
    assert tree.nodes[name].inputs["Beauty"].is_linked
    api.add_effect("black_hole")
    assert tree.nodes[name].inputs["Matte"].is_linked and api.add_passes() == tree.nodes[name]


def test_a_grade_behind_the_far_view_stays_wired(scene):
    shot((48, 32), color=(0, 0, 0))
    portal, *_ = marked_exit(api, bpy.data.scenes.new("Far"))
    [tree] = compat.compositor_trees(scene)
    view = next(node for node in tree.nodes if node.label.startswith("Through")).inputs["View"]
    grade = tree.nodes.new("CompositorNodeInvert")
    tree.links.new(view.links[0].from_socket, grade.inputs["Color"])
    tree.links.new(grade.outputs[0], view)
    for destination in ("none", "exit"):
        api.set_values(portal, destination=destination)
    portal.name = "Renamed"
    assert render()[..., :3].min(axis=2).max() > 0.9


def test_a_library_override_takes_pull_in_and_pass_through(scene, tmp_path):
    home = into(ball((1, 1, 1), scene.cursor.matrix.copy(), radius=0.5), "Cast", linked=False)
    bpy.data.libraries.write(str(tmp_path / "cast.blend"), {home})
    bpy.data.batch_remove([*home.objects, home])
    with bpy.data.libraries.load(str(tmp_path / "cast.blend"), link=True) as (_, wanted):
        wanted.collections = ["Cast"]
    layer = bpy.context.view_layer
    scene.collection.children.link(wanted.collections[0])
    cast = wanted.collections[0].override_hierarchy_create(scene, layer, do_fully_editable=True)
    hero, (portal, *_) = cast.objects[0], marked_exit(api)
    name, whole = hero.name, len(hero.data.vertices)
    api.add_pass_through(portal, [hero])
    api.pull_in(api.add_effect("black_hole"), [hero], 10, 20)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    counts = []
    for frame in (1, 21):
        bpy.context.scene.frame_set(frame)
        hero = bpy.data.objects[name, None].evaluated_get(bpy.context.evaluated_depsgraph_get())
        counts.append(len(hero.data.vertices))
    assert counts[0] not in (0, whole) and counts[1] == 0


def test_pulling_in_a_linked_duplicate_leaves_the_originals_keys(scene):
    hole, first = api.add_effect("black_hole"), ball((1, 1, 1), scene.cursor.matrix.copy())
    first.keyframe_insert("rotation_euler", frame=1)
    scene.collection.objects.link(second := first.copy())
    api.pull_in(hole, [first], 1, 20)
    api.pull_in(hole, [second], 50, 70)
    assert first.animation_data.action.frame_range[:] == (1, 20)


@pytest.mark.skipif(bpy.app.version < (5, 2), reason="Effects on strips need Blender 5.2")
def test_a_full_copy_of_a_scene_has_strip_effects_of_its_own(scene):
    strip = scene.sequence_editor_create().strips.new_effect("Plate", "COLOR", 1, 1, length=9)
    effect = api.add_strip_effect(strip, "screen_swirl")
    before = effect["strength"]
    bpy.ops.scene.new(type="FULL_COPY")
    api.set_values(effect, strength=before + 1)
    [own] = strips.owners_of(bpy.context.scene.sequence_editor.strips[0])
    assert own != effect and own["strength"] == before


def test_copy_look_leaves_each_filled_opening_its_own_shape():
    portals = []
    for sides in (3, 16):
        bpy.ops.mesh.primitive_torus_add(major_segments=sides, minor_radius=0.1)
        frame = bpy.context.object
        api.fill_opening(portal := api.add_effect("classic_portal"), [frame])
        portals.append(portal.active_material)
    shape = portals[1]["outline_image"]
    api.set_values(portals[0], twist=5)
    api.copy_look(portals[0], [portal])
    assert portals[1]["twist"] == 5 and portals[1]["outline_image"] == shape
