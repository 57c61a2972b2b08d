# A level made of exported scenes, plain boxes, and the manual's two scripts. See level.py.
extends "godot_stage.gd"

const STONE := Color(0.36, 0.35, 0.38)


func play() -> void:
	clear(Vector2i(880, 440))
	_room()
	var ring := spawn("ring_3d_live", Vector3(0, 1.25, -1), {"floor_below": 1.25})
	var pair := spawn("gate_pair_3d")
	var near: Node3D = pair.get_node("A")
	near.transform = Transform3D(Basis(Vector3.UP, 0.6), Vector3(-3.1, 1.05, -0.6))
	pair.get_node("B").position = Vector3(60, 1.05, 0)
	near.open()
	spawn("hole_3d", Vector3(2.9, 1.7, -1.2), {"starts_open": true}).scale *= 1.3
	spawn("gate_particles_3d", Vector3(2.0, 0.1, 1.0)).scale *= 0.5
	_area("opens.gd", ring, Vector3(0, 1, 9))
	_area("carries.gd", near, Vector3(-9, 1, 9))
	var player := _solid(CharacterBody3D.new(), Vector3(5, 1, 9))
	await wait(6)
	await film("level")
	notes.closed = ring.progress
	player.position.x = 0
	await wait(56)
	await film("level")
	notes.open = [ring.progress, ring.time_scale]
	player.position.x = -9
	var expected: Transform3D = near.carry(player.global_transform)
	await wait(40)
	notes.left = ring.progress
	notes.carried = player.position.distance_to(expected.origin)


func _solid(body: CollisionObject3D, at: Vector3) -> Node3D:
	var shape := CollisionShape3D.new()
	shape.shape = BoxShape3D.new()
	body.add_child(shape)
	return add(body, at)


func _area(script: String, portal: Node3D, at: Vector3) -> void:
	var area: Area3D = load("res://" + script).new()
	area.portal = portal
	_solid(area, at)


func _room() -> void:
	camera.look_at_from_position(Vector3(0.2, 1.6, 5.2), Vector3(0, 1.2, 0))
	air.background_color = Color(0.45, 0.65, 0.95)
	air.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	air.ambient_light_color = Color(0.3, 0.34, 0.48)
	air.glow_enabled = true
	box(Vector3(30, 1, 16), Vector3(0, -0.5, 0), STONE, true)
	box(Vector3(30, 12, 1), Vector3(0, 5, -5), STONE.darkened(0.3), true)
	for column in 11:
		box(Vector3(0.5, 9, 0.5), Vector3(1.6 * column - 8, 4, -4), STONE.lightened(0.25), true)
	add(OmniLight3D.new(), Vector3(3.5, 3, -1)).omni_range = 9
	box(Vector3(60, 1, 60), Vector3(60, -0.5, 0), Color(0.45, 0.6, 0.25))
	for tower in 9:
		box(Vector3(1, 2 + tower % 3, 1), Vector3(50 + 2.4 * tower, 1, 9 + 3 * (tower % 2)), Color(0.9, 0.75 - 0.1 * (tower % 3), 0.5))
