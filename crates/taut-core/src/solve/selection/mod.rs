//! Gives each island its solver, and runs the direct one before and after the iterative one.

mod handover;
mod loads;
mod mechanism;
mod policy;

use super::direct::DirectSolver;
use super::{Problem, Solution};
use crate::model::Solver;
use crate::threads::ThreadPool;
use loads::LoadEstimator;
use mechanism::Mechanism;
use policy::Features;

/// The most that one iteration on an island may take under `Solver::Auto`, in products of 6 × 6 blocks: a pyramid of
/// several hundred boxes.
const AUTO_WORK: u64 = 30_000;
/// Or this for each joint of a tree, if that is more. Such a joint takes ten.
const TREE_JOINT_WORK: u64 = 12;
/// And under `Solver::Direct`, where it only keeps a step from taking minutes.
const DIRECT_WORK: u64 = 3_000_000;
/// The most joints, beyond a tree, that are solved apart from an island that is over its budget.
const MECHANISM_JOINTS: usize = 500;
/// The islands that one task looks over.
const TASK_ISLANDS: usize = 64;

#[derive(Default)]
struct ThreadScratch {
    solver: DirectSolver,
    estimator: LoadEstimator,
}

#[derive(Default)]
pub(super) struct Selection {
    /// One for each island, or none if all go to the iterative solver.
    features: Vec<Features>,
    /// The islands that may go to the direct solver in this step, and those that went in the last.
    candidates: Vec<usize>,
    taken: Vec<usize>,
    scratch: Vec<ThreadScratch>,
    /// Those past `mechanism_count` are kept for their memory.
    mechanisms: Vec<Mechanism>,
    mechanism_count: usize,
}

impl Selection {
    /// Solves the islands that need the direct solver, and says so in their outcomes. Returns whether they are other
    /// islands than in the last step.
    pub fn solve_hard_islands(
        &mut self,
        problem: &Problem,
        solution: &mut Solution,
        rebuilt: bool,
        pool: &mut ThreadPool,
    ) -> bool {
        if rebuilt {
            self.find_features(problem, pool);
        }
        self.candidates.clear();
        for (island, (features, record)) in self.features.iter().zip(&mut *solution.records).enumerate() {
            record.outcome.solver = Solver::Iterative;
            if features.deserves_a_look(record, problem.context.settings.solver) {
                self.candidates.push(island);
            }
        }
        self.scratch.resize_with(pool.threads(), ThreadScratch::default);
        let candidates = &mut self.candidates;
        let scratch = &mut self.scratch;
        solution.each_part(
            candidates,
            |&island| island..island + 1,
            pool,
            scratch,
            |island, problem, solution, scratch| {
                scratch.attempt(problem, solution, &self.features[*island]);
            },
        );
        self.load_mechanisms(solution);
        for island in 0..self.features.len() {
            let record = &solution.records[island];
            if record.needs_direct && record.outcome.solver != Solver::Direct {
                let (problem, mut solution) = solution.part(island..island + 1);
                handover::hand_over(&problem, &mut solution);
            }
        }
        self.candidates.retain(|&island| solution.records[island].outcome.solver == Solver::Direct);
        std::mem::swap(&mut self.candidates, &mut self.taken);
        self.candidates != self.taken
    }

    fn find_features(&mut self, problem: &Problem, pool: &mut ThreadPool) {
        let count = if problem.context.settings.solver == Solver::Iterative { 0 } else { problem.islands.len() };
        self.features.resize(count, Features::default());
        pool.chunks(&mut self.features, TASK_ISLANDS, |first, features| {
            (first..).zip(features).for_each(|(island, features)| *features = Features::new(problem, island));
        });
    }

    fn load_mechanisms(&mut self, solution: &mut Solution) {
        self.mechanism_count = 0;
        for (island, features) in self.features.iter().enumerate() {
            let refused = solution.records[island].history.next_attempt > 0;
            if refused
                && features.joints > 0
                && features.joints - features.tree_joints() <= MECHANISM_JOINTS
                && features.is_hard()
            {
                if self.mechanisms.len() == self.mechanism_count {
                    self.mechanisms.push(Mechanism::default());
                }
                let mechanism = &mut self.mechanisms[self.mechanism_count];
                let (problem, mut solution) = solution.part(island..island + 1);
                mechanism.island = island;
                self.mechanism_count +=
                    usize::from(mechanism.load(&problem, &mut solution, budget(features, AUTO_WORK)));
            }
        }
    }

    /// After the iterative solver: solves the mechanisms, and notes the errors that it made.
    pub fn finish(&mut self, solution: &mut Solution, pool: &mut ThreadPool) {
        let mechanisms = &mut self.mechanisms[..self.mechanism_count];
        let islands_of = |mechanism: &Mechanism| mechanism.island..mechanism.island + 1;
        solution.each_part(mechanisms, islands_of, pool, &mut self.scratch, |mechanism, problem, solution, _| {
            solution.records[0].outcome.joint_error = mechanism.solve(problem, solution).joint_error;
        });
        for (features, record) in self.features.iter().zip(&mut *solution.records) {
            if record.outcome.solver == Solver::Iterative {
                record.outcome.over_budget = record.history.next_attempt > 0;
                features.note_iterative_error(record);
            }
        }
    }
}

/// The most that one iteration on an island may take.
fn budget(features: &Features, usual: u64) -> u64 {
    usual.max(TREE_JOINT_WORK * features.tree_joints() as u64)
}

impl ThreadScratch {
    /// Solves one island directly, if it needs that and can afford it.
    fn attempt(&mut self, problem: &Problem, solution: &mut Solution, features: &Features) {
        let most_work = if problem.context.settings.solver == Solver::Direct {
            self.solver.subset.take_all(problem);
            DIRECT_WORK
        } else if features.needs_direct(problem, solution, &mut self.solver.subset, &mut self.estimator) {
            AUTO_WORK
        } else {
            return;
        };
        if self.solver.load(problem, solution, budget(features, most_work)) {
            solution.records[0].outcome = self.solver.solve(problem, solution, false);
            policy::note_direct_loads(problem, solution, &self.solver);
        } else {
            policy::refuse(&mut solution.records[0]);
        }
    }
}
