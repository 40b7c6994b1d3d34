use serde_json::Value;
use taut_scene::{Frame, Pose, Quat, Recording, Scene, Strands, Vec3};

use crate::toy::{falling_ball, record};

struct Glb {
    json: Value,
    buffer: Vec<u8>,
}

impl Glb {
    fn of(recording: &Recording) -> Self {
        let file = taut_view::gltf(recording).unwrap().content;
        let word = |at: usize| u32::from_le_bytes(file[at..at + 4].try_into().unwrap()) as usize;
        assert_eq!((&file[..4], word(8)), (&b"glTF"[..], file.len()));
        Self { json: serde_json::from_slice(&file[20..20 + word(12)]).unwrap(), buffer: file[28 + word(12)..].to_vec() }
    }

    fn item(&self, list: &str, index: &Value) -> &Value {
        &self.json[list][index.as_u64().unwrap() as usize]
    }

    fn floats(&self, accessor: &Value) -> Vec<f64> {
        let view = self.item("bufferViews", &self.item("accessors", accessor)["bufferView"]);
        let [start, length] = ["byteOffset", "byteLength"].map(|key| view[key].as_u64().unwrap() as usize);
        self.buffer[start..start + length].chunks(4).map(|b| f32::from_le_bytes(b.try_into().unwrap()).into()).collect()
    }

    /// The times and the values of the one channel with this path, and its node.
    fn channel(&self, path: &str) -> (Vec<f64>, Vec<f64>, &Value) {
        let animation = &self.json["animations"][0];
        let channel = animation["channels"].as_array().unwrap().iter().find(|c| c["target"]["path"] == path).unwrap();
        let sampler = &animation["samplers"][channel["sampler"].as_u64().unwrap() as usize];
        (
            self.floats(&sampler["input"]),
            self.floats(&sampler["output"]),
            self.item("nodes", &channel["target"]["node"]),
        )
    }

    fn root(&self) -> Pose {
        let node = self.item("nodes", &self.json["scenes"][0]["nodes"][0]);
        let [x, y, z, w] = serde_json::from_value(node["rotation"].clone()).unwrap();
        Pose::new(serde_json::from_value::<[f64; 3]>(node["translation"].clone()).unwrap(), Quat::new(w, x, y, z))
    }
}

#[test]
fn a_falling_ball_follows_its_parabola_with_y_up() {
    let mut scene = falling_ball();
    scene.bodies[1].pose.position = Vec3::new(30.0, 10.0, 2.0);
    let glb = Glb::of(&record(&scene, 5, 0.1));
    let (times, places, node) = glb.channel("translation");
    assert_eq!((times.len(), &node["name"]), (6, &"ball".into()));
    for (time, place) in times.iter().zip(places.chunks(3)) {
        let found = glb.root().transform_point(Vec3::new(place[0], place[1], place[2]));
        assert!((found - Vec3::new(30.0, 2.0 - 4.905 * time * time, -10.0)).length() < 1e-4, "{found:?} at {time}");
    }
    assert_eq!(glb.json["animations"][0]["channels"].as_array().unwrap().len(), 1, "what stays still has no keys");
}

#[test]
fn rotations_take_the_short_way_and_a_diverged_body_stays_where_it_was() {
    let mut recording = record(&falling_ball(), 0, 1.0);
    let mut bodies = recording.frames()[0].bodies.clone();
    for (time, angle) in [(1.0, 0.1 + std::f64::consts::TAU), (2.0, f64::NAN)] {
        bodies[1].state.pose.rotation = Quat::from_axis_angle(Vec3::Z, angle);
        recording.push(Frame::at(time)).bodies.clone_from(&bodies);
    }
    let (_, turns, _) = Glb::of(&recording).channel("rotation");
    assert!((turns[7] - 0.05_f64.cos()).abs() < 1e-6, "{turns:?}");
    assert_eq!(turns[4..8], turns[8..]);
}

#[test]
fn hair_moves_by_morph_targets() {
    let mut recording = Recording::new(Scene::default());
    recording.strands.push(Strands::new("hair", vec![2], 0.001));
    for step in 0..3_u8 {
        recording.push(Frame::at(step.into())).strand_points = vec![[0.0; 3], [step.into(), 0.0, -1.0]];
    }
    let glb = Glb::of(&recording);
    let (_, weights, node) = glb.channel("weights");
    assert_eq!(weights, [0.0, 0.0, 1.0, 0.0, 0.0, 1.0]);
    let targets = &glb.item("meshes", &node["mesh"])["primitives"][0]["targets"];
    assert_eq!(glb.floats(&targets[1]["POSITION"]), [0.0, 0.0, 0.0, 2.0, 0.0, 0.0]);
}

#[test]
fn a_distant_scene_is_moved_to_the_origin_with_a_note() {
    let mut scene = falling_ball();
    scene.bodies[1].pose.position.x = 1e6;
    let recording = record(&scene, 1, 0.1);
    assert!(taut_view::gltf(&recording).unwrap().notes[0].contains("1000000"));
    assert!(Glb::of(&recording).root().position.length() < 1e-6);
}
