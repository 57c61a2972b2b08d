"""Small scenes that move by themselves, for bakes of what is rendered."""

import bpy
import numpy as np
from mathutils import Vector

from support.pixels import read_image
from support.studio import set_up_render
from swirl_addon import compat


def stage(side=32, width=8.0, last=13, samples=1):
    """Gives an empty collection, in front of an orthographic camera."""
    scene = set_up_render(size=(side, side), samples=samples, width=width)
    scene.render.film_transparent, scene.frame_end = True, last
    scene.render.image_settings.color_depth = "32"
    return group("Baked")


def group(name, parent=None):
    made = bpy.data.collections.new(name)
    (parent or bpy.context.scene.collection).children.link(made)
    return made


def material(node, output="Surface", **inputs):
    made = bpy.data.materials.new("Plain")
    tree = compat.node_tree_of(made)
    tree.links.clear()
    shader = tree.nodes.new(node)
    for name, value in inputs.items():
        shader.inputs[name].default_value = value
    tree.links.new(shader.outputs[0], tree.nodes["Material Output"].inputs[output])
    return made, shader


def cube(home, at=(0, 0, 0), color=(1, 1, 1), size=1.0):
    """It glows in that color."""
    bpy.ops.mesh.primitive_cube_add(size=size, location=at)
    obj = bpy.context.object
    obj.users_collection[0].objects.unlink(obj)
    home.objects.link(obj)
    obj.data.materials.append(material("ShaderNodeEmission", Color=(*color, 1))[0])
    return obj


def sun(home, towards, color=(1, 1, 1), energy=np.pi):
    """`towards` is the way from the subject to the sun."""
    lamp = bpy.data.objects.new("Sun", bpy.data.lights.new("Sun", "SUN"))
    lamp.data.color, lamp.data.energy = color, energy
    lamp.rotation_euler = Vector(towards).to_track_quat("Z", "Y").to_euler()
    home.objects.link(lamp)
    return lamp


def smoke_simulation(home, resolution=12, last=13, fire=False):
    """A plume in a domain 4 m across. Its source is outside that collection. Gives the domain."""
    source = cube(bpy.context.scene.collection, (0, 0, -1.4), size=0.8)
    source.modifiers.new("Flow", "FLUID").fluid_type = "FLOW"
    flow = source.modifiers["Flow"].flow_settings
    flow.flow_behavior, flow.flow_type = "INFLOW", "BOTH" if fire else "SMOKE"
    flow.temperature = 3
    # After the flow has read the mesh, nothing is left of it to render.
    source.modifiers.new("Unseen", "MASK").vertex_group = source.vertex_groups.new().name
    box = cube(home, size=4)
    box.modifiers.new("Domain", "FLUID").fluid_type = "DOMAIN"
    domain = box.modifiers["Domain"].domain_settings
    domain.resolution_max, domain.cache_frame_end, domain.vorticity = resolution, last, 0.15
    inputs = {"Density": 4, "Color": (0.8, 0.8, 0.8, 1), "Blackbody Intensity": float(fire)}
    box.data.materials[0] = material("ShaderNodeVolumePrincipled", "Volume", **inputs)[0]
    return box


def played_and_rendered(frames, folder):
    """Plays the timeline as a user would, and then gives those frames of Render Animation."""
    scene = bpy.context.scene
    bpy.context.evaluated_depsgraph_get()
    for frame in range(scene.frame_start, scene.frame_end + 1):
        scene.frame_set(frame)
    # Render Animation would clear the particles that were just played, and move them otherwise.
    for system in (system for obj in scene.objects for system in obj.particle_systems):
        with bpy.context.temp_override(point_cache=system.point_cache):
            bpy.ops.ptcache.bake_from_cache()
    scene.render.filepath = f"{folder}/plain"
    bpy.ops.render.render(animation=True)
    return np.array([read_image(f"{folder}/plain{frame:04}.exr") for frame in frames])


def smoke(home, glow=(0, 0, 0), turn=0.02):
    """A puff 2 m across, whose noise swirls in its material. `turn` is in radians a frame."""
    made, volume = material("ShaderNodeVolumePrincipled", "Volume", Color=(0.8, 0.8, 0.8, 1))
    tree, cycles = made.node_tree, bpy.context.scene.cycles
    cycles.volume_bounces, cycles.filter_width = 2, 1.5
    if compat.IS_5:  # Otherwise Cycles takes ten seconds to map the density before each render.
        cycles.volume_biased = True

    def node(kind, *inputs, **settings):
        new = tree.nodes.new(f"ShaderNode{kind}")
        for name, value in settings.items():
            setattr(new, name, value)
        for socket, given in zip(new.inputs, inputs, strict=False):
            if isinstance(given, bpy.types.NodeSocket):
                tree.links.new(given, socket)
            elif given is not None:
                socket.default_value = given
        return new.outputs

    place, time = node("TexCoord")["Object"], node("Value")[0]
    time.driver_add("default_value").driver.expression = f"frame * {turn}"
    radius = node("VectorMath", place, operation="LENGTH")["Value"]
    angle = node(
        "Math", time, node("Math", 1.6, radius, operation="SUBTRACT")[0], operation="MULTIPLY"
    )[0]
    turned = node("VectorRotate", place, (0, 0, 0), None, angle, rotation_type="Y_AXIS")[0]
    noise = node("TexNoise", turned)
    noise[0].node.inputs["Scale"].default_value = 3
    edge = node("Math", radius, -0.35, noise[0], operation="MULTIPLY_ADD")[0]
    density = node("MapRange", edge, 0.25, 0.4, 0, 4)[0]
    tree.links.new(density, volume.inputs["Density"])
    tree.links.new(density, volume.inputs["Emission Strength"])
    volume.inputs["Emission Color"].default_value = (*glow, 1)
    box = cube(home, size=2)
    box.data.materials[0] = made
    return box
