"""A still of the effect, in nodes that no render reads but that exporters of meshes do.

glTF takes a Principled BSDF with a link to the active output, even a muted one; USD, FBX and OBJ
take one that feeds any output.
"""

import tempfile
import zlib
from dataclasses import replace
from pathlib import Path
from typing import cast

import bpy
import numpy as np
from bpy.types import Image, Material, NodeTree

from ... import compat
from ...errors import SwirlError
from ...flipbook.encode import write_image
from ...flipbook.settings import Backdrop, Settings
from ...model.bodies import without_bodies
from ...model.effect import Effect
from ...model.parameters import Role
from ...model.timeline import steady
from ..animation import fcurves
from ..nodes.builder import NodeBuilder, Wire
from ..nodes.generated import shared_group
from ..state import color, image_files, images, stand_ins
from ..state.owner import read

STILL_KEY = "swirl_still"
_SIDE = 256
_SETTINGS = Settings(name="still", frames=1, samples=1, padding=0, bloom=0.0, loop=False)


def _drawn(material: Material, effect: Effect) -> Image:
    """Fully open, with each keyed number at its largest."""
    from ...flipbook.cells import CellRenderer, LoadedEffect  # here, to keep enabling quick
    from ...flipbook.plan import BakeSource, make_plan
    from ...render.devices import choose_backend

    values, shown = read(material, effect)[0], images.shown(material)
    for (key, _), curve in fcurves.keyed(material).items():
        if key in values and effect.by_key[key].width == 1 and effect.by_key[key].keyable:
            values[key] = max((point.co.y for point in curve.keyframe_points), key=abs, default=0)
    own = {
        k: shown[k]
        for k, i in images.chosen(material, effect).items()
        if not image_files.problem_with(i)
    }
    summary = repr((effect.digest, values, [(s.image.name, s.reading) for s in own.values()]))
    recipe = ("still", zlib.crc32(summary.encode()))
    if found := images.with_recipe(recipe):
        return found
    compat.expose_bundled_modules()
    pixels = {k: image_files.baked_pixels(*s, s.reading.start, 2 * _SIDE) for k, s in own.items()}
    timeline = steady(
        effect, color.converted(effect, values, color.to_rec709()) | without_bodies(values)
    )
    backdrop = Backdrop.IMAGE if Role.IMAGE in effect.roles else Backdrop.NONE
    settings = replace(_SETTINGS, size=(_SIDE, _SIDE), backdrop=backdrop)
    plan = make_plan(
        BakeSource("", timeline, {"tonemap": "soft"} if effect.bounded else {}, pixels), settings
    )
    # A user's shader may keep numpy busy for seconds, but in the background a GPU is slow to start.
    needs_gpu = not bpy.app.background or stand_ins.refusal(effect, plan.options)
    backend = choose_backend("gpu" if effect.custom and needs_gpu else "cpu")
    [cell] = CellRenderer(LoadedEffect(plan, backend)).cells(lambda _: None)
    with tempfile.TemporaryDirectory() as folder:
        write_image(
            file := Path(folder, f"{bpy.path.clean_name(effect.id)}_{recipe[1]:08x}.png"),
            np.array(cell),
        )
        image = bpy.data.images.load(str(file))
        image.pack()
    image.filepath_raw, image.name = f"//textures/{file.name}", f".{file.name}"
    image.packed_files[0].filepath = image.filepath_raw
    return images.stamped(image, recipe)


def _fill_settings(group: NodeTree) -> None:
    group.interface.new_socket("Occlusion", socket_type="NodeSocketFloat")


def add_nodes(material: Material) -> None:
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
        node.parent, node.select, node[STILL_KEY] = frame, False, True
    output.is_active_output, frame.select = True, False


def refresh(material: Material, effect: Effect) -> bool:
    """Gives whether it is a new stand-in, for a shader that is too rich for nodes."""
    nodes = (node for node in material.node_tree.nodes if STILL_KEY in node)
    textures = [node for node in nodes if isinstance(node, bpy.types.ShaderNodeTexImage)]
    is_needed = bool(stand_ins.refusal_for(material, effect))
    try:
        image = _drawn(material, effect) if textures or is_needed else None
    except SwirlError:  # there is no GPU, or it refuses the shader: the checks and the viewport say
        if not effect.custom:
            raise
        return False
    for node in (node for node in textures if node.image != image):
        node.image = image
    if material.get(stand_ins.STILL_KEY) == (wanted := image if is_needed else None):
        return False
    material[stand_ins.STILL_KEY] = wanted
    return True
