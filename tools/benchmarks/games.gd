# Times frames of a level with copies of an effect, and with bare quads. See games.py.
extends "godot_stage.gd"

const COPIES := 30
const FRAMES := 6


func play() -> void:
	clear(Vector2i(960, 540))
	camera.position.z = 14.0
	var groups := {"nothing": add(Node3D.new(), Vector3.ZERO)}
	for kind in ["objects", "quads", "finished"]:
		groups[kind] = add(Node3D.new(), Vector3.ZERO)
		for index in COPIES:
			var copy: Node3D = load("res://effects/fx_%s.tscn" % ("live_3d" if kind == "quads" else "3d")).instantiate()
			copy.position = Vector3(index % 6 * 2.6 - 6.5, floorf(index / 6.0) * 2.2 - 4.4, 0)
			groups[kind].add_child(copy)
			if kind != "quads":
				copy.open_seconds = 0.0
				copy.close_seconds = 0.0
				copy.call("open" if kind == "objects" else "play")
	await wait(3)
	notes.still_running = groups.finished.get_children().filter(func(copy): return copy.is_processing()).size()
	# The kinds take turns, to share any noise.
	for turn in 8:
		for kind: String in groups:
			for other: String in groups:
				groups[other].visible = other == kind
				groups[other].process_mode = Node.PROCESS_MODE_INHERIT if other == kind else Node.PROCESS_MODE_DISABLED
			await _drawn()
			var started := _processor_seconds()
			for frame in FRAMES:
				await _drawn()
			notes[kind] = minf(notes.get(kind, INF), (_processor_seconds() - started) / FRAMES)
			notes[kind + " draws"] = view.get_render_info(Viewport.RENDER_INFO_TYPE_VISIBLE, Viewport.RENDER_INFO_DRAW_CALLS_IN_FRAME)


func _drawn() -> void:
	await process_frame
	await RenderingServer.frame_post_draw
	view.get_texture().get_image()  # This waits for the driver.


# Of all the process's threads, which with a software driver is the whole cost of a frame.
func _processor_seconds() -> float:
	var total := 0.0
	for thread in DirAccess.get_directories_at("/proc/self/task"):
		total += FileAccess.open("/proc/self/task/%s/schedstat" % thread, FileAccess.READ).get_line().get_slice(" ", 0).to_float() / 1e9
	return total
