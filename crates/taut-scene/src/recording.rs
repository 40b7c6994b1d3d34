//! A run kept as frames, for replays and pictures.

use std::time::Duration;

use crate::{Body, BodyKind, BodyState, Color, Scene, Simulator, Solver, Vec3};

/// The most contacts in one frame. More could not be told apart on a screen.
const MAX_CONTACTS: usize = 8192;
/// Up to this many frames, every step is kept, so that a short run can be studied step by step.
const EVERY_STEP_FRAMES: usize = 1200;
/// Frames this far apart, in s, still play smoothly.
const SMOOTH_INTERVAL: f64 = 1.0 / 50.0;
/// The default limit on a recording's memory, in bytes.
const MEMORY_LIMIT: usize = 1 << 30;

/// What the engine was doing with a body.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Activity {
    /// Nothing more is known: it is fixed, or flies freely, or the engine reports no islands.
    #[default]
    Awake,
    /// It was asleep.
    Asleep,
    /// The iterative solver had its island.
    Iterative,
    /// The direct solver had its island.
    Direct,
    /// It had turned non-finite.
    Diverged,
    /// A log has no row for it at this time. Its state is the last that was known, or else the scene's.
    Unknown,
}

/// One body in one frame.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct BodyFrame {
    /// Its pose and velocity.
    pub state: BodyState,
    /// What the engine was doing with it.
    pub activity: Activity,
    /// Its island's place among those that are awake.
    pub island: Option<u32>,
}

impl From<BodyState> for BodyFrame {
    fn from(state: BodyState) -> Self {
        Self { state, ..Self::default() }
    }
}

/// A contact, as far as a picture needs it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ContactMark {
    /// In m in the world frame.
    pub point: Vec3,
    /// The force on the upper of the two bodies, or on the only one that can move, in N.
    pub force: [f32; 3],
}

impl ContactMark {
    /// A force in N at a point in m.
    pub const fn new(point: Vec3, force: [f32; 3]) -> Self {
        Self { point, force }
    }
}

/// Strands of hair that look alike. Their points are in each [`Frame`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Strands {
    /// A title; may be empty.
    pub name: String,
    /// The number of points in each strand.
    pub lengths: Vec<u32>,
    /// Half the width that a strand is drawn with, in m.
    pub radius: f64,
    /// `None` leaves it to the viewer.
    pub color: Option<Color>,
}

impl Strands {
    /// Strands with these numbers of points, drawn with this radius in m.
    pub fn new(name: impl Into<String>, lengths: Vec<u32>, radius: f64) -> Self {
        Self { name: name.into(), lengths, radius, color: None }
    }

    /// The number of points in all the strands.
    pub fn point_count(&self) -> usize {
        self.lengths.iter().map(|&length| length as usize).sum()
    }
}

/// One moment of a run.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Frame {
    /// In s.
    pub time: f64,
    /// The bodies, in the scene's order. Any that are missing from the end are where the scene puts them.
    pub bodies: Vec<BodyFrame>,
    /// The contacts, strongest first, up to 8,192 of them.
    pub contacts: Vec<ContactMark>,
    /// The points of all the recording's [`Strands`], in order and root first, in m in the world frame.
    pub strand_points: Vec<[f32; 3]>,
    /// Kinetic plus potential, in J; NaN if it is unknown.
    pub energy: f64,
    /// The widest gap in any joint, in m; NaN if it is unknown.
    pub joint_error: f64,
    /// The wall time of the slowest step since the frame before.
    pub step_time: Duration,
    /// The indices of the joints that have broken.
    pub broken_joints: Vec<usize>,
}

impl Frame {
    /// An empty frame at a time in s.
    pub fn at(time: f64) -> Self {
        Self { time, ..Self::default() }
    }

    /// The present state of a simulator that runs `scene`, at a time in s.
    pub fn capture(scene: &Scene, simulator: &dyn Simulator, time: f64) -> Self {
        let report = simulator.report();
        let capture_body = |body| {
            let activity = if simulator.is_asleep(body) { Activity::Asleep } else { Activity::Awake };
            BodyFrame { state: simulator.body_state(body), activity, island: None }
        };
        let mut bodies: Vec<BodyFrame> = (0..simulator.body_count()).map(capture_body).collect();
        for (number, island) in (0..).zip(&report.islands) {
            let activity = if island.solver == Solver::Direct { Activity::Direct } else { Activity::Iterative };
            for &body in &island.bodies {
                bodies[body] = BodyFrame { activity, island: Some(number), ..bodies[body] };
            }
        }
        for body in simulator.diverged() {
            bodies[body].activity = Activity::Diverged;
        }
        Self {
            bodies,
            contacts: strongest_contacts(scene, simulator),
            strand_points: simulator.strand_points(),
            energy: report.kinetic_energy + report.potential_energy,
            joint_error: report.joint_error,
            broken_joints: report.broken_joints,
            ..Self::at(time)
        }
    }

    fn bytes(&self) -> usize {
        size_of::<Self>()
            + size_of_val(&*self.bodies)
            + size_of_val(&*self.contacts)
            + size_of_val(&*self.strand_points)
    }
}

fn strongest_contacts(scene: &Scene, simulator: &dyn Simulator) -> Vec<ContactMark> {
    let moves = |body: usize| scene.bodies.get(body).is_none_or(|body| body.kind == BodyKind::Dynamic);
    let mut contacts = simulator.contacts();
    contacts.retain(|contact| contact.force.length() > 0.0 || contact.depth >= 0.0);
    contacts.sort_by(|a, b| b.force.dot(b.force).total_cmp(&a.force.dot(a.force)));
    let marks = contacts.iter().take(MAX_CONTACTS).map(|contact| {
        let on_first = !moves(contact.body_b) || (moves(contact.body_a) && contact.force.dot(scene.gravity) <= 0.0);
        let force = if on_first { contact.force } else { -contact.force };
        ContactMark { point: contact.point, force: force.to_array().map(|component| component as f32) }
    });
    marks.collect()
}

/// A scene and frames of its run.
///
/// A short run keeps every step. A longer one keeps at least 50 frames a second, until that would pass the memory
/// limit; then every second frame is dropped, as often as needed.
///
/// ```
/// # use std::time::Instant;
/// # use taut_scene::{Recording, Scene, SimError, Simulator};
/// fn record(scene: &Scene, simulator: &mut dyn Simulator, steps: u32, dt: f64) -> Result<Recording, SimError> {
///     let mut recording = Recording::start(scene, simulator);
///     for step in 1..=steps {
///         let started = Instant::now();
///         simulator.step(dt)?;
///         recording.observe(simulator, f64::from(step) * dt, started.elapsed());
///     }
///     recording.finish(simulator, f64::from(steps) * dt);
///     Ok(recording)
/// }
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Recording {
    /// What was simulated.
    pub scene: Scene,
    /// The hair, if there is any.
    pub strands: Vec<Strands>,
    /// The unit vector that points up in pictures. It starts as the axis that most opposes gravity.
    pub up: Vec3,
    /// The most memory that the frames may take, in bytes. It starts as 1 GiB.
    pub memory_limit: usize,
    frames: Vec<Frame>,
    bytes: usize,
    interval: f64,
    slowest_step: Duration,
}

impl Recording {
    /// A recording with no frames yet.
    pub fn new(scene: Scene) -> Self {
        let axes = [Vec3::Y, Vec3::X, Vec3::Z];
        let steepest =
            axes.into_iter().max_by(|a, b| a.dot(scene.gravity).abs().total_cmp(&b.dot(scene.gravity).abs()));
        Self {
            up: steepest.unwrap_or(Vec3::Z),
            scene,
            strands: Vec::new(),
            memory_limit: MEMORY_LIMIT,
            frames: Vec::new(),
            bytes: 0,
            interval: 0.0,
            slowest_step: Duration::ZERO,
        }
    }

    /// A recording whose first frame is the simulator's present state, at time 0.
    pub fn start(scene: &Scene, simulator: &dyn Simulator) -> Self {
        let mut recording = Self { strands: simulator.strands(), ..Self::new(scene.clone()) };
        recording.push(Frame::capture(scene, simulator, 0.0));
        recording
    }

    /// The frames, in order of time.
    pub fn frames(&self) -> &[Frame] {
        &self.frames
    }

    /// The newest frame, so that strands can be added to it.
    pub fn last_frame_mut(&mut self) -> Option<&mut Frame> {
        self.frames.last_mut()
    }

    /// Adds a body to the scene, which the frames so far do not know.
    pub fn add_body(&mut self, body: Body) {
        let state = BodyState { pose: body.pose, ..BodyState::default() };
        let absent = BodyFrame { state, activity: Activity::Unknown, island: None };
        let index = self.scene.add_body(body);
        self.frames.iter_mut().filter(|frame| frame.bodies.len() == index).for_each(|frame| frame.bodies.push(absent));
    }

    /// Whether a frame at this time, in s, is worth making.
    pub fn is_due(&self, time: f64) -> bool {
        // The slack forgives rounding in the caller's clock.
        self.frames.last().is_none_or(|last| time > last.time && time - last.time >= self.interval * 0.999)
    }

    /// Adds a frame, which must be later than the last, and returns it.
    pub fn push(&mut self, mut frame: Frame) -> &mut Frame {
        frame.step_time = frame.step_time.max(std::mem::take(&mut self.slowest_step));
        // The last frame is counted only now, because the caller may have added to it.
        self.bytes += self.frames.last().map_or(0, Frame::bytes);
        self.frames.push(frame);
        // With an odd count, halving keeps both ends and an even spacing.
        if self.frames.len() % 2 == 1 && self.frames.len() > 2 && self.is_crowded() {
            self.halve();
        }
        let last = self.frames.len() - 1;
        &mut self.frames[last]
    }

    /// Notes a step that took `step_time` and ended at `time` in s. Returns the frame, if one was due.
    pub fn observe(&mut self, simulator: &dyn Simulator, time: f64, step_time: Duration) -> Option<&mut Frame> {
        self.slowest_step = self.slowest_step.max(step_time);
        self.is_due(time).then(|| self.push(Frame::capture(&self.scene, simulator, time)))
    }

    /// Keeps the run's last state, at `time` in s. Returns the frame, unless it was kept already.
    pub fn finish(&mut self, simulator: &dyn Simulator, time: f64) -> Option<&mut Frame> {
        let missing = self.frames.last().is_none_or(|last| time > last.time);
        missing.then(|| self.push(Frame::capture(&self.scene, simulator, time)))
    }

    fn spacing(&self) -> f64 {
        let last = self.frames.len() - 1;
        (self.frames[last].time - self.frames[0].time) / last as f64
    }

    fn is_crowded(&self) -> bool {
        let needlessly_fine = self.frames.len() > EVERY_STEP_FRAMES && 2.0 * self.spacing() <= SMOOTH_INTERVAL;
        needlessly_fine || self.bytes > self.memory_limit
    }

    fn halve(&mut self) {
        let mut dropped_step = Duration::ZERO;
        let mut keep = false;
        self.frames.retain_mut(|frame| {
            keep = !keep;
            if keep {
                frame.step_time = frame.step_time.max(dropped_step);
            } else {
                dropped_step = frame.step_time;
            }
            keep
        });
        self.interval = self.spacing();
        self.bytes = self.frames.iter().rev().skip(1).map(Frame::bytes).sum();
    }
}
