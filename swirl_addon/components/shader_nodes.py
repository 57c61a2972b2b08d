"""An effect's material: the generated group, driven by the material's own properties."""

from collections.abc import Iterable, Iterator
from functools import partial

from bpy.types import Scene, bpy_struct

from ..compiler.linking import surface_function
from ..scene import sync
from ..scene.component import KeptEdit, Look, LookComponent, Order, Problem
from ..scene.nodes import effect_node, generated, materials
from ..scene.nodes.builder import NodeBuilder
from ..scene.nodes.effect_node import effect_nodes
from ..scene.state import substitutes
from ..scene.state.owner import is_editable

_COLOR_OUTPUTS = 2  # These are the emission and the transparency.


class ShaderNodes(LookComponent):
    name = "shader_nodes"
    order = Order.NODES
    keys = (effect_node.INPUTS_KEY, effect_node.OUTPUTS_KEY)

    def applies_to(self, look: Look) -> bool:
        return not look.effect.on_screen

    def signature(self, look: Look) -> object:
        substitute = [
            look.owner.get(key) for key in (substitutes.SHEET_KEY, substitutes.FRAMES_KEY)
        ]
        groups = [node.node_tree for node in effect_nodes(look.material)]
        return look.compiled_from, substitute, groups

    def build(self, look: Look, force: bool = False) -> None:
        material = look.material
        effect, options, images = substitutes.rendered(
            material, look.effect, look.options, look.images
        )
        library, function = (
            effect_node.shader_groups(effect, images),
            surface_function(effect, options),
        )
        is_whole = True
        for node in effect_nodes(material):
            is_new = node.node_tree is None
            is_whole &= effect_node.put_function(
                node, material, library, function, _COLOR_OUTPUTS, force
            )
            if is_new:
                outputs = effect_node.outputs_of(node)
                NodeBuilder(material.node_tree).emit(
                    outputs["emission"], outputs["transparency"], outputs.get("empty")
                )
        if not is_whole:
            raise KeptEdit

    def rebuild(self, look: Look) -> None:
        self.build(look, force=True)

    def made(self, look: Look) -> Iterable[bpy_struct]:
        return look.material.node_tree, *effect_nodes(look.material)

    def problems(self, look: Look, scene: Scene) -> Iterator[Problem]:
        material, name = look.material, repr(look.owner.name)
        fix = partial(sync.rebuild, material) if is_editable(material) else None
        fix_label = "Rebuild" if fix else ""
        if materials.is_rewired(material):
            lacks = "Solid view leaves them out, and games get a sheet but no live shader"
            yield Problem(f"{name} has nodes of your own: {lacks}")
        if any(map(effect_node.lacks_drivers, effect_nodes(material))):
            yield Problem(
                f"The node of {name} has lost drivers, so renders ignore some sliders",
                fix_label,
                fix,
                affects_bakes=True,
            )
        for node in effect_nodes(material):
            if group := generated.edited_in(node.node_tree):
                yield Problem(
                    f"The group {group.name!r} of {name} was edited, so renders keep your edit "
                    "and ignore changes to menus, switches and images",
                    fix_label,
                    fix,
                    affects_bakes=True,
                )


class EmptySpace(LookComponent):
    """Stops skipping an effect's empty space once the user's own nodes may show there."""

    name = "empty_space"
    order = Order.PARTS

    def applies_to(self, look: Look) -> bool:
        return not look.effect.on_screen

    def signature(self, look: Look) -> object:
        return [mix.name for mix in materials.cutting_mixes(look.material)]

    def build(self, look: Look) -> None:
        for mix in materials.cutting_mixes(look.material):
            mix.mute = True
