//! Carries out the page's commands and tells it how things stand.

use std::time::{Duration, Instant, SystemTime};

use serde_json::{Value, json};
use taut_scene::{Frame, Recording, Settings, SimError, Solver, Strands};

use super::game::Game;
use super::library::{Library, SceneName};
use super::protocol::{Command, Poll};
use super::{MAX_TRIANGLES, Source};
use crate::Error;
use crate::page::set::Set;
use crate::page::track::{self, Track};
use crate::stage::Stage;

/// A longer gap between polls, in s, means that the page was hidden or busy. That time is not made up.
const LONGEST_GAP: f64 = 0.25;
const FILE_CHECK_INTERVAL: Duration = Duration::from_millis(250);
/// The most hair points in one answer.
const MAX_STRAND_POINTS: usize = 60_000;
const SPEEDS: std::ops::RangeInclusive<f64> = 0.01..=10.0;

pub struct Session<'a> {
    library: Library<'a>,
    game: Option<Game>,
    /// The scene that is open.
    name: SceneName,
    playing: bool,
    speed: f64,
    /// Changes whenever the bodies do.
    revision: u64,
    /// Changes when another scene is opened.
    opened: u64,
    /// What the engine or a command last failed at. A fault in the scene's file is the library's to remember.
    problem: Option<String>,
    last_poll: Instant,
    last_file_check: Instant,
}

impl<'a> Session<'a> {
    pub fn new(source: &'a mut dyn Source) -> Result<Self, SimError> {
        let revision = first_revision();
        let (library, game) = Library::new(source)?;
        Ok(Self {
            library,
            game,
            name: None,
            playing: true,
            speed: 1.0,
            revision,
            opened: revision,
            problem: None,
            last_poll: Instant::now(),
            last_file_check: Instant::now(),
        })
    }

    /// Answers polls until there are no more.
    pub fn serve(&mut self, mut next: impl FnMut() -> Option<super::http::Call>) -> Result<(), Error> {
        let mut waiting = None;
        loop {
            // The stage is costly to set, so it stays for as long as the bodies do.
            let revision = self.revision;
            let still = self.game.as_ref().map(still);
            let stage = self.game.as_ref().zip(still.as_ref());
            let stage =
                stage.map(|(game, still)| Stage::at(still, MAX_TRIANGLES, game.placement, &game.action)).transpose()?;
            while self.revision == revision {
                if let Some((poll, reply)) = waiting.take() {
                    let reply: std::sync::mpsc::Sender<_> = reply;
                    // A page that has gone needs no answer.
                    let _ = reply.send(Ok(self.report(&poll, stage.as_ref()).to_string()));
                }
                let Some((body, reply)) = next() else { return Ok(()) };
                match serde_json::from_slice::<Poll>(&body) {
                    Ok(poll) => {
                        self.update(&poll);
                        waiting = Some((poll, reply));
                    }
                    Err(error) => drop(reply.send(Err(error.to_string()))),
                }
            }
        }
    }

    /// Opens a scene. If that fails, the one that was open stays.
    fn open(&mut self, name: &SceneName) -> Result<(), SimError> {
        if let Some(game) = self.library.open(name)? {
            self.replace_game(game);
            self.name.clone_from(name);
            self.opened = self.revision;
            self.playing = true;
        }
        Ok(())
    }

    /// Takes up the newest version of the source's own scene, if it is good.
    fn reload(&mut self) {
        if let Some(game) = self.library.reload_own() {
            self.replace_game(game);
        }
    }

    fn replace_game(&mut self, game: Game) {
        self.game = Some(game);
        self.revision += 1;
        self.problem = None;
    }

    /// What is wrong with the file of the scene that is open.
    fn file_fault(&self) -> Option<&str> {
        self.library.own_fault().filter(|_| self.name.is_none())
    }

    fn update(&mut self, poll: &Poll) {
        let gap = std::mem::replace(&mut self.last_poll, Instant::now()).elapsed().as_secs_f64().min(LONGEST_GAP);
        let revision = self.revision;
        let mut outcome = Ok(());
        if self.name.is_none() && self.last_file_check.elapsed() >= FILE_CHECK_INTERVAL {
            self.last_file_check = Instant::now();
            if self.library.source.has_changed() {
                self.reload();
            }
        }
        for command in &poll.commands {
            outcome = self.obey(command).and(outcome);
        }
        // A page that does not have these bodies yet first sees them where they start.
        if let Some(game) = self.game.as_mut().filter(|_| self.playing && poll.revision == revision) {
            let advanced = game.advance(gap * self.speed);
            self.playing = advanced.is_ok();
            outcome = advanced.and(outcome);
        }
        if let Err(error) = outcome {
            self.problem = Some(error.to_string());
        }
    }

    fn obey(&mut self, command: &Command) -> Result<(), SimError> {
        match (command, &mut self.game) {
            (Command::Open { name }, _) => self.open(name)?,
            (&Command::Play { playing }, _) => self.playing = playing,
            (&Command::Speed { speed }, _) => self.speed = speed.clamp(*SPEEDS.start(), *SPEEDS.end()),
            (_, None) => {}
            (Command::Step, Some(game)) => {
                self.playing = false;
                game.step()?;
            }
            (Command::Reset, Some(game)) => {
                game.reset(self.library.source)?;
                self.revision += 1;
                self.problem = None;
                // The fault may have been in a mesh or an include, whose changes go unseen.
                if self.file_fault().is_some() {
                    self.reload();
                }
            }
            (&Command::Drag { body, point, target }, Some(game)) => game.drag(body, point.into(), target.into())?,
            (Command::Release, Some(game)) => game.simulator.drag(None)?,
            (&Command::Throw { from, at }, Some(game)) => {
                game.throw(from.into(), at.into())?;
                self.revision += 1;
            }
            (Command::Settings { substeps, iterations, solver }, Some(game)) => {
                let solver = solver.as_deref().map(solver_named).transpose()?;
                let own = game.own_settings;
                let mut overrides = self.library.overrides(&self.name);
                // A field that is put back to the scene's value overrides nothing.
                overrides.substeps = substeps.or(overrides.substeps).filter(|&count| Some(count) != own.substeps);
                overrides.iterations =
                    iterations.or(overrides.iterations).filter(|&count| Some(count) != own.iterations);
                overrides.solver = solver.or(overrides.solver).filter(|&solver| Some(solver) != own.solver);
                self.override_settings(overrides)?;
            }
            (Command::Restore, Some(_)) => self.override_settings(Settings::default())?,
        }
        Ok(())
    }

    fn override_settings(&mut self, overrides: Settings) -> Result<(), SimError> {
        self.game.iter_mut().try_for_each(|game| game.override_settings(overrides))?;
        self.library.set_overrides(self.name.clone(), overrides);
        self.problem = None;
        Ok(())
    }

    fn report(&self, poll: &Poll, stage: Option<&Stage>) -> Value {
        let problems: Vec<&str> = self.file_fault().into_iter().chain(self.problem.as_deref()).collect();
        let mut report = json!({
            "revision": self.revision,
            "opened": self.opened,
            "playing": self.playing,
            "speed": self.speed,
            "problem": (!problems.is_empty()).then(|| problems.join("\n")),
        });
        if poll.revision != self.revision {
            let choices = self.library.source.choices().into_iter();
            report["choices"] = choices.map(|c| json!({ "name": c.name, "description": c.description })).collect();
            report["own"] = json!(self.library.own_title());
            report["set"] = json!(stage.map(|stage| Set::new(stage, None)));
        }
        if let Some((game, stage)) = self.game.as_ref().zip(stage) {
            report["scene"] = json!({
                "title": game.scene.name,
                "settings": fields(game.simulator.settings().or(game.scene.settings)),
                "ownSettings": fields(game.own_settings),
                "track": live_track(stage, &game.frame(), poll),
            });
        }
        report
    }
}

/// From the clock, so that a page left from an earlier run catches up.
pub fn first_revision() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(1, |since| since.as_millis() as u64)
}

/// One frame, with all that the page shows of it.
pub fn live_track(stage: &Stage, frame: &Frame, poll: &Poll) -> Track {
    let frames = [frame];
    let points: usize = stage.recording.strands.iter().map(Strands::point_count).sum();
    let mut track = Track::new(stage, &frames);
    track.velocities = Some(track::velocities(stage, &frames));
    track.contacts = poll.contacts.then(|| track::contacts(stage, &frames, usize::MAX));
    track.strands = (points > 0).then(|| track::strands(stage, &frames, points.div_ceil(MAX_STRAND_POINTS)));
    track
}

/// The settings that the page has fields for.
fn fields(settings: Settings) -> Value {
    json!({
        "substeps": settings.substeps,
        "iterations": settings.iterations,
        "solver": settings.solver.unwrap_or_default().name(),
    })
}

/// A recording of the present moment alone.
fn still(game: &Game) -> Recording {
    let mut recording = Recording::new(game.scene.clone());
    recording.strands = game.simulator.strands();
    recording.push(game.frame());
    recording
}

fn solver_named(name: &str) -> Result<Solver, SimError> {
    let found = Solver::ALL.into_iter().find(|solver| solver.name() == name);
    found.ok_or_else(|| SimError::new(format!("solver is {name:?}; give auto, iterative or direct")))
}
