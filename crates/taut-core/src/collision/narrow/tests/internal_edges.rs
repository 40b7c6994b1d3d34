//! Shapes of many pieces.

use super::oracle::{KINDS, Solid};
use super::*;

/// The same flat floor at z = 0, built four ways.
fn floors(cell: Real) -> [Shape; 4] {
    let (vertices, triangles) = grid(24, cell, |_, _| 0.0);
    let tiles = |tile: Shape| {
        Shape::compound(vertices.iter().map(|&v| (Pose::new(v - Vec3::Z * (0.5 * cell), Quat::IDENTITY), tile.clone())))
    };
    let floors = [
        tiles(cube(cell)),
        tiles(Shape::hull(corners(Vec3::splat(0.5 * cell))).unwrap()),
        Shape::height_field(25, [24.0 * cell; 2], [0.0; 625]),
        Shape::mesh(vertices.clone(), triangles),
    ];
    floors.map(Result::unwrap)
}

#[test]
fn a_floor_of_pieces_acts_as_one_plane_for_every_shape_at_every_speed() {
    let mut dice = Dice(3);
    let mut faults = Vec::new();
    for (scale, cell) in [(1.0, 0.4), (1e-3, 1.5), (1e3, 0.7)] {
        for floor in floors(cell * scale) {
            for case in 0..6 * KINDS {
                let solid = Solid::random(case % KINDS, scale, &mut dice);
                let thickness = solid.shape.extent().thickness;
                let rotation = if case % 2 == 0 { dice.rotation() } else { Quat::IDENTITY };
                let gap = [0.0, -0.02, 0.01][case / KINDS % 3] * thickness;
                let height = solid.reach(Pose::new(Vec3::ZERO, rotation), -Vec3::Z.to_f64()) as Real + gap;
                let place = dice.vector(-1.0, 1.0) * scale;
                let travel =
                    dice.direction().cross(Vec3::Z) * (dice.between(0.0, 1.0) * dice.between(0.0, 2.0) * scale);
                let a = Body::at(&floor, [place.x, place.y, -height]);
                let b = Body::at(&solid.shape, Vec3::ZERO).turned(rotation).moving(travel);
                let found = patches(&a, &b, 0.04 * thickness + travel.length());
                let skin = if floor.is_surface() && b.shape.is_surface() { 0.02 * thickness } else { 0.0 };
                let one_plane = found.len() == 1 && (found[0].normal - Vec3::Z).length() < 2e-3;
                if !one_plane || (least(&found) + skin - gap).abs() > 5e-3 * thickness {
                    let seen: Vec<_> = found.iter().map(|patch| (patch.normal, patch.least() / thickness)).collect();
                    faults.push(format!("{floor:?} {:?} case {case}, gap {}: {seen:?}", b.shape, gap / thickness));
                }
            }
        }
    }
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults[..faults.len().min(20)].join("\n"));
}

#[test]
fn a_box_rests_on_its_four_corners_however_the_floor_is_cut() {
    for shape in [cube(1.0), box_mesh(Vec3::splat(0.5))] {
        for floor in floors(0.3).iter().chain([&Shape::plane()]) {
            let found = patches(&Body::at(floor, [0.07, 0.11, -0.499]), &Body::at(&shape, Vec3::ZERO), 0.02);
            assert!(found.len() == 1 && found[0].count == 4 && found[0].normal.z > 0.9999, "{floor:?} {found:?}");
            for point in found[0].points() {
                let arm = point.arm + found[0].shift;
                assert!(
                    arm.x.abs().min(arm.y.abs()) > 0.47 && (point.separation + 1e-3).abs() < 1e-5,
                    "{floor:?} {shape:?} {found:?}"
                );
            }
        }
    }
}

#[test]
fn a_ramp_turns_a_sliding_box_upwards_and_a_wall_stops_it() {
    for (slope, normal) in [(0.25, Vec3::new(-0.25, 0.0, 1.0).normalized()), (1e3, -Vec3::X)] {
        let (vertices, triangles) = grid(12, 0.5, |x, _| x.max(0.0));
        let bent = vertices.iter().map(|v| if v.z > 0.0 { Vec3::new(v.z / slope, v.y, v.z) } else { *v });
        let floor = Shape::mesh(bent, triangles).unwrap();
        for distance in [0.0, 0.01, 0.08] {
            let a = Body::at(&floor, [0.25 + distance, 0.1, -0.2498]);
            let b = Body::at(&cube(0.5), Vec3::ZERO).moving([0.1, 0.0, 0.0]);
            let found = patches(&a, &b, 0.11);
            assert_eq!(found.len(), 2, "{slope} {distance} {found:?}");
            for expected in [Vec3::Z, normal] {
                assert!(found.iter().any(|patch| (patch.normal - expected).length() < 2e-3), "{distance} {found:?}");
            }
        }
    }
}

#[test]
fn a_wheel_meets_a_slight_rise_with_its_lowest_line() {
    let (vertices, triangles) = grid(4, 1.0, |x, _| 0.004 * x.max(0.0));
    let ground = Shape::mesh(vertices, triangles).unwrap();
    for wheel in [Shape::cylinder(0.35, 0.22), Shape::sphere(0.35), Shape::ellipsoid([0.35, 0.35, 0.5])] {
        let mut b = Body::at(&wheel.unwrap(), Vec3::ZERO).turned(Quat::from_arc(Vec3::Z, Vec3::Y));
        b.linear = Vec3::X * 0.47;
        b.angular = Vec3::Y * (0.47 / 0.35);
        for distance in (1..45).map(|k| 0.01 * k as Real) {
            let a = Body::at(&ground, [distance, 0.3, -0.3499]);
            let overlap = -predicted(&patches(&a, &b, 1.0), &a, &b);
            assert!(overlap < 0.004 * 0.47 + 2e-4, "{:?} from {distance}: {overlap}", b.shape);
        }
    }
}

#[test]
fn a_roller_that_lies_nearly_along_an_edge_closes_nothing_by_its_spin() {
    let blade = Shape::mesh([-Vec3::Y, Vec3::Y, -Vec3::Z], [[0, 1, 2]]).unwrap();
    let edge = Body::at(&blade, [0.0, 0.0, -0.3499]);
    let axle = Vec3::new(0.05, 1.0, 0.0).normalized();
    for roller in [Shape::cylinder(0.35, 0.22), Shape::capsule(0.35, 0.22)] {
        let b = Body { angular: axle, ..Body::at(&roller.unwrap(), Vec3::ZERO).turned(Quat::from_arc(Vec3::Z, axle)) };
        let found = patches(&edge, &b, 0.5);
        assert!(found[0].count > 1 && predicted(&found, &edge, &b) > -3e-4, "{found:?}");
    }
}

#[test]
fn a_step_up_is_a_real_edge() {
    let tiles = [[0.0, 0.0, -0.5], [1.0, 0.0, -0.48]].map(|place| (Pose::new(place, Quat::IDENTITY), cube(1.0)));
    let floor = Body::at(&Shape::compound(tiles).unwrap(), [-0.24, 0.0, -0.25]);
    let found = patches(&floor, &Body::at(&cube(0.5), Vec3::ZERO).moving([0.1, 0.0, 0.0]), 0.11);
    assert!(found.iter().any(|patch| patch.normal == -Vec3::X && (patch.least() - 0.01).abs() < 1e-5), "{found:?}");
}

#[test]
fn the_nearest_point_of_rough_ground_is_found() {
    let mut dice = Dice(4);
    let (vertices, triangles) = grid(8, 0.7, |x, y| 0.3 * crate::math::sin_cos((2.0 * x + x * y) as f64).0 as Real);
    let field = Shape::height_field(9, [5.6; 2], vertices.iter().map(|vertex| vertex.z)).unwrap();
    let mesh = Shape::mesh(vertices, triangles).unwrap();
    for case in 0..20 * KINDS {
        let solid = Solid::random(case % KINDS, 0.6, &mut dice);
        let b = Body::at(&solid.shape, dice.vector(-1.0, 1.0).scaled(Vec3::new(1.5, 1.5, 0.2)) + Vec3::Z * 0.8)
            .turned(dice.rotation());
        let piece = b.shape.convex(crate::collision::shape::Frame::new(b.pose)).unwrap();
        let gaps = (0..128)
            .flat_map(|k| crate::collision::narrow::nearest(&mesh.piece(k), &piece, 9.0, &mut Scratch::default()));
        let truth = gaps.map(|found| found.gap).fold(Real::MAX, Real::min);
        for ground in [&mesh, &field].into_iter().filter(|_| (0.0..0.25).contains(&truth) && !b.shape.is_surface()) {
            let found = patches(&Body::at(ground, Vec3::ZERO), &b, 0.3);
            assert!((least(&found) - truth).abs() < 3e-3, "{case} {ground:?} {:?} {truth} {}", b.shape, least(&found));
        }
    }
}

#[test]
fn terrain_lifts_what_has_sunk_into_it() {
    let ground = Body::at(&Shape::height_field(3, [4.0; 2], [0.0; 9]).unwrap(), [0.3, 0.7, 0.1]);
    let found = patches(&ground, &Body::at(&Shape::sphere(0.2).unwrap(), Vec3::ZERO), 0.01);
    assert!(found.len() == 1 && found[0].normal == Vec3::Z && (least(&found) + 0.3).abs() < 1e-5, "{found:?}");
}
