//! `<geometry>`.

use taut_scene::{Color, Geometry, Pose, Vec3};

use super::{Reader, heightmap, polyline};
use crate::Result;
use crate::robot::{Colored, Decomposition, MeshRequest, Treatment, z_along};
use crate::xml::{Field, Node, OrDefault};

impl Reader<'_, '_> {
    /// A collision's shape, and its pose in the collision's frame.
    pub(super) fn read_collision_shape(&mut self, owner: Node) -> Result<Option<(Pose, Geometry)>> {
        let Some(shape) = shape_of(owner)? else {
            self.context.warn(owner.error("this has no shape, so it touches nothing"));
            return Ok(None);
        };
        if shape.tag() != "mesh" {
            return self.read_shape(shape).map(Some);
        }
        self.context.ignore_others(shape, "uri scale submesh convex_decomposition");
        Ok(Some((Pose::IDENTITY, self.context.collision_mesh(&mesh_request(shape)?, treatment(shape)?)?)))
    }

    /// A visual's pose in its own frame, and its shapes. `color` overrides a mesh's own.
    pub(super) fn read_visual(&mut self, owner: Node, color: Option<Color>) -> Result<(Pose, Colored)> {
        match shape_of(owner)? {
            None => Ok((Pose::IDENTITY, Vec::new())),
            Some(shape) if shape.tag() == "mesh" => {
                let shapes = self.context.visual_mesh(&mesh_request(shape)?)?;
                Ok((Pose::IDENTITY, shapes.into_iter().map(|(own, geometry)| (color.or(own), geometry)).collect()))
            }
            Some(shape) => self.read_shape(shape).map(|(pose, geometry)| (pose, vec![(color, geometry)])),
        }
    }

    fn read_shape(&mut self, node: Node) -> Result<(Pose, Geometry)> {
        let length = |tag, default| node.field(tag).parse_or(default, Field::positive);
        let sizes = |tag| node.field(tag).parse_or(Vec3::splat(1.0), extents);
        let mut pose = Pose::IDENTITY;
        let (geometry, known) = match node.tag() {
            "box" => (Geometry::Box { size: sizes("size")? }, "size"),
            "sphere" => (Geometry::Sphere { radius: length("radius", 1.0)? }, "radius"),
            "ellipsoid" => (Geometry::Ellipsoid { radii: sizes("radii")? }, "radii"),
            "cylinder" => {
                (Geometry::Cylinder { radius: length("radius", 1.0)?, length: length("length", 1.0)? }, "radius length")
            }
            "cone" => {
                (Geometry::Cone { radius: length("radius", 1.0)?, length: length("length", 1.0)? }, "radius length")
            }
            "capsule" => {
                let straight = node.field("length").parse_or(1.0, Field::non_negative)?;
                (Geometry::Capsule { radius: length("radius", 0.5)?, length: straight }, "radius length")
            }
            "plane" => {
                pose = z_along(node.field("normal").parse_or(Vec3::Z, Field::direction)?);
                (Geometry::Plane, "normal size")
            }
            "heightmap" => {
                pose = Pose::at(node.field("pos").parse_or(Vec3::ZERO, Field::vector)?);
                let image = self.context.locator.find(node.require_field("uri")?)?;
                (heightmap::read(&image, sizes("size")?)?, "uri size pos texture blend use_terrain_paging sampling")
            }
            "polyline" => (polyline::read(node.ancestors().nth(1).unwrap_or(node))?, "point height"),
            _ => {
                let cure = "use a box, sphere, cylinder, capsule, cone, ellipsoid, plane, mesh, heightmap or polyline";
                return Err(node.error("this shape is not supported").cure(cure));
            }
        };
        self.context.ignore_others(node, known);
        Ok((pose, geometry))
    }
}

fn shape_of(owner: Node) -> Result<Option<Node>> {
    let mut shapes = owner.find("geometry").into_iter().flat_map(Node::children).filter(|shape| shape.tag() != "empty");
    let Some(first) = shapes.next() else { return Ok(None) };
    match shapes.find(|other| [first.tag(), other.tag()] != ["polyline"; 2]) {
        Some(second) => Err(second.error("a geometry holds one shape").cure("give this one its own collision")),
        None => Ok(Some(first)),
    }
}

fn extents(field: Field) -> Result<Vec3> {
    let size = field.vector()?;
    let is_positive = size.to_array().iter().all(|&side| side > 0.0);
    if is_positive { Ok(size) } else { Err(field.error("each must be positive").cure("give three lengths above zero")) }
}

fn mesh_request(node: Node) -> Result<MeshRequest> {
    let centred = node.field("submesh/center").parse_or(false, Field::flag)?;
    Ok(MeshRequest {
        address: node.require_field("uri")?,
        scale: node.field("scale").parse_or(Vec3::splat(1.0), Field::vector)?,
        submesh: node.field("submesh/name").filter(|name| name.text() != "__default__").map(|name| (name, centred)),
    })
}

fn treatment(node: Node) -> Result<Treatment> {
    let concave = node.attribute("taut:concave").parse_or(false, Field::flag)?;
    let default = if concave { Treatment::Triangles } else { Treatment::Automatic };
    node.attribute("optimization").parse_or(default, |field| match field.text() {
        "convex_hull" => Ok(Treatment::Hull),
        "convex_decomposition" => {
            let Decomposition { max_parts, voxels } = Decomposition::default();
            Ok(Treatment::Decompose(Decomposition {
                max_parts: node.field("convex_decomposition/max_convex_hulls").parse_or(max_parts, Field::whole)?,
                voxels: node.field("convex_decomposition/voxel_resolution").parse_or(voxels, Field::whole)?,
            }))
        }
        _ => Err(field.error("there is no such optimization").cure("give convex_hull or convex_decomposition")),
    })
}
