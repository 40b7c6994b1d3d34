//! Trees of links, placed by their joints' coordinates.
//!
//! Every twist and wrench is along the world's axes, about one origin near the island (Featherstone, "Rigid Body Dynamics
//! Algorithms", 2008). Link 0 and coordinate 0 stand for all that cannot move, and parents come before their children.

use std::ops::Range;

use crate::math::{Mat3, Num, Quat, Sym3, Vec3};
use crate::solve::block::{self, Six};

pub(super) type V = Vec3<f64>;
pub(super) const GROUND: usize = 0;
/// The rows' matrix is dense, so a larger island is better left to a sparse factorisation.
pub(super) const MOST_FREEDOMS: usize = 96;
pub(super) const UNTURNED: Quat<f64> = Quat::new(1.0, 0.0, 0.0, 0.0);

/// One freedom of a joint. A ball joint has three turns, and a free body three slides before those.
#[derive(Clone, Copy, Default)]
pub(super) struct Freedom {
    pub parent: usize,
    /// The freedom whose twist carries its axis along.
    pub frame: usize,
    /// In the frame of the link's parent.
    pub axis: V,
    pub turns: bool,
    pub position: f64,
    /// No drift takes it past these.
    pub stops: [f64; 2],
    pub rate: f64,
    /// Of the rate, in the last kick.
    pub change: f64,
    /// The twist of a unit rate.
    pub motion: Six,
    /// That of what it carries.
    pub twist: Six,
}

/// A body, at its centre of mass and along its principal axes.
#[derive(Clone)]
pub(super) struct Link {
    pub slot: u32,
    pub parent: usize,
    /// Its joint's index among the problem's constraints, unless it floats.
    pub joint: Option<usize>,
    pub freedoms: Range<usize>,
    /// The last freedom that moves it.
    pub carrier: usize,
    /// Its joint's place in its parent's frame and in its own.
    pub anchor: V,
    pub arm: V,
    /// Its attitude in its parent's frame.
    pub relative: Quat<f64>,
    pub mass: f64,
    pub moments: V,
    /// With its weight.
    pub force: V,
    pub torque: V,
    pub rotation: Quat<f64>,
    pub axes: Mat3<f64>,
    pub centre: V,
    pub pivot: V,
    pub inertia: Sym3<f64>,
}

impl Link {
    pub fn ground() -> Self {
        Self {
            slot: crate::arena::NONE,
            parent: GROUND,
            joint: None,
            freedoms: 0..0,
            carrier: GROUND,
            anchor: V::default(),
            arm: V::default(),
            relative: UNTURNED,
            mass: 0.0,
            moments: V::default(),
            force: V::default(),
            torque: V::default(),
            rotation: UNTURNED,
            axes: Mat3::from_rotation(UNTURNED),
            centre: V::default(),
            pivot: V::default(),
            inertia: Sym3::default(),
        }
    }

    /// The velocity of its centre of mass and its spin, at a twist.
    #[inline(always)]
    pub fn velocities(&self, twist: Six) -> (V, V) {
        let (linear, angular) = block::split(twist);
        (linear + angular.cross(self.centre), angular)
    }

    /// A force at its centre of mass and a torque, about the origin.
    #[inline(always)]
    pub fn wrench(&self, force: V, torque: V) -> Six {
        block::join(force, torque + self.centre.cross(force))
    }

    #[inline(always)]
    pub fn momentum(&self, (linear, angular): (V, V)) -> Six {
        self.wrench(linear * self.mass, self.inertia * angular)
    }

    #[inline(always)]
    pub fn kinetic_energy(&self, (linear, angular): (V, V)) -> f64 {
        0.5 * (self.mass * linear.length_squared() + angular.dot(self.inertia * angular))
    }
}

#[derive(Default)]
pub(super) struct Linkage {
    /// In the world.
    pub origin: V,
    pub links: Vec<Link>,
    pub freedoms: Vec<Freedom>,
    /// For each of the subset's movable bodies.
    pub links_by_place: Vec<usize>,
    /// The links of each tree that nothing holds. Its root is the first.
    pub floating: Vec<Range<usize>>,
}

impl Linkage {
    #[inline(always)]
    pub fn link_at(&self, place: u32) -> usize {
        self.links_by_place.get(place as usize).copied().unwrap_or(GROUND)
    }

    #[inline(always)]
    pub fn twist_of(&self, link: usize) -> Six {
        self.freedoms[self.links[link].carrier].twist
    }

    #[inline(always)]
    pub fn velocities_of(&self, link: usize) -> (V, V) {
        self.links[link].velocities(self.twist_of(link))
    }

    pub fn kinetic_energy(&self) -> f64 {
        (1..self.links.len()).map(|link| self.links[link].kinetic_energy(self.velocities_of(link))).sum()
    }

    /// Moves each joint at its rates for a `time`, and places the links.
    #[inline(always)]
    pub fn drift(&mut self, time: f64) {
        for link in &mut self.links[1..] {
            let mut turn = V::default();
            for freedom in &mut self.freedoms[link.freedoms.clone()] {
                let [back, ahead] = freedom.stops.map(|stop| stop - freedom.position);
                let travel = (freedom.rate * time).at_least(back.at_most(0.0)).at_most(ahead.at_least(0.0));
                freedom.position += travel;
                *(if freedom.turns { &mut turn } else { &mut link.anchor }) += freedom.axis * travel;
            }
            link.relative = rotation_by(turn) * link.relative;
        }
        for link in 1..self.links.len() {
            self.place(link);
            self.find_twists(link);
        }
    }

    /// Places a link whose parent is in place.
    #[inline(always)]
    pub fn place(&mut self, index: usize) {
        let (earlier, [link, ..]) = self.links.split_at_mut(index) else { return };
        let parent = &earlier[link.parent];
        link.rotation = parent.rotation * link.relative;
        link.axes = Mat3::from_rotation(link.rotation);
        link.pivot = parent.centre + parent.axes * link.anchor;
        link.centre = link.pivot - link.axes * link.arm;
        link.inertia = link.axes.spread(link.moments);
        for freedom in &mut self.freedoms[link.freedoms.clone()] {
            let axis = parent.axes * freedom.axis;
            freedom.motion =
                if freedom.turns { block::join(link.pivot.cross(axis), axis) } else { block::join(axis, V::default()) };
        }
    }

    #[inline(always)]
    pub fn find_twists(&mut self, link: usize) {
        for index in self.links[link].freedoms.clone() {
            let mut twist = self.freedoms[self.freedoms[index].parent].twist;
            let freedom = &mut self.freedoms[index];
            block::add_scaled(&mut twist, &freedom.motion, freedom.rate);
            freedom.twist = twist;
        }
    }
}

/// exp(θ / 2). Under half a radian the series is exact to 1e-12, and needs no square root.
#[inline(always)]
fn rotation_by(turn: V) -> Quat<f64> {
    let square = 0.25 * turn.length_squared();
    if square > 1.0 / 16.0 {
        return Quat::from_rotation_vector(turn);
    }
    let series = |[a, b, c, d]: [f64; 4]| {
        (1.0 - square * (1.0 / a)) + square * square * ((1.0 / b - square * (1.0 / c)) + square * square * (1.0 / d))
    };
    Quat::from_parts(series([2.0, 24.0, 720.0, 40320.0]), turn * (0.5 * series([6.0, 120.0, 5040.0, 362_880.0])))
}
