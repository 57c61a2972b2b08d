@export_range(0.0, 1.0) var transparency := 0.0
## Turns it to face the camera.
@export var billboard := false
## Over how many meters it fades where it meets geometry.
@export_range(0.0, 2.0, 0.01, "suffix:m") var soft_fade := 0.3
## How far down sparks bounce.
@export_range(0.0, 10.0, 0.01, "or_greater", "suffix:m") var floor_below := 1.0

var _pivot: Node3D
var _quad: MeshInstance3D
var _bodies: Array[MeshInstance3D] = []
var _light: OmniLight3D


func _build() -> void:
	_pivot = Node3D.new()
	_quad = _added(QuadMesh.new(), effect_material)
	_quad.mesh.size = size
	_quad.extra_cull_margin = 16384.0 if on_screen else 0.0
	for index in body_materials.size():
		_bodies.append(_added(_body_mesh(body_triangles[index]), body_materials[index]))
	_light = OmniLight3D.new()
	_light.position.z = 0.3
	_light.omni_range = 3.0 * size.y
	_light.light_specular = 0.1
	_pivot.add_child(_light)
	add_child(_pivot, false, INTERNAL_MODE_FRONT)
	if reach > 0.0:
		add_to_group(&"swirl_fx_holes")


func _added(mesh: Mesh, material: Material) -> MeshInstance3D:
	var made := MeshInstance3D.new()
	made.mesh = mesh
	made.material_override = material
	made.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	_pivot.add_child(made)
	return made


func _show(quad_scale: float, energy: float) -> void:
	_quad.scale = Vector3.ONE * quad_scale
	_light.light_energy = energy * (1.0 - transparency)
	_light.visible = _light.light_energy > 0.0
	_light.light_color = color
	_drive("object_opacity", 1.0 - transparency)
	_drive("soft_fade", soft_fade)
	_drive("floor_below", floor_below)


# A camera may move after this node's _process, so it is read just before drawing.
func _enter_tree() -> void:
	RenderingServer.frame_pre_draw.connect(_before_drawing)


func _exit_tree() -> void:
	RenderingServer.frame_pre_draw.disconnect(_before_drawing)


func _before_drawing() -> void:
	var viewport := get_viewport()
	if Engine.is_editor_hint():
		viewport = Engine.get_singleton(&"EditorInterface").get_editor_viewport_3d()
	var camera := viewport.get_camera_3d()
	if camera and _pivot and is_visible_in_tree():
		_face(camera)


func _face(camera: Camera3D) -> void:
	var facing := global_basis.orthonormalized().inverse() * camera.global_basis.orthonormalized()
	_pivot.basis = facing if billboard else Basis()
	for child in _pivot.get_children():
		child.force_update_transform()
	_drive("object_fog", _fog(camera))
	if reach == 0.0:
		return
	var holes := get_tree().get_nodes_in_group(&"swirl_fx_holes")
	var circles := PackedVector3Array([circle_on_screen(camera)])
	for hole in holes.slice(0, holes.find(self)):
		var circle: Vector3 = hole.circle_on_screen(camera)
		if circle.z > 0.0 and hole.get_viewport() == get_viewport():
			circles.append(circle)
	circles.resize(8)
	_drive("object_holes", circles)
	if not Engine.is_editor_hint():
		effect_material.render_priority = maxi(holes.find(self) - holes.size(), Material.RENDER_PRIORITY_MIN)


## Where it bends the view: a place in UV, and a radius in frame heights.
func circle_on_screen(camera: Camera3D) -> Vector3:
	if progress == 0.0 or not is_visible_in_tree() or camera.is_position_behind(global_position):
		return Vector3.ZERO
	var frame := camera.get_viewport().get_visible_rect().size
	var center := camera.unproject_position(global_position)
	var radius := reach * _ramps().y * global_basis.x.length()
	var edge := camera.unproject_position(global_position + camera.global_basis.y.normalized() * radius)
	return Vector3(center.x / frame.x, 1.0 - center.y / frame.y, center.distance_to(edge) / frame.y)


# Godot's own fog would also paint the clear parts of the quad.
func _fog(camera: Camera3D) -> Vector4:
	var air := camera.environment if camera.environment else get_world_3d().environment
	if not air or not air.fog_enabled:
		return Vector4.ZERO
	var distance := camera.global_position.distance_to(global_position)
	var amount := 1.0 - exp(-distance * air.fog_density)
	if air.fog_mode == Environment.FOG_MODE_DEPTH:
		amount = air.fog_density * pow(smoothstep(air.fog_depth_begin, air.fog_depth_end, distance), air.fog_depth_curve)
	amount = maxf(amount, 1.0 - exp(minf((global_position.y - air.fog_height) * air.fog_height_density, 0.0)))
	var light := air.fog_light_color.srgb_to_linear() * air.fog_light_energy
	return Vector4(light.r, light.g, light.b, amount)
