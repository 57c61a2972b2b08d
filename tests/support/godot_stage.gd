# A small level for a script to put effects into and film. See Project.play in godot.py.
extends SceneTree

var view: SubViewport
var camera: Camera3D
var air: Environment
var notes := {}
var _counts := {}


func _initialize() -> void:
	await process_frame
	await call("play")
	FileAccess.open("res://shots/notes.json", FileAccess.WRITE).store_string(JSON.stringify(notes))
	view.free()
	quit()


# An empty black world, seen from 4 m.
func clear(size := Vector2i(96, 96)) -> void:
	if view:
		view.free()
	view = SubViewport.new()
	view.size = size
	view.own_world_3d = true
	view.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	root.add_child(view)
	camera = add(Camera3D.new(), Vector3(0, 0, 4))
	camera.fov = 45
	air = Environment.new()
	air.background_mode = Environment.BG_COLOR
	var world := WorldEnvironment.new()
	world.environment = air
	view.add_child(world)


func add(node: Node, at: Variant) -> Node:
	node.position = at
	view.add_child(node)
	return node


func spawn(scene: String, at: Variant = Vector3.ZERO, settings := {}) -> Node:
	var node: Node = load("res://effects/%s.tscn" % scene).instantiate()
	for key in settings:
		node.set(key, settings[key])
	return add(node, at)


func box(size: Vector3, at: Vector3, color: Color, is_lit := false) -> MeshInstance3D:
	var made := MeshInstance3D.new()
	made.mesh = BoxMesh.new()
	made.mesh.size = size
	made.material_override = StandardMaterial3D.new()
	made.material_override.albedo_color = color
	made.material_override.shading_mode = int(is_lit)
	return add(made, at)


func film(name: String, frames := 1) -> void:
	for frame in frames:
		await process_frame
		await RenderingServer.frame_post_draw
		_counts[name] = _counts.get(name, -1) + 1
		view.get_texture().get_image().save_png("res://shots/%s %03d.png" % [name, _counts[name]])


func wait(frames: int) -> void:
	view.render_target_update_mode = SubViewport.UPDATE_DISABLED
	for frame in frames:
		await process_frame
	view.render_target_update_mode = SubViewport.UPDATE_ALWAYS
