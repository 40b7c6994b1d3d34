extends "suite.gd"
## Each kind of shape, scaled and edited.


func hull() -> ConvexPolygonShape3D:
	return BoxMesh.new().create_convex_shape()


func terrain(heights: PackedFloat32Array, width: int) -> HeightMapShape3D:
	var shape := HeightMapShape3D.new()
	shape.map_width = width
	@warning_ignore("integer_division")
	shape.map_depth = heights.size() / width
	shape.map_data = heights
	return shape


## The height of the first thing under a place, or -100.
func height_at(x: float, z: float) -> float:
	var query := PhysicsRayQueryParameters3D.create(Vector3(x, 50, z), Vector3(x, -50, z))
	return space().intersect_ray(query).get("position", Vector3.DOWN * 100.0).y


func test_each_solid_rests_on_each_kind_of_ground() -> void:
	var flat := PackedFloat32Array()
	flat.resize(17 * 17)
	var half_heights := {sphere(): 0.5, box(): 0.5, hull(): 0.5, CylinderShape3D.new(): 1.0, CapsuleShape3D.new(): 1.0}
	for ground: Shape3D in [WorldBoundaryShape3D.new(), grid(16), terrain(flat, 17)]:
		var bodies: Array[Node] = [add_static(ground, Vector3.ZERO)]
		for shape: Shape3D in half_heights:
			var at := Vector3(2.3 * bodies.size() - 7, 1.5, 0.2)
			bodies.append(add_rigid(shape, at, {lock_rotation = shape is CapsuleShape3D}))
		await steps(70)
		for body: RigidBody3D in bodies.slice(1):
			check_close(body.position.y, half_heights[body.get_child(0).shape], RESTING)
		for body in bodies:
			body.free()


func test_a_world_boundary_has_a_normal_and_a_distance() -> void:
	var shape := WorldBoundaryShape3D.new()
	shape.plane = Plane(Vector3(0.6, 0.8, 0), 2.0)
	add_static(shape, Vector3(0, 1, 0))
	await steps(1)
	# Jolt takes the distance the other way, unlike `Plane` and the editor's outline.
	check_close(height_at(4, 0), 0.5 if is_taut() else -4.5, 1e-3)


func test_a_height_map_has_rows_along_x_and_holes() -> void:
	var heights := PackedFloat32Array([0, 1, 2, 3, 0, 0, 0, 0, 4, 0, 0, 0, 0, 0, 0, NAN])
	add_static(terrain(heights, 4), Vector3.ZERO)
	add_static(terrain(heights.slice(0, 12), 4), Vector3(20, 0, 0), {scale = Vector3.ONE * 2.0})
	await steps(1)
	check_close(height_at(0.5, -1.25), 1.5, 0.02)
	# The diagonal of this cell ends at its raised corner.
	check_close(height_at(-1.3, 0.7), 2.4, 0.02)
	check_close(height_at(1.4, 1.4), -100.0, 0.0)
	check_close(height_at(21, -1.5), 3.0, 0.03)
	check_close(height_at(17.4, 1.2), 4.8, 0.03)


func test_scale_stretches_shapes() -> void:
	add_static(box(), Vector3.ZERO, {scale = Vector3(4, 2, 1)})
	add_static(sphere(), Vector3(10, 0, 0), {scale = Vector3.ONE * 3.0})
	add_static(hull(), Vector3(20, 0, 0), {scale = Vector3(1, 6, 1)})
	add_static(CylinderShape3D.new(), Vector3(30, 0, 0), {scale = Vector3(2, 0.5, 2)})
	var capsule := add_static(CapsuleShape3D.new(), Vector3(40, 0, 0))
	capsule.get_child(0).scale = Vector3.ONE * 2.0
	add_static(BoxMesh.new().create_trimesh_shape(), Vector3(50, 0, 0), {scale = Vector3(-2, 5, 1)})
	await steps(1)
	var heights := {1.9: 1.0, 2.1: -100.0, 10.0: 1.5, 20.0: 3.0, 30.9: 0.5, 40.0: 2.0, 50.9: 2.5}
	for x: float in heights:
		check_close(height_at(x, 0), heights[x], 2e-3)


func test_a_scaled_rigid_body_keeps_its_size() -> void:
	add_floor()
	var body := add_rigid(box(), Vector3(0, 2, 0), {scale = Vector3.ONE * 3.0})
	await steps(60)
	check_close(body.position.y, 1.5, RESTING)
	check_near(body.scale, Vector3.ONE * 3.0, 1e-3)


func test_edits_to_shapes_show_at_once() -> void:
	var shape := box()
	var body := add_static(shape, Vector3.ZERO)
	var second: CollisionShape3D = add(CollisionShape3D.new(), {shape = sphere(), position = Vector3(3, 0, 0)}, body)
	shape.size.y = 4.0
	await steps(1)
	check_close(height_at(0, 0), 2.0, 1e-3)
	second.position.y = 1.0
	await steps(1)
	check_close(height_at(3, 0), 1.5, 1e-3)
	second.disabled = true
	await steps(1)
	check_close(height_at(3, 0), -100.0, 0.0)
	second.disabled = false
	body.get_child(0).free()
	await steps(1)
	check_close(height_at(0, 0), -100.0, 0.0)
	check_equal(space().intersect_ray(PhysicsRayQueryParameters3D.create(Vector3(3, 5, 0), Vector3(3, 0, 0))).shape, 0)


func test_a_flat_hull_is_solid() -> void:
	var sheet := ConvexPolygonShape3D.new()
	sheet.points = [Vector3(-2, 0, -2), Vector3(2, 0, -2), Vector3(2, 0, 2), Vector3(-2, 0, 2)]
	add_static(sheet, Vector3.ZERO)
	var body := add_rigid(sphere(), Vector3(0, 1, 0))
	await steps(60)
	check_close(body.position.y, 0.5, RESTING)


func test_a_closed_mesh_with_back_faces_holds_what_is_inside() -> void:
	var room := BoxMesh.new().create_trimesh_shape()
	room.backface_collision = true
	add_static(room, Vector3.ZERO, {scale = Vector3.ONE * 6.0})
	var body := add_rigid(sphere(), Vector3.ZERO)
	await steps(70)
	check_near(body.position, Vector3(0, -2.5, 0), RESTING)


func test_a_separation_ray_holds_up_a_rigid_body() -> void:
	add_floor()
	var body := add_rigid(sphere(0.2), Vector3(0, 1.3, 0), {lock_rotation = true})
	add(CollisionShape3D.new(), {shape = SeparationRayShape3D.new(), rotation = Vector3(PI / 2, 0, 0)}, body)
	await steps(60)
	check_close(body.position.y, 1.0, RESTING)


func test_the_server_gives_back_what_it_was_given() -> void:
	var capsule := CapsuleShape3D.new()
	check_equal(PhysicsServer3D.shape_get_type(capsule.get_rid()), PhysicsServer3D.SHAPE_CAPSULE)
	check_equal(PhysicsServer3D.shape_get_data(capsule.get_rid()), {"radius": 0.5, "height": 2.0})
	var body := PhysicsServer3D.body_create()
	var shape := PhysicsServer3D.box_shape_create()
	var place := Transform3D(Basis(), Vector3.UP)
	PhysicsServer3D.shape_set_data(shape, Vector3.ONE)
	PhysicsServer3D.body_add_shape(body, shape)
	PhysicsServer3D.body_add_shape(body, capsule.get_rid(), place)
	check_equal(PhysicsServer3D.body_get_shape_transform(body, 1), place)
	PhysicsServer3D.free_rid(shape)
	check_equal(PhysicsServer3D.body_get_shape_count(body), 1)
	check_equal(PhysicsServer3D.body_get_shape(body, 0), capsule.get_rid())
	PhysicsServer3D.free_rid(body)
