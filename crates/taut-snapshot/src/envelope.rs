//! The header and checksum around a stored value, and the sections within them.

use minicbor::{Decode, Decoder, Encode};

use crate::version1::{self, Cursor};
use crate::{Character, Error, Simulation, Vehicle, World};

/// The version that this release writes. It reads every earlier one too.
pub const VERSION: u32 = 2;

/// The magic, the version, the bytes in the engine's number and the length of the whole.
const HEADER: usize = 24;
const CHECKSUM: usize = 8;

const WORLD: Label = Label { magic: b"TAUTSNAP", name: "Snapshot" };
const SIMULATION: Label = Label { magic: b"TAUTSIMU", name: "Simulation" };
const CHARACTER: Label = Label { magic: b"TAUTCHAR", name: "Character" };
const VEHICLE: Label = Label { magic: b"TAUTVHCL", name: "Vehicle" };

/// The engine's number. Bytes load only in the precision that wrote them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    /// `f32`
    Single = 4,
    /// `f64`
    Double = 8,
}

/// What one revision of the engine needs to go on to the bit. Any other revision drops it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cache<'a> {
    /// Names the engine that wrote it.
    pub revision: u64,
    /// Only that engine knows their layout.
    pub bytes: &'a [u8],
}

/// The first bytes of a stored value, which tell what it is, and its name in messages.
struct Label {
    magic: &'static [u8; 8],
    name: &'static str,
}

impl World {
    /// The world in the present version.
    pub fn to_bytes(&self, precision: Precision, cache: Option<Cache>) -> Vec<u8> {
        write(WORLD, precision, self, cache)
    }

    /// Reads a world of any version. One of version 1 has no cache.
    pub fn from_bytes(bytes: &[u8], precision: Precision) -> Result<(Self, Option<Cache<'_>>), Error> {
        read(WORLD, precision, bytes, version1::world)
    }
}

impl Simulation {
    /// The simulation in the present version.
    pub fn to_bytes(&self, precision: Precision) -> Vec<u8> {
        write(SIMULATION, precision, self, None)
    }

    /// Reads a simulation; `None` if the bytes are of something else.
    pub fn from_bytes(bytes: &[u8], precision: Precision) -> Result<Option<Self>, Error> {
        let too_old = |_: &mut Cursor| Err(Error::damaged("of a version that had no simulations"));
        bytes.starts_with(SIMULATION.magic).then(|| Ok(read(SIMULATION, precision, bytes, too_old)?.0)).transpose()
    }
}

impl Character {
    /// The character in the present version.
    pub fn to_bytes(&self, precision: Precision) -> Vec<u8> {
        write(CHARACTER, precision, self, None)
    }

    /// Reads a character of any version.
    pub fn from_bytes(bytes: &[u8], precision: Precision) -> Result<Self, Error> {
        Ok(read(CHARACTER, precision, bytes, version1::character)?.0)
    }
}

impl Vehicle {
    /// The vehicle in the present version.
    pub fn to_bytes(&self, precision: Precision) -> Vec<u8> {
        write(VEHICLE, precision, self, None)
    }

    /// Reads a vehicle of any version.
    pub fn from_bytes(bytes: &[u8], precision: Precision) -> Result<Self, Error> {
        Ok(read(VEHICLE, precision, bytes, version1::vehicle)?.0)
    }
}

fn write(label: Label, precision: Precision, value: &impl Encode<()>, cache: Option<Cache>) -> Vec<u8> {
    let mut bytes = label.magic.to_vec();
    bytes.extend(VERSION.to_le_bytes());
    bytes.extend((precision as u32).to_le_bytes());
    bytes.resize(HEADER, 0);
    minicbor::encode(value, &mut bytes).expect("writing to a Vec cannot fail");
    if let Some(cache) = cache {
        bytes.reserve_exact(size_of::<u64>() + cache.bytes.len() + CHECKSUM);
        bytes.extend(cache.revision.to_le_bytes());
        bytes.extend_from_slice(cache.bytes);
    }
    bytes.extend([0; CHECKSUM]);
    let length = bytes.len() as u64;
    bytes[HEADER - 8..HEADER].copy_from_slice(&length.to_le_bytes());
    renew_checksum(&mut bytes);
    bytes
}

fn read<'a, T: Decode<'a, ()>>(
    label: Label,
    precision: Precision,
    bytes: &'a [u8],
    read_version_1: fn(&mut Cursor) -> Result<T, Error>,
) -> Result<(T, Option<Cache<'a>>), Error> {
    let (version, contents) = open(label, precision, bytes)?;
    if version == 1 {
        let mut cursor = Cursor::new(contents, precision);
        let value = read_version_1(&mut cursor)?;
        return cursor.finish().map(|()| (value, None));
    }
    let mut decoder = Decoder::new(contents);
    let value = decoder.decode().map_err(|error| Error::damaged(format_args!("malformed ({error})")))?;
    let rest = &contents[decoder.position()..];
    if rest.is_empty() {
        return Ok((value, None));
    }
    let (revision, bytes) = rest.split_first_chunk().ok_or_else(|| Error::damaged("longer than its contents"))?;
    Ok((value, Some(Cache { revision: u64::from_le_bytes(*revision), bytes })))
}

/// Checks the header and the checksum, which are alike in every version. Returns the version and what lies between them.
fn open(label: Label, precision: Precision, bytes: &[u8]) -> Result<(u32, &[u8]), Error> {
    let Label { magic, name } = label;
    let Some(rest) = bytes.strip_prefix(magic) else {
        return Err(Error::new(
            format_args!("not one of a {name}"),
            format_args!("give the bytes from {name}::to_bytes"),
        ));
    };
    let mut header = Cursor::new(rest, precision);
    let version = header.u32()?;
    let width = header.u32()?;
    let length = header.u64()?;
    if !(1..=VERSION).contains(&version) {
        let cure = format!("this release reads versions 1 to {VERSION}, so use the one that saved it, or a later one");
        return Err(Error::new(format_args!("of version {version}"), cure));
    }
    if length != bytes.len() as u64 || bytes.len() < HEADER + CHECKSUM {
        return Err(Error::damaged(format_args!("{} bytes long, but was {length} when saved", bytes.len())));
    }
    let (sealed, sum) = bytes.split_at(bytes.len() - CHECKSUM);
    if checksum(sealed).to_le_bytes() != sum {
        return Err(Error::damaged("changed since it was saved"));
    }
    if width != precision as u32 {
        let fault = format!("in {}-bit precision", 8 * u64::from(width));
        return Err(Error::new(fault, "load it with the crate that saved it: taut or taut-f64"));
    }
    Ok((version, &sealed[HEADER..]))
}

/// Makes the last eight bytes the checksum of the others. Tests use it to stand in for a faulty writer.
pub fn renew_checksum(bytes: &mut [u8]) {
    if let Some((sealed, sum)) = bytes.split_last_chunk_mut() {
        *sum = checksum(sealed).to_le_bytes();
    }
}

/// Four running hashes over 64-bit words. Each round is one-to-one, so a change within one word always shows.
fn checksum(bytes: &[u8]) -> u64 {
    let mix = |hash: u64, word: u64| (hash ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29);
    let (blocks, tail) = bytes.as_chunks::<32>();
    let mut hashes = [1, 2, 3, 4];
    for block in blocks {
        for (hash, word) in hashes.iter_mut().zip(block.as_chunks().0) {
            *hash = mix(*hash, u64::from_le_bytes(*word));
        }
    }
    hashes.into_iter().chain(tail.iter().map(|&byte| u64::from(byte))).fold(0, mix)
}
