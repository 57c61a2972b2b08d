# Draws each shot in shots.json to shots/<index>.exr. See godot.py.
extends SceneTree


func _initialize() -> void:
	var shots: Array = JSON.parse_string(FileAccess.get_file_as_string("res://shots.json"))
	await process_frame
	for index in shots.size():
		var viewport := _stage(shots[index])
		await RenderingServer.frame_post_draw
		await RenderingServer.frame_post_draw
		var image := viewport.get_texture().get_image()
		image.convert(Image.FORMAT_RGBF)
		image.save_exr("res://shots/%d.exr" % index)
		viewport.free()
	quit()


func _stage(shot: Dictionary) -> SubViewport:
	var viewport := SubViewport.new()
	viewport.size = Vector2i(shot.size[0], shot.size[1])
	viewport.use_hdr_2d = shot.hdr_2d
	viewport.own_world_3d = true
	viewport.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	var bytes := FileAccess.get_file_as_bytes(shot.background)
	var image := Image.new()
	image.load_png_from_buffer(bytes)
	var background := ImageTexture.create_from_image(image)
	var effect: Node = load(shot.scene).instantiate()
	if effect is Node3D:
		_set_3d(viewport, effect, background, shot)
	else:
		_set_2d(viewport, effect, background, shot)
	viewport.add_child(effect)
	root.add_child(viewport)
	_pose(effect, shot)
	return viewport


func _set_2d(viewport: SubViewport, effect: Node, background: Texture2D, shot: Dictionary) -> void:
	var behind := TextureRect.new()
	behind.texture = background
	viewport.add_child(behind)
	if effect is Node2D:
		effect.position = Vector2(viewport.size) * Vector2(shot.at[0], 1.0 - shot.at[1])
		effect.rotation = -shot.turn
		effect.scale *= shot.scale
		effect.modulate.a = shot.opacity


func _set_3d(viewport: SubViewport, effect: Node3D, background: Texture2D, shot: Dictionary) -> void:
	var height: float = shot.meters if shot.meters else effect.mesh.size.y
	var view := Vector2(height * viewport.size.x / viewport.size.y, height)
	var camera := Camera3D.new()
	camera.position.z = 4.0
	camera.fov = rad_to_deg(2.0 * atan(height / 8.0))
	viewport.add_child(camera)
	var wall := _wall(view * 2.0, Vector3(0, 0, -4))
	wall.material_override.albedo_texture = background
	viewport.add_child(wall)
	if shot.obstacle:
		viewport.add_child(_wall(view * Vector2(0.25, 0.5), Vector3(-view.x / 8.0, 0, 2)))
	effect.position = Vector3((shot.at[0] - 0.5) * view.x, (shot.at[1] - 0.5) * view.y, shot.toward)
	effect.rotation.z = shot.turn
	effect.scale *= shot.scale


func _wall(size: Vector2, position: Vector3) -> MeshInstance3D:
	var wall := MeshInstance3D.new()
	wall.mesh = QuadMesh.new()
	wall.mesh.size = size
	wall.position = position
	wall.material_override = StandardMaterial3D.new()
	wall.material_override.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	wall.material_override.texture_filter = BaseMaterial3D.TEXTURE_FILTER_NEAREST
	return wall


func _pose(effect: Node, shot: Dictionary) -> void:
	var player: AnimationPlayer = effect.get_node_or_null("AnimationPlayer")
	if player:
		player.callback_mode_process = AnimationMixer.ANIMATION_CALLBACK_MODE_PROCESS_MANUAL
		if shot.animation:
			player.play(shot.animation)
		for seconds in shot.advance:
			player.advance(seconds)
	if effect is AnimatedSprite2D:
		effect.speed_scale = 0.0
		if shot.animation:
			effect.play(shot.animation)
		if shot.finish:
			effect.animation_finished.emit()
		effect.frame = shot.frame
		return
	var material: ShaderMaterial = effect.material_override if effect is Node3D else effect.get_node("Effect").material
	var known := material.shader.get_shader_uniform_list().map(func(uniform): return uniform.name)
	for key in shot.parameters:
		if key not in known:
			push_error("No shader parameter named " + key)
		var value = shot.parameters[key]
		material.set_shader_parameter(key, Vector2(value[0], value[1]) if value is Array else value)
