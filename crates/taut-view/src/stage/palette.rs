//! Colours for bodies that were given none.

use std::collections::HashMap;

use taut_scene::{Body, BodyKind, Vec3};

use crate::look::{self, linear, mix, scatter};

/// Pairs of neighbouring hues, in sRGB. A family of bodies runs from one to the other.
const RAMPS: [[u32; 2]; 6] = [
    [0xe8_54_3f, 0xf7_b7_3e],
    [0x2f_6f_d6, 0x35_c2_c9],
    [0xf2_b1_34, 0xf5_d7_6e],
    [0x1f_a3_8a, 0x9b_d0_5a],
    [0x7a_5c_d6, 0xe0_6c_b0],
    [0x3c_4a_66, 0x8a_9b_b8],
];
/// A family this large is a crowd, whose members need telling apart.
const CROWD: usize = 4;

/// A colour for each body, and a brightness that tells it from its neighbours.
///
/// The links of a robot are a family, and so are bodies whose names differ only in their digits.
pub fn colors(bodies: &[Body]) -> Vec<(Vec3, f64)> {
    let mut families: HashMap<(Option<u32>, String), usize> = HashMap::new();
    let mut members: Vec<Vec<usize>> = Vec::new();
    for (index, body) in bodies.iter().enumerate().filter(|(_, body)| body.kind != BodyKind::Fixed) {
        let stem = body.name.chars().filter(|c| body.group.is_none() && !c.is_ascii_digit()).collect();
        let family = *families.entry((body.group, stem)).or_insert(members.len());
        members.resize(members.len().max(family + 1), Vec::new());
        members[family].push(index);
    }
    let mut colors = vec![(look::FIXED, 1.0); bodies.len()];
    for (family, ramp) in members.iter().zip(RAMPS.iter().cycle()) {
        let [first, last] = ramp.map(from_hex);
        for (place, &body) in family.iter().enumerate() {
            let share = place as f64 / family.len() as f64;
            let brightness = if family.len() >= CROWD { 0.78 + 0.32 * scatter(body) } else { 1.0 };
            colors[body] = (mix(first, last, share), brightness);
        }
    }
    colors
}

fn from_hex(hex: u32) -> Vec3 {
    let [_, red, green, blue] = hex.to_be_bytes().map(|byte| f32::from(byte) / 255.0);
    linear([red, green, blue, 1.0])
}
