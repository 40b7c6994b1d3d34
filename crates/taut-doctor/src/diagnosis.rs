//! What an examination finds.

use taut_scene::{Scene, Signal, Vec3};

use crate::case::Case;
use crate::{Limits, Tuning};

/// The result of an examination. It prints as a short report.
#[derive(Clone)]
#[non_exhaustive]
pub struct Diagnosis {
    /// Whether the whole duration was watched, with no symptom over its limit and no fault found.
    pub healthy: bool,
    /// False if the time ran out. What is here still holds, but there may be more to find.
    pub complete: bool,
    /// The causes, most important first: faults, and then warnings.
    pub findings: Vec<Finding>,
    /// What went wrong in the run, earliest first.
    pub symptoms: Vec<Symptom>,
    /// What was tried in order to separate the causes.
    pub experiments: Vec<Experiment>,
    /// The patient's settings.
    pub tuning: Tuning,
    /// The limits that it was held to.
    pub limits: Limits,
    /// The simulated time that it was watched for, in s.
    pub watched: f64,
    /// The worst that was seen in that time.
    pub figures: Figures,
    /// The cheapest cure that keeps the scene's physics, or else the cheapest edit. A healthy scene's removes warnings.
    pub cure: Option<Cure>,
    /// The cheapest cure with the patient's solver, where `cure` changes it.
    pub same_solver: Option<Cure>,
    /// Other cures.
    pub alternatives: Vec<Cure>,
    /// For a healthy scene, the cheapest settings that keep it so, if any are cheaper than its own.
    pub cheapest: Option<Cure>,
    /// What the examination cost.
    pub cost: Cost,
    /// Anything that limits what the diagnosis can say.
    pub notes: Vec<String>,
    pub(crate) case: Case,
    /// The bodies to highlight.
    pub(crate) culprits: Vec<usize>,
}

impl std::fmt::Debug for Diagnosis {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.json())
    }
}

/// A reason why a scene misbehaves, or may.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Finding {
    /// Its kind.
    pub cause: Cause,
    /// Whether it makes the scene unhealthy.
    pub severity: Severity,
    /// The names of the bodies, joints and hair concerned.
    pub subjects: Vec<String>,
    /// What is wrong, and what to do.
    pub message: String,
}

/// How much a finding matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Severity {
    /// It causes a symptom, or the scene as it is written cannot be right.
    Fault,
    /// It did no harm that was seen.
    Warning,
}

/// A kind of finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cause {
    /// A heavy body depends on light ones.
    MassRatio,
    /// The solver needs more passes or substeps.
    SlowConvergence,
    /// A spring is too fast for the substeps.
    TooStiff,
    /// A softness that the scene asks for gives way under its load.
    TooSoft,
    /// Bodies move too far in a step for contacts to be found in time.
    CollisionRate,
    /// Joints, motors or contacts demand what cannot all hold.
    FightingConstraints,
    /// Bodies start inside each other.
    InitialOverlap,
    /// A joint starts open, or past a limit.
    ViolatedJoint,
    /// An inertia is impossible, or does not fit its shape.
    BadInertia,
    /// A wide margin deflects a body that would have missed.
    GhostContact,
    /// A hull has many faces that are nearly in one plane.
    ComplexHull,
    /// Some numbers seem not to be in metres, seconds and radians.
    Units,
    /// The substeps are too short for single precision.
    Rounding,
    /// No experiment removed the symptom, and no check explains it.
    Unexplained,
    /// Hair will not settle, or may not.
    Hair(taut_hair::Cause),
}

impl Cause {
    /// The name that reports use.
    pub fn name(self) -> &'static str {
        match self {
            Self::MassRatio => "mass-ratio",
            Self::SlowConvergence => "slow-convergence",
            Self::TooStiff => "too-stiff",
            Self::TooSoft => "too-soft",
            Self::CollisionRate => "collision-rate",
            Self::FightingConstraints => "fighting-constraints",
            Self::InitialOverlap => "initial-overlap",
            Self::ViolatedJoint => "violated-joint",
            Self::BadInertia => "bad-inertia",
            Self::GhostContact => "ghost-contact",
            Self::ComplexHull => "complex-hull",
            Self::Units => "units",
            Self::Rounding => "rounding",
            Self::Unexplained => "unexplained",
            Self::Hair(cause) => cause.name(),
        }
    }
}

/// A kind of misbehaviour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum SymptomKind {
    /// A body was deflected by one that it would have missed.
    GhostHit,
    /// A body's middle passed into another.
    Tunnelling,
    /// A chain's joints opened.
    Stretch,
    /// A joint turned past a limit.
    Limit,
    /// A joint bent about a locked axis.
    Bend,
    /// Bodies stayed inside each other.
    Penetration,
    /// Bodies gained energy with nothing to drive them.
    Energy,
    /// A linkage lost energy with nothing to brake it.
    EnergyLoss,
    /// A linkage's momentum or angular momentum changed with nothing to hold it.
    Momentum,
    /// A body that should rest kept shaking.
    Jitter,
    /// Bodies that went nowhere did not come to rest, or did not fall asleep.
    Restless,
    /// A motor with no cap on its force is held still.
    Stall,
    /// A body turned non-finite.
    Divergence,
    /// An island ran out of its work budget. It is no alarm by itself.
    Budget,
    /// Hair on a still head kept flickering.
    HairJitter,
}

impl SymptomKind {
    /// The name that reports use.
    pub fn name(self) -> &'static str {
        match self {
            Self::GhostHit => "ghost-hit",
            Self::Tunnelling => "tunnelling",
            Self::Stretch => "stretch",
            Self::Penetration => "penetration",
            Self::Energy => "energy",
            Self::Limit => "limit",
            Self::Bend => "bend",
            Self::EnergyLoss => "energy-loss",
            Self::Momentum => "momentum",
            Self::Jitter => "jitter",
            Self::Restless => "restless",
            Self::Stall => "stall",
            Self::Divergence => "divergence",
            Self::Budget => "budget",
            Self::HairJitter => "hair-jitter",
        }
    }
}

/// Misbehaviour that was seen.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Symptom {
    /// Its kind.
    pub kind: SymptomKind,
    /// The names of the bodies, joints or hair where it first showed.
    pub subjects: Vec<String>,
    /// When it first showed, in s.
    pub time: f64,
    /// Where it first showed, in m.
    pub position: Vec3,
    /// The worst share, or angle in rad; or, for a kind that either happens or does not, the number of times that it was seen.
    pub worst: f64,
    /// When it was worst, in s.
    pub worst_time: f64,
    /// The most that is healthy.
    pub limit: f64,
    /// What the engine itself found worst there when it was first seen, and that error over its tolerance, if above 1.
    pub signal: Option<(Signal, f64)>,
}

/// The worst that a run showed, as the shares and angles that [`Limits`] describes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Figures {
    /// The stretch of a chain.
    pub stretch: f64,
    /// An overlap that lasted.
    pub penetration: f64,
    /// The deepest overlap, however brief.
    pub peak_penetration: f64,
    /// The energy gained.
    pub energy: f64,
    /// The energy lost.
    pub energy_loss: f64,
    /// The change of momentum or angular momentum.
    pub momentum: f64,
    /// The angle past a joint's limit.
    pub past_limit: f64,
    /// The angle about a joint's locked axes.
    pub bend: f64,
    /// The shaking of a body at rest.
    pub jitter: f64,
    /// The share of free hair points that flickered by over 1 mm on a still head.
    pub hair_jitter: f64,
}

/// One change that was tried against a symptom.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Experiment {
    /// What was changed.
    pub change: String,
    /// What that did.
    pub effect: Effect,
}

/// What an experiment did to a symptom.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Effect {
    /// Little or nothing.
    None,
    /// It fell to a third or less, and stayed over its limit.
    Lessens,
    /// It stayed within its limit.
    Removes,
}

/// Settings and edits with which the scene was run for the whole duration, and was healthy.
#[derive(Clone)]
#[non_exhaustive]
pub struct Cure {
    /// The settings.
    pub tuning: Tuning,
    /// The changes to the scene; empty if the settings are enough.
    pub edits: Vec<Edit>,
    /// The worst that was seen with it.
    pub after: Figures,
    /// Its work as a multiple of the patient's. It is counted and not timed, and so is rough but repeatable.
    pub cost: f64,
    pub(crate) case: Case,
}

impl Cure {
    /// The scene with the edits and the settings. A scene cannot hold the precision.
    pub fn scene(&self) -> Scene {
        let mut scene = (*self.case.scene).clone();
        self.tuning.write_into(&mut scene);
        scene
    }
}

impl std::fmt::Debug for Cure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut fields = f.debug_struct("Cure");
        fields
            .field("tuning", &self.tuning)
            .field("edits", &self.edits)
            .field("cost", &self.cost)
            .finish_non_exhaustive()
    }
}

/// A change to a scene.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Edit {
    /// The names of the bodies, joints and hair that it changes; empty if it changes the whole scene.
    pub subjects: Vec<String>,
    /// What to do.
    pub description: String,
}

/// Work, in plain runs of the patient for the whole duration.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Cost {
    /// Watching it, and the experiments.
    pub diagnosis: f64,
    /// Running cures and cheaper settings, those that failed included.
    pub confirming: f64,
}
