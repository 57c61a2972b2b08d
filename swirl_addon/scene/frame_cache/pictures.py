"""Reads from an effect's owner all that its cached frames are drawn from.

It changes no data and moves no playhead, so a render's own thread may use it.
"""

import zlib
from dataclasses import replace
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
from bpy.types import Depsgraph, Image, Scene

from ... import compat
from ...cache import worker
from ...cache.picture import History, ImageSource, Picture, history_of, picture_of
from ...errors import SwirlError
from ...flipbook.encode import write_image
from ...model.parameters import OPENED, RADIUS_RAMP, STRENGTH_RAMP
from ...model.textures import Reading
from ...model.timeline import FIRST_FRAME, State, Timeline
from ...render.backend import to_bytes
from ..animation import clock, fcurves
from ..animation.timelines import keyed_state
from ..state import color, image_files, images
from ..state.image_files import Footage
from ..state.owner import Owner, read, require_effect
from .sizes import FrameSize, size_for

_FROM_THE_OWNER = (STRENGTH_RAMP, RADIUS_RAMP, OPENED, "reach")


@lru_cache(maxsize=64)
def _checksum(file: Path, size: int, modified: float) -> int:
    """It goes by the content, since copying a file to a farm changes its date."""
    with file.open("rb") as stream:
        return zlib.crc32(stream.read(1 << 24), size & 0xFFFFFFFF)


def _as_a_file(image: Image) -> tuple[Path, int]:
    """Gives a file that the child process can read the image from, and its checksum."""
    file = image_files.file_of(image)
    if image.is_dirty or image.source == "GENERATED":
        pixels = np.empty((*image.size[:][::-1], image.channels), np.float32)
        image.pixels.foreach_get(pixels.ravel())
        checksum = zlib.crc32(pixels.data)
        file = worker.folder() / f"image_{checksum}.{'exr' if image.is_float else 'png'}"
        if not file.exists():
            compat.expose_bundled_modules()
            write_image(file, pixels[::-1] if image.is_float else to_bytes(pixels[::-1]))
        return file, checksum
    if image.packed_file:
        checksum = zlib.crc32(content := image.packed_file.data)
        if not (file := worker.folder() / f"image_{checksum}{file.suffix or '.exr'}").exists():
            file.write_bytes(content)
        return file, checksum
    status = file.stat()
    return file, _checksum(file, status.st_size, status.st_mtime)


def _source_of(image: Image, reading: Reading) -> ImageSource:
    try:
        file, checksum = _as_a_file(image)
    except OSError as error:
        raise SwirlError(f"The image {image.name!r} cannot be read: {error.strerror}") from None
    footage = Footage.of(image, reading, image_files.LARGEST_SIDE)
    footage = replace(footage, file=file, source=image.source if reading.frames else "FILE")
    return ImageSource(footage, f"{checksum} {footage.space} {footage.alpha_mode}", reading)


class Pictures:
    """The pictures of one effect in one scene."""

    def __init__(self, owner: Owner, scene: Scene) -> None:
        self._owner, self._scene, self.effect = owner, scene, require_effect(owner)
        self._to_rec709 = color.to_rec709()
        self._timeline = Timeline(
            self.effect,
            clock.fps_of(scene),
            self._state,
            clock.integrals(owner, self.effect, scene),
            clock.scene_time_scale(scene),
        )

    def _state(self, frame: float) -> State:
        values, derived = keyed_state(self._owner, self.effect, frame)
        kept = {key: derived[key] for key in _FROM_THE_OWNER if key in derived}
        return color.converted(self.effect, values, self._to_rec709), kept

    @cached_property
    def _images(self) -> dict[str, ImageSource]:
        shown, found = images.shown(self._owner), {}
        for key, image in images.chosen(self._owner, self.effect).items():
            found[key] = _source_of(image, shown[key].reading if key in shown else Reading())
        return found

    @cached_property
    def _history(self) -> History | None:
        curves = [*fcurves.played(self._owner).values(), *fcurves.played(self._scene).values()]
        frames = fcurves.sample_frames(curves, FIRST_FRAME).tolist()
        has_movie = any(each.reading.frames for each in self._images.values())
        return history_of(self._timeline, frames, has_movie)

    def size(self, depsgraph: Depsgraph | None) -> FrameSize:
        values, _ = read(self._owner, self.effect)
        return size_for(self._owner, self.effect, values, self._scene, depsgraph)

    def moment(self, number: int) -> tuple[float, int]:
        """Gives the frame that the scene is evaluated at, and the number of the file that is read.

        With Time Stretching, EEVEE reads the file of the stretched frame, whereas Cycles and the
        compositor read that of the frame that is rendered.
        """
        output = self._scene.render
        frame = number * output.frame_map_old / output.frame_map_new
        if output.engine != "CYCLES" and not self.effect.on_screen:
            return int(frame), int(frame)
        return frame, number

    def on(self, number: int, size: FrameSize) -> Picture:
        frame, number = self.moment(number)
        values, _ = self._state(frame)
        uniforms = self._timeline.uniforms(frame, values["loop_length"] if values["loop"] else None)
        uniforms = {**uniforms, "aspect": (size.aspect,)}
        picture = picture_of(self.effect, values, uniforms, size.pixels, self.effect.is_filter)
        primaries = color.primaries()
        rows = () if primaries is color.REC709 else tuple(map(tuple, primaries.round(5).tolist()))
        return replace(
            picture,
            frame=frame,
            number=number,
            images=self._images,
            history=self._history,
            primaries=rows,
        )
