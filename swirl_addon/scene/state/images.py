"""Blender images for an effect's textures: generated and packed, or the user's."""

import json
import os
from collections.abc import Sequence
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Image

from ...errors import SwirlError
from ...model.effect import Effect
from ...model.parameters import Role, Value, Values
from ...model.textures import Pixels, Placeholder, Texture, TextureKind
from .owner import FORMAT, FORMAT_KEY, Owner

SHOWN_KEY = "swirl_images"
RECIPE_KEY = "swirl_recipe"
_UNREAD = Texture("unread", TextureKind.NOISE, Placeholder.BLANK)


def absolute(path: str | os.PathLike[str]) -> Path:
    """Resolves Blender's `//` and the shell's `~`."""
    text = os.fspath(path)
    if text.startswith("//") and not bpy.data.filepath:
        raise SwirlError(f"{text!r} is relative to the .blend file, which is not saved yet")
    return Path(bpy.path.abspath(text)).expanduser().absolute()


def load(path: str | os.PathLike[str], kind: TextureKind) -> Image:
    file = absolute(path)
    if not file.is_file():
        raise SwirlError(f"The image {file} does not exist")
    try:
        image = bpy.data.images.load(str(file))
    except RuntimeError:
        raise SwirlError(f"The image {file} cannot be opened") from None
    if kind is not TextureKind.IMAGE:
        image.colorspace_settings.is_data = True
    if problem := problem_with(image):
        bpy.data.images.remove(image)
        raise SwirlError(problem)
    return image


def problem_with(image: Image) -> str | None:
    if min(image.size) > 0:
        return None
    file = Path(bpy.path.abspath(image.filepath, library=image.library))
    if file.is_file():
        return f"The image {file} is damaged, or in a format that Blender cannot read"
    return f"The image {file if image.filepath else image.name} is missing"


def pixels_of(image: Image) -> Pixels:
    """As a material sees them."""
    if problem := problem_with(image):
        raise SwirlError(problem)
    width, height = image.size
    pixels = np.empty(width * height * image.channels, np.float32)
    image.pixels.foreach_get(pixels)
    rgba = np.ones((height, width, 4), np.float32)
    rgba[..., : max(image.channels, 3)] = pixels.reshape(height, width, -1)
    if image.alpha_mode == "NONE":
        rgba[..., 3] = 1
    # Blender holds float images linear and premultiplied, and byte images as the file has them.
    if not (image.is_float or image.colorspace_settings.is_data):
        rgb = rgba[..., :3]
        if "Linear" not in image.colorspace_settings.name:
            rgb[:] = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
        if image.alpha_mode == "STRAIGHT":
            rgb *= rgba[..., 3:]
    return np.nan_to_num(rgba, copy=False, posinf=65000, neginf=0)


def generated(texture: Texture, values: Values) -> Image:
    """The packed image for these values, shared by every effect that has the same."""
    recipe = texture.recipe(values)
    return with_recipe(recipe) or packed(texture.pixels(values), recipe, texture.kind)


def packed(pixels: Pixels, recipe: Sequence[Value], kind: TextureKind) -> Image:
    """An image of the add-on's own, which is removed once nothing uses it."""
    height, width, channels = pixels.shape
    rgba = np.ones((height, width, 4), np.float32)
    rgba[..., : max(channels, 3)] = pixels
    name, is_float = f".Swirl FX {recipe[0]}", kind is not TextureKind.NOISE
    image = bpy.data.images.new(
        name, width, height, alpha=True, float_buffer=is_float, is_data=True
    )
    image.alpha_mode = "CHANNEL_PACKED"
    image.pixels.foreach_set(rgba.ravel())
    image.pack()
    image[RECIPE_KEY], image[FORMAT_KEY] = json.dumps(recipe), FORMAT
    return image


def with_recipe(recipe: Sequence[Value]) -> Image | None:
    text = json.dumps(recipe)
    return next((i for i in bpy.data.images if i.get(RECIPE_KEY) == text and not i.library), None)


def chosen(owner: Owner, effect: Effect) -> dict[str, Image]:
    """The images that the user has put in place of generated ones."""
    found = {texture.key: owner.get(texture.key) for texture in effect.textures}
    return {key: image for key, image in found.items() if isinstance(image, bpy.types.Image)}


def has_own_image(owner: Owner, effect: Effect) -> bool:
    return effect.roles.get(Role.IMAGE) in chosen(owner, effect)


def in_use(owner: Owner, effect: Effect, values: Values) -> dict[str, Image]:
    users = chosen(owner, effect)
    return {
        t.key: users.get(t.key) or generated(t if t.is_shown(values) else _UNREAD, values)
        for t in effect.textures
        if t.key != effect.frame_key
    }


def shown(owner: Owner) -> dict[str, Image]:
    """The images that `in_use` gave when the owner was last refreshed."""
    return dict(owner.get(SHOWN_KEY, {}))


def remove_unused() -> None:
    for image in [image for image in bpy.data.images if RECIPE_KEY in image]:
        if image.users == 0 and not image.library:
            bpy.data.images.remove(image)
