"""Whole jobs, as an artist does them. Each gives what it made. The tests judge that, and the
manual's screenshots are taken on the way."""

from support import plates
from support.artist import SCREEN
from support.input_events import add_by_name, click_button, drag, move, open_sidebar, press
from support.level import trigger
from support.pixels import read_image

_ROOM = """
    box((14, 12, 0.2), (0, 0, -0.1), (0.2, 0.19, 0.18), roughness=0.35)
    box((14, 0.2, 7), (0, 4, 3.5), (0.16, 0.17, 0.22))
    for x in (-4.5, -2.5, 2.5):
        box((0.5, 0.5, 7), (x, 3, 3.5), (0.3, 0.3, 0.33))
    bpy.data.objects["Light"].location, bpy.data.lights["Light"].energy = (3, -4, 4), 250
    scene.frame_end, scene.cursor.location = 120, (0, 0, 1.15)
    film_from((2.2, -7.2, 1.5), (1.53, 0, 0.3))
"""
_MEADOW = """
    box((120, 120, 0.2), (0, 130, -0.1), (0.1, 0.45, 0.05))
    box((120, 0.2, 60), (0, 130, 20), (0.3, 0.55, 1))
    for n in range(9):
        box((0.7, 0.7, 1.5 + n % 3), (1.7 * n - 10, 109 + 3 * (n % 2), 0.7), (0.9, 0.7, 0.4))
    bpy.ops.object.light_add(type="AREA", location=(-4, 88, 24), rotation=(0.8, 0, 0))
    bpy.context.object.data.energy = 14_000
    bpy.ops.object.empty_add(type="ARROWS", location=(0, 100, 1.15))
    exit = bpy.context.object
"""
_WALKER = """
    bpy.ops.object.armature_add()
    walker = bpy.context.object
    parts = [((0.42, 0.24, 0.6), (0, 0, 1.15)), ((0.24, 0.24, 0.26), (0, 0, 1.62))]
    parts += [((0.16, 0.18, 0.84), (x, 0, 0.42)) for x in (-0.12, 0.12)]
    for size, at in parts:
        part = box(size, at, (0.9, 0.02, 0.3))
        part.parent, part.modifiers.new("Rig", "ARMATURE").object = walker, walker
        part.vertex_groups.new(name="Bone").add(range(8), 1, "REPLACE")
    travel(walker, {40: (-0.4, -3, 0), 100: (-0.5, 3, 0)})
"""
_ARCH = """
    places = [(x, 0, 0.25 + 0.5 * n) for x in (-1.1, 1.1) for n in range(4)]
    stones = [box((0.5, 0.7, 0.49), at, (0.3,) * 3) for at in places]
    for angle in (pi * (n + 0.5) / 9 for n in range(9)):
        at = 1.1 * cos(angle), 0, 2 + 1.1 * sin(angle)
        stones.append(box((0.5, 0.7, 0.37), at, (0.3,) * 3, turn=(0, -angle, 0)))
    for stone in stones:
        stone.select_set(True)
    bpy.context.view_layer.objects.active = arch = stones[0]
    bpy.ops.object.join()
    arch.location.x, arch.rotation_euler.z = -1.5, 0.4
    film_from((2.4, -9.5, 1.8), (1.55, 0, 0.3))
"""
_MOVIES = """
    scene.view_settings.view_transform = "Standard"
    for name in ("distortion", "black_hole"):
        small = {"frames": 24, "size": (384, 216), "samples": 1}
        api.bake_flipbook(name, folder, backdrop="picture", sequence=True, **small)
        files = sorted(__import__("pathlib").Path(folder).glob(f"{name}_frames/*.png"))
        film = bpy.data.scenes.new("Film")
        strip = film.sequence_editor_create().strips.new_image(name, str(files[0]), 1, 1)
        for file in files[1:]:
            strip.elements.append(file.name)
        film.frame_end, film.render.resolution_x, film.render.resolution_y = 24, 384, 216
        film.view_settings.view_transform = "Standard"
        film.render.image_settings.media_type, film.render.filepath = "VIDEO", f"{folder}{name}.mkv"
        bpy.ops.render.render(animation=True, scene=film.name)
        bpy.data.scenes.remove(film)
"""
BRAND = ("#1b1464", "#0071bc", "#00d9b5", "#ffd400")
_WHIRL = """// Whirl. License: MIT
#define ARMS 3.0
#define TWIST 5.0

void mainImage(out vec4 color, in vec2 pixel) {
    vec2 p = (2.0 * pixel - iResolution.xy)
        / iResolution.y;
    float r = length(p), glow = 0.0;
    float turn = ARMS * atan(p.y, p.x)
        + TWIST * log(r + 0.05);
    for (float n = 1.0; n < 4.0; n++) {
        float wave = sin(n * turn + 2.0 * iTime);
        glow += pow(0.5 + 0.5 * wave, 3.0) / n;
    }
    glow *= 1.0 - smoothstep(0.3, 1.0, r);
    glow += 0.4 * exp(-30.0 * r * r);
    color = vec4(glow * vec3(0.2, 0.6, 1.0), 1.0);
}
"""


def _ring_of_sparks(artist):
    artist.run(_ROOM)
    artist.adds("Spark Ring")
    artist.run("portal = bpy.context.object")
    artist.opens("ANIMATE")
    artist.presses("shape='open'")


def walk_through(artist):
    _ring_of_sparks(artist)
    artist.run("scene.frame_set(26)")
    artist.show("animate")
    artist.run(_MEADOW + _WALKER)
    artist.selects("exit", "portal")
    artist.opens("LOOK")
    artist.presses("link_portals")
    artist.run("scene.frame_set(48)")
    artist.show("link")
    artist.selects("walker", "portal")
    artist.opens("ANIMATE")
    artist.presses("pass_through", row=3)
    artist.does("scene.frame_set(100)")
    artist.presses("shape='collapse'", across=0.7, row=2)
    artist.run("scene.render.filepath, scene.frame_step = folder + 'blast', 43")
    artist.run("scene.render.resolution_percentage, scene.frame_end = 15, 130")
    artist.presses("playblast", across=0.7, row=4)
    made = {"blast": [read_image(file)[..., :3] for file in sorted(artist.folder.glob("blast*"))]}
    made["eevee"] = artist.renders("BLENDER_EEVEE", 84, "walk-through")
    made["cycles"] = artist.renders("CYCLES", 84)
    return made


def fill_an_arch(artist):
    artist.run(_ROOM + _ARCH)
    artist.adds("Arch Gate")
    artist.run("portal = bpy.context.object")
    artist.selects("arch", "portal")
    artist.presses("fill_opening", across=0.7)
    # The preset has four stops: each takes a click on it, one on its color, and one on Hex.
    artist.does(f"api.set_gradient(portal, list(zip((0, 0.3, 0.65, 1), {BRAND})))", 12)
    artist.does("api.set_values(portal, intensity=2)")
    artist.show("arch")
    return artist.renders("CYCLES", 1)


def fly_past_a_hole(artist):
    artist.run("""
        box((200, 200, 0.2), (0, 0, -0.1), (0.25, 0.27, 0.33), roughness=0.12)
        scene.world.node_tree.nodes["Background"].inputs[0].default_value = (0.02, 0.03, 0.07, 1)
        bpy.ops.mesh.primitive_cone_add(radius1=0.3, depth=1.4, vertices=5, rotation=(0, pi / 2, 0))
        ship = paint(bpy.context.object, (0.05, 0.9, 0.2))
        surface = ship.active_material.node_tree.nodes["Principled BSDF"].inputs
        surface["Emission Color"].default_value = (0, 1, 0.2, 1)
        surface["Emission Strength"].default_value = 1
        travel(ship, {1: (-4, -3, 1.2), 13: (3, -1.5, 1.3), 25: (1.2, 4, 2), 37: (-6, 6, 2)})
        scene.cursor.location, scene.render.filepath = (0, 0, 2), folder
        film_from((0, -19, 4), (1.4, 0, 0))
    """)
    artist.does("scene.render.engine, scene.render.use_motion_blur = 'CYCLES', True", 3)
    artist.adds("Traced Black Hole")
    artist.run("scene.frame_set(26)")
    artist.show("hole")
    pictures = artist.renders("CYCLES", 26), artist.renders("CYCLES", 7)
    artist.does(
        """
        scene.render.image_settings.media_type = "MULTI_LAYER_IMAGE"
        scene.frame_start = scene.frame_end = 26
        bpy.ops.render.render(animation=True)
        """,
        3,
    )
    return pictures, artist.folder / "0026.exr"


def cut_between_movies(artist):
    """Gives a frame from before, within and after the overlap, and the same of each movie."""
    artist.run(_MOVIES)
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
    clicks, shown = artist.clicks, []
    for alone in ("", "distortion", "black_hole"):
        artist.run(f"for strip in strips: strip.mute = {alone!r} not in ('', strip.name)")
        shown.append([artist.renders("BLENDER_WORKBENCH", frame) for frame in (12, 18, 25)])
    artist.clicks = clicks
    return shown[0], shown[1:]


def bake_for_a_game(artist):
    """Gives what `trigger` does, and a sheet of pixel art."""
    _ring_of_sparks(artist)
    artist.opens("BAKE")
    artist.run("saved = portal.active_material.swirl_bake; saved.stem = 'ring'")
    artist.does("saved.directory = folder + 'small'", 2)
    artist.does("saved.engine, saved.quality, saved.clips = {'godot'}, 'phone', True", 4)
    artist.does("bpy.ops.swirl.fit_budget(megabytes=0.8)", 3)
    artist.presses("bake_flipbook")
    artist.run("saved.directory = '//ring'; scene.frame_set(60)")
    artist.show("bake")
    artist.does("saved.directory = folder + 'pixels'", 2)
    artist.does("saved.size, saved.palette_size = (48, 48), 8", 4)
    artist.presses("bake_flipbook")
    played = trigger(artist.folder, artist.folder / "small/godot")
    artist.show("trigger", artist.folder / "game/shots/level 001.png")
    return *played, read_image(artist.folder / "pixels/ring.png")


def paste_a_shader(artist):
    """Gives its renders in both engines, and its sheet."""
    artist.run(_ROOM)
    drag(artist.window, (600, SCREEN[1] - 85), (600, 560))
    artist.does(
        f"""
        low = next(each for each in window.screen.areas if each.ui_type == "TIMELINE")
        low.ui_type = "TEXT_EDITOR"
        low.spaces[0].text = bpy.data.texts.new("Whirl")
        bpy.context.window_manager.clipboard = {_WHIRL!r}
        """,
        3,
    )
    move(artist.window, (600, 700))
    press(artist.window, "ctrl+v", "ctrl+Home")
    artist.does("with bpy.context.temp_override(area=low): bpy.ops.swirl.make_effect()")
    artist.sidebar = open_sidebar(artist.window)
    artist.does("bpy.ops.swirl.toggle_slider(name='ARMS'); api.set_values(None, arms=4)", 3)
    artist.does("api.set_values(None, alpha_from='brightness')", 3)
    artist.show("shader")
    pictures = [artist.renders(engine, 1) for engine in ("BLENDER_EEVEE", "CYCLES")]
    artist.opens("BAKE")
    artist.does("bpy.context.object.active_material.swirl_bake.directory = folder", 2)
    artist.presses("bake_flipbook")
    return pictures, read_image(artist.folder / "Whirl.png")


def put_into_footage(artist):
    """Gives the frame, and the file of its layers."""
    plate, matte = plates.write_plate(artist.folder), plates.write_matte(artist.folder)
    artist.run(f"""
        scene.active_clip = bpy.data.movieclips.load({str(plate)!r})
        bpy.context.view_layer.objects.active, scene.render.filepath = None, folder
        scene.camera.data.lens = {plates.FOCAL}
        film_from(*{plates.pose(2)})
    """)
    artist.sidebar = open_sidebar(artist.window)
    click_button(artist.window, "set_up_footage")
    artist.clicks += 3
    artist.does(f"bpy.ops.swirl.set_matte(filepath={str(matte)!r})", 3)
    artist.window.screenshot()
    click_button(artist.window, "add_passes", below=170)
    artist.clicks += 1
    artist.adds("Spark Ring")
    return artist.renders("CYCLES", 2, percent=100), artist.folder / "passes/swirl_passes_0002.exr"


JOBS = (
    put_into_footage,
    walk_through,
    fill_an_arch,
    fly_past_a_hole,
    cut_between_movies,
    bake_for_a_game,
    paste_a_shader,
)
