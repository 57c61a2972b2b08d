"""Renders that the add-on makes for itself, which leave no trace."""

from collections.abc import Iterator
from contextlib import contextmanager

import bpy
from bpy.types import ImageFormatSettings

from ... import compat
from ...model.parameters import Value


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
