//! Replay pages: one HTML file that needs no network.

mod pack;
mod report;
pub(crate) mod set;
pub(crate) mod shell;
pub(crate) mod thin;
pub(crate) mod track;

use serde::Serialize;
use taut_scene::Recording;

use crate::camera::Viewpoint;
use crate::stage::Stage;
use crate::{Error, Output};
pub use report::Report;
use set::Set;
use track::Track;

/// More would be too narrow to watch.
const MAX_RUNS: usize = 4;
/// The bytes of a page that one triangle of a mesh may claim. It takes about a third of that.
const BYTES_FOR_A_TRIANGLE: usize = 40;
/// Room for a run's notes and field names.
const RUN_OVERHEAD: usize = 2000;

/// One recording on a [`Page`].
#[derive(Clone, Debug)]
pub struct Run<'a> {
    recording: &'a Recording,
    label: String,
    caption: String,
    highlighted: Vec<usize>,
}

impl<'a> Run<'a> {
    /// A run with no label, caption or highlights.
    pub fn new(recording: &'a Recording) -> Self {
        Self { recording, label: String::new(), caption: String::new(), highlighted: Vec::new() }
    }

    /// Sets the few words that tell it from the other runs.
    pub fn with_label(self, label: impl Into<String>) -> Self {
        Self { label: label.into(), ..self }
    }

    /// Sets plain text to show under the label. Its line breaks are kept.
    pub fn with_caption(self, caption: impl Into<String>) -> Self {
        Self { caption: caption.into(), ..self }
    }

    /// Paints the bodies with these indices red, and the others grey.
    pub fn with_highlight(mut self, bodies: impl IntoIterator<Item = usize>) -> Self {
        self.highlighted.extend(bodies);
        self
    }
}

/// A replay of one run, or of up to four side by side under one camera and one playhead.
#[derive(Clone, Debug)]
pub struct Page<'a> {
    title: String,
    runs: Vec<Run<'a>>,
    report: Option<Report>,
    viewpoint: Option<Viewpoint>,
    max_bytes: usize,
}

#[derive(Serialize)]
struct PackedRun<'a> {
    label: &'a str,
    caption: &'a str,
    highlighted: &'a [usize],
    note: Option<String>,
    set: Set,
    track: Track,
}

impl<'a> Page<'a> {
    /// The size that a page stays under unless told otherwise, in bytes: small enough to mail.
    pub const DEFAULT_MAX_BYTES: usize = 10_000_000;

    /// A page with no runs yet.
    pub fn new(title: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            runs: Vec::new(),
            report: None,
            viewpoint: None,
            max_bytes: Self::DEFAULT_MAX_BYTES,
        }
    }

    /// Adds a run, to the right of the others.
    pub fn with_run(mut self, run: Run<'a>) -> Self {
        self.runs.push(run);
        self
    }

    /// Sets the text under the runs.
    pub fn with_report(self, report: Report) -> Self {
        Self { report: Some(report), ..self }
    }

    /// Sets the direction that the page first looks from.
    pub fn with_viewpoint(self, viewpoint: Viewpoint) -> Self {
        Self { viewpoint: Some(viewpoint), ..self }
    }

    /// Sets the size, in bytes, that the recordings are thinned to fit.
    pub fn with_max_bytes(self, max_bytes: usize) -> Self {
        Self { max_bytes, ..self }
    }

    /// Makes the page. The notes say what was thinned, and the page shows them too.
    pub fn html(&self) -> Result<Output<String>, Error> {
        let count = self.runs.len();
        if !(1..=MAX_RUNS).contains(&count) {
            return Err(Error::Invalid(format!("the page has {count} runs; give 1 to {MAX_RUNS}")));
        }
        let report = self.report.as_ref().map(Report::html).unwrap_or_default();
        let room = self.max_bytes.saturating_sub(shell::html(&self.title, &report, Some::<&[()]>(&[])).len()) / count;
        // The first run sets the view for all, so that what differs on the screen is the physics.
        let first = Stage::new(self.runs[0].recording, room / BYTES_FOR_A_TRIANGLE)?;
        let mut runs = vec![self.pack(&self.runs[0], &first, room)?];
        for run in &self.runs[1..] {
            let stage = Stage::at(run.recording, room / BYTES_FOR_A_TRIANGLE, first.placement, &first.action)?;
            runs.push(self.pack(run, &stage, room)?);
        }
        let content = shell::html(&self.title, &report, Some(&runs));
        let mut notes: Vec<String> = runs.into_iter().filter_map(|run| run.note).collect();
        notes.dedup();
        if content.len() > self.max_bytes {
            notes.push(format!(
                "the replay takes {} even so, since it cannot be thinned further",
                megabytes(content.len())
            ));
        }
        Ok(Output { content, notes })
    }

    fn pack<'r>(&self, run: &'r Run, stage: &Stage, room: usize) -> Result<PackedRun<'r>, Error> {
        let bodies = run.recording.scene.bodies.len();
        if let Some(body) = run.highlighted.iter().find(|&&body| body >= bodies) {
            return Err(Error::Invalid(format!("body {body} is highlighted; give an index below {bodies}")));
        }
        let set = Set::new(stage, self.viewpoint);
        let words = serde_json::json!([run.label, run.caption, run.highlighted]).to_string().len();
        let mut losses = Vec::from_iter(stage.cast.coarsened.then(|| "its meshes are coarsened".to_owned()));
        let track = thin::fitted(stage, room.saturating_sub(set.bytes() + words + RUN_OVERHEAD), &mut losses);
        let note = (!losses.is_empty())
            .then(|| format!("the replay was thinned to fit {}: {}", megabytes(self.max_bytes), losses.join("; ")));
        Ok(PackedRun { label: &run.label, caption: &run.caption, highlighted: &run.highlighted, note, set, track })
    }
}

fn megabytes(bytes: usize) -> String {
    format!("{} MB", (bytes as f64 / 1e4).round() / 100.0)
}
