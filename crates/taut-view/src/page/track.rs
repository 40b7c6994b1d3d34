//! What a page needs for each frame.

use serde::Serialize;
use taut_scene::{Activity, BodyFrame, BodyKind, Frame, Vec3};

use super::pack::{Packer, Trend, quantized};
use super::set::short;
use crate::stage::{Stage, least, strand_ranges};

/// Positions are stored to this share of the smallest body's thickness, or finer.
const POSITION_PRECISION: f64 = 1.0 / 500.0;
/// The step of a quaternion's components: about 0.014°.
const ROTATION_QUANTUM: f64 = 1.0 / 8192.0;
/// In m/s and rad/s.
const VELOCITY_QUANTUM: f64 = 1e-3;
/// Contacts and hair are stored to this share of the scene's radius.
const POINT_PRECISION: f64 = 1.0 / 4000.0;
/// A contact's force is stored in this many steps of the square root of its share of the strongest.
const FORCE_STEPS: f64 = 60.0;

/// Frames, packed. The parts that are `None` were left out.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Track {
    times: Vec<f64>,
    energy: Vec<f64>,
    joint_error: Vec<f64>,
    step_ms: Vec<f64>,
    /// Each joint that breaks, with the first frame in which it is broken.
    breaks: Vec<[usize; 2]>,
    poses: Packed,
    rotation_quantum: f64,
    pub velocities: Option<Packed>,
    pub contacts: Option<Packed>,
    pub strands: Option<Packed>,
}

#[derive(Serialize)]
pub struct Packed {
    quantum: f64,
    pub data: String,
}

impl Track {
    /// The figures and the poses of these frames.
    pub fn new(stage: &Stage, frames: &[&Frame]) -> Self {
        let mut breaks: Vec<[usize; 2]> = Vec::new();
        let mut broken = std::collections::HashSet::new();
        for (index, frame) in frames.iter().enumerate() {
            breaks
                .extend(frame.broken_joints.iter().filter(|&joint| broken.insert(joint)).map(|&joint| [joint, index]));
        }
        Self {
            times: frames.iter().map(|frame| frame.time).collect(),
            energy: frames.iter().map(|frame| frame.energy).collect(),
            joint_error: frames.iter().map(|frame| short(frame.joint_error)).collect(),
            step_ms: frames.iter().map(|frame| short(frame.step_time.as_secs_f64() * 1e3)).collect(),
            breaks,
            poses: poses(stage, frames),
            rotation_quantum: ROTATION_QUANTUM,
            velocities: None,
            contacts: None,
            strands: None,
        }
    }

    /// Raises the joint error and the step time of each frame to the worst among the dropped frames before it.
    pub fn keep_peaks(&mut self, all: &[Frame]) {
        for frame in all {
            let index = self.times.partition_point(|&time| time < frame.time).min(self.times.len() - 1);
            self.joint_error[index] = self.joint_error[index].max(short(frame.joint_error));
            self.step_ms[index] = self.step_ms[index].max(short(frame.step_time.as_secs_f64() * 1e3));
        }
    }

    /// An upper bound on its size as JSON.
    pub fn bytes(&self) -> usize {
        const FRAME_FIGURES: usize = 4 * 25;
        const BREAK: usize = 24;
        let parts = [&self.velocities, &self.contacts, &self.strands].into_iter().flatten().chain([&self.poses]);
        parts.map(|part| part.data.len()).sum::<usize>() + FRAME_FIGURES * self.times.len() + BREAK * self.breaks.len()
    }
}

fn poses(stage: &Stage, frames: &[&Frame]) -> Packed {
    let bodies = &stage.recording.scene.bodies;
    let movers = bodies.iter().zip(&stage.cast.extents).filter(|(body, _)| body.kind != BodyKind::Fixed);
    let thinnest = movers.map(|(_, extent)| least(extent.size())).filter(|&size| size > 0.0).fold(1.0, f64::min);
    // A power of ten reads well in the inspector.
    let quantum = 10_f64.powf((thinnest * POSITION_PRECISION).max(1e-9).log10().floor());
    let mut packer = Packer::default();
    for body in 0..bodies.len() {
        let path = stage.path(frames, body);
        packer.columns(path.iter().map(|pose| pose.position.to_array()), quantum, Trend::Slope);
        let turns = path.iter().map(|pose| [pose.rotation.x, pose.rotation.y, pose.rotation.z, pose.rotation.w]);
        packer.columns(turns, ROTATION_QUANTUM, Trend::Slope);
        packer.series(frames.iter().map(|frame| status(stage.body(frame, body))), 1.0, Trend::Level);
    }
    Packed { quantum, data: packer.finish() }
}

/// The activity's place in `ACTIVITIES` of `web/track.js`, plus eight times the island counted from one.
fn status(body: BodyFrame) -> f64 {
    let finite = body.state.pose.position.is_finite() && body.state.pose.rotation.length().is_finite();
    let activity = match if finite { body.activity } else { Activity::Diverged } {
        Activity::Unknown => 5.0,
        Activity::Awake => 0.0,
        Activity::Asleep => 1.0,
        Activity::Iterative => 2.0,
        Activity::Direct => 3.0,
        Activity::Diverged => 4.0,
        _ => taut_scene::unlisted(),
    };
    activity + body.island.map_or(0.0, |island| 8.0 * (f64::from(island) + 1.0))
}

pub fn velocities(stage: &Stage, frames: &[&Frame]) -> Packed {
    let mut packer = Packer::default();
    for body in 0..stage.recording.scene.bodies.len() {
        let states: Vec<_> = frames.iter().map(|frame| stage.body(frame, body).state).collect();
        packer.columns(states.iter().map(|state| state.linear_velocity.to_array()), VELOCITY_QUANTUM, Trend::Level);
        packer.columns(states.iter().map(|state| state.angular_velocity.to_array()), VELOCITY_QUANTUM, Trend::Level);
    }
    Packed { quantum: VELOCITY_QUANTUM, data: packer.finish() }
}

/// The strongest `limit` contacts of each frame.
pub fn contacts(stage: &Stage, frames: &[&Frame], limit: usize) -> Packed {
    let quantum = stage.bounds().radius() * POINT_PRECISION;
    let force = |force: [f32; 3]| stage.placement.rotation.inverse().rotate(Vec3::from(force.map(f64::from)));
    let mut packer = Packer::default();
    for frame in frames {
        let mut marks = frame.contacts[..frame.contacts.len().min(limit)].to_vec();
        let strongest = marks.iter().map(|mark| force(mark.force).length()).fold(f64::MIN_POSITIVE, f64::max);
        // In order of place, the steps between points are small and repeat from frame to frame.
        marks.sort_by_cached_key(|mark| stage.point(mark.point).to_array().map(|c| quantized(c, 32.0 * quantum)));
        let arrows = marks.iter().map(|mark| force(mark.force)).map(|f| f / (f.length() * strongest).sqrt());
        packer.whole(marks.len() as i64);
        packer.columns(marks.iter().map(|mark| stage.point(mark.point).to_array()), quantum, Trend::Level);
        packer.columns(arrows.map(Vec3::to_array), 1.0 / FORCE_STEPS, Trend::Level);
    }
    Packed { quantum, data: packer.finish() }
}

/// One strand in every `stride`.
pub fn strands(stage: &Stage, frames: &[&Frame], stride: usize) -> Packed {
    let quantum = stage.bounds().radius() * POINT_PRECISION;
    let kept: Vec<_> = strand_ranges(&stage.recording.strands).step_by(stride).collect();
    let mut packer = Packer::default();
    packer.whole(stride as i64);
    packer.whole(kept.len() as i64);
    for (set, range) in &kept {
        packer.whole(*set as i64);
        packer.whole(range.len() as i64);
    }
    for (_, range) in kept {
        // A point moves much as the one before it does, so each is stored as a step from that one.
        let mut before = vec![Vec3::ZERO; frames.len()];
        for point in range {
            let snapped = |frame: &&Frame| {
                stage.strand_point(frame.strand_points[point]).to_array().map(|c| quantized(c, quantum) as f64)
            };
            let path: Vec<Vec3> = frames.iter().map(snapped).map(Vec3::from).collect();
            packer.columns(path.iter().zip(&before).map(|(&at, &from)| (at - from).to_array()), 1.0, Trend::Level);
            before = path;
        }
    }
    Packed { quantum, data: packer.finish() }
}
