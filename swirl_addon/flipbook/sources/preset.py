"""A preset: built in, in the user's library, in a file, or made by a script."""

import os
from pathlib import Path
from typing import Self

from ...errors import SwirlError
from ...model import presets
from ...model.effect import Effect
from ...model.parameters import Value
from ...model.preset_format import Preset
from ...scene.state import image_files, user_library
from ..plan import BakeSource, Plan, make_plan
from ..settings import Backdrop
from .base import Request, Source, with_origin
from .own_shader import with_own_shader


def is_json(given: Value) -> bool:
    return isinstance(given, str | os.PathLike) and os.fspath(given).lower().endswith(".json")


class PresetSource(Source):
    def __init__(self, preset: Preset, file: Path | None = None) -> None:
        self._preset, self._file = preset, file

    @classmethod
    def of(cls, given: Value) -> Self:
        """From a preset, its id or its file."""
        if is_json(given):
            file = image_files.absolute(given)
            return cls(presets.load(file), file)
        return cls(given if isinstance(given, Preset) else user_library.find(os.fspath(given)))

    @property
    def preset(self) -> Preset:
        return self._preset

    @property
    def name(self) -> str:
        return self._preset.id

    @property
    def effect(self) -> Effect:
        return self._preset.effect

    def plan(self, request: Request) -> Plan:
        if request.settings.has_view:
            raise SwirlError(
                "A preset is baked face on: for a view or directions, add it to a scene"
            )
        timeline, has_image = self._preset.timeline(request.values), request.image is not None
        source = BakeSource(self.name, timeline, self._preset.finish, has_image=has_image)
        plan = make_plan(source, request.settings)
        if plan.settings.backdrop is Backdrop.CAMERA:
            raise SwirlError("A preset has no camera to bake over: bake an effect in a .blend file")
        plan = with_origin(plan, "preset", self._file.name if self._file else self.name, self._file)
        if request.image is not None:
            from .images import with_image_file  # It takes longer to import than a plan to make.

            plan = with_image_file(plan, request.image)
        return with_own_shader(plan)
