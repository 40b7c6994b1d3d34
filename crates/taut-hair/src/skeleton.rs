//! The bones that grooms and colliders name.

use std::collections::BTreeMap;

use taut::Pose;
use taut_scene::Skin;

use crate::Error;
use crate::batch::Weights;
use crate::track::Track;

/// Files list their bones in different orders, so bones are matched by name.
#[derive(Clone, Default)]
pub struct Skeleton {
    pub names: Vec<String>,
    pub indices: BTreeMap<String, usize>,
    pub tracks: Vec<Track>,
    /// The bones at the start and the end of the step, and at the last frame.
    pub stepped: [Vec<Pose>; 2],
    pub shown: Vec<Pose>,
}

impl Skeleton {
    /// A bone's index. A new one starts in its bind pose.
    pub fn add(&mut self, name: &str) -> usize {
        *self.indices.entry(name.to_owned()).or_insert_with(|| {
            self.names.push(name.to_owned());
            self.tracks.push(Track::new(Pose::IDENTITY.to_f64()));
            self.stepped.iter_mut().chain([&mut self.shown]).for_each(|poses| poses.push(Pose::IDENTITY));
            self.names.len() - 1
        })
    }

    /// Adds a skin's bones, and gives its weights in their terms.
    pub fn bind(&mut self, skin: &Skin, count: usize) -> Result<Vec<Weights>, Error> {
        skin.check(count)?;
        let bones: Vec<u32> = skin.bones.iter().map(|name| self.add(name) as u32).collect();
        let bound = skin.weights.iter().map(|given| {
            let total: f64 = given.iter().map(|&(_, weight)| f64::from(weight)).sum();
            let mut weights = given.map(|(bone, weight)| {
                if weight > 0.0 { (bones[bone as usize], (f64::from(weight) / total) as f32) } else { (0, 0.0) }
            });
            weights.sort_by(|a, b| b.1.total_cmp(&a.1));
            weights
        });
        Ok(bound.collect())
    }

    /// Copies the tracks' poses, in the precision that skinning uses.
    pub fn refresh(&mut self) {
        for (bone, track) in self.tracks.iter().enumerate() {
            [self.stepped[0][bone], self.stepped[1][bone]] = track.stepped.map(Pose::to_real);
            self.shown[bone] = track.shown.to_real();
        }
    }
}
