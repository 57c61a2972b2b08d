"""Meshes placed in the scene, as GPU batches, and their depth where Blender's will not do."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, cast

import bpy
import gpu
import numpy as np
from bpy.types import ID, Depsgraph, Mesh, Object, SpaceView3D
from gpu.types import GPUBatch, GPUFrameBuffer, GPUShader, GPUShaderCreateInfo, GPUTexture
from mathutils import Matrix

from ..compiler.program import program_of
from ..compiler.targets.gpu_source import host_text
from ..render.backend import Size, Texels
from ..render.gpu_backend import Shader, Textures, drawing
from ..scene.meshes import array_of, corner_vertices, render_uvs, tile_of, triangle_loops
from ..scene.parts import KIND_KEY
from ..scene.state.contents import with_sets
from ..scene.state.owner import materials_of
from .caches import CACHES

# Finds a data-block again without holding it.
Name = tuple[str, str | None]
# Past these, a redraw would stall, so the rest hide nothing.
_MOST_FACES, _MOST_INSTANCES = 1_000_000, 5_000


def name_of(block: ID) -> Name:
    return block.name, block.library.filepath if block.library else None


@dataclass
class MeshInstance:
    placer: Name  # This object's visibility decides whether the mesh is drawn.
    matrix: Matrix
    batch: GPUBatch
    corners: Texels  # These are the corners of its bounding box, in world space.

    def is_visible(self, space: SpaceView3D) -> bool:
        return is_visible(self.placer, space)

    def draw(self, shader: GPUShader) -> None:
        self.batch.draw(shader)


def is_visible(name: Name, space: SpaceView3D) -> bool:
    if not (obj := bpy.data.objects.get(name)):
        return False
    sets = list(with_sets(bpy.context.scene))[1:]
    layers = (each.view_layers[0] for each in sets if each in obj.users_scene)
    return bool(
        obj.visible_get(viewport=space) or any(obj.visible_get(view_layer=v) for v in layers)
    )


def corners_of(obj: Object, matrix: Matrix) -> Texels:
    box = np.array([(*corner, 1.0) for corner in obj.bound_box], np.float32)
    return box @ np.array(matrix, np.float32).T


def opaque(depsgraph: Depsgraph, is_wanted: Callable[[Texels], bool]) -> Iterator[MeshInstance]:
    """Yields the opaque meshes and instances whose corners pass the test."""
    faces = count = 0
    for instance in depsgraph.object_instances:
        obj, matrix = instance.object, instance.matrix_world
        if (
            not isinstance(obj.data, Mesh)
            or KIND_KEY in obj
            or obj.display_type in ("WIRE", "BOUNDS")
        ):
            continue
        clear = [each is not None and each.diffuse_color[3] < 1 for each in materials_of(obj)]
        if clear and all(clear):
            continue
        if (count := count + 1) > _MOST_INSTANCES:
            return
        corners = corners_of(obj, matrix)
        if is_wanted(corners) and faces + len(obj.data.polygons) < _MOST_FACES:
            faces += len(obj.data.polygons)
            placer = name_of((instance.parent or obj).original)
            for slot in [i for i, c in enumerate(clear) if not c] if any(clear) else [None]:
                if batch := batch_of(obj, slot):
                    yield MeshInstance(placer, matrix.copy(), batch, corners)


def batch_of(evaluated: Object, slot: int | None, attribute: str = "") -> GPUBatch | None:
    """Gives the faces that use a material slot, or all of them, or None if there are none. With the
    `attribute` that holds a body's data, the batch is for a `BodyShader`."""
    batches = CACHES.batches.setdefault(evaluated.original.session_uid, {})
    key = evaluated.data.as_pointer(), slot  # one object may instance many meshes
    if key not in batches:
        mesh = evaluated.to_mesh()
        try:
            last_slot = len(evaluated.material_slots) - 1
            if attribute:
                batches[key] = _body_batch(mesh, attribute)
            else:
                batches[key] = _batch(mesh, slot, last_slot, tile_of(evaluated))
        finally:
            evaluated.to_mesh_clear()
    return batches[key]


def _batch(
    mesh: Mesh, slot: int | None, last_slot: int, tile: tuple[float, float]
) -> GPUBatch | None:
    loops = triangle_loops(mesh)
    if slot is not None:
        slots = array_of(mesh.loop_triangles, "material_index", 1, np.int32)[:, 0]
        loops = loops[np.minimum(slots, last_slot) == slot]
    if not (loops := loops.ravel()).size:
        return None
    vertices, layer = corner_vertices(mesh)[loops], render_uvs(mesh)
    uvs = (
        array_of(layer.uv, "vector", 2, np.float32)[loops]
        if layer
        else np.zeros((len(loops), 2), "f")
    )
    uvs -= np.array(tile, np.float32)
    places = array_of(mesh.vertices, "co", 3, np.float32)[vertices]
    return GPUBatch(type="TRIS", buf=_vertex_buffer({"position": places, "uv": uvs}))


def _body_batch(mesh: Mesh, attribute: str) -> GPUBatch | None:
    triangles = corner_vertices(mesh)[triangle_loops(mesh)]
    if not (triangles.size and (stored := mesh.attributes.get(attribute))):
        return None
    values = cast(bpy.types.FloatAttribute, stored).data
    places = array_of(mesh.vertices, "co", 3, np.float32)
    if stored.data_type == "FLOAT":  # This is the heat of trails, which need no normals.
        data, normals = array_of(values, "value", 1, np.float32).repeat(3, axis=1), places
    else:
        data = array_of(values, "vector", 3, np.float32)
        normals = array_of(mesh.vertex_normals, "vector", 3, np.float32)
    buffer = _vertex_buffer({"position": places, "data": data, "normal": normals})
    indices = gpu.types.GPUIndexBuf(type="TRIS", seq=cast(Any, triangles))
    return GPUBatch(type="TRIS", buf=buffer, elem=indices)


def _vertex_buffer(content: dict[str, Texels]) -> gpu.types.GPUVertBuf:
    layout = gpu.types.GPUVertFormat()
    for name, values in content.items():
        layout.attr_add(id=name, comp_type="F32", len=values.shape[1], fetch_mode="FLOAT")
    buffer = gpu.types.GPUVertBuf(layout, len(content["position"]))
    for name, values in content.items():
        buffer.attr_fill(name, values)
    return buffer


class MeshShader(Shader):
    def describe(self, info: GPUShaderCreateInfo) -> None:
        interface = gpu.types.GPUStageInterfaceInfo("swirl_surface")
        interface.smooth("VEC2", "fx_uv")
        interface.smooth("VEC3", "fx_seen")
        interface.smooth("VEC3", "fx_ray")
        info.push_constant("MAT4", "fx_to_view")
        info.vertex_in(0, "VEC3", "position")
        info.vertex_in(1, "VEC2", "uv")
        info.vertex_out(interface)
        info.push_constant("MAT4", "fx_matrix")
        info.vertex_source(host_text("viewport#mesh_vertex"))


class BodyShader(MeshShader):
    def describe(self, info: GPUShaderCreateInfo) -> None:
        interface = gpu.types.GPUStageInterfaceInfo("swirl_body")
        for name in ("fx_data", "fx_normal", "fx_ray"):
            interface.smooth("VEC3", name)
        for index, name in enumerate(("position", "data", "normal")):
            info.vertex_in(index, "VEC3", name)
        info.vertex_out(interface)
        info.push_constant("MAT4", "fx_to_view")
        info.push_constant("MAT4", "fx_matrix")
        info.vertex_source(host_text("viewport#body_vertex"))


@CACHES.memoized(1)
def _depth_only() -> MeshShader:
    return MeshShader(program_of("main"), host_text("viewport#mesh_depth"))


@CACHES.memoized(4)
def layer(size: Size) -> tuple[GPUFrameBuffer, Textures]:
    """Makes a framebuffer to draw meshes into, and gives it with its textures."""
    color, depth = GPUTexture(size, format="RGBA16F"), GPUTexture(size, format="DEPTH_COMPONENT32F")
    return GPUFrameBuffer(color_slots=color, depth_slot=depth), {"color": color, "depth": depth}


def draw_depth(
    instances: Iterable[MeshInstance], view: Matrix, clear: GPUFrameBuffer | None = None
) -> None:
    """Draws the meshes' depth into the bound framebuffer, which is cleared first if it is given as
    `clear`."""
    shader = _depth_only().native
    with drawing("ADDITIVE_PREMULT", "LESS_EQUAL", write_depth=True):
        if clear:
            clear.clear(color=(0, 0, 0, 0), depth=1.0)
        shader.bind()
        for instance in instances:
            shader.uniform_float("fx_matrix", view @ instance.matrix)
            instance.draw(shader)
        gpu.shader.unbind()
