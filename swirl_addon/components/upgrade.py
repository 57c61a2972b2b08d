"""Effects of an earlier format, however they came into the file."""

from ..scene import migration, sync
from ..scene.component import Look, LookComponent, Order
from ..scene.state.owner import FORMAT, FORMAT_KEY


class Upgrade(LookComponent):
    name = "upgrade"
    order = Order.UPGRADE

    def signature(self, look: Look) -> object:
        return look.owner[FORMAT_KEY]

    def build(self, look: Look) -> None:
        if look.owner[FORMAT_KEY] < FORMAT:
            migration.migrate_all()
            sync.touch_all()
