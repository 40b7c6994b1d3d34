//! Takes plain values from the front of the bytes.

use crate::{Error, Filter, Id, Number, Pose, Precision, Softness};

pub(crate) struct Cursor<'a> {
    bytes: &'a [u8],
    precision: Precision,
}

impl<'a> Cursor<'a> {
    pub fn new(bytes: &'a [u8], precision: Precision) -> Self {
        Self { bytes, precision }
    }

    pub fn finish(self) -> Result<(), Error> {
        if self.bytes.is_empty() { Ok(()) } else { Err(Error::damaged("longer than its contents")) }
    }

    fn take<const N: usize>(&mut self) -> Result<[u8; N], Error> {
        let (head, rest) = self.bytes.split_first_chunk().ok_or_else(|| Error::damaged("cut short"))?;
        self.bytes = rest;
        Ok(*head)
    }

    pub fn skip(&mut self, bytes: usize) -> Result<(), Error> {
        self.bytes = self.bytes.get(bytes..).ok_or_else(|| Error::damaged("cut short"))?;
        Ok(())
    }

    pub fn skip_reals(&mut self, count: usize) -> Result<(), Error> {
        self.skip(count * self.precision as usize)
    }

    pub fn u8(&mut self) -> Result<u8, Error> {
        self.take().map(u8::from_le_bytes)
    }

    pub fn u32(&mut self) -> Result<u32, Error> {
        self.take().map(u32::from_le_bytes)
    }

    pub fn u64(&mut self) -> Result<u64, Error> {
        self.take().map(u64::from_le_bytes)
    }

    pub fn bool(&mut self) -> Result<bool, Error> {
        self.choice("truth value", [false, true])
    }

    /// One byte that is a place among `choices`.
    pub fn choice<T: Copy, const N: usize>(&mut self, noun: &str, choices: [T; N]) -> Result<T, Error> {
        let tag = self.u8()?;
        choices.get(usize::from(tag)).copied().ok_or_else(|| unknown(noun, tag))
    }

    pub fn single(&mut self) -> Result<Number, Error> {
        self.take().map(|bytes| Number(f32::from_le_bytes(bytes).into()))
    }

    pub fn double(&mut self) -> Result<Number, Error> {
        self.take().map(|bytes| Number(f64::from_le_bytes(bytes)))
    }

    /// A number in the engine's precision.
    pub fn real(&mut self) -> Result<Number, Error> {
        match self.precision {
            Precision::Single => self.single(),
            Precision::Double => self.double(),
        }
    }

    pub fn reals<const N: usize>(&mut self) -> Result<[Number; N], Error> {
        self.array(Self::real)
    }

    pub fn doubles<const N: usize>(&mut self) -> Result<[Number; N], Error> {
        self.array(Self::double)
    }

    pub fn array<T: Copy, const N: usize>(&mut self, item: fn(&mut Self) -> Result<T, Error>) -> Result<[T; N], Error> {
        let mut items = [item(self)?; N];
        for later in &mut items[1..] {
            *later = item(self)?;
        }
        Ok(items)
    }

    pub fn option<T>(&mut self, item: impl FnOnce(&mut Self) -> Result<T, Error>) -> Result<Option<T>, Error> {
        self.bool()?.then(|| item(self)).transpose()
    }

    /// A count, and then the items.
    pub fn list<T>(&mut self, item: impl FnMut(&mut Self) -> Result<T, Error>) -> Result<Vec<T>, Error> {
        let count = self.u32()?;
        self.repeat(count, item)
    }

    /// The list grows as it is read, so a false count cannot claim memory.
    pub fn repeat<T>(
        &mut self,
        count: u32,
        mut item: impl FnMut(&mut Self) -> Result<T, Error>,
    ) -> Result<Vec<T>, Error> {
        (0..count).map(|_| item(self)).collect()
    }

    pub fn id(&mut self) -> Result<Id, Error> {
        Ok(Id { slot: self.u32()?, generation: self.u32()? })
    }

    pub fn pose(&mut self) -> Result<Pose, Error> {
        Ok(Pose { position: self.reals()?, rotation: self.reals()? })
    }

    pub fn softness(&mut self) -> Result<Softness, Error> {
        Ok(Softness { frequency: self.real()?, damping_ratio: self.real()? })
    }

    pub fn filter(&mut self) -> Result<Filter, Error> {
        Ok(Filter { member_of: self.u32()?, collides_with: self.u32()?, either_way: self.bool()? })
    }
}

pub(super) fn unknown(noun: &str, tag: u8) -> Error {
    Error::damaged(format_args!("marked with {tag}, which is no {noun}"))
}
