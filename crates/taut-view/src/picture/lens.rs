//! Projects a soup through the camera.

use taut_scene::Vec3;

use super::raster::{Raster, clipped};
use super::soup::Soup;
use crate::camera::{Camera, HALF_VIEW};

/// Nothing is drawn nearer than this share of the distance to the camera's target.
const NEAR: f64 = 0.01;

/// A camera with a film. A raster's nearness is one over the depth.
pub struct Lens {
    pub camera: Camera,
    /// Where the camera's axis meets the film, in pixels.
    center: [f64; 2],
    /// The focal length, in pixels.
    focus: f64,
}

impl Lens {
    /// A lens whose film is shifted by a part of a pixel.
    pub fn new(camera: Camera, film: &Raster, shift: [f64; 2]) -> Self {
        let half_width = film.width as f64 / 2.0;
        let half_height = film.height as f64 / 2.0;
        Self { camera, center: [half_width + shift[0], half_height + shift[1]], focus: half_height / HALF_VIEW }
    }

    /// The way from the eye through a pixel, at one unit of depth.
    #[inline]
    pub fn ray(&self, column: usize, row: usize) -> Vec3 {
        let x = column as f64 + 0.5 - self.center[0];
        let y = self.center[1] - row as f64 - 0.5;
        self.camera.basis.global(Vec3::new(x / self.focus, y / self.focus, -1.0))
    }

    /// Draws the fibres, and the pieces whose opacity is above `threshold`.
    pub fn expose(&self, soup: &Soup, threshold: f64, film: &mut Raster) {
        let eye = self.camera.eye();
        let near = NEAR * self.camera.distance;
        let in_view = |point: Vec3| self.camera.basis.local(point - eye);
        let points: Vec<Vec3> = soup.positions.iter().map(|&point| in_view(point)).collect();
        film.clear();
        for (mark, face) in (0..).zip(&soup.faces).filter(|(_, f)| soup.pieces[f.piece as usize].opacity > threshold) {
            let corners = face.corners.map(|corner| points[corner as usize]);
            if corners.iter().all(|corner| corner.z <= -near) {
                film.triangle(corners.map(|corner| self.project(corner)), face.two_sided, mark);
                continue;
            }
            let visible = clipped(corners, |corner| -near - corner.z);
            let polygon: Vec<Vec3> = visible.into_iter().map(|corner| self.project(corner)).collect();
            for pair in polygon.windows(2).skip(1) {
                film.triangle([polygon[0], pair[0], pair[1]], face.two_sided, mark);
            }
        }
        for (index, fibre) in soup.fibres.iter().enumerate() {
            let ends = fibre.ends.map(in_view);
            if ends.iter().all(|end| end.z <= -near) {
                let half_widths = [0, 1].map(|end| fibre.radii[end] * self.focus / -ends[end].z);
                film.ribbon(ends.map(|end| self.project(end)), half_widths, soup.fibre_mark(index));
            }
        }
    }

    #[inline]
    fn project(&self, point: Vec3) -> Vec3 {
        let nearness = -1.0 / point.z;
        let scale = self.focus * nearness;
        Vec3::new(self.center[0] + point.x * scale, self.center[1] - point.y * scale, nearness)
    }
}
