//! Which colliders a query sees.

use std::ffi::c_void;

use taut::{BodyKind, ColliderId, Error, QueryFilter};

use crate::ids::{TautBodyId, TautColliderId};
use crate::material::TautFilter;
use crate::pointers::{Context, slice};
use crate::reserved::{check_reserved, reserved};

/// Returns whether a query sees a collider. It is called in no set order, and may read the world.
pub type TautColliderTest = Option<unsafe extern "C" fn(collider: TautColliderId, context: *mut c_void) -> bool>;

/// The same for a triangle of a mesh or a height field, or a part of a compound.
pub type TautPieceTest =
    Option<unsafe extern "C" fn(collider: TautColliderId, piece: u32, context: *mut c_void) -> bool>;

/// Which colliders a query sees. Any of its pointers may be null. In its place, null sees all but sensors.
#[repr(C)]
pub struct TautQueryFilter {
    /// It sees only what a collider with this filter would touch.
    pub touching: *const TautFilter,
    /// Bodies to leave out.
    pub without: *const TautBodyId,
    pub without_count: usize,
    pub test: TautColliderTest,
    pub piece_test: TautPieceTest,
    /// For those two.
    pub context: *mut c_void,
    /// It sees only members of one of these layers, unless they are all set.
    pub layers: u32,
    /// For each TautBodyKind, whether to leave it out.
    pub without_kind: [bool; 3],
    /// Whether it sees sensors too.
    pub sensors: bool,
    pub reserved: [u32; 8],
}

/// The engine's filter borrows its lists and tests, so it can only be lent.
pub(crate) unsafe fn with_filter<T>(
    given: *const TautQueryFilter,
    query: impl FnOnce(QueryFilter) -> T,
) -> Result<T, Error> {
    let mut filter = QueryFilter::SOLID;
    let Some(given) = given.as_ref() else { return Ok(query(filter)) };
    check_reserved("query_filter", &given.reserved)?;
    if let Some(&touching) = given.touching.as_ref() {
        filter = filter.with_filter(touching.into());
    }
    if given.layers != u32::MAX {
        filter = filter.with_layers(given.layers);
    }
    if given.sensors {
        filter = filter.with_sensors();
    }
    let kinds = [BodyKind::Dynamic, BodyKind::Kinematic, BodyKind::Fixed].into_iter().zip(given.without_kind);
    filter = kinds.filter(|&(_, is_hidden)| is_hidden).fold(filter, |filter, (kind, _)| filter.without_kind(kind));
    let without = slice("without", given.without, given.without_count)?.iter().map(|body| body.get());
    let without = without.collect::<Result<Vec<_>, Error>>()?;

    let context = Context(given.context);
    let test = given.test.map(|test| move |collider: ColliderId| test(collider.into(), context.get()));
    if let Some(test) = &test {
        filter = filter.with_test(test);
    }
    let piece_test =
        given.piece_test.map(|test| move |collider: ColliderId, piece| test(collider.into(), piece, context.get()));
    if let Some(piece_test) = &piece_test {
        filter = filter.with_piece_test(piece_test);
    }
    Ok(query(filter.without(&without)))
}

/// Sees every collider that is not a sensor.
#[unsafe(no_mangle)]
pub extern "C" fn taut_default_query_filter() -> TautQueryFilter {
    TautQueryFilter {
        touching: std::ptr::null(),
        without: std::ptr::null(),
        without_count: 0,
        test: None,
        piece_test: None,
        context: std::ptr::null_mut(),
        layers: u32::MAX,
        without_kind: [false; 3],
        sensors: false,
        reserved: reserved(),
    }
}
