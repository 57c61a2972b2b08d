"""The kinds of argument that the API's functions share."""

import os

import bpy
from bpy.types import Material, Object

from ..scene.state.owner import Owner, owner_of

PathLike = str | os.PathLike[str]


# An object with an effect, or the effect's material. None is the active object.
EffectLike = Object | Material | None


def owner_from(effect: EffectLike) -> Owner:
    block = bpy.context.active_object if effect is None else effect
    return (owner_of(block) or block) if isinstance(block, bpy.types.Object) else block
