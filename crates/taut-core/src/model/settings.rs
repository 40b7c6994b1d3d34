//! How a world steps.

use super::Solver;
use crate::lanes::Level;
use crate::threads::MOST_THREADS;
use crate::{Error, Real, Vec3, check};

/// Far above any real use; it turns a mistyped count into an error and not a hang.
const MOST_PASSES: u32 = 10_000;

/// Stiffness that does not depend on the masses involved.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Softness {
    /// The natural frequency, in Hz.
    pub frequency: Real,
    /// 1 is critical damping.
    pub damping_ratio: Real,
}

impl Softness {
    /// A spring of this frequency, in Hz, and damping ratio.
    pub const fn new(frequency: Real, damping_ratio: Real) -> Self {
        Self { frequency, damping_ratio }
    }

    #[doc(hidden)]
    pub fn check(self) -> Result<(), Error> {
        check::positive("frequency", self.frequency, "Hz")?;
        check::not_negative("damping ratio", self.damping_ratio, "")
    }
}

/// How a world steps.
#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    #[doc(hidden)]
    pub gravity: Vec3,
    #[doc(hidden)]
    pub substeps: u32,
    /// Passes in each substep; the last entry serves all later substeps.
    #[doc(hidden)]
    pub iterations: Vec<u32>,
    #[doc(hidden)]
    pub solver: Solver,
    #[doc(hidden)]
    pub tolerance: Real,
    #[doc(hidden)]
    pub work_budget: u32,
    #[doc(hidden)]
    pub sleep: bool,
    #[doc(hidden)]
    pub threads: usize,
    #[doc(hidden)]
    pub contact_softness: Option<Softness>,
    #[doc(hidden)]
    pub joint_softness: Option<Softness>,
    #[doc(hidden)]
    pub baseline_vectors: bool,
    #[doc(hidden)]
    pub id_tag: u16,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            gravity: Vec3::new(0.0, 0.0, -9.81),
            substeps: 4,
            iterations: vec![1],
            solver: Solver::Auto,
            tolerance: 0.01,
            work_budget: 300_000,
            sleep: true,
            threads: 0,
            contact_softness: None,
            joint_softness: None,
            baseline_vectors: false,
            id_tag: 0,
        }
    }
}

impl Settings {
    /// Sets gravity, in m/s². The default is 9.81 along −z.
    pub fn with_gravity(self, gravity: impl Into<Vec3>) -> Self {
        Self { gravity: gravity.into(), ..self }
    }

    /// Sets the substeps in each step. More make contacts and joints stiffer. The default is 4.
    pub fn with_substeps(self, substeps: u32) -> Self {
        Self { substeps, ..self }
    }

    /// Sets the iterative solver's passes in each substep. The default is 1.
    pub fn with_iterations(self, iterations: u32) -> Self {
        self.with_iteration_schedule([iterations])
    }

    /// Sets the passes in the first substep, the second, and so on. The last count serves the rest.
    pub fn with_iteration_schedule(self, counts: impl Into<Vec<u32>>) -> Self {
        Self { iterations: counts.into(), ..self }
    }

    /// Sets the solver.
    pub fn with_solver(self, solver: Solver) -> Self {
        Self { solver, ..self }
    }

    /// Sets the error that an island may have, as a share of its bodies' size and of its energy. The default is 0.01.
    pub fn with_tolerance(self, tolerance: Real) -> Self {
        Self { tolerance, ..self }
    }

    /// Sets the operations that error control may spend on one island in one step. Each is about one product of 6 × 6
    /// matrices. The default is 300,000.
    pub fn with_work_budget(self, work_budget: u32) -> Self {
        Self { work_budget, ..self }
    }

    /// Sets whether resting bodies sleep. By default they do.
    pub fn with_sleep(self, sleep: bool) -> Self {
        Self { sleep, ..self }
    }

    /// Sets the number of threads, which never changes a result. The default, 0, is one for each core, and
    /// no more than that are ever started. Worlds that ask for the same number share their threads.
    pub fn with_threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// Sets the stiffness of contacts whose materials give none. The default, `None`, follows the substep rate.
    pub fn with_contact_softness(self, softness: impl Into<Option<Softness>>) -> Self {
        Self { contact_softness: softness.into(), ..self }
    }

    /// Sets the stiffness of joints that give none. The default, `None`, follows the substep rate.
    pub fn with_joint_softness(self, softness: impl Into<Option<Softness>>) -> Self {
        Self { joint_softness: softness.into(), ..self }
    }

    /// Uses the CPU's lowest vector level, as `TAUT_SIMD=baseline` does. It never changes a result.
    pub fn with_baseline_vectors(self, baseline_vectors: bool) -> Self {
        Self { baseline_vectors, ..self }
    }

    /// Marks the ids of a world that is made with these settings, so that a world with another tag refuses them. By default
    /// it is 0, and worlds that are built alike have the same ids.
    pub fn with_id_tag(self, id_tag: u16) -> Self {
        Self { id_tag, ..self }
    }

    /// The mark on the world's ids.
    pub fn id_tag(&self) -> u16 {
        self.id_tag
    }

    /// Gravity, in m/s².
    pub fn gravity(&self) -> Vec3 {
        self.gravity
    }

    /// The substeps in each step.
    pub fn substeps(&self) -> u32 {
        self.substeps
    }

    /// The iterative solver's passes in a substep, counted from 0.
    pub fn iterations(&self, substep: u32) -> u32 {
        self.iterations.get(substep as usize).or(self.iterations.last()).copied().unwrap_or(0)
    }

    /// The solver.
    pub fn solver(&self) -> Solver {
        self.solver
    }

    /// The error that an island may have, as a share of its bodies' size and of its energy.
    pub fn tolerance(&self) -> Real {
        self.tolerance
    }

    /// The operations that error control may spend on one island in one step.
    pub fn work_budget(&self) -> u32 {
        self.work_budget
    }

    /// Whether resting bodies sleep.
    pub fn sleep(&self) -> bool {
        self.sleep
    }

    /// The number of threads; 0 is one for each core.
    pub fn threads(&self) -> usize {
        self.threads
    }

    /// The stiffness of contacts whose materials give none.
    pub fn contact_softness(&self) -> Option<Softness> {
        self.contact_softness
    }

    /// The stiffness of joints that give none.
    pub fn joint_softness(&self) -> Option<Softness> {
        self.joint_softness
    }

    /// Whether a world at rest under these would stay at rest under the others.
    #[doc(hidden)]
    pub fn has_same_physics(&self, other: &Self) -> bool {
        let Self { sleep, threads, baseline_vectors, .. } = *other;
        Self { sleep, threads, baseline_vectors, ..self.clone() } == *other
    }

    #[doc(hidden)]
    pub fn level(&self) -> Level {
        if self.baseline_vectors { Level::baseline() } else { Level::detect() }
    }

    #[doc(hidden)]
    pub fn check(&self) -> Result<(), Error> {
        check::finite_vector("gravity", self.gravity, "m/s²")?;
        let iterations = self.iterations.iter().copied().chain([self.iterations(0)]).map(|count| ("iterations", count));
        for (field, count) in iterations.chain([("substeps", self.substeps)]) {
            if !(1..=MOST_PASSES).contains(&count) {
                return Err(Error::invalid(field, count, format_args!("give 1 to {MOST_PASSES}")));
            }
        }
        check::tolerance(self.tolerance)?;
        check::work_budget(self.work_budget)?;
        if self.threads > MOST_THREADS {
            let cure = format!("give at most {MOST_THREADS}, or 0 for one on each core");
            return Err(Error::invalid("threads", self.threads, cure));
        }
        self.contact_softness.map_or(Ok(()), Softness::check).map_err(|error| error.of("contacts"))?;
        self.joint_softness.map_or(Ok(()), Softness::check).map_err(|error| error.of("joints"))
    }
}
