//! A page that replays the patient beside its cure.

use std::time::Instant;

use taut_hair::SceneHair;
use taut_scene::{Recording, Simulator};
use taut_view::{Page, Report, Run};

use crate::case::Case;
use crate::{Diagnosis, Error, Tuning, lab};

impl Diagnosis {
    /// A self-contained page with the whole report, and replays before and after the cure with the culprits in red. A
    /// healthy scene is shown beside its cheapest settings. Both are run again for it, outside any time limit.
    pub fn html(&self, title: &str) -> Result<String, Error> {
        let before = self.record(&self.case, self.tuning)?;
        let run =
            |recording, label| Run::new(recording).with_label(label).with_highlight(self.culprits.iter().copied());
        let cure = self.cure.as_ref().map(|cure| (cure, "After"));
        let cure = cure.or(self.cheapest.as_ref().map(|cure| (cure, "Cheapest")));
        let after = cure.map(|(cure, _)| self.record(&cure.case, cure.tuning)).transpose()?;
        let mut report = Report::new(self.verdict());
        for (heading, items) in self.sections() {
            report = report.with_section(heading, items);
        }
        let mut page = Page::new(title).with_report(report).with_run(run(&before, "Before"));
        if let Some(((_, label), after)) = cure.zip(after.as_ref()) {
            page = page.with_run(run(after, label));
        }
        page.html().map(|page| page.content).map_err(|error| Error::new(error.to_string()))
    }

    fn record(&self, case: &Case, tuning: Tuning) -> Result<Recording, Error> {
        let threads = case.scene.settings.threads.unwrap_or(0);
        let mut simulator: Box<dyn Simulator> = lab::fork(case.origin.as_ref(), case, tuning, threads);
        if !case.scene.hair.is_empty() {
            simulator = Box::new(SceneHair::new(&case.scene, simulator)?);
        }
        let mut recording = Recording::start(&case.scene, simulator.as_ref());
        let steps = (self.watched / tuning.dt).round();
        for step in 1..=steps as u64 {
            let started = Instant::now();
            simulator.step(tuning.dt)?;
            recording.observe(simulator.as_ref(), step as f64 * tuning.dt, started.elapsed());
        }
        recording.finish(simulator.as_ref(), steps * tuning.dt);
        Ok(recording)
    }
}
