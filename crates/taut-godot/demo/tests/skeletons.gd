extends "suite.gd"

const HEAD := 1
const TURNED_TIP := Vector3(0.0, 1.0, -LENGTH)


class Turner:
	extends SkeletonModifier3D

	func _process_modification() -> void:
		get_skeleton().set_bone_pose_rotation(HEAD, Quaternion(Vector3.UP, PI / 2))


func add_skinned(skeleton: Skeleton3D, bone := "head") -> TautHair:
	return add_hair({hair_skeleton = skeleton, tfxbone_path = write("one.tfxbone", tfxbone(bone))})


func test_hair_follows_its_bone_by_weights_or_by_name() -> void:
	var skeleton := add_skeleton()
	var hairs := [add_skinned(skeleton), add_hair({hair_skeleton = skeleton, follow_bone = "head"})]
	for hair: TautHair in hairs:
		run_for(hair, 0.1)
	skeleton.set_bone_pose_rotation(HEAD, Quaternion(Vector3.UP, PI / 2))
	for hair: TautHair in hairs:
		run_for(hair, 5.0)
		check_near(tip(hair), TURNED_TIP, 1e-3)
		check(hair.get_aabb().has_point(TURNED_TIP * 0.999), "it is drawn within %s" % hair.get_aabb())
		check_equal(hair.get_warnings(), PackedStringArray())


func test_skinned_hair_takes_the_skeletons_place_and_scale() -> void:
	var skeleton := add_skeleton()
	skeleton.transform = Transform3D(Basis(Vector3.UP, 1.0) * 3.0, Vector3(5, 0, 2))
	skeleton.set_bone_pose_rotation(HEAD, Quaternion(Vector3.UP, PI / 2))
	var hair := add_skinned(skeleton)
	hair.position = Vector3(9, 9, 9)
	run_for(hair, 0.5)
	check_near(tip(hair), skeleton.transform * TURNED_TIP)


func test_roots_are_on_the_bone_in_the_frame_that_it_moves() -> void:
	var skeleton := add_skeleton()
	var hair := add_skinned(skeleton)
	hair.set_process(true)
	await frames(2)
	skeleton.set_bone_pose_position(HEAD, Vector3(0, 1.1, 0))
	await frames(1)
	check_near(hair.get_guide_points()[0], Vector3(0, 1.1, 0))


func test_hair_follows_a_modifier() -> void:
	var skeleton := add_skeleton()
	var hair := add_skinned(skeleton)
	hair.set_process(true)
	await frames(2)
	var turner := add(Turner.new(), {}, skeleton)
	await frames(3)
	check_near(hair.get_guide_points()[1], Vector3(0, 1, -LENGTH / 7))
	turner.active = false
	await frames(3)
	check_near(hair.get_guide_points()[1], Vector3(LENGTH / 7, 1, 0))


func test_names_are_matched_as_godot_imports_them() -> void:
	var skeleton := add_skeleton()
	var hair := add_skinned(skeleton, "rig:head")
	check_warns(hair, "lacks 1 bone(s) that carry weight, such as `rig:head`")
	skeleton.set_bone_name(HEAD, "rig_head")
	check_equal(hair.get_warnings(), PackedStringArray())


func test_a_skeleton_may_be_cleared_or_freed_under_the_hair() -> void:
	var skeleton := add_skeleton()
	var hair := add_skinned(skeleton)
	run_for(hair, 0.1)
	skeleton.clear_bones()
	check_warns(hair, "`head`")
	skeleton.free()
	check_warns(hair, "set hair_skeleton")
	check_equal(hair.hair_skeleton, null)
	check_near(tip(hair), Vector3(LENGTH, 1, 0))
