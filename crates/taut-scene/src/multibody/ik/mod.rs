//! Inverse kinematics by damped least squares: δq = Jᵀ (J Jᵀ + λ I)⁻¹ e.
//!
//! The damping λ follows the squared error (Sugihara, "Solvability-unconcerned inverse kinematics by the
//! Levenberg-Marquardt method", 2011), so that a target out of reach is approached calmly and one within it quickly.

mod variables;

use self::variables::Variables;
use super::{Kinematics, Multibody, MultibodyState};
use crate::matrix::dot;
use crate::validate::{Check, pose, positive, require, vector};
use crate::{Matrix, Pose, Quat, SimError, Vec3};

/// A step takes time that grows with the cube of this.
const MAX_TARGETS: usize = 64;

/// More iterations than this over all the starts is a slip of the finger.
const MAX_ITERATIONS: u64 = 1_000_000;

/// Keeps the equations regular in a singular pose, in m².
const LEAST_DAMPING: f64 = 1e-12;

/// The damping's multiple of the squared error at first, and the one past which no step is left that helps.
const FIRST_DAMPING_FACTOR: f64 = 0.5;
const LAST_DAMPING_FACTOR: f64 = 1e12;

/// Where a point of a body should be, and how the body should be turned.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct IkTarget {
    /// The body's index.
    pub body: usize,
    /// In m in the body's frame.
    pub point: Vec3,
    /// Where the point should be, in m in the world frame.
    pub position: Option<Vec3>,
    /// The orientation that the body's frame should have.
    pub orientation: Option<Quat>,
}

impl IkTarget {
    /// A position for a body's origin.
    pub fn position(body: usize, position: impl Into<Vec3>) -> Self {
        Self { body, point: Vec3::ZERO, position: Some(position.into()), orientation: None }
    }

    /// A pose for a body's frame.
    pub fn pose(body: usize, pose: Pose) -> Self {
        Self { orientation: Some(pose.rotation), ..Self::position(body, pose.position) }
    }

    fn check(&self) -> Check {
        require(
            self.position.is_some() || self.orientation.is_some(),
            "a target",
            "empty",
            "a position or an orientation",
        )?;
        vector("a target's point", self.point)?;
        pose("a target", Pose::new(self.position.unwrap_or_default(), self.orientation.unwrap_or_default()))
    }
}

/// How [`Multibody::inverse_kinematics`] searches.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct IkOptions {
    /// The indices of the coordinates that may change. `None` is those of the joints, so that floating bases stay.
    pub coordinates: Option<Vec<usize>>,
    /// How near each target must be, in m and in rad.
    pub tolerance: f64,
    /// The most steps from each start.
    pub iterations: u32,
    /// How many other starts to try, spread over the limits, if the given one does not lead there.
    pub restarts: u32,
}

impl Default for IkOptions {
    /// The joints, to 1e-6, in 100 steps from the given start alone.
    fn default() -> Self {
        Self { coordinates: None, tolerance: 1e-6, iterations: 100, restarts: 0 }
    }
}

impl IkOptions {
    fn check(&self, coordinate_count: usize) -> Check {
        positive("the tolerance", self.tolerance)?;
        let total = u64::from(self.iterations) * (u64::from(self.restarts) + 1);
        let cure = format!("1 to {MAX_ITERATIONS}");
        require((1..=MAX_ITERATIONS).contains(&total), "the count of iterations over all the starts", total, &cure)?;
        let cure = format!("an index below {coordinate_count}");
        self.coordinates
            .iter()
            .flatten()
            .try_for_each(|&one| require(one < coordinate_count, "a coordinate", one, &cure))
    }
}

/// The nearest that a search came.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct IkSolution {
    /// The start, with new positions.
    pub state: MultibodyState,
    /// The greatest distance of a point from its target, in m.
    pub position_error: f64,
    /// The greatest angle of a body from its target, in rad.
    pub orientation_error: f64,
    /// Whether both are within the tolerance.
    pub converged: bool,
}

/// A state, and what it leaves of the targets.
struct Trial {
    solution: IkSolution,
    residual: Vec<f64>,
    /// The squared length of the residual.
    cost: f64,
}

struct Search<'a> {
    multibody: &'a Multibody,
    targets: &'a [IkTarget],
    options: &'a IkOptions,
    variables: Variables<'a>,
}

impl Multibody {
    /// Looks for positions near `start` that meet up to 64 targets, within the joints' limits and with coupled joints
    /// following their leaders. An error of 1 rad weighs as much as one of 1 m.
    ///
    /// The search is local, and sees neither collisions nor joints that close a loop.
    pub fn inverse_kinematics(
        &self,
        start: &MultibodyState,
        targets: &[IkTarget],
        options: &IkOptions,
    ) -> Result<IkSolution, SimError> {
        let count = targets.len();
        require((1..=MAX_TARGETS).contains(&count), "the count of targets", count, &format!("1 to {MAX_TARGETS}"))
            .and_then(|()| targets.iter().try_for_each(IkTarget::check))
            .and_then(|()| options.check(self.coordinates.len()))
            .map_err(SimError::new)?;
        let at_start = self.at(start)?;
        targets.iter().try_for_each(|target| at_start.pose(target.body).map(drop))?;

        let variables = Variables::new(&at_start, targets, options.coordinates.as_deref());
        let search = Search { multibody: self, targets, options, variables };
        let mut best = search.descend(start.clone())?;
        for attempt in 1..=options.restarts {
            if best.solution.converged {
                break;
            }
            let mut state = start.clone();
            search.variables.spread(&mut state.positions, attempt);
            let trial = search.descend(state)?;
            if trial.cost < best.cost {
                best = trial;
            }
        }
        Ok(best.solution)
    }
}

impl Search<'_> {
    fn descend(&self, mut start: MultibodyState) -> Result<Trial, SimError> {
        self.variables.constrain(&mut start.positions);
        let mut best = self.judge(start)?;
        let mut factor = FIRST_DAMPING_FACTOR;
        for _ in 0..self.options.iterations {
            if best.solution.converged || factor > LAST_DAMPING_FACTOR {
                break;
            }
            let mut state = best.solution.state.clone();
            let jacobian = self.jacobian(&self.multibody.at(&state)?)?;
            let step = self.step(jacobian, &best, factor * best.cost + LEAST_DAMPING);
            self.variables.advance(&mut state.positions, &step);
            let trial = self.judge(state)?;
            if trial.cost < best.cost {
                best = trial;
                factor /= 2.0;
            } else {
                factor *= 8.0;
            }
        }
        Ok(best)
    }

    fn judge(&self, state: MultibodyState) -> Result<Trial, SimError> {
        let kinematics = self.multibody.at(&state)?;
        let mut residual = Vec::new();
        let mut errors = [0.0_f64; 2];
        for target in self.targets {
            let pose = kinematics.pose(target.body)?;
            let shift = target.position.map(|position| position - pose.transform_point(target.point));
            let turn = target.orientation.map(|wanted| (wanted * pose.rotation.inverse()).to_rotation_vector());
            for (error, part) in errors.iter_mut().zip([shift, turn]) {
                residual.extend(part.into_iter().flat_map(Vec3::to_array));
                *error = error.max(part.map_or(0.0, Vec3::length));
            }
        }
        let [position_error, orientation_error] = errors;
        let converged = position_error.max(orientation_error) <= self.options.tolerance;
        let solution = IkSolution { state, position_error, orientation_error, converged };
        Ok(Trial { solution, cost: dot(&residual, &residual), residual })
    }

    /// A row for each number of the residual.
    fn jacobian(&self, kinematics: &Kinematics) -> Result<Vec<Vec<f64>>, SimError> {
        let mut rows = Vec::new();
        for target in self.targets {
            let jacobian = kinematics.jacobian(target.body, target.point)?;
            let first = if target.position.is_some() { 0 } else { 3 };
            let end = if target.orientation.is_some() { 6 } else { 3 };
            rows.extend((first..end).map(|row| self.variables.reduce(&jacobian[row])));
        }
        Ok(rows)
    }

    /// A variable that would pass a limit is held there, and the others are solved for again.
    fn step(&self, mut jacobian: Vec<Vec<f64>>, from: &Trial, damping: f64) -> Vec<f64> {
        let room = self.variables.room(&from.solution.state.positions);
        let mut residual = from.residual.clone();
        let mut held = vec![0.0; room.len()];
        loop {
            let step = damped_least_squares(&jacobian, &residual, damping);
            let allowed = |index: usize| step[index].clamp(room[index][0], room[index][1]);
            let blocked = (0..step.len()).filter(|&index| allowed(index) != step[index]);
            let Some(first) = blocked.min_by(|&a, &b| (allowed(a) / step[a]).total_cmp(&(allowed(b) / step[b]))) else {
                return step.iter().zip(held).map(|(free, held)| free + held).collect();
            };
            held[first] = allowed(first);
            for (row, left) in jacobian.iter_mut().zip(&mut residual) {
                *left -= std::mem::take(&mut row[first]) * held[first];
            }
        }
    }
}

/// Zero if rounding or overflow spoils the equations, which makes the search raise its damping.
fn damped_least_squares(jacobian: &[Vec<f64>], residual: &[f64], damping: f64) -> Vec<f64> {
    let mut normal = Matrix::zeros(residual.len(), residual.len());
    for (i, row) in jacobian.iter().enumerate() {
        (0..=i).for_each(|j| normal[i][j] = dot(row, &jacobian[j]));
        normal[i][i] += damping;
    }
    let weights = normal.cholesky().map(|factor| factor.solve(residual.to_vec()));
    let weights = weights.filter(|weights| weights.iter().all(|weight| weight.is_finite())).unwrap_or_default();
    let mut step = vec![0.0; jacobian[0].len()];
    for (row, weight) in jacobian.iter().zip(weights) {
        step.iter_mut().zip(row).for_each(|(sum, entry)| *sum += entry * weight);
    }
    step
}
