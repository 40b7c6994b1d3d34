//! Runs a [`taut_scene::Scene`], such as one read from a TOML, SDFormat, URDF or MJCF file.
//!
//! ```
//! use taut::scene::Simulation;
//! use taut_scene::{Body, Geometry, JointKind, Pose, Scene, Simulator, Target};
//!
//! let mut scene = Scene::default();
//! let wheel = scene.add_body(Body::dynamic("wheel").with_collider(Geometry::Cylinder { radius: 0.3, length: 0.1 }));
//! scene.join("axle", JointKind::Hinge, None, wheel, Pose::IDENTITY);
//!
//! let mut simulation = Simulation::new(&scene)?;
//! simulation.drive("axle", Target::Velocity(2.0))?;
//! for _ in 0..60 {
//!     simulation.step(1.0 / 60.0)?;
//! }
//! assert!((simulation.body_state(wheel).angular_velocity.z - 2.0).abs() < 0.01);
//! # Ok::<(), taut_scene::SimError>(())
//! ```

mod bodies;
mod convert;
mod edits;
mod engine;
mod export;
mod joints;
mod properties;
mod queries;
mod rig;
mod simulator;
mod snapshot;
mod wrenches;

use std::collections::BTreeMap;
use std::sync::Arc;

use taut_scene as plain;
use taut_scene::{
    Articulation, Assembly, AxisId, Dof, Engine, FilterRule, LinkFrame, Property, Scene, SimError, Simulator, Target,
};

use self::bodies::Shapes;
use self::edits::{AddedBody, AddedWeld};
#[doc(hidden)]
pub use self::export::geometry;
use self::rig::RunningRig;
use self::wrenches::AppliedWrenches;
use crate::{
    Axis, BodyId, BodyRef, ColliderId, ContactEdit, Drive, Error, JointDef, JointId, JointRef, Real, Settings, World,
};

/// The engine's shapes for a scene's geometries. Those that share their data are built once.
pub fn shapes<'a>(geometries: impl IntoIterator<Item = &'a plain::Geometry>) -> Result<Vec<crate::Shape>, Error> {
    let mut built = Shapes::default();
    geometries.into_iter().map(|geometry| built.shape(geometry)).collect()
}

/// A [`World`] built from a scene, which it answers for as a [`Simulator`] and an [`Engine`].
///
/// Bodies that are rigidly joined are merged into one body of the world. Each collider's user data is
/// the index of its body in the scene.
#[derive(Clone)]
pub struct Simulation {
    world: World,
    filter_rule: FilterRule,
    /// Shared between copies, until one is edited.
    articulation: Arc<Articulation>,
    /// The same before any edit.
    initial: Arc<Articulation>,
    added_bodies: Vec<AddedBody>,
    added_welds: Vec<AddedWeld>,
    changed_properties: BTreeMap<[usize; 3], Property>,
    applied: AppliedWrenches,
    /// The world's id for each merged body.
    body_ids: Vec<BodyId>,
    joints: Vec<SceneJoint>,
    /// Those of the scene's own joints.
    joint_names: Arc<BTreeMap<String, usize>>,
    rig: Option<Box<RunningRig>>,
    grab: Option<Grab>,
    warnings: Vec<String>,
}

#[derive(Clone)]
enum SceneJoint {
    /// The world's joint, and the degree of freedom of each axis.
    Live(JointId, &'static [Dof]),
    /// The positions of a joint whose two sides are one body.
    Merged(Vec<f64>),
}

/// The joint that drags a body.
#[derive(Clone, Copy)]
struct Grab {
    body: usize,
    local_point: plain::Vec3,
    joint: JointId,
}

fn about(subject: &str, name: &str) -> impl Fn(Error) -> SimError {
    move |error| SimError::new(format!("{subject} `{name}`: {error}"))
}

fn joint_names(scene: &Scene) -> Arc<BTreeMap<String, usize>> {
    Arc::new(scene.joints.iter().enumerate().map(|(index, joint)| (joint.name.clone(), index)).collect())
}

impl Simulation {
    /// Checks a scene and builds it, with the settings that it asks for.
    pub fn new(scene: &Scene) -> Result<Self, SimError> {
        let assembly = Assembly::new(scene)?;
        let defaults = Settings::default().with_gravity(convert::vector(scene.gravity));
        let world = World::with_settings(convert::settings(&scene.settings, &defaults))?;
        let mut simulation = Self { rig: RunningRig::new(scene), ..Self::empty(world, scene) };
        simulation.add_bodies(scene, &assembly)?;
        simulation.add_joints(scene, &assembly)?;
        simulation.initial = Arc::clone(&simulation.articulation);
        Ok(simulation)
    }

    /// One that knows none of the world's bodies and joints yet.
    fn empty(world: World, scene: &Scene) -> Self {
        Self {
            world,
            filter_rule: scene.filter_rule,
            articulation: Arc::default(),
            initial: Arc::default(),
            added_bodies: Vec::new(),
            added_welds: Vec::new(),
            changed_properties: BTreeMap::new(),
            applied: AppliedWrenches::default(),
            body_ids: Vec::new(),
            joints: Vec::new(),
            joint_names: joint_names(scene),
            rig: None,
            grab: None,
            warnings: Vec::new(),
        }
    }

    fn add_bodies(&mut self, source: &Scene, assembly: &Assembly) -> Result<(), SimError> {
        let first_link = self.body_count();
        let mut shapes = Shapes::default();
        for (body, owners) in assembly.scene.bodies.iter().zip(&assembly.collider_links) {
            let colliders = body.colliders.iter().zip(owners).map(|(collider, &owner)| {
                let def =
                    shapes.collider(collider, self.filter_rule).map_err(about("body", &source.bodies[owner].name))?;
                Ok(def.user_data((first_link + owner) as u64))
            });
            let colliders = colliders.collect::<Result<_, SimError>>()?;
            self.body_ids.push(bodies::add_body(&mut self.world, body, colliders).map_err(about("body", &body.name))?);
        }
        let links = assembly.links.iter().zip(&assembly.masses).zip(&source.bodies);
        let links = links.map(|((&link, &mass), body)| (link, mass, body.kind));
        Arc::make_mut(&mut self.articulation).add_bodies(&assembly.scene.bodies, links);
        self.warnings.extend_from_slice(&assembly.warnings);
        Ok(())
    }

    fn add_joints(&mut self, source: &Scene, assembly: &Assembly) -> Result<(), SimError> {
        let assembled = &assembly.scene.joints;
        let mut ids = Vec::with_capacity(assembled.len());
        for joint in assembled {
            let parent = joint.parent.map_or(BodyId::WORLD, |parent| self.body_ids[parent]);
            let def = joints::joint_def(joint, parent, self.body_ids[joint.child]);
            ids.push(self.world.add_joint(def).map_err(about("joint", &joint.name))?);
        }
        for coupling in &assembly.scene.couplings {
            let side = |id: AxisId| (ids[id.joint], joints::axis(assembled[id.joint].kind.dofs()[id.axis]));
            let ratio = coupling.ratio as Real;
            let offset = coupling.offset as Real;
            let leader = side(coupling.leader);
            let follower = side(coupling.follower);
            let def = match coupling.second_leader {
                Some((id, share)) => {
                    JointDef::differential([(leader, ratio), (side(id), share as Real)], follower, offset)
                }
                None => JointDef::coupling(leader, follower, ratio, offset),
            };
            self.world
                .add_joint(def.play(coupling.play as Real))
                .map_err(about("the coupling of joint", &assembled[coupling.follower.joint].name))?;
        }
        let articulation = Arc::make_mut(&mut self.articulation);
        articulation.add_couplings(&source.couplings);
        for (joint, kept) in assembly.joints.iter().enumerate() {
            articulation.add_joint(&source.joints[joint], kept.map(|index| &assembled[index]));
            self.joints.push(match *kept {
                Some(index) => SceneJoint::Live(ids[index], assembled[index].kind.dofs()),
                None => {
                    SceneJoint::Merged((0..).map_while(|axis| source.joint_position(AxisId { joint, axis })).collect())
                }
            });
        }
        Ok(())
    }

    /// Gives the first axis of the joint with this name a position, a velocity or a force to aim for, or `None` to
    /// switch its motor off. The axis keeps its caps on force and speed.
    pub fn drive(&mut self, joint: &str, target: impl Into<Option<Target>>) -> Result<(), SimError> {
        let unknown =
            || SimError::new(format!("there is no joint `{joint}`; give its whole name, as the scene has it"));
        let index = *self.joint_names.get(joint).ok_or_else(unknown)?;
        let driven = self.set_target(AxisId { joint: index, axis: 0 }, target.into());
        driven.map_err(|error| SimError::new(format!("joint `{joint}`: {error}")))
    }

    /// Steps as [`World::step_with`] does, with the scene's actuators and sensors at work.
    pub fn step_with(&mut self, dt: f64, edit: impl FnMut(&mut ContactEdit)) -> Result<(), SimError> {
        self.step_by(dt, |world, dt| world.step_with(dt, edit).map(drop))
    }

    fn step_by(&mut self, dt: f64, step: impl FnOnce(&mut World, Real) -> Result<(), Error>) -> Result<(), SimError> {
        self.prepare_rig(dt)?;
        step(&mut self.world, dt as Real)?;
        self.applied.end_step();
        Ok(())
    }

    /// What had to be made up to simulate the scene, or left out to describe the world.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The world.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The world, for whatever a [`Simulator`] cannot do. A body that you remove reads as at rest at the origin.
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    /// The body of the world that the scene's body of this index is part of.
    pub fn body_id(&self, body: usize) -> Option<BodyId> {
        self.articulation.links().get(body).map(|link| self.body_ids[link.body])
    }

    /// The joint of the world for the scene's joint of this index; `None` if its two sides were merged.
    pub fn joint_id(&self, joint: usize) -> Option<JointId> {
        match *self.joints.get(joint)? {
            SceneJoint::Live(id, _) => Some(id),
            SceneJoint::Merged(_) => None,
        }
    }

    /// Where one of the scene's bodies lies on the world's, and that body's id.
    fn link(&self, body: usize) -> Result<(LinkFrame, BodyId), SimError> {
        self.articulation.link(body).map(|link| (link, self.body_ids[link.body]))
    }

    fn world_body(&self, body: usize) -> Option<BodyRef<'_>> {
        self.world.body(self.body_id(body)?).ok()
    }

    /// `None` if there is no such axis, or its joint was merged or has broken.
    fn world_axis(&self, id: AxisId) -> Option<(JointRef<'_>, Axis)> {
        match *self.joints.get(id.joint)? {
            SceneJoint::Live(joint, dofs) => Some((self.world.joint(joint).ok()?, joints::axis(*dofs.get(id.axis)?))),
            SceneJoint::Merged(_) => None,
        }
    }

    /// The world's names for an axis whose joint was not merged. The joint may be gone.
    fn axis_ids(&self, id: AxisId) -> Result<(JointId, Axis), SimError> {
        match self.joints.get(id.joint) {
            Some(&SceneJoint::Live(joint, dofs)) if id.axis < dofs.len() => Ok((joint, joints::axis(dofs[id.axis]))),
            _ => Err(SimError::new("there is no such free axis to drive; name a joint that can move")),
        }
    }

    /// Changes what acts on an axis.
    fn edit_drive(&mut self, id: AxisId, edit: impl FnOnce(Drive) -> Drive) -> Result<(), SimError> {
        let (joint, axis) = self.axis_ids(id)?;
        let drive = edit(self.world.joint(joint)?.drive(axis));
        Ok(self.world.set_drive(joint, axis, drive)?)
    }

    /// The same, but it passes over a joint that is not active.
    fn edit_active_drive(&mut self, id: AxisId, edit: impl FnOnce(Drive) -> Drive) -> Result<(), SimError> {
        if self.is_joint_active(id.joint) { self.edit_drive(id, edit) } else { Ok(()) }
    }

    /// The scene's body that a collider belongs to. One that was added straight to the world belongs to none.
    fn owner(&self, collider: ColliderId) -> Option<usize> {
        let collider = self.world.collider(collider).ok()?;
        Some(collider.user_data() as usize).filter(|&body| self.body_id(body) == Some(collider.body()))
    }
}

impl std::fmt::Debug for Simulation {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Simulation").field("bodies", &self.body_count()).field("joints", &self.joints.len()).finish()
    }
}
