"""Renders that the add-on makes for itself, which leave no trace."""

from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

import bpy
import numpy as np
from bpy.types import ImageFormatSettings, Scene

from ... import compat
from ...model.parameters import Value
from ...model.textures import Pixels


@contextmanager
def leaving_no_result() -> Iterator[None]:
    had_result = any(image.type == "RENDER_RESULT" for image in bpy.data.images)
    try:
        yield
    finally:
        results = [i for i in bpy.data.images if i.type == "RENDER_RESULT" and not had_result]
        bpy.data.batch_remove(results)


def as_still(
    settings: ImageFormatSettings, file_format: Value, depth: Value
) -> ImageFormatSettings:
    if compat.IS_5:
        settings.media_type = "MULTI_LAYER_IMAGE" if "MULTILAYER" in file_format else "IMAGE"
    settings.file_format, settings.color_depth, settings.exr_codec = file_format, depth, "NONE"
    return settings


def to_exr(scene: Scene, size: tuple[int, int], has_passes: bool = True) -> None:
    """Makes a copy of a scene render its first view layer and that layer's depth, and no more."""
    output = scene.render
    output.resolution_x, output.resolution_y = (max(side, 4) for side in size)
    output.resolution_percentage, output.pixel_aspect_x, output.pixel_aspect_y = 100, 1, 1
    output.use_compositing = output.use_sequencer = output.use_border = False
    output.use_multiview = output.use_single_layer = output.use_stamp = False
    as_still(
        output.image_settings, "OPEN_EXR_MULTILAYER" if has_passes else "OPEN_EXR", "32"
    ).color_mode = "RGBA"
    output.image_settings.color_management = "FOLLOW_SCENE"
    first = next((layer for layer in scene.view_layers if layer.use), scene.view_layers[0])
    for layer in scene.view_layers:
        layer.use = layer.use_pass_z = layer.use_pass_combined = layer == first


def read_passes(file: Path) -> dict[str, Pixels]:
    """Reads a render's passes from a file, by names such as Depth.Z, with the bottom row first."""
    compat.expose_bundled_modules()
    import OpenImageIO as oiio

    channels: dict[str, Pixels] = {}
    with closing(oiio.ImageInput.open(str(file))) as reader:
        while channels == {} or reader.seek_subimage(reader.current_subimage() + 1, 0):
            planes = reader.read_image(oiio.FLOAT)[::-1].transpose(2, 0, 1)
            for name, plane in zip(reader.spec().channelnames, planes, strict=True):
                channels[".".join(["Combined", *name.split(".")][-2:])] = plane
    return channels


def color_of(passes: Mapping[str, Pixels]) -> Pixels:
    return np.dstack([passes[f"Combined.{part}"] for part in "RGBA"])
