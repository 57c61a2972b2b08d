"""What the sync engine is told of each of Blender's events, and how long it may then take."""

import math

import bpy
from bpy.types import Depsgraph, Scene

from ..model.effect import Effect
from ..model.ramps import WRAP
from . import migration, sync
from .animation import fcurves
from .nodes import generated
from .state import widgets
from .state.owner import Owner, effect_of, owner_of, properties_of

# With a window, work that takes longer than this goes on in a timer, so that nothing stalls.
SLICE_SECONDS = 0.015

_last_input: object = None


def time_allowed() -> float:
    return math.inf if bpy.app.background else SLICE_SECONDS


def after_edit(scene: Scene, depsgraph: Depsgraph) -> bool:
    """Gives whether the edit may have concerned an effect."""
    if not sync.note_edits(depsgraph):
        return False
    sync.run(scene, time_allowed())
    return True


def _users_input(owner: Owner, effect: Effect, scene: Scene) -> object:
    """Gives all that the user can set on an owner, which is quicker to read than its signatures."""
    keyed, stored = fcurves.keyed(owner) | fcurves.keyed(scene), properties_of(owner)
    keys = (*effect.by_key, *(texture.key for texture in effect.textures), WRAP.key)
    values = [stored.get(key) for key in keys if (key, 0) not in keyed]
    shapes = [fcurves.fingerprint(curve) for curve in keyed.values()]
    if obj := bpy.context.view_layer.objects.active:  # Its own keys move the effect.
        shapes += map(fcurves.fingerprint, fcurves.all_curves(obj))
    return owner.session_uid, repr(values), shapes, widgets.points_of(owner)


def after_frame_change(scene: Scene) -> None:
    """Catches an edit made just before the frame changed, which Blender never reports.

    So that it costs the same with any number of effects, it looks only at the active one, which is
    the one that an artist is editing.
    """
    global _last_input
    owner = owner_of(bpy.context.view_layer.objects.active)
    if owner and (effect := effect_of(owner)):
        before, _last_input = _last_input, _users_input(owner, effect, scene)
        if _last_input != before:
            sync.touch(owner, scene)
            sync.run(scene, time_allowed())


def after_import() -> None:
    """Upgrades what was loaded, appended or linked, and follows what has changed in libraries."""
    migration.migrate_all()
    generated.reseal()
    sync.touch_all()
    sync.run(bpy.context.scene)


def before_save() -> None:
    sync.update_all()
    generated.note_edits()
