// The grid of hair against hair, as in taut-hair's `volume` module: mass and momentum, as whole numbers, on a lattice
// that wraps round. After the nodes comes a word that is set while any hair moves.

const NODES = SIDE * SIDE * SIDE;

// The cell that a point is in, and its place there.
struct Cell {
    low: vec3u,
    at: vec3f,
}

fn cell_about(place: vec3f) -> Cell {
    let shifted = place * (1.0 / groom.volume_cell) + 32 * SIDE;
    let low = vec3u(clamp(shifted, vec3f(), vec3f(65535.0)));
    return Cell(low, saturate(shifted - vec3f(low)));
}

// Corners count x fastest.
fn corner_bits(corner: u32) -> vec3u {
    return vec3u(corner, corner >> 1u, corner >> 2u) & vec3u(1u);
}

fn node_at(cell: Cell, corner: u32) -> u32 {
    return dot((cell.low + corner_bits(corner)) % SIDE, vec3u(1u, SIDE, SIDE * SIDE));
}

fn share_at(cell: Cell, corner: u32) -> f32 {
    let shares = select(1.0 - cell.at, cell.at, corner_bits(corner) == vec3u(1u));
    return shares.x * shares.y * shares.z;
}
