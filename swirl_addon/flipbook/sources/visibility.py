"""What a render of the scene shows of some objects."""

from collections.abc import Iterable, Iterator, Sequence

import bpy
import numpy as np
from bpy.types import Depsgraph, LayerCollection, Object, RenderEngine, Scene, ViewLayer

from ... import compat
from ...model.parameters import Value
from ...model.srgb import Floats

_DRAWN = {"MESH", "CURVE", "FONT", "SURFACE", "META", "CURVES", "POINTCLOUD", "VOLUME"}
_DRAWN |= {"GREASEPENCIL"}


def rendered_layer(scene: Scene) -> ViewLayer:
    """Gives the view layer that the user is working in, or if that is not rendered, one that is."""
    layers = (bpy.context.view_layer, *scene.view_layers)
    own = [layer for layer in layers if layer.id_data == scene]
    return next((layer for layer in own if layer.use), own[0])


def _in_renders(layer: LayerCollection) -> Iterator[Object]:
    if layer.collection.hide_render:
        return
    if not layer.exclude:
        yield from layer.collection.objects
    for child in layer.children:
        yield from _in_renders(child)


def in_renders(objects: Sequence[Object], scene: Scene) -> list[Object]:
    """Leaves out what no frame can show. Whatever is keyed or driven is left to the render."""
    if set(scene.objects).isdisjoint(objects):  # An asset that is in no scene has no view layer.
        enabled = {o for o in objects if not all(home.hide_render for home in o.users_collection)}
    else:
        enabled = set(_in_renders(rendered_layer(scene).layer_collection))
    placed = (obj for obj in objects if obj in enabled)
    return [obj for obj in placed if not obj.hide_render or _is_switched(obj)]


def _is_switched(obj: Object) -> bool:
    """Tells whether keys or drivers may change its visibility."""
    animation = obj.animation_data
    if not animation:
        return False
    paths = (curve.data_path for curve in (*animation.drivers, *compat.action_curves(obj)))
    switches = ("hide_render", "visible_camera", "is_holdout")
    return bool(animation.nla_tracks) or any(path in switches for path in paths)


def roles_of(obj: Object, scene: Scene) -> tuple[bool, bool]:
    """Tells whether its collections make it a holdout, and whether they show it only indirectly."""
    layer = rendered_layer(scene)
    return obj.holdout_get(view_layer=layer), obj.indirect_only_get(view_layer=layer)


def is_plainly_shown(obj: Object, scene: Scene) -> bool:
    is_special = obj.is_holdout or any(roles_of(obj, scene)) or _is_switched(obj)
    return obj.visible_camera and not is_special


def why_hidden(objects: Sequence[Object], scene: Scene) -> str | None:
    """Says why a render shows none of them, if their switches tell."""
    drawn = [obj for obj in objects if obj.type in _DRAWN or obj.is_instancer]
    if not drawn:
        return "it has nothing to frame: add something that renders"
    if not (shown := in_renders(drawn, scene)):
        if drawn[0].hide_render:
            return f"{drawn[0].name!r} is disabled in renders"
        return f"{drawn[0].name!r} is in a collection that is excluded, or disabled in renders"
    if all(obj.is_holdout or any(roles_of(obj, scene)) or not obj.visible_camera for obj in shown):
        return f"{shown[0].name!r} is a holdout, or is hidden from the camera"
    return None


def corners_at(scene: Scene, moment: float, left_out: Iterable[Object] = ()) -> Floats:
    """Gives the corners of all that a render of the scene draws then, with instances and particles.

    Only a render engine is handed the scene as renders evaluate it, so this makes one.
    """
    found, skipped = [np.empty((0, 3))], set(left_out)

    class Measure(RenderEngine):
        bl_idname = bl_label = "SWIRL_MEASURE"

        def render(self, depsgraph: Depsgraph) -> None:  # type: ignore[override]
            for each in depsgraph.object_instances:
                source: Value = each.parent if each.is_instance else each.object
                if _is_seen(each) and source.original not in skipped:
                    matrix = each.matrix_world
                    corners = np.array(each.object.bound_box) @ np.array(matrix.to_3x3()).T
                    if np.ptp(corners, axis=0).any():  # An object with no geometry has no box.
                        found.append(corners + matrix.translation[:])

    engine = scene.render.engine
    bpy.utils.register_class(Measure)
    try:
        scene.render.engine = Measure.bl_idname
        render_at(scene, moment, write_still=False)
    finally:
        scene.render.engine = engine
        bpy.utils.unregister_class(Measure)
    return np.vstack(found)


def _is_seen(instance: Value) -> bool:
    obj = instance.object
    is_drawn = obj.type in _DRAWN and (instance.show_self or instance.is_instance)
    return bool(is_drawn and obj.visible_camera and not obj.is_holdout)


def render_at(scene: Scene, moment: float, write_still: bool = True) -> None:
    scene.frame_current, scene.frame_subframe = int(moment // 1), moment % 1
    compat.fill_in_view_layers()
    # A scene that is only named would be put on the current scene's frame.
    with bpy.context.temp_override(scene=scene, view_layer=scene.view_layers[0]):
        bpy.ops.render.render(write_still=write_still)
