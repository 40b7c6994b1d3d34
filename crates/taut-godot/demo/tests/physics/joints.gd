extends "suite.gd"
## Each joint, with the signs of its limits and motors.

const AXES := {x = Vector3.RIGHT, y = Vector3.UP, z = Vector3.BACK}


## Joins a body to a post that it does not touch.
func join(joint: Joint3D, body: PhysicsBody3D, properties := {}) -> Joint3D:
	var post := add_static(sphere(0.1), Vector3(0, 0, -50))
	return add(joint, properties.merged({node_a = post.get_path(), node_b = body.get_path()}))


## A cube that is to hang by its centre.
func add_cube(at := Vector3.ZERO) -> RigidBody3D:
	return add_free(box(), at, {gravity_scale = 1.0})


## How far a body has turned about one axis, anticlockwise.
func turn_of(body: Node3D, axis: Vector3) -> float:
	var across := Vector3(axis.y, axis.z, axis.x)
	return across.signed_angle_to(body.basis * across, axis)


func check_stops_at(body: RigidBody3D, axis: Vector3, torque: float, angle: float) -> void:
	body.constant_torque = axis * torque
	await steps(70)
	check_close(turn_of(body, axis), angle, 0.03)


func test_a_pin_swings_with_a_pendulums_period() -> void:
	var start := Vector3(sin(0.1), -cos(0.1), 0) * 2.0
	var bob := add_free(sphere(0.05), start, {gravity_scale = 1.0})
	join(PinJoint3D.new(), bob)
	await steps(roundi(PI * sqrt(2.0 / GRAVITY) / STEP))
	check_near(bob.position, start * Vector3(-1, 1, 1), 0.01)


func test_a_pin_can_be_moved() -> void:
	var body := add_rigid(sphere(), Vector3.ZERO, {can_sleep = false})
	var pin := join(PinJoint3D.new(), body).get_rid()
	PhysicsServer3D.pin_joint_set_local_a(pin, PhysicsServer3D.pin_joint_get_local_a(pin) + Vector3(0.2, 0, 0))
	await steps(60)
	check_near(body.position, Vector3(0.2, 0, 0), 0.01)


func test_a_pin_to_the_world_holds_until_it_is_freed() -> void:
	var body := add_rigid(sphere(), Vector3(1, 2, 3), {can_sleep = false})
	var pin: PinJoint3D = add(PinJoint3D.new(), {position = body.position, node_a = body.get_path()})
	await steps(20)
	check_near(body.position, Vector3(1, 2, 3), 0.01)
	check_equal(PhysicsServer3D.joint_get_type(pin.get_rid()), PhysicsServer3D.JOINT_TYPE_PIN)
	pin.free()
	await steps(30)
	check(body.position.y < 1.0, "it still hangs")


func test_a_hinge_counts_its_limits_clockwise() -> void:
	var limits := {"angular_limit/enable": true, "angular_limit/lower": -0.3, "angular_limit/upper": 0.8}
	var door := add_cube()
	join(HingeJoint3D.new(), door, limits)
	await check_stops_at(door, Vector3.BACK, 1.0, 0.3)
	await check_stops_at(door, Vector3.BACK, -1.0, -0.8)
	var alone := add_cube(Vector3(5, 0, 0))
	add(HingeJoint3D.new(), limits.merged({position = alone.position, node_a = alone.get_path()}))
	await check_stops_at(alone, Vector3.BACK, 1.0, 0.3)


func test_a_hinges_motor_has_a_speed_and_an_impulse() -> void:
	var wheel := add_free(box(), Vector3.ZERO, {mass = 6.0})
	var motor := {"motor/enable": true, "motor/target_velocity": 3.0, "motor/max_impulse": 0.1}
	var hinge := join(HingeJoint3D.new(), wheel, motor)
	await steps(10)
	check_near(wheel.angular_velocity, Vector3(0, 0, -1), 0.02)
	await steps(230)
	check_near(wheel.angular_velocity, Vector3(0, 0, -3), 0.01)
	hinge.set("motor/target_velocity", 0.0)
	await steps(40)
	var angle := turn_of(wheel, Vector3.BACK)
	# It has made whole turns, which a new limit must not undo.
	hinge.set("angular_limit/lower", -3.0)
	hinge.set("angular_limit/upper", 3.0)
	hinge.set("angular_limit/enable", true)
	await steps(10)
	check_close(turn_of(wheel, Vector3.BACK), angle, 0.01)


func test_a_slider_runs_along_its_x_between_its_limits() -> void:
	var body := add_free(box(), Vector3.ZERO, {constant_torque = Vector3.ONE})
	var limits := {"linear_limit/lower_distance": -0.5, "linear_limit/upper_distance": 1.5}
	join(SliderJoint3D.new(), body, limits.merged({rotation = Vector3(0, 0, PI / 2)}))
	for push: Array in [[Vector3(3, 9, 3), 1.5], [Vector3(3, -9, 3), -0.5]]:
		body.constant_force = push[0]
		await steps(70)
		check_near(body.position, Vector3.UP * push[1], 0.02)
	check_near(body.rotation, Vector3.ZERO, 0.01)


func test_a_cone_twist_limits_swing_and_twist() -> void:
	for case: Array in [[Vector3.RIGHT, 0.3], [Vector3.UP, 0.7], [Vector3.FORWARD, 0.7]]:
		var limb := add_cube()
		join(ConeTwistJoint3D.new(), limb, {swing_span = 0.7, twist_span = 0.3})
		await check_stops_at(limb, case[0], 0.5, case[1])
		limb.free()


func test_a_generic_joint_starts_as_a_weld() -> void:
	var body := add_rigid(box(), Vector3(1, 0, 0), {constant_torque = Vector3.ONE})
	join(Generic6DOFJoint3D.new(), body)
	await steps(60)
	check_near(body.position, Vector3(1, 0, 0), 0.01)
	check_near(body.rotation, Vector3.ZERO, 0.01)


func test_a_generic_joint_limits_each_axis() -> void:
	for axis: String in AXES:
		var body := add_free(box(), Vector3.ZERO, {constant_force = AXES[axis] * 5.0})
		var joint := join(Generic6DOFJoint3D.new(), body)
		joint.set("linear_limit_%s/lower_distance" % axis, -0.2)
		joint.set("linear_limit_%s/upper_distance" % axis, 0.6)
		joint.set("angular_limit_%s/lower_angle" % axis, -0.4)
		joint.set("angular_limit_%s/upper_angle" % axis, 2.0)
		await check_stops_at(body, AXES[axis], 1.0, 0.4)
		check_near(body.position, AXES[axis] * 0.6, 0.02)
		body.constant_force *= -1.0
		await check_stops_at(body, AXES[axis], -1.0, -2.0)
		check_near(body.position, AXES[axis] * -0.2, 0.02)
		body.free()


func test_a_generic_joint_limits_all_its_turns_at_once() -> void:
	var spans := {x = 0.9, y = 0.3, z = 0.6}
	for pushed: String in AXES:
		var body := add_cube()
		var joint := join(Generic6DOFJoint3D.new(), body)
		for axis: String in AXES:
			joint.set("angular_limit_%s/lower_angle" % axis, -spans[axis])
			joint.set("angular_limit_%s/upper_angle" % axis, 0.1)
		await check_stops_at(body, AXES[pushed], 0.5, spans[pushed])
		body.free()


func test_a_generic_joint_has_motors_on_each_axis() -> void:
	for axis: String in AXES:
		var body := add_free(box(), Vector3.ZERO)
		var joint := join(Generic6DOFJoint3D.new(), body)
		for kind: String in ["linear", "angular"]:
			joint.set("%s_limit_%s/enabled" % [kind, axis], false)
			joint.set("%s_motor_%s/enabled" % [kind, axis], true)
			joint.set("%s_motor_%s/target_velocity" % [kind, axis], 2.0)
		joint.set("linear_motor_%s/force_limit" % axis, 3.0)
		await steps(20)
		check_near(body.linear_velocity, AXES[axis], 0.02)
		await steps(100)
		check_near(body.linear_velocity, AXES[axis] * 2.0, 0.02)
		check_near(body.angular_velocity, AXES[axis] * -2.0, 0.02)
		body.free()


func test_a_generic_joints_springs_follow_hookes_law() -> void:
	for is_ball: bool in [false, true]:
		var body := add_free(box(), Vector3.ZERO, {gravity_scale = 1.0, mass = 2.0})
		var joint := join(Generic6DOFJoint3D.new(), body)
		for spring: String in ["linear_%s_y", "angular_%s_z"] + (["angular_%s_x", "angular_%s_y"] if is_ball else []):
			joint.set(spring % "limit" + "/enabled", false)
			joint.set(spring % "spring" + "/enabled", true)
			joint.set(spring % "spring" + "/stiffness", 100.0)
			joint.set(spring % "spring" + "/damping", 20.0)
		joint.set("linear_spring_y/equilibrium_point", 0.5)
		joint.set("angular_spring_z/equilibrium_point", 0.4)
		await steps(120)
		check_close(body.position.y, 0.5 - 2.0 * GRAVITY / 100.0, 0.005)
		check_near(body.rotation, Vector3(0, 0, -0.4), 0.01)
		body.free()


func test_joined_bodies_collide_only_if_asked() -> void:
	for excludes: bool in [true, false]:
		var ground := add_floor()
		var body := add_rigid(box(), Vector3(0, 0.6, 0))
		var along_y := {rotation = Vector3(0, 0, PI / 2), exclude_nodes_from_collision = excludes}
		add(SliderJoint3D.new(), along_y.merged({node_a = ground.get_path(), node_b = body.get_path()}))
		await steps(60)
		check_close(body.position.y, -0.4 if excludes else 0.5, RESTING)
		body.free()
		ground.free()


func test_a_joint_outlasts_its_bodys_change_of_mode_and_shape() -> void:
	var body := add_rigid(box(), Vector3(0, -1, 0))
	join(PinJoint3D.new(), body)
	await steps(5)
	body.freeze = true
	await steps(5)
	body.freeze = false
	add(CollisionShape3D.new(), {shape = box(), position = Vector3(0, -2, 0)}, body)
	await steps(30)
	check_near(body.position, Vector3(0, -1, 0), 0.01)
