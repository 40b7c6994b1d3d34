extends "suite.gd"
## Nothing that a script does may crash taut's server. These tests log errors on purpose, and are not for Jolt.

const SHAPES := [
	"world_boundary", "separation_ray", "sphere", "box", "capsule", "cylinder", "convex_polygon",
	"concave_polygon", "heightmap"
]

var _log := Log.new()
var _random := RandomNumberGenerator.new()
var _rids := {shape = [], body = [], area = [], joint = [], space = []}


## Keeps the errors and warnings. It calls the server too, as any logger may.
class Log:
	extends Logger
	var lines: Array[String] = []

	func _log_error(
		_function: String,
		_file: String,
		_line: int,
		code: String,
		rationale: String,
		_notifies: bool,
		_type: int,
		_traces: Array[ScriptBacktrace]
	) -> void:
		PhysicsServer3D.get_process_info(PhysicsServer3D.INFO_ISLAND_COUNT)
		lines.append(code + rationale)


func _enter_tree() -> void:
	OS.add_logger(_log)


func _exit_tree() -> void:
	OS.remove_logger(_log)


## That one line has been logged since the last check.
func check_logged(words: String) -> void:
	check(_log.lines.size() == 1 and words in _log.lines[0], "`%s` is not the one line of %s" % [words, _log.lines])
	_log.lines.clear()


## Without the node, which would refuse some transforms itself.
func place(body: PhysicsBody3D, where: Transform3D) -> void:
	PhysicsServer3D.body_set_state(body.get_rid(), PhysicsServer3D.BODY_STATE_TRANSFORM, where)


func check_still_works() -> void:
	var body := add_free(sphere(), Vector3(0, 900, 0), {gravity_scale = 1.0})
	await steps(6)
	check_close(body.linear_velocity.y, -0.1 * GRAVITY, 1e-3)


func test_an_error_names_the_node_the_value_and_the_cure() -> void:
	var body := add_free(box(), Vector3.ONE, {name = "Crate"})
	body.apply_central_impulse(Vector3(NAN, 0, 0))
	check_logged("/Crate: body_apply_central_impulse: the impulse is (NaN, 0, 0); give finite numbers")
	place(body, Transform3D(Basis(), Vector3.INF))
	check_logged("the transform is")
	PhysicsServer3D.body_set_param(body.get_rid(), PhysicsServer3D.BODY_PARAM_MASS, 0.0)
	check_logged("mass is 0 kg; give more than zero")
	PhysicsServer3D.body_set_param(body.get_rid(), PhysicsServer3D.BODY_PARAM_FRICTION, [])
	check_logged("friction is of type ARRAY; give a number")
	PhysicsServer3D.body_remove_shape(body.get_rid(), 1)
	check_logged("the shape's index is 1; give one that is at least 0 and under 1")
	await steps(2)
	check_near(body.position, Vector3.ONE)


func test_a_stale_or_foreign_rid_names_nothing() -> void:
	var stale := PhysicsServer3D.body_create()
	PhysicsServer3D.free_rid(stale)
	var heir := PhysicsServer3D.body_create()
	var shape := sphere()
	for rid: RID in [stale, shape.get_rid(), get_world_3d().scenario, RID()]:
		PhysicsServer3D.body_set_mode(rid, PhysicsServer3D.BODY_MODE_STATIC)
		check_logged("names no body")
	check_equal(PhysicsServer3D.body_get_mode(heir), PhysicsServer3D.BODY_MODE_RIGID)
	PhysicsServer3D.free_rid(heir)
	PhysicsServer3D.free_rid(heir)
	check_logged("has not freed")


func test_what_has_no_equivalent_warns_once() -> void:
	for repeat in 2:
		add(SoftBody3D.new(), {total_mass = 3.0})
	check_logged("soft bodies are not simulated")
	check_equal(stage.get_child(0).total_mass, 3.0)
	var body := add_rigid(box(), Vector3.ZERO)
	for repeat in 2:
		add(PinJoint3D.new(), {"node_a": body.get_path(), "params/bias": 0.9})
	check_logged("`bias` of a Pin joint does nothing")


func test_a_scale_of_zero_switches_shapes_off_until_it_grows() -> void:
	var ground := add_floor()
	var down := PhysicsRayQueryParameters3D.create(Vector3.UP, Vector3.DOWN)
	place(ground, ground.transform.scaled_local(Vector3.ZERO))
	check_equal(space().intersect_ray(down), {})
	check_logged("a scale of zero")
	place(ground, ground.transform)
	check_equal(space().intersect_ray(down).collider, ground)


func test_a_callback_may_free_its_body_its_neighbour_and_its_space() -> void:
	var own_space := PhysicsServer3D.space_create()
	PhysicsServer3D.space_set_active(own_space, true)
	var bodies: Array[RID] = [PhysicsServer3D.body_create(), PhysicsServer3D.body_create()]
	var calls: Array[int] = []
	var wreck := func(state: PhysicsDirectBodyState3D, _data: Shape3D) -> void:
		calls.append(1)
		bodies.map(PhysicsServer3D.free_rid)
		PhysicsServer3D.free_rid(own_space)
		check_equal(state.linear_velocity, Vector3.ZERO)
	for body in bodies:
		PhysicsServer3D.body_set_space(body, own_space)
		# The server holds the only reference to this shape, whose destructor calls the server.
		PhysicsServer3D.body_set_force_integration_callback(body, wreck, sphere())
	await steps(3)
	check_equal(calls.size(), 1)
	check_logged("names no body")


func test_a_signal_may_free_query_and_rebuild() -> void:
	var area := add_area(box(Vector3.ONE * 9.0), Vector3.ZERO)
	var bodies: Array[Node] = [add_free(box(), Vector3.LEFT), add_free(box(), Vector3.RIGHT)]
	var found: Array[Dictionary] = []
	var on_entry := func(_body: Node) -> void:
		bodies.pop_back().free()
		area.get_child(0).shape.size *= 0.5
		add_floor({collision_layer = 2})
		found.append(space().intersect_ray(PhysicsRayQueryParameters3D.create(Vector3(0, 5, 7), Vector3(0, -5, 7))))
	area.body_entered.connect(on_entry)
	await steps(4)
	check_equal(found.size(), 1)
	check_near(found[0].position, Vector3(0, 0, 7))
	check_equal(area.get_overlapping_bodies().size(), 1)
	check_equal(_log.lines.size(), 0)


func test_a_logger_may_call_the_server_from_within_a_query() -> void:
	var ground := add_floor().get_rid()
	# Godot logs an error when the query looks this up.
	PhysicsServer3D.body_attach_object_instance_id(ground, -1)
	check_equal(space().intersect_ray(PhysicsRayQueryParameters3D.create(Vector3.UP, Vector3.DOWN)).rid, ground)
	check_logged("slot")


func test_a_script_cannot_free_a_direct_state() -> void:
	var body := add_free(box(), Vector3.ONE)
	state_of(body).free()
	space().free()
	await steps(2)
	check_near(state_of(body).transform.origin, Vector3.ONE)
	check_equal(space().intersect_ray(PhysicsRayQueryParameters3D.create(Vector3.ZERO, Vector3.ONE)).collider, body)


func test_a_callback_of_the_wrong_form_is_an_error() -> void:
	var body := add_free(box(), Vector3.ZERO)
	PhysicsServer3D.body_set_force_integration_callback(body.get_rid(), func() -> void: pass)
	await steps(1)
	check_logged("the force integration callback refused its arguments")


func test_threads_may_build_and_query_while_the_world_steps() -> void:
	var ground := add_floor().get_rid()
	var world := get_world_3d().space
	var state := space()
	var hits := PackedInt32Array([0, 0, 0])
	var work := func(worker: int) -> void:
		for repeat in 300:
			var shape := sphere()
			var body := PhysicsServer3D.body_create()
			PhysicsServer3D.body_add_shape(body, shape.get_rid())
			PhysicsServer3D.body_set_space(body, world)
			var down := PhysicsRayQueryParameters3D.create(Vector3(30, 1, 0), Vector3(30, -1, 0))
			hits[worker] += int(state.intersect_ray(down).get("rid") == ground)
			PhysicsServer3D.free_rid(body)
	var threads: Array[Thread] = [Thread.new(), Thread.new(), Thread.new()]
	for worker in 3:
		threads[worker].start(work.bind(worker))
	while threads.any(func(thread: Thread) -> bool: return thread.is_alive()):
		await steps(1)
	threads.map(func(thread: Thread) -> void: thread.wait_to_finish())
	check_equal(hits, PackedInt32Array([300, 300, 300]))


## `TAUT_FUZZ_SEEDS` runs more than one seed.
func test_random_calls_leave_the_server_working() -> void:
	for each_seed in maxi(1, int(OS.get_environment("TAUT_FUZZ_SEEDS"))):
		_random.seed = each_seed
		await _call_at_random(3000)
		var is_fault := func(line: String) -> bool: return "panic" in line or "must be overridden" in line
		check_equal(_log.lines.filter(is_fault), [])
		_log.lines.clear()
	await check_still_works()


func _call_at_random(count: int) -> void:
	var methods := ClassDB.class_get_method_list("PhysicsServer3D", true)
	methods = methods.filter(func(method: Dictionary) -> bool: return method.name != "set_active")
	for index in count:
		if index % 300 == 0:
			_rids.space.append(PhysicsServer3D.space_create())
			PhysicsServer3D.space_set_active(_rids.space[-1], true)
		if index % 50 == 0:
			_add_valid_objects(_rids.space[-1])
		_call_one(PhysicsServer3D, methods)
		var body_state := PhysicsServer3D.body_get_direct_state(_pick_rid("body"))
		var state: Object = body_state if index % 2 else PhysicsServer3D.space_get_direct_state(_rids.space[-1])
		if state:
			_call_one(state, ClassDB.class_get_method_list(state.get_class().trim_prefix("Taut"), true))
		if index % 10 == 0:
			await steps(1)
	for kind: Array in _rids.values():
		kind.map(PhysicsServer3D.free_rid)
		kind.clear()


## Random calls alone would seldom build anything that collides.
func _add_valid_objects(home: RID) -> void:
	var shape: RID = PhysicsServer3D.call(_pick(SHAPES) + "_shape_create")
	for attempt in 12:
		PhysicsServer3D.shape_set_data(shape, _value(TYPE_NIL))
	_rids.shape.append(shape)
	for kind: String in ["area", "body", "body"]:
		var rid: RID = PhysicsServer3D.call(kind + "_create")
		PhysicsServer3D.call(kind + "_add_shape", rid, _pick_rid("shape"), Transform3D(Basis(), _value(TYPE_VECTOR3)))
		PhysicsServer3D.call(kind + "_set_space", rid, home)
		_rids[kind].append(rid)
	_rids.joint.append(PhysicsServer3D.joint_create())
	var maker: String = "joint_make_" + _pick(["hinge", "slider", "cone_twist", "generic_6dof"])
	PhysicsServer3D.call(maker, _rids.joint[-1], _pick_rid("body"), Transform3D(), _pick_rid("body"), Transform3D())


func _call_one(object: Object, methods: Array[Dictionary]) -> void:
	var method: Dictionary = _pick(methods)
	var arguments := []
	for argument: Dictionary in method.args:
		arguments.append(_value(argument.type, argument.class_name if argument.type == TYPE_OBJECT else argument.name))
	var result: Variant = object.callv(method.name, arguments)
	if method.name.ends_with("_create"):
		_rids[method.name.split("_")[-2]].append(result)


func _pick(values: Array) -> Variant:
	return values[_random.randi() % values.size()]


## Mostly one of the newest of the kind that an argument's name suggests.
func _pick_rid(argument := "") -> RID:
	for kind: String in _rids:
		if kind in argument and _rids[kind] and _random.randf() < 0.9:
			return _pick(_rids[kind].slice(-3))
	return _pick(_pick(_rids.values()) + [RID()])


func _number() -> float:
	if _random.randf() < 0.9:
		return _random.randf_range(-0.5, 3.0)
	return _pick([0.0, 1.0, 1e-30, 1e-6, 1e6, -1e11, 1e11, 1e38, INF, -INF, NAN])


## `hint` is the class of an object, or else the argument's name.
func _value(type: int, hint := "") -> Variant:
	var vector := Vector3(_number(), _number(), _number())
	match type:
		TYPE_BOOL:
			return _random.randf() < 0.5
		TYPE_INT:
			return _pick([0, 0, 0, 1, 1, 2, 3, _random.randi() % 24, -1, 1 << 40])
		TYPE_FLOAT:
			return vector.x
		TYPE_VECTOR3:
			return vector
		TYPE_TRANSFORM3D:
			var bases := [Basis(), Basis.from_scale(vector), Basis(vector, _value(TYPE_VECTOR3), Vector3.BACK)]
			return Transform3D(_pick(bases), _value(TYPE_VECTOR3))
		TYPE_RID:
			return _pick_rid(hint)
		TYPE_CALLABLE:
			return _pick([Callable(), func(..._arguments: Array) -> void: PhysicsServer3D.free_rid(_pick_rid())])
		TYPE_OBJECT:
			return _parameters(hint)
	var points := PackedVector3Array()
	for point: int in _pick([0, 1, 3, 6]):
		points.append(_value(TYPE_VECTOR3))
	var heights := PackedFloat32Array([vector.x, vector.y, vector.z, _number()])
	var data := {radius = vector.x, height = vector.y, length = vector.z, faces = points}
	data.merge({width = 2, depth = 2, heights = heights})
	var plain := [null, true, _value(TYPE_INT), vector.x, vector, _value(TYPE_TRANSFORM3D), Plane(vector, 1.0)]
	return _pick(plain + [points, data])


func _parameters(object_class: String) -> Object:
	if not ClassDB.is_parent_class(object_class, "RefCounted"):
		return null
	var parameters: Object = ClassDB.instantiate(object_class)
	for property: Dictionary in ClassDB.class_get_property_list(object_class, true):
		if property.type in [TYPE_BOOL, TYPE_FLOAT, TYPE_VECTOR3, TYPE_TRANSFORM3D, TYPE_RID]:
			parameters.set(property.name, _value(property.type, property.name))
	return parameters
