"""All that can be baked, with a class for each kind. Only this part of `flipbook` needs Blender.

`source_for` finds the kind of what a user gave, and that source makes the plan.
"""

import os
from collections.abc import Iterable
from dataclasses import replace

import bpy
from bpy.types import Collection, Material, Object, Text

from ...model.custom import is_shader_file
from ...model.parameters import Values
from ...model.preset_format import Preset
from ...scene.state import image_files
from .. import palettes
from ..idle import idle_warnings
from ..plan import Plan
from .base import PathLike, Request, Source, is_footage_file
from .preset import PresetSource
from .sidecar import SidecarSource

# None is the active object.
Bakeable = PathLike | Text | Preset | Object | Material | Collection | Iterable[Object] | None


def source_for(given: Bakeable) -> Source:
    if file := SidecarSource.file_in(given):
        return SidecarSource(file, _original_for)
    return _original_for(bpy.context.active_object if given is None else given)


def _original_for(given: Bakeable) -> Source:
    """Each kind is imported only when it is met, since a preset needs little of the add-on."""
    if isinstance(given, Text) or is_shader_file(given):
        from .shader import ShaderSource

        return ShaderSource.of(given)
    if is_footage_file(given):
        from .footage import FootageSource

        return FootageSource(image_files.absolute(given))
    if isinstance(given, str | os.PathLike | Preset):
        return PresetSource.of(given)
    from .effect import EffectSource
    from .objects import ObjectsSource

    return EffectSource.recognize(given) or ObjectsSource.of(given)


def plan_for(given: Bakeable, options: Values, values: Values, image: PathLike | None) -> Plan:
    request, palette_files = Request(options, values, image), []
    palette = request.settings.palette
    if palette and palettes.typed(palette) is None:
        # Its colors take the file's place, so that the sidecar holds them.
        palette_files.append(image_files.absolute(palette))
        colors = palettes.as_text(palettes.read(palette_files[0]))
        request = replace(request, options={**options, "palette": colors})
    plan = source_for(given).checked_plan(request)
    warnings = [*plan.source.warnings, *idle_warnings(request.settings, plan)]
    return plan.with_source(files=[*plan.source.files, *palette_files], warnings=warnings)
