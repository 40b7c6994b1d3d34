//! Runs a scene, and measures how far it breaks each law.

use taut::{Axis, Real};

use super::builder::{Link, ORIGIN, Scene, Symmetry, Vector, Z};
use super::laws::{Breaches, Law};

/// The time between looks at a scene, in s. It does not follow the step, so that runs at two steps can be compared.
const LOOK_INTERVAL: f64 = 1.0 / 60.0;
/// An overlap with the floor that is over within this time, in s, is part of an impact.
const IMPACT_TIME: f64 = 0.1;
/// The subject of the laws of conservation.
const WHOLE: &str = "the whole scene";

/// The sums over a scene at one time.
struct Totals {
    time: f64,
    energy: f64,
    /// That of motion and of springs.
    energy_in_play: f64,
    /// What the dampers have taken so far.
    damper_work: f64,
    momentum: Vector,
    /// About the centre of mass in a free scene, and else about the origin.
    angular_momentum: Vector,
    /// The sums of the bodies' magnitudes.
    momentum_scale: f64,
    angular_momentum_scale: f64,
}

/// Steps a scene by `dt` for `duration`, both in s.
pub fn judge(mut scene: Scene, dt: f64, duration: f64) -> Breaches {
    let mut breaches = Breaches::default();
    let mut history = vec![totals(&scene, 0.0, 0.0)];
    let mut depths = Vec::new();
    let mut damper_work = 0.0;
    let mut power = damper_power(&scene);
    let steps_per_look = (LOOK_INTERVAL / dt).round().max(1.0) as u64;
    for step in 1..=(duration / dt).round() as u64 {
        let time = step as f64 * dt;
        if let Err(error) = scene.world.step(dt as Real) {
            breaches.note(Law::Finite, 1.0, time, error);
            break;
        }
        // By the trapezoid rule.
        let earlier_power = std::mem::replace(&mut power, damper_power(&scene));
        damper_work += 0.5 * (earlier_power + power) * dt;
        if step % steps_per_look != 0 {
            continue;
        }
        if let Some(lost) = scene.world.bodies().find(|body| body.has_diverged()) {
            breaches.note(Law::Finite, 1.0 / scene.links.len() as f64, time, lost.id());
            break;
        }
        history.push(totals(&scene, time, damper_work));
        judge_joints(&scene, time, &mut breaches);
        if scene.has_floor {
            depths.push((time, floor_depths(&scene)));
        }
    }
    judge_energy(&scene, &history, &mut breaches);
    judge_momentum(&scene, &history, &mut breaches);
    let looks = 1 + (IMPACT_TIME / (steps_per_look as f64 * dt)).round() as usize;
    for span in depths.windows(looks) {
        for (index, link) in scene.links.iter().enumerate() {
            let lasting = span.iter().map(|(_, depths)| depths[index]).fold(f64::INFINITY, f64::min);
            breaches.note(Law::FloorDepth, lasting, span[0].0, link.id);
        }
    }
    breaches
}

fn totals(scene: &Scene, time: f64, damper_work: f64) -> Totals {
    let world = &scene.world;
    let bodies: Vec<_> = world.bodies().map(|body| (body, body.mass().total() as f64)).collect();
    let mass: f64 = bodies.iter().map(|(_, mass)| mass).sum();
    let moment = bodies.iter().fold(ORIGIN, |sum, (body, mass)| sum + body.center_of_mass() * *mass);
    let momentum = bodies.iter().fold(ORIGIN, |sum, (body, mass)| sum + body.linear_velocity().to_f64() * *mass);
    let [center, drift] = if scene.symmetry == Symmetry::Free { [moment / mass, momentum / mass] } else { [ORIGIN; 2] };

    let mut energy_in_play = 0.0;
    let mut angular_momentum = ORIGIN;
    let mut momentum_scale = 0.0;
    let mut angular_momentum_scale = 0.0;
    for &(body, mass) in &bodies {
        let velocity = body.linear_velocity().to_f64();
        let orbital = (body.center_of_mass() - center).cross(velocity - drift) * mass;
        let own = orbital + body.angular_momentum().to_f64();
        energy_in_play += body.kinetic_energy() as f64;
        angular_momentum += own;
        momentum_scale += mass * velocity.length();
        angular_momentum_scale += own.length();
    }
    for spring in &scene.springs {
        let strain = world.joint(spring.joint).unwrap().position(spring.axis) - spring.rest;
        energy_in_play += 0.5 * spring.stiffness * strain * strain;
    }
    let energy = energy_in_play - world.settings().gravity().to_f64().dot(moment);
    Totals {
        time,
        energy,
        energy_in_play,
        damper_work,
        momentum,
        angular_momentum,
        momentum_scale,
        angular_momentum_scale,
    }
}

/// Σ c q'², in W.
fn damper_power(scene: &Scene) -> f64 {
    let dampers = scene.springs.iter().filter(|spring| spring.damping > 0.0);
    let rate = |joint, axis| scene.world.joint(joint).unwrap().velocity(axis) as f64;
    dampers.map(|damper| damper.damping * rate(damper.joint, damper.axis).powi(2)).sum()
}

/// The greatest over a run, and above zero.
fn scale(history: &[Totals], quantity: impl Fn(&Totals) -> f64) -> f64 {
    history.iter().map(quantity).fold(f64::MIN_POSITIVE, f64::max)
}

fn judge_energy(scene: &Scene, history: &[Totals], breaches: &mut Breaches) {
    let scale = scale(history, |totals| totals.energy_in_play);
    let start = history[0].energy;
    let is_smooth = scene.is_smooth();
    let is_damped = scene.springs.iter().any(|spring| spring.damping > 0.0);
    let mut ceiling = start;
    for now in history {
        breaches.note(Law::EnergyGain, (now.energy - ceiling) / scale, now.time, WHOLE);
        let loss = start - now.energy;
        if is_smooth && !is_damped {
            breaches.note(Law::EnergyLoss, loss / scale, now.time, WHOLE);
            continue;
        }
        // What an impact or a damper has taken never comes back.
        ceiling = ceiling.min(now.energy);
        if is_smooth {
            breaches.note(Law::Damping, (loss - now.damper_work).abs() / scale, now.time, WHOLE);
        }
    }
}

fn judge_momentum(scene: &Scene, history: &[Totals], breaches: &mut Breaches) {
    let linear_scale = scale(history, |totals| totals.momentum_scale);
    let angular_scale = scale(history, |totals| totals.angular_momentum_scale);
    for now in history {
        let linear = (now.momentum - history[0].momentum) / linear_scale;
        let angular = (now.angular_momentum - history[0].angular_momentum) / angular_scale;
        match scene.symmetry {
            Symmetry::None => {}
            Symmetry::Vertical => breaches.note(Law::AngularMomentum, angular.z.abs(), now.time, WHOLE),
            Symmetry::Free => {
                breaches.note(Law::Momentum, linear.length(), now.time, WHOLE);
                breaches.note(Law::AngularMomentum, angular.length(), now.time, WHOLE);
            }
        }
    }
}

fn judge_joints(scene: &Scene, time: f64, breaches: &mut Breaches) {
    let position = |joint, axis| scene.world.joint(joint).unwrap().position(axis);
    let slides = |axis: Axis| matches!(axis, Axis::X | Axis::Y | Axis::Z);
    for tie in &scene.ties {
        let offset = |sliding: bool| {
            let axes = tie.locked.iter().filter(|&&axis| slides(axis) == sliding);
            axes.map(|&axis| position(tie.joint, axis)).fold(0.0, f64::hypot)
        };
        breaches.note(Law::Gap, offset(true) / tie.size, time, tie.joint);
        breaches.note(Law::Bend, offset(false), time, tie.joint);
        for &(axis, lower, upper) in &tie.limits {
            let value = position(tie.joint, axis);
            let beyond = (lower - value).max(value - upper);
            if slides(axis) {
                breaches.note(Law::Gap, beyond / tie.size, time, tie.joint);
            } else {
                breaches.note(Law::Limit, beyond, time, tie.joint);
            }
        }
    }
    for gear in &scene.gears {
        let (follower, axis) = gear.follower;
        let slip = position(follower, axis) - gear.ratio * position(gear.leader, Axis::AboutZ);
        let per_radian = if slides(axis) { gear.ratio.abs() } else { gear.ratio.abs().max(1.0) };
        breaches.note(Law::GearSlip, slip.abs() / per_radian, time, follower);
    }
}

/// Of each link, as a share of its least width.
fn floor_depths(scene: &Scene) -> Vec<f64> {
    let depth = |link: &Link| {
        let pose = scene.world.body(link.id).unwrap().pose();
        (link.solid.support(pose.rotation.unrotate(Z)) - pose.position.z) / link.solid.width.min(link.solid.length)
    };
    scene.links.iter().map(depth).collect()
}

#[cfg(test)]
mod tests {
    use taut::{BodyId, Drive, Quat, Settings};

    use super::super::Family;
    use super::*;

    /// Whether a fault that is planted in the first scene of a family, at its last body, breaks this law.
    fn is_caught(family: &str, law: Law, plant: fn(&mut Scene, BodyId)) -> bool {
        let mut scene = Family::named(family).unwrap().scene(0, &Settings::default().with_threads(1));
        let last = scene.links.last().unwrap().id;
        plant(&mut scene, last);
        judge(scene, 1e-3, 1.0).iter().any(|breach| breach.law == law && breach.share_of_bound() > 1.0)
    }

    #[test]
    fn the_judge_catches_planted_faults() {
        let drag: fn(&mut Scene, BodyId) = |scene, body| scene.world.set_damping(body, 5.0, 5.0).unwrap();
        assert!(is_caught("pendulum", Law::EnergyLoss, drag));
        assert!(is_caught("damper", Law::Damping, drag));
        assert!(is_caught("floating", Law::Momentum, drag));
        assert!(is_caught("floating", Law::AngularMomentum, drag));
        assert!(is_caught("rope", Law::EnergyGain, |scene, body| scene.world.set_gravity_scale(body, 3.0).unwrap()));
        assert!(is_caught("gears", Law::GearSlip, |scene, _| scene.gears[0].ratio *= 1.5));
        assert!(is_caught("pendulum", Law::Gap, |scene, _| scene.ties[0].limits.push((Axis::X, 0.1, 0.1))));
        assert!(is_caught("gimbal", Law::Bend, |scene, _| scene.ties.last_mut().unwrap().locked = &Axis::ALL));
        assert!(is_caught("ragdoll", Law::Limit, |scene, _| {
            scene.ties.iter().for_each(|tie| scene.world.set_drive(tie.joint, Axis::AboutZ, Drive::FREE).unwrap());
        }));
        assert!(is_caught("stick", Law::FloorDepth, |scene, body| {
            scene.world.set_body_kind(body, taut::BodyKind::Fixed).unwrap();
            scene.world.set_pose(body, [9.0, 0.0, 0.0], Quat::IDENTITY).unwrap();
        }));
    }
}
