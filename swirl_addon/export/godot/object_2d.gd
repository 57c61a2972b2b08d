@export_storage var pixels_per_meter := 100.0

var _quad: CanvasItem
var _copy: BackBufferCopy
var _bodies: Array[MeshInstance2D] = []
var _light: PointLight2D


func _build() -> void:
	# Without a copy of its own, a second effect would read the screen from before the first.
	_copy = BackBufferCopy.new()
	_copy.copy_mode = BackBufferCopy.COPY_MODE_VIEWPORT
	if on_screen:
		_quad = Polygon2D.new()
		_quad.polygon = PackedVector2Array([Vector2(-1e5, -1e5), Vector2(1e5, -1e5), Vector2(0.0, 1e5)])
	else:
		_quad = ColorRect.new()
		_quad.mouse_filter = Control.MOUSE_FILTER_IGNORE
		_quad.size = size * pixels_per_meter
		_quad.position = -0.5 * _quad.size
		_quad.pivot_offset = 0.5 * _quad.size
	_quad.material = effect_material
	for index in body_materials.size():
		var body := MeshInstance2D.new()
		body.mesh = _body_mesh(body_triangles[index])
		body.material = body_materials[index]
		body.scale = Vector2.ONE * pixels_per_meter
		_bodies.append(body)
	var falloff := GradientTexture2D.new()
	falloff.gradient = Gradient.new()
	falloff.fill = GradientTexture2D.FILL_RADIAL
	falloff.fill_from = Vector2(0.5, 0.5)
	falloff.fill_to = Vector2(0.5, 0.0)
	falloff.gradient.reverse()
	_light = PointLight2D.new()
	_light.texture = falloff
	_light.texture_scale = 2.0 * size.y * pixels_per_meter / falloff.height
	for child: Node in [_copy, _quad] + Array(_bodies) + [_light]:
		add_child(child, false, INTERNAL_MODE_FRONT)


func _show(quad_scale: float, energy: float) -> void:
	_quad.scale = Vector2.ONE * quad_scale
	_copy.visible = _quad.visible and (on_screen or reach > 0.0)
	_light.visible = energy > 0.0
	_light.energy = 0.5 * energy
	_light.color = color
