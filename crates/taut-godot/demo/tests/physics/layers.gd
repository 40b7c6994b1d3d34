extends "suite.gd"
## Layers, masks and exceptions.


## Whether a body that is dropped on the floor stays on it.
func lands(floor_layers: Vector2i, body_layers: Vector2i) -> bool:
	var ground := add_floor({collision_layer = floor_layers.x, collision_mask = floor_layers.y})
	var body := add_rigid(box(), Vector3(0, 0.6, 0), {collision_layer = body_layers.x, collision_mask = body_layers.y})
	await steps(30)
	var height := body.position.y
	ground.free()
	body.free()
	return height > 0.4


func test_only_the_moving_bodys_mask_counts_against_a_floor() -> void:
	check(await lands(Vector2i(2, 0), Vector2i(0, 2)), "it fell")
	check(await lands(Vector2i(1 << 31, 0), Vector2i(1, 1 << 31)), "it fell through the last layer")
	check(not await lands(Vector2i(2, 1), Vector2i(1, 1)), "it landed")


func test_a_body_that_is_not_in_the_others_mask_yields_alone() -> void:
	var ram := add_free(box(), Vector3(-2, 0, 0), {linear_velocity = Vector3(3, 0, 0), mass = 1.0})
	var debris := add_free(box(), Vector3.ZERO, {collision_layer = 2, collision_mask = 1, mass = 100.0})
	await steps(40)
	check_near(ram.linear_velocity, Vector3(3, 0, 0), 1e-3)
	check_near(debris.linear_velocity, Vector3(3, 0, 0), 0.05)
	debris.linear_velocity = Vector3.ZERO
	ram.collision_mask = 3
	await steps(20)
	check_close(ram.linear_velocity.x, 3.0 / 101.0, 0.01)


func test_debris_rests_on_a_crate_that_its_equals_still_push() -> void:
	add_floor({physics_material_override = surface({friction = 0.0})})
	var crate := add_rigid(box(), Vector3(0, 0.5, 0))
	var debris := add_rigid(box(Vector3.ONE * 0.4), Vector3(0, 1.5, 0), {collision_layer = 2, mass = 1000.0})
	await steps(60)
	check_close(debris.position.y, 1.2, 2.0 * RESTING)
	add_rigid(box(), Vector3(-1.2, 0.5, 0), {linear_velocity = Vector3(2, 0, 0)})
	await steps(15)
	check_close(crate.linear_velocity.x, 1.0, 0.1)


func test_a_change_of_mask_takes_effect() -> void:
	add_floor()
	var body := add_rigid(box(), Vector3(0, 0.5, 0), {can_sleep = false})
	await steps(10)
	body.collision_mask = 2
	await steps(30)
	check(body.position.y < 0.0, "it stayed")


func test_an_exception_works_both_ways_until_it_is_removed() -> void:
	var ground := add_floor()
	var body := add_rigid(box(), Vector3(0, 0.6, 0))
	ground.add_collision_exception_with(body)
	check_equal(ground.get_collision_exceptions(), [body] as Array[PhysicsBody3D])
	await steps(30)
	check(body.position.y < 0.0, "it landed")
	stage.remove_child(body)
	add(body, {position = Vector3(0, 0.6, 0), linear_velocity = Vector3.ZERO})
	await steps(30)
	check(body.position.y < 0.0, "it forgot the exception when it left the tree")
	ground.remove_collision_exception_with(body)
	body.position = Vector3(0, 0.6, 0)
	body.linear_velocity = Vector3.ZERO
	await steps(30)
	check_close(body.position.y, 0.5, RESTING)
