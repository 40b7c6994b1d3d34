//! Two solid meshes.
//!
//! A pair of triangles cannot tell which way is out of an overlap, and most pairs that are near each other say nothing
//! new. Solids first touch where a vertex meets a face or an edge crosses an edge, and only if the normal there points
//! out of both. So only such features are tested, and cones of normals prune the trees to the places where the surfaces
//! face each other (Johnson and Cohen, "Spatialized Normal Cone Hierarchies", 2001).
//!
//! The work is done along A's axes, about B's origin.

mod descent;
mod features;
mod sift;
mod turning;

use std::ops::ControlFlow;

use descent::{Bound, descend};
use features::Facet;

use super::Patch;
use super::clip::SHALLOW;
use super::composite::Pair;
use super::continuous::{Motion, SWING};
use super::internal_edges::FLUSH;
use crate::collision::shape::mesh::Mesh;
use crate::collision::shape::{Frame, Kind, Topology, turned_half};
use crate::math::{Mat3, Num};
use crate::{Real, Vec3};

/// A feature that is within this angle, in radians, of touching first always counts, so faces that lie together keep all
/// their corners.
const LEAST_LEAN: Real = 0.02;
/// One that is this far from it never does.
const MOST_LEAN: Real = 0.3;

/// A mesh in place.
struct Solid<'a> {
    mesh: &'a Mesh,
    topology: &'a Topology,
    frame: Frame,
}

/// Where two features meet.
#[derive(Clone, Copy, Debug)]
struct Contact {
    /// From A to B.
    normal: Vec3,
    /// The points of A and B that meet, where they are at the step's start.
    points: [Vec3; 2],
    /// The corners of each side's feature, some repeated.
    corners: [[Vec3; 3]; 2],
    /// The side whose feature is a vertex, unless both are edges.
    tip: Option<usize>,
    gap: Real,
    /// The gap at the step's end.
    end: Real,
    /// Whether the solver is to hold it. If not, it can only hide others.
    bears: bool,
    pieces: [u32; 2],
}

#[derive(Clone, Debug, Default)]
pub(super) struct Contacts {
    /// The pairs of triangles that have been tested since this was last taken.
    pub tests: u32,
    found: Vec<Contact>,
    /// Those that touch, one for each plane.
    covers: Vec<Contact>,
    /// Those that the solver is to hold.
    bearing: Vec<Contact>,
}

pub(super) struct SolidPair<'a> {
    solids: [Solid<'a>; 2],
    motions: [Motion; 2],
    /// The axes of A, as B sees them.
    a_in_b: Mat3,
    margin: Real,
    /// The gap within which features are found though they are not closing.
    nearby: Real,
    /// How much deeper than that an overlap is sought.
    depth: Real,
    /// The angle, in radians, by which a feature may be short of touching first.
    lean: Real,
    thickness: Real,
    flush: Real,
    shallow: Real,
}

impl<'a> SolidPair<'a> {
    pub fn new(pair: &Pair<'a>) -> Option<Self> {
        let solid = |side: usize| match &pair.shapes[side].0 {
            Kind::Mesh(mesh) => Some(Solid { mesh, topology: mesh.topology.as_ref()?, frame: pair.frame(side) }),
            _ => None,
        };
        let solids = [solid(0)?, solid(1)?];
        Some(Self {
            motions: pair.motions,
            a_in_b: Frame::IDENTITY.relative_to(&solids[1].frame).axes,
            margin: pair.search.margin,
            nearby: pair.still,
            depth: 0.0,
            // The margin bounds how far the smaller solid can turn, whatever the solver makes of its speed.
            lean: (LEAST_LEAN + pair.search.margin / solids[1].mesh.extent.reach).at_most(MOST_LEAN),
            thickness: pair.thickness,
            flush: FLUSH * pair.thickness,
            shallow: SHALLOW * pair.thickness,
            solids,
        })
    }

    /// Fills `out` with a patch for each contact, nearest first. `cache` keeps the depth of the overlap, or zero if they are apart.
    ///
    /// Returns false if features cannot speak for the pair: it turns too fast for their straight paths, or the
    /// surfaces cross in a way that none accounts for.
    pub fn find(mut self, cache: &mut u32, contacts: &mut Contacts, out: &mut Vec<Patch>) -> bool {
        let reach = self.solids[1].mesh.extent.reach;
        // Solids that touch do not fall freely, and a fall's margin would take in all of a fine thread.
        if *cache != 0 {
            self.nearby = self.nearby.at_most(self.thickness);
        }
        self.depth = (2.0 * f32::from_bits(std::mem::take(cache)) as Real).at_least(0.0).at_most(reach);
        while self.depth <= 2.0 * reach {
            contacts.found.clear();
            self.each_pair(|pieces| {
                contacts.tests = contacts.tests.wrapping_add(1);
                self.touch(pieces, &mut contacts.found);
            });
            self.sift(contacts, out);
            let least = out.first().map_or(Real::MAX, Patch::least);
            // Beyond the range that was searched, a shorter way out may have been missed.
            if (-self.range()..=self.flush).contains(&least) {
                *cache = (-least as f32).max(f32::MIN_POSITIVE).to_bits();
                return true;
            }
            if least > 0.0 && !self.surfaces_cross() {
                let turn = self.motions[1].turn - self.motions[0].turn;
                return 0.5 * turn.length_squared() * reach < SWING * self.thickness;
            }
            self.depth += self.range() + self.shallow;
        }
        false
    }

    /// Features are sure to be found if their gap or overlap is under this.
    #[inline(always)]
    fn range(&self) -> Real {
        self.nearby + self.depth
    }

    /// Visits the pairs of triangles whose features may meet.
    pub fn each_pair(&self, mut visit: impl FnMut([u32; 2])) {
        let _ = descend(&self.solids, &|bounds| self.may_meet(bounds), &mut |pieces| {
            visit(pieces);
            ControlFlow::Continue(())
        });
    }

    /// How far B's material at a point moves in the step, relative to A's.
    #[inline(always)]
    fn way_at(&self, point: Vec3) -> Vec3 {
        self.motions[1].way_at(point) - self.motions[0].way_at(point)
    }

    #[inline(always)]
    fn may_meet(&self, bounds: &[Bound; 2]) -> bool {
        let [a, b] = bounds;
        let spread = a.cone.spread + b.cone.spread + self.lean;
        if !(a.cone.sharp | b.cone.sharp) || (a.cone.axis + b.cone.axis).length_squared() > spread * spread {
            return false;
        }
        let radii = [a.half.length(), b.half.length()];
        let way = self.way_at(b.centre);
        let turn = self.motions[1].turn - self.motions[0].turn;
        let swing = turn.length() * (radii[1] + self.range());
        // Features that meet are apart along their normal, which is in both cones.
        let narrower = if a.cone.spread < b.cone.spread { &a.cone } else { &b.cone };
        let aside = (b.centre + way * 0.5 - a.centre).cross(narrower.axis).length();
        let loose = self.range() * (narrower.spread + self.lean) + self.flush + self.depth.at_most(self.shallow);
        aside <= radii[0] + radii[1] + 0.5 * way.cross(narrower.axis).length() + swing + loose
            && self.boxes_meet(bounds, way, self.range() + swing)
    }

    /// Whether B's box may come `within` this distance of A's as it moves along `way`.
    #[inline(always)]
    fn boxes_meet(&self, [a, b]: &[Bound; 2], way: Vec3, within: Real) -> bool {
        let way = way * 0.5;
        let offset = b.centre + way - a.centre;
        let within = Vec3::splat(within);
        let along_a = a.half + turned_half(&self.solids[1].frame.axes, b.half) + within;
        let along_b = b.half + turned_half(&self.a_in_b, a.half) + within;
        let Vec3 { x, y, z } = way.abs();
        let across =
            Vec3::new(along_a.y * z + along_a.z * y, along_a.z * x + along_a.x * z, along_a.x * y + along_a.y * x);
        (offset.abs() - way.abs() - along_a).max_part() <= 0.0
            && ((self.a_in_b * offset).abs() - (self.a_in_b * way).abs() - along_b).max_part() <= 0.0
            && (offset.cross(way).abs() - across).max_part() <= 0.0
    }

    fn surfaces_cross(&self) -> bool {
        let mut test = |pieces: [u32; 2]| {
            let [a, b] = [0, 1].map(|side| Facet::new(&self.solids[side], pieces[side]));
            let crosses = |side: usize| a.is_entered(b.side(side), 0.0, 0.0) || b.is_entered(a.side(side), 0.0, 0.0);
            if (0..3).any(crosses) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        descend(&self.solids, &|bounds| self.boxes_meet(bounds, Vec3::ZERO, 0.0), &mut test).is_break()
    }
}
