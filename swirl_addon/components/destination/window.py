"""A portal's window: a copy of its faces that marks where the second image goes, in an AOV.

The portal's own material is blended, and EEVEE writes no AOV for those.
"""

import zlib
from collections.abc import Iterable

import bpy
from bpy.types import ID, Material, NodeTree, Object
from mathutils import Matrix

from ...scene import meshes, parts
from ...scene.component import Copy, Look
from ...scene.nodes import modifiers, supplied
from ...scene.nodes.builder import NodeBuilder, declare_sockets
from ...scene.nodes.generated import shared_group
from ...scene.nodes.materials import HELPER_KEY, helper_material
from ...scene.state import survey
from ...scene.state.schema import Key
from . import exits

AOV_KEY = Key("aov", str)
_SURFACE_KEYS = (
    *meshes.AXIS_KEYS,
    meshes.TILE_KEY,
)  # Its material reads these, as the portal's does.
_GAP = 0.003
_HOOKS = ("window",)
_IN_CYCLES = "In Cycles"  # This names the node that says which engine renders the window.


def _aov_named(text: str) -> str:
    """Makes an AOV's name from a checksum of the text. Blender would cut an object's own name
    short, and change its dots."""
    return f"Portal {zlib.crc32(text.encode()):08x}"


def aov_of(window: Object) -> str:
    return AOV_KEY.on(window) or _aov_named(window.name)


@survey.remembered
def _linked_aovs() -> set[str]:
    linked = (obj for obj in bpy.data.objects if obj.library)
    return {aov_of(obj) for obj in linked if obj.get(parts.KIND_KEY) == Window.name}


def _free_aov(window: Object) -> str:
    """Finds an AOV name that no linked window uses. A linked window may have the same name, and
    cannot change its own AOV."""
    aov = _aov_named(window.name)
    while aov in _linked_aovs():
        aov = _aov_named(aov)
    return aov


def _fill(group: NodeTree) -> None:
    """Builds the group that copies the portal's faces. It makes a copy on each side, since the
    window must not lie in the portal's own plane."""
    kinds = {"Portal": "Object", "Effect": "Material", "Material": "Material", "Gap": "Float"}
    declare_sockets(group, {"Geometry": "Geometry"}, kinds)
    nodes = NodeBuilder(group)
    portal, effect, material, gap, _ = nodes.add("NodeGroupInput").outputs
    whole = nodes.add("GeometryNodeObjectInfo", [portal]).outputs["Geometry"]
    has_effect = nodes.add("GeometryNodeMaterialSelection", [effect]).outputs[0]
    front = nodes.add("GeometryNodeSeparateGeometry", [whole, has_effect], domain="FACE").outputs[0]
    offset = nodes.scale(nodes.add("GeometryNodeInputNormal").outputs[0], gap)
    sides = (front, nodes.one("GeometryNodeFlipFaces", front))
    both = nodes.join(*(nodes.one("GeometryNodeSetPosition", s, None, None, offset) for s in sides))
    nodes.add("NodeGroupOutput", [nodes.one("GeometryNodeSetMaterial", both, None, material)])


def _new_material(look: Look) -> Material:
    material = helper_material(".Window")
    nodes = NodeBuilder(material.node_tree)
    is_back = nodes.add("ShaderNodeNewGeometry").outputs["Backfacing"]
    is_seen = nodes.math(
        "MAXIMUM", nodes.math("SUBTRACT", supplied.is_main_view(nodes), is_back), 0.0
    )
    given = {
        "uv": supplied.in_first_tile(nodes, nodes.one("ShaderNodeUVMap")),
        "u_ray": nodes.one("ShaderNodeCombineXYZ", is_seen),
    }
    window, cover = parts.new_hooks_node(nodes, look, _HOOKS, given).outputs
    across, up, weight = nodes.add("ShaderNodeSeparateXYZ", [window]).outputs
    in_cycles = nodes.one("ShaderNodeValue", name=_IN_CYCLES, label=_IN_CYCLES)
    # EEVEE writes it only on the samples that the surface covers.
    weight = nodes.mix(nodes.math("DIVIDE", weight, cover), weight, in_cycles)
    marks = nodes.scale(nodes.one("ShaderNodeCombineXYZ", across, up, 1.0), weight)
    nodes.add("ShaderNodeOutputAOV", [marks])
    clear = nodes.one("ShaderNodeBsdfTransparent")
    shown = nodes.one("ShaderNodeMixShader", nodes.mix(cover, 0.0, in_cycles), clear)
    nodes.add("ShaderNodeOutputMaterial", [shown])
    nodes.arrange()
    return material


def _uv_map(portal: Object) -> str:
    layer = meshes.render_uvs(portal.data)
    return layer.name if layer else ""


def _is_cycles(portal: Object) -> bool:
    return all(scene.render.engine == "CYCLES" for scene in survey.scenes_of(portal))


def _set_up(material: Material, portal: Object, aov: str) -> None:
    if HELPER_KEY not in material:
        return
    for node in material.node_tree.nodes:
        if isinstance(node, bpy.types.ShaderNodeUVMap):
            node.uv_map = _uv_map(portal)
        elif isinstance(node, bpy.types.ShaderNodeOutputAOV):
            node.aov_name = aov
        elif node.name == _IN_CYCLES:
            node.outputs[0].default_value = float(_is_cycles(portal))


class Window(parts.PartComponent):
    name = "window"
    label = "Window"
    keys = (AOV_KEY,)
    transparent_layers = 2
    watches_collections = True
    example = "api.set_destination(api.add_effect('blue_oval'), target)"

    def applies_to(self, look: Look) -> bool:
        return exits.EXIT_KEY in look.owner

    def is_wanted(self, copy: Copy) -> bool:
        link = exits.link_of(copy.obj)
        if not link or link.material != copy.look.owner:
            return False
        return any(map(link.needs_window, survey.scenes_of(copy.obj)))

    def sources(self, copy: Copy) -> Iterable[ID | str | None]:
        return *super().sources(copy), *exits.link_sources(copy.obj), *survey.scenes_of(copy.obj)

    def built_from(self, copy: Copy) -> object:
        axes = [list(copy.obj.get(key, ())) for key in _SURFACE_KEYS]
        part = parts.part_of(copy.obj, self.name)
        return (
            copy.look.compiled_from,
            part and _free_aov(part),
            axes,
            _uv_map(copy.obj),
            _is_cycles(copy.obj),
        )

    def frame(self, copy: Copy) -> Matrix:
        return Matrix()

    def new_object(self) -> Object:
        obj = bpy.data.objects.new(self.label, bpy.data.meshes.new(self.label))
        obj.hide_select = obj.hide_viewport = True
        for ray in ("shadow", "diffuse", "glossy", "transmission", "volume_scatter"):
            setattr(obj, f"visible_{ray}", False)
        return obj

    def update(self, copy: Copy, part: Object) -> None:
        portal, look = copy.obj, copy.look
        for key in _SURFACE_KEYS:
            part[key] = list(portal.get(key, (0.0, 0.0, 0.0)))
        group = shared_group("Portal Window", "GeometryNodeTree", "window 1", _fill)
        modifier = parts.part_modifier(part, "Window", "window ", group)
        if material := parts.own_material(modifier, "Material"):
            parts.update_hooks_node(material, look, _HOOKS)
        else:
            material = _new_material(look)
        part[AOV_KEY] = _free_aov(part)
        _set_up(material, portal, part[AOV_KEY])
        # Cycles stops at the black opening, so there it lies in front.
        gap = _GAP if _is_cycles(portal) else -_GAP
        inputs = {"Portal": portal, "Effect": look.owner, "Material": material, "Gap": gap}
        modifiers.set_inputs(modifier, inputs)
