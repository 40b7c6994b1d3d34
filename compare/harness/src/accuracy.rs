//! The accuracy benchmark's adapter protocol (`docs/accuracy-adapters.md`): a world comes in and logs go out.

use std::f64::consts::TAU;
use std::fmt::Write;
use std::fs;
use std::path::Path;

use cpu_time::ProcessTime;
use glam::{DMat3, DVec3};
use serde::Deserialize;

use crate::judge::State;
use crate::scene::{Body, Collider, JointKind, Mass, Motion, Pose, Scene, Shape, Velocity};
use crate::simulation::Simulation;
use crate::{Contact, Engine, Result, Settings};

/// The latest version. It speaks the earlier ones too.
const PROTOCOL: u32 = 2;

/// The contents of `job.json`.
#[derive(Deserialize)]
pub struct World {
    protocol: u32,
    /// `default`, `accurate`, `cone` or `pyramid`.
    pub setting: String,
    dt: f64,
    steps: usize,
    gravity: DVec3,
    ground: bool,
    friction: f64,
    restitution: f64,
    log_contacts: bool,
    bodies: Vec<WorldBody>,
    joints: Vec<WorldJoint>,
}

#[derive(Deserialize)]
struct WorldBody {
    name: String,
    mass: f64,
    inertia: DVec3,
    logged: bool,
    position: DVec3,
    linear_velocity: DVec3,
    angular_velocity: DVec3,
    shapes: Vec<WorldShape>,
}

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum WorldShape {
    Sphere { radius: f64, offset: DVec3 },
    Box { size: DVec3, offset: DVec3 },
}

#[derive(Deserialize)]
struct WorldJoint {
    kind: WorldJointKind,
    parent: Option<usize>,
    child: usize,
    anchor: DVec3,
    axis: Option<DVec3>,
    spring: Option<WorldSpring>,
}

#[derive(Clone, Copy, Deserialize)]
struct WorldSpring {
    stiffness: f64,
    rest: f64,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum WorldJointKind {
    Hinge,
    Ball,
}

impl World {
    /// Reads `job.json` in `folder`.
    pub fn read(folder: &Path) -> Result<Self> {
        let path = folder.join("job.json");
        let parse = || -> Result<Self> {
            let world: Self = serde_json::from_slice(&fs::read(&path)?)?;
            world.validate()?;
            Ok(world)
        };
        parse().map_err(|error| format!("{}: {error}", path.display()).into())
    }

    /// The C and C++ engines check nothing in a release build, so bad numbers stop here.
    fn validate(&self) -> Result<()> {
        if !(1..=PROTOCOL).contains(&self.protocol) {
            return Err(format!("protocol is {}; this adapter speaks 1 to {PROTOCOL}", self.protocol).into());
        }
        if self.dt <= 0.0 {
            return Err(format!("dt is {}; give a time above zero", self.dt).into());
        }
        for body in &self.bodies {
            let sizes = body.shapes.iter().map(|shape| match *shape {
                WorldShape::Sphere { radius, .. } => radius,
                WorldShape::Box { size, .. } => size.min_element(),
            });
            if sizes.chain([body.mass, body.inertia.min_element()]).any(|value| value <= 0.0) {
                return Err(format!("give `{}` a mass, an inertia and sizes above zero", body.name).into());
            }
        }
        let count = self.bodies.len();
        match self.joints.iter().position(|joint| joint.child >= count || joint.parent >= Some(joint.child)) {
            Some(joint) => Err(format!("joint {joint} needs parent < child < {count}, the number of bodies").into()),
            None => Ok(()),
        }
    }

    /// The world's bodies keep their indices, and the ground follows them.
    fn scene(&self) -> Scene {
        let mut scene = Scene { gravity: self.gravity, dt: self.dt, steps: self.steps, ..Scene::default() };
        for body in &self.bodies {
            let colliders = body.shapes.iter().map(|shape| self.collider(&mut scene, shape)).collect();
            scene.add(Body {
                motion: Motion::Dynamic,
                velocity: Velocity { linear: body.linear_velocity, angular: body.angular_velocity },
                colliders,
                mass: Some(Mass { mass: body.mass, centre: DVec3::ZERO, inertia: DMat3::from_diagonal(body.inertia) }),
                ..Body::anchor(body.position)
            });
        }
        let slab = WorldShape::Box { size: DVec3::new(200.0, 200.0, 1.0), offset: -0.5 * DVec3::Z };
        let colliders = self.ground.then(|| self.collider(&mut scene, &slab)).into_iter().collect();
        let ground = scene.add(Body { colliders, ..Body::anchor(Pose::default()) });
        for joint in &self.joints {
            let axis = joint.axis.and_then(DVec3::try_normalize).unwrap_or(DVec3::X);
            let kind = match (&joint.kind, joint.spring) {
                (WorldJointKind::Hinge, None) => JointKind::Hinge { limits: None, motor: None },
                (WorldJointKind::Hinge, Some(WorldSpring { stiffness, rest })) => {
                    let inertia = self.bodies[joint.child].inertia.dot(axis * axis);
                    JointKind::SprungHinge {
                        stiffness,
                        damping: 0.0,
                        frequency: (stiffness / inertia).sqrt() / TAU,
                        rest,
                    }
                }
                (WorldJointKind::Ball, _) => JointKind::Ball,
            };
            scene.join([joint.parent.unwrap_or(ground), joint.child], joint.anchor, axis, kind);
        }
        scene
    }

    /// Each rival's rule for combining two equal surfaces gives their common value.
    fn collider(&self, scene: &mut Scene, shape: &WorldShape) -> Collider {
        let (shape, offset) = match *shape {
            WorldShape::Sphere { radius, offset } => (Shape::Sphere { radius }, offset),
            WorldShape::Box { size, offset } => (Shape::Box { half_extents: size / 2.0 }, offset),
        };
        let friction = self.friction;
        let restitution = self.restitution;
        Collider { shape: scene.shape(shape), pose: offset.into(), friction, restitution }
    }

    /// A body's name as a CSV field.
    fn name(&self, index: usize) -> String {
        let name = self.bodies.get(index).map_or("ground", |body| &body.name);
        if name.contains([',', '"', '\r', '\n']) { format!("\"{}\"", name.replace('"', "\"\"")) } else { name.into() }
    }
}

/// Writes `states.csv`, and `contacts.csv` if it is wanted and the engine tells. Returns the processor time in s.
pub(crate) fn log<E: Engine>(folder: &Path, settings: &Settings) -> Result<f64> {
    let world = World::read(folder)?;
    let scene = world.scene();
    let mut simulation = Simulation::<E>::load(&scene, settings)?;
    let mut states = vec![None; scene.bodies.len()];
    let mut state_rows = String::from("time,body,x,y,z,qw,qx,qy,qz,vx,vy,vz,wx,wy,wz\n");
    let mut contact_rows = None;
    for step in 1..=scene.steps {
        simulation.step()?;
        simulation.read(&mut states);
        let time = step as f64 * scene.dt;
        for index in (0..world.bodies.len()).filter(|&index| world.bodies[index].logged) {
            let State { pose: Pose { position, rotation: q }, velocity } = states[index].ok_or("a body is missing")?;
            let numbers =
                [position.as_ref(), &[q.w, q.x, q.y, q.z][..], velocity.linear.as_ref(), velocity.angular.as_ref()];
            push_row(&mut state_rows, time, &world.name(index), &numbers.concat())?;

            let Some(contacts) = world.log_contacts.then(|| simulation.contacts(index)).flatten() else { continue };
            let rows = contact_rows.get_or_insert_with(|| String::from("time,body_a,body_b,x,y,z,fx,fy,fz\n"));
            // A pair of two logged bodies is written once, from the first one's side.
            let is_new = |other: usize| other > index || !world.bodies[other].logged;
            for Contact { other, point, force } in contacts.into_iter().filter(|contact| is_new(contact.other)) {
                let names = format!("{},{}", world.name(index), world.name(other));
                push_row(rows, time, &names, &[point.to_array(), force.to_array()].concat())?;
            }
        }
    }
    fs::write(folder.join("states.csv"), state_rows)?;
    if let Some(rows) = contact_rows {
        fs::write(folder.join("contacts.csv"), rows)?;
    }
    stepping_time::<E>(&scene, settings)
}

fn push_row(rows: &mut String, time: f64, names: &str, numbers: &[f64]) -> std::fmt::Result {
    write!(rows, "{time},{names}")?;
    numbers.iter().try_for_each(|number| write!(rows, ",{number:?}"))?;
    writeln!(rows)
}

/// A second run, with no log: a step here can cost less than reading the processor's clock.
fn stepping_time<E: Engine>(scene: &Scene, settings: &Settings) -> Result<f64> {
    let mut simulation = Simulation::<E>::load(scene, settings)?;
    let start = ProcessTime::now();
    (0..scene.steps).try_for_each(|_| simulation.step())?;
    Ok(start.elapsed().as_secs_f64())
}
