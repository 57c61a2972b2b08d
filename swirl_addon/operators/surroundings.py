"""What a portal touches, and what it lies on."""

from bpy.props import BoolProperty
from bpy.types import Context

from .. import api
from ..errors import SwirlError
from .base import EditingOperator


class SWIRL_OT_add_contact(EditingOperator):
    """Draw a bright line and ripples where the other selected objects cross the portal"""

    bl_idname = "swirl.add_contact"
    bl_label = "Add Contact"

    remove: BoolProperty(options={"HIDDEN", "SKIP_SAVE"})

    def run(self, context: Context) -> None:
        (api.remove_contact if self.remove else api.add_contact)(context.active_object)


class SWIRL_OT_conform(EditingOperator):
    """Lay the portal on the other selected mesh, such as a column or a cloth"""

    bl_idname = "swirl.conform"
    bl_label = "Conform"

    remove: BoolProperty(options={"HIDDEN", "SKIP_SAVE"})

    def run(self, context: Context) -> None:
        others = [obj for obj in context.selected_objects if obj != context.active_object]
        if len(others) != 1 and not self.remove:
            raise SwirlError("Select the surface, then the portal")
        api.conform(context.active_object, None if self.remove else others[0])
