"""What a component is: one feature of an effect in a scene, with all that the add-on knows of it.

A component is a class in `components/`, where it is found without being listed anywhere. The sync
engine asks it whether it is wanted and what it is built from, and has it build only what changed.
"""

import importlib
import pkgutil
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from enum import IntEnum, auto
from functools import cache, cached_property
from typing import Any, ClassVar, Generic, TypeVar

from bpy.types import ID, Material, NodeTree, Object, Scene, UILayout, bpy_struct

from ..model.effect import Effect, Options
from ..model.parameters import Value, Values
from .state import images
from .state.images import Shown
from .state.owner import Owner, effect_of, is_editable, materials_of, read
from .state.schema import Key
from .state.survey import VIEW_KEY

_Subject = TypeVar("_Subject")
ACTIONS = "Actions"  # This is the section of buttons in the Animate view.


class Order(IntEnum):
    """The order in which components are built, whatever the event."""

    UPGRADE = auto()
    SCENE_TIME = auto()
    SHARING = auto()  # Copies that can no longer share a look are parted.
    TABLE = auto()  # An owner gets the properties that its table declares.
    VALUES = auto()  # Whatever sets a parameter or an image does so.
    TEXTURES = auto()
    TIME = auto()
    NODES = auto()
    SURFACE = auto()  # This covers the meshes that carry effects.
    PARTS = auto()  # These are the objects that an effect brings, such as its lamp.
    OTHER_OBJECTS = auto()  # These are the user's objects that an effect acts on.
    COMPOSITOR = auto()
    SETTINGS = auto()


@dataclass(frozen=True)
class Problem:
    """What a check finds: something that the user must decide, or that Blender cannot do."""

    message: str
    fix_label: str = ""
    fix: Callable[[], object] | None = field(default=None, repr=False, compare=False)
    affects_bakes: bool = False


def setting(target: object, name: str, value: object) -> Callable[[], None]:
    """Makes the fix of a problem that one setting mends."""
    return lambda: setattr(target, name, value)


class KeptEdit(Exception):
    """Ends a build that left a group alone because the user has edited it, or that cannot be done
    yet. The engine tries that build again at the next change."""


@dataclass
class Look:
    """An effect's owner as it is now. The copies that share a material share one look."""

    owner: Owner
    effect: Effect
    scene: Scene

    @property
    def material(self) -> Material:
        """Gives the owner of an effect that is known to be on a surface."""
        assert isinstance(self.owner, Material)
        return self.owner

    @cached_property
    def values(self) -> Values:
        return read(self.owner, self.effect)[0]

    @cached_property
    def options(self) -> Options:
        return self.effect.chosen(self.values)

    @cached_property
    def images(self) -> dict[str, Shown]:
        return images.shown(self.owner)

    @property
    def compiled_from(self) -> object:
        """Gives all that its node groups are made from, for use in a signature."""
        return self.owner, self.effect.digest, self.options, self.images


@dataclass
class Copy:
    """An object with an effect: a mesh with one of its materials, or a screen effect's Empty."""

    obj: Object
    look: Look


class Reader:
    """Reads each look once for all the components that ask for it."""

    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self._looks: dict[ID, Look | None] = {}
        self._copies: dict[Object, list[Copy]] = {}

    def look(self, block: ID | None) -> Look | None:
        if not isinstance(block, Material | Object):
            return None
        if block not in self._looks:
            effect = effect_of(block)
            self._looks[block] = Look(block, effect, self.scene) if effect else None
        return self._looks[block]

    def copies(self, obj: Object) -> list[Copy]:
        if obj not in self._copies:
            owners = materials_of(obj) if obj.type == "MESH" else [obj]
            looks = map(self.look, dict.fromkeys(owners))
            self._copies[obj] = [Copy(obj, look) for look in looks if look]
        return self._copies[obj]


@dataclass(frozen=True)
class Stage:
    """A node group that a component wants in the scene's compositor, to change the frame."""

    digest: str  # This changes when the group must be built again.
    is_same: Callable[[NodeTree], bool]  # This tells whether a group was made for it at any time.
    build: Callable[[], NodeTree]
    rank: int = 0  # Stages are applied from the lowest rank up.
    uses_depth: bool = False


class Component(Generic[_Subject]):
    """Subclass `LookComponent`, `CopyComponent`, `ObjectComponent`, `SceneComponent` or
    `parts.PartComponent`. A subclass that sets `name` joins the registry."""

    name: ClassVar[str]
    order: ClassVar[Order]
    holders: ClassVar[tuple[type[ID], ...]]  # These are the kinds of data-block that it is for.
    keys: ClassVar[tuple[Key[Any], ...]] = ()
    # Raise this when `build` changes, so that saved files are built again.
    version: ClassVar[int] = 1
    # A slow one is built when the user pauses, and always before a save or a render.
    is_slow: ClassVar[bool] = False
    # Set this if it depends on which objects exist, or on which collections they are in.
    watches_collections: ClassVar[bool] = False
    # The panel draws its rows at the top of the section with this title.
    section: ClassVar[str | None] = None
    # This is a script that turns it on, for the crossing test. One that a switch or a menu of an
    # effect turns on needs none.
    example: ClassVar[str] = ""

    def __init_subclass__(cls) -> None:
        if "name" in vars(cls):
            _CLASSES[cls.name] = cls
            components.cache_clear()

    def subject(self, block: Any, reader: Reader) -> _Subject | None:
        """Gives what the other methods are called with, or None if it does not apply here."""
        raise NotImplementedError

    def may_edit(self, block: ID) -> bool:
        return is_editable(block)

    def is_wanted(self, subject: _Subject) -> bool:
        return True

    def signature(self, subject: _Subject) -> object:
        """Gives all that it is built from. It must be quick, and have a `repr` that stays the same
        from one session to the next. `build` runs only when that changes. A duplicate starts out
        with the original's signature, so it must hold the object itself if that matters."""
        return None

    def sources(self, subject: _Subject) -> Iterable[ID | str | None]:
        """Gives the other data-blocks whose edits may change its signature or whether it is wanted,
        and the names of components after whose builds it must be looked at again."""
        return ()

    def build(self, subject: _Subject) -> None:
        """Makes what is missing, and changes the rest in place. The user's edits stay."""

    def rebuild(self, subject: _Subject) -> None:
        """Builds it as new, because the user has asked to be rid of their edits."""
        self.build(subject)

    def mute(self, subject: _Subject) -> None:
        """Switches off what it built, and keeps it for when it is wanted again."""

    def remove(self, block: Any) -> None:
        """Clears up after the effect has left this data-block. It may delete only what is
        provably untouched."""

    def made(self, subject: _Subject) -> Iterable[bpy_struct]:
        """Gives the objects, modifiers, nodes and materials of its own that a user can edit."""
        return ()

    def problems(self, subject: _Subject, scene: Scene, /) -> Iterator[Problem]:
        yield from ()

    def draw(self, layout: UILayout, subject: _Subject) -> None:
        """Draws its own rows in the panel. Keys with a label are drawn without this."""

    def copy_rows(self, look: Look) -> Iterable[str]:
        """Names the rows of the table that say where this copy is or leads. No preset and no Copy
        Look changes them."""
        return ()

    def values_for_place(self, copy: Copy) -> dict[str, Value]:
        """Gives the values that follow from where a copy has just been put."""
        return {}

    def portable_values(self, look: Look) -> dict[str, Value]:
        """Gives the values to use in a preset or a bake, in place of those that only make sense in
        this scene."""
        return {}

    def preset_values(self, look: Look) -> dict[str, Value]:
        """Gives those for a preset, which holds less than a bake can."""
        return self.portable_values(look)

    def lost_in_bakes(self, look: Look) -> list[str]:
        """Says what of it a bake cannot hold."""
        return []

    def stages(self, scene: Scene) -> list[Stage]:
        """Gives what it wants in the scene's compositor."""
        return []


class LookComponent(Component[Look]):
    """It is built once for each owner."""

    holders = (Material, Object)

    def applies_to(self, look: Look) -> bool:
        return True

    def subject(self, block: ID, reader: Reader) -> Look | None:
        look = reader.look(block)
        return look if look and self.applies_to(look) else None


class CopyComponent(Component[Copy]):
    """It is built for each object that has an effect."""

    holders = (Object,)

    def applies_to(self, look: Look) -> bool:
        return True

    def subject(self, block: Object, reader: Reader) -> Copy | None:
        """Gives the copy that it applies to. On a mesh with several effects, the first that wants
        the component has it."""
        copies = [copy for copy in reader.copies(block) if self.applies_to(copy.look)]
        if len(copies) > 1:
            return next(filter(self.is_wanted, copies), copies[0])
        return copies[0] if copies else None

    def replaces_stage(self, copy: Copy) -> bool:
        """Tells whether it draws this screen effect in Cycles, where the compositor then rests."""
        return False


class ObjectComponent(Component[Object]):
    """It is built for objects that have no effect of their own, but follow one."""

    holders = (Object,)

    def applies_to(self, obj: Object) -> bool:
        raise NotImplementedError

    def subject(self, block: Object, reader: Reader) -> Object | None:
        return block if self.applies_to(block) else None


class SceneComponent(Component[Scene]):
    """It is built once for each scene, and looked at after any change to an effect. To be looked at
    after a change to the scene's own settings too, it must give the scene among its sources."""

    holders = (Scene,)
    watches_collections = True

    def subject(self, block: Scene, reader: Reader) -> Scene | None:
        return None if VIEW_KEY in block else block


_CLASSES: dict[str, type[Component[Any]]] = {}


@cache
def components() -> tuple[Component[Any], ...]:
    """Gives every component, in the order in which they are built."""
    package = importlib.import_module("..components", __package__)
    for module in pkgutil.iter_modules(package.__path__):
        importlib.import_module(f"{package.__name__}.{module.name}")
    found = sorted(_CLASSES.values(), key=lambda each: (each.order, each.name))
    return tuple(each() for each in found)


def copy_rows_of(look: Look) -> set[str]:
    return {key for component in components() for key in component.copy_rows(look)}


def values_for_place(copy: Copy) -> dict[str, Value]:
    found: dict[str, Value] = {}
    for component in components():
        found |= component.values_for_place(copy)
    return found


def portable_values(look: Look) -> dict[str, Value]:
    found: dict[str, Value] = {}
    for component in components():
        found |= component.portable_values(look)
    return found


def preset_values(look: Look) -> dict[str, Value]:
    found: dict[str, Value] = {}
    for component in components():
        found |= component.preset_values(look)
    return found
