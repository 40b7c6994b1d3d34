//! Draws bodies between their last two steps.

use bevy_ecs::prelude::*;
use bevy_time::{Fixed, Time};
use bevy_transform::components::Transform;

/// Smooths a body's motion when frames and steps differ in rate. Outside the fixed schedules, its `Transform` lies between those
/// of the last two steps. A teleport is not smoothed.
#[derive(Component, Clone, Copy, Debug, Default)]
#[require(Easing)]
pub struct TransformInterpolation;

#[derive(Component, Default)]
pub(crate) struct Easing(Option<Span>);

#[derive(Clone, Copy)]
struct Span {
    start: Transform,
    end: Transform,
    /// What was last written. A part of the `Transform` that differs from this is the user's, and is left alone.
    shown: Transform,
}

impl Span {
    fn show(&mut self, transform: &mut Mut<Transform>, pose: Transform) {
        let mut next = **transform;
        if next.translation == self.shown.translation {
            next.translation = pose.translation;
            self.shown.translation = pose.translation;
        }
        if next.rotation == self.shown.rotation {
            next.rotation = pose.rotation;
            self.shown.rotation = pose.rotation;
        }
        transform.set_if_neq(next);
    }
}

/// The fixed schedules see the simulation's own poses.
pub(crate) fn restore(mut bodies: Query<(&mut Transform, &mut Easing)>) {
    for (mut transform, mut easing) in &mut bodies {
        if let Some(span) = &mut easing.0 {
            span.show(&mut transform, span.end);
        }
    }
}

pub(crate) fn remember_start(mut bodies: Query<(&Transform, &mut Easing, Has<TransformInterpolation>)>) {
    for (&start, mut easing, is_wanted) in &mut bodies {
        let is_usable = start.is_finite() && start.rotation.is_normalized();
        easing.0 = (is_wanted && is_usable).then_some(Span { start, end: start, shown: start });
    }
}

pub(crate) fn remember_end(mut bodies: Query<(&Transform, &mut Easing)>) {
    for (&end, mut easing) in &mut bodies {
        easing.0 = easing.0.map(|span| Span { end, shown: end, ..span });
    }
}

pub(crate) fn blend(time: Option<Res<Time<Fixed>>>, mut bodies: Query<(&mut Transform, &mut Easing)>) {
    let share = time.map_or(1.0, |time| time.overstep_fraction());
    for (mut transform, mut easing) in &mut bodies {
        let Some(span) = easing.0.as_mut().filter(|span| span.start != span.end) else { continue };
        let translation = span.start.translation.lerp(span.end.translation, share);
        let rotation = span.start.rotation.slerp(span.end.rotation, share);
        span.show(&mut transform, Transform { translation, rotation, ..span.end });
    }
}
