//! Gathers what a step left of each island's overlaps, gaps and bends.

use super::batch::Schedule;
use super::joints::worse;
use super::view::Workspace;
use crate::Real;
use crate::cache::{Class, ErrorEstimate, IslandRecord, Outcome, Signal};
use crate::solve::Problem;
use crate::solve::tolerance::Tolerances;

pub(super) fn report(problem: &Problem, schedule: &Schedule, workspace: &Workspace, records: &mut [IslandRecord]) {
    for record in &mut *records {
        record.outcome = Outcome { substeps: problem.timing.substeps, ..Outcome::default() };
        record.overlap = ErrorEstimate::NONE;
        record.joint_residual = ErrorEstimate::NONE;
    }
    let mut known = (0, Tolerances::new(problem, 0));
    for batch in schedule.batches.iter().filter(|batch| batch.class != Class::Relation) {
        for lane in 0..batch.count as usize {
            let rows = [batch.ends[0][lane] as usize, batch.ends[1][lane] as usize];
            let island = if records.len() == 1 { 0 } else { problem.island_of(rows[0].min(rows[1])) };
            let IslandRecord { outcome, overlap, joint_residual, .. } = &mut records[island];
            if known.0 != island {
                known = (island, Tolerances::new(problem, island));
            }
            let tolerances = &known.1;
            let error = workspace.errors[batch.place as usize].0[lane];
            if batch.class.is_contact() {
                outcome.penetration = worse(outcome.penetration, error);
                note_length(problem, island, rows, (overlap, Signal::Overlap), error, tolerances.overlap(1.0));
                continue;
            }
            outcome.joint_error = worse(outcome.joint_error, error);
            note_length(problem, island, rows, (joint_residual, Signal::JointGap), error, tolerances.gap(1.0));
            if batch.class == Class::Joint {
                let angle = workspace.joints[batch.index as usize].angle_error.0[lane];
                joint_residual.note(
                    Signal::JointAngle,
                    angle / tolerances.angle(),
                    problem.slots[rows[0].min(rows[1])],
                );
            }
        }
    }
}

/// Notes an error between the bodies of two rows, of which this share of a body's half width is `allowed`.
#[inline(always)]
fn note_length(
    problem: &Problem,
    island: usize,
    rows: [usize; 2],
    (worst, signal): (&mut ErrorEstimate, Signal),
    error: Real,
    allowed: Real,
) {
    // Most are too small to matter, whichever bodies they are of.
    if error < 0.999 * worst.ratio * allowed * problem.islands[island].least_thickness {
        return;
    }
    for &slot in rows.into_iter().filter_map(|row| problem.slots.get(row)) {
        worst.note(signal, error / (allowed * problem.context.bodies.get(slot).model.thickness), slot);
    }
}
