"""The sync engine, which keeps all that the add-on builds in step with what the user has set.

Every event comes down to the same two steps. The data-blocks that may have changed are queued, and
then each component, in its declared order, compares its signature for them with the one that it
stored when it last built. The queue holds session uids, never Blender's data.
"""

import math
import time
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy
from bpy.types import ID, Action, Depsgraph, Material, Mesh, Object, Scene
from idprop.types import IDPropertyGroup

from .. import compat
from ..activity import ACTIVITY
from . import cleanup
from .component import Component, Copy, KeptEdit, Look, Reader, SceneComponent, components
from .state import survey
from .state.owner import EFFECT_KEY, FORMAT, FORMAT_KEY, Owner, is_from_newer_version, owner_of
from .state.schema import Key

# For each component, this holds a checksum of the signature that it was last built from.
BUILT_KEY = Key("built", IDPropertyGroup)
_MUTED = "muted"
# A build may change what an earlier component is built from, so the order is run again until
# nothing changes. Two or three rounds are usual.
_MOST_ROUNDS = 12

_MAY_BE_DRIVEN = Material, Object, Mesh

_Job = tuple[str, int]  # This is a component's name and a data-block's session uid.


class _Queue:
    def __init__(self) -> None:
        self.waiting: dict[str, set[int]] = defaultdict(set)
        self.forced: set[int] = set()
        # These are the data-blocks that each component applied to when it last looked.
        self.subjects: dict[str, set[int]] = defaultdict(set)
        # These are the jobs to queue when a data-block changes, or a component builds.
        self.watchers: dict[int | str, set[_Job]] = defaultdict(set)
        self.known_scenes: set[int] = set()
        self.is_running = self.have_collections_changed = False
        self.may_have_leftovers = True  # Blender counts users afresh when it opens a file.
        self.is_behind = False  # This tells that more than the slow components may be waiting.


_queue = _Queue()
_defers_slow = False


def forget() -> None:
    """Starts afresh, for another file."""
    global _queue
    _queue = _Queue()


def _wake(source: int | str) -> None:
    for name, uid in _queue.watchers.get(source, ()):
        _queue.waiting[name].add(uid)


def touch(*blocks: ID) -> None:
    """Queues every component of these data-blocks, and whatever is built from them."""
    _queue.is_behind = True
    for block in blocks:
        uid = block.session_uid
        for component in components():
            if isinstance(block, component.holders):
                _queue.waiting[component.name].add(uid)
        _wake(uid)


def touch_all() -> None:
    _queue.known_scenes = {scene.session_uid for scene in bpy.data.scenes}
    touch(*filter(_is_ours, bpy.data.materials), *bpy.data.scenes)
    touch(*filter(_may_concern_us, bpy.data.objects))


def touch_all_but_slow() -> None:
    """Leaves out the slow components, since just looking at one can count as an edit."""
    before = {each.name: set(_queue.waiting[each.name]) for each in components() if each.is_slow}
    touch_all()
    _queue.waiting.update(before)


def _is_ours(block: ID) -> bool:
    return EFFECT_KEY in block or BUILT_KEY in block


def _may_concern_us(obj: Object) -> bool:
    """Rules out most of the user's objects, far more quickly than asking every component."""
    if any(key.startswith("swirl_") for key in obj.keys()):  # noqa: SIM118
        return True
    if any(each.type == "NODES" for each in obj.modifiers):
        return True
    return any(slot.material and EFFECT_KEY in slot.material for slot in obj.material_slots)


def _touch_scenes() -> None:
    uids = [scene.session_uid for scene in bpy.data.scenes]
    for component in components():
        if isinstance(component, SceneComponent):
            _queue.waiting[component.name].update(uids)


def note_edits(depsgraph: Depsgraph) -> bool:
    """Queues what an edit may have changed, and gives whether there is anything to do."""
    scene_changed, waiting_before = False, _jobs_waiting()
    for update in depsgraph.updates:
        block = update.id.original
        if isinstance(block, Scene):
            scene_changed = True
            _wake(block.session_uid)
        elif update.is_updated_geometry:
            # Geometry that moves with time is worked out again after any edit of the scene. On
            # the add-on's own objects, that is no edit.
            if not (scene_changed and FORMAT_KEY in block and EFFECT_KEY not in block):
                _note_edit(block)
        elif update.is_updated_transform:
            _wake(block.session_uid)
        elif isinstance(block, Action):
            _wake(block.session_uid)
            for slot in block.slots:
                for animated in slot.users():
                    _note_edit(animated)
        # After any edit of a scene, Blender reports all that has a driver on its settings.
        elif not (scene_changed and isinstance(block, _MAY_BE_DRIVEN)):
            _note_edit(block)
    if scene_changed and depsgraph.id_type_updated("COLLECTION"):
        _queue.have_collections_changed = _queue.may_have_leftovers = True
        if not _queue.is_behind:
            _queue_collection_watchers()
    is_new_scene = depsgraph.scene.session_uid not in _queue.known_scenes
    return is_new_scene or _queue.is_behind or _jobs_waiting() > waiting_before


def _jobs_waiting() -> int:
    return sum(map(len, _queue.waiting.values()))


def _note_edit(block: ID) -> None:
    if _may_concern_us(block) if isinstance(block, Object) else _is_ours(block):
        touch(block)
    else:
        _wake(block.session_uid)


def _queue_collection_watchers() -> None:
    """Queues all that depends on which objects exist. Work that takes many slices of time adds
    objects in each, so there this waits until the rest is done."""
    if _queue.have_collections_changed:
        _queue.have_collections_changed = False
        for component in components():
            if component.watches_collections:
                _queue.waiting[component.name] |= _queue.subjects[component.name]


def blocks_by_uid() -> dict[int, ID]:
    data = bpy.data
    return {block.session_uid: block for block in (*data.materials, *data.objects, *data.scenes)}


def subjects_of(component: Component[Any]) -> set[int]:
    """Gives the session uids of the data-blocks that the component applies to."""
    return _queue.subjects[component.name]


def _checksum(component: Component[Any], subject: object) -> str:
    if not component.is_wanted(subject):
        return _MUTED
    signature = component.version, component.signature(subject)
    return f"{zlib.crc32(repr(signature).encode()):08x}"


def _store(block: ID, name: str, checksum: str | None) -> None:
    """Records what a component was last built from. A scene keeps no mark of a component that it
    does not want."""
    if checksum is not None and not (checksum == _MUTED and isinstance(block, Scene)):
        if BUILT_KEY not in block:
            block[BUILT_KEY] = {}
        block[BUILT_KEY][name] = checksum
    elif name in block.get(BUILT_KEY, ()):
        del block[BUILT_KEY][name]
        if not len(block[BUILT_KEY]):
            del block[BUILT_KEY]


def _is_from_newer_version(block: ID) -> bool:
    """Tells whether a newer version wrote the block. Such data is left whole, and so is an object
    that carries it."""
    return is_from_newer_version(owner_of(block) if isinstance(block, Object) else block)


class _Run:
    """One go at the queue."""

    def __init__(self, scene: Scene, deadline: float, with_slow: bool) -> None:
        self._scene, self._deadline, self._with_slow = scene, deadline, with_slow
        self._reader = Reader(scene)
        self._blocks: dict[int, ID] = {}
        self._has_touched_scenes = self._has_built = False

    def _due(self) -> Iterator[Component[Any]]:
        for component in components():
            if _queue.waiting[component.name] and (self._with_slow or not component.is_slow):
                yield component

    def work(self) -> None:
        for _ in range(_MOST_ROUNDS):
            if not any(self._due()):
                _queue_collection_watchers()
            if not any(self._due()):
                return
            self._has_touched_scenes = False
            for component in self._due():
                try:
                    if not self._work_on(component):
                        return
                finally:
                    self._after_component()
        names = [component.name for component in self._due()]
        _queue.waiting.clear()
        assert not names, f"these components never settle: {names}"

    def _after_component(self) -> None:
        if self._has_built:
            self._has_built = False
            survey.forget()
            compat.fill_in_view_layers()

    def _work_on(self, component: Component[Any]) -> bool:
        """Gives whether there was time for all that waits for this component."""
        waiting = _queue.waiting[component.name]
        for uid in sorted(waiting):
            if time.perf_counter() > self._deadline:
                return False
            waiting.discard(uid)
            if uid not in self._blocks:
                self._blocks = blocks_by_uid()
            if block := self._blocks.get(uid):
                self._has_built |= self._bring_up_to_date(component, block)
            else:
                _queue.subjects[component.name].discard(uid)
        return True

    def _bring_up_to_date(self, component: Component[Any], block: ID) -> bool:
        """Gives whether anything had to be done."""
        name, uid = component.name, block.session_uid
        subject = component.subject(block, self._reader)
        built = block.get(BUILT_KEY, {}).get(name)
        if subject is None:
            _queue.subjects[name].discard(uid)
            if built is None or not component.may_edit(block) or _is_from_newer_version(block):
                return False
            component.remove(block)
            _store(block, name, None)
            self._after_build(component, block)
            return True
        self._watch(component, block, subject)
        if not component.may_edit(block) or block.get(FORMAT_KEY, FORMAT) > FORMAT:
            return False
        checksum, is_forced = _checksum(component, subject), uid in _queue.forced
        if checksum == _MUTED:
            if built == _MUTED or (built is None and isinstance(block, Scene)):
                return False
            component.mute(subject)
            _store(block, name, _MUTED)
        elif checksum != built or is_forced:
            try:
                (component.rebuild if is_forced else component.build)(subject)
            except KeptEdit:
                return False
            # The signature may cover what was built, so it is read again.
            self._reader = Reader(self._scene)
            if (subject := component.subject(block, self._reader)) is not None:
                _store(block, name, _checksum(component, subject))
            if is_forced:
                ACTIVITY.builds += 1
                return True
        else:
            return False
        self._after_build(component, block)
        return True

    def _watch(self, component: Component[Any], block: ID, subject: object) -> None:
        job = component.name, block.session_uid
        _queue.subjects[component.name].add(block.session_uid)
        sources = [*component.sources(subject)]
        if isinstance(subject, Copy) and subject.look.owner != block:
            sources.append(subject.look.owner)
        for source in sources:
            if source is not None:
                _queue.watchers[source if isinstance(source, str) else source.session_uid].add(job)
        if isinstance(subject, Look | Copy) and not component.watches_collections:
            self._touch_scenes_once()

    def _touch_scenes_once(self) -> None:
        if not self._has_touched_scenes:
            self._has_touched_scenes = True
            _touch_scenes()

    def _after_build(self, component: Component[Any], block: ID) -> None:
        self._reader = Reader(self._scene)
        _queue.may_have_leftovers = True
        ACTIVITY.builds += 1
        touch(block)
        _wake(component.name)
        self._touch_scenes_once()


def has_new_scene() -> bool:
    """Tells whether there is a scene that the engine has not seen. A copy of one brings new objects
    with it, which Blender does not report."""
    users_scenes = filter(survey.is_users_scene, bpy.data.scenes)
    return any(scene.session_uid not in _queue.known_scenes for scene in users_scenes)


def run(scene: Scene, seconds: float = math.inf, with_slow: bool = False) -> bool:
    """Works through the queue for at most about that long. Gives whether it got to the end."""
    if _queue.is_running:  # A build has had Blender evaluate the scene, which called a handler.
        return True
    ACTIVITY.has_effects = _queue.is_running = True
    deadline = time.perf_counter() + seconds
    if has_new_scene():
        touch_all()
    try:
        with survey.remembering():
            _Run(scene, deadline, with_slow).work()
    finally:
        _queue.is_running = False
    _queue.is_behind = time.perf_counter() >= deadline
    return not _queue.is_behind


def run_deferred_updates(seconds: float = math.inf) -> bool:
    """Does what is too slow, or unsafe, to do in a handler of each edit. Gives whether it got to
    the end."""
    if not run(bpy.context.scene, seconds, with_slow=True):
        return False
    if _queue.may_have_leftovers and not _queue.is_running:
        _queue.may_have_leftovers = False
        cleanup.remove_unused()
    return True


def has_deferred_updates() -> bool:
    return _queue.may_have_leftovers or any(_queue.waiting.values())


@contextmanager
def deferring_slow_updates() -> Iterator[None]:
    """Has `update` leave the slow components for the user's next pause."""
    global _defers_slow
    before, _defers_slow = _defers_slow, True
    try:
        yield
    finally:
        _defers_slow = before


def defers_slow_updates() -> bool:
    return _defers_slow


def update(*blocks: ID) -> None:
    """Brings these data-blocks up to date at once, with all that is built from them."""
    if _queue.known_scenes.isdisjoint(scene.session_uid for scene in bpy.data.scenes):
        # A script may open another file without having enabled the add-on.
        forget()
    touch(*blocks)
    for block in blocks:
        if isinstance(block, Material):
            touch(*survey.carriers_of(block))
    if _defers_slow:
        run(bpy.context.scene)
    else:
        run_deferred_updates()


def update_all() -> None:
    """Brings the whole file up to date, whether or not its edits were reported."""
    touch_all()
    _queue.may_have_leftovers = True
    update()


def rebuild(block: Owner | Scene) -> None:
    """Builds all of it as new, also the groups and drivers that the user has changed."""
    update(block)
    _queue.forced.add(block.session_uid)
    try:
        update(block)
    finally:
        _queue.forced.clear()
    update(block)
