"""The camera backdrop: a render of the scene, for an effect to bend."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Object, Scene

from ... import compat
from ...compiler.placement import placed
from ...errors import SwirlError
from ...model.effect import Uniforms
from ...model.parameters import Role
from ...model.textures import Pixels
from ...scene.compositor import cameras, sky
from ...scene.state import color, playhead
from ...scene.state.owner import Owner, materials_of
from ...scene.state.renders import color_of, leaving_no_result, read_passes, to_exr
from ..plan import Plan
from .images import with_images


def over_camera(plan: Plan, owner: Owner, scene: Scene) -> Plan:
    """With the camera's view on the first frame baked, and a screen effect where that sees it."""
    effect, key = plan.effect, plan.effect.roles[Role.IMAGE]
    picture, depth = _rendered(owner, scene, plan.moment(0), plan.inner_size)
    footage = {name: movie for name, movie in plan.source.footage.items() if name != key}
    plan = plan.with_source(
        images={**plan.source.images, key: picture, "depth": depth}, footage=footage
    )
    if not isinstance(owner, Object):
        return plan
    view = _camera_uniforms(owner, scene, plan.moment(0), plan.inner_size)
    around: Uniforms = {}
    if Role.SKY in effect.roles:
        world = sky.sky_of(scene.world)
        plan = with_images(plan, sky.textures(effect, world))
        around = sky.uniforms(world, bpy.context.evaluated_depsgraph_get())
    options = plan.options
    return plan.with_uniforms(lambda own: placed(effect, options, {**own, **around}, view))


@contextmanager
def _at_frame(scene: Scene, frame: float) -> Iterator[Object]:
    """Gives the camera, which a marker may have switched."""
    with playhead.kept(scene):
        playhead.go_to(scene, frame)
        if not (scene.camera and cameras.is_camera(scene.camera)):
            raise SwirlError("The scene has no camera to render a backdrop with")
        yield scene.camera


def _camera_uniforms(owner: Object, scene: Scene, frame: float, size: tuple[int, int]) -> Uniforms:
    """How that render sees a screen effect's Empty."""
    with _at_frame(scene, frame) as camera:
        depsgraph = bpy.context.evaluated_depsgraph_get()
        evaluated = camera.evaluated_get(depsgraph), owner.evaluated_get(depsgraph)
        view = cameras.seen_by(*evaluated, size[0] / size[1], scene.render.resolution_y)
        return {**view, "frame_pixels": (size[1],)}


def _rendered(
    owner: Owner, scene: Scene, frame: float, size: tuple[int, int]
) -> tuple[Pixels, Pixels]:
    """The color and its depth, without the compositor or the effect's own meshes."""
    carriers = [o for o in scene.objects if owner in materials_of(o) and not o.hide_render]
    with _at_frame(scene, frame), tempfile.TemporaryDirectory() as folder, leaving_no_result():
        copy = scene.copy()
        try:
            for obj in carriers:
                obj.hide_render = True
            to_exr(copy, size)
            copy.render.use_persistent_data = False  # which would outlive the copy
            copy.render.filepath = f"{folder}/backdrop.exr"
            compat.render(copy, write_still=True)
            passes = read_passes(Path(copy.render.filepath))
        finally:
            for obj in carriers:
                obj.hide_render = False
            bpy.data.scenes.remove(copy)
    picture = color.transform(color_of(passes), color.to_rec709())
    return picture, np.dstack([passes["Depth.Z"]] * 4)
