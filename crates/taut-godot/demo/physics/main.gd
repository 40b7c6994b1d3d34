extends Node3D
## Five scenes of Godot's own nodes, for taut or for Jolt. docs/godot.md has the keys and the flags.

const Yard := preload("yard.gd")
const SCENES: Array[String] = ["wrecking_ball", "crane", "car", "character", "ragdolls"]
const ACTIONS: Array[String] = ["ui_left", "ui_right", "ui_up", "ui_down", "ui_accept"]
const FEATURES := "GODOT_EDITOR_CUSTOM_FEATURES"

var _flags := {}
var _scene := ""
var _yard: Yard


func _ready() -> void:
	for flag in OS.get_cmdline_user_args():
		_flags[flag.get_slice("=", 0)] = flag.get_slice("=", 1)
	var first: String = _flags.get("--scene", SCENES[0])
	if not first in SCENES:
		printerr("--scene is %s; give one of %s" % [first, ", ".join(SCENES)])
		get_tree().quit(2)
		return
	_open(first)
	if "--play" in _flags:
		for scene: String in [first] if "--scene" in _flags else SCENES:
			await _play(scene)
		get_tree().quit()


func _process(_delta: float) -> void:
	if _yard:
		$Camera.look_at_from_position(_yard.focus() + _yard.view, _yard.focus())
		var keys := "" if "--play" in _flags else "\n%s1 to 5: scene    J: the other engine" % _yard.keys
		$Caption.text = "%s: %s%s" % [_engine(), _yard.report(), keys]


func _unhandled_key_input(event: InputEvent) -> void:
	var key: int = event.keycode if event.is_pressed() else KEY_NONE
	if key >= KEY_1 and key < KEY_1 + SCENES.size():
		_open(SCENES[key - KEY_1])
	elif key == KEY_J:
		# The engine is chosen as Godot starts, here by a feature tag in the project settings.
		OS.set_environment(FEATURES, "" if OS.has_feature("jolt") else "jolt")
		var project := ProjectSettings.globalize_path("res://")
		OS.set_restart_on_exit(true, ["--path", project, scene_file_path, "--", "--scene=" + _scene])
		get_tree().quit()


func _engine() -> String:
	return ProjectSettings.get_setting_with_override("physics/3d/physics_engine")


func _open(scene: String) -> void:
	if _yard:
		_yard.free()
	_scene = scene
	_yard = load("res://physics/%s.gd" % scene).new()
	add_child(_yard)


## Presses the scene's own keys, and prints how it went.
func _play(scene: String) -> void:
	_open(scene)
	for move: Array in _yard.moves:
		for action in ACTIONS:
			if action in move:
				Input.action_press(action)
			else:
				Input.action_release(action)
		await get_tree().create_timer(move[0], true, true).timeout
	print("%s, %s: %s" % [_engine(), scene, _yard.report()])
	if "--shots" in _flags:
		RenderingServer.force_draw()
		var file := "%s/%s_%s.png" % [_flags["--shots"], scene, _engine().get_slice(" ", 0).to_lower()]
		get_viewport().get_texture().get_image().save_png(file)
