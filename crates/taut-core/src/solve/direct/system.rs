//! The linear system of one Newton step: `(M + Jᵀ W J) Δv = M (v_free − v) + Jᵀ λ(v)`.

use std::ops::Range;

use super::factor::Factor;
use super::pattern::SymbolicAnalysis;
use crate::math::Sym3;
use crate::model::Locks;
use crate::solve::block::{self, Block, Six, ZERO_BLOCK};

/// One body's part in a constraint.
#[derive(Clone, Copy)]
pub struct BodyJacobian {
    pub body: u32,
    /// How fast each of the constraint's coordinates changes with the body's velocity. Unused rows must be finite.
    pub rows: Block,
}

/// Up to six coordinates that depend on a few bodies: a joint, a relation or a contact patch.
#[derive(Clone, Default)]
pub struct Jacobian {
    pub ends: Range<usize>,
    pub rows: usize,
    /// The coordinates' mean rates over the coming drift, at the present velocities: J v + `arc`.
    pub speeds: Six,
    /// What the curvature of the bodies' paths adds to those rates.
    pub arc: Six,
    /// The rates with which the kick started.
    pub starting_speeds: Six,
    /// The rates before the latest iteration.
    pub previous_speeds: Six,
}

/// A patch's impulses at the present velocities, and how they fall as its speeds rise: two independent triples.
#[derive(Clone, Copy, Default)]
pub struct Response {
    pub impulses: Six,
    pub weights: [Sym3<f64>; 2],
}

/// A movable body's mass matrix and the velocity that it would reach unconstrained.
#[derive(Clone, Copy, Default)]
pub struct MassMatrix {
    pub linear: f64,
    pub angular: Sym3<f64>,
    pub free: Six,
    pub locks: Locks,
}

/// A locked axis has this many times its own mass. No force that it meets can tell.
const IMMOVABLE: f64 = 1e30;

impl MassMatrix {
    fn block(&self) -> Block {
        let Sym3 { diagonal: d, xy, xz, yz } = self.angular;
        let m = self.linear;
        let mut block = [
            [m, 0.0, 0.0, 0.0, 0.0, 0.0],
            [0.0, m, 0.0, 0.0, 0.0, 0.0],
            [0.0, 0.0, m, 0.0, 0.0, 0.0],
            [0.0, 0.0, 0.0, d.x, xy, xz],
            [0.0, 0.0, 0.0, xy, d.y, yz],
            [0.0, 0.0, 0.0, xz, yz, d.z],
        ];
        if self.locks.any() {
            (0..6).filter(|&axis| self.locks.has(axis)).for_each(|axis| block[axis][axis] *= IMMOVABLE);
        }
        block
    }

    pub fn momentum(&self, velocity: Six) -> Six {
        let (linear, angular) = block::split(velocity);
        block::join(linear * self.linear, self.angular * angular)
    }
}

/// Bodies and constraints. The movable bodies, which have masses, come first; the rest keep their velocities.
#[derive(Clone, Default)]
pub struct System {
    pub masses: Vec<MassMatrix>,
    pub velocities: Vec<Six>,
    pub jacobians: Vec<Jacobian>,
    pub ends: Vec<BodyJacobian>,
    previous_velocities: Vec<Six>,
    analysis: SymbolicAnalysis,
    factor: Factor,
    edges: Vec<(u32, u32)>,
    /// The right-hand side, and then the change of velocity, by place.
    change: Vec<Six>,
    pushes: Vec<Six>,
    /// The latest right-hand side times its solution: how fast the linear model's merit starts to fall along that.
    pub descent: f64,
}

impl System {
    /// Adds a constraint on these bodies, with empty rows.
    pub fn add_jacobian(&mut self, bodies: &[u32], rows: usize) {
        let first = self.ends.len();
        self.ends.extend(bodies.iter().map(|&body| BodyJacobian { body, rows: ZERO_BLOCK }));
        self.jacobians.push(Jacobian { ends: first..self.ends.len(), rows, ..Jacobian::default() });
    }

    /// Keeps only this many of its constraints.
    pub fn truncate(&mut self, jacobians: usize) {
        self.jacobians.truncate(jacobians);
        self.ends.truncate(self.jacobians.last().map_or(0, |last| last.ends.end));
    }

    /// Plans the factorisation. Returns the most block products that one iteration takes, unless that is over the limit.
    pub fn plan(&mut self, most_work: u64) -> Option<u64> {
        let movable = self.masses.len() as u32;
        self.edges.clear();
        for jacobian in &self.jacobians {
            let ends = &self.ends[jacobian.ends.clone()];
            for (i, first) in ends.iter().enumerate().filter(|(_, end)| end.body < movable) {
                let others = ends[..i].iter().filter(|end| end.body < movable && end.body != first.body);
                self.edges.extend(others.map(|end| (end.body, first.body)));
            }
        }
        let assembly = Self::assembly_work(self.ends.len(), self.masses.len());
        let affordable = self.analysis.analyse(self.masses.len(), &self.edges, most_work.checked_sub(assembly)?);
        affordable.then(|| assembly + self.analysis.pattern().work)
    }

    /// What an iteration spends outside the factorisation, in block products.
    pub fn assembly_work(ends: usize, bodies: usize) -> u64 {
        (3 * ends + bodies) as u64
    }

    /// The movable bodies of a constraint.
    #[inline(always)]
    pub fn movable_ends(&self, jacobian: &Jacobian) -> impl Iterator<Item = usize> {
        self.ends[jacobian.ends.clone()].iter().map(|end| end.body as usize).filter(|&body| body < self.masses.len())
    }

    /// J v + arc.
    #[inline(always)]
    pub fn speeds_of(&self, jacobian: &Jacobian) -> Six {
        let mut speeds = jacobian.arc;
        for end in &self.ends[jacobian.ends.clone()] {
            let velocity = &self.velocities[end.body as usize];
            for (speed, row) in speeds.iter_mut().zip(&end.rows) {
                *speed += block::dot(row, velocity);
            }
        }
        speeds
    }

    /// Brings the constraints' speeds up to date.
    #[inline(always)]
    pub fn measure(&mut self) {
        for jacobian in 0..self.jacobians.len() {
            self.jacobians[jacobian].speeds = self.speeds_of(&self.jacobians[jacobian]);
        }
    }

    /// Changes a constraint's arc, and its speeds with it.
    #[inline(always)]
    pub fn set_arc(&mut self, jacobian: usize, arc: Six) {
        let jacobian = &mut self.jacobians[jacobian];
        block::add_scaled(&mut jacobian.speeds, &block::difference(&arc, &jacobian.arc), 1.0);
        jacobian.arc = arc;
    }

    /// Starts a step from the present velocities, with no constraint in it yet.
    #[inline(always)]
    pub fn begin(&mut self) {
        let pattern = self.analysis.pattern();
        self.factor.start(pattern, self.masses.iter().map(MassMatrix::block));
        self.restart();
    }

    /// Starts another with the same factor.
    #[inline(always)]
    pub fn restart(&mut self) {
        let pattern = self.analysis.pattern();
        self.change.resize(self.masses.len(), [0.0; 6]);
        for ((mass, velocity), &place) in self.masses.iter().zip(&self.velocities).zip(&pattern.place) {
            self.change[place as usize] = mass.momentum(std::array::from_fn(|i| mass.free[i] - velocity[i]));
        }
    }

    /// Adds a patch to the step.
    #[inline(always)]
    pub fn add_patch(&mut self, jacobian: usize, response: &Response) {
        self.push(jacobian, &response.impulses);
        self.add_weights(
            jacobian,
            #[inline(always)]
            |rows| block::weigh(&response.weights, rows),
            #[inline(always)]
            |sum, left, weighted| block::add_product(sum, left, weighted),
        );
    }

    /// Adds a joint, whose coordinates have a weight each. The last three are turns, which have no linear parts.
    #[inline(always)]
    pub fn add_joint(&mut self, jacobian: usize, impulses: &Six, weights: &Six) {
        self.push(jacobian, impulses);
        let turns = self.jacobians[jacobian].rows > 3;
        self.add_weights(
            jacobian,
            #[inline(always)]
            |rows| {
                let mut weighted = *rows;
                weighted.iter_mut().zip(weights).for_each(|(row, &weight)| *row = block::scaled(row, weight));
                weighted
            },
            #[inline(always)]
            |sum, left, weighted| {
                block::add_product(sum, &left[..3], weighted);
                if turns {
                    block::add_angular_product(sum, &left[3..], &weighted[3..]);
                }
            },
        );
    }

    /// Adds `Jᵀ W J`, given how to find `W J` and how to add a product.
    #[inline(always)]
    fn add_weights(
        &mut self,
        jacobian: usize,
        weigh: impl Fn(&Block) -> Block,
        add: impl Fn(&mut Block, &Block, &Block),
    ) {
        let jacobian = &self.jacobians[jacobian];
        let pattern = self.analysis.pattern();
        let ends = &self.ends[jacobian.ends.clone()];
        for right in ends {
            let Some(&column) = pattern.place.get(right.body as usize) else { continue };
            let weighted = weigh(&right.rows);
            for left in ends {
                let sum = match pattern.place.get(left.body as usize) {
                    Some(&row) if row == column => self.factor.diagonal_mut(row),
                    Some(&row) if row < column => self.factor.upper_mut(pattern.slot(row, column)),
                    _ => continue,
                };
                add(sum, &left.rows, &weighted);
            }
        }
    }

    /// Adds impulses along a constraint's coordinates to the right-hand side.
    #[inline(always)]
    pub fn push(&mut self, jacobian: usize, impulses: &Six) {
        let jacobian = &self.jacobians[jacobian];
        let pattern = self.analysis.pattern();
        for end in &self.ends[jacobian.ends.clone()] {
            if let Some(&place) = pattern.place.get(end.body as usize) {
                block::add_transposed(&mut self.change[place as usize], &end.rows, impulses);
            }
        }
    }

    /// Factors the step's matrix.
    #[inline(always)]
    pub fn decompose(&mut self) {
        self.factor.decompose(self.analysis.pattern());
    }

    /// Changes the velocities by the response to the right-hand side, which is left empty for another use of the factor.
    #[inline(always)]
    fn advance(&mut self) {
        let pattern = self.analysis.pattern();
        self.pushes.clone_from(&self.change);
        self.factor.solve(pattern, &mut self.change);
        self.descent = self.pushes.iter().zip(&self.change).map(|(push, change)| block::dot(push, change)).sum();
        for (velocity, &place) in self.velocities.iter_mut().zip(&pattern.place) {
            block::add_scaled(velocity, &std::mem::take(&mut self.change[place as usize]), 1.0);
        }
    }

    /// Ends an iteration: advances, and measures the constraints.
    #[inline(always)]
    pub fn take_step(&mut self) {
        self.previous_velocities.clone_from(&self.velocities);
        self.jacobians.iter_mut().for_each(|jacobian| jacobian.previous_speeds = jacobian.speeds);
        self.advance();
        self.measure();
    }

    /// Keeps only this share of the last iteration.
    pub fn shorten(&mut self, share: f64) {
        let go_back =
            |now: &mut Six, before: &Six| block::add_scaled(now, &block::difference(before, now), 1.0 - share);
        self.velocities.iter_mut().zip(&self.previous_velocities).for_each(|(now, before)| go_back(now, before));
        self.jacobians.iter_mut().for_each(|jacobian| go_back(&mut jacobian.speeds, &jacobian.previous_speeds));
    }

    /// `1 / (J M⁻¹ Jᵀ)` of one coordinate: the mass that it would move if the bodies were free.
    pub fn mass_along(&self, jacobian: usize, row: usize) -> f64 {
        let ends = self.ends[self.jacobians[jacobian].ends.clone()].iter();
        let inverse = ends.filter_map(|end| {
            let mass = self.masses.get(end.body as usize)?;
            let (linear, angular) = block::split(end.rows[row]);
            Some(linear.length_squared() / mass.linear + angular.dot(mass.angular.inverse() * angular))
        });
        1.0 / inverse.sum::<f64>()
    }
}
