//! Recordings, and the pages and pictures made from them.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;

use pyo3::prelude::*;
use taut_hair::AttachedHair;
use taut_scene::Recording;
use taut_view::{Page, Picture, Run, Viewpoint};

use crate::member::Member;
use crate::refused;

struct TapeState {
    recording: Recording,
    /// The tape's own count, which goes on through a reset of the world.
    steps: u64,
    running: bool,
}

fn locked(state: &Mutex<TapeState>) -> MutexGuard<'_, TapeState> {
    state.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The world's end of a [`Tape`]. A tape that Python has dropped is no longer written.
pub struct Recorder(Weak<Mutex<TapeState>>);

impl Recorder {
    /// Notes a step, and says whether the tape still runs.
    pub fn observe(&self, member: &Member, hair: Option<&AttachedHair>, step_time: Duration) -> bool {
        let Some(state) = self.0.upgrade() else { return false };
        let mut state = locked(&state);
        if state.running {
            state.steps += 1;
            let time = state.steps as f64 * member.model.get().dt;
            if let Some((frame, hair)) = state.recording.observe(member.engine.as_ref(), time, step_time).zip(hair) {
                frame.strand_points = hair.strand_points();
            }
        }
        state.running
    }
}

/// A recording of a world.
#[pyclass(frozen, module = "taut._native")]
pub struct Tape(Arc<Mutex<TapeState>>);

impl Tape {
    pub fn start(member: &Member, hair: Option<&AttachedHair>) -> (Self, Recorder) {
        let mut recording = Recording::start(&member.model.get().scene, member.engine.as_ref());
        if let Some(hair) = hair {
            recording.strands = hair.strands();
            if let Some(frame) = recording.last_frame_mut() {
                frame.strand_points = hair.strand_points();
            }
        }
        let state = Arc::new(Mutex::new(TapeState { recording, steps: 0, running: true }));
        let recorder = Recorder(Arc::downgrade(&state));
        (Self(state), recorder)
    }
}

/// An azimuth and an elevation in degrees, and a zoom.
type Camera = Option<(f64, f64, f64)>;

fn viewpoint(camera: Camera) -> PyResult<Option<Viewpoint>> {
    camera.map(|(azimuth, elevation, zoom)| Viewpoint::new(azimuth, elevation, zoom)).transpose().map_err(refused)
}

#[pymethods]
impl Tape {
    fn stop(&self) {
        locked(&self.0).running = false;
    }

    fn duration(&self) -> f64 {
        locked(&self.0).recording.frames().last().map_or(0.0, |frame| frame.time)
    }

    /// The page, and notes on what was left out of it.
    fn html(&self, py: Python<'_>, camera: Camera) -> PyResult<(String, Vec<String>)> {
        py.detach(|| {
            let recording = &locked(&self.0).recording;
            let title = Some(recording.scene.name.as_str()).filter(|name| !name.is_empty()).unwrap_or("taut");
            let page = viewpoint(camera)?
                .into_iter()
                .fold(Page::new(title).with_run(Run::new(recording)), Page::with_viewpoint);
            page.html().map(|page| (page.content, page.notes)).map_err(refused)
        })
    }

    fn png(&self, py: Python<'_>, camera: Camera, size: (u32, u32), time: Option<f64>) -> PyResult<Vec<u8>> {
        py.detach(|| {
            let recording = &locked(&self.0).recording;
            let picture = time.into_iter().fold(Picture::new(recording).with_size(size.0, size.1), Picture::with_time);
            viewpoint(camera)?.into_iter().fold(picture, Picture::with_viewpoint).png().map_err(refused)
        })
    }

    fn gltf(&self, py: Python<'_>) -> PyResult<(Vec<u8>, Vec<String>)> {
        let file = py.detach(|| taut_view::gltf(&locked(&self.0).recording));
        file.map(|file| (file.content, file.notes)).map_err(refused)
    }
}

/// Writes a file beside its place and then renames it, so that a failure leaves the earlier file whole.
#[pyfunction]
pub fn write_file(path: PathBuf, contents: &[u8]) -> PyResult<()> {
    taut_formats::write_file(path, contents).map_err(refused)
}
