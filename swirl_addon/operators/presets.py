"""The user's own presets."""

from pathlib import Path

import bpy
from bpy.props import BoolProperty, CollectionProperty, StringProperty
from bpy.types import Collection, Context, Event, Material, Object

from .. import api, events
from .base import Operator, active_owner, has_active_effect


class _FileOperator(Operator):
    """Changes files, which Undo cannot bring back."""

    bl_options: set[str] = set()

    def execute(self, context: Context) -> set[str]:
        if context.screen:
            for area in context.screen.areas:
                area.tag_redraw()
        events.publish_assets_soon()
        return super().execute(context)


class SavePresetOperator(_FileOperator):
    name: StringProperty(name="Name", description="What the menus call the preset")
    about: StringProperty(
        name="Description", description="The preset's tooltip in the menus", options={"SKIP_SAVE"}
    )
    overwrite: BoolProperty(
        name="Overwrite", description="Replace your preset of that name", options={"SKIP_SAVE"}
    )

    def save(self, source: Collection | Material | Object, owners: list[Material | Object]) -> None:
        from ..scene.state import images
        from ..scene.state.owner import require_effect

        saved = api.save_preset(source, self.name, description=self.about, overwrite=self.overwrite)
        if any(images.chosen(owner, require_effect(owner)) for owner in owners):
            self.report({"WARNING"}, f"Saved {saved.label!r}, but a preset holds no images")
        else:
            self.report({"INFO"}, f"Saved {saved.label!r}")


class SWIRL_OT_save_preset(SavePresetOperator):
    """Keep this effect's values and ramps as a preset of your own"""

    bl_idname = "swirl.save_preset"
    bl_label = "Save Preset"
    bl_property = "name"  # Blender does not look for this in a base class.

    @classmethod
    def poll(cls, context: Context) -> bool:
        return has_active_effect(cls, context)

    def invoke(self, context: Context, event: Event) -> set[str]:
        from ..scene.state import user_library
        from ..scene.state.owner import require_effect

        self.name = user_library.free_label(f"My {require_effect(active_owner(context)).label}")
        return context.window_manager.invoke_props_dialog(self, confirm_text="Save")

    def run(self, context: Context) -> None:
        if owner := active_owner(context):
            self.save(owner, [owner])


class _OnOnePreset(_FileOperator):
    preset: StringProperty(name="Preset", options={"HIDDEN", "SKIP_SAVE"})

    def ask(self, context: Context, event: Event, preset: "api.Preset") -> set[str]:
        raise NotImplementedError

    def invoke(self, context: Context, event: Event) -> set[str]:
        return self.reporting(lambda: self.ask(context, event, api.find_preset(self.preset)))


class SWIRL_OT_rename_preset(_OnOnePreset):
    """Give this preset another name"""

    bl_idname = "swirl.rename_preset"
    bl_label = "Rename Preset"
    bl_property = "name"

    name: StringProperty(name="Name", description="What the menus call the preset")

    def ask(self, context: Context, event: Event, preset: "api.Preset") -> set[str]:
        self.name = preset.label
        return context.window_manager.invoke_props_dialog(self, confirm_text="Rename")

    def run(self, context: Context) -> None:
        api.rename_preset(self.preset, self.name)


class SWIRL_OT_delete_preset(_OnOnePreset):
    """Delete this preset. Effects made from it stay as they are"""

    bl_idname = "swirl.delete_preset"
    bl_label = "Delete Preset"

    def ask(self, context: Context, event: Event, preset: "api.Preset") -> set[str]:
        message = f"Delete {preset.label!r}? This cannot be undone."
        return context.window_manager.invoke_confirm(
            self, event, message=message, confirm_text="Delete", translate=False
        )

    def run(self, context: Context) -> None:
        api.delete_preset(self.preset)


class SWIRL_OT_export_preset(_OnOnePreset):
    """Write this preset to a .json file, to share it or to bake it from the command line"""

    bl_idname = "swirl.export_preset"
    bl_label = "Export Preset"

    filepath: StringProperty(subtype="FILE_PATH")
    filter_glob: StringProperty(default="*.json", options={"HIDDEN"})
    check_existing: BoolProperty(default=True, options={"HIDDEN"})

    def ask(self, context: Context, event: Event, preset: "api.Preset") -> set[str]:
        letters = (letter if letter.isalnum() else "_" for letter in preset.label.lower())
        self.filepath = f"swirl_{''.join(letters)}.json"
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def check(self, context: Context) -> bool:
        """Adds the suffix in time for the file browser to warn of overwriting."""
        typed = self.filepath
        if Path(typed).name and not typed.endswith(("/", "\\")):
            self.filepath = bpy.path.ensure_ext(typed, ".json")
        return bool(self.filepath != typed)

    def run(self, context: Context) -> None:
        self.report({"INFO"}, f"Wrote {api.export_preset(self.preset, self.filepath)}")


class SWIRL_OT_import_preset(_FileOperator):
    """Add preset files to your own presets"""

    bl_idname = "swirl.import_preset"
    bl_label = "Import Presets"

    filepath: StringProperty(subtype="FILE_PATH")
    files: CollectionProperty(
        type=bpy.types.OperatorFileListElement, options={"HIDDEN", "SKIP_SAVE"}
    )
    filter_glob: StringProperty(default="*.json", options={"HIDDEN"})

    def invoke(self, context: Context, event: Event) -> set[str]:
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def run(self, context: Context) -> None:
        from ..scene.state import image_files

        chosen = [file.name for file in self.files if file.name]
        paths = [image_files.absolute(self.filepath).with_name(name) for name in chosen]
        added = api.import_preset(*paths or [self.filepath])
        self.report({"INFO"}, "Imported " + ", ".join(repr(preset.label) for preset in added))
