"""The JSON beside a sheet, which bakes that sheet again from what it was first baked from."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import bpy

from ...errors import SwirlError, UnusedOption, unknown
from ...model.custom import is_shader_file
from ...model.effect import Effect
from ...model.former_defaults import former_defaults
from ...model.hue import RECOLOR, with_recolor
from ...model.parameters import Value, differs
from ...model.registry import effect_named
from ...scene.state import image_files
from .. import sidecar
from ..frames_effect import frames_effect
from ..plan import Plan
from ..settings import Settings
from .base import FOOTAGE, Request, Source
from .preset import is_json


class SidecarSource(Source):
    def __init__(self, file: Path, source_for: Callable[[Value], Source]) -> None:
        self.file, self._source_for = file, source_for
        self._stored = sidecar.read(file)
        self._origin = self._stored["source"]

    @staticmethod
    def file_in(given: Value) -> Path | None:
        """The file, if what a user gave is a sidecar and no preset."""
        file = image_files.absolute(given) if is_json(given) else None
        return file if file and sidecar.is_sidecar(file) else None

    @property
    def name(self) -> str:
        return self.file.stem

    @property
    def effect(self) -> Effect:
        if self._stored["effect"] == frames_effect().id:
            return frames_effect()
        if "credit" in self._stored:  # it is a user's shader, which is in no registry
            return self._original().effect
        return effect_named(self._stored["effect"])

    @property
    def blend_file(self) -> Path | None:
        """The .blend file that must be open to bake it, if it came from one."""
        return self._origin_file("file") if "file" in self._origin else None

    def plan(self, request: Request) -> Plan:
        effect = self.effect
        stored = sidecar.checked(
            self.file, "settings", self._stored["settings"], Settings().updated
        )
        values = sidecar.checked(self.file, "values", self._stored["values"], effect.checked)
        options = dict(stored)
        if options.get("clips"):  # they hold their own loop, and refuse the option
            options["loop"] = None
        image = request.image
        if not image and "image" in self._origin:
            image = self._origin_file("image")
        original, plan = self._original(), None
        while plan is None:
            again = Request({**options, **request.options}, {}, image)
            try:
                plan = original.checked_plan(again)
            except UnusedOption as error:  # Earlier releases stored options that they ignored.
                if error.key in request.options or options.pop(error.key, None) is None:
                    raise
        # A sidecar lists every value of its day, so it is older than any that it lacks.
        values = {**effect.defaults, **former_defaults(effect, 1), **values}
        # Only the values that differ are set again, since a value that is set loses its keys.
        changed = {}
        for key, value in effect.checked(values).items():
            if key in plan.values:
                now = plan.effect.checked({key: plan.values[key]})[key]
                if differs(value, now):
                    changed[key] = value
        if changed and RECOLOR in values:  # its own colors must not count as a new choice
            changed[RECOLOR] = values[RECOLOR]
        changed.update(with_recolor(effect, request.values))
        return original.plan(replace(again, values=changed)) if changed else plan

    def _origin_file(self, key: str) -> Path:
        """By its path from the sidecar if that is stored, and else by its name alone."""
        name, paths, folder = str(self._origin[key]), self._origin.get("paths"), self.file.parent
        places = [folder / name, folder.parent / name, Path(name)]
        if isinstance(paths, dict) and key in paths:
            places.insert(0, folder / str(paths[key]))
        for place in places:
            if place.is_file():
                return place
        raise SwirlError(
            f"{self.file} was baked from {name or 'an unsaved file'}: put that beside it"
        )

    def _original(self) -> Source:
        origin, data = self._origin, bpy.data
        if FOOTAGE in origin:
            return self._source_for(self._origin_file(FOOTAGE))
        if "preset" in origin:
            name = str(origin["preset"])
            is_file = is_json(name) or is_shader_file(name)
            return self._source_for(self._origin_file("preset") if is_file else name)
        if origin.get("file") != bpy.path.basename(data.filepath):
            raise SwirlError(
                f"{self.file} was baked from {origin.get('file')}: open that file first"
            )
        if "collection" in origin:
            return self._source_for(self._named(data.collections, origin["collection"]))
        if isinstance(origin.get("objects"), list):
            return self._source_for([self._named(data.objects, n) for n in origin["objects"]])
        owners = dict([*data.materials.items(), *data.objects.items()])
        return self._source_for(self._named(owners, origin.get("object")))

    def _named(self, blocks: Value, name: Value) -> Value:
        if str(name) not in blocks:
            raise unknown(f"source of {self.file.name}", str(name), blocks.keys())
        return blocks[str(name)]
