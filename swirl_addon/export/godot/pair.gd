# $notice
@tool
extends $base
## A portal that shows what stands in front of its exit.

## Any Node3D. The view comes out along its +Z, which is a portal's front.
@export var exit: Node3D
## Of the far view, against the screen's height.
@export_range(0.1, 1.0) var resolution := 1.0

# The exit's camera leaves this layer out, or it would draw its own picture.
const _LAYER := 1 << 19
# The main view adds these, once.
const _UNFINISHED := {
	"tonemap_mode": Environment.TONE_MAPPER_LINEAR,
	"tonemap_exposure": 1.0,
	"glow_enabled": false,
	"adjustment_enabled": false,
}

# Each camera has a far view of its own, on a quad that only it sees.
var _views: Array[FarView] = []
var _air_properties := []


class FarView:
	var quad: MeshInstance3D
	var viewport := SubViewport.new()
	var eye := Camera3D.new()
	var air := Environment.new()


## Where something that enters from the front comes out.
func carry(from: Transform3D) -> Transform3D:
	return exit.global_transform * Transform3D(Basis(Vector3.UP, PI)) * global_transform.affine_inverse() * from


func _build(layer: Layer) -> void:
	super(layer)
	for part in [layer.quad] + Array(layer.bodies):
		part.layers = _LAYER
	for property in ClassDB.class_get_property_list(&"Environment", true):
		if property.type != TYPE_NIL and property.name not in _UNFINISHED:
			_air_properties.append(property.name)


# A camera may move after this node's _process, so it is read just before drawing.
func _enter_tree() -> void:
	RenderingServer.frame_pre_draw.connect(_before_drawing)


func _exit_tree() -> void:
	RenderingServer.frame_pre_draw.disconnect(_before_drawing)


func _new_view(layer: Layer) -> FarView:
	var view := FarView.new()
	view.quad = layer.quad
	if _views:
		layer.materials.append(layer.materials[0].duplicate())
		view.quad = _added(layer, layer.quad.mesh, layer.materials[-1])
		view.quad.layers = _LAYER
		view.quad.sorting_offset = layer.quad.sorting_offset
		_drawn_with = []
		_draw_layers()
	view.viewport.use_hdr_2d = true
	view.eye.set_meta(_EYE, true)
	for property: String in _UNFINISHED:
		view.air.set(property, _UNFINISHED[property])
	view.viewport.add_child(view.eye)
	add_child(view.viewport, false, INTERNAL_MODE_FRONT)
	return view


func _before_drawing() -> void:
	if _layers.is_empty():
		return
	var layer := _layers[0]
	var is_seen: bool = is_instance_valid(exit) and exit.is_inside_tree() and layer.quad.is_visible_in_tree()
	var cameras := _cameras() if is_seen else []
	while _views.size() < cameras.size():
		_views.append(_new_view(layer))
	for index in _views.size():
		var view := _views[index]
		var is_used := index < cameras.size()
		view.viewport.render_target_update_mode = SubViewport.UPDATE_WHEN_VISIBLE if is_used else SubViewport.UPDATE_DISABLED
		_drive_part(view.quad, &"exit_texture", view.viewport.get_texture().get_rid() if is_used else null)
		_drive_part(view.quad, &"object_viewer", _viewer(cameras, index))
		if view.quad != layer.quad:
			view.quad.visible = is_used
			view.quad.transform = layer.quad.transform
			view.quad.extra_cull_margin = layer.quad.extra_cull_margin
			_drive_part(view.quad, &"object_place", layer.holder.transform * layer.quad.transform)
			view.quad.force_update_transform()
		if is_used:
			_look_through(view, cameras[index], layer.data.size)


# Gives a sphere that holds that camera and no other. Of two at one place, the first stands for both.
func _viewer(cameras: Array, index: int) -> Vector4:
	if index >= cameras.size():
		return Vector4(0.0, 0.0, 0.0, 1e30)
	var at: Vector3 = cameras[index].global_position
	var radius := 1e30
	for other in cameras.size():
		var apart := at.distance_to(cameras[other].global_position)
		if apart > 0.001:
			radius = minf(radius, 0.5 * apart)
		elif other < index:
			radius = -1.0
	return Vector4(at.x, at.y, at.z, radius)


func _look_through(view: FarView, camera: Camera3D, quad_size: Vector2) -> void:
	var own := global_transform
	if billboard:
		own.basis = camera.global_basis.orthonormalized() * Basis.from_scale(global_basis.get_scale())
	var eye := own.affine_inverse() * camera.global_position
	eye *= Vector3(-1.0, 1.0, -1.0) if eye.z < 0.0 else Vector3.ONE
	var far_side := exit.global_transform * Transform3D(Basis(Vector3.UP, PI))
	var scales := far_side.basis.get_scale().abs()
	var opening := quad_size * Vector2(view.quad.scale.x * scales.x, view.quad.scale.y * scales.y).abs()
	var height: float = camera.get_viewport().size.y * resolution
	view.viewport.size = Vector2i(Vector2(opening.aspect(), 1.0) * minf(height, 4096.0 / opening.aspect()))
	# The opening is the near plane, so what stands behind the exit never blocks the view.
	view.eye.global_transform = Transform3D(far_side.basis.orthonormalized(), far_side * eye)
	view.eye.set_frustum(opening.y, -Vector2(eye.x * scales.x, eye.y * scales.y), maxf(eye.z * scales.z, 0.001), camera.far)
	view.eye.force_update_transform()
	view.eye.cull_mask = camera.cull_mask & ~_LAYER
	var world := exit.get_world_3d()
	view.viewport.world_3d = world
	var air := camera.environment if camera.environment and world == get_world_3d() else world.environment
	air = air if air else world.fallback_environment
	view.eye.environment = view.air if air else null
	# An environment does not signal its changes.
	for property: String in _air_properties if air else []:
		if view.air.get(property) != air.get(property):
			view.air.set(property, air.get(property))
