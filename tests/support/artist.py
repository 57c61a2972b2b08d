"""Someone new at a factory-fresh Blender, whose clicks are counted."""

import subprocess
import time

from support.input_events import add_by_name, click, click_button, move, open_sidebar, press, settle
from support.pixels import read_image

SCREEN = (1400, 900)
_VIEWS = ("LOOK", "ANIMATE", "BAKE")
_TABS_FROM_TOP = 102  # pixels
_FRAME = (480, 270)


class Artist:
    """Buttons and menus get a real mouse. Typing into a field, and selecting, are scripted and
    counted. With `pictures`, `show` saves screenshots there."""

    def __init__(self, window, folder, pictures=None):
        self.window, self.folder, self.pictures, self.clicks = window, folder, pictures, 0
        self.run, self.sidebar = window.run, None
        self.run("bpy.ops.wm.read_homefile(use_factory_startup=True)")
        self.run(f"""
            from math import cos, pi, sin
            scene, folder = bpy.context.scene, {f"{folder}/"!r}
            bpy.context.preferences.view.render_display_type = "NONE"
            bpy.context.preferences.view.show_tooltips = False
            bpy.context.preferences.system.viewport_aa = "FXAA"
            bpy.context.window_manager.swirl_view = "LOOK"
            scene.render.filepath = folder
            bpy.data.objects.remove(bpy.data.objects["Cube"])

            def paint(obj, color, roughness=0.6):
                obj.active_material = material = bpy.data.materials.new("Paint")
                surface = material.node_tree.nodes["Principled BSDF"].inputs
                surface["Base Color"].default_value = material.diffuse_color = (*color, 1)
                surface["Roughness"].default_value = roughness
                return obj

            def box(size, at, color, turn=(0, 0, 0), **more):
                bpy.ops.mesh.primitive_cube_add(size=1, scale=size, location=at, rotation=turn)
                return paint(bpy.context.object, color, **more)

            def travel(obj, places):
                for frame, obj.location in places.items():
                    obj.keyframe_insert("location", frame=frame)

            def film_from(place, turn):
                scene.camera.location, scene.camera.rotation_euler = place, turn
                space.region_3d.view_perspective, space.region_3d.view_camera_zoom = "CAMERA", 8
                space.region_3d.view_camera_offset = (0.08, 0)

            def key_frames(*blocks):
                curves = (each for block in blocks for each in addon.compat.action_curves(block))
                keys = (key for each in curves for key in each.keyframe_points)
                return sorted({{round(key.co.x, 2) for key in keys}})
        """)

    def does(self, code, clicks=1):
        self.clicks += clicks
        return self.run(code)

    def adds(self, name):
        """Add, Swirl FX and the picture. The sidebar then opens by itself."""
        add_by_name(self.window, name)
        self.window.wait_for("space.show_region_ui")
        self.sidebar = self.sidebar or open_sidebar(self.window)
        self.clicks += 3

    def selects(self, *names):
        """The last becomes active."""
        self.does(
            f"""
            bpy.ops.object.select_all(action="DESELECT")
            for obj in ({", ".join(names)},):
                obj.select_set(True)
            bpy.context.view_layer.objects.active = obj
            """,
            len(names),
        )

    def opens(self, view):
        assert not self.problems()
        rows, columns = self.sidebar
        across = columns.start + 45 + 80 * _VIEWS.index(view)
        click(self.window, (across, rows.start + _TABS_FROM_TOP))
        assert self.run("result = bpy.context.window_manager.swirl_view") == view
        self.clicks += 1

    def scrolls(self, notches, clicks=1):
        """Turns the wheel over the sidebar: down, or for a negative number up."""
        rows, columns = self.sidebar
        move(self.window, (columns.start + 8, rows.start + 60))
        self.window.xdotool("click", "--repeat", abs(notches), "--delay", 5, 4 + (notches > 0))
        settle(self.window)
        self.clicks += clicks

    def presses(self, command, across=0.25, row=0):
        """A button in that row under the views' tabs, or lower."""
        settle(self.window)
        click_button(self.window, command, across, _TABS_FROM_TOP + 18 + 21 * row)
        self.waits()
        self.clicks += 1

    def waits(self):
        deadline = time.monotonic() + 900
        while self.run("result = bool(addon.operators.modal.running.job)"):
            assert time.monotonic() < deadline, self.window.log
            time.sleep(1)

    def types(self, *keys, at=(250, 300)):
        move(self.window, at)
        for key in keys:
            press(self.window, key)
        self.clicks += 1

    def problems(self):
        return self.run("result = [each.message for each in api.check_scene(for_farm=False)]")

    def renders(self, frame, name=None, size=_FRAME, samples=6, engine="CYCLES"):
        """With F12. The picture is also left in the folder, under that name."""
        file = self.folder / f"{name or frame}.png"
        self.run(f"""
            scene.render.engine, scene.cycles.max_bounces = {engine!r}, 3
            scene.render.resolution_x, scene.render.resolution_y = {size}
            scene.cycles.samples = scene.eevee.taa_render_samples = {samples}
            scene.cycles.use_denoising = {bool(self.pictures)} and {samples} > 1
            scene.cycles.denoising_prefilter = scene.cycles.denoising_quality = "FAST"
            scene.frame_set({frame})
            done = []
            bpy.app.handlers.render_complete[:] = [lambda *_: done.append(1)]
        """)
        move(self.window, (250, 300))
        press(self.window, "F12")
        deadline = time.monotonic() + 600
        while not self.run("result = bool(done) and not bpy.app.is_job_running('RENDER')"):
            assert time.monotonic() < deadline, self.window.log
            time.sleep(0.5)
        self.run(f"bpy.data.images['Render Result'].save_render({str(file)!r})")
        return read_image(file)[..., :3]

    def renders_on_a_farm(self, *frames):
        """Renders the saved file in a Blender that has no add-on."""
        settings = (
            "import bpy; scene = bpy.context.scene; assert not hasattr(scene, 'swirl_bake');"
            f"scene.render.resolution_x, scene.render.resolution_y = {_FRAME};"
            "scene.cycles.samples, scene.cycles.use_denoising = 2, False"
        )
        command = ["blender", "-b", "--factory-startup", "-Y", self.folder / "job.blend"]
        command += ["--python-exit-code", "1", "--python-expr", settings, "-E", "CYCLES"]
        command += ["-o", f"{self.folder}/#", "-f", ",".join(map(str, frames))]
        subprocess.run(command, check=True, capture_output=True)
        return {frame: read_image(self.folder / f"{frame}.png")[..., :3] for frame in frames}

    def unfolds(self, from_top):
        """Opens the panel whose header is so many pixels down the sidebar."""
        rows, columns = self.sidebar
        click(self.window, (columns.start + 60, rows.start + from_top))
        self.clicks += 1

    def doubles(self, name):
        self.selects(name)
        self.types("s", "2", "Return")

    def halves_the_time(self):
        """Scales the keys of all that is in the scene, in the Timeline."""
        self.run("scene.frame_set(scene.frame_start)")
        self.types("a")
        self.types("a", "s", "0", "period", "5", "Return", at=(600, SCREEN[1] - 32))

    def duplicates(self, name, along_x):
        self.selects(name)
        self.presses("duplicate_effect", across=0.76, row=-3)
        self.window.xdotool("type", f"x{along_x}\n")
        settle(self.window)

    def saves_and_reopens(self, *names):
        """Afterwards each name stands for the same object in the reopened file."""
        self.run(f"kept = {{name: globals()[name].name for name in {names}}}")
        self.run("bpy.ops.wm.save_as_mainfile(filepath=folder + 'job.blend')")
        self.run("bpy.ops.wm.open_mainfile(filepath=folder + 'job.blend')")
        self.run("""
            scene = bpy.context.scene
            globals().update({name: bpy.data.objects[kept[name]] for name in kept})
        """)

    def _save_screen(self, name, part):
        self.window.screenshot()
        screen = [self.window.folder / "screen.bmp", "-crop", part, "-resize", "900"]
        picture = self.pictures / f"{name}.jpg"
        subprocess.run(["convert", *screen, "-quality", "78", picture], check=True)

    def show(self, name):
        """Saves the 3D view's part of the screen as a picture of the manual."""
        if self.pictures:
            move(self.window, (900, 12))
            self._save_screen(name, "1148x850+2+26")

    def shows_the_add_menu(self):
        if self.pictures:
            move(self.window, (250, 300))
            press(self.window, "shift+a")
            click(self.window, (160, 755))
            self._save_screen("add-menu", "1270x545+88+232")
            press(self.window, "Escape", "Escape")

    def shows_files(self, name, *files, columns=2, labels=False):
        """Lays out pictures from the folder as a picture of the manual."""
        if self.pictures:
            style = ["-background", "#16171c", "-fill", "#d0d0d0", "-quality", "82"]
            layout = ["-tile", f"{columns}x", "-geometry", f"{960 // columns}x+2+2"]
            paths = [self.folder / f"{file}.png" for file in files]
            command = ["montage", *style, *["-label", "%t"] * labels, *paths, *layout]
            subprocess.run([*command, self.pictures / f"{name}.jpg"], check=True)
