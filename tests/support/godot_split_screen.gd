# A spell and a puff of smoke between a red lamp and a blue one, as two players see them.
extends "godot_level.gd"

const HALF := Vector2i(400, 360)


func play() -> void:
	clear(HALF)
	_room()
	air.ambient_light_color = Color(0.12, 0.12, 0.16)
	camera.look_at_from_position(Vector3(0.5, 1.9, 7.5), Vector3(1, 1.3, 0))
	var second := SubViewport.new()
	second.size = HALF
	second.world_3d = view.find_world_3d()
	root.add_child(second)
	var eye := Camera3D.new()
	eye.fov = camera.fov
	second.add_child(eye)
	eye.look_at_from_position(Vector3(6, 2.6, 4.2), Vector3(1.5, 1.1, 0))
	for lamp in [[Vector3(1.4, 1.4, 1.6), Color.RED], [Vector3(4.4, 1.4, 0.8), Color.BLUE]]:
		var light: OmniLight3D = add(OmniLight3D.new(), lamp[0])
		light.light_color = lamp[1]
		light.light_energy = 4
	var spell := spawn("Summoning_3d", Vector3(0, 0.01, 0), {"varies": false})
	var puff := spawn("Puff_3d", Vector3(2.9, 1.1, 1), {"billboard": true})
	notes.duration = spell.duration
	spell.seek(0.5 * spell.duration)
	puff.seek(0.3 * puff.duration)
	await wait(3)
	second.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	await film("left", 2)
	second.get_texture().get_image().save_png("res://shots/right 000.png")
	second.free()
