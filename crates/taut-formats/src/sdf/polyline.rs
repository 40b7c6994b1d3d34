//! `<polyline>`: outlines in the xy plane, drawn out along z. An outline within another is a hole.

use taut_scene::{Geometry, Vec3};

use crate::Result;
use crate::mesh::{Piece, assemble, triangulate};
use crate::xml::{Field, Node, OrDefault};

/// Joining holes to their outlines takes cubic time at worst.
const MAX_POINTS: usize = 1000;

/// The solid of all the polylines in a `<geometry>`, from z = 0 to the first one's height.
pub(super) fn read(geometry: Node) -> Result<Geometry> {
    let rise = Vec3::Z * geometry.field("polyline/height").parse_or(1.0, Field::positive)?;
    let mut rings: Vec<Vec<Vec3>> = geometry.all("polyline").map(ring).collect::<Result<_>>()?;
    if rings.iter().map(Vec::len).sum::<usize>() > MAX_POINTS {
        return Err(geometry.error(format!("the polylines have over {MAX_POINTS} points")).cure("use a mesh"));
    }
    let around = |inner: usize| {
        (0..rings.len()).filter(|&outer| outer != inner && encloses(&rings[outer], rings[inner][0])).collect()
    };
    let around: Vec<Vec<usize>> = (0..rings.len()).map(around).collect();
    let is_hole = |ring: usize| around[ring].len() % 2 == 1;
    for (index, ring) in rings.iter_mut().enumerate() {
        let is_clockwise = edges(ring).map(|(a, b)| a.cross(b).z).sum::<f64>() < 0.0;
        if is_clockwise != is_hole(index) {
            ring.reverse();
        }
    }
    let mut cap = Vec::new();
    for outer in (0..rings.len()).filter(|&ring| !is_hole(ring)) {
        let holes = (0..rings.len())
            .filter(|&ring| around[ring].len() == around[outer].len() + 1 && around[ring].contains(&outer));
        let outline = holes.fold(rings[outer].clone(), |outline, hole| cut_in(&outline, &rings[hole], &rings));
        triangulate(&outline, &mut cap).map_err(|error| geometry.error(error.to_string()))?;
    }
    let caps = cap.into_iter().flat_map(|[a, b, c]| [[a, c, b], [a + rise, b + rise, c + rise]]);
    let walls =
        rings.iter().flat_map(|ring| edges(ring)).flat_map(|(a, b)| [[a, b, b + rise], [a, b + rise, a + rise]]);
    let piece = Piece { triangles: caps.chain(walls).collect(), ..Piece::default() };
    let mesh = assemble([&piece], Vec3::splat(1.0)).map_err(|error| geometry.error(error.to_string()))?;
    Ok(Geometry::Mesh(mesh.into()))
}

fn ring(node: Node) -> Result<Vec<Vec3>> {
    let corner = |point: Node| point.content().numbers().map(|[x, y]| Vec3::new(x, y, 0.0));
    let mut ring: Vec<Vec3> = node.all("point").map(corner).collect::<Result<_>>()?;
    if ring.first() == ring.last() {
        ring.pop();
    }
    if ring.len() < 3 { Err(node.error("this encloses nothing").cure("give three or more points")) } else { Ok(ring) }
}

fn edges(ring: &[Vec3]) -> impl Iterator<Item = (Vec3, Vec3)> {
    ring.iter().copied().zip(ring.iter().copied().cycle().skip(1))
}

/// Positive if `point` lies to the left of the line from `a` to `b`.
fn side((a, b): (Vec3, Vec3), point: Vec3) -> f64 {
    (b - a).cross(point - a).z
}

fn encloses(ring: &[Vec3], point: Vec3) -> bool {
    let passes_right =
        |&(a, b): &(Vec3, Vec3)| (a.y > point.y) != (b.y > point.y) && (side((a, b), point) > 0.0) == (b.y > a.y);
    edges(ring).filter(passes_right).count() % 2 == 1
}

/// One outline that runs round a hole too, going there and back along the shortest line that crosses no edge.
fn cut_in(outline: &[Vec3], hole: &[Vec3], rings: &[Vec<Vec3>]) -> Vec<Vec3> {
    let mut pairs: Vec<(usize, usize)> =
        (0..outline.len()).flat_map(|i| (0..hole.len()).map(move |j| (i, j))).collect();
    pairs.sort_by_key(|&(i, j)| (outline[i] - hole[j]).length().to_bits());
    let straddles = |line, (a, b)| side(line, a) * side(line, b) < 0.0;
    let is_clear = |&(i, j): &(usize, usize)| {
        let bridge = (outline[i], hole[j]);
        // An earlier bridge visits its ends twice, and only one of the visits faces this hole.
        let is_visited_once = outline.iter().filter(|&&corner| corner == bridge.0).count() == 1;
        let mut all = edges(outline).chain(rings.iter().flat_map(|ring| edges(ring)));
        is_visited_once && !all.any(|edge| straddles(bridge, edge) && straddles(edge, bridge))
    };
    let (i, j) = pairs.iter().copied().find(is_clear).unwrap_or(pairs[0]);
    [&outline[..=i], &hole[j..], &hole[..=j], &outline[i..]].concat()
}
