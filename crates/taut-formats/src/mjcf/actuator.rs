//! Actuators. Each kind is a shorthand for a `<general>` one, and all kinds in a class share one set of defaults.

use std::f64::consts::FRAC_PI_4;

use taut_scene::{Activation, Actuator, Adhesion, Span, Transmission};

use super::attributes::{Attributes, overwrite};
use super::mass_matrix::AxisInertias;
use super::tendon::Route;
use super::{Model, name_or, refuse, unsupported};
use crate::Result;
use crate::xml::{Field, Node, OrDefault};

const KINDS: &str = "general motor position velocity intvelocity damper cylinder muscle adhesion";

const ACTUATOR_KEYS: &str = "ctrllimited forcelimited actlimited ctrlrange forcerange actrange lengthrange gear joint \
    jointinparent tendon dyntype gaintype biastype dynprm gainprm biasprm actearly kp kv dampratio timeconst inheritrange \
    area diameter bias body gain";

/// The attributes that name a transmission that taut lacks.
const OTHER_TRANSMISSIONS: [&str; 3] = ["site", "cranksite", "slidersite"];

/// The parameters of a `<general>` actuator.
struct General {
    dynamics: &'static str,
    time_constant: [f64; 10],
    gain_is_affine: bool,
    gain: [f64; 10],
    bias_is_affine: bool,
    bias: [f64; 10],
}

impl General {
    fn read(given: &Attributes) -> Result<Self> {
        let unit = std::array::from_fn(|index| f64::from(index == 0));
        let mut general = Self {
            dynamics: "none",
            time_constant: unit,
            gain_is_affine: false,
            gain: unit,
            bias_is_affine: false,
            bias: [0.0; 10],
        };
        for &layer in &given.layers {
            general.apply(&Attributes::of(layer))?;
        }
        Ok(general)
    }

    fn apply(&mut self, layer: &Attributes) -> Result<()> {
        let kind = layer.node.tag();
        if kind == "general" {
            return self.apply_general(layer);
        }
        self.dynamics = if kind == "intvelocity" { "integrator" } else { "none" };
        self.gain_is_affine = kind == "damper";
        self.bias_is_affine = matches!(kind, "position" | "velocity" | "intvelocity" | "cylinder");
        match kind {
            "motor" => self.gain[0] = 1.0,
            "position" | "intvelocity" => {
                self.gain[0] = layer.number("kp", self.gain[0])?;
                self.bias[1] = -self.gain[0];
                self.bias[2] = -layer.number("kv", -self.bias[2])?;
                self.bias[2] = layer.get("dampratio").parse_or(self.bias[2], Field::non_negative)?;
                if layer.amount("timeconst")? > 0.0 {
                    self.dynamics = "filterexact";
                    self.time_constant[0] = layer.amount("timeconst")?;
                }
            }
            "velocity" => {
                self.gain[0] = layer.number("kv", self.gain[0])?;
                self.bias[..3].copy_from_slice(&[0.0, 0.0, -self.gain[0]]);
            }
            "damper" => {
                let damping = layer.number("kv", -self.gain[2])?;
                self.gain[..3].copy_from_slice(&[0.0, 0.0, -damping]);
            }
            "adhesion" => self.gain[0] = layer.number("gain", self.gain[0])?,
            "cylinder" => {
                self.dynamics = "filter";
                self.time_constant[0] = layer.number("timeconst", self.time_constant[0])?;
                let bore = |field: Field| field.non_negative().map(|diameter| FRAC_PI_4 * diameter * diameter);
                self.gain[0] = layer.get("diameter").parse_or(layer.number("area", self.gain[0])?, bore)?;
                layer.get("bias").map_or(Ok(()), |field| overwrite(field, &mut self.bias[..3]))?;
            }
            _ => return Err(unsupported(layer.node)),
        }
        Ok(())
    }

    fn apply_general(&mut self, layer: &Attributes) -> Result<()> {
        let mut types = ["dyntype", "gaintype", "biastype"].into_iter().filter_map(|key| layer.get(key));
        if let Some(field) = types.find(|field| field.text() == "muscle") {
            return refuse(field, "muscles", "use an affine gain and bias");
        }
        if layer.get("dyntype").is_some() {
            self.dynamics = layer.word("dyntype", "none integrator filter filterexact")?;
        }
        if layer.get("gaintype").is_some() {
            self.gain_is_affine = layer.word("gaintype", "fixed affine")? == "affine";
        }
        if layer.get("biastype").is_some() {
            self.bias_is_affine = layer.word("biastype", "none affine")? == "affine";
        }
        for (key, values) in
            [("dynprm", &mut self.time_constant), ("gainprm", &mut self.gain), ("biasprm", &mut self.bias)]
        {
            layer.get(key).map_or(Ok(()), |field| overwrite(field, values))?;
        }
        Ok(())
    }

    fn give_to(&self, actuator: &mut Actuator) {
        let [gain, per_length, per_rate, ..] = self.gain;
        actuator.gain = if self.gain_is_affine { [gain, per_length, per_rate] } else { [gain, 0.0, 0.0] };
        if self.bias_is_affine {
            actuator.bias.copy_from_slice(&self.bias[..3]);
        }
        actuator.dynamics = match self.dynamics {
            "none" => Activation::Instant,
            "integrator" => Activation::Integrator,
            _ => Activation::Filter { time_constant: self.time_constant[0].max(f64::EPSILON) },
        };
    }
}

impl<'d> Model<'d> {
    /// Refuses an actuator of a kind that taut lacks.
    pub(super) fn check_actuator(&self, node: Node<'d>) -> Result<()> {
        let given = self.defaults.apply(node, KINDS, None)?;
        if !crate::robot::lists("general motor position velocity intvelocity damper cylinder adhesion", node.tag()) {
            return Err(unsupported(node));
        }
        General::read(&given)?;
        if let Some(field) = OTHER_TRANSMISSIONS.into_iter().find_map(|key| given.get(key)) {
            return refuse(field, &format!("actuators on a {}", field.key()), "drive a joint or a tendon");
        }
        Ok(())
    }

    pub(super) fn read_actuator(&mut self, node: Node<'d>, inertias: &AxisInertias) -> Result<()> {
        let given = self.defaults.apply(node, KINDS, None)?.only(ACTUATOR_KEYS)?;
        let index = self.scene.rig.actuators.len();
        let (length, path) = self.actuated_length(&given)?;
        let [gear, ..] = given.numbers("gear", [1.0, 0.0, 0.0, 0.0, 0.0, 0.0])?;
        let geared = length.iter().map(|&(id, coefficient)| (id, gear * coefficient));
        let mut actuator = Actuator::motor(name_or(node, "actuator", index), geared.collect());
        actuator.path = path;
        actuator.adhesion = given.get("body").map(|body| self.adhesion(body)).transpose()?;
        actuator.path.iter_mut().for_each(|span| span.weight *= gear);
        General::read(&given)?.give_to(&mut actuator);
        let [gain, ..] = actuator.gain;
        // MuJoCo reads a positive last term of a position servo's bias as a damping ratio.
        if actuator.bias[1] == -gain && actuator.bias[2] > 0.0 {
            if given.get("tendon").is_some_and(|name| !matches!(self.tendons.find(name), Ok(Route::Sum(_)))) {
                return refuse(given.require("tendon")?, "a damping ratio on a spatial tendon", "give `kv`");
            }
            let mass = inertias.reflected(&actuator.transmission);
            actuator.bias[2] *= -2.0 * (gain * mass).max(0.0).sqrt();
        }
        let range = |key, limited| given.range(key, limited).map(|range| range.unwrap_or(Actuator::UNLIMITED));
        actuator.force_range = range("forcerange", "forcelimited")?;
        let inherited = self.inherited_range(&given, &length)?;
        match (inherited, node.tag()) {
            (Some(inherited), "position") => actuator.control_range = inherited,
            _ => actuator.control_range = range("ctrlrange", "ctrllimited")?,
        }
        match (inherited, node.tag()) {
            (Some(inherited), "intvelocity") => actuator.activation_range = inherited,
            _ => actuator.activation_range = range("actrange", "actlimited")?,
        }
        if !self.options.clamps_controls {
            actuator.control_range = Actuator::UNLIMITED;
        }
        if !self.options.has_actuation {
            actuator.force_range = [0.0; 2];
        }
        self.scene.rig.actuators.push(actuator);
        self.actuator_parts.push(node.part());
        self.actuators.insert(node, index)
    }

    fn actuated_length(&mut self, given: &Attributes) -> Result<(Transmission, Vec<Span>)> {
        match (given.get("joint").or(given.get("jointinparent")), given.get("tendon"), given.get("body")) {
            (Some(joint), None, None) => Ok((vec![(self.find_axis(joint)?, 1.0)], Vec::new())),
            (None, Some(tendon), None) => self.find_tendon(tendon),
            (None, None, Some(_)) => Ok(Default::default()),
            _ => Err(given.node.error("an actuator drives one thing").cure("give a `joint`, a `tendon` or a `body`")),
        }
    }

    /// It reaches as far as MuJoCo would find a contact with any of the body's geoms.
    fn adhesion(&self, name: Field) -> Result<Adhesion> {
        let body = *self.bodies.find(name)?;
        let mut reach = 0.0_f64;
        for given in self.links[body].geoms.iter().map(|&geom| &self.geoms[geom].given) {
            reach = reach.max(given.number("margin", 0.0)? + given.number("gap", 0.0)?);
        }
        Ok(Adhesion { body, reach })
    }

    /// The range of what it drives, scaled about its middle by `inheritrange`.
    fn inherited_range(&self, given: &Attributes, length: &Transmission) -> Result<Option<[f64; 2]>> {
        let scale = given.amount("inheritrange")?;
        if scale == 0.0 {
            return Ok(None);
        }
        if let [(id, 1.0)] = length[..] {
            let axis = self.scene.joints[id.joint].axes[id.axis];
            let middle = (axis.lower + axis.upper) / 2.0;
            let reach = scale * (axis.upper - axis.lower) / 2.0;
            if reach.is_finite() {
                return Ok(Some([middle - reach, middle + reach]));
            }
        }
        Err(given.require("inheritrange")?.error("there is no range to inherit").cure("give `ctrlrange`"))
    }
}
