"""Reads the images and movies that take the place of an effect's generated textures."""

import os
from collections.abc import Mapping

from ...errors import SwirlError
from ...scene.state import image_files, images
from ...scene.state.image_files import Footage
from ...scene.state.images import Shown
from ..plan import Plan
from .base import PathLike, with_origin


def with_images(plan: Plan, chosen: Mapping[str, Shown]) -> Plan:
    """With those images as its textures, by key. It keeps no reference to Blender's data."""
    # A live shader takes the image as it is, and a cell a few texels for each of its pixels.
    side = max(4 * max(plan.inner_size), 1024)
    source = plan.source
    stills, footage, files = dict(source.images), dict(source.footage), list(source.files)
    for key, (image, reading) in chosen.items():
        files.append(image_files.file_of(image))
        if image.source == "SEQUENCE":
            files += image_files.numbered_like(image_files.file_of(image)).values()
        if reading.frames:
            footage[key] = Footage.of(image, reading, side)
            stills[key] = footage[key](plan.moment(0))
        else:
            largest = max(side, image_files.LARGEST_SIDE)
            stills[key] = image_files.baked_pixels(image, reading, 1, largest)
    return plan.with_source(images=stills, footage=footage, files=files)


def with_image_file(plan: Plan, path: PathLike | None) -> Plan:
    """With that file as the effect's first texture."""
    if path is None:
        return plan
    if not plan.effect.textures:
        raise SwirlError(f"{plan.effect.label} takes no image")
    texture = plan.effect.textures[0]
    with image_files.temporary(image_files.load(path, texture.kind)) as image:
        reading = images.reading_of(image, image_files.orientation_of(image))
        plan = with_images(plan, {texture.key: Shown(image, reading)})
    return with_origin(plan, "image", os.fspath(path), image_files.absolute(path))
