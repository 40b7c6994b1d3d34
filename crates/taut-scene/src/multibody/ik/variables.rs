//! The coordinates that a search may change, with their limits and the couplings between them.

use std::f64::consts::PI;

use super::IkTarget;
use crate::multibody::mobilizer::{Mobilizer, Motion};
use crate::multibody::{Kinematics, Multibody};
use crate::{Coupling, JointKind, Pose, Quat, Twist, Vec3};

/// A coordinate that is `offset` plus a multiple of each of its leaders.
struct Follower {
    coordinate: usize,
    leaders: Vec<(usize, f64)>,
    offset: f64,
}

pub(super) struct Variables<'a> {
    multibody: &'a Multibody,
    /// The coordinates that are searched, each with the limits that it and its followers have.
    free: Vec<(usize, [f64; 2])>,
    /// Each comes after its leaders.
    followers: Vec<Follower>,
}

impl<'a> Variables<'a> {
    /// Of the `chosen` coordinates, or else the joints', those that move a target.
    pub fn new(kinematics: &Kinematics<'a>, targets: &[IkTarget], chosen: Option<&[usize]>) -> Self {
        let multibody = kinematics.multibody;
        let coordinates = &multibody.coordinates;
        let mut followers = followers(multibody);
        let mut limits: Vec<[f64; 2]> = coordinates.iter().map(|coordinate| coordinate.limits).collect();
        let mut is_free = vec![false; coordinates.len()];
        for link in targets.iter().flat_map(|target| kinematics.line_to_root(multibody.link_of[target.body])) {
            link.mobilizer.coordinates().for_each(|(_, coordinate)| is_free[coordinate] = true);
        }
        for follower in followers.iter().rev() {
            if std::mem::take(&mut is_free[follower.coordinate]) {
                follower.leaders.iter().for_each(|&(leader, _)| is_free[leader] = true);
            }
            if let [(leader, ratio)] = follower.leaders[..] {
                let [a, b] = limits[follower.coordinate].map(|limit| (limit - follower.offset) / ratio);
                let [lower, upper] = limits[leader];
                limits[leader] = [a.min(b), a.max(b)].map(|limit| limit.max(lower).min(upper));
            }
        }
        for (index, is_free) in is_free.iter_mut().enumerate() {
            *is_free &= chosen.map_or(coordinates[index].joint.is_some(), |chosen| chosen.contains(&index));
        }
        let free = (0..is_free.len()).filter(|&index| is_free[index]).map(|index| (index, limits[index])).collect();
        let mut moves = is_free;
        followers.retain(|follower| {
            moves[follower.coordinate] = follower.leaders.iter().any(|&(leader, _)| moves[leader]);
            moves[follower.coordinate]
        });
        Self { multibody, free, followers }
    }

    /// A row of a Jacobian by all the coordinates, as one by the variables.
    pub fn reduce(&self, row: &[f64]) -> Vec<f64> {
        let mut row = row.to_vec();
        for follower in self.followers.iter().rev() {
            follower.leaders.iter().for_each(|&(leader, ratio)| row[leader] += ratio * row[follower.coordinate]);
        }
        self.free.iter().map(|&(coordinate, _)| row[coordinate]).collect()
    }

    /// How far each variable may fall and rise. Both include zero.
    pub fn room(&self, positions: &[f64]) -> Vec<[f64; 2]> {
        let room = |&(coordinate, [lower, upper]): &(usize, [f64; 2])| {
            [(lower - positions[coordinate]).min(0.0), (upper - positions[coordinate]).max(0.0)]
        };
        self.free.iter().map(room).collect()
    }

    /// Moves the variables at these velocities for a unit of time.
    pub fn advance(&self, positions: &mut [f64], step: &[f64]) {
        let mut velocities = vec![0.0; positions.len()];
        self.free.iter().zip(step).for_each(|(&(coordinate, _), &step)| velocities[coordinate] = step);
        let mut moved = positions.to_vec();
        for link in &self.multibody.links {
            link.mobilizer.scatter(integrate(&link.mobilizer, positions, &velocities), &mut moved);
        }
        self.free.iter().for_each(|&(coordinate, _)| positions[coordinate] = moved[coordinate]);
        self.constrain(positions);
    }

    /// Puts the variables within their limits, and the followers where their leaders say.
    pub fn constrain(&self, positions: &mut [f64]) {
        for &(coordinate, [lower, upper]) in &self.free {
            positions[coordinate] = positions[coordinate].clamp(lower, upper);
        }
        for mobilizer in self.multibody.links.iter().map(|link| &link.mobilizer) {
            let is_searched = || self.free.iter().any(|free| free.0 == mobilizer.first_coordinate);
            if let Some(cone) = mobilizer.cone.filter(|_| is_searched()) {
                let rotation = within_cone(mobilizer.motion.offset(mobilizer.positions(positions)).rotation, cone);
                mobilizer.scatter(
                    Twist { linear: Vec3::ZERO, angular: rotation.to_rotation_vector() }.to_array(),
                    positions,
                );
            }
        }
        for follower in &self.followers {
            let led: f64 = follower.leaders.iter().map(|&(leader, ratio)| ratio * positions[leader]).sum();
            positions[follower.coordinate] = follower.offset + led;
        }
    }

    /// Puts the joints at a point of a sequence that covers their ranges evenly: multiples of the square roots of primes.
    pub fn spread(&self, positions: &mut [f64], attempt: u32) {
        let primes = (2_u32..).filter(|&number| (2..=number.isqrt()).all(|divisor| number % divisor != 0));
        for (&(index, [lower, upper]), prime) in self.free.iter().zip(primes) {
            let coordinate = &self.multibody.coordinates[index];
            let share = (f64::from(attempt) * f64::from(prime).sqrt()).fract();
            let reach = if coordinate.dof.is_rotation() && coordinate.joint.is_some() { PI } else { 0.0 };
            let is_bounded = (upper - lower).is_finite();
            let [lower, upper] =
                if is_bounded { [lower, upper] } else { [-reach, reach].map(|by| positions[index] + by) };
            positions[index] = lower + share * (upper - lower);
        }
    }
}

/// The couplings between coordinates, in order. A second one of the same follower is left out, and so is a cycle of them.
fn followers(multibody: &Multibody) -> Vec<Follower> {
    let follower = |coupling: &Coupling| {
        let leaders = coupling.terms().skip(1).filter(|term| term.1 != 0.0);
        let leaders = leaders.map(|(axis, coefficient)| Some((multibody.coordinate_of(axis)?, -coefficient)));
        let coordinate = multibody.coordinate_of(coupling.follower)?;
        Some(Follower { coordinate, leaders: leaders.collect::<Option<_>>()?, offset: coupling.offset })
    };
    let mut is_waiting = vec![false; multibody.coordinates.len()];
    let mut waiting: Vec<Follower> =
        multibody.couplings.iter().filter(|coupling| coupling.play == 0.0).filter_map(follower).collect();
    waiting.retain(|follower| !std::mem::replace(&mut is_waiting[follower.coordinate], true));
    let mut ordered = Vec::new();
    while let Some(ready) = waiting.iter().position(|own| own.leaders.iter().all(|&(leader, _)| !is_waiting[leader])) {
        is_waiting[waiting[ready].coordinate] = false;
        ordered.push(waiting.swap_remove(ready));
    }
    ordered
}

/// A joint's positions after a unit of time at steady velocities.
fn integrate(mobilizer: &Mobilizer, positions: &[f64], velocities: &[f64]) -> [f64; 6] {
    let own = mobilizer.positions(positions);
    let rates = mobilizer.gather(velocities, [0.0; 6]);
    if mobilizer.motion != Motion::Free {
        return std::array::from_fn(|slot| own[slot] + rates[slot]);
    }
    let [now, change] = [own, rates].map(|slots| mobilizer.motion.offset(slots));
    let angular = (change.rotation * now.rotation).to_rotation_vector();
    Twist { linear: now.position + change.position, angular }.to_array()
}

/// A rotation with its swing and its twist about z cut down to their limits.
fn within_cone(rotation: Quat, (greatest_swing, [lower, upper]): (f64, [f64; 2])) -> Quat {
    let swing = Quat::between(Vec3::Z, rotation.rotate(Vec3::Z)).to_rotation_vector();
    let swing = if swing.length() > greatest_swing { swing * (greatest_swing / swing.length()) } else { swing };
    let [twist, ..] = JointKind::Hinge.positions(Pose::new(Vec3::ZERO, rotation));
    Quat::from_rotation_vector(swing) * Quat::from_axis_angle(Vec3::Z, twist.clamp(lower, upper))
}
