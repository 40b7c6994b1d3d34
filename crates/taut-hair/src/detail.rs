//! Level of detail.

use taut::Vec3;
use taut_scene::HairSettings;

use crate::batch::GROUPS;
use crate::{Error, Hair};

/// How the camera sees a head.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct View {
    /// The camera's position in the world, in m.
    pub camera: Vec3<f64>,
    /// Whether any of the hair is on the screen.
    pub visible: bool,
}

impl View {
    /// A camera at this position, in m, that may or may not see the hair.
    pub fn new(camera: impl Into<Vec3<f64>>, visible: bool) -> Self {
        Self { camera: camera.into(), visible }
    }
}

impl Hair {
    /// Says where the camera is. With `None`, as at first, all the hair is simulated and drawn.
    pub fn set_view(&mut self, view: Option<View>) -> Result<(), Error> {
        if let Some(View { camera, .. }) = view.filter(|view| !view.camera.is_finite()) {
            return Err(Error::new(format!("the camera is at {camera}; give a finite position")));
        }
        self.view = view;
        Ok(())
    }

    pub(crate) fn choose_detail(&mut self) {
        for part in &mut self.parts {
            part.widths = [1.0; GROUPS];
            part.paused = false;
            let (Some(view), settings) = (self.view, &part.settings) else { continue };
            let bones = &self.skeleton.shown;
            // Bones may carry the hair far from the head's origin. One strand shows how far.
            let carried = self.batches[part.batches.clone()]
                .first()
                .map_or(Vec3::ZERO, |batch| batch.root_pose(0, bones).position - batch.root.lane(0));
            let distance = (view.camera - self.head.asked.transform(part.roots.0 + carried.to_f64())).length();
            let limit = settings.simulation_distance;
            part.paused = (limit > 0.0 && distance - part.roots.1 - part.reach > limit)
                || !(view.visible || settings.simulate_offscreen);
            if settings.lod_enabled {
                part.widths = widths(settings, distance);
            }
        }
    }
}

/// The last groups thin away one after another, while the fibres that stay widen.
fn widths(settings: &HairSettings, distance: f64) -> [f32; GROUPS] {
    let span = (settings.lod_end_distance - settings.lod_start_distance).max(f64::MIN_POSITIVE);
    let progress = ((distance - settings.lod_start_distance) / span).clamp(0.0, 1.0);
    let kept = ((GROUPS as f64 * settings.lod_percent).round() as usize).max(1);
    let width = 1.0 + (settings.lod_width_multiplier - 1.0) * progress;
    std::array::from_fn(|group| {
        let gone_at = if group < kept { f64::INFINITY } else { (GROUPS - group) as f64 / (GROUPS - kept) as f64 };
        (width * ((gone_at - progress) * GROUPS as f64).clamp(0.0, 1.0)) as f32
    })
}
