//! Starts a scene on taut in a precision that is chosen at run time, behind the one trait [`Engine`].
//!
//! ```
//! use taut_scene::{Body, Geometry, Precision, Scene};
//!
//! let mut scene = Scene::default();
//! let ball = scene.add_body(Body::dynamic("ball").with_collider(Geometry::Sphere { radius: 0.5 }));
//! let mut engine = taut_dyn::start(&scene, Precision::F32)?;
//! engine.step(1.0 / 60.0)?;
//! assert!(engine.body_state(ball).linear_velocity.z < 0.0);
//! # Ok::<(), taut_scene::SimError>(())
//! ```

use taut_scene::{Engine, Precision, Scene, SimError};

/// Checks a scene and builds it, with the settings that it asks for. Double precision needs the feature `f64`.
pub fn start(scene: &Scene, precision: Precision) -> Result<Box<dyn Engine>, SimError> {
    match precision {
        Precision::F32 => Ok(Box::new(taut::scene::Simulation::new(scene)?)),
        #[cfg(feature = "f64")]
        Precision::F64 => Ok(Box::new(taut_f64::scene::Simulation::new(scene)?)),
        #[cfg(not(feature = "f64"))]
        Precision::F64 => {
            Err(SimError::new("the precision is f64; turn on the feature `f64` of taut-doctor or taut-dyn"))
        }
    }
}
