extends "res://tests/suite.gd"
## Makes bodies and shapes for the physics tests, which run unchanged on taut and on Jolt.

const GRAVITY := 9.8
## Jolt lets resting bodies sink by 2 cm.
const RESTING := 0.025
## Properties of a rigid body that only what a test does will move.
const FREE := {
	gravity_scale = 0.0,
	linear_damp_mode = RigidBody3D.DAMP_MODE_REPLACE,
	angular_damp_mode = RigidBody3D.DAMP_MODE_REPLACE,
	can_sleep = false,
}


## A rigid body that hands its state to a callable.
class Integrated:
	extends RigidBody3D
	var integrate: Callable

	func _integrate_forces(state: PhysicsDirectBodyState3D) -> void:
		integrate.call(state)


## Starts each test within a physics frame, where a space may be queried.
func before_each() -> void:
	await steps(1)


func is_taut() -> bool:
	return PhysicsServer3D.get_class() == "TautPhysicsServer3D"


func steps(count: int) -> void:
	for step in count:
		await get_tree().physics_frame


func space() -> PhysicsDirectSpaceState3D:
	return get_world_3d().direct_space_state


func state_of(body: PhysicsBody3D) -> PhysicsDirectBodyState3D:
	return PhysicsServer3D.body_get_direct_state(body.get_rid())


func check_close(found: float, wanted: float, within: float) -> void:
	check(absf(found - wanted) <= within, "%s is not within %s of %s" % [found, within, wanted])


## Adds a body or an area with one shape.
func add_shaped(object: CollisionObject3D, shape: Shape3D, at: Vector3, properties := {}) -> CollisionObject3D:
	add(CollisionShape3D.new(), {shape = shape}, object)
	return add(object, properties.merged({position = at}))


func add_rigid(shape: Shape3D, at: Vector3, properties := {}) -> RigidBody3D:
	return add_shaped(RigidBody3D.new(), shape, at, properties)


func add_free(shape: Shape3D, at: Vector3, properties := {}) -> RigidBody3D:
	return add_rigid(shape, at, properties.merged(FREE))


func add_static(shape: Shape3D, at: Vector3, properties := {}) -> StaticBody3D:
	return add_shaped(StaticBody3D.new(), shape, at, properties)


func add_area(shape: Shape3D, at: Vector3, properties := {}) -> Area3D:
	return add_shaped(Area3D.new(), shape, at, properties)


## Its top is at y = 0.
func add_floor(properties := {}) -> StaticBody3D:
	return add_static(box(Vector3(100, 1, 100)), Vector3(0, -0.5, 0), properties)


static func box(size := Vector3.ONE) -> BoxShape3D:
	var shape := BoxShape3D.new()
	shape.size = size
	return shape


static func sphere(radius := 0.5) -> SphereShape3D:
	var shape := SphereShape3D.new()
	shape.radius = radius
	return shape


## A level square of triangles that face up, with cells of 1 m.
static func grid(cells: int, backface_collision := false) -> ConcavePolygonShape3D:
	var plane := PlaneMesh.new()
	plane.size = Vector2(cells, cells)
	plane.subdivide_width = cells - 1
	plane.subdivide_depth = cells - 1
	var shape := plane.create_trimesh_shape()
	shape.backface_collision = backface_collision
	return shape


static func surface(properties: Dictionary) -> PhysicsMaterial:
	var material := PhysicsMaterial.new()
	for property: String in properties:
		material.set(property, properties[property])
	return material
