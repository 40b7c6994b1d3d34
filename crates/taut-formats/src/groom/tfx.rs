//! TressFX's strands.

use taut_scene::Groom;

use super::bytes::{Cursor, floats, no_strands};
use crate::{Diagnostic, Result};

/// Where a version keeps things, in bytes from the start.
struct Layout {
    header: u32,
    positions_offset: u32,
    uvs_offset: u32,
    /// The numbers in a point. A fourth is 0 where the point is pinned.
    width: usize,
}

const VERSION_3: Layout = Layout { header: 296, positions_offset: 144, uvs_offset: 152, width: 3 };
const VERSION_4: Layout = Layout { header: 160, positions_offset: 12, uvs_offset: 16, width: 4 };
/// Version 3 pins this many points at the root, and at the tip too if the flag at byte 16 is set.
const VERSION_3_PINS: usize = 2;

pub(super) fn read(bytes: &[u8]) -> Result<Groom> {
    const HEADER: &str = "the header";
    let mut file = Cursor::new(bytes)?;
    let layout = match f32::from_bits(file.whole(HEADER)?) {
        3.0..4.0 => VERSION_3,
        4.0..5.0 => VERSION_4,
        _ => {
            return Err(
                Diagnostic::new("this is not a binary .tfx file of version 3 or 4").cure("export it as version 4")
            );
        }
    };
    let strands = file.whole(HEADER)?;
    let points = file.whole(HEADER)? as usize;
    file.seek(0).take(layout.header.into(), 1, HEADER)?;
    if strands == 0 {
        return Err(no_strands());
    }
    if !(1..=Groom::MAX_STRAND_POINTS).contains(&points) {
        let cure = format!("give 1 to {}", Groom::MAX_STRAND_POINTS);
        return Err(Diagnostic::new("this is out of range").field("points per strand").value(points).cure(cure));
    }
    let start = file.seek(layout.positions_offset).whole(HEADER)?;
    if start < layout.header {
        let problem = Diagnostic::new("the positions would lie in the header").field("offset").value(start);
        return Err(problem.cure("export the file again"));
    }
    let both_ends = layout.width == 3 && file.seek(16).whole(HEADER)? != 0;
    let what = format!("its {strands} strands of {points} points");
    let words = file.seek(start).words(strands.into(), points * layout.width, &what)?;

    let mut groom = Groom::default();
    for (strand, words) in words.chunks(points * layout.width).enumerate() {
        groom.add_strand(words.chunks(layout.width).map(floats), 1)?;
        for (index, record) in words.chunks(layout.width).enumerate() {
            let pinned = match record.get(3) {
                Some(&weight) => f32::from_le_bytes(weight) == 0.0,
                None => index < VERSION_3_PINS || (both_ends && index + VERSION_3_PINS >= points),
            };
            if pinned {
                groom.pin(strand, index);
            }
        }
    }
    let uvs = file.seek(layout.uvs_offset).whole(HEADER)?;
    if uvs != 0 {
        groom.uvs = file.seek(uvs).words(strands.into(), 2, "the texture coordinates")?.chunks(2).map(floats).collect();
    }
    Ok(groom)
}

pub(super) fn write(groom: &Groom) -> Result<Vec<u8>> {
    let strands = groom.strand_count();
    let points = groom.most_points().next_power_of_two().clamp(4, 64);
    if strands == 0 {
        return Err(no_strands());
    }
    if (0..strands).any(|strand| groom.range(strand).len() != points) {
        return write(&groom.resampled(points)?);
    }
    let uvs = if groom.uvs.len() == strands { groom.uvs.as_flattened() } else { &[] };
    let uvs_at = if uvs.is_empty() { 0 } else { VERSION_4.header + 16 * (strands * points) as u32 };
    let header = [4f32.to_bits(), strands as u32, points as u32, VERSION_4.header, uvs_at];
    let mut bytes: Vec<u8> = header.into_iter().flat_map(u32::to_le_bytes).collect();
    bytes.resize(VERSION_4.header as usize, 0);
    let records =
        groom.points().iter().zip(groom.pinned()).flat_map(|(&[x, y, z], &pinned)| [x, y, z, f32::from(!pinned)]);
    bytes.extend(records.chain(uvs.iter().copied()).flat_map(f32::to_le_bytes));
    Ok(bytes)
}
