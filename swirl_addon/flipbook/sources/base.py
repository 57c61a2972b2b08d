"""What a source is asked for, and what it must give."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TypeGuard, cast

import bpy

from ...errors import UnusedOption
from ...model.effect import Effect
from ...model.parameters import Value, Values
from ..plan import Plan
from ..settings import OWN_RAMP, Settings

PathLike = str | os.PathLike[str]
FOOTAGE = "footage"  # the key in a sidecar's `source` that names a movie or a sequence
MOVIES: frozenset[str] = cast(Value, bpy.path).extensions_movie
_IMAGES: frozenset[str] = cast(Value, bpy.path).extensions_image


def is_footage_file(given: object) -> TypeGuard[PathLike]:
    return isinstance(given, str | os.PathLike) and Path(given).suffix.lower() in MOVIES | _IMAGES


@dataclass(frozen=True)
class Request:
    options: Values  # of the bake, as the user gave them
    values: Values  # of the effect's parameters, for this bake alone
    image: PathLike | None = None  # in place of the effect's first texture

    @cached_property
    def settings(self) -> Settings:
        return Settings().updated(self.options)


class Source:
    @property
    def name(self) -> str:
        """What the files are called, unless the user names them."""
        raise NotImplementedError

    @property
    def effect(self) -> Effect:
        """The table that a request's values are checked against."""
        raise NotImplementedError

    def plan(self, request: Request) -> Plan:
        raise NotImplementedError

    def checked_plan(self, request: Request) -> Plan:
        """Gives the plan, unless it would ignore an option that only some sources can use."""
        plan = self.plan(request)
        if plan.settings.alpha_from_brightness and FOOTAGE not in plan.source.origin:
            raise UnusedOption("alpha_from_brightness", "Only a movie or a sequence needs an alpha")
        if plan.settings.blend_loop and not (plan.source.has_frames or plan.source.footage):
            raise UnusedOption("blend_loop", "An effect with no footage loops by itself")
        if request.options.get("samples") is not None:
            if plan.source.uses_the_scene:
                raise UnusedOption("samples", "A render takes the scene's own number of samples")
            if FOOTAGE in plan.source.origin:
                raise UnusedOption("samples", "Footage has its pixels already")
        return plan


def refuse_effect_options(settings: Settings, because: str) -> None:
    """Refuses the options that work by changing an effect."""
    asked = {"ramp": settings.ramp != OWN_RAMP, "clips": settings.clips, "repeat": settings.repeat}
    for key, is_asked in asked.items():
        if is_asked:
            raise UnusedOption(key, f"{because} for {key} to act on")


def refuse_changes(request: Request, because: str) -> None:
    """Refuses the values and the image that only an effect could take."""
    for key, given in {"values": request.values, "image": request.image}.items():
        if given:
            raise UnusedOption(key, because)


def with_origin(plan: Plan, key: str, entry: Value, file: Path | None = None) -> Plan:
    """With one more entry in the sidecar's `source`, and the file that it names."""
    source = plan.source
    plan = plan.with_source(origin={**source.origin, key: entry})
    if file is None:
        return plan
    return plan.with_source(
        origin_files={**source.origin_files, key: file}, files=[*source.files, file]
    )
