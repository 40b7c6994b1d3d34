//! Chooses what must be in view: the action, and not the endless floor or the one brick that flew far.

use taut_scene::{BodyKind, Frame, Vec3};

use super::{Bounds, Stage};
use crate::camera::direction;

/// With at least this many loose bodies, the outermost are debris.
const CROWD: usize = 24;
/// The share of a crowd, at each end of each axis, that may be debris.
const DEBRIS: f64 = 0.06;
/// A body is followed this many of the largest body's radii, or across the whole starting scene if that is more.
const REACH: f64 = 25.0;
/// A fixed body up to this many times the action's size is part of the picture; a larger one is landscape.
const PROP_SIZE: f64 = 2.5;
/// Round a lone body, the action counts as this many of its radii, so that what it lands on is in view.
const LEAST_SCALE: f64 = 4.0;
/// Of more points than this, only the outermost are kept.
const OUTLINE_POINTS: usize = 200;

impl Stage<'_> {
    /// A few points, in stage space, whose hull holds the action of these frames. They never all coincide.
    pub fn outline(&self, frames: &[&Frame]) -> Vec<Vec3> {
        let first = &self.recording.frames()[0];
        let start = Bounds::of(self.action(first, None));
        let largest = self.movers().map(|body| self.cast.extents[body].radius()).fold(0.0, f64::max);
        let reach = start.grown((2.0 * start.radius()).max(REACH * largest));
        let gather = |reach: Bounds| {
            frames.iter().flat_map(|frame| outermost(self.action(frame, Some((start, reach))))).collect()
        };
        let mut points: Vec<Vec3> = gather(reach);
        if points.is_empty() {
            points = gather(start.grown(f64::MAX));
        }
        self.add_props(first, largest, &mut points);
        let bounds = Bounds::of(points.iter().copied());
        if bounds.radius() == 0.0 {
            return Bounds::of([bounds.center()]).grown(0.5).corners().collect();
        }
        outermost(points)
    }

    /// The middle of the moving bodies, leaving out the outer quarters.
    pub fn subject(&self, frame: &Frame) -> Option<Vec3> {
        let places: Vec<Vec3> =
            self.movers().map(|body| self.pose(frame, body).position).filter(|p| p.is_finite()).collect();
        (!places.is_empty()).then(|| heart(&places, 0.25).center())
    }

    /// The bodies that are not fixed.
    fn movers(&self) -> impl Iterator<Item = usize> {
        let bodies = self.recording.scene.bodies.iter().enumerate();
        bodies.filter(|(_, body)| body.kind != BodyKind::Fixed).map(|(index, _)| index)
    }

    /// Points round the moving bodies and the hair: all of them, or those that are in reach and not debris.
    ///
    /// The limits are the box that the bodies started in, where none is debris, and the reach.
    fn action(&self, frame: &Frame, limits: Option<(Bounds, Bounds)>) -> Vec<Vec3> {
        let scene = &self.recording.scene;
        let mut jointed = vec![false; scene.bodies.len()];
        scene.joints.iter().flat_map(|j| j.parent.into_iter().chain([j.child])).for_each(|body| jointed[body] = true);
        let center = |body: usize| self.pose(frame, body).transform_point(self.cast.extents[body].center());
        let in_reach = |point: Vec3| point.is_finite() && limits.is_none_or(|(_, reach)| reach.contains(point));
        let (held, mut loose): (Vec<usize>, Vec<usize>) =
            self.movers().filter(|&body| in_reach(center(body))).partition(|&body| jointed[body]);
        if let Some((start, _)) = limits.filter(|_| loose.len() >= CROWD) {
            let crowd = heart(&loose.iter().map(|&body| center(body)).collect::<Vec<_>>(), DEBRIS);
            let kept = [start, crowd.grown(0.3 * crowd.radius())];
            loose.retain(|&body| kept.iter().any(|bounds| bounds.contains(center(body))));
        }
        let corners = held.into_iter().chain(loose).flat_map(|body| self.corners(frame, body));
        let cord_ends = self.cords(frame).flatten().filter(|&point| in_reach(point));
        let hair = frame.strand_points.iter().map(|&point| self.strand_point(point));
        corners.chain(cord_ends).chain(hair.filter(|point| point.is_finite())).collect()
    }

    fn corners(&self, frame: &Frame, body: usize) -> impl Iterator<Item = Vec3> {
        let pose = self.pose(frame, body);
        self.cast.outlines[body].iter().map(move |&corner| pose.transform_point(corner)).filter(|p| p.is_finite())
    }

    /// Adds the fixed bodies that belong to the action, and the spot on the floor below it. `largest` is the
    /// radius of the largest moving body.
    fn add_props(&self, frame: &Frame, largest: f64, points: &mut Vec<Vec3>) {
        let action = Bounds::of(points.iter().copied());
        let scale = action.radius().max(LEAST_SCALE * largest);
        let near = action.grown(scale);
        for (index, _) in self.recording.scene.bodies.iter().enumerate().filter(|(_, b)| b.kind == BodyKind::Fixed) {
            let bounds = Bounds::of(self.corners(frame, index));
            let fits = bounds.radius() <= PROP_SIZE * scale && !bounds.intersection(near).is_empty();
            if action.is_empty() || fits {
                points.extend(self.corners(frame, index));
            }
        }
        for plane in self.cast.pieces.iter().filter(|piece| piece.endless) {
            let pose = self.pose(frame, plane.body) * plane.pose;
            let normal = pose.rotation.rotate(Vec3::Z);
            let foot = action.center() - normal * normal.dot(action.center() - pose.position);
            points.extend(near.contains(foot).then_some(foot));
        }
    }
}

/// The box that holds all but a share of the points at each end of each axis.
fn heart(points: &[Vec3], share: f64) -> Bounds {
    let spare = (points.len() as f64 * share) as usize;
    let [x, y, z] = [Vec3::X, Vec3::Y, Vec3::Z].map(|axis| {
        let mut along: Vec<f64> = points.iter().map(|point| point.dot(axis)).collect();
        along.sort_unstable_by(f64::total_cmp);
        (along[spare], along[along.len() - 1 - spare])
    });
    Bounds { min: Vec3::new(x.0, y.0, z.0), max: Vec3::new(x.1, y.1, z.1) }
}

/// The farthest point in each of many directions.
pub fn outermost(points: Vec<Vec3>) -> Vec<Vec3> {
    if points.len() <= OUTLINE_POINTS {
        return points;
    }
    let angles =
        (0..12).flat_map(|turn| [-1.3, -0.7, 0.0, 0.7, 1.3].map(|rise| (f64::from(turn * 30).to_radians(), rise)));
    let farthest = |way: Vec3| points.iter().copied().max_by(|a, b| a.dot(way).total_cmp(&b.dot(way)));
    angles.filter_map(|(azimuth, elevation)| farthest(direction(azimuth, elevation))).collect()
}
