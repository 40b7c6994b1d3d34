//! PNG pictures, with no GPU.
//!
//! A picture is the mean of many passes (Haeberli and Akeley, "The accumulation buffer", 1990). Each has its own shift
//! within the pixel, its own point of the sun's disc and its own direction of the sky, which together give smooth
//! edges, soft shadows and dark crevices.

mod lens;
mod raster;
mod shade;
mod shadow;
mod soup;

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use taut_scene::{Frame, Recording, Vec3};

use crate::camera::{Basis, Camera, Viewpoint, direction};
use crate::stage::{Bounds, Stage};
use crate::{Error, Image, Renderer, look};
use lens::Lens;
use raster::NOTHING;
pub(crate) use raster::{Raster, clipped};
use shade::Shader;
use shadow::ShadowMap;
use soup::Soup;

/// Enough for 8K.
const MAX_SIDE: u32 = 8192;
/// Meshes are coarsened past this many triangles, which is several to a pixel.
const MAX_TRIANGLES: usize = 4_000_000;
const PASSES: std::ops::RangeInclusive<usize> = 12..=40;
/// Crowded scenes, whose grain hides the banding, get fewer passes: about this many triangles in all.
const TRIANGLE_BUDGET: usize = 24_000_000;
/// The buffers of all threads together hold about this many pixels at most.
const PIXEL_BUDGET: usize = 32_000_000;
/// The angular radius of the sun, in rad: far larger than the real one, for soft shadows.
const SUN_RADIUS: f64 = 0.032;
/// Light is summed in integers of this many to the unit, so that the order of the passes cannot matter.
const LIGHT_STEPS: f64 = 16384.0;
/// The turn between successive points of a sunflower spiral, in rad.
const GOLDEN_ANGLE: f64 = 2.399_963_229_728_653;

/// A picture of one moment of a recording.
#[derive(Clone, Copy, Debug)]
pub struct Picture<'a> {
    recording: &'a Recording,
    size: [u32; 2],
    time: Option<f64>,
    viewpoint: Option<Viewpoint>,
}

impl<'a> Picture<'a> {
    /// The last frame, at 1280 × 720 pixels, from a direction that suits it.
    pub fn new(recording: &'a Recording) -> Self {
        Self { recording, size: [1280, 720], time: None, viewpoint: None }
    }

    /// Sets the size in pixels, from 1 to 8,192 each way.
    pub fn with_size(self, width: u32, height: u32) -> Self {
        Self { size: [width, height], ..self }
    }

    /// Shows the frame that is nearest to this time, in s.
    pub fn with_time(self, time: f64) -> Self {
        Self { time: Some(time), ..self }
    }

    /// Sets the direction to look from.
    pub fn with_viewpoint(self, viewpoint: Viewpoint) -> Self {
        Self { viewpoint: Some(viewpoint), ..self }
    }

    /// Whether a picture can have this size, so that a caller can ask before a long run.
    pub fn check_size(width: u32, height: u32) -> Result<(), Error> {
        if [width, height].iter().all(|side| (1..=MAX_SIDE).contains(side)) {
            return Ok(());
        }
        Err(Error::Invalid(format!("the picture's size is {width}x{height}; give 1 to {MAX_SIDE} pixels each way")))
    }

    /// Draws the picture: red, green and blue bytes in sRGB, row by row from the top.
    pub fn pixels(&self) -> Result<Vec<u8>, Error> {
        Self::check_size(self.size[0], self.size[1])?;
        let stage = Stage::new(self.recording, MAX_TRIANGLES)?;
        let frame = self.frame()?;
        let outline = stage.outline(&[frame]);
        let bounds = Bounds::of(outline.iter().copied());
        let viewpoint = self.viewpoint.unwrap_or(Viewpoint::suiting(stage.bounds()));
        let soup = Soup::new(&stage, frame);
        let shot = Shot {
            size: self.size.map(|side| side as usize),
            camera: Camera::fitting(&outline, viewpoint, f64::from(self.size[0]) / f64::from(self.size[1]))
                .favouring(stage.subject(frame), viewpoint),
            sun: Basis::from_back(viewpoint.sun()),
            shadowed: shadowed_region(&soup, bounds),
            bounds: if bounds.radius() < stage.bounds().radius() { stage.bounds() } else { bounds },
            tile: stage.tile(),
            passes: (TRIANGLE_BUDGET / (soup.faces.len() + 2 * soup.fibres.len()).max(1))
                .clamp(*PASSES.start(), *PASSES.end()),
            soup,
        };
        Ok(shot.develop())
    }

    /// Draws the picture as a PNG file.
    pub fn png(&self) -> Result<Vec<u8>, Error> {
        encode_png(self.size, &self.pixels()?)
    }

    /// What a camera of the scene sees at the picture's time. Its size and its direction are the camera's own.
    pub fn through(&self, camera: &taut_scene::Camera) -> Result<Image, Error> {
        let scene = &self.recording.scene;
        let bodies = if self.recording.frames().is_empty() { &[][..] } else { &self.frame()?.bodies };
        let pose_of = |body: usize| bodies.get(body).map_or(scene.bodies[body].pose, |own| own.state.pose);
        Renderer::new(scene)?.render_posed(camera, &pose_of)
    }

    fn frame(&self) -> Result<&'a Frame, Error> {
        let frames = self.recording.frames();
        match self.time {
            Some(time) if !time.is_finite() => {
                Err(Error::Invalid(format!("the picture's time is {time}; give a finite number of seconds")))
            }
            Some(time) => {
                let before = frames.windows(2).take_while(|pair| pair[0].time.midpoint(pair[1].time) < time).count();
                Ok(&frames[before])
            }
            None => Ok(&frames[frames.len() - 1]),
        }
    }
}

/// A PNG file of red, green and blue bytes in sRGB.
pub(crate) fn encode_png([width, height]: [u32; 2], pixels: &[u8]) -> Result<Vec<u8>, Error> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width, height);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
    let written = encoder.write_header().and_then(|mut writer| {
        writer.write_image_data(pixels)?;
        writer.finish()
    });
    written.map_err(|error| Error::Invalid(format!("the picture cannot be encoded: {error}")))?;
    Ok(file)
}

/// The box round everything that casts a shadow, cut down to the neighbourhood of the action.
fn shadowed_region(soup: &Soup, action: Bounds) -> Bounds {
    let faces = soup.faces.iter().filter(|face| !soup.pieces[face.piece as usize].floor);
    let casters = Bounds::of(faces.map(|face| soup.positions[face.corners[0] as usize]));
    casters.intersection(action.grown(action.radius())).union(action).grown(0.02 * action.radius())
}

/// All that the passes share.
struct Shot<'a> {
    soup: Soup<'a>,
    size: [usize; 2],
    camera: Camera,
    sun: Basis,
    shadowed: Bounds,
    bounds: Bounds,
    tile: f64,
    passes: usize,
}

impl Shot<'_> {
    fn develop(&self) -> Vec<u8> {
        let [width, height] = self.size;
        let rows: Vec<_> = (0..height).map(|_| Mutex::new(vec![[0; 3]; width])).collect();
        let next_pass = AtomicUsize::new(0);
        let work = || {
            let mut film = Raster::new(width, height, NOTHING);
            let side = width.max(height).clamp(64, 2048);
            let mut maps = [side * 3 / 2, side * 2 / 3].map(|side| ShadowMap::new(side, self.shadowed));
            let claim = || Some(next_pass.fetch_add(1, Ordering::Relaxed)).filter(|&pass| pass < self.passes);
            std::iter::from_fn(claim).for_each(|pass| self.add_pass(pass, &mut film, &mut maps, &rows));
        };
        let cores = thread::available_parallelism().map_or(1, usize::from);
        thread::scope(|scope| {
            for _ in 1..cores.min(self.passes).min(PIXEL_BUDGET / (4 * width * height + self.soup.positions.len())) {
                scope.spawn(work);
            }
            work();
        });
        let sums = rows.into_iter().flat_map(|row| row.into_inner().unwrap_or_default()).flatten();
        sums.map(|sum: u32| look::display(f64::from(sum) / (LIGHT_STEPS * self.passes as f64))).collect()
    }

    fn add_pass(&self, pass: usize, film: &mut Raster, maps: &mut [ShadowMap; 2], rows: &[Mutex<Vec<[u32; 3]>>]) {
        let share = (pass as f64 + 0.5) / self.passes as f64;
        let turn = pass as f64 * GOLDEN_ANGLE;
        let on_disc = direction(turn, 0.0) * (SUN_RADIUS * share.sqrt());
        maps[0].cast(&self.soup, self.sun.global(on_disc + Vec3::Z).normalized().unwrap_or(self.sun.back));
        maps[1].cast(&self.soup, direction(turn, share.asin()));
        // Steps of 1/p and 1/p², where p³ = p + 1, cover a square evenly for any number of passes.
        let shift = [0.754_877_666_2, 0.569_840_291_0].map(|step| (0.5 + step * pass as f64).fract() - 0.5);
        let lens = Lens::new(self.camera, film, shift);
        // Glass is in its share of the passes. The step is unrelated to the others, so that it is lit fairly.
        lens.expose(&self.soup, (0.5 + pass as f64 * std::f64::consts::SQRT_2).fract(), film);

        let shader = Shader::new(&self.soup, maps, self.camera.eye(), self.bounds, self.tile);
        for (row, (pixels, sums)) in film.pixels.chunks(film.width).zip(rows).enumerate() {
            let backdrop = look::mix(look::BACKDROP_TOP, look::BACKDROP_BOTTOM, row as f64 / film.height as f64);
            let Ok(mut sums) = sums.lock() else { return };
            for (column, (&(nearness, mark), sum)) in pixels.iter().zip(sums.iter_mut()).enumerate() {
                let point = shader.eye + lens.ray(column, row) * (1.0 / f64::from(nearness));
                let light = if mark == NOTHING { backdrop } else { shader.light(mark, point, backdrop) };
                for (sum, light) in sum.iter_mut().zip(light.to_array()) {
                    *sum += u32::from((light * LIGHT_STEPS) as u16);
                }
            }
        }
    }
}
