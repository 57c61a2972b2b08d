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

var _view: SubViewport
var _eye: Camera3D
var _copied: Environment


## Where something that enters from the front comes out.
func carry(from: Transform3D) -> Transform3D:
	return exit.global_transform * Transform3D(Basis(Vector3.UP, PI)) * global_transform.affine_inverse() * from


func _build() -> void:
	super()
	_quad.layers = _LAYER
	_view = SubViewport.new()
	_view.use_hdr_2d = true
	_eye = Camera3D.new()
	_view.add_child(_eye)
	add_child(_view, false, INTERNAL_MODE_FRONT)


func _face(camera: Camera3D) -> void:
	super(camera)
	var is_seen := is_instance_valid(exit) and exit.is_inside_tree() and _quad.visible
	_view.render_target_update_mode = SubViewport.UPDATE_WHEN_VISIBLE if is_seen else SubViewport.UPDATE_DISABLED
	_drive("exit_texture", _view.get_texture().get_rid() if is_seen else null)
	if not is_seen:
		return
	var eye := _pivot.global_transform.affine_inverse() * camera.global_position
	eye *= Vector3(-1.0, 1.0, -1.0) if eye.z < 0.0 else Vector3.ONE
	var far_side := exit.global_transform * Transform3D(Basis(Vector3.UP, PI))
	var scales := far_side.basis.get_scale().abs()
	var opening := size * _quad.scale.x * Vector2(scales.x, scales.y)
	var height: float = camera.get_viewport().size.y * resolution
	_view.size = Vector2i(Vector2(opening.aspect(), 1.0) * minf(height, 4096.0 / opening.aspect()))
	# The opening is the near plane, so what stands behind the exit never blocks the view.
	_eye.global_transform = Transform3D(far_side.basis.orthonormalized(), far_side * eye)
	_eye.set_frustum(opening.y, -Vector2(eye.x * scales.x, eye.y * scales.y), maxf(eye.z * scales.z, 0.001), camera.far)
	_eye.force_update_transform()
	_eye.cull_mask = camera.cull_mask & ~_LAYER
	_view.world_3d = exit.get_world_3d()
	if exit.get_world_3d().environment != _copied:
		_copied = exit.get_world_3d().environment
		_eye.environment = _unfinished(_copied) if _copied else null


# The main view adds these, once.
func _unfinished(environment: Environment) -> Environment:
	var copy: Environment = environment.duplicate()
	copy.tonemap_mode = Environment.TONE_MAPPER_LINEAR
	copy.tonemap_exposure = 1.0
	copy.glow_enabled = false
	copy.adjustment_enabled = false
	return copy
