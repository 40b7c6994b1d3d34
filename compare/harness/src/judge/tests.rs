use glam::{DQuat, DVec3};

use super::*;
use crate::catalog;
use crate::scene::{Body, Ray, Shape};

/// The figures of a run that ends at once, with the bodies as `change` leaves them.
fn figures(scene: &Scene, hits: &[Option<Hit>], change: impl FnOnce(&mut [State])) -> Vec<Option<f64>> {
    let judge = Judge::new(scene);
    let mut states: Vec<_> = judge.starting_states().into_iter().flatten().collect();
    change(&mut states);
    let states: Vec<_> = states.into_iter().map(Some).collect();
    let rounded = |figure: Figure| figure.value.map(|value| (value * 1e6).round() / 1e6);
    judge.finish(&states, hits).into_iter().map(rounded).collect()
}

fn with_checks(name: &str, metrics: &[Metric]) -> Scene {
    Scene { checks: metrics.iter().copied().map(Check::at_end).collect(), ..catalog::build(name).unwrap() }
}

#[test]
fn a_sunken_cube_overlaps_what_is_under_it() {
    let scene = with_checks("column:3", &[Metric::Drift, Metric::DeepestOverlap, Metric::MeanOverlap]);
    let found = figures(&scene, &[], |states| {
        states[1].pose.position.y -= 0.01;
        states[3].pose.position.y -= 0.03;
    });
    assert_eq!(found, [Some(3.0), Some(3.0), Some(2.0)]);
}

#[test]
fn a_rope_that_falls_whole_keeps_its_energy_and_opens_one_joint() {
    let found = figures(&catalog::build("rope:100").unwrap(), &[], |states| {
        for state in &mut states[1..] {
            state.pose.position.y -= 0.2;
            state.velocity.linear.y = -2.0;
        }
    });
    assert_eq!(found, [Some(2.0), Some(0.0), Some(100.0)]);
}

#[test]
fn a_knee_bent_backwards_is_beyond_its_limit() {
    let scene = with_checks("ragdolls", &[Metric::BeyondLimits]);
    let bend = |degrees: f64| {
        let knee = scene.joints.last().unwrap();
        figures(&scene, &[], |states| {
            let shin = &mut states[knee.bodies[1]].pose.rotation;
            *shin *= DQuat::from_axis_angle(knee.frames[1].rotation * DVec3::X, degrees.to_radians());
        })
    };
    assert_eq!([bend(30.0), bend(-5.0)], [[Some(0.0)], [Some(5.0)]]);
}

#[test]
fn one_non_finite_body_fails_every_figure() {
    let found = figures(&catalog::build("ten_bodies").unwrap(), &[], |states| states[4].pose.position.x = f64::NAN);
    assert_eq!(found, [None, None]);
}

#[test]
fn a_peak_is_remembered_and_a_sample_sees_only_every_tenth_step() {
    let checks = vec![Check::peak(Metric::Drift), Check::sampled(Metric::Drift), Check::at_end(Metric::Drift)];
    let scene = Scene { checks, ..catalog::build("column:1").unwrap() };
    let mut judge = Judge::new(&scene);
    let at_rest = judge.starting_states();
    for (step, lift) in [(9, 2.0), (10, 1.0)] {
        let mut states = at_rest.clone();
        states[1].as_mut().unwrap().pose.position.y += lift;
        judge.watch(step, &states);
    }
    let values: Vec<_> = judge.finish(&at_rest, &[]).into_iter().map(|figure| figure.value).collect();
    assert_eq!(values, [Some(200.0), Some(100.0), Some(0.0)]);
}

#[test]
fn only_the_closest_hit_with_its_normal_is_right() {
    let mut scene = Scene { checks: vec![Check::at_end(Metric::WrongRays)], ..Scene::default() };
    let sphere = scene.shape(Shape::Sphere { radius: 1.0 });
    scene.bodies = [3.0, 6.0].map(|x| Body::fixed(sphere, x * DVec3::X)).to_vec();
    scene.rays = vec![Ray { origin: DVec3::ZERO, direction: DVec3::X, length: 10.0 }];
    let hit = |distance, normal| Some(Hit { distance, normal });
    assert_eq!(figures(&scene, &[hit(2.0, -DVec3::X)], |_| ()), [Some(0.0)]);
    for wrong in [None, hit(1.9, -DVec3::X), hit(5.0, -DVec3::X), hit(2.0, DVec3::X), hit(2.0, DVec3::ZERO)] {
        assert_eq!(figures(&scene, &[wrong], |_| ()), [Some(1.0)], "{wrong:?}");
    }
}

#[test]
fn a_slab_among_the_crates_fails_the_scene_and_one_that_sags_does_not() {
    let scene = catalog::build("loaded_pile").unwrap();
    let fails = |sag: f64| {
        let judge = Judge::new(&scene);
        let mut states = judge.starting_states();
        states.last_mut().unwrap().as_mut().unwrap().pose.position.y -= sag;
        judge.finish(&states, &[]).iter().any(|figure| figure.failed)
    };
    assert_eq!([fails(0.1), fails(0.3)], [false, true]);
}

#[test]
fn an_arm_inside_its_chassis_is_no_overlap_and_only_wheels_count_as_driven() {
    let scene = with_checks("cars", &[Metric::DeepestOverlap, Metric::Driven]);
    let one_car_of_100 = |states: &mut [State]| states[1..10].iter_mut().for_each(|part| part.pose.position.y += 50.0);
    assert_eq!(figures(&scene, &[], one_car_of_100), [Some(0.0), Some(0.5)]);
    assert_eq!(figures(&scene, &[], |states| states[1].pose.position.y += 50.0), [Some(0.0), Some(0.0)]);
}
