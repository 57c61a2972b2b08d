"""Makes effects from presets, and presets from effects."""

from dataclasses import replace

import bpy
import numpy as np
from bpy.types import Collection, Context, Material, Object, Scene
from mathutils import Matrix

from ..compiler.capacity import require_measures
from ..errors import SwirlError
from ..model.menus import Align
from ..model.parameters import Param, ParamType, Role, Unit, Value, check, clamp
from ..model.preset_format import Preset
from ..model.ramps import ONCE, Keys, Ramps
from ..model.timeline import CLOCK, effect_time
from . import placing, quads, sync
from .animation import clock, ramp_keys, ramp_state
from .component import Copy, Look, copy_rows_of, preset_values, values_for_place
from .compositor import screens, user_tree
from .meshes import project_uvs
from .nodes import materials
from .state import color
from .state.owner import (
    FINISH_KEY,
    PRESET_KEY,
    Owner,
    declare,
    declare_param,
    require_editable,
    require_effect,
    write,
)
from .state.schema import Scope, keys_of


def load_preset(owner: Owner, preset: Preset, scene: Scene, with_ramps: bool = True) -> None:
    """Writes the preset's values to the owner. The caller then has it synced."""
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


def _set_by_user(owner: Owner, param: Param) -> bool:
    default = owner.id_properties_ui(param.key).as_dict().get("default", param.default)
    return param.key in owner and not np.allclose(owner[param.key], default)


def _rows_kept(look: Look, keep_setup: bool) -> set[str]:
    """Names what a new look leaves alone: where the copy is and, if asked, how it was set up."""
    owner, effect, kept = look.owner, look.effect, copy_rows_of(look)
    if keep_setup:
        for param in effect.params:
            if (param.setup or param.role is Role.RADIUS) and _set_by_user(owner, param):
                kept.add(param.key)
        # A menu that shows an image of the user's own stays on it.
        for texture in effect.textures:
            if texture.shown_if and owner.get(texture.key) and texture.is_shown(look.values):
                kept |= {texture.shown_if[0], texture.key}
    if "size_unit" in kept:
        kept |= {param.key for param in effect.params if param.unit is Unit.LENGTH}
    return kept


def _load_look(owner: Owner, preset: Preset, scene: Scene, kept: set[str]) -> None:
    effect = require_effect(owner, editable=True)
    if preset.effect.shader != effect.shader:
        raise SwirlError(f"{preset.label!r} is no preset of {effect.label}: add it as a new effect")
    if preset.is_animated:
        ramp_keys.require_keyable(owner)
    preset = preset.placed(effect.on_screen)
    values = {key: value for key, value in preset.values.items() if key not in kept}
    load_preset(owner, replace(preset, values=values), scene, with_ramps=preset.is_animated)


def switch_preset(owner: Owner, preset: Preset, scene: Scene, keep_setup: bool = False) -> None:
    effect = require_effect(owner, editable=True)
    sync.update(owner)
    _load_look(owner, preset, scene, _rows_kept(Look(owner, effect, scene), keep_setup))
    sync.update(owner)


def _within_limits(param: Param, value: Value) -> Value:
    if param.type in (ParamType.VECTOR, ParamType.COLOR):
        return check(param, [clamp(param, part) for part in value])
    is_number = param.type in (ParamType.FLOAT, ParamType.INT)
    return check(param, clamp(param, value) if is_number else value)


def preset_of(owner: Owner, description: str, scene: Scene, start: float | None = None) -> Preset:
    """Gives the values on the current frame, and the ramps from the frame `start`, by default from
    their first key. The preset has no name yet."""
    effect, fps = require_effect(owner), clock.fps_of(scene)
    sync.update(owner)
    look = Look(owner, effect, scene)
    values = color.converted(effect, look.values, color.to_rec709()) | preset_values(look)
    progress, beats = ramp_keys.keys_of(owner)
    starts = (keys[0][0] for keys in (progress, *beats.values()) if len(keys) > 1)
    first = min(starts, default=0.0) if start is None else start

    def in_seconds(keys: Keys) -> Keys:
        return [(max(frame - first, 0) / fps, value) for frame, value in keys]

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


def _require_sound(preset: Preset) -> None:
    """Raises for a mistake in the effect, before any change."""
    require_measures(preset.effect, preset.effect.chosen(preset.values))


def _update_added(owner: Owner, preset: Preset) -> None:
    if preset.effect.custom:
        from . import own_shaders

        own_shaders.update_added(owner)
    else:
        sync.update(owner)


def add_object(
    preset: Preset, context: Context, align: Align = Align.WORLD, scale: float = 1.0
) -> Object:
    """Adds the effect at the 3D cursor, selected and active."""
    require_editable(collection := context.collection or context.scene.collection)
    _require_sound(preset)
    leave_edit_mode(context)
    matrix = placing.transform(context, align, scale, not preset.effect.on_screen)
    obj = new_object(preset, matrix, collection, context.scene)
    _update_added(obj.active_material or obj, preset)
    select_only(obj, context)
    return obj


def new_object(preset: Preset, matrix: Matrix, collection: Collection, scene: Scene) -> Object:
    """The caller then has it synced."""
    if preset.effect.on_screen:
        user_tree.require_local(scene)
        obj = screens.new_empty(preset.label)
    else:
        obj = quads.new_quad(preset.label, preset.effect.size, materials.new_material(preset.label))
    obj.matrix_basis = matrix
    owner = obj.active_material or obj
    load_preset(owner, preset, scene)
    write(owner, preset.effect, values_for_place(Copy(obj, Look(owner, preset.effect, scene))))
    collection.objects.link(obj)
    if obj.active_material:
        quads.add_modifier(obj, obj.active_material)
    return obj


def give_material(preset: Preset, objects: list[Object], scene: Scene) -> Material:
    """Puts one new material into the active slot of each mesh."""
    preset = preset.placed(on_screen=False)
    meshes = [obj for obj in objects if obj.type == "MESH"]
    if not meshes:
        raise SwirlError("Select a mesh to put the effect on")
    for obj in meshes:
        require_editable(obj, obj.data)
        if not obj.data.polygons:
            raise SwirlError(f"{obj.name!r} has no faces")
    _require_sound(preset)
    owner = materials.new_material(preset.label)
    for obj in meshes:
        obj.active_material = owner
        if not obj.data.uv_layers:
            project_uvs(obj.data)
    load_preset(owner, preset, scene)
    _update_added(owner, preset)
    return owner


def copy_look(source: Owner, target: Owner, scene: Scene) -> None:
    """Hands on the values, the images and every key of the look. What is either copy's stays."""
    preset = replace(preset_of(source, "", scene), id=source.get(PRESET_KEY, ""), label=source.name)
    effect = require_effect(target, editable=True)
    sync.update(target)
    kept = _rows_kept(Look(target, effect, scene), keep_setup=True)
    kept |= copy_rows_of(Look(source, require_effect(source), scene))
    _load_look(target, replace(preset, progress=preset.progress[:1], beats={}), scene, kept)
    patterns = [t.key for t in effect.textures if t.role in (None, Role.SECOND)]
    for key in (*patterns, *keys_of(Scope.LOOK)):
        if key in source and key not in kept:
            target[key] = source[key]
    sync.update(target)


def _play_once(owner: Owner, preset: Preset, scene: Scene) -> None:
    now, fps = scene.frame_current, clock.fps_of(scene)
    elapsed = effect_time(now, fps, preset.values[CLOCK] * clock.scene_time_scale(scene))
    write(owner, preset.effect, {"phase": preset.values["phase"] - elapsed})
    ramp_state.set_ramps(owner, Ramps(*ONCE))
    ramp_keys.set_keys(owner, [(now, 0.0), (now + preset.once * fps, 1.0)])
