"""What would make a render or a bake differ from what was set up."""

from functools import partial

import bpy
from bpy.types import Scene

from ..activity import ACTIVITY
from ..errors import SwirlError
from ..scene import checks, sync
from ..scene.component import Problem
from ..viewport.caches import CACHES

__all__ = ["Problem", "check_scene"]


def check_scene(scene: Scene | None = None, *, for_farm: bool = True) -> list[Problem]:
    """Lists the scene's problems. Each has a `message`, and may have a `fix` to call.

    `for_farm` includes cached frames that are missing or stale, which a render with the add-on
    would draw by itself.
    """
    scene = scene or bpy.context.scene
    sync.touch_all_but_slow()
    sync.run(bpy.context.scene)
    bpy.context.view_layer.update()
    if ACTIVITY.has_own_shaders and bpy.app.background:
        from ..cache import trial

        trial.wait_for_all()
    found = [*checks.problems_of(scene), *viewport_problems()]
    if for_farm and ACTIVITY.has_own_shaders:
        said = {problem.message for problem in found}
        found += (problem for problem in _frame_problems(scene) if problem.message not in said)
    return found


def _frame_problems(scene: Scene) -> list[Problem]:
    from ..cache.files import State
    from ..scene.frame_cache import filling
    from .frame_cache import cache_frames

    try:
        gaps = list(filling.gaps(filling.owners_in(scene), scene))
    except SwirlError as error:
        return [Problem(str(error))]
    fix, mended = partial(cache_frames, scene), (State.MISSING, State.STALE)
    return [
        Problem(message, "Cache All Frames", fix) if state in mended else Problem(message)
        for state, message in gaps
    ]


def viewport_problems() -> list[Problem]:
    return [Problem(message) for message in dict.fromkeys(CACHES.failures.values())]
