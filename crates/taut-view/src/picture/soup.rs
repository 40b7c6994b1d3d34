//! One frame as plain triangles and fibres in stage space.

use taut_scene::{Frame, Vec3};

use crate::look;
use crate::stage::{Piece, Stage, strand_color, strand_ranges};

pub struct Face {
    pub corners: [u32; 3],
    pub piece: u32,
    pub two_sided: bool,
}

/// One segment of a strand or a cord.
pub struct Fibre {
    pub ends: [Vec3; 2],
    /// The unit direction of the strand at each end.
    pub tangents: [Vec3; 2],
    pub radii: [f64; 2],
    pub color: Vec3,
}

pub struct Soup<'a> {
    pub pieces: &'a [Piece],
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub shades: Vec<f32>,
    pub faces: Vec<Face>,
    pub fibres: Vec<Fibre>,
}

impl<'a> Soup<'a> {
    pub fn new(stage: &'a Stage, frame: &Frame) -> Self {
        let mut soup = Self {
            pieces: &stage.cast.pieces,
            positions: Vec::new(),
            normals: Vec::new(),
            shades: Vec::new(),
            faces: Vec::new(),
            fibres: Vec::new(),
        };
        for (index, piece) in (0..).zip(soup.pieces).filter(|(_, piece)| stage.exists(frame, piece.body)) {
            let pose = stage.pose(frame, piece.body) * piece.pose;
            let model = &stage.cast.models[piece.model];
            let first = soup.positions.len() as u32;
            for vertex in &model.vertices {
                soup.positions.push(pose.transform_point(vertex.position(piece.scale, piece.rounding)));
                soup.normals.push(pose.rotation.rotate(vertex.normal));
                soup.shades.push(vertex.shade as f32);
            }
            let face = |t: &[u32; 3]| Face { corners: t.map(|c| first + c), piece: index, two_sided: model.two_sided };
            soup.faces.extend(model.triangles.iter().map(face));
        }
        for ends in stage.cords(frame) {
            soup.add_strand(&ends, |_| (stage.cord_radius(), look::CORD));
        }
        for (strand, (set, range)) in strand_ranges(&stage.recording.strands).enumerate() {
            let points: Vec<Vec3> = frame.strand_points[range].iter().map(|&p| stage.strand_point(p)).collect();
            let radius = stage.recording.strands[set].radius;
            let color = strand_color(&stage.recording.strands[set]);
            soup.add_strand(&points, |along| {
                (radius * (1.0 - look::TAPER * along * along), color * look::strand_shade(strand, along))
            });
        }
        soup
    }

    /// Adds a polyline. `style` gives the radius and the colour at each share of the way along it.
    fn add_strand(&mut self, points: &[Vec3], style: impl Fn(f64) -> (f64, Vec3)) {
        let last = points.len().saturating_sub(1);
        let tangent = |i: usize| (points[(i + 1).min(last)] - points[i.saturating_sub(1)]).normalized();
        for start in 0..last {
            let pair = [start, start + 1];
            let styles = pair.map(|i| style(i as f64 / last as f64));
            self.fibres.push(Fibre {
                ends: pair.map(|i| points[i]),
                tangents: pair.map(|i| tangent(i).unwrap_or(Vec3::Z)),
                radii: styles.map(|style| style.0),
                color: styles[0].1,
            });
        }
    }

    /// The mark that a raster gives a fibre. Those of faces, which are their indices, come first.
    pub fn fibre_mark(&self, fibre: usize) -> u32 {
        (self.faces.len() + fibre) as u32
    }
}
