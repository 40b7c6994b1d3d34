//! Cuts a mesh by the V-HACD method, as `parry` implements it, then merges the pieces down to the number asked for.

use std::collections::BTreeMap;

use parry3d_f64::math::Vector;
use parry3d_f64::transformation::vhacd::{VHACD, VHACDParameters};
use taut_scene::{Bounds, Geometry, Mesh, Part, Pose, Vec3, convex_hull};

use super::Decomposition;

/// The range of voxels along a side: fewer show no hollow, and more take minutes.
const SIDE: (f64, f64) = (8.0, 128.0);

/// Merging compares every pair of pieces, so their number is bounded.
const MAX_PARTS: u32 = 64;

/// Two pieces are always merged if their hull adds less than this share of the volume of the whole mesh's hull.
const NEGLIGIBLE_SHARE: f64 = 1e-3;

pub(super) fn split(mesh: &Mesh, how: Decomposition) -> Vec<Part> {
    let Some(bounds) = Bounds::around(mesh.vertices.iter().copied()) else { return Vec::new() };
    // The method's tolerances suit a mesh of unit size about the origin.
    let center = (bounds.min + bounds.max) / 2.0;
    let size = (bounds.max - bounds.min).length();
    let points: Vec<_> =
        mesh.vertices.iter().map(|&point| Vector::from(((point - center) / size).to_array())).collect();
    let parameters = VHACDParameters {
        resolution: f64::from(how.voxels).cbrt().clamp(SIDE.0, SIDE.1) as u32,
        max_convex_hulls: how.max_parts.clamp(1, MAX_PARTS),
        ..VHACDParameters::default()
    };
    let cut = VHACD::decompose(&parameters, &points, &mesh.triangles, true);
    let clouds = cut.compute_primitive_intersections(&points, &mesh.triangles).into_iter();
    let pieces =
        clouds.map(|cloud| Piece::around(cloud.iter().map(|p| Vec3::from(p.to_array()) * size + center).collect()));
    let negligible = NEGLIGIBLE_SHARE * Piece::around(mesh.vertices.clone()).volume;
    let merged = merge(pieces.collect(), parameters.max_convex_hulls as usize, negligible);
    merged.map(|piece| Part::new(Pose::IDENTITY, Geometry::Hull(piece.corners.into()))).collect()
}

struct Piece {
    corners: Vec<Vec3>,
    volume: f64,
}

impl Piece {
    fn around(points: Vec<Vec3>) -> Self {
        let hull = convex_hull(&points);
        if hull.triangles.is_empty() {
            return Self { corners: points, volume: 0.0 };
        }
        Self { corners: hull.vertices.clone(), volume: Geometry::Mesh(hull.into()).inertial(1.0).mass }
    }

    fn with(&self, other: &Self) -> Self {
        Self::around([&self.corners[..], &other.corners].concat())
    }
}

/// Merges the pair that adds the least volume, until few enough pieces are left and none is flat.
fn merge(pieces: Vec<Piece>, most: usize, negligible: f64) -> impl Iterator<Item = Piece> {
    let mut pieces: BTreeMap<usize, Piece> = pieces.into_iter().enumerate().collect();
    let mut costs = BTreeMap::new();
    loop {
        for (&a, first) in &pieces {
            for (&b, second) in pieces.range(a + 1..) {
                costs.entry((a, b)).or_insert_with(|| first.with(second).volume - first.volume - second.volume);
            }
        }
        let is_due = |(a, b): (usize, usize), cost: f64| {
            pieces.len() > most || cost <= negligible || pieces[&a].volume.min(pieces[&b].volume) == 0.0
        };
        let due = costs.iter().filter(|&(&pair, &cost)| is_due(pair, cost));
        let Some((&(a, b), _)) = due.min_by(|x, y| x.1.total_cmp(y.1)) else { return pieces.into_values() };
        pieces.insert(a, pieces[&a].with(&pieces[&b]));
        pieces.remove(&b);
        costs.retain(|pair, _| ![a, b].contains(&pair.0) && ![a, b].contains(&pair.1));
    }
}
