use std::time::Duration;

use taut_scene::{Contact, Frame, Recording, Vec3};

use crate::toy::{Toy, falling_ball, record};

fn gaps(recording: &Recording) -> Vec<f64> {
    recording.frames().windows(2).map(|pair| pair[1].time - pair[0].time).collect()
}

#[test]
fn a_short_run_keeps_every_step() {
    assert_eq!(record(&falling_ball(), 500, 0.001).frames().len(), 501);
}

#[test]
fn a_long_run_at_sixty_hertz_keeps_every_step() {
    assert_eq!(record(&falling_ball(), 5000, 1.0 / 60.0).frames().len(), 5001);
}

#[test]
fn fine_steps_are_thinned_evenly_to_a_smooth_rate_and_the_end_is_kept() {
    let recording = record(&falling_ball(), 30_001, 0.001);
    let gaps = gaps(&recording);
    assert!(gaps[..gaps.len() - 1].iter().all(|gap| (gap - 0.016).abs() < 1e-9), "{gaps:?}");
    assert!((recording.frames().last().unwrap().time - 30.001).abs() < 1e-9);
}

#[test]
fn memory_stays_bounded_and_the_slowest_step_is_not_lost() {
    let scene = falling_ball();
    let toy = Toy::new(&scene);
    let mut recording = Recording::start(&scene, &toy);
    recording.memory_limit = 20_000;
    for step in 1..=10_000 {
        recording.observe(&toy, f64::from(step), Duration::from_millis(if step == 7 { 99 } else { 1 }));
    }
    assert!((10..60).contains(&recording.frames().len()), "{}", recording.frames().len());
    assert_eq!(recording.frames()[1].step_time, Duration::from_millis(99));
}

#[test]
fn contacts_come_strongest_first_and_push_the_body_that_can_move() {
    let scene = falling_ball();
    let mut toy = Toy::new(&scene);
    let on_floor = |force, depth| {
        let mut contact = Contact::new([0, 1], Vec3::ZERO, Vec3::ZERO);
        contact.force = Vec3::Z * force;
        contact.depth = depth;
        contact
    };
    toy.contacts = vec![on_floor(-1.0, 0.0), on_floor(-5.0, 0.0), on_floor(0.0, -0.01)];
    let forces: Vec<f32> = Frame::capture(&scene, &toy, 0.0).contacts.iter().map(|mark| mark.force[2]).collect();
    assert_eq!(forces, [5.0, 1.0]);
}
