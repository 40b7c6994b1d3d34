//! `<link>`, with its mass, collisions and visuals.

use std::collections::HashMap;

use taut_scene::{Body, Collider, Color, Geometry, Inertial, Material, Pose, Vec3};

use super::mujoco::MassRules;
use super::{extensions, origin};
use crate::Result;
use crate::robot::{Colored, Context, MeshRequest, Treatment, inertia, z_along};
use crate::xml::{Field, Node, OrDefault};

type Palette<'d> = HashMap<&'d str, Color>;

/// The colours of named materials, which may be defined at the top or in any visual.
pub(super) fn palette(robot: Node) -> Palette {
    let materials = robot.descendants().filter(|node| node.tag() == "material");
    materials.filter_map(|material| Some((material.name(), own_color(material)?))).collect()
}

fn own_color(material: Node) -> Option<Color> {
    material.find("color")?.attribute("rgba")?.numbers().ok().map(crate::mesh::color)
}

pub(super) fn read(
    node: Node,
    mut material: Material,
    palette: &Palette,
    mass_rules: MassRules,
    context: &mut Context,
) -> Result<Body> {
    context.ignore_others(node, "inertial collision visual contact material self_filter");
    let mut body = Body::dynamic(node.name());
    if let Some(contact) = node.find("contact") {
        extensions::read_contact(contact, &mut material, context)?;
    }
    for collision in node.all("collision") {
        context.ignore_others(collision, "origin geometry material");
        let shape = shape_of(collision)?;
        let geometry = match shape.tag() {
            "mesh" => Some(context.collision_mesh(&mesh_request(shape)?, treatment(collision, shape))?),
            _ => primitive(shape)?,
        };
        let Some(geometry) = geometry else {
            context.warn(shape.error("this shape has a size of zero, so it is left out"));
            continue;
        };
        let mut collider = Collider::new(geometry).with_pose(shape_pose(collision, shape)?).with_material(material);
        collider.name = collision.name().to_owned();
        body.colliders.push(collider);
    }
    for visual in node.all("visual") {
        let shapes = read_visual(visual, palette, context);
        context.add_visual(&mut body.visuals, visual.name(), shapes);
    }
    let given = node.find("inertial");
    let declared = given.map(|given| read_inertial(given, context)).transpose()?;
    match mass_rules.apply(declared, || body.mass_properties()) {
        Some(inertial) => inertia::declare(&mut body, inertial, given.unwrap_or(node), context),
        None => body.inertial = Some(Inertial::default()),
    }
    Ok(body)
}

fn read_inertial(node: Node, context: &mut Context) -> Result<Inertial> {
    context.ignore_others(node, "origin mass inertia");
    let mass = node.require("mass")?.require_attribute("value")?.non_negative()?;
    let tensor = node.find("inertia");
    let inertia = inertia::tensor(|entry| tensor?.attribute(entry), 0.0, mass)?;
    Ok(Inertial { mass, center: Vec3::ZERO, inertia }.transformed(origin(node)?))
}

/// As in RViz, a mesh's own colours win over the visual's material.
fn read_visual(node: Node, palette: &Palette, context: &mut Context) -> Result<(Pose, Colored)> {
    let color =
        node.find("material").and_then(|material| own_color(material).or(palette.get(material.name()).copied()));
    let shape = shape_of(node)?;
    let shapes = match shape.tag() {
        "mesh" => context.visual_mesh(&mesh_request(shape)?)?,
        _ => primitive(shape)?.into_iter().map(|geometry| (None, geometry)).collect(),
    };
    Ok((shape_pose(node, shape)?, shapes.into_iter().map(|(own, geometry)| (own.or(color), geometry)).collect()))
}

fn shape_of(owner: Node) -> Result<Node> {
    let geometry = owner.require("geometry")?;
    let mut shapes = geometry.children();
    match (shapes.next(), shapes.next()) {
        (Some(shape), None) => Ok(shape),
        _ => Err(geometry.error("a geometry holds exactly one shape").cure("give each shape its own collision")),
    }
}

/// PyBullet's `<plane>` has a normal of its own.
fn shape_pose(owner: Node, shape: Node) -> Result<Pose> {
    shape.attribute("normal").parse_or(origin(owner)?, |normal| Ok(origin(owner)? * z_along(normal.direction()?)))
}

/// `None` for a shape with no size, which robots use as a placeholder.
fn primitive(node: Node) -> Result<Option<Geometry>> {
    let length = |name| node.require_attribute(name)?.non_negative();
    let (geometry, least) = match node.tag() {
        "box" => {
            let field = node.require_attribute("size")?;
            let size = field.vector()?;
            let least = size.x.min(size.y).min(size.z);
            if least < 0.0 {
                return Err(field.error("a size cannot be negative").cure("give three lengths above zero"));
            }
            (Geometry::Box { size }, least)
        }
        "plane" => (Geometry::Plane, f64::INFINITY),
        "sphere" => (Geometry::Sphere { radius: length("radius")? }, length("radius")?),
        "capsule" => (Geometry::Capsule { radius: length("radius")?, length: length("length")? }, length("radius")?),
        "cylinder" => {
            let radius = length("radius")?;
            let length = length("length")?;
            (Geometry::Cylinder { radius, length }, radius.min(length))
        }
        _ => {
            return Err(node.error("this shape is not supported").cure("use a box, sphere, cylinder, capsule or mesh"));
        }
    };
    Ok((least > 0.0).then_some(geometry))
}

fn mesh_request(node: Node) -> Result<MeshRequest> {
    let scale = |field: Field| field.number().map(Vec3::splat).or_else(|_| field.vector());
    let scale = node.attribute("scale").parse_or(Vec3::splat(1.0), scale)?;
    Ok(MeshRequest { address: node.require_attribute("filename")?, scale, submesh: None })
}

/// PyBullet keeps a mesh's triangles for `concave`, and Drake takes its hull for `drake:declare_convex`.
fn treatment(collision: Node, mesh: Node) -> Treatment {
    match collision.attribute("concave").map(Field::text) {
        Some("yes" | "true") => Treatment::Triangles,
        _ if mesh.find("drake:declare_convex").is_some() => Treatment::Hull,
        _ => Treatment::Automatic,
    }
}
