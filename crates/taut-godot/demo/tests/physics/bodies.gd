extends "suite.gd"
## Rigid, static and animatable bodies, and their direct state.


func test_the_project_chose_the_engine() -> void:
	check_equal(is_taut(), not OS.has_feature("jolt"))


func test_a_body_falls_under_scaled_gravity() -> void:
	var body := add_free(sphere(), Vector3.ZERO, {gravity_scale = 2.0})
	await steps(60)
	check_near(body.linear_velocity, Vector3.DOWN * 2.0 * GRAVITY, 0.01)
	check_near(body.position, Vector3.DOWN * GRAVITY, 0.2)
	check_near(state_of(body).total_gravity, Vector3.DOWN * 2.0 * GRAVITY)


func test_damping_follows_the_documented_formula() -> void:
	var moving := {linear_velocity = Vector3.RIGHT, angular_velocity = Vector3.UP}
	moving.merge({linear_damp = 6.0, angular_damp = 3.0})
	var replacing := add_free(sphere(), Vector3.ZERO, moving)
	var combining := add_rigid(sphere(), Vector3(0, 0, 5), moving.merged({gravity_scale = 0.0}))
	await steps(10)
	check_close(replacing.linear_velocity.x, pow(1.0 - 6.0 * STEP, 10), 1e-3)
	check_close(replacing.angular_velocity.y, pow(1.0 - 3.0 * STEP, 10), 1e-3)
	check_close(combining.linear_velocity.x, pow(1.0 - 6.1 * STEP, 10), 1e-3)
	check_close(state_of(combining).total_angular_damp, 3.1, 1e-5)


func test_impulses_act_at_once_about_the_centre_of_mass() -> void:
	var body := add_free(box(), Vector3(3, 0, 0), {mass = 6.0})
	body.apply_impulse(Vector3(0, 0, 12), Vector3(0.5, 0, 0))
	check_near(state_of(body).linear_velocity, Vector3(0, 0, 2))
	check_near(state_of(body).angular_velocity, Vector3(0, -6, 0), 1e-3)
	check_near(state_of(body).get_velocity_at_local_position(Vector3.RIGHT), Vector3(0, 0, 8), 1e-3)
	body.apply_torque_impulse(Vector3(0, 6, 0))
	body.apply_central_impulse(Vector3(6, 0, 0))
	await steps(1)
	check_near(body.linear_velocity, Vector3(1, 0, 2))
	check_near(body.angular_velocity, Vector3.ZERO, 1e-3)
	body.set_axis_velocity(Vector3(0, 0, -5))
	check_near(state_of(body).linear_velocity, Vector3(1, 0, -5))


func test_a_force_lasts_one_step_and_a_constant_force_lasts() -> void:
	var once := add_free(box(), Vector3.ZERO, {mass = 6.0})
	var always := add_free(box(), Vector3(0, 5, 0), {mass = 6.0})
	once.apply_force(Vector3(0, 0, 60), Vector3(0.5, 0, 0))
	always.add_constant_central_force(Vector3(12, 0, 0))
	always.add_constant_torque(Vector3(0, 2, 0))
	await steps(30)
	check_near(once.linear_velocity, Vector3(0, 0, 10 * STEP), 1e-3)
	check_near(once.angular_velocity, Vector3(0, -30 * STEP, 0), 1e-3)
	check_near(always.linear_velocity, Vector3(1, 0, 0), 1e-3)
	check_near(always.angular_velocity, Vector3(0, 1, 0), 1e-3)
	always.add_constant_force(Vector3(0, 0, 1), Vector3.RIGHT)
	check_near(always.constant_force, Vector3(12, 0, 1))
	check_near(always.constant_torque, Vector3(0, 1, 0))


func test_mass_is_spread_through_the_shapes_unless_it_is_given() -> void:
	var body := add_free(box(), Vector3.ZERO, {mass = 2.0, rotation = Vector3(0, PI / 2, 0)})
	add(CollisionShape3D.new(), {shape = box(), position = Vector3(2, 0, 0)}, body)
	await steps(1)
	var state := state_of(body)
	check_near(state.center_of_mass_local, Vector3(1, 0, 0))
	check_near(state.center_of_mass, Vector3(0, 0, -1))
	check_close(state.inverse_mass, 0.5, 1e-6)
	check_near(state.inverse_inertia_tensor * Vector3.ONE, Vector3(3.0 / 7.0, 3.0 / 7.0, 3.0), 1e-3)
	var axes := state.principal_inertia_axes
	# Jolt lists the moments and the axes in different orders.
	if is_taut():
		check_near(axes * (state.inverse_inertia * (Vector3.ONE * axes)), Vector3(3.0 / 7.0, 3.0 / 7.0, 3.0), 1e-3)
	body.center_of_mass_mode = RigidBody3D.CENTER_OF_MASS_MODE_CUSTOM
	body.center_of_mass = Vector3(0, -1, 0)
	body.inertia = Vector3(1, 2, 4)
	await steps(1)
	check_near(state.center_of_mass_local, Vector3(0, -1, 0))
	check_near(state.inverse_inertia_tensor * Vector3.ONE, Vector3(0.25, 0.5, 1.0), 1e-3)
	check_near(body.position, Vector3.ZERO)


func test_friction_is_the_lower_unless_one_is_rough() -> void:
	add_floor({physics_material_override = surface({friction = 0.2})})
	var sliding := FREE.merged({gravity_scale = 1.0, linear_velocity = Vector3(6, 0, 0)}, true)
	var flat := box(Vector3(1, 0.2, 1))
	var plain := add_rigid(flat, Vector3(0, 0.1, 0), sliding)
	var rough := add_rigid(flat, Vector3(0, 0.1, 3), sliding)
	rough.physics_material_override = surface({friction = 0.5, rough = true})
	await steps(60)
	check_close(plain.linear_velocity.x, 6.0 - 0.2 * GRAVITY, 0.1)
	check_close(rough.linear_velocity.x, 6.0 - 0.5 * GRAVITY, 0.1)


func test_bounces_add_unless_one_is_absorbent() -> void:
	add_floor({physics_material_override = surface({bounce = 0.5})})
	var balls: Array[RigidBody3D] = []
	for own: Dictionary in [{}, {bounce = 0.3}, {bounce = 0.3, absorbent = true}]:
		var falling := {linear_velocity = Vector3(0, -5, 0), physics_material_override = surface(own)}
		balls.append(add_free(sphere(), Vector3(2 * balls.size(), 1, 0), falling))
	await steps(20)
	for index in 3:
		check_close(balls[index].linear_velocity.y, [2.5, 4.0, 1.0][index], 0.05)


func test_a_body_at_rest_sleeps_until_it_is_struck() -> void:
	add_floor()
	var body := add_rigid(box(), Vector3(0, 0.6, 0))
	var restless := add_rigid(box(), Vector3(3, 0.6, 0), {can_sleep = false})
	var changes: Array[bool] = []
	body.sleeping_state_changed.connect(func() -> void: changes.append(body.sleeping))
	await steps(90)
	check(not restless.sleeping, "it may not sleep")
	check(state_of(body).sleeping, "it is awake")
	body.apply_central_impulse(Vector3.UP * 3.0)
	await steps(5)
	check_equal(changes, [true, false] as Array[bool])


func test_a_body_that_is_put_to_sleep_hangs_until_it_is_woken() -> void:
	var body := add_rigid(box(), Vector3(0, 5, 0), {sleeping = true})
	# Jolt wakes a body as it enters the tree.
	if not is_taut():
		body.force_update_transform()
		body.sleeping = true
	await steps(10)
	check_near(body.position, Vector3(0, 5, 0))
	body.sleeping = false
	await steps(10)
	check(body.position.y < 4.9, "it did not fall")
	body.sleeping = true
	var height := body.position.y
	await steps(10)
	check_close(body.position.y, height, 1e-5)


func test_a_sleeper_falls_when_its_floor_is_freed() -> void:
	var ground := add_floor()
	var body := add_rigid(box(), Vector3(0, 0.5, 0))
	await steps(90)
	check(body.sleeping, "it is awake")
	ground.free()
	# Jolt leaves it hanging.
	if not is_taut():
		body.sleeping = false
	await steps(30)
	check(body.position.y < 0.0, "it hangs at %s" % body.position)


func test_locked_axes_hold_through_a_collision() -> void:
	add_static(box(Vector3(20, 1, 20)), Vector3.ZERO, {rotation = Vector3(0.3, 0, 0.3)})
	var planar := add_rigid(sphere(), Vector3(0, 2, 0))
	planar.axis_lock_linear_z = true
	planar.axis_lock_angular_x = true
	planar.axis_lock_angular_y = true
	var upright := add_rigid(box(), Vector3(0, 4, -4), {lock_rotation = true})
	await steps(90)
	check_close(planar.position.z, 0.0, 1e-4)
	check(planar.position.x < -0.3, "it did not roll")
	check_near(planar.basis.z, Vector3.BACK, 1e-3)
	check_near(upright.rotation, Vector3.ZERO)
	check(upright.position.y > 1.0, "it fell through")


func test_an_axis_takes_a_velocity_as_soon_as_it_is_unlocked() -> void:
	var body := add_free(box(), Vector3.ZERO, {axis_lock_linear_x = true})
	await steps(2)
	body.axis_lock_linear_x = false
	body.linear_velocity = Vector3.RIGHT
	await steps(2)
	check_near(body.linear_velocity, Vector3.RIGHT)


func test_a_sleeper_that_is_pooled_and_put_back_in_the_air_falls() -> void:
	add_floor()
	var body := add_rigid(box(), Vector3(0, 0.5, 0))
	await steps(90)
	stage.remove_child(body)
	add(body, {position = Vector3(0, 5, 0)})
	await steps(30)
	check(body.position.y < 4.0, "it hangs at %s" % body.position)


func test_freezing_stops_a_body_and_thawing_frees_it() -> void:
	var body := add_rigid(box(), Vector3.ZERO)
	for mode: RigidBody3D.FreezeMode in [RigidBody3D.FREEZE_MODE_STATIC, RigidBody3D.FREEZE_MODE_KINEMATIC]:
		body.freeze_mode = mode
		body.freeze = true
		body.position = Vector3(1, 2, 3)
		await steps(10)
		check_near(body.position, Vector3(1, 2, 3))
		check_near(state_of(body).transform.origin, Vector3(1, 2, 3))
		body.freeze = false
		await steps(30)
		check_near(body.position, Vector3(1, 2 - 0.125 * GRAVITY, 3), 0.08)


func test_a_custom_integrator_replaces_gravity_and_forces() -> void:
	var idle := add_rigid(box(), Vector3.ZERO, {custom_integrator = true, linear_velocity = Vector3.RIGHT})
	idle.constant_force = Vector3.UP
	var own: Integrated = add_shaped(Integrated.new(), box(), Vector3(0, 0, 5), {custom_integrator = true})
	own.integrate = func(state: PhysicsDirectBodyState3D) -> void: state.integrate_forces()
	var plain := add_rigid(box(), Vector3(0, 0, 10))
	await steps(30)
	check_near(idle.linear_velocity, Vector3.RIGHT)
	check_near(own.linear_velocity, plain.linear_velocity, 0.02)


func test_the_state_moves_a_body_from_within_its_callback() -> void:
	var body: Integrated = add_shaped(Integrated.new(), box(), Vector3.ZERO, FREE)
	body.integrate = func(state: PhysicsDirectBodyState3D) -> void:
		check_close(state.step, STEP, 1e-6)
		check_equal(state.get_space_state(), space())
		state.transform = Transform3D(Basis(Vector3.UP, 1.0), Vector3(4, 5, 6))
		state.linear_velocity = Vector3.UP
	await steps(3)
	check_near(body.position, Vector3(4, 5, 6))
	check_near(body.rotation, Vector3(0, 1, 0))
	check_near(body.linear_velocity, Vector3.UP)


func test_contacts_are_reported_with_their_impulses() -> void:
	var ground := add_floor()
	var body := add_rigid(box(), Vector3(2, 0.7, 0), {mass = 3.0, can_sleep = false})
	body.contact_monitor = true
	body.max_contacts_reported = 8
	var events: Array[String] = []
	body.body_entered.connect(func(other: Node) -> void: events.append("in %s" % (other == ground)))
	body.body_exited.connect(func(other: Node) -> void: events.append("out %s" % (other == ground)))
	await steps(60)
	var state := state_of(body)
	check_equal(state.get_contact_count(), 4)
	var total := Vector3.ZERO
	for index in state.get_contact_count():
		total += state.get_contact_impulse(index)
		check_near(state.get_contact_local_normal(index), Vector3.UP, 1e-3)
		check_near((state.get_contact_local_position(index) - Vector3(2, 0, 0)).abs(), Vector3(0.5, 0, 0.5), RESTING)
		check_close(state.get_contact_collider_position(index).y, 0.0, 1e-3)
		check_near(state.get_contact_local_velocity_at_position(index), Vector3.ZERO, 0.2)
		check_near(state.get_contact_collider_velocity_at_position(index), Vector3.ZERO)
		check_equal(state.get_contact_collider(index), ground.get_rid())
		check_equal(state.get_contact_collider_object(index), ground)
		check_equal(state.get_contact_local_shape(index) + state.get_contact_collider_shape(index), 0)
	check_near(total, Vector3.UP * 3.0 * GRAVITY * STEP, 0.03)
	body.max_contacts_reported = 2
	await steps(2)
	check_equal(body.get_contact_count(), 2)
	body.linear_velocity = Vector3.UP * 5.0
	await steps(10)
	check_equal(events, ["in true", "out true"] as Array[String])


func test_a_bullet_hits_a_thin_wall_and_reports_it() -> void:
	add_static(box(Vector3(0.05, 4, 4)), Vector3(10, 0, 0))
	var bullet := add_free(sphere(0.05), Vector3.ZERO, {continuous_cd = true, linear_velocity = Vector3(170, 0, 0)})
	bullet.contact_monitor = true
	bullet.max_contacts_reported = 1
	var hits: Array[Node] = []
	bullet.body_entered.connect(func(other: Node) -> void: hits.append(other))
	await steps(10)
	check(bullet.position.x < 10.0, "it passed through")
	check_equal(hits.size(), 1)


func test_fast_bouncy_balls_stay_between_thin_walls() -> void:
	for side: Vector3 in [Vector3.UP, Vector3.DOWN, Vector3.LEFT, Vector3.RIGHT, Vector3.BACK, Vector3.FORWARD]:
		add_static(box(Vector3.ONE * 4.2 - side.abs() * 4.1), side * 2.05)
	var bouncy := {continuous_cd = true, physics_material_override = surface({bounce = 0.95})}
	var balls: Array[RigidBody3D] = []
	for index in 40:
		var way := Basis.from_euler(Vector3(index, 0.7 * index, 0)).z
		# Nearly at an edge, so that it bounces twice in one step.
		var aim := way.sign() * Vector3(1, 1, 0) + 0.05 * way
		var velocity := (2.0 * aim - way).normalized() * 40.0
		balls.append(add_rigid(sphere(0.05), way, bouncy.merged({linear_velocity = velocity})))
	await steps(120)
	check_equal(balls.filter(func(ball: Node3D) -> bool: return ball.position.length() > 4.0).size(), 0)


func test_a_conveyor_and_a_turntable_carry_what_is_on_them() -> void:
	var belt := add_static(box(Vector3(20, 1, 4)), Vector3(0, -0.5, 0))
	add_static(box(Vector3(8, 1, 8)), Vector3(0, -0.5, 20), {constant_angular_velocity = Vector3(0, 0.5, 0)})
	var parcel := add_rigid(box(), Vector3(0, 0.5, 0))
	var dish := add_rigid(box(Vector3.ONE * 0.2), Vector3(2, 0.1, 20))
	await steps(90)
	check_close(dish.linear_velocity.length(), 1.0, 0.05)
	check(dish.position.z < 19.0, "it went the wrong way")
	check_close(dish.angular_velocity.y, 0.5, 0.05)
	belt.constant_linear_velocity = Vector3(2, 0, 0)
	# Jolt leaves it asleep.
	if not is_taut():
		parcel.sleeping = false
	await steps(40)
	check_near(parcel.linear_velocity, Vector3(2, 0, 0), 0.05)


func test_a_conveyor_runs_along_the_worlds_axes_however_it_is_turned() -> void:
	var belt := add_static(box(Vector3(20, 1, 20)), Vector3(0, -0.5, 0), {constant_linear_velocity = Vector3(1, 0, 0)})
	var parcel := add_rigid(box(), Vector3(0, 0.5, 0), {can_sleep = false})
	for turn in 3:
		belt.rotation.y = turn
		await steps(40)
		check_near(parcel.linear_velocity, Vector3(1, 0, 0), 0.05)


func test_a_struck_pellet_does_not_pass_through_a_thin_conveyor() -> void:
	add_static(box(Vector3(0.02, 4, 4)), Vector3(1, 0, 0), {constant_linear_velocity = Vector3(0, 1, 0)})
	var pellet := add_free(sphere(0.05), Vector3.ZERO, {mass = 0.01, physics_material_override = surface({bounce = 1.0})})
	pellet.continuous_cd = true
	add_free(sphere(0.2), Vector3(-0.3, 0, 0), {mass = 10.0, linear_velocity = Vector3(50, 0, 0)})
	await steps(1)
	check(pellet.position.x > 0.1 or not is_taut(), "it was not struck")
	check(pellet.position.x < 1.0, "it is at %s" % pellet.position)


func test_an_animatable_body_carries_a_load_and_then_stops() -> void:
	var lift: AnimatableBody3D = add_shaped(AnimatableBody3D.new(), box(Vector3(4, 1, 4)), Vector3(0, -0.5, 0))
	var cargo := add_rigid(box(), Vector3(0, 0.5, 0))
	await steps(90)
	for step in 60:
		lift.position += Vector3(1, 0.5, 0) * STEP
		await steps(1)
	check_near(lift.position, Vector3(1, 0, 0), 1e-3)
	check_near(state_of(lift).linear_velocity, Vector3(1, 0.5, 0), 1e-3)
	check_near(cargo.linear_velocity, Vector3(1, 0.5, 0), 0.05)
	await steps(40)
	check_near(state_of(lift).linear_velocity, Vector3.ZERO)
	check_near(state_of(lift).transform.origin, Vector3(1, 0, 0), 1e-3)
	check_close(cargo.position.y, 1.0, RESTING)


func test_a_teleported_kinematic_body_disturbs_nothing_on_the_way() -> void:
	var mover := add_shaped(CharacterBody3D.new(), box(), Vector3(-20, 0, 0))
	var bystander := add_free(box(), Vector3.ZERO)
	var trigger := add_area(box(), Vector3(10, 0, 0))
	var entered: Array[Node] = []
	trigger.body_entered.connect(func(body: Node) -> void: entered.append(body))
	await steps(3)
	mover.position.x = 20.0
	await steps(5)
	check_near(bystander.position, Vector3.ZERO)
	check_equal(entered.size(), 0)


func test_a_body_of_the_server_alone_gets_its_callbacks() -> void:
	var shape := sphere()
	var body := PhysicsServer3D.body_create()
	PhysicsServer3D.body_add_shape(body, shape.get_rid())
	PhysicsServer3D.body_set_space(body, get_world_3d().space)
	var calls: Array[String] = []
	var integrate := func(_state: PhysicsDirectBodyState3D, data: String) -> void: calls.append(data)
	PhysicsServer3D.body_set_force_integration_callback(body, integrate, "integrate")
	var sync := func(_state: PhysicsDirectBodyState3D) -> void: calls.append("sync")
	PhysicsServer3D.body_set_state_sync_callback(body, sync)
	await steps(2)
	check_equal(calls, ["integrate", "sync", "integrate", "sync"] as Array[String])
	check_equal(PhysicsServer3D.body_get_mode(body), PhysicsServer3D.BODY_MODE_RIGID)
	var velocity: Vector3 = PhysicsServer3D.body_get_state(body, PhysicsServer3D.BODY_STATE_LINEAR_VELOCITY)
	check_near(velocity, Vector3.DOWN * 2.0 * GRAVITY * STEP, 1e-3)
	PhysicsServer3D.free_rid(body)


func test_a_body_keeps_its_motion_when_it_is_reparented() -> void:
	var body := add_free(box(), Vector3.ZERO, {linear_velocity = Vector3.RIGHT})
	await steps(30)
	body.reparent(add(Node3D.new(), {position = Vector3(0, 7, 0)}))
	await steps(30)
	check_near(body.global_position, Vector3.RIGHT, 1e-3)


func test_worlds_are_apart_and_pausing_stops_them() -> void:
	add_floor()
	var viewport: SubViewport = add(SubViewport.new(), {own_world_3d = true})
	var body := add_rigid(box(), Vector3(0, 0.5, 0))
	body.reparent(viewport)
	await steps(30)
	check(body.position.y < -0.5, "it met another world's floor")
	var height := body.position.y
	get_tree().paused = true
	await steps(10)
	check_close(body.position.y, height, 1e-6)
	get_tree().paused = false
