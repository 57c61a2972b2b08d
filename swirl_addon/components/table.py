"""An owner's parameters, as its effect's table declares them."""

import math
from collections.abc import Iterable, Iterator
from functools import partial

from bpy.types import ID, Material, Object, Scene

from ..activity import ACTIVITY
from ..model.parameters import Param, Value
from ..scene.animation import fcurves
from ..scene.component import (
    Component,
    CopyComponent,
    Look,
    LookComponent,
    Order,
    Problem,
    Reader,
    components,
)
from ..scene.compositor import screens
from ..scene.state.owner import (
    DIGEST_KEY,
    EFFECT_KEY,
    FORMAT,
    FORMAT_KEY,
    PREFIX,
    Owner,
    declare,
    declare_key,
    write,
)
from ..scene.state.schema import Key, Scope

# These rows of a screen effect say where it is.
_PLACEMENT = ("anchor", "center", "use_depth", "use_gradual", "depth_margin")


def _missing_keys(look: Look) -> list[Key[object]]:
    """Finds the keys that components offer this look, and that it does not have yet."""
    found = []
    for component in components():
        for key in component.keys:
            is_offered = key.scope is Scope.LOOK and key.default is not None
            if is_offered and key not in look.owner:
                assert isinstance(component, LookComponent | CopyComponent)
                if component.applies_to(look):
                    found.append(key)
    return found


class Table(LookComponent):
    name = "table"
    order = Order.TABLE
    keys = (EFFECT_KEY, FORMAT_KEY, DIGEST_KEY)

    def signature(self, look: Look) -> object:
        effect = look.effect
        declared = {*effect.by_key, *(texture.key for texture in effect.textures)}
        declared.update(PREFIX + key for key in effect.derived)
        missing = sorted(declared.difference(look.owner.keys()))
        invalid = [param.key for param in _not_numbers(look)]
        return effect.digest, look.owner.get(DIGEST_KEY), missing, _missing_keys(look), invalid

    def build(self, look: Look) -> None:
        is_new_table = look.owner.get(DIGEST_KEY) != look.effect.digest
        declare(look.owner, look.effect)
        for key in _missing_keys(look):
            declare_key(look.owner, key)
        if is_new_table and look.effect.on_screen:
            screens.fit_sliders(look.owner, look.effect)
        for param in _not_numbers(look):
            write(look.owner, look.effect, {param.key: param.default})
            ACTIVITY.tell(f"{param.label} of {look.owner.name!r} was not a number, and is reset")

    def copy_rows(self, look: Look) -> Iterable[str]:
        return _PLACEMENT

    def problems(self, look: Look, scene: Scene) -> Iterator[Problem]:
        owner, effect, name = look.owner, look.effect, repr(look.owner.name)
        animated = fcurves.indirectly_animated(owner) | {key for key, _ in fcurves.keyed(owner)}
        for param in effect.params:
            if not param.keyable and param.key in animated:
                yield Problem(f"{param.label} of {name} cannot be animated", affects_bakes=True)


def _not_numbers(look: Look) -> list[Param]:
    """Finds the parameters that a script has made infinite, or not a number."""
    numbers = (param for param in look.effect.params if param.keyable)
    return [param for param in numbers if not _is_finite(look.values[param.key])]


def _is_finite(value: Value) -> bool:
    return math.isfinite(sum(value) if isinstance(value, list | tuple) else value)


def _release(owner: Owner) -> None:
    """Leaves it as ordinary data."""
    del owner[EFFECT_KEY]
    owner.update_tag()


class UnknownEffect(Component[Owner]):
    """An effect that this version has no table for. It renders as saved, and is left alone."""

    name = "unknown_effect"
    order = Order.TABLE
    holders = (Material, Object)

    def subject(self, block: Owner, reader: Reader) -> Owner | None:
        return block if EFFECT_KEY in block and not reader.look(block) else None

    def may_edit(self, block: ID) -> bool:
        return False

    def problems(self, owner: Owner, scene: Scene) -> Iterator[Problem]:
        name = repr(owner.name)
        if owner.get(FORMAT_KEY) in range(1, FORMAT + 1):
            yield Problem(
                f"{name} is of a kind that Swirl FX does not know, {owner[EFFECT_KEY]!r}: "
                "it renders as it was saved",
                "Release It",
                partial(_release, owner),
            )
        else:
            yield Problem(
                f"{name} was made by a newer Swirl FX: it renders, but update the add-on to edit it"
            )
