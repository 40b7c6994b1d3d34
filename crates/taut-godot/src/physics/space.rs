//! A space: one taut world, and the lists of what needs attention in each of its steps.

use std::collections::{BTreeMap, BTreeSet};

use godot::prelude::*;
use taut::{ColliderId, World};

use super::ffi::{Class, Owned};
use super::field::Field;
use super::one_sided::OneSided;
use super::settings;

/// `PhysicsServer3D.SpaceParameter`: each one's name and project setting, under `physics/3d`.
pub const PARAMETERS: [&str; 8] = [
    "solver/contact_recycle_radius",
    "solver/contact_max_separation",
    "solver/contact_max_allowed_penetration",
    "solver/default_contact_bias",
    "sleep_threshold_linear",
    "sleep_threshold_angular",
    "time_before_sleep",
    "solver/solver_iterations",
];
pub const LINEAR_SLEEP_THRESHOLD: usize = 4;

pub struct Space {
    pub world: World,
    pub state: Owned,
    pub is_active: bool,
    /// The gravity and damping outside any area.
    pub field: Field,
    pub parameters: [f32; PARAMETERS.len()],
    /// The length of the last step, in s.
    pub dt: f32,
    pub step_count: u64,
    pub members: BTreeSet<Rid>,
    pub areas: BTreeSet<Rid>,
    /// Kinematic bodies that have a target, or had one in the last step.
    pub travellers: BTreeSet<Rid>,
    /// Bodies with a constant force, or in an area that changes gravity.
    pub loaded: BTreeSet<Rid>,
    /// Bodies that report contacts.
    pub reporters: BTreeSet<Rid>,
    /// Bodies that a script has put to sleep since the last step.
    pub drowsy: Vec<Rid>,
    /// Bodies whose callbacks are due.
    pub moved: Vec<Rid>,
    /// Areas whose overlaps may have changed.
    pub stirred_areas: BTreeSet<Rid>,
    /// Areas that have entries or exits to report.
    pub reporting_areas: BTreeSet<Rid>,
    /// The owners of each pair of colliders that overlap, one at least being an area's.
    pub overlaps: BTreeMap<[ColliderId; 2], [Rid; 2]>,
    pub one_sided: OneSided,
    /// The most contact points to draw.
    pub debug_contacts: usize,
}

impl Space {
    pub fn new(rid: Rid) -> Self {
        let ticks = godot::classes::Engine::singleton().get_physics_ticks_per_second();
        let mut parameters =
            PARAMETERS.map(|name| settings::number(&format!("physics/3d/{name}")).unwrap_or(0.0) as f32);
        let threshold = settings::number(settings::SLEEP_THRESHOLD).unwrap_or(settings::DEFAULT_SLEEP_THRESHOLD);
        parameters[LINEAR_SLEEP_THRESHOLD] = threshold as f32;
        Self {
            world: World::with_settings(settings::of_project()).unwrap_or_default(),
            state: Owned::new(Class::SpaceState, rid),
            is_active: false,
            field: Field::default(),
            parameters,
            dt: 1.0 / ticks as f32,
            step_count: 0,
            members: BTreeSet::new(),
            areas: BTreeSet::new(),
            travellers: BTreeSet::new(),
            loaded: BTreeSet::new(),
            reporters: BTreeSet::new(),
            drowsy: Vec::new(),
            moved: Vec::new(),
            stirred_areas: BTreeSet::new(),
            reporting_areas: BTreeSet::new(),
            overlaps: BTreeMap::new(),
            one_sided: OneSided::default(),
            debug_contacts: 0,
        }
    }

    /// Takes an object off every list.
    pub fn forget(&mut self, rid: Rid) {
        let Self { members, areas, travellers, loaded, reporters, stirred_areas, reporting_areas, .. } = self;
        for list in [members, areas, travellers, loaded, reporters, stirred_areas, reporting_areas] {
            list.remove(&rid);
        }
        self.one_sided.forget(rid, &mut self.world);
    }

    pub fn contact_points(&self) -> Vec<Vector3> {
        let points = self.world.contacts().flat_map(|contact| contact.points().to_vec());
        points.take(self.debug_contacts).map(|point| super::convert::to_godot(point.position.to_real())).collect()
    }
}

pub fn enlist(list: &mut BTreeSet<Rid>, rid: Rid, belongs: bool) {
    if belongs {
        list.insert(rid)
    } else {
        list.remove(&rid)
    };
}
