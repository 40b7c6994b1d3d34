extends Node3D
## What the demo's scenes share.

const Props := preload("props.gd")
const CONCRETE := Color(0.62, 0.62, 0.6)
const WOOD := Color(0.75, 0.55, 0.3)
const LINK_LENGTH := 0.5

## From the focus to the camera.
var view := Vector3(0, 3, 20)
## What the keys do, for the caption.
var keys := ""
## For `--play`: each is some seconds, and the actions that are held for them.
var moves: Array[Array] = []
## The longest that the chain has been, over its length at rest.
var stretch := 1.0

## Each is two bodies, and the pin's place on each.
var _pins: Array[Array] = []


func _init() -> void:
	put(StaticBody3D.new(), Props.box(Vector3(400, 1, 400)), Vector3(0, -0.5, 0), Color(0.45, 0.52, 0.4))


func focus() -> Vector3:
	return Vector3.ZERO


func report() -> String:
	return ""


func put(body: PhysicsBody3D, shape: Shape3D, at: Vector3, colour: Color, basis := Basis()) -> PhysicsBody3D:
	Props.dress(body, shape, colour)
	body.transform = Transform3D(basis, at)
	add_child(body)
	return body


func put_rigid(shape: Shape3D, at: Vector3, colour: Color, mass: float, basis := Basis()) -> RigidBody3D:
	var body: RigidBody3D = put(RigidBody3D.new(), shape, at, colour, basis)
	body.mass = mass
	return body


func join(joint: Joint3D, a: PhysicsBody3D, b: PhysicsBody3D, at: Vector3, basis := Basis()) -> Joint3D:
	joint.transform = Transform3D(basis, at)
	add_child(joint)
	joint.node_a = a.get_path()
	joint.node_b = b.get_path()
	return joint


## A wall that runs along z, of blocks in a running bond. Returns them.
func put_wall(foot: Vector3, size: Vector3, columns: int, rows: int, colour: Color, mass: float) -> Array[RigidBody3D]:
	var blocks: Array[RigidBody3D] = []
	var shape := Props.box(size * Vector3(1, 1, 0.98))
	for row in rows:
		for column in columns:
			var at := foot + size * Vector3(0, row + 0.5, column - 0.5 * (columns - 1) + 0.3 * (row % 2))
			blocks.append(put_rigid(shape, at, colour.darkened(0.08 * (blocks.size() * 7 % 4)), mass))
	return blocks


## Joins two bodies by links of 2 kg.
func put_chain(top: PhysicsBody3D, from: Vector3, bottom: PhysicsBody3D, to: Vector3) -> void:
	var count := roundi(from.distance_to(to) / LINK_LENGTH)
	var stride := (to - from) / count
	var along := Basis(Quaternion(Vector3.DOWN, stride.normalized()))
	var last := top
	for index in count + 1:
		var pin := from + stride * index
		var link := bottom
		if index < count:
			link = put_rigid(Props.capsule(0.06, stride.length()), pin + 0.5 * stride, Props.STEEL, 2.0, along)
		join(PinJoint3D.new(), last, link, pin)
		_pins.append([last, link, last.to_local(pin), link.to_local(pin)])
		last = link


func measure_chain() -> void:
	var gaps := 0.0
	for pin in _pins:
		gaps += pin[0].to_global(pin[2]).distance_to(pin[1].to_global(pin[3]))
	stretch = maxf(stretch, 1.0 + gaps / (LINK_LENGTH * (_pins.size() - 1)))


func chain_report() -> String:
	return "the chain has stretched by %.1f %%" % (100.0 * (stretch - 1.0))
