"""Makes the gallery's images of the built-in presets. Needs a Python that has bpy."""

import argparse
from pathlib import Path

import bpy
from mathutils import Vector

from swirl_addon import api
from swirl_addon.api.thumbnails import SIZE, bake_thumbnail
from swirl_addon.model.preset_format import Preset
from swirl_addon.model.presets import all_built_in
from swirl_addon.scene.state.renders import as_still
from swirl_addon.scene.state.user_library import find, thumbnail_of

# A layered preset is shown at the moment that tells most about it, in seconds.
_MOMENTS = {"summoning": 2.8, "teleport": 1.7, "implosion": 1.5, "gate_burst": 1.3}


def render_thumbnail(preset: Preset, file: Path) -> None:
    bpy.ops.wm.read_homefile(use_factory_startup=True)
    bpy.data.batch_remove([obj for obj in bpy.data.objects if obj.type != "CAMERA"])
    api.add_effect(preset)
    scene = bpy.context.scene
    scene.camera.location = 2.6, -6, 2.9
    aim = Vector((0, 0, 1.2)) - scene.camera.location
    scene.camera.rotation_euler = aim.to_track_quat("-Z", "Y").to_euler()
    scene.camera.data.lens = 54
    scene.render.engine, scene.render.compositor_device = "CYCLES", "CPU"
    scene.cycles.samples, scene.cycles.use_denoising = 12, False
    scene.render.resolution_x = scene.render.resolution_y = SIZE
    scene.render.filepath = str(file)
    as_still(scene.render.image_settings, "JPEG", "8").quality = 88
    scene.frame_set(1 + round(_MOMENTS[preset.id] * scene.render.fps))
    bpy.ops.render.render(write_still=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("presets", nargs="*", help="ids; by default, all")
    wanted = parser.parse_args().presets or all_built_in()

    for preset in map(find, wanted):
        file = thumbnail_of(preset)
        file.parent.mkdir(exist_ok=True)
        (render_thumbnail if preset.layers else bake_thumbnail)(preset, file)
        print(file)


if __name__ == "__main__":
    main()
