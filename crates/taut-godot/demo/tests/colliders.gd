extends "suite.gd"
## Limp hair from y = 1 falls on solids whose tops are at TOP.

const TOP := 0.95


func shaped(mesh: Mesh, properties := {}) -> Mesh:
	for property: String in properties:
		mesh.set(property, properties[property])
	return mesh


func add_limp_hair(collider: TautHairCollider) -> TautHair:
	var hair := add_hair({"preload" = 0.0, stiffness = 0.01})
	hair.collision_meshes.append(collider)
	return hair


func check_rests_at(hair: TautHair, height: float, within := 2e-3) -> void:
	run_for(hair, 2.0)
	check(absf(tip(hair).y - height) < within, "the tip is at %s, not at a height of %s" % [tip(hair), height])


func test_hair_rests_on_every_kind_of_mesh() -> void:
	var lying := Vector3(0, 0, PI / 2)
	var from_arrays := ArrayMesh.new()
	from_arrays.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, BoxMesh.new().get_mesh_arrays())
	for properties: Dictionary in [
		{mesh = shaped(BoxMesh.new(), {size = Vector3(3, 1, 2)})},
		{mesh = shaped(CylinderMesh.new(), {height = 1.0, top_radius = 2.0, bottom_radius = 2.0})},
		{mesh = shaped(CapsuleMesh.new(), {radius = 0.25}), rotation = lying, import_scale = 2.0},
		{mesh = shaped(BoxMesh.new(), {size = Vector3(1, 4, 1)}), scale = Vector3(1, 0.25, -1)},
		{mesh = from_arrays, worn = false},
	]:
		properties.position = Vector3(0, TOP - 0.5, 0)
		check_rests_at(add_limp_hair(add(TautHairCollider.new(), properties)), TOP)


func test_hair_keeps_its_margin_from_a_sphere() -> void:
	var centre := Vector3(0.15, TOP - 0.5, 0)
	var hair := add_limp_hair(add(TautHairCollider.new(), {mesh = SphereMesh.new(), position = centre, collision_margin = 1.0}))
	run_for(hair, 2.0)
	check(absf(tip(hair).distance_to(centre) - 0.52) < 2e-3, "the tip is %s away" % tip(hair).distance_to(centre))


func test_a_tfxmesh_follows_its_bones_however_it_was_saved() -> void:
	var text := tfxmesh("head", TOP)
	var windows := PackedByteArray([0xff, 0xfe]) + text.replace("\n", "\r\n").to_utf16_buffer()
	for path: String in [write("box.tfxmesh", text.to_utf8_buffer()), write("my box.TFXMESH", windows)]:
		var skeleton := add_skeleton()
		var hair := add_limp_hair(add(TautHairCollider.new(), {tfxmesh_path = path, hair_skeleton = skeleton}))
		check_rests_at(hair, TOP)
		skeleton.set_bone_pose_position(1, Vector3(0, 0.97, 0))
		check_rests_at(hair, TOP - 0.03)


func test_a_skinned_mesh_and_a_rigid_one_follow_bones() -> void:
	var arrays := BoxMesh.new().get_mesh_arrays()
	arrays[Mesh.ARRAY_VERTEX] = Transform3D(Basis(), Vector3(0, TOP - 0.5, 0)) * arrays[Mesh.ARRAY_VERTEX]
	arrays[Mesh.ARRAY_BONES] = PackedInt32Array()
	arrays[Mesh.ARRAY_WEIGHTS] = PackedFloat32Array()
	for vertex: Vector3 in arrays[Mesh.ARRAY_VERTEX]:
		arrays[Mesh.ARRAY_BONES] += PackedInt32Array([0, 1, 0, 0])
		arrays[Mesh.ARRAY_WEIGHTS] += PackedFloat32Array([0.5, 0.5, 0, 0])
	var skinned := ArrayMesh.new()
	skinned.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
	var skeleton := add_skeleton()
	skeleton.set_bone_pose_position(1, Vector3(0, 0.96, 0))
	check_rests_at(add_limp_hair(add(TautHairCollider.new(), {mesh = skinned, hair_skeleton = skeleton})), TOP - 0.02)
	var rigid := {mesh = BoxMesh.new(), position = Vector3(0, TOP - 0.5, 0), hair_skeleton = skeleton, follow_bone = "head"}
	check_rests_at(add_limp_hair(add(TautHairCollider.new(), rigid)), TOP - 0.04)


func test_a_collider_may_be_edited_switched_off_or_freed() -> void:
	var box := BoxMesh.new()
	var collider: TautHairCollider = add(TautHairCollider.new(), {mesh = box, position = Vector3(0, TOP - 0.5, 0)})
	var hair := add_limp_hair(collider)
	hair.collision_meshes.append(null)
	check_rests_at(hair, TOP)
	box.size.y = 0.9
	await frames(1)
	check_rests_at(hair, TOP - 0.05)
	collider.enabled = false
	check_rests_at(hair, 1.0 - LENGTH * 6 / 7, 0.01)
	collider.enabled = true
	hair.advance(STEP)
	collider.free()
	check_rests_at(hair, 1.0 - LENGTH * 6 / 7, 0.01)


func test_the_outline_traces_the_solid() -> void:
	var collider: TautHairCollider = add(TautHairCollider.new(), {mesh = BoxMesh.new(), import_scale = 2.0})
	await frames(2)
	check_equal(collider.get_child_count(true), 0)
	collider.outline_in_game = true
	await frames(2)
	check_near(collider.get_child(0, true).get_aabb().end, Vector3.ONE)
