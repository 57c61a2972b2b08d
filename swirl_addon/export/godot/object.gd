# $notice
@tool
extends $base
## An effect that a game opens and closes. Both are safe to call at any moment.

signal opened
signal closed

@export var starts_open := false
@export_range(0.0, 10.0, 0.01, "or_greater", "suffix:s") var open_seconds := 2.0
@export_range(0.0, 10.0, 0.01, "or_greater", "suffix:s") var close_seconds := 1.5
## From closed to open.
@export var strength_curve: Curve
## From closed to open.
@export var radius_curve: Curve
## The speed of the swirl. It can change at any moment.
@export_range(0.0, 4.0, 0.01, "or_greater") var time_scale := 1.0
@export_color_no_alpha var color := Color.WHITE
## Above 1 it feeds the environment's glow.
@export_range(0.0, 8.0, 0.01, "or_greater") var intensity := 1.0
## 0 for no light.
@export_range(0.0, 8.0, 0.01, "or_greater") var light_energy := 0.0
## How far open the editor shows it.
@export_range(0.0, 1.0) var preview := 1.0
$exports
@export_group("From the Bake")
@export var effect_material: ShaderMaterial
## Of what the effect generates round its surface, such as sparks.
@export var body_materials: Array[ShaderMaterial] = []
@export_storage var size := Vector2.ONE
@export_storage var growth := Vector2.ONE
@export_storage var reach := 0.0
@export_storage var on_screen := false
@export_storage var body_triangles := PackedInt32Array()
@export_storage var history_step := 1.0

## 0 is closed and 1 is open.
var progress := 0.0

var _target := 0.0
var _closing := false
var _clock := 0.0
var _history: Array[Vector3] = []
var _materials: Array[ShaderMaterial] = []


func open() -> void:
	_target = 1.0


func close() -> void:
	_target = 0.0


## Sets a shader parameter of this instance and of its bodies.
func set_parameter(parameter: StringName, value: Variant) -> void:
	for each in _materials:
		each.set_shader_parameter(parameter, value)


func _ready() -> void:
	if not Engine.is_editor_hint():
		effect_material = effect_material.duplicate()
		body_materials = body_materials.duplicate()
		for index in body_materials.size():
			body_materials[index] = body_materials[index].duplicate()
	_materials.assign([effect_material] + Array(body_materials))
	if starts_open:
		progress = 1.0
		_target = 1.0
	_history.resize(9)
	_history.fill(_ramps())
	_share_parameters()
	_build()
	_process(0.0)


func _process(delta: float) -> void:
	var before := progress
	if progress == 0.0 or progress == 1.0:
		_closing = progress == 1.0
	var seconds := open_seconds if _target > progress else close_seconds
	progress = move_toward(progress, _target, delta / maxf(seconds, 1e-4))
	if Engine.is_editor_hint():
		progress = preview
		_share_parameters()
	var ramps := _ramps()
	var steps := floori(_clock / history_step)
	_clock += delta * maxf(time_scale, 0.0)
	for step in mini(floori(_clock / history_step) - steps, _history.size()):
		_history.pop_back()
		_history.push_front(ramps)
	for index in _history.size():
		_drive("object_history_%d" % (index + 1), _history[index])
	var light := color.srgb_to_linear() * intensity
	_drive("object_driven", 1.0)
	_drive("object_clock", Vector2(_clock, 1.0 - fposmod(_clock / history_step, 1.0)))
	_drive("object_ramps", ramps)
	_drive("object_closing", float(_closing))
	_drive("object_color", Vector3(light.r, light.g, light.b))
	_quad.visible = progress > 0.0
	for body in _bodies:
		body.visible = _quad.visible or _history.max().x > 0.0
	_show(maxf(clampf(ramps.y, growth.x, growth.y), 1e-4), light_energy * intensity * ramps.x * ramps.y * ramps.z)
	if progress != before and progress == _target and not Engine.is_editor_hint():
		(opened if progress == 1.0 else closed).emit()


func _ramps() -> Vector3:
	var strength := strength_curve.sample(progress) if strength_curve else progress
	var radius := radius_curve.sample(progress) if radius_curve else 1.0
	return Vector3(strength * ceilf(progress), radius, progress).max(Vector3.ZERO)


# Past the material, so that the editor saves none of it.
func _drive(parameter: StringName, value: Variant) -> void:
	for each in _materials:
		RenderingServer.material_set_param(each.get_rid(), parameter, value)


func _share_parameters() -> void:
	for each in body_materials:
		for uniform in each.shader.get_shader_uniform_list():
			var value: Variant = effect_material.get_shader_parameter(uniform.name)
			if value != null:
				each.set_shader_parameter(uniform.name, value)


# The shader places each corner by its UV. The positions only give the mesh its bounds.
func _body_mesh(triangles: int) -> ArrayMesh:
	var corners := PackedVector3Array()
	var uvs := PackedVector2Array()
	for index in triangles * 3:
		corners.append(Vector3.ONE * (8.0 if index % 2 else -8.0))
		uvs.append(Vector2(floorf(index / 3.0), index % 3))
	var arrays := []
	arrays.resize(Mesh.ARRAY_MAX)
	arrays[Mesh.ARRAY_VERTEX] = corners
	arrays[Mesh.ARRAY_TEX_UV] = uvs
	var mesh := ArrayMesh.new()
	mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
	return mesh


$functions
