"""What Blender's drivers give on a frame, and what a bake would use."""

import bpy
import numpy as np

from swirl_addon import api, compat
from swirl_addon.scene.animation.timelines import timeline_of
from swirl_addon.scene.state import widgets
from swirl_addon.scene.state.owner import effect_of, owner_of, read


def add_owner(preset="classic_portal"):
    return owner_of(api.add_effect(preset))


def driven(owner, frame):
    """The uniforms that the viewport draws with. A phase is counted from its loop's start."""
    bpy.context.scene.frame_set(int(frame // 1), subframe=frame % 1)
    effect = effect_of(owner)
    evaluated = owner.evaluated_get(bpy.context.evaluated_depsgraph_get())
    uniforms = effect.to_uniforms(*read(evaluated, effect))
    for rate in effect.rates:
        now, first, last = uniforms[f"{rate.key}_phase"]
        uniforms[f"{rate.key}_phase"] = (now - first, 0.0, last - first)
    return uniforms


def track(owner, name, frames):
    return np.array([driven(owner, frame)[name][0] for frame in frames])


def sampled(owner, frames):
    values = api.get_values(owner)
    with timeline_of(owner, effect_of(owner), bpy.context.scene) as timeline:
        loop_length = values["loop_length"] if values["loop"] else None
        return [timeline.uniforms(frame, loop_length) for frame in frames]


def largest_difference(owner, frames):
    """Between the drivers and a bake's timeline, over every uniform."""
    pairs = zip([driven(owner, frame) for frame in frames], sampled(owner, frames), strict=True)
    return max(np.abs(np.subtract(a[key], b[key])).max() for a, b in pairs for key in a)


def curve_of(block, name):
    return next(c for c in compat.action_curves(block) if c.data_path == f'["{name}"]')


def keys_of(block, name):
    return [tuple(point.co) for point in curve_of(block, name).keyframe_points]


def widget(owner, name):
    return widgets.editor_of(owner).nodes[name].mapping


def drag_point(owner, name, index, place):
    """As the curve widget does it."""
    mapping = widget(owner, name)
    mapping.curves[0].points[index].location = place
    mapping.update()
    mapping.id_data.update_tag()
    bpy.context.view_layer.update()


def push_down(block):
    """Moves the action into an NLA strip."""
    data = block.animation_data
    strip = data.nla_tracks.new().strips.new("Strip", int(data.action.frame_range[0]), data.action)
    data.action = None
    bpy.context.view_layer.update()
    return strip


def borrow(file, name, link):
    """Links or appends an object into an empty file."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    with bpy.data.libraries.load(str(file), link=link) as (_, wanted):
        wanted.objects = [name]
    bpy.context.scene.collection.objects.link(obj := wanted.objects[0])
    bpy.context.view_layer.objects.active = obj
    bpy.context.view_layer.update()
    return obj
