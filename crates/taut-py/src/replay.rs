//! Recordings, and the pages and pictures made from them.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;

use pyo3::prelude::*;
use taut_hair::AttachedHair;
use taut_scene::{Activity, BodyState, Frame, Recording};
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

/// Adds what the engine does not know to a frame: the hair, and that bodies which are not there are to be hidden.
fn complete(frame: &mut Frame, member: &Member, hair: Option<&AttachedHair>) {
    frame.strand_points = hair.map(AttachedHair::strand_points).unwrap_or_default();
    for (_, body) in frame.bodies.iter_mut().enumerate().filter(|&(index, _)| !member.has_body(index)) {
        body.activity = Activity::Unknown;
    }
}

/// The world as it now is, at a time in s.
pub fn capture(member: &Member, hair: Option<&AttachedHair>, time: f64) -> Frame {
    let mut frame = Frame::capture(&member.model.get().scene, member.engine.as_ref(), time);
    complete(&mut frame, member, hair);
    frame
}

/// A recording of the present moment alone.
pub fn first_frame(member: &Member, hair: Option<&AttachedHair>) -> Recording {
    let mut recording = Recording::new(member.model.get().scene.clone());
    recording.strands = hair.map(AttachedHair::strands).unwrap_or_default();
    recording.push(capture(member, hair, 0.0));
    recording
}

/// Gives a recording the bodies that have been added since it started.
fn add_new_bodies(recording: &mut Recording, member: &Member) {
    let bodies = &member.model.get().scene.bodies;
    bodies.iter().skip(recording.scene.bodies.len()).for_each(|body| recording.add_body(body.clone()));
}

/// An animation cannot hide a body, so one that was removed stays where it was last seen.
fn last_states_of_removed(recording: &Recording, member: &Member) -> Vec<(usize, BodyState)> {
    let last = recording.frames().last().into_iter().flat_map(|frame| &frame.bodies);
    let last = last.take(member.engine.body_count()).map(|body| body.state).enumerate();
    last.filter(|&(body, _)| !member.has_body(body)).collect()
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
            add_new_bodies(&mut state.recording, member);
            let removed = last_states_of_removed(&state.recording, member);
            if let Some(frame) = state.recording.observe(member.engine.as_ref(), time, step_time) {
                removed.into_iter().for_each(|(body, last)| frame.bodies[body].state = last);
                complete(frame, member, hair);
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
        let recording = first_frame(member, hair);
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
