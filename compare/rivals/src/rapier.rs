//! Rapier, through its `PhysicsWorld` and impulse joints.

use glam::DVec3;
use harness::scene::{self, Body, Joint, JointKind, Motion, Scene, Sleep, Velocity};
use harness::{Contact, Engine, Hit, Result, Settings};
use rapier3d::prelude::*;

/// The contacts' frequency under `exact_contacts`, in Hz; the default is 30.
const STIFF_CONTACT_FREQUENCY: f32 = 240.0;
/// A velocity motor's gain, in 1/s: so high that only its torque limit holds it back, as in the other engines.
const MOTOR_GAIN: f32 = 1e4;

pub struct Rapier {
    world: PhysicsWorld,
    shapes: Vec<SharedShape>,
    settings: Settings,
}

impl Engine for Rapier {
    type BodyId = RigidBodyHandle;

    fn new(scene: &Scene, settings: &Settings) -> Result<Self> {
        // With the caller in the pool, no step pays for a hand-over between threads. It fails only if there is a pool
        // already, from an earlier world of the same job.
        let _ = rayon::ThreadPoolBuilder::new().num_threads(settings.threads).use_current_thread().build_global();
        let mut world = PhysicsWorld::new();
        world.gravity = scene.gravity.as_vec3();
        tune(&mut world.integration_parameters, settings);
        Ok(Self { world, shapes: scene.shapes.iter().map(shape).collect::<Result<_>>()?, settings: *settings })
    }

    fn add_body(&mut self, _index: usize, body: &Body) -> Result<RigidBodyHandle> {
        let mut builder = match body.motion {
            Motion::Fixed => RigidBodyBuilder::fixed(),
            Motion::Kinematic => RigidBodyBuilder::kinematic_velocity_based(),
            Motion::Dynamic => RigidBodyBuilder::dynamic(),
        }
        .pose(pose(body.pose))
        .linvel(body.velocity.linear.as_vec3())
        .angvel(body.velocity.angular.as_vec3())
        .can_sleep(body.sleep != Sleep::Never)
        .sleeping(body.sleep == Sleep::Asleep)
        .allow_fast_rotation(self.settings.ideal);
        if let Some(scene::Mass { mass, centre, inertia }) = body.mass {
            let mass = MassProperties::with_inertia_matrix(centre.as_vec3(), mass as f32, inertia.as_mat3());
            builder = builder.additional_mass_properties(mass);
        }
        let handle = self.world.insert_body(builder);
        for collider in &body.colliders {
            let builder = ColliderBuilder::new(self.shapes[collider.shape].clone())
                .position(pose(collider.pose))
                .density(if body.mass.is_some() { 0.0 } else { scene::DENSITY as f32 })
                .friction(collider.friction as f32)
                .restitution(collider.restitution as f32)
                .collision_groups(if body.collides { InteractionGroups::all() } else { InteractionGroups::none() });
            self.world.insert_collider(builder, Some(handle));
        }
        Ok(handle)
    }

    fn remove_body(&mut self, body: RigidBodyHandle) -> Result<()> {
        self.world.remove_body(body).ok_or("the body is gone already")?;
        Ok(())
    }

    fn add_joint(&mut self, joint: &Joint, [first, second]: [RigidBodyHandle; 2]) -> Result<()> {
        let [frame1, frame2] = joint.frames.map(pose);
        let builder = joint_of_kind(joint.kind).local_frame1(frame1).local_frame2(frame2).contacts_enabled(false);
        self.world.insert_impulse_joint(first, second, builder);
        Ok(())
    }

    fn step(&mut self, dt: f64) -> Result<()> {
        self.world.integration_parameters.dt = dt as f32;
        self.world.step();
        // Rapier hides a body that turns non-finite, which the judge would take for a body at rest.
        if self.world.quarantine().is_empty() { Ok(()) } else { Err("a body turned non-finite".into()) }
    }

    fn pose(&self, body: RigidBodyHandle) -> scene::Pose {
        let pose = self.world.bodies[body].position();
        scene::Pose { position: pose.translation.as_dvec3(), rotation: pose.rotation.as_dquat() }
    }

    fn velocity(&self, body: RigidBodyHandle) -> Velocity {
        let body = &self.world.bodies[body];
        Velocity { linear: body.linvel().as_dvec3(), angular: body.angvel().as_dvec3() }
    }

    fn cast_ray(&self, ray: &scene::Ray) -> Result<Option<Hit>> {
        let line = Ray::new(ray.origin.as_vec3(), ray.direction.as_vec3());
        let hit = self.world.cast_ray_and_get_normal(&line, ray.length as f32, true, QueryFilter::default());
        Ok(hit.map(|(_, hit)| Hit { distance: hit.time_of_impact.into(), normal: hit.normal.as_dvec3() }))
    }

    /// Normal forces are means over the step; friction is the last substep's.
    fn contacts(&self, body: RigidBodyHandle) -> Option<Vec<Contact<RigidBodyHandle>>> {
        let parameters = &self.world.integration_parameters;
        let colliders = self.world.bodies[body].colliders().iter();
        let pairs = colliders.flat_map(|&collider| self.world.narrow_phase.contact_pairs_with(collider));
        let mut contacts = Vec::new();
        for manifold in pairs.flat_map(ContactPair::solver_manifolds) {
            let first = manifold.data.rigid_body1?;
            let second = manifold.data.rigid_body2?;
            let (other, sign) = if first == body { (second, 1.0) } else { (first, -1.0) };
            let loaded = || manifold.points.iter().map(|point| &point.data).filter(|point| point.impulse > 0.0);
            // The simplified model has one friction impulse for a manifold, and copies it to every point.
            let copies = if parameters.friction_model == FrictionModel::Simplified { loaded().count() } else { 1 };
            for point in loaded() {
                let friction = point.warmstart_tangent_world * parameters.num_solver_iterations as f32 / copies as f32;
                let force = sign * (friction - point.impulse * manifold.data.normal) / parameters.dt;
                let arm = if first == body { point.solver_dp1 } else { point.solver_dp2 };
                let point: DVec3 = (self.world.bodies[body].center_of_mass() + arm).as_dvec3();
                contacts.push(Contact { other, point, force: force.as_dvec3() });
            }
        }
        Some(contacts)
    }
}

fn tune(parameters: &mut IntegrationParameters, settings: &Settings) {
    if let Some(substeps) = settings.substeps {
        parameters.num_solver_iterations = substeps as usize;
    }
    if let Some(iterations) = settings.iterations {
        parameters.num_internal_pgs_iterations = iterations as usize;
    }
    parameters.warmstart_joints |= settings.stiff_joints;
    if settings.exact_contacts {
        parameters.friction_model = FrictionModel::Coulomb;
        parameters.contact_softness.natural_frequency = STIFF_CONTACT_FREQUENCY;
        parameters.static_contact_softness.natural_frequency = 2.0 * STIFF_CONTACT_FREQUENCY;
        parameters.contact_recycling = false;
    }
    if settings.ideal {
        parameters.normalized_max_linear_velocity = f32::MAX;
    }
}

fn pose(pose: scene::Pose) -> Pose {
    Pose::from_parts(pose.position.as_vec3(), pose.rotation.as_quat())
}

fn shape(shape: &scene::Shape) -> Result<SharedShape> {
    let narrow = |points: &[DVec3]| points.iter().map(|point| point.as_vec3()).collect::<Vec<_>>();
    Ok(match *shape {
        scene::Shape::Sphere { radius } => SharedShape::ball(radius as f32),
        scene::Shape::Capsule { half_segment, radius } => SharedShape::capsule_y(half_segment as f32, radius as f32),
        scene::Shape::Box { half_extents: half } => SharedShape::cuboid(half.x as f32, half.y as f32, half.z as f32),
        scene::Shape::Hull { ref points } => SharedShape::convex_hull(&narrow(points)).ok_or("a hull is flat")?,
        scene::Shape::Mesh { ref vertices, ref triangles } => {
            SharedShape::trimesh_with_flags(narrow(vertices), triangles.clone(), TriMeshFlags::FIX_INTERNAL_EDGES)?
        }
    })
}

fn joint_of_kind(kind: JointKind) -> GenericJointBuilder {
    match kind {
        JointKind::Ball => GenericJointBuilder::new(JointAxesMask::LOCKED_SPHERICAL_AXES),
        JointKind::Weld => GenericJointBuilder::new(JointAxesMask::LOCKED_FIXED_AXES),
        JointKind::Cone { swing, twist } => GenericJointBuilder::new(JointAxesMask::LOCKED_SPHERICAL_AXES)
            .limits(JointAxis::AngX, [-twist as f32, twist as f32])
            .coupled_axes(JointAxesMask::ANG_Y | JointAxesMask::ANG_Z)
            .limits(JointAxis::AngY, [0.0, swing as f32]),
        JointKind::SprungHinge { stiffness, damping, rest, .. } => {
            GenericJointBuilder::new(JointAxesMask::LOCKED_REVOLUTE_AXES)
                .motor_model(JointAxis::AngX, MotorModel::ForceBased)
                .motor_position(JointAxis::AngX, rest as f32, stiffness as f32, damping as f32)
        }
        JointKind::Hinge { limits, motor } => {
            let mut hinge = GenericJointBuilder::new(JointAxesMask::LOCKED_REVOLUTE_AXES);
            if let Some(limits) = limits {
                hinge = hinge.limits(JointAxis::AngX, limits.map(|angle| angle as f32));
            }
            if let Some(motor) = motor {
                hinge = hinge
                    .motor_velocity(JointAxis::AngX, motor.speed as f32, MOTOR_GAIN)
                    .motor_max_force(JointAxis::AngX, motor.max_torque as f32);
            }
            hinge
        }
    }
}
