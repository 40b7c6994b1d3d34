//! Eight strands of equal build, and all their state.
//!
//! Everything is kept in each strand's own root frame: its origin is the root, and its axes turn with the scalp. So
//! the authored style is the same numbers in any pose, a teleport changes nothing, and tiny strands lose no digits.

use taut::internal::{LANES, Lanes};
use taut::{Pose, Quat, Vec3};

use crate::pack::prefetch;
use crate::rod::Segment;

/// Level of detail drops strands in this many groups.
pub const GROUPS: usize = 4;

/// A point as it was authored.
#[derive(Clone, Copy, Default)]
pub struct Rest {
    pub place: Vec3<Lanes>,
    /// The distance to the point before.
    pub length: Lanes,
    /// 1, or 0 where pinned.
    pub free: Lanes,
}

/// A point as it moves.
#[derive(Clone, Copy, Default)]
pub struct Point {
    pub now: Vec3<Lanes>,
    /// One step earlier, in the root frame of that time.
    pub before: Vec3<Lanes>,
    /// How far it went through the world in the last step.
    pub motion: Vec3<Lanes>,
    /// How deep it or the segment before it was authored inside the wearer's colliders, and so may stay.
    pub allowance: Lanes,
}

/// Four of the head's bones, with weights that sum to 1, the heaviest first.
pub type Weights = [(u32, f32); 4];

#[derive(Clone, Default)]
pub struct Batch {
    /// The index of its groom.
    pub part: usize,
    pub group: usize,
    /// The strands' numbers in the groom. Spare lanes repeat the last.
    pub strands: [u32; LANES],
    pub live: usize,
    /// The number of pinned points at the root.
    pub pins: usize,
    /// Whether any later point is pinned.
    pub tied: bool,
    /// The authored roots, in the head's frame.
    pub root: Vec3<Lanes>,
    pub weights: Option<Box<[Weights; LANES]>>,
    /// The strands' lengths.
    pub reach: Lanes,
    pub longest_segment: Lanes,
    /// The cosine and sine of each strand's lag in a gust.
    pub gust_lag: [Lanes; 2],
    /// Where each strand lies in TressFX's fan of wind directions, from -1 to 1.
    pub fan: Lanes,
    pub rest: Vec<Rest>,
    pub points: Vec<Point>,
    /// For rods: the segment that ends at each point.
    pub segments: Vec<Segment>,
    /// For hair against hair: the authored density at each point.
    pub crowding: Vec<Lanes>,
    /// The last step's move from one root frame to the next.
    pub last_carry: (Vec3<Lanes>, Quat<Lanes>),
    /// How far the fastest point moved in the root frame in the last step.
    pub stir: Lanes,
    /// How long the strands have been still, in s.
    pub calm: f32,
    /// Whether the last step passed it over, so that its `motion` is out of date.
    pub idle: bool,
}

impl Batch {
    /// One strand's root frame, in the head's.
    pub fn root_pose(&self, lane: usize, bones: &[Pose]) -> Pose {
        let root = self.root.lane(lane);
        self.weights.as_ref().map_or(Pose::new(root, Quat::IDENTITY), |weights| skinned(root, &weights[lane], bones))
    }

    /// All the root frames.
    pub fn root_poses(&self, bones: &[Pose]) -> (Vec3<Lanes>, Quat<Lanes>) {
        let mut position = self.root;
        let mut rotation = Quat::<Lanes>::default();
        for lane in 0..if self.weights.is_some() { LANES } else { 0 } {
            let pose = self.root_pose(lane, bones);
            position.set_lane(lane, pose.position);
            rotation.set_lane(lane, pose.rotation);
        }
        (position, rotation)
    }

    /// Starts to fetch one row. A step waits on memory more than on arithmetic, so each batch fetches the next.
    #[inline(always)]
    pub fn prefetch(&self, row: usize) {
        prefetch(self.points.get(row));
        prefetch(self.segments.get(row));
        prefetch(self.rest.get(row));
    }

    /// Puts the strands back in their authored style.
    pub fn reset(&mut self) {
        for (point, rest) in self.points.iter_mut().zip(&self.rest) {
            *point = Point { now: rest.place, before: rest.place, motion: Vec3::default(), ..*point };
        }
        self.segments.iter_mut().for_each(Segment::reset);
        self.calm = 0.0;
        self.idle = true;
        self.last_carry = Default::default();
    }
}

/// Linear blend skinning of a point, which keeps a root on a mesh that is skinned the same way.
#[inline]
fn skinned_point(point: Vec3, weights: &Weights, bones: &[Pose]) -> Vec3 {
    let used = weights.iter().take_while(|(_, weight)| *weight > 0.0);
    used.fold(point, |sum, &(bone, weight)| sum + (bones[bone as usize].transform(point) - point) * weight)
}

/// The same point, with the blend of the bones' rotations.
pub fn skinned(point: Vec3, weights: &Weights, bones: &[Pose]) -> Pose {
    if weights[0].1 == 0.0 {
        return Pose::new(point, Quat::IDENTITY);
    }
    let heaviest = bones[weights[0].0 as usize].rotation;
    let mut sum = Quat::new(0.0, 0.0, 0.0, 0.0);
    for &(bone, weight) in weights.iter().take_while(|(_, weight)| *weight > 0.0) {
        let turn = bones[bone as usize].rotation;
        let weight = weight.copysign(turn.dot(heaviest));
        sum = Quat::from_parts(sum.w + turn.w * weight, sum.vector() + turn.vector() * weight);
    }
    Pose::new(skinned_point(point, weights, bones), sum.normalized())
}
