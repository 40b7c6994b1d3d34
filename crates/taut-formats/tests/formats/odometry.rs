use prost::Message;
use taut_formats::mcap::FoxgloveLog;
use taut_scene::{Body, BodyState, Collider, Geometry, Pose, Scene, SimError, Simulator, Vec3};

use crate::folder::{Folder, assert_near};

/// A body whose centre of mass, 1 m along x, stays still while it spins about z.
struct Spinning;

impl Simulator for Spinning {
    fn step(&mut self, _dt: f64) -> Result<(), SimError> {
        Ok(())
    }

    fn body_count(&self) -> usize {
        1
    }

    fn body_state(&self, _body: usize) -> BodyState {
        BodyState { angular_velocity: Vec3::Z * 2.0, ..BodyState::default() }
    }
}

#[derive(Message)]
struct Vector {
    #[prost(double, tag = 1)]
    x: f64,
    #[prost(double, tag = 2)]
    y: f64,
}

#[derive(Message)]
struct Odometry {
    #[prost(message, tag = 5)]
    linear_velocity: Option<Vector>,
}

#[test]
fn odometry_gives_the_velocity_of_the_frame_whose_pose_it_gives() {
    let mut scene = Scene::default();
    let weight = Collider::new(Geometry::Sphere { radius: 0.1 }).with_pose(Pose::at(Vec3::X));
    scene.add_body(Body::dynamic("hammer").with_collider(weight));
    let folder = Folder::with(&[]);
    let mut log = FoxgloveLog::create(folder.path("log.mcap"), &scene).unwrap();
    log.record(0.0, &Spinning).unwrap();
    log.commit().unwrap();

    let bytes = std::fs::read(folder.path("log.mcap")).unwrap();
    let mut messages = mcap::MessageStream::new(&bytes).unwrap().map(Result::unwrap);
    let message = messages.find(|message| message.channel.topic == "/odometry").unwrap();
    let velocity = Odometry::decode(&message.data[..]).unwrap().linear_velocity.unwrap();
    assert_near(Vec3::new(velocity.x, velocity.y, 0.0), [0.0, -2.0, 0.0]);
}
