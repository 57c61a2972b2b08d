# Films the lit player under each of the suns in suns.json, and under an even sky.
extends "res://godot_stage.gd"


func play() -> void:
	var given: Dictionary = JSON.parse_string(FileAccess.get_file_as_string("res://suns.json"))
	clear(Vector2i(given.side, given.side))
	var smoke: MeshInstance3D = spawn("smoke_lit_3d")
	camera.projection = Camera3D.PROJECTION_ORTHOGONAL
	camera.size = smoke.mesh.size.y
	air.ambient_light_source = Environment.AMBIENT_SOURCE_DISABLED
	var sun: DirectionalLight3D = add(DirectionalLight3D.new(), Vector3.ZERO)
	for way in given.suns:
		sun.look_at_from_position(Vector3(way[0], way[1], way[2]), Vector3.ZERO)
		await film("suns")
	sun.visible = false
	air.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	air.ambient_light_color = Color.WHITE
	air.ambient_light_energy = 0.25
	await film("sky")
