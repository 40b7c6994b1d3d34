//! `taut view`: a running scene in the browser.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use taut_scene::{Scene, SimError, Simulator};
use taut_view::{Choice, Sandbox, Source};

use crate::engine::{self, SettingsArgs};
use crate::examples::{EXAMPLES, Example};
use crate::outcome::{Outcome, Verdict};
use crate::pictures::open_in_browser;
use crate::print;
use crate::scene_args::SceneArgs;

/// Tried first, so that a page left open finds the next run. It spells TAUT on a telephone.
const USUAL_PORT: u16 = 8288;

/// The arguments of `taut view`.
#[derive(clap::Args)]
pub struct Args {
    /// A .toml, .sdf, .world, .urdf or .xml file, reloaded when it changes, or a built-in example [default: offer them all]
    scene: Option<PathBuf>,
    /// The port on 127.0.0.1; 0 for any free one [default: 8288, or any free one if that is taken]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Only print the address, as when the output is not a terminal
    #[arg(long)]
    no_open: bool,
    #[command(flatten)]
    settings: SettingsArgs,
    #[command(flatten)]
    reading: SceneArgs,
}

/// Serves the live page until the user interrupts.
pub fn run(args: &Args) -> Outcome {
    let sandbox = match args.port {
        Some(port) => Sandbox::bind(port)?,
        None => Sandbox::bind(USUAL_PORT).or_else(|_| Sandbox::bind(0))?,
    };
    let address = format!("http://{}/", sandbox.address());
    sandbox.serve(&mut Scenes { args, stamp: None }, || {
        // The page is of use even if nothing reads the output.
        let _ = print::line(&address);
        print::note("Open that address in a browser. Ctrl-C stops the sandbox.");
        if !args.no_open && std::io::stdout().is_terminal() {
            open_in_browser(address.as_ref());
        }
    })?;
    Ok(Verdict::Done)
}

/// The scene on the command line, and the built-in ones.
struct Scenes<'a> {
    args: &'a Args,
    /// How the file was when it was last read.
    stamp: Option<(SystemTime, u64)>,
}

fn stamp(file: &Path) -> Option<(SystemTime, u64)> {
    let metadata = file.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

impl Source for Scenes<'_> {
    fn open(&mut self, choice: Option<&str>) -> Result<Option<Scene>, SimError> {
        let (loaded, path) = match (choice, &self.args.scene) {
            (Some(name), _) => {
                (Example::find(name).map_err(SimError::new)?.load().map_err(Into::into), Path::new(name))
            }
            (None, Some(path)) => {
                self.stamp = stamp(path);
                (self.args.reading.load(path), path.as_path())
            }
            (None, None) => return Ok(None),
        };
        let loaded = loaded.map_err(|error| SimError::new(error.to_string()))?;
        print::warnings(&loaded.warnings);
        let mut scene = loaded.scene;
        self.args.settings.apply(&mut scene);
        if scene.name.is_empty() {
            scene.name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        }
        Ok(Some(scene))
    }

    fn start(&self, scene: &Scene) -> Result<Box<dyn Simulator>, SimError> {
        engine::start(scene, self.args.settings.precision)
    }

    fn choices(&self) -> Vec<Choice> {
        EXAMPLES.iter().map(|example| Choice::new(example.name, example.description())).collect()
    }

    fn has_changed(&mut self) -> bool {
        // An editor that saves by renaming leaves a moment with no file, which is not a change yet.
        self.args.scene.as_deref().and_then(stamp).is_some_and(|now| Some(now) != self.stamp)
    }
}
