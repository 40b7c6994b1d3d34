//! A world's whole state, to go back to or to store.

mod codec;
mod layout;

pub(crate) use codec::{Reader, Stored, Writer, structs};

use crate::{Error, Real, World};

const WORLD: Label = Label(b"TAUTSNAP", "Snapshot");
/// Raise it with any change to what is stored: `layout`, shapes, characters or vehicles.
const VERSION: u32 = 1;
/// The magic, the version, the bytes in a `Real` and the length of the whole.
const HEADER: usize = 24;
const CHECKSUM: usize = 8;

/// A world at one moment. From it, the same calls give the same bits as they did, or would have, the first time.
///
/// Taking and restoring one is a plain copy that shares the shapes, quick enough to do every step for rollback.
/// [`to_bytes`](Self::to_bytes) is for files and the network.
///
/// ```
/// # use taut::{BodyDef, Snapshot, World};
/// # let mut world = World::new();
/// # world.add_body(BodyDef::dynamic())?;
/// let (saved, hash) = (world.snapshot(), world.state_hash());
/// world.step(1.0 / 60.0)?;
/// world.restore(&saved);
/// assert_eq!(world.state_hash(), hash);
///
/// let bytes = saved.to_bytes();
/// let elsewhere = Snapshot::from_bytes(&bytes)?.into_world();
/// assert_eq!(elsewhere.state_hash(), hash);
/// # Ok::<(), taut::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Snapshot(Box<World>);

impl World {
    /// A copy of everything that the next step depends on.
    pub fn snapshot(&self) -> Snapshot {
        Snapshot(Box::new(self.clone()))
    }

    /// Goes back to a snapshot. Ids mean what they meant then, so forget any that were handed out since: they may be handed
    /// out again. The world keeps its own threads and vector level.
    pub fn restore(&mut self, snapshot: &Snapshot) {
        let old = std::mem::replace(self, World::clone(&snapshot.0));
        (self.model.settings.threads, self.model.settings.baseline_vectors) =
            (old.model.settings.threads, old.model.settings.baseline_vectors);
        self.work = old.work;
        self.work.islands.clear();
    }
}

impl Snapshot {
    /// A world that goes on from this moment. One that came from bytes has the default number of threads.
    pub fn into_world(self) -> World {
        *self.0
    }

    /// The snapshot in a versioned form that is the same on every machine. Equal states give equal bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        store(WORLD, &*self.0)
    }

    /// Reads what [`to_bytes`](Self::to_bytes) gave. Bytes that are damaged, cut short, of another version or of the other
    /// precision are an error.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let world: World = load(WORLD, bytes)?;
        world.model.settings.check()?;
        world.audit().map_err(|flaw| damaged(format_args!("inconsistent: {flaw}")))?;
        Ok(Self(Box::new(world)))
    }
}

/// The first bytes of a stored value, which tell what it is, and its name in messages.
pub(crate) struct Label(pub &'static [u8; 8], pub &'static str);

pub(crate) fn store(Label(magic, _): Label, value: &impl Stored) -> Vec<u8> {
    let mut out = Writer::default();
    ((*magic, [VERSION, size_of::<Real>() as u32]), 0_u64).put(&mut out);
    value.put(&mut out);
    seal(out.bytes)
}

pub(crate) fn load<T: Stored>(label: Label, bytes: &[u8]) -> Result<T, Error> {
    let mut from = Reader::new(unseal(label, bytes)?);
    let value = T::take(&mut from)?;
    if from.bytes.is_empty() { Ok(value) } else { Err(damaged("longer than its contents")) }
}

fn damaged(how: impl std::fmt::Display) -> Error {
    Error::invalid("the snapshot", how, "load a copy that is not damaged")
}

/// Fills in the length and appends the checksum.
fn seal(mut bytes: Vec<u8>) -> Vec<u8> {
    let length = (bytes.len() + CHECKSUM) as u64;
    bytes[HEADER - 8..HEADER].copy_from_slice(&length.to_le_bytes());
    bytes.extend(checksum(&bytes).to_le_bytes());
    bytes
}

/// The contents between the header and the checksum.
fn unseal(Label(magic, name): Label, bytes: &[u8]) -> Result<&[u8], Error> {
    let refuse = |value: String, cure: &str| Err(Error::invalid("the snapshot", value, cure));
    let Some(rest) = bytes.strip_prefix(magic) else {
        return refuse(format!("not one of a {name}"), &format!("give the bytes from {name}::to_bytes"));
    };
    let ([version, width], length) = <([u32; 2], u64)>::take(&mut Reader::new(rest))?;
    if version != VERSION {
        return refuse(
            format!("of version {version}"),
            &format!("this release reads version {VERSION}, so use the one that saved it, or a later one"),
        );
    }
    if length != bytes.len() as u64 || bytes.len() < HEADER + CHECKSUM {
        return Err(damaged(format_args!("{} bytes long, but was {length} when saved", bytes.len())));
    }
    let (sealed, sum) = bytes.split_at(bytes.len() - CHECKSUM);
    if checksum(sealed).to_le_bytes() != sum {
        return Err(damaged("changed since it was saved"));
    }
    if width as usize != size_of::<Real>() {
        return refuse(
            format!("in {}-bit precision", 8 * u64::from(width)),
            "load it with the crate that saved it: taut or taut-f64",
        );
    }
    Ok(&sealed[HEADER..])
}

/// Four running hashes over 64-bit words. Each round is one-to-one, so a change within one word always shows.
fn checksum(bytes: &[u8]) -> u64 {
    let mix = |hash: u64, word: u64| (hash ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29);
    let ((blocks, tail), mut hashes) = (bytes.as_chunks::<32>(), [1, 2, 3, 4]);
    for block in blocks {
        for (hash, word) in hashes.iter_mut().zip(block.as_chunks().0) {
            *hash = mix(*hash, u64::from_le_bytes(*word));
        }
    }
    hashes.into_iter().chain(tail.iter().map(|&byte| u64::from(byte))).fold(0, mix)
}

#[cfg(test)]
mod tests {
    use super::*;

    use crate::{Axis, BodyDef, BodyId, ColliderDef, JointDef, Settings, Shape};

    fn busy_world() -> Result<World, Error> {
        let mut world = World::with_settings(Settings::default().with_threads(1))?;
        world.add_collider(BodyId::WORLD, Shape::plane())?;
        let mut bodies = Vec::new();
        for (x, z) in [(0.0, 0.5), (0.0, 1.5), (3.0, 0.5), (3.0, 3.0), (6.0, 3.0), (9.0, 0.5), (12.0, 0.5)] {
            bodies.push(world.add_body(BodyDef::dynamic().at([x, 0.0, z]))?);
            world.add_collider(bodies[bodies.len() - 1], ColliderDef::cuboid([1.0; 3]).report_contacts())?;
        }
        let a = world.add_joint(JointDef::hinge(BodyId::WORLD, bodies[3]).at([4.0, 0.0, 3.0]).axis([0.0, 1.0, 0.0]))?;
        let b = world.add_joint(JointDef::hinge(BodyId::WORLD, bodies[4]).limits(-9.0, 9.0))?;
        world.add_joint(JointDef::coupling((a, Axis::AboutZ), (b, Axis::AboutZ), 2.0, 0.0))?;
        (0..45).try_for_each(|_| world.step(1.0 / 60.0).map(drop))?;
        world.remove_body(bodies[6])?;
        world.wake(bodies[0])?;
        Ok(world)
    }

    /// Returns whether the bytes were accepted.
    fn load_and_use(bytes: &[u8]) -> bool {
        let Ok(mut world) = Snapshot::from_bytes(bytes).map(Snapshot::into_world) else { return false };
        world.set_settings(Settings::default().with_threads(1).with_sleep(false)).unwrap();
        world.step(1.0 / 60.0).unwrap();
        world.contacts().for_each(|contact| _ = contact.force());
        let bodies: Vec<_> = world.bodies().map(|body| body.id()).collect();
        bodies.into_iter().for_each(|body| world.remove_body(body).unwrap());
        true
    }

    /// The checksum stops chance damage. This is for bytes from a faulty writer, which it cannot stop.
    #[test]
    fn altered_bytes_with_a_true_checksum_are_refused_or_run_without_a_panic() {
        let (bytes, mut dice) = (busy_world().unwrap().snapshot().to_bytes(), fastrand::Rng::with_seed(7));
        let (mut refused, mut panicked) = (0, Vec::new());
        for place in HEADER..bytes.len() - CHECKSUM {
            let mut altered = bytes[..bytes.len() - CHECKSUM].to_vec();
            altered[place] = [altered[place] ^ 1, 0xff, 0x7f, dice.usize(..256) as u8][dice.usize(..4)];
            match std::panic::catch_unwind(|| load_and_use(&seal(altered))) {
                Ok(accepted) => refused += usize::from(!accepted),
                Err(_) => panicked.push(place),
            }
        }
        assert!(panicked.is_empty() && refused > 500, "{refused} refused; panics from bytes {panicked:?}");
    }
}
