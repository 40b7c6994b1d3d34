//! The figures of quality.

use std::cell::OnceCell;

use glam::{DQuat, DVec3};

use super::{State, geometry};
use crate::Hit;
use crate::scene::{Body, Joint, JointKind, Motion, Pose, Scene};

/// A measure of quality at one moment. Lengths in the fields are in m, energies in J, and bodies are indices into the scene's.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "each variant describes its fields")]
pub enum Metric {
    /// The farthest that a body is from its start, in cm.
    Drift,
    /// The deepest overlap of two convex shapes, in cm.
    DeepestOverlap,
    /// The mean depth of the pairs that overlap, in cm.
    MeanOverlap,
    /// How many bodies have their origin under the height `ground(x, z)`.
    Lost { ground: fn(f64, f64) -> f64 },
    /// The widest gap in a joint, in cm.
    JointGap,
    /// The farthest that a joint is past an angular limit, in degrees.
    BeyondLimits,
    /// The sum of the joints' gaps, in percent of `length`.
    Stretch { length: f64 },
    /// The rise in energy, if any, in percent of `scale`.
    EnergyGained { scale: f64 },
    /// 100 less the energy lost, in percent of `scale`.
    EnergyKept { scale: f64 },
    /// How far `body` is below `rest_height`, in mm.
    Sag { body: usize, rest_height: f64 },
    /// How far `body` has moved sideways, in mm.
    Sway { body: usize },
    /// The mean distance of the bodies that motors turn from their starts, in m.
    Driven,
    /// The highest speed, in mm/s.
    Speed,
    /// How many rays hit something.
    RayHits,
    /// How many of a sample of the rays have a wrong distance or normal, or a wrong miss.
    WrongRays,
}

impl Metric {
    pub(super) fn label(&self) -> &'static str {
        match self {
            Self::Drift => "drift cm",
            Self::DeepestOverlap => "deepest overlap cm",
            Self::MeanOverlap => "mean overlap cm",
            Self::Lost { .. } => "lost",
            Self::JointGap => "joint gap cm",
            Self::BeyondLimits => "beyond limits deg",
            Self::Stretch { .. } => "stretch %",
            Self::EnergyGained { .. } => "energy gained %",
            Self::EnergyKept { .. } => "energy kept %",
            Self::Sag { .. } => "sag mm",
            Self::Sway { .. } => "sway mm",
            Self::Driven => "driven m",
            Self::Speed => "speed mm/s",
            Self::RayHits => "hits",
            Self::WrongRays => "wrong",
        }
    }

    /// The value at one moment.
    pub(super) fn measure(&self, now: &Evidence) -> f64 {
        let moved = |body: &Body, pose: Pose| pose.position - body.pose.position;
        match *self {
            Self::Drift => 1e2 * greatest(now.moving().map(|(body, state)| moved(body, state.pose).length())),
            Self::DeepestOverlap => 1e2 * greatest(now.overlaps().iter().copied()),
            Self::MeanOverlap => 1e2 * now.overlaps().iter().sum::<f64>() / now.overlaps().len().max(1) as f64,
            Self::Lost { ground } => {
                let positions = now.moving().map(|(_, state)| state.pose.position);
                positions.filter(|at| at.y < ground(at.x, at.z)).count() as f64
            }
            Self::JointGap => 1e2 * greatest(now.joint_gaps()),
            Self::BeyondLimits => greatest(now.scene.joints.iter().map(|joint| now.beyond_limits(joint))).to_degrees(),
            Self::Stretch { length } => 1e2 * now.joint_gaps().sum::<f64>() / length,
            Self::EnergyGained { scale } => 1e2 * now.energy_change().max(0.0) / scale,
            Self::EnergyKept { scale } => 1e2 * (1.0 + now.energy_change() / scale),
            Self::Sag { body, rest_height } => 1e3 * (rest_height - now.pose(body).position.y),
            Self::Sway { body } => 1e3 * moved(&now.scene.bodies[body], now.pose(body)).with_y(0.0).length(),
            Self::Driven => {
                let distance = |wheel: usize| moved(&now.scene.bodies[wheel], now.pose(wheel)).length();
                now.wheels().map(distance).sum::<f64>() / now.wheels().count().max(1) as f64
            }
            Self::Speed => 1e3 * greatest(now.moving().map(|(_, state)| state.velocity.linear.length())),
            Self::RayHits => now.hits.iter().flatten().count() as f64,
            Self::WrongRays => geometry::wrong_rays(now.scene, now.states, now.hits) as f64,
        }
    }
}

fn greatest(values: impl Iterator<Item = f64>) -> f64 {
    values.fold(0.0, f64::max)
}

/// A scene at one moment.
pub(super) struct Evidence<'a> {
    scene: &'a Scene,
    states: &'a [Option<State>],
    hits: &'a [Option<Hit>],
    overlaps: OnceCell<Vec<f64>>,
}

impl<'a> Evidence<'a> {
    pub fn new(scene: &'a Scene, states: &'a [Option<State>], hits: &'a [Option<Hit>]) -> Self {
        Self { scene, states, hits, overlaps: OnceCell::new() }
    }

    fn pose(&self, body: usize) -> Pose {
        self.states[body].expect("a body that a joint or a metric names stays throughout").pose
    }

    fn moving(&self) -> impl Iterator<Item = (&Body, State)> {
        let present = self.scene.bodies.iter().zip(self.states).filter_map(|(body, state)| Some((body, (*state)?)));
        present.filter(|(body, _)| body.motion == Motion::Dynamic)
    }

    fn wheels(&self) -> impl Iterator<Item = usize> {
        let has_motor = |joint: &&Joint| matches!(joint.kind, JointKind::Hinge { motor: Some(_), .. });
        self.scene.joints.iter().filter(has_motor).map(|joint| joint.bodies[1])
    }

    fn overlaps(&self) -> &[f64] {
        self.overlaps.get_or_init(|| geometry::overlaps(self.scene, self.states))
    }

    fn frames(&self, joint: &Joint) -> [Pose; 2] {
        [0, 1].map(|end| self.pose(joint.bodies[end]) * joint.frames[end])
    }

    fn joint_gaps(&self) -> impl Iterator<Item = f64> {
        self.scene.joints.iter().map(|joint| self.frames(joint)).map(|[a, b]| a.position.distance(b.position))
    }

    /// In rad; negative within the limits.
    fn beyond_limits(&self, joint: &Joint) -> f64 {
        let [first, second] = self.frames(joint);
        let turn = first.rotation.conjugate() * second.rotation;
        match joint.kind {
            JointKind::Hinge { limits: Some([least, most]), .. } => (least - twist(turn)).max(twist(turn) - most),
            JointKind::Cone { swing, twist: most } => {
                ((turn * DVec3::X).angle_between(DVec3::X) - swing).max(twist(turn).abs() - most)
            }
            _ => 0.0,
        }
    }

    /// Counts the bodies whose mass is given outright.
    fn energy_change(&self) -> f64 {
        let energy = |body: &Body, State { pose, velocity }| {
            let mass = body.mass?;
            let spin = pose.rotation.conjugate() * velocity.angular;
            let potential = -self.scene.gravity.dot(pose.transform(mass.centre));
            Some(mass.mass * (velocity.linear.length_squared() / 2.0 + potential) + spin.dot(mass.inertia * spin) / 2.0)
        };
        let start = |body: &Body| State { pose: body.pose, velocity: body.velocity };
        self.moving().filter_map(|(body, state)| Some(energy(body, state)? - energy(body, start(body))?)).sum()
    }
}

/// The part of a rotation that is about the x axis, from -π to π.
fn twist(turn: DQuat) -> f64 {
    2.0 * (turn.x / turn.w).atan()
}
