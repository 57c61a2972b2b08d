"""Runs long work: modal from the interface, blocking from a script. None of it is saved."""

import math
import time
from collections.abc import Generator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import bpy
from bpy.types import Context, Event, Timer

from ..errors import SwirlError
from ..model.parameters import Value
from ..viewport.handlers import all_areas

_SLICE_SECONDS = 0.04
_SECONDS_PER_REDRAW = 0.2  # a redraw can take longer than a slice


class Task(NamedTuple):
    label: str
    steps: Generator[float, None, Value]  # yields the fraction done
    uses_the_scene: bool = False  # If so, the user must leave the scene alone while it runs.


class Job:
    """Runs tasks one after another, a slice of time at a go."""

    def __init__(self, tasks: Sequence[Task]) -> None:
        self._tasks, self._fraction = tasks, 0.0
        self.results: list[Value] = []
        self.uses_the_scene = any(task.uses_the_scene for task in tasks)

    @property
    def is_done(self) -> bool:
        return len(self.results) == len(self._tasks)

    @property
    def fraction(self) -> float:
        return (len(self.results) + self._fraction) / len(self._tasks)

    @property
    def label(self) -> str:
        task = self._tasks[min(len(self.results), len(self._tasks) - 1)]
        return f"{task.label}: {self.fraction:.0%}"

    def work(self, seconds: float) -> None:
        until = time.perf_counter() + seconds
        while not self.is_done and time.perf_counter() < until:
            try:
                self._fraction = next(self._tasks[len(self.results)].steps)
            except StopIteration as done:
                self._fraction = 0.0
                self.results.append(done.value)

    def close(self) -> None:
        """Leaves the files of each unfinished task as they were."""
        for task in self._tasks:
            task.steps.close()


@dataclass
class _Running:
    job: Job | None = None
    timer: Timer | None = None


running = _Running()


def stop() -> None:
    """Ends the modal job, if there is one."""
    job, manager = running.job, bpy.context.window_manager
    if job:
        manager.event_timer_remove(running.timer)
        running.job = running.timer = None
        job.close()
        _show_progress()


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


class JobOperator(bpy.types.Operator):
    bl_options = {"REGISTER"}
    canceled: str  # This is reported if the user cancels.

    def tasks(self, context: Context) -> list[Task]:
        raise NotImplementedError

    def finished(self, results: list[Value]) -> None:
        raise NotImplementedError

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("A bake or a playblast is running: wait for it, or press Esc")
        return running.job is None

    def execute(self, context: Context) -> set[str]:
        try:
            self._job = Job(self.tasks(context))
        except SwirlError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        if bpy.app.background or not self.options.is_invoke:
            return self._work(math.inf)
        running.job, self._shown_at = self._job, time.monotonic()
        running.timer = context.window_manager.event_timer_add(0.001, window=context.window)
        context.window_manager.modal_handler_add(self)
        _show_progress()
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> set[str]:
        if running.job is not self._job:
            return {"CANCELLED"}
        if event.type == "ESC" and event.value == "PRESS":
            self.cancel(context)
            self.report({"WARNING"}, self.canceled)
            return {"CANCELLED"}
        if event.type == "TIMER":
            return self._work(_SLICE_SECONDS)
        return {"RUNNING_MODAL" if self._job.uses_the_scene else "PASS_THROUGH"}

    def cancel(self, context: Context) -> None:
        """Stops this operator's job. Blender calls this too, when it loads a file or closes the
        window."""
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
        if not goes_on:
            self.finished(job.results)
            return {"FINISHED"}
        if time.monotonic() > self._shown_at + _SECONDS_PER_REDRAW:
            _show_progress()
            self._shown_at = time.monotonic()
        return {"PASS_THROUGH"}
