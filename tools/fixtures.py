"""Saves what a release stores and draws, for `tests/released`. Run it on that release.

fixtures.py save FILE.blend     every effect, animated and mixed with a user's own data
fixtures.py render FILE.blend   its scenes in this Blender, as FILE.<version>.exr
fixtures.py sheet FILE.blend    a shader whose Bake to Texture sheet is stored, in release 0.2
fixtures.py bake FILE.exr       every preset, a row each
fixtures.py presets FOLDER      a user's presets, each with its sheet and sidecar
"""

import math
import os
import sys
import tempfile
from pathlib import Path
from typing import Any

import bpy
import numpy as np

import swirl_addon
from swirl_addon import api, compat
from swirl_addon.model.preset_format import FORMAT
from swirl_addon.scene.state.survey import is_users_scene

FRAME = 12
BAKE = {"frames": 3, "size": 40, "samples": 2, "format": "exr", "backend": "cpu"}


def _stage(name: str) -> Any:
    scene = bpy.context.window.scene = bpy.data.scenes.new(name)
    scene.camera = bpy.data.objects.new(f"{name} Camera", bpy.data.cameras.new(name))
    scene.camera.location, scene.camera.rotation_euler = (0, -9, 0), (math.pi / 2, 0, 0)
    scene.collection.objects.link(scene.camera)
    scene.world = bpy.data.worlds.new(name)
    sky = compat.node_tree_of(scene.world)
    tiles = sky.nodes.new("ShaderNodeTexChecker")
    tiles.inputs["Scale"].default_value = 11.3
    sky.links.new(tiles.outputs[0], sky.nodes["Background"].inputs[0])
    sky.nodes["Background"].inputs[1].default_value = 0.2
    return scene


def _image(name: str, seed: int) -> Any:
    image = bpy.data.images.new(name, 8, 8)
    pixels = np.random.RandomState(seed).rand(64, 4).astype(np.float32)
    pixels[:, 3] = 1
    image.pixels.foreach_set(pixels.ravel())
    image.pack()
    return image


def _animated(preset: str, rate: str, x: float, on_screen: bool) -> Any:
    obj = api.add_effect(preset, on_screen=on_screen)
    obj.location.x, owner = x, obj.active_material or obj
    api.add_ramp(obj, "open", 1, 20)
    api.set_ramp_curve(obj, "radius", [(0, 0), (0.5, 1.2), (1, 1)])
    for frame, value in ((1, 0.1), (20, 1.5)):
        owner[rate] = value
        owner.keyframe_insert(f'["{rate}"]', frame=frame)
    return obj


def _materials() -> None:
    _stage("Materials")
    portal = _animated("portal", "spin", -2.1, False)
    api.set_image(portal, _image("Own Noise", 1))
    api.set_values(portal, twist_mode="log", blend="alpha")
    tree = portal.active_material.node_tree
    group, twist = tree.nodes["Swirl FX"], tree.nodes.new("ShaderNodeValue")
    twist.name, twist.outputs[0].default_value = "Own Twist", -3.0
    tree.links.new(twist.outputs[0], group.inputs["Twist"])
    hue, emission = tree.nodes.new("ShaderNodeHueSaturation"), group.outputs[0].links[0].to_socket
    hue.name, hue.inputs["Hue"].default_value = "Own Hue", 0.8
    tree.links.new(group.outputs[0], hue.inputs["Color"])
    tree.links.new(hue.outputs[0], emission)
    api.set_image(_animated("swirl", "speed", 0.1, False), _image("Own Image", 2))
    api.set_values(_animated("distortion", "speed", 2.2, False), use_wobble=True, use_wave=True)


def _graded(scene: Any) -> None:
    tree = compat.compositor_trees(scene)[0]
    output = next(n for n in tree.nodes if n.type in ("COMPOSITE", "GROUP_OUTPUT")).inputs[0]
    grade = tree.nodes.new("CompositorNodeExposure")
    grade.name, grade.inputs["Exposure"].default_value = "Own Grade", 0.7
    tree.links.new(output.links[0].from_socket, grade.inputs[0])
    tree.links.new(grade.outputs[0], output)


def _screens() -> None:
    scene = _stage("Screens")
    bpy.ops.mesh.primitive_cube_add(size=0.5, location=(-1.3, -2, 0.2))
    api.set_values(_animated("glowing_hole", "glow_speed", -2, True), radius=0.45)
    api.set_values(_animated("screen_swirl", "speed", 0.3, True), radius=0.25)
    api.set_values(_animated("ripple", "speed", 2.2, True), radius=0.3)
    _graded(scene)
    scene = _stage("True Hole")
    _animated("schwarzschild", "speed", 0.2, True).rotation_euler.x = 0.3
    _graded(scene)


def _ring() -> Any:
    ring = api.add_effect("spark_ring")
    api.set_values(ring, outline="polygon")
    api.set_gradient(ring, [(0, (0, 0.1, 0.4)), (0.6, (0, 1, 0.5)), (1, (2, 2, 1))])
    api.add_ramp(ring, "open", 1, 8)
    api.add_ramp(ring, "collapse", 30, 40)
    return ring


def _vortex() -> Any:
    vortex = api.add_shader(api.new_shader("vortex"), sliders=["RIM"])
    api.set_values(vortex, twist=9)
    return vortex


def _spell() -> Any:
    """A collection bakes through the scene's engine."""
    scene = bpy.context.scene
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 8, False
    return api.add_effect("summoning").users_collection[0]


def _cube(name: str, location: tuple[float, float, float]) -> Any:
    bpy.ops.mesh.primitive_cube_add(size=0.7, location=location)
    bpy.context.object.name = name
    return bpy.context.object


def _places() -> None:
    _stage("Places")
    ring, far = _ring(), api.add_effect("orange_oval")
    ring.location.x, far.location.x, far.rotation_euler.z = -1.8, 40, 0.6
    api.link_portals(ring, far)
    api.add_pass_through(ring, [_cube("Passing", (-1.8, 0, -0.3))])
    _vortex().location.x = 1.8
    _stage("Traced Hole")
    hole = api.add_effect("traced_hole")
    api.pull_in(hole, [_cube("Pulled", (2.5, 0, 1))], 1, 40)


def _bodies() -> None:
    _stage("Bodies")
    bpy.ops.mesh.primitive_plane_add(size=5, location=(-2, 0, -1.3))
    thrown = api.add_effect("spark_ring")
    for frame, x in ((1, -3.0), (20, -1.5)):
        thrown.location.x = x
        thrown.keyframe_insert("location", frame=frame)
    liquid = api.add_effect("liquid_gate")
    api.add_ramp(liquid, "open", 1, 14)
    api.add_contact(liquid, [_cube("Touching", (0, 0, 0))])
    bpy.ops.mesh.primitive_cylinder_add(radius=1.2, depth=3, location=(2.3, 1.2, 0))
    column, bent = bpy.context.object, api.add_effect("portal")
    bent.location.x = 2.3
    api.set_values(bent, use_recolor=True, color_inner=(1, 0.8, 0.2), color_outer=(0, 0.4, 0.1))
    api.conform(bent, column)


def _wormhole() -> None:
    _stage("Wormhole")
    api.set_destination(api.add_effect("sphere_wormhole"), _image("Other Sky", 3), "panorama")


def _footage() -> None:
    _stage("Footage")
    api.set_up_footage(_image("Plate", 4))
    api.add_effect("summoning")


def _cached() -> None:
    """Its shader has a buffer, so it renders from frames that lie beside the file."""
    from support.own_shaders import COUNTER, text_block

    _stage("Cached")
    api.add_shader(text_block(COUNTER))


def save(file: Path) -> None:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    first = bpy.context.scene
    for add_scenes in (_materials, _screens, _places, _bodies, _wormhole, _footage, _cached):
        add_scenes()
    api.add_ramp(api.add_portal_scene(), "open", 1, 20)
    bpy.data.scenes.remove(first)
    for scene in bpy.data.scenes:
        scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 8, False
        scene.render.resolution_x, scene.render.resolution_y = 96, 54
        scene.render.image_settings.file_format = "OPEN_EXR"
        scene.frame_start = scene.frame_end = scene.frame_current = FRAME
        scene.render.filepath = "//"
    bpy.ops.wm.save_as_mainfile(filepath=str(file), compress=True)
    api.cache_frames(bpy.data.scenes["Cached"])
    bpy.context.preferences.filepaths.save_version = 0
    bpy.ops.wm.save_mainfile(compress=True)


def sheet(file: Path) -> None:
    """Its shader has an integer hash, which nodes cannot hold, and changes on every frame."""
    from support.own_shaders import HASHED, text_block

    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    api.bake_to_texture(api.add_shader(text_block(HASHED)), frame_start=1, frame_end=4, size=16)
    bpy.ops.wm.save_as_mainfile(filepath=str(file), compress=True)


def _stacked(files: list[Path], target: Path) -> None:
    import OpenImageIO as oiio

    rows = np.vstack([oiio.ImageBuf(str(file)).get_pixels(oiio.FLOAT) for file in files])
    oiio.ImageBuf(rows).write(str(target), "half")


def render(file: Path) -> None:
    bpy.ops.wm.open_mainfile(filepath=str(file))
    with tempfile.TemporaryDirectory() as folder:
        scenes = list(filter(is_users_scene, bpy.data.scenes))
        files = [Path(folder, f"{index}.exr") for index in range(len(scenes))]
        for scene, frame in zip(scenes, files, strict=True):
            bpy.context.window.scene, scene.render.filepath = scene, str(frame)
            scene.render.compositor_device = "CPU"
            bpy.ops.render.render(write_still=True)
        _stacked(files, file.with_suffix(".{}.{}.exr".format(*bpy.app.version)))


def bake(file: Path) -> None:
    ids = sorted(preset.id for preset in api.presets() if not preset.layers)
    with tempfile.TemporaryDirectory() as folder:
        _stacked([api.bake_flipbook(id, folder, columns=3, **BAKE).sheet for id in ids], file)
    file.with_suffix(".txt").write_text("\n".join(ids) + "\n")


def presets(folder: Path) -> None:
    small: dict[str, Any] = {"frames": 4, "size": 32, "backend": "cpu"}
    for name, make in (("ring", _ring), ("vortex", _vortex), ("spell", _spell)):
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        saved = api.save_preset(made := make(), name)
        file = api.export_preset(saved, folder / f"{name}-{FORMAT}.json")
        api.delete_preset(saved)
        source = made if saved.layers else file
        sheet = api.bake_flipbook(source, folder, name=f"{file.stem}-sheet", **small).sheet
        if saved.layers:
            # Its sidecar leads to a .blend that was never saved.
            sheet.with_suffix(".json").unlink()


if __name__ == "__main__":
    sys.path.append(str(Path(__file__).parents[1] / "tests"))
    compat.expose_bundled_modules()
    swirl_addon.register()
    jobs = {job.__name__: job for job in (save, sheet, render, bake, presets)}
    jobs[sys.argv[1]](Path(sys.argv[2]).absolute())
    os._exit(0)
