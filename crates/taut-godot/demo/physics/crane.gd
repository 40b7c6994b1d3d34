extends "yard.gd"
## A jib on a powered hinge, a trolley on a linear motor, and a tonne on a chain.

const HEIGHT := 10.0

var _slew: HingeJoint3D
var _travel: Generic6DOFJoint3D


func _ready() -> void:
	view = Vector3(-17, 3, 13)
	keys = "Left, right: slew    Up, down: move the trolley    "
	moves = [[4.0, "ui_up"], [7.0, "ui_left"]]
	var top := Vector3(0, HEIGHT, 0)
	var tower := put(StaticBody3D.new(), Props.box(Vector3(0.8, HEIGHT, 0.8)), 0.5 * top, Color.GOLD)
	var jib := put_rigid(Props.box(Vector3(14, 0.5, 0.5)), top + Vector3(-4, 0.25, 0), Color.GOLD, 800.0)
	_slew = join(HingeJoint3D.new(), tower, jib, top, Basis(Vector3.RIGHT, PI / 2))
	_slew.set_flag(HingeJoint3D.FLAG_ENABLE_MOTOR, true)
	_slew.set_param(HingeJoint3D.PARAM_MOTOR_MAX_IMPULSE, 1500.0)
	var trolley := put_rigid(Props.box(Vector3(1, 0.4, 0.8)), top + Vector3(-5, -0.2, 0), Color.FIREBRICK, 60.0)
	_travel = join(Generic6DOFJoint3D.new(), jib, trolley, trolley.position)
	_travel.set_param_x(Generic6DOFJoint3D.PARAM_LINEAR_LOWER_LIMIT, -5.0)
	_travel.set_param_x(Generic6DOFJoint3D.PARAM_LINEAR_UPPER_LIMIT, 3.0)
	_travel.set_flag_x(Generic6DOFJoint3D.FLAG_ENABLE_LINEAR_MOTOR, true)
	_travel.set_param_x(Generic6DOFJoint3D.PARAM_LINEAR_MOTOR_FORCE_LIMIT, 5000.0)
	var container := put_rigid(Props.box(Vector3(2.4, 1.4, 1.4)), Vector3(-5, 1.9, 0), Color.STEEL_BLUE, 1000.0)
	put_chain(trolley, top + Vector3(-5, -0.4, 0), container, Vector3(-5, 2.6, 0))
	put_wall(Vector3(0, 0, 8), Vector3.ONE * 0.8, 5, 4, WOOD, 15.0)


func _physics_process(_delta: float) -> void:
	_slew.set_param(HingeJoint3D.PARAM_MOTOR_TARGET_VELOCITY, 0.25 * Input.get_axis("ui_right", "ui_left"))
	_travel.set_param_x(Generic6DOFJoint3D.PARAM_LINEAR_MOTOR_TARGET_VELOCITY, 0.75 * Input.get_axis("ui_up", "ui_down"))
	measure_chain()


func focus() -> Vector3:
	return Vector3(0, 5, 3)


func report() -> String:
	return chain_report()
