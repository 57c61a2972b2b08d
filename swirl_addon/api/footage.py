"""Effects on footage: in a filmed shot, in the Sequencer, and on an image that faces the camera."""

import os
from dataclasses import replace
from typing import cast

import bpy
from bpy.types import Image, Mask, Material, MovieClip, Object, Scene, Strip
from mathutils import Matrix, Vector

from ..compiler.placement import measure
from ..components import strips as strip_effects
from ..components.footage import set_up
from ..errors import SwirlError
from ..model.parameters import Role, Value
from ..model.preset_format import Preset
from ..scene import meshes, sync
from ..scene.compositor import cameras
from ..scene.state import owner
from .library import find_preset

__all__ = [
    "add_strip_effect",
    "add_transition",
    "fit_to_camera",
    "remove_footage",
    "set_up_footage",
]

_TO_THE_CORNERS = 1.1  # This radius, in frame heights, covers the whole frame.


def set_up_footage(
    plate: str | os.PathLike[str] | Image | MovieClip,
    matte: str | os.PathLike[str] | Image | MovieClip | Mask | None = None,
) -> None:
    """Puts the scene's effects into a movie, a sequence or a still, behind what is white in the
    matte. The scene takes the plate's size, rate and range, and gets a floor that catches light."""
    set_up.set_up(bpy.context.scene, plate, matte)
    bpy.context.view_layer.update()
    sync.update_all()


def remove_footage() -> None:
    """Takes the plate and its matte out of the scene, and puts its colors and nodes back."""
    set_up.take_away(bpy.context.scene)
    sync.update_all()


def _scene_of(*strips: Strip | None) -> Scene:
    if bpy.app.version < (5, 2):
        raise SwirlError("Effects on strips need Blender 5.2 or later")
    pictures = [strip for strip in strips if isinstance(strip, Strip) and strip.type != "SOUND"]
    if len(pictures) < len(strips):
        raise SwirlError("Select a strip that has a picture")
    scene: Value = pictures[0].id_data
    owner.require_editable(scene)
    return scene


def add_strip_effect(strip: Strip | None, preset: str | Preset) -> Object:
    """Adds an effect to a strip as a modifier. Gives the Empty, which is in no scene, that holds
    its parameters."""
    scene, found = _scene_of(strip), find_preset(preset).placed(on_screen=True)
    assert strip is not None  # `_scene_of` has refused that.
    empty, group = strip_effects.new_effect(found, scene, is_transition=False)
    modifier: Value = strip.modifiers.new(found.label, "COMPOSITOR")
    modifier.node_group = group
    return empty


def add_transition(
    first: Strip, second: Strip, preset: str | Preset = "swirl_transition"
) -> Object:
    """Adds a strip that swirls from the earlier to the later for as long as they overlap. Gives the
    Empty that holds its parameters."""
    scene, found = _scene_of(first, second), find_preset(preset).placed(on_screen=True)
    if Role.MIX not in found.effect.roles:
        raise SwirlError(f"{found.label!r} has no transition")
    pair: list[Value] = [first, second]
    first, second = pair = sorted(pair, key=lambda strip: strip.left_handle)
    start, end = pair[1].left_handle, min(strip.right_handle for strip in pair)
    if start >= end or first == second or first.parent_meta() != second.parent_meta():
        raise SwirlError("Overlap the two strips: the transition lasts for as long as they do")
    roles, rates = found.effect.roles, (rate.key for rate in found.effect.rates)
    switch, is_on = found.effect.by_key[roles[Role.MIX]].shown_if[:2]
    own = {switch: is_on}
    if Role.RADIUS in roles:  # A warp that also dissolves must be clean at both ends.
        own |= dict.fromkeys((roles[Role.STRENGTH], *rates), 0.0)
        own[roles[Role.RADIUS]] = _TO_THE_CORNERS
    found = replace(found, values={**found.values, **own})
    empty, group = strip_effects.new_effect(found, scene, is_transition=True)
    editor = scene.sequence_editor
    assert editor is not None  # It holds the two strips.
    home: Value = first.parent_meta() or editor
    channel = max(first.channel, second.channel) + 1
    strip = home.strips.new_effect(
        found.label, "COMPOSITOR", channel, start, length=end - start, input1=first, input2=second
    )
    strip.node_group, editor.active_strip = group, strip
    return empty


def fit_to_camera(obj: Object | None = None) -> None:
    """Makes an effect's quad a child of the scene's camera, as far away as it is now, and as large
    as the frame can hold its image."""
    obj, scene = owner.given_or_active(obj), bpy.context.scene
    effect = owner.require_effect(material := owner.owner_of(obj))
    owner.require_editable(obj)
    if not cameras.is_camera(camera := scene.camera):
        raise SwirlError("The scene has no camera to fit it to")
    depsgraph = bpy.context.evaluated_depsgraph_get()
    if not (
        isinstance(material, Material)
        and obj.type == "MESH"
        and (plane := meshes.uv_plane(obj, material, obj.evaluated_get(depsgraph).data))
    ):
        raise SwirlError(f"{obj.name!r} is no quad with an effect")
    values, derived = owner.read(material, effect)
    [span] = measure(
        effect, effect.chosen(values), "EFFECT_span", effect.to_uniforms(values, derived)
    )
    across, up, middle = (
        Vector(column[:3].tolist()) for column in (*plane[0].T[:2], plane[0] @ (0.5, 0.5, 1))
    )
    depth = -(camera.matrix_world.normalized().inverted() @ obj.matrix_world @ middle).z
    depth = depth if depth > 2 * camera.data.clip_start else 1.0
    frame = [
        corner * (-depth / corner.z)
        if camera.data.type != "ORTHO"
        else Vector((*corner.xy, -depth))
        for corner in camera.data.view_frame(scene=scene)
    ]
    width, height = (frame[0] - frame[2]).xy
    scale = min(abs(width) / across.length, abs(height) / up.length) / span
    axes = Matrix([v.normalized() for v in (across, up, cast(Vector, across.cross(up)))]).to_4x4()
    obj.parent, obj.matrix_parent_inverse = (
        camera,
        Matrix.Diagonal((*camera.matrix_world.to_scale(), 1)).inverted_safe(),
    )
    placed = Matrix.Translation((frame[0] + frame[2]) / 2) @ Matrix.Scale(scale, 4)
    obj.matrix_basis = placed @ axes @ Matrix.Translation(-middle)
