//! Describes a live world as a scene. This is the only file of the module that reads the engine's own records.

use std::collections::BTreeMap;
use std::sync::Arc;

use taut_scene as plain;
use taut_scene::{Articulation, AxisId, FilterRule, Geometry, JointKind, LinkFrame, Scene, Target};

use super::convert::{self, plain_vector};
use super::{SceneJoint, Simulation, joints};
use crate::{Axis, BodyId, BodyKind, BodyRef, ColliderRef, Drive, JointId, JointRef, Material, Pose, Shape, World};
use taut_core::collision::shape::Kind;
use taut_core::model::{Joint, Motor, Relation, Slides, Turns};

/// A scene's geometry for one of the engine's shapes.
pub fn geometry(shape: &Shape) -> Geometry {
    Geometries::default().geometry(shape)
}

/// Describes each shared shape once. The shapes must outlive it, since it knows them by address.
#[derive(Default)]
struct Geometries(BTreeMap<usize, Geometry>);

impl Geometries {
    fn geometry(&mut self, shape: &Shape) -> Geometry {
        let address = match &shape.0 {
            Kind::Hull(hull) => Arc::as_ptr(hull).addr(),
            Kind::Mesh(mesh) => Arc::as_ptr(mesh).addr(),
            Kind::HeightField(field) => Arc::as_ptr(field).addr(),
            Kind::Compound(compound) => Arc::as_ptr(compound).addr(),
            Kind::Sphere { .. }
            | Kind::Capsule { .. }
            | Kind::Cuboid { .. }
            | Kind::Cylinder { .. }
            | Kind::Cone { .. }
            | Kind::Ellipsoid { .. }
            | Kind::Plane
            | Kind::Triangle(_) => return self.describe(shape),
        };
        let geometry = self.0.get(&address).cloned().unwrap_or_else(|| self.describe(shape));
        self.0.insert(address, geometry.clone());
        geometry
    }

    fn describe(&mut self, shape: &Shape) -> Geometry {
        match &shape.0 {
            &Kind::Sphere { radius } => Geometry::Sphere { radius: radius as f64 },
            &Kind::Capsule { radius, half } => Geometry::Capsule { radius: radius as f64, length: 2.0 * half as f64 },
            &Kind::Cuboid { half } => Geometry::cuboid(plain_vector(half) * 2.0),
            &Kind::Cylinder { radius, half } => Geometry::Cylinder { radius: radius as f64, length: 2.0 * half as f64 },
            &Kind::Cone { radius, half } => Geometry::Cone { radius: radius as f64, length: 2.0 * half as f64 },
            &Kind::Ellipsoid { radii } => Geometry::Ellipsoid { radii: plain_vector(radii) },
            Kind::Plane => Geometry::Plane,
            Kind::Triangle(corners) => Geometry::Triangle(corners.map(plain_vector)),
            Kind::Hull(hull) => Geometry::Hull(hull.vertices.iter().copied().map(plain_vector).collect()),
            Kind::Mesh(mesh) => Geometry::Mesh(Arc::new(plain::Mesh::new(
                mesh.vertices.iter().copied().map(plain_vector).collect(),
                mesh.triangles.clone(),
            ))),
            Kind::HeightField(field) => Geometry::HeightField(Arc::new(plain::HeightField::new(
                field.columns,
                field.heights.len() / field.columns,
                field.size.map(|side| side as f64),
                field.heights.iter().map(|&height| height as f64).collect(),
            ))),
            Kind::Compound(compound) => {
                let parts = compound.parts.iter().map(|part| (pose(part.pose.to_f64()), self.geometry(&part.shape)));
                Geometry::Compound(parts.map(|(pose, geometry)| plain::Part::new(pose, geometry)).collect())
            }
        }
    }
}

/// With its rotation of unit length in `f64`.
fn pose(pose: Pose<f64>) -> plain::Pose {
    convert::plain_pose(Pose::new(pose.position, pose.rotation.normalized()))
}

impl Simulation {
    /// Takes over a live world, and describes it as it is now: to save it, record it or examine it.
    ///
    /// The simulation goes on exactly as the world would have. Bodies and joints are named as their ids print, such as
    /// `body 3`, and the scene's first body is [`BodyId::WORLD`]. The colliders' user data is overwritten.
    /// [`warnings`](Self::warnings) lists what a scene cannot say.
    pub fn from_world(mut world: World) -> (Scene, Self) {
        let body_ids: Vec<BodyId> =
            world.model.bodies.slots().map(|slot| BodyId::at(&world.model.bodies, slot)).collect();
        let mut export = Export { world: &world, body_ids: &body_ids, scene: Scene::default(), losses: Vec::new() };
        export.bodies();
        let joints = export.joints();
        let Export { mut scene, losses, .. } = export;
        scene.gravity = plain_vector(world.model.settings.gravity);
        scene.settings = convert::plain_settings(&world.model.settings);
        scene.dt = world.state.last_step.map(|last| last.dt as f64);

        for slot in world.model.colliders.slots().collect::<Vec<_>>() {
            let owner = BodyId::at(&world.model.bodies, world.model.colliders[slot].body);
            world.model.colliders[slot].user_data = place(&body_ids, owner) as u64;
        }
        let mut articulation = Articulation::default();
        let links = scene.bodies.iter().enumerate();
        let links =
            links.map(|(index, body)| (LinkFrame::identity(index), body.inertial.unwrap_or_default(), body.kind));
        articulation.add_bodies(&scene.bodies, links);
        scene.joints.iter().for_each(|joint| articulation.add_joint(joint, Some(joint)));
        articulation.add_couplings(&scene.couplings);
        let initial = Arc::new(articulation);
        let articulation = Arc::clone(&initial);
        let simulation =
            Self { articulation, initial, body_ids, joints, warnings: losses, ..Self::empty(world, &scene) };
        (scene, simulation)
    }
}

/// Makes the default stiffness that of steps of `dt` seconds at once.
pub(super) fn skip_stiffness_ramp(world: &mut World, dt: f64) {
    if let Some(last) = &mut world.state.last_step {
        last.eased_substep = dt as crate::Real / world.model.settings.substeps as crate::Real;
    }
}

pub(super) fn gravity_scale(world: &World, body: BodyId) -> f64 {
    world.model.bodies[body.slot].gravity_scale as f64
}

/// Where an id stands in a list of them that is in the order of their slots.
fn place<Id: Ord>(ids: &[Id], id: Id) -> usize {
    ids.partition_point(|other| *other < id)
}

struct Export<'a> {
    world: &'a World,
    body_ids: &'a [BodyId],
    scene: Scene,
    losses: Vec<String>,
}

impl Export<'_> {
    /// Notes the first of each kind.
    fn lose(&mut self, applies: bool, what: &str, subject: impl std::fmt::Display) {
        let opening = format!("a scene cannot keep {what}");
        if applies && !self.losses.iter().any(|loss| loss.starts_with(&opening)) {
            self.losses.push(format!("{opening}, as {subject} has"));
        }
    }

    fn bodies(&mut self) {
        let world = self.world;
        let mut shapes = Geometries::default();
        let either_way = world.colliders().filter(|collider| collider.filter().either_way).count();
        let all_either = either_way > 0 && either_way == world.model.colliders.len();
        self.scene.filter_rule = if all_either { FilterRule::Either } else { FilterRule::Both };
        self.lose(either_way > 0 && !all_either, "filters of both rules", "the world");
        self.lose(world.model.settings.iterations.len() > 1, "a schedule of iterations", "the world");
        for view in self.body_ids.iter().filter_map(|&id| world.body(id).ok()) {
            self.lose(world.model.bodies[view.id().slot].properties.locked_rotation, "a locked rotation", view.id());
            self.lose(!view.is_enabled(), "a disabled body", view.id());
            self.lose(view.collision_exceptions().next().is_some(), "a collision exception", view.id());
            for own in view.colliders() {
                self.lose(
                    own.detects_sensors() || own.detects_fixed(),
                    "a sensor of sensors or of fixed colliders",
                    own.id(),
                );
                self.lose(own.piece_materials().is_some(), "a material for each piece", own.id());
                self.lose(has_holes(own.shape()), "holes in a height field", own.id());
            }
            let mut described = body(world, view);
            described.colliders = view.colliders().map(|view| collider(world, view, &mut shapes)).collect();
            described.colliders.reverse();
            self.scene.add_body(described);
        }
    }

    fn joints(&mut self) -> Vec<SceneJoint> {
        let world = self.world;
        let (relations, framed): (Vec<_>, Vec<_>) =
            world.joints().partition(|view| world.model.joints[view.id().slot].relation.is_some());
        let live = framed.iter().map(|&view| self.joint(view)).collect();
        let ids: Vec<JointId> = framed.iter().map(JointRef::id).collect();
        for view in relations {
            let coupling = self.coupling(&world.model.joints[view.id().slot], &ids);
            self.lose(coupling.is_none(), "an area, a volume or a coupling of hidden axes", view.id());
            self.scene.couplings.extend(coupling);
        }
        live
    }

    fn joint(&mut self, view: JointRef) -> SceneJoint {
        let state = &self.world.model.joints[view.id().slot];
        let [a, b] = [0, 1].map(|side| place(self.body_ids, BodyId::at(&self.world.model.bodies, state.bodies[side])));
        let kind = kind(state, view);
        let frames = view.frames().map(pose);
        let axes: Vec<Axis> = joints::axes(kind).collect();
        let mut joint = plain::Joint::new(view.id().to_string(), kind, (a > 0).then_some(a), b);
        joint.parent_frame = self.scene.bodies[a].pose.to_local(frames[0]);
        joint.child_frame = self.scene.bodies[b].pose.to_local(frames[1]);
        for ((described, &which), &turns) in joint.axes.iter_mut().zip(&axes).zip(kind.turning_axes()) {
            let locked = state.fixed_axes & which.bit() != 0;
            *described = if locked { plain::Axis::limited(0.0, 0.0) } else { axis(view.drive(which)) };
            described.start = if turns { view.position(which) } else { 0.0 };
        }
        // A joint to the world keeps nothing apart.
        joint.collide = state.collide || b == 0;
        joint.softness = state.softness.map(convert::plain_softness);
        joint.break_force = state.break_force as f64;
        joint.break_torque = state.break_torque as f64;
        let is_swing = |which| which == Axis::AboutX && matches!(kind, JointKind::Cone { .. });
        let hidden = |which| !axes.contains(&which) && !is_swing(which) && view.drive(which) != Drive::FREE;
        self.lose(Axis::ALL.into_iter().any(hidden), "a drive on an axis that its kind of joint lacks", view.id());
        self.lose(state.ovality != 0.0, "an elliptical cone", view.id());
        self.lose(!state.enabled, "a disabled joint", view.id());
        self.scene.joints.push(joint);
        SceneJoint::Live(view.id(), kind.dofs())
    }

    fn coupling(&self, state: &Joint, ids: &[JointId]) -> Option<plain::Coupling> {
        let Some(&Relation::Coupling { axes, ratio, offset, second, play }) = state.relation.as_deref() else {
            return None;
        };
        let find = |(id, which)| {
            let joint = place(ids, id);
            let axis = joints::axes(self.scene.joints.get(joint)?.kind).position(|other| other == which)?;
            Some(AxisId { joint, axis })
        };
        let mut coupling = plain::Coupling::new(find(axes[0])?, find(axes[1])?, ratio as f64, offset as f64);
        coupling.play = play as f64;
        if let Some((axis, ratio)) = second {
            coupling.second_leader = Some((find(axis)?, ratio as f64));
        }
        Some(coupling)
    }
}

fn body(world: &World, view: BodyRef) -> plain::Body {
    let state = &world.model.bodies[view.id().slot];
    let mass = view.mass();
    let mut body = plain::Body::new(view.id().to_string(), view.kind());
    body.pose = pose(view.pose());
    body.linear_velocity = plain_vector(view.linear_velocity());
    body.angular_velocity = plain_vector(view.angular_velocity());
    body.inertial = (view.kind() == BodyKind::Dynamic).then(|| plain::Inertial {
        mass: mass.total,
        center: convert::plain_point(mass.center),
        inertia: plain::Mat3(mass.inertia().map(|row| row.map(|entry| entry as f64))),
    });
    body.linear_damping = state.properties.linear_damping as f64;
    body.angular_damping = state.properties.angular_damping as f64;
    body.gravity_scale = state.gravity_scale as f64;
    body.can_sleep = state.can_sleep;
    body.sleep_threshold = state.sleep_threshold as f64;
    body.locks = Axis::ALL.map(|axis| view.is_locked(axis));
    body.group = state.properties.group;
    body.ccd = state.ccd;
    body.min_margin = Some(state.properties.min_margin as f64).filter(|&margin| margin > 0.0);
    body.max_margin = Some(state.properties.max_margin as f64).filter(|margin| margin.is_finite());
    body.tolerance = view.tolerance().map(|tolerance| tolerance as f64);
    body.work_budget = view.work_budget();
    body
}

fn collider(world: &World, view: ColliderRef, shapes: &mut Geometries) -> plain::Collider {
    let mut collider = plain::Collider::new(shapes.geometry(view.shape()))
        .with_pose(pose(view.local_pose().to_f64()))
        .with_material(material(&view.material()));
    let filter = if view.is_enabled() { view.filter() } else { crate::Filter::NONE };
    collider.filter = plain::Filter::new(filter.member_of, filter.collides_with);
    collider.density = world.model.colliders[view.id().slot].properties.density as f64;
    collider.sensor = view.is_sensor();
    collider
}

fn has_holes(shape: &Shape) -> bool {
    shape.pieces().count() < shape.piece_count()
}

fn material(given: &Material) -> plain::Material {
    let mut material = plain::Material::new(given.friction as f64, given.restitution as f64);
    // A scene's threshold is finite.
    material.restitution_threshold = given.restitution_threshold.map(|speed| (speed as f64).min(f32::MAX as f64));
    material.friction_combine = given.friction_combine;
    material.friction_priority = given.friction_priority;
    material.slippery = given.slippery;
    material.restitution_combine = given.restitution_combine;
    material.rolling_resistance = given.rolling_resistance as f64;
    material.spinning_resistance = given.spinning_resistance as f64;
    material.grain = given.grain.map(|(along, friction)| plain::Grain::new(plain_vector(along), friction as f64));
    material.surface_velocity = plain_vector(given.surface_velocity);
    material.surface_spin = plain_vector(given.surface_spin);
    material.softness = given.softness.map(convert::plain_softness);
    material
}

/// The kind that leaves the same axes free. A joint that was locked or unlocked further is a general one.
fn kind(state: &Joint, view: JointRef) -> JointKind {
    let locks_all_but =
        |kind: &JointKind| joints::axes(*kind).fold(0b111_111, |locked, axis| locked & !axis.bit()) == state.fixed_axes;
    match (state.layout.slides, state.layout.turns) {
        (Slides::Distance, _) => JointKind::Distance,
        (Slides::Screw, _) => JointKind::Screw { pitch: state.pitch as f64 },
        (_, Turns::Cone) => {
            JointKind::Cone { swing: (view.drive(Axis::AboutX).upper as f64).min(std::f64::consts::PI) }
        }
        (_, Turns::Vector) if state.fixed_axes == Axis::X.bit() | Axis::Y.bit() => JointKind::PointOnLine,
        (_, Turns::Vector) if locks_all_but(&JointKind::Ball) => JointKind::Ball,
        (Slides::World | Slides::Frame, Turns::Cardan | Turns::Vector) => {
            use JointKind::{Cylindrical, General, Hinge, Planar, Slider, Universal, Weld};
            [Weld, Hinge, Slider, Cylindrical, Planar, Universal].into_iter().find(locks_all_but).unwrap_or(General)
        }
    }
}

fn axis(drive: Drive) -> plain::Axis {
    let mut axis = plain::Axis::limited(drive.lower as f64, drive.upper as f64);
    axis.target = match drive.motor {
        Motor::Off => None,
        Motor::Velocity(velocity) => Some(Target::Velocity(velocity as f64)),
        Motor::Position(position) => Some(Target::Position(position as f64)),
        Motor::Force(force) => Some(Target::Force(force as f64)),
    };
    axis.max_force = drive.max_force as f64;
    axis.max_speed = drive.max_speed as f64;
    axis.speed_limit = drive.speed_limit as f64;
    axis.servo = drive.servo.map(convert::plain_stiffness);
    axis.spring =
        drive.spring.map(|(rest, stiffness)| plain::Spring::new(rest as f64, convert::plain_stiffness(stiffness)));
    axis.damping = drive.damping as f64;
    axis.friction = drive.friction as f64;
    axis.armature = drive.armature as f64;
    axis
}
