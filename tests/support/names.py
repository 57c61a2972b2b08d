"""Every name that a script or a saved file may rely on, one to a line."""

import inspect

import bpy

from swirl_addon import api, cli
from swirl_addon.flipbook.settings import LISTS, ROWS
from swirl_addon.model.presets import all_built_in
from swirl_addon.model.registry import effects
from swirl_addon.operators.edit import SWIRL_OT_set_size_unit


def _functions():
    for name, found in inspect.getmembers(api):
        if inspect.isclass(found):
            yield f"api.{name}"
        elif inspect.isfunction(found):
            yield f"api.{name}"
            for place, argument in enumerate(inspect.signature(found).parameters.values()):
                by_place = argument.kind in (
                    argument.POSITIONAL_ONLY,
                    argument.POSITIONAL_OR_KEYWORD,
                )
                yield f"api.{name}({argument.name})" + f" at {place}" * by_place


def _properties(prefix, kind):
    for each in kind.properties:
        if each.identifier not in ("rna_type", "filter_glob"):
            yield f"{prefix}({each.identifier})"
            # A saved file holds a menu's number.
            for item in getattr(each, "enum_items", ()):
                yield f"{prefix}({each.identifier}={item.identifier}) is {item.value}"


def public_names():
    names = [*_functions(), *(f"preset {name}" for name in all_built_in())]
    for name in dir(bpy.ops.swirl):
        kind = getattr(bpy.ops.swirl, name).get_rna_type()
        if name not in ("drag_handle", "dismiss_notices", "wait_for_frames"):  # the interface's
            names += [f"swirl.{name}", *_properties(f"swirl.{name}", kind)]
    # Blender lists no items of a menu that a function fills.
    units = SWIRL_OT_set_size_unit.__annotations__["unit"].keywords["items"](None, None)
    names += [f"swirl.set_size_unit(unit={unit[0]}) is {n}" for n, unit in enumerate(units)]
    names += _properties(
        "swirl_bake", bpy.types.Material.bl_rna.properties["swirl_bake"].fixed_type
    )
    commands = cli._parser()._subparsers._group_actions[0].choices
    for command, parser in commands.items():
        names += [f"swirl {command} {flag}" for flag in parser._option_string_actions]
    names += [f"--{row.key} {c.id}" for row in (ROWS | LISTS).values() for c in row.choices]
    for effect in effects().values():
        names += [f"effect {effect.id} {row.key}" for row in (*effect.params, *effect.textures)]
        for param in effect.params:
            menu = f"effect {effect.id} {param.key}"
            names += [f"{menu}={choice.id} is {n}" for n, choice in enumerate(param.choices)]
    return sorted(names)
