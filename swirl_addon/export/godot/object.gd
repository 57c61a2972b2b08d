# $notice
@tool
extends $base
## Layers of effects on one timeline. Its methods are safe to call at any moment.

signal opened
signal closed
## It has closed, and its last spark has died.
signal finished

enum Aim { REST, PLAY, OPEN, CLOSE }

const _HISTORY: Array[StringName] = [
	&"object_history_1", &"object_history_2", &"object_history_3", &"object_history_4", &"object_history_5",
	&"object_history_6", &"object_history_7", &"object_history_8", &"object_history_9",
]
# Closing from within the middle blends into the closing for this many seconds.
const _BLEND := 0.25

## Plays it once, as soon as it is in the level.
@export var autoplay := false
@export var starts_open := false
@export var free_when_finished := false
@export_range(0.0, 10.0, 0.01, "or_greater", "suffix:s") var open_seconds := 2.0
@export_range(0.0, 10.0, 0.01, "or_greater", "suffix:s") var close_seconds := 1.5
## From closed to open. Without one, it follows the keys that it had in Blender.
@export var strength_curve: Curve
## From closed to open. Without one, it follows the keys that it had in Blender.
@export var radius_curve: Curve
## The speed of the swirl. It can change at any moment.
@export_range(0.0, 4.0, 0.01, "or_greater") var time_scale := 1.0
## Starts the swirl at a random moment, so that copies differ.
@export var varies := true
@export_color_no_alpha var color := Color.WHITE
## Above 1 it feeds the environment's glow.
@export_range(0.0, 8.0, 0.01, "or_greater") var intensity := 1.0
## 0 for no light.
@export_range(0.0, 8.0, 0.01, "or_greater") var light_energy := 0.0
## How far down sparks bounce.
@export_range(0.0, 10.0, 0.01, "or_greater", "suffix:m") var floor_below := 1.0
## How far open the editor shows it.
@export_range(0.0, 1.0) var preview := 1.0
$exports
@export_group("From the Export")
## Its layers and their timing.
@export var effect: Resource:
	set(value):
		effect = value
		_timeline = value.get_meta(&"effect") if value else {}
## The width and the height of its largest layer, in meters.
@export_storage var size := Vector2.ONE
# These are the settings that this scene was written with.
@export_storage var exported := {}

## Seconds along its timeline.
var time: float:
	get: return _time
var duration: float:
	get: return _timeline.duration
## 0 is closed and 1 is open.
var progress: float:
	get: return _progress_at(_time) if _is_on else 0.0

var _timeline := {}
var _layers: Array[Layer] = []
var _aim := Aim.REST
var _is_on := false
var _has_arrived := false
var _time := 0.0
var _clock := 0.0
var _clock_start := randf() * 60.0
var _left_at := 0.0
var _blend := 0.0
var _drawn_with := []


class Layer:
	var data: Dictionary
	var holder: Node
	var quad: Node
	var bodies: Array[Node] = []
	var light: Node
	var materials: Array[ShaderMaterial] = []
	var ramps := Vector4.ZERO
	var lead := 0.0
	var steps := 0
	# These are its ramps when the sparks that are now in the air were thrown.
	var history: Array[Vector3] = []
	var has_sparks := false

	# This goes past the material, so that the editor saves none of it.
	func drive(parameter: StringName, value: Variant) -> void:
		for each in materials:
			RenderingServer.material_set_param(each.get_rid(), parameter, value)


## Plays the whole timeline once, from its start.
func play() -> void:
	_is_on = false
	_start(Aim.PLAY)


## Plays up to the middle, and stays there until [method close].
func open() -> void:
	_start(Aim.OPEN)


func close() -> void:
	if _is_on:
		_aim = Aim.CLOSE
		set_process(true)


## Hides it at once, and signals nothing.
func stop() -> void:
	_aim = Aim.REST
	_is_on = false
	_forget_sparks()
	_draw_layers()


## Goes to that moment of the timeline. If it is not playing, it stands still there.
func seek(seconds: float) -> void:
	if not _is_on:
		_aim = Aim.REST
	_is_on = true
	_time = clampf(seconds, 0.0, duration)
	_clock = _time * time_scale
	_blend = 0.0
	_recall_sparks()
	_draw_layers()
	set_process(true)


## Sets a shader parameter of this instance: of every layer, or of the one with that name.
func set_parameter(parameter: StringName, value: Variant, layer_name := "") -> void:
	for layer in _layers:
		if layer_name in ["", layer.data.name]:
			for each in layer.materials:
				each.set_shader_parameter(parameter, value)


func _ready() -> void:
	if not Engine.is_editor_hint():
		_follow_export()
	for data: Dictionary in _timeline.layers:
		_layers.append(_new_layer(data))
	if autoplay:
		play()
	elif starts_open and not _is_on:
		_aim = Aim.OPEN
		_is_on = true
		_has_arrived = true
		_time = _timeline.hold
	_recall_sparks()
	_draw_layers()
	set_process(_is_on or Engine.is_editor_hint())


# A scene that was edited is not written again, so the settings that were left alone catch up here.
func _follow_export() -> void:
	for key: String in exported:
		var now: Variant = get(key)
		var then: Variant = exported[key]
		if now._data == then._data if now is Curve and then is Curve else now == then:
			set(key, _timeline.settings[key])


func _new_layer(data: Dictionary) -> Layer:
	var layer := Layer.new()
	layer.data = data
	layer.materials.append(data.material.duplicate())
	for body: Dictionary in data.bodies:
		layer.materials.append(body.material.duplicate())
	layer.history.resize(_HISTORY.size() if data.history_step > 0.0 else 0)
	if _timeline.layers.size() > 1:
		layer.holder = get_node_or_null(NodePath(data.name)) as $base
	if not layer.holder:
		layer.holder = $base.new()
		add_child(layer.holder, false, INTERNAL_MODE_FRONT)
	_share_parameters(layer)
	_build(layer)
	return layer


func _start(aim: Aim) -> void:
	if not _is_on:
		_time = 0.0
		_blend = 0.0
		if not _layers.any(func(layer: Layer) -> bool: return layer.has_sparks):
			_clock = 0.0
			_forget_sparks()
	_has_arrived = _has_arrived and progress == 1.0
	_is_on = true
	_aim = aim
	set_process(true)


func _process(delta: float) -> void:
	if Engine.is_editor_hint():
		for layer in _layers:
			_share_parameters(layer)
		_drawn_with = []
		_is_on = preview > 0.0
		_time = preview * _timeline.hold
		_clock += delta * time_scale
		_draw_layers()
		return
	if _aim == Aim.REST:
		_draw_layers()
		set_process(_is_on)
		return
	var was_on := _is_on
	_clock += delta * maxf(time_scale, 0.0)
	_blend = maxf(_blend - delta / _BLEND, 0.0)
	if _is_on:
		_advance(delta)
	_draw_layers()
	var is_open: bool = _time >= _timeline.hold if _aim == Aim.PLAY else _aim == Aim.OPEN and progress == 1.0
	if is_open and not _has_arrived:
		_has_arrived = true
		opened.emit()
	if was_on and not _is_on:
		closed.emit()
	if _is_on or _aim == Aim.REST:
		return
	if time_scale <= 0.0 or not _layers.any(func(layer: Layer) -> bool: return layer.has_sparks):
		stop()
		set_process(false)
		finished.emit()
		if free_when_finished and not _is_on:
			queue_free()


func _advance(delta: float) -> void:
	var hold: float = _timeline.hold
	var release: float = _timeline.release
	var opening := hold / maxf(open_seconds, 1e-4)
	var closing := (duration - release) / maxf(close_seconds, 1e-4)
	match _aim:
		Aim.PLAY:
			_run_to(duration, closing, _run_to(release, 1.0, _run_to(hold, opening, delta)))
			_is_on = _time < _timeline.play_end
		Aim.OPEN when _time < hold:
			_run_to(hold, opening, delta)
		Aim.OPEN when _time > release:
			_time = maxf(_time - delta * closing, release)
		Aim.OPEN:
			_time = wrapf(_time + delta, hold, release) if _timeline.loops else minf(_time + delta, release)
		Aim.CLOSE when _time < hold:
			_time = maxf(_time - delta * opening, 0.0)
			_is_on = _time > 0.0
		Aim.CLOSE:
			if _time < release:
				_left_at = _time
				_blend = 0.0 if _timeline.is_still else 1.0
				_time = release
			_run_to(duration, closing, delta)
			_is_on = _time < duration


# Gives the seconds that are left on arriving.
func _run_to(end: float, speed: float, seconds: float) -> float:
	if _time >= end:
		return seconds
	var needed := (end - _time) / speed
	_time = end if needed <= seconds + 1e-5 else _time + seconds * speed
	return maxf(seconds - needed, 0.0)


func _progress_at(seconds: float) -> float:
	if seconds < _timeline.hold:
		return seconds / _timeline.hold
	return 1.0 if seconds <= _timeline.release else (duration - seconds) / (duration - _timeline.release)


func _sample(track: Array, seconds: float) -> Variant:
	if track.size() == 1:
		return track[0]
	var at: float = maxf(seconds, 0.0) / _timeline.step
	var row := mini(int(at), track.size() - 2)
	return lerp(track[row], track[row + 1], minf(at - row, 1.0))


func _now(track: Array) -> Variant:
	var value: Variant = _sample(track, _time)
	return lerp(value, _sample(track, _left_at), smoothstep(0.0, 1.0, _blend)) if _blend > 0.0 else value


# The object's own curves take the place of a layer's while it opens and closes.
func _curved(ramps: Vector4, seconds: float) -> Vector4:
	var along := _progress_at(seconds)
	if along < 1.0 or _timeline.is_still:
		if strength_curve:
			ramps.x = maxf(strength_curve.sample(along), 0.0) * ceilf(along)
		if radius_curve:
			ramps.y = maxf(radius_curve.sample(along), 0.0)
	return ramps


func _clock_of(layer: Layer) -> float:
	return (_clock + (_clock_start if varies else 0.0)) * layer.data.pace + layer.lead


func _forget_sparks() -> void:
	for layer in _layers:
		layer.history.fill(Vector3.ZERO)
		layer.has_sparks = false
	_drawn_with = []


# Works out what each layer has thrown, as if the timeline had been played up to now.
func _recall_sparks() -> void:
	_forget_sparks()
	var is_held := _aim == Aim.OPEN and progress == 1.0
	for layer in _layers:
		if layer.history.is_empty() or not _is_on:
			continue
		layer.lead = _now(layer.data.tracks.lead)
		var steps: float = _clock_of(layer) / layer.data.history_step
		var seconds_a_step: float = layer.data.history_step / maxf(time_scale * layer.data.pace, 1e-4)
		layer.steps = floori(steps)
		for index in layer.history.size():
			var then := _time if is_held else maxf(_time - (steps - layer.steps + index) * seconds_a_step, 0.0)
			var ramps := _curved(_sample(layer.data.tracks.ramps, then), then)
			layer.history[index] = Vector3(ramps.x, ramps.y, ramps.z)


func _draw_layers() -> void:
	# While it is held open and nothing is keyed, only the clocks need setting.
	var is_at_rest: bool = _timeline.is_still and progress == 1.0
	var state := [_is_on, -1.0 if is_at_rest else _time, _blend, color, intensity, light_energy,
		floor_below, strength_curve, radius_curve, _more_state()]
	var has_changed := state != _drawn_with
	_drawn_with = state
	for layer in _layers:
		if has_changed:
			_pose(layer)
		var clock := _clock_of(layer)
		if layer.history.is_empty():
			layer.drive(&"object_clock", Vector2(clock, 0.0))
		else:
			var steps: float = clock / layer.data.history_step
			layer.drive(&"object_clock", Vector2(clock, 1.0 - fposmod(steps, 1.0)))
			if has_changed or floori(steps) != layer.steps:
				_remember(layer, floori(steps))
	_after_drawing()


func _pose(layer: Layer) -> void:
	var tracks: Dictionary = layer.data.tracks
	var ramps := _curved(_now(tracks.ramps), _time) if _is_on else Vector4.ZERO
	var tint: Color = layer.data.color if color.is_equal_approx(_timeline.settings.color) else color
	var light := tint.srgb_to_linear() * intensity
	var turn: Vector4 = _now(tracks.rotation).normalized()
	var scales: Vector3 = _now(tracks.scale)
	var place := Transform3D(Basis(Quaternion(turn.x, turn.y, turn.z, turn.w)) * Basis.from_scale(scales), _now(tracks.position))
	layer.ramps = ramps
	layer.lead = _now(tracks.lead)
	layer.drive(&"object_driven", 1.0)
	layer.drive(&"object_ramps", Vector3(ramps.x, ramps.y, ramps.z))
	layer.drive(&"object_closing", roundf(ramps.w))
	layer.drive(&"object_color", Vector3(light.r, light.g, light.b))
	layer.drive(&"floor_below", (floor_below + place.origin.y) / absf(scales.y))
	for parameter: StringName in layer.data.parameters:
		layer.drive(parameter, _now(layer.data.parameters[parameter]))
	layer.quad.visible = ramps.x > 0.0
	for body in layer.bodies:
		body.visible = layer.quad.visible
	var growth := maxf(clampf(ramps.y, layer.data.growth.x, layer.data.growth.y), 1e-4)
	var energy: float = light_energy * intensity * _now(tracks.light) * ramps.x * ramps.y * ramps.z
	_place(layer, place, growth, tint, energy)


func _remember(layer: Layer, steps: int) -> void:
	for step in clampi(steps - layer.steps, 0, layer.history.size()):
		layer.history.pop_back()
		layer.history.push_front(Vector3(layer.ramps.x, layer.ramps.y, layer.ramps.z))
	layer.steps = steps
	layer.has_sparks = layer.history.max().x > 0.0
	for index in layer.history.size():
		layer.drive(_HISTORY[index], layer.history[index])
	for index in layer.bodies.size():
		layer.bodies[index].visible = layer.quad.visible or (layer.has_sparks and layer.data.bodies[index].lingers)


# What is set in the layer's material reaches its bodies too.
func _share_parameters(layer: Layer) -> void:
	var source: ShaderMaterial = layer.data.material
	for uniform in source.shader.get_shader_uniform_list():
		var value: Variant = source.get_shader_parameter(uniform.name)
		if value != null:
			for each in layer.materials:
				each.set_shader_parameter(uniform.name, value)


# Copies share what is kept in the effect's data. The editor would save it, so there nothing is kept.
func _shared(data: Dictionary, key: String, make: Callable) -> Resource:
	var found: Resource = data[key] if key in data else make.call()
	if not Engine.is_editor_hint():
		data[key] = found
	return found


func _mesh_of(places: PackedVector3Array, uvs: PackedVector2Array, indices := PackedInt32Array()) -> ArrayMesh:
	var arrays := []
	arrays.resize(Mesh.ARRAY_MAX)
	arrays[Mesh.ARRAY_VERTEX] = places
	arrays[Mesh.ARRAY_TEX_UV] = uvs
	if indices:
		arrays[Mesh.ARRAY_INDEX] = indices
	var mesh := ArrayMesh.new()
	mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
	return mesh


# The shader places each vertex by its UV. The positions only give the mesh its bounds.
func _body_mesh(grid: Vector3i) -> ArrayMesh:
	var places := PackedVector3Array()
	var uvs := PackedVector2Array()
	var indices := PackedInt32Array()
	for piece in grid.x:
		for vertex in grid.y * grid.z:
			var first := places.size()
			places.append(Vector3.ONE * (8.0 if first % 2 else -8.0))
			uvs.append(Vector2(piece, vertex))
			if vertex < (grid.y - 1) * grid.z and (vertex + 1) % grid.z:
				indices.append_array([first, first + 1, first + grid.z, first + 1, first + grid.z + 1, first + grid.z])
	return _mesh_of(places, uvs, indices)


$functions
