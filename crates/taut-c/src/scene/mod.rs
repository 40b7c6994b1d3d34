//! Worlds that come from scene files, and the names in them.

mod control;

use std::ffi::{CString, c_char};
use std::mem::MaybeUninit;
use std::sync::Arc;

use taut::Error;
use taut::scene::Simulation;
use taut_formats::{LoadOptions, Loaded};
use taut_scene::{AxisId, Scene};

use crate::enums::{c_enum, checked};
use crate::pointers::{item, required, text, texts};
use crate::reserved::{check_reserved, reserved};
use crate::status::{Failure, TautStatus, c_string, create, guard};
use crate::world::{Contents, TautWorld};

/// The lists that a scene has. Each item has an index and a name.
#[derive(Clone, Copy)]
#[repr(u32)]
#[allow(dead_code, reason = "C makes them")]
pub enum TautSceneList {
    Bodies,
    Joints,
    /// The free axes of all the joints, in order. Each has its joint's name.
    Axes,
    Actuators,
    /// The numbers of all the sensors, in order. Each has its sensor's name.
    Readings,
    Keyframes,
    /// What was ignored, assumed or repaired. The name is the message.
    Warnings,
}

c_enum!(TautSceneList ends with Warnings);

#[derive(Clone)]
pub(crate) struct LoadedScene {
    pub simulation: Simulation,
    source: Arc<Source>,
}

/// What never changes after loading.
struct Source {
    scene: Scene,
    axes: Vec<AxisId>,
    /// For each [`TautSceneList`].
    names: [Vec<CString>; 7],
}

impl LoadedScene {
    fn new(Loaded { scene, warnings, .. }: Loaded) -> Result<Self, taut_scene::SimError> {
        let simulation = Simulation::new(&scene)?;
        let joints = scene.joints.iter().enumerate();
        let axes = joints.flat_map(|(joint, source)| (0..source.axes.len()).map(move |axis| AxisId { joint, axis }));
        let axes: Vec<_> = axes.collect();
        let mut warnings: Vec<_> = warnings.iter().map(ToString::to_string).collect();
        warnings.extend_from_slice(simulation.warnings());
        if !scene.hair.is_empty() {
            warnings.push("the scene's hair is left out; make it with taut_hair_create".to_owned());
        }
        let rig = &scene.rig;
        let names = [
            scene.bodies.iter().map(|body| c_string(&body.name)).collect(),
            scene.joints.iter().map(|joint| c_string(&joint.name)).collect(),
            axes.iter().map(|axis| c_string(&scene.joints[axis.joint].name)).collect(),
            rig.actuators.iter().map(|actuator| c_string(&actuator.name)).collect(),
            rig.sensors.iter().flat_map(|sensor| vec![c_string(&sensor.name); sensor.width()]).collect(),
            rig.keyframes.iter().map(|keyframe| c_string(&keyframe.name)).collect(),
            warnings.iter().map(|warning| c_string(warning)).collect(),
        ];
        Ok(Self { simulation, source: Arc::new(Source { scene, axes, names }) })
    }

    unsafe fn names(&self, list: MaybeUninit<TautSceneList>) -> Result<&[CString], Error> {
        Ok(&self.source.names[checked("list", list)? as usize])
    }
}

fn not_a_scene() -> Failure {
    Error::invalid("the world", "not from a file", "give one from taut_world_create_from_file").into()
}

/// Runs an export that reads one result from a scene.
unsafe fn read<T, F: FnOnce(&LoadedScene) -> Result<T, Failure>>(
    world: *const TautWorld,
    result: *mut T,
    body: F,
) -> TautStatus {
    guard::<F>(|| {
        let Contents::Loaded(scene) = &*TautWorld::contents(world)? else { return Err(not_a_scene()) };
        required("the place for the result", result)?.write(body(scene)?);
        Ok(())
    })
}

/// Runs an export that changes a scene.
unsafe fn edit<F: FnOnce(&mut LoadedScene) -> Result<(), Failure>>(world: *mut TautWorld, body: F) -> TautStatus {
    guard::<F>(|| match &mut *TautWorld::contents_mut(world)? {
        Contents::Loaded(scene) => body(scene),
        Contents::Built(_) => Err(not_a_scene()),
    })
}

/// Choices that a scene file leaves open.
#[repr(C)]
pub struct TautLoadOptions {
    /// Folders to search for package:// and model:// addresses.
    pub search_path: *const *const c_char,
    pub search_path_count: usize,
    /// Whether each robot's root is welded to the world.
    pub fixed_base: bool,
    /// Whether the links of a URDF robot touch each other.
    pub self_collide: bool,
    /// Whether the meshes of moving links are split into convex parts, and not just wrapped in a hull.
    pub decompose: bool,
    pub reserved: [u32; 15],
}

/// Everything off.
#[unsafe(no_mangle)]
pub extern "C" fn taut_default_load_options() -> TautLoadOptions {
    TautLoadOptions {
        search_path: std::ptr::null(),
        search_path_count: 0,
        fixed_base: false,
        self_collide: false,
        decompose: false,
        reserved: reserved(),
    }
}

impl TautLoadOptions {
    unsafe fn load(&self, path: &str) -> Result<Loaded, Failure> {
        check_reserved("load_options", &self.reserved)?;
        let mut options = LoadOptions::default();
        options.search_path =
            texts("search_path", self.search_path, self.search_path_count)?.into_iter().map(Into::into).collect();
        options.self_collide = self.self_collide;
        options.decompose = self.decompose;
        let mut loaded = taut_formats::load(path, &options)?;
        if self.fixed_base {
            loaded.fix_bases();
        }
        Ok(loaded)
    }
}

/// Makes a world from a TOML, URDF, SDFormat or MJCF file, with the settings that it asks for. `options` may be null. It
/// is a world like any other, whose step also runs the actuators, and which the taut_scene_ functions take.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_world_create_from_file(
    path: *const c_char,
    options: *const TautLoadOptions,
    world: *mut *mut TautWorld,
) -> TautStatus {
    create(world, || {
        let path = text("path", path)?;
        let loaded = options.as_ref().unwrap_or(&taut_default_load_options()).load(path)?;
        let scene = LoadedScene::new(loaded)
            .map_err(|error| Failure::new(TautStatus::File, format_args!("{path}: {error}")))?;
        Ok(TautWorld::new(Contents::Loaded(Box::new(scene))))
    })
}

/// Gives the time step that a scene asks for, or else 1/60 s.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_scene_get_dt(world: *const TautWorld, dt: *mut f64) -> TautStatus {
    read(world, dt, |scene| Ok(scene.source.scene.dt.unwrap_or(Scene::DEFAULT_DT)))
}

/// Gives the length of one of a scene's lists.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_scene_get_count(
    world: *const TautWorld,
    list: MaybeUninit<TautSceneList>,
    count: *mut usize,
) -> TautStatus {
    read(world, count, |scene| Ok(scene.names(list)?.len()))
}

/// Gives an item's name, which lasts as long as the world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_scene_get_name(
    world: *const TautWorld,
    list: MaybeUninit<TautSceneList>,
    index: usize,
    name: *mut *const c_char,
) -> TautStatus {
    read(world, name, |scene| Ok(item("index", scene.names(list)?, index)?.as_ptr()))
}

/// Finds the first item with a name, in linear time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_scene_find(
    world: *const TautWorld,
    list: MaybeUninit<TautSceneList>,
    name: *const c_char,
    index: *mut usize,
) -> TautStatus {
    read(world, index, |scene| {
        let name = text("name", name)?;
        let names = scene.names(list)?.iter().filter_map(|name| name.to_str().ok());
        names.clone().position(|known| known == name).ok_or_else(|| {
            let cure = taut_formats::suggest(name, names);
            Error::invalid("name", format_args!("`{name}`, which is not in that list"), cure).into()
        })
    })
}
