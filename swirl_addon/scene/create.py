"""Makes effects from presets, and presets from effects."""

from dataclasses import replace

import bpy
import numpy as np
from bpy.types import Context, Material, NodeTree, Object, Scene

from ..compiler.capacity import require_measures
from ..errors import SwirlError
from ..model.effect import Effect
from ..model.parameters import Param, ParamType, Role, Unit, Value, check, clamp
from ..model.preset_format import Preset
from ..model.ramps import ONCE, Keys, Ramps
from ..model.sparks import has_sparks
from ..model.timeline import CLOCK, effect_time
from . import placing
from .animation import clock, ramp_keys, ramp_state
from .compositor import screens, strips, user_tree
from .placing import Align
from .refresh import refresh, refresh_carriers
from .state import color
from .state.owner import (
    FINISH_KEY,
    PRESET_KEY,
    Owner,
    declare,
    declare_param,
    read,
    require_editable,
    require_effect,
    write,
)
from .surfaces import custom_outline, material, quads, sparks
from .surfaces.meshes import project_uvs

_PLACE = ("anchor", "center", "use_depth", "use_gradual", "depth_margin", "spark_floor")


def load_preset(owner: Owner, preset: Preset, scene: Scene, with_ramps: bool = True) -> None:
    effect = preset.effect
    values = color.converted(effect, preset.values, color.primaries())
    declare(owner, effect)
    write(owner, effect, values)
    for param in (param for param in effect.params if param.key in values):
        declare_param(owner, replace(param, default=values[param.key]))  # for Reset to Default
    owner.pop(color.PRIMARIES_KEY, None)  # these need no converting
    if effect.on_screen:
        screens.fit_sliders(owner, effect)
    if with_ramps:
        ramp_state.set_ramps(owner, preset.ramps)
        ramp_keys.set_keys(owner, *preset.keys_by_frame(scene.frame_start, clock.fps_of(scene)))
        if preset.once:
            _play_once(owner, preset, scene)
    owner[PRESET_KEY], owner[FINISH_KEY] = preset.id, dict(preset.finish)
    clock.declare_scene_scale(scene)
    refresh(owner, effect, scene)


def _destination_keys(effect: Effect) -> set[str]:
    """A preset holds neither an exit nor an image, so none of these."""
    menu = effect.roles.get(Role.DESTINATION)
    return {p.key for p in effect.params if menu and menu in (p.key, *p.shown_if[:1])}


def _set_by_user(owner: Owner, param: Param) -> bool:
    default = owner.id_properties_ui(param.key).as_dict().get("default", param.default)
    return param.key in owner and not np.allclose(owner[param.key], default)


def switch_preset(owner: Owner, preset: Preset, scene: Scene, keep_setup: bool = False) -> None:
    effect = require_effect(owner, editable=True)
    if preset.effect.shader != effect.shader:
        raise SwirlError(f"{preset.label!r} is no preset of {effect.label}: add it as a new effect")
    if is_animated := preset.is_animated:
        ramp_keys.require_keyable(owner)
    refresh(owner, effect, scene)
    look = preset.placed(effect.on_screen)
    # Where the effect sits is no part of its look.
    kept = {
        *_PLACE,
        *(
            p.key
            for p in effect.params
            if keep_setup and (p.setup or p.role is Role.RADIUS) and _set_by_user(owner, p)
        ),
    }
    kept |= _destination_keys(effect)
    if keep_setup and owner.get(custom_outline.IMAGE_KEY):
        kept.add("outline")
    if kept & {"size_unit"}:
        kept |= {param.key for param in effect.params if param.unit is Unit.LENGTH}
    values = {key: value for key, value in look.values.items() if key not in kept}
    load_preset(owner, replace(look, values=values), scene, with_ramps=is_animated)


def _within_limits(param: Param, value: Value) -> Value:
    if param.type in (ParamType.VECTOR, ParamType.COLOR):
        return check(param, [clamp(param, part) for part in value])
    is_number = param.type in (ParamType.FLOAT, ParamType.INT)
    return check(param, clamp(param, value) if is_number else value)


def preset_of(owner: Owner, description: str, scene: Scene) -> Preset:
    """The values on the current frame, and the ramps. It has no name yet."""
    effect, fps = require_effect(owner), clock.fps_of(scene)
    refresh(owner, effect, scene)
    values = color.converted(effect, read(owner, effect)[0], color.to_rec709())
    values |= sparks.floor_in_cell(owner, effect)
    values |= {key: effect.defaults[key] for key in _destination_keys(effect)}
    progress, beats = ramp_keys.keys_of(owner)
    start = min((keys[0][0] for keys in (progress, *beats.values()) if keys[1:]), default=0.0)

    def in_seconds(keys: Keys) -> Keys:
        return [(max(frame - start, 0) / fps, value) for frame, value in keys]

    return Preset(
        "",
        "",
        description,
        effect,
        {param.key: _within_limits(param, values[param.key]) for param in effect.params},
        dict(owner.get(FINISH_KEY, {})),
        ramp_state.ramps_of(owner),
        in_seconds(progress),
        {beat: in_seconds(keys) for beat, keys in beats.items()},
    )


def leave_edit_mode(context: Context) -> None:
    if context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")


def select_only(obj: Object, context: Context) -> None:
    for other in context.selected_objects:
        other.select_set(False)
    if context.view_layer.objects.get(obj.name):
        obj.select_set(True)
        context.view_layer.objects.active = obj


def add_object(
    preset: Preset, context: Context, align: Align = Align.WORLD, scale: float = 1.0
) -> Object:
    """At the 3D cursor; selected and active."""
    require_editable(collection := context.collection)
    require_measures(preset.effect, preset.effect.chosen(preset.values))  # before any change
    leave_edit_mode(context)
    matrix = placing.transform(context, align, scale, not preset.effect.on_screen)
    if preset.effect.on_screen:
        user_tree.require_local(context.scene)
        obj = screens.new_empty(preset.label)
    else:
        obj = quads.new_quad(preset.label, preset.effect.size, material.new_material(preset.label))
    obj.matrix_basis = matrix
    if has_sparks(preset.values):
        preset = replace(
            preset, values={**preset.values, "spark_floor": placing.floor_under(obj, context)}
        )
    collection.objects.link(obj)
    load_preset(obj.active_material or obj, preset, context.scene)
    if obj.active_material:
        quads.add_modifier(obj, obj.active_material)
        refresh_carriers([obj], context.scene)
    select_only(obj, context)
    return obj


def strip_effect(preset: Preset, scene: Scene, is_transition: bool) -> tuple[Object, NodeTree]:
    """Its Empty, and the group for the strip."""
    effect, owner = preset.effect, screens.new_empty(preset.label)
    flat = {"anchor": "screen", "size_unit": "frame", "use_depth": False}
    load_preset(owner, replace(preset, values={**preset.values, **flat}), scene)
    if (unit := preset.values["size_unit"]) != "frame":
        height = screens.USUAL_HEIGHT if unit == "world" else scene.render.resolution_y
        screens.rescale(owner, effect, 1 / height)
    return owner, strips.new_group(owner, effect, scene, is_transition)


def give_material(preset: Preset, objects: list[Object], scene: Scene) -> Material:
    """One new material, in the active slot of each mesh."""
    preset = preset.placed(on_screen=False)
    meshes = [obj for obj in objects if obj.type == "MESH"]
    if not meshes:
        raise SwirlError("Select a mesh to put the effect on")
    for obj in meshes:
        require_editable(obj, obj.data)
        if not obj.data.polygons:
            raise SwirlError(f"{obj.name!r} has no faces")
    require_measures(preset.effect, preset.effect.chosen(preset.values))
    owner = material.new_material(preset.label)
    for obj in meshes:
        obj.active_material = owner
        if not obj.data.uv_layers:
            project_uvs(obj.data)
    load_preset(owner, preset, scene)
    return owner


def copy_look(source: Owner, target: Owner, scene: Scene) -> None:
    look = replace(preset_of(source, "", scene), id=source.get(PRESET_KEY, ""), label=source.name)
    switch_preset(
        target, replace(look, progress=look.progress[:1], beats={}), scene, keep_setup=True
    )
    effect = require_effect(target)
    for texture in (
        t for t in effect.textures if t.role in (None, Role.SECOND) and t.key in source
    ):
        target[texture.key] = source[texture.key]
    refresh(target, effect, scene)


def _play_once(owner: Owner, preset: Preset, scene: Scene) -> None:
    now, fps = scene.frame_current, clock.fps_of(scene)
    elapsed = effect_time(now, fps, preset.values[CLOCK] * clock.scene_time_scale(scene))
    write(owner, preset.effect, {"phase": preset.values["phase"] - elapsed})
    ramp_state.set_ramps(owner, Ramps(*ONCE))
    ramp_keys.set_keys(owner, [(now, 0.0), (now + preset.once * fps, 1.0)])
