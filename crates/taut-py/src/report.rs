//! Sums up a step for Python.

use pyo3::prelude::*;

use crate::member::Member;

/// The fields of `taut.Report`, as a dict.
#[derive(IntoPyObject)]
pub struct Report {
    kinetic_energy: f64,
    potential_energy: f64,
    joint_error: f64,
    penetration: f64,
    error: f64,
    worst_body: Option<String>,
    substeps: u32,
    work: u32,
    over_budget: usize,
}

impl Report {
    pub fn of(world: &Member) -> Self {
        let report = world.engine.report();
        let islands = || report.islands.iter();
        let worst = islands().max_by(|a, b| a.error.total_cmp(&b.error));
        let worst_body = worst.and_then(|island| island.worst_body);
        Self {
            kinetic_energy: report.kinetic_energy,
            potential_energy: report.potential_energy,
            joint_error: report.joint_error,
            penetration: report.penetration,
            error: worst.map_or(0.0, |island| island.error),
            worst_body: worst_body.map(|body| world.model.get().scene.bodies[body].name.clone()),
            substeps: islands().map(|island| island.substeps).max().unwrap_or(0),
            work: islands().map(|island| island.work).max().unwrap_or(0),
            over_budget: islands().filter(|island| island.over_budget).count(),
        }
    }
}
