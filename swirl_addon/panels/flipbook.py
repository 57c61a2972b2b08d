"""The bake settings."""

from collections.abc import Sequence
from typing import NamedTuple

from bpy.types import Context, Scene, UILayout

from ..errors import SwirlError
from ..flipbook.maps import optional_maps
from ..flipbook.settings import LISTS, Engine, Offer
from ..model.parameters import Role
from ..operators.bake import as_confirm_files, last_results, outlook_of
from ..operators.modal import running
from ..scene.state.bake_settings import (
    SAVED,
    SUBJECTS,
    SWITCHES,
    Holder,
    SWIRL_PG_bake,
    bakes_footage,
    effect_to_bake,
    saved_options,
    unused_options,
)
from .widgets import notice, section

_PLAIN_SECTIONS = {
    "Smaller": ("compress", "tight", "power_of_two", "drop_alpha", "smallest"),
    "Pixel Art": ("palette_size", "palette", "dither"),
}


def _switched(layout: UILayout, saved: SWIRL_PG_bake, switch: str, heading: str) -> None:
    row = layout.row(heading=heading, align=True)
    row.prop(saved, switch, text="")
    values = row.column(align=True)
    values.active = getattr(saved, switch)
    for key in SWITCHES[switch]:
        values.prop(saved, key, text="")


def _toggles(layout: UILayout, saved: SWIRL_PG_bake, key: str, ids: Sequence[str]) -> None:
    column = layout.column(align=True)
    column.use_property_split = False
    column.label(text=LISTS[key].label)
    grid = column.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
    for choice in ids:
        grid.prop_enum(saved, key, choice)


def _buttons(layout: UILayout) -> None:
    column = layout.column(align=True)
    first = column.row()
    first.scale_y = 1.4
    if running.job:
        first.progress(factor=running.job.fraction, text=running.job.label)
        column.label(text="Press Esc to cancel")
        return
    first.operator("swirl.bake_flipbook", text="Bake", icon="RENDER_ANIMATION")
    row = column.row(align=True)
    row.operator("swirl.bake_all")
    row.operator("swirl.preview_flipbook", text="Preview", icon="PLAY")


def _outlook(layout: UILayout, owner: Holder) -> None:
    """Shows what the next bake will be, and how the last one went."""
    from ..flipbook import report  # A late import keeps enabling the add-on quick.

    box = layout.box().column(align=True)
    try:
        ahead = report.estimate(*outlook_of(owner))
    except SwirlError as error:
        box.alert = True
        notice(box, str(error), "CANCEL")
        return
    (width, height), grid = ahead.grid.size, ahead.grid
    box.label(text=f"{width} × {height} px, {grid.columns} × {grid.rows} cells", icon="IMAGE_DATA")
    memory = box.row()
    memory.label(text=f"{ahead.video_bytes / 1e6:.3g} MB on the GPU", icon="MEMORY")
    memory.operator("swirl.fit_budget", text="", icon="FULLSCREEN_EXIT")
    for warning in ahead.warnings:
        notice(box, warning)
    if result := last_results.get(owner.session_uid):
        box.separator()
        notice(box, f"Baked {result.summary}", "CHECKMARK")
        for warning in result.warnings:
            if warning not in ahead.warnings:
                notice(box, warning)
        if result.kept:
            again = box.operator("swirl.bake_flipbook", text="Overwrite Edited Files…")
            again.directory = str(result.sheet.parent)
            again.confirm_files = as_confirm_files(result.kept)


def draw(layout: UILayout, context: Context, owner: Holder) -> None:
    from ..flipbook.sources.saved import idle_among_saved
    from ..scene.state.owner import effect_of

    saved, effect = getattr(owner, SAVED), effect_to_bake(owner)
    _buttons(layout)
    if not isinstance(owner, Scene):
        subjects = layout.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
        labels = {subject: label for subject, label, *_ in SUBJECTS}
        if not effect_of(owner):
            # With no effect, the first choice bakes the selection too, so only one is shown.
            labels["EFFECT"] = labels["SELECTION"]
            del labels["SELECTION" if saved.subject == "EFFECT" else "EFFECT"]
        for subject, label in labels.items():
            subjects.prop_enum(saved, "subject", subject, text=label)
    if bakes_footage(owner):
        layout.prop(saved, "footage", text="", placeholder="Movie or image sequence")
    _outlook(layout, owner)
    layout.row().prop(saved, "quality", expand=True)
    layout.use_property_split, layout.use_property_decorate = True, False
    column = layout.column()
    for key in ("directory", "stem", "frames", "size"):
        column.prop(saved, key)
    rows = _Rows(saved, unused_options(owner), idle_among_saved(owner, saved_options(owner)))
    rows(column, "view", "directions", "blend_loop", "alpha_from_brightness")
    if effect and Role.IMAGE in effect.roles:
        column.prop(saved, "backdrop")
    _toggles(column, saved, "engine", list(Engine))
    _toggles(column, saved, "maps", optional_maps(effect))
    _sections(layout, rows)


class _Rows(NamedTuple):
    """Draws the settings that apply to what is baked, and grays out those that are idle."""

    saved: SWIRL_PG_bake
    unused: set[str]
    idle: set[str]

    def __call__(self, layout: UILayout, *keys: str) -> None:
        for key in keys:
            if key not in self.unused:
                row = layout.row()
                row.active = key not in self.idle
                row.prop(self.saved, key)


def _sections(layout: UILayout, rows: _Rows) -> None:
    saved = rows.saved
    if body := section(layout, "Timing"):
        if "clips" not in rows.unused:
            body.prop(saved, "ramp")
            body.prop(saved, "clips", text="Open, Loop, Close")
        playback = body.row()
        playback.active = "clips" in rows.unused or not saved.clips
        playback.prop(saved, "playback")
        _switched(body, saved, "use_duration", "Duration")
        _switched(body, saved, "use_range", "Range")
        rows(body, "repeat", "shutter")
    if body := section(layout, "Post-Processing"):
        rows(body, "exposure", "tonemap", "bloom", "samples")
    for title, keys in _PLAIN_SECTIONS.items():
        if body := section(layout, title):
            rows(body, *keys)
    if body := section(layout, "Files"):
        scenes = body.column()
        scenes.active = "scenes" not in rows.idle
        _toggles(scenes, saved, "scenes", list(Offer))
        rows(body, "format", "alpha", "blend_space", "data_scale", "data_depth")
        also = body.column(heading="Also")
        also.prop(saved, "sequence")
        also.prop(saved, "preview")
        _switched(body, saved, "use_columns", "Columns")
        _switched(body, saved, "use_padding", "Padding")
        body.prop(saved, "backend")
