# One baked ring in the level, opened by the manual's script. See level.py.
extends "godot_level.gd"


func play() -> void:
	clear(Vector2i(880, 440))
	_room()
	_area("opens.gd", spawn("ring_3d", Vector3(0, 1.25, -1)), Vector3(0, 1, 9))
	var player := _solid(CharacterBody3D.new(), Vector3(5, 1, 9))
	for place in [5, 0]:
		player.position.x = place
		await wait(56)
		await film("level")
