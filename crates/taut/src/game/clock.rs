//! Steps of one length, whatever the frame rate.

use crate::{BodyId, Error, Pose, Quat, Real, World};
use taut_core::check;

/// Enough for a game at 60 steps a second to keep real time down to 7.5 frames a second.
const MAX_STEPS: u32 = 8;

/// Turns frames of any length into steps of one length, and gives poses between the last two steps to draw with.
///
/// ```
/// # use taut::{BodyDef, FixedStep, World};
/// # let mut world = World::default();
/// # let ball = world.add_body(BodyDef::dynamic())?;
/// let mut clock = FixedStep::new(1.0 / 60.0)?;
/// # let frame_seconds = 1.0 / 144.0;
/// clock.advance(&mut world, frame_seconds, |world, dt| world.step(dt).map(drop))?;
/// let drawn = clock.pose(&world, ball)?;
/// # Ok::<(), taut::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct FixedStep {
    dt: Real,
    max_steps: u32,
    /// Time that has passed and is not yet simulated, in steps.
    owed: f64,
    /// By slot, each body's generation and pose before the last step.
    before: Vec<(u32, Pose<f64>)>,
}

impl FixedStep {
    /// A clock whose steps are `dt` seconds long.
    pub fn new(dt: Real) -> Result<Self, Error> {
        check::positive("time step", dt, "s")?;
        Ok(Self { dt, max_steps: MAX_STEPS, owed: 0.0, before: Vec::new() })
    }

    /// Caps the steps in one frame, at 1 or more; the default is 8. Time beyond the cap is dropped, so that a slow frame
    /// cannot cause a slower one.
    pub fn with_max_steps(self, max_steps: u32) -> Self {
        Self { max_steps: max_steps.max(1), ..self }
    }

    /// The length of a step, in s.
    pub fn dt(&self) -> Real {
        self.dt
    }

    /// Lets `seconds` pass, and calls `step(world, dt)` for each step that is due. It should step the world once, along
    /// with your vehicles and characters. Returns the number of steps. After an error the rest are dropped.
    pub fn advance<E: From<Error>>(
        &mut self,
        world: &mut World,
        seconds: impl Into<f64>,
        mut step: impl FnMut(&mut World, Real) -> Result<(), E>,
    ) -> Result<u32, E> {
        let seconds = seconds.into();
        check::not_negative("frame time", seconds as Real, "s")?;
        self.owed += seconds / self.dt as f64;
        // A frame that is one step long but for rounding gets its step.
        let due = (self.owed + 1e-4).floor();
        self.owed -= due;
        let steps = (due as u32).min(self.max_steps);
        for index in 1..=steps {
            if index == steps {
                let poses = (0..world.model.bodies.items.len() as u32).map(|slot| world.rigid(slot).pose());
                self.before.clear();
                self.before.extend(world.model.bodies.generations.iter().copied().zip(poses));
            }
            step(world, self.dt)?;
        }
        Ok(steps)
    }

    /// How far the moment to draw lies between the last two steps, from 0 to 1.
    pub fn blend(&self) -> f64 {
        self.owed.clamp(0.0, 1.0)
    }

    /// A body's pose to draw this frame, which lags real time by one step. A body added since is drawn where it is.
    pub fn pose(&self, world: &World, body: BodyId) -> Result<Pose<f64>, Error> {
        let state = world.find_rigid(body)?;
        let now = state.pose();
        let before = match self.before.get(body.index()) {
            Some(&(generation, before)) if generation == body.generation && before != now => before,
            _ => return Ok(now),
        };
        // It is the centre of mass that moves in a line.
        let centre = state.model.properties.frame.inverse().position.to_f64();
        let turn = (now.rotation * before.rotation.inverse()).to_rotation_vector();
        let rotation = Quat::from_rotation_vector(turn * self.blend()) * before.rotation;
        let from = before.transform(centre);
        Ok(Pose::new(from + (now.transform(centre) - from) * self.blend() - rotation.rotate(centre), rotation))
    }

    /// Draws a body where it is until the next step. Call it after a teleport, so that it is not seen on the way.
    pub fn snap(&mut self, body: BodyId) {
        if let Some((generation, _)) = self.before.get_mut(body.index()) {
            *generation = 0;
        }
    }
}
