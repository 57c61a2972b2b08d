"""What the artist brings to each job: sets, props and a shader. The sets run in the window."""

ROOM = """
    box((14, 12, 0.2), (0, 0, -0.1), (0.2, 0.19, 0.18), roughness=0.35)
    box((14, 0.2, 7), (0, 4, 3.5), (0.16, 0.17, 0.22))
    for x in (-4.5, -2.5, 2.5):
        box((0.5, 0.5, 7), (x, 3, 3.5), (0.3, 0.3, 0.33))
    bpy.data.objects["Light"].location, bpy.data.lights["Light"].energy = (3, -4, 4), 250
    scene.frame_end, scene.cursor.location = 120, (0, 0, 1.15)
    film_from((2.2, -7.2, 1.5), (1.53, 0, 0.3))
"""
MEADOW = """
    box((120, 120, 0.2), (0, 130, -0.1), (0.1, 0.45, 0.05))
    box((120, 0.2, 60), (0, 130, 20), (0.3, 0.55, 1))
    for n in range(9):
        box((0.7, 0.7, 1.5 + n % 3), (1.7 * n - 10, 109 + 3 * (n % 2), 0.7), (0.9, 0.7, 0.4))
    bpy.ops.object.light_add(type="AREA", location=(-4, 88, 24), rotation=(0.8, 0, 0))
    bpy.context.object.data.energy = 14_000
    bpy.ops.object.empty_add(type="ARROWS", location=(0, 100, 1.15))
    exit = bpy.context.object
"""
ARCH = """
    places = [(x, 0, 0.25 + 0.5 * n) for x in (-1.1, 1.1) for n in range(4)]
    stones = [box((0.5, 0.7, 0.49), at, (0.3,) * 3) for at in places]
    for angle in (pi * (n + 0.5) / 9 for n in range(9)):
        at = 1.1 * cos(angle), 0, 2 + 1.1 * sin(angle)
        stones.append(box((0.5, 0.7, 0.37), at, (0.3,) * 3, turn=(0, -angle, 0)))
    for stone in stones:
        stone.select_set(True)
    bpy.context.view_layer.objects.active = arch = stones[0]
    bpy.ops.object.join()
    arch.location.x, arch.rotation_euler.z = -1.5, 0.4
    film_from((2.4, -9.5, 1.8), (1.55, 0, 0.3))
"""
MOVIES = """
    scene.view_settings.view_transform = "Standard"
    for name in ("distortion", "black_hole"):
        small = {"frames": 24, "size": (384, 216), "samples": 1}
        api.bake_flipbook(name, folder, backdrop="picture", sequence=True, **small)
        files = sorted(__import__("pathlib").Path(folder).glob(f"{name}_frames/*.png"))
        film = bpy.data.scenes.new("Film")
        strip = film.sequence_editor_create().strips.new_image(name, str(files[0]), 1, 1)
        for file in files[1:]:
            strip.elements.append(file.name)
        film.frame_end, film.render.resolution_x, film.render.resolution_y = 24, 384, 216
        film.view_settings.view_transform = "Standard"
        film.render.image_settings.media_type, film.render.filepath = "VIDEO", f"{folder}{name}.mkv"
        bpy.ops.render.render(animation=True, scene=film.name)
        bpy.data.scenes.remove(film)
"""
# It touches the gate on frame 62, before the camera goes through.
HAND = """
    def limb(start, end, radius):
        way = Vector(end) - Vector(start)
        bpy.ops.mesh.primitive_uv_sphere_add(
            segments=16, ring_count=8, location=Vector(start) + way / 2,
            rotation=way.to_track_quat("Z").to_euler())
        made = bpy.context.object
        for vertex in made.data.vertices:
            vertex.co *= radius
            vertex.co.z += way.length / 2 * ((vertex.co.z > 1e-4) - (vertex.co.z < -1e-4))
        bpy.ops.object.shade_smooth()
        return made

    from mathutils import Vector
    limbs = [limb((0.3, -0.75, -0.25), (0.02, -0.22, -0.02), 0.036)]
    limbs.append(limb((0, -0.19, -0.01), (-0.08, -0.11, -0.02), 0.015))
    for x in (-0.03, -0.01, 0.01, 0.03):
        limbs.append(limb((0.02 + x / 2, -0.2, -0.015), (x, -0.11, 0.01), 0.018))
        limbs.append(limb((x, -0.11, 0.01), (1.8 * x, -abs(x), 0.04), 0.01))
    for each in limbs:
        each.select_set(True)
    bpy.ops.object.join()
    bpy.ops.object.transform_apply()
    hand = paint(bpy.context.object, (0.6, 0.33, 0.22))
    away = 1.6, -1, 0.5
    travel(hand, {1: away, 40: (0.9, -0.6, 0.9), 62: (0.25, 0.05, 1.2), 90: away})
    scene.camera.data.lens = 30
    film_from((-1.7, -2.9, 1.3), (1.53, 0, -0.5))
    for frame, place, turn in (
        (20, (-1.7, -2.9, 1.3), -0.5), (62, (-0.35, -1.1, 1.3), -0.45), (110, (0, 1.5, 1.3), 0)
    ):
        scene.camera.rotation_euler.z = turn
        scene.camera.keyframe_insert("rotation_euler", frame=frame)
        travel(scene.camera, {frame: place})
"""
SPACE = """
    space.overlay.show_floor = space.overlay.show_axis_x = space.overlay.show_axis_y = False
    tree = scene.world.node_tree
    sky = tree.nodes.new("ShaderNodeTexEnvironment")
    sky.image = bpy.data.images.load(folder + "stars.png")
    tree.links.new(sky.outputs[0], tree.nodes["Background"].inputs[0])
    scene.camera.data.lens, scene.camera.data.clip_end, scene.frame_end = 22, 500, 120
    film_from((3, -16, 1.4), (1.53, 0, 0))
    for frame, place, turn in (
        (1, (3, -16, 1.4), 0.15), (40, (3, -4.5, 0.7), 0.4), (70, (3, 8, 0.5), 0),
        (120, (3, 24, 0.5), 0),
    ):
        scene.camera.rotation_euler.z = turn
        scene.camera.keyframe_insert("rotation_euler", frame=frame)
        travel(scene.camera, {frame: place})
"""
# A ball of noisy volume that swells and thins. It stands for a simulation, which takes far longer.
PUFF = """
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 6, False
    scene.cycles.volume_biased, scene.cycles.volume_step_rate = True, 2
    puff = box((2, 2, 2), (4, 0, 1), (1, 1, 1))
    puff.name, tree = "Puff", puff.active_material.node_tree
    tree.nodes.remove(tree.nodes["Principled BSDF"])

    def node(kind, *inputs, **settings):
        made = tree.nodes.new(f"ShaderNode{kind}")
        for name, value in settings.items():
            setattr(made, name, value)
        for socket, given in zip(made.inputs, inputs):
            if isinstance(given, bpy.types.NodeSocket):
                tree.links.new(given, socket)
            else:
                socket.default_value = given
        return made

    place, age = node("TexCoord").outputs["Object"], node("Value").outputs[0]
    for frame, age.default_value in ((1, -0.15), (48, 0.4)):
        age.keyframe_insert("default_value", frame=frame)
    noise = node("TexNoise", place)
    noise.inputs["Scale"].default_value = 2.5
    radius = node("VectorMath", place, operation="LENGTH").outputs["Value"]
    edge = node("Math", radius, -0.8, noise.outputs[0], operation="MULTIPLY_ADD").outputs[0]
    edge = node("Math", edge, age, operation="ADD").outputs[0]
    volume = node("VolumePrincipled", (0.8, 0.8, 0.8, 1))
    tree.links.new(node("MapRange", edge, 0.25, 0.35, 0, 5).outputs[0], volume.inputs["Density"])
    tree.links.new(volume.outputs[0], tree.nodes["Material Output"].inputs["Volume"])
"""
# The two tabs of a shader whose buffer feeds back.
INK_BUFFER = """void mainImage(out vec4 color, in vec2 pixel) {
    vec2 size = iResolution.xy;
    vec2 p = (2.0 * pixel - size) / size.y;
    float turn = 0.012 / (0.25 + length(p));
    vec2 from = 1.008 * mat2(cos(turn), -sin(turn), sin(turn), cos(turn)) * p;
    color = 0.992 * texture(iChannel0, 0.5 + 0.5 * from * size.y / size);
    for (float n = 0.0; n < 7.0; n++) {
        float angle = 0.9 * n + 0.3 * sin(3.14159 * iTime + 2.0 * n);
        vec2 drop = p - 0.9 * vec2(cos(angle), sin(angle));
        color.r += 0.5 * exp(-500.0 * dot(drop, drop));
    }
}
"""
INK = """// Ink. License: MIT
uniform vec3 tint;  // = #2080ff The color of the ink

void mainImage(out vec4 color, in vec2 pixel) {
    float ink = texture(iChannel0, pixel / iResolution.xy).r;
    color = vec4(1.0 - exp(-(0.15 + 2.5 * ink) * tint), 1.0);
}
"""
