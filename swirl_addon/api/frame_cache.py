"""The frames that renders play in place of a user's shader.

A render draws those that it needs by itself. These functions draw them ahead, as for a farm.
"""

from collections.abc import Callable, Generator
from contextlib import closing

import bpy
from bpy.types import Image, Scene

from ..cache import files
from ..compiler.capacity import needs_layers
from ..errors import SwirlError
from ..model.parameters import Param, ParamType, check
from ..scene import own_shaders, sync
from ..scene.frame_cache import filling, storage
from ..scene.frame_cache.pictures import Pictures
from ..scene.state import owner
from ..scene.state.substitutes import FRAMES_KEY
from .effects import EffectLike, owner_from, set_values

__all__ = ["bake_to_texture", "cache_frames", "free_texture", "missing_frames"]
_FRAME = Param("frame", limits=(0, 1e6), type=ParamType.INT)
Steps = Generator[float, None, int]


def _numbers(scene: Scene, first: int | None, last: int | None) -> range:
    if first is None and last is None:
        return filling.frames_rendered(scene)
    start = scene.frame_start if first is None else int(check(_FRAME, first))
    end = scene.frame_end if last is None else int(check(_FRAME, last))
    if end < start:
        raise SwirlError(f"The end frame ({end}) must not come before the start frame ({start})")
    return range(start, end + 1)


def _run(steps: Steps, progress: Callable[[float], object] | None = None) -> int:
    with closing(steps):
        while True:
            try:
                fraction = next(steps)
            except StopIteration as done:
                return int(done.value)
            if progress:
                progress(fraction)


def cache_frames(
    scene: Scene | None = None,
    *,
    frame_start: int | None = None,
    frame_end: int | None = None,
    progress: Callable[[float], object] | None = None,
) -> int:
    """Draws every frame that the scene's caches lack, and gives how many that was. `progress` is
    called with the fraction done."""
    scene = scene or bpy.context.scene
    numbers = _numbers(scene, frame_start, frame_end)
    sync.update_all()
    return _run(filling.fill(filling.owners_in(scene), scene, numbers), progress)


def missing_frames(scene: Scene | None = None) -> list[str]:
    """Says which cached frames are missing or stale, so that a farm could not render the scene."""
    scene = scene or bpy.context.scene
    sync.update_all()
    return [message for _, message in filling.gaps(filling.owners_in(scene), scene)]


def steps_for(effect: EffectLike, first: int | None, last: int | None, size: int | None) -> Steps:
    """Has the effect render as frames, and gives the steps that draw them."""
    scene, table = bpy.context.scene, owner.require_effect(found := owner_from(effect))
    if not table.custom:
        raise SwirlError(f"{table.label} renders as it is: only your own shaders are cached")
    if table.is_filter and not needs_layers(table, table.chosen(owner.read(found, table)[0])):
        raise SwirlError(f"{table.label} reads the frame, so it cannot be drawn ahead")
    numbers = _numbers(scene, first, last)
    if size is not None and table.passes:
        aspect = Pictures(found, scene).size(None).aspect
        set_values(found, resolution=round(check(table.param("frame_size"), size) / max(aspect, 1)))
    elif size is not None:
        set_values(found, frame_size=size)
    own_shaders.free_sheet(found)
    if not FRAMES_KEY.on(found):
        set_values(found, render_as="frames")
    return filling.fill([found], scene, numbers)


def bake_to_texture(
    effect: EffectLike = None,
    *,
    frame_start: int | None = None,
    frame_end: int | None = None,
    size: int | None = None,
) -> Image:
    """Has one shader render as frames even if nodes can hold it, draws them now, and gives their
    image sequence. `size` fixes a frame's longer side."""
    _run(steps_for(effect, frame_start, frame_end, size))
    image: Image = owner_from(effect)[FRAMES_KEY]
    return image


def free_texture(effect: EffectLike = None) -> None:
    """Deletes a shader's cached frames or its stored sheet. If it was told to render as frames, it
    goes back to its default."""
    table = owner.require_effect(found := owner_from(effect), editable=True)
    if not table.custom:
        raise SwirlError(f"{table.label} is built in, and has no cached frames")
    if image := FRAMES_KEY.on(found):
        files.delete(storage.folder_of(image))
        storage.refresh(image, bpy.context.scene.frame_current)
    own_shaders.free_sheet(found)
    if owner.read(found, table)[0]["render_as"] == "frames":
        set_values(found, render_as=table.defaults["render_as"])
