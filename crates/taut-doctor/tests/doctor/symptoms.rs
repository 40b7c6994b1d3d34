//! The measures, against closed forms and against runs with no doctor.

use std::f64::consts::TAU;

use taut_doctor::{Cause, Diagnosis, Doctor, Effect, Limits, Symptom, SymptomKind};
use taut_scene::{Body, BodyKind, Geometry, JointKind, Pose, Scene, Simulator, Softness, Solver, Vec3};

use crate::scenes::{Dice, FAULTS, ball, column, cube, floor, iterative, rope};
use crate::support::{cures, examine, examine_by, run, saved};

fn symptom(diagnosis: &Diagnosis, kind: SymptomKind) -> &Symptom {
    diagnosis.symptoms.iter().find(|symptom| symptom.kind == kind).unwrap_or_else(|| panic!("{diagnosis}"))
}

fn planted(name: &str) -> Scene {
    FAULTS.iter().find(|fault| fault.0 == name).unwrap().3(&mut Dice(1))
}

#[track_caller]
fn assert_near(found: f64, expected: f64, share: f64) {
    assert!((found / expected - 1.0).abs() < share, "{found} is not within {share} of {expected}");
}

/// A cube of 0.5 m that hangs from its top on a joint of 2 Hz.
fn bungee() -> Scene {
    let mut scene = floor();
    let body = scene.add_body(cube("jumper", 0.5, [0.0, 0.0, 3.0], 70.0));
    scene.join("cord", JointKind::Ball, None, body, Pose::at([0.0, 0.0, 3.25])).softness =
        Some(Softness { frequency: 2.0, damping_ratio: 1.0 });
    scene
}

#[test]
fn stretch_of_a_soft_joint_is_its_sag_over_its_span() {
    let diagnosis = examine(&bungee());
    let stretch = symptom(&diagnosis, SymptomKind::Stretch);
    assert_near(stretch.worst, 9.81 / (TAU * 2.0).powi(2) / 0.5, 0.02);
    assert_eq!(stretch.subjects, ["cord", "jumper"]);
    // It has fallen 5 mm after 0.04 s.
    assert!((0.03..0.06).contains(&stretch.time) && (stretch.position - Vec3::Z * 3.24).length() < 0.01, "{stretch:?}");
    assert_eq!(diagnosis.findings[0].cause, Cause::TooSoft);
    assert!(diagnosis.experiments.iter().skip(1).all(|tried| tried.effect == Effect::None), "{diagnosis}");
}

#[test]
fn stretch_that_is_meant_passes_under_a_wider_limit() {
    let mut limits = Limits::default();
    limits.stretch = 0.13;
    assert!(examine_by(&Doctor::new().with_limits(limits), &bungee()).healthy);
}

#[test]
fn penetration_of_a_soft_ball_is_its_sag_over_its_width() {
    let mut scene = iterative(floor());
    let body = scene.add_body(ball("ball", 0.25, [0.0, 0.0, 0.25], 3.0));
    scene.bodies[body].colliders[0].material.softness = Some(Softness { frequency: 2.0, damping_ratio: 1.0 });
    assert_near(symptom(&examine(&scene), SymptomKind::Penetration).worst, 9.81 / (TAU * 2.0).powi(2) / 0.5, 0.03);
}

#[test]
fn energy_of_being_lifted_is_seen_beside_a_heavy_bystander() {
    let mut scene = floor();
    scene.add_body(cube("sunk", 1.0, [0.0, 0.0, 0.47], 1.0));
    scene.add_body(cube("bystander", 1.0, [5.0, 0.0, 3.0], 1e6));
    let diagnosis = examine(&scene);
    assert_near(symptom(&diagnosis, SymptomKind::Energy).worst, 0.03, 0.25);
    assert_eq!(
        (diagnosis.findings[0].cause, diagnosis.findings[0].subjects[0].as_str()),
        (Cause::InitialOverlap, "sunk")
    );
}

#[test]
fn every_cure_of_a_heavy_rope_holds_it_when_run_with_no_doctor() {
    let mut scene = iterative(floor());
    rope(&mut scene, JointKind::Ball, 10, 0.5, 0.5, 300.0);
    let peak_stretch = |cured: &Scene| {
        let mut peak: f64 = 0.0;
        run(cured, |simulation| {
            let anchor = |body: Option<usize>, frame: Pose| {
                (body.map_or(Pose::IDENTITY, |body| simulation.body_state(body).pose) * frame).position
            };
            let joints = cured.joints.iter().take(11);
            let gaps = joints.map(|joint| {
                let slack = if joint.kind == JointKind::Distance { joint.axes[0].upper } else { 0.0 };
                ((anchor(joint.parent, joint.parent_frame) - anchor(Some(joint.child), joint.child_frame)).length()
                    - slack)
                    .max(0.0)
            });
            peak = peak.max(gaps.sum::<f64>() / 5.5);
        });
        peak
    };
    let diagnosis = examine(&scene);
    assert_near(diagnosis.figures.stretch, peak_stretch(&scene), 1e-6);
    let kept = diagnosis.same_solver.as_ref().or(diagnosis.cure.as_ref()).unwrap();
    assert!(kept.tuning.solver == Solver::Iterative && kept.edits.is_empty(), "{diagnosis}");
    assert!(diagnosis.alternatives.iter().filter(|cure| !cure.edits.is_empty()).count() >= 2, "{diagnosis}");
    for cure in cures(&diagnosis) {
        assert!(peak_stretch(&saved(cure)) < 0.021, "{cure:?}");
    }
}

#[test]
fn shot_that_tunnelled_is_stopped_by_every_cure() {
    let scene = planted("unswept shot at a wall");
    let [shot, wall] = ["shot", "wall"].map(|name| scene.body_index(name).unwrap());
    let passes = |scene: &Scene| {
        let mut passed = false;
        run(scene, |simulation| {
            passed |= simulation.body_state(shot).pose.position.x > scene.bodies[wall].pose.position.x
        });
        passed
    };
    let diagnosis = examine(&scene);
    assert_eq!(symptom(&diagnosis, SymptomKind::Tunnelling).subjects, ["shot", "wall"]);
    assert!(passes(&scene) && diagnosis.cure.is_some() && !cures(&diagnosis).any(|cure| passes(&saved(cure))));
}

#[test]
fn shot_that_met_a_ghost_flies_straight_when_cured() {
    let scene = planted("near miss with a wide margin");
    let aim = scene.bodies[scene.body_index("shot").unwrap()].linear_velocity.normalized().unwrap();
    let swerve = |scene: &Scene| {
        let shot = scene.body_index("shot").unwrap();
        let mut most = 0.0_f64;
        run(scene, |simulation| most = most.max(simulation.body_state(shot).linear_velocity.cross(aim).z.abs()));
        most
    };
    let diagnosis = examine(&scene);
    assert_eq!(symptom(&diagnosis, SymptomKind::GhostHit).subjects, ["shot", "post"]);
    assert!(swerve(&scene) > 1.0 && swerve(&saved(diagnosis.cure.as_ref().unwrap())) < 1e-3);
}

#[test]
fn runaway_body_is_reported_as_diverged() {
    let mut scene = floor();
    let body = scene.add_body(ball("rocket", 0.5, [0.0, 0.0, 3.0], 1.0));
    scene.bodies[body].gravity_scale = -1e9;
    let diagnosis = examine(&scene);
    assert_eq!(symptom(&diagnosis, SymptomKind::Divergence).subjects, ["rocket"]);
    assert!(!diagnosis.healthy && diagnosis.cure.is_none());
}

#[test]
fn body_in_a_closing_vice_has_no_cure_and_the_scene_is_blamed() {
    let mut scene = floor();
    scene.add_body(cube("victim", 1.0, [0.0, 0.0, 0.5], 1.0));
    let jaw = scene.add_body(
        Body::new("jaw", BodyKind::Kinematic)
            .with_position([0.0, 0.0, 1.5])
            .with_collider(Geometry::cuboid([9.0, 9.0, 1.0])),
    );
    scene.bodies[jaw].linear_velocity = Vec3::Z * -0.15;
    let diagnosis = examine(&scene);
    assert_eq!(diagnosis.findings[0].cause, Cause::Unexplained, "{diagnosis}");
    assert!(diagnosis.cure.is_none() && diagnosis.findings[0].subjects.contains(&"victim".to_owned()));
}

#[test]
fn two_faults_are_both_found_and_one_cure_mends_both() {
    let mut scene = iterative(planted("unswept shot at a wall"));
    rope(&mut scene, JointKind::Ball, 8, 0.4, 0.0, 500.0);
    let diagnosis = examine(&scene);
    let causes: Vec<_> = diagnosis.findings.iter().map(|finding| finding.cause).collect();
    assert!(causes.contains(&Cause::CollisionRate) && causes.contains(&Cause::MassRatio), "{diagnosis}");
    assert!(examine(&saved(diagnosis.cure.as_ref().unwrap())).healthy);
}

#[test]
fn lavish_settings_are_pared_down() {
    let mut scene = floor();
    column(&mut scene, 3, 1.0);
    scene.dt = Some(1.0 / 240.0);
    scene.settings.substeps = Some(16);
    scene.settings.iterations = Some(4);
    let diagnosis = examine(&scene);
    let cheapest = diagnosis.cheapest.as_ref().unwrap();
    assert!(diagnosis.healthy && diagnosis.cure.is_none() && cheapest.cost < 0.25, "{diagnosis}");
    assert_eq!((cheapest.tuning.dt, cheapest.tuning.iterations), (1.0 / 60.0, 1));
}

#[test]
fn column_on_contacts_that_are_too_stiff_jitters_until_it_is_cured() {
    let mut scene = iterative(floor());
    column(&mut scene, 4, 0.5);
    scene.settings.substeps = Some(1);
    scene.settings.contact_softness = Some(Softness { frequency: 100.0, damping_ratio: 2.0 });
    let mut limits = Limits::default();
    limits.energy = f64::INFINITY;
    limits.jitter = 3e-4;
    let diagnosis = examine_by(&Doctor::new().with_limits(limits), &scene);
    assert!(symptom(&diagnosis, SymptomKind::Jitter).time < 2.0 && diagnosis.findings[0].cause == Cause::TooStiff);
    let last_speed = |scene: &Scene| {
        let mut speeds = Vec::new();
        run(scene, |simulation| speeds.push(simulation.body_state(4).linear_velocity.length()));
        speeds.into_iter().rev().take(30).fold(0.0, f64::max)
    };
    assert!(last_speed(&saved(diagnosis.cure.as_ref().unwrap())) < 0.1 * last_speed(&scene), "{diagnosis}");
}

#[test]
fn planks_that_shake_under_a_rolling_load_are_not_at_rest() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/bridge.toml");
    let scene = taut_formats::load(path, &Default::default()).unwrap().scene;
    assert_eq!(examine_by(&Doctor::new().with_duration(1.6), &scene).figures.jitter, 0.0);
}

#[test]
fn fast_blade_is_blamed_only_for_a_resting_ball_that_it_passes_through() {
    for (distance, passes) in [(0.8, true), (1.08, false)] {
        let mut scene = floor();
        let mut blade = Body::new("blade", BodyKind::Kinematic)
            .with_position([0.0, 0.0, 0.05])
            .with_collider(Geometry::cuboid([2.0, 0.02, 0.08]));
        let mut target = ball("ball", 0.05, [0.0, distance, 0.05], 1.0);
        blade.angular_velocity = Vec3::Z * 70.0;
        for body in [&mut blade, &mut target] {
            body.ccd = taut_scene::Ccd::Discrete;
            body.max_margin = Some(0.0);
        }
        scene.bodies.extend([blade, target]);
        let diagnosis = examine_by(&Doctor::new().with_duration(0.1), &scene);
        assert_eq!(
            diagnosis.symptoms.iter().any(|symptom| symptom.kind == SymptomKind::Tunnelling),
            passes,
            "{diagnosis}"
        );
    }
}
