"""A body's material, whose node runs the `color` and `optics` steps of its GLSL."""

import bpy
from bpy.types import Material, NodeSocket

from ... import compat
from ...compiler.bodies import shading_function
from ...model.bodies.base import Body
from .. import parts
from ..component import Look
from ..nodes import effect_node
from ..nodes.builder import NodeBuilder, Wire
from ..nodes.materials import helper_material
from .shapes import attribute_of

_IOR = 1.9  # Water's own reflections would be lost in its glow.
_SHEET_IOR = 2.0  # With this, EEVEE turns a ray by half of the angle of the normal.


def _in_world(nodes: NodeBuilder, tilt: Wire) -> NodeSocket:
    """Turns a vector along the effect's axes into the world's, and keeps its length."""
    spaces = {"convert_from": "OBJECT", "convert_to": "WORLD"}
    turned = nodes.one("ShaderNodeVectorTransform", tilt, **spaces)
    return nodes.scale(nodes.vector_math("NORMALIZE", turned), nodes.vector_math("LENGTH", tilt))


def _with_optics(
    nodes: NodeBuilder, body: Body, seen: bpy.types.Node, outputs: dict[str, NodeSocket]
) -> dict[str, NodeSocket]:
    """Gives the shader for each engine of a body that reflects or refracts."""
    across, up, reflection = nodes.add("ShaderNodeSeparateXYZ", [outputs["optics"]]).outputs
    tilt = _in_world(nodes, nodes.one("ShaderNodeCombineXYZ", across, up))
    incoming, light = seen.outputs["Incoming"], outputs["color"]
    normal = nodes.vector_math("NORMALIZE", nodes.vector_math("ADD", seen.outputs["Normal"], tilt))
    mirrored = nodes.math("MULTIPLY", nodes.one("ShaderNodeFresnel", _IOR, normal), reflection)
    through = nodes.math("MULTIPLY", outputs["transmitted"], nodes.math("SUBTRACT", 1.0, mirrored))
    bend = nodes.scale(tilt, outputs["optics_alpha"])
    onward = nodes.vector_math("SUBTRACT", bend, incoming)
    behind = {"CYCLES": nodes.one("ShaderNodeBsdfRayPortal", through, None, onward)}
    if body.refracts_in_eevee:
        leaning = nodes.vector_math("SUBTRACT", incoming, nodes.scale(bend, 2.0))
        given: dict[str, Wire] = {
            "Color": through,
            "Roughness": 0.0,
            "IOR": _SHEET_IOR,
            "Normal": leaning,
        }
        behind["EEVEE"] = nodes.add("ShaderNodeBsdfRefraction", given).outputs[0]
    else:
        behind["EEVEE"] = nodes.one("ShaderNodeBsdfTransparent", through)
        gloss: dict[str, Wire] = {"Color": mirrored, "Roughness": 0.06, "Normal": normal}
        mirror = nodes.add("ShaderNodeBsdfAnisotropic", gloss).outputs[0]
        light = nodes.one("ShaderNodeAddShader", light, mirror)
    return {
        engine: nodes.one("ShaderNodeAddShader", light, each) for engine, each in behind.items()
    }


def new_material(look: Look, body: Body) -> Material:
    material = helper_material(f".{body.label}")
    compat.sample_as_light(material, False)  # The effect's lamp stands for it.
    nodes = NodeBuilder(material.node_tree)
    data = nodes.add("ShaderNodeAttribute", attribute_name=attribute_of(body)).outputs["Vector"]
    given: dict[str, Wire] = {"data": data}
    function = shading_function(look.effect, look.options, body)
    if not body.is_opaque:
        seen = nodes.add("ShaderNodeNewGeometry")
        facing = nodes.vector_math("DOT_PRODUCT", seen.outputs["Normal"], seen.outputs["Incoming"])
        given["facing"] = nodes.math("ABSOLUTE", facing)
    outputs = effect_node.outputs_of(parts.new_function_node(nodes, look, function, given))
    shaders = {"ALL": outputs["color"]}
    if "optics" in outputs:
        shaders = _with_optics(nodes, body, seen, outputs)
    elif not body.is_opaque:
        clear = nodes.one("ShaderNodeBsdfTransparent", outputs["transmitted"])
        shaders = {"ALL": nodes.one("ShaderNodeAddShader", outputs["color"], clear)}
    for engine, shader in shaders.items():
        if body.is_one_sided and engine != "EEVEE":
            clear = nodes.one("ShaderNodeBsdfTransparent")
            shader = nodes.one("ShaderNodeMixShader", seen.outputs["Backfacing"], shader, clear)
        nodes.add("ShaderNodeOutputMaterial", [shader], target=engine)
    material.use_backface_culling = body.is_one_sided
    material.use_raytrace_refraction = body.refracts_in_eevee
    if not (body.is_opaque or body.refracts_in_eevee):
        material.surface_render_method = "BLENDED"
    nodes.arrange()
    return material


def update_material(material: Material, look: Look, body: Body) -> None:
    parts.update_function_node(material, look, shading_function(look.effect, look.options, body))
