"""A real Blender window under Xvfb, with the built zip installed."""

import json
import os
import shutil
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import numpy as np

from support.pixels import read_image
from support.studio import ROOT

PACKAGE = "bl_ext.user_default.swirl_fx"
_PATIENCE = 150


def build_zip(folder):
    subprocess.run([sys.executable, ROOT / "tools/build.py", "--out", folder], check=True)
    return next(Path(folder).glob("*.zip"))


class Window:
    """Snippets see `bpy`, `api`, and the largest 3D view's `area`, `region` and `space`."""

    def __init__(self, folder, archive, size=(1280, 800), backend="opengl"):
        assert shutil.which("blender"), "no `blender` on PATH: see .ci/install-apps"
        self.folder, self.size, self._forgiven = Path(folder), size, 0
        screen = ["Xvfb", "-displayfd", "1", "-screen", "0", f"{size[0]}x{size[1]}x24"]
        self._screen = subprocess.Popen(screen, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        self.environment = os.environ | {
            "DISPLAY": f":{int(self._screen.stdout.readline())}",
            "BLENDER_USER_RESOURCES": str(self.folder / "user"),
            "PYTHONUNBUFFERED": "1",
        }
        (self.folder / "user").mkdir(exist_ok=True)
        agent = shutil.copy(Path(__file__).with_name("window_agent.py"), self.folder)
        options = ["--gpu-backend", backend, "--window-geometry", "0", "0", *map(str, size)]
        with (self.folder / "log").open("w") as log:
            self._blender = subprocess.Popen(
                ["blender", "--factory-startup", *options, "--python", agent, "--", folder],
                env=self.environment,
                stdout=log,
                stderr=log,
            )
        try:
            self.run(f"""
                bpy.ops.extensions.package_install_files(
                    filepath={str(archive)!r}, repo="user_default", enable_on_install=True)
                assert __import__("gpu").platform.backend_type_get() == {backend.upper()!r}
                import {PACKAGE} as addon
                from {PACKAGE} import api
            """)
        except BaseException:
            self.close()
            raise

    @property
    def log(self):
        return (self.folder / "log").read_text(errors="replace")

    @property
    def is_worn(self):
        """On Mesa's software Vulkan each redraw maps more memory, add-on or not, and Linux ends
        Blender at 65,530 mappings."""
        maps = Path(f"/proc/{self._blender.pid}/maps")
        return self._blender.poll() is not None or maps.read_text().count("\n") > 20_000

    def run(self, code):
        """Gives what the snippet assigns to `result`."""
        (self.folder / "next").write_text(textwrap.dedent(code))
        (self.folder / "next").rename(self.folder / "request")
        reply, deadline = self.folder / "reply", time.monotonic() + _PATIENCE
        while not reply.exists():
            assert self._blender.poll() is None, (
                f"Blender ended ({self._blender.poll()}):\n{self.log}"
            )
            assert time.monotonic() < deadline, f"Blender does not answer:\n{self.log}"
            time.sleep(0.01)
        answer = json.loads(reply.read_text())
        reply.unlink()
        assert "error" not in answer, answer["error"]
        return answer["result"]

    def wait_for(self, condition):
        deadline = time.monotonic() + _PATIENCE / 2
        while not self.run(f"result = bool({condition})"):
            assert time.monotonic() < deadline, condition

    def forgive(self):
        """What has been printed since the last call, which then fails no test."""
        printed, self._forgiven = self.log[self._forgiven :], len(self.log)
        return printed

    def xdotool(self, *arguments):
        subprocess.run(["xdotool", *map(str, arguments)], env=self.environment, check=True)

    def _grab(self):
        self.run("pass")  # Blender redraws between two snippets
        self.run("pass")
        path = self.folder / "screen.bmp"
        command = ["import", "-window", "root", "-type", "TrueColor", path]
        subprocess.run(command, env=self.environment, check=True)
        return read_image(path)[..., :3]

    def screenshot(self):
        """The whole screen, once it has stopped changing."""
        last, deadline = self._grab(), time.monotonic() + _PATIENCE
        while True:
            compiling = self.run("result = bpy.app.is_job_running('SHADER_COMPILATION')")
            now = self._grab()
            if not compiling and np.array_equal(now, last):
                return now
            assert time.monotonic() < deadline, "the screen never settles"
            last = now

    def view(self, until=lambda view: True):
        """A screenshot of the largest 3D view. Cycles draws late, so `until` can wait for it."""
        x, y, w, h = self.run("result = region.x, region.y, region.width, region.height")
        deadline = time.monotonic() + _PATIENCE / 5
        while not until(view := self.screenshot()[::-1][y : y + h, x : x + w][::-1]):
            assert time.monotonic() < deadline, "the view never shows what is expected"
        return view

    def pixel_of(self, point):
        """Row and column, in `view()`, of a point in the scene."""
        return self.run(f"""
            from bpy_extras.view3d_utils import location_3d_to_region_2d
            x, y = location_3d_to_region_2d(region, space.region_3d, {tuple(point)})
            result = int(region.height - y), int(x)
        """)

    def reset(self):
        """An empty scene, seen from the front in Solid, without overlays."""
        # Opening a file without its interface turns this off for good.
        self.run("bpy.context.preferences.filepaths.use_load_ui = True")
        self.run("bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)")
        self.run("""
            space.overlay.show_overlays = space.show_gizmo = False
            bpy.context.preferences.system.viewport_aa = "FXAA"
            view = space.region_3d
            view.view_rotation, view.view_distance = (0.5**0.5, 0.5**0.5, 0, 0), 8
            view.view_location = (0, 0, 0)
        """)

    def close(self):
        # Xvfb goes last: it removes its lock file only when asked politely.
        self._blender.kill()
        self._blender.wait()
        self._screen.terminate()
        self._screen.communicate()
