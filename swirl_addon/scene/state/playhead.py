"""Moves a scene's playhead, and puts it back."""

from collections.abc import Iterator
from contextlib import contextmanager

from bpy.types import Scene


def go_to(scene: Scene, frame: float) -> None:
    scene.frame_set(int(frame // 1), subframe=frame % 1)


@contextmanager
def kept(scene: Scene) -> Iterator[None]:
    """Puts the scene's frame back afterwards, and its camera too, which a marker may switch on the
    way."""
    frame, subframe, camera = scene.frame_current, scene.frame_subframe, scene.camera
    try:
        yield
    finally:
        scene.frame_set(frame, subframe=subframe)
        scene.camera = camera
