//! COLLADA 1.4 and 1.5. The unit and the node transforms apply; `up_axis` does not, as in ROS and Gazebo.

use std::collections::HashMap;
use std::path::Path;
use std::rc::Rc;

use taut_scene::{Color, Quat, Vec3};

use super::affine::Affine;
use super::{Budget, Piece, color, fan, strip, triangulate};
use crate::Result;
use crate::xml::{Document, Field, Node, OrDefault};

/// A geometry's triangles for each material symbol.
type Surfaces<'d> = Rc<[(&'d str, Vec<[Vec3; 3]>)]>;

/// What a node passes on to what is in it.
#[derive(Clone, Copy)]
struct Placement<'d> {
    transform: Affine,
    /// The name of the nearest node that has one. As in Gazebo, a submesh holds its unnamed children too.
    name: Option<&'d str>,
}

struct Reader<'d> {
    /// Exporters reuse one id for a node and its geometry, so the tag is part of the key.
    by_id: HashMap<(&'d str, &'d str), Node<'d>>,
    geometries: HashMap<&'d str, Surfaces<'d>>,
    /// Each use of a geometry. Triangles are copied only once the whole graph is known to be of a sane size.
    instances: Vec<(Node<'d>, Surfaces<'d>, Placement<'d>)>,
    budget: Budget,
}

pub(super) fn read(text: &str, path: &Path) -> Result<Vec<Piece>> {
    let document = Document::parse(text, path)?;
    let root = document.root();
    if root.tag() != "COLLADA" {
        return Err(root.error("this is not a COLLADA file").cure("export it again"));
    }
    let by_id =
        root.descendants().filter_map(|node| Some(((node.tag(), node.attribute("id")?.text()), node))).collect();
    let mut reader = Reader { by_id, geometries: HashMap::new(), instances: Vec::new(), budget: Budget::default() };
    let unit = root.find("asset/unit").and_then(|unit| unit.attribute("meter")).parse_or(1.0, Field::positive)?;
    let to_metres = Placement { transform: Affine::scale(Vec3::splat(unit)), name: None };
    let chosen = root.find("scene/instance_visual_scene").and_then(|at| reader.follow(at, "url", "visual_scene").ok());
    match chosen.or_else(|| root.find("library_visual_scenes/visual_scene")) {
        Some(scene) => reader.visit(scene, to_metres, 0)?,
        None => {
            for geometry in root.all("library_geometries").flat_map(|library| library.all("geometry")) {
                reader.place(geometry, geometry, to_metres)?;
            }
        }
    }
    Ok(reader.pieces())
}

impl<'d> Reader<'d> {
    /// The element of a kind that an attribute points to.
    fn follow(&self, node: Node<'d>, attribute: &str, tag: &'d str) -> Result<Node<'d>> {
        let address = node.require_attribute(attribute)?;
        let found = self.by_id.get(&(tag, address.text().trim_start_matches('#'))).copied();
        found.ok_or_else(|| address.error(format!("this file has no such <{tag}>")).cure("export one whole file"))
    }

    fn visit(&mut self, node: Node<'d>, outer: Placement<'d>, depth: usize) -> Result<()> {
        let mut transform = outer.transform;
        for child in node.children() {
            self.budget.visit(depth)?;
            transform = transform.after(step(child)?);
        }
        let name = node.attribute("name").filter(|_| node.tag() == "node").map(Field::text).or(outer.name);
        let inner = Placement { transform, name };
        for child in node.children() {
            match child.tag() {
                "node" => self.visit(child, inner, depth + 1)?,
                "instance_node" => self.visit(self.follow(child, "url", "node")?, inner, depth + 1)?,
                "instance_geometry" => self.place(child, self.follow(child, "url", "geometry")?, inner)?,
                "instance_controller" => {
                    // A skinned mesh is taken in its bind pose.
                    let skin = self.follow(child, "url", "controller")?.require("skin")?;
                    let bind = skin.field("bind_shape_matrix").parse_or(Affine::IDENTITY, matrix)?;
                    let bound = Placement { transform: transform.after(bind), name };
                    self.place(child, self.follow(skin, "source", "geometry")?, bound)?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn place(&mut self, instance: Node<'d>, geometry: Node<'d>, placement: Placement<'d>) -> Result<()> {
        let id = geometry.require_attribute("id")?.text();
        if !self.geometries.contains_key(id) {
            let primitives = geometry.all("mesh").flat_map(Node::children);
            let surfaces = primitives.filter(|node| node.find("p").or(node.find("ph")).is_some()).map(|primitive| {
                Ok((primitive.attribute("material").map_or("", Field::text), self.triangles(primitive)?))
            });
            self.geometries.insert(id, surfaces.collect::<Result<_>>()?);
        }
        let surfaces = self.geometries[id].clone();
        self.budget.add_triangles(surfaces.iter().map(|(_, triangles)| triangles.len().max(1)).sum())?;
        self.instances.push((instance, surfaces, placement));
        Ok(())
    }

    fn triangles(&self, primitive: Node<'d>) -> Result<Vec<[Vec3; 3]>> {
        if let Some(holed) = primitive.find("ph") {
            return Err(holed.error("polygons with holes are not read").cure("triangulate the mesh when exporting it"));
        }
        let offset = |input: Node| input.attribute("offset").parse_or(0, Field::whole).map(|offset| offset as usize);
        let stride = 1 + primitive.all("input").try_fold(0, |most, input| offset(input).map(|one| one.max(most)))?;
        let vertex = input(primitive, "VERTEX")?;
        let positions = self.positions(vertex)?;
        let first = offset(vertex)?;
        let mut triangles = Vec::new();
        for list in primitive.all("p") {
            let indices = list.content().list::<usize>()?.into_iter().skip(first).step_by(stride);
            let corners: Option<Vec<Vec3>> = indices.map(|index| positions.get(index).copied()).collect();
            let corners =
                corners.ok_or_else(|| list.error("an index is past the last vertex").cure("export it again"))?;
            match primitive.tag() {
                "triangles" => triangles.extend(corners.as_chunks().0),
                "tristrips" => triangles.extend(strip(&corners)),
                "trifans" => triangles.extend(fan(&corners)),
                "polygons" => triangulate(&corners, &mut triangles)?,
                "polylist" => {
                    let counts = primitive.require_field("vcount")?;
                    let mut rest = &corners[..];
                    for count in counts.list()? {
                        let too_many = || counts.error("these corners outnumber the indices").cure("export it again");
                        triangulate(rest.split_off(..count).ok_or_else(too_many)?, &mut triangles)?;
                    }
                }
                _ => {}
            }
        }
        Ok(triangles)
    }

    fn positions(&self, vertex: Node<'d>) -> Result<Vec<Vec3>> {
        let vertices = self.follow(vertex, "source", "vertices")?;
        let source = self.follow(input(vertices, "POSITION")?, "source", "source")?;
        let numbers: Vec<f64> = source.require("float_array")?.content().list()?;
        let accessor = source.find("technique_common/accessor");
        let setting = |name, default| accessor.and_then(|node| node.attribute(name)).parse_or(default, Field::whole);
        let offset = setting("offset", 0)? as usize;
        let stride = setting("stride", 3)?.max(1) as usize;
        let points = numbers.get(offset..).unwrap_or_default().chunks(stride);
        Ok(points.filter_map(|point| point.first_chunk().copied().map(Vec3::from)).collect())
    }

    fn pieces(&self) -> Vec<Piece> {
        let mut pieces = Vec::new();
        for (object, (instance, surfaces, Placement { transform, name })) in self.instances.iter().enumerate() {
            let label = |node: Node<'d>| node.attribute("name").or(node.attribute("id")).map(Field::text);
            let name =
                format!("{:.256}", name.or_else(|| instance.ancestors().skip(1).find_map(label)).unwrap_or_default());
            pieces.extend(surfaces.iter().map(|(symbol, triangles)| Piece {
                name: name.clone(),
                object,
                color: self.color(*instance, symbol),
                triangles: triangles.iter().map(|&triangle| transform.triangle(triangle)).collect(),
            }));
        }
        pieces
    }

    fn color(&self, instance: Node<'d>, symbol: &str) -> Option<Color> {
        let mut bindings = instance.find("bind_material/technique_common")?.children();
        let binding = bindings.find(|node| node.attribute("symbol").is_some_and(|bound| bound.text() == symbol))?;
        let material = self.follow(binding, "target", "material").ok()?;
        let effect = self.follow(material.find("instance_effect")?, "url", "effect").ok()?;
        let diffuse = effect.descendants().find(|node| node.tag() == "diffuse")?;
        let [red, green, blue, _] = diffuse.field("color")?.numbers().ok()?;
        Some(color([red, green, blue, 1.0]))
    }
}

fn input<'d>(node: Node<'d>, semantic: &str) -> Result<Node<'d>> {
    let found = node.all("input").find(|input| input.attribute("semantic").is_some_and(|is| is.text() == semantic));
    found.ok_or_else(|| node.error(format!("there is no {semantic} input")).cure("export it again"))
}

/// The transform that one child of a node stands for.
fn step(node: Node) -> Result<Affine> {
    let text = node.content();
    Ok(match node.tag() {
        "matrix" => matrix(text)?,
        "translate" => Affine::shift(text.vector()?),
        "scale" => Affine::scale(text.vector()?),
        "rotate" => {
            let [x, y, z, degrees] = text.numbers()?;
            let axis = Vec3::new(x, y, z).normalized();
            Affine::turn(axis.map_or(Quat::IDENTITY, |axis| Quat::from_axis_angle(axis, degrees.to_radians())))
        }
        "lookat" | "skew" if node.ancestors().nth(1).is_some_and(|parent| parent.find("instance_camera").is_none()) => {
            return Err(node.error("this transform is not read").cure("export transforms as matrices"));
        }
        _ => Affine::IDENTITY,
    })
}

fn matrix(field: Field) -> Result<Affine> {
    field.numbers::<16>().map(|entries| Affine::from_matrix(|row, column| entries[4 * row + column]))
}
