//! The lengths of a step and its substeps, and how stiff constraints can be at that rate.

use crate::constraint::softness::Spring;
use crate::math::Num;
use crate::model::{Settings, Softness};
use crate::precision::PI;
use crate::{Error, Real};

/// The default frequencies, as shares of the substep rate. Warm starting makes n passes stable up to about 0.17 √n, and
/// joints get two passes for each one over the contacts. But a joint that bears torque leans on contacts as often as on
/// other joints: any stiffer, and a cart shakes on its wheels.
const CONTACT_SHARE: Real = 0.16;
const BALL_SHARE: Real = 0.25;
const JOINT_SHARE: Real = CONTACT_SHARE;
/// More damping makes a contact more rigid within a substep, and tall stacks then slip and lean while they settle.
const CONTACT_DAMPING: Real = 3.0;
const JOINT_DAMPING: Real = 2.0;
/// How fast the default compliance may change, as that of this substep length, in s, each second. A stack's sag is in
/// proportion to the square of the substep, so this bounds the speed at which it settles to a new one.
const EASING: Real = 1.0 / 400.0;

/// In a step that is taken whole: the share of a joint's error that it closes, and the rate at which it pushes overlap out, in
/// 1/s. A stack that is pushed out so gently never hops.
pub(super) const CLOSING: Real = 0.25;
const RECOVERY_RATE: Real = 8.0;

pub(super) fn recovery_rate(dt: Real) -> Real {
    RECOVERY_RATE.at_most(CLOSING / dt)
}

#[derive(Clone, Copy, Debug)]
pub struct Timing {
    pub dt: Real,
    pub substeps: u32,
    /// The length of a substep.
    pub h: Real,
    /// The substep length that the default stiffness is that of. It follows `h` slowly, so that a change causes no jolt.
    pub eased_h: Real,
    /// The default springs, on a unit mass.
    pub contact: Spring<Real>,
    /// Of ball joints with nothing on their axes.
    pub ball: Spring<Real>,
    pub joint: Spring<Real>,
    /// The passes that finish a step which the multigrid solver has begun.
    pub sweeps: Option<u32>,
}

impl Timing {
    pub fn new(dt: Real, settings: &Settings, last_eased_h: Option<Real>) -> Result<Self, Error> {
        if !(1e-9..=1e6).contains(&dt) {
            return Err(Error::invalid("the time step", format_args!("{dt} s"), "give 1e-9 to 1e6 s"));
        }
        let h = dt / settings.substeps as Real;
        let eased_h = last_eased_h.map_or(h, |last| {
            let change = h * h - last * last;
            let most = EASING * EASING * dt;
            if change.abs() <= most { h } else { (last * last + change.within(most)).sqrt() }
        });
        Ok(Self::with_substeps(dt, settings.substeps, eased_h, settings))
    }

    /// With 2 to the power `refinement` times the substeps.
    pub fn refined(&self, refinement: u8, settings: &Settings) -> Self {
        Self::with_substeps(
            self.dt,
            self.substeps << refinement,
            self.eased_h / Real::from(1u8 << refinement),
            settings,
        )
    }

    /// For one substep in which nothing gives but what the user made soft. It has as many passes as the step would.
    pub(super) fn of_sweeps(&self, settings: &Settings) -> Self {
        let dt = self.dt;
        let rigid = Spring { bias_rate: CLOSING / dt, compliance: 0.0 };
        let joint = settings.joint_softness.map_or(rigid, |softness| Spring::on_unit_mass(softness, dt));
        let contact = Spring { bias_rate: 1.0 / dt, compliance: 0.0 };
        let sweeps = (0..self.substeps).map(|substep| settings.iterations(substep)).sum();
        Self { dt, substeps: 1, h: dt, eased_h: dt, contact, ball: joint, joint, sweeps: Some(sweeps) }
    }

    /// How far its own weight presses a body into a contact of the default stiffness: g / ω².
    pub fn default_sag(&self, gravity: Real) -> Real {
        let period = self.eased_h / (2.0 * PI * CONTACT_SHARE);
        gravity * period * period
    }

    fn with_substeps(dt: Real, substeps: u32, eased_h: Real, settings: &Settings) -> Self {
        let h = dt / substeps as Real;
        // While it is stiffer than one pass can follow, more damping slows the correction until it is stable again.
        let excess = (h / eased_h).at_least(1.0);
        let spring = |given: Option<Softness>, share: Real, damping: Real| {
            Spring::on_unit_mass(given.unwrap_or(Softness::new(share / eased_h, damping * excess * excess * excess)), h)
        };
        let contact = spring(settings.contact_softness, CONTACT_SHARE, CONTACT_DAMPING);
        let joint = spring(settings.joint_softness, JOINT_SHARE, JOINT_DAMPING);
        let ball = spring(settings.joint_softness, BALL_SHARE, JOINT_DAMPING);
        Self { dt, substeps, h, eased_h, contact, ball, joint, sweeps: None }
    }
}
