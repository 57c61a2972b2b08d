"""A portal's window: a copy of its faces that marks where the second image goes, in an AOV.

The portal's own material is blended, and EEVEE writes no AOV for those.
"""

import zlib
from typing import cast

import bpy
from bpy.types import GeometryNodeTree, Material, NodesModifier, NodeTree, Object

from ... import compat
from ..nodes.builder import NodeBuilder, declare_sockets
from ..nodes.generated import shared_group
from ..state import images
from ..state.owner import DIGEST_KEY, read, require_effect
from . import material as surface
from . import meshes
from .exits import Link

_GAP = 0.003


def new_object() -> Object:
    obj = bpy.data.objects.new("Window", bpy.data.meshes.new("Window"))
    obj.hide_select = obj.hide_viewport = True
    for ray in ("shadow", "diffuse", "glossy", "transmission", "volume_scatter"):
        setattr(obj, f"visible_{ray}", False)
    return obj


def aov_of(obj: Object) -> str:
    """Blender would cut the object's own name short, and change its dots."""
    return f"Portal {zlib.crc32(obj.name.encode()):08x}"


def _fill(group: NodeTree) -> None:
    """Once for each side, since it must not lie in the portal's own plane."""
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


def _new_material(link: Link, aov: str, uv_map: str, is_cycles: bool) -> Material:
    material = surface.helper_material(".Window")
    nodes = NodeBuilder(material.node_tree)
    is_back = nodes.add("ShaderNodeNewGeometry").outputs["Backfacing"]
    is_seen = nodes.math("SUBTRACT", surface.is_main_view(nodes), is_back)
    given = {
        "uv": nodes.add("ShaderNodeUVMap", uv_map=uv_map).outputs[0],
        "u_ray": nodes.add("ShaderNodeCombineXYZ", [nodes.math("MAXIMUM", is_seen, 0.0)]).outputs[
            0
        ],
    }
    window, cover = surface.compiled_node(nodes, link.material, ["window"], given).outputs
    across, up, weight = nodes.add("ShaderNodeSeparateXYZ", [window]).outputs
    # EEVEE writes it only on the samples that the surface covers.
    weight = weight if is_cycles else nodes.math("DIVIDE", weight, cover)
    marks = nodes.scale(nodes.add("ShaderNodeCombineXYZ", [across, up, 1.0]).outputs[0], weight)
    nodes.add("ShaderNodeOutputAOV", [marks], aov_name=aov)
    clear = nodes.add("ShaderNodeBsdfTransparent").outputs[0]
    shown = nodes.add("ShaderNodeMixShader", [0.0 if is_cycles else cover, clear]).outputs[0]
    nodes.add("ShaderNodeOutputMaterial", [shown])
    nodes.arrange()
    return material


def refresh(obj: Object, link: Link) -> None:

    owner, portal, effect = link.material, link.portal, require_effect(link.material)
    for key in meshes.AXIS_KEYS:
        if key in portal and list(obj.get(key, ())) != list(portal[key]):
            obj[key] = list(portal[key])
    is_cycles = all(scene.render.engine == "CYCLES" for scene in portal.users_scene)
    uv_map = getattr(meshes.render_uvs(portal.data), "name", "")
    look = effect.digest, effect.chosen(read(owner, effect)[0]), images.shown(owner)
    stamp = repr((obj.name, portal, owner, look, uv_map, is_cycles))
    if obj.get(DIGEST_KEY) == stamp and obj.modifiers:
        return
    name = "Swirl FX Window"
    modifier = cast(NodesModifier, obj.modifiers.get(name) or obj.modifiers.new(name, "NODES"))
    modifier.node_group = cast(
        GeometryNodeTree, shared_group("Portal Window", "GeometryNodeTree", "window 1", _fill)
    )
    inputs = {
        **{"Portal": portal, "Effect": owner},
        "Material": _new_material(link, aov_of(obj), uv_map, is_cycles),
        # Cycles stops at the black opening, so there it lies in front.
        "Gap": _GAP if is_cycles else -_GAP,
    }
    for name, value in inputs.items():
        compat.set_modifier_input(modifier, name, value)
    obj[DIGEST_KEY] = stamp
    obj.update_tag()
