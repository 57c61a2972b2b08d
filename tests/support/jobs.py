"""Whole jobs, as an artist does them from the manual. Each gives what it made. The tests judge
that, and the manual's pictures are taken on the way.

In the five large jobs the artist then edits something of the add-on's by hand, makes a client's
changes, and reopens the file. Clicks are counted up to the first delivery.
"""

import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from support import job_sets as sets
from support import plates, street
from support.artist import SCREEN
from support.godot import Project, Shot
from support.input_events import add_by_name, drag, move, open_sidebar, press
from support.level import shipped_bytes
from support.pixels import read_image
from swirl_addon.model.textures import placeholders

BRAND = ("#1b1464", "#0071bc", "#00d9b5", "#ffd400")
_GREEN = "color_inner=(0.5, 1, 0.4), color_outer=(0, 1, 0.05)"
_EDIT_BY_HAND = """
    lamp = next(child for child in portal.children if child.type == "LIGHT")
    lamp.location.x, lamp.data.shadow_soft_size = 0.25, 0.75
    part = next(child for child in portal.children if child.type == "MESH")
    part.modifiers.new("Mine", "SMOOTH").iterations = 0
"""
_READ_HAND_EDITS = """
    result = [
        [(o.location.x, o.data.shadow_soft_size) for o in each.children if o.type == "LIGHT"]
        == [(0.25, 0.75)] and any("Mine" in o.modifiers for o in each.children)
        for each in (portal, copy)
    ]
"""


def _revise_portal(artist, made, along_x):
    """Gives the portal other colors, twice the size, half the time and a copy."""
    artist.run(_EDIT_BY_HAND + f"    api.set_values(portal, {_GREEN})")
    artist.doubles("portal")
    artist.halves_the_time()
    artist.duplicates("portal", along_x)
    artist.run("copy = bpy.context.object")
    artist.saves_and_reopens("portal", "copy")
    made.kept = artist.run(_READ_HAND_EDITS)
    made.keys = artist.run("result = key_frames(portal.active_material)")
    made.copy = artist.run("result = (copy.location - portal.location).x, copy.scale.x")


def first_portal(artist):
    """This is the tutorial."""
    artist.run(sets.ROOM)
    artist.shows_the_add_menu()
    artist.adds("Spark Ring")
    artist.opens("ANIMATE")
    artist.presses("shape='open'")
    artist.does("scene.frame_set(100)")
    artist.presses("shape='collapse'", across=0.7, row=2)
    artist.run("scene.frame_set(26)")
    artist.show("animate")
    artist.run("scene.frame_step, scene.frame_end = 43, 130")
    artist.run("scene.render.filepath, scene.render.resolution_percentage = folder + 'blast', 15")
    artist.presses("playblast", across=0.7, row=3)
    return [read_image(file)[..., :3] for file in sorted(artist.folder.glob("blast*"))]


def filmed_street(artist):
    made, (plate, matte) = SimpleNamespace(), street.film(artist.folder)
    artist.run(f"""
        scene.active_clip = bpy.data.movieclips.load({str(plate)!r})
        bpy.context.view_layer.objects.active, scene.camera.data.lens = None, {street.FOCAL}
        film_from(*{street.CAMERA})
    """)
    artist.sidebar = open_sidebar(artist.window)
    artist.clicks += 2
    artist.presses("set_up_footage", row=0)
    artist.does(f"bpy.ops.swirl.set_matte(filepath={str(matte)!r})", 3)
    artist.presses("add_passes", row=6)
    artist.adds("Spark Ring")
    artist.run("portal = bpy.context.object")
    artist.opens("ANIMATE")
    artist.presses("shape='open'")
    artist.does(f"scene.frame_set({street.BEHIND_FROM})")
    artist.scrolls(30)
    artist.presses("go_behind", row=14)
    artist.show("street-panel")
    artist.scrolls(-30, clicks=0)
    made.clicks = artist.clicks + 1
    made.frames = {frame: artist.renders(frame) for frame in (18, 38, 64, 92)}
    artist.shows_files("street", *made.frames)
    made.layers = plates.read_layers(artist.folder / "passes/swirl_passes_0092.exr")
    made.plate = read_image(artist.folder / "street_0092.png")[..., :3]
    names = ("Light", "Matte", "ST Map", "Sparks", "Glow", "Image")
    for name in names:
        light = made.layers[name] * np.ones(3) / (4 if name == "Light" else 1)
        plates.write(artist.folder / f"{name}.png", np.uint8(plates.levels(light)))
    artist.shows_files("layers", *names, columns=3, labels=True)
    artist.run("portal.location.z = 2; addon.compat.action_curves(scene)[0].lock = True")
    _revise_portal(artist, made, along_x=3)
    made.revised = artist.renders(30, "revised")
    return made


def liquid_gate(artist):
    made = SimpleNamespace()
    artist.run(sets.ROOM + sets.MEADOW + sets.HAND)
    artist.adds("Liquid Gate")
    artist.run("portal = bpy.context.object")
    artist.selects("exit", "portal")
    artist.presses("link_portals")
    artist.selects("hand", "portal")
    artist.presses("add_contact", row=1)
    artist.run("scene.frame_set(62)")
    artist.show("gate-panel")
    artist.run("scene.frame_set(1)")
    artist.opens("ANIMATE")
    artist.presses("shape='open'")
    artist.presses("fly_through", across=0.7, row=3)
    made.clicks = artist.clicks + 1
    made.frames = {frame: artist.renders(frame) for frame in (16, 46, 62, 100)}
    artist.shows_files("gate", *made.frames)
    _revise_portal(artist, made, along_x=4.5)
    made.revised = [artist.renders(frame, f"revised {frame}") for frame in (20, 50)]
    return made


def dive(artist):
    made = SimpleNamespace()
    stars = placeholders.star_map(1024)[::-1, :, :3] * 0.25
    plates.write(artist.folder / "stars.png", np.uint8(plates.levels(stars)))
    artist.run(sets.SPACE)
    artist.adds("True Black Hole")
    artist.run("hole = bpy.context.object")
    artist.does("scene.cursor.location = 3, 14, 0.5")
    artist.adds("Sphere Wormhole")
    artist.run("wormhole = bpy.context.object")
    artist.opens("ANIMATE")
    artist.presses("fly_through", row=3)
    artist.run("scene.frame_set(24)")
    artist.show("dive-panel")
    artist.saves_and_reopens("hole", "wormhole")
    made.clicks = artist.clicks + 3
    made.frames = artist.renders_on_a_farm(1, 40, 74, 110)
    artist.shows_files("dive", *made.frames)
    artist.run(f"""
        tree = addon.compat.compositor_trees(scene)[0]
        tree.nodes.new("NodeFrame").name = "Mine"
        hole.rotation_euler.y = 0.25
        api.set_values(hole, colors="own", {_GREEN})
    """)
    artist.doubles("hole")
    artist.halves_the_time()
    artist.duplicates("hole", -14)
    artist.saves_and_reopens("hole", "wormhole")
    made.kept = artist.run("""
        nodes = addon.compat.compositor_trees(scene)[0].nodes
        result = "Mine" in nodes and hole.rotation_euler.y == 0.25
    """)
    made.revised = artist.renders_on_a_farm(2, 55)
    return made


def _play_in_godot(artist, name):
    project = Project(artist.folder / name)
    project.add(artist.folder / "export/godot", "effects")
    films = project.play(Path(__file__).with_name("godot_split_screen.gd"))
    for side in ("left", "right"):
        shutil.copy(project.root / f"shots/{side} 000.png", artist.folder / f"{name} {side}.png")
    return films


def spell_in_godot(artist):
    made = SimpleNamespace()
    artist.run(sets.PUFF + "    film_from((2.5, -10, 2.5), (1.45, 0, 0.1))")
    artist.adds("Summoning")
    artist.run("root = bpy.context.object; spell = root.users_collection[0]")
    artist.does("spell.swirl_bake.engine = {'godot'}")
    artist.does("spell.swirl_bake.directory = folder + 'export'", 2)
    artist.presses("export_collection", row=9)
    artist.run("scene.frame_set(70); spell.swirl_bake.directory = '//export'")
    artist.show("spell-panel")
    artist.selects("puff")
    artist.run("scene.frame_end, saved = 48, puff.swirl_bake")
    artist.unfolds(from_top=78)
    artist.does("saved.engine, saved.maps = {'godot'}, {'six_way'}", 2)
    artist.does("saved.directory = folder + 'export'", 2)
    artist.run("saved.frames, saved.size = 4, (64, 64)")
    artist.presses("bake_flipbook", row=-1)
    made.clicks, made.films = artist.clicks, _play_in_godot(artist, "first")
    artist.shows_files("spell", "first left", "first right")
    material = next((artist.folder / "export/godot").glob("Summoning*_material.tres"))
    material.write_text(edited := material.read_text() + "; Mine\n")
    artist.run(f"""
        scene.frame_end, portal = 250, bpy.data.objects["Vortex"]
        for layer in root.children:
            if layer.active_material:
                api.set_values(layer, {_GREEN})
    """)
    artist.run(_EDIT_BY_HAND)
    artist.doubles("root")
    artist.halves_the_time()
    artist.duplicates("portal", 2.5)
    artist.run("copy = bpy.context.object")
    artist.saves_and_reopens("root", "portal", "copy")
    artist.selects("root")
    artist.run("bpy.ops.swirl.export_collection(directory=folder + 'export')")
    made.kept = [*artist.run(_READ_HAND_EDITS), material.read_text() == edited]
    made.revised = _play_in_godot(artist, "revised")
    return made


def _paste(artist, text):
    artist.does(f"bpy.context.window_manager.clipboard = {text!r}")
    move(artist.window, (600, 750))
    press(artist.window, "ctrl+v", "ctrl+Home")


def pasted_shader(artist):
    made = SimpleNamespace()
    artist.run(sets.ROOM)
    drag(artist.window, (600, SCREEN[1] - 85), (600, 640))
    artist.does(
        """
        low = next(each for each in window.screen.areas if each.ui_type == "TIMELINE")
        low.ui_type = "TEXT_EDITOR"
        low.spaces[0].text = bpy.data.texts.new("Ink")
    """,
        3,
    )
    _paste(artist, sets.INK)
    in_editor = "with bpy.context.temp_override(area=low): bpy.ops.swirl"
    artist.does(f"{in_editor}.open_tab('INVOKE_DEFAULT', tab='Buffer A')", 2)
    _paste(artist, sets.INK_BUFFER)
    artist.does(f"{in_editor}.make_effect('INVOKE_DEFAULT')")
    artist.run("ink = bpy.context.object")
    artist.adds("Fire Ring")
    artist.run("portal = bpy.context.object")
    artist.selects("ink", "portal")
    artist.presses("put_inside")
    made.frame = artist.renders(48, "shader", size=(1920, 1080), samples=1)
    artist.show("shader-panel")
    artist.shows_files("shader", "shader", columns=1)
    artist.clicks += 1
    artist.opens("BAKE")
    artist.run("saved = portal.active_material.swirl_bake; saved.stem = 'ring'")
    artist.does("saved.subject, saved.quality, saved.engine = 'SELECTION', 'phone', {'godot'}", 3)
    artist.does("bpy.ops.swirl.fit_budget(megabytes=0.8)", 3)
    artist.does("saved.directory = folder + 'phone'", 2)
    artist.presses("bake_flipbook")
    made.clicks, project = artist.clicks, Project(artist.folder / "game")
    scene = project.add(artist.folder / "phone/godot") + "/ring_flipbook_2d.tscn"
    [made.on_phone] = project.draw([Shot(scene)], "gl_compatibility")
    made.shipped = shipped_bytes(project, artist.folder / "phone/godot/ring_3d.tscn")
    artist.run("api.set_values(ink, tint=(1, 0.1, 0.5)); ink.rotation_euler.z = 0.25")
    artist.run("api.add_ramp(portal, 'open', 1)")
    _revise_portal(artist, made, along_x=-4.5)
    made.kept += artist.run("""
        inside = [o for each in (portal, copy) for o in each.children if o.name.startswith("Ink")]
        result = [[round(o.rotation_euler.z, 3) for o in inside] == [0.25, 0.25]]
    """)
    made.revised = artist.renders(30, "revised")
    # At twice the size it is seen larger than its buffer, and the panel offers to draw it so.
    artist.run("""
        for problem in api.check_scene(for_farm=False):
            if problem.fix_label.startswith("Draw It"):
                problem.fix()
    """)
    return made


def fill_an_arch(artist):
    artist.run(sets.ROOM + sets.ARCH)
    artist.adds("Arch Gate")
    artist.run("portal = bpy.context.object")
    artist.selects("arch", "portal")
    artist.presses("fill_opening", across=0.7)
    # The preset has four stops: each takes a click on it, one on its color, and one on Hex.
    artist.does(f"api.set_gradient(portal, list(zip((0, 0.3, 0.65, 1), {BRAND})))", 13)
    artist.does("api.set_values(portal, intensity=2)")
    artist.show("arch")
    return artist.renders(1, size=(192, 108), samples=4)


def cut_between_movies(artist):
    """Gives a frame from before, within and after the overlap, and the same of each movie."""
    artist.run(sets.MOVIES)
    artist.window.screenshot()
    drag(artist.window, (600, SCREEN[1] - 85), (600, 250))
    artist.run("""
        low = next(each for each in window.screen.areas if each.ui_type == "TIMELINE")
        low.ui_type, window.workspace.sequencer_scene = "SEQUENCE_EDITOR", scene
        low.spaces[0].view_type, low.spaces[0].show_region_ui = "SEQUENCER_PREVIEW", True
        for channel, (name, start) in enumerate((("distortion", 1), ("black_hole", 13)), 1):
            strips = scene.sequence_editor_create().strips
            strips.new_movie(name, f"{folder}{name}.mkv", channel, start, fit_method="FIT")
        scene.frame_end, low.spaces[0].timeline_overlay.show_strip_source = 36, False
        scene.frame_set(18)
    """)
    artist.does("for strip in strips: strip.select = True", 2)
    add_by_name(artist.window, "Swirl Transition", at=(500, 800))
    artist.clicks += 3
    artist.run("""
        for part in low.regions:
            with bpy.context.temp_override(area=low, region=part):
                if part.type == "WINDOW": bpy.ops.sequencer.view_all()
                if part.type == "PREVIEW": bpy.ops.sequencer.view_all_preview()
                if part.type == "UI": part.active_panel_category = "Swirl FX"
    """)
    artist.show("transition")
    shown = []
    for alone in ("", "distortion", "black_hole"):
        artist.run(f"for strip in strips: strip.mute = {alone!r} not in ('', strip.name)")
        shown.append([artist.renders(frame, engine="BLENDER_WORKBENCH") for frame in (12, 18, 25)])
    return shown[0], shown[1:]


JOBS = (
    first_portal,
    filmed_street,
    liquid_gate,
    dive,
    spell_in_godot,
    pasted_shader,
    fill_an_arch,
    cut_between_movies,
)
