//! Packs numbers small, as `web/unpack.js` expects them: whole numbers as zigzag varints, deflated, in base 64.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

/// Whole numbers stay below this, so that JavaScript's doubles hold their second differences exactly.
const LIMIT: f64 = (1_u64 << 48) as f64;
/// Higher levels take three times as long to save one part in a hundred.
const DEFLATE_LEVEL: u8 = 3;

/// How a series is expected to go on. Only the surprise is stored.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Trend {
    /// Like the last value.
    Level,
    /// At the last rate.
    Slope,
}

#[derive(Default)]
pub struct Packer {
    bytes: Vec<u8>,
}

impl Packer {
    pub fn whole(&mut self, value: i64) {
        let mut rest = ((value << 1) ^ (value >> 63)) as u64;
        while rest >= 0x80 {
            self.bytes.push(rest as u8 | 0x80);
            rest >>= 7;
        }
        self.bytes.push(rest as u8);
    }

    /// Stores each value as the nearest multiple of `quantum`, and NaN as zero.
    pub fn series(&mut self, values: impl IntoIterator<Item = f64>, quantum: f64, trend: Trend) {
        let mut last = 0;
        let mut rate = 0;
        for (index, value) in values.into_iter().enumerate() {
            let whole = quantized(value, quantum);
            self.whole(whole - last - rate);
            if trend == Trend::Slope && index > 0 {
                rate = whole - last;
            }
            last = whole;
        }
    }

    /// Stores a series for each component.
    pub fn columns<const N: usize>(
        &mut self,
        rows: impl Iterator<Item = [f64; N]> + Clone,
        quantum: f64,
        trend: Trend,
    ) {
        (0..N).for_each(|component| self.series(rows.clone().map(|row| row[component]), quantum, trend));
    }

    pub fn finish(self) -> String {
        blob(&self.bytes)
    }
}

pub fn quantized(value: f64, quantum: f64) -> i64 {
    (value / quantum).clamp(-LIMIT, LIMIT).round() as i64
}

/// Deflates bytes and writes them in base 64.
pub fn blob(bytes: &[u8]) -> String {
    base64(&miniz_oxide::deflate::compress_to_vec_zlib(bytes, DEFLATE_LEVEL))
}

pub fn base64(bytes: &[u8]) -> String {
    STANDARD.encode(bytes)
}
