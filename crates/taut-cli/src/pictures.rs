//! The flags that ask for replays, pictures and animations, shared by every command that simulates.

use std::path::{Path, PathBuf};

use taut_formats::{OutputFile, suggest, write_file};
use taut_scene::{Camera, Recording, Scene};
use taut_view::{Page, Picture, Run, Viewpoint};

use crate::outcome::Error;
use crate::{numbers, print};

/// A picture of the end needs earlier frames only to place its camera, so they may take no more than this.
const STILL_MEMORY: usize = 32 << 20;

/// The files to draw.
#[derive(clap::Args, Clone, Debug, Default)]
#[command(next_help_heading = "Pictures")]
pub struct PictureArgs {
    /// Write a replay: one web page that works offline
    #[arg(long, value_name = "FILE.html")]
    replay: Option<PathBuf>,
    /// Open the replay in the browser
    #[arg(long, requires = "replay")]
    open: bool,
    /// Thin the replay to this many megabytes [default: 10]
    #[arg(long, value_name = "MB", requires = "replay", value_parser = megabytes, allow_negative_numbers = true)]
    replay_limit: Option<usize>,
    /// Draw a picture of the last frame; needs no GPU or browser
    #[arg(long, value_name = "FILE")]
    png: Option<PathBuf>,
    /// Draw the picture at this time in seconds instead
    #[arg(long, value_name = "S", requires = "png", value_parser = numbers::at_least_zero, allow_negative_numbers = true)]
    png_at: Option<f64>,
    /// The picture's size in pixels [default: 1280x720]
    #[arg(long, value_name = "WxH", requires = "png", value_parser = size)]
    png_size: Option<(u32, u32)>,
    /// Where the picture and the replay look from, in degrees from +x and above the horizon
    #[arg(long, value_name = "AZIMUTH,ELEVATION[,ZOOM]", value_parser = viewpoint, allow_hyphen_values = true)]
    camera: Option<Viewpoint>,
    /// Draw what one of the scene's own cameras sees, by default at its own size
    #[arg(long, value_name = "CAMERA", requires = "png")]
    png_from: Option<String>,
    /// Write a glTF animation, for Blender and other viewers
    #[arg(long, value_name = "FILE.glb")]
    gltf: Option<PathBuf>,
}

fn megabytes(text: &str) -> Result<usize, String> {
    // Browsers refuse a string of more than 512 MiB.
    let limit = numbers::finite(text).ok().filter(|limit| (0.2..=500.0).contains(limit));
    limit.map(|limit| (limit * 1e6) as usize).ok_or_else(|| "give 0.2 to 500 megabytes".to_owned())
}

fn size(text: &str) -> Result<(u32, u32), String> {
    let sides = text.split_once(['x', 'X', '×']).and_then(|(w, h)| w.trim().parse().ok().zip(h.trim().parse().ok()));
    let (width, height) = sides.ok_or("give a width and a height, as in 1920x1080")?;
    Picture::check_size(width, height).map_err(|error| error.to_string())?;
    Ok((width, height))
}

fn viewpoint(text: &str) -> Result<Viewpoint, String> {
    const CURE: &str = "give two angles in degrees and perhaps a zoom, as in -60,20 or -60,20,1.5";
    let numbers = text.split(',').map(|number| number.trim().trim_end_matches("deg").trim().parse().map_err(|_| CURE));
    let viewpoint = match numbers.collect::<Result<Vec<f64>, _>>()?[..] {
        [azimuth, elevation] => Viewpoint::new(azimuth, elevation, 1.0),
        [azimuth, elevation, zoom] => Viewpoint::new(azimuth, elevation, zoom),
        _ => return Err(CURE.into()),
    };
    viewpoint.map_err(|error| error.to_string())
}

impl PictureArgs {
    /// The files that will be written.
    pub fn outputs(&self) -> impl Iterator<Item = &Path> {
        [&self.replay, &self.png, &self.gltf].into_iter().filter_map(Option::as_deref)
    }

    /// Checks the paths, so that a bad one fails before the run, and starts the recording; `None` if none is wanted.
    ///
    /// A scene with no name is named after `source`.
    pub fn start(&self, source: &Path, record: impl FnOnce() -> Recording) -> Result<Option<Pictures<'_>>, Error> {
        if self.camera.is_some() && self.replay.is_none() && self.png.is_none() {
            return Err("--camera has nothing to aim; add --png FILE or --replay FILE.html".into());
        }
        if self.replay.is_none() && self.png.is_none() && self.gltf.is_none() {
            return Ok(None);
        }
        check("--replay", self.replay.as_deref(), &["html", "htm"])?;
        check("--png", self.png.as_deref(), &["png"])?;
        check("--gltf", self.gltf.as_deref(), &["glb"])?;
        let mut recording = record();
        self.own_camera(&recording.scene)?;
        if recording.scene.name.is_empty() {
            recording.scene.name = source.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        }
        if self.replay.is_none() && self.gltf.is_none() && self.png_at.is_none() {
            recording.memory_limit = STILL_MEMORY;
        }
        Ok(Some(Pictures { recording, args: self }))
    }
}

/// Tries whether a file can be written.
///
/// Another format's extension is refused: it may be the scene, named after a flag that lacks its file.
fn check(flag: &str, path: Option<&Path>, extensions: &[&str]) -> Result<(), Error> {
    let Some(path) = path else { return Ok(()) };
    if path.extension().is_some_and(|given| !extensions.iter().any(|known| given.eq_ignore_ascii_case(known))) {
        return Err(format!("{flag} {}: give a file name that ends in .{}", path.display(), extensions[0]).into());
    }
    // A pipe must be opened only once.
    if path.metadata().ok().is_none_or(|existing| existing.is_file() || existing.is_dir()) {
        OutputFile::create(path)?;
    }
    Ok(())
}

/// Files that wait for a recording.
pub struct Pictures<'a> {
    /// The caller feeds it.
    pub recording: Recording,
    args: &'a PictureArgs,
}

impl Pictures<'_> {
    /// Draws the files and puts them in place.
    pub fn write(self) -> Result<(), Error> {
        self.write_beside("", None)
    }

    /// The same, with a label on the replay and perhaps another run beside it.
    pub fn write_beside(self, label: &str, other: Option<Run>) -> Result<(), Error> {
        let Self { recording, args } = self;
        if let Some(file) = &args.replay {
            let mut page = Page::new(&recording.scene.name).with_run(Run::new(&recording).with_label(label));
            page = other.into_iter().fold(page, Page::with_run);
            page = args.camera.into_iter().fold(page, Page::with_viewpoint);
            let page = page.with_max_bytes(args.replay_limit.unwrap_or(Page::DEFAULT_MAX_BYTES)).html()?;
            print::warnings(page.notes.iter().map(|note| format!("{note} (--replay-limit sets the size)")));
            write_file(file, page.content)?;
        }
        if let Some(file) = &args.png {
            let picture = args.picture(&recording);
            let seen = args.own_camera(&recording.scene)?.map(|camera| picture.through(&camera)?.png());
            write_file(file, seen.unwrap_or_else(|| picture.png())?)?;
        }
        if let Some(file) = &args.gltf {
            let animation = taut_view::gltf(&recording)?;
            print::warnings(&animation.notes);
            write_file(file, animation.content)?;
        }
        if let Some(path) = args.replay.as_ref().filter(|_| args.open) {
            open_in_browser(std::path::absolute(path)?.as_ref());
        }
        Ok(())
    }
}

impl PictureArgs {
    fn own_camera(&self, scene: &Scene) -> Result<Option<Camera>, Error> {
        let Some(name) = &self.png_from else { return Ok(None) };
        let cameras = &scene.rig.cameras;
        let mut camera = cameras.iter().find(|camera| camera.name == *name).cloned().ok_or_else(|| {
            let names = cameras.iter().map(|camera| camera.name.as_str());
            let cure = if cameras.is_empty() { "add one to it".into() } else { suggest(name, names) };
            format!("--png-from {name}: the scene has no such camera; {cure}")
        })?;
        camera.size = self.png_size.map_or(camera.size, Into::into);
        camera.validate(scene.bodies.len())?;
        Ok(Some(camera))
    }

    fn picture<'r>(&self, recording: &'r Recording) -> Picture<'r> {
        let end = recording.frames().last().map_or(0.0, |frame| frame.time);
        let late = self.png_at.filter(|&time| time > end * (1.0 + 1e-9));
        print::warnings(
            late.map(|time| format!("--png-at {time} is after the run's end, so the picture shows {end:.3} s")),
        );
        let picture =
            self.png_size.into_iter().fold(Picture::new(recording), |p, (width, height)| p.with_size(width, height));
        let picture = self.png_at.into_iter().fold(picture, Picture::with_time);
        self.camera.into_iter().fold(picture, Picture::with_viewpoint)
    }
}

/// Opens a file or an address. A machine with no browser is no failure, since the user can open it elsewhere.
pub fn open_in_browser(target: &std::ffi::OsStr) {
    if open::that_detached(target).is_err() {
        print::note(format_args!("no browser could be started; open {} yourself", target.display()));
    }
}
