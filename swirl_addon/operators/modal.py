"""Runs bakes: modal from the interface, blocking from a script. None of it is saved."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import bpy
from bpy.props import StringProperty
from bpy.types import Context, Event, Timer

from ..errors import SwirlError
from ..flipbook.result import BakeResult, Steps
from ..scene.sets import flipbook_plane
from ..viewport.handlers import all_areas


class Bake(NamedTuple):
    name: str
    owner_id: int  # its session_uid
    steps: Steps


class Job:
    """Runs bakes one after another, a slice of time at a go."""

    def __init__(self, bakes: Sequence[Bake]) -> None:
        self._bakes, self._fraction = bakes, 0.0
        self.results: list[BakeResult] = []

    @property
    def is_done(self) -> bool:
        return len(self.results) == len(self._bakes)

    @property
    def fraction(self) -> float:
        return (len(self.results) + self._fraction) / len(self._bakes)

    @property
    def label(self) -> str:
        bake = self._bakes[min(len(self.results), len(self._bakes) - 1)]
        return f"Baking {bake.name}: {self.fraction:.0%}"

    def work(self, seconds: float) -> None:
        until = time.perf_counter() + seconds
        while not self.is_done and time.perf_counter() < until:
            bake = self._bakes[len(self.results)]
            try:
                self._fraction = next(bake.steps)
            except StopIteration as done:
                self._fraction, last_results[bake.owner_id] = 0.0, done.value
                self.results.append(done.value)

    def close(self) -> None:
        """Leaves the files of each unfinished bake as they were."""
        for bake in self._bakes:
            bake.steps.close()


# For the panel, by the owner's session_uid.
last_results: dict[int, BakeResult] = {}


_SLICE_SECONDS = 0.04
# A redraw can take longer than a slice, so it comes only after this many.
_SLICES_PER_REDRAW = 5


@dataclass
class _Running:
    job: Job | None = None
    timer: Timer | None = None


running = _Running()


def stop() -> None:
    """Ends the modal bake, if there is one."""
    job, manager = running.job, bpy.context.window_manager
    if job:
        manager.event_timer_remove(running.timer)
        running.job = running.timer = None
        job.close()
        _show_progress()


def forget() -> None:
    stop()
    last_results.clear()


def _draw_status(header: bpy.types.Header, context: Context) -> None:
    if running.job:
        bar = header.layout.row()
        bar.ui_units_x = 16
        bar.progress(factor=running.job.fraction, text=running.job.label)
        header.layout.label(text="Press Esc to cancel")


def _show_progress() -> None:
    if workspace := bpy.context.workspace:
        workspace.status_text_set(_draw_status if running.job else None)
    for area in all_areas():
        for region in area.regions:
            if region.type == {"VIEW_3D": "UI", "PROPERTIES": "WINDOW"}.get(area.type):
                region.tag_redraw()


def folder_property() -> object:
    return StringProperty(subtype="DIR_PATH", options={"SKIP_SAVE", "PATH_SUPPORTS_BLEND_RELATIVE"})


class BakeOperator(bpy.types.Operator):
    """A subclass declares `directory`, since Blender does not inherit properties from here."""

    bl_options = {"REGISTER"}

    def lacks_folder(self, context: Context) -> bool:
        raise NotImplementedError

    def bakes(self, context: Context) -> list[Bake]:
        raise NotImplementedError

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("A bake is running: wait for it, or press Esc")
        return running.job is None

    def invoke(self, context: Context, event: Event) -> set[str]:
        if self.properties.directory or not self.lacks_folder(context):
            return self.execute(context)
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def execute(self, context: Context) -> set[str]:
        try:
            self._job = Job(self.bakes(context))
        except SwirlError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        if bpy.app.background or not self.options.is_invoke:
            return self._work(math.inf)
        running.job, self._slices = self._job, 0
        running.timer = context.window_manager.event_timer_add(0.001, window=context.window)
        context.window_manager.modal_handler_add(self)
        _show_progress()
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> set[str]:
        if running.job is not self._job:
            return {"CANCELLED"}
        if event.type == "ESC" and event.value == "PRESS":
            self.cancel(context)
            self.report({"WARNING"}, "Bake canceled: unfinished flipbooks keep their old files")
            return {"CANCELLED"}
        return self._work(_SLICE_SECONDS) if event.type == "TIMER" else {"PASS_THROUGH"}

    def cancel(self, context: Context) -> None:
        """Blender calls this too, when it loads a file or closes the window."""
        if running.job and running.job is getattr(self, "_job", None):
            stop()

    def _work(self, seconds: float) -> set[str]:
        job, goes_on = self._job, False
        try:
            job.work(seconds)
            goes_on = not job.is_done
        except SwirlError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        finally:
            if not goes_on:
                job.close()
                stop()
        if goes_on:
            self._slices += 1
            if self._slices % _SLICES_PER_REDRAW == 0:
                _show_progress()
            return {"PASS_THROUGH"}
        for result in job.results:
            flipbook_plane.refresh(result.files[-1])
            self.report({"INFO"}, f"Baked {result.summary}")
        for warning in dict.fromkeys(text for result in job.results for text in result.warnings):
            self.report({"WARNING"}, warning)
        return {"FINISHED"}
