extends RefCounted
## Makes the bodies of the demo, the benchmark and the tests, from Godot's own nodes.

const STEEL := Color(0.25, 0.27, 0.3)

## Each bone's parent, its joint's place in the parent, the way to its end, its radius and its mass.
const BONES := {
	hips = ["", Vector3.ZERO, Vector3(0, 0.25, 0), 0.12, 12.0],
	chest = ["hips", Vector3(0, 0.25, 0), Vector3(0, 0.33, 0), 0.14, 18.0],
	head = ["chest", Vector3(0, 0.35, 0), Vector3(0, 0.26, 0), 0.11, 5.0],
	left_arm = ["chest", Vector3(0.17, 0.27, 0), Vector3(0.3, 0, 0), 0.05, 2.5],
	left_forearm = ["left_arm", Vector3(0.3, 0, 0), Vector3(0.32, 0, 0), 0.045, 2.0],
	right_arm = ["chest", Vector3(-0.17, 0.27, 0), Vector3(-0.3, 0, 0), 0.05, 2.5],
	right_forearm = ["right_arm", Vector3(-0.3, 0, 0), Vector3(-0.32, 0, 0), 0.045, 2.0],
	left_thigh = ["hips", Vector3(0.1, 0, 0), Vector3(0, -0.44, 0), 0.075, 8.0],
	left_shin = ["left_thigh", Vector3(0, -0.44, 0), Vector3(0, -0.46, 0), 0.06, 5.0],
	right_thigh = ["hips", Vector3(-0.1, 0, 0), Vector3(0, -0.44, 0), 0.075, 8.0],
	right_shin = ["right_thigh", Vector3(0, -0.44, 0), Vector3(0, -0.46, 0), 0.06, 5.0],
}


static func box(size: Vector3) -> BoxShape3D:
	var shape := BoxShape3D.new()
	shape.size = size
	return shape


static func sphere(radius: float) -> SphereShape3D:
	var shape := SphereShape3D.new()
	shape.radius = radius
	return shape


static func capsule(radius: float, height: float) -> CapsuleShape3D:
	var shape := CapsuleShape3D.new()
	shape.radius = radius
	shape.height = height
	return shape


static func cylinder(radius: float, height: float) -> CylinderShape3D:
	var shape := CylinderShape3D.new()
	shape.radius = radius
	shape.height = height
	return shape


## Gives a body a shape, and a mesh to match unless the colour is clear.
static func dress(body: CollisionObject3D, shape: Shape3D, colour := Color.TRANSPARENT, place := Transform3D()) -> void:
	var collider := CollisionShape3D.new()
	collider.shape = shape
	collider.transform = place
	body.add_child(collider)
	if colour.a > 0.0:
		collider.add_child(drawn(shape, colour))


## A box, a sphere, a capsule or a cylinder.
static func drawn(shape: Shape3D, colour: Color) -> MeshInstance3D:
	var mesh: PrimitiveMesh = ClassDB.instantiate(shape.get_class().replace("Shape3D", "Mesh"))
	if shape is BoxShape3D:
		mesh.size = shape.size
	else:
		mesh.height = 2.0 * shape.radius if shape is SphereShape3D else shape.height
		for property: String in ["radius", "top_radius", "bottom_radius"]:
			mesh.set(property, shape.radius)
		mesh.radial_segments = 20
		mesh.rings = 10
	var material := StandardMaterial3D.new()
	material.albedo_color = colour
	mesh.material = material
	var instance := MeshInstance3D.new()
	instance.mesh = mesh
	return instance


## It faces +z, and its rear wheels drive it.
static func car(colour := Color.FIREBRICK) -> VehicleBody3D:
	var body := VehicleBody3D.new()
	body.mass = 900.0
	dress(body, box(Vector3(1.7, 0.5, 3.8)), colour)
	dress(body, box(Vector3(1.5, 0.45, 1.8)), colour.lightened(0.5), Transform3D(Basis(), Vector3(0, 0.47, -0.3)))
	for corner: Vector2 in [Vector2(-1, 1), Vector2(1, 1), Vector2(-1, -1), Vector2(1, -1)]:
		var wheel := VehicleWheel3D.new()
		wheel.position = Vector3(0.9 * corner.x, -0.15, 1.25 * corner.y)
		wheel.wheel_radius = 0.36
		wheel.wheel_rest_length = 0.25
		wheel.suspension_stiffness = 40.0
		wheel.suspension_max_force = 12000.0
		wheel.use_as_steering = corner.y > 0.0
		wheel.use_as_traction = corner.y < 0.0
		var tyre := drawn(cylinder(0.36, 0.25), STEEL)
		tyre.rotation.z = PI / 2
		wheel.add_child(tyre)
		body.add_child(wheel)
	return body


## A skeleton whose origin is at its hips, and whose first child is its simulator.
static func ragdoll(colour := Color.SANDY_BROWN) -> Skeleton3D:
	var skeleton := Skeleton3D.new()
	var simulator := PhysicalBoneSimulator3D.new()
	skeleton.add_child(simulator)
	for bone_name: String in BONES:
		var parent: String = BONES[bone_name][0]
		var index := skeleton.add_bone(bone_name)
		skeleton.set_bone_parent(index, skeleton.find_bone(parent))
		skeleton.set_bone_rest(index, Transform3D(Basis(), BONES[bone_name][1]))
		simulator.add_child(_bone(bone_name, colour))
	skeleton.reset_bone_poses()
	return skeleton


static func _bone(bone_name: String, colour: Color) -> PhysicalBone3D:
	var span: Vector3 = BONES[bone_name][2]
	var radius: float = BONES[bone_name][3]
	var bone := PhysicalBone3D.new()
	bone.name = bone_name
	bone.set("bone_name", bone_name)
	bone.mass = BONES[bone_name][4]
	bone.angular_damp = 2.0
	bone.body_offset = Transform3D(Basis(), 0.5 * span)
	var along := span.abs().normalized()
	dress(bone, capsule(radius, span.length()), colour, Transform3D(Basis(Quaternion(Vector3.UP, along))))
	if bone_name.ends_with("shin"):
		bone.joint_type = PhysicalBone3D.JOINT_TYPE_HINGE
		bone.joint_offset = Transform3D(Basis(Vector3.UP, PI / 2), -0.5 * span)
		bone.set("joint_constraints/angular_limit_enabled", true)
		bone.set("joint_constraints/angular_limit_upper", 0.0)
		bone.set("joint_constraints/angular_limit_lower", -130.0)
	elif bone_name != "hips":
		bone.joint_type = PhysicalBone3D.JOINT_TYPE_CONE
		bone.joint_offset = Transform3D(Basis(Quaternion(Vector3.RIGHT, along)), -0.5 * span)
		bone.set("joint_constraints/swing_span", 75.0 if bone_name.ends_with("arm") else 40.0)
		bone.set("joint_constraints/twist_span", 25.0)
	return bone
