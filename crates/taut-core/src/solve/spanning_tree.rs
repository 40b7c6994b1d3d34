//! An island seen from what holds it up: each body's distance from the ground, counted in constraints.

/// Stands for every body that the island cannot move.
pub const GROUND: u32 = u32::MAX;
const UNREACHED: u32 = u32::MAX;

/// A breadth-first walk over an island's movable bodies.
#[derive(Clone, Default)]
pub struct SpanningTree {
    /// The bodies, nearest the ground first.
    pub order: Vec<u32>,
    depths: Vec<u32>,
    /// Where each body's entries start in `neighbours`, and then the total.
    starts: Vec<u32>,
    /// The body at the other end of each of a body's edges, and the edge's number.
    neighbours: Vec<(u32, u32)>,
}

impl SpanningTree {
    /// Walks out from the ground. A part that does not touch it is rooted at the first of `roots` that is in it.
    pub fn grow(&mut self, bodies: usize, edges: &[[u32; 2]], roots: impl IntoIterator<Item = u32>) {
        self.connect(bodies, edges);
        self.depths.clear();
        self.depths.resize(bodies, UNREACHED);
        self.order.clear();
        for &[a, b] in edges.iter().filter(|[a, b]| (*a == GROUND) != (*b == GROUND)) {
            self.reach(a.min(b), 0);
        }
        let mut roots = roots.into_iter();
        let mut next = 0;
        while self.order.len() < bodies {
            if let Some(&body) = self.order.get(next) {
                for entry in self.entries(body) {
                    let other = self.neighbours[entry].0;
                    if other != GROUND {
                        self.reach(other, self.depths[body as usize] + 1);
                    }
                }
                next += 1;
            } else if let Some(root) = roots.next() {
                self.reach(root, 0);
            } else {
                break;
            }
        }
    }

    /// The edges that join a body to the ground or to a body nearer it, each as that body and the edge's number.
    pub fn supports(&self, body: u32) -> impl Iterator<Item = (u32, u32)> + Clone {
        let depth = self.depths[body as usize];
        let all = self.neighbours[self.entries(body)].iter().copied();
        all.filter(move |&(other, _)| other == GROUND || self.depths[other as usize] < depth)
    }

    fn entries(&self, body: u32) -> std::ops::Range<usize> {
        self.starts[body as usize] as usize..self.starts[body as usize + 1] as usize
    }

    fn reach(&mut self, body: u32, depth: u32) {
        if self.depths[body as usize] == UNREACHED {
            self.depths[body as usize] = depth;
            self.order.push(body);
        }
    }

    fn connect(&mut self, bodies: usize, edges: &[[u32; 2]]) {
        self.starts.clear();
        self.starts.resize(bodies + 1, 0);
        edges.iter().flatten().filter(|&&body| body != GROUND).for_each(|&body| self.starts[body as usize] += 1);
        for body in 0..bodies {
            self.starts[body + 1] += self.starts[body];
        }
        self.neighbours.resize(self.starts[bodies] as usize, (0, 0));
        for (edge, &[a, b]) in edges.iter().enumerate().rev() {
            for (body, other) in [(a, b), (b, a)].into_iter().filter(|&(body, _)| body != GROUND) {
                self.starts[body as usize] -= 1;
                self.neighbours[self.starts[body as usize] as usize] = (other, edge as u32);
            }
        }
    }
}

/// Tells which joints close loops, by union-find. All that cannot move is one body.
#[derive(Default)]
pub struct Loops {
    /// For each movable body, and then for the ground.
    parents: Vec<u32>,
}

impl Loops {
    pub fn clear(&mut self, movable: usize) {
        self.parents.clear();
        self.parents.extend(0..=movable as u32);
    }

    /// Joins two bodies, and returns whether they were joined already.
    pub fn join(&mut self, a: u32, b: u32) -> bool {
        let [a, b] = [self.root(a), self.root(b)];
        self.parents[a.max(b)] = a.min(b) as u32;
        a == b
    }

    fn root(&mut self, body: u32) -> usize {
        let mut node = (body as usize).min(self.parents.len() - 1);
        while self.parents[node] as usize != node {
            self.parents[node] = self.parents[self.parents[node] as usize];
            node = self.parents[node] as usize;
        }
        node
    }
}
