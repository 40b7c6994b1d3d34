//! Cem Yuksel's `.hair` files. They have no pins, so each strand is clamped at its root.

use taut_scene::Groom;

use super::bytes::{Cursor, floats, no_strands};
use crate::{Diagnostic, Result};

const HEADER_WORDS: usize = 32;
const HAS_SEGMENTS: u32 = 1;
const HAS_POINTS: u32 = 2;
/// The flags of the arrays that follow the points, and their numbers for each point: thickness, transparency, colour.
const UNUSED_ARRAYS: [(u32, usize); 3] = [(4, 1), (8, 1), (16, 3)];

pub(super) fn read(bytes: &[u8]) -> Result<Groom> {
    let mut file = Cursor::new(bytes)?;
    if !bytes.starts_with(b"HAIR") {
        return Err(
            Diagnostic::new("this does not start with the letters HAIR").cure("give a file in Cem Yuksel's format")
        );
    }
    let header = file.words(1, HEADER_WORDS, "the header")?;
    let [strands, total, flags, usual] = [1, 2, 3, 4].map(|index| u32::from_le_bytes(header[index]));
    if strands == 0 || flags & HAS_POINTS == 0 {
        return Err(no_strands());
    }
    let listed = if flags & HAS_SEGMENTS == 0 { 0 } else { strands };
    let segments = file.take(listed.into(), 2, &format!("the lengths of its {strands} strands"))?.as_chunks().0;
    let mut words = file.words(total.into(), 3, &format!("its {total} points"))?;
    for (_, width) in UNUSED_ARRAYS.into_iter().filter(|(flag, _)| flags & flag != 0) {
        file.words(total.into(), width, "the points' thicknesses and colours")?;
    }
    let count = |strand: usize| 1 + segments.get(strand).map_or(u64::from(usual), |&n| u16::from_le_bytes(n).into());
    let needed = if listed == 0 { count(0) * u64::from(strands) } else { (0..segments.len()).map(count).sum() };
    if needed != u64::from(total) {
        let problem = format!("its {strands} strands need {needed} points, but the header gives {total}");
        return Err(Diagnostic::new(problem).cure("export it again"));
    }
    let mut groom = Groom::default();
    for strand in 0..strands as usize {
        let own;
        (own, words) = words.split_at(3 * count(strand) as usize);
        groom.add_strand(own.chunks(3).map(floats), 1)?;
    }
    Ok(groom)
}
