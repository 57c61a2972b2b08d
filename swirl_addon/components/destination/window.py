"""A portal's window: a copy of its faces that marks where the second image goes, in an AOV.

The portal's own material is blended, and EEVEE writes no AOV for those. Drivers read
the engine, and leave the window empty where Cycles carries rays to the exit instead.
"""

import zlib
from collections.abc import Iterable

import bpy
from bpy.types import ID, Material, NodesModifier, NodeSocket, NodeTree, Object
from mathutils import Matrix

from ...scene import meshes, parts
from ...scene.animation.drivers import Variable, drive
from ...scene.component import Copy, Look
from ...scene.compositor.view import IS_CYCLES
from ...scene.nodes import modifiers, supplied
from ...scene.nodes.builder import NodeBuilder, declare_sockets
from ...scene.nodes.generated import shared_group
from ...scene.nodes.materials import HELPER_KEY, helper_material
from ...scene.state import survey
from ...scene.state.schema import Key
from . import exits
from .exits import Link

AOV_KEY = Key("aov", str)
_SURFACE_KEYS = (
    *meshes.AXIS_KEYS,
    meshes.TILE_KEY,
)  # Its material reads these, as the portal's does.
_GAP = 0.003
_HOOKS = ("window",)
# These name the nodes of its material that are set for each portal.
_MARKS, _ORIGINS, _CENTER, _AXES = "Marks", "Origins", "Center", ("Across", "Up")
ENGINE = Variable(None, "render.engine")  # EEVEE is always the first.
_ENGINES = {"engine": ENGINE, "cycles": IS_CYCLES}


def _aov_named(text: str) -> str:
    """Makes an AOV's name from a checksum of the text. Blender would cut an object's own name
    short, and change its dots."""
    return f"Portal {zlib.crc32(text.encode()):08x}"


def aov_of(window: Object) -> str:
    return AOV_KEY.on(window) or _aov_named(window.name)


def origins_aov(aov: str) -> str:
    """Names the AOV that tells a window's instances apart, by where each has its origin."""
    return f"{aov} Origins"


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
    kinds["Is Used"] = "Bool"
    declare_sockets(group, {"Geometry": "Geometry"}, kinds)
    nodes = NodeBuilder(group)
    portal, effect, material, gap, is_used, _ = nodes.add("NodeGroupInput").outputs
    whole = nodes.add("GeometryNodeObjectInfo", [portal]).outputs["Geometry"]
    has_effect = nodes.add("GeometryNodeMaterialSelection", [effect]).outputs[0]
    front = nodes.add("GeometryNodeSeparateGeometry", [whole, has_effect], domain="FACE").outputs[0]
    offset = nodes.scale(nodes.add("GeometryNodeInputNormal").outputs[0], gap)
    sides = (front, nodes.one("GeometryNodeFlipFaces", front))
    both = nodes.join(*(nodes.one("GeometryNodeSetPosition", s, None, None, offset) for s in sides))
    both = nodes.one("GeometryNodeSetMaterial", both, None, material)
    used = nodes.one("GeometryNodeSwitch", is_used, None, both, input_type="GEOMETRY")
    nodes.add("NodeGroupOutput", [used])


def _driven(nodes: NodeBuilder, label: str, formula: str, variable: Variable) -> NodeSocket:
    value = nodes.one("ShaderNodeValue", label=label)
    drive(value, "default_value", formula, a=variable)
    return value


def _place_in_panorama(nodes: NodeBuilder) -> NodeSocket:
    """Gives the place on the portal in the bend's unit, or 0 unless the camera is panoramic."""
    own = nodes.add("ShaderNodeTexCoord").outputs["Object"]
    offset = nodes.vector_math("SUBTRACT", own)
    offset.node.name, parts_of_place = _CENTER, []
    for name in _AXES:
        parts_of_place.append(nodes.vector_math("DOT_PRODUCT", offset))
        parts_of_place[-1].node.name = name
    is_panoramic = _driven(nodes, "Panorama", "a>1", Variable(None, "camera.data.type", 0.0))
    return nodes.scale(nodes.one("ShaderNodeCombineXYZ", *parts_of_place), is_panoramic)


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
    in_cycles = _driven(nodes, "In Cycles", "a", IS_CYCLES)
    # EEVEE writes it only on the samples that the surface covers.
    weight = nodes.mix(nodes.math("DIVIDE", weight, cover), weight, in_cycles)
    bend = nodes.one("ShaderNodeCombineXYZ", across, up, 1.0)
    marks = nodes.scale(nodes.vector_math("ADD", bend, _place_in_panorama(nodes)), weight)
    nodes.add("ShaderNodeOutputAOV", [marks], name=_MARKS)
    origin = nodes.add("ShaderNodeObjectInfo").outputs["Location"]
    nodes.add("ShaderNodeOutputAOV", [nodes.scale(origin, weight)], name=_ORIGINS)
    clear = nodes.one("ShaderNodeBsdfTransparent")
    shown = nodes.one("ShaderNodeMixShader", nodes.mix(cover, 0.0, in_cycles), clear)
    nodes.add("ShaderNodeOutputMaterial", [shown])
    nodes.arrange()
    return material


def _uv_map(portal: Object) -> str:
    layer = meshes.render_uvs(portal.data)
    return layer.name if layer else ""


def _is_always_traceable(link: Link) -> bool:
    scenes = survey.scenes_of(link.portal) or survey.scenes_of(link.exit)
    return all(map(link.is_traceable, scenes))


def _set_up(material: Material, link: Link, aov: str) -> None:
    if HELPER_KEY not in material:
        return
    gate = link.entrance_gate
    aovs = {_MARKS: aov, _ORIGINS: origins_aov(aov)}
    vectors = {_CENTER: gate.position}
    for name, axis in zip(_AXES, (gate.x, gate.y), strict=True):
        vectors[name] = tuple(part / (gate.unit or 1) for part in axis)
    for node in material.node_tree.nodes:
        if isinstance(node, bpy.types.ShaderNodeUVMap):
            node.uv_map = _uv_map(link.portal)
        elif isinstance(node, bpy.types.ShaderNodeOutputAOV) and node.name in aovs:
            node.aov_name = aovs[node.name]
        elif node.name in vectors:
            node.inputs[1].default_value = vectors[node.name]


def copy_faces(copy: Copy, part: Object) -> NodesModifier:
    """Gives the modifier with which the part copies the portal's faces."""
    for key in _SURFACE_KEYS:
        part[key] = list(copy.obj.get(key, (0.0, 0.0, 0.0)))
    group = shared_group("Portal Window", "GeometryNodeTree", "window 2", _fill)
    modifier = parts.part_modifier(part, "Window", "window ", group)
    modifiers.set_inputs(modifier, {"Portal": copy.obj, "Effect": copy.look.owner})
    # Cycles stops at the black opening, so there it lies in front.
    modifiers.drive_input(modifier, "Gap", [f"{_GAP} if cycles else -{_GAP}"], _ENGINES)
    return modifier


class Window(parts.PartComponent):
    name = "window"
    version = 2
    label = "Window"
    keys = (AOV_KEY,)
    transparent_layers = 2
    watches_collections = True
    example = "api.set_destination(api.add_effect('classic_portal'), target)"

    def applies_to(self, look: Look) -> bool:
        return exits.EXIT_KEY in look.owner

    def is_wanted(self, copy: Copy) -> bool:
        link = exits.link_of(copy.obj)
        return link is not None and link.material == copy.look.owner

    def sources(self, copy: Copy) -> Iterable[ID | str | None]:
        return *super().sources(copy), *exits.link_sources(copy.obj)

    def built_from(self, copy: Copy) -> object:
        axes = [list(copy.obj.get(key, ())) for key in _SURFACE_KEYS]
        part, link = parts.part_of(copy.obj, self.name), exits.link_of(copy.obj)
        return (
            copy.look.compiled_from,
            part and _free_aov(part),
            axes,
            _uv_map(copy.obj),
            link and (link.entrance_gate, _is_always_traceable(link)),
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
        look, link = copy.look, exits.link_of(copy.obj)
        assert link
        modifier = copy_faces(copy, part)
        if material := parts.own_material(modifier, "Material"):
            parts.update_hooks_node(material, look, _HOOKS)
        else:
            material = _new_material(look)
        part[AOV_KEY] = _free_aov(part)
        _set_up(material, link, part[AOV_KEY])
        modifiers.set_inputs(modifier, {"Material": material})
        if "Is Used" in modifiers.input_names(modifier):
            is_used = "engine==0" if _is_always_traceable(link) else "engine==0 or cycles"
            modifiers.drive_input(modifier, "Is Used", [is_used], _ENGINES)
