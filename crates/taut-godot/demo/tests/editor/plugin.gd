@tool
extends EditorPlugin
## Runs the tests that need the editor, if it was started with `-- --test`.


func _ready() -> void:
	if not "--test" in OS.get_cmdline_user_args():
		return
	await EditorInterface.get_resource_filesystem().filesystem_changed
	await get_tree().create_timer(0.5).timeout
	EditorInterface.open_scene_from_path("res://main.tscn")
	var suite: Node = preload("in_editor.gd").new()
	EditorInterface.get_edited_scene_root().add_child(suite)
	var failures: int = await suite.run()
	suite.free()
	print("%d failure(s)" % failures)
	get_tree().quit(mini(failures, 1))
