//! A sphere or a capsule against a surface's triangles, eight at a time.
//!
//! Most of those within the margin need no patch: they are left behind, or lie under the plane of the one that is touched.

use super::{Candidate, Lists, Pair};
use crate::collision::narrow::Scratch;
use crate::collision::narrow::approach::{Approach, facing_origin};
use crate::collision::narrow::continuous::{PREDICTABLE, SWING, TOUCHING};
use crate::collision::narrow::faces::{self, Round};
use crate::collision::narrow::internal_edges::{FLUSH, SAME};
use crate::collision::narrow::pair::Touch;
use crate::collision::shape::{Convex, Core, Kind};
use crate::lanes::{LANES, Lanes, Level, Simd, Wide};
use crate::math::Num;
use crate::{Real, Vec3, with_lanes};

/// Up to eight triangles, and how the round piece lies against each.
#[derive(Clone, Default)]
pub(super) struct Triangles {
    corners: [Vec3<Lanes>; 3],
    approach: Approach<Lanes>,
    /// A lower bound on each gap.
    gaps: Lanes,
    /// One bit for each that may need a patch.
    wanted: u8,
}

impl Pair<'_> {
    /// Makes candidates of the listed triangles of A. Returns a lower bound on the gap.
    pub(super) fn gather_round(&self, round: &Round, b: &Convex, lists: &mut Lists, scratch: &mut Scratch) -> Real {
        let is_terrain = matches!(self.shapes[0].0, Kind::HeightField(_));
        let mut least = Real::MAX;
        let mut touch = Touch { heading: self.motions[1].travel - self.motions[0].travel, ..Touch::default() };
        let triangles = &mut lists.triangles;
        for indices in lists.pieces[0].chunks(LANES) {
            with_lanes!(Level::detect(), s => self.approach_triangles(s, round, indices, triangles));
            least = triangles.gaps.0[..indices.len()].iter().fold(least, |least, &gap| least.at_most(gap));
            let mut wanted = triangles.wanted;
            while wanted != 0 {
                let lane = wanted.trailing_zeros() as usize;
                wanted &= wanted - 1;
                let corners = || {
                    [triangles.corners[0].lane(lane), triangles.corners[1].lane(lane), triangles.corners[2].lane(lane)]
                };
                let side = |k: usize| [corners()[(k + 2) % 3], corners()[k % 3]];
                let support = |direction| Core::Triangle(corners()).support(direction);
                let is_settled =
                    faces::settle(&triangles.approach.lane(lane), side, support, round, &mut touch).is_ok();
                if !is_settled || (is_terrain && touch.patch.count > 0 && touch.patch.normal.z < 0.0) {
                    self.touch(&self.piece_a(indices[lane]), b, scratch, &mut touch);
                }
                least = least.at_most(touch.gap);
                if touch.patch.count > 0 {
                    lists.candidates.push(Candidate { touch, pieces: [indices[lane], 0], time: 0.0 });
                }
            }
        }
        least
    }

    #[inline(always)]
    fn approach_triangles<S: Simd>(&self, s: S, round: &Round, indices: &[u32], triangles: &mut Triangles) {
        let mut given = [Vec3::<Lanes>::default(); 3];
        for (lane, triangle) in indices.iter().filter_map(|&index| self.shapes[0].triangle_at(index)).enumerate() {
            given.iter_mut().zip(triangle).for_each(|(lanes, corner)| lanes.set_lane(lane, corner));
        }
        let present = (u16::MAX >> (16 - indices.len())) as u8;
        let [a, b, c] = &given;
        let origin = self.origin.in_every_lane(s);
        let (normal, corners) = facing_origin([a.load(s) - origin, b.load(s) - origin, c.load(s) - origin]);
        let half = Wide::splat(s, round.line.half);
        let zero = half.zero();
        let approach = Approach::new(
            round.line.axis.in_every_lane(s),
            half,
            normal,
            3,
            #[inline(always)]
            |k| corners[k],
        );
        let is_on_face = approach.is_on_face();
        let direction = Vec3::select(is_on_face, normal, approach.away.normalized());
        let lowest = -direction.dot(round.line.axis.in_every_lane(s)).abs() * half;
        let gaps = lowest - top_of(corners, direction) - Wide::splat(s, round.radius);
        let mut wanted = present & !gaps.above(Wide::splat(s, round.margin)).bits();

        let [a, b] = &self.motions;
        // The side of a solid that a piece is on is told from all its candidates.
        if a.arc + b.arc < SWING * round.radius && !self.shapes[0].has_solid_mesh() {
            let closing =
                direction.dot((a.travel - b.travel).in_every_lane(s)).at_least(zero) + Wide::splat(s, a.arc + b.arc);
            let near = (gaps * (1.0 - PREDICTABLE)).at_least(Wide::splat(s, self.nearby));
            wanted &= !(gaps - closing).above(near).bits();
        }
        *triangles = Triangles {
            corners: [corners[0].store(), corners[1].store(), corners[2].store()],
            approach: approach.store(),
            gaps: gaps.store(),
            wanted,
        };
        let touching = wanted & (is_on_face & gaps.abs().below(Wide::splat(s, TOUCHING * round.radius))).bits();
        if touching != 0 {
            let lane = touching.trailing_zeros() as usize;
            let up = triangles.approach.normal.lane(lane).in_every_lane(s);
            let flush = Wide::splat(s, FLUSH * round.radius - triangles.approach.height.0[lane]);
            let is_level = (direction - up).length_squared().below(Wide::splat(s, SAME));
            let is_farther = gaps.above(Wide::splat(s, triangles.gaps.0[lane]));
            triangles.wanted &= !(top_of(corners, up).below(flush) & is_farther & !is_level).bits();
        }
    }
}

/// How far triangles reach along a direction.
#[inline(always)]
fn top_of<T: Num>([a, b, c]: [Vec3<T>; 3], direction: Vec3<T>) -> T {
    a.dot(direction).at_least(b.dot(direction)).at_least(c.dot(direction))
}
