extends "suite.gd"

const STYLED_TIP := Vector3(LENGTH, 1.0, 0.0)


func test_the_style_is_the_rest_state_and_falls_asleep() -> void:
	var hair := add_hair({position = Vector3(3, 2, 1), rotation = Vector3(0, 1, 0)})
	run_for(hair, 2.0)
	check_near(tip(hair), hair.transform * STYLED_TIP)
	check_equal(hair.get_awake_guide_count(), 0)
	check_equal(hair.get_warnings(), PackedStringArray())


func test_limp_hair_hangs_along_gravity() -> void:
	var hair := add_hair({"preload" = 0.0, stiffness = 0.001})
	var free_length := LENGTH * 6 / 7
	for down: Vector3 in [Vector3.DOWN, Vector3.BACK]:
		hair.gravity_direction = down
		run_for(hair, 6.0)
		check_near(tip(hair), Vector3(LENGTH / 7, 1, 0) + free_length * down, 2e-3)
	hair.reset_positions()
	check_near(tip(hair), STYLED_TIP)


func test_a_style_may_be_authored_with_another_axis_up() -> void:
	var hair := add_hair({style_up = Vector3.BACK, rotation = Vector3(-PI / 2, 0, 0)})
	run_for(hair, 2.0)
	check_near(tip(hair), hair.transform * STYLED_TIP)


func test_the_frame_rate_does_not_change_the_motion() -> void:
	var tips := []
	for rate: float in [30.0, 144.0]:
		var hair := add_hair({"preload" = 0.0, stiffness = 3.0})
		run_for(hair, 0.5, 1.0 / rate)
		tips.append(tip(hair))
	check_near(tips[0], tips[1])
	check(tips[0].y < 0.97, "it did not fall")


func test_wind_blows_the_way_that_it_is_told() -> void:
	for model: String in ["rod", "tressfx"]:
		var hair := add_hair({model = model, wind_magnitude = 20.0, wind_direction = Vector3.FORWARD})
		run_for(hair, 1.0)
		check(tip(hair).z < -0.005, "%s: the tip is at %s" % [model, tip(hair)])


func test_hair_lags_a_move_but_not_a_teleport_or_a_pause() -> void:
	var hair := add_hair()
	run_for(hair, 0.1)
	hair.position.z = 0.05
	hair.teleport()
	run_for(hair, 0.1)
	check_near(tip(hair), hair.position + STYLED_TIP)
	hair.simulate = false
	hair.position.z = 0.1
	hair.advance(STEP)
	check_near(tip(hair), hair.position + STYLED_TIP)
	hair.simulate = true
	run_for(hair, 0.1)
	hair.position.z = 0.15
	hair.get_warnings()
	hair.advance(STEP)
	check(tip(hair).z < 0.13, "the tip kept up with the root")


func test_any_scale_is_drawn_at_once_and_then_simulated() -> void:
	var hair := add_hair({follow_radius = 0.0, draw_radius = 1e-6})
	for size: Vector3 in [Vector3(2, 2, 2), Vector3(-1, 1, 1), Vector3(0.5, 3, 1), Vector3(0.01, 0.01, 0.01)]:
		hair.scale = size
		hair.teleport()
		check_near(hair.get_aabb().end, STYLED_TIP, 1e-3)
		run_for(hair, 0.5)
		check_near(tip(hair), size * STYLED_TIP)


func test_distance_thins_hair_and_the_camera_pauses_it() -> void:
	var camera: Camera3D = add(Camera3D.new(), {position = Vector3(0, 1, 0.8), current = true})
	var many := write("many.tfx", tfx(16))
	var hair := add_hair({tfx_path = many, sleep = false, lod_enabled = true, lod_percent = 0.25, num_follow_hairs = 2})
	for view: Array in [[0.8, 16], [3.0, 12], [6.0, 4]]:
		camera.position.z = view[0]
		run_for(hair, 0.1)
		check_equal([hair.get_awake_guide_count(), hair.get_strand_count()], [view[1], 3 * view[1]])
	camera.rotate_y(PI)
	run_for(hair, 0.1)
	check_equal(hair.get_awake_guide_count(), 0)
	hair.simulate_offscreen = true
	run_for(hair, 0.1)
	check_equal(hair.get_awake_guide_count(), 4)


func test_fur_grows_outwards_from_a_mesh_and_follows_edits() -> void:
	var growth := TautGrowth.new()
	growth.mesh = BoxMesh.new()
	growth.strands = 20
	growth.spread = 0.1
	growth.variation = 0.0
	var hair := add_hair({tfx_path = "", growth = growth})
	check(absf(tip(hair).y - 0.6) < 1e-3, "the tip is at %s" % tip(hair))
	growth.mesh.size = Vector3(2, 2, 2)
	await frames(1)
	hair.advance(STEP)
	check(absf(tip(hair).y - 1.1) < 1e-3, "the tip is at %s" % tip(hair))
	growth.strands = 30
	hair.advance(STEP)
	check_equal(hair.get_guide_strand_count(), 30)


func test_a_shaken_ponytail_comes_to_rest_on_its_colliders() -> void:
	var wearer := add(load("res://wearers/ponytail.tscn").instantiate())
	var tail: TautHair = wearer.get_node("Head/Tail")
	tail.sleep = false
	tail.begin_jitter_check()
	for frame in 45:
		wearer.get_node("Head").rotation = Vector3(0.01 * frame, sin(0.2 * frame), 0.0)
		tail.advance(STEP)
	check(tail.end_jitter_check().share > 0.1, "the check does not see shaking")
	run_for(tail, 2.5)
	tail.begin_jitter_check()
	run_for(tail, 0.8)
	check_equal(tail.end_jitter_check().share, 0.0)


func test_wind_wakes_hair_that_is_asleep() -> void:
	var hair := add_hair()
	run_for(hair, 1.0)
	check_equal(hair.get_awake_guide_count(), 0)
	hair.wind_direction = Vector3.BACK
	hair.wind_magnitude = 10.0
	run_for(hair, 0.5)
	check(tip(hair).z > 0.01, "the tip is at %s" % tip(hair))


func test_distant_hair_is_drawn_wider() -> void:
	add(Camera3D.new(), {position = Vector3(0, 1, 6), current = true})
	var hair := add_hair({lod_enabled = true, lod_width_multiplier = 3.0, follow_radius = 0.0})
	hair.advance(STEP)
	check_near(hair.get_aabb().end, STYLED_TIP + 3.0 * hair.draw_radius * Vector3.ONE)


func test_roots_are_where_physics_interpolation_draws_the_node() -> void:
	get_tree().physics_interpolation = true
	Engine.physics_ticks_per_second = 20
	var hair := add_hair()
	var walk := func() -> void: hair.position.x += 0.03
	get_tree().physics_frame.connect(walk)
	var places := {}
	for frame in 18:
		await frames(1)
		hair.advance(STEP)
		check_near(hair.get_guide_points()[0], hair.get_global_transform_interpolated() * Vector3.UP)
		places[hair.get_guide_points()[0]] = true
	check(places.size() > 12, "it moved only with the physics, to %d places" % places.size())
	get_tree().physics_frame.disconnect(walk)
	Engine.physics_ticks_per_second = 60
	get_tree().physics_interpolation = false
