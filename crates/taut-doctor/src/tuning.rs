//! A complete choice of settings.

use taut_scene::{Precision, Scene, Settings, Solver};

/// Every setting that the result of a run depends on, apart from those that only a scene can give.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Tuning {
    /// The time step, in s.
    pub dt: f64,
    /// Substeps in each step.
    pub substeps: u32,
    /// Solver passes in each substep.
    pub iterations: u32,
    /// The solver.
    pub solver: Solver,
    /// The precision.
    pub precision: Precision,
    /// Whether resting bodies sleep.
    pub sleep: bool,
    /// The tolerance, if one was given.
    pub tolerance: Option<f64>,
    /// The work budget, if one was given.
    pub work_budget: Option<u32>,
}

impl Tuning {
    /// The same as arguments of `taut run`.
    pub fn flags(&self) -> Vec<String> {
        let rate = self.dt.recip().round();
        let dt = if rate > 1.0 && rate.recip() == self.dt { format!("1/{rate}") } else { self.dt.to_string() };
        let precision = self.precision.name();
        let substeps = self.substeps;
        let iterations = self.iterations;
        let solver = self.solver.name();
        let sleep = if self.sleep { "" } else { "--no-sleep" };
        let line = format!(
            "--dt {dt} --substeps {substeps} --iterations {iterations} --solver {solver} --precision {precision} {sleep}"
        );
        let mut flags: Vec<_> = line.split_whitespace().map(str::to_owned).collect();
        if let Some(tolerance) = self.tolerance {
            // In the engine's own digits, since 0.01 comes back from an `f32` world as 0.009999999776482582.
            let digits =
                if self.precision == Precision::F32 { (tolerance as f32).to_string() } else { tolerance.to_string() };
            flags.extend(["--tolerance".to_owned(), digits]);
        }
        if let Some(work_budget) = self.work_budget {
            flags.extend(["--work-budget".to_owned(), work_budget.to_string()]);
        }
        flags
    }

    pub(crate) fn new(dt: f64, settings: Settings, precision: Precision) -> Self {
        let substeps = settings.substeps.unwrap_or(1);
        let iterations = settings.iterations.unwrap_or(1);
        let solver = settings.solver.unwrap_or_default();
        let sleep = settings.sleep != Some(false);
        Self { dt, substeps, iterations, solver, precision, sleep, tolerance: None, work_budget: None }
    }

    /// In Hz.
    pub(crate) fn substep_rate(&self) -> f64 {
        f64::from(self.substeps) / self.dt
    }

    /// With `factor` times the step rate.
    pub(crate) fn faster(self, factor: u32) -> Self {
        let rate = self.dt.recip().round();
        let dt = if rate.recip() == self.dt { (rate * f64::from(factor)).recip() } else { self.dt / f64::from(factor) };
        Self { dt, ..self }
    }

    /// With `factor` times the substeps, of one iteration each.
    pub(crate) fn finer(self, factor: u32) -> Self {
        Self { substeps: (self.substeps * factor).min(Settings::MAX_PASSES), iterations: 1, ..self }
    }

    /// The settings in which it differs from `base`. Giving the others again would flatten a schedule of iterations.
    pub(crate) fn changes_from(&self, base: &Self) -> Settings {
        let mut settings = Settings::default();
        settings.substeps = Some(self.substeps).filter(|&count| count != base.substeps);
        settings.iterations = Some(self.iterations).filter(|&count| count != base.iterations);
        settings.solver = Some(self.solver).filter(|&solver| solver != base.solver);
        settings
    }

    pub(crate) fn write_into(&self, scene: &mut Scene) {
        scene.dt = Some(self.dt);
        scene.settings.substeps = Some(self.substeps);
        scene.settings.iterations = Some(self.iterations);
        scene.settings.solver = Some(self.solver);
    }
}
