use taut_formats::read_state_log;
use taut_scene::{Activity, Body, Geometry, Inertial, JointKind, Mat3, Pose, Recording, Scene, Vec3};

const HEADER: &str = "time,body,x,y,z,qw,qx,qy,qz,vx,vy,vz,wx,wy,wz\n";

fn read(text: &str) -> Result<Recording, String> {
    read_among([], text)
}

/// A 2 kg bob with an inertia of 3 kg·m², pinned to the world at the origin, and other bodies.
fn read_among(others: impl IntoIterator<Item = Body>, text: &str) -> Result<Recording, String> {
    let mut scene = Scene::default();
    let mut bob = Body::dynamic("=bob, one").with_collider(Geometry::Sphere { radius: 0.1 });
    bob.inertial = Some(Inertial { mass: 2.0, center: Vec3::ZERO, inertia: Mat3::diagonal([3.0; 3]) });
    let bob = scene.add_body(bob);
    scene.join("pin", JointKind::Ball, None, bob, Pose::IDENTITY);
    scene.bodies.extend(others);
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("other engine.csv");
    std::fs::write(&path, text).unwrap();
    read_state_log(&path, &scene).map_err(|error| error.to_string())
}

fn row(time: f64, height: &str) -> String {
    format!("{time},\"'=bob, one\",0,0,{height},1,0,0,0,4,0,0,0,0,2\n")
}

#[test]
fn a_log_gives_frames_with_their_energy_and_joint_gap() {
    let clean = format!("{HEADER}{}{}", row(0.0, "0"), row(0.5, "0.25"));
    let tabbed = clean.replace(',', "\t").replace("bob\t", "bob,");
    for text in [clean.clone(), tabbed, format!("\u{feff}{}\r\n", clean.replace('\n', "\r\n"))] {
        let recording = read(&text).unwrap();
        let [first, last] = recording.frames() else { panic!("{} frames", recording.frames().len()) };
        assert_eq!((first.energy, first.joint_error), (16.0 + 6.0, 0.0));
        assert_eq!((last.time, last.joint_error), (0.5, 0.25));
        assert!((last.energy - (22.0 + 2.0 * 9.81 * 0.25)).abs() < 1e-12);
    }
}

#[test]
fn what_needs_a_missing_row_is_unknown() {
    let others = [Body::dynamic("ball").with_collider(Geometry::Sphere { radius: 0.1 }), Body::fixed("wall")];
    let ball = |time| format!("{time},ball,0,0,0,1,0,0,0,0,0,0,0,0,0\n");
    let log = [HEADER.to_owned(), row(0.0, "0"), ball(0.0), row(1.0, "0.25"), ball(2.0)].concat();
    let recording = read_among(others, &log).unwrap();
    let [whole, no_ball, no_bob] = recording.frames() else { panic!("{} frames", recording.frames().len()) };
    let unknown =
        [whole, no_ball, no_bob].map(|frame| [0, 1, 2].map(|b| frame.bodies[b].activity == Activity::Unknown));
    assert_eq!(unknown, [[false; 3], [false, true, false], [true, false, false]]);
    assert_eq!((whole.energy, whole.joint_error, no_ball.joint_error), (22.0, 0.0, 0.25));
    assert!(no_ball.energy.is_nan() && no_bob.energy.is_nan() && no_bob.joint_error.is_nan());
}

#[test]
fn a_faulty_log_is_refused_at_its_line() {
    let cases = [
        (String::new(), ":1"),
        (HEADER.to_owned(), "no rows"),
        (HEADER.replace("qw", "w"), "`qw`"),
        (format!("{HEADER}{}", row(0.0, "high")), "high"),
        (format!("{HEADER}{}{}", row(1.0, "0"), row(0.5, "0")).replace('\n', "\r\n"), ":3"),
        (format!("{HEADER}{}", row(0.0, "0").replace("bob", "bib")), "no such body"),
        (format!("{HEADER}0,\"=bob, one\",0,0"), "not a number"),
    ];
    for (text, expected) in cases {
        let error = read(&text).unwrap_err();
        assert!(error.contains("other engine.csv") && error.contains(expected), "{error}");
    }
}
