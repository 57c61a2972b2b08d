"""What the sync engine is told of each of Blender's events, and how long it may then take."""

import math
import time

import bpy
from bpy.types import Depsgraph, Scene

from ..model.effect import Effect
from ..model.ramps import WRAP
from . import cleanup, migration, sync
from .animation import fcurves
from .nodes import generated
from .state import widgets
from .state.owner import Owner, effect_of, owner_of, properties_of

# With a window, work that takes longer than this goes on in a timer, so that nothing stalls.
SLICE_SECONDS = 0.02
# In a crowd, Blender can take a second to take in what one slice has built. After a few such stalls
# in a row, short slices would only draw the wait out, so the next lasts as long as Blender took.
_STALL_SECONDS, _MOST_STALLS = 0.5, 3

_last_input: object = None
_last_slice_ended, _stalls = 0.0, 0


def time_allowed() -> float:
    return math.inf if bpy.app.background else SLICE_SECONDS


def run_slice() -> bool:
    """Goes on with the work that was cut short. Gives whether it got to the end."""
    global _last_slice_ended, _stalls
    waited = time.monotonic() - _last_slice_ended
    _stalls = _stalls + 1 if waited > _STALL_SECONDS else 0
    is_done = sync.run(bpy.context.scene, waited if _stalls > _MOST_STALLS else SLICE_SECONDS)
    _last_slice_ended, _stalls = time.monotonic(), 0 if is_done else _stalls
    return is_done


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


def after_frame_change(scene: Scene) -> bool:
    """Catches a new scene, and an edit made just before the frame changed, since Blender reports
    neither as an edit. Gives whether there was one.

    So that it costs the same with any number of effects, it looks only at the active one, which is
    the one that an artist is editing.
    """
    global _last_input
    has_changed = sync.has_new_scene()
    owner = owner_of(bpy.context.view_layer.objects.active)
    if owner and (effect := effect_of(owner)):
        before, _last_input = _last_input, _users_input(owner, effect, scene)
        if _last_input != before:
            sync.touch(owner, scene)
            has_changed = True
    if has_changed:
        sync.run(scene, time_allowed())
    return has_changed


def after_import() -> None:
    """Upgrades what was loaded, appended or linked, and follows what has changed in libraries."""
    migration.migrate_all()
    generated.reseal()
    sync.touch_all()
    sync.run(bpy.context.scene)


def before_save() -> None:
    sync.update_all()
    cleanup.remove_unused(spares_undo=False)
    generated.note_edits()
