@export_range(0.0, 1.0) var transparency := 0.0
## Turns it to face each camera.
@export var billboard := false
## Over how many meters it fades where it meets geometry. 0 saves a copy of the screen's depth.
@export_range(0.0, 2.0, 0.01, "suffix:m") var soft_fade := 0.3

const _BENDS := &"swirl_fx_bends"
const _CAMERAS := &"swirl_fx_cameras"
# This marks the camera of a portal's far view.
const _EYE := &"swirl_fx_eye"

var _fog := Vector4.ZERO


func _build(layer: Layer) -> void:
	layer.quad = _added(layer, _shared(layer.data, "mesh", _surface_mesh.bind(layer.data)), layer.materials[0])
	for index: int in layer.data.bodies.size():
		var data: Dictionary = layer.data.bodies[index]
		layer.bodies.append(_added(layer, _shared(data, "mesh", _body_mesh.bind(data.grid)), layer.materials[index + 1]))
		layer.bodies[index].sorting_offset += 0.001 * (index + 1)
	layer.light = OmniLight3D.new()
	layer.light.light_specular = 0.1
	layer.holder.add_child(layer.light, false, INTERNAL_MODE_BACK)
	if layer.data.reach > 0.0:
		layer.quad.add_to_group(_BENDS)


func _surface_mesh(data: Dictionary) -> Mesh:
	if "places" in data:
		return _mesh_of(data.places, data.uvs)
	var quad := QuadMesh.new()
	quad.size = data.size
	quad.subdivide_width = data.divisions - 1
	quad.subdivide_depth = data.divisions - 1
	return quad


func _added(layer: Layer, mesh: Mesh, material: Material) -> MeshInstance3D:
	var made := MeshInstance3D.new()
	made.mesh = mesh
	made.material_override = material
	made.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	made.sorting_use_aabb_center = false
	made.sorting_offset = 0.005 * _layers.size()
	layer.holder.add_child(made, false, INTERNAL_MODE_BACK)
	return made


func _place(layer: Layer, place: Transform3D, growth: float, tint: Color, energy: float) -> void:
	var unit := place.basis.y.length()
	layer.quad.transform = place.scaled_local(Vector3.ONE * growth)
	layer.quad.set_meta(&"reach", layer.data.reach * layer.ramps.y * unit)
	for body in layer.bodies:
		body.transform = place
	# The shader turns a billboard and moves a relief, so the mesh's own bounds are too tight.
	var margin: float = layer.data.size.length() * unit * growth if layer.data.divisions > 1 or billboard else 0.0
	layer.quad.extra_cull_margin = 16384.0 if layer.data.on_screen else margin + 2.0 * place.origin.length() * float(billboard)
	layer.light.position = place * Vector3(0.0, 0.0, 0.7)
	layer.light.omni_range = 3.0 * layer.data.size.y * unit
	layer.light.light_energy = energy * unit * (1.0 - transparency)
	layer.light.visible = layer.light.light_energy > 0.0
	layer.light.light_color = tint
	layer.drive(&"object_opacity", 1.0 - transparency)
	layer.drive(&"object_billboard", billboard)
	for part in [layer.quad] + Array(layer.bodies):
		_drive_part(part, &"object_place", layer.holder.transform * part.transform)
	layer.drive(&"object_fog", _fog)
	layer.drive(&"soft_fade", soft_fade)
	for material in layer.materials:
		if material.get_meta(&"fades", _timeline.settings.soft_fade > 0.0) != (soft_fade > 0.0):
			_switch_soft_fade(layer, material)


func _drive_part(part: MeshInstance3D, parameter: StringName, value: Variant) -> void:
	RenderingServer.material_set_param(part.material_override.get_rid(), parameter, value)


# Godot copies the screen's depth for any shader that declares it, so this is compiled in.
func _switch_soft_fade(layer: Layer, material: ShaderMaterial) -> void:
	var is_on := soft_fade > 0.0
	var code := material.shader.code.replace("SOFT_FADE %d" % int(not is_on), "SOFT_FADE %d" % int(is_on))
	material.set_meta(&"fades", is_on)
	if code != material.shader.code:
		material.shader = _shared(layer.data, "shader %d" % code.hash(), _shader_of.bind(code))


func _shader_of(code: String) -> Shader:
	var made := Shader.new()
	made.code = code
	return made


func _more_state() -> Variant:
	_fog = _measured_fog() if is_inside_tree() else Vector4.ZERO
	return [transparency, billboard, soft_fade, _fog]


# Tells each layer that bends the screen of those that are drawn before it.
func _after_drawing() -> void:
	for layer in _layers:
		if layer.data.reach == 0.0 or not layer.quad.is_visible_in_tree():
			continue
		var all := get_tree().get_nodes_in_group(_BENDS)
		var spheres := PackedVector4Array()
		for each: Node3D in [layer.quad] + Array(all.slice(0, all.find(layer.quad))):
			if each.is_visible_in_tree() and each.get_world_3d() == get_world_3d():
				var at := each.global_position
				spheres.append(Vector4(at.x, at.y, at.z, each.get_meta(&"reach", 0.0) * each.get_parent().global_basis.x.length()))
		spheres.resize(8)
		layer.drive(&"object_holes", spheres)
		layer.materials[0].render_priority = maxi(all.find(layer.quad) - all.size(), Material.RENDER_PRIORITY_MIN)


static func _note_camera(node: Node) -> void:
	if node is Camera3D and not node.has_meta(_EYE):
		node.add_to_group(_CAMERAS)


# Gives every camera that is drawing this world, as in split screen.
func _cameras() -> Array:
	if Engine.is_editor_hint():
		return [Engine.get_singleton(&"EditorInterface").get_editor_viewport_3d().get_camera_3d()]
	var tree := get_tree()
	if not tree.node_added.is_connected(_note_camera):
		tree.node_added.connect(_note_camera)
		for camera in tree.root.find_children("*", "Camera3D", true, false):
			_note_camera(camera)
	return tree.get_nodes_in_group(_CAMERAS).filter(
		func(camera: Camera3D) -> bool: return camera.current and camera.get_world_3d() == get_world_3d()
	)


# Godot's own fog would also paint the clear parts of the quad.
func _measured_fog() -> Vector4:
	var camera := get_viewport().get_camera_3d()
	if not camera:
		var cameras := _cameras()
		if cameras.is_empty():
			return Vector4.ZERO
		camera = cameras[0]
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
