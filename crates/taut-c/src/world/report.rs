//! How the last step went.

use taut::{IslandReport, StepReport};

use super::settings::TautSolver;
use super::{TautWorld, read};
use crate::ids::TautBodyId;
use crate::pointers::fill;
use crate::status::TautStatus;

/// How the last step went. An island is a set of bodies that touch or are joined.
#[repr(C)]
pub struct TautStepReport {
    /// The dynamic bodies that were awake.
    pub awake_bodies: usize,
    pub islands: usize,
    /// The contact patches and joints that were solved.
    pub constraints: usize,
    /// The islands that ran out of their work budget with their error still over their tolerance.
    pub over_budget: usize,
    /// A body of the one of those that is farthest off, or zero.
    pub worst_body: TautBodyId,
    /// That island's error over its tolerance.
    pub worst_error: f32,
    /// The widest gap in any joint, in m.
    pub joint_error: f32,
    /// The deepest overlap, in m.
    pub penetration: f32,
    /// The wall time of the whole step, in s, and then of its stages.
    pub seconds: f32,
    pub pairs_seconds: f32,
    pub contacts_seconds: f32,
    pub islands_seconds: f32,
    pub solve_seconds: f32,
    pub finish_seconds: f32,
    pub reserved: [u32; 15],
}

impl From<&StepReport> for TautStepReport {
    fn from(report: &StepReport) -> Self {
        let worst = report.worst_over_budget;
        Self {
            awake_bodies: report.awake_bodies,
            islands: report.islands,
            constraints: report.constraints,
            over_budget: report.over_budget,
            worst_body: worst.map(|worst| worst.body.into()).unwrap_or_default(),
            worst_error: worst.map_or(0.0, |worst| worst.error),
            joint_error: report.joint_error,
            penetration: report.penetration,
            seconds: report.times.total().as_secs_f32(),
            pairs_seconds: report.times.pairs.as_secs_f32(),
            contacts_seconds: report.times.contacts.as_secs_f32(),
            islands_seconds: report.times.islands.as_secs_f32(),
            solve_seconds: report.times.solve.as_secs_f32(),
            finish_seconds: report.times.finish.as_secs_f32(),
            reserved: [0; _],
        }
    }
}

/// How one island fared in the last step.
#[repr(C)]
pub struct TautIslandReport {
    pub body_count: usize,
    /// The body where its error is worst, or if none was measured its first.
    pub body: TautBodyId,
    /// The solver that it got.
    pub solver: TautSolver,
    pub substeps: u32,
    /// What it spent of its work budget.
    pub work: u32,
    /// Its error over its tolerance, so that above 1 is too much.
    pub error: f32,
    /// The widest gap in one of its joints, in m.
    pub joint_error: f32,
    /// Its deepest overlap, in m.
    pub penetration: f32,
    pub over_budget: bool,
    pub reserved: [u32; 5],
}

impl From<IslandReport> for TautIslandReport {
    fn from(island: IslandReport) -> Self {
        Self {
            body_count: island.bodies.len(),
            body: island.worst_body.or(island.bodies.first().copied()).map(Into::into).unwrap_or_default(),
            solver: island.solver.into(),
            substeps: island.substeps,
            work: island.work,
            error: island.error,
            joint_error: island.joint_error,
            penetration: island.penetration,
            over_budget: island.over_budget,
            reserved: [0; _],
        }
    }
}

/// Reads how the last step went.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_world_get_report(world: *const TautWorld, report: *mut TautStepReport) -> TautStatus {
    read(world, report, |world| Ok(world.report().into()))
}

/// Lists the islands that were awake in the last step.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_world_get_islands(
    world: *const TautWorld,
    islands: *mut TautIslandReport,
    capacity: usize,
    count: *mut usize,
) -> TautStatus {
    read(world, count, |world| fill(islands, capacity, world.islands().map(Into::into)))
}
