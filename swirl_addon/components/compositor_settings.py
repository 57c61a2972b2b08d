"""The scene's settings that screen effects and glow cannot render right without."""

import sys
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import gpu
from bpy.types import ID, Scene

from .. import compat
from ..scene.component import Order
from ..scene.compositor import scene_strips, user_tree
from ..scene.settings import SettingComponent
from ..scene.state import survey
from .compositor_node import needs_node
from .destination.far_view import nodes_in
from .destination.sights import sights_in


def _has_nodes(scene: Scene) -> bool:
    return needs_node(scene) or bool(sights_in(scene))


def _is_composited(scene: Scene) -> bool:
    """Leaves out the scene that a bake renders in, whose settings the bake chooses."""
    return survey.is_users_scene(scene) and _has_nodes(scene)


class Compositing(SettingComponent):
    """It is turned on only as the add-on's node goes in, since turning it off later is the user's
    choice. So is bringing back nodes of their own that it had kept off."""

    name = "compositing"
    order = Order.OTHER_OBJECTS  # This comes before the node is put in.
    path = "render.use_compositing"
    example = (
        "import bpy; bpy.context.scene.render.use_compositing = False; api.add_effect('black_hole')"
    )

    def needed(self, scene: Scene, users_value: bool) -> bool | None:
        if self._record(scene):
            return True if _is_composited(scene) else None
        if (
            users_value
            or user_tree.paths(scene)
            or nodes_in(scene)
            or user_tree.has_users_nodes(scene)
        ):
            return None
        return True if _is_composited(scene) else None

    def notice(self, value: bool) -> str:
        return "Post Processing > Compositing is now on, so that the effects render"


@cache
def _has_no_graphics_card() -> bool:
    devices = ("dri/renderD*", "nvidia0", "dxg")
    return sys.platform == "linux" and not any(any(Path("/dev").glob(each)) for each in devices)


def _has_software_driver() -> bool:
    try:
        return "llvmpipe" in gpu.platform.renderer_get()
    except SystemError:  # Without a window, the gpu module starts with the first render.
        return _has_no_graphics_card()


def _needs_no_graphics_card(scene: Scene) -> bool:
    """Tells whether the scene would render without one, but for the add-on's nodes."""
    return scene.render.engine == "CYCLES" and not user_tree.has_users_nodes(scene)


class CompositorDevice(SettingComponent):
    """A farm that runs Cycles may have no graphics card. There the GPU compositor is several times
    slower than the CPU's and may blur the frame or, with no driver at all, crashes Blender.
    The setting is put back once neither that nor this machine's driver is a reason to change it."""

    name = "compositor_device"
    path = "render.compositor_device"
    example = "api.add_effect('traced_hole')"

    def sources(self, scene: Scene) -> Iterable[ID | str | None]:
        return [scene, *compat.compositor_trees(scene)] if _has_nodes(scene) else ()

    def needed(self, scene: Scene, users_value: str) -> str | None:
        if _has_nodes(scene) and (_has_software_driver() or _needs_no_graphics_card(scene)):
            return "CPU"
        return None

    def notice(self, value: str) -> str:
        if _has_software_driver():
            return "The compositor now runs on the CPU, since this machine has no graphics card"
        return "The compositor now runs on the CPU, so that Cycles still needs no graphics card"


class SequencerOption(SettingComponent):
    """Drivers know by this option that a strip is rendering the scene. It changes nothing else in a
    scene that has no pictures in its own Sequencer."""

    name = "sequencer_option"
    path = "render.use_sequencer"
    example = """
import bpy
scene = bpy.context.scene
scene.render.use_sequencer = False
own = scene.sequence_editor_create().strips
for plain in [each for each in own if not each.modifiers]:
    own.remove(plain)
strips = bpy.data.scenes['Far'].sequence_editor_create().strips
strips.new_scene('Shot', scene, 1, 1).scene_camera = scene.camera
api.add_effect('black_hole')
"""

    def sources(self, scene: Scene) -> Iterable[str]:
        return ["screen_cameras"]

    def needed(self, scene: Scene, users_value: bool) -> bool | None:
        own = scene.sequence_editor.strips if scene.sequence_editor else ()
        if any(strip.type != "SOUND" for strip in own):
            return None
        return True if scene_strips.tracks_of(scene) and _is_composited(scene) else None

    def notice(self, value: bool) -> str:
        return (
            "Post Processing > Sequencer is now on, so that screen effects follow strips' cameras"
        )
