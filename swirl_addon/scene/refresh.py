"""Keeps what is derived from an owner in step with it."""

import itertools
from collections.abc import Mapping
from typing import cast

import bpy
from bpy.types import Depsgraph, Image, Object, Scene

from ..model.effect import Effect
from ..model.parameters import Role
from ..model.textures import TextureKind
from . import migration
from .animation import clock, ramp_state
from .compositor import screens, sync
from .nodes import groups
from .state import images
from .state.owner import (
    DIGEST_KEY,
    FORMAT,
    FORMAT_KEY,
    PREFIX,
    Owner,
    all_owners,
    declare,
    effect_of,
    is_editable,
    read,
    store,
)
from .surfaces import linked_lights, material, quads

_turns = itertools.count()


def refresh(owner: Owner, effect: Effect, scene: Scene) -> None:
    """Cheap, and writes nothing, when all is up to date."""
    if not is_editable(owner):
        return
    if owner.get(FORMAT_KEY, FORMAT) < FORMAT:
        migration.migrate_all()
    is_stale = declare(owner, effect)
    values, _ = read(owner, effect)
    textures = images.in_use(owner, effect, values)
    clock.refresh(owner, effect, scene)
    ramp_state.refresh(owner)
    if is_stale or images.shown(owner) != textures:
        owner[images.SHOWN_KEY] = textures
        _measure(owner, effect, textures)
    if isinstance(owner, Object):
        if is_stale:
            screens.fit_sliders(owner, effect)
        sync.refresh(scene)
        return
    if material.refresh_nodes(owner, effect, effect.chosen(values), textures):
        groups.remove_unused()
        images.remove_unused()
    quads.refresh_reach(owner, effect, scene)
    linked_lights.refresh(owner, effect)


def _measure(owner: Owner, effect: Effect, textures: Mapping[str, Image]) -> None:
    for key, image in textures.items():
        texture = effect.texture(key)
        if images.problem_with(image):
            continue
        if texture.kind is TextureKind.NOISE:
            store(
                owner,
                f"{PREFIX}{key}_mean",
                float(texture.pixels({}, images.pixels_of(image)).mean()),
            )
        else:
            owner[f"{PREFIX}{key}_texel"] = [1 / side for side in image.size]
        if texture.role is Role.IMAGE:
            quads.fit_quads(owner, image.size[0] / image.size[1])


def upgrade(scene: Scene) -> None:
    """After a load, an append or a link: rebuilds what another table or other GLSL had made."""
    migration.migrate_all()
    local = (pair for pair in all_owners() if is_editable(pair[0]))
    if any(owner.get(DIGEST_KEY) != effect.digest for owner, effect in local):
        refresh_all(scene)


def refresh_all(scene: Scene) -> None:
    for owner, effect in all_owners():
        refresh(owner, effect, scene)
    for each in bpy.data.scenes:
        sync.refresh(each)


def refresh_next(scene: Scene) -> None:
    """One owner a call, in turn, so that playback costs the same with any number of them."""
    if owners := list(all_owners()):
        refresh(*owners[next(_turns) % len(owners)], scene)


def after_edit(scene: Scene, depsgraph: Depsgraph) -> None:
    changed = [update.id.original for update in depsgraph.updates]
    # A scene holds the frame rate and a time scale, and an action can key any owner.
    retimed = any(isinstance(block, bpy.types.Scene | bpy.types.Action) for block in changed)
    owners = [(cast(Owner, block), effect) for block in changed if (effect := effect_of(block))]
    if trees := [block for block in changed if isinstance(block, bpy.types.NodeTree)]:
        owners += [pair for pair in all_owners() if ramp_state.editor_of(pair[0]) in trees]
    carriers = [b for b in changed if isinstance(b, bpy.types.Object) and quads.has_effect(b)]
    for owner, effect in dict(owners).items():
        refresh(owner, effect, scene)
    for obj in carriers:
        quads.refresh_aspect(obj)
    for owner, effect in all_owners() if retimed else ():
        if is_editable(owner):
            clock.refresh(owner, effect, scene)
    # Deleting, unlinking or hiding a screen effect shows only as a change to what held it.
    holders = bpy.types.Scene | bpy.types.Collection | bpy.types.NodeTree
    if any(isinstance(block, holders) for block in changed):
        sync.refresh(scene)
