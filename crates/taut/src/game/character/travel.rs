//! One update: the character is carried, gives way to what has moved, and then makes its own move.

use taut_core::check;
use taut_core::math::{Num, atan2};

use super::mover::{Mover, Sight};
use super::{Character, Crush, Footing};
use crate::game::across;
use crate::{Error, Hit, Real, Vec3, World};

/// How a character wants to move, with its velocity.
#[derive(Clone, Copy)]
pub(super) enum Gait {
    Walk(Vec3),
    Free(Vec3),
}

impl Character {
    pub(super) fn advance(&mut self, world: &mut World, gait: Gait, dt: Real) -> Result<(), Error> {
        check::positive("time step", dt, "s")?;
        self.read_filter(world)?;
        self.bumps.clear();
        if !world.rigid(self.body.slot).state.is_simulated() {
            self.velocity = Vec3::ZERO;
            self.footing = None;
            self.pushes.crush = None;
            return Ok(());
        }
        let start = self.position;
        let mut bumps = std::mem::take(&mut self.bumps);
        let mut mover = Mover::new(world, self, &mut bumps);
        let was_in_air = self.footing.is_none();
        let ground = self.travel(&mut mover, gait, dt);
        let end = mover.position;
        self.bumps = bumps;
        self.stand(world, end, ground);
        self.velocity = (end - start).to_real() / dt;
        if was_in_air && self.footing.is_some() {
            self.land();
        }

        let own = match gait {
            Gait::Walk(walk) if self.footing.is_none() => walk + self.flight,
            Gait::Walk(velocity) | Gait::Free(velocity) => velocity,
        };
        self.push_bodies(world, own, dt)?;
        if let Gait::Walk(_) = gait {
            self.weigh_on_ground(world, dt)?;
        }
        let has_traction = self.footing.is_some() || matches!(gait, Gait::Free(_));
        let pace = self.take_pushes(world, own, has_traction, dt)?;
        self.place_body(world, pace)
    }

    /// Returns what it ends up standing on.
    fn travel(&mut self, mover: &mut Mover, gait: Gait, dt: Real) -> Option<Hit> {
        let world = mover.world;
        let exists = |hit: Hit| world.collider(hit.collider).is_ok_and(|collider| collider.body() == hit.body);
        self.footing = self.footing.filter(|footing| exists(footing.hit));
        self.ground_yaw = self.footing.map_or(0.0, |footing| self.yaw_of(world, &footing));
        if let Some(crush) = self.pushes.crush.take().and_then(|crush| mover.still_pinned(crush)) {
            return self.stay_pinned(mover, crush, dt);
        }
        match gait {
            Gait::Walk(_) => self.take_off(world),
            Gait::Free(_) => self.footing = None,
        }
        let start = mover.position;
        let carried = self.carry(mover, gait, dt);
        if let Some(crush) = self.pushes.crush.filter(|crush| mover.pins(crush.depth)) {
            self.flight = Vec3::ZERO;
            return self.ground().filter(|ground| ground.body != crush.by.body);
        }
        match (gait, self.footing) {
            (Gait::Free(velocity), _) => {
                mover.drift(velocity * dt - carried);
                self.flight = self.up * velocity.dot(self.up);
                mover.floor_beneath().filter(|floor| (velocity - world.surface_velocity(floor)).dot(self.up) <= 0.0)
            }
            (Gait::Walk(walk), Some(footing)) => {
                let stood_on = footing.hit.point + (mover.position - start);
                mover.walk(walk * dt, stood_on).or_else(|| self.step_off(mover, footing, dt))
            }
            (Gait::Walk(walk), None) => self.fly(mover, walk, carried, dt),
        }
    }

    /// On the ground a knock is a slide over it, so what only kept it up with that ground is spent.
    fn land(&mut self) {
        let knock = self.pushes.knock;
        let spent = (self.ground_velocity() - self.flight).dot(knock.normalized());
        self.pushes.knock = knock.normalized() * (knock.length() - spent.at_least(0.0)).at_least(0.0);
    }

    /// The twist about its up of the ground's turn since the last update.
    fn yaw_of(&self, world: &World, footing: &Footing) -> Real {
        let now = world.rigid(footing.hit.body.slot).pose().rotation.to_real();
        let Some(before) = footing.rotation.filter(|&before| before != now) else { return 0.0 };
        let turn = now.to_f64() * before.to_f64().inverse();
        2.0 * atan2(turn.vector().dot(self.up.to_f64()) * turn.w.signum(), turn.w.abs()) as Real
    }

    /// How far the ground has taken the feet since the last update, without its belt.
    fn ground_shift(&self, world: &World, footing: &Footing, dt: Real) -> Vec3 {
        let ground = world.rigid(footing.hit.body.slot);
        let shift = (ground.pose().transform(footing.anchor) - self.position).to_real();
        // Ground that was put somewhere else has left the character behind.
        let explains = |velocity: Vec3| (shift - velocity * dt).length() <= self.def.height;
        if explains(footing.velocity) || explains(ground.state.velocity_at(self.position)) { shift } else { Vec3::ZERO }
    }

    /// It goes with its ground, unless that is what crushes it, and nowhere else: any way out might be through the crusher.
    fn stay_pinned(&mut self, mover: &mut Mover, crush: Crush, dt: Real) -> Option<Hit> {
        self.pushes.crush = Some(crush);
        self.pushes.knock = Vec3::ZERO;
        self.flight = Vec3::ZERO;
        mover.bumps.push(crush.by);
        let footing = self.footing?;
        let shift = self.ground_shift(mover.world, &footing, dt);
        let sight = Sight::Carried { velocity: shift / dt, ground: Some(footing.hit.body) };
        let moved = mover.seeing(sight, |mover| mover.drift(shift));
        Some(Hit { point: footing.hit.point + moved.to_f64(), ..footing.hit })
    }

    /// The part of a knock that is along its up becomes flight, unless the ground takes it.
    fn take_off(&mut self, world: &World) {
        let lift = self.pushes.knock.dot(self.up);
        // Taking that part out leaves a rounding error, which is no reason to leave the ground.
        if (lift > 1e-4 * self.pushes.knock.length() || self.gravity(world) < 0.0)
            && let Some(footing) = self.footing.take()
        {
            self.flight = footing.velocity;
        }
        self.pushes.knock -= self.up * lift;
        self.flight += self.up * lift;
    }

    /// Makes the moves that are not its own: with the ground, by its knock, and away from what has moved into it.
    ///
    /// Off the ground it goes first with the nearby body that moves most like it, so that it can jump inside a train.
    /// Returns that shift, which its own move must take back.
    fn carry(&mut self, mover: &mut Mover, gait: Gait, dt: Real) -> Vec3 {
        let world = mover.world;
        let start = mover.position;
        let ground = self.footing.map(|footing| (footing.hit.body, self.ground_shift(world, &footing, dt)));
        let shift = match (self.footing.zip(ground), gait) {
            (Some((footing, (_, shift))), _) => shift + world.belt_velocity(&footing.hit) * dt,
            (None, Gait::Walk(_)) => mover.nearest_motion(self.flight * dt, dt),
            (None, Gait::Free(velocity)) => mover.nearest_motion(velocity * dt, dt),
        };
        let knock = self.pushes.knock;
        let sight = Sight::Carried { velocity: shift / dt + knock, ground: ground.map(|(body, _)| body) };
        let carried = mover.seeing(sight, |mover| {
            let carried = mover.drift(shift);
            mover.drift(knock * dt);
            carried
        });
        self.pushes.crush = mover.give_way_to_all(start, ground, dt);
        if self.footing.is_some() { Vec3::ZERO } else { carried }
    }

    /// Begins to fall from ground that has ended. The ground's share of this update's movement is already made.
    fn step_off(&mut self, mover: &mut Mover, footing: Footing, dt: Real) -> Option<Hit> {
        let gain = -self.gravity(mover.world) * dt;
        self.flight = footing.velocity + self.up * gain;
        mover.fall(0.5 * gain * dt).0
    }

    fn fly(&mut self, mover: &mut Mover, walk: Vec3, carried: Vec3, dt: Real) -> Option<Hit> {
        let world = mover.world;
        let gain = -self.gravity(world) * dt;
        let mut drift = across(self.flight, self.up);
        let mut climb = self.flight.dot(self.up);
        mover.slide((drift + walk) * dt - across(carried, self.up));
        for bump in mover.bumps.iter() {
            let wall = across(bump.normal, self.up).normalized();
            let receding = world.rigid(bump.body.slot).state.velocity_at(bump.point).dot(wall).at_most(0.0);
            drift -= wall * (drift.dot(wall) - receding).at_most(0.0);
        }
        let (ground, stopped) = mover.fall((climb + 0.5 * gain) * dt - carried.dot(self.up));
        climb = if stopped { carried.dot(self.up) / dt } else { climb + gain };
        self.flight = drift + self.up * climb;
        // A floor that is rising faster catches a character that is rising too.
        let caught =
            |hit: &Hit| world.rigid(hit.body.slot).state.velocity_at(hit.point).dot(self.up) > climb.at_least(0.0);
        ground.or_else(|| mover.floor_beneath().filter(caught))
    }
}
