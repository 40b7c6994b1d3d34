extends "suite.gd"


func patched(offset: int, word: int) -> PackedByteArray:
	var bytes := tfx()
	bytes.encode_u32(offset, word)
	return bytes


func test_a_broken_groom_warns_and_a_good_one_clears_it() -> void:
	var hair := add_hair()
	var good := hair.tfx_path
	var cases := {
		"": "set tfx_path or growth",
		"res://absent.tfx": "res://absent.tfx: there is no such file",
		"res://tests": "there is no such file",
		"res://main.gd": "give a .tfx or .hair file",
		write("empty.tfx", PackedByteArray()): "the file ends at byte 0",
		write("cut.tfx", tfx().slice(0, 200)): "cut off",
		write("text.tfx", "no hair here".to_utf8_buffer()): "not a binary .tfx",
		write("lfs.tfx", "version https://git-lfs".to_utf8_buffer()): "git lfs pull",
		write("huge.tfx", patched(4, 0xffffffff)): "4294967295 strands",
		write("bald.tfx", patched(4, 0)): "no strands",
		write("nan.tfx", patched(176, 0x7fc00000)): "NaN",
		write("wrong.hair", tfx()): "HAIR",
	}
	for path: String in cases:
		hair.tfx_path = path
		run_for(hair, 0.05)
		check_warns(hair, cases[path])
		check_equal([hair.get_guide_points().size(), hair.get_child_count(true)], [0, 0])
		hair.tfx_path = good
		check_equal([hair.get_warnings(), hair.get_guide_strand_count()], [PackedStringArray(), 1])


func test_damage_anywhere_in_a_groom_or_its_bones_is_survived() -> void:
	var random := RandomNumberGenerator.new()
	random.seed = 1
	var hair := add_hair({hair_skeleton = add_skeleton(), threads = 1})
	for trial in 60:
		var files := [tfx(2), tfxbone("head", 2)]
		for hit in 3:
			files[trial % 2][random.randi() % files[trial % 2].size()] = random.randi() % 256
		hair.tfx_path = write("damaged.tfx", files[0])
		hair.tfxbone_path = write("damaged.tfxbone", files[1])
		hair.reload()
		run_for(hair, 0.05)
		check(hair.get_guide_strand_count() > 0 or not hair.get_warnings().is_empty(), "trial %d is silent" % trial)


func test_hair_with_bad_bones_warns_and_is_still_shown() -> void:
	var skeleton := add_skeleton()
	for case: Array in [
		[{}, "set tfxbone_path or follow_bone"],
		[{follow_bone = "tail"}, "follow_bone is `tail`"],
		[{tfxbone_path = "user://absent.tfxbone"}, "there is no such file"],
		[{tfxbone_path = write("cut.tfxbone", tfxbone("head").slice(0, 30))}, "cut off"],
		[{tfxbone_path = write("other.tfxbone", tfxbone("head", 3))}, "3 sets of bone weights for 1"],
	]:
		var hair := add_hair(case[0].merged({hair_skeleton = skeleton}))
		check_warns(hair, case[1])
		check_equal(hair.get_guide_strand_count(), 1)


func test_a_bad_value_is_named() -> void:
	var crowded := TautGrowth.new()
	crowded.strands = 2_000_000
	for case: Array in [
		[{damping = 7.0}, "damping is 7.0; give a number from 0 to 1"],
		[{stiffness = NAN}, "stiffness is NaN"],
		[{num_follow_hairs = -1}, "num_follow_hairs is -1"],
		[{wind_magnitude = 1.0, wind_direction = Vector3.ZERO}, "wind_direction is zero"],
		[{model = "jolt"}, "model is `jolt`"],
		[{recipe = "mullet"}, "`mullet` is not a recipe"],
		[{gravity_direction = Vector3.ZERO}, "gravity_direction is"],
		[{style_up = Vector3.ZERO}, "style_up is"],
		[{material = StandardMaterial3D.new()}, "give a ShaderMaterial"],
		[{tfx_path = "", growth = crowded}, "split the groom"],
	]:
		var hair := add_hair(case[0])
		run_for(hair, 0.05)
		check_warns(hair, case[1])


func test_a_broken_collider_warns_and_hair_goes_on() -> void:
	for case: Array in [
		[{}, "set mesh or tfxmesh_path"],
		[{tfxmesh_path = "res://absent.tfxmesh"}, "there is no such file"],
		[{tfxmesh_path = write("cut.tfxmesh", tfxmesh("head", 0).left(200).to_utf8_buffer())}, "cut.tfxmesh:"],
		[{mesh = ArrayMesh.new()}, "no triangles"],
		[{mesh = BoxMesh.new(), num_cells_x = 1}, "num_cells_x is 1"],
		[{mesh = BoxMesh.new(), follow_bone = "head"}, "set hair_skeleton"],
	]:
		var collider: TautHairCollider = add(TautHairCollider.new(), case[0])
		var hair := add_hair()
		hair.collision_meshes.append(collider)
		run_for(hair, 0.05)
		check_warns(collider, case[1])
		check_near(tip(hair), Vector3(LENGTH, 1, 0))


func test_the_hair_checks_name_their_cure_and_collider() -> void:
	var hair := add_hair({tfx_path = write("centimetres.TFX", tfx(1, 100.0))})
	check_warns(hair, "try import_scale = 0.01")
	hair.import_scale = 0.01
	check_equal(hair.get_warnings(), PackedStringArray())
	hair.collision_meshes.append(add(TautHairCollider.new(), {name = "Skull", mesh = SphereMesh.new(), position = Vector3.UP}))
	check_warns(hair, "Skull: 1 strand(s) begin inside")


func test_a_node_may_be_flat_or_outside_the_tree() -> void:
	var hair := add_hair({scale = Vector3(1, 0, 1)})
	run_for(hair, 0.1)
	hair.scale = Vector3.ONE
	stage.remove_child(hair)
	run_for(hair, 0.1)
	stage.add_child(hair)
	run_for(hair, 0.5)
	check_near(tip(hair), Vector3(LENGTH, 1, 0))
