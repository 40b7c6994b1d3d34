//! Solid meshes, against each other and about what is inside them.

use super::*;
use crate::collision::narrow::composite::Pair;
use crate::collision::narrow::nearest;
use crate::collision::narrow::solids::SolidPair;
use crate::collision::shape::Frame;
use crate::math::sin_cos;

/// A box as a solid mesh, each face of which is `cells` by `cells` squares. No vertex is shared.
fn cut_box(half: Vec3, cells: u32) -> Shape {
    let (points, triangles) = grid(cells, 2.0 / cells as Real, |_, _| 1.0);
    let mut corners = Vec::new();
    for (axis, sign) in (0..3).flat_map(|axis| [(axis, 1.0), (axis, -1.0)]) {
        corners.extend(triangles.iter().flatten().map(|&corner| {
            let point = points[corner as usize];
            let turned = [point.x * sign, point.y, sign];
            Vec3::from([0, 1, 2].map(|k| turned[(k + axis) % 3])).scaled(half)
        }));
    }
    let count = corners.len() as u32 / 3;
    Shape::mesh(corners, (0..count).map(|k| [3 * k, 3 * k + 1, 3 * k + 2])).unwrap()
}

/// A closed outline of radii and heights, turned about z.
fn lathe(outline: &[(f64, f64)], sides: u32) -> Shape {
    let count = outline.len() as u32;
    let vertices = (0..sides).flat_map(|side| {
        let (sin, cos) = sin_cos(std::f64::consts::TAU * side as f64 / sides as f64);
        outline.iter().map(move |&(radius, z)| Vec3::new(radius * cos, radius * sin, z).to_real())
    });
    let quads = (0..sides * count).flat_map(|k| {
        let at = |i: u32, j: u32| (k / count + i) % sides * count + (k + j) % count;
        [[at(0, 0), at(1, 0), at(1, 1)], [at(0, 0), at(1, 1), at(0, 1)]]
    });
    Shape::mesh(vertices, quads).unwrap()
}

/// Of radii 0.5 and 0.15, in 6 × `sides`² triangles.
fn torus(sides: u32) -> Shape {
    let circle = (0..sides).map(|k| sin_cos(std::f64::consts::TAU * k as f64 / sides as f64));
    lathe(&circle.map(|(sin, cos)| (0.5 + 0.15 * cos, 0.15 * sin)).collect::<Vec<_>>(), 3 * sides)
}

/// Two tori that hook through each other, with this gap.
fn links(sides: u32, gap: Real) -> [Body; 2] {
    let torus = torus(sides);
    let first = Body::at(&torus, [gap - 0.7, 0.0, 0.0]).turned(Quat::from_axis_angle(Vec3::Z, 0.3));
    [first, Body::at(&torus, Vec3::ZERO).turned(Quat::from_axis_angle(Vec3::X, 1.4))]
}

#[test]
fn box_meshes_overlap_by_as_much_as_boxes_do() {
    let mut dice = Dice(11);
    let mut faults = Vec::new();
    for case in 0..6000 {
        let scale = [1.0, 1e-3, 1e3][case % 3];
        let mut halves = [dice.vector(0.1, 0.5) * scale, dice.vector(0.1, 0.5) * scale];
        let yaw = Quat::from_axis_angle(Vec3::Z, dice.between(0.0, 3.0));
        let tilt = Quat::from_axis_angle(dice.direction(), dice.between(0.0, 0.002));
        let rotation = [dice.rotation(), yaw, tilt * yaw, tilt, Quat::IDENTITY][case % 5];
        let mut place = dice.direction() * (2.0 * scale);
        if case % 7 == 0 {
            // A stack of equal boxes, in which vertices lie on edges.
            halves[1] = halves[0];
            place = Vec3::new(place.x * 0.1 * (case % 2) as Real, 0.0, 2.0 * scale);
        }
        let boxes = halves.map(|half| Shape::cuboid(half * 2.0).unwrap());
        let between = |place: Vec3| {
            let [a, b] = [Pose::new(-place, Quat::IDENTITY), Pose::new(Vec3::ZERO, rotation)].map(Frame::new);
            nearest(&boxes[0].convex(a).unwrap(), &boxes[1].convex(b).unwrap(), Real::MAX, &mut Scratch::default())
        };
        for _ in 0..8 {
            place -= place.normalized() * between(place).unwrap().gap;
        }
        let touching = between(place).unwrap();
        place -= touching.normal * (touching.gap + [2e-4, 2e-3, 2e-2][case / 3 % 3] * scale);
        let truth = between(place).unwrap().gap / scale;

        let meshes = halves.map(|half| cut_box(half, [1, 1, 4][case / 9 % 3]));
        let a = Body::at(&meshes[0], -place);
        let found = patches(&a, &Body::at(&meshes[1], Vec3::ZERO).turned(rotation), 0.006 * scale);
        let gap = least(&found) / scale;
        if gap > 0.6 * truth + 1e-3 || gap < 1.5 * truth - 1e-3 {
            let seen: Vec<_> = found.iter().map(|patch| (patch.normal, patch.least() / scale)).collect();
            faults.push(format!("{case}: {truth} along {}, found {seen:?}", touching.normal));
        }
    }
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults[..faults.len().min(20)].join("\n"));
}

#[test]
fn a_fast_mesh_is_stopped_when_a_box_would_be_and_only_then() {
    let mut dice = Dice(12);
    let mut hits = 0;
    for case in 0..1000 {
        let halves = [dice.vector(0.02, 0.5), dice.vector(0.02, 0.5)];
        let rotations = [dice.rotation(), dice.rotation()];
        let start = dice.direction() * 3.0;
        let travel = (dice.vector(-0.7, 0.7) - start) * 1.5;
        let time_of_impact = |shapes: [Shape; 2]| {
            let a = Body::at(&shapes[0], -start).turned(rotations[0]);
            let b = Body::at(&shapes[1], Vec3::ZERO).turned(rotations[1]).moving(travel);
            let found = patches(&a, &b, travel.length() + 0.01);
            let closing = found.iter().filter(|patch| patch.normal.dot(travel) < 0.0);
            closing.map(|patch| -patch.least() / patch.normal.dot(travel)).fold(1.0, Real::min)
        };
        let truth = time_of_impact(halves.map(|half| Shape::cuboid(half * 2.0).unwrap()));
        let found = time_of_impact(halves.map(|half| cut_box(half, 1 + case % 2)));
        assert!((found - truth).abs() < 0.01, "{case}: {found}, not {truth}");
        hits += usize::from(truth < 1.0);
    }
    assert!((300..900).contains(&hits), "{hits}");
}

#[test]
fn the_triangles_tested_follow_the_contact_and_not_the_mesh() {
    let tested = |sides: u32| {
        let bodies = links(sides, 0.0);
        let extent = bodies[0].shape.extent();
        let [a, b] = bodies.each_ref().map(|body| body.as_moving(&extent));
        let pair = Pair::new(&a, &Frame::new(a.pose), &b, Search { dt: 1.0, margin: 0.007, sweep: true });
        let mut count = 0;
        SolidPair::new(&pair).unwrap().each_pair(|_| count += 1);
        count
    };
    let [coarse, fine] = [12, 120].map(tested);
    assert!(coarse > 0 && fine < 10 * coarse, "{coarse} and {fine} pairs, for a hundred times the triangles");
}

#[test]
fn an_overlap_much_deeper_than_the_triangles_are_wide_is_measured() {
    let [a, b] = links(60, -0.08);
    let found = patches(&a, &b, 0.007);
    assert!((least(&found) + 0.08).abs() < 2e-3 && found.iter().all(|patch| patch.normal.x < -0.9), "{found:?}");
}

#[test]
fn a_shaft_in_a_sleeve_is_held_on_every_side() {
    let tube =
        |inner: f64, outer: f64, sides| lathe(&[(inner, -0.5), (outer, -0.5), (outer, 0.5), (inner, 0.5)], sides);
    let sleeve = Body::at(&tube(1.002, 1.5, 100), [0.001, 0.0, 0.2]);
    let found = patches(&sleeve, &Body::at(&tube(0.5, 1.0, 99), Vec3::ZERO), 0.01);
    for side in [Vec3::X, Vec3::Y, -Vec3::X, -Vec3::Y] {
        assert!(found.iter().any(|patch| patch.normal.dot(side) > 0.95), "{side}: {found:?}");
    }
}

#[test]
fn whatever_is_inside_a_solid_mesh_is_pushed_the_shortest_way_out() {
    let block = cut_box(Vec3::new(2.0, 2.0, 1.0), 4);
    let in_compound = Shape::compound([(Pose::new(Vec3::ZERO, Quat::from_parts(0.0, Vec3::X)), block.clone())]);
    let ball = Shape::sphere(0.1).unwrap();
    let beads = Shape::compound([(Pose::new(Vec3::ZERO, Quat::IDENTITY), ball.clone())]).unwrap();
    for solid in [block, in_compound.unwrap()] {
        for shape in [ball.clone(), cube(0.2), beads.clone(), cut_box(Vec3::splat(0.1), 1)] {
            // Clear of the surface, and across it.
            for depth in [0.5, 0.05] {
                let found = patches(&Body::at(&solid, [0.3, 0.2, depth - 1.0]), &Body::at(&shape, Vec3::ZERO), 0.01);
                let is_upward = found.iter().all(|patch| patch.normal.z > 0.999);
                assert!(is_upward && (-depth - 0.21..-depth).contains(&least(&found)), "{solid:?} {shape:?} {found:?}");
            }
        }
    }
}

#[test]
fn a_hollow_is_not_inside_and_a_mesh_that_faces_in_is_a_room() {
    let ball = Body::at(&Shape::sphere(0.1).unwrap(), Vec3::ZERO);
    assert_eq!(patches(&Body::at(&torus(12), [0.1, 0.0, 0.0]), &ball, 0.01), []);
    let found = patches(&Body::at(&cut_box(Vec3::new(1.0, -1.0, 1.0), 1), [0.0, 0.2, 0.9]), &ball, 0.01);
    assert!(found.len() == 1 && found[0].normal == Vec3::Z && least(&found).abs() < 1e-5, "{found:?}");
}

#[test]
fn a_part_of_a_solid_that_is_wound_the_wrong_way_still_collides_from_outside() {
    let quads = [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
    let triangles = quads.into_iter().chain(quads.map(|quad| quad.map(|corner| corner + 8)));
    let far = corners(Vec3::splat(2.0)).into_iter().map(|corner| corner + Vec3::X * 9.0);
    let vertices = corners(Vec3::new(1.0, -1.0, 1.0)).into_iter().chain(far);
    let level = Shape::mesh(vertices, triangles.flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]])).unwrap();
    for shape in [Shape::sphere(0.1).unwrap(), cut_box(Vec3::splat(0.1), 1)] {
        let body = Body::at(&shape, Vec3::ZERO);
        assert_eq!(patches(&Body::at(&level, [0.3, 0.2, 1.5]), &body, 0.01), []);
        let found = patches(&Body::at(&level, [0.3, 0.2, -1.099]), &body, 0.01);
        assert!(found.len() == 1 && found[0].normal.z > 0.999 && (least(&found) + 1e-3).abs() < 1e-4, "{found:?}");
    }
}
