# What test_objects.py looks at. web_objects.html does the same in three.js.
extends "godot_stage.gd"

const OPEN := {"starts_open": true, "time_scale": 0.0}


func play() -> void:
	for source in ["loop_3d", "clips_3d", "loop_3d_live", "clips_2d", "loop_2d_live"]:
		await turning_back(source)
	await instances()
	await in_a_level()
	await sparks()
	await particles()
	await holes()
	await pair()


func turning_back(source: String) -> void:
	clear()
	var at: Variant = Vector2(48, 48) if "2d" in source else Vector3.ZERO
	var portal := spawn(source, at, {"open_seconds": 0.8, "close_seconds": 0.8})
	var signals := []
	portal.opened.connect(signals.append.bind("opened"))
	portal.closed.connect(signals.append.bind("closed"))
	await film(source, 2)
	for step in [["open", 23], ["close", 8], ["open", 12], ["open", 2], ["close", 18]]:
		portal.call(step[0])
		await film(source, step[1])
	notes[source + " signals"] = signals


func instances() -> void:
	for source in ["loop_3d", "loop_3d_live"]:
		clear(Vector2i(192, 96))
		var first := spawn(source, Vector3(-1.5, 0, 0), OPEN)
		var second := add(first.duplicate(), Vector3(1.5, 0, 0))
		await film(source + " two")
		second.color = Color.GREEN
		await film(source + " two")
		second.intensity = 0.3
		await film(source + " two")
		second.close()
		await wait(40)
		await film(source + " two")


func in_a_level() -> void:
	clear()
	var portal := spawn("loop_3d", Vector3.ZERO, OPEN)
	await film("plain")
	portal.transparency = 0.75
	await film("transparent")
	portal.transparency = 0.0
	portal.rotation.y = 1.4
	portal.billboard = true
	await film("billboard")
	portal.rotation.y = 0.0
	air.fog_enabled = true
	air.fog_light_color = Color.BLACK
	air.fog_density = 0.4
	await film("fog")
	air.fog_enabled = false
	var wall := box(Vector3(9, 9, 0.1), Vector3(0, 0, -0.07), Color.BLACK)
	await film("on a wall")
	wall.free()
	box(Vector3(9, 1, 9), Vector3(0, -1, 0), Color.BLACK)
	portal.soft_fade = 1.0
	await film("soft")
	portal.soft_fade = 0.0
	await film("hard")
	clear()
	box(Vector3(9, 1, 9), Vector3(0, -1.5, 0), Color.WHITE, true)
	portal = spawn("loop_3d", Vector3.ZERO, OPEN)
	await film("lamp")
	portal.light_energy = 2.0
	await film("lamp")


func sparks() -> void:
	for space in ["3d", "2d"]:
		clear(Vector2i(192, 192))
		var portal := spawn("ring_%s_live" % space, Vector2(96, 96) if space == "2d" else Vector3.ZERO)
		portal.open()
		await wait(60)
		await film("sparks " + space)
		portal.close()
		await wait(29)
		await film("sparks " + space)
		await wait(40)
		await film("sparks " + space)


func particles() -> void:
	for space in ["3d", "2d"]:
		clear()
		var emitter := spawn("loop_particles_" + space, Vector2(48, 48) if space == "2d" else Vector3.ZERO, {"amount": 1, "lifetime": 1.0, "one_shot": true})
		emitter.process_material = emitter.process_material.duplicate()
		emitter.process_material.initial_velocity = Vector2.ZERO
		emitter.process_material.scale = Vector2.ONE
		if space == "3d":
			camera.look_at_from_position(Vector3(4, 0, 0), Vector3.ZERO)
		await film("particle " + space, 24)


func holes() -> void:
	for source in ["hole_3d", "hole_3d_sheet"]:
		clear(Vector2i(384, 192))
		box(Vector3(99, 99, 1), Vector3(0, 0, -20), Color(0.2, 0.4, 0.8))
		var first := spawn(source, Vector3(-1.2, 0, 0), OPEN)
		await film(source)
		camera.position.z = 8.0
		await film(source)
		camera.position.z = 4.0
		for x in [-0.4, 0.4, 1.2]:
			spawn(source, Vector3(x, 0, 0), OPEN)
		await film(source)
		first.color = Color.GREEN
		box(Vector3(0.3, 0.3, 0.1), Vector3(0.6, 0, 2), Color.WHITE)
		await film(source)
	clear()
	spawn("true_3d", Vector3.ZERO, OPEN)
	for from in [Vector3(0, 0.5, 4), Vector3(0, 4, 0.5)]:
		camera.look_at_from_position(from, Vector3.ZERO)
		await film("true")


func pair() -> void:
	clear(Vector2i(192, 192))
	var both := spawn("loop_pair_3d")
	for portal in both.get_children():
		portal.open_seconds = 0.0
		portal.open()
		portal.set_parameter("veil", 0.0)
		portal.set_parameter("bend", 0.0)
	both.get_node("A").position = Vector3.ZERO
	var exit: Node3D = both.get_node("B")
	exit.position = Vector3(50, 0, 0)
	exit.rotation.y = 1.0
	box(Vector3(9, 9, 0.1), Vector3.ZERO, Color.RED).transform = exit.transform.translated_local(Vector3(0, 0, -0.5))
	var place := Transform3D(Basis(), Vector3(0.2, 0.3, -3))
	var marker := box(Vector3.ONE * 0.3, Vector3.ZERO, Color(0.1, 0.6, 0.2))
	marker.transform = both.get_node("A").carry(place)
	box(Vector3(9, 9, 0.1), Vector3(0, 0, -4), Color.BLUE)
	camera.position.x = 0.4
	await film("pair", 3)
	both.free()
	marker.transform = place
	await film("pair")
