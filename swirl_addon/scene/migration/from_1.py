"""From format 1, which release 0.1 wrote, to format 2."""

import json

import bpy
from bpy.types import ID, Image, Material, Mesh, NodeTree, Object

from ... import compat
from ...compiler.linking import SURFACE_OUTPUTS
from ...model.effect import Effect
from ...model.textures import Placeholder
from .. import meshes, quads
from ..nodes import effect_node, generated, materials, supplied
from ..nodes.builder import NodeBuilder
from ..state import images
from ..state.owner import DIGEST_KEY, PREFIX, effect_of, is_editable, owner_of
from . import edits_in_1
from .sockets import key_of

# This tells the next step that the material has not had the nodes of its still yet.
WANTS_STILL = "swirl_wants_still"
_OLD_GENERATORS = {
    "noise.generate": Placeholder.NOISE,
    "pictures.blank": Placeholder.BLANK,
    "pictures.chart": Placeholder.CHART,
    "pictures.dusk": Placeholder.DUSK,
    "pictures.stars": Placeholder.STARS,
    "star_map.stars": Placeholder.STAR_MAP,
    "star_map.haze": Placeholder.HAZE,
}


def _name_placeholder(image: Image) -> None:
    name, _, arguments = image[images.RECIPE_KEY].partition("(")
    values = json.loads(f"[{arguments[:-1]}]".replace("'", '"')) if name in _OLD_GENERATORS else []
    image[images.RECIPE_KEY] = json.dumps([_OLD_GENERATORS.get(name, name), *values])


def _stamp_nodes(owner: Material, effect: Effect) -> None:
    for node in owner.node_tree.nodes:
        if isinstance(node, bpy.types.ShaderNodeGroup) and DIGEST_KEY in (node.node_tree or ()):
            node[effect_node.INPUTS_KEY] = " ".join(
                key_of(socket, effect) for socket in node.inputs
            )
            node[effect_node.OUTPUTS_KEY] = " ".join(list(SURFACE_OUTPUTS)[:2])


def _update_nodes(owner: Material) -> None:
    """Rewires a material so that Keep Round reads the object's axes, and its last nodes suit
    exporters."""
    nodes = NodeBuilder(owner.node_tree)
    for node in effect_node.effect_nodes(owner):
        if aspect := effect_node.inputs_of(node).get("u_aspect"):
            for old in [link.from_node for link in aspect.links]:
                if getattr(old, "attribute_name", "") == meshes.OLD_ASPECT_KEY:
                    nodes.connect(new := supplied.aspect_node(nodes), aspect)
                    new.node.location = old.location
                    nodes.tree.nodes.remove(old)
        if materials.is_shown_plainly(owner, node):
            emission = next(
                k.to_node for k in node.outputs[0].links if k.to_node.type == "EMISSION"
            )
            for link in emission.outputs[0].links:
                nodes.connect(node.outputs[0], link.to_socket)
            nodes.tree.nodes.remove(emission)
            compat.sample_as_light(owner, True)
            owner[WANTS_STILL] = True


def _size_by_modifier(mesh: Mesh) -> None:
    """Gives each quad a Size modifier. Format 1 scaled the mesh itself."""
    users = [obj for obj in bpy.data.objects if obj.data == mesh]
    sizes = mesh.pop(quads.REACH_KEY), mesh.pop(meshes.OLD_ASPECT_KEY, 1.0)
    for obj in filter(is_editable, users):
        if effect_of(owner := owner_of(obj)) and isinstance(owner, Material):
            if quads.MARK not in mesh.attributes:
                quads.mark(obj, owner, *sizes)
            quads.add_modifier(obj, owner)


def _forget_sky(owner: Object, effect: Effect) -> None:
    """Removes the copy of one scene's world that format 1 kept on the Empty."""
    for key in (
        *effect.extra_uniforms,
        *(t.key for t in effect.textures if t.role and not t.label),
    ):
        for name in {key, PREFIX + key}.intersection(owner.keys()):
            del owner[name]


def step(block: ID) -> None:
    if isinstance(block, NodeTree) and edits_in_1.is_edited(block):
        generated.seal(block)
        block[generated.EDITED_KEY] = True
    elif isinstance(block, Image) and images.RECIPE_KEY in block:
        _name_placeholder(block)
    elif isinstance(block, Mesh) and quads.REACH_KEY in block:
        _size_by_modifier(block)
    elif isinstance(block, Material) and (effect := effect_of(block)):
        _stamp_nodes(block, effect)
        _update_nodes(block)
    elif isinstance(block, Object) and (effect := effect_of(block)):
        _forget_sky(block, effect)
        # Format 1 had no Gradual, and bent all that is behind the Empty alike.
        block["use_gradual"] = block.get("use_gradual", False)
