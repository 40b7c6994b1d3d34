//! Puts groom files into an exported game. Godot exports only resources, which they are not.

use godot::classes::{ClassDb, EditorExportPlugin, EditorPlugin, FileAccess, IEditorExportPlugin, IEditorPlugin};
use godot::prelude::*;

use crate::engine::call;

const EXTENSIONS: [&str; 4] = ["tfx", "tfxbone", "tfxmesh", "hair"];

#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorPlugin)]
struct TautPlugin {
    exporter: Option<Gd<TautExporter>>,
    base: Base<EditorPlugin>,
}

#[godot_api]
impl IEditorPlugin for TautPlugin {
    fn enter_tree(&mut self) {
        let exporter = TautExporter::new_gd();
        self.base_mut().add_export_plugin(&exporter);
        self.exporter = Some(exporter);
    }

    fn exit_tree(&mut self) {
        if let Some(exporter) = self.exporter.take() {
            self.base_mut().remove_export_plugin(&exporter);
        }
    }
}

#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorExportPlugin)]
struct TautExporter {
    base: Base<EditorExportPlugin>,
}

#[godot_api]
impl IEditorExportPlugin for TautExporter {
    fn get_name(&self) -> GString {
        "TautGrooms".into()
    }

    // Godot requires these three, and calls them only if a plugin asks to customise.
    fn customize_resource(&mut self, _resource: Gd<Resource>, _path: GString) -> Option<Gd<Resource>> {
        None
    }

    fn customize_scene(&mut self, _scene: Gd<Node>, _path: GString) -> Option<Gd<Node>> {
        None
    }

    fn get_customization_configuration_hash(&self) -> u64 {
        0
    }

    fn export_begin(&mut self, _features: PackedStringArray, _is_debug: bool, _path: GString, _flags: u32) {
        // Godot itself adds the files that the preset's first filter includes.
        let preset = call!(self.to_gd(), "get_export_preset");
        let filters = format!("{},{}", call!(preset, "get_include_filter"), call!(preset, "get_exclude_filter"));
        let is_filtered = |path: &str| {
            let forms = [path, path.trim_start_matches("res://")].map(GString::from);
            filters.split(',').any(|filter| forms.iter().any(|form| form.matchn_glob(filter.trim())))
        };
        for path in grooms_in("res://").iter().filter(|path| !is_filtered(path)) {
            self.base_mut().add_file(path, &FileAccess::get_file_as_bytes(path), false);
        }
    }
}

/// The groom files under a folder, whose path ends in a slash, less those that Godot ignores.
fn grooms_in(folder: &str) -> Vec<String> {
    if FileAccess::file_exists(&format!("{folder}.gdignore")) {
        return Vec::new();
    }
    let list = |method: &str| {
        let names = ClassDb::singleton().class_call_static("DirAccess", method, &[folder.to_variant()]);
        let names = names.to::<PackedStringArray>().to_vec().into_iter().map(|name| name.to_string());
        names.filter(|name| !name.starts_with('.')).map(|name| format!("{folder}{name}"))
    };
    let files =
        list("get_files_at").filter(|path| EXTENSIONS.contains(&taut_formats::extension(path.as_ref()).as_str()));
    files.chain(list("get_directories_at").flat_map(|inner| grooms_in(&format!("{inner}/")))).collect()
}
