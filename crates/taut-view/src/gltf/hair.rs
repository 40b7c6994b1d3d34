//! Hair as lines, moved by one morph target for each key frame.

use gltf_json::animation::Property;
use gltf_json::mesh::{Mode, MorphTarget, Semantic};
use gltf_json::{Index, Node};
use taut_scene::Vec3;

use super::animation::key_times;
use super::document::primitive;
use super::{Export, floats};
use crate::page::thin::every;
use crate::stage::{strand_color, strand_ranges};

/// Each key frame is a whole copy of the hair, and the weights grow with the square of their number.
const MAX_KEYS: usize = 120;
/// The most points over all key frames: 48 MB.
const MAX_POINTS: usize = 4_000_000;

impl Export<'_> {
    /// Adds a node for each set of strands, and returns them.
    pub fn add_hair(&mut self) -> Vec<Index<Node>> {
        let stage = self.stage;
        let all = stage.recording.frames();
        let sets = &stage.recording.strands;
        let mut frames = every(all, all.len().div_ceil(MAX_KEYS));
        let times = key_times(&mut frames);
        let stride = (frames.len() * all[0].strand_points.len()).div_ceil(MAX_POINTS).max(1);
        if !sets.is_empty() && (stride > 1 || frames.len() < all.len()) {
            let kept = frames.len();
            let of = all.len();
            self.notes.push(format!("the glTF file's hair keeps 1 strand in {stride}, and {kept} of {of} frames"));
        }
        let mut nodes = Vec::new();
        for (index, set) in sets.iter().enumerate() {
            let mut points = Vec::new();
            let mut lines = Vec::new();
            for (_, range) in strand_ranges(sets).filter(|strand| strand.0 == index).step_by(stride) {
                lines.extend((points.len() as u32..).take(range.len().saturating_sub(1)).flat_map(|i| [i, i + 1]));
                points.extend(range);
            }
            if lines.is_empty() {
                continue;
            }
            let place = |frame: usize, point: usize| {
                Some(stage.strand_point(frames[frame].strand_points[point]))
                    .filter(|p| p.is_finite())
                    .unwrap_or(Vec3::ZERO)
            };
            let rest: Vec<_> = points.iter().map(|&point| floats(place(0, point))).collect();
            let attributes = [(Semantic::Positions, self.document.attribute(&rest))];
            let indices = self.document.indices(&lines);
            let mut primitive =
                primitive(Mode::Lines, attributes, indices, self.material(strand_color(set), 1.0, false));
            let moves = frames.len() > 1;
            if moves {
                let targets = (1..frames.len()).map(|frame| {
                    let shifts: Vec<_> = points.iter().map(|&p| floats(place(frame, p) - place(0, p))).collect();
                    MorphTarget { positions: Some(self.document.attribute(&shifts)), normals: None, tangents: None }
                });
                primitive.targets = Some(targets.collect());
            }
            let mesh = Some(self.document.mesh(primitive));
            let node = self.document.root.push(Node { name: Some(set.name.clone()), mesh, ..Node::default() });
            if moves {
                let count = frames.len();
                let weights: Vec<_> =
                    (0..count).flat_map(|key| (1..count).map(move |t| [f32::from(t == key)])).collect();
                let times = self.document.keys(&times);
                self.animation.add(node, Property::MorphTargetWeights, times, self.document.keys(&weights));
            }
            nodes.push(node);
        }
        nodes
    }
}
