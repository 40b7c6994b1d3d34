//! What one distant light can reach.

use taut_scene::Vec3;

use super::raster::Raster;
use super::soup::Soup;
use crate::camera::Basis;
use crate::stage::Bounds;

/// How far a point is lifted off its surface before the look-up, in texels, so that it does not shade itself.
const LIFT: f64 = 1.5;

pub struct ShadowMap {
    raster: Raster<()>,
    basis: Basis,
    center: Vec3,
    texel: f64,
    projected: Vec<Vec3>,
}

impl ShadowMap {
    /// A map with `side` texels each way, for shadows that are cast from within `region`.
    pub fn new(side: usize, region: Bounds) -> Self {
        Self {
            raster: Raster::new(side, side, ()),
            basis: Basis::from_back(Vec3::Z),
            center: region.center(),
            texel: 2.0 * region.radius() / side as f64,
            projected: Vec::new(),
        }
    }

    /// The unit vector towards the light.
    pub fn light(&self) -> Vec3 {
        self.basis.back
    }

    /// Lights the soup from a new direction.
    pub fn cast(&mut self, soup: &Soup, light: Vec3) {
        self.basis = Basis::from_back(light);
        self.raster.clear();
        let mut projected = std::mem::take(&mut self.projected);
        projected.clear();
        projected.extend(soup.positions.iter().map(|&point| self.project(point)));
        for face in &soup.faces {
            let piece = &soup.pieces[face.piece as usize];
            if !piece.floor && piece.opacity >= 1.0 {
                self.raster.triangle(face.corners.map(|corner| projected[corner as usize]), face.two_sided, ());
            }
        }
        for fibre in &soup.fibres {
            self.raster.ribbon(fibre.ends.map(|end| self.project(end)), fibre.radii.map(|r| r / self.texel), ());
        }
        self.projected = projected;
    }

    /// Whether the light reaches a point on a surface with this normal.
    #[inline]
    pub fn reaches(&self, point: Vec3, normal: Vec3) -> bool {
        let at = self.project(point + normal * (LIFT * self.texel));
        let inside = |coordinate: f64| (0.0..self.raster.width as f64).contains(&coordinate);
        !(inside(at.x) && inside(at.y))
            || f64::from(self.raster.pixels[at.y as u32 as usize * self.raster.width + at.x as u32 as usize].0)
                <= at.z + 0.5
    }

    #[inline]
    fn project(&self, point: Vec3) -> Vec3 {
        let local = self.basis.local(point - self.center) * (1.0 / self.texel);
        let middle = self.raster.width as f64 / 2.0;
        Vec3::new(middle + local.x, middle - local.y, local.z)
    }
}
