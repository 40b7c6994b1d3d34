extends "yard.gd"
## A `VehicleBody3D`, a ramp and a wall of crates.

var _car := Props.car()


func _ready() -> void:
	view = Vector3(-7, 3.5, 13)
	keys = "Arrows: drive    Space: brake    "
	moves = [[0.5], [4.7, "ui_up"]]
	_car.transform = Transform3D(Basis(Vector3.UP, PI / 2), Vector3(0, 0.8, 0))
	add_child(_car)
	put(StaticBody3D.new(), Props.box(Vector3(8, 1, 5)), Vector3(28, 0.2, 0), CONCRETE, Basis(Vector3.BACK, 0.18))
	put_wall(Vector3(42, 0, 0), Vector3.ONE * 0.7, 9, 6, WOOD, 5.0)


func _physics_process(delta: float) -> void:
	_car.engine_force = 2400.0 * Input.get_axis("ui_down", "ui_up")
	_car.steering = move_toward(_car.steering, 0.4 * Input.get_axis("ui_right", "ui_left"), 1.5 * delta)
	_car.brake = 40.0 if Input.is_action_pressed("ui_accept") else 0.0


func focus() -> Vector3:
	return _car.position


func report() -> String:
	return "the car is %.0f m along, at %.0f km/h" % [_car.position.x, 3.6 * _car.linear_velocity.length()]
