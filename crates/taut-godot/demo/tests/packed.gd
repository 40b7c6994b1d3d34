extends "suite.gd"
## Run once in the project, this writes grooms into it. Run in an exported pack, it reads them from there.

const FOLDER := "res://grooms/"


func test_an_exported_game_finds_its_grooms() -> void:
	if FileAccess.file_exists("res://project.godot"):
		DirAccess.make_dir_absolute(FOLDER)
		var box := tfxmesh("head", 0.5).to_utf8_buffer()
		var files := {"a.TFX": tfx(3), "a.tfxbone": tfxbone("head", 3), "a.tfxmesh": box, "excluded.tfx": tfx()}
		for file: String in files:
			FileAccess.open(FOLDER + file, FileAccess.WRITE).store_buffer(files[file])
	else:
		check(not FileAccess.file_exists(FOLDER + "excluded.tfx"), "the preset's filter was ignored")
	var skeleton := add_skeleton()
	var hair := add_hair({tfx_path = FOLDER + "a.TFX", tfxbone_path = FOLDER + "a.tfxbone", hair_skeleton = skeleton})
	var collider := add(TautHairCollider.new(), {tfxmesh_path = FOLDER + "a.tfxmesh"})
	check_equal(hair.get_warnings() + collider.get_warnings(), PackedStringArray())
	check_equal(hair.get_guide_strand_count(), 3)


func test_an_exported_game_has_the_physics_engine() -> void:
	check_equal(PhysicsServer3D.get_class(), "TautPhysicsServer3D")
