"""What the parts of a traced effect share: their object, their geometry and the ray."""

import math
from functools import partial
from typing import ClassVar

import bpy
from bpy.types import Material, NodeSocket, NodeTree, Object
from mathutils import Matrix

from ... import compat
from ...compiler.linking import defines, link, with_clamped_inputs
from ...model.effect import is_traced
from ...scene import parts
from ...scene.animation.drivers import driven_terms, variables_of
from ...scene.component import Copy, Look
from ...scene.compositor.view import IS_CYCLES
from ...scene.nodes import modifiers
from ...scene.nodes.builder import NodeBuilder, Wire, declare_sockets
from ...scene.nodes.generated import shared_group
from ...scene.nodes.materials import helper_material
from ...scene.state import plates

_MIRROR = (1.0, 1.0, -1.0)
_MIN_AXIS_COSINE = 0.57  # One of three axes is always this near to any direction.
# The sphere round the camera is this many times its Clip Start, which clears the corners of a frame
# that is 140 degrees across.
_PAST_CLIP_START = 3.0
AT_CAMERA = "at_camera"  # The faces of that sphere have this attribute.
IN_OWN_SPACE: dict[str, Wire] = {
    "u_view_has_camera": 1.0,
    "u_view_pole": (0.0, 0.0, -1.0),
    "u_view_meridian": (1.0, 0.0, 0.0),
}


def turned(nodes: NodeBuilder, mesh: Wire, rotation: Wire) -> NodeSocket:
    return nodes.add("GeometryNodeTransform", {"Geometry": mesh, "Rotation": rotation}).outputs[0]


def facing(nodes: NodeBuilder, mesh: Wire, direction: Wire) -> NodeSocket:
    """Turns a mesh so that its Z axis points in that direction."""
    rotation = nodes.add("FunctionNodeAlignRotationToVector", {"Vector": direction})
    return turned(nodes, mesh, rotation.outputs[0])


def marked(nodes: NodeBuilder, mesh: Wire, attribute: str) -> NodeSocket:
    inputs = {"Geometry": mesh, "Name": attribute, "Value": 1.0}
    return nodes.add("GeometryNodeStoreNamedAttribute", inputs, domain="FACE").outputs[0]


def _camera_location(nodes: NodeBuilder) -> NodeSocket:
    camera = nodes.one("GeometryNodeInputActiveCamera")
    info = nodes.add("GeometryNodeObjectInfo", [camera], transform_space="RELATIVE")
    return info.outputs["Location"]


def crossed_discs(nodes: NodeBuilder, radius: Wire) -> NodeSocket:
    """Gives three discs at right angles, so that one faces any ray's start. The first faces the
    camera."""
    disc = nodes.one("GeometryNodeMeshCircle", 48, radius, fill_type="NGON")
    turns = ((0.0, 0.0, 0.0), (math.pi / 2, 0.0, 0.0), (0.0, math.pi / 2, 0.0))
    mesh = nodes.join(*(turned(nodes, disc, turn) for turn in turns))
    return facing(nodes, mesh, _camera_location(nodes))


def sphere_at_camera(nodes: NodeBuilder, radius: Wire) -> NodeSocket:
    """Gives a small sphere that each of the camera's rays meets first, whatever its clipping. There
    is none while `radius`, the lens's own, is 0."""
    camera = nodes.add("GeometryNodeCameraInfo", [nodes.one("GeometryNodeInputActiveCamera")])
    own = nodes.add("GeometryNodeObjectInfo", [nodes.one("GeometryNodeSelfObject")])
    scale = nodes.vector_math("DOT_PRODUCT", own.outputs["Scale"], (1.0, 0.0, 0.0))
    size = nodes.math("MULTIPLY", camera.outputs["Clip Start"], _PAST_CLIP_START)
    size = nodes.math("MULTIPLY", nodes.math("DIVIDE", size, scale), nodes.math("SIGN", radius))
    sphere = nodes.one("GeometryNodeMeshIcoSphere", nodes.math("ABSOLUTE", size), 3)
    # With no size it is left at the center, where it does not stretch the lens's bounds.
    place = nodes.scale(_camera_location(nodes), nodes.math("SIGN", radius))
    moved = nodes.add("GeometryNodeTransform", {"Geometry": sphere, "Translation": place})
    return marked(nodes, moved.outputs[0], AT_CAMERA)


def in_own_space(nodes: NodeBuilder, wire: Wire, kind: str) -> NodeSocket:
    """Converts a `POINT` or a `VECTOR` from the world to the space of the effect's GLSL."""
    spaces = {"convert_from": "WORLD", "convert_to": "OBJECT", "vector_type": kind}
    return mirrored(nodes, nodes.one("ShaderNodeVectorTransform", wire, **spaces))


def in_world(nodes: NodeBuilder, wire: Wire, kind: str) -> NodeSocket:
    spaces = {"convert_from": "OBJECT", "convert_to": "WORLD", "vector_type": kind}
    return nodes.one("ShaderNodeVectorTransform", mirrored(nodes, wire), **spaces)


def mirrored(nodes: NodeBuilder, wire: Wire) -> NodeSocket:
    """Converts between the Empty's space and that of the effect's GLSL."""
    return nodes.vector_math("MULTIPLY", _MIRROR, wire)


def attribute(nodes: NodeBuilder, name: str) -> NodeSocket:
    return nodes.add("ShaderNodeAttribute", attribute_name=name).outputs[2]


class Ray:
    """The ray that has met the lens. Its places and its way are in the space of the effect's
    GLSL."""

    def __init__(self, nodes: NodeBuilder, turns_often: Wire = 0.0) -> None:
        """`turns_often` is 1 in a lens that turns a ray again and again."""
        self._nodes, vector = nodes, nodes.vector_math
        self.surface = nodes.add("ShaderNodeNewGeometry").outputs
        path = nodes.add("ShaderNodeLightPath").outputs
        position, incoming = self.surface["Position"], self.surface["Incoming"]
        self.is_camera = path["Is Camera Ray"]
        self.has_passed_any = nodes.math("MINIMUM", path["Transparent Depth"], 1.0)
        is_untouched = nodes.math("SUBTRACT", 1.0, self.has_passed_any)
        self.is_leaving_camera = nodes.math("MULTIPLY", self.is_camera, is_untouched)
        spaces = {"convert_from": "CAMERA", "convert_to": "WORLD", "vector_type": "POINT"}
        camera = nodes.one("ShaderNodeVectorTransform", (0.0, 0.0, 0.0), **spaces)
        # Ray Length leaves out Clip Start, so a camera's ray is followed back to the camera.
        to_camera = vector("DOT_PRODUCT", vector("SUBTRACT", camera, position), incoming)
        is_from_camera = nodes.mix(self.is_camera, self.is_leaving_camera, turns_often)
        traveled = nodes.mix(path["Ray Length"], to_camera, is_from_camera)
        start = vector("MULTIPLY_ADD", incoming, traveled, position)
        # A ray that has been turned began past its closest approach, unlike any other.
        self._origin = vector("MULTIPLY_ADD", incoming, path["Ray Length"], position)
        self.start, self.point, self.eye = (
            in_own_space(nodes, each, "POINT") for each in (start, position, camera)
        )
        self.way = vector("NORMALIZE", in_own_space(nodes, nodes.scale(incoming, -1.0), "VECTOR"))

    def meets_facing_disc(self) -> NodeSocket:
        """Gives 1 if it nears the center, and has met the one of `crossed_discs` that faces its
        start."""
        nodes, vector = self._nodes, self._nodes.vector_math
        center = nodes.one("ShaderNodeObjectInfo")
        home = vector("NORMALIZE", vector("SUBTRACT", self._origin, center))
        faces = nodes.math("ABSOLUTE", vector("DOT_PRODUCT", home, self.surface["True Normal"]))
        toward = vector("DOT_PRODUCT", home, self.surface["Incoming"])
        nears = nodes.math("GREATER_THAN", toward, 0.0)
        return nodes.math("GREATER_THAN", nodes.math("MULTIPLY", faces, nears), _MIN_AXIS_COSINE)


def onward(nodes: NodeBuilder, light: Wire, lost: Wire, place: Wire, way: Wire) -> NodeSocket:
    """Gives a shader that adds light, and sends what is not lost on from a place in the world."""
    portal = nodes.one("ShaderNodeBsdfRayPortal", nodes.math("SUBTRACT", 1.0, lost), place, way)
    return nodes.one("ShaderNodeAddShader", light, portal)


def only_where(nodes: NodeBuilder, is_met: Wire, shader: Wire) -> NodeSocket:
    return nodes.one("ShaderNodeMixShader", is_met, nodes.one("ShaderNodeBsdfTransparent"), shader)


class TracedPart(parts.PartComponent):
    """A subclass gives its `geometry`, and a `shader` that calls the effect's `hooks`."""

    hooks: ClassVar[tuple[str, ...]]
    is_lamp: ClassVar[bool] = False
    version = 3

    def geometry(self, nodes: NodeBuilder, radius: Wire, copy: Copy) -> Wire:
        raise NotImplementedError

    def shader(self, nodes: NodeBuilder, look: Look) -> Wire:
        raise NotImplementedError

    def size_hook(self, copy: Copy) -> str:
        """Names the hook that gives the radius of a lens, and then that of the lamp. Each goes with
        a geometry of its own."""
        return "traced_size"

    def built_from(self, copy: Copy) -> object:
        return super().built_from(copy), self.size_hook(copy)

    def can_use(self, copy: Copy, material: Material) -> bool:
        return True

    def applies_to(self, look: Look) -> bool:
        return "use_traced" in look.effect.by_key and defines(look.effect, self.hooks[0])

    def is_wanted(self, copy: Copy) -> bool:
        """It is there whatever the engine, since a farm may render the file with Cycles. No ray
        meets a plate, so over one the compositor does the bending, and only the lamp stays."""
        if not is_traced(copy.look.values):
            return False
        return self.is_lamp or not plates.is_only_over_plates(copy.obj)

    def replaces_stage(self, copy: Copy) -> bool:
        is_wanted = not self.is_lamp and self.applies_to(copy.look) and self.is_wanted(copy)
        return is_wanted and self.name in parts.active_parts(copy.obj)

    def frame(self, copy: Copy) -> Matrix:
        return Matrix()

    def new_object(self) -> Object:
        obj = bpy.data.objects.new(self.label, bpy.data.meshes.new(self.label))
        # Drawn as wire, it leaves Solid view's depth alone.
        obj.hide_select, obj.display_type, obj.visible_shadow = True, "WIRE", False
        obj.visible_camera = obj.visible_glossy = obj.visible_transmission = not self.is_lamp
        obj.visible_diffuse = obj.visible_volume_scatter = self.is_lamp
        return obj

    def _fill(self, copy: Copy, group: NodeTree) -> None:
        inputs = {"Radius": "Float", "Material": "Material"}
        declare_sockets(group, {"Geometry": "Geometry"}, inputs)
        nodes = NodeBuilder(group)
        radius, material, _ = nodes.add("NodeGroupInput").outputs
        mesh = self.geometry(nodes, radius, copy)
        nodes.add("NodeGroupOutput", [nodes.one("GeometryNodeSetMaterial", mesh, None, material)])

    def _new_material(self, look: Look) -> Material:
        material = helper_material(f".{self.label}")
        material.surface_render_method = "BLENDED"
        compat.sample_as_light(material, self.is_lamp)
        nodes = NodeBuilder(material.node_tree)
        nodes.add("ShaderNodeOutputMaterial", [self.shader(nodes, look)], target="CYCLES")
        clear = nodes.one("ShaderNodeBsdfTransparent")
        nodes.add("ShaderNodeOutputMaterial", [clear], target="EEVEE")
        nodes.arrange()
        return material

    def update_material(self, copy: Copy, material: Material) -> None:
        """Brings whatever the material has beside the effect's node up to date."""

    def update(self, copy: Copy, part: Object) -> None:
        look, effect = copy.look, copy.look.effect
        digest = f"traced 2 {self.name} {self.size_hook(copy)}"
        group = shared_group("Lens", "GeometryNodeTree", digest, partial(self._fill, copy))
        modifier = parts.part_modifier(part, "Lens", "traced ", group)
        material = parts.own_material(modifier, "Material")
        if material and self.can_use(copy, material):
            parts.update_hooks_node(material, look, self.hooks)
        else:
            modifiers.set_inputs(modifier, {"Material": (material := self._new_material(look))})
        self.update_material(copy, material)
        size = with_clamped_inputs(
            effect, link(effect, look.options), {"size": f"EFFECT_{self.size_hook(copy)}"}
        )
        keys = [node.data.removeprefix("u_") for node in size.inputs]
        sources = {key: variables_of(look.owner, effect, key) for key in keys}
        [radii], variables = driven_terms(size, sources)
        radius = radii[self.is_lamp]
        in_cycles = radius * radius.build.term("cycles")
        modifiers.drive_input(modifier, "Radius", [in_cycles], variables | {"cycles": IS_CYCLES})
