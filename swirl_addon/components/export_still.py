"""A still of the effect, in nodes that no render reads but that exporters of meshes do.

glTF takes a Principled BSDF with a link to the active output, even a muted one; USD, FBX and OBJ
take one that feeds any output.
"""

import tempfile
import zlib
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, cast

import bpy
import numpy as np
from bpy.types import Image, Material, NodeTree, ShaderNodeTexImage, bpy_struct

from .. import compat
from ..errors import SwirlError
from ..model.bodies import without_bodies
from ..model.parameters import Role, Values
from ..model.srgb import to_srgb
from ..model.timeline import steady
from ..render.backend import Texels, to_bytes
from ..scene.animation import fcurves
from ..scene.component import KeptEdit, Look, LookComponent, Order
from ..scene.nodes.builder import NodeBuilder, Wire
from ..scene.nodes.generated import shared_group
from ..scene.state import color, image_files, images, substitutes
from ..scene.state.images import Shown
from ..scene.state.schema import Key

if TYPE_CHECKING:
    from ..flipbook.plan import Plan

STILL_NODE_KEY = Key("still", bool)
# This marks a material that was given the nodes, so that those which the user deletes stay gone.
HAS_NODES_KEY = Key("has_still", bool)
_SIDE = 256


def _at_its_fullest(look: Look) -> Values:
    """Gives the values with each keyed number at its largest, and each driven one at rest."""
    values, effect = dict(look.values), look.effect
    for key in fcurves.indirectly_animated(look.owner) & values.keys():
        values[key] = effect.defaults[key]
    for (key, index), curve in fcurves.keyed(look.owner).items():
        if key in values and effect.by_key[key].keyable:
            if effect.by_key[key].width == 1:
                values[key] = max((point.co.y for point in curve.keyframe_points), key=abs)
            else:
                values[key] = [*values[key]]
                values[key][index] = curve.keyframe_points[-1].co.y
    return values


def _own_images(look: Look) -> dict[str, Shown]:
    chosen = images.chosen(look.owner, look.effect)
    readable = [key for key, image in chosen.items() if not image_files.problem_with(image)]
    return {key: look.images[key] for key in readable if key in look.images}


def _recipe(look: Look) -> tuple[str, int]:
    pictures = [(shown.image.name, shown.reading) for shown in _own_images(look).values()]
    summary = look.effect.digest, _at_its_fullest(look), pictures
    return "still", zlib.crc32(repr(summary).encode())


def _cell(plan: "Plan", backend: str) -> Texels:
    from ..flipbook.cells import CellRenderer, LoadedEffect
    from ..render.devices import choose_backend

    [cell] = CellRenderer(LoadedEffect(plan, choose_backend(backend))).cells(lambda _: None)
    return cell


def _own_shaders_cell(look: Look, plan: "Plan") -> Texels:
    """Has the child process draw it, which has compiled the shader already. Without a window, a
    shader that is made of nodes needs no such process."""
    from ..cache import trial
    from ..cache.baking import BakedPictures

    is_nodes = substitutes.route_for(look.effect, look.options) is substitutes.Route.NODES
    if bpy.app.background:
        if is_nodes:
            return _cell(plan, "cpu")
        trial.begin(look.effect).result()
    elif not trial.has_passed(look.effect):
        raise KeptEdit  # It is built when the trial ends.
    if is_nodes and not look.effect.is_foreign:
        return _cell(plan, "gpu")
    pixels = BakedPictures(plan)(plan.cells[0], plan.moment(0))[::-1]
    alpha = pixels[..., 3:]
    return to_bytes(np.dstack([to_srgb(pixels[..., :3] / np.maximum(alpha, 1e-6)), alpha]))


def _drawn(look: Look) -> Image:
    """Draws the surface alone, fully open."""
    from ..flipbook.encode import write_image
    from ..flipbook.plan import BakeSource, make_plan
    from ..flipbook.settings import Backdrop, Settings

    effect, recipe = look.effect, _recipe(look)
    if found := images.with_recipe(recipe):
        return found
    compat.expose_bundled_modules()
    pixels = {
        key: image_files.baked_pixels(*shown, shown.reading.start, 2 * _SIDE)
        for key, shown in _own_images(look).items()
    }
    values = color.converted(effect, _at_its_fullest(look), color.to_rec709())
    if effect.passes:  # They are then drawn at the still's own size.
        values["resolution"] = 0
    timeline = steady(effect, values | without_bodies(values))
    backdrop = Backdrop.IMAGE if Role.IMAGE in effect.roles else Backdrop.NONE
    settings = Settings(name="still", frames=1, samples=1, padding=0, bloom=0.0, loop=False)
    settings = replace(settings, size=(_SIDE, _SIDE), backdrop=backdrop)
    finish = {"tonemap": "soft"} if effect.bounded else {}
    plan = make_plan(BakeSource("", timeline, finish, pixels), settings)
    cell = _own_shaders_cell(look, plan) if effect.custom else _cell(plan, "cpu")
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, f"{bpy.path.clean_name(effect.id)}_{recipe[1]:08x}.png")
        write_image(file, np.array(cell))
        image = bpy.data.images.load(str(file))
        image.pack()
    image.filepath_raw, image.name = f"//textures/{file.name}", f".{file.name}"
    image.packed_files[0].filepath = image.filepath_raw
    return images.stamped(image, recipe)


def _fill_settings(group: NodeTree) -> None:
    group.interface.new_socket("Occlusion", socket_type="NodeSocketFloat")


def _add_nodes(material: Material) -> None:
    tree = material.node_tree
    nodes, output = (
        NodeBuilder(tree),
        cast(bpy.types.ShaderNodeOutputMaterial, tree.get_output_node("ALL")),
    )
    texture = nodes.add("ShaderNodeTexImage")
    rgb, alpha = texture.outputs
    inputs: dict[str, Wire] = {"Base Color": (0.0, 0.0, 0.0), "Alpha": alpha, "Roughness": 1.0}
    inputs |= {"Emission Color": rgb, "Emission Strength": 1.0}
    surface = nodes.add("ShaderNodeBsdfPrincipled", inputs)
    # This link comes first: from Blender 5.3 the glTF exporter follows no other.
    if not output.inputs["Volume"].is_linked:
        tree.links.new(surface.outputs[0], output.inputs["Volume"]).is_muted = True
    spare = nodes.add("ShaderNodeOutputMaterial", [surface.outputs[0]], name="Export Output")
    # With its own settings node in a material, the glTF exporter reads the nodes as they stand.
    group = shared_group("glTF", "ShaderNodeTree", "gltf 1", _fill_settings)
    group.name = "glTF Material Output (Swirl FX)"
    added = (texture, surface, spare, nodes.add("ShaderNodeGroup", node_tree=group))
    frame = nodes.add("NodeFrame", label="A still, for glTF, USD, FBX and OBJ")
    top = max(node.location_absolute.y for node in tree.nodes) + 150
    for index, node in enumerate(added):
        node.location, node.width, node.hide = (
            (output.location_absolute.x + 170 * (index - 4), top),
            140,
            True,
        )
        node.parent, node.select, node[STILL_NODE_KEY] = frame, False, True
    output.is_active_output, frame.select = True, False


def _textures(material: Material) -> list[ShaderNodeTexImage]:
    """Finds the still's image nodes, but for any in which the user has put an image of theirs."""
    found = []
    for node in material.node_tree.nodes:
        if STILL_NODE_KEY not in node or not isinstance(node, ShaderNodeTexImage):
            continue
        if node.image is None or images.RECIPE_KEY in node.image:
            found.append(node)
    return found


class ExportStill(LookComponent):
    name = "export_still"
    order = Order.SURFACE
    keys = (STILL_NODE_KEY, HAS_NODES_KEY)
    is_slow = True

    def applies_to(self, look: Look) -> bool:
        return isinstance(look.owner, Material)

    def is_wanted(self, look: Look) -> bool:
        return look.owner.users > 0

    def signature(self, look: Look) -> object:
        return _recipe(look), [node.image for node in _textures(look.material)]

    def build(self, look: Look) -> None:
        material = look.material
        if HAS_NODES_KEY not in material and material.node_tree.get_output_node("ALL"):
            material[HAS_NODES_KEY] = True
            _add_nodes(material)
        textures = _textures(material)
        try:
            image = _drawn(look) if textures else None
        except SwirlError:
            # There is no GPU, or it refuses the shader. The checks and the viewport say so.
            if not look.effect.custom:
                raise
            return
        for node in textures:
            if node.image != image:
                node.image = image
        material.pop(STILL_NODE_KEY, None)  # Release 0.2 rendered this in place of a rich shader.

    def made(self, look: Look) -> Iterable[bpy_struct]:
        return _textures(look.material)
