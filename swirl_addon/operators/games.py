"""Exports a collection of effects to a game, or saves it as a preset."""

from pathlib import Path
from typing import TYPE_CHECKING

import bpy
from bpy.props import EnumProperty, StringProperty
from bpy.types import Collection, Context, Event

from ..errors import SwirlError
from ..flipbook.settings import Engine
from ..scene.state.bake_settings import SAVED
from .bake import BakeOperator, files_property, folder_property, overwrite_property
from .modal import Task
from .presets import SavePresetOperator

if TYPE_CHECKING:
    from ..api.games import Exported

LIVE_ENGINES = (Engine.GODOT, Engine.UNITY, Engine.WEB)
_ENGINE_ITEMS = [(*engine.choice, 1 << index) for index, engine in enumerate(LIVE_ENGINES)]


def active_collection(context: Context) -> Collection | None:
    """In the Outliner that is the active one. Elsewhere it is the one that the active object is in,
    and else the active one. The scene's own does not count."""
    obj, found = context.active_object, [context.collection]
    if obj and obj.select_get() and not isinstance(context.space_data, bpy.types.SpaceOutliner):
        found = [obj.instance_collection, *obj.users_collection]
    return next((each for each in found if each and not each.is_embedded_data), None)


def _collection_property() -> object:
    description = "The collection's name, if it is not the active one"
    return StringProperty(description=description, options={"HIDDEN", "SKIP_SAVE"})


def _collection(name: str, context: Context) -> Collection:
    if not (found := bpy.data.collections.get(name) if name else active_collection(context)):
        raise SwirlError("Select a collection of effects, or an object in one")
    return found


class SWIRL_OT_export_collection(BakeOperator):
    """Write this collection's effects, with their places and their timing, as one object for a
    game engine"""

    bl_idname = "swirl.export_collection"
    bl_label = "Export Game Object"
    canceled = "Export canceled: the folder keeps its old files"

    directory: folder_property()
    overwrite: overwrite_property()
    confirm_files: files_property()
    collection: _collection_property()
    engine: EnumProperty(
        name="Engines",
        description="Write a ready folder for each",
        items=_ENGINE_ITEMS,
        default={Engine.GODOT.value},
        options={"ENUM_FLAG", "SKIP_SAVE"},
    )

    def lacks_folder(self, context: Context) -> bool:
        if not (found := bpy.data.collections.get(self.collection) or active_collection(context)):
            return False
        self.collection = found.name  # The file browser's context has no active object.
        if not self.properties.is_property_set("engine"):
            self.engine = self._engines(found)
        return not getattr(found, SAVED).directory

    def _engines(self, collection: Collection) -> set[str]:
        saved = {engine for engine in getattr(collection, SAVED).engine if engine in LIVE_ENGINES}
        return (
            set(self.engine) if self.properties.is_property_set("engine") else saved or self.engine
        )

    def draw(self, context: Context) -> None:
        super().draw(context)
        if not self.confirm_files:
            self.layout.column().prop(self, "engine")

    def bakes(self, context: Context, overwrite: bool | list[Path]) -> list[Task]:
        from ..api.baking import start_export
        from ..scene.state.owner import is_editable

        collection = _collection(self.collection, context)
        saved, engines = getattr(collection, SAVED), self._engines(collection)
        directory = self.directory or saved.directory
        options = {"engine": engines, "name": saved.stem or None}
        steps = start_export(collection, directory, overwrite, None, options)
        if self.options.is_invoke and is_editable(collection):
            saved.directory, saved.engine = directory, engines
        return [Task(f"Exporting {collection.name}", steps)]

    def finished(self, results: list["Exported"]) -> None:  # type: ignore[override]
        [result] = results
        self.report({"INFO"}, f"Exported {len(result.files)} files")
        for warning in result.warnings:
            self.report({"WARNING"}, warning)


class SWIRL_OT_save_collection_preset(SavePresetOperator):
    """Keep this collection's effects, with their places and their keys, as one preset of your
    own"""

    bl_idname = "swirl.save_collection_preset"
    bl_label = "Save Collection as Preset"
    bl_property = "name"

    collection: _collection_property()

    def invoke(self, context: Context, event: Event) -> set[str]:
        from ..scene.state import user_library

        def ask() -> set[str]:
            self.collection = _collection(self.collection, context).name
            self.name = user_library.free_label(self.collection)
            return context.window_manager.invoke_props_dialog(self, confirm_text="Save")

        return self.reporting(ask)

    def run(self, context: Context) -> None:
        from ..scene.takes import members_of

        collection = _collection(self.collection, context)
        self.save(collection, [member.owner for member in members_of(collection)])
