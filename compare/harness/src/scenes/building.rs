//! A building of columns, walls and floors, in which every two pieces that share a face are welded.

use glam::DVec3;

use super::{NONE_LOST, centred, grid};
use crate::judge::{Check, Metric};
use crate::scene::{Body, JointKind, Motion, Scene, Shape, Velocity};

/// From one column to the next, in m.
const BAY: f64 = 3.0;
/// Blocks are 1 m high, and this many lie between two floors.
const COURSES: usize = 3;
const COLUMN_WIDTH: f64 = 0.5;
const WALL_THICKNESS: f64 = 0.3;
const FLOOR_THICKNESS: f64 = 0.25;
const STOREY: f64 = COURSES as f64 + FLOOR_THICKNESS;
/// The gap between pieces, in m, so that those which meet only at an edge do not rub.
const MORTAR: f64 = 0.02;
/// Lengths below this count as zero.
const TINY: f64 = 1e-6;

/// A ball of 4 t at 30 m/s hits five storeys of 1,095 pieces. The welds do not break.
pub fn building() -> Scene {
    let mut scene = Scene::on_ground(200.0, 300);
    let roof = add_building(&mut scene, 4, 5, DVec3::ZERO);
    let sphere = scene.shape(Shape::Sphere { radius: 1.0 });
    let velocity = Velocity { linear: 30.0 * DVec3::Z, angular: DVec3::ZERO };
    scene.add(Body { velocity, ..Body::dynamic(sphere, DVec3::new(2.6, 12.5, -22.0)) });
    scene.checks = vec![
        Check::peak(Metric::JointGap),
        // Pieces that stay a column's width apart are no longer a building.
        Check::at_end(Metric::JointGap).fails_beyond(1e2 * COLUMN_WIDTH),
        Check::at_end(Metric::Sag { body: roof, rest_height: scene.bodies[roof].pose.position.y }),
        Check::peak(Metric::Sway { body: roof }),
        Check::at_end(Metric::DeepestOverlap),
        NONE_LOST,
    ];
    scene
}

/// A box along the axes, with its share of the mortar.
#[derive(Clone, Copy)]
struct Piece {
    centre: DVec3,
    size: DVec3,
}

impl Piece {
    /// The middle of the face that the two share, if they do.
    fn shared_face(&self, other: &Self) -> Option<DVec3> {
        let low = (self.centre - self.size / 2.0).max(other.centre - other.size / 2.0);
        let high = (self.centre + self.size / 2.0).min(other.centre + other.size / 2.0);
        let extent = high - low;
        let dimensions = extent.to_array().into_iter().filter(|&length| length > TINY).count();
        (extent.min_element() > -TINY && dimensions == 2).then(|| low.midpoint(high))
    }
}

/// Adds a square building on a fixed foundation whose top is at the point `floor`. Returns a slab of the roof.
pub fn add_building(scene: &mut Scene, bays: usize, storeys: usize, floor: DVec3) -> usize {
    let width = BAY * bays as f64 + COLUMN_WIDTH;
    let mut pieces = vec![Piece { centre: -0.5 * DVec3::Y, size: DVec3::new(width, 1.0, width) }];
    for storey in 0..storeys {
        let lift = |piece: Piece| Piece { centre: piece.centre + STOREY * storey as f64 * DVec3::Y, ..piece };
        pieces.extend(columns(bays).chain(outer_walls(bays)).chain(ceiling(bays)).map(lift));
    }
    let first = scene.bodies.len();
    for (index, piece) in pieces.iter().enumerate() {
        let shape = scene.shape(Shape::Box { half_extents: (piece.size - MORTAR) / 2.0 });
        let body = scene.add(Body::dynamic(shape, floor + piece.centre));
        for (earlier, other) in pieces[..index].iter().enumerate() {
            if let Some(anchor) = piece.shared_face(other) {
                scene.join([first + earlier, body], floor + anchor, DVec3::X, JointKind::Weld);
            }
        }
    }
    scene.bodies[first].motion = Motion::Fixed;
    scene.bodies.len() - 1
}

fn columns(bays: usize) -> impl Iterator<Item = Piece> {
    let lines = bays + 1;
    grid(lines, lines).flat_map(move |(i, k)| {
        (0..COURSES).map(move |course| Piece {
            centre: DVec3::new(BAY * centred(i, lines), course as f64 + 0.5, BAY * centred(k, lines)),
            size: DVec3::new(COLUMN_WIDTH, 1.0, COLUMN_WIDTH),
        })
    })
}

/// Three blocks by three between each two outer columns, less the middle one for a window.
fn outer_walls(bays: usize) -> impl Iterator<Item = Piece> {
    const LENGTH: f64 = (BAY - COLUMN_WIDTH) / 3.0;
    let along_x = grid(2, bays).flat_map(move |(side, bay)| {
        let z = BAY * bays as f64 * centred(side, 2);
        grid(COURSES, 3).filter(|&place| place != (1, 1)).map(move |(course, block)| Piece {
            centre: DVec3::new(BAY * centred(bay, bays) + LENGTH * centred(block, 3), course as f64 + 0.5, z),
            size: DVec3::new(LENGTH, 1.0, WALL_THICKNESS),
        })
    });
    let mirror = |vector: DVec3| DVec3::new(vector.z, vector.y, vector.x);
    along_x.flat_map(move |piece| [piece, Piece { centre: mirror(piece.centre), size: mirror(piece.size) }])
}

fn ceiling(bays: usize) -> impl Iterator<Item = Piece> {
    grid(bays, bays).map(move |(i, k)| Piece {
        centre: DVec3::new(BAY * centred(i, bays), STOREY - FLOOR_THICKNESS / 2.0, BAY * centred(k, bays)),
        size: DVec3::new(BAY, FLOOR_THICKNESS, BAY),
    })
}
