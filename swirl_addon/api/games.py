"""Game objects: an effect, or a collection of them, for an engine."""

import tempfile
from collections.abc import Collection as Several
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple
from warnings import warn

import bpy
import numpy as np
from bpy.types import Collection, Material, Object, Scene

from .. import compat, export
from ..errors import SwirlError, unknown
from ..export import layers, objects, players
from ..export.cues import cues_of
from ..export.live import live, unit_in_meters
from ..export.takes import Take, take_of
from ..flipbook import run
from ..flipbook.guard import Guard, Overwrite
from ..flipbook.names import safe_stem
from ..flipbook.output import Output, writing_to
from ..flipbook.plan import Plan, joined_credits, make_plan
from ..flipbook.settings import OWN_RAMP, Engine, Offer, Settings
from ..flipbook.sources import Bakeable, source_for
from ..flipbook.sources.effect_plan import bake_plan_for
from ..flipbook.sources.preset import PresetSource
from ..model.parameters import Values
from ..model.preset_format import Preset
from ..model.timeline import steady
from ..render.devices import choose_backend
from ..scene import takes
from ..scene.compositor import screens
from ..scene.state import bake_settings, survey
from ..scene.state.contents import Placed
from ..scene.state.owner import effect_of, owner_of
from ..scene.takes import Member


class Exported(NamedTuple):
    files: list[Path]
    warnings: list[str]
    kept: list[Path]  # The user has edited these, so they were left as they are.


ExportSteps = Generator[float, None, Exported]  # It yields the fraction done.


class _Planned(NamedTuple):
    """A layer, before any sheet is baked."""

    name: str
    plan: Plan
    take: Take
    is_sheet: bool


def exporter_for(source: Bakeable, plan: Plan, options: Values) -> run.Exporter:
    """Gives what writes the engines' folders for a bake, with what the effect does in its scene."""
    block = bpy.context.active_object if source is None else source
    owner = owner_of(block) if isinstance(block, Object) else block
    is_in_file = isinstance(owner, Object | Material) and effect_of(owner) is plan.effect
    if not is_in_file or plan.source.has_frames:
        return export.export
    assert isinstance(owner, Object | Material)
    carriers = [block] if isinstance(block, Object) else survey.carriers_of(owner)
    if not carriers:
        return export.export
    scene, member = bpy.context.scene, Member(Placed(carriers[0]), owner)
    fixed = options.get("values") or {}
    frames = takes.frames_of([member], scene, plan.settings.frame_start, plan.settings.frame_end)
    [take] = takes.takes_of([member], scene, frames, np.eye(4), fixed)
    take = _at_its_size(take, member, plan, scene)
    if plan.settings.ramp != OWN_RAMP:
        ramped = take_of(plan.timeline)
        rest = np.tile(take.matrices[0], (len(ramped.frames), 1, 1))
        take = replace(ramped, matrices=rest, mesh=take.mesh, derived=take.derived)
    steady_values = take_of(steady(plan.effect, plan.values), take.frames).values
    own = {key: steady_values[key] if key in fixed else rows for key, rows in take.values.items()}
    # A single effect is set down anywhere, so the wall that it had in Blender does not come along.
    return partial(export.export, take=replace(take, values=own, room=Take.room))


def _at_its_size(take: Take, member: Member, plan: Plan, scene: Scene) -> Take:
    """A screen effect that is measured in the frame gets the size that the scene's camera gives."""
    obj, unit = member.placed.obj, plan.values.get("size_unit", "world")
    if unit == "world" or not screens.scale_in("world", obj, plan.effect, scene):
        return take
    own_scale = obj.matrix_world.col[0].length or 1.0
    factor = screens.meters_in_unit(obj, plan.effect, scene) / unit_in_meters(plan) / own_scale
    return replace(take, matrices=take.matrices @ np.diag([factor] * 3 + [1]))


def layered_preset(source: Bakeable) -> Preset | None:
    """Gives the preset that the source is or names, if that has several effects."""
    found = source_for(source)
    return found.preset if isinstance(found, PresetSource) and found.preset.layers else None


def export_effect(
    source: Bakeable, plan: Plan, folder: Path, overwrite: Overwrite, options: Values
) -> ExportSteps:
    """Writes no sheet, so a bake of that name keeps its own files."""
    _require_live_engines(plan.settings)
    if not plan.has_live_shader:
        raise SwirlError(f"{plan.name!r} has no live shader to export: bake it instead")
    guard = Guard(folder, plan.name, plan.source.files, overwrite=overwrite, earlier={})
    exporter = exporter_for(source, plan, options)

    def steps() -> ExportSteps:
        with writing_to(guard) as output:
            yield from exporter(run.Baked(plan, {}, {}, folder), output)
        return Exported(output.files, output.warnings, output.kept)

    return steps()


def export_collection(
    collection: Collection,
    folder: Path,
    overwrite: Overwrite,
    sheets: Several[str] | None,
    options: Values,
) -> ExportSteps:
    """Gives the steps of an export. It has read all that it needs of the scene."""
    compat.expose_bundled_modules()
    if options.get("values") or options.get("image"):
        raise SwirlError("A collection exports as it is in the scene: change it there")
    given = {key: value for key, value in options.items() if key not in ("values", "image")}
    settings, scene = Settings().updated(given), bpy.context.scene
    settings = replace(settings, name=safe_stem(settings.name or collection.name))
    _require_live_engines(settings)
    if settings.ramp != OWN_RAMP or settings.loop is not None or settings.clips:
        raise SwirlError("A collection plays its own keys: leave out ramp, loop and clips")
    members = takes.require_members(collection)
    names = _names_of(members)
    for name in {*(sheets or ())}.difference(names):
        raise unknown("layer", name, names)
    frames = takes.frames_of(members, scene, settings.frame_start, settings.frame_end)
    found = takes.takes_of(members, scene, frames, takes.origin_of(collection, members, frames[0]))
    planned = []
    for name, member, take in zip(names, members, found, strict=True):
        is_sheet = bake_settings.is_sheet_layer(member.owner) if sheets is None else name in sheets
        planned.append(_planned(name, member, take, settings, is_sheet, scene))
    warnings = [warning for layer in planned for warning in layer.plan.source.warnings]
    if others := takes.others_in(collection):
        listed = ", ".join(repr(obj.name) for obj in others[:5])
        warnings.append(f"Only effects are exported, so bring these over as glTF: {listed}")
    return _steps(planned, settings, folder, overwrite, warnings)


def _require_live_engines(settings: Settings) -> None:
    if not settings.engine or Engine.UNREAL in settings.engine:
        raise SwirlError(
            "Live shaders are for godot, unity and web: give one or more as the engine"
        )


def _names_of(members: Sequence[Member]) -> list[str]:
    """Each layer is named after its object, in a way that suits every engine's files and nodes."""
    taken: dict[str, str] = {}
    for member in members:
        plain = "".join(c if c.isalnum() or c in " -" else "_" for c in member.placed.obj.name)
        name, number = plain.strip()[:24].strip() or "Layer", 1
        while (free := f"{name} {number}" if number > 1 else name).casefold().replace(
            " ", "_"
        ) in taken:
            number += 1
        taken[free.casefold().replace(" ", "_")] = free
    return list(taken.values())


def _planned(
    name: str, member: Member, take: Take, settings: Settings, is_sheet: bool, scene: Scene
) -> _Planned:
    assert settings.name
    stem = export.layer_prefix(settings.name) + name.replace(" ", "_")
    effect = effect_of(member.owner)
    assert effect
    held = float(take.frames[cues_of([(effect, take)]).hold])
    own = replace(settings, name=stem, frame_start=None, frame_end=None, scenes=())
    sampled = replace(own, frames=1, loop=False, frame_start=held, frame_end=held + 1, maps=None)
    plan = bake_plan_for(member.owner, name, scene, sampled, {})
    is_sheet = is_sheet or not plan.has_live_shader
    if is_sheet:
        # The object plays the ramps, so the sheet holds only an opening that is drawn.
        is_drawn = effect.draws_opening(plan.values)
        still = steady(effect, plan.values, plan.timeline.fps)
        timeline = replace(
            still, ramps=take.curves, scene_time_scale=plan.timeline.scene_time_scale
        )
        own = replace(own, clips=is_drawn, scenes=(Offer.PLAYER,))
        plan = make_plan(replace(plan.source, timeline=timeline), own)
    return _Planned(name, plan, _at_its_size(take, member, plan, scene), is_sheet)


def _baked(plan: Plan, folder: Path) -> Generator[float, None, run.Baked]:
    found: list[run.Baked] = []

    def keep(baked: run.Baked, _: Output) -> Generator[float, None, None]:
        found.append(baked)
        yield 1.0

    yield from run.bake_steps(plan, Guard(folder, plan.name), choose_backend, keep)
    baked = found[0]
    maps = {key: folder / sheet.file(plan.name) for key, sheet in baked.plan.maps.items()}
    return replace(baked, maps=maps)


def _steps(
    planned: Sequence[_Planned],
    settings: Settings,
    folder: Path,
    overwrite: Overwrite,
    warnings: list[str],
) -> ExportSteps:
    assert settings.name
    inputs = [file for layer in planned for file in layer.plan.source.files]
    guard = Guard(folder, settings.name, inputs, overwrite=overwrite, earlier={})
    credit = joined_credits(layer.plan.credit for layer in planned)
    total, sources = len(planned) + len(settings.engine), []
    with tempfile.TemporaryDirectory() as sheets, writing_to(guard) as output:
        for done, (name, plan, take, is_sheet) in enumerate(planned):
            yield done / total
            if is_sheet:
                with closing(_baked(plan, Path(sheets))) as baking:
                    baked = yield from run.scaled(baking, 1 / total, done / total)
                shader = objects.player_among(baked.plan, players.players_of(baked))
                assert shader
                sources.append(layers.Source(name, baked.plan, shader, take))
            else:
                sources.append(layers.Source(name, plan, live(plan), take))
        item = objects.object_of(sources)
        for done, engine in enumerate(settings.engine, len(planned)):
            steps = export.export_layers(engine, item, settings, credit, output)
            yield from (done / total for _ in steps)
    return Exported(output.files, [*dict.fromkeys([*warnings, *output.warnings])], output.kept)


def run_export(steps: ExportSteps) -> list[Path]:
    try:
        while True:
            next(steps)
    except StopIteration as end:
        result: Exported = end.value
    for message in result.warnings:
        warn(message, stacklevel=3)
    return result.files
