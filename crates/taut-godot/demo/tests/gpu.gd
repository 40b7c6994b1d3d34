extends "suite.gd"
## Hair on Godot's rendering device, beside its twin on the CPU. It needs a window, and Forward+ or Mobile.

const HEAD := 1
## In m. The two round differently, and hair that slides on a collider keeps the difference.
const AGREEMENT := 2e-4


func before_each() -> void:
	# A software renderer would take minutes over the frames that nobody looks at.
	RenderingServer.render_loop_enabled = false


func add_twins(properties: Dictionary) -> Array:
	var twins := ["cpu", "gpu"].map(func(backend: String): return add_hair(properties.merged({backend = backend})))
	check_equal(twins.map(func(hair: TautHair): return hair.is_on_gpu()), [false, true])
	return twins


func mane(strands := 150) -> Dictionary:
	var growth := TautGrowth.new()
	growth.sphere = 0.1
	growth.strands = strands
	growth.length = 0.25
	growth.spread = 1.2
	growth.comb = Vector3(0, -20, 0)
	var ball := SphereMesh.new()
	ball.radius = 0.1
	ball.height = 0.2
	var colliders: Array[TautHairCollider] = [add(TautHairCollider.new(), {mesh = ball})]
	return {tfx_path = "", growth = growth, collision_meshes = colliders, stiffness = 3.0}


func shake(twins: Array, count: int, step := STEP) -> void:
	for frame in count:
		for hair: TautHair in twins:
			hair.rotation.y = 0.4 * sin(8.0 * step * (frame + 1))
			hair.advance(step)


func farthest(first: PackedVector3Array, second: PackedVector3Array) -> float:
	var most := 0.0 if first.size() == second.size() and first.size() > 0 else INF
	for index in mini(first.size(), second.size()):
		var apart := first[index].distance_to(second[index])
		most = maxf(most, apart) if is_finite(apart) else INF
	return most


func check_agree(twins: Array) -> void:
	var apart := farthest(twins[0].get_guide_points(), twins[1].get_guide_points())
	print("agreement in %s: %.4f mm" % [_test, 1000.0 * apart])
	check(apart < AGREEMENT, "the back ends are %s m apart" % apart)
	check(twins[1].is_on_gpu(), "it left the GPU: %s" % twins[1].get_warnings())


func strands_texture(hair: TautHair) -> Texture2D:
	return hair.get_child(0, true).material_override.get_shader_parameter("strands")


## The textures that the shader reads must match, and the box that culls the GPU's must hold what is drawn.
func check_drawn_alike(twins: Array) -> void:
	check(strands_texture(twins[1]) is Texture2DRD, "the GPU's hair is drawn from an uploaded texture")
	var wanted := strands_texture(twins[0]).get_image().get_data().to_float32_array()
	var found := strands_texture(twins[1]).get_image().get_data().to_float32_array()
	check_equal(found.size(), wanted.size())
	var wrong := 0
	for index in wanted.size():
		wrong += int(not absf(found[index] - wanted[index]) < AGREEMENT)
	check_equal(wrong, 0)
	check_near(twins[1].get_aabb().end, twins[0].get_aabb().end, AGREEMENT)
	check(twins[1].get_child(0, true).custom_aabb.encloses(twins[0].get_aabb()), "the hair could be culled in view")


func picture() -> Image:
	# Nodes tell the renderer of their moves at the end of a frame.
	await frames(1)
	RenderingServer.force_draw()
	return get_viewport().get_texture().get_image()


func share_that_differs(first: Image, second: Image) -> float:
	var count := 0
	for y in first.get_height():
		for x in first.get_width():
			count += int(absf(first.get_pixel(x, y).r - second.get_pixel(x, y).r) > 0.05)
	return float(count) / (first.get_width() * first.get_height())


func test_both_models_move_and_collide_as_on_the_cpu() -> void:
	for model: String in ["rod", "tressfx"]:
		var twins := add_twins(mane().merged({model = model, wind_magnitude = 3.0}))
		shake(twins, 30)
		check_agree(twins)
		var swung: PackedVector3Array = twins[1].get_guide_points()
		twins[1].reset_positions()
		check(farthest(swung, twins[1].get_guide_points()) > 0.005, "%s kept its style" % model)


func test_hair_presses_on_hair_as_on_the_cpu() -> void:
	var twins := add_twins(mane().merged({volume = 1.0, hair_friction = 0.2}))
	shake(twins, 15)
	check_agree(twins)


func test_skinned_hair_lies_on_a_mesh_that_bends_as_on_the_cpu() -> void:
	var skeleton := add_skeleton()
	skeleton.transform = Transform3D(Basis(Vector3.UP, 1.0) * 1.5, Vector3(0.3, 0, 0.2))
	var arrays := BoxMesh.new().get_mesh_arrays()
	arrays[Mesh.ARRAY_VERTEX] = Transform3D(Basis(), Vector3(0, 0.45, 0)) * arrays[Mesh.ARRAY_VERTEX]
	arrays[Mesh.ARRAY_BONES] = PackedInt32Array()
	arrays[Mesh.ARRAY_WEIGHTS] = PackedFloat32Array()
	for vertex: Vector3 in arrays[Mesh.ARRAY_VERTEX]:
		arrays[Mesh.ARRAY_BONES] += PackedInt32Array([int(vertex.x > 0.0), 0, 0, 0])
		arrays[Mesh.ARRAY_WEIGHTS] += PackedFloat32Array([1, 0, 0, 0])
	var mesh := ArrayMesh.new()
	mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
	var body: Array[TautHairCollider] = [add(TautHairCollider.new(), {mesh = mesh, hair_skeleton = skeleton, num_cells_x = 12})]
	var twins := add_twins({
		tfx_path = write("few.tfx", tfx(8)), tfxbone_path = write("few.tfxbone", tfxbone("head", 8)),
		hair_skeleton = skeleton, collision_meshes = body, "preload" = 0.0, stiffness = 0.1, num_follow_hairs = 2,
	})
	# Half a second. A later landing magnifies any small difference tenfold or more, between two CPU runs too.
	for frame in 30:
		skeleton.set_bone_pose_rotation(HEAD, Quaternion(Vector3(0, 1, 0.2).normalized(), 0.005 * frame))
		twins.map(func(hair: TautHair): hair.advance(STEP))
	check_agree(twins)
	check_drawn_alike(twins)
	var height := tip(twins[1]).y / 1.5
	check(height > 0.93 and height < 0.98, "the tip is at a height of %s, and not on the mesh" % height)


func test_frames_between_steps_are_drawn_as_on_the_cpu() -> void:
	var twins := add_twins(mane().merged({num_follow_hairs = 3, tip_separation = 1.0, scale = Vector3(1, 1.2, -1)}))
	shake(twins, 31, 1.0 / 144.0)
	check_drawn_alike(twins)


func test_the_pictures_match() -> void:
	add(Camera3D.new(), {position = Vector3(0, 0, 0.6), current = true})
	add(DirectionalLight3D.new())
	var twins := add_twins(mane().merged({num_follow_hairs = 3, draw_radius = 0.002}))
	shake(twins, 12)
	var pictures := []
	for shown in 3:
		for index in 2:
			twins[index].visible = index == shown
		pictures.append(await picture())
	var covered := share_that_differs(pictures[1], pictures[2])
	var differing := share_that_differs(pictures[0], pictures[1])
	check(covered > 0.03 and differing < 0.01 * covered, "hair covers %s, and %s differs" % [covered, differing])


func test_hair_changes_back_end_and_settings_in_mid_swing() -> void:
	var twins := add_twins(mane())
	for backend: String in ["cpu", "gpu"]:
		shake(twins, 6)
		twins[1].backend = backend
		check_equal(twins[1].is_on_gpu(), backend == "gpu")
		check_equal(strands_texture(twins[1]) is Texture2DRD, backend == "gpu")
	for change: Array in [["stiffness", 6.0], ["model", "tressfx"]]:
		twins.map(func(hair: TautHair): hair.set(change[0], change[1]))
		shake(twins, 6)
		check_agree(twins)


func test_hair_sleeps_thins_and_outlasts_frames_that_are_not_drawn() -> void:
	add(Camera3D.new(), {position = Vector3(0, 1, 6), current = true})
	var hair := add_hair({backend = "gpu", tfx_path = write("many.tfx", tfx(16)), lod_enabled = true})
	run_for(hair, 0.1)
	check_equal([hair.get_awake_guide_count(), hair.get_strand_count()], [8, 8])
	run_for(hair, 3.0)
	hair.advance(NAN)
	check_equal([hair.get_awake_guide_count(), hair.is_on_gpu()], [0, true])


func test_a_collider_too_large_for_the_device_moves_the_hair_to_the_cpu() -> void:
	var twins := add_twins({"preload" = 0.0})
	shake(twins, 6)
	var vast := {tfxmesh_path = write("box.tfxmesh", tfxmesh("head", 0.5).to_utf8_buffer()), num_cells_x = 512}
	twins[1].collision_meshes.append(add(TautHairCollider.new(), vast.merged({hair_skeleton = add_skeleton()})))
	run_for(twins[1], 0.05)
	check_warns(twins[1], "lower num_cells_x")
	check(not twins[1].is_on_gpu() and strands_texture(twins[1]) is ImageTexture, "it stayed on the GPU")
	check(tip(twins[1]).y < 0.999, "it lost its motion")
