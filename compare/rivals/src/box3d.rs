//! Box3D, through its C interface.
//!
//! Every `unsafe` block here rests on the same facts: ids come from the world that `Box3d` owns and are not used
//! after removal, definitions outlive the calls that read them, and hulls and meshes outlive the world.
#![allow(unsafe_code)]

use std::f64::consts::PI;
use std::ptr::null_mut;

use boxddd_sys::ffi::*;
use glam::{DQuat, DVec3, Quat, Vec3};
use harness::scene::{Body, Collider, DENSITY, Joint, JointKind, Motion, Pose, Ray, Scene, Shape, Sleep, Velocity};
use harness::{Contact, Engine, Hit, Result, Settings};

/// What Box3D's manual recommends; its step function has no default.
const DEFAULT_SUBSTEPS: u32 = 4;
/// The contacts' frequency under `exact_contacts`, in Hz; the default is 30.
const STIFF_CONTACT_FREQUENCY: f32 = 240.0;
/// The joints' frequency under `stiff_joints`, in Hz. Box3D lowers it to a quarter of the substep rate.
const STIFF_JOINT_FREQUENCY: f32 = 1e6;
/// In m/s. Box3D squares it, so it has to stay far under the largest f32.
const NO_SPEED_LIMIT: f32 = 1e9;

pub struct Box3d {
    world: b3WorldId,
    shapes: Vec<Geometry>,
    settings: Settings,
    substeps: u32,
    last_dt: f64,
    ray_filter: b3QueryFilter,
}

/// The bindings' id cannot be compared.
#[derive(Clone, Copy)]
pub struct BodyId(b3BodyId);

impl PartialEq for BodyId {
    fn eq(&self, other: &Self) -> bool {
        (self.0.index1, self.0.generation) == (other.0.index1, other.0.generation)
    }
}

impl Engine for Box3d {
    type BodyId = BodyId;

    fn new(scene: &Scene, settings: &Settings) -> Result<Self> {
        let shapes = scene.shapes.iter().map(Geometry::new).collect::<Result<_>>()?;
        let mut def = unsafe { b3DefaultWorldDef() };
        def.gravity = vector(scene.gravity);
        def.enableSleep = scene.allows_sleep();
        def.workerCount = settings.threads as u32;
        if settings.exact_contacts {
            def.contactHertz = STIFF_CONTACT_FREQUENCY;
        }
        if settings.ideal {
            def.maximumLinearSpeed = NO_SPEED_LIMIT;
        }
        Ok(Self {
            world: unsafe { b3CreateWorld(&def) },
            shapes,
            settings: *settings,
            substeps: settings.substeps.unwrap_or(DEFAULT_SUBSTEPS),
            last_dt: scene.dt,
            ray_filter: unsafe { b3DefaultQueryFilter() },
        })
    }

    fn add_body(&mut self, _index: usize, body: &Body) -> Result<BodyId> {
        let mut def = unsafe { b3DefaultBodyDef() };
        def.type_ = match body.motion {
            Motion::Fixed => b3BodyType_b3_staticBody,
            Motion::Kinematic => b3BodyType_b3_kinematicBody,
            Motion::Dynamic => b3BodyType_b3_dynamicBody,
        };
        b3Transform { p: def.position, q: def.rotation } = transform(body.pose);
        def.enableSleep = body.sleep != Sleep::Never;
        def.isAwake = body.sleep != Sleep::Asleep;
        def.allowFastRotation = self.settings.ideal;
        def.enableContactRecycling &= !self.settings.exact_contacts;
        let id = unsafe { b3CreateBody(self.world, &def) };
        for collider in &body.colliders {
            self.shapes[collider.shape].attach(id, collider, body.collides)?;
        }
        if let Some(mass) = body.mass {
            let [cx, cy, cz] = [0, 1, 2].map(|column| vector(mass.inertia.col(column)));
            let data =
                b3MassData { mass: mass.mass as f32, center: vector(mass.centre), inertia: b3Matrix3 { cx, cy, cz } };
            unsafe { b3Body_SetMassData(id, data) };
        }
        // Set last, because moving the centre of mass alters the velocity.
        if body.velocity != Velocity::default() {
            unsafe {
                b3Body_SetLinearVelocity(id, vector(body.velocity.linear));
                b3Body_SetAngularVelocity(id, vector(body.velocity.angular));
            }
        }
        Ok(BodyId(id))
    }

    fn remove_body(&mut self, body: BodyId) -> Result<()> {
        unsafe { b3DestroyBody(body.0) };
        Ok(())
    }

    fn add_joint(&mut self, joint: &Joint, bodies: [BodyId; 2]) -> Result<()> {
        let fill = |base: &mut b3JointDef| {
            [base.bodyIdA, base.bodyIdB] = bodies.map(|body| body.0);
            [base.localFrameA, base.localFrameB] = joint.frames_about(DVec3::Z).map(transform);
            if self.settings.stiff_joints {
                base.constraintHertz = STIFF_JOINT_FREQUENCY;
            }
        };
        match joint.kind {
            JointKind::Ball | JointKind::Cone { .. } => {
                let mut def = unsafe { b3DefaultSphericalJointDef() };
                fill(&mut def.base);
                if let JointKind::Cone { swing, twist } = joint.kind {
                    def.enableConeLimit = true;
                    def.coneAngle = swing as f32;
                    def.enableTwistLimit = true;
                    def.lowerTwistAngle = -twist as f32;
                    def.upperTwistAngle = twist as f32;
                }
                unsafe { b3CreateSphericalJoint(self.world, &def) }
            }
            JointKind::Hinge { limits, motor } => {
                let mut def = unsafe { b3DefaultRevoluteJointDef() };
                fill(&mut def.base);
                if let Some([least, most]) = limits {
                    def.enableLimit = true;
                    def.lowerAngle = least as f32;
                    def.upperAngle = most as f32;
                }
                if let Some(motor) = motor {
                    def.enableMotor = true;
                    def.motorSpeed = motor.speed as f32;
                    def.maxMotorTorque = motor.max_torque as f32;
                }
                unsafe { b3CreateRevoluteJoint(self.world, &def) }
            }
            JointKind::SprungHinge { stiffness, damping, frequency, rest } => {
                let mut def = unsafe { b3DefaultRevoluteJointDef() };
                fill(&mut def.base);
                def.enableSpring = true;
                def.hertz = frequency as f32;
                // ζ = cω/2k.
                def.dampingRatio = (damping * PI * frequency / stiffness) as f32;
                def.targetAngle = rest as f32;
                unsafe { b3CreateRevoluteJoint(self.world, &def) }
            }
            JointKind::Weld => {
                let mut def = unsafe { b3DefaultWeldJointDef() };
                fill(&mut def.base);
                unsafe { b3CreateWeldJoint(self.world, &def) }
            }
        };
        Ok(())
    }

    fn finish_loading(&mut self) {
        unsafe { b3World_RebuildStaticTree(self.world) };
    }

    fn step(&mut self, dt: f64) -> Result<()> {
        self.last_dt = dt;
        unsafe { b3World_Step(self.world, dt as f32, self.substeps as i32) };
        Ok(())
    }

    fn pose(&self, body: BodyId) -> Pose {
        let b3Transform { p, q } = unsafe { b3Body_GetTransform(body.0) };
        Pose { position: widen(p), rotation: Quat::from_xyzw(q.v.x, q.v.y, q.v.z, q.s).as_dquat() }
    }

    fn velocity(&self, body: BodyId) -> Velocity {
        let (linear, angular) = unsafe { (b3Body_GetLinearVelocity(body.0), b3Body_GetAngularVelocity(body.0)) };
        Velocity { linear: widen(linear), angular: widen(angular) }
    }

    fn cast_ray(&self, ray: &Ray) -> Result<Option<Hit>> {
        let span = vector(ray.direction * ray.length);
        let result = unsafe { b3World_CastRayClosest(self.world, vector(ray.origin), span, self.ray_filter) };
        Ok(result.hit.then(|| Hit { distance: f64::from(result.fraction) * ray.length, normal: widen(result.normal) }))
    }

    /// The forces are the last substep's. A manifold's one friction force is shared evenly between its points.
    fn contacts(&self, body: BodyId) -> Option<Vec<Contact<BodyId>>> {
        let centre = widen(unsafe { b3Body_GetWorldCenter(body.0) });
        let substep = self.last_dt / f64::from(self.substeps);
        let mut contacts = Vec::new();
        for pair in touching_pairs(body) {
            let [first, second] = [pair.shapeIdA, pair.shapeIdB].map(|shape| BodyId(unsafe { b3Shape_GetBody(shape) }));
            let (other, sign) = if first == body { (second, -1.0) } else { (first, 1.0) };
            for manifold in (0..pair.manifoldCount as usize).map(|index| unsafe { &*pair.manifolds.add(index) }) {
                let friction = widen(manifold.frictionImpulse) / f64::from(manifold.pointCount);
                for point in &manifold.points[..manifold.pointCount as usize] {
                    let impulse = f64::from(point.normalImpulse) * widen(manifold.normal) + friction;
                    let arm = widen(if first == body { point.anchorA } else { point.anchorB });
                    contacts.push(Contact { other, point: centre + arm, force: sign * impulse / substep });
                }
            }
        }
        Some(contacts)
    }
}

impl Drop for Box3d {
    fn drop(&mut self) {
        unsafe { b3DestroyWorld(self.world) };
    }
}

fn touching_pairs(body: BodyId) -> Vec<b3ContactData> {
    // Box3D fills in no more than `capacity` entries, and returns how many.
    unsafe {
        let capacity = b3Body_GetContactCapacity(body.0);
        let mut pairs = Vec::with_capacity(capacity as usize);
        let count = b3Body_GetContactData(body.0, pairs.as_mut_ptr(), capacity);
        pairs.set_len(count as usize);
        pairs
    }
}

enum Geometry {
    Sphere { radius: f32 },
    Capsule { half_segment: f64, radius: f32 },
    Box(Box<b3BoxHull>),
    Hull(*mut b3HullData),
    Mesh(*mut b3MeshData),
}

impl Geometry {
    fn new(shape: &Shape) -> Result<Self> {
        let narrow = |points: &[DVec3]| points.iter().copied().map(vector).collect::<Vec<_>>();
        Ok(match *shape {
            Shape::Sphere { radius } => Self::Sphere { radius: radius as f32 },
            Shape::Capsule { half_segment, radius } => Self::Capsule { half_segment, radius: radius as f32 },
            Shape::Box { half_extents } => {
                let b3Vec3 { x, y, z } = vector(half_extents);
                Self::Box(Box::new(unsafe { b3MakeBoxHull(x, y, z) }))
            }
            Shape::Hull { ref points } => {
                let count = points.len() as i32;
                let points = narrow(points);
                let hull = unsafe { b3CreateHull(points.as_ptr(), count, count) };
                Self::Hull(crate::made(hull, "a hull")?)
            }
            Shape::Mesh { ref vertices, ref triangles } => {
                let mut vertices = narrow(vertices);
                let mut indices: Vec<_> = triangles.iter().flatten().map(|&index| index as i32).collect();
                let def = b3MeshDef {
                    vertices: vertices.as_mut_ptr(),
                    indices: indices.as_mut_ptr(),
                    materialIndices: null_mut(),
                    weldTolerance: 0.0,
                    vertexCount: vertices.len() as i32,
                    triangleCount: triangles.len() as i32,
                    weldVertices: false,
                    useMedianSplit: false,
                    identifyEdges: true,
                };
                Self::Mesh(crate::made(unsafe { b3CreateMesh(&def, null_mut(), 0) }, "a mesh")?)
            }
        })
    }

    fn attach(&self, body: b3BodyId, collider: &Collider, collides: bool) -> Result<()> {
        let mut def = unsafe { b3DefaultShapeDef() };
        def.density = DENSITY as f32;
        def.baseMaterial.friction = collider.friction as f32;
        def.baseMaterial.restitution = collider.restitution as f32;
        if !collides {
            def.filter.maskBits = 0;
        }
        let pose = collider.pose;
        let unscaled = vector(DVec3::ONE);
        let is_centred = pose == Pose::default();
        let attach_hull = |hull: *const b3HullData| match is_centred {
            true => unsafe { b3CreateHullShape(body, &def, hull) },
            false => unsafe { b3CreateTransformedHullShape(body, &def, hull, transform(pose), unscaled) },
        };
        match *self {
            Self::Sphere { radius } => unsafe {
                b3CreateSphereShape(body, &def, &b3Sphere { center: vector(pose.position), radius })
            },
            Self::Capsule { half_segment, radius } => {
                let [center1, center2] = [-half_segment, half_segment].map(|y| vector(pose.transform(y * DVec3::Y)));
                unsafe { b3CreateCapsuleShape(body, &def, &b3Capsule { center1, center2, radius }) }
            }
            // The hull's arrays follow its header, so the pointer has to be to the whole.
            Self::Box(ref hull) => attach_hull(std::ptr::from_ref::<b3BoxHull>(hull).cast()),
            Self::Hull(hull) => attach_hull(hull),
            Self::Mesh(mesh) if is_centred => unsafe { b3CreateMeshShape(body, &def, mesh, unscaled) },
            Self::Mesh(_) => return Err("Box3D cannot offset a mesh from its body".into()),
        };
        Ok(())
    }
}

impl Drop for Geometry {
    fn drop(&mut self) {
        match *self {
            Self::Hull(hull) => unsafe { b3DestroyHull(hull) },
            Self::Mesh(mesh) => unsafe { b3DestroyMesh(mesh) },
            _ => {}
        }
    }
}

fn vector(vector: DVec3) -> b3Vec3 {
    let [x, y, z] = vector.as_vec3().to_array();
    b3Vec3 { x, y, z }
}

fn widen(b3Vec3 { x, y, z }: b3Vec3) -> DVec3 {
    Vec3::new(x, y, z).as_dvec3()
}

fn transform(Pose { position, rotation }: Pose) -> b3Transform {
    b3Transform { p: vector(position), q: b3Quat { v: vector(DQuat::xyz(rotation)), s: rotation.w as f32 } }
}
