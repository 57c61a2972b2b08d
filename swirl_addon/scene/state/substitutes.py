"""How a user's shader gets into a render, and what shows it there when its own nodes do not."""

from collections.abc import Mapping
from dataclasses import replace
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from bpy.types import Image

from ... import compat, shaders
from ...compiler.capacity import is_small, needs_layers, node_refusal
from ...model.effect import FRAMES, Effect, Options
from ...model.parameters import Role
from ...model.passes import FILTER_GRID, FILTER_LEVELS, WRITTEN_ALPHA
from ...model.textures import Placeholder, Reading, Texture, TextureKind
from ...shaders import Source
from .images import Shown, chosen, shown
from .owner import Owner, read
from .schema import Key

FRAMES_KEY = Key("cache", Image)  # This is the image sequence of its frame cache.
SHEET_KEY = Key("sheet", Image)  # Release 0.2 packed a shader's frames into this.
SHEET_UNIFORM_KEYS = Key("sheet_*", object)
# These are the uniforms that custom/substitutes.glsl reads for a sheet.
SHEET_UNIFORMS = {"sheet_cell": (0.0,), "sheet_grid": (1.0, 1.0, 1.0), "sheet_edge": (0.0, 0.0)}
_SHEET = Texture("swirl_baked", TextureKind.DATA, Placeholder.BLANK)
_PLAIN = {"blend": "alpha", "light_alpha": False}  # A sheet is one premultiplied image.
_EVERY_FRAME = Reading(start=0, first=0, frames=1_000_000)  # Each shows the file of its number.
_FILE = "custom/substitutes"


class Route(Enum):
    NODES = auto()
    FRAMES = auto()
    SHEET = auto()
    NONE = auto()  # It reads the frame of a render, and neither nodes nor layers can hold it.


class Rendered(NamedTuple):
    effect: Effect
    options: Options
    images: Mapping[str, Shown]


def refusal(effect: Effect, options: Options) -> str | None:
    """Says why this Blender's nodes cannot hold the effect, if they cannot."""
    return node_refusal(effect, options, not compat.IS_5)


def route_for(effect: Effect, options: Options) -> Route:
    """Chooses before any node is built. Left to itself, it takes nodes only where they are few and
    give the viewport's very picture."""
    if not effect.custom:
        return Route.NODES
    if needs_layers(effect, options):
        return Route.FRAMES
    if effect.is_filter:
        return Route.NONE if refusal(effect, options) else Route.NODES
    menu = effect.by_key["render_as"]
    wish = menu.choice_at(options[effect.options.index(menu)]).id
    if effect.passes or wish == "frames":
        return Route.FRAMES
    if wish == "auto" and (effect.approximations or not is_small(effect, options)):
        return Route.FRAMES
    return Route.FRAMES if refusal(effect, options) else Route.NODES


def route_of(owner: Owner, effect: Effect, options: Options) -> Route:
    return Route.SHEET if effect.custom and SHEET_KEY.on(owner) else route_for(effect, options)


def _frames_of(owner: Owner) -> dict[str, Shown]:
    image = FRAMES_KEY.on(owner)
    return {FRAMES.key: Shown(image, _EVERY_FRAME)} if image else {}


def previews_its_cache(owner: Owner, effect: Effect) -> bool:
    """Tells whether the add-on's own drawing in the viewport shows the frame cache too. It does
    for a shader that it cannot draw at once, such as one that the driver is slow to compile."""
    if effect.is_filter or not (effect.is_foreign and FRAMES_KEY.on(owner)):
        return False
    from ...cache import trial

    return (
        effect.has_buffers
        or bool(effect.passes and chosen(owner, effect))
        or trial.was_slow(effect)
    )


def previewed(owner: Owner, effect: Effect) -> Effect:
    """Gives what the viewport draws: the effect, or a substitute that shows its cached frames."""
    is_replaced = not effect.passes and previews_its_cache(owner, effect)
    return _substitute(effect, Route.FRAMES) if is_replaced else effect


def in_viewport(owner: Owner, effect: Effect) -> dict[str, Shown]:
    """Gives the images that the viewport reads for the effect."""
    found = shown(owner)
    found.pop(FRAMES.key, None)
    return found | (_frames_of(owner) if previews_its_cache(owner, effect) else {})


def _applying_layers() -> str:
    text = shaders.load(f"{_FILE}#filter").code.replace("COUNT", str(len(FILTER_LEVELS)))
    words: dict[str, tuple[float, ...]]
    words = {"GRID": FILTER_GRID, "LEVELS": FILTER_LEVELS, "WRITTEN": (WRITTEN_ALPHA,)}
    for word, numbers in words.items():
        text = text.replace(word, ", ".join(str(float(number)) for number in numbers))
    return text


@lru_cache(maxsize=32)
def _substitute(effect: Effect, route: Route) -> Effect:
    """Makes an effect that shows an image in place of the shader. It keeps the table, so that what
    is wired to the effect's node stays wired."""
    name = "fx_stand_in"
    if route is Route.FRAMES and effect.is_foreign:
        from ...model.custom.adapter import showing

        last = showing(name, effect.kind, "fx_filtered" if effect.is_filter else f"t_{FRAMES.key}")
        if effect.is_filter:
            last = last._replace(text=_applying_layers() + last.text)
    else:
        parts = (shaders.load(f"{_FILE}#{part}") for part in (route.name.lower(), effect.kind))
        last = Source(f"{_FILE}.glsl", "".join(part.text for part in parts))
    return replace(
        effect,
        shader=name,
        sources=(*effect.sources, shaders.load("lib/tonemap"), last),
        textures=(*effect.textures, FRAMES if route is Route.FRAMES else _SHEET),
        extra_uniforms={**effect.extra_uniforms, **SHEET_UNIFORMS},
        bounded=False,
        custom=None,
    )


def rendered(
    owner: Owner, effect: Effect, options: Options, images: Mapping[str, Shown]
) -> Rendered:
    """Gives what the owner's nodes are made from: its effect, or a substitute for it."""
    route = route_of(owner, effect, options)
    if route is Route.NODES or effect.passes:
        return Rendered(effect, options, {**images, **_frames_of(owner)})
    values, given = read(owner, effect)[0], _frames_of(owner)
    if route is Route.SHEET:
        values, given = values | _PLAIN, {_SHEET.key: Shown(owner[SHEET_KEY])}
    if menu := effect.roles.get(Role.DESTINATION):
        values[menu] = effect.defaults[menu]
    return Rendered(
        _substitute(effect, route if given else Route.NONE), effect.chosen(values), given
    )
