//! Never resting: loose bodies that go nowhere for seconds, and yet neither calm down nor fall asleep.
//!
//! Round things may rightly rock or spin for ever. So a group is judged only if all of it is slow, or resists rolling.

use taut_scene::{BodyState, Engine, UnionFind, Vec3};

use super::Sighting;
use crate::case::Case;

/// The length of a window, in s. A group must be restless in two.
const WINDOW: f64 = 2.5;
/// A body goes nowhere if it keeps within this share of its width.
const DRIFT: f64 = 0.25;
/// Motion that falls to under this share of the last window's is dying away.
const DECAY: f64 = 0.8;
/// A body is slow under this share of the speed of a fall by its own length.
const SLOW: f64 = 0.01;

#[derive(Clone, Copy, Default)]
struct Track {
    start: Vec3,
    /// In this window: the farthest that it has been from the start, and the greatest speed of its surface.
    drift: f64,
    speed: f64,
    /// That speed in the last window, if it was restless then.
    last: Option<f64>,
}

#[derive(Clone)]
pub(super) struct Rest {
    tracks: Vec<Track>,
    /// When this window began, in s.
    since: f64,
}

impl Rest {
    pub fn new(states: &[BodyState]) -> Self {
        let track = |state: &BodyState| Track { start: state.pose.position, ..Track::default() };
        Self { tracks: states.iter().map(track).collect(), since: 0.0 }
    }

    /// `is_excused` says whether a group has a reason to move.
    pub fn look(
        &mut self,
        case: &Case,
        engine: &dyn Engine,
        (states, time): (&[BodyState], f64),
        groups: &mut UnionFind,
        is_excused: impl Fn(usize) -> bool,
    ) -> Option<Sighting> {
        for (body, part) in case.anatomy.wholes() {
            let track = &mut self.tracks[body];
            track.drift = track.drift.max((states[body].pose.position - track.start).length());
            track.speed = track.speed.max(part.surface_speed(&states[body]));
        }
        if time < self.since + WINDOW {
            return None;
        }
        self.since = time;
        let awake = || case.anatomy.wholes().filter(|&(body, _)| !engine.is_asleep(body));
        let mut may_move = vec![false; states.len()];
        case.anatomy.constraints.iter().for_each(|constraint| may_move[groups.find(constraint.mover)] = true);
        for (body, part) in awake() {
            let Track { drift, speed, .. } = self.tracks[body];
            let own = &case.scene.bodies[body];
            let is_slow = speed < SLOW * (case.scene.gravity.length() * part.length).sqrt();
            let mut materials = own.colliders.iter().map(|collider| collider.material);
            let resists = materials.all(|own| own.rolling_resistance > 0.0 && own.spinning_resistance > 0.0);
            let should_stop = if is_slow { case.tuning.sleep && own.can_sleep } else { resists };
            may_move[groups.find(body)] |= drift > DRIFT * part.width || !should_stop;
        }
        let mut fastest: Option<(f64, usize)> = None;
        for (body, _) in case.anatomy.wholes() {
            let Track { speed, last, .. } = self.tracks[body];
            let group = groups.find(body);
            let is_restless = !(engine.is_asleep(body) || may_move[group] || is_excused(group));
            if is_restless && last.is_some_and(|last| speed > DECAY * last) && fastest.is_none_or(|own| speed > own.0) {
                fastest = Some((speed, body));
            }
            self.tracks[body] =
                Track { start: states[body].pose.position, last: is_restless.then_some(speed), ..Track::default() };
        }
        fastest.map(|(_, body)| Sighting { age: 2.0 * WINDOW, ..Sighting::at(1.0, vec![body], states) })
    }
}
