"""A movie, or a numbered sequence of images. Only the frame being drawn is ever in memory."""

import math
from collections.abc import Generator
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path

import bpy
import numpy as np

from ...errors import EmptyBake, SwirlError
from ...model.effect import Effect
from ...model.parameters import Value
from ...model.textures import Pixels, Reading, TextureKind, resized
from ...model.timeline import steady
from ...render.backend import Backend
from ...scene.animation import clock
from ...scene.state import image_files
from ...scene.state.image_files import Footage
from ..frames_effect import frames_effect
from ..framing import Box, lit_box
from ..maps.base import MapType
from ..plan import BLOOM_MARGIN, BakeSource, Frames, Plan, make_plan, resolved
from ..settings import Settings
from ..timing import first_given, overlap_of
from .base import (
    FOOTAGE,
    MOVIES,
    Request,
    Source,
    refuse_changes,
    refuse_effect_options,
    with_origin,
)

_WHOLE: Box = (0.0, 0.0, 1.0, 1.0)
_PROBED_SIDE = 192
_FAINTEST = 0.004  # The black of a compressed movie has noise up to about this much light.
_TEXELS_PER_PIXEL = 3  # Blender shrinks footage in sRGB, so the last of it is done in linear light.


class FootageSource(Source):
    def __init__(self, file: Path) -> None:
        self._file, self._is_movie = file, file.suffix.lower() in MOVIES

    @property
    def name(self) -> str:
        stem = self._file.stem
        return stem if self._is_movie else stem.rstrip("0123456789").rstrip("._- ") or "footage"

    @property
    def effect(self) -> Effect:
        return frames_effect()

    def plan(self, request: Request) -> Plan:
        refuse_changes(request, "Footage has no parameters, and takes no image")
        if request.settings.has_view:
            raise SwirlError("Footage has one view: leave view and directions out")
        refuse_effect_options(request.settings, "Footage has no effect")
        files = self._files()
        footage, fps = self._opened(files[0])
        frames = range(footage.reading.first, footage.reading.first + footage.reading.frames)
        settings = _timed(request, frames)
        source = BakeSource(
            self.name,
            steady(self.effect, self.effect.defaults, fps),
            files=files,
            has_frames=True,
            has_whole_frames=True,
            open_frames=partial(_open_footage, footage),
            why_empty="the footage is black or transparent in these frames",
        )
        # The sidecar keeps the range that was asked for, so that it bakes the same again.
        plan = make_plan(source, _shortened(settings))
        plan = replace(plan, settings=replace(plan.settings, frame_end=settings.frame_end))
        return with_origin(plan, FOOTAGE, self._file.name, self._file)

    def _files(self) -> list[Path]:
        if not self._file.is_file():
            raise SwirlError(f"The footage {self._file} does not exist")
        if self._is_movie:
            return [self._file]
        numbered = image_files.numbered_like(self._file)
        if len(numbered) < 2:
            raise SwirlError(f"{self._file} is one image: give a movie, or a numbered sequence")
        return [numbered[number] for number in sorted(numbered)]

    def _opened(self, file: Path) -> tuple[Footage, float]:
        """Gives the footage, in the file's own frame numbers, and its frames a second."""
        image = image_files.load(file, TextureKind.IMAGE, sequence=not self._is_movie)
        with image_files.temporary(image):
            if problem := image_files.problem_with(image):
                raise SwirlError(problem)
            frames = image_files.frames_of(image)
            if len(frames) < 2:
                raise SwirlError(f"{file} has one frame: give a movie, or a numbered sequence")
            orientation = image_files.orientation_of(image)
            reading = Reading(orientation, frames.start, frames.start, len(frames))
            footage = Footage.of(image, reading, _PROBED_SIDE)
        if not self._is_movie:
            return footage, clock.fps_of(bpy.context.scene)
        clip = bpy.data.movieclips.load(str(file))
        try:
            return footage, clip.fps
        finally:
            bpy.data.movieclips.remove(clip)


def _timed(request: Request, frames: range) -> Settings:
    """Gives the settings with their range, which by default is all of the footage."""
    asked = request.settings
    start, end = first_given(asked.frame_start, frames[0]), first_given(asked.frame_end, frames[-1])
    for key, frame in {"frame_start": start, "frame_end": end}.items():
        if not frames[0] <= frame <= frames[-1]:
            raise SwirlError(
                f"The footage has frames {frames[0]} to {frames[-1]}, so {key} cannot be {frame:g}"
            )
    if request.options.get("frames") is None:  # More cells than frames would only repeat some.
        shown = (end - start + 1) * (0.8 if asked.blend_loop else 1)
        asked = replace(asked, frames=min(asked.frames, max(int(shown), 1)))
    settings = resolved(asked, frames_effect(), False)
    loop = first_given(settings.loop, settings.blend_loop)
    return replace(settings, frame_start=start, frame_end=end, loop=loop)


def _shortened(settings: Settings) -> Settings:
    """Ends a loop early enough for the frames that are faded into its start to be in the range."""
    start, end = settings.frame_start or 0, settings.frame_end or 0
    if not settings.blend_loop or end <= start:
        return settings
    length = (end - start + 1) * settings.frames / (settings.frames + overlap_of(settings))
    return replace(settings, frame_end=start + max(math.floor(length + 1e-6) - 1, 1))


def _open_footage(
    footage: Footage, plan: Plan, _: Backend, __: ExitStack
) -> Generator[float, None, tuple[Plan, Frames]]:
    box = _WHOLE
    if plan.settings.tight:
        brightest: Value = 0
        for index in range(count := plan.settings.frames + plan.overlap):
            picture = footage(plan.moment(index))
            is_opaque = picture[..., 3].min() > 0.999
            brightest = np.maximum(brightest, picture[..., :3] if is_opaque else picture)
            yield index / count
        if not (lit := lit_box(brightest, _FAINTEST)):
            raise EmptyBake(plan.name, plan.source.why_empty)
        box = lit
    return plan, _Cells(footage, plan, box)


class _Cells:
    """Fits that box of each frame into the cell, and keeps its shape."""

    def __init__(self, footage: Footage, plan: Plan, box: Box) -> None:
        self._plan, self._box = plan, box
        share = min(box[2] - box[0], box[3] - box[1])
        side = _TEXELS_PER_PIXEL * max(plan.inner_size) / share
        self._footage = replace(footage, side=int(min(side, image_files.LARGEST_SIDE)))

    def color(self, _: int, index: float) -> Pixels:
        plan, settings = self._plan, self._plan.settings
        moments = [plan.moment(index)]
        if blurred := math.floor(settings.shutter * plan.step / 2):
            moments = [moments[0] + frame for frame in range(-blurred, blurred + 1)]
        total = sum(self._fitted(self._footage(moment)) for moment in moments)
        return np.asarray(total / len(moments), np.float32)

    def _fitted(self, picture: Pixels) -> Pixels:
        plan, size = self._plan, np.array(self._plan.inner_size)
        left, bottom, right, top = np.round(np.multiply(self._box, picture.shape[1::-1] * 2))
        picture = picture[int(bottom) : int(top), int(left) : int(right)]
        if plan.settings.alpha_from_brightness:
            # The color stays as it is, so that over black it looks as the footage does.
            np.minimum(picture[..., 3], picture[..., :3].max(axis=2), out=picture[..., 3])
        room = size / (BLOOM_MARGIN if plan.bloom else 1.0)
        shape = np.array(picture.shape[1::-1])
        width, height = np.maximum(np.round(shape * min(room / shape)), 1).astype(int).tolist()
        x, y = (size - (width, height)) // 2
        cell = np.zeros((*size[::-1], 4), np.float32)
        cell[y : y + height, x : x + width] = resized(picture, (width, height))
        return cell

    def data(self, kind: MapType, direction: int, index: int) -> Pixels:
        return kind.from_picture(self.color(direction, index), self._plan)
