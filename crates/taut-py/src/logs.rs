//! The logs of `taut run`, for a world that Python steps.

use std::path::Path;

use taut_formats::mcap::FoxgloveLog;
use taut_formats::{ContactLog, Diagnostic, Result, StateLog, extension, is_same_place};

use crate::member::Member;

enum States {
    Csv(StateLog),
    Mcap(Box<FoxgloveLog>),
}

pub struct Logs {
    states: States,
    contacts: Option<ContactLog>,
    /// Their own count, which goes on through a reset of the world.
    steps: u64,
}

fn wrong_format(path: &Path, formats: &str) -> Diagnostic {
    Diagnostic::new("this log is not written in that format").in_file(path).cure(format!("name a {formats} file"))
}

impl Logs {
    /// Opens the files and logs the present states.
    pub fn start(world: &Member, states: &Path, contacts: Option<&Path>) -> Result<Self> {
        let scene = &world.model.get().scene;
        let contacts = contacts.map(|path| match extension(path).as_str() {
            _ if is_same_place(path, states) => {
                Err(Diagnostic::new("both logs name this file").in_file(path).cure("give each its own"))
            }
            "csv" => ContactLog::create(path, scene),
            _ => Err(wrong_format(path, ".csv")),
        });
        let states = match extension(states).as_str() {
            "csv" => States::Csv(StateLog::create(states, scene)?),
            "mcap" => States::Mcap(Box::new(FoxgloveLog::create(states, scene)?)),
            _ => return Err(wrong_format(states, ".csv or .mcap")),
        };
        let mut logs = Self { states, contacts: contacts.transpose()?, steps: world.steps };
        logs.record_states(world).map(|()| logs)
    }

    fn time(&self, world: &Member) -> f64 {
        self.steps as f64 * world.model.get().dt
    }

    fn record_states(&mut self, world: &Member) -> Result<()> {
        let time = self.time(world);
        match &mut self.states {
            States::Csv(log) => log.record(time, world.engine.as_ref()),
            States::Mcap(log) => log.record(time, world.engine.as_ref()),
        }
    }

    /// Logs the step that the world has just taken.
    pub fn observe(&mut self, world: &Member) -> Result<()> {
        self.steps += 1;
        self.record_states(world)?;
        let time = self.time(world);
        self.contacts.iter_mut().try_for_each(|log| log.record(time, world.engine.as_ref()))
    }

    /// Puts the files in their places.
    pub fn commit(self) -> Result<()> {
        match self.states {
            States::Csv(log) => log.commit()?,
            States::Mcap(log) => log.commit()?,
        }
        self.contacts.map_or(Ok(()), ContactLog::commit)
    }
}
