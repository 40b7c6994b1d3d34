//! Pairs that move far in a step.

use super::oracle::{KINDS, Solid, widest};
use super::*;
use crate::collision::narrow::{Motion, sweep_ball};
use crate::collision::shape::Frame;

fn pose_at(body: &Body, time: Real) -> Pose {
    let turn = Quat::from_rotation_vector((body.angular * time).to_f64()).to_real();
    Pose::new(body.pose.position + body.linear * time, turn * body.pose.rotation)
}

#[test]
fn a_fast_pair_is_stopped_when_the_oracle_says_it_hits_and_only_then() {
    const SAMPLES: usize = 40;
    let mut dice = Dice(2);
    let mut faults = Vec::new();
    let mut hits = 0;
    for case in 0..3 * KINDS * KINDS {
        let scale = [1e-3, 1.0, 1e3][case / (KINDS * KINDS)];
        let [first, second] = [case % KINDS, case / KINDS % KINDS].map(|kind| Solid::random(kind, scale, &mut dice));
        let start = dice.direction() * (4.5 * scale);
        let mut a = Body::at(&first.shape, Vec3::ZERO).turned(dice.rotation()).moving(dice.vector(-0.5, 0.5) * scale);
        let mut b = Body::at(&second.shape, start).turned(dice.rotation());
        b.linear = (dice.vector(-1.2, 1.2) * scale - start) * 1.5;
        let spins = case % 2 == 1;
        if spins {
            a.angular = dice.vector(-1.0, 1.0);
            b.angular = dice.vector(-2.0, 2.0);
        }
        let gap_at = |time: Real| {
            let p = pose_at(&a, time);
            let q = pose_at(&b, time);
            widest(q.position - p.position, |n| -second.reach(q, -n) - first.reach(p, n)) as Real / scale
        };
        let nearest = (0..=SAMPLES).map(|k| gap_at(k as Real / SAMPLES as Real)).fold(Real::MAX, Real::min);
        let found = patches(&a, &b, 16.0 * scale);
        let overlap = -predicted(&found, &a, &b) / scale;
        if (nearest < -0.03 && overlap <= 0.0) || (nearest > 0.12 && overlap > 0.0) {
            faults.push(format!("{case}: nearest {nearest}, overlap {overlap}, {:?} {:?}", a.shape, b.shape));
        } else if nearest < -0.03 && !spins {
            let time = least(&found) / (a.linear - b.linear).dot(found[0].normal);
            hits += 1;
            if gap_at(time).abs() > 0.02 {
                faults.push(format!("{case}: gap {} at the time of impact, {:?} {:?}", gap_at(time), a.shape, b.shape));
            }
        }
    }
    assert!(faults.is_empty() && hits > 30, "{hits} hits, {} faults:\n{}", faults.len(), faults.join("\n"));
}

#[test]
fn a_turning_piece_never_rises_faster_than_its_bound() {
    let mut dice = Dice(3);
    for case in 0..100 * KINDS {
        let solid = Solid::random(case % KINDS, 1.0, &mut dice);
        let piece = solid.shape.convex(Frame::new(Pose::new(dice.vector(-0.5, 0.5), dice.rotation()))).unwrap();
        let turn = dice.direction() * (dice.between(0.01, 2.0) * dice.between(0.01, 2.0));
        let motion = Motion { pivot: Vec3::ZERO, travel: Vec3::ZERO, turn, arc: 0.0, radius: 0.0 };
        let normal = dice.direction();
        let start = dice.between(0.0, 0.9);
        let end = motion.turned(&piece, 1.0);
        let bound = motion.mean_rise(&motion.turned(&piece, start), &end, normal, 1.0 - start);
        let height = |time: Real| motion.turned(&piece, time).support(normal).dot(normal);
        for later in (1..=10).map(|k| (1.0 - start) * k as Real / 10.0) {
            assert!(height(start + later) - height(start) <= bound * later + 1e-5, "{case}: {:?}", solid.shape);
        }
    }
}

#[test]
fn bars_that_turn_together_get_no_patch_across_their_gap() {
    let bar = Shape::cuboid([2.0, 0.2, 0.2]).unwrap();
    let of_parts = Shape::compound([(Pose::new(Vec3::ZERO, Quat::IDENTITY), bar.clone())]).unwrap();
    for shape in [bar, of_parts, box_mesh(Vec3::new(1.0, 0.1, 0.1))] {
        for (turn, gap) in [(0.3, 0.12), (1.0, 0.12), (2.0, 0.12), (1.0, 0.01)] {
            let [a, b] = [-1.0, 1.0].map(|side| {
                let place = Vec3::Y * (side * (0.1 + 0.5 * gap));
                Body { angular: Vec3::Z * turn, ..Body::at(&shape, place).moving(Vec3::Z.cross(place) * turn) }
            });
            let margin = (b.linear - a.linear).length() + 2.0 * turn * shape.extent().swing + 0.003;
            assert_eq!(patches(&a, &b, margin), [], "{shape:?} {turn} {gap}");
        }
    }
}

#[test]
fn pieces_that_turn_nearly_together_are_still_stopped_when_they_hit() {
    let mut dice = Dice(13);
    let mut hits = 0;
    for case in 0..2 * KINDS * KINDS {
        let [first, second] = [case % KINDS, case / KINDS % KINDS].map(|kind| Solid::random(kind, 1.0, &mut dice));
        let start = dice.direction() * 2.5;
        let a = Body { angular: dice.vector(-0.7, 0.7), ..Body::at(&first.shape, Vec3::ZERO).turned(dice.rotation()) };
        let mut b = Body::at(&second.shape, start).turned(dice.rotation());
        b.linear = a.angular.cross(start) * 0.5 - start * dice.between(0.3, 1.0);
        b.angular = a.angular + dice.vector(-0.1, 0.1);
        let gap_at = |time: Real| {
            let p = pose_at(&a, time);
            let q = pose_at(&b, time);
            widest(q.position - p.position, |n| -second.reach(q, -n) - first.reach(p, n))
        };
        if gap_at(0.0) > 0.0 && gap_at(1.0) < -0.1 {
            hits += 1;
            assert!(predicted(&patches(&a, &b, 8.0), &a, &b) < 0.0, "{case}: {:?} {:?}", a.shape, b.shape);
        }
    }
    assert!(hits > 20, "{hits}");
}

#[test]
fn a_slow_box_clears_a_ledge_by_a_hair() {
    let ledge = Body::at(&cube(1.0), [0.75, 0.0, -0.755]);
    for distance in [0.001, 0.004, 0.01, 0.02] {
        let slider = Body::at(&cube(0.5), [-distance, 0.0, 0.0]).moving([0.03, 0.0, 0.0]);
        assert!(predicted(&patches(&ledge, &slider, 0.05), &ledge, &slider) > -1e-3, "{distance}");
    }
}

#[test]
fn a_bullet_meets_the_first_of_many_thin_walls() {
    let wall = Shape::cuboid([0.01, 2.0, 2.0]).unwrap();
    let walls = Shape::compound(
        (0..20).map(|k| (Pose::new([2.005 + 0.3 * k as Real, 0.0, 0.0], Quat::IDENTITY), wall.clone())),
    );
    let (vertices, triangles) = grid(16, 0.1, |_, _| 0.0);
    let sheet = Shape::mesh(vertices.iter().map(|v| [2.0, v.x, v.y]), triangles);
    for target in [walls.unwrap(), sheet.unwrap()] {
        let bullet = Body::at(&Shape::sphere(0.01).unwrap(), Vec3::ZERO).moving([8.0, 1.0, 0.5]);
        let found = patches(&Body::at(&target, Vec3::ZERO), &bullet, 8.1);
        assert_eq!(found.len(), 1, "{found:?}");
        assert!((found[0].normal + Vec3::X).length() < 1e-4 && (least(&found) - 1.99).abs() < 1e-4, "{found:?}");
        let time = sweep_ball(&target, Vec3::ZERO, bullet.linear, 0.01, &mut Scratch::default());
        assert!((time.unwrap() - 1.99 / 8.0).abs() < 1e-5);
    }
}

#[test]
fn a_box_that_skims_a_tile_meets_it_only_on_the_tile() {
    let mut dice = Dice(10);
    for _ in 0..5000 {
        let tile = Body::at(&cube(0.5), [1.0, 0.4, dice.between(-0.502, -0.499)]);
        let mut slider =
            Body::at(&cube(0.5), Vec3::ZERO).turned(Quat::from_axis_angle(dice.direction(), dice.between(0.0, 0.005)));
        slider.linear = Vec3::new(0.67, 0.0, dice.between(-0.004, 0.0));
        slider.angular = dice.vector(-0.006, 0.006);
        for patch in patches(&slider, &tile, 0.7) {
            for point in patch.points() {
                let on_tile = point.arm + patch.shift + patch.normal * point.separation;
                assert!(on_tile.abs().max_part() < 0.26, "{patch:?}");
            }
        }
    }
}
