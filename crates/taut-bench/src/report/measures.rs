//! The errors that are ranked and plotted.

/// One result column of one world. Its value is the worst over the world's cases and bodies.
pub struct Measure {
    pub world: &'static str,
    pub column: &'static str,
    /// With its unit, unless it is a ratio.
    pub label: &'static str,
}

const fn measure(world: &'static str, column: &'static str, label: &'static str) -> Measure {
    Measure { world, column, label }
}

pub const MEASURES: &[Measure] = &[
    measure("boxes-simple", "attitudeErr_maxAbs", "attitude (rad)"),
    measure("boxes-complex", "linPositionErr_maxAbs", "position (m)"),
    measure("boxes-complex", "angMomentumErr_maxAbs", "angular momentum"),
    measure("boxes-complex", "rotEnergyErr_maxAbs", "rotational energy"),
    measure("boxes-complex", "attitudeErr_maxAbs", "attitude (rad)"),
    measure("triball-static", "normalForceErr_rel", "normal force"),
    measure("triball-slide", "stopDistanceErr_rel", "stop distance"),
    measure("triball-slide", "sideDrift_maxAbs", "side drift (m)"),
    measure("triball-slide", "normalForceErr_rel", "normal force"),
    measure("triball-spin", "angleTurnedErr_rel", "angle turned"),
    measure("triball-slide-spin", "linPositionErr_maxAbs", "position (m)"),
    measure("incline-stick", "drift_maxAbs", "creep (m)"),
    measure("incline-slip", "distanceErr_rel", "distance"),
    measure("slide-to-roll", "linPositionErr_maxAbs", "position (m)"),
    measure("bounce", "peakErr_rel", "first peak"),
    measure("pendulum", "angleErr_maxAbs", "angle (rad)"),
    measure("chain", "angMomentumErr_maxAbs", "angular momentum"),
    measure("chain", "energyErr_rel", "energy"),
    measure("heavy-on-light", "linPositionErr_maxAbs", "movement (m)"),
    measure("wrecking-ball", "stretch_rel", "stretch"),
    measure("wrecking-ball", "energyErr_rel", "energy"),
    measure("spring", "angleErr_maxAbs", "angle (rad)"),
    measure("top", "angleErr_maxAbs", "axis (rad)"),
    measure("turntable", "drift_maxAbs", "creep (m)"),
    measure("capstan-hold", "sag_maxAbs", "fall (m)"),
    measure("capstan-slip", "distanceErr_rel", "distance"),
    measure("cradle", "peakErr_rel", "last ball's energy"),
];

/// The references are good to about this much, so smaller errors tie.
pub const RESOLUTION: f64 = 1e-12;

/// Two significant digits.
pub fn short(value: f64) -> String {
    match value {
        _ if value < RESOLUTION => format!("<{RESOLUTION:e}"),
        0.0995..0.995 => format!("{value:.2}"),
        0.995..9.95 => format!("{value:.1}"),
        _ => format!("{value:.1e}"),
    }
}

pub fn milliseconds(dt: f64) -> String {
    format!("{} ms", (dt * 1e7).round() / 1e4)
}
