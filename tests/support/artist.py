"""Someone new at a factory-fresh Blender, whose clicks are counted."""

import subprocess
import time

from support.input_events import add_by_name, click, click_button, move, open_sidebar, press
from support.pixels import read_image

SCREEN = (1600, 900)
_VIEWS = ("LOOK", "ANIMATE", "BAKE")
_TABS_FROM_TOP = 107  # pixels


class Artist:
    """Buttons and menus get a real mouse. Typing into a field, and selecting, are scripted and
    counted. With `pictures`, `show` saves screenshots there."""

    def __init__(self, window, folder, pictures=None):
        self.window, self.folder, self.pictures, self.clicks = window, folder, pictures, 0
        self.run = window.run
        self.run("bpy.ops.wm.read_homefile(use_factory_startup=True)")
        self.run(f"""
            from math import cos, pi, sin
            scene, folder = bpy.context.scene, {f"{folder}/"!r}
            bpy.context.preferences.view.render_display_type = "NONE"
            bpy.context.preferences.view.show_tooltips = False
            bpy.context.preferences.system.viewport_aa = "FXAA"
            bpy.context.window_manager.swirl_view = "LOOK"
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
                space.region_3d.view_perspective, space.region_3d.view_camera_zoom = "CAMERA", 12
                space.region_3d.view_camera_offset = (0.06, 0)
        """)

    def does(self, code, clicks=1):
        self.clicks += clicks
        return self.run(code)

    def adds(self, name):
        """Add, Swirl FX and the picture. The sidebar then opens by itself."""
        add_by_name(self.window, name)
        self.window.wait_for("space.show_region_ui")
        self.sidebar = open_sidebar(self.window)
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
        rows, columns = self.sidebar
        assert not self.problems()
        self.window.screenshot()
        click(
            self.window, (columns.start + 55 + 78 * _VIEWS.index(view), rows.start + _TABS_FROM_TOP)
        )
        assert self.run("result = bpy.context.window_manager.swirl_view") == view
        self.clicks += 1

    def presses(self, command, across=0.25, row=0):
        """A button in that row under the views' tabs, or lower."""
        self.window.screenshot()
        click_button(self.window, command, across, _TABS_FROM_TOP + 18 + 21 * row)
        self.window.wait_for("not addon.operators.modal.running.job")
        self.clicks += 1

    def problems(self):
        return self.run("result = [problem.message for problem in api.check_scene()]")

    def renders(self, engine, frame, name=None, percent=10):
        """With F12: small, and with few samples. With a name, it is one of the pictures."""
        file = self.folder / f"{engine}{frame}.png"
        percent, samples = (35, 16) if self.pictures and name else (percent, 4)
        self.does(f"""
            scene.render.engine, scene.render.resolution_percentage = {engine!r}, {percent}
            scene.cycles.samples, scene.cycles.use_denoising = {samples}, False
            scene.eevee.taa_render_samples = {samples // 3}
            scene.frame_set({frame})
            done = []
            bpy.app.handlers.render_complete[:] = [lambda *_: done.append(1)]
        """)
        move(self.window, (250, 300))
        press(self.window, "F12")
        deadline = time.monotonic() + 240
        while not self.run("result = bool(done) and not bpy.app.is_job_running('RENDER')"):
            assert time.monotonic() < deadline, self.window.log
            time.sleep(0.2)
        self.run(f"bpy.data.images['Render Result'].save_render({str(file)!r})")
        if name:
            self.show(name, file)
        return read_image(file)[..., :3]

    def show(self, name, file=None):
        """The 3D view's part of the screen, or that file."""
        if self.pictures:
            if not file:
                move(self.window, (900, 12))
                self.window.screenshot()
            screen = [self.window.folder / "screen.bmp", "-crop", "1312x790+2+26", "-resize", "960"]
            picture = self.pictures / f"{name}.jpg"
            subprocess.run(
                ["convert", *([file] if file else screen), "-quality", "75", picture], check=True
            )
