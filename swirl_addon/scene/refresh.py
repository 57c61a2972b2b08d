"""Keeps what is derived from an owner in step with it."""

from collections.abc import Collection, Iterator, Mapping
from itertools import chain
from typing import cast

import bpy
import numpy as np
from bpy.types import ID, Depsgraph, Material, Object, Scene

from ..model.effect import Effect
from ..model.ramps import WRAP
from ..model.textures import TextureKind
from . import migration
from .animation import clock, fcurves, ramp_state
from .compositor import screens, strips, sync, windows
from .destinations import routes
from .nodes import generated
from .state import color, image_files, images, widgets
from .state.images import Shown
from .state.owner import (
    DIGEST_KEY,
    EFFECT_KEY,
    FORMAT,
    FORMAT_KEY,
    PREFIX,
    Owner,
    all_owners,
    declare,
    effect_of,
    is_editable,
    materials_of,
    owner_of,
    properties_of,
    read,
    store,
    write,
)
from .surfaces import attachments, custom_outline, exits, linked_lights, material, quads, still

_last_seen: list[object] = []


def refresh(owner: Owner, effect: Effect, scene: Scene, force: bool = False) -> None:
    """Cheap, and writes nothing, when all is up to date. With `force` it also replaces the groups
    and drivers that the user has changed."""
    _refresh_owner(owner, effect, scene, force)
    refresh_carriers(_carriers({owner}), scene)
    sync.refresh(scene, force and isinstance(owner, Object))
    if isinstance(owner, Material) and is_editable(owner):
        _refresh_still(owner, effect, scene)
    remove_unused()


def _refresh_still(owner: Material, effect: Effect, scene: Scene) -> None:
    if still.refresh(owner, effect):
        _refresh_owner(owner, effect, scene)


def remove_unused() -> None:
    """Never in a depsgraph handler, where removing data can crash Blender."""
    # Even an empty batch counts as an edit, which would bring us back here for ever.
    if views := windows.unused_views():
        bpy.data.batch_remove(views)
    while unused := [
        block
        for block in chain(bpy.data.node_groups, bpy.data.images, _helpers())
        if not (block.users or block.library) and FORMAT_KEY in block
    ]:
        bpy.data.batch_remove(unused)


def _helpers() -> Iterator[ID]:
    """What may be one of the add-on's own objects, or part of one."""
    yield from (obj for obj in bpy.data.objects if not effect_of(obj))
    yield from (block for block in bpy.data.materials if material.HELPER_KEY in block)
    yield from bpy.data.cameras
    yield from (*bpy.data.lights, *(mesh for mesh in bpy.data.meshes if not mesh.vertices))


def _carriers(owners: Collection[ID]) -> list[Object]:
    return [o for o in bpy.data.objects if any(each in owners for each in (o, *materials_of(o)))]


def _refresh_owner(owner: Owner, effect: Effect, scene: Scene, force: bool = False) -> None:
    if not is_editable(owner):
        return
    if owner.get(FORMAT_KEY, FORMAT) < FORMAT:
        migration.migrate_all()
    is_stale = declare(owner, effect)
    _follow_working_space(owner, effect)
    values, _ = read(owner, effect)
    if widgets.refresh_gradients(owner, effect, values):
        values, _ = read(owner, effect)
    textures, options = images.in_use(owner, effect, values), effect.chosen(values)
    clock.refresh(owner, effect, scene)
    ramp_state.refresh(owner, effect, values)
    if is_stale or images.shown(owner) != textures:
        images.show(owner, textures)
        _measure(owner, effect, textures)
    if isinstance(owner, Object):
        if is_stale:
            screens.fit_sliders(owner, effect)
        strips.refresh(owner, effect, scene)
        return
    if exits.destination_of(owner) == "exit":
        exits.declare(owner)
    material.refresh_nodes(owner, effect, options, textures, force)
    quads.refresh_reach(owner, effect, values)


def _follow_working_space(owner: Owner, effect: Effect) -> None:
    """When the working space changes, Blender converts every color but those of properties."""
    now, before = color.primaries(), owner.get(color.PRIMARIES_KEY)
    if before is not None and np.allclose(before, now.ravel(), atol=1e-4):
        return
    if before is not None:
        change = np.linalg.inv(np.reshape(before, (3, 3))) @ now
        write(owner, effect, color.converted(effect, read(owner, effect)[0], change))
    owner[color.PRIMARIES_KEY] = now.ravel().tolist()
    for key, primary in zip(color.PRIMARIES, now.tolist(), strict=True):
        if key in effect.derived:
            owner[PREFIX + key] = primary


def _measure(owner: Owner, effect: Effect, textures: Mapping[str, Shown]) -> None:
    for key, shown in textures.items():
        texture = effect.texture(key)
        if key == effect.frame_key or image_files.problem_with(shown.image):
            continue
        if texture.kind is TextureKind.NOISE:
            pixels = texture.pixels({}, image_files.pixels_of(*shown, shown.reading.start))
            store(owner, f"{PREFIX}{key}_mean", float(pixels.mean()))
        elif texture.kind is TextureKind.IMAGE:
            owner[f"{PREFIX}{key}_texel"] = [1 / max(side, 1) for side in shown.size]


def refresh_carriers(objects: Collection[Object], scene: Scene) -> None:
    for obj in objects:
        quads.refresh_object(obj)
    routes.refresh(objects)
    attachments.refresh(objects, scene)
    linked_lights.refresh()


def upgrade(scene: Scene) -> None:
    """After a load, an append or a link: rebuilds what another table or other GLSL had made, and
    follows what has changed in libraries."""
    migration.migrate_all()
    generated.reseal()
    local = (pair for pair in all_owners() if is_editable(pair[0]))
    if any(owner.get(DIGEST_KEY) != effect.digest for owner, effect in local):
        refresh_all(scene)
    for each in bpy.data.scenes:
        sync.refresh(each)


def refresh_all(scene: Scene) -> None:
    for owner, effect in all_owners():
        _refresh_owner(owner, effect, scene)
    refresh_carriers([*filter(owner_of, bpy.data.objects)], scene)
    clock.refresh_scene(scene)
    for each in bpy.data.scenes:
        sync.refresh(each)


def _user_input(owner: Owner, effect: Effect, scene: Scene) -> object:
    """All that a refresh depends on, and much quicker to read."""
    keyed, stored = fcurves.keyed(owner) | fcurves.keyed(scene), properties_of(owner)
    keys = (*effect.by_key, *(texture.key for texture in effect.textures), WRAP.key)
    values = [stored.get(key) for key in keys if (key, 0) not in keyed]
    return (
        owner.session_uid,
        repr(values),
        [*map(fcurves.fingerprint, keyed.values())],
        widgets.points_of(owner),
    )


def after_frame_change(scene: Scene) -> None:
    """An edit made just before it is never reported. So that it costs the same with any number of
    effects, this looks only at the active one, which is the one that an artist is editing."""
    owner = owner_of(bpy.context.view_layer.objects.active)
    if (effect := effect_of(owner)) and _last_seen != [seen := _user_input(owner, effect, scene)]:
        _last_seen[:] = [seen]
        _refresh_owner(owner, effect, scene)
        refresh_carriers(_carriers({owner}), scene)
        sync.refresh(scene)


def after_edit(scene: Scene, depsgraph: Depsgraph) -> None:
    updates = [(update.id.original, update.is_updated_geometry) for update in depsgraph.updates]
    changed = [block for block, _ in updates]
    # A scene holds a time scale, and an action can key any owner.
    retimed = any(isinstance(block, Scene | bpy.types.Action) for block in changed)
    owners = [(cast(Owner, block), effect) for block in changed if (effect := effect_of(block))]
    if trees := {block for block in changed if isinstance(block, bpy.types.NodeTree)}:
        owners += [pair for pair in all_owners() if widgets.editor_of(pair[0]) in trees]
    reshaped = [block for block, is_new in updates if is_new and isinstance(block, Object)]
    reshaped = [obj for obj in reshaped if attachments.KIND_KEY not in obj]
    for owner, effect in dict(owners).items():
        _refresh_owner(owner, effect, scene)
    for owner, effect in all_owners() if retimed else ():
        if is_editable(owner) and DIGEST_KEY in owner:
            clock.refresh(owner, effect, scene)
    if any(isinstance(block, bpy.types.Collection) for block in changed):
        reshaped += attachments.stranded(scene)
    if owners or reshaped or retimed:
        # These depend on much else, such as the render engine.
        routed = (*routes.portals(), *(obj for obj in bpy.data.objects if obj.get("use_traced")))
        touched = {*dict(owners), *routed}
        refresh_carriers({*reshaped, *(_carriers(touched) if touched else ())}, scene)
    # Deleting, unlinking or hiding a screen effect shows only as a change to what held it.
    holders = Scene | bpy.types.Collection | bpy.types.NodeTree | bpy.types.World
    if reshaped or any(isinstance(block, holders) or EFFECT_KEY in block for block in changed):
        clock.refresh_scene(scene)
        sync.refresh(scene)


def finish_up() -> None:
    """What is too slow, or unsafe, to do on each edit."""
    for owner, effect in all_owners():
        if isinstance(owner, Material) and is_editable(owner) and owner.users:
            custom_outline.follow_source(owner)
            _refresh_still(owner, effect, bpy.context.scene)
    remove_unused()
