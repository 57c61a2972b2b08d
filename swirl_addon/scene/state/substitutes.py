"""What a render shows in place of a user's shader: its baked frames or, if it is too rich for
nodes, a still."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from bpy.types import Image

from ... import compat, shaders
from ...compiler.capacity import node_refusal
from ...model.effect import Effect, Options
from ...model.parameters import Role
from ...model.textures import Placeholder, Texture, TextureKind
from ...shaders import Source
from .images import Shown
from .owner import Owner, read
from .schema import Key

SHEET_KEY, STILL_KEY = Key("sheet", Image), Key("still", Image)
SHEET_UNIFORM_KEYS = Key("sheet_*", object)
# These are the uniforms that custom/sheet.glsl reads.
SHEET_UNIFORMS = {"sheet_cell": (0.0,), "sheet_grid": (1.0, 1.0, 1.0), "sheet_edge": (0.0, 0.0)}
_PLAIN = {"blend": "alpha", "light_alpha": False}  # a substitute is one premultiplied image


class Rendered(NamedTuple):
    effect: Effect
    options: Options
    images: Mapping[str, Shown]


def refusal(effect: Effect, options: Options) -> str | None:
    """Says why this Blender's nodes cannot hold the effect, if they cannot."""
    return node_refusal(effect, options, not compat.IS_5)


def refusal_for(owner: Owner, effect: Effect) -> str | None:
    return refusal(effect, effect.chosen(read(owner, effect)[0])) if effect.custom else None


def sheet_of(owner: Owner) -> Image | None:
    return owner.get(SHEET_KEY)


@lru_cache(maxsize=32)
def _substitute(effect: Effect, part: str) -> Effect:
    """Makes an effect that shows a sheet or a still in place of the shader. It keeps the table, so
    that what is wired to the effect's node stays wired."""
    kind = TextureKind.DATA if part == "sheet" else TextureKind.IMAGE
    text = "".join(shaders.load(f"custom/sheet#{name}").text for name in (part, effect.kind))
    return replace(
        effect,
        shader="fx_stand_in",
        sources=(*effect.sources, shaders.load("lib/tonemap"), Source("custom/sheet.glsl", text)),
        textures=(*effect.textures, Texture("swirl_baked", kind, Placeholder.BLANK)),
        extra_uniforms={**effect.extra_uniforms, **SHEET_UNIFORMS},
        bounded=False,
        custom=None,
    )


def rendered(
    owner: Owner, effect: Effect, options: Options, images: Mapping[str, Shown]
) -> Rendered:
    """Gives what the owner's nodes are made from: its effect, or a substitute for it."""
    if not (effect.custom and (sheet_of(owner) or refusal(effect, options))):
        return Rendered(effect, options, images)
    image = sheet_of(owner) or owner.get(STILL_KEY)
    substitute = _substitute(
        effect, "sheet" if sheet_of(owner) else "still" if image else "nothing"
    )
    values = read(owner, effect)[0] | _PLAIN
    if menu := effect.roles.get(Role.DESTINATION):
        values[menu] = effect.defaults[menu]
    return Rendered(
        substitute, effect.chosen(values), {"swirl_baked": Shown(image)} if image else {}
    )
