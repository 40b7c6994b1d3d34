//! Fills triangles into a buffer that remembers what is nearest at each pixel.

use taut_scene::Vec3;

use crate::look::mix;

/// The mark of a pixel that nothing covers.
pub const NOTHING: u32 = u32::MAX;

/// Points on it are in pixels, with y down. Their z is a nearness that varies linearly across the screen.
pub struct Raster<Mark = u32> {
    pub width: usize,
    pub height: usize,
    /// The nearness and the mark of each pixel, row by row.
    pub pixels: Vec<(f32, Mark)>,
    blank: Mark,
}

impl<Mark: Copy> Raster<Mark> {
    pub fn new(width: usize, height: usize, blank: Mark) -> Self {
        Self { width, height, pixels: vec![(f32::NEG_INFINITY, blank); width * height], blank }
    }

    pub fn clear(&mut self) {
        self.pixels.fill((f32::NEG_INFINITY, self.blank));
    }

    /// Marks the pixels whose centres the triangle covers. Its front is anticlockwise to the eye.
    pub fn triangle(&mut self, [a, b, c]: [Vec3; 3], two_sided: bool, mark: Mark) {
        let normal = (b - a).cross(c - a);
        if !(normal.z < 0.0 || (two_sided && normal.z > 0.0)) {
            return;
        }
        let (top, middle) = if a.y <= b.y { (a, b) } else { (b, a) };
        let (middle, bottom) = if middle.y <= c.y { (middle, c) } else { (c, middle) };
        let (top, middle) = if top.y <= middle.y { (top, middle) } else { (middle, top) };
        let rows = first_centre(top.y, self.height)..first_centre(bottom.y, self.height);
        let slope_x = -normal.x / normal.z;
        let slope_y = -normal.y / normal.z;
        for row in rows {
            let y = row as f64 + 0.5;
            let crossing = |from: Vec3, to: Vec3| from.x + (to.x - from.x) * (y - from.y) / (to.y - from.y);
            let long = crossing(top, bottom);
            let short = if y < middle.y { crossing(top, middle) } else { crossing(middle, bottom) };
            let (left, right) = if long < short { (long, short) } else { (short, long) };
            let start = first_centre(left, self.width);
            let end = first_centre(right, self.width);
            let mut nearness = a.z + slope_x * (start as f64 + 0.5 - a.x) + slope_y * (y - a.y);
            for pixel in &mut self.pixels[row * self.width..][start..end.max(start)] {
                if nearness as f32 > pixel.0 {
                    *pixel = (nearness as f32, mark);
                }
                nearness += slope_x;
            }
        }
    }

    /// Marks a band from one point to another, with these half widths in pixels.
    pub fn ribbon(&mut self, [from, to]: [Vec3; 2], half_widths: [f64; 2], mark: Mark) {
        let Some(side) = Vec3::new(from.y - to.y, to.x - from.x, 0.0).normalized() else { return };
        let start = side * half_widths[0];
        let end = side * half_widths[1];
        self.triangle([from - start, from + start, to + end], true, mark);
        self.triangle([from - start, to + end, to - end], true, mark);
    }
}

/// The first of `count` pixels whose centre is past the coordinate.
#[inline]
fn first_centre(coordinate: f64, count: usize) -> usize {
    ((coordinate + 0.5) as usize).min(count)
}

/// The part of a triangle where the height above a plane is not negative.
pub fn clipped(corners: [Vec3; 3], height: impl Fn(Vec3) -> f64) -> Vec<Vec3> {
    let mut polygon = Vec::new();
    for (index, &from) in corners.iter().enumerate() {
        let to = corners[(index + 1) % 3];
        if height(from) >= 0.0 {
            polygon.push(from);
        }
        if (height(from) >= 0.0) != (height(to) >= 0.0) {
            polygon.push(mix(from, to, height(from) / (height(from) - height(to))));
        }
    }
    polygon
}
