"""Everything that Blender is told about, and the way back."""

import atexit
import sys

import bpy

from . import events
from .operators import (
    add,
    bake,
    destinations,
    drag,
    edit,
    footage,
    frame_cache,
    modal,
    playblast,
    presets,
    shots,
    surroundings,
)
from .operators import games as game_operators
from .operators import own_shaders as shader_operators
from .panels import games, gizmo, menus, own_shaders, places, problems
from .scene.state import bake_settings

# In the order of their definitions, which is that of the panels.
CLASSES = (
    tuple(
        found
        for module in (
            add,
            edit,
            destinations,
            surroundings,
            shots,
            footage,
            presets,
            drag,
            bake,
            game_operators,
            playblast,
            gizmo,
            menus,
            places,
            games,
            shader_operators,
            frame_cache,
            own_shaders,
        )
        for name, found in vars(module).items()
        if name.startswith("SWIRL_")
    )
    + menus.MORE_MENUS
)
_ENTRIES = {
    "VIEW3D_MT_add": menus.add_menu_entry,
    "VIEW3D_MT_view": menus.view_menu_entry,
    "SEQUENCER_MT_add": menus.strip_menu_entry,
    "OUTLINER_MT_collection": games.outliner_menu_entry,
    "TEXT_HT_header": own_shaders.text_header_entry,
    "TEXT_MT_templates": own_shaders.template_menu_entry,
}
_commands: list[object] = []


def _command(argv: list[str]) -> int:
    from .cli import main

    return main(argv)


def register() -> None:
    for cls in CLASSES:
        bpy.utils.register_class(cls)
    for name, entry in _ENTRIES.items():
        getattr(bpy.types, name).append(entry)
    bake_settings.attach()
    _commands.append(bpy.utils.register_cli_command("swirl", _command))
    events.subscribe()
    if not bpy.app.binary_path:  # the bpy module crashes if it ends with an add-on on
        atexit.register(unregister)


def unregister() -> None:
    if not _commands:  # At exit the bpy module disables the add-on again, after `atexit` has.
        return
    atexit.unregister(unregister)
    events.unsubscribe()
    modal.stop()
    bake.last_results.clear()
    bpy.utils.unregister_cli_command(_commands.pop())
    bake_settings.detach()
    for name, entry in _ENTRIES.items():
        getattr(bpy.types, name).remove(entry)
    problems.stop()
    if gallery := sys.modules.get(f"{__package__}.panels.gallery"):
        gallery.forget()
    for cls in reversed(CLASSES):
        bpy.utils.unregister_class(cls)
