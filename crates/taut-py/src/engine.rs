//! One face for the engine in both precisions.

use std::collections::BTreeMap;

use taut_doctor::Patient;
use taut_scene::{Scene, SimError, Simulator, Vec3};

/// One axis of one of the scene's joints.
#[derive(Clone, Copy)]
pub struct JointAxis {
    pub id: taut_scene::AxisId,
    pub kind: taut_scene::JointKind,
}

/// Where a ray met one of the scene's bodies.
#[derive(Clone, Copy)]
pub struct Hit {
    pub distance: f64,
    pub body: usize,
    pub point: [f64; 3],
    pub normal: [f64; 3],
}

/// Rays in pairs of origin and direction, and what they pass through.
pub struct Rays<'a> {
    pub origins: &'a [[f64; 3]],
    pub directions: &'a [[f64; 3]],
    pub length: f64,
    /// In ascending order.
    pub ignored: &'a [usize],
}

/// What Python needs beyond a [`Simulator`].
pub trait Engine: Simulator + Send + Sync {
    fn duplicate(&self) -> Box<dyn Engine>;
    fn to_bytes(&self) -> Vec<u8>;
    fn restore(&mut self, bytes: &[u8]) -> Result<(), SimError>;
    /// A copy for the doctor, with the scene's names. Bodies that are welded together take the first one's.
    fn patient(&self, scene: &Scene, dt: f64) -> Result<Patient, SimError>;
    fn made_up(&self) -> &[String];
    /// Whether a body diverged in the last step.
    fn just_diverged(&self) -> bool;
    /// Whether a joint of the scene joins two of the engine's bodies, and has not broken.
    fn holds(&self, joint: usize) -> bool;
    /// The axis's position, velocity or effort; `None` if the joint has broken.
    fn read(&self, axis: JointAxis, what: &str) -> Option<f64>;
    /// Makes a servo a spring of this stiffness and damping.
    fn set_gains(&mut self, axis: JointAxis, gains: [f64; 2]) -> Result<(), SimError>;
    /// Has the joint count its turns from where it now is. It reads a jump of over half a turn as one the other way.
    fn recount_turns(&mut self, axis: JointAxis) -> Result<(), SimError>;
    fn cast_rays(&mut self, rays: &Rays) -> Result<Vec<Option<Hit>>, SimError>;
}

/// Builds a scene in `f32` or `f64`.
pub fn start(scene: &Scene, double: bool) -> Result<Box<dyn Engine>, SimError> {
    Ok(match double {
        false => Box::new(taut::scene::Simulation::new(scene)?),
        true => Box::new(taut_f64::scene::Simulation::new(scene)?),
    })
}

macro_rules! engine {
    ($module:ident, $taut:ident, $patient:path) => {
        // A cast between `Real` and `f64` is needed in one precision and idle in the other.
        #[allow(clippy::unnecessary_cast)]
        mod $module {
            use $taut::scene::{Simulation, axes};
            use $taut::{Axis, Event, JointRef, QueryFilter, Ray, Real, Snapshot, Stiffness};

            use super::*;

            fn find(simulation: &Simulation, axis: JointAxis) -> Option<(JointRef<'_>, Axis)> {
                let joint = simulation.world().joint(simulation.joint_id(axis.id.joint)?).ok()?;
                Some((joint, axes(axis.kind)[axis.id.axis]))
            }

            impl Engine for Simulation {
                fn duplicate(&self) -> Box<dyn Engine> {
                    Box::new(self.clone())
                }

                fn to_bytes(&self) -> Vec<u8> {
                    self.world().snapshot().to_bytes()
                }

                fn restore(&mut self, bytes: &[u8]) -> Result<(), SimError> {
                    self.world_mut().restore(&Snapshot::from_bytes(bytes)?);
                    Ok(())
                }

                fn patient(&self, scene: &Scene, dt: f64) -> Result<Patient, SimError> {
                    let mut names = BTreeMap::new();
                    for (index, body) in scene.bodies.iter().enumerate().rev() {
                        names.extend(self.body_id(index).map(|id| (id.to_string(), body.name.clone())));
                    }
                    for (index, joint) in scene.joints.iter().enumerate() {
                        names.extend(self.joint_id(index).map(|id| (id.to_string(), joint.name.clone())));
                    }
                    $patient(self.world(), dt)?.with_names(|name| names.remove(name))
                }

                fn made_up(&self) -> &[String] {
                    self.warnings()
                }

                fn just_diverged(&self) -> bool {
                    self.world().events().iter().any(|event| matches!(event, Event::Diverged(_)))
                }

                fn holds(&self, joint: usize) -> bool {
                    self.joint_id(joint).is_some_and(|id| self.world().joint(id).is_ok())
                }

                fn read(&self, axis: JointAxis, what: &str) -> Option<f64> {
                    find(self, axis).map(|(joint, axis)| match what {
                        "position" => joint.position(axis),
                        "velocity" => joint.velocity(axis) as f64,
                        _ => joint.effort(axis) as f64,
                    })
                }

                fn set_gains(&mut self, axis: JointAxis, gains: [f64; 2]) -> Result<(), SimError> {
                    let Some((joint, axis)) = find(self, axis) else { return Ok(()) };
                    let [stiffness, damping] = gains.map(|gain| gain as Real);
                    let drive = joint.drive(axis).with_servo_stiffness(Stiffness::Physical { stiffness, damping });
                    let id = joint.id();
                    Ok(self.world_mut().set_drive(id, axis, drive)?)
                }

                fn recount_turns(&mut self, axis: JointAxis) -> Result<(), SimError> {
                    let Some((joint, axis)) = find(self, axis) else { return Ok(()) };
                    let (id, drive) = (joint.id(), joint.drive(axis));
                    // Any change of drive does it, and also drops the motor's force from the old pose.
                    for drive in [drive.with_force(0.0), drive.without_motor(), drive] {
                        self.world_mut().set_drive(id, axis, drive)?;
                    }
                    Ok(())
                }

                fn cast_rays(&mut self, given: &Rays) -> Result<Vec<Option<Hit>>, SimError> {
                    let rays = given.origins.iter().zip(given.directions).map(|(&origin, &direction)| {
                        // Made a unit here, so that no length is too large or small for the engine's precision.
                        let direction = Vec3::from(direction).normalized().unwrap_or_default();
                        Ray::new(origin, direction.to_array().map(|part| part as Real), given.length as Real)
                    });
                    let rays = rays.collect::<Result<Vec<_>, _>>()?;
                    let mut unseen = Vec::new();
                    if !given.ignored.is_empty() {
                        let ignored = |body: u64| given.ignored.binary_search(&(body as usize)).is_ok();
                        unseen.extend(self.world().colliders().filter(|c| ignored(c.user_data())).map(|c| c.id()));
                        unseen.sort_unstable();
                    }
                    let (seen, mut hits) = (|collider| unseen.binary_search(&collider).is_err(), Vec::new());
                    self.world_mut().cast_rays(&rays, QueryFilter::SOLID.with_test(&seen), &mut hits);
                    let plain = |hit: $taut::Hit| {
                        Some(Hit {
                            distance: hit.distance as f64,
                            body: self.world().collider(hit.collider).ok()?.user_data() as usize,
                            point: hit.point.to_array(),
                            normal: hit.normal.to_array().map(|part| part as f64),
                        })
                    };
                    Ok(hits.into_iter().map(|hit| hit.and_then(plain)).collect())
                }
            }
        }
    };
}

engine!(single, taut, Patient::world);
engine!(double, taut_f64, Patient::world_f64);
