extends SceneTree
## godot --headless --fixed-fps 60 --script tests/run.gd [-- SUITE...]
##
## The suite `physics` stands for all those that any physics engine should pass.

const SUITES := ["motion", "skeletons", "colliders", "settings", "bad_input", "corpus"]
const PHYSICS := [
	"physics/bodies", "physics/shapes", "physics/layers", "physics/areas", "physics/joints", "physics/queries",
	"physics/characters", "physics/nodes"
]


func _initialize() -> void:
	await process_frame
	var failures := 0
	var chosen := Array(OS.get_cmdline_user_args())
	if "physics" in chosen:
		chosen.erase("physics")
		chosen = PHYSICS + chosen
	for suite_name: String in chosen if chosen else SUITES:
		var script: GDScript = load("res://tests/%s.gd" % suite_name)
		if not (script and script.can_instantiate()):
			failures += 1
			continue
		var suite: Node = script.new()
		root.add_child(suite)
		failures += await suite.run()
		suite.free()
	print("%d failure(s)" % failures)
	quit(mini(failures, 1))
