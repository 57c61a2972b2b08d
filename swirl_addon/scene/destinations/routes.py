"""Keeps what shows an exit, and what goes through to it, in step with the portal."""

from collections.abc import Collection

import bpy
from bpy.types import Material, Object

from ..state.owner import PREFIX, is_editable, materials_of, require_effect, store
from ..surfaces import exits
from . import fly_through, pass_through, rays


def portals() -> list[Material]:
    """Those that have, or had, an exit."""
    return [material for material in bpy.data.materials if exits.EXIT_KEY in material]


def refresh(objects: Collection[Object]) -> None:
    if not (linked := set(filter(is_editable, portals()))):
        return
    links: dict[Material, list[exits.Link]] = {}
    for obj in objects:
        for material in linked.intersection(materials_of(obj)):
            link = exits.link_of(obj)
            link = exits.link_of(obj) if link and exits.aim(link) else link
            links.setdefault(material, []).extend(filter(None, [link]))
            if is_editable(obj):
                exits.store_gate(obj, link)
    for material, found in links.items():
        homes = ((k, scene) for k in found for scene in k.portal.users_scene or [bpy.context.scene])
        traced = next((link for link, scene in homes if link.far_scene(scene) == scene), None)
        store(material, f"{PREFIX}has_exit", bool(found) + bool(traced))
        rays.refresh(material, require_effect(material), traced)
    pass_through.refresh()
    fly_through.refresh()
