extends SceneTree
## Times whole frames of one scene, and prints the milliseconds of CPU and of wall time that each took. `benchmark.sh`
## runs it on both engines.
##
## godot --headless --fixed-fps 60 --script physics/benchmark.gd -- bodies|characters

const Props := preload("props.gd")
const FRAMES := 600
const BODIES := 5000
const CHARACTERS := 200

var _random := RandomNumberGenerator.new()
var _characters: Array[CharacterBody3D] = []


func _initialize() -> void:
	_random.seed = 1
	await physics_frame
	if "characters" in OS.get_cmdline_user_args():
		_build_characters()
	else:
		_build_bodies()
	await physics_frame
	var cpu := _cpu_milliseconds()
	var wall := Time.get_ticks_usec()
	for frame in FRAMES:
		_walk(frame)
		await physics_frame
	print("times %.3f %.3f" % [(_cpu_milliseconds() - cpu) / FRAMES, 1e-3 * (Time.get_ticks_usec() - wall) / FRAMES])
	_print_outcome()
	quit()


## Shows that both engines did the same job.
func _print_outcome() -> void:
	var heights := []
	for body in root.get_children():
		if not body is StaticBody3D:
			heights.append(body.position.y)
	heights.sort()
	var asleep := root.get_children().filter(func(body: Node) -> bool: return body.get("sleeping") == true).size()
	var figures := [heights[0], heights[-1], heights[heights.size() >> 1], asleep]
	print("outcome: heights from %.2f to %.2f m, with a median of %.2f; %d asleep" % figures)


## Of all threads. Only Linux tells it, in hundredths of a second.
func _cpu_milliseconds() -> float:
	var file := FileAccess.open("/proc/self/stat", FileAccess.READ)
	if not file:
		return NAN
	var fields := file.get_line().rsplit(") ", true, 1)[1].split(" ")
	return 10.0 * (int(fields[11]) + int(fields[12]))


func _put(body: PhysicsBody3D, shape: Shape3D, at: Vector3, basis := Basis()) -> PhysicsBody3D:
	Props.dress(body, shape)
	body.transform = Transform3D(basis, at)
	root.add_child(body)
	return body


func _any_vector() -> Vector3:
	return Vector3(_random.randfn(), _random.randfn(), _random.randfn())


func _put_walls(width: float) -> void:
	for side in 4:
		var basis := Basis(Vector3.UP, side * PI / 2)
		_put(StaticBody3D.new(), Props.box(Vector3(width + 2, 60, 1)), basis * Vector3(0, 20, 0.5 * width + 0.5), basis)


## Boxes, balls, capsules, cylinders and rocks fall into a bin, and settle in a pile.
func _build_bodies() -> void:
	_put(StaticBody3D.new(), Props.box(Vector3(40, 1, 40)), Vector3(0, -0.5, 0))
	_put_walls(34)
	var rock := ConvexPolygonShape3D.new()
	rock.points = range(16).map(func(_index: int) -> Vector3: return 0.55 * _any_vector().normalized())
	var shapes: Array[Shape3D] = [
		Props.box(Vector3(0.9, 0.6, 0.7)), Props.sphere(0.45), Props.capsule(0.3, 1.2), Props.cylinder(0.4, 0.8), rock
	]
	for index in BODIES:
		@warning_ignore("integer_division")
		var cell := Vector3(index % 25 - 12, 1 + index / 625, index / 25 % 25 - 12)
		var shape := shapes[_random.randi() % shapes.size()]
		_put(RigidBody3D.new(), shape, 1.3 * cell, Basis.from_euler(_any_vector()))


## Capsules wander over hills of 20,000 triangles, among 300 boulders and each other.
func _build_characters() -> void:
	var plane := PlaneMesh.new()
	plane.size = Vector2(100, 100)
	plane.subdivide_width = 99
	plane.subdivide_depth = 99
	var faces := plane.get_faces()
	for index in faces.size():
		faces[index].y = 1.5 * sin(0.25 * faces[index].x) * cos(0.2 * faces[index].z)
	var hills := ConcavePolygonShape3D.new()
	hills.set_faces(faces)
	_put(StaticBody3D.new(), hills, Vector3.ZERO)
	_put_walls(98)
	for index in 300:
		var at := Vector3(_random.randf_range(-48, 48), 0, _random.randf_range(-48, 48))
		_put(StaticBody3D.new(), Props.box(Vector3(2, 3, 2)), at, Basis.from_euler(_any_vector()))
	for index in CHARACTERS:
		@warning_ignore("integer_division")
		var at := Vector3(4 * (index % 20) - 38, 3.5, 8 * (index / 20) - 36)
		_characters.append(_put(CharacterBody3D.new(), Props.capsule(0.4, 1.8), at))


func _walk(frame: int) -> void:
	for index in _characters.size():
		var character := _characters[index]
		var heading := index + 0.005 * frame
		var fall := character.velocity.y - (0.0 if character.is_on_floor() else 9.8 / 60.0)
		character.velocity = Vector3(4.0 * cos(heading), fall, 4.0 * sin(heading))
		character.move_and_slide()
