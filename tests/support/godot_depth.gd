# Films a baked ball against each of the black walls in walls.json.
extends "res://godot_stage.gd"


func play() -> void:
	for wall: Dictionary in JSON.parse_string(FileAccess.get_file_as_string("res://walls.json")):
		clear(Vector2i(wall.side, wall.side))
		camera.position.z *= wall.scale
		camera.projection = Camera3D.PROJECTION_ORTHOGONAL if wall.is_flat else Camera3D.PROJECTION_PERSPECTIVE
		camera.size = 3 * wall.scale
		box(Vector3(20, 20, 1), Vector3(0, 0, wall.at * wall.scale - 0.5), Color.BLACK)
		var settings := {"starts_open": true, "soft_fade": wall.fade, "scale": Vector3.ONE * wall.scale}
		spawn("ball_3d", Vector3.ZERO, settings).open()
		await wait(1)
		await film("walls")
	for scene in ["ball_flipbook_3d", "ball_particles_3d", "ball_lit_2d"]:
		var made: Node = load("res://effects/%s.tscn" % scene).instantiate()
		view.add_child(made)
		var material: ShaderMaterial
		if made is Node2D:
			material = made.get_child(0).material
		else:
			material = made.draw_pass_1.material if made is GPUParticles3D else made.material_override
		notes[scene] = material.get_shader_parameter("depth_map_texture") != null
	await film("others")
