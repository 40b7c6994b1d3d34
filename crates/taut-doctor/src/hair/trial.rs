//! The jitter check: every body is nudged once and then held still, with no wind.

use taut_hair::{JitterCheck, SceneHair};
use taut_scene::{BodyState, Pose, Scene, SimError, Simulator, Vec3};

use crate::lab::Lab;

const RATE: f64 = 60.0;
/// The frames that are read, as in TressFX's check, and all the frames.
const READ_FRAMES: usize = 50;
pub(super) const FRAMES: usize = 180 + READ_FRAMES;
/// In s.
pub(super) const DURATION: f64 = FRAMES as f64 / RATE;
pub(super) const SETTLING: f64 = (FRAMES - READ_FRAMES) as f64 / RATE;
/// The nudge goes out and back in this time, in s, by this share of a strand's length.
const NUDGE_TIME: f64 = 0.4;
const NUDGE: f64 = 0.2;

struct Nudged {
    poses: Vec<Pose>,
    nudge: Vec3,
    time: f64,
}

impl Simulator for Nudged {
    fn step(&mut self, dt: f64) -> Result<(), SimError> {
        self.time += dt;
        Ok(())
    }

    fn body_count(&self) -> usize {
        self.poses.len()
    }

    fn body_state(&self, body: usize) -> BodyState {
        let share = (self.time / NUDGE_TIME).min(1.0);
        let pose = Pose::at(self.nudge * (4.0 * share * (1.0 - share)).powi(2)) * self.poses[body];
        BodyState { pose, ..BodyState::default() }
    }
}

/// A scene's hair, on bodies that will be nudged.
pub(super) fn start(scene: &Scene, threads: usize) -> Result<SceneHair, SimError> {
    let mut scene = scene.clone();
    scene.settings.threads = Some(threads);
    scene.hair.iter_mut().for_each(|patch| patch.settings.wind_magnitude = 0.0);
    let grown = scene.hair.iter().filter(|patch| patch.groom.strand_count() > 0);
    let length = grown.map(|patch| patch.groom.strand_length(0) * patch.settings.import_scale).reduce(f64::min);
    let level = scene.gravity.cross(Vec3::new(1.0, 0.5, 0.25)).normalized().unwrap_or(Vec3::X);
    let poses = scene.bodies.iter().map(|body| body.pose).collect();
    let nudge = level * (NUDGE * length.unwrap_or(0.0));
    SceneHair::new(&scene, Box::new(Nudged { poses, nudge, time: 0.0 }))
}

pub(super) struct JitterTrial {
    /// The greatest share of one wearer's free points that flickered, and that wearer.
    pub jitter: f64,
    pub wearer: Option<usize>,
}

impl JitterTrial {
    /// `None` if it could not be run to its end.
    pub fn run(scene: &Scene, lab: &Lab) -> Option<Self> {
        let mut hair = start(scene, lab.threads).ok()?;
        let mut checks: Vec<_> = hair.heads().map(|(wearer, _)| (wearer, JitterCheck::default())).collect();
        for frame in 0..FRAMES {
            lab.clock.allows_step().then(|| hair.step(RATE.recip()).ok())??;
            if frame + READ_FRAMES >= FRAMES {
                checks.iter_mut().zip(hair.heads()).for_each(|((_, check), (_, head))| check.observe(head));
            }
        }
        let trials = checks.into_iter().map(|(wearer, check)| Self { jitter: check.share(), wearer });
        trials.max_by(|a, b| a.jitter.total_cmp(&b.jitter))
    }
}
