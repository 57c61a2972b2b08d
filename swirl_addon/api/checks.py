"""What would make a render or a bake differ from what was set up."""

import bpy
from bpy.types import Scene

from ..scene.checks.problem import Problem
from ..scene.refresh import refresh_all
from ..viewport.caches import CACHES

__all__ = ["Problem", "check_scene"]


def check_scene(scene: Scene | None = None) -> list[Problem]:
    """Empty when all is well. A problem has a `message` and maybe a `fix` to call."""
    refresh_all(bpy.context.scene)
    bpy.context.view_layer.update()
    return current_problems(scene or bpy.context.scene)


def current_problems(scene: Scene) -> list[Problem]:
    from ..scene.checks import problems_of  # here, to keep enabling the add-on quick

    return [*problems_of(scene), *map(Problem, dict.fromkeys(CACHES.failures.values()))]
