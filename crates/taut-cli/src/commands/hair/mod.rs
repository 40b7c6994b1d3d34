//! `taut hair`: simulates grooms on a moving head.

mod backend;
mod dump;
mod motion;
mod setup;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use serde_json::json;
use taut_hair::{Drawing, Hair, JitterCheck};
use taut_scene::{BodyState, Frame, Recording, Vec3};

use self::backend::{Backend, Head};
use self::dump::Dump;
use self::motion::Motion;
use self::setup::SetupArgs;
use super::run::summary::StepTimes;
use crate::outcome::{Error, Outcome, Verdict};
use crate::pictures::PictureArgs;
use crate::progress::Progress;
use crate::{numbers, print};

/// How long hair is given to settle after the motion if nothing says otherwise, in s.
const SETTLING_TIME: f64 = 5.0;
/// The jitter check reads this many frames at the end, as TressFX's does.
const JITTER_FRAMES: u64 = 50;
/// More frames than this would take weeks, so they are a slip in `--rate` or `--duration`.
const MAX_FRAMES: f64 = 1e10;

/// The arguments of `taut hair`.
#[derive(clap::Args)]
pub struct Args {
    /// How the roots and the colliders move
    #[arg(long, value_enum, default_value_t)]
    motion: Motion,
    /// The point that they turn about, in metres [default: 0,0,0]
    #[arg(long, value_name = "X,Y,Z", value_parser = setup::point, allow_hyphen_values = true)]
    pivot: Option<Vec3>,
    /// The simulated time in seconds [default: the motion's, and 5 more]
    #[arg(long, value_name = "S", value_parser = numbers::at_least_zero, allow_negative_numbers = true)]
    duration: Option<f64>,
    /// Frames in each second; hair steps at its own fixed rate whatever this is
    #[arg(long, value_name = "HZ", default_value = "60", value_parser = numbers::positive, allow_negative_numbers = true)]
    rate: f64,
    /// What does the work
    #[arg(long, value_enum, default_value_t)]
    backend: Backend,
    /// Write the guides at each frame: f32, frames x strands x points x 3
    #[arg(long, value_name = "FILE.npy")]
    dump: Option<PathBuf>,
    /// Start the dump at this time in seconds [default: 0]
    #[arg(long, value_name = "S", requires = "dump", value_parser = numbers::at_least_zero, allow_negative_numbers = true)]
    dump_from: Option<f64>,
    /// Print the share of free points that flicker in the last 50 frames; the exit status is 1 if any do
    #[arg(long)]
    jitter_check: bool,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    setup: SetupArgs,
    #[command(flatten)]
    pictures: PictureArgs,
}

/// Simulates the grooms, writes the files that were asked for and prints how it went.
pub fn run(args: &Args) -> Outcome {
    let frames = args.frame_count()?;
    let (hair, scene, mut warnings) = args.setup.build()?;
    let files = [&args.dump, &args.setup.write].into_iter().filter_map(Option::as_deref);
    taut_formats::reserve_outputs(files.chain(args.pictures.outputs()))?;
    let mut head = Head::new(hair, args.backend, &mut warnings)?;
    print::warnings(&warnings);
    let hair = head.read()?;
    let start_dump = |path| Dump::start(path, hair, args.dump_from.unwrap_or(0.0) * args.rate, frames);
    let mut dump = args.dump.as_deref().map(start_dump).transpose()?;
    let mut pictures = args.pictures.start(&args.setup.grooms[0], || {
        let mut recording = Recording::new(scene);
        let names = args.setup.grooms.iter().map(|path| path.file_stem().unwrap_or_default().to_string_lossy());
        recording.strands = hair.grooms().zip(names).map(|(groom, name)| hair.strands(groom, &name, None)).collect();
        recording
    })?;

    let progress = Progress::new(frames);
    let mut times = StepTimes::default();
    let mut jitter = JitterCheck::default();
    for frame in 0..=frames {
        let time = frame as f64 / args.rate;
        let mut step_time = Duration::ZERO;
        let pose = args.motion.pose(time, args.pivot.unwrap_or_default());
        if frame > 0 {
            let started = Instant::now();
            head.advance(taut::Pose::new(pose.position.to_array(), pose.rotation.to_array()), 1.0 / args.rate)?;
            step_time = started.elapsed();
            times.add(step_time);
            progress.advance()?;
        }
        if let Some(dump) = dump.as_mut().filter(|dump| frame >= dump.first_frame) {
            dump.record(head.read()?)?;
        }
        if args.jitter_check && frame + JITTER_FRAMES > frames {
            jitter.observe(head.read()?);
        }
        if let Some(pictures) = pictures.as_mut().filter(|p| frame == frames || p.recording.is_due(time)) {
            pictures.recording.push(picture(head.read()?, pose, time, step_time));
        }
    }
    drop(progress);
    dump.map(Dump::commit).transpose()?;
    pictures.map(|pictures| pictures.write()).transpose()?;
    args.setup.write(head.read()?)?;
    args.report(&mut head, frames, &times, &jitter, &warnings)?;
    Ok(if jitter.share() > 0.0 { Verdict::Problem } else { Verdict::Done })
}

fn picture(hair: &Hair, pose: taut_scene::Pose, time: f64, step_time: Duration) -> Frame {
    let mut frame = Frame::at(time);
    let mut drawing = Drawing::default();
    frame.bodies = vec![BodyState { pose, ..BodyState::default() }.into()];
    frame.step_time = step_time;
    for groom in hair.grooms() {
        hair.draw(groom, [0.0; 3], &mut drawing);
        frame.strand_points.append(&mut drawing.points);
    }
    frame
}

impl Args {
    fn frame_count(&self) -> Result<u64, Error> {
        let duration = self.duration.unwrap_or(self.motion.duration() + SETTLING_TIME);
        let frames = (duration * self.rate).round();
        let rate = self.rate;
        if frames > MAX_FRAMES {
            return Err(
                format!("{duration:?} s at {rate:?} Hz is {frames:.1e} frames; lower --duration or --rate").into()
            );
        }
        if self.jitter_check && frames < 3.0 {
            return Err("--jitter-check needs at least three frames; give a longer --duration".into());
        }
        if self.jitter_check
            && self.motion != Motion::Still
            && (frames - JITTER_FRAMES as f64) / rate < self.motion.duration()
        {
            print::warnings(["the head still moves in the frames that --jitter-check reads; give a longer --duration"]);
        }
        Ok(frames as u64)
    }

    fn report(
        &self,
        head: &mut Head,
        frames: u64,
        times: &StepTimes,
        jitter: &JitterCheck,
        warnings: &[String],
    ) -> Result<(), Error> {
        let adapter = head.adapter().map(str::to_owned);
        let hair = head.read()?;
        let guides: usize = hair.grooms().map(|groom| hair.groom(groom).strand_count()).sum();
        let vertices: usize = hair.grooms().map(|groom| hair.groom(groom).points().len()).sum();
        let percent = 100.0 * jitter.share();
        let largest = 1e3 * jitter.largest();
        let step_ms = times.json();
        let model = self.setup.model.name();
        let awake = hair.awake_guides();
        if self.json {
            let mut result = json!({
                "model": model, "guides": guides, "vertices": vertices, "frames": frames, "step_ms": step_ms,
                "awake_guides": awake, "warnings": warnings,
            });
            if let Some(adapter) = adapter {
                result["adapter"] = adapter.into();
            }
            if self.jitter_check {
                result["jitter"] = json!({ "percent": percent, "largest_mm": largest });
            }
            return print::json(&result);
        }
        let cost = step_ms["mean"].as_f64().map_or(String::new(), |mean| format!(", {mean:.3} ms a frame"));
        let place = adapter.map_or(String::new(), |adapter| format!(" on {adapter}"));
        print::line(format_args!(
            "{guides} guides, {vertices} vertices, {model}{place}: {frames} frames{cost}; {awake} guides awake"
        ))?;
        if self.jitter_check {
            print::line(format_args!(
                "jitter: {percent:.3} % of free vertices over 1 mm; the largest is {largest:.3} mm"
            ))?;
        }
        Ok(())
    }
}
