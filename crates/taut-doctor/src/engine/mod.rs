//! What the doctor needs of a running world beyond a [`Simulator`], in either precision.

use taut_scene::{BodyKind, Filter, FilterRule, Pose, Scene, Simulator, Vec3};

use crate::cost::Load;
use crate::{Error, Precision};

#[path = "."]
mod single {
    use taut as core;
    mod probe;
}

#[cfg(feature = "f64")]
#[path = "."]
mod double {
    use taut_f64 as core;
    #[allow(clippy::duplicate_mod, reason = "the two engines have one API, and so one probe")]
    mod probe;
}

/// Bodies and joints have the scene's indices.
pub(crate) trait Engine: Simulator + Send + Sync {
    /// A copy that goes on exactly as this would.
    fn fork(&self) -> Box<dyn Engine>;

    /// Takes on at once the stiffness that a run would have had with the present settings from its start.
    fn take_stiffness(&mut self, dt: f64);

    /// The engine's body that carries one of the scene's.
    fn carrier(&self, body: usize) -> Carrier;

    /// Whether a joint is solved: it was not merged away, and has not broken.
    fn holds(&self, joint: usize) -> bool;

    /// What the last step had to solve.
    fn load(&self) -> Load;

    /// The bodies that a line enters from outside, of those that a collider with this filter would touch.
    fn entered(&self, line: [Vec3; 2], filter: Filter, rule: FilterRule) -> Vec<usize>;

    /// The other colliders that would be `within` reach of a body's, in m, if it had this pose.
    fn near(&self, body: usize, pose: Pose, within: f64) -> Vec<Near>;
}

pub(crate) struct Carrier {
    pub id: usize,
    pub kind: BodyKind,
    /// In kg.
    pub mass: f64,
}

#[derive(Clone, Copy)]
pub(crate) struct Near {
    pub body: usize,
    /// In m; negative for overlap.
    pub gap: f64,
    /// Out of `body`.
    pub normal: Vec3,
}

pub(crate) fn start(scene: &Scene, precision: Precision) -> Result<Box<dyn Engine>, Error> {
    match precision {
        Precision::F32 => Ok(Box::new(taut::scene::Simulation::new(scene)?)),
        #[cfg(feature = "f64")]
        Precision::F64 => Ok(Box::new(taut_f64::scene::Simulation::new(scene)?)),
        #[cfg(not(feature = "f64"))]
        Precision::F64 => Err(Error::new("the precision is f64; turn on the feature `f64` of taut-doctor")),
    }
}
