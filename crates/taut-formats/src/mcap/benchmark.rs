//! The logs of Gazebo's boxes and triball benchmarks. One MCAP message holds a whole run.

use std::path::Path;

use taut_scene::{BodyState, Vec3};

use super::benchmark_messages::{
    Accel, BoxMsg, BoxesMsg, ContactInfo, Pose, TriballMsg, TriballsMsg, Twist, Wrench, state, vector,
};
use super::container::{self, Writer, damaged};
use super::protobuf::{Described, decode_by_name};
use crate::Result;

const TOPIC: &str = "model_states";

/// A run of either benchmark. States are those of the centre of mass, and vectors are in the world frame.
#[derive(Clone, Debug, PartialEq)]
pub enum BenchmarkLog {
    /// Boxes in free flight.
    Boxes(BoxesLog),
    /// Three-footed bodies on the ground.
    Triball(TriballLog),
}

/// A run of the boxes benchmark.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct BoxesLog {
    /// The engine's name.
    pub engine: String,
    /// The time step, in s.
    pub dt: f64,
    /// Whether the boxes tumble under gravity, rather than spin about one axis without it.
    pub complex: bool,
    /// Whether the boxes have collision shapes.
    pub collision: bool,
    /// The number of boxes simulated, logged or not.
    pub model_count: usize,
    /// The time that stepping took, in s.
    pub computing_time: f64,
    /// The time of each sample, in s.
    pub times: Vec<f64>,
    /// For each logged box, its state at each time.
    pub models: Vec<Vec<BodyState>>,
}

/// A run of the triball benchmark.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct TriballLog {
    /// The engine's name.
    pub engine: String,
    /// The tilt of gravity towards −x, in rad.
    pub slope: f64,
    /// Coulomb's coefficient.
    pub friction: f64,
    /// Whether the bodies slide, rather than stand.
    pub complex: bool,
    /// The engine's friction model: `pyramid_model` or `cone_model`.
    pub friction_model: String,
    /// The height of the centre of gravity above the balls' centres, in m.
    pub cog_h: f64,
    /// Whether every body starts with the same kinetic energy.
    pub equal_energy: bool,
    /// The time that stepping took, in s.
    pub computing_time: f64,
    /// The time of each sample, in s.
    pub times: Vec<f64>,
    /// The bodies.
    pub models: Vec<TriballModel>,
}

/// One body of a [`TriballLog`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TriballModel {
    /// Its state at time 0. Gazebo's logs do not have it.
    pub start: Option<BodyState>,
    /// One for each of the log's times.
    pub samples: Vec<TriballSample>,
}

/// One body at one time.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct TriballSample {
    /// Its pose and velocity.
    pub state: BodyState,
    /// In m/s².
    pub linear_acceleration: Vec3,
    /// In rad/s².
    pub angular_acceleration: Vec3,
    /// The balls a, b and c.
    pub feet: [Foot; 3],
}

/// One ball's contact with the ground.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Foot {
    /// Whether there is a contact.
    pub touching: bool,
    /// In m.
    pub position: Vec3,
    /// A unit vector.
    pub normal: Vec3,
    /// The force on the ball, in N.
    pub force: Vec3,
    /// That force's torque about the centre of gravity, in N·m.
    pub torque: Vec3,
}

impl BenchmarkLog {
    /// Decodes the bytes of an MCAP file. Fields are found by name, so logs with the older numbering read too.
    pub fn from_mcap(bytes: &[u8]) -> Result<Self> {
        let stored = container::find(bytes, &[BoxesMsg::NAME, TriballsMsg::NAME])?;
        if stored.schema_name == BoxesMsg::NAME {
            read_boxes(decode_by_name(&stored.schema, &stored.data).map_err(damaged)?).map(Self::Boxes)
        } else {
            read_triball(decode_by_name(&stored.schema, &stored.data).map_err(damaged)?).map(Self::Triball)
        }
    }

    /// Writes an MCAP file.
    pub fn write_mcap(&self, path: &Path) -> Result<()> {
        match self {
            Self::Boxes(log) => write_run(path, &boxes_message(log)),
            Self::Triball(log) => write_run(path, &triball_message(log)),
        }
    }
}

fn write_run<M: Described>(path: &Path, message: &M) -> Result<()> {
    let mut writer = Writer::create(path)?;
    let channel = writer.topic::<M>(TOPIC)?;
    writer.write(channel, 0, message)?;
    writer.commit()
}

fn check_length(what: &str, model: i32, found: usize, times: usize) -> Result<()> {
    if found == times { Ok(()) } else { Err(damaged(format!("model {model} has {found} {what} for {times} times"))) }
}

fn states(model: i32, poses: &[Pose], twists: &[Twist], times: usize) -> Result<Vec<BodyState>> {
    check_length("poses", model, poses.len(), times)?;
    check_length("twists", model, twists.len(), times)?;
    Ok(poses.iter().zip(twists).map(|(pose, twist)| state(pose, twist)).collect())
}

fn read_boxes(message: BoxesMsg) -> Result<BoxesLog> {
    let logged = message.data.iter().filter(|model| !model.poses.is_empty());
    let models = logged.map(|model| states(model.model_no, &model.poses, &model.twists, message.sim_time.len()));
    Ok(BoxesLog {
        models: models.collect::<Result<_>>()?,
        engine: message.physics_engine,
        dt: message.dt,
        complex: message.complex,
        collision: message.collision,
        model_count: message.model_count.try_into().unwrap_or(0),
        computing_time: message.computation_time,
        times: message.sim_time,
    })
}

fn read_triball(message: TriballsMsg) -> Result<TriballLog> {
    // Gazebo's logger reserves more models than it fills.
    let logged = message.data.iter().filter(|model| !model.poses.is_empty());
    Ok(TriballLog {
        models: logged.map(|model| read_model(model, message.sim_time.len())).collect::<Result<_>>()?,
        engine: message.physics_engine,
        slope: message.slope,
        friction: message.friction_coefficient,
        complex: message.complex,
        friction_model: message.friction_model,
        cog_h: message.cog_h,
        equal_energy: message.equal_ke,
        computing_time: message.computation_time,
        times: message.sim_time,
    })
}

fn read_model(model: &TriballMsg, times: usize) -> Result<TriballModel> {
    for ball in model.contact_info.iter().filter(|ball| !ball.contact_wrench.is_empty()) {
        check_length("contact forces", model.model_no, ball.contact_wrench.len(), times)?;
    }
    let sample = |(i, state): (usize, BodyState)| {
        let acceleration = model.acceleration.get(i).cloned().unwrap_or_default();
        TriballSample {
            state,
            linear_acceleration: vector(acceleration.linear.as_ref()),
            angular_acceleration: vector(acceleration.angular.as_ref()),
            feet: [0, 1, 2].map(|ball| model.contact_info.get(ball).map_or_else(Foot::default, |c| read_foot(c, i))),
        }
    };
    Ok(TriballModel {
        start: model.start_pose.as_ref().zip(model.start_twist.as_ref()).map(|(pose, twist)| state(pose, twist)),
        samples: states(model.model_no, &model.poses, &model.twists, times)?
            .into_iter()
            .enumerate()
            .map(sample)
            .collect(),
    })
}

fn read_foot(contact: &ContactInfo, i: usize) -> Foot {
    let wrench = contact.contact_wrench.get(i).cloned().unwrap_or_default();
    let force = vector(wrench.forces.as_ref());
    Foot {
        // The older logs have no status.
        touching: contact.contact_status.get(i).copied().unwrap_or(force != Vec3::ZERO),
        position: vector(contact.contact_position.get(i)),
        normal: vector(contact.contact_normal.get(i)),
        force,
        torque: vector(wrench.torques.as_ref()),
    }
}

fn boxes_message(log: &BoxesLog) -> BoxesMsg {
    let model = |(model_no, states): (i32, &Vec<BodyState>)| BoxMsg {
        model_no,
        poses: states.iter().map(Pose::from).collect(),
        twists: states.iter().map(Twist::from).collect(),
    };
    BoxesMsg {
        physics_engine: log.engine.clone(),
        dt: log.dt,
        complex: log.complex,
        collision: log.collision,
        model_count: log.model_count.try_into().unwrap_or(i32::MAX),
        log_multiple: log.models.len() > 1,
        sim_time: log.times.clone(),
        computation_time: log.computing_time,
        data: (1..).zip(&log.models).map(model).collect(),
    }
}

fn triball_message(log: &TriballLog) -> TriballsMsg {
    TriballsMsg {
        physics_engine: log.engine.clone(),
        slope: log.slope,
        friction_coefficient: log.friction,
        complex: log.complex,
        friction_model: log.friction_model.clone(),
        cog_h: log.cog_h,
        equal_ke: log.equal_energy,
        sim_time: log.times.clone(),
        computation_time: log.computing_time,
        data: (0..).zip(&log.models).map(|(number, model)| model_message(number, model)).collect(),
    }
}

fn model_message(model_no: i32, model: &TriballModel) -> TriballMsg {
    let samples = || model.samples.iter();
    let acceleration = |sample: &TriballSample| Accel {
        linear: Some(sample.linear_acceleration.into()),
        angular: Some(sample.angular_acceleration.into()),
    };
    let contact = |ball: usize| {
        let feet = || samples().map(|sample| sample.feet[ball]);
        let wrench = |foot: Foot| Wrench { forces: Some(foot.force.into()), torques: Some(foot.torque.into()) };
        ContactInfo {
            contact_status: feet().map(|foot| foot.touching).collect(),
            contact_position: feet().map(|foot| foot.position.into()).collect(),
            contact_normal: feet().map(|foot| foot.normal.into()).collect(),
            contact_wrench: feet().map(wrench).collect(),
        }
    };
    TriballMsg {
        model_no,
        poses: samples().map(|sample| Pose::from(&sample.state)).collect(),
        twists: samples().map(|sample| Twist::from(&sample.state)).collect(),
        acceleration: samples().map(acceleration).collect(),
        contact_info: (0..3).map(contact).collect(),
        start_pose: model.start.as_ref().map(Pose::from),
        start_twist: model.start.as_ref().map(Twist::from),
    }
}
