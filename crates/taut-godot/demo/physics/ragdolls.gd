extends "yard.gd"
## Skeletons of `PhysicalBone3D`s, thrown down a flight of stairs.

const COLOURS: Array[Color] = [Color.SANDY_BROWN, Color.INDIAN_RED, Color.CADET_BLUE, Color.KHAKI]

var _simulators: Array[PhysicalBoneSimulator3D] = []
## In m.
var _widest_gap := 0.0


func _ready() -> void:
	view = Vector3(6, 3, 8)
	keys = "Space: throw another    "
	moves = [[0.5], [0.1, "ui_accept"], [0.5], [0.1, "ui_accept"], [3.0]]
	for stair in 10:
		var size := Vector3(7, 0.3 * (stair + 1), 0.4)
		put(StaticBody3D.new(), Props.box(size), Vector3(0, 0.5 * size.y, -0.4 * stair), CONCRETE)
	for index in 8:
		_throw()


func _physics_process(_delta: float) -> void:
	if Input.is_action_just_pressed("ui_accept"):
		_throw()
	for simulator in _simulators:
		for bone: PhysicalBone3D in simulator.get_children():
			var parent: String = Props.BONES[bone.name][0]
			if parent:
				var upper: PhysicalBone3D = simulator.get_node(parent)
				var socket: Vector3 = upper.to_global(Props.BONES[bone.name][1] - upper.body_offset.origin)
				_widest_gap = maxf(_widest_gap, socket.distance_to(bone.to_global(-bone.body_offset.origin)))


func _throw() -> void:
	var index := _simulators.size()
	var skeleton := Props.ragdoll(COLOURS[index % COLOURS.size()])
	skeleton.position = Vector3(1.7 * (index % 4) - 2.55, 4.3 + 2.0 * int(index % 8 >= 4), -3.3)
	skeleton.rotation = Vector3(0.5, 0.4 * index, 0)
	add_child(skeleton)
	var simulator: PhysicalBoneSimulator3D = skeleton.get_child(0)
	simulator.physical_bones_start_simulation()
	for bone: PhysicalBone3D in simulator.get_children():
		bone.linear_velocity = Vector3(0, 0, 2.5)
	_simulators.append(simulator)


func focus() -> Vector3:
	return Vector3(0, 1.3, -0.5)


func report() -> String:
	return "the widest gap in a joint has been %.1f cm" % (100.0 * _widest_gap)
