//! The CSV logs of Gazebo's benchmark: a line of names, a line of settings, then a table grouped by model.

use taut_formats::mcap::{BenchmarkLog, BoxesLog, Foot, TriballLog, TriballModel, TriballSample};
use taut_formats::{Diagnostic, Result};
use taut_scene::{BodyState, Pose, Quat, Vec3};

use super::table::{Column, Line, Table};
use crate::row::{boolean, csv_line, inert};
use crate::worlds::boxes;

// The misspellings are the format's.
const BOXES_SETTINGS: &str = "physics_engine,time_step,complex,collisiion,model_count,wall_time,log_multiple,classname";
/// Ten names over nine values: `cog height` and `cog_h` are one.
const TRIBALL_SETTINGS: &str =
    "physics_engine,time_step,complex,slope,friction coefficeint,friction model,cog height,cog_h,wall_time,equal_KE";
const LINE_END: &str = "\r\n";

/// Expands each prefix with its axes.
fn names(groups: &[(&str, &str)]) -> Vec<String> {
    groups.iter().flat_map(|(prefix, axes)| axes.chars().map(move |axis| format!("{prefix}{axis}"))).collect()
}

fn boxes_columns() -> Vec<String> {
    names(&[("linear_velocity_", "xyz"), ("angular_velocity_", "xyz"), ("position_", "xyz"), ("quaternion_", "wxyz")])
}

fn triball_columns() -> Vec<String> {
    let vectors = ["linear_accel_", "angular_accel_", "linear_vel_", "angular_vel_", "pos_"];
    let mut columns = names(&vectors.map(|prefix| (prefix, "xyz")));
    columns.extend(names(&[("quat_", "wxyz")]));
    for n in 1..=3 {
        columns.push(format!("contact{n}_status"));
        let vectors = ["_pos_", "_normal_", "force", "_torque_"].map(|part| format!("contact{n}{part}"));
        columns.extend(names(&vectors.each_ref().map(|prefix| (prefix.as_str(), "xyz"))));
    }
    columns
}

fn vector(numbers: &[f64]) -> Vec3 {
    Vec3::new(numbers[0], numbers[1], numbers[2])
}

/// Both layouts give a state in this order.
fn state(n: &[f64]) -> BodyState {
    let pose = Pose::new(vector(&n[6..]), Quat::new(n[9], n[10], n[11], n[12]));
    BodyState { pose, linear_velocity: vector(n), angular_velocity: vector(&n[3..]) }
}

pub fn read(table: &Table) -> Result<BenchmarkLog> {
    let foreign = || {
        let cure = "give a boxes or triball log, which starts with physics_engine, or the folder of a run";
        Diagnostic::new("this is not a benchmark log").cure(cure)
    };
    let (names, mut rest) = table.under_header("physics_engine").ok_or_else(foreign)?;
    let values = rest.next().ok_or_else(|| names.fault("the log is cut off after this line"))?;
    if names.find("slope").is_some() {
        read_triball(table, names, values).map(BenchmarkLog::Triball)
    } else {
        read_boxes(table, names, values).map(BenchmarkLog::Boxes)
    }
}

/// Reads the table under the settings into times and each model's samples.
fn read_models<T>(
    table: &Table,
    names: &[String],
    sample: impl Fn(Line, &[Column]) -> Result<T>,
) -> Result<(Vec<f64>, Vec<Vec<T>>)> {
    let cut = |what: String| Diagnostic::new(format!("the log is cut off: {what}")).cure("copy or record it again");
    let (header, lines) = table.under_header("sim_time").ok_or_else(|| cut("it has no column sim_time".into()))?;
    let time = header.column("sim_time")?;
    let number = header.column("model_no")?;
    let columns = header.columns(names)?;
    let mut samples = Vec::new();
    for line in lines {
        samples.push((line.number(&number)?, line.number(&time)?, sample(line, &columns)?));
    }
    // A spreadsheet's user may have sorted the rows.
    samples.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
    let mut times = Vec::new();
    let mut models = Vec::new();
    let mut samples = samples.into_iter().peekable();
    while let Some(&(model, ..)) = samples.peek() {
        let own = std::iter::from_fn(|| samples.next_if(|next| next.0.total_cmp(&model).is_eq()));
        let (own_times, own): (Vec<_>, Vec<_>) = own.map(|(_, time, sample)| (time, sample)).unzip();
        if !models.is_empty() && own.len() != times.len() {
            return Err(cut(format!("model {model} has {} samples, and the first has {}", own.len(), times.len())));
        }
        times = own_times;
        models.push(own);
    }
    Ok((times, models))
}

fn read_boxes(table: &Table, names: Line, values: Line) -> Result<BoxesLog> {
    let mut log = BoxesLog::default();
    log.engine = values.text(&names.column("physics_engine")?)?.into();
    log.dt = values.number(&names.column("time_step")?)?;
    log.complex = values.flag(&names.column("complex")?)?;
    log.collision = values.flag(&names.column("collision").or_else(|_| names.column("collisiion"))?)?;
    log.model_count = values.number(&names.column("model_count")?)? as usize;
    log.computing_time = values.number(&names.column("wall_time")?)?;
    (log.times, log.models) = read_models(table, &boxes_columns(), |line, columns| Ok(state(&line.numbers(columns)?)))?;
    // Nothing else shows that a log of one box lost its last lines, and a short run would score too well.
    let end = log.times.last().copied().unwrap_or(0.0);
    if end < 0.5 || (end + log.dt / 1000.0).fract() > log.dt * 1.01 {
        let message = format!("the log is cut off: it ends at {end} s, and a run lasts a whole number of seconds");
        return Err(Diagnostic::new(message).cure("copy or record it again"));
    }
    Ok(log)
}

fn read_triball(table: &Table, names: Line, values: Line) -> Result<TriballLog> {
    let mut log = TriballLog::default();
    let first = names.column("physics_engine")?.index;
    let at = |index: usize, name: &str| Column { name: name.into(), index: first + index };
    log.engine = values.text(&at(0, "physics_engine"))?.into();
    log.complex = values.flag(&at(2, "complex"))?;
    log.slope = values.number(&at(3, "slope"))?;
    log.friction = values.number(&at(4, "friction coefficient"))?;
    log.friction_model = values.text(&at(5, "friction model"))?.into();
    log.cog_h = values.number(&at(6, "cog_h"))?;
    // Someone may have mended the line by giving cog_h twice.
    let mended = usize::from(values.flag(&at(9, "equal_KE")).is_ok());
    log.computing_time = values.number(&at(7 + mended, "wall_time"))?;
    log.equal_energy = values.flag(&at(8 + mended, "equal_KE"))?;
    let (times, models) = read_models(table, &triball_columns(), triball_sample)?;
    log.times = times;
    log.models = models.into_iter().map(|samples| TriballModel { start: None, samples }).collect();
    Ok(log)
}

fn triball_sample(line: Line, columns: &[Column]) -> Result<TriballSample> {
    let (body, contacts) = columns.split_at(19);
    let n = line.numbers(body)?;
    let mut feet = [Foot::default(); 3];
    for (foot, columns) in feet.iter_mut().zip(contacts.chunks(13)) {
        let n = line.numbers(&columns[1..])?;
        let [position, normal, force, torque] = [0, 3, 6, 9].map(|first| vector(&n[first..]));
        *foot = Foot { touching: line.flag(&columns[0])?, position, normal, force, torque };
    }
    Ok(TriballSample {
        linear_acceleration: vector(&n),
        angular_acceleration: vector(&n[3..]),
        state: state(&n[6..]),
        feet,
    })
}

fn digits(number: f64) -> String {
    format!("{number:?}")
}

fn vector_cells<const N: usize>(vectors: [Vec3; N]) -> impl Iterator<Item = String> {
    vectors.into_iter().flat_map(Vec3::to_array).map(digits)
}

fn state_cells(state: &BodyState) -> impl Iterator<Item = String> {
    vector_cells([state.linear_velocity, state.angular_velocity, state.pose.position])
        .chain(state.pose.rotation.to_array().map(digits))
}

fn triball_cells(sample: &TriballSample) -> Vec<String> {
    let foot =
        |f: Foot| [boolean(f.touching)].into_iter().chain(vector_cells([f.position, f.normal, f.force, f.torque]));
    let accelerations = vector_cells([sample.linear_acceleration, sample.angular_acceleration]);
    accelerations.chain(state_cells(&sample.state)).chain(sample.feet.into_iter().flat_map(foot)).collect()
}

pub fn write(log: &BenchmarkLog) -> String {
    let mut text = String::new();
    let mut start = |names: &str, values: Vec<String>, columns: Vec<String>| {
        text = [names.into(), csv_line(values), format!("sim_time,model_no,{}", columns.join(","))].join(LINE_END)
            + LINE_END;
    };
    let line =
        |time: f64, model: usize, cells: Vec<String>| format!("{},{model},{}{LINE_END}", digits(time), cells.join(","));
    match log {
        BenchmarkLog::Boxes(log) => {
            let values = vec![
                inert(&log.engine),
                digits(log.dt),
                boolean(log.complex),
                boolean(log.collision),
                log.model_count.to_string(),
                digits(log.computing_time),
                boolean(log.models.len() > 1),
                boxes::class_name(log).into(),
            ];
            start(BOXES_SETTINGS, values, boxes_columns());
            for (model, states) in (1..).zip(&log.models) {
                text.extend(log.times.iter().zip(states).map(|(&time, s)| line(time, model, state_cells(s).collect())));
            }
        }
        BenchmarkLog::Triball(log) => {
            let values = vec![
                inert(&log.engine),
                digits(crate::worlds::triball::time_step(log)),
                boolean(log.complex),
                digits(log.slope),
                digits(log.friction),
                inert(&log.friction_model),
                digits(log.cog_h),
                digits(log.computing_time),
                boolean(log.equal_energy),
            ];
            start(TRIBALL_SETTINGS, values, triball_columns());
            for (model, TriballModel { samples, .. }) in log.models.iter().enumerate() {
                text.extend(log.times.iter().zip(samples).map(|(&time, s)| line(time, model, triball_cells(s))));
            }
        }
    }
    text
}
