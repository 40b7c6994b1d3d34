//! taut, in the precision of the module that includes this file.

use glam::{DQuat, DVec3};
use harness::scene::{self, Body, Joint, JointKind, Motion, Scene, Sleep, Velocity};
use harness::{Engine, Hit, Result, Settings};

use super::engine::{
    Axis, BodyDef, BodyId, BodyKind, ColliderDef, Drive, Filter, JointDef, Mass, Pose, Quat, QueryFilter, Ray, Real,
    Shape, Solver, Stiffness, Vec3, World,
};

/// With `ITERATIVE`, the default choice of solver for each island is switched off.
pub struct Taut<const ITERATIVE: bool> {
    world: World,
    /// Each shape, and the turn that takes taut's capsules from z to the scenes' y.
    shapes: Vec<(Shape, DQuat)>,
}

impl<const ITERATIVE: bool> Engine for Taut<ITERATIVE> {
    type BodyId = BodyId;

    fn new(scene: &Scene, settings: &Settings) -> Result<Self> {
        let defaults = super::engine::Settings::default();
        let substeps = defaults.substeps();
        let iterations = defaults.iterations(0);
        let chosen = defaults
            .with_gravity(vector(scene.gravity))
            .with_threads(settings.threads)
            .with_sleep(scene.allows_sleep())
            .with_substeps(settings.substeps.unwrap_or(substeps))
            .with_iterations(settings.iterations.unwrap_or(iterations))
            .with_solver(if ITERATIVE { Solver::Iterative } else { Solver::Auto });
        Ok(Self {
            world: World::with_settings(chosen)?,
            shapes: scene.shapes.iter().map(shape).collect::<Result<_>>()?,
        })
    }

    fn add_body(&mut self, _index: usize, body: &Body) -> Result<BodyId> {
        let kind = match body.motion {
            Motion::Fixed => BodyKind::Fixed,
            Motion::Kinematic => BodyKind::Kinematic,
            Motion::Dynamic => BodyKind::Dynamic,
        };
        let mut def = BodyDef::new(kind)
            .at(body.pose.position.to_array())
            .rotation(rotation(body.pose.rotation).to_real())
            .linear_velocity(vector(body.velocity.linear))
            .angular_velocity(vector(body.velocity.angular))
            .can_sleep(body.sleep != Sleep::Never);
        if let Some(scene::Mass { mass, centre, inertia }) = body.mass {
            let [x, y, z] = [inertia.x_axis, inertia.y_axis, inertia.z_axis].map(vector);
            def = def.mass(
                Mass::new(mass as Real, [x.x, y.y, z.z]).with_products(x.y, x.z, y.z).with_center(vector(centre)),
            );
        }
        let id = self.world.add_body(def)?;
        for collider in &body.colliders {
            let (shape, turn) = self.shapes[collider.shape].clone();
            let def = ColliderDef::new(shape)
                .at(vector(collider.pose.position))
                .rotation(rotation(collider.pose.rotation * turn).to_real())
                .density(scene::DENSITY as Real)
                .friction(collider.friction as Real)
                .restitution(collider.restitution as Real)
                .filter(if body.collides { Filter::ALL } else { Filter::NONE });
            self.world.add_collider(id, def)?;
        }
        Ok(id)
    }

    fn remove_body(&mut self, body: BodyId) -> Result<()> {
        Ok(self.world.remove_body(body)?)
    }

    fn add_joint(&mut self, joint: &Joint, [a, b]: [BodyId; 2]) -> Result<()> {
        let def = match joint.kind {
            JointKind::Ball => JointDef::ball(a, b),
            JointKind::Weld => JointDef::weld(a, b),
            JointKind::Cone { swing, twist } => {
                JointDef::cone(a, b, swing as Real).limits(-twist as Real, twist as Real)
            }
            JointKind::SprungHinge { stiffness, damping, rest, .. } => {
                let spring = Stiffness::Physical { stiffness: stiffness as Real, damping: damping as Real };
                JointDef::hinge(a, b).drive(Axis::AboutZ, Drive::FREE.with_spring(rest as Real, spring))
            }
            JointKind::Hinge { limits, motor } => {
                let limited =
                    limits.map_or(Drive::FREE, |[lower, upper]| Drive::FREE.with_limits(lower as Real, upper as Real));
                let drive = motor.map_or(limited, |motor| {
                    limited.with_velocity(motor.speed as Real).with_max_force(motor.max_torque as Real)
                });
                JointDef::hinge(a, b).drive(Axis::AboutZ, drive)
            }
        };
        let [on_a, on_b] =
            joint.frames_about(DVec3::Z).map(|frame| Pose::new(frame.position.to_array(), rotation(frame.rotation)));
        self.world.add_joint(def.frames(on_a, on_b))?;
        Ok(())
    }

    fn step(&mut self, dt: f64) -> Result<()> {
        self.world.step(dt as Real)?;
        let diverged = self.world.events().iter().any(|event| matches!(event, super::engine::Event::Diverged(_)));
        if diverged { Err("a body turned non-finite".into()) } else { Ok(()) }
    }

    fn serial_time(&self) -> Option<f64> {
        let times = self.world.report().times;
        Some((times.total() - times.shared).as_secs_f64() * 1e3)
    }

    fn pose(&self, body: BodyId) -> scene::Pose {
        let Pose { position, rotation: Quat { w, x, y, z } } =
            self.world.body(body).expect("a body that was added").pose();
        scene::Pose { position: position.to_array().into(), rotation: DQuat::from_xyzw(x, y, z, w) }
    }

    fn velocity(&self, body: BodyId) -> Velocity {
        let body = self.world.body(body).expect("a body that was added");
        Velocity { linear: wide(body.linear_velocity()), angular: wide(body.angular_velocity()) }
    }

    fn cast_ray(&self, ray: &scene::Ray) -> Result<Option<Hit>> {
        let ray = Ray::new(ray.origin.to_array(), vector(ray.direction), ray.length as Real)?;
        let hit = self.world.cast_ray(ray, QueryFilter::SOLID);
        Ok(hit.map(|hit| Hit { distance: hit.distance as f64, normal: wide(hit.normal) }))
    }
}

fn vector(v: DVec3) -> Vec3 {
    Vec3::from(v.to_array()).to_real()
}

fn wide(v: Vec3) -> DVec3 {
    v.to_f64().to_array().into()
}

fn rotation(q: DQuat) -> Quat<f64> {
    Quat::new(q.w, q.x, q.y, q.z)
}

fn shape(shape: &scene::Shape) -> Result<(Shape, DQuat)> {
    let made = match *shape {
        scene::Shape::Sphere { radius } => Shape::sphere(radius as Real)?,
        scene::Shape::Capsule { half_segment, radius } => {
            return Ok((
                Shape::capsule(radius as Real, 2.0 * half_segment as Real)?,
                DQuat::from_rotation_arc(DVec3::Z, DVec3::Y),
            ));
        }
        scene::Shape::Box { half_extents } => Shape::cuboid(vector(2.0 * half_extents))?,
        scene::Shape::Hull { ref points } => Shape::hull(points.iter().copied().map(vector))?,
        scene::Shape::Mesh { ref vertices, ref triangles } => {
            Shape::mesh(vertices.iter().copied().map(vector), triangles.clone())?
        }
    };
    Ok((made, DQuat::IDENTITY))
}
