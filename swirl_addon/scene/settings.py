"""Settings of the user's scene that an effect cannot render right without.

Each is changed only as far as needed, and the user is told once. It is put back when no effect
needs it any more, unless the user has changed it since.
"""

from typing import ClassVar

from bpy.types import Scene
from idprop.types import IDPropertyGroup

from ..activity import ACTIVITY
from ..model.parameters import Value
from .component import Order, SceneComponent
from .state.schema import Key

# By a setting's path, this holds the value that the user had, as `was`, and ours, as `set`.
CHANGED_KEY = Key("changed_settings", IDPropertyGroup)


class SettingComponent(SceneComponent):
    order = Order.SETTINGS
    path: ClassVar[str]  # This is the setting's path from the scene.

    def needed(self, scene: Scene, users_value: Value) -> Value:
        """Gives the value that the scene's effects need, or None if the user's will do."""
        raise NotImplementedError

    def notice(self, value: Value) -> str:
        """Tells the user what was changed, and why."""
        raise NotImplementedError

    def _record(self, scene: Scene) -> Value:
        return scene.get(CHANGED_KEY, {}).get(self.path)

    def _users_value(self, scene: Scene) -> Value:
        now, record = scene.path_resolve(self.path), self._record(scene)
        return type(now)(record["was"]) if record and record["set"] == now else now

    def _put(self, scene: Scene, value: Value) -> None:
        holder, _, name = self.path.rpartition(".")
        if scene.path_resolve(self.path) != value:
            setattr(scene.path_resolve(holder) if holder else scene, name, value)

    def is_wanted(self, scene: Scene) -> bool:
        return self.needed(scene, self._users_value(scene)) is not None

    def signature(self, scene: Scene) -> object:
        """Gives the value that is needed. It leaves out the present value, so that a change by the
        user stands."""
        return self.needed(scene, self._users_value(scene))

    def build(self, scene: Scene) -> None:
        was = self._users_value(scene)
        value = self.needed(scene, was)
        if value != was and not self._record(scene):
            ACTIVITY.tell(self.notice(value))
        if CHANGED_KEY not in scene:
            scene[CHANGED_KEY] = {}
        scene[CHANGED_KEY][self.path] = {"was": was, "set": value}
        self._put(scene, value)

    def mute(self, scene: Scene) -> None:
        if self._record(scene):
            self._put(scene, self._users_value(scene))
            del scene[CHANGED_KEY][self.path]
            if not len(scene[CHANGED_KEY]):
                del scene[CHANGED_KEY]
