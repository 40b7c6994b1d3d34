//! The options of an examination, and the forms of its result.

use std::ops::ControlFlow;
use std::time::Duration;

use taut_doctor::{Doctor, Limits, Patient, Precision};
use taut_scene::{JointKind, Scene};

use crate::scenes::{floor, iterative, rope};
use crate::support::{examine, examine_by};

fn heavy_rope() -> Scene {
    let mut scene = iterative(floor());
    scene.duration = Some(1.5);
    rope(&mut scene, JointKind::Ball, 6, 0.5, 0.8, 100.0);
    scene
}

#[test]
fn diagnosis_is_the_same_on_any_number_of_threads() {
    let [one, three] = [1, 3].map(|threads| examine_by(&Doctor::new().with_threads(threads), &heavy_rope()).json());
    assert_eq!(one, three);
}

#[test]
fn examination_that_runs_out_of_time_claims_nothing() {
    let diagnosis = examine_by(&Doctor::new().with_time_limit(Duration::ZERO), &heavy_rope());
    assert!(!diagnosis.complete && !diagnosis.healthy && diagnosis.cure.is_none() && diagnosis.watched == 0.0);
    assert!(diagnosis.to_string().starts_with("Undecided") && diagnosis.notes[0].contains("time ran out"));
}

#[test]
fn progress_comes_on_the_callers_thread_and_can_stop_the_examination() {
    let patient = Patient::scene(&heavy_rope(), Precision::F32).unwrap();
    let caller = std::thread::current().id();
    let mut shares = Vec::new();
    let diagnosis = Doctor::new().with_duration(1e6).examine_with(&patient, |progress| {
        assert_eq!(std::thread::current().id(), caller);
        shares.push(progress.share);
        if shares.len() < 3 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    assert!(!diagnosis.unwrap().complete && shares.is_sorted() && shares[2] < 1.0);
}

#[test]
fn bad_options_are_refused_by_name() {
    let patient = Patient::scene(&heavy_rope(), Precision::F32).unwrap();
    let mut limits = Limits::default();
    limits.energy = f64::NAN;
    for (doctor, words) in [
        (Doctor::new().with_duration(0.0), "the duration is 0.0"),
        (Doctor::new().with_duration(f64::INFINITY), "the duration is inf"),
        (Doctor::new().with_limits(limits), "the limit on energy is NaN"),
    ] {
        assert!(doctor.examine(&patient).unwrap_err().to_string().contains(words));
    }
    assert!(Patient::world(&taut::World::new(), -1.0).unwrap_err().to_string().contains("time step"));
    assert!(patient.with_names(|_| Some("twin".to_owned())).unwrap_err().to_string().contains("repeated"));
}

#[test]
fn empty_scene_is_healthy() {
    let diagnosis = examine(&Scene::default());
    assert!(diagnosis.healthy && diagnosis.findings.is_empty() && (diagnosis.watched - 10.0).abs() < 1e-9);
}

#[test]
fn names_stay_text_in_every_report() {
    let mut scene = heavy_rope();
    let name = "</script><b>\"load\u{1b}[2J";
    let load = scene.body_index("load").unwrap();
    scene.bodies[load].name = name.to_owned();
    let diagnosis = examine(&scene);
    let json: serde_json::Value = serde_json::from_str(&diagnosis.json()).unwrap();
    assert_eq!(json["findings"][0]["subjects"][0], name);
    assert!(!diagnosis.to_string().contains('\u{1b}'));
    let page = diagnosis.html(name).unwrap();
    assert!(
        !page.contains("<b>")
            && page.contains("\"label\":\"After\"")
            && page.contains(&format!("\"highlighted\":[{load},"))
    );
}
