use super::Random;
use crate::catalog;
use crate::judge::{Check, Judge, Metric};
use crate::scene::{Motion, Scene, Shape};

#[test]
fn the_generator_starts_as_its_formula_says() {
    assert_eq!(Random::new().signed(), f64::from(1_015_568_748 >> 8) / 8_388_608.0 - 1.0);
}

#[test]
fn scenes_have_their_stated_sizes() {
    let sizes = [
        ("pyramid", 1830, 0),
        ("many_pyramids", 10_780, 0),
        ("pile", 8000, 0),
        ("joint_grid", 9900, 19_701),
        ("chains", 3920, 3528),
        ("heaps", 3000, 0),
        ("mixed_pile", 4000, 0),
        ("crates", 1000, 0),
        ("loaded_pile", 1001, 0),
        ("loaded_pile_10k", 10_001, 0),
        ("building", 1096, 2571),
        ("cars", 900, 800),
        ("full_level", 4946, 1115),
        ("ragdolls", 4400, 4000),
        ("boxes_100k", 100_100, 0),
        ("awake_1k", 1000, 0),
        ("asleep_100k", 101_000, 0),
        ("rope:1e3", 21, 21),
        ("bridge", 21, 21),
        ("impact", 56, 0),
    ];
    for (name, bodies, joints) in sizes {
        let scene = catalog::build(name).unwrap();
        let dynamic = scene.bodies.iter().filter(|body| body.motion == Motion::Dynamic).count();
        assert_eq!((dynamic, scene.joints.len()), (bodies, joints), "{name}");
    }
    let raycast = catalog::build("raycast").unwrap();
    assert_eq!((raycast.bodies.len(), raycast.rays.len()), (10_000, 100_000));
}

#[test]
fn the_terrain_faces_up() {
    let Shape::Mesh { vertices, triangles } = &catalog::build("chains").unwrap().shapes[0] else { panic!("no mesh") };
    let corners = triangles.iter().map(|triangle| triangle.map(|index| vertices[index as usize]));
    assert_eq!(corners.filter(|&[a, b, c]| (b - a).cross(c - a).y > 0.0).count(), 32_768);
}

#[test]
fn scenes_start_with_closed_joints_and_no_overlap() {
    let others = ["pile", "chains", "struck_pile", "ragdolls", "large_hulls", "stirred_pile", "snap", "drop", "impact"];
    for name in catalog::LEVEL.iter().chain(&others) {
        let checks = [Metric::JointGap, Metric::DeepestOverlap, Metric::BeyondLimits].map(Check::at_end).to_vec();
        let scene = Scene { checks, ..catalog::build(name).unwrap() };
        let judge = Judge::new(&scene);
        let states = judge.starting_states();
        for figure in judge.finish(&states, &[]) {
            assert!(figure.value.unwrap() < 1e-4, "{name}: {figure:?}");
        }
    }
}

#[test]
fn props_span_their_stated_sizes() {
    let scene = catalog::build("heaps").unwrap();
    let diameters = scene.shapes.iter().filter_map(|shape| match shape {
        Shape::Sphere { radius } => Some((2e3 * radius).round() as u32),
        _ => None,
    });
    assert_eq!((diameters.clone().min(), diameters.max()), (Some(150), Some(1200)));
}

#[test]
fn every_piece_of_the_building_is_welded_to_the_foundation() {
    let scene = catalog::build("building").unwrap();
    let mut held: Vec<_> = scene.bodies.iter().map(|body| body.motion == Motion::Fixed).collect();
    while let Some(joint) = scene.joints.iter().find(|joint| held[joint.bodies[0]] != held[joint.bodies[1]]) {
        joint.bodies.into_iter().for_each(|body| held[body] = true);
    }
    assert_eq!(held.iter().filter(|&&held| !held).count(), 1, "only the ball is loose");
}

#[test]
fn only_the_full_level_may_sleep() {
    for &name in catalog::LEVEL {
        assert_eq!(catalog::build(name).unwrap().allows_sleep(), name == "full_level");
    }
}

#[test]
fn groups_expand_and_bad_names_are_refused() {
    assert_eq!(catalog::expand(&["pile", "speed"]).unwrap().len(), 5);
    for (group, _) in catalog::GROUPS {
        catalog::expand(&[group]).unwrap();
        assert!(catalog::names().all(|name| name != *group), "the group `{group}` hides a scene");
    }
    for (name, cure) in [("piles", "pile,"), ("pile:3", "`pile`"), ("rope:NaN", "rope:10000"), ("column:0", "from 1")] {
        let error = catalog::expand(&[name]).unwrap_err().to_string();
        assert!(error.contains(cure), "{error}");
    }
}
