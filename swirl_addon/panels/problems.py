"""The box of problems. Checks take too long for a redraw, so it shows what they last found."""

from bpy.types import Scene, UILayout

from ..api.checks import current_problems
from ..viewport.handlers import all_areas
from .widgets import notice

_MOST_SHOWN = 5
_found: dict[str, str] = {}  # each message, and the label of its fix


def update(scene: Scene) -> None:
    found = {problem.message: problem.fix_label for problem in current_problems(scene)}
    if found != _found:
        _found.clear()
        _found.update(found)
        for area in all_areas():
            area.tag_redraw()


def draw(layout: UILayout) -> None:
    box = layout.box() if _found else layout
    for message, fix_label in list(_found.items())[:_MOST_SHOWN]:
        notice(box, message)
        if fix_label:
            box.operator("swirl.fix_problem", text=fix_label).message = message
    if len(_found) > _MOST_SHOWN:
        box.label(text=f"and {len(_found) - _MOST_SHOWN} more")
