//! The adapter's side of the protocol, for any [`Simulator`].

use std::fmt::Write;
use std::path::Path;
use std::time::Duration;

use cpu_time::ProcessTime;
use taut_formats::{Result, write_file};
use taut_scene::{Scene, Simulator};

use crate::job::{Answer, Job, RESULT_FILE, Setting, write_json};
use crate::logs::{CONTACTS_FILE, STATES_FILE};

/// An engine that is ready to step, and what results should say of it.
pub struct Started {
    simulator: Box<dyn Simulator>,
    answer: Answer,
}

impl Started {
    /// `configuration` says in a few words what the setting meant, and `friction_model` is `cone` or `pyramid`.
    pub fn new(simulator: Box<dyn Simulator>, version: &str, configuration: &str, friction_model: &str) -> Self {
        let [version, configuration, friction_model] = [version, configuration, friction_model].map(String::from);
        Self { simulator, answer: Answer { version, configuration, friction_model, ..Answer::default() } }
    }
}

/// Does the job in `folder` with the engine that `start` makes, and writes its logs there.
pub fn serve(folder: &Path, start: impl FnOnce(&Scene, Setting) -> Result<Started>) -> Result<()> {
    let job = Job::read(folder)?;
    let scene = job.to_scene();
    let Started { mut simulator, answer } = start(&scene, job.setting)?;
    let mut states = String::from("time,body,x,y,z,qw,qx,qy,qz,vx,vy,vz,wx,wy,wz\n");
    let mut contacts = String::from("time,body_a,body_b,x,y,z,fx,fy,fz\n");
    let (overhead, mut spent) = (clock_overhead(), Duration::ZERO);
    for step in 1..=job.steps {
        let clock = ProcessTime::now();
        simulator.step(job.dt)?;
        spent += clock.elapsed().saturating_sub(overhead);
        let time = step as f64 * job.dt;
        // An engine may freeze a body that turned non-finite, which must not pass for a result.
        let diverged = !simulator.diverged().is_empty();
        for (index, body) in job.logged_bodies() {
            let state = simulator.body_state(index);
            let twist = [state.linear_velocity, state.angular_velocity].map(|vector| vector.to_array());
            let numbers = [&state.pose.position.to_array()[..], &state.pose.rotation.to_array(), twist.as_flattened()];
            add_line(
                &mut states,
                time,
                &[&body.name],
                numbers.concat().into_iter().map(|n| if diverged { f64::NAN } else { n }),
            );
        }
        for contact in if job.log_contacts { simulator.contacts() } else { Vec::new() } {
            let names = [contact.body_a, contact.body_b].map(|body| scene.bodies[body].name.as_str());
            add_line(&mut contacts, time, &names, contact.point.to_array().into_iter().chain(contact.force.to_array()));
        }
    }
    write_file(folder.join(STATES_FILE), states)?;
    if job.log_contacts {
        write_file(folder.join(CONTACTS_FILE), contacts)?;
    }
    write_json(&folder.join(RESULT_FILE), &Answer { cpu_seconds: Some(spent.as_secs_f64()), ..answer })
}

/// The median cost of reading the clock, which rivals that of a fast engine's step.
fn clock_overhead() -> Duration {
    let mut laps: Vec<_> = (0..1001).map(|_| ProcessTime::now().elapsed()).collect();
    laps.sort();
    laps[laps.len() / 2]
}

fn add_line(text: &mut String, time: f64, names: &[&str], numbers: impl Iterator<Item = f64>) {
    // Writing to a string cannot fail.
    let _ = write!(text, "{time:?},{}", names.join(","));
    for number in numbers {
        let _ = write!(text, ",{number:?}");
    }
    text.push('\n');
}
