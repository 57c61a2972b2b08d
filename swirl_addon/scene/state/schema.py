"""The custom properties that the add-on stores in a file, beside an effect's parameters.

Each is declared once, as a `Key`, in the module that uses it. Its scope says what becomes of it
when an effect is copied, or given another look.
"""

from enum import Enum, auto
from fnmatch import fnmatchcase
from typing import Any, Generic, Self, TypeVar

from bpy.types import bpy_struct

PREFIX = "swirl_"
_T = TypeVar("_T")


class Scope(Enum):
    # The user chose it as part of the look. It is stored on the effect's owner, copies that share
    # a material share it, and Copy Look hands it on.
    LOOK = auto()
    # The user chose it for this copy. It is stored on the object, and no preset or Copy Look
    # changes it.
    COPY = auto()
    # The add-on works it out, and does so again for each copy.
    DERIVED = auto()


class Key(str, Generic[_T]):
    """A property's name, with what is known of it. A `*` in the name declares a family of them."""

    value_type: type[_T]
    scope: Scope
    label: str
    tooltip: str
    default: _T | None
    is_built_into_look: bool

    def __new__(
        cls,
        name: str,
        value_type: type[_T],
        scope: Scope = Scope.DERIVED,
        *,
        label: str = "",
        tooltip: str = "",
        default: _T | None = None,
        is_built_into_look: bool = False,
    ) -> Self:
        """Declares a key. A key of the look that has a `default` is given to every effect that its
        component applies to, and one that has a `label` is shown in the panel.

        `is_built_into_look` marks a key of the copy that the material's nodes are made from. Copies
        that differ in it cannot share a material, so the one that differs is given its own.
        """
        key = super().__new__(cls, PREFIX + name)
        key.value_type, key.scope, key.default = value_type, scope, default
        key.label, key.tooltip, key.is_built_into_look = label, tooltip, is_built_into_look
        if KEYS.setdefault(key, key).scope is not scope:
            raise ValueError(f"{key} is declared twice, with different scopes")
        return key

    def on(self, holder: bpy_struct | None) -> _T | None:
        """Gives its value there, or its default if it is missing or of another type."""
        value = None if holder is None else holder.get(self)
        return value if isinstance(value, self.value_type) else self.default


KEYS: dict[str, Key[Any]] = {}


def key_for(name: str) -> Key[Any] | None:
    """Finds the declaration that covers a stored property."""
    if name in KEYS:
        return KEYS[name]
    return next((key for key in KEYS.values() if fnmatchcase(name, key)), None)


def keys_of(scope: Scope) -> list[Key[Any]]:
    return [key for key in KEYS.values() if key.scope is scope]
