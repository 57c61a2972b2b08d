"""All that can be baked, with a class for each kind. Only this part of `flipbook` needs Blender.

`source_for` finds the kind of what a user gave, and that source makes the plan.
"""

from collections.abc import Iterable
from dataclasses import replace

import bpy
from bpy.types import Collection, Material, Object, Text

from ...model.parameters import Values
from ...model.preset_format import Preset
from ...scene.state import image_files
from .. import palettes
from ..plan import Plan
from .base import PathLike, Request, Source
from .effect import EffectSource
from .footage import FootageSource
from .objects import ObjectsSource
from .preset import PresetSource
from .shader import ShaderSource
from .sidecar import SidecarSource

# None is the active object.
Bakeable = PathLike | Text | Preset | Object | Material | Collection | Iterable[Object] | None
# The first that recognizes what was given takes it.
_ORIGINALS: tuple[type[Source], ...] = (ShaderSource, FootageSource, PresetSource, EffectSource)


def source_for(given: Bakeable) -> Source:
    if file := SidecarSource.file_in(given):
        return SidecarSource(file, _original_for)
    return _original_for(bpy.context.active_object if given is None else given)


def _original_for(given: Bakeable) -> Source:
    for kind in _ORIGINALS:
        if source := kind.recognize(given):
            return source
    return ObjectsSource.of(given)


def plan_for(given: Bakeable, options: Values, values: Values, image: PathLike | None) -> Plan:
    request, palette_files = Request(options, values, image), []
    palette = request.settings.palette
    if palette and palettes.typed(palette) is None:
        # Its colors take the file's place, so that the sidecar holds them.
        palette_files.append(image_files.absolute(palette))
        colors = palettes.as_text(palettes.read(palette_files[0]))
        request = replace(request, options={**options, "palette": colors})
    plan = source_for(given).checked_plan(request)
    return plan.with_source(files=[*plan.source.files, *palette_files])
