//! `taut doctor`.

use serde_json::Value;

use crate::support::{Folder, number};

const HEAVY_ROPE: &str = r#"
version = 1
duration = 1.5
[[rope]]
name = "rope"
from = [0, 0, 5]
to = [2, 0, 3]
links = 6
radius = 0.05
mass = 1
tie_from = "world"
tie_to = "load"
[[body]]
name = "load"
sphere = 0.3
position = [2.3, 0, 2.7]
mass = 500
"#;

#[test]
fn sick_scene_exits_with_1_and_its_flags_and_its_file_are_cures() {
    let folder = Folder::with_scene(HEAVY_ROPE);
    let output = folder.exits(1, "doctor scene.toml --solver iterative --json --write cured.toml --report page.html");
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!((&report["healthy"], &report["findings"][0]["cause"]), (&false.into(), &"mass-ratio".into()));
    assert_eq!(folder.read("scene.toml"), HEAVY_ROPE);
    assert!(folder.read("page.html").contains("mass-ratio"));
    assert_eq!(folder.file_count(), 3);

    let flags: Vec<&str> =
        report["cure"]["flags"].as_array().unwrap().iter().map(|flag| flag.as_str().unwrap()).collect();
    let by_flags = folder.json(&format!("run scene.toml {}", flags.join(" ")));
    assert_eq!(by_flags["state_hash"], folder.json("run cured.toml")["state_hash"]);
    assert!(number(&by_flags["joint_error"]) < 0.005);
    assert_eq!(folder.json("doctor cured.toml")["figures"], report["cure"]["after"]);
}

#[test]
fn limits_are_flags_in_percent() {
    let folder = Folder::with_scene(HEAVY_ROPE);
    let stretch = 100.0 * number(&folder.json("doctor scene.toml --precision f64")["figures"]["stretch"]);
    folder.exits(0, &format!("doctor scene.toml --precision f64 --max-stretch {}%", 1.1 * stretch));
    let output = folder.exits(1, &format!("doctor scene.toml --precision f64 --max-stretch {}", 0.9 * stretch));
    assert!(String::from_utf8(output.stdout).unwrap().starts_with("Unhealthy over 1.5 s"));
    let lenient = "doctor scene.toml --solver iterative --max-stretch off --max-energy off --max-jitter off";
    assert!(String::from_utf8(folder.exits(1, lenient).stdout).unwrap().contains("energy-loss: over 20 %"));
    folder.exits(0, &format!("{lenient} --max-energy-loss off"));
}

#[test]
fn original_is_never_overwritten_and_bad_flags_write_nothing() {
    let folder = Folder::with_scene(HEAVY_ROPE);
    for (flags, words) in [
        ("--write ./scene.toml", "overwrite the input"),
        ("--write cured.urdf", "ends in .toml"),
        ("--report scene.toml", "ends in .html"),
        ("--report page.html --max-energy -1", "percentage above zero"),
        ("--report page.html --duration 1e30", "the duration is 1e30"),
    ] {
        assert!(folder.refusal(&format!("doctor scene.toml {flags}")).contains(words), "{flags}");
    }
    assert_eq!((folder.read("scene.toml").as_str(), folder.file_count()), (HEAVY_ROPE, 1));
}
