//! Adds bodies and welds to a running scene, and removes bodies and joints.

use std::sync::Arc;

use taut_scene as plain;
use taut_scene::{
    Articulation, Assembly, Engine, Inertial, JointKind, LinkFrame, Property, Scene, SimError, Simulator,
};

use super::{SceneJoint, Simulation, convert};
use crate::{BodyId, BodyKind, JointDef, JointId, Real};

/// A body that was added while running. It is merged with no other.
#[derive(Clone, Copy)]
pub(super) struct AddedBody {
    pub id: BodyId,
    pub inertial: Inertial,
    pub kind: BodyKind,
}

/// A weld that was added while running, between two of the scene's bodies.
#[derive(Clone)]
pub(super) struct AddedWeld {
    pub id: JointId,
    pub name: String,
    pub parent: Option<usize>,
    pub child: usize,
}

impl AddedBody {
    fn append_to(&self, articulation: &mut Articulation) {
        let mut body = plain::Body::dynamic("");
        body.kind = self.kind;
        body.inertial = Some(self.inertial);
        articulation.add_bodies(&[body], [(LinkFrame::identity(0), self.inertial, self.kind)]);
    }
}

impl AddedWeld {
    fn append_to(&self, articulation: &mut Articulation) {
        let merged = |link: usize| articulation.links()[link].body;
        let between_links = plain::Joint::new(&self.name, JointKind::Weld, self.parent, self.child);
        let between_bodies =
            plain::Joint::new(&self.name, JointKind::Weld, self.parent.map(merged), merged(self.child));
        articulation.add_joint(&between_links, Some(&between_bodies));
    }
}

impl Simulation {
    pub(super) fn append_body(&mut self, body: &plain::Body) -> Result<usize, SimError> {
        let mut alone = Scene::default();
        alone.add_body(body.clone());
        let assembly = Assembly::new(&alone)?;
        self.add_bodies(&alone, &assembly)?;
        let index = self.body_count() - 1;
        self.added_bodies.push(AddedBody { id: self.link(index)?.1, inertial: assembly.masses[0], kind: body.kind });
        Ok(index)
    }

    /// The world's id for a body that has not been removed.
    fn present_body(&self, body: usize) -> Result<BodyId, SimError> {
        let (_, id) = self.link(body)?;
        let gone = |_| SimError::new("the body has been removed; name one that is still there");
        self.world.body(id).map(|_| id).map_err(gone)
    }

    pub(super) fn discard_body(&mut self, body: usize) -> Result<(), SimError> {
        Ok(self.world.remove_body(self.present_body(body)?)?)
    }

    pub(super) fn append_weld(
        &mut self,
        name: &str,
        parent: Option<usize>,
        child: usize,
        [force, torque]: [f64; 2],
    ) -> Result<usize, SimError> {
        let first = self.initial.ends().len();
        let index = self.joint_index(name).unwrap_or(self.joints.len());
        if index < first || self.is_joint_active(index) {
            return Err(SimError::new("there is a joint of that name already; give another"));
        }
        let ids = [parent.map_or(Ok(BodyId::WORLD), |parent| self.present_body(parent))?, self.present_body(child)?];
        let can_move = |id| self.world.body(id).is_ok_and(|body| body.kind() == BodyKind::Dynamic);
        if ids[0] == ids[1] || !ids.into_iter().any(can_move) {
            return Err(SimError::new("forces cannot move either body against the other; weld two that they can"));
        }
        let origin = convert::point(self.body_state(child).pose.position);
        let def = JointDef::weld(ids[0], ids[1]).at(origin).breaks_at(force as Real, torque as Real);
        let weld = AddedWeld { id: self.world.add_joint(def)?, name: name.to_owned(), parent, child };
        match self.added_welds.get_mut(index - first) {
            Some(gone) => *gone = weld,
            None => self.added_welds.push(weld),
        }
        self.follow_edits();
        Ok(index)
    }

    pub(super) fn discard_joint(&mut self, joint: usize) -> Result<(), SimError> {
        match self.joints.get(joint) {
            Some(&SceneJoint::Live(id, _)) if self.is_joint_active(joint) => Ok(self.world.remove_joint(id)?),
            Some(SceneJoint::Live(..)) => Ok(()),
            Some(SceneJoint::Merged(_)) => Err(SimError::new(
                "its two sides are simulated as one; give it a breaking force in the scene, however great, to keep them apart",
            )),
            None => Err(SimError::new(format!("there is no joint {joint}; give an index below {}", self.joints.len()))),
        }
    }

    /// Works out the articulation and the ids again, from the scene's own and all that has been added or changed.
    pub(super) fn follow_edits(&mut self) {
        self.articulation = Arc::clone(&self.initial);
        self.body_ids.truncate(self.initial.body_count());
        self.joints.truncate(self.initial.ends().len());
        for body in &self.added_bodies {
            body.append_to(Arc::make_mut(&mut self.articulation));
            self.body_ids.push(body.id);
        }
        for weld in &self.added_welds {
            weld.append_to(Arc::make_mut(&mut self.articulation));
            self.joints.push(SceneJoint::Live(weld.id, &[]));
        }
        for property in self.changed_properties.values() {
            if let Property::Inertial(body, inertial) = *property
                && self.articulation.inertial(body) != inertial
            {
                Arc::make_mut(&mut self.articulation).set_inertial(body, inertial);
            }
        }
    }
}
