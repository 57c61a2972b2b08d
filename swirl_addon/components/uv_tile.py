"""Shows an effect on UVs that lie in any UDIM tile, as it would on the same UVs in tile 1001."""

from collections.abc import Iterable

import numpy as np
from bpy.types import Material, Node, NodeSocket, Object, bpy_struct

from ..scene import meshes
from ..scene.component import Copy, CopyComponent, Look, Order
from ..scene.meshes import TILE_KEY
from ..scene.nodes import materials, supplied
from ..scene.nodes.builder import NodeBuilder
from ..scene.nodes.effect_node import effect_nodes, inputs_of
from ..scene.state.owner import is_editable, write

_CORNERS_MEASURED = 256


def _tile_under(copy: Copy) -> tuple[float, float]:
    """Finds the tile of the effect's faces. Faces that reach into tile 1001 count as there."""
    mesh, layer = copy.obj.data, meshes.render_uvs(copy.obj.data)
    if mesh.is_editmode:
        return meshes.tile_of(copy.obj)
    loops = meshes.loops_with(copy.obj, copy.look.owner)
    if not (layer and loops.size):
        return 0.0, 0.0
    some = loops[:: len(loops) // _CORNERS_MEASURED + 1].tolist()
    uvs = np.array([layer.uv[loop].vector for loop in some])
    if (uvs.min(axis=0) < 1).all() and (uvs.max(axis=0) > 0).all():
        return 0.0, 0.0
    across, up = np.floor(np.median(uvs, axis=0)).tolist()
    return across, up


def _plain_uv_inputs(material: Material) -> list[NodeSocket]:
    """Finds the effect's inputs that take the mesh's UVs as they are."""
    sockets = filter(None, (inputs_of(node).get("uv") for node in effect_nodes(material)))
    return [s for s in sockets if s.is_linked and materials.is_mesh_uv(s.links[0].from_socket)]


class UvTile(CopyComponent):
    """The object holds its tile, so meshes in different tiles can share one material."""

    name = "uv_tile"
    order = Order.VALUES
    keys = (TILE_KEY,)
    example = """
for corner in prop.data.uv_layers[0].uv:
    corner.vector.x += 1
api.apply_preset("classic_portal", [prop])
"""

    def applies_to(self, look: Look) -> bool:
        return not look.effect.on_screen

    def is_wanted(self, copy: Copy) -> bool:
        return any(_tile_under(copy))

    def signature(self, copy: Copy) -> object:
        tile = _tile_under(copy)
        names_tile = np.floor(copy.look.values["center"]).tolist() == list(tile)
        return tile, names_tile, len(_plain_uv_inputs(copy.look.material))

    def build(self, copy: Copy) -> None:
        tile, material = _tile_under(copy), copy.look.material
        copy.obj[TILE_KEY] = (*tile, 0.0)
        copy.obj.update_tag()
        if not is_editable(material):
            return
        # Center counts from the tile's own corner, so one that names the tile is converted.
        center = np.subtract(copy.look.values["center"], tile)
        if not np.floor(center).any():
            write(material, copy.look.effect, {"center": center.tolist()})
        nodes = NodeBuilder(material.node_tree)
        for socket in _plain_uv_inputs(material):
            source = socket.links[0].from_socket
            nodes.connect(moved := supplied.in_first_tile(nodes, source), socket)
            moved.node.location, moved.node.hide = source.node.location.copy(), True
            moved.node.location.y += 40

    def mute(self, copy: Copy) -> None:
        self.remove(copy.obj)

    def remove(self, obj: Object) -> None:
        """Removes the tile's property. The node stays, since without the property it changes
        nothing."""
        if obj.pop(TILE_KEY, None) is not None:
            obj.update_tag()

    def made(self, copy: Copy) -> Iterable[bpy_struct]:
        nodes: Iterable[Node] = copy.look.material.node_tree.nodes
        return [node for node in nodes if supplied.is_tile_node(node)]
