//! Geoms and sites.

use taut_scene::{Collider, Filter, Geometry, Inertial, Mount, Pose, Vec3, Visual};

use super::assets::color;
use super::attributes::Attributes;
use super::body::Member;
use super::compiler::z_towards;
use super::friction::Surface;
use super::{Model, WORLD, refuse, unsupported};
use crate::Result;
use crate::xml::{Field, Node, OrDefault};

const GEOM_KEYS: &str = "type size pos quat euler axisangle xyaxes zaxis fromto contype conaffinity condim priority \
    friction mass density shellinertia solmix solref solimp margin gap mesh hfield fitscale fluidshape fluidcoef";
const SITE_KEYS: &str = "type size pos quat euler axisangle xyaxes zaxis fromto";

/// MuJoCo's viewer hides the groups above this, and models put their collision shapes there.
const LAST_SHOWN_GROUP: f64 = 2.0;

/// The half size of a site that gives none, in m.
const SITE_SIZE: f64 = 0.005;

pub(super) struct Geom<'d> {
    pub given: Attributes<'d>,
    pub mount: Mount,
    /// Its shape, unless that is the hull of a mesh, which is not found until it is needed.
    pub shape: Option<Geometry>,
    pub filter: Filter,
    pub surface: Surface,
}

impl Geom<'_> {
    pub fn node(&self) -> Node<'_> {
        self.given.node
    }
}

/// A sphere, capsule, cylinder, ellipsoid or box, from MuJoCo's half sizes.
fn primitive(kind: &str, [a, b, c]: [f64; 3], given: &Attributes) -> Result<Geometry> {
    let (shape, needed) = match kind {
        "sphere" => (Geometry::Sphere { radius: a }, 1),
        "capsule" => (Geometry::Capsule { radius: a, length: 2.0 * b }, 2),
        "cylinder" => (Geometry::Cylinder { radius: a, length: 2.0 * b }, 2),
        "ellipsoid" => (Geometry::Ellipsoid { radii: Vec3::new(a, b, c) }, 3),
        _ => (Geometry::cuboid(Vec3::new(a, b, c) * 2.0), 3),
    };
    if [a, b, c][..needed].iter().all(|&half| half > 0.0) {
        return Ok(shape);
    }
    let problem = format!("a {kind} needs {needed} sizes above zero");
    Err(given.require("size")?.error(problem).cure("give half lengths, in m"))
}

impl<'d> Model<'d> {
    /// The pose and the half sizes, with `fromto` worked in.
    fn placement(&self, given: &Attributes, kind: &str, default_size: f64) -> Result<(Pose, [f64; 3])> {
        let size = given.numbers("size", [default_size; 3])?;
        let Some(field) = given.get("fromto") else { return Ok((self.compiler.pose(given)?, size)) };
        let [a, b, c, d, e, f] = field.numbers()?;
        let from = Vec3::new(a, b, c);
        let to = Vec3::new(d, e, f);
        let along = (from - to).normalized();
        let along = along.ok_or_else(|| field.error("the two ends are one point").cure("move one of them"))?;
        let half = (from - to).length() / 2.0;
        let size = match kind {
            "capsule" | "cylinder" => [size[0], half, 0.0],
            "box" | "ellipsoid" => [size[0], size[0], half],
            _ => return Err(field.error(format!("a {kind} has no two ends")).cure("give `pos`, or another type")),
        };
        Ok((Pose::new((from + to) / 2.0, z_towards(along)), size))
    }

    pub(super) fn read_site(&mut self, member: &Member<'_, 'd>, body: usize) -> Result<()> {
        let given = self.defaults.apply(member.element.node, "site", member.class)?.only(SITE_KEYS)?;
        let kind = given.word("type", "sphere capsule ellipsoid cylinder box")?;
        let (pose, size) = self.placement(&given, kind, SITE_SIZE)?;
        // A site may have no size, as long as it is no sensor's zone.
        let shape = primitive(kind, size.map(|half| half.max(f64::EPSILON)), &given)?;
        self.sites.insert(given.node, (Mount { body, pose: member.frame * pose }, shape))
    }

    pub(super) fn read_geom(&mut self, member: &Member<'_, 'd>, body: usize) -> Result<()> {
        member.element.children.iter().try_for_each(|child| Err(unsupported(child.node)))?;
        let given = self.defaults.apply(member.element.node, "geom", member.class)?.only(GEOM_KEYS)?;
        let kind = given.word("type", "sphere plane hfield capsule ellipsoid cylinder box mesh")?;
        if self.options.has_fluid() && given.word("fluidshape", "none ellipsoid")? != "none" {
            return refuse(
                given.require("fluidshape")?,
                "the ellipsoid model of fluids",
                "remove it, for the box model",
            );
        }
        let (pose, size) = self.placement(&given, kind, 0.0)?;
        let shape = match (kind, given.get("mesh")) {
            ("mesh", _) => None,
            (_, Some(mesh)) => {
                return refuse(mesh, &format!("fitting a {kind} to a mesh"), "give type=\"mesh\", or a size");
            }
            ("plane", _) => Some(Geometry::Plane),
            ("hfield", _) => Some(self.assets.height_field(given.require("hfield")?, &self.compiler)?),
            _ => Some(primitive(kind, size, &given)?),
        };
        if kind == "plane" && self.links[body].weld != WORLD {
            return Err(given.node.error("a plane cannot move").cure("put it in <worldbody>, or use a box"));
        }
        let [category, mask] = ["contype", "conaffinity"].map(|key| given.get(key).parse_or(1, bits));
        let filter = Filter::new(category?, mask?);
        let mount = Mount { body, pose: member.frame * pose };
        let geom = Geom { surface: Surface::read(&given)?, given, mount, shape, filter };
        self.draw(&geom)?;
        self.geom_names.insert(geom.given.node, self.geoms.len())?;
        self.links[body].geoms.push(self.geoms.len());
        self.geoms.push(geom);
        Ok(())
    }

    fn draw(&mut self, geom: &Geom) -> Result<()> {
        let of_material = geom.given.get("material").parse_or(None, |name| self.assets.material_color(name))?;
        let color = color(&geom.given)?.or(of_material);
        if geom.given.number("group", 0.0)? > LAST_SHOWN_GROUP || color.is_some_and(|color| color[3] == 0.0) {
            return Ok(());
        }
        let mut visual = Visual::new(match &geom.shape {
            Some(shape) => shape.clone(),
            None => Geometry::Mesh(self.assets.meshes.find(geom.given.require("mesh")?)?.mesh(&self.compiler)?),
        });
        visual.name = geom.node().name().to_owned();
        visual.pose = geom.mount.pose;
        visual.color = color;
        self.scene.bodies[geom.mount.body].visuals.push(visual);
        Ok(())
    }

    /// A geom as a collider with its own masks and a default surface.
    pub(super) fn collider(&self, geom: &Geom) -> Result<Collider> {
        let mut collider = Collider::new(match &geom.shape {
            Some(shape) => shape.clone(),
            None => self.assets.meshes.find(geom.given.require("mesh")?)?.hull(&self.compiler)?,
        });
        collider.name = geom.node().name().to_owned();
        collider.pose = geom.mount.pose;
        collider.filter = geom.filter;
        Ok(collider)
    }

    /// A geom's mass in its own frame, if it adds any to its body's.
    pub(super) fn geom_mass(&self, geom: &Geom) -> Result<Option<Inertial>> {
        let given = &geom.given;
        let [first, last] = self.compiler.of(given.node).massive_groups;
        let mass = given.get("mass").map(Field::non_negative).transpose()?;
        let density = given.get("density").parse_or(Collider::DEFAULT_DENSITY, Field::non_negative)?;
        if mass.unwrap_or(density) == 0.0 || !(first..=last).contains(&given.number("group", 0.0)?) {
            return Ok(None);
        }
        let unit = match (&geom.shape, given.flag("shellinertia", false)?) {
            (None, _) => self.assets.meshes.find(given.require("mesh")?)?.inertial(&self.compiler)?,
            (Some(shape), false) => shape.inertial(1.0),
            (Some(Geometry::Sphere { radius }), true) => hollow_sphere(*radius),
            (Some(shape), true) => {
                let what = format!("a hollow {}", shape.kind_name());
                return refuse(given.require("shellinertia")?, &what, "give the body an <inertial>");
            }
        };
        Ok((unit.mass > 0.0).then(|| unit.scaled(mass.map_or(density, |mass| mass / unit.mass))))
    }
}

/// At unit mass for each area.
fn hollow_sphere(radius: f64) -> Inertial {
    let mass = 4.0 * std::f64::consts::PI * radius * radius;
    let inertia = taut_scene::Mat3::diagonal([2.0 / 3.0 * mass * radius * radius; 3]);
    Inertial { mass, center: Vec3::ZERO, inertia }
}

/// MuJoCo's masks are signed, so −1 is every bit.
fn bits(field: Field) -> Result<u32> {
    field.text().parse().map(i32::cast_unsigned).or_else(|_| field.whole())
}
