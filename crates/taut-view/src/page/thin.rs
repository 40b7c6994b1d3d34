//! Fits a recording into a page, giving up first what is missed least.

use taut_scene::{Frame, Strands};

use super::track::{self, Packed, Track};
use crate::stage::Stage;

/// The most poses, over all frames, that a page unpacks. Each takes 56 bytes of the browser's memory.
const MAX_POSES: usize = 5_000_000;
/// The most hair points, over all frames, that a page unpacks.
const MAX_STRAND_POINTS: usize = 12_000_000;
/// The most frames: ten minutes at 60 a second.
const MAX_FRAMES: usize = 36_000;
/// Hair that must be thinned first falls to about this many frames a second.
const HAIR_RATE: f64 = 30.0;
/// The share of the room that contacts may take, since they are hidden until asked for.
const CONTACT_SHARE: f64 = 0.25;
/// What a contact and a hair point usually take, in bytes: the first guess at how many fit.
const CONTACT_BYTES: usize = 5;
const STRAND_POINT_BYTES: f64 = 0.7;

/// A track of at most `room` bytes, if two frames fit at all. What was left out goes into `notes`.
pub fn fitted(stage: &Stage, room: usize, notes: &mut Vec<String>) -> Track {
    let all = stage.recording.frames();
    let points: usize = stage.recording.strands.iter().map(Strands::point_count).sum();
    let pose_room = if points > 0 { room / 2 } else { room };
    let (stride, mut track) = shrunk(first_stride(stage, points, room), all.len(), pose_room, |stride| {
        let track = Track::new(stage, &every(all, stride));
        (track.bytes(), track)
    });
    let frames = every(all, stride);
    track.keep_peaks(all);
    if frames.len() < all.len() {
        notes.push(format!("{} of its {} frames are kept", frames.len(), all.len()));
    }
    if points > 0 {
        track.strands = Some(hair(stage, &frames, room.saturating_sub(track.bytes()) / 10 * 9, notes));
    }
    track.velocities = Some(track::velocities(stage, &frames));
    if track.bytes() > room {
        track.velocities = None;
        notes.push("velocities are worked out from the poses".into());
    }
    let contact_room = room.saturating_sub(track.bytes()).min((room as f64 * CONTACT_SHARE) as usize);
    track.contacts = contacts(stage, &frames, contact_room, notes);
    track
}

/// The least stride between frames that the browser's memory allows, and that hair calls for.
fn first_stride(stage: &Stage, points: usize, room: usize) -> usize {
    let frames = stage.recording.frames();
    let for_memory = (frames.len() * stage.recording.scene.bodies.len()).div_ceil(MAX_POSES);
    let rate = (frames.len() - 1) as f64 / (frames[frames.len() - 1].time - frames[0].time);
    let too_much_hair = (points * frames.len()) as f64 * STRAND_POINT_BYTES > room as f64;
    let for_hair = if too_much_hair { (rate / HAIR_RATE).round() as usize } else { 1 };
    for_memory.max(for_hair).max(frames.len().div_ceil(MAX_FRAMES))
}

/// Every `stride`th frame, and the last.
pub fn every(frames: &[Frame], stride: usize) -> Vec<&Frame> {
    frames[..frames.len() - 1].iter().step_by(stride).chain(frames.last()).collect()
}

/// Raises a stride, up to `most`, until what `pack` makes of it takes at most `room` bytes.
fn shrunk<T>(mut stride: usize, most: usize, room: usize, pack: impl Fn(usize) -> (usize, T)) -> (usize, T) {
    loop {
        let (bytes, packed) = pack(stride);
        if bytes <= room || stride >= most {
            return (stride, packed);
        }
        stride = stride.saturating_mul(bytes).div_ceil(room.max(1)).min(most);
    }
}

fn hair(stage: &Stage, frames: &[&Frame], room: usize, notes: &mut Vec<String>) -> Packed {
    let count: usize = stage.recording.strands.iter().map(|set| set.lengths.len()).sum();
    let points = frames.len() * frames[0].strand_points.len();
    let guess = points.div_ceil(MAX_STRAND_POINTS).clamp(1, count);
    let (stride, packed) = shrunk(guess, count, room, |stride| {
        let packed = track::strands(stage, frames, stride);
        (packed.data.len(), packed)
    });
    if stride > 1 {
        notes.push(format!("{} of its {count} strands are kept, and drawn wider", count.div_ceil(stride)));
    }
    packed
}

fn contacts(stage: &Stage, frames: &[&Frame], room: usize, notes: &mut Vec<String>) -> Option<Packed> {
    let most = frames.iter().map(|frame| frame.contacts.len()).max().filter(|&most| most > 0)?;
    let total: usize = frames.iter().map(|frame| frame.contacts.len()).sum();
    let mut limit = if total <= room { most } else { (room / (CONTACT_BYTES * frames.len())).min(most) };
    while limit > 0 {
        let packed = track::contacts(stage, frames, limit);
        if packed.data.len() <= room {
            notes.extend((limit < most).then(|| format!("only the strongest {limit} contacts of each frame are kept")));
            return Some(packed);
        }
        limit = (0.9 * limit as f64 * room as f64 / packed.data.len() as f64) as usize;
    }
    notes.push("contacts are left out".into());
    None
}
