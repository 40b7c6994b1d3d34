//! The live page for a simulation that someone else steps. It shows the newest frame, and takes no commands.

use std::sync::mpsc::Receiver;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;

use serde_json::{Value, json};
use taut_scene::{Frame, Recording};

use super::http::Call;
use super::protocol::Poll;
use super::session::{first_revision, live_track};
use super::{MAX_TRIANGLES, Sandbox, Server};
use crate::Error;
use crate::page::set::Set;
use crate::stage::Stage;

/// What is on show.
struct Shown {
    /// The scene, with the frame that the camera is first fitted to.
    still: Arc<Recording>,
    /// Changes with the scene.
    revision: u64,
    frame: Arc<Frame>,
}

fn locked(shown: &Mutex<Shown>) -> MutexGuard<'_, Shown> {
    shown.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A live page that shows the frames that it is given. It is served until this is dropped.
pub struct Monitor {
    shown: Arc<Mutex<Shown>>,
    _server: Server,
}

impl Sandbox {
    /// Serves a page that only watches, from a thread of its own. It starts with the recording's scene and last frame.
    pub fn watch(self, still: Recording) -> Result<Monitor, Error> {
        let no_frame = || Error::Invalid("the recording has no frame; push the first one to show".into());
        let frame = Arc::new(still.frames().last().ok_or_else(no_frame)?.clone());
        let shown = Arc::new(Mutex::new(Shown { still: Arc::new(still), revision: first_revision(), frame }));
        let (server, calls) = self.start();
        let served = Arc::clone(&shown);
        thread::spawn(move || answer(&calls, &served));
        Ok(Monitor { shown, _server: server })
    }
}

impl Monitor {
    /// Shows a frame of the present scene.
    pub fn show(&self, frame: Frame) {
        locked(&self.shown).frame = Arc::new(frame);
    }

    /// Changes to the scene of another recording, and to its last frame. The camera stays.
    pub fn show_scene(&self, still: Recording) {
        let mut shown = locked(&self.shown);
        shown.frame = Arc::new(still.frames().last().cloned().unwrap_or_default());
        shown.still = Arc::new(still);
        shown.revision += 1;
    }
}

/// Answers polls until the monitor is gone.
fn answer(calls: &Receiver<Call>, shown: &Arc<Mutex<Shown>>) {
    let opened = locked(shown).revision;
    let mut waiting = None;
    loop {
        // The stage is costly to set, so it stays for as long as the scene does.
        let now = locked(shown);
        let still = Arc::clone(&now.still);
        let revision = now.revision;
        drop(now);
        let stage = Stage::new(&still, MAX_TRIANGLES).map_err(|error| error.to_string());
        loop {
            let Some((body, reply)) = waiting.take().or_else(|| calls.recv().ok()) else { return };
            if Arc::strong_count(shown) == 1 {
                return;
            }
            let now = locked(shown);
            if now.revision != revision {
                waiting = Some((body, reply));
                break;
            }
            let frame = Arc::clone(&now.frame);
            drop(now);
            let poll = serde_json::from_slice::<Poll>(&body).map_err(|error| error.to_string());
            let report =
                poll.and_then(|poll| Ok(report(&poll, stage.as_ref()?, &frame, [opened, revision]).to_string()));
            // A page that has gone needs no answer.
            let _ = reply.send(report);
        }
    }
}

fn report(poll: &Poll, stage: &Stage, frame: &Frame, [opened, revision]: [u64; 2]) -> Value {
    let mut report = json!({
        "revision": revision,
        "opened": opened,
        "watching": true,
        "playing": true,
        "speed": 1.0,
        "problem": null,
        "scene": { "title": stage.recording.scene.name, "track": live_track(stage, frame, poll) },
    });
    if poll.revision != revision {
        report["choices"] = json!([]);
        report["set"] = json!(Set::new(stage, None));
    }
    report
}
