//! What the live page sends. Points and directions are in stage space.

use serde::Deserialize;

/// The page asks for each frame, so a sandbox that nobody watches costs nothing.
#[derive(Deserialize)]
pub struct Poll {
    /// Names the set that the page already has.
    pub revision: u64,
    pub commands: Vec<Command>,
    /// Whether the page is showing contacts.
    pub contacts: bool,
}

#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "camelCase")]
pub enum Command {
    Play {
        playing: bool,
    },
    Step,
    Speed {
        speed: f64,
    },
    Reset,
    /// One of the choices, or with no name the user's own scene.
    Open {
        name: Option<String>,
    },
    /// Pulls a point, given in the body's frame, towards the target.
    Drag {
        body: usize,
        point: [f64; 3],
        target: [f64; 3],
    },
    Release,
    /// Throws a ball from one point so that it passes through the other.
    Throw {
        from: [f64; 3],
        at: [f64; 3],
    },
    Settings {
        substeps: Option<u32>,
        iterations: Option<u32>,
        solver: Option<String>,
    },
    /// Goes back to the scene's own settings.
    Restore,
}
