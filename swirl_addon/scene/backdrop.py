"""A render of the scene's camera, to bake an effect over."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

import bpy
import numpy as np
from bpy.types import Object, Scene

from .. import compat
from ..errors import SwirlError
from ..model.effect import Uniforms
from ..model.textures import Pixels
from .compositor import cameras
from .state.owner import Owner, materials_of


@contextmanager
def _at_frame(scene: Scene, frame: float) -> Iterator[Object]:
    """Gives the camera, which a marker may have switched."""
    before = scene.frame_current, scene.frame_subframe, scene.camera
    scene.frame_set(int(frame // 1), subframe=frame % 1)
    try:
        if not cameras.is_camera(scene.camera):
            raise SwirlError("The scene has no camera to render a backdrop with")
        yield scene.camera
    finally:
        scene.frame_set(before[0], subframe=before[1])
        scene.camera = before[2]


def camera_uniforms(owner: Object, scene: Scene, frame: float, size: tuple[int, int]) -> Uniforms:
    """How that render sees a screen effect's Empty."""
    with _at_frame(scene, frame) as camera:
        depsgraph = bpy.context.evaluated_depsgraph_get()
        evaluated = camera.evaluated_get(depsgraph), owner.evaluated_get(depsgraph)
        view = cameras.seen_by(*evaluated, size[0] / size[1], scene.render.resolution_y)
        return {**view, "frame_pixels": (size[1],)}


def rendered(owner: Owner, scene: Scene, frame: float, size: tuple[int, int]) -> dict[str, Pixels]:
    """The `color` and its `depth`, without the compositor or the effect's own meshes."""
    had_result = any(image.type == "RENDER_RESULT" for image in bpy.data.images)
    carriers = [o for o in scene.objects if owner in materials_of(o)]
    carriers = [obj for obj in carriers if not obj.hide_render]
    with _at_frame(scene, frame), tempfile.TemporaryDirectory() as folder:
        copy = scene.copy()
        try:
            for obj in carriers:
                obj.hide_render = True
            _set_up(copy, size, f"{folder}/backdrop.exr")
            bpy.ops.render.render(scene=copy.name, write_still=True)
            return _read(copy.render.filepath)
        finally:
            for obj in carriers:
                obj.hide_render = False
            results = [i for i in bpy.data.images if i.type == "RENDER_RESULT" and not had_result]
            bpy.data.batch_remove([copy, *results])


def _set_up(scene: Scene, size: tuple[int, int], path: str) -> None:
    output = scene.render
    output.resolution_x, output.resolution_y = (max(side, 4) for side in size)
    output.resolution_percentage, output.pixel_aspect_x, output.pixel_aspect_y = 100, 1, 1
    output.use_compositing = output.use_sequencer = output.use_border = False
    output.use_multiview = output.use_single_layer = False
    output.filepath = path
    compat.save_as_multilayer_exr(output.image_settings)
    first = next((layer for layer in scene.view_layers if layer.use), scene.view_layers[0])
    for layer in scene.view_layers:
        layer.use = layer.use_pass_z = layer.use_pass_combined = layer == first


def _read(path: str) -> dict[str, Pixels]:
    compat.expose_bundled_modules()
    import OpenImageIO as oiio

    channels = {}
    for part in range(oiio.ImageBuf(path).nsubimages):
        image = oiio.ImageBuf(path, part, 0)
        planes = image.get_pixels(oiio.FLOAT)[::-1].transpose(2, 0, 1)
        for name, plane in zip(image.spec().channelnames, planes, strict=True):
            channels[".".join(name.split(".")[-2:])] = plane
    return {
        "color": np.stack([channels[f"Combined.{part}"] for part in "RGBA"], axis=-1),
        "depth": np.stack([channels["Depth.Z"]] * 4, axis=-1),
    }
