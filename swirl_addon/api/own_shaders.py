"""Effects from the user's own GLSL.

A `source` argument is a Text block, or the path of a file.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace

import bpy
from bpy.types import Material, Object, Text
from mathutils import Matrix

from ..errors import CompileError, SwirlError, unknown
from ..model import custom
from ..model.effect import CustomShader, Effect, Kind
from ..model.menus import TEMPLATES
from ..model.parameters import Role
from ..model.passes import IMAGE_TAB, Stock
from ..model.preset_format import Preset, of_shader
from ..scene import create, own_shaders, parts
from ..scene.animation import ramp_keys
from ..scene.component import Copy, Look
from ..scene.state import owner
from ..scene.state.owner import Owner
from .effects import EffectLike, PathLike, get_values, owner_from, set_image, set_values
from .library import add_effect, apply_preset

ShaderSource = Text | PathLike
_IN_FRONT = 0.01  # The inside of a portal lies so many of its radii in front of it.
__all__ = [
    "add_shader",
    "apply_shader",
    "edit_copy",
    "load_shader",
    "new_shader",
    "put_inside",
    "recompile",
    "set_channel",
    "set_sliders",
    "shader_text",
    "use_world",
]


@contextmanager
def _noting_errors(source: ShaderSource | None) -> Iterator[None]:
    """Stores a compile error on its Text block, and puts the cursor on that line. A compile that
    succeeds clears it."""
    if not (isinstance(source, Text) and owner.is_editable(source)):
        yield
        return
    tabs = own_shaders.tabs_with(source).values()
    for text in tabs:
        text.pop(own_shaders.ERROR_KEY, None)
    try:
        yield
    except CompileError as error:
        if own_shaders.ERROR_KEY in source:  # An inner call has placed it already.
            raise
        text, line = own_shaders.place_of(source, error.line)
        placed = CompileError(text.name, line, error.cause) if len(tabs) > 1 else error
        text[own_shaders.ERROR_KEY] = source[own_shaders.ERROR_KEY] = str(placed)
        text.cursor_set(min(line, len(text.lines)) - 1)
        raise placed from None


def _with_sliders(shader: CustomShader, names: Iterable[str]) -> CustomShader:
    """Gives the shader with sliders for these macros and constants. It refuses any that the shader
    does not offer."""
    ticked = tuple(sorted({names} if isinstance(names, str) else set(names)))
    offered = custom.effect_for(shader).offered if ticked else ()
    for name in (name for name in ticked if name not in offered):
        raise unknown("macro or constant", name, offered or ["none"])
    return replace(shader, sliders=ticked)


def load_shader(
    source: ShaderSource, on_screen: bool | None = None, *, sliders: Iterable[str] = ()
) -> Preset:
    """Gives the shader as a preset with its defaults, for any function that takes one.

    It is a screen effect if it reads an input image, unless `on_screen` says otherwise. `sliders`
    are the macros and constants to make sliders of.
    """
    kind = None if on_screen is None else Kind.SCREEN if on_screen else Kind.MATERIAL
    with _noting_errors(source):
        return of_shader(_with_sliders(replace(own_shaders.shader_in(source), kind=kind), sliders))


def keep_source(made: Owner, source: ShaderSource) -> None:
    """Attaches the shader's Text block to its effect. A file's text is copied into the .blend, and
    Shadertoy's JSON is written out as tabs."""
    from ..model.custom import tabs

    if isinstance(source, Text) and not tabs.is_export(source.as_string()):
        own_shaders.attach(made, own_shaders.main_text(source))
    else:
        shader_text(made)


def at_render_size(preset: Preset) -> Preset:
    """Gives the preset with the render's resolution, if it is a screen effect."""
    if not (preset.effect.on_screen and preset.values.get("resolution")):
        return preset
    height = min(bpy.context.scene.render.resolution_y, preset.effect.param("resolution").limits[1])
    return replace(preset, values={**preset.values, "resolution": int(height)})


def _start_child() -> None:
    """The viewport needs the shader tried, so that process starts up while this one reads it."""
    from ..cache import worker

    if not bpy.app.background:
        worker.start()


def add_shader(
    source: ShaderSource, on_screen: bool | None = None, *, sliders: Iterable[str] = ()
) -> Object:
    """Adds it at the 3D cursor, on a quad or on the screen, and gives its object. See
    `load_shader`."""
    _start_child()
    with _noting_errors(source):
        obj = add_effect(at_render_size(load_shader(source, on_screen, sliders=sliders)))
    keep_source(owner_from(obj), source)
    return obj


def apply_shader(
    source: ShaderSource, objects: Iterable[Object] | None = None, *, sliders: Iterable[str] = ()
) -> Material:
    """Gives the meshes (by default, the selected ones) one new material, which it returns."""
    _start_child()
    with _noting_errors(source):
        material = apply_preset(load_shader(source, False, sliders=sliders), objects)
    keep_source(material, source)
    return material


def put_inside(portal: Object | None, shader: Object) -> None:
    """Makes a shader's quad the inside of a round or oval portal. It becomes a round child of the
    portal, just in front of it, and takes the portal's keys of Progress."""
    portal = owner.given_or_active(portal)
    ring, inside = owner_from(portal), owner_from(shader)
    table, own = owner.require_effect(ring), owner.require_effect(inside, editable=True)
    if "use_round" not in own.by_key:
        raise SwirlError(f"{shader.name!r} is no pasted shader on a quad")
    values = get_values(portal)
    if Role.RIM not in table.roles or values.get("outline") not in ("circle", "oval"):
        raise SwirlError(f"{portal.name!r} is no round or oval portal")
    if portal in shader.children_recursive:
        raise SwirlError(f"{portal.name!r} is a child of {shader.name!r}: clear its parent first")
    owner.require_editable(shader)
    axes = parts.surface_frame(Copy(portal, Look(ring, table, bpy.context.scene)))
    if axes is None:
        raise SwirlError(f"{portal.name!r} is not flat")
    size = 2 * values[table.roles[Role.RADIUS]] * values[table.roles[Role.RIM]] / own.size
    proportion = values["proportion"] if values["outline"] == "oval" else 1.0
    sides = size * min(proportion, 1.0), size * min(1 / proportion, 1.0), size
    shader.parent, shader.matrix_parent_inverse = portal, Matrix()
    shader.matrix_basis = axes @ Matrix.LocRotScale((0, 0, _IN_FRONT), None, sides)
    ramp_keys.set_keys(inside, *ramp_keys.keys_of(ring))
    set_values(shader, use_round=True, keep_round=False)


def new_shader(template: str = "vortex") -> Text:
    """Makes a Text block to start from: `vortex`, `ripple` or `iris`."""
    from ..model.custom import texts

    if template not in TEMPLATES:
        raise unknown("template", template, TEMPLATES)
    shader = texts.template(template)
    return own_shaders.new_text(shader.name, shader.text)


def _own(effect: EffectLike) -> tuple[Owner, Effect, CustomShader]:
    table = owner.require_effect(found := owner_from(effect), editable=True)
    if not table.custom:
        raise SwirlError(f"{table.label} is built in: use Edit a Copy to change its shader")
    return found, table, table.custom


def shader_text(effect: EffectLike = None) -> Text:
    """Gives the Text block that `recompile` reads. If there is none, it is made from the source
    that the effect keeps."""
    found, _, shader = _own(effect)
    text = own_shaders.text_of(found) or own_shaders.new_text(shader.name, shader.text)
    own_shaders.attach(found, text)
    return text


def _change(found: Owner, shader: CustomShader) -> None:
    if (effect := custom.effect_for(shader)) is not owner.effect_of(found):
        own_shaders.change_effect(found, effect)
    else:
        own_shaders.try_replacement(effect, effect)  # Its last trial may have failed.


def recompile(effect: EffectLike = None) -> None:
    """Compiles the effect again from its Text block. Values and keys stay, and after an error so
    does the shader."""
    found, table, shader = _own(effect)
    text = shader_text(effect)
    with _noting_errors(text):
        read = replace(own_shaders.shader_in(text), kind=table.kind)
        _change(found, replace(read, sliders=shader.sliders, channels=shader.channels))


def set_channel(effect: EffectLike, channel: str, source: str, tab: str = IMAGE_TAB) -> None:
    """Says what a channel such as "iChannel0" reads: "Buffer A", "Color Noise", "Sky" and so on.
    A filter and a wrap may follow, as in "Buffer A, nearest, repeat"."""
    own_shaders.choose_channel(owner_from(effect), f"{tab}/{channel}", source)


def use_world(effect: EffectLike = None) -> None:
    """Renders the scene's world into a panorama, and has the shader's cube maps read that."""
    from ..scene import panoramas

    found, table, _ = _own(effect)
    keys = {each.image_key for p in table.passes for each in p.channels if each.source == Stock.SKY}
    if not keys:
        raise SwirlError(f"{table.label} reads no cube map")
    image = panoramas.of_world(bpy.context.scene)
    for key in keys:
        set_image(found, image, key)


def set_sliders(effect: EffectLike, names: Iterable[str]) -> None:
    """Makes sliders of these macros and constants, and of no others."""
    found, _, shader = _own(effect)
    _change(found, _with_sliders(shader, names))


def edit_copy(effect: EffectLike = None) -> Text:
    """Has the effect run a copy of its table and GLSL, and gives the Text block with that copy."""
    from ..model.custom import texts

    table = owner.require_effect(found := owner_from(effect), editable=True)
    create.leave_edit_mode(bpy.context)
    _change(found, texts.copy_of(table))
    found.pop(own_shaders.TEXT_KEY, None)
    return shader_text(found)
