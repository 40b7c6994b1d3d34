//! Penetration: how deep a body stays in others, as a share of its width.

use std::collections::VecDeque;

use taut_scene::Contact;

use super::Sighting;
use crate::case::Case;

#[derive(Clone)]
pub(super) struct Overlap {
    /// For each body, its deepest overlap in each recent frame of an unbroken run of them.
    recent: Vec<VecDeque<f64>>,
}

impl Overlap {
    pub fn new(bodies: usize) -> Self {
        Self { recent: vec![VecDeque::new(); bodies] }
    }

    /// The deepest overlap now, and the deepest that has lasted for `patience`.
    pub fn look(&mut self, case: &Case, contacts: &[Contact], patience: f64, frame: f64) -> (f64, Option<Sighting>) {
        let mut deepest: Vec<Option<&Contact>> = vec![None; self.recent.len()];
        for contact in contacts.iter().filter(|contact| contact.depth > 0.0) {
            let known = &mut deepest[case.anatomy.smaller(contact.body_a, contact.body_b)];
            if known.is_none_or(|known| contact.depth > known.depth) {
                *known = Some(contact);
            }
        }
        let frames = ((patience / frame).round() + 1.0) as usize;
        let mut peak = 0.0;
        let mut worst = None::<(f64, usize, &Contact)>;
        for (body, (recent, contact)) in self.recent.iter_mut().zip(deepest).enumerate() {
            let Some(contact) = contact else {
                recent.clear();
                continue;
            };
            let share = contact.depth / case.anatomy.parts[body].width;
            peak = share.max(peak);
            recent.push_back(share);
            recent.drain(..recent.len().saturating_sub(frames));
            let beats_the_worst = |share: f64| worst.is_none_or(|worst| share > worst.0);
            if recent.len() == frames && beats_the_worst(share) {
                let held = recent.iter().copied().fold(share, f64::min);
                worst = if beats_the_worst(held) { Some((held, body, contact)) } else { worst };
            }
        }
        let lasting = worst.map(|(value, body, contact)| {
            let bodies = vec![body, contact.body_a + contact.body_b - body];
            Sighting { value, bodies, joint: None, position: contact.point, age: (frames - 1) as f64 * frame }
        });
        (peak, lasting)
    }
}
