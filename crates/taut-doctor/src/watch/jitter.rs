//! Jitter: a held body that keeps turning back and does not calm down, in an island that goes nowhere.
//!
//! Its measure is the root mean square of the second difference between frames, as a share of the body's width.

use taut_scene::{BodyState, Contact, Pose, UnionFind, Vec3};

use super::Sighting;
use crate::case::Case;

/// The frames in a window. Jitter must last for two.
const WINDOW: u32 = 30;
/// It turns back in at least this share of the frames: faster than any swing of a body on a joint.
const REVERSALS: f64 = 0.25;
/// An island is not at rest if any of its bodies gets farther than this share of its width in a window.
const DRIFT: f64 = 0.25;
/// Shaking that falls to under this share of the last window's is dying away.
const DECAY: f64 = 0.5;

#[derive(Clone, Copy, Default)]
struct Track {
    pose: Pose,
    /// In the last frame: of its origin, and of its rim by turning, in m.
    shift: [Vec3; 2],
    jointed: bool,
    /// The last window's measure.
    last: f64,
    window: Window,
}

#[derive(Clone, Copy, Default)]
struct Window {
    drift: Vec3,
    squares: f64,
    reversals: u32,
    touched: bool,
}

#[derive(Clone)]
pub(super) struct Jitter {
    tracks: Vec<Track>,
    frames: u32,
    /// The bodies that have touched in this window, or are joined.
    islands: UnionFind,
}

impl Jitter {
    pub fn new(case: &Case, states: &[BodyState]) -> Self {
        let mut tracks: Vec<_> = states.iter().map(|state| Track { pose: state.pose, ..Track::default() }).collect();
        for joint in case.anatomy.constraints.iter().map(|constraint| &case.scene.joints[constraint.joint]) {
            for body in joint.parent.into_iter().chain([joint.child]) {
                tracks[case.anatomy.parts[body].root].jointed = true;
            }
        }
        Self { tracks, frames: 0, islands: case.anatomy.linkages.clone() }
    }

    pub fn look(
        &mut self,
        case: &Case,
        states: &[BodyState],
        contacts: &[Contact],
        frame: f64,
        mut is_driven: impl FnMut(usize) -> bool,
    ) -> Option<Sighting> {
        for pair in contacts.iter().map(|contact| [contact.body_a, contact.body_b]) {
            let [a, b] = pair.map(|body| &case.anatomy.parts[body]);
            self.tracks[a.root].window.touched = true;
            self.tracks[b.root].window.touched = true;
            if a.is_dynamic() && b.is_dynamic() {
                self.islands.unite(a.root, b.root);
            }
        }
        for (body, part) in case.anatomy.wholes() {
            self.tracks[body].follow(states[body].pose, part.length);
        }
        self.frames += 1;
        if !self.frames.is_multiple_of(WINDOW) {
            return None;
        }
        let mut islands = std::mem::replace(&mut self.islands, case.anatomy.linkages.clone());
        let mut at_rest = vec![true; states.len()];
        for (body, part) in case.anatomy.wholes() {
            at_rest[islands.find(body)] &= self.tracks[body].window.drift.length() < DRIFT * part.width;
        }
        let lasting = case
            .anatomy
            .wholes()
            .map(|(body, part)| (self.tracks[body].end_spell(part.width, at_rest[islands.find(body)]), body));
        let (value, body) = lasting.filter(|&(_, body)| !is_driven(body)).max_by(|a, b| a.0.total_cmp(&b.0))?;
        Some(Sighting { age: 2.0 * f64::from(WINDOW) * frame, ..Sighting::at(value, vec![body], states) })
    }
}

impl Track {
    fn follow(&mut self, pose: Pose, length: f64) {
        let turn = pose.rotation * self.pose.rotation.inverse();
        let shift = [pose.position - self.pose.position, turn.vector() * length.copysign(turn.w)];
        let change = [shift[0] - self.shift[0], shift[1] - self.shift[1]];
        self.window.squares += change[0].dot(change[0]) + change[1].dot(change[1]);
        self.window.reversals += u32::from(shift[0].dot(self.shift[0]) + shift[1].dot(self.shift[1]) < 0.0);
        self.window.drift += shift[0];
        self.pose = pose;
        self.shift = shift;
    }

    /// The jitter that has lasted through this window and the one before.
    fn end_spell(&mut self, width: f64, at_rest: bool) -> f64 {
        let window = std::mem::take(&mut self.window);
        let is_held = at_rest && (window.touched || self.jointed);
        let shakes = is_held && f64::from(window.reversals) >= REVERSALS * f64::from(WINDOW);
        let now = if shakes { (window.squares / f64::from(WINDOW)).sqrt() / width } else { 0.0 };
        let last = std::mem::replace(&mut self.last, now);
        if now >= DECAY * last { now.min(last) } else { 0.0 }
    }
}
