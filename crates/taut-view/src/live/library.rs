//! The scenes that the sandbox can open, and the user's settings for each.

use std::collections::HashMap;

use taut_scene::{Scene, Settings, SimError};

use super::Source;
use super::game::Game;

/// One of the source's choices, or `None` for its own scene.
pub type SceneName = Option<String>;

pub struct Library<'a> {
    pub source: &'a mut dyn Source,
    /// The last version of the source's own scene that ran.
    own: Option<Scene>,
    /// Why the newest version does not. Only a good version clears it.
    own_fault: Option<String>,
    /// What the user has set in the page's fields, which outlasts a reset, a reload and a look at another scene.
    overrides: HashMap<SceneName, Settings>,
}

impl<'a> Library<'a> {
    /// Also opens the source's own scene, if it has one.
    pub fn new(source: &'a mut dyn Source) -> Result<(Self, Option<Game>), SimError> {
        let mut library = Self { source, own: None, own_fault: None, overrides: HashMap::new() };
        let game = library.read_own()?;
        Ok((library, game))
    }

    pub fn own_title(&self) -> Option<&str> {
        self.own.as_ref().map(|scene| scene.name.as_str())
    }

    pub fn own_fault(&self) -> Option<&str> {
        self.own_fault.as_deref()
    }

    /// Starts a scene afresh. If the source's own has a fault, that is its last good version.
    pub fn open(&mut self, name: &SceneName) -> Result<Option<Game>, SimError> {
        let scene = match name {
            Some(choice) => self.source.open(Some(choice))?,
            None => match self.reload_own() {
                Some(game) => return Ok(Some(game)),
                None => self.own.clone(),
            },
        };
        scene.map(|scene| Game::open(self.source, scene, self.overrides(name))).transpose()
    }

    /// Reads the source's own scene again and starts it, or else notes its fault.
    pub fn reload_own(&mut self) -> Option<Game> {
        self.read_own().inspect_err(|fault| self.own_fault = Some(fault.to_string())).ok().flatten()
    }

    fn read_own(&mut self) -> Result<Option<Game>, SimError> {
        let Some(scene) = self.source.open(None)? else { return Ok(None) };
        // The later word wins: an edit to a setting in the file ends the override of that setting.
        let before = self.own.as_ref().map_or(scene.settings, |own| own.settings);
        let mut overrides = self.overrides(&None);
        overrides.substeps.take_if(|_| scene.settings.substeps != before.substeps);
        overrides.iterations.take_if(|_| scene.settings.iterations != before.iterations);
        overrides.solver.take_if(|_| scene.settings.solver != before.solver);

        let game = Game::open(self.source, scene.clone(), overrides)?;
        self.own = Some(scene);
        self.own_fault = None;
        self.set_overrides(None, overrides);
        Ok(Some(game))
    }

    pub fn overrides(&self, name: &SceneName) -> Settings {
        self.overrides.get(name).copied().unwrap_or_default()
    }

    pub fn set_overrides(&mut self, name: SceneName, overrides: Settings) {
        self.overrides.insert(name, overrides);
    }
}
