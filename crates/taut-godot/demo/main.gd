extends Node3D
## Fur, a ponytail and a mohawk. Drag to walk round them. Space stops and starts them, W the wind, and C the colliders'
## outlines.

const USAGE := """Flags, which follow a lone --:
  --still            no animation
  --jitter-check     measure jitter in frames 150 to 200, and quit with status 1 unless there is none
  --model=tressfx    TressFX's model in place of rods
  --backend=cpu|gpu  where hair is stepped
  --shot=FILE.png    save frame 100, and quit"""
const JITTER_FRAMES := Vector2i(150, 200)
const SHOT_FRAME := 100
## In m/s².
const WIND := 6.0

var _still := false
var _checks_jitter := false
var _shot := ""
var _frame := 0
var _time := 0.0

@onready var _hairs := find_children("*", "TautHair")


func _ready() -> void:
	for flag in OS.get_cmdline_user_args():
		if flag == "--still":
			_still = true
		elif flag == "--jitter-check":
			_checks_jitter = true
		elif flag.begins_with("--shot=") and DisplayServer.get_name() != "headless":
			_shot = flag.trim_prefix("--shot=")
		elif flag in ["--model=rod", "--model=tressfx"]:
			_set_all("model", flag.trim_prefix("--model="))
		elif flag in ["--backend=cpu", "--backend=gpu"]:
			_set_all("backend", flag.trim_prefix("--backend="))
		else:
			printerr("cannot use %s here\n%s" % [flag, USAGE])
			get_tree().quit(2)
	if _checks_jitter:
		# Hair that is not being stepped would pass whatever it did.
		_set_all("sleep", false)
		_set_all("simulate_offscreen", true)


func _process(delta: float) -> void:
	_frame += 1
	if not _still:
		_time += delta
		_pose(_time)
	if _checks_jitter and _frame == JITTER_FRAMES.x:
		for hair: TautHair in _hairs:
			hair.begin_jitter_check()
	if _checks_jitter and _frame == JITTER_FRAMES.y + 1:
		get_tree().quit(0 if _report_jitter() else 1)
	if _shot:
		# A software renderer would take minutes over the frames that nobody sees. The first that it draws has no shadow maps.
		RenderingServer.render_loop_enabled = _frame >= SHOT_FRAME - 2
	if _shot and _frame == SHOT_FRAME:
		await RenderingServer.frame_post_draw
		get_tree().quit(0 if get_viewport().get_texture().get_image().save_png(_shot) == OK else 1)


func _unhandled_input(event: InputEvent) -> void:
	if event is InputEventMouseMotion and event.button_mask & MOUSE_BUTTON_MASK_LEFT:
		$Orbit.rotate_y(-0.005 * event.relative.x)
	if event is InputEventKey and event.pressed and not event.echo:
		match event.keycode:
			KEY_SPACE:
				_still = not _still
			KEY_W:
				_set_all("wind_magnitude", WIND - _hairs[0].wind_magnitude)
			KEY_C:
				for collider: TautHairCollider in find_children("*", "TautHairCollider"):
					collider.outline_in_game = not collider.outline_in_game


func _pose(time: float) -> void:
	$Ponytail/Head.rotation = Vector3(0.1 * sin(2.0 * time), 0.55 * sin(4.0 * time), 0.0)
	var skeleton: Skeleton3D = $Mohawk/Skeleton
	var nod := Quaternion.from_euler(Vector3(0.28 * sin(8.0 * time), 0.2 * sin(2.0 * time), 0.0))
	skeleton.set_bone_pose_rotation(skeleton.find_bone("head"), nod)
	$Fur/Body.position.y = 0.14 * absf(sin(4.0 * time))
	$Fur/Body.rotation.z = 0.2 * sin(4.0 * time)


func _set_all(property: String, value: Variant) -> void:
	for hair in _hairs:
		hair.set(property, value)


## Returns whether every groom was measured, and was calm.
func _report_jitter() -> bool:
	var calm := true
	for hair: TautHair in _hairs:
		var jitter := hair.end_jitter_check()
		if jitter.is_empty():
			printerr("%s: not simulated" % get_path_to(hair))
		else:
			var figures := [get_path_to(hair), 100.0 * jitter.share, 1000.0 * jitter.largest]
			print("%s: %.3f %% of points jitter; the largest second difference is %.4f mm" % figures)
		calm = calm and jitter.get("share") == 0.0
	return calm
