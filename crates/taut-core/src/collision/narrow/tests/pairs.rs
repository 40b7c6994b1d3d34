//! Convex pairs at one instant.

use super::oracle::{KINDS, Solid, widest};
use super::*;
use crate::precision::PI;

/// Checks a pair's distance, normal and points. Returns what is wrong.
fn check(solids: [&Solid; 2], a: &Body, b: &Body, scale: Real, cache: &mut u32) -> Result<(), String> {
    let gap_along = |n: Vec3<f64>| -solids[1].reach(b.pose, -n) - solids[0].reach(a.pose, n);
    let margin = 0.3 * scale;
    let (found, bound) = patches_cached(a, b, margin, cache);
    let require = |holds: bool, what: &str, value: f64| {
        if holds {
            Ok(())
        } else {
            Err(format!(
                "{what}: {} for {:?} and {:?}: {:?}",
                value / scale as f64,
                a.shape,
                b.shape,
                found.first().map(Patch::points)
            ))
        }
    };
    let Some(patch) = found.first() else {
        let truth = widest(b.pose.position - a.pose.position, gap_along);
        // Boxes that only brush past each other get no patch.
        return require(bound > 0.9 * margin || truth > -0.005 * scale as f64, "missed", truth);
    };
    let truth = widest(patch.normal, gap_along);
    // A speculative patch may lean on a face that is a little past the nearest points.
    let tolerance = 0.012 * scale as f64 + truth.abs() * if truth > 0.0 { 0.5 } else { 0.03 };
    require((patch.normal.length() - 1.0).abs() < 1e-4, "normal's length", 0.0)?;
    require(gap_along(patch.normal.to_f64()) > truth - 2.0 * tolerance, "normal", truth)?;
    if truth < -0.15 * scale as f64 {
        return require(
            (least(&found) as f64) < 0.3 * truth && least(&found) as f64 > truth - tolerance,
            "depth",
            truth,
        );
    }
    require((least(&found) as f64 - truth).abs() < tolerance, "distance", truth)?;
    for point in patch.points() {
        let on_a = a.pose.position + point.arm;
        let on_b = b.pose.position + point.arm + patch.shift + patch.normal * point.separation;
        let off = solids[0]
            .distance(a.pose, on_a, patch.normal)
            .abs()
            .max(solids[1].distance(b.pose, on_b, -patch.normal).abs());
        // A capsule's far end is offset along the shared normal, not its own.
        require(off < (0.02 * scale + point.separation - least(&found)) as f64, "point off the surface", off)?;
    }
    Ok(())
}

fn check_every_pair(rounds: usize, place: impl Fn(&mut Dice, &Solid, &Solid, Real) -> (Body, Body)) {
    let mut dice = Dice(1);
    let mut faults = Vec::new();
    for case in 0..rounds * KINDS * KINDS {
        let scale = [1e-3, 1.0, 1e3][case / (KINDS * KINDS) % 3];
        let [first, second] = [case % KINDS, case / KINDS % KINDS].map(|kind| Solid::random(kind, scale, &mut dice));
        let (a, mut b) = place(&mut dice, &first, &second, scale);
        let mut cache = 0;
        faults.extend(check([&first, &second], &a, &b, scale, &mut cache).err());
        if let Some(patch) = patches(&a, &b, scale).first() {
            b.pose.position -= patch.normal * (patch.least() + 0.002 * scale);
            faults.extend(check([&first, &second], &a, &b, scale, &mut cache).err());
        }
        b.pose.position += dice.direction() * (0.003 * scale);
        faults.extend(check([&first, &second], &a, &b, scale, &mut cache).err());
    }
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults[..faults.len().min(6)].join("\n\n"));
}

#[test]
fn every_pair_agrees_with_the_oracle_from_deep_overlap_to_apart() {
    check_every_pair(24, |dice, first, second, scale| {
        let b = Body::at(&second.shape, dice.direction() * (dice.between(0.0, 1.8) * scale)).turned(dice.rotation());
        (Body::at(&first.shape, Vec3::ZERO).turned(dice.rotation()), b)
    });
}

#[test]
fn every_pair_agrees_with_the_oracle_when_square_and_exactly_touching() {
    check_every_pair(18, |dice, first, second, scale| {
        let mut square = || {
            let axis = [Vec3::X, Vec3::Y, Vec3::Z][dice.between(0.0, 2.99) as usize];
            Pose::new(Vec3::ZERO, Quat::from_axis_angle(axis, dice.between(0.0, 4.0).floor() * 0.5 * PI))
        };
        let a = square();
        let b = square();
        let up = Vec3::Z.to_f64();
        let height =
            (first.reach(a, up) + second.reach(b, -up)) as Real * [1.0, 1.0, 0.0][dice.between(0.0, 2.99) as usize];
        let aside = dice.between(-0.5, 0.5).max(0.0) * scale;
        (
            Body::at(&first.shape, Vec3::ZERO).turned(a.rotation),
            Body::at(&second.shape, [aside, 0.0, height]).turned(b.rotation),
        )
    });
}

#[test]
fn cube_rests_exactly_on_a_vast_slab() {
    let slab = Body::at(&Shape::cuboid([200.0, 200.0, 2.0]).unwrap(), [-81.3, 77.7, -1.5]);
    for shape in [cube(1.0), Shape::hull(corners(Vec3::splat(0.5))).unwrap(), Shape::cylinder(0.5, 1.0).unwrap()] {
        let body = Body::at(&shape, Vec3::ZERO);
        for (found, up) in [(patches(&slab, &body, 0.02), Vec3::Z), (patches(&body, &slab, 0.02), -Vec3::Z)] {
            assert_eq!((found[0].normal, found[0].count), (up, 4), "{shape:?}");
            assert!(found[0].points().iter().all(|point| point.separation == 0.0), "{found:?}");
        }
    }
}

#[test]
fn flush_boxes_touch_at_four_corners_and_diagonal_ones_not_at_all() {
    let a = Body::at(&cube(1.0), Vec3::ZERO);
    let nudge = Quat::from_axis_angle([1.0, 2.0, 3.0], 1e-6);
    let found = patches(&a, &Body::at(&cube(1.0), Vec3::X).turned(nudge), 0.02);
    assert!((found[0].normal - Vec3::X).length() < 2e-6 && found[0].count == 4);
    assert!(found[0].points().iter().all(|point| (point.arm.abs() - Vec3::splat(0.5)).length() < 1e-5));
    for place in [[1.0, 1.0, 0.0], [1.0, 1.0, 1.0]] {
        assert!(patches(&a, &Body::at(&cube(1.0), place).turned(nudge), 0.02).is_empty());
    }
}

#[test]
fn round_shapes_lie_on_a_line_of_two_points() {
    let lying = Quat::from_axis_angle(Vec3::X, 0.5 * PI);
    let capsule = Shape::capsule(0.25, 1.0).unwrap();
    let floors = [
        Body::at(&cube(4.0), [0.3, 0.0, -2.25]),
        Body::at(&Shape::plane(), [0.0, 0.0, -0.25]),
        Body::at(&Shape::hull(corners(Vec3::splat(2.0))).unwrap(), [0.3, 0.0, -2.25]),
        Body::at(&capsule, [0.0, 0.0, -0.5]).turned(lying),
    ];
    for floor in &floors {
        for shape in [&capsule, &Shape::cylinder(0.25, 1.0).unwrap()] {
            let found = patches(floor, &Body::at(shape, Vec3::ZERO).turned(lying), 0.01);
            assert!((found[0].normal - Vec3::Z).length() < 1e-3, "{floor:?} {found:?}");
            let [first, second] = found[0].points() else { panic!("{floor:?} {found:?}") };
            assert!(((first.arm - second.arm).length() - 1.0).abs() < 1e-3 && least(&found).abs() < 1e-5);
        }
    }
}
