//! The bones that carry TressFX's strands.

use taut_scene::Skin;

use super::bytes::{Cursor, Word};
use crate::Result;

/// A running index, then four pairs of a bone and a weight.
const STRAND_WORDS: usize = 9;

pub(super) fn read(bytes: &[u8]) -> Result<Skin> {
    let mut file = Cursor::new(bytes)?;
    let mut skin = Skin::default();
    let bones = file.whole("the number of bones")?;
    let what = format!("the names of its {bones} bones");
    Cursor::new(bytes)?.words(bones.into(), 2, &what)?;
    for _ in 0..bones {
        let length = file.whole(&what).and_then(|_running_index| file.whole(&what))?;
        skin.bones.push(String::from_utf8_lossy(file.take(length.into(), 1, &what)?).trim_end_matches('\0').to_owned());
    }
    let strands = file.whole("the number of strands")?;
    let records = file.words(strands.into(), STRAND_WORDS, &format!("the weights of its {strands} strands"))?;
    let pair = |bone: Word, weight: Word| match u32::try_from(i32::from_le_bytes(bone)) {
        Ok(bone) => (bone, f32::from_le_bytes(weight)),
        Err(_) => (0, 0.0),
    };
    skin.weights = records.chunks(STRAND_WORDS).map(|r| [1, 3, 5, 7].map(|at| pair(r[at], r[at + 1]))).collect();
    skin.check(strands as usize)?;
    Ok(skin)
}
