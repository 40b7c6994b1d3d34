//! Error control: gives each island the iterative solver while that is within its tolerance, and else the direct one.
//!
//! A step whose measured error is too great is taken again. The island then stays with the direct solver until the iterative
//! one would do. All that this remembers is in the cache, so a copy of the world chooses alike.

mod actuated;
mod energy;
mod handover;
mod inspection;
mod island;
mod loads;
mod mechanism;
mod meetings;
mod piles;
mod sag;
mod stiffening;

use std::ops::Range;

use super::iterative::IterativeSolver;
use super::notice::{Happening, Notice};
use super::{Problem, Solution};
use crate::cache::{Class, IslandRecord};
use crate::model::Solver;
use crate::state::JointState;
use crate::threads::ThreadPool;
use island::{Budget, IslandControl, Joints};
use mechanism::Mechanism;
use meetings::Meetings;
use piles::PileControl;

/// The bodies whose errors one task measures.
const TASK_BODIES: usize = 128;

#[derive(Default)]
pub(super) struct ErrorControl {
    /// For each island, how many joints it has, and where they are in `starts`.
    joints: Vec<(usize, Range<usize>)>,
    /// The joints that count turns or have drives: each one's index in its island, and its state at the start of the step.
    starts: Vec<(usize, JointState)>,
    /// The islands that may go straight to the direct solver in this step, and those that went in the last.
    candidates: Vec<usize>,
    taken: Vec<usize>,
    tasks: Vec<Range<usize>>,
    scratch: Vec<IslandControl>,
    /// Those past `mechanism_count` are kept for their memory.
    mechanisms: Vec<Mechanism>,
    mechanism_count: usize,
    meetings: Meetings,
    /// The islands that the multigrid solver may take, and each thread's working space for them.
    piles: Vec<usize>,
    pile_scratch: Vec<PileControl>,
    /// Of this step, in the order of their bodies.
    pub notices: Vec<Notice>,
}

fn joints_of<'a>(joints: &[(usize, Range<usize>)], starts: &'a [(usize, JointState)], island: usize) -> Joints<'a> {
    joints
        .get(island)
        .map_or(Joints::default(), |(count, range)| Joints { count: *count, starts: &starts[range.clone()] })
}

impl ErrorControl {
    /// Solves the islands that are known to need the direct solver, and says so in their outcomes. Returns whether they are
    /// other islands than in the last step.
    pub fn solve_hard_islands(
        &mut self,
        problem: &Problem,
        solution: &mut Solution,
        iterative: &mut IterativeSolver,
        pool: &mut ThreadPool,
    ) -> bool {
        self.list_joints(problem, solution);
        let Self { joints, starts, candidates, scratch, .. } = self;
        candidates.clear();
        for (island, record) in solution.records.iter_mut().enumerate() {
            record.outcome.solver = Solver::Iterative;
            record.collided_again = false;
            record.by_multigrid = false;
            record.searches = false;
            if island::deserves_a_look(problem, island, joints_of(joints, starts, island), record) {
                candidates.push(island);
            }
        }
        scratch.resize_with(pool.threads(), IslandControl::default);
        solution.each_part(
            candidates,
            |&island| island..island + 1,
            pool,
            scratch,
            |&mut island, problem, solution, own| {
                own.solve_if_hard(problem, solution, joints_of(joints, starts, island));
            },
        );
        self.solve_piles(problem, solution, iterative, pool, piles::deserves_a_look, PileControl::solve_if_loaded);
        self.mechanism_count = 0;
        for island in 0..problem.islands.len() {
            let record = &solution.records[island];
            if record.stiffening > 0
                && !record.is_stiff_heap
                && Budget::new(problem, island, joints_of(&self.joints, &self.starts, island)).is_heap
            {
                let (problem, mut solution) = solution.part(island..island + 1);
                stiffening::limit(&problem, &mut solution, 0);
            }
            let record = &solution.records[island];
            if record.needs_direct && record.is_iterative() {
                let (problem, mut solution) = solution.part(island..island + 1);
                if !self.load_mechanism(&problem, &mut solution, island) {
                    handover::hand_over(&problem, &mut solution);
                }
            }
        }
        self.candidates.clear();
        self.candidates.extend((0..problem.islands.len()).filter(|&island| !solution.records[island].is_iterative()));
        std::mem::swap(&mut self.candidates, &mut self.taken);
        self.candidates != self.taken
    }

    /// Calls `task` on each island that `is_wanted`. The large ones get all the threads, and the rest one each.
    fn solve_piles(
        &mut self,
        problem: &Problem,
        solution: &mut Solution,
        iterative: &mut IterativeSolver,
        pool: &mut ThreadPool,
        is_wanted: impl Fn(&Problem, usize, Joints, &IslandRecord) -> bool,
        task: impl Fn(&mut PileControl, &Problem, &mut Solution, Joints, &mut ThreadPool) + Sync,
    ) {
        let Self { joints, starts, piles, pile_scratch, .. } = self;
        let joints_of = |island| joints_of(joints, starts, island);
        piles.clear();
        piles.extend(
            (0..problem.islands.len()).filter(|&own| is_wanted(problem, own, joints_of(own), &solution.records[own])),
        );
        if piles.is_empty() {
            return;
        }
        pile_scratch.resize_with(pool.threads(), PileControl::default);
        let mut trade = |scratch: &mut [PileControl]| {
            scratch.iter_mut().enumerate().for_each(|(thread, own)| iterative.trade_scratch(thread, own.sweeps()));
        };
        trade(pile_scratch);
        let size = |island: usize| problem.islands[island].constraints.len();
        let share = piles.iter().map(|&island| size(island)).sum::<usize>() / pool.threads();
        piles.retain(|&island| {
            if size(island) > share {
                let (problem, mut solution) = solution.part(island..island + 1);
                task(&mut pile_scratch[0], &problem, &mut solution, joints_of(island), pool);
            }
            size(island) <= share
        });
        let islands_of = |&island: &usize| island..island + 1;
        solution.each_part(piles, islands_of, pool, pile_scratch, |&mut island, problem, solution, own| {
            task(own, problem, solution, joints_of(island), &mut ThreadPool::new(1));
        });
        trade(pile_scratch);
    }

    fn list_joints(&mut self, problem: &Problem, solution: &mut Solution) {
        self.joints.clear();
        self.starts.clear();
        for island in (0..problem.islands.len()).take_while(|_| !problem.context.joints.is_empty()) {
            let indices = problem.constraints_in(island..island + 1);
            let first = self.starts.len();
            let mut count = 0;
            for (index, constraint) in problem.constraints[indices.clone()].iter().enumerate() {
                count += usize::from(!constraint.class.is_contact());
                if matches!(constraint.class, Class::Joint | Class::Relation) {
                    self.starts.push((index, *solution.joint(indices.start + index).0));
                }
            }
            self.joints.push((count, first..self.starts.len()));
        }
    }

    fn load_mechanism(&mut self, problem: &Problem, solution: &mut Solution, island: usize) -> bool {
        if self.mechanisms.len() == self.mechanism_count {
            self.mechanisms.push(Mechanism::default());
        }
        let mechanism = &mut self.mechanisms[self.mechanism_count];
        mechanism.island = island;
        let loaded = mechanism.load(problem, solution, joints_of(&self.joints, &self.starts, island));
        if loaded {
            mechanism.hand_over(problem, solution);
        }
        self.mechanism_count += usize::from(loaded);
        loaded
    }

    /// After the iterative solver: measures its errors, takes again the steps in which they were too great, and solves the
    /// mechanisms.
    pub fn check(
        &mut self,
        problem: &Problem,
        solution: &mut Solution,
        iterative: &mut IterativeSolver,
        pool: &mut ThreadPool,
    ) {
        let Self { joints, starts, tasks, scratch, .. } = self;
        let mechanisms = &mut self.mechanisms[..self.mechanism_count];
        let islands_of = |mechanism: &Mechanism| mechanism.island..mechanism.island + 1;
        solution.each_part(mechanisms, islands_of, pool, scratch, |mechanism, problem, solution, _| {
            mechanism.solve(problem, solution);
        });
        tasks.clear();
        for island in 0..problem.islands.len() {
            match tasks.last_mut() {
                Some(task) if problem.rows_in(task.start..island + 1).len() <= TASK_BODIES => task.end += 1,
                _ => tasks.push(island..island + 1),
            }
        }
        solution.each_part(tasks, Range::clone, pool, scratch, |islands, _, solution, own| {
            for (index, island) in islands.clone().enumerate() {
                if solution.records[index].is_iterative() {
                    let (problem, mut solution) = solution.part(index..index + 1);
                    own.check(&problem, &mut solution, joints_of(joints, starts, island));
                }
            }
        });
        let is_due =
            |_: &Problem, _: usize, _: Joints, record: &IslandRecord| record.by_multigrid && record.outcome.work == 0;
        self.solve_piles(problem, solution, iterative, pool, is_due, PileControl::retake);
        self.notices.clear();
        self.scratch.iter_mut().for_each(|own| self.notices.append(&mut own.notices));
        self.pile_scratch.iter_mut().for_each(|own| self.notices.append(own.notices()));
        if self.notices.len() > 1 {
            self.notices.sort_by_key(|notice| notice.body);
        }
    }

    pub fn has_meetings(&self) -> bool {
        self.notices.iter().any(|notice| matches!(notice.happening, Happening::Met(_)))
    }

    /// Takes again, together, the islands that met. The problem has every island.
    pub fn solve_meetings(&mut self, problem: &Problem, solution: &mut Solution) {
        let Self { joints, starts, scratch, meetings, notices, .. } = self;
        meetings.solve(&mut scratch[0].direct, problem, solution, |island| joints_of(joints, starts, island), notices);
    }
}
