//! How a world steps.

use std::mem::MaybeUninit;

use taut::{Error, Settings, Solver};

use crate::enums::{c_enum, checked};
use crate::math::{TautSoftness, TautVec3};
use crate::reserved::{check_reserved, reserved};

/// Which solver handles an island of touching or jointed bodies.
#[derive(Clone, Copy)]
#[repr(u32)]
pub enum TautSolver {
    /// Each island gets the one that it needs.
    Auto,
    /// The fastest.
    Iterative,
    /// Holds any mass ratio.
    Direct,
}

c_enum!(TautSolver = Solver: Auto, Iterative, Direct);

/// How a world steps.
#[repr(C)]
pub struct TautSettings {
    /// In m/s^2. The default is 9.81 along -z. Nothing else says which way is up.
    pub gravity: TautVec3,
    /// More make contacts and joints stiffer.
    pub substeps: u32,
    /// The iterative solver's passes in each substep.
    pub iterations: u32,
    pub solver: MaybeUninit<TautSolver>,
    /// The error that an island may have, as a share of its bodies' size and of its energy.
    pub tolerance: f32,
    /// The operations that error control may spend on one island in one step.
    pub work_budget: u32,
    /// The default, 0, is one for each core. It never changes a result.
    pub threads: u32,
    /// The stiffness of contacts whose materials give none. By default it follows the substep rate.
    pub contact_softness: TautSoftness,
    /// The same for joints.
    pub joint_softness: TautSoftness,
    /// Marks the world's ids, so that a world with another tag refuses them.
    pub id_tag: u16,
    /// Whether resting bodies sleep.
    pub sleep: bool,
    pub reserved: [u32; 16],
}

impl From<&Settings> for TautSettings {
    fn from(settings: &Settings) -> Self {
        Self {
            gravity: settings.gravity().into(),
            substeps: settings.substeps(),
            iterations: settings.iterations(0),
            solver: MaybeUninit::new(settings.solver().into()),
            tolerance: settings.tolerance(),
            work_budget: settings.work_budget(),
            threads: settings.threads() as u32,
            contact_softness: settings.contact_softness().into(),
            joint_softness: settings.joint_softness().into(),
            id_tag: settings.id_tag(),
            sleep: settings.sleep(),
            reserved: reserved(),
        }
    }
}

impl TautSettings {
    pub(super) unsafe fn build(&self) -> Result<Settings, Error> {
        check_reserved("settings", &self.reserved)?;
        Ok(Settings::default()
            .with_gravity(self.gravity)
            .with_substeps(self.substeps)
            .with_iterations(self.iterations)
            .with_solver(checked("solver", self.solver)?.into())
            .with_tolerance(self.tolerance)
            .with_work_budget(self.work_budget)
            .with_threads(self.threads as usize)
            .with_contact_softness(self.contact_softness.given())
            .with_joint_softness(self.joint_softness.given())
            .with_id_tag(self.id_tag)
            .with_sleep(self.sleep))
    }
}

/// Settings that seldom need changing, with z up.
#[unsafe(no_mangle)]
pub extern "C" fn taut_default_settings() -> TautSettings {
    (&Settings::default()).into()
}
