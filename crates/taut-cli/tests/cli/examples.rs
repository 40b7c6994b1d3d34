//! Each built-in example does what its first line says, at default settings.

use taut_scene::Vec3;

use crate::support::{Folder, assert_close, number, vector};

/// Runs an example awake, logging ten times a second.
fn run(name: &str) -> (Folder, serde_json::Value) {
    let folder = Folder::empty();
    let result = folder.json(&format!("run {name} --no-sleep --log log.csv --log-every 6"));
    (folder, result)
}

fn farthest(track: &[Vec3], from: Vec3) -> f64 {
    track.iter().map(|&position| (position - from).length()).fold(0.0, f64::max)
}

fn final_positions<'a>(result: &'a serde_json::Value, prefix: &'a str) -> impl Iterator<Item = Vec3> + 'a {
    let bodies = result["bodies"].as_object().unwrap().iter();
    bodies.filter(move |(name, _)| name.starts_with(prefix)).map(|(_, body)| vector(&body["position"]))
}

#[test]
fn every_listed_example_can_be_copied_and_runs_the_same() {
    let folder = Folder::empty();
    let list = String::from_utf8(folder.exits(0, "examples").stdout).unwrap();
    assert!(list.lines().count() >= 8);
    for name in list.lines().map(|line| line.split(' ').next().unwrap()) {
        folder.write("copy.toml", &String::from_utf8(folder.exits(0, &format!("examples {name}")).stdout).unwrap());
        let hash = |scene| folder.json(&format!("run {scene} --duration 0.05"))["state_hash"].clone();
        assert_eq!(hash(name), hash("copy.toml"));
    }
}

#[test]
fn wrecking_ball_knocks_down_the_wall_without_stretching_its_chain() {
    let (folder, result) = run("wrecking_ball");
    assert!(farthest(&folder.track("ball"), Vec3::new(0.0, 0.0, 8.3)) < 6.75 + 0.01 * 6.0);
    let still_high = final_positions(&result, "brick").filter(|brick| brick.z > 1.5).count();
    assert!(still_high < 10, "{still_high} of the 45 bricks above 1.5 m still stand");
}

#[test]
fn crate_carries_the_tank() {
    let (folder, _) = run("tank_on_crate");
    assert!(farthest(&folder.track("tank"), Vec3::new(0.0, 0.0, 1.4)) < 0.002);
    assert!(farthest(&folder.track("crate"), Vec3::new(0.0, 0.0, 0.5)) < 0.002);
}

#[test]
fn tall_tower_stands_still() {
    let top = run("tall_tower").0.track("slab_99");
    assert!(farthest(&top, top[0]) < 0.005, "the top moved {} m", farthest(&top, top[0]));
}

#[test]
fn bridge_carries_the_ball_to_its_middle() {
    let (folder, result) = run("bridge");
    // Pulled into a V, the 10.26 m of planks hang 1.15 m below the banks, and the ball's centre is 0.65 m above them.
    let track = folder.track("load");
    assert!(track.iter().all(|ball| ball.z > 2.95 - 1.15 + 0.65 - 0.03));
    assert!(track.iter().any(|ball| ball.x.abs() < 0.2));
    assert!(number(&result["joint_error"]) < 0.001);
}

#[test]
fn rope_wraps_the_post() {
    let (folder, _) = run("rope_on_post");
    let post = Vec3::new(0.4, 0.0, 3.4);
    let weight = folder.track("weight");
    assert!(farthest(&weight, Vec3::new(0.0, 0.0, 8.0)) < 7.3 + 0.01 * 7.0);
    let angles: Vec<f64> = weight.iter().map(|&at| (at.z - post.z).atan2(at.x - post.x)).collect();
    let turns = angles.windows(2).map(|pair| (pair[1] - pair[0]) / std::f64::consts::TAU).scan(0.0, |total, turn| {
        *total += turn - turn.round();
        Some(*total)
    });
    assert!(turns.fold(0.0, f64::max) > 2.0);
}

#[test]
fn cannonball_scatters_the_pyramid() {
    let (folder, result) = run("pyramid");
    let top = folder.track("box_19_0");
    assert!(farthest(&top[..5], top[0]) < 0.05, "it must stand until it is hit");
    assert!(top[top.len() - 1].z < top[0].z - 1.0);
    assert!(final_positions(&result, "box").all(|position| position.z > 0.24));
}

#[test]
fn shapes_settle_in_the_hollow() {
    let (_, result) = run("shapes");
    assert!(final_positions(&result, "").all(|at| at.z >= 0.0 && at.z < 3.0 && at.x.abs().max(at.y.abs()) < 5.0));
    assert!(result["bodies"].as_object().unwrap().values().all(|body| vector(&body["linear_velocity"]).length() < 0.5));
}

#[test]
fn piston_follows_the_crank() {
    let joints = &Folder::empty().json("run crank --duration 2.4")["joints"];
    let angle = number(&joints["motor"]["position"]);
    assert_close(angle, 2.4 * std::f64::consts::PI, 0.1);
    let reach = 0.5 * angle.cos() + (1.5 * 1.5 - (0.5 * angle.sin()).powi(2)).sqrt();
    assert_close(number(&joints["stroke"]["position"]), reach - 2.0, 0.002);
}

#[test]
fn gears_stay_in_step_to_within_their_play() {
    let joints = &Folder::empty().json("run gear_train --duration 1")["joints"];
    let angle = |name: &str| number(&joints[name]["position"]);
    assert!(angle("motor") > 1.5 * std::f64::consts::TAU, "it has had time to come up to speed");
    assert_close(angle("axle"), -angle("motor") * 18.0 / 24.0, 0.03);
    assert_close(angle("brake"), angle("motor"), 0.05);
}

#[test]
fn hooked_chain_holds_its_weight() {
    let weight = run("hooked_chain").0.track("weight");
    assert!(farthest(&weight, Vec3::new(0.0, 0.0, 1.3)) < 0.8 + 0.06);
    assert!(weight.iter().any(|at| at.x < -0.4), "it must swing through");
}

#[test]
fn cradle_passes_its_blow_through_balls_that_stay_still() {
    let folder = Folder::empty();
    folder.json("run newtons_cradle --duration 1 --log log.csv");
    let [first, middle, last] = ["ball_0", "ball_2", "ball_4"].map(|name| folder.track(name));
    let rise = |track: &[Vec3]| track.iter().fold(0.0, |most, at| f64::max(most, at.z - 0.2));
    assert_close(rise(&last) / rise(&first), 1.0, 0.02);
    assert!(farthest(&middle, middle[0]) < 0.002);
}

#[test]
fn top_does_not_fall() {
    let top = &run("top").1["bodies"]["top"];
    let spin = vector(&top["angular_velocity"]);
    assert!(spin.z > 0.9 * spin.length() && spin.length() > 180.0, "{spin:?}");
}

#[test]
fn car_keeps_its_speed_and_its_line_over_the_hills() {
    let track = run("car_on_hills").0.track("chassis");
    assert_close(track[80].x - track[40].x, 4.0 * 8.0, 1.5);
    assert!(track.iter().all(|at| at.y.abs() < 1.0));
}
