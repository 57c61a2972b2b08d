"""Checks on the meshes that carry effects."""

from collections.abc import Iterator
from functools import partial
from typing import cast

import numpy as np
from bpy.types import Material, Object, Scene

from ..compositor import cameras
from ..state.contents import Placed
from ..state.owner import effect_of, is_editable, materials_of
from ..surfaces import meshes, quads
from .problem import Problem, setting

_RAYS = 24  # across the frame


def problems(placed: list[Placed], scene: Scene) -> Iterator[Problem]:
    carriers = [each for each in placed if meshes.has_effect(each.obj)]
    for obj in dict.fromkeys(each.obj for each in carriers):
        if obj.data.polygons and not obj.data.is_editmode:
            for material in filter(effect_of, dict.fromkeys(materials_of(obj))):
                for problem in _of_mesh(obj, material):
                    yield (
                        problem
                        if is_editable(obj) and is_editable(obj.data)
                        else Problem(problem.message)
                    )
    if scene.render.engine == "CYCLES" and cameras.is_camera(scene.camera):
        allowed = cast(int, scene.path_resolve("cycles.transparent_max_bounces"))
        if len(carriers) > allowed and (layers := _most_layers(carriers, scene)) > allowed:
            message = (
                f"{layers} effects lie one behind another, but Cycles turns black past {allowed}"
            )
            more = setting(scene.cycles, "transparent_max_bounces", layers + 8)
            yield Problem(message, "More Transparent Bounces", more)


def _of_mesh(obj: Object, material: Material) -> Iterator[Problem]:
    name, loops = repr(obj.name), meshes.loops_with(obj, material)
    if not (layer := meshes.render_uvs(obj.data)):
        unwrap = partial(meshes.project_uvs, obj.data)
        yield Problem(f"{name} has no UV map, so its effect does not show", "Add UV Map", unwrap)
        return
    uvs = meshes.array_of(layer.uv, "vector", 2, np.float32)
    if loops.size and ((uvs[loops].min(axis=0) >= 1) | (uvs[loops].max(axis=0) <= 0)).any():

        def shift() -> None:
            uvs[loops] -= np.floor(uvs[loops].mean(axis=0))
            meshes.render_uvs(obj.data).uv.foreach_set("vector", uvs.ravel())
            obj.data.update()

        yield Problem(
            f"The UVs of {name} lie outside tile 1001, where its effect is", "Move UVs", shift
        )
    if material.get("use_sparks") and (plane := meshes.uv_plane(obj, material)) and not plane[1]:
        yield Problem(f"{name} is curved or unevenly mapped, so sparks miss its rim")
    marks, sized = quads.marked_with(obj, material), quads.modifiers_of(obj).values()
    if marks and material not in sized and abs(material.get(quads.REACH_KEY, 1) - marks[0]) > 1e-3:
        message = (
            f"{name} has no modifier to size it for {material.name!r}, so that is scaled to fit"
        )
        yield Problem(message, "Add Modifier", partial(quads.add_modifier, obj, material))


def _most_layers(carriers: list[Placed], scene: Scene) -> int:
    """How many of their bounding boxes a ray from the camera can pass through."""
    camera = scene.camera
    corners = np.array([[(*corner, 1) for corner in each.obj.bound_box] for each in carriers])
    to_camera = np.array([camera.matrix_world.inverted_safe() @ each.matrix() for each in carriers])
    seen = corners @ to_camera.transpose(0, 2, 1)
    seen = seen[(seen[..., 2] < 0).all(axis=1) & [not each.obj.hide_render for each in carriers]]
    frame = np.array(camera.data.view_frame(scene=scene))
    flat, edges = (
        p[..., :2] / (1 if camera.data.type == "ORTHO" else -p[..., 2:3]) for p in (seen, frame)
    )
    rays = np.linspace(edges.min(axis=0), edges.max(axis=0), _RAYS)[:, None]
    hits = ((flat.min(axis=1) < rays) & (rays < flat.max(axis=1))).astype(int)
    return int((hits[..., 0] @ hits[..., 1].T).max())
