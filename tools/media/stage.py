"""What the manual's pictures share: a new file with a floor, and ImageMagick to lay renders out."""

import math
import subprocess
from pathlib import Path

import bpy
from mathutils import Vector

MEDIA = Path(__file__).parents[2] / "docs/media"


def factory_scene(size: tuple[int, int], samples: int, is_night: bool = False) -> bpy.types.Scene:
    """The cube gives way to a floor, and the cursor stands where a portal would."""
    bpy.ops.wm.read_homefile(use_factory_startup=True)
    scene = bpy.context.scene
    bpy.data.objects.remove(bpy.data.objects["Cube"])
    bpy.ops.mesh.primitive_plane_add(size=60)
    bpy.context.object.active_material = floor = bpy.data.materials["Material"]
    surface = floor.node_tree.nodes["Principled BSDF"].inputs
    surface["Base Color"].default_value, surface["Roughness"].default_value = (0.1,) * 4, 0.35
    if is_night:
        scene.world.node_tree.nodes["Background"].inputs["Strength"].default_value = 0.05
        bpy.data.objects["Light"].hide_render = True
    scene.camera.location, scene.cursor.location = (1.8, -5, 1.5), (0, 0, 1.05)
    scene.camera.rotation_euler = math.radians(84), 0, math.radians(19.8)
    # Cycles, since it needs no graphics card. Dither would double a file's size.
    scene.render.engine, scene.render.dither_intensity = "CYCLES", 0
    scene.cycles.samples, scene.cycles.max_bounces, scene.cycles.filter_width = samples, 2, 1.2
    scene.cycles.denoising_prefilter = scene.cycles.denoising_quality = "FAST"
    scene.render.compositor_device = "CPU"
    scene.render.resolution_x, scene.render.resolution_y = size
    return scene


def aim(place: tuple[float, ...], target: tuple[float, ...], lens: float = 50) -> None:
    camera = bpy.context.scene.camera
    camera.location, camera.data.lens = place, lens
    camera.rotation_euler = (Vector(target) - Vector(place)).to_track_quat("-Z", "Y").to_euler()


def still(file: Path, frame: int) -> Path:
    bpy.context.scene.frame_set(frame)
    bpy.context.scene.render.filepath = str(file)
    bpy.ops.render.render(write_still=True)
    return file


def montage(files: list[Path], columns: int, name: str, labels: bool = False) -> None:
    style = ["-background", "#16171c", "-fill", "#d0d0d0", "-pointsize", "14", "-quality", "82"]
    layout = ["-tile", f"{columns}x", "-geometry", "+2+2"]
    command = ["montage", *style, *["-label", "%t"] * labels, *files, *layout, MEDIA / name]
    subprocess.run(command, check=True)


def animation(folder: Path, name: str) -> None:
    """Renders the scene's range to a looping WebP."""
    scene = bpy.context.scene
    scene.render.filepath, scene.render.use_persistent_data = f"{folder}/frame", True
    bpy.ops.render.render(animation=True)
    options = ["-delay", f"{scene.frame_step}x{scene.render.fps}", "-loop", "0", "-quality", "90"]
    frames = sorted(folder.glob("frame*.png"))
    subprocess.run(["convert", *options, *frames, MEDIA / name], check=True)
