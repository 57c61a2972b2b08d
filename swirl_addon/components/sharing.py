"""Parts the copies that share a material, once they differ in something that it is built from."""

from bpy.types import ID

from ..scene import duplicates, sync
from ..scene.component import Copy, CopyComponent, Look, Order
from ..scene.state import survey
from ..scene.state.owner import declare_key, is_editable
from ..scene.state.schema import KEYS, Key


def _keys_in(owner: ID) -> list[Key[object]]:
    return [key for key in KEYS.values() if key.is_built_into_look and key in owner]


class Sharing(CopyComponent):
    """The material notes the value that it is built for. A new copy starts out with that value."""

    name = "sharing"
    order = Order.SHARING
    example = "api.set_destination(api.add_effect('classic_portal'), target)"

    def applies_to(self, look: Look) -> bool:
        return not look.effect.on_screen and bool(_keys_in(look.owner))

    def signature(self, copy: Copy) -> object:
        obj, owner = copy.obj, copy.look.owner
        return [(key in obj, obj.get(key), owner[key]) for key in _keys_in(owner)]

    def build(self, copy: Copy) -> None:
        obj, owner = copy.obj, copy.look.material
        for key in _keys_in(owner):
            if key not in obj and is_editable(owner):
                declare_key(obj, key, owner[key])
            elif key in obj and obj[key] != owner[key]:
                others = (each for each in survey.carriers_of(owner) if each != obj and each.users)
                is_needed = any(each.get(key, owner[key]) == owner[key] for each in others)
                if is_needed or not is_editable(owner):
                    owner = duplicates.give_own_material(obj, owner)
                    survey.forget()
                owner[key] = obj[key]
                owner.update_tag()
                sync.touch(owner)
