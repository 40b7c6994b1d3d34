//! Lays triangles out for `kernels/tree.wgsl`.

use taut::Vec3;
use taut_hair::backend::sort_for_tree;

use crate::kernel::named;
use crate::records::{Item, item};

/// The triangles in a leaf.
pub const LEAF: usize = 4;
/// A leaf's share of a tree: two boxes, and its triangles' corners.
pub const ITEMS_PER_LEAF: usize = 4 + 3 * LEAF;

pub fn constants() -> [(&'static str, String); 1] {
    named!(LEAF)
}

pub type Bounds = (Vec3, Vec3);

pub fn bounds_of(points: impl IntoIterator<Item = Vec3>) -> Bounds {
    let nothing = (Vec3::splat(f32::MAX), Vec3::splat(f32::MIN));
    points.into_iter().fold(nothing, |(low, high), point| (low.min(point), high.max(point)))
}

/// Spreads sorted triangles, of which there is at least one, over a power of two of leaves. Those that fill the leaves
/// up are single vertices.
pub fn fill_leaves(sorted: &[[u32; 3]], least_triangles: usize) -> Vec<[u32; 3]> {
    fn spread(sorted: &[[u32; 3]], spare: u32, places: &mut [[u32; 3]]) {
        let spare = sorted.first().map_or(spare, |triangle| triangle[0]);
        if places.len() == LEAF {
            places.fill([spare; 3]);
            return places[..sorted.len()].copy_from_slice(sorted);
        }
        let triangles = sorted.split_at(sorted.len() / 2);
        let places = places.split_at_mut(places.len() / 2);
        spread(triangles.0, spare, places.0);
        spread(triangles.1, spare, places.1);
    }
    let mut places = vec![[0; 3]; sorted.len().max(least_triangles).max(LEAF).next_power_of_two()];
    spread(sorted, 0, &mut places);
    places
}

/// A whole tree, for triangles that never bend.
pub fn rigid_tree(triangles: &[[Vec3; 3]]) -> Vec<Item> {
    let vertices = triangles.as_flattened();
    let mut sorted: Vec<_> = (0..vertices.len() as u32).step_by(3).map(|first| [first, first + 1, first + 2]).collect();
    sort_for_tree(&mut sorted, vertices);
    let corners: Vec<Vec3> = fill_leaves(&sorted, 0).as_flattened().iter().map(|&at| vertices[at as usize]).collect();
    let leaves = corners.len() / (3 * LEAF);
    let mut boxes = vec![Bounds::default(); leaves];
    boxes.extend(corners.chunks(3 * LEAF).map(|leaf| bounds_of(leaf.iter().copied())));
    for node in (1..leaves).rev() {
        let left = boxes[2 * node];
        let right = boxes[2 * node + 1];
        boxes[node] = (left.0.min(right.0), left.1.max(right.1));
    }
    boxes.into_iter().flat_map(|(low, high)| [low, high]).chain(corners).map(|point| item(point, 0.0)).collect()
}
