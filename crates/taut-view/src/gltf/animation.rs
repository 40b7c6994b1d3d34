//! Key frames.

use gltf_json::animation::{Channel, Property, Sampler, Target};
use gltf_json::validation::Checked::Valid;
use gltf_json::{Accessor, Index, Node, Root};
use taut_scene::Frame;

/// The one animation of a file.
#[derive(Default)]
pub struct Animation {
    samplers: Vec<Sampler>,
    channels: Vec<Channel>,
}

impl Animation {
    /// Moves one property of a node through the `values` at the `times`.
    pub fn add(&mut self, node: Index<Node>, property: Property, times: Index<Accessor>, values: Index<Accessor>) {
        let sampler = Sampler {
            input: times,
            output: values,
            interpolation: Default::default(),
            extensions: None,
            extras: Default::default(),
        };
        self.channels.push(Channel {
            sampler: Index::push(&mut self.samplers, sampler),
            target: Target { node, path: Valid(property), extensions: None, extras: Default::default() },
            extensions: None,
            extras: Default::default(),
        });
    }

    pub fn finish(self, root: &mut Root) {
        if !self.channels.is_empty() {
            root.push(gltf_json::Animation {
                name: Some("simulation".into()),
                samplers: self.samplers,
                channels: self.channels,
                extensions: None,
                extras: Default::default(),
            });
        }
    }
}

/// Drops the frames whose times `f32` cannot tell apart, and gives the times of the rest from zero.
pub fn key_times(frames: &mut Vec<&Frame>) -> Vec<[f32; 1]> {
    let start = frames[0].time;
    let key = |frame: &Frame| [(frame.time - start) as f32];
    frames.dedup_by_key(|frame| key(frame));
    frames.iter().map(|frame| key(frame)).collect()
}
