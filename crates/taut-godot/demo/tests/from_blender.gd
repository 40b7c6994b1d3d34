extends SceneTree
## For the Blender exporter's test. Takes a folder with a character and its hair, and a bone's name. Writes the roots
## before and after that bone is lifted by 0.1 m.


func _initialize() -> void:
	await process_frame
	var folder := OS.get_cmdline_user_args()[0]
	var document := GLTFDocument.new()
	var state := GLTFState.new()
	document.append_from_file(folder.path_join("character.glb"), state)
	var character := document.generate_scene(state)
	root.add_child(character)
	var skeleton: Skeleton3D = character.find_children("*", "Skeleton3D", true, false)[0]
	var hair := TautHair.new()
	hair.tfx_path = folder.path_join("hair.tfx")
	hair.tfxbone_path = folder.path_join("hair.tfxbone")
	hair.hair_skeleton = skeleton
	hair.recipe = "spikes"
	character.add_child(hair)

	var at_rest := _roots(hair)
	var bone := skeleton.find_bone(OS.get_cmdline_user_args()[1])
	var lift := skeleton.global_basis.inverse() * Vector3(0, 0.1, 0)
	skeleton.set_bone_global_pose(bone, skeleton.get_bone_global_pose(bone).translated(lift))
	hair.advance(1.0 / 60.0)
	FileAccess.open(folder.path_join("roots.json"), FileAccess.WRITE).store_string(JSON.stringify([at_rest, _roots(hair)]))
	print(hair.get_warnings())
	quit(hair.get_warnings().size())


func _roots(hair: TautHair) -> Array:
	var points := hair.get_guide_points()
	return range(0, points.size(), 16).map(func(index): return [points[index].x, points[index].y, points[index].z])
