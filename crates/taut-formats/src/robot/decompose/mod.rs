//! Splits a concave mesh into convex parts.

#[cfg(feature = "decompose")]
mod voxels;

use taut_scene::{Geometry, Mesh};

use crate::Result;

/// How finely a mesh is split.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Decomposition {
    /// The most parts.
    pub max_parts: u32,
    /// The number of voxels in the cube around the mesh.
    pub voxels: u32,
}

impl Default for Decomposition {
    /// SDFormat's defaults.
    fn default() -> Self {
        Self { max_parts: 16, voxels: 200_000 }
    }
}

impl Decomposition {
    /// A compound of hulls, or `None` if one hull is as good.
    #[cfg(feature = "decompose")]
    pub fn apply(self, mesh: &Mesh) -> Result<Option<Geometry>> {
        let parts = voxels::split(mesh, self);
        Ok((parts.len() > 1).then(|| Geometry::Compound(parts.into())))
    }

    #[cfg(not(feature = "decompose"))]
    pub fn apply(self, _mesh: &Mesh) -> Result<Option<Geometry>> {
        let error = crate::Diagnostic::new("this program was built without convex decomposition");
        Err(error.cure("turn on the `decompose` feature of taut-formats"))
    }
}
