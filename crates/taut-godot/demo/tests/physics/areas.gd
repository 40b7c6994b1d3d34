extends "suite.gd"
## What areas report, and what they do to gravity and damping.


## A list that gains a line for each of an area's entries and exits.
func watch(area: Area3D) -> Array[String]:
	var events: Array[String] = []
	for event: String in ["body_entered", "body_exited", "area_entered", "area_exited"]:
		area.connect(event, func(_other: Node) -> void: events.append(event))
	return events


func check_events(events: Array[String], wanted: Array[String]) -> void:
	check_equal(events, wanted)
	events.clear()


func test_a_body_enters_and_exits_once() -> void:
	var area := add_area(box(Vector3.ONE * 2.0), Vector3.ZERO)
	var events := watch(area)
	var body := add_free(sphere(), Vector3(-2, 0, 0), {linear_velocity = Vector3(4, 0, 0)})
	await steps(5)
	check_events(events, [])
	await steps(25)
	check_events(events, ["body_entered"])
	check(area.overlaps_body(body), "it is not inside")
	await steps(30)
	check_events(events, ["body_exited"])


func test_every_kind_of_body_is_seen_by_the_areas_mask_alone() -> void:
	var area := add_area(box(Vector3.ONE * 20.0), Vector3.ZERO, {collision_layer = 0, collision_mask = 4})
	await steps(3)
	var seen := {collision_layer = 4, collision_mask = 0}
	add_free(box(), Vector3.ZERO, seen)
	add_static(box(), Vector3(2, 0, 0), seen)
	add_shaped(CharacterBody3D.new(), box(), Vector3(4, 0, 0), seen)
	add_static(grid(2), Vector3(0, 3, 0), seen)
	var unseen := add_free(box(), Vector3(6, 0, 0), {collision_mask = 0xFFFF})
	await steps(3)
	check_equal(area.get_overlapping_bodies().size(), 4)
	unseen.collision_layer = 5
	await steps(3)
	check_equal(area.get_overlapping_bodies().size(), 5)
	area.collision_mask = 1
	await steps(3)
	check_equal(area.get_overlapping_bodies(), [unseen] as Array[Node3D])


func test_a_world_boundary_catches_what_falls() -> void:
	var events := watch(add_area(WorldBoundaryShape3D.new(), Vector3(0, -2, 0)))
	add_rigid(box(), Vector3(500, 0, 0))
	await steps(60)
	check_events(events, ["body_entered"])


func test_areas_see_monitorable_areas() -> void:
	var hitbox := add_area(sphere(), Vector3.ZERO, {collision_layer = 0, collision_mask = 2})
	var hurtbox := add_area(sphere(), Vector3(3, 0, 0), {collision_layer = 2, collision_mask = 0})
	var hits := watch(hitbox)
	var hurts := watch(hurtbox)
	await steps(3)
	hitbox.position.x = 2.5
	await steps(3)
	check_events(hits, ["area_entered"])
	hurtbox.monitorable = false
	await steps(3)
	check_events(hits, ["area_exited"])
	hurtbox.monitorable = true
	await steps(3)
	hurtbox.position.x = 9.0
	await steps(3)
	check_events(hits, ["area_entered", "area_exited"])
	check_events(hurts, [])


func test_monitoring_can_be_turned_off_and_on() -> void:
	var area := add_area(box(), Vector3.ZERO)
	var events := watch(area)
	add_free(box(), Vector3.ZERO)
	await steps(3)
	area.monitoring = false
	await steps(3)
	area.monitoring = true
	await steps(3)
	check_events(events, ["body_entered", "body_exited", "body_entered"])
	area.get_child(0).disabled = true
	await steps(3)
	check_events(events, ["body_exited"])


func test_sleep_and_resizing_are_not_exits_but_freeing_is() -> void:
	add_floor({collision_layer = 2})
	var shape := box(Vector3.ONE * 4.0)
	var events := watch(add_area(shape, Vector3.ZERO))
	var body := add_rigid(box(), Vector3(0, 0.5, 0), {collision_mask = 2})
	await steps(90)
	check(body.sleeping, "it is awake")
	shape.size *= 2.0
	await steps(3)
	check_events(events, ["body_entered"])
	body.free()
	await steps(3)
	check_events(events, ["body_exited"])


func test_shape_signals_give_both_indices() -> void:
	var area := add_area(box(), Vector3(0, 9, 0))
	add(CollisionShape3D.new(), {shape = box(), position = Vector3(0, -9, 0)}, area)
	var body := add_free(sphere(), Vector3(5, 0, 0))
	for x: float in [-2.5, -5.0]:
		add(CollisionShape3D.new(), {shape = sphere(), position = Vector3(x, 0, 0)}, body)
	var entries: Array[Array] = []
	area.body_shape_entered.connect(
		func(rid: RID, node: Node, theirs: int, own: int) -> void: entries.append([rid, node, theirs, own])
	)
	await steps(3)
	check_equal(entries, [[body.get_rid(), body, 2, 1]] as Array[Array])


func test_overrides_go_from_the_highest_priority_down() -> void:
	var everywhere := box(Vector3.ONE * 500.0)
	var low := add_area(everywhere, Vector3.ZERO, {gravity = 2.0, gravity_direction = Vector3.RIGHT, priority = 1})
	var high := add_area(everywhere, Vector3.ZERO, {gravity = 3.0, gravity_direction = Vector3.BACK, priority = 2})
	var body := add_free(sphere(), Vector3.ZERO, {gravity_scale = 1.0})
	var cases := [
		[Area3D.SPACE_OVERRIDE_COMBINE, Area3D.SPACE_OVERRIDE_COMBINE, Vector3(2, -GRAVITY, 3)],
		[Area3D.SPACE_OVERRIDE_COMBINE, Area3D.SPACE_OVERRIDE_COMBINE_REPLACE, Vector3(2, 0, 3)],
		[Area3D.SPACE_OVERRIDE_COMBINE, Area3D.SPACE_OVERRIDE_REPLACE_COMBINE, Vector3(2, -GRAVITY, 0)],
		[Area3D.SPACE_OVERRIDE_REPLACE, Area3D.SPACE_OVERRIDE_COMBINE, Vector3(0, 0, 3)],
		[Area3D.SPACE_OVERRIDE_DISABLED, Area3D.SPACE_OVERRIDE_DISABLED, Vector3(0, -GRAVITY, 0)],
	]
	for case: Array in cases:
		high.gravity_space_override = case[0]
		low.gravity_space_override = case[1]
		await steps(3)
		check_near(state_of(body).total_gravity, case[2])
		var before := body.linear_velocity
		await steps(6)
		check_near((body.linear_velocity - before) / (6 * STEP), case[2], 0.01)


func test_a_planet_pulls_by_the_inverse_square_and_lets_things_rest() -> void:
	add_static(box(Vector3.ONE * 4.0), Vector3(1, 0, 0))
	var field := {gravity_space_override = Area3D.SPACE_OVERRIDE_REPLACE, gravity_point = true, gravity = 4.0}
	var area := add_area(sphere(50), Vector3(0, 0, 0), field)
	area.gravity_point_center = Vector3(1, 0, 0)
	area.gravity_point_unit_distance = 4.0
	var far := add_rigid(sphere(), Vector3(1, 0, 8))
	var near := add_rigid(box(), Vector3(3.6, 0, 0))
	await steps(3)
	check_near(state_of(far).total_gravity, Vector3(0, 0, -1), 0.01)
	await steps(150)
	check_close(near.position.x, 3.5, RESTING)
	check(near.sleeping, "it is awake")
	area.free()
	await steps(30)
	check(near.position.y < -0.5, "it still feels the planet")


func test_a_character_is_told_the_gravity_where_it_stands() -> void:
	var field := {gravity_space_override = Area3D.SPACE_OVERRIDE_REPLACE, gravity_point = true, gravity = 4.0}
	add_area(sphere(10), Vector3.ZERO, field).gravity_point_center = Vector3.ZERO
	var character: CharacterBody3D = add_shaped(CharacterBody3D.new(), sphere(), Vector3.ZERO)
	var gravities := {
		Vector3(5, 0, 0): Vector3(-4, 0, 0),
		Vector3(0, 0, 5): Vector3(0, 0, -4),
		Vector3(20, 0, 0): Vector3.DOWN * GRAVITY,
	}
	for place: Vector3 in gravities:
		character.position = place
		await steps(4)
		check_near(character.get_gravity(), gravities[place])


func test_an_area_damps_what_is_in_it() -> void:
	var thick := {linear_damp_space_override = Area3D.SPACE_OVERRIDE_REPLACE, linear_damp = 6.0, angular_damp = 2.0}
	add_area(box(Vector3.ONE * 50.0), Vector3.ZERO, thick).angular_damp_space_override = Area3D.SPACE_OVERRIDE_COMBINE
	var body := add_rigid(sphere(), Vector3.ZERO, {gravity_scale = 0.0, linear_damp = 1.0, can_sleep = false})
	await steps(3)
	check_close(state_of(body).total_linear_damp, 7.0, 1e-5)
	check_close(state_of(body).total_angular_damp, 2.1, 1e-5)
	body.linear_velocity = Vector3.RIGHT
	await steps(10)
	check_close(body.linear_velocity.x, pow(1.0 - 7.0 * STEP, 10), 1e-3)


func test_a_spaces_gravity_can_be_changed() -> void:
	var world := get_world_3d().space
	var body := add_free(sphere(), Vector3.ZERO, {gravity_scale = 1.0})
	PhysicsServer3D.area_set_param(world, PhysicsServer3D.AREA_PARAM_GRAVITY_VECTOR, Vector3.RIGHT)
	await steps(30)
	check_near(body.linear_velocity, Vector3.RIGHT * 0.5 * GRAVITY, 0.2)
	PhysicsServer3D.area_set_param(world, PhysicsServer3D.AREA_PARAM_GRAVITY_VECTOR, Vector3.DOWN)
	check_close(PhysicsServer3D.area_get_param(world, PhysicsServer3D.AREA_PARAM_GRAVITY), GRAVITY, 1e-5)
