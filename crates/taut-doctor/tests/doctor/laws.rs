//! Limits, locked axes and conservation. The iterative solver breaks each of them in a scene where `auto` does not.

use taut_doctor::{Cause, Doctor, Limits, SymptomKind};
use taut_scene::{Scene, Solver};

use crate::support::{examine, examine_by, saved};

fn scene(text: &str) -> Scene {
    taut_formats::from_toml(text, "", &taut_formats::LoadOptions::default()).unwrap().scene
}

/// Returns the worst that the symptom got.
#[track_caller]
fn breaks_only_when_iterative(text: &str, kind: SymptomKind) -> f64 {
    let mut scene = scene(text);
    let sound = examine(&scene);
    assert!(sound.healthy, "{sound}");
    scene.settings.solver = Some(Solver::Iterative);
    // The other symptoms would come first.
    let mut limits = Limits::default();
    limits.stretch = f64::INFINITY;
    limits.energy = f64::INFINITY;
    let doctor = Doctor::new().with_threads(1).with_limits(limits);
    let sick = examine_by(&doctor, &scene);
    let symptom = sick.symptoms.iter().find(|symptom| symptom.kind == kind).unwrap_or_else(|| panic!("{sick}"));
    assert!(!sick.healthy && !sick.to_string().contains("collision-rate"), "{sick}");
    assert!(examine_by(&doctor, &saved(sick.cure.as_ref().unwrap())).healthy, "{sick}");
    symptom.worst
}

/// A level arm of three light links and a heavy one, on like hinges.
fn loaded_arm(hinge: &str) -> String {
    let link = |k: usize| {
        let x = 0.3 * k as f64;
        let mass = if k == 3 { 30.0 } else { 0.1 };
        let parent = if k == 0 { "world".into() } else { format!("link_{}", k - 1) };
        format!(
            r#"[[body]]
            name = "link_{k}"
            box = [0.3, 0.1, 0.1]
            position = [{}, 0, 2]
            mass = {mass}
            [[joint]]
            type = "hinge"
            parent = "{parent}"
            child = "link_{k}"
            anchor = [{x}, 0, 2]
            {hinge}
            "#,
            x + 0.15
        )
    };
    format!("duration = 1\n{}", (0..4).map(link).collect::<String>())
}

#[test]
fn hinge_that_is_forced_past_its_limit_is_a_symptom() {
    let worst = breaks_only_when_iterative(&loaded_arm("axis = [0, 1, 0]\nlimits = [-0.2, 0.2]"), SymptomKind::Limit);
    assert!(worst > 3_f64.to_radians());
}

#[test]
fn hinge_that_bends_about_a_locked_axis_is_a_symptom() {
    assert!(breaks_only_when_iterative(&loaded_arm("axis = [0, 0, 1]"), SymptomKind::Bend) > 3_f64.to_radians());
}

const TUMBLING_RODS: &str = r#"
duration = 3
gravity = [0, 0, 0]
[[body]]
name = "left"
box = [1, 0.1, 0.1]
position = [-0.5, 0, 0]
velocity = [0, -15, 0]
angular_velocity = [0, 0, 30]
[[body]]
name = "right"
box = [1, 0.1, 0.1]
position = [0.5, 0, 0]
velocity = [0, 15, 0]
angular_velocity = [0, 0, 30]
[[joint]]
type = "hinge"
parent = "left"
child = "right"
anchor = [0, 0, 0]
axis = [0, 0, 1]
"#;

#[test]
fn rods_that_tumble_ever_slower_lose_energy_and_momentum() {
    assert!(breaks_only_when_iterative(TUMBLING_RODS, SymptomKind::EnergyLoss) > 0.2);
    assert!(breaks_only_when_iterative(TUMBLING_RODS, SymptomKind::Momentum) > 0.05);
}

#[test]
fn pendulum_with_a_damper_may_lose_its_energy() {
    let diagnosis = examine(&scene(&loaded_arm("axis = [0, 1, 0]\ndamping = 20")));
    assert!(diagnosis.healthy && diagnosis.figures.energy_loss == 0.0, "{diagnosis}");
}

#[test]
fn egg_that_keeps_its_island_awake_by_turning_faintly_is_restless() {
    let egg = |keys: &str| {
        scene(&format!(
            "duration = 6\nground = true\n[[body]]\nname = \"egg\"\nellipsoid = [0.3, 0.2, 0.1]\nposition = [0, 0, 0.1]\n{keys}"
        ))
    };
    assert!(examine(&egg("")).healthy);
    let diagnosis = examine(&egg("angular_velocity = [0, 0, 0.01]"));
    assert_eq!(diagnosis.symptoms.first().map(|symptom| symptom.kind), Some(SymptomKind::Restless), "{diagnosis}");
}

#[test]
fn motor_with_no_cap_that_rams_the_floor_has_stalled_and_a_cap_cures_it() {
    let press = |keys: &str| {
        scene(&format!(
            "duration = 1\nground = true\n[[body]]\nname = \"press\"\nbox = 0.5\nposition = [0, 0, 0.3]\n\
             [[joint]]\nname = \"ram\"\ntype = \"slider\"\nchild = \"press\"\naxis = [0, 0, 1]\ntarget_velocity = -0.4\n{keys}"
        ))
    };
    assert!(examine(&press("max_force = 2000")).healthy);
    assert!(examine(&press("limits = [-0.03, 1]")).healthy);
    let diagnosis = examine(&press(""));
    assert!(diagnosis.symptoms.iter().any(|symptom| symptom.kind == SymptomKind::Stall), "{diagnosis}");
    assert!(diagnosis.findings[0].cause == Cause::FightingConstraints && diagnosis.cure.is_some(), "{diagnosis}");
}
