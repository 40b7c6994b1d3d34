//! Generators that repeat one body: stacks, pyramids, walls and grids.

use taut_scene::{Body, Pose, Quat, Vec3};

use super::bodies::BODY_KEYS;
use super::shapes::pose;
use super::value::{Keys, Table, Value};
use super::{MAX_PIECES, Reader};
use crate::Result;

/// A body to repeat, and the room that it takes.
struct Pile<'a> {
    table: Table<'a>,
    body: Body,
    /// The distance between neighbours along x, y and z.
    pitch: Vec3,
    /// The height of a body's origin when it rests on z = 0.
    lift: f64,
}

fn count(value: Value) -> Result<u32> {
    value.whole(1, MAX_PIECES as u32)
}

/// The place of one of `count` things in a centred row, in pitches.
fn centred(index: u32, count: u32) -> f64 {
    f64::from(index) - f64::from(count - 1) / 2.0
}

/// A repeatable number between −1 and 1 (SplitMix64).
fn scatter(state: &mut u64) -> f64 {
    *state = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let bits = (*state ^ (*state >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    (bits ^ (bits >> 31)) as i64 as f64 / i64::MAX as f64
}

impl<'a> Reader<'a> {
    fn pile(&mut self, section: Value<'a>, own_keys: Keys) -> Result<Pile<'a>> {
        let table = section.table(&[&BODY_KEYS[..], &[own_keys, &["gap", "jitter", "seed"]]].concat())?;
        let body = self.body(&table)?;
        let bounds =
            body.bounds().ok_or_else(|| section.error("there is no shape to repeat", "add one, such as `box = 1`"))?;
        let gap = table.read("gap", |gap| gap.triple(Value::at_least_zero))?.unwrap_or_default();
        Ok(Pile { table, body, pitch: bounds.max - bounds.min + gap.into(), lift: -bounds.min.z })
    }

    /// Adds a copy for each place: its indices, its position in pitches and its turn about z.
    fn fill(&mut self, pile: &Pile<'a>, places: impl Iterator<Item = (String, Vec3, f64)>) -> Result<()> {
        let Pile { table, body, pitch, lift } = pile;
        let name = self.name(table)?;
        let base = pose(table)?;
        let jitter = table.read("jitter", |jitter| jitter.triple(Value::at_least_zero))?.unwrap_or_default();
        let mut state = u64::from(table.read("seed", |seed| seed.whole(0, u32::MAX))?.unwrap_or(0));
        for (indices, place, turn) in places {
            let nudge = Vec3::from(jitter.map(|reach| reach * scatter(&mut state)));
            let position = place.zip(*pitch, |steps, pitch| steps * pitch) + Vec3::Z * *lift + nudge;
            let mut copy = body.clone();
            copy.name = format!("{name}_{indices}");
            copy.pose = base * Pose::new(position, Quat::from_axis_angle(Vec3::Z, turn));
            self.add_body(copy, table)?;
        }
        Ok(())
    }

    pub(super) fn stack(&mut self, section: Value<'a>) -> Result<()> {
        let pile = self.pile(section, &["count", "twist"])?;
        let levels = count(pile.table.need("count")?)?;
        let twist = pile.table.read("twist", Value::number)?.unwrap_or(0.0);
        let places = (0..levels).map(|level| (level.to_string(), Vec3::Z * level.into(), twist * f64::from(level)));
        self.fill(&pile, places)
    }

    pub(super) fn pyramid(&mut self, section: Value<'a>) -> Result<()> {
        let pile = self.pile(section, &["base", "square"])?;
        let base = count(pile.table.need("base")?)?;
        let is_square = pile.table.read("square", Value::flag)? == Some(true);
        let layer = move |level: u32| (base - level, if is_square { base - level } else { 1 });
        let places = (0..base).flat_map(|level| {
            let (width, depth) = layer(level);
            (0..width * depth).map(move |index| {
                let place = Vec3::new(centred(index % width, width), centred(index / width, depth), level.into());
                (format!("{level}_{index}"), place, 0.0)
            })
        });
        self.fill(&pile, places)
    }

    /// Every second row is one brick short, so that it straddles the joints below.
    pub(super) fn wall(&mut self, section: Value<'a>) -> Result<()> {
        let pile = self.pile(section, &["columns", "rows"])?;
        let columns = pile.table.need("columns")?.whole(2, MAX_PIECES as u32)?;
        let rows = count(pile.table.need("rows")?)?;
        let places = (0..rows).flat_map(|row| {
            let width = columns - row % 2;
            (0..width)
                .map(move |index| (format!("{row}_{index}"), Vec3::new(centred(index, width), 0.0, row.into()), 0.0))
        });
        self.fill(&pile, places)
    }

    pub(super) fn grid(&mut self, section: Value<'a>) -> Result<()> {
        let pile = self.pile(section, &["count"])?;
        let [nx, ny, nz] = pile.table.need("count")?.array(count)?;
        let indices = (0..nz).flat_map(|z| (0..ny).flat_map(move |y| (0..nx).map(move |x| (x, y, z))));
        let places =
            indices.map(|(x, y, z)| (format!("{x}_{y}_{z}"), Vec3::new(centred(x, nx), centred(y, ny), z.into()), 0.0));
        self.fill(&pile, places)
    }
}
