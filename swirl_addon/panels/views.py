"""An effect's controls, one view at a time: Look, Animate or Bake."""

from bpy.types import Context, UILayout

from ..components import strips
from ..model.effect import Effect, Family, is_traced
from ..model.parameters import Role
from ..scene.state.owner import Owner, effect_of, is_editable, owner_of, read
from . import animation, flipbook, library, parameters, shader_controls
from .tabs import VIEW, View
from .widgets import notice

# The table's sections that are not part of the look.
_VIEW_OF = {"Motion": View.ANIMATE, "Time": View.ANIMATE, "For Baking": View.BAKE}


def _tabs(layout: UILayout, context: Context, offered: list[View]) -> View:
    row = layout.row(align=True)
    row.scale_y = 1.25
    for view in offered:
        row.prop_enum(context.window_manager, VIEW, view)
    chosen = View(getattr(context.window_manager, VIEW))
    return chosen if chosen in offered else View.LOOK


def _shot_buttons(column: UILayout, context: Context, owner: Owner, effect: Effect) -> None:
    if effect.on_screen:
        # Traced rays are in the render's own passes.
        column.enabled = not (is_traced(read(owner, effect)[0]) and context.engine == "CYCLES")
        column.operator("swirl.add_passes", icon="RENDERLAYERS")
    elif effect.family is Family.PORTAL:
        column.operator("swirl.add_passes", icon="RENDERLAYERS")
    elif Role.IMAGE in effect.roles:
        column.operator("swirl.fit_to_camera", icon="VIEW_CAMERA")


def _buttons_for_selection(layout: UILayout, context: Context) -> None:
    """Offers all that a portal can do with the other selected objects."""
    others = (effect_of(owner_of(obj)) for obj in context.selected_objects[:2])
    if any(effect and effect.is_foreign for effect in others):
        layout.operator("swirl.put_inside")
        return
    grid = layout.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
    grid.operator("swirl.link_portals", text="Link")
    for name in ("fill_opening", "add_contact", "conform"):
        grid.operator(f"swirl.{name}")


def draw(layout: UILayout, context: Context, owner: Owner, effect: Effect) -> None:
    in_scene = not strips.is_on_strip(owner)
    if in_scene:
        library.draw_active(layout, context, owner)
    if not is_editable(owner):
        notice(layout, "Linked from another file", "LINKED")
    view = _tabs(layout, context, [each for each in View if in_scene or each is not View.BAKE])

    def draw_sections() -> None:
        titles = parameters.sections_of(context, owner, effect)
        shown = (title for title in titles if _VIEW_OF.get(title, View.LOOK) is view)
        parameters.draw(layout, owner, effect, shown)

    if view is View.BAKE:
        flipbook.draw(layout, context, owner)
        draw_sections()
    elif view is View.ANIMATE:
        animation.draw_beats(layout, context, owner, effect, in_scene)
        draw_sections()
        animation.draw_curves(layout, owner)
    else:
        if Role.DESTINATION in effect.roles and len(context.selected_objects) > 1:
            _buttons_for_selection(layout, context)
        draw_sections()
        shader_controls.draw(layout, owner)
        if in_scene:
            _shot_buttons(layout.column(align=True), context, owner, effect)
