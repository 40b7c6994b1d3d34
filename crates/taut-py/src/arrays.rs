//! The layouts of the flat arrays that cross to and from Python.

use numpy::{PyArray1, PyReadonlyArrayDyn};
use pyo3::prelude::*;
use taut_scene::{BodyState, Contact, Hit, Quat, Ray, Vec3};

/// An array from Python, which has checked its shape.
pub type Numbers<'py> = PyReadonlyArrayDyn<'py, f64>;
/// An array for Python, which gives it its shape.
pub type Flat<'py, T = f64> = Bound<'py, PyArray1<T>>;

/// An array that may have been left out.
#[derive(Clone, Copy)]
pub struct Column<'a>(Option<&'a [f64]>);

impl<'a> Column<'a> {
    pub fn of<const N: usize>(arrays: &'a [Option<Numbers<'_>>; N]) -> PyResult<[Self; N]> {
        let mut columns = [Self(None); N];
        for (column, array) in columns.iter_mut().zip(arrays) {
            column.0 = array.as_ref().map(|array| array.as_slice()).transpose()?;
        }
        Ok(columns)
    }

    pub fn number(self, place: usize) -> Option<f64> {
        self.0.map(|numbers| numbers[place])
    }

    /// The entry at a place in an array whose entries have `N` numbers each.
    pub fn entry<const N: usize>(self, place: usize) -> Option<[f64; N]> {
        self.0.map(|numbers| numbers.as_chunks().0[place])
    }
}

/// A body's state with whichever are given of its position, orientation, velocity and angular velocity.
pub fn overlaid(mut state: BodyState, columns: [Column; 4], place: usize) -> BodyState {
    let [position, orientation, linear, angular] = columns;
    // An orientation that is written back as it was read keeps its bits.
    if let Some(rotation) = orientation.entry(place).map(Quat::from).filter(|&given| given != state.pose.rotation) {
        state.pose.rotation = rotation.normalized().unwrap_or(rotation);
    }
    state.pose.position = position.entry(place).map_or(state.pose.position, Vec3::from);
    state.linear_velocity = linear.entry(place).map_or(state.linear_velocity, Vec3::from);
    state.angular_velocity = angular.entry(place).map_or(state.angular_velocity, Vec3::from);
    state
}

pub fn rays(origins: &Numbers, directions: &Numbers, length: f64) -> PyResult<Vec<Ray>> {
    let pairs = origins.as_slice()?.as_chunks().0.iter().zip(directions.as_slice()?.as_chunks().0);
    Ok(pairs.map(|(&origin, &direction)| Ray { origin: origin.into(), direction: direction.into(), length }).collect())
}

/// The distance, the body, the point and the normal.
pub fn hit_row(hit: Option<Hit>) -> [f64; 8] {
    let miss = Hit::new(0, f64::INFINITY, Vec3::splat(f64::NAN), Vec3::splat(f64::NAN));
    let body = hit.map_or(-1.0, |hit| hit.body as f64);
    let Hit { distance, point, normal, .. } = hit.unwrap_or(miss);
    [distance, body, point.x, point.y, point.z, normal.x, normal.y, normal.z]
}

/// The two bodies, the point, the normal, the depth and the force.
pub fn contact_row(contact: Contact) -> [f64; 12] {
    let Contact { body_a, body_b, point: p, normal: n, depth, force: f, .. } = contact;
    [body_a as f64, body_b as f64, p.x, p.y, p.z, n.x, n.y, n.z, depth, f.x, f.y, f.z]
}
