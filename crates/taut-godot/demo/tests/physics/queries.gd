extends "suite.gd"
## The direct space state, and the nodes that use it.


func ray(from: Vector3, to: Vector3, properties := {}) -> Dictionary:
	var query := PhysicsRayQueryParameters3D.create(from, to)
	for property: String in properties:
		query.set(property, properties[property])
	return space().intersect_ray(query)


func about(shape: Shape3D, at: Vector3, motion := Vector3.ZERO) -> PhysicsShapeQueryParameters3D:
	var query := PhysicsShapeQueryParameters3D.new()
	query.shape = shape
	query.transform.origin = at
	query.motion = motion
	return query


func test_a_ray_describes_the_first_hit() -> void:
	add_floor()
	var body := add_static(box(), Vector3(9, 0, 0))
	add(CollisionShape3D.new(), {shape = sphere(), position = Vector3(-9, 2, 0)}, body)
	await steps(1)
	var hit := ray(Vector3(0.3, 5, 0), Vector3(0.3, -5, 0))
	check_near(hit.position, Vector3(0.3, 2.4, 0))
	check_near(hit.normal, Vector3(0.6, 0.8, 0))
	check_equal([hit.collider, hit.collider_id, hit.rid], [body, body.get_instance_id(), body.get_rid()])
	check_equal([hit.shape, hit.face_index], [1, -1])
	check_equal(ray(Vector3(0.3, 5, 0), Vector3(0.3, 2.5, 0)), {})


func test_a_ray_sees_what_it_is_asked_to() -> void:
	var area := add_area(box(), Vector3(0, 4, 0))
	var upper := add_static(box(), Vector3(0, 2, 0), {collision_layer = 2})
	var lower := add_static(box(), Vector3.ZERO)
	await steps(1)
	var top := Vector3(0, 9, 0)
	check_equal(ray(top, -top).collider, upper)
	check_equal(ray(top, -top, {collision_mask = 1}).collider, lower)
	check_equal(ray(top, -top, {exclude = [upper.get_rid()] as Array[RID]}).collider, lower)
	check_equal(ray(top, -top, {collide_with_areas = true}).collider, area)
	check_equal(ray(top, -top, {collide_with_bodies = false}), {})


func test_a_ray_from_inside_hits_only_if_asked() -> void:
	var ground := add_floor()
	add_static(box(), Vector3(0, 2, 0))
	await steps(1)
	check_equal(ray(Vector3(0, 2, 0), Vector3.DOWN).collider, ground)
	var hit := ray(Vector3(0, 2, 0), Vector3.DOWN, {hit_from_inside = true})
	check_near(hit.position, Vector3(0, 2, 0))
	check_near(hit.normal, Vector3.ZERO)


func test_a_ray_hits_back_faces_only_where_there_are_any() -> void:
	add_static(grid(2), Vector3.ZERO)
	add_static(grid(2, true), Vector3(0, 1, 0))
	await steps(1)
	var below := Vector3(0.3, -1, 0.2)
	var above := Vector3(0.3, 2, 0.2)
	check_near(ray(below, above).position, Vector3(0.3, 1, 0.2))
	check_near(ray(below, above).normal, Vector3.DOWN)
	check_equal(ray(below, above, {hit_back_faces = false}), {})
	check_near(ray(above, below, {hit_back_faces = false}).position, Vector3(0.3, 1, 0.2))
	# Jolt gives the face only if a project setting asks.
	if is_taut():
		var first: int = 3 * ray(above, below).face_index
		var face := grid(2).get_faces().slice(first, first + 3)
		var crossing: Variant = Geometry3D.segment_intersects_triangle(above, below, face[0], face[1], face[2])
		check(crossing != null, "the ray misses that face")


func test_a_point_finds_the_shapes_that_hold_it() -> void:
	var ball := add_static(sphere(), Vector3.ZERO)
	add_static(box(), Vector3(0.5, 0, 0))
	add_area(box(), Vector3.ZERO)
	await steps(1)
	var query := PhysicsPointQueryParameters3D.new()
	query.position = Vector3(0.2, 0, 0)
	check_equal(space().intersect_point(query).size(), 2)
	check_equal(space().intersect_point(query, 1).size(), 1)
	query.position = Vector3(-0.2, 0, 0)
	check_equal(space().intersect_point(query)[0].collider, ball)
	query.position = Vector3(-0.4, 0.4, 0)
	check_equal(space().intersect_point(query).size(), 0)
	query.collide_with_areas = true
	check_equal(space().intersect_point(query).size(), 1)


func test_a_shape_finds_what_it_overlaps_within_its_margin() -> void:
	var near := add_static(box(), Vector3(0.9, 0, 0))
	add_static(box(), Vector3(-1.2, 0, 0))
	await steps(1)
	var query := about(sphere(), Vector3.ZERO)
	check_equal(space().intersect_shape(query).map(func(hit: Dictionary) -> Node: return hit.collider), [near])
	query.margin = 0.3
	check_equal(space().intersect_shape(query).size(), 2)
	check_equal(space().intersect_shape(query, 1).size(), 1)
	query.margin = 0.0
	query.transform.basis = Basis.from_scale(Vector3.ONE * 2.0)
	query.exclude = [near.get_rid()]
	check_equal(space().intersect_shape(query).size(), 1)


func test_a_cast_stops_between_its_two_fractions() -> void:
	add_static(grid(8), Vector3.ZERO)
	add_static(box(), Vector3(0, 5, 0))
	await steps(1)
	for shape: Shape3D in [sphere(), box()]:
		# It starts inside the box, which is ignored.
		var query := about(shape, Vector3(0, 5, 0), Vector3(0, -10, 0))
		var fractions := space().cast_motion(query)
		check_close(fractions[0], 0.45, 0.005)
		check_close(fractions[1], 0.45, 0.005)
		for index in 2:
			query.transform.origin.y = 5.0 - 10.0 * fractions[index]
			check_equal(space().intersect_shape(query).is_empty(), index == 0)
	check_equal(space().cast_motion(about(sphere(), Vector3(0, 2, 0), Vector3.RIGHT)), PackedFloat32Array([1, 1]))


func test_contact_points_and_rest_info_describe_an_overlap() -> void:
	var ground := add_floor({constant_linear_velocity = Vector3.RIGHT})
	await steps(1)
	var query := about(sphere(), Vector3(1, 0.4, 2))
	var points := space().collide_shape(query)
	check_equal(points.size(), 2)
	check_near(points[0], Vector3(1, -0.1, 2), 1e-3)
	check_near(points[1], Vector3(1, 0, 2), 1e-3)
	var info := space().get_rest_info(query)
	check_near(info.point, Vector3(1, 0, 2), 1e-3)
	check_near(info.normal, Vector3.UP, 1e-3)
	check_near(info.linear_velocity, Vector3.RIGHT)
	check_equal([info.rid, info.collider_id, info.shape], [ground.get_rid(), ground.get_instance_id(), 0])
	query.transform.origin.y = 0.6
	check_equal(space().collide_shape(query).size(), 0)
	check_equal(space().get_rest_info(query), {})


func test_the_casting_nodes_find_the_floor() -> void:
	var ground := add_floor()
	var downwards := {position = Vector3(0, 2, 0), target_position = Vector3(0, -4, 0)}
	var ray_cast: RayCast3D = add(RayCast3D.new(), downwards)
	var shape_cast: ShapeCast3D = add(ShapeCast3D.new(), downwards.merged({shape = CylinderShape3D.new()}))
	var arm := {position = Vector3(0, 2, 0), rotation = Vector3(PI / 2, 0, 0), spring_length = 4.0, margin = 0.0}
	var ray_arm: SpringArm3D = add(SpringArm3D.new(), arm)
	var ball_arm: SpringArm3D = add(SpringArm3D.new(), arm.merged({shape = sphere()}))
	await steps(3)
	check_equal(ray_cast.get_collider(), ground)
	check_equal(shape_cast.get_collision_count(), 1)
	check_near(shape_cast.get_collision_normal(0), Vector3.UP, 0.01)
	check_close(shape_cast.get_closest_collision_safe_fraction(), 0.25, 0.005)
	check_close(ray_arm.get_hit_length(), 2.0, 0.01)
	check_close(ball_arm.get_hit_length(), 1.5, 0.02)
