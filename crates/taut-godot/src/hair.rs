//! The node `TautHair`.

use std::rc::Rc;

use godot::prelude::*;
use godot::register::info::PropertyInfo;
use taut_hair::{HairSettings, JitterCheck};

use crate::collider::{Solid, TautHairCollider};
use crate::engine::{self, Warnings};
use crate::growth::TautGrowth;
use crate::mount::Placement;
use crate::offload::Backend;
use crate::ribbons::Look;
use crate::rig;
use crate::simulation::{Frame, Simulation};
use crate::source::{Loaded, Source};
use crate::tuning::Tuning;

/// The editor runs the hair checks once edits have paused for this long, in s.
const CHECK_DELAY: f64 = 0.3;

/// A groom that moves with its node or its skeleton.
#[derive(GodotClass)]
#[class(tool, init, base = Node3D)]
pub struct TautHair {
    #[export(file = "*.tfx,*.hair")]
    tfx_path: GString,
    #[export]
    growth: Option<Gd<TautGrowth>>,
    #[export]
    collision_meshes: Array<Option<Gd<TautHairCollider>>>,
    #[var(hint = RESOURCE_TYPE, hint_string = "ShaderMaterial", usage_flags = [DEFAULT])]
    material: Option<Gd<Resource>>,
    #[export]
    #[init(val = true)]
    simulate: bool,

    #[export_group(name = "Skeleton")]
    #[var(get, set, hint = NODE_TYPE, hint_string = "Skeleton3D", usage_flags = [DEFAULT])]
    hair_skeleton: PhantomVar<Option<Gd<Node3D>>>,
    #[export(file = "*.tfxbone")]
    tfxbone_path: GString,
    #[export]
    follow_bone: GString,

    #[export_group(name = "Drawing")]
    #[export]
    cast_hair_shadows: bool,
    #[export(flags_3d_render)]
    #[init(val = 1)]
    layers: u32,

    #[export_group(name = "Setup")]
    #[export]
    pin_tips: bool,
    #[export]
    #[init(val = Vector3::UP)]
    style_up: Vector3,
    #[export]
    #[init(val = Vector3::DOWN)]
    gravity_direction: Vector3,
    #[export(range = (0.0, 64.0))]
    threads: u32,
    #[var(hint = ENUM, hint_string = "auto,cpu,gpu", usage_flags = [DEFAULT])]
    #[init(val = "auto".into())]
    backend: GString,

    skeleton: Option<InstanceId>,
    tuning: Tuning,
    /// What `tuning` gives, and the values that it refuses; `None` after an edit.
    settings: Option<(HairSettings, Vec<String>)>,
    loaded: Option<Loaded>,
    /// Why the last frame failed.
    fault: Option<String>,
    checks: Checks,
    warnings: Warnings,
    base: Base<Node3D>,
}

/// The hair checks' findings, which are too dear to look for in every frame.
#[derive(Default)]
struct Checks {
    findings: Vec<String>,
    /// The colliders as they last were, and the time since the last edit if the findings are out of date.
    colliders: Vec<(Rc<Solid>, Placement)>,
    stale_for: Option<f64>,
}

impl Checks {
    /// Returns whether it is time to look again.
    fn are_due(&mut self, colliders: &[(Rc<Solid>, Placement)], dt: f64) -> bool {
        let same = |(a, b): (&(_, _), &(_, _))| Rc::ptr_eq(&a.0, &b.0) && a.1 == b.1;
        if self.colliders.len() != colliders.len() || !self.colliders.iter().zip(colliders).all(same) {
            self.colliders = colliders.to_vec();
            self.stale_for = Some(0.0);
        }
        self.stale_for = self.stale_for.map(|time| time + dt);
        self.stale_for.take_if(|time| *time >= CHECK_DELAY).is_some()
    }
}

#[godot_api]
impl INode3D for TautHair {
    fn process(&mut self, delta: f64) {
        // The second deferral comes after every animation, script and skeleton modifier of this frame, in any order.
        self.base_mut().call_deferred("call_deferred", &["advance".to_variant(), delta.to_variant()]);
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.warnings.to_array()
    }

    fn on_get(&self, property: StringName) -> Option<Variant> {
        self.tuning.get(&property.to_string())
    }

    fn on_set(&mut self, property: StringName, value: Variant) -> bool {
        let name = property.to_string();
        if !self.tuning.set(&name, &value) {
            return false;
        }
        self.settings = None;
        if name == "model" || name == "recipe" {
            self.base_mut().notify_property_list_changed();
        }
        true
    }

    fn on_get_property_list(&mut self) -> Vec<PropertyInfo> {
        self.tuning.properties()
    }

    fn on_property_get_revert(&self, property: StringName) -> Option<Variant> {
        self.tuning.default_of(&property.to_string())
    }
}

#[godot_api]
impl TautHair {
    #[func]
    fn get_hair_skeleton(&self) -> Option<Gd<Node3D>> {
        engine::find_node(self.skeleton)
    }

    #[func]
    fn set_hair_skeleton(&mut self, skeleton: Option<Gd<Node3D>>) {
        self.skeleton = rig::identify(skeleton);
    }

    /// Moves the hair on by `delta` seconds. The node does this itself in each frame, unless its processing is off.
    #[func]
    fn advance(&mut self, delta: f64) {
        self.follow_scene(Some(if self.simulate { delta } else { 0.0 }), delta);
    }

    /// Puts the hair back in its authored style.
    #[func]
    fn reset_positions(&mut self) {
        self.with_simulation(Simulation::reset);
    }

    /// Takes the hair, in its present shape, to where the node or skeleton now is.
    #[func]
    fn teleport(&mut self) {
        self.advance(0.0);
    }

    /// Reads its files and its skeleton's rest pose again.
    #[func]
    fn reload(&mut self) {
        self.loaded = None;
    }

    /// What is wrong with the node, and what the hair checks find, as the scene dock shows them.
    #[func]
    fn get_warnings(&mut self) -> PackedStringArray {
        self.follow_scene(None, 0.0);
        let findings = self.with_simulation(|simulation| simulation.check());
        self.faults().iter().chain(&findings).map(GString::from).collect()
    }

    /// Whether the strands are stepped on the GPU.
    #[func]
    fn is_on_gpu(&mut self) -> bool {
        self.follow_scene(None, 0.0);
        self.with_simulation(|simulation| simulation.is_on_gpu())
    }

    /// The guides' points in the world, strand by strand and root first.
    #[func]
    fn get_guide_points(&mut self) -> PackedVector3Array {
        self.with_simulation(|simulation| simulation.guides().into_iter().map(Vector3::from_array).collect())
    }

    /// The number of guides.
    #[func]
    fn get_guide_strand_count(&mut self) -> u32 {
        self.with_simulation(|simulation| simulation.groom().strand_count() as u32)
    }

    /// The number of guides that the last step moved.
    #[func]
    fn get_awake_guide_count(&mut self) -> u32 {
        self.with_simulation(|simulation| simulation.awake_guides() as u32)
    }

    /// The number of guides and followers that are drawn.
    #[func]
    fn get_strand_count(&mut self) -> u32 {
        self.with_simulation(|simulation| simulation.drawn_strands() as u32)
    }

    /// The box about the drawn hair, in the node's frame.
    #[func]
    fn get_aabb(&mut self) -> Aabb {
        self.with_simulation(|simulation| simulation.bounds().unwrap_or_default())
    }

    /// Starts to measure jitter, in each frame from the next on.
    #[func]
    fn begin_jitter_check(&mut self) {
        self.with_simulation(|simulation| simulation.jitter = Some(JitterCheck::default()));
    }

    /// Stops, and gives the `share` of readings whose second difference was over 1 mm, and the `largest`, in m. The
    /// result is empty if nothing was being measured.
    #[func]
    fn end_jitter_check(&mut self) -> VarDictionary {
        let mut result = VarDictionary::new();
        if let Some(jitter) = self.with_simulation(|simulation| simulation.jitter.take()) {
            result.set("share", jitter.share());
            result.set("largest", jitter.largest());
        }
        result
    }
}

impl TautHair {
    fn node(&self) -> Gd<Node3D> {
        self.to_gd().upcast()
    }

    /// Loads the groom if that has not been done, so that a script may ask about it before the first frame.
    fn with_simulation<T: Default>(&mut self, act: impl FnOnce(&mut Simulation) -> T) -> T {
        if self.loaded.is_none() {
            self.follow_scene(None, 0.0);
        }
        self.loaded.as_mut().and_then(|loaded| loaded.simulation.as_mut()).map(act).unwrap_or_default()
    }

    /// `dt` is the time to simulate, as [`Frame`] takes it, and `elapsed` the time that has passed.
    fn follow_scene(&mut self, dt: Option<f64>, elapsed: f64) {
        if !self.base().is_inside_tree() {
            return;
        }
        self.refresh();
        let node = self.node();
        let colliders = self.colliders();
        let checks_due = engine::in_editor() && self.checks.are_due(&colliders, elapsed);
        let backend = Backend::named(&self.backend).unwrap_or(Backend::Auto);
        let frame = Frame { dt, down: self.gravity_direction, backend, colliders };
        let material = self.material.as_ref().filter(|material| material.is_class("ShaderMaterial"));
        let look = Look { material, casts_shadows: self.cast_hair_shadows, layers: self.layers };
        self.fault = None;
        if let (Some(Loaded { simulation: Some(simulation), .. }), Some((settings, _))) =
            (&mut self.loaded, &self.settings)
        {
            simulation.dress(&look);
            let outcome = simulation.tune(settings).and_then(|()| simulation.advance(&node, frame));
            self.fault = outcome.err().map(|error| error.to_string());
            if checks_due {
                self.checks.findings = simulation.check();
            }
        }
        let warnings = self.faults().into_iter().chain(self.checks.findings.iter().cloned()).collect();
        self.warnings.show(&node, warnings);
    }

    fn refresh(&mut self) {
        let node = self.node();
        let (settings, _) = self.settings.get_or_insert_with(|| {
            self.checks.stale_for = Some(0.0);
            self.tuning.settings()
        });
        let source = Source {
            tfx_path: self.tfx_path.clone(),
            tfxbone_path: self.tfxbone_path.clone(),
            growth: self.growth.as_ref().map(|growth| growth.bind().plan()),
            skeleton: rig::version(self.skeleton),
            follow_bone: self.follow_bone.clone(),
            pin_tips: self.pin_tips,
            style_up: self.style_up,
            import_scale: settings.import_scale,
            threads: self.threads,
        };
        if !self.loaded.as_mut().is_some_and(|loaded| loaded.is_current(&source)) {
            self.loaded = Some(Loaded::new(&node, source, settings));
            self.checks = Checks { stale_for: Some(0.0), ..Checks::default() };
        }
    }

    /// Entries that are empty, freed, switched off or broken are passed over.
    fn colliders(&self) -> Vec<(Rc<Solid>, Placement)> {
        let listed = self.collision_meshes.clone().upcast_any_array();
        let nodes = listed.iter_shared().filter_map(|entry| entry.try_to::<Gd<TautHairCollider>>().ok());
        nodes.filter_map(|mut node| node.bind_mut().observe()).collect()
    }

    fn faults(&self) -> Vec<String> {
        let mut faults: Vec<_> = self.settings.iter().flat_map(|(_, refused)| refused.clone()).collect();
        if let Some(loaded) = &self.loaded {
            faults.extend(loaded.warnings.iter().cloned());
            faults.extend(loaded.simulation.iter().flat_map(Simulation::refusals));
        }
        let foreign = self.material.iter().filter(|material| !material.is_class("ShaderMaterial"));
        faults.extend(foreign.map(|material| format!("material is a {}; give a ShaderMaterial", material.get_class())));
        faults.extend(Backend::named(&self.backend).err().map(|error| error.to_string()));
        faults.extend(self.fault.clone());
        faults
    }
}
