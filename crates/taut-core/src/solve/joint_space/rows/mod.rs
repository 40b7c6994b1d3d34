//! The rows of one kick, solved by Gauss-Seidel on their own matrix.
//!
//! Between sweeps it goes on along the conjugate direction, after Silcowitz-Hansen, Niebe and Erleben, "A nonsmooth nonlinear
//! conjugate gradient method for interactive contact force problems" (2010). That serves a light hand under a heavy arm.

mod even;

use std::ops::Range;

use super::articulated::Articulated;
use super::axis::DrivenAxis;
use super::delassus::{Column, Delassus, Jacobian};
use super::self_stress::SelfStresses;
use crate::constraint::friction;
use crate::lanes::{LANES, Simd, Wide};
use crate::math::{Num, Sym3};
use crate::{Real, Vec3};

/// A direction that gives by less than this share of a block's others is taken to be locked.
const LOCKED: Real = 1e-5;
const MOST_SWEEPS: u64 = 96;
/// A sweep whose square is over this many times the last one's has found new ground, and starts a new direction.
const RESTART: Real = 2.0;
/// Friction may seem to take no more than this share off a sliding point's give. Past all of it lies Painlevé's paradox.
const MOST_WEDGING: Real = 0.5;

/// The law of one row, or of a few that follow each other.
#[derive(Clone)]
pub(super) enum Law {
    /// A push, for which speed ≥ 0 and impulse ≥ 0 and one of them is zero. Then two rows of friction, within a disc of that size.
    Grip,
    /// Three rows, whose impulse is within a ball as large as the sum of the pushes among these rows.
    Resist(Range<usize>),
    /// 0 ≤ speed ≤ `slack`, with an impulse only at either end.
    Hold { slack: Real },
    /// That of the driven axis with this place. H has this `weight` of it already.
    Drive { axis: usize, weight: Real },
}

#[derive(Clone)]
struct Group {
    law: Law,
    first: usize,
    /// Its part of the matrix, and for several rows the inverse of that.
    block: Sym3,
    inverse: Sym3,
    /// The inverse of its first row's entry, and that of the sum of its friction's.
    mass: Real,
    sliding_mass: Real,
    /// While impulses are evened out: whether a point sticks, the impulses between which a drive holds, and its margin to those.
    sticks: bool,
    bounds: [Real; 2],
    last_margin: Real,
}

#[derive(Default)]
pub(super) struct Rows {
    pub matrix: Delassus,
    jacobians: Vec<Jacobian>,
    groups: Vec<Group>,
    impulses: Column,
    /// Less their targets.
    speeds: Column,
    diagonal: Column,
    /// Of the impulses and of the speeds: their first values, those before the latest sweep, and the direction in which they go.
    firsts: [Column; 2],
    lasts: [Column; 2],
    directions: [Column; 2],
    stresses: SelfStresses,
}

impl Rows {
    pub fn clear(&mut self) {
        self.jacobians.clear();
        self.groups.clear();
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.jacobians.len()
    }

    /// The law of the rows that are added next.
    #[inline(always)]
    pub fn begin(&mut self, law: Law) {
        let block = Sym3::default();
        self.groups.push(Group {
            law,
            first: self.len(),
            block,
            inverse: block,
            mass: 0.0,
            sliding_mass: 0.0,
            sticks: false,
            bounds: [Real::NEG_INFINITY, Real::INFINITY],
            last_margin: 0.0,
        });
    }

    /// Adds a row whose `impulse` has been applied already.
    #[inline(always)]
    pub fn add(&mut self, jacobian: Jacobian, speed: f64, impulse: f64) {
        let row = self.len();
        self.speeds[row] = speed as Real;
        self.impulses[row] = impulse as Real;
        self.jacobians.push(jacobian);
    }

    /// Makes the matrix. A push that gives by less than `least_give` can move nothing, and is left alone.
    #[inline(always)]
    pub fn prepare<S: Simd>(&mut self, s: S, least_give: Real) -> Option<()> {
        let rows = self.len();
        self.matrix.build(s, &self.jacobians);
        for group in &self.groups {
            if let Law::Drive { weight, .. } = group.law
                && weight > 0.0
            {
                self.matrix.remove_weight(s, rows, group.first, weight)?;
            }
        }
        let columns = &self.matrix.columns;
        (0..rows).for_each(|row| self.diagonal[row] = columns[row][row]);
        for row in rows..rows.next_multiple_of(LANES) {
            self.impulses[row] = 0.0;
            self.speeds[row] = 0.0;
            self.diagonal[row] = 0.0;
        }
        self.groups.iter_mut().for_each(
            #[inline(always)]
            |group| group.prepare(columns, least_give),
        );
        Some(())
    }

    /// Sweeps until no row is off by more than `aim` gives for the first sweep's error. Returns the error, in m/s, and the sweeps.
    #[inline(always)]
    pub fn solve<S: Simd>(
        &mut self,
        s: S,
        axes: &[DrivenAxis],
        mut evens_out: bool,
        mut aim: impl FnMut(Real) -> Real,
    ) -> (Real, u64) {
        let batches = self.len().div_ceil(LANES);
        for (part, now) in [&self.impulses, &self.speeds].into_iter().enumerate() {
            for batch in 0..batches {
                self.firsts[part].store(batch, now.load(s, batch));
                self.lasts[part].store(batch, now.load(s, batch));
            }
        }
        let mut goal = 0.0;
        let mut sweeps = 0;
        let mut last_square = 0.0;
        loop {
            let residual = self.sweep(s, axes);
            goal = if sweeps == 0 { aim(residual) } else { goal };
            sweeps += 1;
            if sweeps == MOST_SWEEPS {
                return (residual, sweeps);
            }
            if residual <= goal {
                if !std::mem::take(&mut evens_out) || !self.even_out(s, axes, goal) {
                    return (residual, sweeps);
                }
                // Sliding friction follows the new pushes.
                last_square = 0.0;
            }
            last_square = self.accelerate(s, last_square);
        }
    }

    /// Goes on along the conjugate direction, unless the sweep turned against it. Returns the square of the sweep's length.
    #[inline(always)]
    fn accelerate<S: Simd>(&mut self, s: S, last_square: Real) -> Real {
        let batches = self.len().div_ceil(LANES);
        let mut squares = Wide::splat(s, 0.0);
        let mut products = squares;
        for batch in 0..batches {
            let change = self.impulses.load(s, batch) - self.lasts[0].load(s, batch);
            let weighed = change * self.diagonal.load(s, batch);
            squares += weighed * change;
            products += weighed * self.directions[0].load(s, batch);
        }
        let square: Real = squares.store().0.iter().sum();
        let goes_on = square < RESTART * last_square && products.store().0.iter().sum::<Real>() > 0.0;
        for (part, now) in [&mut self.impulses, &mut self.speeds].into_iter().enumerate() {
            if goes_on {
                now.add(s, batches, &self.directions[part..], [(square / last_square).at_most(1.0)]);
            }
            for batch in 0..batches {
                self.directions[part].store(batch, now.load(s, batch) - self.lasts[part].load(s, batch));
                self.lasts[part].store(batch, now.load(s, batch));
            }
        }
        square
    }

    /// Goes through the rows once. Returns the greatest change of speed that any called for, in m/s.
    #[inline(always)]
    fn sweep<S: Simd>(&mut self, s: S, axes: &[DrivenAxis]) -> Real {
        let Self { groups, impulses, speeds, matrix, .. } = self;
        let batches = self.jacobians.len().div_ceil(LANES);
        let mut worst = 0.0;
        for group in groups.iter() {
            let first = group.first;
            let columns = &matrix.columns[first..];
            let three = |column: &Column| Vec3::new(column[first], column[first + 1], column[first + 2]);
            let (change, lever) = match &group.law {
                &Law::Hold { slack } => {
                    let lower = impulses[first] - speeds[first] * group.mass;
                    let upper = lower + slack * group.mass;
                    (lower.at_least(0.0) + upper.at_most(0.0) - impulses[first], 1.0)
                }
                &Law::Drive { axis, .. } => {
                    let speed = speeds[first] as f64;
                    let wanted = axes[axis].wanted_rate(speed, impulses[first] as f64, group.block.diagonal.x as f64);
                    ((wanted - speed) as Real * group.mass, axes[axis].lever as Real)
                }
                Law::Grip | Law::Resist(_) => {
                    let new = match &group.law {
                        Law::Resist(grips) => group.resist(
                            three(impulses),
                            three(speeds),
                            grips.clone().step_by(3).map(|row| impulses[row]).sum(),
                        ),
                        _ => group.grip(three(impulses), three(speeds)),
                    };
                    let change = new - three(impulses);
                    (0..3).for_each(|i| impulses[first + i] = new[i]);
                    speeds.add(s, batches, columns, change.to_array());
                    worst = (group.block * change).abs().max_part().at_least(worst);
                    continue;
                }
            };
            worst = (change.abs() * group.block.diagonal.x * lever).at_least(worst);
            impulses[first] += change;
            speeds.add(s, batches, columns, [change]);
        }
        worst
    }

    /// Adds the changes of impulse to those that have yet to be applied. A drive's becomes what it adds to its modelled piece.
    #[inline(always)]
    pub fn push_changes(&mut self, articulated: &mut Articulated, axes: &mut [DrivenAxis]) {
        let change = |now: &Column, first: &Column, row: usize| now[row] as f64 - first[row] as f64;
        let mut drives = 0;
        for group in self.groups.iter().rev() {
            let Law::Drive { axis, weight } = group.law else { break };
            let rise = change(&self.speeds, &self.firsts[1], group.first);
            let impulse = change(&self.impulses, &self.firsts[0], group.first) + weight as f64 * rise;
            self.jacobians[group.first].push(articulated, impulse);
            axes[axis].correction += impulse;
            drives += 1;
        }
        for (row, jacobian) in self.jacobians[..self.len() - drives].iter().enumerate() {
            jacobian.push(articulated, change(&self.impulses, &self.firsts[0], row));
        }
    }

    pub fn impulses(&self) -> impl Iterator<Item = f64> {
        (0..self.len()).map(|row| self.impulses[row] as f64)
    }
}

impl Group {
    #[inline(always)]
    fn prepare(&mut self, columns: &[Column], least_give: Real) {
        let give = columns[self.first][self.first];
        let is_push = matches!(self.law, Law::Grip);
        self.block.diagonal.x = give;
        self.mass = if is_push && give < least_give { 0.0 } else { give.reciprocal_or_zero() };
        if matches!(self.law, Law::Hold { .. } | Law::Drive { .. }) {
            return;
        }
        let at = |i: usize, j: usize| columns[self.first + i][self.first + j];
        self.block = Sym3 { diagonal: Vec3::new(give, at(1, 1), at(2, 2)), xy: at(0, 1), xz: at(0, 2), yz: at(1, 2) };
        let scale = self.block.trace().reciprocal_or_zero();
        let floor = Vec3::splat(LOCKED);
        self.inverse = (self.block.scaled(scale) + Sym3::from_diagonal(floor)).inverse().scaled(scale);
        let sliding = self.block.diagonal.y + self.block.diagonal.z;
        self.sliding_mass = if is_push { sliding.at_least(LOCKED * give).reciprocal_or_zero() } else { scale };
    }

    /// The impulse that stops the slip, if that is within the limit.
    #[inline(always)]
    fn resist(&self, impulse: Vec3, slip: Vec3, limit: Real) -> Vec3 {
        let sticking = impulse - self.inverse * slip;
        if friction::slides(sticking.to_array(), limit) {
            friction::project((impulse - slip * self.sliding_mass).to_array(), limit).into()
        } else {
            sticking
        }
    }

    /// The impulse that stops a point, if that is within the cone. Else friction turns against the slip, and then grows or shrinks
    /// with the push until the point no longer sinks.
    #[inline(always)]
    fn grip(&self, impulse: Vec3, speed: Vec3) -> Vec3 {
        let sticking = impulse - self.inverse * speed;
        if self.mass > 0.0 && sticking.x >= 0.0 && !friction::slides([sticking.y, sticking.z], sticking.x) {
            return sticking;
        }
        let push = impulse.x - speed.x * self.mass;
        if push <= 0.0 {
            return Vec3::ZERO;
        }
        let normal = Vec3::new(self.block.diagonal.x, self.block.xy, self.block.xz);
        let slip = speed + normal * (push - impulse.x);
        let trial = [impulse.y - slip.y * self.sliding_mass, impulse.z - slip.z * self.sliding_mass];
        let [along, across] = friction::project(trial, push);
        let turned = Vec3::new(push, along, across);
        let give = normal.dot(turned).at_least((1.0 - MOST_WEDGING) * normal.x * push);
        let sinking = speed.x + normal.dot(turned - impulse);
        turned * if self.mass > 0.0 { (1.0 - sinking / give).at_least(0.0) } else { 1.0 }
    }
}
