//! Reads a CSV log of states back, so that another engine's run can be shown.

use std::collections::HashMap;
use std::path::Path;

use csv::{ReaderBuilder, StringRecord, Trim};
use taut_scene::{Activity, BodyFrame, BodyKind, BodyState, Frame, Inertial, Pose, Quat, Recording, Scene, Vec3};

use crate::{Diagnostic, Result, read_text, suggest};

const POSE_COLUMNS: [&str; 7] = ["x", "y", "z", "qw", "qx", "qy", "qz"];
const VELOCITY_COLUMNS: [&str; 6] = ["vx", "vy", "vz", "wx", "wy", "wz"];

/// Reads a log with the columns of a [`StateLog`](crate::StateLog), in any order, as a recording of `scene`.
///
/// A body that is not fixed and has no row at some time is [`Activity::Unknown`] then. The energy, and the gaps in the
/// joints that hold two points together, are worked out from the states, and are NaN where they need an unknown one.
pub fn read_state_log(path: impl AsRef<Path>, scene: &Scene) -> Result<Recording> {
    let path = path.as_ref();
    read_text(path).and_then(|text| parse(&text, scene)).map_err(|error| error.in_file(path))
}

fn parse(text: &str, scene: &Scene) -> Result<Recording> {
    // Spreadsheets also save with semicolons or tabs, and no column's name holds either.
    let delimiter = text.bytes().find(|byte| b",;\t".contains(byte)).unwrap_or(b',');
    let mut reader =
        ReaderBuilder::new().delimiter(delimiter).trim(Trim::All).flexible(true).from_reader(text.as_bytes());
    let unreadable = |error: csv::Error| Diagnostic::new(format!("this is not CSV: {error}"));
    let table = Table::new(reader.headers().map_err(unreadable)?, scene)?;
    let masses = scene.mass_properties();
    let mut recording = Recording::new(scene.clone());
    let placed = |pose| BodyFrame::from(BodyState { pose, ..BodyState::default() });
    let mut bodies: Vec<BodyFrame> = scene.bodies.iter().map(|body| placed(body.pose)).collect();
    forget(scene, &mut bodies);
    let mut now = None;
    for record in reader.records() {
        let record = record.map_err(unreadable)?;
        if record.iter().all(str::is_empty) {
            continue;
        }
        let start = record.position().map_or(0, |position| position.byte() as usize);
        let (time, body, state) = table.row(&record, now).map_err(|error| error.at_line(line_at(text, start)))?;
        if let Some(ended) = now.filter(|&now| now < time) {
            if recording.is_due(ended) {
                recording.push(frame(scene, &masses, &bodies, ended));
            }
            forget(scene, &mut bodies);
        }
        now = Some(time);
        bodies[body] = state.into();
    }
    let end = now.ok_or_else(|| Diagnostic::new("the log has no rows").cure("give one for each body and time"))?;
    recording.push(frame(scene, &masses, &bodies, end));
    Ok(recording)
}

/// Marks every body that can move as unknown, until its next row.
fn forget(scene: &Scene, bodies: &mut [BodyFrame]) {
    let movers = bodies.iter_mut().zip(&scene.bodies).filter(|(_, body)| body.kind != BodyKind::Fixed);
    movers.for_each(|(frame, _)| frame.activity = Activity::Unknown);
}

/// The line of the row that starts at an offset, or after the line ends that are there.
fn line_at(text: &str, offset: usize) -> usize {
    let row = text.get(offset..).unwrap_or_default().trim_start_matches(['\r', '\n']);
    crate::LineIndex::new(text).line_of(text.len() - row.len())
}

/// Where the columns and the bodies are.
struct Table<'a> {
    columns: HashMap<&'static str, usize>,
    bodies: HashMap<&'a str, usize>,
    scene: &'a Scene,
}

impl<'a> Table<'a> {
    fn new(header: &StringRecord, scene: &'a Scene) -> Result<Self> {
        let find = |name: &'static str| {
            let missing = || {
                let cure = "start with the line time,body,x,y,z,qw,qx,qy,qz,vx,vy,vz,wx,wy,wz";
                Diagnostic::new(format!("the log has no column `{name}`")).at_line(1).cure(cure)
            };
            Ok((name, header.iter().position(|given| given.eq_ignore_ascii_case(name)).ok_or_else(missing)?))
        };
        let columns = ["time", "body"].into_iter().chain(POSE_COLUMNS).chain(VELOCITY_COLUMNS).map(find);
        let bodies = scene.bodies.iter().enumerate().map(|(index, body)| (body.name.trim(), index)).collect();
        Ok(Self { columns: columns.collect::<Result<_>>()?, bodies, scene })
    }

    /// The time, the body and its state. The time must not be before `now`.
    fn row(&self, record: &StringRecord, now: Option<f64>) -> Result<(f64, usize, BodyState)> {
        let cell = |name: &str| record.get(self.columns[name]).unwrap_or_default();
        let fault = |name: &str, message: &str| Diagnostic::new(message).field(name).value(cell(name));
        let number = |name: &str| {
            cell(name).parse::<f64>().map_err(|_| fault(name, "this is not a number").cure("give one such as 0.25"))
        };
        let vector =
            |names: &[&str]| Ok::<_, Diagnostic>(Vec3::new(number(names[0])?, number(names[1])?, number(names[2])?));

        let time = number("time")?;
        if !time.is_finite() {
            return Err(fault("time", "the time is not finite").cure("give it in seconds"));
        }
        if now.is_some_and(|now| time < now) {
            return Err(fault("time", "time does not run forwards here").cure("sort the rows by time"));
        }
        // The log guards a name that looks like a formula with an apostrophe.
        let name = cell("body");
        let body = self.bodies.get(name).or_else(|| self.bodies.get(name.strip_prefix('\'')?)).ok_or_else(|| {
            let names = self.scene.bodies.iter().map(|body| body.name.as_str());
            fault("body", "the scene has no such body").cure(suggest(name, names))
        })?;
        let turn = vector(&POSE_COLUMNS[4..])?;
        let rotation = Quat::new(number("qw")?, turn.x, turn.y, turn.z);
        let pose = Pose::new(vector(&POSE_COLUMNS)?, rotation.normalized().unwrap_or(rotation));
        let linear_velocity = vector(&VELOCITY_COLUMNS)?;
        let angular_velocity = vector(&VELOCITY_COLUMNS[3..])?;
        Ok((time, *body, BodyState { pose, linear_velocity, angular_velocity }))
    }
}

fn frame(scene: &Scene, masses: &[Inertial], bodies: &[BodyFrame], time: f64) -> Frame {
    let mut frame = Frame::at(time);
    frame.bodies = bodies.to_vec();
    for ((body, mass), BodyFrame { state, .. }) in scene.bodies.iter().zip(masses).zip(bodies) {
        if body.kind == BodyKind::Dynamic {
            let velocity = state.linear_velocity;
            let spin = state.pose.rotation.inverse().rotate(state.angular_velocity);
            let height = -body.gravity_scale * scene.gravity.dot(state.pose.transform_point(mass.center));
            frame.energy += mass.mass * (velocity.dot(velocity) / 2.0 + height) + spin.dot(mass.inertia * spin) / 2.0;
        }
    }
    let pose = |body: Option<usize>| body.map_or(Pose::IDENTITY, |body| bodies[body].state.pose);
    let pinned = scene.joints.iter().filter(|joint| joint.kind.locks_translation());
    let gaps = pinned.clone().map(|joint| joint.offset(pose(joint.parent), pose(Some(joint.child))).position.length());
    frame.joint_error = gaps.fold(0.0, f64::max);

    let is_unknown = |body: usize| bodies[body].activity == Activity::Unknown;
    if (0..bodies.len()).any(|body| is_unknown(body) && scene.bodies[body].kind == BodyKind::Dynamic) {
        frame.energy = f64::NAN;
    }
    if pinned.flat_map(|joint| joint.parent.into_iter().chain([joint.child])).any(is_unknown) {
        frame.joint_error = f64::NAN;
    }
    frame
}
