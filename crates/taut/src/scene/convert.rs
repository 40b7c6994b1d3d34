//! Turns a scene's plain values into the engine's, and back.

use taut_core::math::Sym3;
use taut_scene as plain;

use crate::{Filter, Mass, Material, Pose, Quat, Real, Settings, Softness, Stiffness, Vec3};

pub(super) fn point(point: plain::Vec3) -> Vec3<f64> {
    point.to_array().into()
}

pub(super) fn vector(vector: plain::Vec3) -> Vec3 {
    point(vector).to_real()
}

pub(super) fn rotation(rotation: plain::Quat) -> Quat {
    Quat::<f64>::from(rotation.to_array()).to_real()
}

pub(super) fn pose(pose: plain::Pose) -> Pose<f64> {
    Pose::new(point(pose.position), pose.rotation.to_array())
}

pub(super) fn plain_point(point: Vec3<f64>) -> plain::Vec3 {
    <[f64; 3]>::from(point).into()
}

pub(super) fn plain_vector(vector: Vec3) -> plain::Vec3 {
    plain_point(vector.to_f64())
}

pub(super) fn plain_pose(pose: Pose<f64>) -> plain::Pose {
    plain::Pose::new(plain_point(pose.position), <[f64; 4]>::from(pose.rotation).into())
}

pub(super) fn softness(softness: plain::Softness) -> Softness {
    Softness::new(softness.frequency as Real, softness.damping_ratio as Real)
}

pub(super) fn plain_softness(softness: Softness) -> plain::Softness {
    plain::Softness { frequency: softness.frequency as f64, damping_ratio: softness.damping_ratio as f64 }
}

pub(super) fn stiffness(stiffness: plain::Stiffness) -> Stiffness {
    match stiffness {
        plain::Stiffness::Tuned(tuned) => softness(tuned).into(),
        plain::Stiffness::Physical { stiffness, damping } => {
            Stiffness::Physical { stiffness: stiffness as Real, damping: damping as Real }
        }
    }
}

pub(super) fn plain_stiffness(stiffness: Stiffness) -> plain::Stiffness {
    match stiffness {
        Stiffness::Tuned(tuned) => plain::Stiffness::Tuned(plain_softness(tuned)),
        Stiffness::Physical { stiffness, damping } => {
            plain::Stiffness::Physical { stiffness: stiffness as f64, damping: damping as f64 }
        }
    }
}

/// It is not rounded to `Real`, as a mass from colliders is not, so that both give a body the same bits.
pub(super) fn mass(inertial: plain::Inertial) -> Mass {
    let [x, y, z] = inertial.inertia.0;
    let inertia = Sym3 { diagonal: Vec3::new(x[0], y[1], z[2]), xy: x[1], xz: x[2], yz: y[2] };
    Mass { total: inertial.mass, center: point(inertial.center), inertia }
}

pub(super) fn filter(filter: plain::Filter, rule: plain::FilterRule) -> Filter {
    let filter = Filter::new(filter.category, filter.mask);
    match rule {
        plain::FilterRule::Both => filter,
        plain::FilterRule::Either => filter.with_either_way(),
    }
}

pub(super) fn material(given: &plain::Material) -> Material {
    let mut material = Material::default()
        .with_friction(given.friction as Real)
        .with_restitution(given.restitution as Real)
        .with_friction_combine(given.friction_combine)
        .with_friction_priority(given.friction_priority)
        .with_slippery(given.slippery)
        .with_restitution_combine(given.restitution_combine)
        .with_rolling_resistance(given.rolling_resistance as Real)
        .with_spinning_resistance(given.spinning_resistance as Real)
        .with_surface_velocity(vector(given.surface_velocity))
        .with_surface_spin(vector(given.surface_spin));
    if let Some(speed) = given.restitution_threshold {
        material = material.with_restitution_threshold(speed as Real);
    }
    if let Some(grain) = given.grain {
        material = material.with_friction_along(vector(grain.direction), grain.friction as Real);
    }
    given.softness.map(softness).map_or(material, |softness| material.with_softness(softness))
}

/// `base`, overlaid with the settings that are given.
pub(super) fn settings(given: &plain::Settings, base: &Settings) -> Settings {
    let settings = base
        .clone()
        .with_substeps(given.substeps.unwrap_or(base.substeps()))
        .with_solver(given.solver.unwrap_or(base.solver()))
        .with_tolerance(given.tolerance.map_or(base.tolerance(), |tolerance| tolerance as Real))
        .with_work_budget(given.work_budget.unwrap_or(base.work_budget()))
        .with_sleep(given.sleep.unwrap_or(base.sleep()))
        .with_threads(given.threads.unwrap_or(base.threads()))
        .with_contact_softness(given.contact_softness.map(softness).or(base.contact_softness()))
        .with_joint_softness(given.joint_softness.map(softness).or(base.joint_softness()));
    given.iterations.into_iter().fold(settings, Settings::with_iterations)
}

pub(super) fn plain_settings(settings: &Settings) -> plain::Settings {
    let mut plain = plain::Settings::default();
    plain.substeps = Some(settings.substeps());
    plain.iterations = Some(settings.iterations(0));
    plain.solver = Some(settings.solver());
    plain.tolerance = Some(settings.tolerance() as f64);
    plain.work_budget = Some(settings.work_budget());
    plain.sleep = Some(settings.sleep());
    plain.threads = Some(settings.threads()).filter(|&threads| threads > 0);
    plain.contact_softness = settings.contact_softness().map(plain_softness);
    plain.joint_softness = settings.joint_softness().map(plain_softness);
    plain
}
