extends "suite.gd"
## The nodes that are built on bodies and queries: vehicles, physical bones, CSG and grid maps.

const Props := preload("res://physics/props.gd")


func test_a_vehicle_stands_drives_steers_and_brakes() -> void:
	add_static(WorldBoundaryShape3D.new(), Vector3.ZERO)
	var car: VehicleBody3D = add(Props.car(), {position = Vector3(0, 1, 0)})
	await steps(120)
	check_near(car.linear_velocity, Vector3.ZERO, 0.2)
	for wheel: VehicleWheel3D in car.find_children("*", "VehicleWheel3D", false, false):
		check(wheel.is_in_contact(), "a wheel is off the ground")
	car.engine_force = 1000.0
	await steps(120)
	# Two driven wheels, less the default damping.
	check_close(car.linear_velocity.z, 2.0 * 1000.0 / car.mass * (1.0 - exp(-0.2)) / 0.1, 0.3)
	check_close(car.position.x, 0.0, 0.05)
	car.steering = 0.3
	await steps(60)
	check(car.rotation.y > 0.3 and car.basis.y.y > 0.98, "it is turned by %s" % car.rotation)
	car.engine_force = 0.0
	car.brake = 30.0
	await steps(180)
	check_near(car.linear_velocity, Vector3.ZERO, 0.2)


func test_physical_bones_follow_the_skeleton_and_then_fall_in_one_piece() -> void:
	add_floor()
	var skeleton: Skeleton3D = add(Props.ragdoll(), {position = Vector3(0, 1.5, 0), rotation = Vector3(0.4, 0, 0.2)})
	var simulator: PhysicalBoneSimulator3D = skeleton.get_child(0)
	var head: PhysicalBone3D = simulator.get_node("head")
	await steps(5)
	var start := head.global_position
	await steps(10)
	check_near(head.global_position, start)
	simulator.physical_bones_start_simulation()
	await steps(240)
	check(head.global_position.y < 0.6, "its head is at %s" % head.global_position)
	for bone: PhysicalBone3D in simulator.get_children():
		check(bone.global_position.y > 0.0, "%s is under the floor" % bone.name)
		check(bone.linear_velocity.length() < 0.3, "%s is still moving" % bone.name)
		var parent := skeleton.get_bone_parent(bone.get_bone_id())
		if parent >= 0:
			var upper: PhysicalBone3D = simulator.get_node(skeleton.get_bone_name(parent))
			var rest := skeleton.get_bone_rest(bone.get_bone_id())
			var socket := upper.global_transform * upper.body_offset.inverse() * rest
			check_near((bone.global_transform * bone.body_offset.inverse()).origin, socket.origin, 0.02)


func test_csg_and_grid_maps_are_solid() -> void:
	add(CSGBox3D.new(), {size = Vector3(4, 2, 4), use_collision = true})
	var library := MeshLibrary.new()
	library.create_item(0)
	library.set_item_mesh(0, BoxMesh.new())
	library.set_item_shapes(0, [box(Vector3.ONE * 2.0), Transform3D()])
	var map: GridMap = add(GridMap.new(), {mesh_library = library})
	map.set_cell_item(Vector3i(5, 0, 0), 0)
	var on_csg := add_rigid(box(), Vector3(0, 2, 0))
	var on_map := add_rigid(box(), Vector3(11, 3, 1))
	await steps(60)
	check_close(on_csg.position.y, 1.5, RESTING)
	check_close(on_map.position.y, 2.5, RESTING)
	map.clear()


func test_the_mouse_picks_only_what_is_pickable() -> void:
	var viewport: SubViewport = add(SubViewport.new(), {physics_object_picking = true, size = Vector2i(64, 64)})
	add(Camera3D.new(), {position = Vector3(0, 0, 9)}, viewport)
	add_static(box(), Vector3(0, 0, 3), {input_ray_pickable = false})
	var picked: Array[String] = []
	add_area(box(), Vector3.ZERO).mouse_entered.connect(func() -> void: picked.append("area"))
	await steps(2)
	viewport.notification(NOTIFICATION_VP_MOUSE_ENTER)
	var motion := InputEventMouseMotion.new()
	motion.position = Vector2(32, 32)
	viewport.push_input(motion)
	await steps(3)
	check_equal(picked, ["area"] as Array[String])
