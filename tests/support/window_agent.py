"""Runs inside a windowed Blender: executes the snippets that `Window` leaves in a folder."""

import faulthandler
import json
import sys
import traceback
from pathlib import Path

import bpy

FOLDER = Path(sys.argv[-1])
names = {"bpy": bpy}


def largest_view():
    """None while a file browser fills the screen."""
    window = bpy.context.window_manager.windows[0]
    views = [area for area in window.screen.areas if area.type == "VIEW_3D"]
    if not views:
        return None
    area = max(views, key=lambda area: area.width * area.height)
    region = next(region for region in area.regions if region.type == "WINDOW")
    return {"window": window, "area": area, "region": region}


def serve():
    request = FOLDER / "request"
    if request.exists() and (view := largest_view()):
        code = request.read_text()
        request.unlink()
        names.update(view, space=view["area"].spaces.active, result=None)
        try:
            with bpy.context.temp_override(**view):
                exec(code, names)
            reply = json.dumps({"result": names["result"]})
        except Exception:
            reply = json.dumps({"error": traceback.format_exc()})
        (FOLDER / "draft").write_text(reply)
        (FOLDER / "draft").rename(FOLDER / "reply")
    return 0.02


faulthandler.enable()
bpy.context.preferences.view.show_splash = False
bpy.context.preferences.view.smooth_view = 0
bpy.app.timers.register(serve, first_interval=0.5, persistent=True)
