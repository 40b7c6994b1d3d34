//! A recording made ready to draw, in the same way for pages, pictures and glTF.
//!
//! Stage space is the world turned so that z is up and shifted so that the action is near the origin, where `f32`
//! is precise.

mod bounds;
mod cast;
mod framing;
mod model;
mod palette;
mod surface;

use taut_scene::{Activity, BodyFrame, BodyKind, BodyState, Frame, JointKind, Pose, Quat, Recording, Strands, Vec3};

pub use bounds::Bounds;
pub use cast::{Cast, Piece, least, shapes};
pub use model::Model;
pub use palette::colors as body_colors;
pub use surface::{WELD_CELLS, clustered, terrain};

use crate::{Error, look};

/// How many frames are looked at to find where the action goes.
const FRAMING_SAMPLES: usize = 12;
/// A plane whose normal rises less than this is a wall, drawn as glass so that it hides nothing.
const WALL_RISE: f64 = 0.4;
const WALL_OPACITY: f64 = 0.15;
/// A fixed box is a floor if it is this many times wider than it is thick, and wider than the action.
const SLAB_RATIO: f64 = 8.0;

pub struct Stage<'a> {
    pub recording: &'a Recording,
    pub cast: Cast,
    /// The stage's frame in the world.
    pub placement: Pose,
    /// Points round the action of the whole run.
    pub action: Vec<Vec3>,
}

impl<'a> Stage<'a> {
    /// Sets the stage, coarsening meshes if they have more than `max_triangles` together.
    pub fn new(recording: &'a Recording, max_triangles: usize) -> Result<Self, Error> {
        let up = recording.up.normalized().unwrap_or(Vec3::Z);
        let placement = Pose::new(Vec3::ZERO, Quat::between(Vec3::Z, up));
        let mut stage = Self::bare(recording, max_triangles, placement, Vec::new())?;
        let frames = recording.frames();
        let samples: Vec<&Frame> =
            frames.iter().step_by(frames.len().div_ceil(FRAMING_SAMPLES)).chain(frames.last()).collect();
        stage.action = stage.outline(&samples);
        // A shift of whole pairs of tiles keeps the floor's pattern where the world has it.
        let period = 2.0 * stage.tile();
        let shift: Vec3 = stage.bounds().center().to_array().map(|c| (c / period).round() * period).into();
        stage.placement.position = placement.rotation.rotate(shift);
        stage.action.iter_mut().for_each(|point| *point -= shift);
        stage.lay_floors();
        Ok(stage)
    }

    /// Sets the stage where another one was, so that a view of both, or from one to the other, stays put.
    pub fn at(recording: &'a Recording, max_triangles: usize, placement: Pose, action: &[Vec3]) -> Result<Self, Error> {
        let mut stage = Self::bare(recording, max_triangles, placement, action.to_vec())?;
        stage.lay_floors();
        Ok(stage)
    }

    fn bare(recording: &'a Recording, max_triangles: usize, placement: Pose, action: Vec<Vec3>) -> Result<Self, Error> {
        check(recording).map_err(Error::Invalid)?;
        Ok(Self { recording, cast: Cast::new(&recording.scene, max_triangles), placement, action })
    }

    /// The box round the action of the whole run.
    pub fn bounds(&self) -> Bounds {
        Bounds::of(self.action.iter().copied())
    }

    /// The side of a floor tile, in m: a round length that gives a sense of scale.
    pub fn tile(&self) -> f64 {
        let wanted = self.bounds().radius() / 3.0;
        let decade = 10_f64.powf(wanted.log10().floor());
        decade * [5.0, 2.0].into_iter().find(|step| step * decade <= wanted).unwrap_or(1.0)
    }

    /// A body in a frame, in the world.
    pub fn body(&self, frame: &Frame, body: usize) -> BodyFrame {
        let as_placed = || BodyState { pose: self.recording.scene.bodies[body].pose, ..BodyState::default() }.into();
        frame.bodies.get(body).copied().unwrap_or_else(as_placed)
    }

    /// Whether a body's state is known both at or before a frame and at or after it.
    pub fn exists(&self, frame: &Frame, body: usize) -> bool {
        let is_known = |frame: &Frame| self.body(frame, body).activity != Activity::Unknown;
        let known = || self.recording.frames().iter().filter(|other| is_known(other)).map(|other| other.time);
        is_known(frame) || (known().any(|time| time <= frame.time) && known().any(|time| time >= frame.time))
    }

    /// A body's pose in stage space.
    pub fn pose(&self, frame: &Frame, body: usize) -> Pose {
        self.placement.to_local(self.body(frame, body).state.pose)
    }

    /// A body's poses in stage space, fit to interpolate: finite, and with no jump in the rotation's sign.
    pub fn path(&self, frames: &[&Frame], body: usize) -> Vec<Pose> {
        let mut last = Pose::IDENTITY;
        let steadied = frames.iter().map(|frame| {
            let pose = self.pose(frame, body);
            let drawable = pose.position.length() < f64::from(f32::MAX);
            if let Some(rotation) = pose.rotation.normalized().filter(|_| drawable) {
                let sign = (last.rotation.inverse() * rotation).w.signum();
                last = Pose::new(pose.position, rotation.to_array().map(|c| c * sign).into());
            }
            last
        });
        steadied.collect()
    }

    /// Takes a point from the world to stage space.
    pub fn point(&self, point: Vec3) -> Vec3 {
        self.placement.rotation.inverse().rotate(point - self.placement.position)
    }

    pub fn strand_point(&self, point: [f32; 3]) -> Vec3 {
        self.point(point.map(f64::from).into())
    }

    /// The ends, in stage space, of each unbroken distance joint.
    pub fn cords(&self, frame: &Frame) -> impl Iterator<Item = [Vec3; 2]> {
        let joints = self.recording.scene.joints.iter().enumerate();
        let cords = joints.filter(|(index, j)| j.kind == JointKind::Distance && !frame.broken_joints.contains(index));
        cords.map(|(_, joint)| {
            let parent = joint.parent.map_or(self.placement.inverse(), |body| self.pose(frame, body));
            [parent * joint.parent_frame, self.pose(frame, joint.child) * joint.child_frame].map(|end| end.position)
        })
    }

    /// The radius that cords are drawn with, in m.
    pub fn cord_radius(&self) -> f64 {
        self.bounds().radius() / 500.0
    }

    /// Gives endless planes a place and a size, and marks the floors.
    fn lay_floors(&mut self) {
        let bounds = self.bounds();
        let first = &self.recording.frames()[0];
        for index in 0..self.cast.pieces.len() {
            let mut piece = self.cast.pieces[index];
            let pose = self.pose(first, piece.body) * piece.pose;
            let rise = pose.rotation.rotate(Vec3::Z).z;
            if piece.endless {
                let middle = pose.inverse().transform_point(bounds.center());
                piece.pose = piece.pose * Pose::at([middle.x, middle.y, 0.0]);
                piece.floor = rise > WALL_RISE;
                piece.scale = Vec3::splat(bounds.radius() * if piece.floor { 4.0 * look::FADE[1] } else { 1.0 });
                piece.opacity = if piece.floor { piece.opacity } else { WALL_OPACITY };
            } else if self.cast.is_box(&piece) && self.recording.scene.bodies[piece.body].kind == BodyKind::Fixed {
                let half = Bounds::of([piece.scale, -piece.scale]).moved(Pose::new(Vec3::ZERO, pose.rotation)).max;
                piece.floor = half.x.min(half.y) > (SLAB_RATIO * half.z).max(0.7 * bounds.radius());
            }
            if piece.floor && !piece.painted {
                piece.color = look::FLOOR;
            }
            self.cast.pieces[index] = piece;
        }
    }
}

/// Each strand's set, and the range of its points in a frame.
pub fn strand_ranges(sets: &[Strands]) -> impl Iterator<Item = (usize, std::ops::Range<usize>)> {
    let lengths = sets.iter().enumerate().flat_map(|(set, strands)| strands.lengths.iter().map(move |&n| (set, n)));
    lengths.scan(0, |next, (set, length)| {
        let start = std::mem::replace(next, *next + length as usize);
        Some((set, start..*next))
    })
}

pub fn strand_color(strands: &Strands) -> Vec3 {
    strands.color.map_or(look::HAIR, look::linear)
}

fn check(recording: &Recording) -> Result<(), String> {
    let frames = recording.frames();
    let scene = &recording.scene;
    let points: usize = recording.strands.iter().map(Strands::point_count).sum();
    let stray = |body: usize| body >= scene.bodies.len();
    if frames.is_empty() {
        Err("the recording has no frames; push at least one".into())
    } else if let Some(frame) = frames.iter().find(|frame| !frame.time.is_finite()) {
        Err(format!("a frame's time is {}; give a finite time", frame.time))
    } else if let Some([a, b]) = frames.windows(2).find(|pair| pair[1].time <= pair[0].time) {
        Err(format!("the frame at {} s follows one at {} s; push frames in order of time", b.time, a.time))
    } else if let Some(frame) = frames.iter().find(|frame| frame.strand_points.len() != points) {
        let time = frame.time;
        let found = frame.strand_points.len();
        Err(format!("the frame at {time} s has {found} strand points; give the {points} that its strands have"))
    } else if let Some(joint) = scene.joints.iter().find(|joint| stray(joint.child) || joint.parent.is_some_and(stray))
    {
        Err(format!("joint {:?} holds a body that the scene lacks; give indices of its bodies", joint.name))
    } else {
        Ok(())
    }
}
