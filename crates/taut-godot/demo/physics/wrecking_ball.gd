extends "yard.gd"
## Two tonnes on a chain of 2 kg links, and a wall.

const PIVOT := Vector3(0, 10.5, 0)

var _ball: RigidBody3D


func _ready() -> void:
	view = Vector3(-10, 2, 17)
	keys = "Left, right: push the ball    "
	moves = [[1.95]]
	var gantry := put(StaticBody3D.new(), Props.box(Vector3(0.5, 0.5, 9)), PIVOT + Vector3(0, 0.25, 0), Color.GOLD)
	for z: float in [-4.3, 4.3]:
		put(StaticBody3D.new(), Props.box(Vector3(0.4, PIVOT.y, 0.4)), Vector3(0, 0.5 * PIVOT.y, z), Color.GOLD)
	var along := Vector3.DOWN.rotated(Vector3.FORWARD, 1.2)
	_ball = put_rigid(Props.sphere(0.8), PIVOT + along * 8.8, Props.STEEL, 2000.0)
	put_chain(gantry, PIVOT, _ball, PIVOT + along * 8.0)
	put_wall(Vector3(2, 0, 0), Vector3(0.5, 0.4, 0.8), 8, 11, Color(0.7, 0.33, 0.25), 40.0)


func _physics_process(_delta: float) -> void:
	_ball.apply_central_force(Vector3.RIGHT * Input.get_axis("ui_left", "ui_right") * 6000.0)
	measure_chain()


func focus() -> Vector3:
	return Vector3(1, 5, 0)


func report() -> String:
	return chain_report()
