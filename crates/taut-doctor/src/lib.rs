//! Finds why a physics scene misbehaves, and proves the cure.
//!
//! A [`Doctor`] looks a [`Patient`] over, watches it run, and separates the causes of any symptom by experiments. Every
//! [`Cure`] in its [`Diagnosis`] has been run for the whole duration. The patient itself is never changed.
//!
//! ```
//! use taut::{BodyDef, BodyId, ColliderDef, JointDef, Mass, Settings, Solver, World};
//! use taut_doctor::{Cause, Doctor, Patient};
//!
//! // A tonne hangs from a link of one kilogram.
//! let mut world = World::with_settings(Settings::default().with_solver(Solver::Iterative))?;
//! let link = world.add_body(BodyDef::dynamic().at([0.0, 0.0, -0.25]).mass(Mass::new(1.0, [0.02; 3])))?;
//! let load = world.add_body(BodyDef::dynamic().at([0.0, 0.0, -1.0]))?;
//! world.add_collider(load, ColliderDef::cuboid([1.0; 3]))?;
//! world.add_joint(JointDef::ball(BodyId::WORLD, link).at([0.0, 0.0, 0.0]))?;
//! world.add_joint(JointDef::ball(link, load).at([0.0, 0.0, -0.5]))?;
//!
//! let diagnosis = Doctor::new().with_duration(2.0).examine(&Patient::world(&world, 1.0 / 60.0)?)?;
//! assert_eq!(diagnosis.findings[0].cause, Cause::MassRatio);
//! assert!(diagnosis.cure.as_ref().is_some_and(|cure| cure.after.stretch < 0.01));
//! println!("{diagnosis}");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod anatomy;
mod case;
mod causes;
mod checks;
mod clock;
mod cost;
mod cures;
mod diagnosis;
mod doctor;
mod experiments;
mod hair;
mod inquiry;
mod joints;
mod lab;
mod load_edits;
mod patient;
mod report;
mod suspect;
mod tuning;
mod watch;
mod words;

pub use clock::Progress;
pub use diagnosis::{
    Cause, Cost, Cure, Diagnosis, Edit, Effect, Experiment, Figures, Finding, Severity, Symptom, SymptomKind,
};
pub use doctor::{Doctor, Limits};
pub use patient::Patient;
pub use taut_scene::{Precision, SimError as Error};
pub use tuning::Tuning;
