extends "suite.gd"
## The motion test, and `move_and_slide` on it.


## A capsule 2 m tall unless told otherwise, whose origin is at its feet.
func add_character(at: Vector3, shape: Shape3D = CapsuleShape3D.new(), properties := {}) -> CharacterBody3D:
	var character := CharacterBody3D.new()
	add(CollisionShape3D.new(), {shape = shape, position = Vector3.UP}, character)
	return add(character, properties.merged({position = at}))


## One frame of Godot's template script.
func slide(character: CharacterBody3D, velocity: Vector3) -> void:
	character.velocity = Vector3(velocity.x, character.velocity.y, velocity.z)
	if not character.is_on_floor():
		character.velocity.y -= GRAVITY * STEP
	character.move_and_slide()


## Returns how many frames ended off the floor.
func walk(character: CharacterBody3D, velocity: Vector3, count: int) -> int:
	var airborne := 0
	for step in count:
		slide(character, velocity)
		airborne += int(not character.is_on_floor())
		await steps(1)
	return airborne


## A slope that rises along x from the origin.
func add_slope(degrees: float) -> StaticBody3D:
	var basis := Basis(Vector3.BACK, deg_to_rad(degrees))
	return add_static(box(Vector3(40, 1, 40)), basis * Vector3(0, -0.5, 0), {basis = basis})


func bodies_of_each_shape() -> Array[Shape3D]:
	return [CapsuleShape3D.new(), box(Vector3(1, 2, 1)), CylinderShape3D.new()]


func test_move_and_collide_describes_the_hit() -> void:
	var ground := add_floor()
	var character := add_character(Vector3(1, 2, 3))
	await steps(1)
	check(not character.test_move(character.transform, Vector3.DOWN), "it hit thin air")
	var collision := character.move_and_collide(Vector3(0, -5, 0))
	check_near(character.position, Vector3(1, 0, 3), 0.01)
	check_near(collision.get_travel(), Vector3(0, -2, 0), 0.01)
	check_near(collision.get_remainder(), Vector3(0, -3, 0), 0.01)
	check_near(collision.get_position(), Vector3(1, 0, 3), 0.01)
	check_near(collision.get_normal(), Vector3.UP, 1e-3)
	check_equal(collision.get_collider(), ground)
	check_equal(collision.get_local_shape(), character.get_child(0))
	check_equal(collision.get_collider_shape(), ground.get_child(0))
	check_equal(character.move_and_collide(Vector3.UP), null)


func test_a_motion_test_leaves_out_what_it_should() -> void:
	var ground := add_floor({collision_mask = 0})
	add_area(box(), Vector3(0, 1, 0))
	var character := add_character(Vector3(0, 2, 0))
	await steps(1)
	var test := PhysicsTestMotionParameters3D.new()
	test.from = character.transform
	test.motion = Vector3(0, -1.9, 0)
	check(not PhysicsServer3D.body_test_motion(character.get_rid(), test), "an area stopped it")
	test.motion.y = -3.0
	check(PhysicsServer3D.body_test_motion(character.get_rid(), test), "it missed the floor")
	test.exclude_bodies = [ground.get_rid()]
	check(not PhysicsServer3D.body_test_motion(character.get_rid(), test), "it hit an excluded body")
	test.exclude_bodies = []
	test.exclude_objects = [ground.get_instance_id()]
	check(not PhysicsServer3D.body_test_motion(character.get_rid(), test), "it hit an excluded object")
	character.add_collision_exception_with(ground)
	check(not character.test_move(test.from, test.motion), "it hit an exception")
	character.remove_collision_exception_with(ground)
	character.collision_mask = 2
	check(not character.test_move(test.from, test.motion), "it hit another layer")


func test_it_lands_and_walks_over_internal_edges_at_full_speed() -> void:
	add_static(grid(30), Vector3.ZERO)
	for shape in bodies_of_each_shape():
		var character := add_character(Vector3(-5, 0.5, -2), shape)
		await walk(character, Vector3.ZERO, 30)
		check_near(character.position, Vector3(-5, 0, -2), 0.005)
		check_equal(await walk(character, Vector3(4, 0, 1.5), 120), 0)
		check_near(character.position, Vector3(3, 0, 1), 0.05)
		check_near(character.get_floor_normal(), Vector3.UP, 0.02)
		character.free()


func test_gentle_rough_ground_has_no_walls() -> void:
	var ground := grid(24)
	var faces := ground.get_faces()
	for index in faces.size():
		var at := faces[index]
		faces[index].y = sin(0.3 * at.x) + 0.08 * sin(37.0 * at.x + 91.0 * at.x * at.z)
	ground.set_faces(faces)
	add_static(ground, Vector3.ZERO)
	var characters: Array[CharacterBody3D] = []
	for index in 12:
		var flat_footed := bodies_of_each_shape()[1 + index % 2]
		characters.append(add_character(Vector3(0, 0.4, index - 6), flat_footed, {collision_layer = 2}))
	var walls := 0
	for step in 300:
		for index in characters.size():
			var heading := index + 0.02 * step
			slide(characters[index], Vector3(cos(heading), 0, sin(heading)) * 3.0)
			walls += int(characters[index].is_on_wall())
		await steps(1)
	check_equal(walls, 0)


func test_it_stands_still_on_a_slope_and_walks_up_and_down_it() -> void:
	add_slope(30)
	for shape in bodies_of_each_shape():
		var character := add_character(Vector3(0, 0.5, 0), shape)
		await walk(character, Vector3.ZERO, 30)
		var start := character.position
		await walk(character, Vector3.ZERO, 60)
		check_near(character.position, start, 2e-3)
		check_close(character.get_floor_angle(), deg_to_rad(30), 0.01)
		check_equal(await walk(character, Vector3(3, 0, 0), 60), 0)
		check_close(character.position.x - start.x, 3.0 * 0.75, 0.05)
		check_equal(await walk(character, Vector3(-3, 0, 0), 60), 0)
		check_close(character.position.x - start.x, -0.75, 0.05)
		character.free()


func test_a_steep_slope_is_a_wall() -> void:
	add_floor()
	add_slope(60)
	var character := add_character(Vector3(-2, 0, 0))
	await walk(character, Vector3(3, 0, 0), 90)
	check(character.is_on_wall() and character.is_on_floor(), "it is not at the foot")
	check_near(character.position, Vector3(-0.5 * tan(PI / 6), 0, 0), 0.02)
	character.position = Vector3(2, 4.5, 0)
	for step in 120:
		character.velocity.y -= GRAVITY * STEP
		character.move_and_slide()
		await steps(1)
	check_close(character.position.y, 0.0, 0.02)


func test_it_slides_along_a_wall_and_comes_to_rest_in_a_corner() -> void:
	add_floor()
	add_static(box(Vector3(1, 4, 40)), Vector3(2.5, 2, 0))
	add_static(box(Vector3(40, 4, 1)), Vector3(0, 2, 5.5))
	for shape in bodies_of_each_shape():
		var character := add_character(Vector3.ZERO, shape)
		await walk(character, Vector3(3, 0, 3), 60)
		check_near(character.position, Vector3(1.5, 0, 3), 0.06)
		check_near(character.get_wall_normal(), Vector3.LEFT, 0.01)
		check_equal(await walk(character, Vector3(3, 0, 3), 60), 0)
		check_near(character.position, Vector3(1.5, 0, 4.5), 0.01)
		await walk(character, Vector3(-3, 0, 0), 20)
		check_near(character.position, Vector3(0.5, 0, 4.5), 0.01)
		character.free()


func test_it_neither_shakes_nor_escapes_in_a_sharp_corner() -> void:
	add_floor()
	for side: float in [-1.0, 1.0]:
		var basis := Basis(Vector3.UP, side * deg_to_rad(15))
		add_static(box(Vector3(20, 4, 1)), basis * Vector3(0, 2, side * 0.5), {basis = basis})
	var character := add_character(Vector3(-5, 0, 0.3))
	await walk(character, Vector3(4, 0, 0), 90)
	var wedged := Vector3(-0.5 / sin(deg_to_rad(15)), 0, 0)
	for step in 20:
		await walk(character, Vector3(4, 0, 0), 1)
		check_near(character.position, wedged, 0.02)


func test_it_rides_over_a_low_step_and_stops_at_a_high_one() -> void:
	add_floor()
	add_static(box(Vector3(20, 0.2, 4)), Vector3(11, 0, 0))
	add_static(box(Vector3(20, 1.4, 4)), Vector3(14, 0, 0))
	var character := add_character(Vector3.ZERO)
	await walk(character, Vector3(3, 0, 0), 120)
	check_near(character.position, Vector3(3.5, 0.1, 0), 0.01)
	check(character.is_on_wall(), "it is not against the step")
	character.floor_snap_length = 0.2
	check_equal(await walk(character, Vector3(-3, 0, 0), 70), 0)
	check_close(character.position.y, 0.0, 0.005)


func test_a_separation_ray_climbs_stairs() -> void:
	add_floor()
	for stair in 4:
		add_static(box(Vector3(20, 0.25, 4)), Vector3(11 + stair, 0.125 + 0.25 * stair, 0))
	var character := add_character(Vector3(0, 0.1, 0), sphere(0.4), {floor_snap_length = 0.3})
	var leg := {shape = SeparationRayShape3D.new(), position = Vector3.UP, rotation = Vector3(PI / 2, 0, 0)}
	add(CollisionShape3D.new(), leg, character)
	await walk(character, Vector3.ZERO, 30)
	check_close(character.position.y, 0.0, 0.01)
	check_equal(await walk(character, Vector3(3, 0, 0), 120), 0)
	check_near(character.position, Vector3(6, 1, 0), 0.03)


func test_a_jump_ends_at_the_ceiling() -> void:
	add_floor()
	add_static(box(Vector3(4, 1, 4)), Vector3(0, 3, 0))
	var character := add_character(Vector3.ZERO)
	await walk(character, Vector3.ZERO, 5)
	character.velocity.y = 6.0
	await walk(character, Vector3.ZERO, 6)
	check(character.is_on_ceiling(), "it is not at the ceiling")
	check_close(character.position.y, 0.5, 0.01)
	await walk(character, Vector3.ZERO, 30)
	check(character.is_on_floor(), "it did not land")


func test_it_jumps_up_through_a_mesh_with_no_back_faces() -> void:
	add_static(grid(4), Vector3(0, 2.5, 0))
	var character := add_character(Vector3(0.3, 0, 0.2), CapsuleShape3D.new(), {velocity = Vector3(0, 8, 0)})
	await walk(character, Vector3.ZERO, 100)
	check(character.is_on_floor(), "it did not land")
	check_close(character.position.y, 2.5, 0.01)


func test_it_rides_a_moving_platform() -> void:
	for velocity: Vector3 in [Vector3(2, 0, 0), Vector3(0, 2, 0), Vector3(1, -2, 0)]:
		var platform: AnimatableBody3D = add_shaped(AnimatableBody3D.new(), box(Vector3(4, 1, 4)), Vector3(0, -0.5, 0))
		var character := add_character(Vector3.ZERO)
		await walk(character, Vector3.ZERO, 10)
		for step in 60:
			platform.position += velocity * STEP
			check_equal(await walk(character, Vector3.ZERO, 1), 0)
		check_near(character.get_platform_velocity(), velocity, 1e-3)
		check_near(character.position, velocity, 0.06)
		platform.free()
		await walk(character, Vector3.ZERO, 2)
		character.free()


func test_it_rides_a_turning_platform_and_a_conveyor() -> void:
	var platform: AnimatableBody3D = add_shaped(AnimatableBody3D.new(), box(Vector3(8, 1, 8)), Vector3(0, -0.5, 0))
	var character := add_character(Vector3(2, 0, 0))
	await walk(character, Vector3.ZERO, 10)
	for step in 60:
		platform.rotation.y += 0.5 * PI * STEP
		await walk(character, Vector3.ZERO, 1)
	check_near(character.position, Vector3(0, 0, -2), 0.1)
	check_near(character.get_platform_angular_velocity(), Vector3(0, 0.5 * PI, 0), 0.01)
	add_static(box(Vector3(8, 1, 8)), Vector3(0, -0.5, 20), {constant_linear_velocity = Vector3(1, 0, 0)})
	var passenger := add_character(Vector3(0, 0, 20))
	await walk(passenger, Vector3.ZERO, 60)
	check_near(passenger.position, Vector3(1, 0, 20), 0.05)


func test_it_is_pushed_by_a_moving_wall_and_out_of_the_floor() -> void:
	add_static(grid(20), Vector3.ZERO)
	var wall: AnimatableBody3D = add_shaped(AnimatableBody3D.new(), box(Vector3(1, 4, 4)), Vector3(-1.2, 2, 0))
	var character := add_character(Vector3(0, -0.2, 0), box(Vector3(1, 2, 1)))
	await walk(character, Vector3.ZERO, 10)
	check_near(character.position, Vector3.ZERO, 0.01)
	for step in 60:
		wall.position.x += 2.0 * STEP
		await walk(character, Vector3.ZERO, 1)
	check_near(character.position, Vector3(1.8, 0, 0), 0.05)


func test_it_is_squeezed_into_the_wall_of_lower_priority() -> void:
	add_static(box(Vector3(1, 4, 4)), Vector3(-0.9, 0, 0), {collision_priority = 100.0})
	add_static(box(Vector3(1, 4, 4)), Vector3(0.9, 0, 0))
	var character := add_character(Vector3.DOWN, sphere(), {motion_mode = CharacterBody3D.MOTION_MODE_FLOATING})
	for step in 10:
		character.move_and_slide()
		await steps(1)
	check_near(character.position, Vector3(0.1, -1, 0), 0.01)


func test_characters_block_each_other_and_rigid_bodies() -> void:
	add_floor()
	var first := add_character(Vector3.ZERO)
	add_character(Vector3(2, 0, 0))
	await walk(first, Vector3(3, 0, 0), 40)
	check_near(first.position, Vector3(1, 0, 0), 0.01)
	var ball := add_free(sphere(), Vector3(1, 1, -3), {linear_velocity = Vector3(0, 0, 5)})
	await walk(first, Vector3.ZERO, 40)
	check(ball.position.z < -0.9, "the ball passed through")


func test_it_leaves_a_crate_in_peace_when_it_is_teleported_off_it() -> void:
	add_floor()
	var crate := add_rigid(box(), Vector3(0, 0.5, 0))
	var character := add_character(Vector3(0.2, 1.1, 0))
	await walk(character, Vector3.ZERO, 60)
	check_close(character.position.y, 1.0, RESTING)
	character.position = Vector3(-2, 0, 0)
	await walk(character, Vector3.ZERO, 10)
	# On Jolt, friction takes the crate along at the speed of the jump.
	if is_taut():
		check_near(crate.position, Vector3(0, 0.5, 0), RESTING)


func test_a_floating_character_slides_round_a_ball() -> void:
	add_static(sphere(1.0), Vector3(3, 1, 0.5))
	var character := add_character(Vector3.ZERO, sphere(), {motion_mode = CharacterBody3D.MOTION_MODE_FLOATING})
	for step in 150:
		character.velocity = Vector3(3, 0, 0)
		character.move_and_slide()
		await steps(1)
	check(character.position.x > 4.0, "it stuck at %s" % character.position)
	check_close(character.position.z, -1.0, 0.03)
