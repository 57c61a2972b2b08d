# Films the summoning at the frames in frames.json. See summoning.py.
extends "godot_stage.gd"


func play() -> void:
	clear(Vector2i(192, 192))
	camera.look_at_from_position(Vector3(2, 2.4, 5.6), Vector3(0, 1.1, 0))
	air.background_color = Color(0.02, 0.02, 0.025).linear_to_srgb()
	for column in 7:
		box(Vector3(0.5, 12, 0.5), Vector3(1.5 * column - 6, 0, -4), Color(0.06, 0.06, 0.08).linear_to_srgb())
	spawn("summoning_3d", Vector3.ZERO, {"varies": false}).play()
	var done := 1
	for frame: float in JSON.parse_string(FileAccess.get_file_as_string("res://frames.json")):
		await wait(int(frame) - done - 1)
		await film("godot")
		done = int(frame)
