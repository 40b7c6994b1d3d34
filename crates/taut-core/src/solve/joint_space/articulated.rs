//! Solves H Δv = Jᵀ p + τ in linear time, by Featherstone's articulated bodies. H is the mass matrix plus a diagonal.

use super::linkage::{Freedom, Linkage};
use crate::solve::block::{self, Block, Six, ZERO_BLOCK};

/// One freedom's part of the factor. With the articulated inertia Iᴬ and the motion s, U = Iᴬ s and D = s · U + the diagonal.
#[derive(Clone, Copy, Default)]
pub(super) struct Pivot {
    /// U / D.
    pub gain: Six,
    /// 1 / D.
    pub inverse: f64,
}

#[derive(Default)]
pub(super) struct Articulated {
    /// All are by freedom.
    pub pivots: Vec<Pivot>,
    /// The impulses that have yet to be applied: to what a freedom carries, and along it.
    pub wrenches: Vec<Six>,
    pub impulses: Vec<f64>,
    inertias: Vec<Block>,
    /// The twists at which the velocity products are taken, and the accelerations that those give.
    motions: Vec<[Six; 2]>,
}

impl Articulated {
    pub fn fit(&mut self, freedoms: usize) {
        self.pivots.resize(freedoms, Pivot::default());
        self.wrenches.clear();
        self.wrenches.resize(freedoms, [0.0; 6]);
        self.impulses.clear();
        self.impulses.resize(freedoms, 0.0);
        self.inertias.resize(freedoms, ZERO_BLOCK);
        self.motions.resize(freedoms, Default::default());
    }

    /// Factors H, leaves first. `diagonal` is given each freedom and its articulated mass.
    #[inline(always)]
    pub fn factor(&mut self, linkage: &Linkage, mut diagonal: impl FnMut(usize, f64) -> f64) {
        self.inertias.fill(ZERO_BLOCK);
        for link in &linkage.links[1..] {
            block::add_block(
                &mut self.inertias[link.carrier],
                &block::spatial_inertia(link.mass, link.centre, link.inertia),
                1.0,
            );
        }
        for (index, freedom) in linkage.freedoms.iter().enumerate().skip(1).rev() {
            let (earlier, [inertia, ..]) = self.inertias.split_at_mut(index) else { continue };
            let momentum = block::times(inertia, &freedom.motion);
            let mass = block::dot(&momentum, &freedom.motion);
            let inverse = 1.0 / (mass + diagonal(index, mass));
            let gain = block::scaled(&momentum, inverse);
            self.pivots[index] = Pivot { gain, inverse };
            for ((sum, row), part) in earlier[freedom.parent].iter_mut().zip(&*inertia).zip(momentum) {
                *sum = std::array::from_fn(|i| sum[i] + (row[i] - gain[i] * part));
            }
        }
    }

    /// Adds the impulses of forces and of the velocity products over a time `h`. The latter are taken at the rates to come
    /// halfway through the kick, if that is like the last.
    #[inline(always)]
    pub fn add_free_impulses(&mut self, linkage: &Linkage, h: f64) {
        for (index, freedom) in linkage.freedoms.iter().enumerate().skip(1) {
            let own = block::scaled(&freedom.motion, freedom.rate + 0.5 * freedom.change);
            let [mut twist, mut acceleration] = self.motions[freedom.parent];
            block::add_scaled(&mut twist, &own, 1.0);
            block::add_scaled(&mut acceleration, &cross(self.motions[freedom.frame][0], own), 1.0);
            self.motions[index] = [twist, acceleration];
        }
        for link in &linkage.links[1..] {
            let [twist, acceleration] = self.motions[link.carrier];
            let (velocity, spin) = link.velocities(twist);
            let (linear, angular) = link.velocities(acceleration);
            let force = link.force - (linear + spin.cross(velocity)) * link.mass;
            let torque = link.torque - link.inertia * angular - spin.cross(link.inertia * spin);
            block::add_scaled(&mut self.wrenches[link.carrier], &link.wrench(force, torque), h);
        }
    }

    /// Changes the rates and the twists by the impulses, and clears those.
    #[inline(always)]
    pub fn apply(&mut self, freedoms: &mut [Freedom]) {
        let count = freedoms.len();
        let (pivots, wrenches, impulses) =
            (&self.pivots[..count], &mut self.wrenches[..count], &mut self.impulses[..count]);
        for index in (1..count).rev() {
            let mut passed = wrenches[index];
            let impulse = impulses[index] + block::dot(&freedoms[index].motion, &passed);
            block::add_scaled(&mut passed, &pivots[index].gain, -impulse);
            block::add_scaled(&mut wrenches[freedoms[index].parent], &passed, 1.0);
            impulses[index] = impulse * pivots[index].inverse;
        }
        // On the way out, the same list holds the changes of twist.
        wrenches[0] = [0.0; 6];
        for index in 1..count {
            let freedom = &mut freedoms[index];
            let mut change = wrenches[freedom.parent];
            let rise = impulses[index] - block::dot(&pivots[index].gain, &change);
            block::add_scaled(&mut change, &freedom.motion, rise);
            block::add_scaled(&mut freedom.twist, &change, 1.0);
            freedom.rate += rise;
            wrenches[index] = change;
        }
        wrenches.fill([0.0; 6]);
        impulses.fill(0.0);
    }
}

/// How a twist changes while it is carried along at another.
#[inline(always)]
fn cross(carrier: Six, twist: Six) -> Six {
    let (velocity, spin) = block::split(carrier);
    let (linear, angular) = block::split(twist);
    block::join(spin.cross(linear) + velocity.cross(angular), spin.cross(angular))
}
