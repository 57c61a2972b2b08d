"""Bakes the active effect or all of them, and previews the result."""

from collections import Counter
from typing import cast

import bpy
from bpy.props import BoolProperty, IntProperty, StringProperty
from bpy.types import Context, Event, SpaceView3D

from .. import api
from ..api.baking import prepare_bake
from ..errors import SwirlError
from ..flipbook.output import safe_stem
from ..flipbook.result import BakeResult, Steps
from ..flipbook.settings import LISTS, ROWS
from ..model.parameters import Value
from ..scene.sets import flipbook_plane
from ..scene.state import image_files
from ..scene.state.bake_settings import SAVED, list_property, row_property, saved_options
from ..scene.state.contents import placed_in
from ..scene.state.owner import (
    Owner,
    all_owners,
    effect_of,
    is_editable,
    materials_of,
    owner_of,
    require_effect,
)
from .base import Operator, active_owner
from .modal import JobOperator, Task

_FROM_SCRIPTS = {"HIDDEN", "SKIP_SAVE"}
# For the panel, by the owner's session_uid.
last_results: dict[int, BakeResult] = {}


def _source(owner: Owner, context: Context) -> Owner:
    """What names the files: an object with the effect, or else the effect's material."""
    objects = (context.active_object, *bpy.data.objects)
    return next((obj for obj in objects if owner_of(obj) == owner), owner)


def _remember(owner: Owner, directory: str) -> None:
    saved = getattr(owner, SAVED)
    if not saved.directory and is_editable(owner):
        saved.directory = directory


def _task(name: str, owner_id: int, steps: Steps) -> Task:
    def remembered() -> Steps:
        last_results[owner_id] = result = yield from steps
        return result

    return Task(f"Baking {name}", remembered())


def folder_property() -> object:
    return StringProperty(subtype="DIR_PATH", options={"SKIP_SAVE", "PATH_SUPPORTS_BLEND_RELATIVE"})


class BakeOperator(JobOperator):
    """A subclass declares `directory`, since Blender does not inherit properties from here."""

    canceled = "Bake canceled: unfinished flipbooks keep their old files"

    def lacks_folder(self, context: Context) -> bool:
        raise NotImplementedError

    def invoke(self, context: Context, event: Event) -> set[str]:
        if self.properties.directory or not self.lacks_folder(context):
            return self.execute(context)
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def finished(self, results: list[BakeResult]) -> None:
        for result in results:
            flipbook_plane.refresh(result.files[-1])
            self.report({"INFO"}, f"Baked {result.summary}")
        for warning in dict.fromkeys(text for result in results for text in result.warnings):
            self.report({"WARNING"}, warning)


class SWIRL_OT_bake_flipbook(BakeOperator):
    """Bake the active effect to a sprite sheet"""

    bl_idname = "swirl.bake_flipbook"
    bl_label = "Bake Flipbook"

    directory: folder_property()
    name: StringProperty(description="Stem of the files", options=_FROM_SCRIPTS)
    size: IntProperty(description="Width and height of a cell", options=_FROM_SCRIPTS)
    height: IntProperty(description="Height of a cell that is not square", options=_FROM_SCRIPTS)
    loop: BoolProperty(description="Loop, or play once", options=_FROM_SCRIPTS)

    def lacks_folder(self, context: Context) -> bool:
        owner = active_owner(context)
        if not effect_of(owner):
            return False
        # The file browser's context has neither the Properties editor's material nor its pin.
        self._owner_id = owner.session_uid
        return not getattr(owner, SAVED).directory

    def _options(self, owner: Owner) -> dict[str, Value]:
        """What a script passes wins over what is saved with the effect."""
        options, given = saved_options(owner), self.properties
        for key in (*ROWS, *LISTS, "name", "size", "loop"):
            if given.is_property_set(key):
                options[key] = getattr(given, key)
        if given.is_property_set("height"):
            width = self.size if given.is_property_set("size") else options["size"][0]
            options["size"] = (width, self.height)
        return options

    def tasks(self, context: Context) -> list[Task]:
        asked = (o for o, _ in all_owners() if o.session_uid == getattr(self, "_owner_id", None))
        owner = next(asked, None) or active_owner(context)
        require_effect(owner)
        source = _source(owner, context)
        directory = self.directory or getattr(owner, SAVED).directory
        steps = api.start_bake(source, directory, **self._options(owner))
        if self.options.is_invoke:
            _remember(owner, directory)
        return [_task(source.name, owner.session_uid, steps)]


SWIRL_OT_bake_flipbook.__annotations__.update(
    {key: row_property(row, bounded=False, options=_FROM_SCRIPTS) for key, row in ROWS.items()}
    | {key: list_property(row, options=_FROM_SCRIPTS) for key, row in LISTS.items()}
)


def _owners_in_use() -> list[Owner]:
    """A deleted object's material lingers in the file."""
    shown = (placed.obj for scene in bpy.data.scenes for placed in placed_in(scene, owner_of))
    blocks = {block for obj in shown for block in (obj, *materials_of(obj))}
    return [owner for owner, _ in all_owners() if owner in blocks or owner.use_fake_user]


class SWIRL_OT_bake_all(BakeOperator):
    """Bake every effect in the file, each with its own settings and into its own folder.
    Those with no folder yet go to one that you choose"""

    bl_idname = "swirl.bake_all"
    bl_label = "Bake All"

    directory: folder_property()

    def lacks_folder(self, context: Context) -> bool:
        return not all(getattr(owner, SAVED).directory for owner in _owners_in_use())

    def tasks(self, context: Context) -> list[Task]:
        """All are checked before any begins."""
        bakes, targets, owners = [], Counter[str](), _owners_in_use()
        if not owners:
            raise SwirlError("The file has no Swirl FX effect to bake")
        for owner in owners:
            source, options = _source(owner, context), saved_options(owner)
            directory = getattr(owner, SAVED).directory or self.directory
            try:
                files, steps = prepare_bake(source, directory, **options)
            except SwirlError as error:
                raise SwirlError(f"{source.name}: {error}") from None
            bakes.append(_task(source.name, owner.session_uid, steps))
            targets.update(str(file.resolve()).casefold() for file in sorted(files))
        target, count = targets.most_common(1)[0]
        if count > 1:
            raise SwirlError(f"{count} effects would write {target}: give each a Name of its own")
        for owner in owners if self.options.is_invoke else ():
            _remember(owner, self.directory)
        return bakes


class SWIRL_OT_preview_flipbook(Operator):
    """Play the baked file on a plane beside the effect"""

    bl_idname = "swirl.preview_flipbook"
    bl_label = "Preview Flipbook"

    def run(self, context: Context) -> None:
        owner = active_owner(context)
        require_effect(owner)
        saved, source = getattr(owner, SAVED), _source(owner, context)
        if result := last_results.get(owner.session_uid):
            sidecar = result.files[-1]
        else:
            stem = safe_stem(saved.stem or source.name)
            sidecar = image_files.absolute(saved.directory) / f"{stem}.json"
            if not (saved.directory and sidecar.is_file()):
                raise SwirlError(f"{source.name} has no flipbook yet: bake it first")
        api.preview_flipbook(sidecar, source if isinstance(source, bpy.types.Object) else None)
        if self.options.is_invoke and not bpy.app.background:
            _show_playing(context)


def _show_playing(context: Context) -> None:
    views = [area for area in context.screen.areas if area.type == "VIEW_3D"]
    for area in [context.area] if context.area in views else views[:1]:
        shading = cast(SpaceView3D, area.spaces.active).shading
        if shading.type in ("WIREFRAME", "SOLID"):
            shading.type = "MATERIAL"
    if not context.screen.is_animation_playing:
        bpy.ops.screen.animation_play()
