//! Key frames.

use serde_json::{Value, json};
use taut_scene::Frame;

use super::document::Document;

/// The one animation of a file.
#[derive(Default)]
pub struct Animation {
    samplers: Vec<Value>,
    channels: Vec<Value>,
}

impl Animation {
    /// Moves one property of a node through the `values` accessor at the `times` accessor.
    pub fn add(&mut self, node: usize, path: &str, times: usize, values: usize) {
        self.channels.push(json!({ "sampler": self.samplers.len(), "target": { "node": node, "path": path } }));
        self.samplers.push(json!({ "input": times, "output": values }));
    }

    pub fn finish(self, document: &mut Document) {
        if !self.channels.is_empty() {
            document.add(
                "animations",
                json!({ "name": "simulation", "samplers": self.samplers, "channels": self.channels }),
            );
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
