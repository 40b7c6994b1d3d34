extends "yard.gd"
## A `CharacterBody3D` with a ramp, stairs, a ferry and crates to push.

const SPEED := 4.0

var _hero := CharacterBody3D.new()
var _ferry := AnimatableBody3D.new()


func _ready() -> void:
	view = Vector3(-4, 4, 15)
	keys = "Arrows: walk    Space: jump    "
	moves = [[3.85, "ui_right"], [3.4], [0.1, "ui_right", "ui_accept"], [1.5, "ui_right"]]
	put(_hero, Props.capsule(0.4, 1.8), Vector3(0, 0.9, 0), Color.ROYAL_BLUE)
	put(StaticBody3D.new(), Props.box(Vector3(4.2, 0.4, 4)), Vector3(4, 0.31, 0), CONCRETE, Basis(Vector3.BACK, 0.245))
	for stair in 7:
		var size := Vector3(7 - 0.7 * stair, 1 + 0.1 * stair, 4)
		put(StaticBody3D.new(), Props.box(size), Vector3(13 - 0.5 * size.x, 0.5 * size.y, 0), CONCRETE)
	put(_ferry, Props.box(Vector3(3, 0.3, 3)), Vector3(14.5, 1.45, 0), Color.GOLD)
	put(StaticBody3D.new(), Props.box(Vector3(8, 3, 5)), Vector3(24, 1.5, 0), CONCRETE)
	put_wall(Vector3(23, 3, 0), Vector3.ONE * 0.6, 4, 3, WOOD, 2.0)
	var trips := create_tween().set_loops().set_process_mode(Tween.TWEEN_PROCESS_PHYSICS).set_trans(Tween.TRANS_SINE)
	trips.tween_property(_ferry, "position", Vector3(18.5, 2.5, 0), 3.0).set_delay(4.0)
	trips.tween_property(_ferry, "position", _ferry.position, 3.0).set_delay(2.0)


func _physics_process(delta: float) -> void:
	var stick := Input.get_vector("ui_left", "ui_right", "ui_up", "ui_down")
	_hero.velocity = Vector3(SPEED * stick.x, _hero.velocity.y, SPEED * stick.y)
	if not _hero.is_on_floor():
		_hero.velocity += _hero.get_gravity() * delta
	elif Input.is_action_pressed("ui_accept"):
		_hero.velocity.y = 4.5
	_hero.move_and_slide()
	for index in _hero.get_slide_collision_count():
		var bump := _hero.get_slide_collision(index)
		if bump.get_collider() is RigidBody3D:
			bump.get_collider().apply_central_impulse(-bump.get_normal() * Vector3(4, 0, 4))


func focus() -> Vector3:
	return _hero.position


func report() -> String:
	return "the character is %.1f m along, with its feet %.2f m up" % [_hero.position.x, _hero.position.y - 0.9]
