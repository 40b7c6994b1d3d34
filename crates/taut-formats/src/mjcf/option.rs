//! `<option>` and its flags.

use taut_scene::{Effect, Scene, Solver, Vec3};

use super::attributes::Attributes;
use super::include::Element;
use super::unsupported;
use crate::Result;
use crate::xml::{Field, OrDefault};

/// The rest, after the first six, tune MuJoCo's own solver, or serve what is refused elsewhere.
const KNOWN: &str = "timestep gravity wind density viscosity integrator apirate impratio magnetic o_margin o_solref o_solimp \
    o_friction cone jacobian solver iterations tolerance ls_iterations ls_tolerance noslip_iterations \
    noslip_tolerance ccd_iterations ccd_tolerance mpr_iterations mpr_tolerance sdf_iterations sdf_initpoints \
    sleep_tolerance";

const FLAGS: &str = "constraint equality frictionloss limit contact passive spring damper gravity clampctrl \
    filterparent actuation sensor override warmstart refsafe midphase nativeccd island eulerdamp autoreset energy fwdinv \
    invdiscrete multiccd sleep";

/// MuJoCo's step if the file gives none, in s.
const DEFAULT_DT: f64 = 0.002;

pub(super) struct Options {
    pub density: f64,
    pub viscosity: f64,
    pub wind: Vec3,
    pub disabled: Vec<Effect>,
    pub has_equalities: bool,
    pub has_actuation: bool,
    pub has_passive_forces: bool,
    pub clamps_controls: bool,
    /// Whether a body passes through its parent.
    pub filters_parents: bool,
}

impl Options {
    /// Gives the scene its step, its gravity and any solver.
    pub fn read(root: &Element, scene: &mut Scene) -> Result<Self> {
        let given = Attributes::of_sections(root, "option").only(KNOWN)?;
        let layers: Vec<_> = root.entries("option").map(|flag| flag.node).collect();
        layers.iter().filter(|node| node.tag() != "flag").try_for_each(|&node| Err(unsupported(node)))?;
        let flags = Attributes { node: root.node, layers }.only(FLAGS)?;
        flags.word("override", "disable")?;
        let is_on = |key| flags.word(key, "enable disable").map(|word| word == "enable");
        scene.dt = Some(given.get("timestep").parse_or(DEFAULT_DT, Field::positive)?);
        scene.gravity = given.get("gravity").parse_or(scene.gravity, Field::vector)?;
        // A file that asks for more than first order gets the solver that always has it.
        if given.word("integrator", "Euler RK4 implicit implicitfast discrete")? == "RK4" {
            scene.settings.solver = Some(Solver::Direct);
        }
        if !is_on("gravity")? {
            scene.gravity = Vec3::ZERO;
        }
        let mut disabled = Vec::new();
        for (effect, own, whole) in [
            (Effect::Contacts, "contact", "constraint"),
            (Effect::Limits, "limit", "constraint"),
            (Effect::Friction, "frictionloss", "constraint"),
            (Effect::Springs, "spring", "passive"),
            (Effect::Damping, "damper", "passive"),
        ] {
            disabled.extend((!is_on(own)? || !is_on(whole)?).then_some(effect));
        }
        Ok(Self {
            density: given.amount("density")?,
            viscosity: given.amount("viscosity")?,
            wind: given.numbers("wind", [0.0; 3])?.into(),
            has_equalities: is_on("constraint")? && is_on("equality")?,
            has_actuation: is_on("actuation")?,
            has_passive_forces: !(disabled.contains(&Effect::Springs) && disabled.contains(&Effect::Damping)),
            clamps_controls: is_on("clampctrl")?,
            filters_parents: is_on("filterparent")?,
            disabled,
        })
    }

    pub fn has_fluid(&self) -> bool {
        self.density > 0.0 || self.viscosity > 0.0
    }
}
