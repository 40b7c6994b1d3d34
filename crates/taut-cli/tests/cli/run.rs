//! The flags, logs and exit statuses of `taut run`.

use crate::support::{Folder, assert_close, cells, number, vector};

const DROP: &str = "ground = true\nbody = [{ name = 'ball', sphere = 0.5, position = [0, 0, 50], mass = 2 }]";

/// A level arm on a stand that is not fixed: shoulder at x = 0, elbow at x = 1, hand at x = 2.
const ARM: &str = "
    defaults.group = 'arm'
    body = [
      { name = 'stand', box = 0.2 },
      { name = 'upper', box = 0.2, position = [1, 0, 0] },
      { name = 'hand', box = 0.2, position = [2, 0, 0] },
    ]
    joint = [
      { name = 'arm::shoulder', type = 'hinge', parent = 'stand', child = 'upper', anchor = [0, 0, 0], axis = [0, 1, 0] },
      { name = 'arm::elbow', type = 'hinge', parent = 'upper', child = 'hand', anchor = [1, 0, 0], axis = [0, 1, 0], friction = 1e4 },
    ]";

#[test]
fn log_has_time_zero_every_nth_step_and_the_last() {
    let folder = Folder::with_scene(DROP);
    let result = folder.json("run scene.toml --dt 1/8 --duration 0.9 --log log.csv --log-every 3 --precision f64");
    assert!(folder.read("log.csv").starts_with("time,body,x,y,z,qw,qx,qy,qz,vx,vy,vz,wx,wy,wz\n"));
    let rows = folder.rows("log.csv");
    assert_eq!(rows.iter().map(|row| &row[0][..]).collect::<Vec<_>>(), ["0.0", "0.375", "0.75", "0.875"]);
    assert_eq!((&result["steps"], cells(&rows[3], 2)), (&7.into(), vector(&result["bodies"]["ball"]["position"])));
    assert_close(cells(&rows[3], 2).z, 50.0 - 9.81 * 0.875 * 0.875 / 2.0, 1e-12);
    assert!(["first", "mean", "p99"].iter().all(|key| number(&result["step_ms"][key]) > 0.0));
}

#[test]
fn flags_override_the_scene() {
    let folder = Folder::with_scene(&format!("dt = 0.1\nduration = 1\n{DROP}"));
    let steps = |flags| folder.json(&format!("run scene.toml {flags}"))["steps"].clone();
    assert_eq!([steps(""), steps("--dt 0.05"), steps("--duration 0")], [10, 20, 0]);
}

#[test]
fn hash_follows_the_state_and_not_the_threads() {
    let hash = |flags| Folder::empty().json(&format!("run pyramid {flags}"))["state_hash"].clone();
    assert_eq!(hash("--duration 1 --threads 1"), hash("--duration 1 --threads 3"));
    assert_ne!(hash("--duration 0.1"), hash("--duration 0.1 --solver iterative"));
}

#[test]
fn resting_body_sleeps_unless_told_not_to() {
    let folder = Folder::with_scene("ground = true\nbody = [{ box = 1, position = [0, 0, 0.5] }]");
    let asleep = |flags| folder.json(&format!("run scene.toml {flags}"))["bodies"]["body"]["asleep"].clone();
    assert_eq!([asleep(""), asleep("--no-sleep")], [true, false]);
}

#[test]
fn contacts_carry_the_weight_and_name_the_welded_link_that_touches() {
    let folder = Folder::with_scene(
        "ground = true
         body = [
           { name = 'top', box = 1, position = [0, 0, 1.5], mass = 3 },
           { name = 'foot', box = 1, position = [0, 0, 0.5], mass = 1 },
         ]
         joint = [{ type = 'weld', parent = 'top', child = 'foot' }]",
    );
    folder.exits(0, "run scene.toml --duration 1 --no-sleep --contacts contacts.csv");
    let mut lift = 0.0;
    for row in folder.rows("contacts.csv").iter().filter(|row| row[0] == "1.0") {
        assert!(row[1..3] == ["foot", "ground"] || row[1..3] == ["ground", "foot"], "{row:?}");
        assert_close(cells(row, 3).z, 0.0, 1e-3);
        lift += cells(row, 6).z * if row[1] == "foot" { 1.0 } else { -1.0 };
    }
    assert_close(lift, 4.0 * 9.81, 0.01);
}

#[test]
fn joint_is_placed_and_locked_and_a_fixed_base_is_still_logged() {
    let folder = Folder::with_scene(ARM);
    let result =
        folder.json("run scene.toml --duration 1 --fixed-base --joint shoulder=-90deg --lock shoulder --log log.csv");
    assert_close(number(&result["joints"]["arm::shoulder"]["position"]), -90_f64.to_radians(), 1e-12);
    assert_close(vector(&result["bodies"]["hand"]["position"]).z, 2.0, 1e-3);
    assert_eq!(folder.track("stand"), [taut_scene::Vec3::ZERO; 61]);
}

#[test]
fn ideal_joints_have_no_friction() {
    let folder = Folder::with_scene(ARM);
    let bend = |flags| {
        let result = folder.json(&format!("run scene.toml --duration 0.5 --fixed-base --lock shoulder {flags}"));
        number(&result["joints"]["arm::elbow"]["position"])
    };
    assert!(bend("").abs() < 0.01 && bend("--ideal") > 1.0);
}

#[test]
fn ground_catches_what_would_fall() {
    let result = Folder::with_scene(ARM).json("run scene.toml --duration 1 --ground");
    assert_close(vector(&result["bodies"]["hand"]["position"]).z, -0.001, 0.001);
}

#[test]
fn massless_link_is_warned_of_apart_from_the_json() {
    let output = Folder::with_scene("body = [{ name = 'ghost' }]").exits(0, "run scene.toml --duration 0.1 --json");
    assert!(String::from_utf8_lossy(&output.stderr).contains("warning: body `ghost` moves but has no mass"));
    assert!(serde_json::from_slice::<serde_json::Value>(&output.stdout).is_ok());
}

#[test]
fn bad_input_is_named_and_leaves_the_earlier_log() {
    let folder = Folder::with_scene(ARM);
    folder.write("log.csv", "earlier");
    folder.write("bad.toml", "[[body]]\nsphere = 1\nmass = -2");
    let cases = [
        ("bad.toml", "bad.toml:3: mass = -2"),
        ("absent.toml", "absent.toml: there is no such file"),
        ("log.csv", "not a scene format"),
        ("wrecking", "did you mean `wrecking_ball`?"),
        ("scene.toml --dt -1", "above zero"),
        ("scene.toml --duration nan", "finite number"),
        ("scene.toml --dt 1e-300", "a longer --dt"),
        ("scene.toml --substeps 0", "--substeps"),
        ("scene.toml --tolerance 0", "above zero"),
        ("scene.toml --work-budget 0", "--work-budget"),
        ("scene.toml --lock arm::elbo", "did you mean `arm::elbow`?"),
        ("scene.toml --joint elbow", "elbow=1.2"),
        ("scene.toml --contacts absent/contacts.csv", "the folder does not exist"),
        ("scene.toml --contacts scene.toml", "give a .csv file"),
        ("scene.toml --contacts log.csv", "the same file"),
    ];
    for (words, expected) in cases {
        let message = folder.refusal(&format!("run {words} --log log.csv"));
        assert!(message.contains(expected), "{words}: {message}");
        assert_eq!((folder.read("log.csv").as_str(), folder.file_count()), ("earlier", 3));
    }
}

#[test]
fn flags_that_would_do_nothing_say_so() {
    let folder = Folder::with_scene(DROP);
    assert!(String::from_utf8_lossy(&folder.exits(0, "run scene.toml --dt 60").stderr).contains("1/60"));
    assert!(folder.exits(0, "run scene.toml --duration 0").stderr.is_empty());
    assert!(folder.refusal("run scene.toml --contacts a.csv --log-every 2").contains("--log <"));
}

#[test]
fn diverged_body_is_named_and_the_rest_go_on() {
    let folder = Folder::with_scene(
        "body = [{ name = 'wild', sphere = 1, gravity_scale = 1e38 }, { sphere = 1, position = [9, 0, 0] }]",
    );
    let output = folder.exits(1, "run scene.toml --duration 1 --json");
    assert!(String::from_utf8_lossy(&output.stderr).contains("`wild`"));
    let result: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_close(vector(&result["bodies"]["body"]["position"]).z, -9.81 / 2.0, 1e-4);
}
