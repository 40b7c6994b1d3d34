//! The messages of Gazebo's benchmark (github.com/yaswanth1701/benchmark), with its field names and numbers.

use taut_scene::{BodyState, Quat, Vec3};

use super::protobuf::messages;

// `start_pose` and `start_twist` are ours. Readers that do not know them pass over them.
messages! {
    package "benchmark_proto" imports Default::default();
    Vector3 { 1 x: f64 [double], 2 y: f64 [double], 3 z: f64 [double], }
    Quaternion { 1 x: f64 [double], 2 y: f64 [double], 3 z: f64 [double], 4 w: f64 [double], }
    Pose { 1 position: Option<Vector3> [message], 2 orientation: Option<Quaternion> [message], }
    Twist { 1 linear: Option<Vector3> [message], 2 angular: Option<Vector3> [message], }
    Accel { 1 linear: Option<Vector3> [message], 2 angular: Option<Vector3> [message], }
    Wrench { 1 forces: Option<Vector3> [message], 2 torques: Option<Vector3> [message], }
    BoxMsg {
        1 model_no: i32 [int32],
        4 poses: Vec<Pose> [message repeated],
        5 twists: Vec<Twist> [message repeated],
    }
    BoxesMsg {
        1 physics_engine: String [string],
        2 dt: f64 [double],
        3 complex: bool [bool],
        4 collision: bool [bool],
        5 model_count: i32 [int32],
        6 log_multiple: bool [bool],
        7 sim_time: Vec<f64> [double repeated],
        8 computation_time: f64 [double],
        9 data: Vec<BoxMsg> [message repeated],
    }
    ContactInfo {
        1 contact_status: Vec<bool> [bool repeated],
        2 contact_position: Vec<Vector3> [message repeated],
        3 contact_normal: Vec<Vector3> [message repeated],
        4 contact_wrench: Vec<Wrench> [message repeated],
    }
    TriballMsg {
        1 model_no: i32 [int32],
        2 poses: Vec<Pose> [message repeated],
        3 twists: Vec<Twist> [message repeated],
        4 acceleration: Vec<Accel> [message repeated],
        5 contact_info: Vec<ContactInfo> [message repeated],
        100 start_pose: Option<Pose> [message],
        101 start_twist: Option<Twist> [message],
    }
    TriballsMsg {
        1 physics_engine: String [string],
        2 slope: f64 [double],
        3 friction_coefficient: f64 [double],
        4 complex: bool [bool],
        5 friction_model: String [string],
        6 cog_h: f64 [double],
        7 equal_ke: bool [bool],
        8 sim_time: Vec<f64> [double repeated],
        9 computation_time: f64 [double],
        10 data: Vec<TriballMsg> [message repeated],
    }
}

impl From<Vec3> for Vector3 {
    fn from(Vec3 { x, y, z }: Vec3) -> Self {
        Self { x, y, z }
    }
}

/// A vector that was left out is zero.
pub fn vector(message: Option<&Vector3>) -> Vec3 {
    message.map_or(Vec3::ZERO, |v| Vec3::new(v.x, v.y, v.z))
}

impl From<&BodyState> for Pose {
    fn from(state: &BodyState) -> Self {
        let Quat { w, x, y, z } = state.pose.rotation;
        Self { position: Some(state.pose.position.into()), orientation: Some(Quaternion { x, y, z, w }) }
    }
}

impl From<&BodyState> for Twist {
    fn from(state: &BodyState) -> Self {
        Self { linear: Some(state.linear_velocity.into()), angular: Some(state.angular_velocity.into()) }
    }
}

pub fn state(pose: &Pose, twist: &Twist) -> BodyState {
    let rotation = pose.orientation.as_ref().map_or(Quat::IDENTITY, |q| Quat::new(q.w, q.x, q.y, q.z));
    BodyState {
        pose: taut_scene::Pose::new(vector(pose.position.as_ref()), rotation),
        linear_velocity: vector(twist.linear.as_ref()),
        angular_velocity: vector(twist.angular.as_ref()),
    }
}
