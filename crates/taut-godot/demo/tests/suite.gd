@tool
extends Node3D
## Runs a subclass's test_ methods, each on a fresh stage, and gives them small grooms to work with.

const STEP := 1.0 / 60.0
const POINTS := 8
const LENGTH := 0.21

var stage: Node3D
var _test := ""
var _checks := 0
var _failures := 0


## Returns the number of failures.
func run() -> int:
	for method: Dictionary in get_script().get_script_method_list():
		if method.name.begins_with("test_"):
			_test = method.name
			_checks = 0
			stage = Node3D.new()
			add_child(stage)
			await before_each()
			await call(_test)
			check(_checks > 0, "it checked nothing")
			print("ran ", _test)
			stage.free()
	return _failures


func before_each() -> void:
	pass


func check(holds: bool, failure: String) -> void:
	_checks += 1
	if not holds:
		_failures += 1
		var callers := get_stack().filter(func(frame: Dictionary) -> bool: return frame.function == _test)
		printerr("FAILED %s%s: %s" % [_test, ", line %d" % callers[0].line if callers else "", failure])


func check_equal(found: Variant, wanted: Variant) -> void:
	check(found == wanted, "%s is not %s" % [found, wanted])


func check_near(found: Vector3, wanted: Vector3, within := 1e-4) -> void:
	check(found.distance_to(wanted) <= within, "%s is not within %s of %s" % [found, within, wanted])


func check_warns(node: Node3D, words: String) -> void:
	var warnings := "\n".join(node.get_warnings())
	check(words in warnings, "`%s` is not among the warnings: %s" % [words, warnings])


func add(node: Node, properties := {}, parent: Node = stage) -> Node:
	for property: String in properties:
		node.set(property, properties[property])
	parent.add_child(node, true)
	return node


## One level strand from (0, 1, 0) along x, unless told otherwise. It moves only in `run_for`.
func add_hair(properties := {}) -> TautHair:
	var hair: TautHair = add(TautHair.new(), properties.merged({tfx_path = write("one.tfx", tfx()), stiffness = 12.0}))
	hair.set_process(false)
	return hair


## The bones "root", at the origin, and "head", at (0, 1, 0).
func add_skeleton() -> Skeleton3D:
	var skeleton := Skeleton3D.new()
	skeleton.add_bone("root")
	skeleton.add_bone("head")
	skeleton.set_bone_parent(1, 0)
	skeleton.set_bone_rest(1, Transform3D(Basis(), Vector3.UP))
	skeleton.reset_bone_poses()
	return add(skeleton)


func run_for(hair: TautHair, seconds: float, step := STEP) -> void:
	for frame in roundi(seconds / step):
		hair.advance(step)


func frames(count: int) -> void:
	for frame in count:
		await get_tree().process_frame


func tip(hair: TautHair) -> Vector3:
	return hair.get_guide_points()[-1]


static func write(file: String, bytes: PackedByteArray) -> String:
	var path := "user://" + file
	FileAccess.open(path, FileAccess.WRITE).store_buffer(bytes)
	return path


## Level strands along x, side by side along z.
static func tfx(strands := 1, scale := 1.0) -> PackedByteArray:
	var bytes := PackedFloat32Array([4.0]).to_byte_array() + PackedInt32Array([strands, POINTS, 160]).to_byte_array()
	bytes.resize(160)
	for strand in strands:
		for point in POINTS:
			var place := Vector3(LENGTH * point / (POINTS - 1), 1.0, 0.01 * strand) * scale
			bytes += PackedFloat32Array([place.x, place.y, place.z, float(point >= 2)]).to_byte_array()
	return bytes


## Binds each strand wholly to one bone.
static func tfxbone(bone: String, strands := 1) -> PackedByteArray:
	var text := bone.to_utf8_buffer() + PackedByteArray([0])
	var bytes := PackedInt32Array([1, 0, text.size()]).to_byte_array() + text + PackedInt32Array([strands]).to_byte_array()
	for strand in strands:
		bytes += PackedInt32Array([strand, 0]).to_byte_array() + PackedFloat32Array([1.0]).to_byte_array()
		bytes += PackedInt32Array([-1, 0, -1, 0, -1, 0]).to_byte_array()
	return bytes


## A box whose top is at this height, bound wholly to one bone.
static func tfxmesh(bone: String, top: float) -> String:
	var lines := ["# a box", "numOfBones 1", "0 " + bone, "numOfVertices 36"]
	var corners := BoxMesh.new().get_faces()
	for index in corners.size():
		var corner := corners[index] + Vector3(0.0, top - 0.5, 0.0)
		lines.append("%d %f %f %f 0 1 0 0 0 0 0 1 0 0 0" % [index, corner.x, corner.y, corner.z])
	lines.append("numOfTriangles 12")
	for index in 12:
		lines.append("%d %d %d %d" % [index, 3 * index, 3 * index + 2, 3 * index + 1])
	return "\n".join(lines)
