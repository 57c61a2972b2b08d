@export_storage var pixels_per_meter := 100.0

func _build(layer: Layer) -> void:
	if layer.data.on_screen:
		layer.quad = Polygon2D.new()
		layer.quad.polygon = PackedVector2Array([Vector2(-1e5, -1e5), Vector2(1e5, -1e5), Vector2(0.0, 1e5)])
	else:
		var half: Vector2 = 0.5 * layer.data.size * pixels_per_meter
		var corners := PackedVector3Array()
		var uvs := PackedVector2Array([Vector2(0, 0), Vector2(1, 0), Vector2(0, 1), Vector2(1, 1)])
		for uv in uvs:
			corners.append(Vector3(half.x * (2.0 * uv.x - 1.0), half.y * (2.0 * uv.y - 1.0), 0.0))
		layer.quad = MeshInstance2D.new()
		layer.quad.mesh = _mesh_of(corners, uvs, [0, 1, 2, 1, 3, 2])
	layer.quad.material = layer.materials[0]
	if layer.data.on_screen or layer.data.reach > 0.0:
		# Without a copy of its own, a second effect would read the screen from before the first.
		var copy := BackBufferCopy.new()
		copy.copy_mode = BackBufferCopy.COPY_MODE_VIEWPORT
		copy.show_behind_parent = true
		layer.quad.add_child(copy)
	for index: int in layer.data.bodies.size():
		var data: Dictionary = layer.data.bodies[index]
		var body := MeshInstance2D.new()
		body.mesh = _shared(data, "mesh", _body_mesh.bind(data.grid))
		body.material = layer.materials[index + 1]
		layer.bodies.append(body)
	var falloff := GradientTexture2D.new()
	falloff.gradient = Gradient.new()
	falloff.fill = GradientTexture2D.FILL_RADIAL
	falloff.fill_from = Vector2(0.5, 0.5)
	falloff.fill_to = Vector2(0.5, 0.0)
	falloff.gradient.reverse()
	layer.light = PointLight2D.new()
	layer.light.texture = falloff
	layer.light.texture_scale = 2.0 * layer.data.size.y * pixels_per_meter / falloff.height
	for child: Node in [layer.quad] + Array(layer.bodies) + [layer.light]:
		layer.holder.add_child(child, false, INTERNAL_MODE_BACK)


# A layer is seen from the front.
func _place(layer: Layer, place: Transform3D, growth: float, tint: Color, energy: float) -> void:
	var axes := place.basis
	var origin := Vector2(place.origin.x, -place.origin.y) * pixels_per_meter
	var flat := Transform2D(Vector2(axes.x.x, -axes.x.y), Vector2(-axes.y.x, axes.y.y), origin)
	layer.quad.transform = flat.scaled_local(Vector2.ONE * growth)
	for body in layer.bodies:
		body.transform = flat.scaled_local(Vector2.ONE * pixels_per_meter)
	layer.light.transform = flat
	layer.light.visible = energy > 0.0
	layer.light.energy = 0.5 * energy
	layer.light.color = tint


func _more_state() -> Variant:
	return pixels_per_meter


func _after_drawing() -> void:
	pass
