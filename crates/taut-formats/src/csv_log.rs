//! The CSV logs of states, contacts and sensors, in digits that read back exactly.

use std::io::Write;
use std::path::Path;

use taut_scene::{BodyKind, Scene, Simulator, Vec3};

use crate::{OutputFile, Result};

/// A name as a CSV cell. One that a spreadsheet would run as a formula gets an apostrophe in front.
fn cell(name: &str) -> String {
    let guard = if name.starts_with(['=', '+', '-', '@', '\t', '\r']) { "'" } else { "" };
    if name.contains([',', '"', '\n', '\r']) {
        format!("\"{guard}{}\"", name.replace('"', "\"\""))
    } else {
        format!("{guard}{name}")
    }
}

#[derive(Debug)]
struct Sheet {
    file: OutputFile,
    /// Each body's name as a cell.
    names: Vec<String>,
    row: Vec<u8>,
    /// The size of the rows so far.
    bytes: u64,
}

impl Sheet {
    fn create(path: &Path, header: &str, scene: &Scene) -> Result<Self> {
        let mut file = OutputFile::create(path)?;
        writeln!(file, "{header}").map_err(|error| file.error(&error))?;
        Ok(Self { file, names: scene.bodies.iter().map(|body| cell(&body.name)).collect(), row: Vec::new(), bytes: 0 })
    }

    fn write_row(&mut self, time: f64, bodies: &[usize], numbers: impl IntoIterator<Item = f64>) -> Result<()> {
        let mut digits = zmij::Buffer::new();
        self.row.clear();
        self.row.extend(digits.format(time).as_bytes());
        for &body in bodies {
            self.row.push(b',');
            self.row.extend(self.names.get(body).map_or(&[][..], |name| name.as_bytes()));
        }
        for number in numbers {
            self.row.push(b',');
            self.row.extend(digits.format(number).as_bytes());
        }
        self.row.push(b'\n');
        self.bytes += self.row.len() as u64;
        self.file.write_all(&self.row).map_err(|error| self.file.error(&error))
    }
}

/// A log with a row for each body that is not fixed: its frame's pose and its centre of mass's velocity.
#[derive(Debug)]
pub struct StateLog {
    sheet: Sheet,
    logged: Vec<usize>,
}

impl StateLog {
    /// Starts the log of a scene. It takes its place at [`commit`](Self::commit).
    pub fn create(path: impl AsRef<Path>, scene: &Scene) -> Result<Self> {
        let sheet = Sheet::create(path.as_ref(), "time,body,x,y,z,qw,qx,qy,qz,vx,vy,vz,wx,wy,wz", scene)?;
        let logged = (0..scene.bodies.len()).filter(|&body| scene.bodies[body].kind != BodyKind::Fixed).collect();
        Ok(Self { sheet, logged })
    }

    /// Adds the present states, at `time` in s.
    pub fn record(&mut self, time: f64, simulator: &dyn Simulator) -> Result<()> {
        for &body in &self.logged {
            let state = simulator.body_state(body);
            let pose = state.pose.position.to_array().into_iter().chain(state.pose.rotation.to_array());
            let velocities = [state.linear_velocity, state.angular_velocity].into_iter().flat_map(Vec3::to_array);
            self.sheet.write_row(time, &[body], pose.chain(velocities))?;
        }
        Ok(())
    }

    /// Puts the file in its place.
    pub fn commit(self) -> Result<()> {
        self.sheet.file.commit()
    }
}

/// A log with a row for each contact point: where it is, and its mean force on the first body over the step.
#[derive(Debug)]
pub struct ContactLog(Sheet);

impl ContactLog {
    /// Starts the log of a scene. It takes its place at [`commit`](Self::commit).
    pub fn create(path: impl AsRef<Path>, scene: &Scene) -> Result<Self> {
        Sheet::create(path.as_ref(), "time,body_a,body_b,x,y,z,fx,fy,fz", scene).map(Self)
    }

    /// Adds the contacts of the step that ended at `time`, in s.
    pub fn record(&mut self, time: f64, simulator: &dyn Simulator) -> Result<()> {
        simulator.contacts().iter().try_for_each(|contact| {
            let numbers = [contact.point, contact.force].into_iter().flat_map(Vec3::to_array);
            self.0.write_row(time, &[contact.body_a, contact.body_b], numbers)
        })
    }

    /// The size of the rows so far, in bytes.
    #[doc(hidden)]
    pub fn bytes(&self) -> u64 {
        self.0.bytes
    }

    /// Puts the file in its place.
    pub fn commit(self) -> Result<()> {
        self.0.file.commit()
    }
}

/// A log with a column for each number of each sensor: `NAME` if it has one, and else `NAME.0`, `NAME.1` and so on.
#[derive(Debug)]
pub struct SensorLog(Sheet);

impl SensorLog {
    /// Starts the log of a scene. It takes its place at [`commit`](Self::commit).
    pub fn create(path: impl AsRef<Path>, scene: &Scene) -> Result<Self> {
        let mut columns = vec!["time".to_owned()];
        for sensor in &scene.rig.sensors {
            match sensor.width() {
                1 => columns.push(cell(&sensor.name)),
                width => columns.extend((0..width).map(|part| cell(&format!("{}.{part}", sensor.name)))),
            }
        }
        Sheet::create(path.as_ref(), &columns.join(","), scene).map(Self)
    }

    /// Adds the readings after the step that ended at `time`, in s.
    pub fn record(&mut self, time: f64, simulator: &mut dyn Simulator) -> Result<()> {
        self.0.write_row(time, &[], simulator.read_sensors()?)
    }

    /// Puts the file in its place.
    pub fn commit(self) -> Result<()> {
        self.0.file.commit()
    }
}
