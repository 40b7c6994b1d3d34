//! Writes the guides of each frame as a NumPy array.

use std::io::Write;
use std::path::Path;

use taut_formats::{OutputFile, extension};
use taut_hair::Hair;

use crate::outcome::Error;
use crate::output_size;

/// The signature and version 1.0 of the format. The length of the description follows.
const MAGIC: &[u8] = b"\x93NUMPY\x01\x00";
/// The whole header is padded to this length, which any four sizes fit.
const HEADER_BYTES: usize = 192;

pub struct Dump {
    file: OutputFile,
    pub first_frame: u64,
    /// The most in any strand. A shorter one repeats its tip.
    points: usize,
    guides: Vec<[f32; 3]>,
}

impl Dump {
    /// `from` is a time in frames, and `last` is the last frame's number.
    pub fn start(path: &Path, hair: &Hair, from: f64, last: u64) -> Result<Self, Error> {
        if !matches!(extension(path).as_str(), "npy" | "") {
            return Err(format!("--dump {}: give a file name that ends in .npy", path.display()).into());
        }
        // The duration was rounded to whole frames, so a start up to half a frame past the end still means the last.
        if from > last as f64 + 0.5 {
            return Err("--dump-from is after the end of the run; give an earlier time, or a longer --duration".into());
        }
        let first_frame = ((from - 1e-6).ceil() as u64).min(last);
        let strands: usize = hair.grooms().map(|groom| hair.groom(groom).strand_count()).sum();
        let points = hair.grooms().map(|groom| hair.groom(groom).most_points()).max().unwrap_or(0);
        let frames = last - first_frame + 1;
        let bytes = frames as f64 * (strands * points * size_of::<[f32; 3]>()) as f64;
        output_size::check("--dump", path, bytes, "lower --rate or --duration, or give a later --dump-from")?;
        let about =
            format!("{{'descr': '<f4', 'fortran_order': False, 'shape': ({frames}, {strands}, {points}, 3), }}");
        let width = HEADER_BYTES - MAGIC.len() - size_of::<u16>() - 1;
        let header = [MAGIC, &(width as u16 + 1).to_le_bytes(), format!("{about:width$}\n").as_bytes()].concat();
        let mut file = OutputFile::create(path)?;
        file.write_all(&header).map_err(|error| file.error(&error))?;
        Ok(Self { file, first_frame, points, guides: Vec::new() })
    }

    pub fn record(&mut self, hair: &Hair) -> Result<(), Error> {
        for id in hair.grooms() {
            hair.write_guides(id, [0.0; 3], &mut self.guides);
            let groom = hair.groom(id);
            let mut bytes = Vec::new();
            for strand in (0..groom.strand_count()).map(|strand| &self.guides[groom.range(strand)]) {
                bytes.extend((0..self.points).flat_map(|i| strand[i.min(strand.len() - 1)]).flat_map(f32::to_le_bytes));
            }
            self.file.write_all(&bytes).map_err(|error| self.file.error(&error))?;
        }
        Ok(())
    }

    pub fn commit(self) -> Result<(), Error> {
        Ok(self.file.commit()?)
    }
}
