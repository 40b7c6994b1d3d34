//! Gives each island its solver, and runs the direct one before and after the iterative one.

use super::excerpt::Excerpt;
use super::policy::Case;
use super::survey::Surveyor;
use super::transfer::Transfer;
use crate::Solver;
use crate::solver::{Outbox, Step};
use crate::threads::{Shared, ThreadPool};

/// The most that one iteration on an island may take under `Solver::Auto`, in products of 6 × 6 blocks: a rope of 3,000
/// links, or a pyramid of several hundred boxes.
const AUTO_WORK: u64 = 30_000;
/// And under `Solver::Direct`, where it only keeps a step from taking minutes.
const DIRECT_WORK: u64 = 3_000_000;
/// The most joints that are solved apart from an island that is over its budget.
const EXCERPT_JOINTS: usize = 500;
/// The islands that one task looks over.
const TASK_ISLANDS: usize = 64;

#[derive(Default)]
struct Desk {
    transfer: Transfer,
    surveyor: Surveyor,
}

/// All that the direct solver keeps between steps. None of it affects a result.
#[derive(Default)]
pub struct Director {
    /// One for each island that has constraints. Those come first in the plan.
    cases: Vec<Case>,
    /// The islands that may go to the direct solver in this step, and those that went in the last.
    candidates: Vec<u32>,
    taken: Vec<u32>,
    /// One for each thread.
    desks: Vec<Desk>,
    excerpts: Vec<Excerpt>,
    excerpt_count: usize,
}

impl Director {
    /// Solves the islands that need the direct solver, and says so in their outcomes. Returns whether they are other
    /// islands than in the last step.
    pub fn lead(&mut self, step: &Step, replanned: bool, team: &mut ThreadPool, outboxes: &mut [Outbox]) -> bool {
        if replanned {
            self.open_cases(step, team);
        }
        self.candidates.clear();
        for (index, case) in self.cases.iter().enumerate() {
            step.outcomes.own(index).solver = Solver::Iterative;
            if case.deserves_a_look(step) {
                self.candidates.push(index as u32);
            }
        }
        self.desks.resize_with(team.threads(), Desk::default);
        let (cases, desks, outboxes) =
            (Shared::new(&mut self.cases), Shared::new(&mut self.desks), Shared::new(outboxes));
        team.each(self.candidates.len(), &|index, thread| {
            let island = self.candidates[index] as usize;
            desks.own(thread).attempt(step, island, cases.own(island), outboxes.own(thread));
        });
        self.load_excerpts(step);
        for (index, case) in self.cases.iter_mut().enumerate().filter(|(_, case)| case.held) {
            if step.outcomes.read(index).solver != Solver::Direct {
                case.hand_over(step, &step.plan.islands[index]);
            }
        }
        self.candidates.retain(|&island| step.outcomes.read(island as usize).solver == Solver::Direct);
        std::mem::swap(&mut self.candidates, &mut self.taken);
        self.candidates != self.taken
    }

    fn open_cases(&mut self, step: &Step, team: &mut ThreadPool) {
        let islands = &step.plan.islands;
        let tied = islands.partition_point(|island| !island.links.is_empty());
        step.outcomes.run(0..islands.len()).iter_mut().for_each(|outcome| outcome.solver = Solver::Iterative);
        self.cases.resize(if step.settings.solver == Solver::Iterative { 0 } else { tied }, Case::default());
        team.chunks(&mut self.cases, TASK_ISLANDS, |first, cases| {
            cases.iter_mut().zip(&islands[first..]).for_each(|(case, island)| *case = Case::new(step, island));
        });
    }

    fn load_excerpts(&mut self, step: &Step) {
        self.excerpt_count = 0;
        for (island, case) in self.cases.iter().enumerate() {
            if (1..=EXCERPT_JOINTS).contains(&case.joints) && case.is_hard() && case.is_refused(step) {
                if self.excerpts.len() == self.excerpt_count {
                    self.excerpts.push(Excerpt::default());
                }
                let excerpt = &mut self.excerpts[self.excerpt_count];
                excerpt.island = island;
                self.excerpt_count += usize::from(excerpt.load(step, AUTO_WORK));
            }
        }
    }

    /// After the iterative solver: solves the excerpts, and weighs the errors that it made.
    pub fn follow(&mut self, step: &Step, team: &mut ThreadPool, outboxes: &mut [Outbox]) {
        team.chunks_with(&mut self.excerpts[..self.excerpt_count], 1, outboxes, |_, excerpts, outbox| {
            let joint_error = excerpts[0].solve(step, outbox).joint_error;
            step.outcomes.own(excerpts[0].island).joint_error = joint_error;
        });
        for (island, case) in self.cases.iter().enumerate() {
            let outcome = step.outcomes.own(island);
            if outcome.solver == Solver::Iterative {
                outcome.over_budget = case.is_refused(step);
                case.judge_iterative(step, outcome);
            }
        }
    }
}

impl Desk {
    fn attempt(&mut self, step: &Step, index: usize, case: &mut Case, outbox: &mut Outbox) {
        let (island, transfer) = (&step.plan.islands[index], &mut self.transfer);
        let most_work = if step.settings.solver == Solver::Direct {
            transfer.subject.take(step, island);
            DIRECT_WORK
        } else if case.needs_direct(step, island, &mut transfer.subject, &mut self.surveyor) {
            AUTO_WORK
        } else {
            return;
        };
        if transfer.load(step, most_work) {
            let outcome = transfer.solve(step, false, outbox);
            case.judge_direct(step, transfer, &outcome);
            *step.outcomes.own(index) = outcome;
        } else {
            case.refuse(step);
        }
    }
}
