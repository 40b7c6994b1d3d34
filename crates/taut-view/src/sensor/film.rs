//! A picture as it is drawn. Points are in the camera's frame, where x is the depth.

use std::ops::Range;

use taut_scene::{Camera, Pose, Vec3};

use super::Image;
use crate::look;
use crate::picture::{Raster, clipped};

/// A surface's brightness is the first, plus the second as far as it faces the camera, and the third as far as it faces up.
const AMBIENT: f64 = 0.45;
const HEADLIGHT: f64 = 0.35;
const SKYLIGHT: f64 = 0.3;

/// What a pixel shows.
#[derive(Clone, Copy)]
pub struct Paint {
    pub body: i32,
    /// In sRGB.
    pub color: [u8; 3],
}

pub struct Film {
    /// Its nearness is one over the depth.
    raster: Raster<Paint>,
    eye: Pose,
    /// The world's z.
    up: Vec3,
    /// In pixels.
    pub focal_length: f64,
    /// Where the camera's axis meets it, in pixels.
    center: [f64; 2],
    pub near: f64,
    far: f64,
}

/// The columns and the rows of some pixels.
pub type Window = [Range<usize>; 2];

impl Film {
    pub fn new(camera: &Camera, eye: Pose) -> Self {
        let [width, height] = camera.size.map(|side| side as usize);
        let [near, far] = camera.range;
        let sky = Paint { body: -1, color: look::BACKDROP_TOP.to_array().map(look::display) };
        let mut raster = Raster::new(width, height, sky);
        raster.pixels.fill(((1.0 / far) as f32, sky));
        let center = [width, height].map(|side| side as f64 / 2.0);
        let up = eye.rotation.inverse().rotate(Vec3::Z);
        Self { raster, eye, up, focal_length: camera.focal_length(), center, near, far }
    }

    pub fn whole(&self) -> Window {
        [0..self.raster.width, 0..self.raster.height]
    }

    /// The pixels whose centres may see a box along the camera's axes; `None` if there are none.
    pub fn window(&self, center: Vec3, half_extents: Vec3) -> Option<Window> {
        let nearest = (center.x - half_extents.x).max(self.near);
        let farthest = (center.x + half_extents.x).min(self.far);
        if nearest > farthest {
            return None;
        }
        let scales = [nearest, farthest].map(|depth| self.focal_length / depth);
        let span = |middle: f64, offset: f64, half: f64, count: usize| {
            let [low, high] = [-offset - half, -offset + half];
            let first = middle + low * scales[usize::from(low > 0.0)];
            let last = middle + high * scales[usize::from(high < 0.0)];
            (first + 0.5) as usize..((last + 0.5) as usize).min(count)
        };
        let columns = span(self.center[0], center.y, half_extents.y, self.raster.width);
        let rows = span(self.center[1], center.z, half_extents.z, self.raster.height);
        (!columns.is_empty() && !rows.is_empty()).then_some([columns, rows])
    }

    /// A colour under the lights, on a surface with this unit normal.
    #[inline]
    fn lit(&self, paint: Paint, normal: Vec3, shade: f64) -> Paint {
        let light = AMBIENT + HEADLIGHT * (-normal.x).max(0.0) + SKYLIGHT * normal.dot(self.up).max(0.0);
        let brightness = (256.0 * light * shade) as u32;
        Paint { color: paint.color.map(|channel| ((u32::from(channel) * brightness) >> 8).min(255) as u8), ..paint }
    }

    /// Draws a shape that lies at `pose`, ray by ray.
    ///
    /// `enter` is given the direction of a pixel's ray in the shape's frame, scaled to a unit of depth, and answers with the
    /// depth at which that enters the shape. `surface` gives the outward normal and the shade there.
    #[inline]
    pub fn trace(
        &mut self,
        [columns, rows]: Window,
        pose: Pose,
        paint: Paint,
        enter: impl Fn(Vec3) -> Option<f64>,
        surface: impl Fn(Vec3, f64) -> (Vec3, f64),
    ) {
        let axes = [Vec3::X, Vec3::Y, Vec3::Z].map(|axis| pose.rotation.inverse().rotate(axis));
        let right = axes[1] / -self.focal_length;
        let down = axes[2] / -self.focal_length;
        for row in rows {
            let first = axes[0] + down * (row as f64 + 0.5 - self.center[1]) + right * (0.5 - self.center[0]);
            for column in columns.clone() {
                let direction = first + right * f64::from(column as u32);
                let Some(depth) = enter(direction).filter(|&depth| depth >= self.near) else { continue };
                let index = row * self.raster.width + column;
                let nearness = (1.0 / depth) as f32;
                if nearness > self.raster.pixels[index].0 {
                    let (normal, shade) = surface(direction, depth);
                    let normal = Vec3::from(axes.map(|axis| axis.dot(normal)));
                    self.raster.pixels[index] = (nearness, self.lit(paint, normal, shade));
                }
            }
        }
    }

    /// A point's column, row and nearness. They mean something only if it is beyond the near plane.
    #[inline]
    pub fn project(&self, point: Vec3) -> Vec3 {
        let nearness = 1.0 / point.x;
        let scale = self.focal_length * nearness;
        Vec3::new(self.center[0] - point.y * scale, self.center[1] - point.z * scale, nearness)
    }

    /// Draws the front of a triangle whose corners are all beyond the near plane, and have been projected.
    #[inline]
    pub fn fill(&mut self, projected: [Vec3; 3], corners: impl FnOnce() -> [Vec3; 3], paint: Paint) {
        let [a, b, c] = projected;
        if (b - a).cross(c - a).z < 0.0 {
            self.raster.triangle(projected, false, self.lit_face(paint, corners()));
        }
    }

    /// Draws the part of a triangle's front that is beyond the near plane.
    pub fn fill_clipped(&mut self, corners: [Vec3; 3], paint: Paint) {
        let paint = self.lit_face(paint, corners);
        let polygon = clipped(corners, |corner| corner.x - self.near);
        for pair in polygon.windows(2).skip(1) {
            self.raster.triangle([polygon[0], pair[0], pair[1]].map(|corner| self.project(corner)), false, paint);
        }
    }

    #[inline]
    fn lit_face(&self, paint: Paint, [a, b, c]: [Vec3; 3]) -> Paint {
        self.lit(paint, (b - a).cross(c - a).normalized().unwrap_or(-Vec3::X), 1.0)
    }

    pub fn develop(self) -> Image {
        let pixels = &self.raster.pixels;
        let depth = |&(nearness, paint): &(f32, Paint)| if paint.body < 0 { f32::INFINITY } else { 1.0 / nearness };
        Image {
            size: [self.raster.width, self.raster.height].map(|side| side as u32),
            pose: self.eye,
            color: pixels.iter().map(|pixel| pixel.1.color).collect(),
            depth: pixels.iter().map(depth).collect(),
            segmentation: pixels.iter().map(|pixel| pixel.1.body).collect(),
        }
    }
}
