"""A user's own shader, in a file or a Text block. It bakes as a preset with every default."""

from dataclasses import replace
from typing import Self

from bpy.types import Text

from ...model.parameters import Value
from ...model.preset_format import of_shader
from ...scene.own_shaders import shader_in
from ...scene.state import image_files
from ..plan import Plan, padding_for, resolved
from .base import Request
from .preset import PresetSource


class ShaderSource(PresetSource):
    @classmethod
    def of(cls, given: Value) -> Self:
        file = None if isinstance(given, Text) else image_files.absolute(given)
        return cls(of_shader(shader_in(given)), file)

    def plan(self, request: Request) -> Plan:
        """It draws as it would on a canvas of the cell's size."""
        preset = self._preset
        if "resolution" in preset.values:
            settings = resolved(request.settings, self.effect, request.image is not None)
            height = settings.size[1] - 2 * padding_for(settings)
            preset = replace(preset, values={**preset.values, "resolution": height})
        return PresetSource(preset, self._file).plan(request)
