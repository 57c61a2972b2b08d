"""What would make a render or a bake differ from what was set up."""

import bpy
from bpy.types import Scene

from ..scene import checks, sync
from ..scene.component import Problem
from ..viewport.caches import CACHES

__all__ = ["Problem", "check_scene"]


def check_scene(scene: Scene | None = None) -> list[Problem]:
    """Lists the scene's problems. Each has a `message`, and may have a `fix` to call."""
    sync.touch_all_but_slow()
    sync.run(bpy.context.scene)
    bpy.context.view_layer.update()
    return [*checks.problems_of(scene or bpy.context.scene), *viewport_problems()]


def viewport_problems() -> list[Problem]:
    return [Problem(message) for message in dict.fromkeys(CACHES.failures.values())]
