extends "suite.gd"
## AMD's sample grooms, from the folder that TAUT_CORPUS names.

var grooms := OS.get_environment("TAUT_CORPUS").path_join("grooms")


func run() -> int:
	if not OS.get_environment("TAUT_CORPUS"):
		print("skipped AMD's grooms, as TAUT_CORPUS is not set")
		return 0
	return await super()


func test_version_3_grooms_keep_their_style() -> void:
	var counts := {back = 517, front_top = 876, side = 3066, tail = 474, bear = 48113}
	for part: String in counts:
		var hair := add_hair({tfx_path = grooms.path_join("amd-3.1.1/%s.tfx" % part), import_scale = 0.01})
		var styled := tip(hair)
		run_for(hair, 0.1)
		check_equal(hair.get_guide_strand_count(), counts[part])
		check_near(tip(hair), styled)


func test_ratboy_is_skinned_with_his_colliders() -> void:
	var ratboy := grooms.path_join("amd-4.1/Ratboy_")
	# The samples have no skeleton, but their files name its bones.
	var skeleton: Skeleton3D = add(Skeleton3D.new())
	var bones := FileAccess.open(ratboy + "mohawk.tfxbone", FileAccess.READ)
	for bone in bones.get_32():
		bones.get_32()
		skeleton.add_bone(bones.get_buffer(bones.get_32()).get_string_from_utf8().replace(":", "_"))
	var hair := add_hair({tfx_path = ratboy + "mohawk.tfx", tfxbone_path = ratboy + "mohawk.tfxbone", hair_skeleton = skeleton})
	for part: String in ["body", "left_hand", "right_hand"]:
		var collider := add(TautHairCollider.new(), {tfxmesh_path = ratboy + part + ".tfxmesh", hair_skeleton = skeleton})
		check_equal(collider.get_warnings(), PackedStringArray())
		hair.collision_meshes.append(collider)
	check(not "lacks" in "".join(hair.get_warnings()), "bones are missing")
	var styled := hair.get_guide_points()
	check_equal(styled.size(), 2228 * 32)
	for frame in 120:
		for bone in skeleton.get_bone_count():
			skeleton.set_bone_pose_position(bone, Vector3(0.2 * smoothstep(0, 20, frame), 0, 0))
		hair.advance(STEP)
	var moved := hair.get_guide_points()
	for strand in range(0, 2228, 50):
		check_near(moved[32 * strand], styled[32 * strand] + Vector3(0.2, 0, 0))
		check_near(moved[32 * strand + 31], styled[32 * strand + 31] + Vector3(0.2, 0, 0), 0.01)
