//! The light that leaves a surface in one pass. `web/shaders.js` does the same for pages.

use taut_scene::Vec3;

use super::shadow::ShadowMap;
use super::soup::{Face, Fibre, Soup};
use crate::look::{self, mix, times};
use crate::stage::Bounds;

/// The share of the sky's light that reaches even a hidden point, standing in for light that bounces there.
const LEAK: f64 = 0.16;

pub struct Shader<'a> {
    pub soup: &'a Soup<'a>,
    pub sun: &'a ShadowMap,
    /// One direction of the sky. The passes together cover all of it.
    pub sky: &'a ShadowMap,
    pub eye: Vec3,
    pub center: Vec3,
    pub radius: f64,
    pub tile: f64,
}

impl<'a> Shader<'a> {
    pub fn new(soup: &'a Soup, [sun, sky]: &'a [ShadowMap; 2], eye: Vec3, bounds: Bounds, tile: f64) -> Self {
        Self { soup, sun, sky, eye, center: bounds.center(), radius: bounds.radius(), tile }
    }

    /// The light along a ray that met the marked thing at this point.
    #[inline]
    pub fn light(&self, mark: u32, point: Vec3, backdrop: Vec3) -> Vec3 {
        match self.soup.faces.get(mark as usize) {
            Some(face) if self.soup.pieces[face.piece as usize].floor => self.floor(face, point, backdrop),
            Some(face) => self.solid(face, point),
            None => self.fibre(&self.soup.fibres[mark as usize - self.soup.faces.len()], point),
        }
    }

    fn floor(&self, face: &Face, point: Vec3, backdrop: Vec3) -> Vec3 {
        let [near, far] = look::FADE;
        let fade = (((point - self.center).length() / self.radius - near) / (far - near)).clamp(0.0, 1.0);
        let clear = (1.0 - fade) * (1.0 - fade);
        if clear == 0.0 {
            return backdrop;
        }
        let normal = self.soup.normals[face.corners[0] as usize];
        // The offset makes the cast round down, at a fraction of the cost of `floor`.
        let tiles = |along: f64| (along / self.tile + f64::from(1 << 30)) as i64;
        let dark = (tiles(point.x) ^ tiles(point.y)) & 1 == 1;
        let tile = if dark && normal.z > 0.4 { look::DARK_TILE } else { 1.0 };
        let color = self.soup.pieces[face.piece as usize].color * tile;
        mix(backdrop, times(color, self.irradiance(point, normal, normal).0), clear)
    }

    fn solid(&self, face: &Face, point: Vec3) -> Vec3 {
        let [a, b, c] = face.corners.map(|corner| self.soup.positions[corner as usize] - point);
        let area = (b - a).cross(c - a);
        let weights = [b.cross(c), c.cross(a), a.cross(b)].map(|part| part.dot(area).max(0.0));
        let normals = face.corners.map(|corner| self.soup.normals[corner as usize]);
        let blend = normals[0] * weights[0] + normals[1] * weights[1] + normals[2] * weights[2];
        let view = unit(self.eye - point);
        let side = area.dot(view).signum();
        let normal = blend.normalized().unwrap_or(normals[0]) * side;

        let (irradiance, sunlight) = self.irradiance(point, normal, unit(area) * side);
        let shade = f64::from(self.soup.shades[face.corners[0] as usize]);
        // Normals that differ much blend to a short one, which marks the middle of a bevel.
        let edge = ((0.95 - blend.length() / weights.iter().sum::<f64>()) * 4.0).clamp(0.0, 1.0);
        let color = self.soup.pieces[face.piece as usize].color * (shade * (1.0 - look::EDGE_DARKNESS * edge));
        // A Blinn–Phong highlight, and Schlick's reflection of the sky at grazing angles.
        let glint = 0.45 * sunlight * normal.dot(unit(view + self.sun.light())).max(0.0).powi(70);
        let sheen = 0.02 + 0.25 * (1.0 - normal.dot(view).clamp(0.0, 1.0)).powi(5);
        times(color + Vec3::splat(sheen), irradiance) + look::SUN * glint
    }

    /// The light that falls on a point, and the share of full sun in it. `flat` is the face's own normal.
    #[inline]
    fn irradiance(&self, point: Vec3, normal: Vec3, flat: Vec3) -> (Vec3, f64) {
        let from = |map: &ShadowMap| {
            let facing = normal.dot(map.light());
            if facing > 0.0 && map.reaches(point, flat) { facing } else { 0.0 }
        };
        let sun = from(self.sun);
        let rise = 0.5 + 0.5 * normal.z;
        // Over the half sphere, the mean cosine is one half.
        let sky = (1.0 - LEAK) * 2.0 * from(self.sky) + LEAK * rise;
        (look::SUN * sun + look::SKY * sky + look::BOUNCE * (1.0 - rise), sun)
    }

    /// Kajiya and Kay, "Rendering fur with three dimensional textures", 1989.
    fn fibre(&self, fibre: &Fibre, point: Vec3) -> Vec3 {
        let span = fibre.ends[1] - fibre.ends[0];
        let along = ((point - fibre.ends[0]).dot(span) / span.dot(span)).clamp(0.0, 1.0);
        let tangent = unit(mix(fibre.tangents[0], fibre.tangents[1], along));
        let sine = |way: Vec3| (1.0 - tangent.dot(way).powi(2)).max(0.0).sqrt();
        let from = |map: &ShadowMap| f64::from(map.reaches(point + map.light() * (3.0 * fibre.radii[0]), map.light()));
        let sun = from(self.sun) * sine(self.sun.light());
        let glint = sine(unit(unit(self.eye - point) + self.sun.light())).powi(120);
        let irradiance = look::SUN * (sun + 0.08) + look::SKY * (1.6 * from(self.sky) + LEAK);
        times(fibre.color, irradiance) + times(look::SUN, fibre.color * 0.5 + Vec3::splat(0.12)) * (sun * glint)
    }
}

#[inline]
fn unit(v: Vec3) -> Vec3 {
    v.normalized().unwrap_or(Vec3::Z)
}
