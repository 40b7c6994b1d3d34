//! Actuators. The model is MuJoCo's ("Actuation model", in its documentation's chapter on computation).

use super::{Adhesion, Span, Transmission, check_range, check_terms};
use crate::Scene;
use crate::validate::{Check, finite, positive, require};

/// How an actuator's activation a follows its control u.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Activation {
    /// a = u.
    #[default]
    Instant,
    /// a' = u.
    Integrator,
    /// a' = (u − a) / τ.
    Filter {
        /// τ, in s.
        time_constant: f64,
    },
}

/// Turns a control into a force along a transmission of length l: f = (g₀ + g₁ l + g₂ l') a + b₀ + b₁ l + b₂ l'.
///
/// Each axis gets f times its coefficient, up to its own [`max_force`](crate::Axis::max_force). An axis that has a
/// [target](crate::Axis::target) follows that instead.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Actuator {
    /// Unique among the scene's actuators.
    pub name: String,
    /// The axes that it drives, each with its gear ratio.
    pub transmission: Transmission,
    /// A tendon's path, whose length adds to that of the transmission.
    pub path: Vec<Span>,
    /// A body that f pulls against what it touches. Such an actuator has neither a transmission nor a path.
    pub adhesion: Option<Adhesion>,
    /// g₀, g₁ and g₂.
    pub gain: [f64; 3],
    /// b₀, b₁ and b₂.
    pub bias: [f64; 3],
    /// How a follows the control.
    pub dynamics: Activation,
    /// The control that it starts with.
    pub control: f64,
    /// The activation that it starts with, unless that is instant.
    pub activation: f64,
    /// The control is clamped to this.
    pub control_range: [f64; 2],
    /// So is the activation, unless it is instant.
    pub activation_range: [f64; 2],
    /// So is f.
    pub force_range: [f64; 2],
}

impl Actuator {
    /// The range that clamps nothing.
    pub const UNLIMITED: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];

    /// A motor whose force is its control.
    pub fn motor(name: impl Into<String>, transmission: Transmission) -> Self {
        Self {
            name: name.into(),
            transmission,
            path: Vec::new(),
            adhesion: None,
            gain: [1.0, 0.0, 0.0],
            bias: [0.0; 3],
            dynamics: Activation::Instant,
            control: 0.0,
            activation: 0.0,
            control_range: Self::UNLIMITED,
            activation_range: Self::UNLIMITED,
            force_range: Self::UNLIMITED,
        }
    }

    /// What multiplies the gain at this moment.
    pub(super) fn present_activation(&self, control: f64, activation: f64) -> f64 {
        match self.dynamics {
            Activation::Instant => control.clamp(self.control_range[0], self.control_range[1]),
            Activation::Integrator | Activation::Filter { .. } => activation,
        }
    }

    /// Takes an activation through a step under a steady control, exactly. Returns its mean over the step.
    pub(super) fn activate(&self, control: f64, activation: &mut f64, dt: f64) -> f64 {
        let control = control.clamp(self.control_range[0], self.control_range[1]);
        let [mean, end] = match self.dynamics {
            Activation::Instant => return control,
            Activation::Integrator => [0.5, 1.0].map(|share| *activation + control * share * dt),
            Activation::Filter { time_constant } => {
                let lag = *activation - control;
                let lost = -libm::expm1(-dt / time_constant);
                [control + lag * lost * time_constant / dt, control + lag * (1.0 - lost)]
            }
        };
        let [lower, upper] = self.activation_range;
        *activation = end.clamp(lower, upper);
        mean.clamp(lower, upper)
    }

    pub(super) fn check(&self, scene: &Scene) -> Check {
        check_terms(&self.transmission, scene)?;
        if let Some(adhesion) = self.adhesion {
            let others = self.transmission.len() + self.path.len();
            require(others == 0, "the count of its axes and spans", others, "none to an actuator that adheres")?;
            adhesion.check(scene)?;
        }
        self.gain.into_iter().try_for_each(|gain| finite("a gain", gain))?;
        self.bias.into_iter().try_for_each(|bias| finite("a bias", bias))?;
        if let Activation::Filter { time_constant } = self.dynamics {
            positive("the time constant", time_constant)?;
        }
        finite("the control", self.control)?;
        finite("the activation", self.activation)?;
        check_range("the control's range", self.control_range)?;
        check_range("the activation's range", self.activation_range)?;
        check_range("the force's range", self.force_range)
    }
}
