//! The live view of one world.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::{Duration, Instant};

use pyo3::prelude::*;
use taut_hair::AttachedHair;
use taut_view::{Monitor, Sandbox};

use crate::member::Member;
use crate::refused;
use crate::replay::{capture, first_frame};

/// Within one call of `step`, frames that come faster than this could not be seen.
const FRAME_INTERVAL: Duration = Duration::from_millis(15);
/// A world that has fallen further behind the clock than this does not hurry to catch up.
const LONGEST_LAG: Duration = Duration::from_millis(100);

type SharedMonitor = Mutex<Option<Monitor>>;

fn locked(monitor: &SharedMonitor) -> MutexGuard<'_, Option<Monitor>> {
    monitor.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Python's end of a live view, which can close it.
#[pyclass(frozen, module = "taut._native")]
pub struct View {
    monitor: Weak<SharedMonitor>,
    #[pyo3(get)]
    url: String,
}

#[pymethods]
impl View {
    fn close(&self) {
        self.monitor.upgrade().into_iter().for_each(|monitor| drop(locked(&monitor).take()));
    }
}

/// The world's end of it.
pub struct Viewer {
    monitor: Arc<SharedMonitor>,
    /// The world's place in its batch.
    pub copy: usize,
    /// How many bodies the page has.
    bodies: usize,
    /// The wall time that a step is to take, if the world is to be held back.
    pace: Option<Duration>,
    due: Instant,
    shown: Instant,
}

impl Viewer {
    pub fn start(
        world: &Member,
        hair: Option<&AttachedHair>,
        copy: usize,
        port: u16,
        speed: Option<f64>,
    ) -> PyResult<(View, Self)> {
        let pace = speed
            .map(|speed| Duration::try_from_secs_f64(world.model.get().dt / speed))
            .transpose()
            .map_err(refused)?;
        let sandbox = Sandbox::bind(port).map_err(refused)?;
        let url = format!("http://{}/", sandbox.address());
        let monitor = Arc::new(Mutex::new(Some(sandbox.watch(first_frame(world, hair)).map_err(refused)?)));
        let view = View { monitor: Arc::downgrade(&monitor), url };
        let now = Instant::now();
        Ok((view, Self { monitor, copy, bodies: world.engine.body_count(), pace, due: now, shown: now }))
    }

    pub fn is_open(&self) -> bool {
        locked(&self.monitor).is_some()
    }

    /// Follows a step: waits until it is due, and shows it unless another was shown just now.
    pub fn observe(&mut self, world: &Member, hair: Option<&AttachedHair>) {
        if let Some(pace) = self.pace {
            self.due = if self.due.elapsed() > LONGEST_LAG { Instant::now() } else { self.due } + pace;
            std::thread::sleep(self.due.saturating_duration_since(Instant::now()));
        }
        if self.shown.elapsed() >= FRAME_INTERVAL {
            self.show(world, hair);
        }
    }

    pub fn show(&mut self, world: &Member, hair: Option<&AttachedHair>) {
        self.shown = Instant::now();
        let Some(monitor) = &*locked(&self.monitor) else { return };
        if std::mem::replace(&mut self.bodies, world.engine.body_count()) != self.bodies {
            monitor.show_scene(first_frame(world, hair));
        }
        monitor.show(capture(world, hair, world.time()));
    }
}
