@tool
extends "../suite.gd"

## In s. Only a failing test waits this long.
const PATIENCE := 20.0


func wait_until(condition: Callable, failure: String) -> void:
	var timer := get_tree().create_timer(PATIENCE)
	while not condition.call() and timer.time_left > 0.0:
		await get_tree().process_frame
	check(condition.call(), failure)


## The tooltips of the buttons beside a node in the scene dock, where the editor shows its warnings.
func dock_text(node: Node) -> String:
	var text := ""
	for editor in EditorInterface.get_base_control().find_children("*", "SceneTreeEditor", true, false):
		var item: TreeItem = editor.find_children("*", "Tree", false, false)[0].get_root()
		while item:
			if item.get_text(0) == node.name:
				for button in item.get_button_count(0):
					text += item.get_button_tooltip_text(0, button)
			item = item.get_next_in_tree()
	return " ".join(text.replace("\n", " ").split(" ", false))


func test_the_demo_has_outlines_and_no_warnings() -> void:
	await frames(3)
	for collider: TautHairCollider in get_parent().find_children("*", "TautHairCollider"):
		check_equal([collider.get_warnings(), collider.get_child_count(true)], [PackedStringArray(), 1])
	for hair: TautHair in get_parent().find_children("*", "TautHair"):
		EditorInterface.inspect_object(hair)
		check_equal(hair.get_warnings(), PackedStringArray())


func test_hair_moves_in_the_editor() -> void:
	var hair: TautHair = add(TautHair.new(), {tfx_path = write("one.tfx", tfx()), "preload" = 0.0, stiffness = 3.0})
	await wait_until(func(): return tip(hair).y < 0.95, "it did not fall")


func test_the_dock_warns_of_a_groom_until_its_file_is_mended() -> void:
	DirAccess.remove_absolute("user://late.tfx")
	var hair: TautHair = add(TautHair.new(), {name = "Late", tfx_path = "user://late.tfx"}, get_parent())
	hair.owner = get_parent()
	EditorInterface.inspect_object(hair)
	await wait_until(func(): return "no such file" in dock_text(hair), "a missing file is not shown")
	write("late.tfx", tfx().slice(0, 200))
	await wait_until(func(): return "cut off" in dock_text(hair), "a broken file is not shown")
	write("late.tfx", tfx(2, 100.0))
	await wait_until(func(): return "centimetres" in dock_text(hair), "the checks are not shown")
	hair.import_scale = 0.01
	await wait_until(func(): return not "centimetres" in dock_text(hair), "the warning stays")
	check_equal(hair.get_guide_strand_count(), 2)
	EditorInterface.inspect_object(null)
	hair.free()


func test_the_editor_finds_a_body_where_it_has_been_dragged() -> void:
	check_equal(PhysicsServer3D.get_class(), "TautPhysicsServer3D")
	var body: CharacterBody3D = add(CharacterBody3D.new())
	add(CollisionShape3D.new(), {shape = BoxShape3D.new()}, body)
	await frames(2)
	body.position = Vector3(7, 1, 0)
	await frames(2)
	var down := PhysicsRayQueryParameters3D.create(Vector3(7, 5, 0), Vector3(7, 0, 0))
	check_near(get_world_3d().direct_space_state.intersect_ray(down).position, Vector3(7, 1.5, 0))
