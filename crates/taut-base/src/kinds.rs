//! The choices that a scene and a world of either precision state alike.

/// What moves a body.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum BodyKind {
    /// Forces, contacts and joints.
    #[default]
    Dynamic,
    /// Its own velocity, whatever it meets. In a scene, its origin counts as its centre of mass, and the motor of a joint
    /// that it hangs on can move it.
    Kinematic,
    /// Nothing.
    Fixed,
}

/// How a fast body is kept from passing through others.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Ccd {
    /// It is swept whenever it is fast for its size.
    #[default]
    Continuous,
    /// It is never swept for its own sake, but continuous bodies see it along its whole path.
    Passive,
    /// It is found only within its speculative margin.
    Discrete,
}

/// How two surfaces' values make the pair's. When their rules differ, the later one in this list wins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Combine {
    /// The arithmetic mean.
    #[default]
    Average,
    /// The square root of the product.
    GeometricMean,
    /// The smaller value.
    Min,
    /// The product.
    Multiply,
    /// The larger value.
    Max,
    /// The sum, as in Godot. A restitution stays between 0 and 1.
    Sum,
}

/// Which solver handles an island of touching or jointed bodies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Solver {
    /// Each island gets the one that it needs, and an island of small bodies up to eight times the substeps.
    #[default]
    Auto,
    /// Substepped soft constraints, eight at a time: the fastest.
    Iterative,
    /// One factorisation over the island's joints and contacts: holds any mass ratio.
    Direct,
}

impl Solver {
    /// Every solver.
    #[doc(hidden)]
    pub const ALL: [Self; 3] = [Self::Auto, Self::Iterative, Self::Direct];

    /// The name that files and flags use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Iterative => "iterative",
            Self::Direct => "direct",
        }
    }
}

/// A kind of error that an island measures in its own step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Signal {
    /// Two shapes overlap.
    #[default]
    Overlap,
    /// A joint is open.
    JointGap,
    /// A joint is bent about a locked axis, or is past a limit.
    JointAngle,
    /// Constraints that should do no work gave or took energy.
    Energy,
    /// A jointed body turns or brakes faster than its substeps can follow.
    JointMotion,
    /// Shapes slid, rolled or turned beyond where their contacts hold.
    ContactMotion,
    /// An elastic blow reached other constraints within the step.
    Blow,
    /// A joint bore more than the load that breaks it.
    Overload,
    /// The forces were not fully solved.
    Residual,
}

impl Signal {
    /// What it measures, in a few words.
    pub fn name(self) -> &'static str {
        match self {
            Self::Overlap => "overlap",
            Self::JointGap => "joint gap",
            Self::JointAngle => "joint angle",
            Self::Energy => "energy",
            Self::JointMotion => "joint motion",
            Self::ContactMotion => "contact motion",
            Self::Blow => "order of blows",
            Self::Overload => "breaking load",
            Self::Residual => "solver residual",
        }
    }
}
