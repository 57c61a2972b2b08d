"""Where a portal leads, and what goes through it."""

from bpy.props import BoolProperty
from bpy.types import Context, Object

from .. import api
from ..errors import SwirlError
from .add import show_new_scene
from .base import EditingOperator, ImageOpener, Operator, active_owner


def _other_selected(context: Context, what: str) -> Object:
    """Gives the one object that is selected beside the active portal."""
    others = [obj for obj in context.selected_objects if obj != context.active_object]
    if len(others) != 1:
        raise SwirlError(f"Select {what}, then the portal")
    return others[0]


class SWIRL_OT_link_portals(EditingOperator):
    """Make two selected portals each other's exit. Any other selected object becomes the exit"""

    bl_idname = "swirl.link_portals"
    bl_label = "Link Selected Portals"

    def run(self, context: Context) -> None:
        from ..scene.state.owner import given_or_active, owner_of

        other = _other_selected(context, "the exit")
        link = api.link_portals if owner_of(other) else api.set_destination
        link(given_or_active(context.active_object), other)


class SWIRL_OT_put_inside(EditingOperator):
    """Show the other selected shader inside the portal's rim, and have it open with the portal"""

    bl_idname = "swirl.put_inside"
    bl_label = "Put Inside"

    def run(self, context: Context) -> None:
        api.put_inside(context.active_object, _other_selected(context, "the shader's quad"))


class SWIRL_OT_open_destination(ImageOpener):
    """Show an HDRI, an image or a movie through the portal"""

    bl_idname = "swirl.open_destination"
    bl_label = "Open Destination"

    filter_movie: BoolProperty(default=True, options={"HIDDEN"})

    def run(self, context: Context) -> None:
        api.set_destination(active_owner(context), self.filepath)


class SWIRL_OT_capture_panorama(EditingOperator):
    """Render what the exit sees, and show that panorama instead. It also bakes, and suits games"""

    bl_idname = "swirl.capture_panorama"
    bl_label = "Capture Panorama"

    def run(self, context: Context) -> None:
        api.capture_panorama(context.active_object)


class SWIRL_OT_pass_through(EditingOperator):
    """Cut the other selected objects at the portal, and show the rest of them at its exit"""

    bl_idname = "swirl.pass_through"
    bl_label = "Pass Through"

    def run(self, context: Context) -> None:
        api.add_pass_through(context.active_object)


class SWIRL_OT_fly_through(EditingOperator):
    """Carry the scene's camera to the other side as it crosses the portal or the wormhole"""

    bl_idname = "swirl.fly_through"
    bl_label = "Fly Through"

    remove: BoolProperty(options={"HIDDEN", "SKIP_SAVE"})

    def run(self, context: Context) -> None:
        (api.remove_fly_through if self.remove else api.add_fly_through)(context.active_object)


class SWIRL_OT_add_portal_room(Operator):
    """Make a new scene that is ready to render: a room, with a portal to a sunlit place"""

    bl_idname = "swirl.add_portal_room"
    bl_label = "Portal to Another Place"

    def run(self, context: Context) -> None:
        previous = context.scene.name
        api.add_portal_room()
        show_new_scene(self, context, previous)
