//! The parts of Foxglove's schemas (docs.foxglove.dev) that a state log uses, with their field names and numbers.

use taut_scene::{Quat, Vec3};

use super::protobuf::{Described, messages};

mod google {
    super::messages! {
        package "google.protobuf" imports Default::default();
        Timestamp { 1 seconds: i64 [int64], 2 nanos: i32 [int32], }
    }
}
pub use google::Timestamp;

fn timestamp_file() -> prost_types::FileDescriptorSet {
    let mut schema = Timestamp::schema();
    schema.file[0].name = Some("google/protobuf/timestamp.proto".into());
    schema
}

messages! {
    package "foxglove" imports timestamp_file();
    Vector3 { 1 x: f64 [double], 2 y: f64 [double], 3 z: f64 [double], }
    Point3 { 1 x: f64 [double], 2 y: f64 [double], 3 z: f64 [double], }
    Quaternion { 1 x: f64 [double], 2 y: f64 [double], 3 z: f64 [double], 4 w: f64 [double], }
    Color { 1 r: f64 [double], 2 g: f64 [double], 3 b: f64 [double], 4 a: f64 [double], }
    Pose { 1 position: Option<Vector3> [message], 2 orientation: Option<Quaternion> [message], }
    FrameTransform {
        1 timestamp: Option<Timestamp> [message],
        2 parent_frame_id: String [string],
        3 child_frame_id: String [string],
        4 translation: Option<Vector3> [message],
        5 rotation: Option<Quaternion> [message],
    }
    FrameTransforms { 1 transforms: Vec<FrameTransform> [message repeated], }
    Odometry {
        1 timestamp: Option<Timestamp> [message],
        2 frame_id: String [string],
        3 body_frame_id: String [string],
        4 pose: Option<Pose> [message],
        5 linear_velocity: Option<Vector3> [message],
        6 angular_velocity: Option<Vector3> [message],
    }
    CubePrimitive {
        1 pose: Option<Pose> [message],
        2 size: Option<Vector3> [message],
        3 color: Option<Color> [message],
    }
    SpherePrimitive {
        1 pose: Option<Pose> [message],
        2 size: Option<Vector3> [message],
        3 color: Option<Color> [message],
    }
    CylinderPrimitive {
        1 pose: Option<Pose> [message],
        2 size: Option<Vector3> [message],
        3 bottom_scale: f64 [double],
        4 top_scale: f64 [double],
        5 color: Option<Color> [message],
    }
    TriangleListPrimitive {
        1 pose: Option<Pose> [message],
        2 points: Vec<Point3> [message repeated],
        3 color: Option<Color> [message],
        5 indices: Vec<u32> [fixed32 repeated],
    }
    SceneEntity {
        1 timestamp: Option<Timestamp> [message],
        2 frame_id: String [string],
        3 id: String [string],
        5 frame_locked: bool [bool],
        8 cubes: Vec<CubePrimitive> [message repeated],
        9 spheres: Vec<SpherePrimitive> [message repeated],
        10 cylinders: Vec<CylinderPrimitive> [message repeated],
        12 triangles: Vec<TriangleListPrimitive> [message repeated],
    }
    SceneUpdate { 2 entities: Vec<SceneEntity> [message repeated], }
}

impl From<Vec3> for Vector3 {
    fn from(Vec3 { x, y, z }: Vec3) -> Self {
        Self { x, y, z }
    }
}

impl From<Quat> for Quaternion {
    fn from(Quat { w, x, y, z }: Quat) -> Self {
        Self { x, y, z, w }
    }
}

impl From<taut_scene::Pose> for Pose {
    fn from(pose: taut_scene::Pose) -> Self {
        Self { position: Some(pose.position.into()), orientation: Some(pose.rotation.into()) }
    }
}
