//! Finds a vehicle's velocities at the end of a step, by Newton's method on a convex cost.
//!
//! Each row's impulse falls with its rate J v, between bounds. So the balance M (v − v*) = Jᵀ λ(J v) is the minimum of a
//! convex function, which Newton's method with a line search finds from any start (Castro, Permenter and Han, "An
//! Unconstrained Convex Formulation of Compliant Contact", 2022). Unlike Gauss-Seidel, it is not slowed by a light wheel
//! between an engine and 40 t, and favours neither left nor right.
//!
//! The unknowns are u = √M (v − v*), in which the mass matrix is the identity. Everything inside is `f64`.

use std::ops::Range;

use taut_core::math::Num;

use crate::Real;

/// A rigid row resists with this many times the mass that it moves. Each solve leaves the inverse of it as error, which
/// the next takes off again (the method of multipliers).
pub(super) const RIGID: Real = 1e4;
/// Each iteration finds at least one row that sticks or slips, and a steady step needs one or two.
const MOST_ITERATIONS: usize = 40;
/// Enough for bisection alone to find the narrow range in which a rigid row sticks.
const MOST_SEARCH_STEPS: usize = 40;
/// A line search ends when the cost's slope is down to this share of what it was.
const SEARCH_TOLERANCE: f64 = 1e-3;
/// The error in the chassis's velocity that is left, in m/s.
const TOLERANCE: f64 = 1e-7;

/// λ = clamp(offset − weight (J v − target), lower, upper).
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct RowLaw {
    pub offset: Real,
    pub weight: Real,
    pub target: Real,
    pub bounds: [Real; 2],
}

/// One row of the Jacobian.
#[derive(Clone, Debug)]
pub(super) struct Row {
    pub law: RowLaw,
    /// For two rows that only push and whose springs are linked: the other, and the impulse that each gains for the other's
    /// J v − target.
    pub partner: Option<(usize, Real)>,
    terms: Range<usize>,
    /// J v*.
    free_rate: f64,
    rate: f64,
    /// The change of the rate along the Newton step.
    rate_step: f64,
    impulse: f64,
}

impl Row {
    /// J v.
    pub fn rate(&self) -> Real {
        self.rate as Real
    }

    pub fn impulse(&self) -> Real {
        self.impulse as Real
    }

    /// Makes it keep its rate at `target` with any impulse within `bounds`. `mass` is about what it moves.
    pub fn hold(&mut self, target: Real, mass: Real, bounds: [Real; 2]) {
        self.law = RowLaw { offset: self.impulse(), weight: RIGID * mass, target, bounds };
    }

    /// The impulse before its bounds, at this share of the Newton step.
    fn wanted(&self, share: f64) -> f64 {
        self.law.offset as f64 - self.law.weight as f64 * self.excess(share)
    }

    fn excess(&self, share: f64) -> f64 {
        self.rate + share * self.rate_step - self.law.target as f64
    }

    /// The impulse, and −dλ/d(J v) for its own rate and its partner's.
    fn respond(&self, rows: &[Row], share: f64) -> (f64, [f64; 2]) {
        let mut wanted = self.wanted(share);
        let mut weights = [self.law.weight as f64, 0.0];
        if let Some((partner, coupling)) = self.partner {
            let partner = &rows[partner];
            let coupling = coupling as f64;
            wanted += coupling * partner.excess(share);
            let partner_wanted = partner.wanted(share) + coupling * self.excess(share);
            if partner_wanted < 0.0 {
                // The partner lets go, and moves until it is at rest between its spring and the link.
                let ratio = coupling / partner.law.weight as f64;
                wanted += ratio * partner_wanted;
                weights[0] -= ratio * coupling;
            } else {
                weights[1] = -coupling;
            }
        }
        let [lower, upper] = self.law.bounds.map(|bound| bound as f64);
        let is_inside = lower < wanted && wanted < upper;
        (wanted.at_least(lower).at_most(upper), if is_inside { weights } else { [0.0; 2] })
    }
}

/// Two rows whose impulses share one bound, |λ| ≤ limit, in place of their own.
#[derive(Clone, Debug)]
pub(super) struct FrictionCircle {
    pub rows: [Row; 2],
    pub limit: Real,
}

impl FrictionCircle {
    /// λᵢ = wantedᵢ / (1 + s weightᵢ), with the least s ≥ 0 that keeps it within the limit, and −dλ/d(J v).
    fn respond(&self, share: f64) -> ([f64; 2], [[f64; 2]; 2]) {
        let wanted = self.rows.each_ref().map(|row| row.wanted(share));
        let weights = self.rows.each_ref().map(|row| row.law.weight as f64);
        let limit = self.limit as f64;
        let size = |[x, y]: [f64; 2]| (x * x + y * y).sqrt();
        if limit <= 1e-12 * size(wanted) {
            return Default::default();
        }
        if size(wanted) <= limit {
            return (wanted, [[weights[0], 0.0], [0.0, weights[1]]]);
        }
        // Newton's method on 1/|λ|, which is concave in s, comes at the root from below.
        let mut s = 0.0;
        let mut impulse = wanted;
        let mut eased = weights;
        let curvature = |[x, y]: [f64; 2], eased: [f64; 2]| eased[0] * x * x + eased[1] * y * y;
        for _ in 0..MOST_SEARCH_STEPS {
            let length = size(impulse);
            if length <= limit * (1.0 + 1e-12) {
                break;
            }
            s += (length / limit - 1.0) * length * length / curvature(impulse, eased);
            impulse = [0, 1].map(|axis| wanted[axis] / (1.0 + s * weights[axis]));
            eased = weights.map(|weight| weight / (1.0 + s * weight));
        }
        // It can only turn, so the derivative has rank one.
        let scale = eased[0] * eased[1] / curvature(impulse, eased);
        let [x, y] = impulse;
        (impulse, [[scale * y * y, -scale * x * y], [-scale * x * y, scale * x * x]])
    }
}

/// The degrees of freedom and the rows of one step. It keeps only its memory for the next.
#[derive(Debug, Default)]
pub(super) struct System {
    pub rows: Vec<Row>,
    pub circles: Vec<FrictionCircle>,
    /// v*.
    free: Vec<f64>,
    /// 1/√M.
    scales: Vec<f64>,
    /// u.
    changes: Vec<f64>,
    /// The entries of J/√M that are not zero.
    terms: Vec<(usize, f64)>,
    hessian: Vec<f64>,
    /// The cost's downhill gradient, and then the Newton step.
    step: Vec<f64>,
}

impl Clone for System {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl System {
    pub fn clear(&mut self) {
        self.rows.clear();
        self.circles.clear();
        self.free.clear();
        self.scales.clear();
        self.changes.clear();
        self.terms.clear();
    }

    /// Adds a degree of freedom, with the velocity that it would end the step with if no row acted.
    pub fn add_freedom(&mut self, free_velocity: Real, inverse_mass: Real) -> usize {
        self.free.push(free_velocity as f64);
        self.scales.push((inverse_mass as f64).sqrt());
        self.changes.push(0.0);
        self.free.len() - 1
    }

    /// Adds a row that does nothing until it is given a law. `guess` is the impulse to start from.
    pub fn add_row(&mut self, jacobian: impl IntoIterator<Item = (usize, Real)>, guess: Real) -> usize {
        let row = self.row(jacobian, guess);
        self.rows.push(row);
        self.rows.len() - 1
    }

    pub fn add_circle(&mut self, rows: [Row; 2]) -> usize {
        self.circles.push(FrictionCircle { rows, limit: 0.0 });
        self.circles.len() - 1
    }

    /// Makes a row for [`Self::add_circle`].
    pub fn row(&mut self, jacobian: impl IntoIterator<Item = (usize, Real)>, guess: Real) -> Row {
        let start = self.terms.len();
        let mut free_rate = 0.0;
        for (freedom, entry) in jacobian.into_iter().filter(|&(_, entry)| entry != 0.0) {
            free_rate += entry as f64 * self.free[freedom];
            self.terms.push((freedom, entry as f64 * self.scales[freedom]));
            self.add_guess(freedom, entry * guess);
        }
        let terms = start..self.terms.len();
        Row {
            law: RowLaw::default(),
            partner: None,
            terms,
            free_rate,
            rate: free_rate,
            rate_step: 0.0,
            impulse: guess as f64,
        }
    }

    /// Starts the search as if this impulse acted.
    pub fn add_guess(&mut self, freedom: usize, impulse: Real) {
        self.changes[freedom] += impulse as f64 * self.scales[freedom];
    }

    pub fn velocity(&self, freedom: usize) -> Real {
        (self.free[freedom] + self.scales[freedom] * self.changes[freedom]) as Real
    }

    /// Brings the rows' rates up to date with the velocities.
    pub fn measure(&mut self) {
        for row in self.rows.iter_mut().chain(self.circles.iter_mut().flat_map(|circle| &mut circle.rows)) {
            row.rate = row.free_rate + product(&self.terms[row.terms.clone()], &self.changes);
            row.rate_step = 0.0;
        }
    }

    /// Finds the velocities and impulses that meet the rows' laws. `mass` is the chassis's, which scales the tolerance.
    pub fn solve(&mut self, mass: Real) {
        for iteration in 0.. {
            self.find_gradient();
            let error: f64 = self.step.iter().map(|part| part * part).sum();
            if error <= TOLERANCE * TOLERANCE * mass as f64 || iteration == MOST_ITERATIONS {
                return;
            }
            self.find_hessian();
            solve_by_cholesky(&mut self.hessian, &mut self.step);
            for row in self.rows.iter_mut().chain(self.circles.iter_mut().flat_map(|circle| &mut circle.rows)) {
                row.rate_step = product(&self.terms[row.terms.clone()], &self.step);
            }
            let share = self.search_line();
            self.changes.iter_mut().zip(&self.step).for_each(|(change, step)| *change += share * step);
            self.measure();
        }
    }

    /// Sets the impulses, and `step` to Jᵀ λ − u.
    fn find_gradient(&mut self) {
        for index in 0..self.rows.len() {
            self.rows[index].impulse = self.rows[index].respond(&self.rows, 0.0).0;
        }
        for circle in &mut self.circles {
            [circle.rows[0].impulse, circle.rows[1].impulse] = circle.respond(0.0).0;
        }
        self.step.clear();
        self.step.extend(self.changes.iter().map(|change| -change));
        for row in self.rows.iter().chain(self.circles.iter().flat_map(|circle| &circle.rows)) {
            for &(freedom, entry) in &self.terms[row.terms.clone()] {
                self.step[freedom] += entry * row.impulse;
            }
        }
    }

    /// The lower triangle of 1 + Jᵀ (−dλ/d(J v)) J.
    fn find_hessian(&mut self) {
        let size = self.changes.len();
        self.hessian.clear();
        self.hessian.resize(size * size, 0.0);
        self.hessian.iter_mut().step_by(size + 1).for_each(|diagonal| *diagonal = 1.0);
        let mut add = |left: &Row, right: &Row, weight: f64| {
            for &(i, first) in self.terms[left.terms.clone()].iter().filter(|_| weight != 0.0) {
                for &(j, second) in self.terms[right.terms.clone()].iter().filter(|&&(j, _)| j <= i) {
                    self.hessian[i * size + j] += weight * first * second;
                }
            }
        };
        for row in &self.rows {
            let (_, [own, cross]) = row.respond(&self.rows, 0.0);
            add(row, row, own);
            row.partner.iter().for_each(|&(partner, _)| add(row, &self.rows[partner], cross));
        }
        for circle in &self.circles {
            let weights = circle.respond(0.0).1;
            for [i, j] in [[0, 0], [0, 1], [1, 0], [1, 1]] {
                add(&circle.rows[i], &circle.rows[j], weights[i][j]);
            }
        }
    }

    /// The share of the Newton step at which the cost is least, by Newton's method within a bracket.
    fn search_line(&self) -> f64 {
        let tolerance = -SEARCH_TOLERANCE * self.derivatives(0.0).0;
        let mut bracket = [0.0, 1.0];
        let mut share = 1.0;
        for _ in 0..MOST_SEARCH_STEPS {
            let (slope, curvature) = self.derivatives(share);
            if slope.abs() <= tolerance || (slope < 0.0 && share == 1.0) {
                break;
            }
            bracket[usize::from(slope > 0.0)] = share;
            let next = share - slope / curvature;
            share = if bracket[0] < next && next < bracket[1] { next } else { 0.5 * (bracket[0] + bracket[1]) };
        }
        share
    }

    /// The cost's slope and curvature at this share of the Newton step.
    fn derivatives(&self, share: f64) -> (f64, f64) {
        let mut slope = 0.0;
        let mut curvature = 0.0;
        for (change, step) in self.changes.iter().zip(&self.step) {
            slope += step * (change + share * step);
            curvature += step * step;
        }
        for row in &self.rows {
            let (impulse, [own, cross]) = row.respond(&self.rows, share);
            let partner_step = row.partner.map_or(0.0, |(partner, _)| self.rows[partner].rate_step);
            slope -= row.rate_step * impulse;
            curvature += row.rate_step * (own * row.rate_step + cross * partner_step);
        }
        for circle in &self.circles {
            let (impulse, weights) = circle.respond(share);
            let [x, y] = circle.rows.each_ref().map(|row| row.rate_step);
            slope -= x * impulse[0] + y * impulse[1];
            curvature += weights[0][0] * x * x + 2.0 * weights[0][1] * x * y + weights[1][1] * y * y;
        }
        (slope, curvature)
    }
}

fn product(terms: &[(usize, f64)], vector: &[f64]) -> f64 {
    terms.iter().map(|&(freedom, entry)| entry * vector[freedom]).sum()
}

/// Overwrites `vector` with `matrix`⁻¹ `vector`, and the lower triangle of `matrix` with its factor.
fn solve_by_cholesky(matrix: &mut [f64], vector: &mut [f64]) {
    let size = vector.len();
    for i in 0..size {
        for j in 0..=i {
            let known: f64 = (0..j).map(|k| matrix[i * size + k] * matrix[j * size + k]).sum();
            let rest = matrix[i * size + j] - known;
            // The matrix is at least the identity, so a smaller pivot is rounding.
            matrix[i * size + j] = if i == j { rest.at_least(1.0).sqrt() } else { rest / matrix[j * size + j] };
        }
        let known: f64 = (0..i).map(|k| matrix[i * size + k] * vector[k]).sum();
        vector[i] = (vector[i] - known) / matrix[i * size + i];
    }
    for i in (0..size).rev() {
        let known: f64 = (i + 1..size).map(|k| matrix[k * size + i] * vector[k]).sum();
        vector[i] = (vector[i] - known) / matrix[i * size + i];
    }
}
