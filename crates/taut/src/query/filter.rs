//! Which colliders a query sees.

use std::fmt;

use crate::{BodyId, BodyKind, ColliderId, Filter, World};

/// Which colliders a query sees. Each method but [`with_sensors`](Self::with_sensors) narrows the choice.
#[derive(Clone, Copy, Default)]
pub struct QueryFilter<'a> {
    layers: Option<u32>,
    touching: Option<Filter>,
    without: &'a [BodyId],
    /// One bit for each [`BodyKind`] that is left out.
    hidden_kinds: u8,
    sensors: bool,
    test: Option<&'a (dyn Fn(ColliderId) -> bool + Sync)>,
    piece_test: Option<&'a (dyn Fn(ColliderId, u32) -> bool + Sync)>,
}

impl<'a> QueryFilter<'a> {
    /// Every collider that is not a sensor: the default.
    pub const SOLID: Self = Self {
        layers: None,
        touching: None,
        without: &[],
        hidden_kinds: 0,
        sensors: false,
        test: None,
        piece_test: None,
    };

    /// Sees only colliders that are members of one of these layers, one to a bit.
    pub fn with_layers(self, layers: u32) -> Self {
        Self { layers: Some(layers), ..self }
    }

    /// Sees only what a collider with this filter would touch.
    pub fn with_filter(self, filter: Filter) -> Self {
        Self { touching: Some(filter), ..self }
    }

    /// Leaves out these bodies, in place of any given before.
    pub fn without(self, bodies: &'a [BodyId]) -> Self {
        Self { without: bodies, ..self }
    }

    /// Leaves out bodies of this kind, as well as any kind given before.
    pub fn without_kind(self, kind: BodyKind) -> Self {
        Self { hidden_kinds: self.hidden_kinds | 1 << kind as u8, ..self }
    }

    /// Sees sensors too.
    pub fn with_sensors(self) -> Self {
        Self { sensors: true, ..self }
    }

    /// Sees only the colliders that pass a test of your own. It is called in no set order, and by a batch on any thread.
    pub fn with_test(self, test: &'a (dyn Fn(ColliderId) -> bool + Sync)) -> Self {
        Self { test: Some(test), ..self }
    }

    /// Sees only the [pieces](crate::Hit::piece) that pass a test of your own: the triangles that face a ray, say.
    pub fn with_piece_test(self, test: &'a (dyn Fn(ColliderId, u32) -> bool + Sync)) -> Self {
        Self { piece_test: Some(test), ..self }
    }

    #[inline(always)]
    pub(super) fn sees_piece(&self, world: &World, slot: u32, piece: u32) -> bool {
        self.piece_test.is_none_or(|test| test(ColliderId::at(&world.model.colliders, slot), piece))
    }

    #[inline(always)]
    pub(super) fn sees(&self, world: &World, slot: u32) -> bool {
        let collider = &world.model.colliders[slot];
        collider.properties.enabled
            && (self.sensors || !collider.properties.role.sensor)
            && self.layers.is_none_or(|layers| layers & collider.properties.filter.member_of != 0)
            && self.touching.is_none_or(|filter| filter.touches(collider.properties.filter))
            && (self.hidden_kinds == 0 || self.hidden_kinds >> world.model.bodies[collider.body].kind as u8 & 1 == 0)
            && (self.without.is_empty() || !self.without.contains(&BodyId::at(&world.model.bodies, collider.body)))
            && self.test.is_none_or(|test| test(ColliderId::at(&world.model.colliders, slot)))
    }
}

impl fmt::Debug for QueryFilter<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("QueryFilter")
            .field("layers", &self.layers)
            .field("touching", &self.touching)
            .field("without", &self.without)
            .field("sensors", &self.sensors)
            .finish_non_exhaustive()
    }
}
