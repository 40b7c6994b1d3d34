//! The planes of the patches that have been kept, found by the pieces that they hold.

use crate::collision::narrow::Cover;

/// A patch is checked against at most this many nearer ones, which keeps a dense pair's cost linear.
const MOST_COVERS: usize = 48;
const END: u32 = u32::MAX;

/// A kept patch's pieces, and its planes on A and on B.
pub(super) type Planes = ([u32; 2], [Cover; 2]);

#[derive(Clone, Debug, Default)]
pub(super) struct Covers {
    planes: Vec<Planes>,
    /// For each hash of a piece of A, and of B, the first and last of a chain through `planes`. Empty if B is one piece.
    chains: Vec<[[u32; 2]; 2]>,
    /// The next in each of an entry's chains.
    links: Vec<[u32; 2]>,
    places: Vec<u32>,
    related: Vec<Planes>,
}

impl Covers {
    /// Makes room for so many covers. If B is one piece, all of them hold it.
    pub fn reset(&mut self, count: usize, b_is_whole: bool) {
        self.planes.clear();
        self.links.clear();
        self.chains.clear();
        self.chains.resize(if b_is_whole { 0 } else { count }, [[END; 2]; 2]);
    }

    fn chain_of(&self, piece: u32) -> usize {
        ((u64::from(piece.wrapping_mul(0x9e37_79b9)) * self.chains.len() as u64) >> 32) as usize
    }

    #[inline]
    pub fn push(&mut self, pieces: [u32; 2], planes: [Cover; 2]) {
        let place = self.planes.len() as u32;
        self.planes.push((pieces, planes));
        if self.chains.is_empty() {
            return;
        }
        self.links.push([END; 2]);
        for (side, piece) in pieces.into_iter().enumerate() {
            let chain = self.chain_of(piece);
            let [first, last] = &mut self.chains[chain][side];
            *(if *last == END { first } else { &mut self.links[*last as usize][side] }) = place;
            *last = place;
        }
    }

    /// The first covers that hold either piece.
    #[inline]
    pub fn holding(&mut self, pieces: [u32; 2]) -> &[Planes] {
        if self.chains.is_empty() {
            return &self.planes[..self.planes.len().min(MOST_COVERS)];
        }
        self.places.clear();
        for (side, piece) in pieces.into_iter().enumerate() {
            let link = |place: u32| (place != END).then_some(place);
            let first = link(self.chains[self.chain_of(piece)][side][0]);
            let chain = std::iter::successors(first, |&place| link(self.links[place as usize][side]));
            self.places.extend(chain.filter(|&place| self.planes[place as usize].0[side] == piece).take(MOST_COVERS));
        }
        self.places.sort_unstable();
        self.related.clear();
        self.related.extend(self.places.iter().take(MOST_COVERS).map(|&place| self.planes[place as usize]));
        &self.related
    }
}
