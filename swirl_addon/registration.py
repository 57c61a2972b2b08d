"""Everything that Blender is told about, and the way back."""

import atexit

import bpy

from . import events
from .operators import add, bake, destinations, drag, edit, modal, playblast, presets, shots
from .panels import gallery, gizmo, menus, places
from .scene.state import bake_settings

# In the order of their definitions, which is that of the panels.
CLASSES = tuple(
    found
    for module in (
        add,
        edit,
        destinations,
        shots,
        presets,
        drag,
        bake,
        playblast,
        gizmo,
        menus,
        places,
    )
    for name, found in vars(module).items()
    if name.startswith("SWIRL_")
)
_commands: list[object] = []


def _command(argv: list[str]) -> int:
    from .cli import main

    return main(argv)


def register() -> None:
    for cls in CLASSES:
        bpy.utils.register_class(cls)
    bpy.types.VIEW3D_MT_add.append(menus.add_menu_entry)  # type: ignore[arg-type]
    bpy.types.VIEW3D_MT_view.append(menus.view_menu_entry)  # type: ignore[arg-type]
    bpy.types.SEQUENCER_MT_add.append(menus.strip_menu_entry)  # type: ignore[arg-type]
    bake_settings.attach()
    _commands.append(bpy.utils.register_cli_command("swirl", _command))
    events.subscribe()
    if not bpy.app.binary_path:  # the bpy module crashes if it ends with an add-on on
        atexit.register(unregister)


def unregister() -> None:
    atexit.unregister(unregister)
    events.unsubscribe()
    modal.stop()
    bake.last_results.clear()
    bpy.utils.unregister_cli_command(_commands.pop())
    bake_settings.detach()
    bpy.types.VIEW3D_MT_add.remove(menus.add_menu_entry)  # type: ignore[arg-type]
    bpy.types.VIEW3D_MT_view.remove(menus.view_menu_entry)  # type: ignore[arg-type]
    bpy.types.SEQUENCER_MT_add.remove(menus.strip_menu_entry)  # type: ignore[arg-type]
    gallery.forget()
    for cls in reversed(CLASSES):
        bpy.utils.unregister_class(cls)
