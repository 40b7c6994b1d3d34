//! Descending the trees of two meshes at once.

use std::ops::ControlFlow;

use super::Solid;
use crate::Vec3;
use crate::collision::bvh::Bits;
use crate::collision::shape::{NormalCone, centre_and_half};

/// A lane of a mesh's tree, in place.
#[derive(Clone, Copy)]
pub(super) struct Bound {
    pub centre: Vec3,
    /// Along the mesh's own axes.
    pub half: Vec3,
    pub cone: NormalCone,
    child: u32,
    is_item: bool,
}

impl Bound {
    fn root(solid: &Solid) -> Self {
        let (centre, half) = centre_and_half(&solid.mesh.tree.bounds());
        let cone = NormalCone { axis: Vec3::Z, spread: 2.0, sharp: true };
        Self { centre: solid.frame.transform(centre), half, cone, child: 0, is_item: false }
    }
}

/// Visits the pairs of triangles whose bounds, and all bounds above those, `may_meet`.
pub(super) fn descend(
    solids: &[Solid; 2],
    may_meet: &impl Fn(&[Bound; 2]) -> bool,
    visit: &mut impl FnMut([u32; 2]) -> ControlFlow<()>,
) -> ControlFlow<()> {
    open(solids, [Bound::root(&solids[0]), Bound::root(&solids[1])], may_meet, visit)
}

fn open(
    solids: &[Solid; 2],
    mut bounds: [Bound; 2],
    may_meet: &impl Fn(&[Bound; 2]) -> bool,
    visit: &mut impl FnMut([u32; 2]) -> ControlFlow<()>,
) -> ControlFlow<()> {
    let [a, b] = &bounds;
    if a.is_item && b.is_item {
        return visit([solids[0].mesh.usable(a.child), solids[1].mesh.usable(b.child)]);
    }
    let side = usize::from(a.is_item || (!b.is_item && b.half.length_squared() > a.half.length_squared()));
    let Solid { mesh, topology, frame } = &solids[side];
    let node = &mesh.tree.nodes()[bounds[side].child as usize];
    let cones = &topology.cones[bounds[side].child as usize];
    for lane in Bits(node.used()) {
        let (centre, half) = centre_and_half(&node.boxes.lane(lane));
        bounds[side] = Bound {
            centre: frame.transform(centre),
            half,
            cone: NormalCone { axis: frame.axes * cones[lane].axis, ..cones[lane] },
            child: node.children[lane],
            is_item: node.holds_item(lane),
        };
        if may_meet(&bounds) {
            open(solids, bounds, may_meet, visit)?;
        }
    }
    ControlFlow::Continue(())
}
