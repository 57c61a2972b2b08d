"""The passes of effects on surfaces, while a scene saves its passes.

Their materials write AOVs. EEVEE writes none for a blended material, and there its Transparent pass
holds the same.
"""

from collections.abc import Iterable, Iterator
from functools import partial

import bpy
from bpy.types import ID, Material, Object, Scene

from .. import compat
from ..compiler.linking import defines
from ..model.parameters import Role
from ..scene import parts
from ..scene.component import Copy, Look, Order, Reader, SceneComponent, Stage, components
from ..scene.compositor import render_passes
from ..scene.compositor.chain import Wires
from ..scene.compositor.pixels import alpha_of, unbent_map, with_alpha
from ..scene.named_stages import named_stage
from ..scene.nodes import modifiers, supplied
from ..scene.nodes.builder import NodeBuilder, Wire
from ..scene.nodes.effect_node import effect_nodes, outputs_of
from ..scene.nodes.materials import helper_material
from ..scene.state import survey
from ..scene.state.contents import effects_in
from ..scene.state.owner import is_editable
from ..scene.state.schema import Key
from .compositor_node import editable_node, own_node
from .destination import window
from .destination.sights import links_in
from .passes import saves_passes

_WRITES_KEY = Key("writes_pass", bool)  # This is on the nodes that a material is given.
_GLOW, _SPARKS, _MATTE, _FAR_VIEW = _AOVS = tuple(
    f"Swirl {name}" for name in ("Glow", "Sparks", "Matte", "Far View")
)
_BLENDED = "Transparent"
_OPAQUE = 0.99
_HOOKS = ("far_view",)


def _copies(scene: Scene) -> list[Copy]:
    if not (survey.is_users_scene(scene) and saves_passes(scene)):
        return []
    reader = Reader(scene)
    meshes = dict.fromkeys(placed.obj for placed in effects_in(scene) if placed.obj.type == "MESH")
    return [copy for obj in meshes for copy in reader.copies(obj)]


def _materials(scene: Scene) -> Iterator[tuple[Material, str, bool]]:
    """Yields each material of the scene's effects and their bodies, with the AOV for its light, and
    whether it is opaque."""
    for copy in _copies(scene):
        yield copy.look.material, _GLOW, False
        for component in components():
            if isinstance(component, parts.PartComponent) and (body := component.body):
                for made in component.made(copy):
                    if isinstance(made, Material):
                        yield made, _SPARKS if body.lifetime else _GLOW, body.is_opaque


def _added_nodes(material: Material) -> list[bpy.types.Node]:
    return [n for n in material.node_tree.nodes if _WRITES_KEY in n] if material.node_tree else []


def _write_aovs(material: Material, light_aov: str, is_opaque: bool) -> None:
    nodes = NodeBuilder(material.node_tree)
    for effect in effect_nodes(material)[:1]:
        outputs = outputs_of(effect)
        clear = None if is_opaque else outputs.get("transparency") or outputs.get("transmitted")
        cover = nodes.math("SUBTRACT", 1.0, clear or 0.0)
        light = outputs.get("emission") or outputs.get("color")
        added = [
            cover.node,
            nodes.add("ShaderNodeOutputAOV", [cover], aov_name=_MATTE),
            nodes.add("ShaderNodeOutputAOV", [light], aov_name=light_aov),
        ]
        for row, node in enumerate(added):
            node[_WRITES_KEY], node.hide, node.select = True, True, False
            node.location = effect.location.x + 260, effect.location.y + 160 - 40 * row


def _clear_unused_materials() -> None:
    used = {material for scene in bpy.data.scenes for material, _, _ in _materials(scene)}
    for material in (each for each in bpy.data.materials if each not in used and is_editable(each)):
        for node in _added_nodes(material):
            material.node_tree.nodes.remove(node)


def _passes(has_exit: bool, nodes: NodeBuilder, given: Wires) -> Wires:
    vector, image, blended = nodes.vector_math, given["Image"], given[_BLENDED]
    matte = nodes.one("ShaderNodeClamp", nodes.math("ADD", given[_MATTE], alpha_of(nodes, blended)))
    # An AOV is not dimmed by what lies in front of it, so it may hold more than is seen.
    rest = vector("MAXIMUM", vector("SUBTRACT", image, blended), (0.0, 0.0, 0.0))
    sparks = vector("MINIMUM", given[_SPARKS], rest)
    glow = vector("ADD", vector("MINIMUM", vector("ADD", given[_GLOW], sparks), rest), blended)
    far = vector("MINIMUM", given[_FAR_VIEW], vector("SUBTRACT", glow, sparks))
    if has_exit:
        # Where a portal hides all that is behind it, any light but its own is from its exit.
        rest = nodes.scale(
            vector("SUBTRACT", image, glow), nodes.math("GREATER_THAN", matte, _OPAQUE)
        )
        glow, far = vector("ADD", glow, rest), vector("ADD", far, rest)
    found: Wires = {"Glow": with_alpha(nodes, glow, matte), "Matte": matte}
    return found | {"ST Map": unbent_map(nodes, image), "Far View": far, "Sparks": sparks}


class PortalPasses(SceneComponent):
    name = "portal_passes"
    order = Order.SETTINGS
    keys = (_WRITES_KEY,)
    example = "api.add_effect('classic_portal'); api.add_passes()"

    def is_wanted(self, scene: Scene) -> bool:
        return bool(_copies(scene))

    def stages(self, scene: Scene) -> list[Stage]:
        if not self.is_wanted(scene):
            return []
        inputs = dict.fromkeys((_BLENDED, *_AOVS), "Color") | {_MATTE: "Float"}
        has_exit = bool(links_in(scene))
        return [named_stage("Portal Passes", -20, has_exit, inputs, partial(_passes, has_exit))]

    def signature(self, scene: Scene) -> object:
        node = editable_node(scene)
        inputs = node and [(socket.name, socket.is_linked) for socket in node.inputs]
        materials = [(each, len(_added_nodes(each))) for each, _, _ in _materials(scene)]
        return inputs, scene.render.engine, materials

    def sources(self, scene: Scene) -> Iterable[ID | str]:
        if not self.is_wanted(scene):
            return ()
        return "compositor_node", scene, *compat.compositor_trees(scene)

    def build(self, scene: Scene) -> None:
        for material, aov, is_opaque in _materials(scene):
            if is_editable(material) and not _added_nodes(material):
                _write_aovs(material, aov, is_opaque)
        _clear_unused_materials()
        if not (node := own_node(scene)):
            return
        aovs = render_passes.layer_for(node, scene).aovs
        for name in (name for name in _AOVS if name not in aovs):
            aovs.add().name = name
        settings = {"eevee.use_pass_transparent": True}
        render_passes.feed(self.name, node, scene, settings, (_BLENDED, *_AOVS))

    def mute(self, scene: Scene) -> None:
        _clear_unused_materials()
        render_passes.release(self.name, scene)
        for layer in scene.view_layers:
            for name in (name for name in _AOVS if name in layer.aovs):
                layer.aovs.remove(layer.aovs[name])


def _new_marks(look: Look) -> Material:
    material = helper_material(".Far View")
    nodes = NodeBuilder(material.node_tree)
    given: dict[str, Wire] = {"uv": supplied.in_first_tile(nodes, nodes.one("ShaderNodeUVMap"))}
    light, cover = parts.new_hooks_node(nodes, look, _HOOKS, given).outputs
    is_front = nodes.math("SUBTRACT", 1.0, nodes.add("ShaderNodeNewGeometry").outputs["Backfacing"])
    nodes.add("ShaderNodeOutputAOV", [nodes.scale(light, is_front)], aov_name=_FAR_VIEW)
    # EEVEE writes it only where the surface covers, which must be where the portal hides it.
    is_hidden = nodes.math("MULTIPLY", nodes.math("GREATER_THAN", cover, _OPAQUE), is_front)
    shown = nodes.mix(is_hidden, 0.0, supplied.is_cycles(nodes))
    shader = nodes.one("ShaderNodeMixShader", shown, nodes.one("ShaderNodeBsdfTransparent"))
    nodes.add("ShaderNodeOutputMaterial", [shader])
    nodes.arrange()
    return material


class FarViewMarks(window.Window):
    """A window for a portal that shows an image, whose light it writes to an AOV."""

    name = "far_view_marks"
    label = "Far View"
    example = """
import bpy
api.set_destination(api.add_effect('blue_oval'), bpy.data.images.new('Far', 8, 8))
api.add_passes()
"""

    def applies_to(self, look: Look) -> bool:
        return Role.DESTINATION in look.effect.roles and defines(look.effect, _HOOKS[0])

    def is_wanted(self, copy: Copy) -> bool:
        look = copy.look
        shows_image = look.values[look.effect.roles[Role.DESTINATION]] not in ("none", "exit")
        return shows_image and any(map(saves_passes, survey.scenes_of(copy.obj)))

    def sources(self, copy: Copy) -> Iterable[ID | str | None]:
        return parts.pointed_at(copy.obj, self.name), PortalPasses.name

    def update(self, copy: Copy, part: Object) -> None:
        modifier = window.copy_faces(copy, part)
        if material := parts.own_material(modifier, "Material"):
            parts.update_hooks_node(material, copy.look, _HOOKS)
        else:
            modifiers.set_inputs(modifier, {"Material": _new_marks(copy.look), "Is Used": True})
