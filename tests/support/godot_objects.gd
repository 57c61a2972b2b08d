# What test_objects.py looks at. web_objects.html does the same in three.js.
extends "godot_stage.gd"

const OPEN := {"starts_open": true, "time_scale": 0.0, "varies": false}
const MOMENTS := [8, 17, 27, 33, 44, 56, 60, 72]


func play() -> void:
	for source in ["loop_3d", "clips_3d", "loop_3d_live", "clips_2d", "loop_2d_live"]:
		await turning_back(source)
	await instances()
	await in_a_level()
	await sparks()
	await particles()
	await holes()
	await pair()
	await split_screen()
	await one_shot()
	await seam()
	# Each renderer takes long to compile its shaders, and only this one blends as Blender does.
	if RenderingServer.get_current_rendering_method() == "forward_plus":
		await spell()


func turning_back(source: String) -> void:
	clear()
	var at: Variant = Vector2(48, 48) if "2d" in source else Vector3.ZERO
	var portal := spawn(source, at, {"open_seconds": 0.8, "close_seconds": 0.8, "varies": false})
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


func split_screen() -> void:
	clear()
	var both := spawn("loop_pair_3d")
	var near: Node3D = both.get_node("A")
	near.position = Vector3.ZERO
	near.seek(near.duration - near.close_seconds)
	near.set_parameter("veil", 0.0)
	near.set_parameter("core_gain", 0.0)
	near.set_parameter("bend", 0.0)
	both.get_node("B").position = Vector3(50, 0, 0)
	var board := spawn("loop_3d", Vector3(0, 20, 0), OPEN.merged({"billboard": true}))
	# Each camera has a marker of its own in line with it, beyond the exit.
	for side in [-1, 1]:
		box(Vector3.ONE * 0.5, near.carry(Transform3D(Basis(), Vector3(-side * 1.5, 0, -3))).origin, Color.RED if side < 0 else Color.GREEN)
	var second := SubViewport.new()
	second.size = view.size
	second.world_3d = view.find_world_3d()
	second.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	var other := Camera3D.new()
	other.fov = camera.fov
	second.add_child(other)
	view.add_child(second)
	for target: Vector3 in [Vector3.ZERO, board.position]:
		camera.look_at_from_position(target + Vector3(-2, 0, 4), target)
		other.look_at_from_position(target + (Vector3(2, 0, 4) if target == Vector3.ZERO else Vector3(4, 0, -2)), target)
		await film("split first", 4)  # A new camera's far view takes a few frames to start.
		second.get_texture().get_image().save_png("res://shots/split second %03d.png" % int(target.y > 0))
	camera.look_at_from_position(Vector3(0, 0, 3), Vector3.ZERO)
	air.background_color = Color(0.3, 0.5, 0.7)
	await film("skies", 2)
	camera.environment = air.duplicate()
	camera.environment.background_color = Color(0.7, 0.3, 0.1)
	await film("skies", 2)


func one_shot() -> void:
	clear(Vector2i(192, 96))
	var signals := []
	var portal := spawn("loop_3d", Vector3(-1.5, 0, 0), {"open_seconds": 0.2, "close_seconds": 0.2, "free_when_finished": true})
	for each in ["opened", "closed", "finished"]:
		portal.connect(each, signals.append.bind(each))
	portal.play()
	await wait(12)
	notes["one shot"] = signals + ["kept" if is_instance_valid(portal) else "freed"]
	var copies := [-1.5, 1.5].map(func(x): return spawn("loop_3d_live", Vector3(x, 0, 0), {"starts_open": true}))
	await film("copies")
	copies[0].stop()
	copies[1].stop()
	copies[1].seek(0.8)
	await film("copies", 3)
	notes["sought"] = [copies[0].progress, copies[1].progress, copies[0].is_processing()]


# Moved by a whole pixel, the portal's angle wraps within a pair of rows in place of between two.
func seam() -> void:
	clear(Vector2i(256, 256))
	camera.set_orthogonal(2.56, 0.1, 10.0)
	var portal := spawn("loop_3d_live", Vector3.ZERO, OPEN)
	await film("seam")
	portal.position.y = -0.01
	await film("seam")


# See spell.py. Each moment is filmed a frame early, on time, and a frame late.
func spell() -> void:
	clear(Vector2i(160, 160))
	camera.look_at_from_position(Vector3(1.5, 1.5, 6), Vector3.ZERO)
	air.background_color = Color(0.05, 0.05, 0.05).linear_to_srgb()
	var effect := spawn("spell_3d", Vector3.ZERO, {"varies": false})
	# Godot would shorten one frame, to keep in step with its physics.
	Engine.physics_jitter_fix = 0.0
	await film("spell closed", 2)
	effect.play()
	var frame := 1
	for moment: int in MOMENTS:
		await wait(moment - 2 - frame)
		await film("spell", 3)
		frame = moment + 1
