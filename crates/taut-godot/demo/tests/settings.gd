extends "suite.gd"


func shown(hair: TautHair) -> Array:
	var listed := hair.get_property_list().filter(func(property): return property.usage & PROPERTY_USAGE_EDITOR)
	return listed.map(func(property): return property.name)


func test_the_inspector_has_tressfxs_names_and_defaults() -> void:
	var hair := add_hair({model = "tressfx"})
	var defaults := {
		damping = 0.068, gravity = 0.09, global_stiffness = 0.408, global_range = 0.308, vsp_coeff = 0.758,
		vsp_accel_threshold = 1.208, local_stiffness = 0.908, local_iterations = 2, wind_magnitude = 0.0,
		wind_direction = Vector3.RIGHT, length_iterations = 2, clamp_position_delta = 20.0, collision_meshes = [],
		collision_skip_root_vertices = 2, num_follow_hairs = 0, follow_radius = 0.012, tip_separation = 0.0,
		import_scale = 1.0, lod_enabled = false, lod_start_distance = 1.0, lod_end_distance = 5.0, lod_percent = 0.5,
		lod_width_multiplier = 2.0, simulation_distance = 0.0, simulate_offscreen = false, tfxbone_path = "",
		hair_skeleton = null, material = null, cast_hair_shadows = false,
	}
	for key: String in defaults:
		check(key in shown(hair), key + " is not shown")
		check_equal(hair.get(key), defaults[key])
	check(not "stiffness" in shown(hair), "a rod's setting is shown")


func test_a_recipe_changes_only_what_the_user_has_not() -> void:
	var hair := add_hair({damping = 0.5, stiffness = 7.0})
	hair.stiffness = hair.property_get_revert("stiffness")
	hair.recipe = "fur"
	check_equal([hair.damping, hair.stiffness, hair.property_get_revert("damping")], [0.5, 20.0, 0.2])


func test_a_saved_scene_and_a_duplicate_keep_every_value() -> void:
	var skeleton := add_skeleton()
	var collider := add(TautHairCollider.new(), {mesh = SphereMesh.new()})
	# 9.81 is the class's default, and not this model's.
	var values := {model = "tressfx", recipe = "ponytail", gravity = 9.81, num_follow_hairs = 0, follow_bone = "head"}
	var hair := add_hair(values.merged({name = "Hair", hair_skeleton = skeleton}))
	hair.collision_meshes.append(collider)
	hair.advance(STEP)
	for child in stage.get_children():
		child.owner = stage
	var packed := PackedScene.new()
	packed.pack(stage)
	ResourceSaver.save(packed, "user://saved.tscn")
	for copy: Node in [stage.duplicate(), load("user://saved.tscn").instantiate()]:
		var copied: TautHair = add(copy).get_node("Hair")
		for key: String in values:
			check_equal(copied.get(key), values[key])
		check_equal([copied.hair_skeleton, copied.collision_meshes[0]], [copy.get_child(0), copy.get_child(1)])
		check_equal([copied.get_guide_strand_count(), copied.get_child_count(true)], [1, 1])


func test_nodes_share_a_material_and_keep_their_own_strands() -> void:
	var material := ShaderMaterial.new()
	var hairs := [add_hair({material = material}), add_hair({material = material})]
	hairs[0].advance(STEP)
	check_equal(material.shader, load("res://addons/taut/hair.gdshader"))
	material.set_shader_parameter("root_shadow", 0.125)
	var textures := []
	for hair: TautHair in hairs:
		hair.advance(STEP)
		var used: ShaderMaterial = hair.get_child(0, true).material_override
		check_equal(used.get_shader_parameter("root_shadow"), 0.125)
		textures.append(used.get_shader_parameter("strands"))
	check(textures[0] != textures[1], "they share a texture")
	check_equal(material.get_shader_parameter("strands"), null)


func test_a_scene_may_be_loaded_and_instantiated_on_another_thread() -> void:
	var thread := Thread.new()
	thread.start(func() -> Node: return load("res://wearers/mohawk.tscn").instantiate())
	var hair: TautHair = add(thread.wait_to_finish()).get_node("Crest")
	check_equal([hair.get_guide_strand_count(), hair.stiffness, hair.get_warnings()], [450, 40.0, PackedStringArray()])


func test_hair_is_on_the_cpu_where_there_is_no_rendering_device() -> void:
	var hair := add_hair({backend = "gpu", "preload" = 0.0})
	run_for(hair, 0.2)
	check_equal([hair.is_on_gpu(), hair.get_warnings()], [false, PackedStringArray()])
	check(tip(hair).y < 0.99, "it did not fall")
	hair.backend = "cuda"
	check_warns(hair, "backend is `cuda`; use auto, cpu or gpu")
