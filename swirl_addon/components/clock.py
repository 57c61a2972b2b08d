"""Time: the scene's time scale, and each effect's own clock and phases."""

from collections.abc import Iterable, Iterator

from bpy.types import Scene

from ..scene.animation import clock, fcurves
from ..scene.animation.clock import SCENE_TIME_SCALE
from ..scene.animation.drivers import driver_of
from ..scene.component import Look, LookComponent, Order, Problem, SceneComponent
from ..scene.state.contents import effects_in
from ..scene.state.owner import PREFIX, declare_param, is_editable, path_of


class SceneTime(SceneComponent):
    """The time scale comes with a scene's first effect and, if untouched, leaves with its last."""

    name = "scene_time"
    order = Order.SCENE_TIME
    keys = (SCENE_TIME_SCALE,)

    def is_wanted(self, scene: Scene) -> bool:
        return bool(effects_in(scene)) or _is_changed(scene)

    def signature(self, scene: Scene) -> object:
        curve = clock.scale_curve(scene)
        # Repeating keys are integrated over the frame range, and an effect follows the keys of the
        # first scene that shows it.
        frames, shown = (scene.frame_start, scene.frame_end), curve and effects_in(scene)
        return SCENE_TIME_SCALE in scene, curve and fcurves.fingerprint(curve), frames, shown

    def sources(self, scene: Scene) -> Iterable[Scene]:
        return [scene] if clock.scale_curve(scene) else []

    def build(self, scene: Scene) -> None:
        if SCENE_TIME_SCALE not in scene:
            declare_param(scene, clock.SCENE_SCALE)
            scene.update_tag()

    def mute(self, scene: Scene) -> None:
        scene.pop(SCENE_TIME_SCALE, None)


def _is_changed(scene: Scene) -> bool:
    is_animated = clock.scale_curve(scene) or SCENE_TIME_SCALE in fcurves.indirectly_animated(scene)
    return bool(is_animated) or clock.scene_time_scale(scene) != 1


class Clock(LookComponent):
    name = "clock"
    order = Order.TIME
    keys = (clock.TIME, clock.ORIGIN)

    def signature(self, look: Look) -> object:
        owner, rates = look.owner, look.effect.rates
        last = f"{PREFIX}{rates[-1].key}_phase" if rates else clock.ORIGIN
        has_drivers = all(driver_of(owner, path_of(key)) for key in (clock.TIME, last))
        return look.effect.digest, has_drivers, clock.keys_behind(owner, look.effect, look.scene)

    def sources(self, look: Look) -> Iterable[str]:
        return [SceneTime.name]

    def build(self, look: Look) -> None:
        clock.write_drivers(look.owner, look.effect, look.scene)

    def problems(self, look: Look, scene: Scene) -> Iterator[Problem]:
        owner, name = look.owner, repr(look.owner.name)
        home = clock.home_of(owner, scene)
        here, there = (c and fcurves.fingerprint(c) for c in map(clock.scale_curve, (scene, home)))
        if here != there or (here and not is_editable(owner)):
            whose = f"the scene {home.name!r}" if is_editable(owner) else "its own file"
            yield Problem(
                f"{name} follows the Time Scale keys of {whose}: give this scene its own copy"
            )
