//! The tolerance and the work budget: their keys, their flags and the warning.

use serde_json::Value;

use crate::support::{Folder, number};

/// A great weight that is thrown on a pile of light crates.
const CRUSH: &str = "
    ground = true
    duration = 1
    body = [{ name = 'weight', box = 1.5, mass = 1e6, position = [0.3, 0, 7], rpy = [0.2, 0.4, 0], velocity = [0, 0, -8] }]
    grid = [{ name = 'crate', box = 1, mass = 1, count = [3, 3, 5] }]";

#[test]
fn a_run_over_budget_warns_once_and_goes_on() {
    let output = Folder::with_scene(CRUSH).exits(0, "run scene.toml --tolerance 1e-6 --work-budget 1 --json");
    let result: Value = serde_json::from_slice(&output.stdout).unwrap();
    let over = &result["over_budget"];
    let name = over["first"]["body"].as_str().unwrap();
    assert!(result["bodies"][name].is_object() && number(&over["steps"]) > 1.0, "{over}");
    assert!(number(&over["worst"]["error"]) >= number(&over["first"]["error"]), "{over}");

    let warning = String::from_utf8(output.stderr).unwrap();
    let opening =
        format!("warning: at {} s the island of body `{name}` ran out", number(&over["first"]["time"]) as f32);
    assert!(warning.starts_with(&opening) && warning.contains("--work-budget"), "{warning}");
    assert_eq!(warning.lines().count(), 1);
}

#[test]
fn a_run_within_budget_is_silent() {
    let folder = Folder::with_scene("ground = true\nbody = [{ box = 1, position = [0, 0, 0.5] }]");
    let output = folder.exits(0, "run scene.toml --json");
    assert_eq!(serde_json::from_slice::<Value>(&output.stdout).unwrap().get("over_budget"), Some(&Value::Null));
    assert!(output.stderr.is_empty());
}

#[test]
fn the_keys_are_checked_and_written_again() {
    let scene =
        "settings = { tolerance = 0.25, work_budget = 1e3 }\n[[body]]\nbox = 1\ntolerance = 0.5\nwork_budget = 7";
    let folder = Folder::with_scene(scene);
    folder.exits(0, "convert scene.toml again.toml");
    for line in ["tolerance = 0.25", "work_budget = 1000", "tolerance = 0.5", "work_budget = 7"] {
        assert!(folder.read("again.toml").contains(line), "{line}");
    }
    let warnings = String::from_utf8(folder.exits(0, "convert scene.toml again.sdf").stderr).unwrap();
    assert!(warnings.contains("a tolerance or a work budget"), "{warnings}");
    for (good, bad, complaint) in [
        ("0.25", "0", "bad.toml:1: tolerance = 0"),
        ("1e3", "0", "bad.toml:1: work_budget = 0"),
        ("0.5", "-1", "bad.toml:4: tolerance = -1"),
        ("7", "1.5", "bad.toml:5: work_budget = 1.5"),
    ] {
        folder.write("bad.toml", &scene.replace(good, bad));
        assert!(folder.refusal("run bad.toml").contains(complaint), "{complaint}");
    }
}

#[test]
fn the_doctor_repeats_the_flags() {
    let folder = Folder::with_scene("ground = true\nduration = 1\nbody = [{ box = 1, position = [0, 0, 0.5] }]");
    let output = folder.exits(0, "doctor scene.toml --tolerance 0.02 --work-budget 300000");
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(text.contains("--tolerance 0.02 --work-budget 300000"), "{text}");
}
