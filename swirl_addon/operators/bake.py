"""Bakes the active effect or all of them, and previews the result.

Enabling the add-on imports this module, so each operator imports what it works with as it runs.
"""

import json
from collections import Counter
from collections.abc import Iterable
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, cast

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, StringProperty
from bpy.types import Context, Event, Scene, SpaceView3D

from ..errors import SwirlError
from ..flipbook.maps import optional_maps
from ..flipbook.settings import LISTS, ROWS, Settings
from ..model.parameters import Value, Values
from ..scene.state.bake_settings import (
    SAVED,
    SUBJECTS,
    Holder,
    effect_to_bake,
    list_property,
    row_property,
    saved_options,
    subject_of,
)
from .base import Operator, active_owner
from .modal import JobOperator, Task

if TYPE_CHECKING:
    from ..api.baking import Prepared
    from ..flipbook.result import BakeResult, Steps
    from ..model.effect import Effect

_FROM_SCRIPTS: Value = {"HIDDEN", "SKIP_SAVE"}
_MOST_SHOWN = 12  # The confirmation lists at most this many files.
# The panel reads this, by the owner's session_uid.
last_results: dict[int, "BakeResult"] = {}


def settings_holder(context: Context) -> Holder:
    """Gives what holds the bake settings: the active effect or object, or else the scene."""
    return active_owner(context) or context.active_object or context.scene


def _source(owner: Holder, context: Context) -> Holder:
    """Gives what names the files: an object with the effect, or else the effect's material."""
    from ..scene.state.owner import owner_of

    objects = (context.active_object, *bpy.data.objects)
    return next((obj for obj in objects if obj and (owner_of(obj) or obj) == owner), owner)


def _remember(owner: Holder, directory: str) -> None:
    from ..scene.state.owner import is_editable

    saved = getattr(owner, SAVED)
    if not saved.directory and is_editable(owner):
        saved.directory = directory


def _task(owner_id: int, prepared: "Prepared") -> Task:
    def remembered() -> "Steps":
        last_results[owner_id] = result = yield from prepared.steps
        return result

    return Task(f"Baking {prepared.name}", remembered(), prepared.uses_the_scene)


def folder_property() -> object:
    return StringProperty(subtype="DIR_PATH", options={"SKIP_SAVE", "PATH_SUPPORTS_BLEND_RELATIVE"})


def files_property() -> object:
    description = "A JSON list of the files to overwrite, once the user has confirmed"
    return StringProperty(description=description, options=_FROM_SCRIPTS)


def overwrite_property() -> object:
    description = "Replace files that were edited, or that no bake of this name wrote"
    return BoolProperty(description=description, options=_FROM_SCRIPTS)


def as_confirm_files(files: Iterable[Path]) -> str:
    return json.dumps([str(file) for file in files])


class _NeedsConfirmation(Exception):
    """Holds the files to ask the user about."""


class BakeOperator(JobOperator):
    """Asks for a folder if there is none, and before it replaces a file of the user's. A subclass
    declares the properties `directory`, `overwrite` and `confirm_files`."""

    canceled = "Bake canceled: unfinished flipbooks keep their old files"

    def lacks_folder(self, context: Context) -> bool:
        raise NotImplementedError

    def bakes(self, context: Context, overwrite: bool | list[Path]) -> list[Task]:
        raise NotImplementedError

    def _files_to_confirm(self) -> list[Path]:
        try:
            return [Path(file) for file in json.loads(self.properties.confirm_files or "[]")]
        except (ValueError, TypeError):
            raise SwirlError("confirm_files must be a JSON list of paths") from None

    def invoke(self, context: Context, event: Event) -> set[str]:
        if self.properties.confirm_files:
            return context.window_manager.invoke_props_dialog(
                self, width=420, title="Overwrite Files?", confirm_text="Overwrite", translate=False
            )
        if self.properties.directory or not self.lacks_folder(context):
            return self.execute(context)
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def draw(self, context: Context) -> None:
        """Draws the confirmation. In the file browser there is nothing to show."""
        files, column = self._files_to_confirm(), self.layout.column(align=True)
        if files:
            column.label(text="These were edited, or are not from this bake:", icon="ERROR")
        for file in files[:_MOST_SHOWN]:
            column.label(text=f"{file.parent.name}/{file.name}", icon="FILE", translate=False)
        if len(files) > _MOST_SHOWN:
            column.label(text=f"and {len(files) - _MOST_SHOWN} more", icon="BLANK1")

    def tasks(self, context: Context) -> list[Task]:
        from ..flipbook.guard import FilesInTheWay

        confirmed = self._files_to_confirm()
        try:
            return self.bakes(context, self.properties.overwrite or confirmed)
        except FilesInTheWay as error:
            if bpy.app.background or not self.options.is_invoke:
                raise
            raise _NeedsConfirmation([*confirmed, *error.files]) from None

    def execute(self, context: Context) -> set[str]:
        try:
            return super().execute(context)
        except _NeedsConfirmation as question:
            files = as_confirm_files(question.args[0])
        # Only `invoke` can open a dialog, so the operator is called anew.
        given = {k: v for k, v in self.as_keywords().items() if self.properties.is_property_set(k)}
        operator = attrgetter(type(self).bl_idname)(bpy.ops)
        operator("INVOKE_DEFAULT", **given | {"confirm_files": files})
        return {"CANCELLED"}

    def finished(self, results: list["BakeResult"]) -> None:
        from ..sets import flipbook_plane

        for result in results:
            flipbook_plane.refresh(result.files[-1])
            self.report({"INFO"}, f"Baked {result.summary}")
        for warning in dict.fromkeys(text for result in results for text in result.warnings):
            self.report({"WARNING"}, warning)


class SWIRL_OT_bake_flipbook(BakeOperator):
    """Bake the active effect, the selection, a collection or footage to a sprite sheet"""

    bl_idname = "swirl.bake_flipbook"
    bl_label = "Bake Flipbook"

    directory: folder_property()
    overwrite: overwrite_property()
    confirm_files: files_property()
    name: StringProperty(description="Stem of the files", options=_FROM_SCRIPTS)
    size: IntProperty(description="Width and height of a cell", options=_FROM_SCRIPTS)
    height: IntProperty(description="Height of a cell that is not square", options=_FROM_SCRIPTS)
    palette: StringProperty(description="A palette file, for pixel art", options=_FROM_SCRIPTS)
    footage: StringProperty(description="A movie or a sequence to bake", options=_FROM_SCRIPTS)
    subject: EnumProperty(items=SUBJECTS, options=_FROM_SCRIPTS)
    loop: BoolProperty(description="Loop, or play once", options=_FROM_SCRIPTS)
    session_uid: IntProperty(
        description="Of the effect, if not the active one", options=_FROM_SCRIPTS
    )

    def lacks_folder(self, context: Context) -> bool:
        owner = settings_holder(context)
        # The file browser's context has neither the Properties editor's material nor its pin.
        self.session_uid = owner.session_uid
        return not getattr(owner, SAVED).directory

    def _options(self, owner: Holder, subject: str | None) -> dict[str, Value]:
        """Gives the bake's options. What a script passes wins over what is saved with the
        effect."""
        options, given = saved_options(owner, subject), self.properties
        for key in (*ROWS, *LISTS, "name", "size", "loop", "palette"):
            if given.is_property_set(key):
                options[key] = getattr(given, key)
        if given.is_property_set("height"):
            width = self.size if given.is_property_set("size") else options["size"][0]
            options["size"] = (width, self.height)
        return options

    def bakes(self, context: Context, overwrite: bool | list[Path]) -> list[Task]:
        from ..api.baking import prepare_bake
        from ..scene.state.owner import all_owners

        asked = (o for o, _ in all_owners() if o.session_uid == self.session_uid)
        owner = next(asked, None) or settings_holder(context)
        subject = self.subject if self.properties.is_property_set("subject") else None
        subject, source = "FOOTAGE" if self.footage else subject, _source(owner, context)
        directory = self.directory or getattr(owner, SAVED).directory
        baked = self.footage or subject_of(owner, source, list(context.selected_objects), subject)
        steps = prepare_bake(baked, directory, overwrite=overwrite, **self._options(owner, subject))
        if self.options.is_invoke:
            _remember(owner, directory)
        return [_task(owner.session_uid, steps)]


SWIRL_OT_bake_flipbook.__annotations__.update(
    {key: row_property(row, bounded=False, options=_FROM_SCRIPTS) for key, row in ROWS.items()}
    | {key: list_property(row, options=_FROM_SCRIPTS) for key, row in LISTS.items()}
)


def _owners_in_use() -> list[Holder]:
    """Lists the effects that a scene shows or that have a fake user. A deleted object's material
    lingers in the file."""
    from ..scene.state.contents import placed_in
    from ..scene.state.owner import all_owners, materials_of, owner_of

    shown = (placed.obj for scene in bpy.data.scenes for placed in placed_in(scene, owner_of))
    blocks = {block for obj in shown for block in (obj, *materials_of(obj))}
    return [owner for owner, _ in all_owners() if owner in blocks or owner.use_fake_user]


class SWIRL_OT_bake_all(BakeOperator):
    """Bake every effect in the file, each with its own settings and into its own folder.
    Those with no folder yet go to one that you choose"""

    bl_idname = "swirl.bake_all"
    bl_label = "Bake All"

    directory: folder_property()
    overwrite: overwrite_property()
    confirm_files: files_property()

    def lacks_folder(self, context: Context) -> bool:
        return not all(getattr(owner, SAVED).directory for owner in _owners_in_use())

    def bakes(self, context: Context, overwrite: bool | list[Path]) -> list[Task]:
        """Prepares a bake of each effect in use. All are checked before any begins."""
        from ..api.baking import prepare_bake
        from ..flipbook.guard import FilesInTheWay

        bakes, targets, owners = [], Counter[str](), _owners_in_use()
        in_the_way: list[Path] = []
        if not owners:
            raise SwirlError("The file has no Swirl FX effect to bake")
        for owner in owners:
            source, options = _source(owner, context), saved_options(owner)
            directory = getattr(owner, SAVED).directory or self.directory
            try:
                prepared = prepare_bake(
                    subject_of(owner, source, []), directory, overwrite=overwrite, **options
                )
            except FilesInTheWay as error:
                in_the_way += error.files
                continue
            except SwirlError as error:
                raise SwirlError(f"{source.name}: {error}") from None
            bakes.append(_task(owner.session_uid, prepared))
            targets.update(str(file.resolve()).casefold() for file in sorted(prepared.files))
        if in_the_way:
            raise FilesInTheWay(in_the_way)
        target, count = targets.most_common(1)[0]
        if count > 1:
            raise SwirlError(f"{count} effects would write {target}: give each a Name of its own")
        if self.options.is_invoke:
            for owner in owners:
                _remember(owner, self.directory)
        return bakes


def outlook_of(owner: Holder) -> tuple[Settings, "Effect", Values, bool]:
    """Gives the holder's saved settings, the effect that they bake, its values, and whether it has
    an image."""
    from ..flipbook.frames_effect import frames_effect
    from ..scene.state import images
    from ..scene.state.owner import read

    settings, effect = Settings().updated(saved_options(owner)), effect_to_bake(owner)
    if effect is None or isinstance(owner, Scene):
        return settings, frames_effect(), frames_effect().defaults, False
    return settings, effect, read(owner, effect)[0], images.has_own_image(owner, effect)


class SWIRL_OT_fit_budget(Operator):
    """Pick the frames, the size and the maps that fit into so much video memory"""

    bl_idname = "swirl.fit_budget"
    bl_label = "Fit Budget"

    megabytes: FloatProperty(
        name="Megabytes",
        description="The most video memory that the flipbook may take",
        default=1,
        min=0.001,
        soft_max=16,
    )

    def invoke(self, context: Context, event: Event) -> set[str]:
        return context.window_manager.invoke_props_dialog(self)

    def run(self, context: Context) -> None:
        from ..flipbook.budget import fitting

        owner = settings_holder(context)
        settings, effect, _, has_image = outlook_of(owner)
        largest = [side * 512 // max(settings.size) for side in settings.size]
        found = fitting(
            settings.updated({"budget": self.megabytes, "size": largest}), effect, has_image
        )
        maps = set(found["maps"]).intersection(optional_maps(effect))
        for key, value in {**found, "maps": maps, "use_columns": False}.items():
            setattr(getattr(owner, SAVED), key, value)


class SWIRL_OT_preview_flipbook(Operator):
    """Play the baked file on a plane beside the effect"""

    bl_idname = "swirl.preview_flipbook"
    bl_label = "Preview Flipbook"

    def run(self, context: Context) -> None:
        from .. import api
        from ..flipbook.names import safe_stem
        from ..flipbook.sources import source_for
        from ..scene.state import image_files

        owner = settings_holder(context)
        saved, source = getattr(owner, SAVED), _source(owner, context)
        if result := last_results.get(owner.session_uid):
            sidecar = result.files[-1]
        else:
            baked = subject_of(owner, source, [])
            stem = safe_stem(saved.stem or source_for(baked).name)
            sidecar = image_files.absolute(saved.directory) / f"{stem}.json"
            if not (saved.directory and sidecar.is_file()):
                raise SwirlError(f"{stem} has no flipbook yet: bake it first")
        api.preview_flipbook(sidecar, source if isinstance(source, bpy.types.Object) else None)
        if self.options.is_invoke and not bpy.app.background:
            _show_playing(context)


def _show_playing(context: Context) -> None:
    views = [area for area in context.screen.areas if area.type == "VIEW_3D"]
    if views:
        area = context.area if context.area in views else views[0]
        shading = cast(SpaceView3D, area.spaces.active).shading
        if shading.type in ("WIREFRAME", "SOLID"):
            shading.type = "MATERIAL"
    if not context.screen.is_animation_playing:
        bpy.ops.screen.animation_play()
