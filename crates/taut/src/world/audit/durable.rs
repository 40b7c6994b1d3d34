//! Checks the model and the state, without a look at the cache.

use taut_core::arena::NONE;
use taut_core::model::{Joint, Relation};

use super::{Verdict, audit_arena, first_visit, flaw, require};
use crate::{BodyId, BodyKind, World};

impl World {
    pub(crate) fn audit_durable(&self) -> Verdict {
        audit_arena("bodies", &self.model.bodies)?;
        audit_arena("colliders", &self.model.colliders)?;
        audit_arena("joints", &self.model.joints)?;
        audit_arena("sleeping islands", &self.state.sleeping_islands)?;
        self.audit_bodies()?;
        self.audit_sleepers()?;
        self.audit_colliders()?;
        self.audit_joints()
    }

    fn audit_bodies(&self) -> Verdict {
        let Self { model, state, .. } = self;
        let is_time = |time: &crate::Real| *time > 0.0 && time.is_finite();
        require!(
            "the",
            "world",
            BodyId::WORLD.find(&model.bodies).is_ok() && model.bodies[0].kind == BodyKind::Fixed,
            [model.joints_of.len(), state.bodies.len()] == [model.bodies.items.len(); 2],
            state.joints.len() == model.joints.items.len(),
            state.last_step.is_none_or(|last| [last.dt, last.eased_substep].iter().all(is_time)),
        );
        for slot in model.bodies.slots() {
            let body = &state.bodies[slot as usize];
            require!("body", slot, body.position.is_finite(), (body.rotation.dot(body.rotation) - 1.0).abs() < 1e-3);
            require!("body", slot, model.bodies[slot].properties.locks.0 < 64, slot > 0 || !body.disabled);
        }
        for &[a, b] in model.exceptions.iter() {
            require!("the exception of body", a, a != b, model.bodies.holds(a), model.exceptions.contains(&[b, a]));
        }
        Ok(())
    }

    fn audit_sleepers(&self) -> Verdict {
        let islands = &self.state.sleeping_islands;
        let mut listed = vec![false; self.model.bodies.items.len()];
        require!("the list of", "sleeping islands", islands.free.iter().all(|&island| islands[island].is_empty()));
        for island in islands.slots() {
            for &slot in &islands[island] {
                require!("sleeping body", slot, self.model.bodies.holds(slot), first_visit(&mut listed, slot));
                let body = self.rigid(slot);
                require!(
                    "sleeping body",
                    slot,
                    body.model.is_dynamic(),
                    body.state.sleeping_island == island,
                    body.state.is_simulated()
                );
            }
        }
        for slot in self.model.bodies.slots() {
            require!("body", slot, self.state.bodies[slot as usize].is_asleep() == listed[slot as usize]);
        }
        Ok(())
    }

    fn audit_colliders(&self) -> Verdict {
        let colliders = &self.model.colliders;
        let mut listed = vec![false; colliders.items.len()];
        for owner in self.model.bodies.slots() {
            let mut slot = self.model.bodies[owner].first_collider;
            while slot != NONE {
                require!("collider", slot, colliders.holds(slot), first_visit(&mut listed, slot));
                require!("collider", slot, colliders[slot].body == owner);
                slot = colliders[slot].next;
            }
        }
        require!("the list of", "colliders", colliders.slots().all(|slot| listed[slot as usize]));
        Ok(())
    }

    fn audit_joints(&self) -> Verdict {
        let joints = &self.model.joints;
        // For each joint, a bit for each of its bodies that lists it.
        let mut listings = vec![0_u8; joints.items.len()];
        for body in self.model.bodies.slots() {
            for &slot in &self.model.joints_of[body as usize] {
                require!("joint", slot, joints.holds(slot));
                let side = joints[slot].body_slots().position(|own| own == body).map_or(0, |side| 1 << side);
                require!("joint", slot, side & !listings[slot as usize] != 0);
                listings[slot as usize] |= side;
            }
        }
        for slot in joints.slots() {
            let joint = &joints[slot];
            let count = joint.body_slots().count();
            let mut fresh = Joint::clone(joint);
            fresh.update_layout();
            require!("joint", slot, listings[slot as usize] == (1 << count) - 1, self.has_its_bodies(joint));
            require!("joint", slot, joint.fixed_axes < 64 && fresh.layout == joint.layout);
        }
        Ok(())
    }

    fn has_its_bodies(&self, joint: &Joint) -> bool {
        let count = joint.body_slots().count();
        let shared = |other: &Joint| other.body_slots().all(|body| joint.body_slots().any(|own| own == body));
        let couples = |other: &Joint| other.relation.is_none() && shared(other);
        joint.bodies[count..].iter().all(|&body| body == NONE)
            && match joint.relation.as_deref() {
                None => count == 2,
                Some(Relation::Area { .. }) => count == 3,
                Some(Relation::Volume { .. }) => count == 4,
                Some(coupling @ Relation::Coupling { .. }) => {
                    count >= 2
                        && coupling.coupled_axes().all(|(id, _)| {
                            id.find(&self.model.joints).is_ok_and(|slot| couples(&self.model.joints[slot]))
                        })
                }
            }
    }
}
