//! Slips in numbers that PyBullet reads past, and that robots made for it therefore have.

use crate::Result;
use crate::robot::{Context, lists};
use crate::xml::Document;

const VECTORS: &str = "xyz rpy size scale normal";

const SCALARS: &str = "value lower upper effort velocity damping friction radius length multiplier offset ixx iyy izz \
    ixy ixz iyz";

fn is_number(word: &str) -> bool {
    word.parse::<f64>().is_ok()
}

/// Drops a stray point after a number, as in `1.57.`, and numbers after a vector's third.
pub(super) fn repair(document: &mut Document, context: &mut Context) -> Result<()> {
    document.edit_attributes(|field| {
        let is_vector = lists(VECTORS, field.key());
        if !is_vector && !lists(SCALARS, field.key()) {
            return Ok(None);
        }
        let given: Vec<&str> = field.text().split_whitespace().collect();
        let trimmed = given.iter().map(|&word| if is_number(word) { word } else { word.trim_end_matches('.') });
        let mut words: Vec<&str> = trimmed.collect();
        if !words.iter().all(|word| is_number(word)) {
            return Ok(None);
        }
        if is_vector {
            words.truncate(3);
        }
        if words == given {
            return Ok(None);
        }
        let text = words.join(" ");
        context.warn(field.error(format!("this is read as {text}, as in PyBullet")).cure("remove the rest"));
        Ok(Some(text))
    })
}
