//! Filtering by layers.

/// Which colliders a collider touches, by 32 layers. By default each must want the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Filter {
    #[doc(hidden)]
    pub member_of: u32,
    #[doc(hidden)]
    pub collides_with: u32,
    #[doc(hidden)]
    pub either_way: bool,
}

impl Filter {
    /// In every layer and touching every layer: the default.
    pub const ALL: Self = Self::new(u32::MAX, u32::MAX);
    /// Touching nothing.
    pub const NONE: Self = Self::new(0, 0);

    /// The layers that the collider belongs to and those that it wants to touch, one to a bit.
    pub const fn new(member_of: u32, collides_with: u32) -> Self {
        Self { member_of, collides_with, either_way: false }
    }

    /// Between two filters with this mark, it is enough that one wants the other, as in SDFormat.
    pub const fn with_either_way(self) -> Self {
        Self { either_way: true, ..self }
    }

    /// The layers that the collider belongs to.
    pub const fn member_of(self) -> u32 {
        self.member_of
    }

    /// The layers that it wants to touch.
    pub const fn collides_with(self) -> u32 {
        self.collides_with
    }

    /// Whether colliders with these two filters touch.
    #[inline]
    pub fn touches(self, other: Self) -> bool {
        let wants = self.collides_with & other.member_of != 0;
        let wanted = other.collides_with & self.member_of != 0;
        if self.either_way && other.either_way { wants || wanted } else { wants && wanted }
    }

    /// A test for the broad phase that passes at least the pairs that touch.
    #[doc(hidden)]
    pub fn layer_mask(self) -> LayerMask {
        let loose = self.either_way && (self.member_of | self.collides_with) != 0;
        let Self { member_of, collides_with, .. } = if loose { Self::ALL } else { self };
        LayerMask { member_of, collides_with }
    }
}

impl Default for Filter {
    fn default() -> Self {
        Self::ALL
    }
}

/// Which items may pair up. Each must be a member of something that the other collides with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LayerMask {
    pub member_of: u32,
    pub collides_with: u32,
}

impl LayerMask {
    #[inline(always)]
    pub fn matches(self, other: Self) -> bool {
        (self.member_of & other.collides_with != 0) & (other.member_of & self.collides_with != 0)
    }

    #[inline(always)]
    pub fn union(self, other: Self) -> Self {
        Self { member_of: self.member_of | other.member_of, collides_with: self.collides_with | other.collides_with }
    }
}
