"""Bakes the active effect or all of them, and previews the result."""

from collections import Counter
from pathlib import Path
from typing import cast

import bpy
from bpy.props import BoolProperty, IntProperty, StringProperty
from bpy.types import Context, SpaceView3D

from .. import api
from ..errors import SwirlError
from ..flipbook.output import safe_stem
from ..flipbook.settings import LISTS, ROWS
from ..model.parameters import Value
from ..scene.state import images
from ..scene.state.bake_settings import SAVED, list_property, row_property, saved_options
from ..scene.state.owner import Owner, all_owners, effect_of, is_editable, owner_of, require_effect
from .base import Operator, active_owner
from .modal import Bake, BakeOperator, folder_property, last_results

_FROM_SCRIPTS = {"HIDDEN", "SKIP_SAVE"}


def _source(owner: Owner, context: Context) -> Owner:
    """What names the files: an object with the effect, or else the effect's material."""
    objects = (context.active_object, *bpy.data.objects)
    return next((obj for obj in objects if owner_of(obj) == owner), owner)


def _remember(owner: Owner, directory: str) -> None:
    saved = getattr(owner, SAVED)
    if not saved.directory and is_editable(owner):
        saved.directory = directory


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

    def bakes(self, context: Context) -> list[Bake]:
        asked = (o for o, _ in all_owners() if o.session_uid == getattr(self, "_owner_id", None))
        owner = next(asked, None) or active_owner(context)
        require_effect(owner)
        source = _source(owner, context)
        directory = self.directory or getattr(owner, SAVED).directory
        steps = api.start_bake(source, directory, **self._options(owner))
        if self.options.is_invoke:
            _remember(owner, directory)
        return [Bake(source.name, owner.session_uid, steps)]


SWIRL_OT_bake_flipbook.__annotations__.update(
    {key: row_property(row, bounded=False, options=_FROM_SCRIPTS) for key, row in ROWS.items()}
    | {key: list_property(row, options=_FROM_SCRIPTS) for key, row in LISTS.items()}
)


def _owners_in_use() -> list[Owner]:
    return [owner for owner, _ in all_owners() if owner.users]


class SWIRL_OT_bake_all(BakeOperator):
    """Bake every effect in the file, each with its own settings and into its own folder.
    Those with no folder yet go to one that you choose"""

    bl_idname = "swirl.bake_all"
    bl_label = "Bake All"

    directory: folder_property()

    def lacks_folder(self, context: Context) -> bool:
        return not all(getattr(owner, SAVED).directory for owner in _owners_in_use())

    def bakes(self, context: Context) -> list[Bake]:
        """All are checked before any begins."""
        bakes, targets, owners = [], Counter[Path](), _owners_in_use()
        if not owners:
            raise SwirlError("The file has no Swirl FX effect to bake")
        for owner in owners:
            source, options = _source(owner, context), saved_options(owner)
            directory = getattr(owner, SAVED).directory or self.directory
            try:
                steps = api.start_bake(source, directory, **options)
            except SwirlError as error:
                raise SwirlError(f"{source.name}: {error}") from None
            bakes.append(Bake(source.name, owner.session_uid, steps))
            stem = safe_stem(options["name"] or source.name)
            targets[images.absolute(directory).resolve() / stem.casefold()] += 1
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
            sidecar = images.absolute(saved.directory) / f"{stem}.json"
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
