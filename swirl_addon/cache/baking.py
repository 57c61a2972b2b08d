"""A user's shader in a flipbook. Its passes are drawn in the child process, and the bake then shows
them as any other image."""

from dataclasses import dataclass, replace

import numpy as np

from ..errors import SwirlError
from ..flipbook.plan import DrawPasses, Plan
from ..model.effect import Uniforms
from ..model.textures import Pixels, Reading
from ..model.timeline import FIRST_FRAME
from . import trial, worker
from .picture import ImageSource, history_of, picture_of

_EVERY_FRAME = Reading(frames=1_000_000)


@dataclass(frozen=True)
class _Still:
    file: str

    def __call__(self, frame: float) -> Pixels:
        pixels: Pixels = np.load(self.file)
        return pixels


class BakedPictures:
    """Gives the picture for each moment of one bake."""

    def __init__(self, plan: Plan) -> None:
        self._plan, self._images = plan, {}
        for key, pixels in plan.source.images.items():
            if footage := plan.source.footage.get(key):
                self._images[key] = ImageSource(footage, repr(footage), _EVERY_FRAME)
            else:
                file = str(worker.shared(pixels))
                self._images[key] = ImageSource(_Still(file), file)
        frames = np.arange(FIRST_FRAME, max(plan.moments) + 2).tolist()
        self._history = history_of(plan.timeline, frames, bool(plan.source.footage))

    def __call__(self, uniforms: Uniforms, frame: float) -> Pixels:
        plan = self._plan
        width, height = plan.inner_size
        if chosen := plan.effect.passes and int(plan.values["resolution"]):
            width, height = max(round(chosen * width / height), 1), chosen
        picture = picture_of(plan.effect, plan.values, uniforms, (width, height))
        return worker.pixels_of(
            replace(picture, frame=frame, images=self._images, history=self._history)
        )


def open_shader(plan: Plan, backend_name: str) -> DrawPasses | None:
    """Tries the shader before a bake gives it to the driver, and gives what draws its passes."""
    if backend_name == "gpu":
        trial.require_passed(plan.effect)
    elif plan.effect.passes:
        raise SwirlError(f"{plan.effect.label} has passes, which only the gpu backend can bake")
    return BakedPictures(plan) if plan.effect.passes else None
