//! The parts of Godot that the light bindings leave out, which are called by name.
//!
//! Bindings for all of Godot's thousand classes take many minutes to compile, and the addon uses a dozen.

use std::cell::Cell;
use std::rc::Rc;

use godot::classes::node::InternalMode;
use godot::classes::{ClassDb, Engine};
use godot::prelude::*;
use taut_hair::View;

/// Calls a method by name, with arguments of any types.
macro_rules! call {
    ($object:expr, $method:literal $(, $argument:expr)*) => {
        $object.to_variant().call($method, &[$($argument.to_variant()),*])
    };
}
pub(crate) use call;

pub fn instantiate(class: &str) -> Variant {
    ClassDb::singleton().instantiate(class)
}

pub fn in_editor() -> bool {
    Engine::singleton().is_editor_hint()
}

/// A node that may have been freed since.
pub fn find_node(id: Option<InstanceId>) -> Option<Gd<Node3D>> {
    Gd::try_from_instance_id(id?).ok()
}

/// Where a node is drawn in this frame, which under physics interpolation is not where it is.
pub fn drawn_transform(node: &Gd<Node3D>) -> Transform3D {
    node.clone().get_global_transform_interpolated()
}

/// A child that is not saved, duplicated or listed, and that is freed with this value.
pub struct HiddenChild(InstanceId);

impl HiddenChild {
    pub fn new(parent: &Gd<Node3D>, class: &str) -> Self {
        let child = instantiate(class).to::<Gd<Node3D>>();
        parent.clone().add_child_ex(&child).internal(InternalMode::BACK).done();
        Self(child.instance_id())
    }

    pub fn set(&self, property: &str, value: impl ToGodot) {
        if let Some(mut child) = find_node(Some(self.0)) {
            child.set(property, &value.to_variant());
        }
    }
}

impl Drop for HiddenChild {
    fn drop(&mut self) {
        // A parent frees its children before its own fields are dropped.
        if let Some(child) = find_node(Some(self.0)) {
            child.free();
        }
    }
}

/// Runs a closure on a signal until it is dropped.
pub struct Connection {
    source: InstanceId,
    signal: &'static str,
    callable: Callable,
}

impl Connection {
    pub fn new(source: Gd<Object>, signal: &'static str, mut act: impl FnMut() + 'static) -> Self {
        let callable = Callable::from_fn(signal, move |_| act());
        // The bindings' own `connect` keeps a list for hot reloading, and warns of it whenever the editor closes.
        call!(source, "connect", signal, callable);
        Self { source: source.instance_id(), signal, callable }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        if let Ok(mut source) = Gd::<Object>::try_from_instance_id(self.source) {
            source.disconnect(self.signal, &self.callable);
        }
    }
}

/// Notices edits to a resource.
pub struct Watch {
    changed: Rc<Cell<bool>>,
    _connection: Connection,
}

impl Watch {
    pub fn new(resource: Gd<Resource>) -> Self {
        let changed = Rc::new(Cell::new(false));
        let flag = Rc::clone(&changed);
        Self { changed, _connection: Connection::new(resource.upcast(), "changed", move || flag.set(true)) }
    }

    pub fn has_changed(&self) -> bool {
        self.changed.get()
    }
}

/// How the current camera sees what lies within a node's `bounds`; `None` if there is no camera.
pub fn view_of(node: &Gd<Node3D>, bounds: Option<Aabb>) -> Option<View> {
    let viewport = match in_editor() {
        true => call!(Engine::singleton().get_singleton("EditorInterface")?, "get_editor_viewport_3d", 0),
        false => node.get_viewport()?.to_variant(),
    };
    let camera = viewport.booleanize().then(|| call!(viewport, "get_camera_3d"))?.try_to::<Gd<Node3D>>().ok()?;
    if !camera.is_inside_tree() {
        return None;
    }
    let in_frustum = |bounds: Aabb| {
        let bounds = drawn_transform(node) * bounds;
        let planes = call!(camera, "get_frustum").to::<Array<Plane>>();
        !planes.iter_shared().any(|plane| plane.distance_to(bounds.center()) > 0.5 * bounds.size.length())
    };
    // The editor has up to four views, and any of them may show the hair.
    let visible = node.is_visible_in_tree() && (in_editor() || bounds.is_none_or(in_frustum));
    Some(View::new(drawn_transform(&camera).origin.to_array().map(f64::from), visible))
}

/// A node's configuration warnings.
#[derive(Default)]
pub struct Warnings(Vec<String>);

impl Warnings {
    /// Replaces them. A running game has no scene dock to show them in, so there the new ones go to the log.
    pub fn show(&mut self, node: &Gd<Node3D>, warnings: Vec<String>) {
        if warnings == self.0 {
            return;
        }
        for warning in warnings.iter().filter(|warning| !in_editor() && !self.0.contains(warning)) {
            godot_warn!("{}: {warning}", node.get_name());
        }
        self.0 = warnings;
        // The editor asks for them at once, which it cannot do while the node is borrowed.
        node.clone().call_deferred("update_configuration_warnings", &[]);
    }

    pub fn to_array(&self) -> PackedStringArray {
        self.0.iter().map(GString::from).collect()
    }
}
