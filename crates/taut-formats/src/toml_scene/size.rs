//! Counts what a file asks for, so that a scene that is too large is refused before any of it is built.

use super::shapes::SHAPE_KEYS;
use super::value::Value;
use super::{MAX_PIECES, Reader};
use crate::memory::check_room;
use crate::{Diagnostic, Result};

fn too_large(section: Value) -> Diagnostic {
    section.error(format!("this takes the scene past its limit of {MAX_PIECES} bodies or shapes"), "make it smaller")
}

/// The bodies, or shapes if there are more of those, that a section makes. `None` if its counts are malformed, which
/// reading it will report.
fn pieces(section: Value) -> Option<u128> {
    let entries = section.entries().ok()?;
    let get = |key: &str| entries.iter().copied().find(|entry| entry.key == key);
    let count = |value: Value| value.whole(1, MAX_PIECES as u32).map(u128::from);
    let count_of = |key: &str| count(get(key)?).ok();
    let bodies = match section.key {
        "body" => 1,
        "stack" => count_of("count")?,
        "rope" => count_of("links")?,
        "grid" => get("count")?.array::<_, 3>(count).ok()?.iter().product(),
        "wall" => count_of("rows")? * count_of("columns")? - count_of("rows")? / 2,
        "pyramid" => {
            let base = count_of("base")?;
            let is_square = get("square").is_some_and(|square| square.flag() == Ok(true));
            if is_square { base * (base + 1) * (2 * base + 1) / 6 } else { base * (base + 1) / 2 }
        }
        // An included file is counted when it is opened.
        _ => 0,
    };
    let listed = |key: &str| get(key).map_or(0, |list| list.items().map_or(1, |items| items.len()));
    let shapes = usize::from(SHAPE_KEYS.iter().any(|key| get(key).is_some())) + listed("collider") + listed("visual");
    Some(bodies * shapes.max(1) as u128)
}

impl Reader<'_> {
    /// Checks the sections that add bodies against the limit and the memory at hand.
    pub(super) fn plan(&mut self, sections: &[Value]) -> Result<()> {
        let mut largest = None;
        for &section in sections {
            let pieces = pieces(section).unwrap_or(0);
            self.add_to_plan(pieces, section)?;
            if largest.is_none_or(|(most, _)| pieces > most) {
                largest = Some((pieces, section));
            }
        }
        largest.map_or(Ok(()), |(_, section)| self.check_room(section))
    }

    /// Checks a robot or a world that has just been read, so that many of them cannot add up unseen.
    pub(super) fn plan_included(&mut self, bodies: usize, place: Value) -> Result<()> {
        self.add_to_plan(bodies as u128, place)?;
        self.check_room(place)
    }

    fn add_to_plan(&mut self, pieces: u128, section: Value) -> Result<()> {
        if pieces > (MAX_PIECES - self.nesting.planned) as u128 {
            return Err(too_large(section));
        }
        self.nesting.planned += pieces as usize;
        Ok(())
    }

    fn check_room(&self, section: Value) -> Result<()> {
        check_room(self.nesting.planned).map_err(|error| section.locate(error))
    }

    /// Counts what is really built, which includes robots and the parts of compounds.
    pub(super) fn spend(&mut self, pieces: usize, section: Value) -> Result<()> {
        self.pieces += pieces;
        if self.pieces > MAX_PIECES { Err(too_large(section)) } else { Ok(()) }
    }
}
