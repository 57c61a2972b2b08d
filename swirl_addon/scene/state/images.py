"""Blender images for an effect's textures: generated and packed, or the user's."""

import json
from collections.abc import Sequence
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Image
from idprop.types import IDPropertyGroup

from ...model.effect import Effect
from ...model.parameters import Param, ParamType, Role, Value, Values
from ...model.textures import Pixels, Placeholder, Reading, Texture, TextureKind
from . import color, image_files
from .owner import FORMAT, FORMAT_KEY, PREFIX, Owner, declare_param
from .schema import Key, Scope

SHOWN_KEY = Key("images", IDPropertyGroup)
RECIPE_KEY = Key("recipe", str)  # This says what one of the add-on's own images was made from.
PLAYBACK_KEYS = tuple(Key(f"*_{name}", int, Scope.LOOK) for name in ("start", "offset", "loop"))
_SUPPLIED = (Role.SKY, Role.HAZE, Role.FRAMES)  # These are the world's, and the frame cache.
_READINGS_KEY = Key("readings", IDPropertyGroup)
_UNREAD = Texture("unread", TextureKind.NOISE, Placeholder.BLANK)


class Shown(NamedTuple):
    image: Image
    reading: Reading = Reading()

    @property
    def size(self) -> tuple[int, ...]:
        return image_files.size_of(self.image)[:: -1 if self.reading.turn[0] else 1]


def playback_params(key: str) -> dict[str, Param]:
    """Gives the settings of a texture that is a movie or a sequence."""
    frames = {"type": ParamType.INT, "static": True}
    rows: dict[str, tuple[str, str, Value, Values]] = {
        "start": ("Start Frame", "When it starts to play", 1, frames | {"limits": (-1e6, 1e6)}),
        "offset": ("Offset", "How many of its frames to skip", 0, frames | {"limits": (0, 1e6)}),
        "loop": ("Loop", "Start again at its end", False, {"type": ParamType.BOOL}),
    }
    return {n: Param(f"{PREFIX}{key}_{n}", *row[:3], **row[3]) for n, row in rows.items()}


def generated(texture: Texture, values: Values) -> Image:
    """Gives the packed image for these values, shared by every effect that has the same."""
    recipe = texture.recipe(values)
    space = color.primaries() if texture.kind is TextureKind.IMAGE else color.REC709
    if space is not color.REC709:
        recipe += (space.round(3).tolist(),)
    return with_recipe(recipe) or packed(
        color.transform(texture.pixels(values).copy(), space), recipe, texture.kind
    )


def packed(pixels: Pixels, recipe: Sequence[Value], kind: TextureKind) -> Image:
    """Makes an image of the add-on's own, which is removed once nothing uses it."""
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
    return stamped(image, recipe)


def stamped(image: Image, recipe: Sequence[Value]) -> Image:
    image[RECIPE_KEY], image[FORMAT_KEY] = json.dumps(recipe), FORMAT
    return image


def with_recipe(recipe: Sequence[Value]) -> Image | None:
    text = json.dumps(recipe)
    return next((i for i in bpy.data.images if i.get(RECIPE_KEY) == text and not i.library), None)


def chosen(owner: Owner, effect: Effect) -> dict[str, Image]:
    """Gives the images that the user has put in place of generated ones."""
    found = {
        texture.key: owner.get(texture.key)
        for texture in effect.textures
        if texture.role not in _SUPPLIED
    }
    return {key: image for key, image in found.items() if isinstance(image, bpy.types.Image)}


def has_own_image(owner: Owner, effect: Effect) -> bool:
    return effect.roles.get(Role.IMAGE) in chosen(owner, effect)


def reading_of(
    image: Image, orientation: int, start: int = 1, offset: int = 0, loop: bool = False
) -> Reading:
    frames = image_files.frames_of(image)
    played = frames[offset:] or frames[-1:]
    return (
        Reading(orientation, start, played.start, len(played), loop)
        if frames
        else Reading(orientation)
    )


def _as_chosen(owner: Owner, key: str, image: Image) -> Shown:
    """Gives a user's image with how it is to be read. Its orientation is read once, so that a saved
    file keeps its picture."""
    before = shown(owner).get(key)
    is_known = before is not None and before.image == image
    if before and is_known:
        orientation = before.reading.orientation
    else:
        orientation = image_files.orientation_of(image)
    settings = {}
    if image_files.moves(image):
        for name, param in playback_params(key).items():
            if not is_known or param.key not in owner:
                declare_param(owner, param)
            settings[name] = type(param.default)(owner[param.key])
    return Shown(image, reading_of(image, orientation, **settings))


def in_use(owner: Owner, effect: Effect, values: Values) -> dict[str, Shown]:
    users = chosen(owner, effect)
    return {
        t.key: _as_chosen(owner, t.key, users[t.key])
        if t.key in users and (t.label or t.is_shown(values))
        else Shown(generated(t if t.is_shown(values) else _UNREAD, values))
        for t in effect.textures
        if t.key != effect.frame_key or t.key in users
    }


def show(owner: Owner, textures: dict[str, Shown]) -> None:
    owner[SHOWN_KEY] = {key: each.image for key, each in textures.items()}
    owner[_READINGS_KEY] = {key: list(map(int, each.reading)) for key, each in textures.items()}
    owner.update_tag()


def shown(owner: Owner) -> dict[str, Shown]:
    """Gives what `in_use` gave when the owner was last brought up to date."""
    readings = owner.get(_READINGS_KEY, {})
    found = owner.get(SHOWN_KEY, {}).items()
    return {key: Shown(image, Reading(*readings.get(key, ()))) for key, image in found if image}
