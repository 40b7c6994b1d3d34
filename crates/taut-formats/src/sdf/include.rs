//! `<include>` and `model.config`.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use taut_scene::Pose;

use super::model::{Model, Nested};
use super::{NEWEST, Reader, only_model, version};
use crate::robot::{in_real_folder, percent_decode};
use crate::xml::{Document, Field, Node, OrDefault, read_source};
use crate::{Diagnostic, Result, urdf};

/// Stands in for the model that ships with Gazebo, which nearly every world includes.
const GROUND_PLANE: &str = r#"<model name="ground_plane"><static>true</static><link name="link">
    <collision name="collision"><geometry><plane/></geometry>
    <surface><friction><ode><mu>100</mu></ode></friction></surface></collision></link></model>"#;

/// The file itself, or for a model's folder, the newest readable file that its `model.config` lists.
pub(crate) fn model_file(path: &Path) -> Result<PathBuf> {
    if !path.is_dir() {
        return Ok(path.to_owned());
    }
    let Some(config) =
        ["model.config", "manifest.xml"].map(|name| path.join(name)).into_iter().find(|path| path.is_file())
    else {
        let error = Diagnostic::new("this folder has no model.config").in_file(path).cure("name the model's file");
        return Some(path.join("model.sdf")).filter(|file| file.is_file()).ok_or(error);
    };
    let text = read_source(&config)?;
    let document = Document::parse(&text, &config)?;
    let minor = |node: &Node| node.attribute("version")?.text().strip_prefix("1.")?.parse::<u32>().ok();
    let newest = document.root().all("sdf").max_by_key(|node| minor(node).filter(|&minor| minor <= NEWEST));
    let name = newest.map_or_else(|| document.root().require("sdf"), Ok)?.content();
    let missing = || name.error("the model's folder has no such file").cure("correct the name");
    Some(path.join(name.text())).filter(|file| file.is_file()).ok_or_else(missing)
}

impl Reader<'_, '_> {
    pub(super) fn read_include(
        &mut self,
        node: Node,
        pose: Pose,
        in_world: bool,
    ) -> Result<Option<(Nested, (Pose, Pose))>> {
        self.context.ignore_others(node, "uri name static pose placement_frame plugin model_state");
        let address = node.require_field("uri")?;
        let key = (node.file().to_owned(), address.text().to_owned());
        if !self.included.contains_key(&key) {
            let model = self.fetch(address)?;
            self.included.insert(key.clone(), model);
        }
        let Some(model) = self.included[&key].clone() else { return Ok(None) };

        let (default_pose, mut placed) = model.default_placement;
        let pose = node.find("pose").map(|_| pose);
        if let Some(frame) = node.field("placement_frame") {
            pose.ok_or_else(|| frame.error("a placement frame needs a pose to be placed at").cure("add <pose>"))?;
            placed = model.frame(frame)?.pose;
        }
        let name = node.field("name").parse_or(&model.name[..], |name| self.valid_name(name))?.to_owned();
        let mut nested = Nested::new(Some(name), model);
        nested.is_static = node.field("static").parse_or(nested.is_static, Field::flag)?;
        nested.starts = self.read_starts(node, &nested.model)?;
        if node.attribute("merge").parse_or(false, Field::flag)? {
            if in_world && !nested.model.links.is_empty() {
                return Err(address.error("a model with links cannot merge into a world").cure("remove `merge`"));
            }
            if std::mem::take(&mut nested.is_static) {
                self.context.warn(address.error("a merged model is static only if the one around it is, as in Gazebo"));
            }
            nested.name = None;
        }
        Ok(Some((nested, (pose.unwrap_or(default_pose), placed))))
    }

    fn fetch(&mut self, address: Field) -> Result<Option<Rc<Model>>> {
        let path = match self.context.locator.find(address) {
            Ok(path) => model_file(&path)?,
            Err(error) => return self.stand_in(address, error),
        };
        let key = (in_real_folder(&path), String::new());
        if self.open_files.contains(&key.0) {
            let cycle: Vec<_> = self.open_files.iter().chain([&key.0]).map(|file| file.to_string_lossy()).collect();
            let error = address.error(format!("the includes form a cycle: {}", cycle.join(" -> ")));
            return Err(error.cure("remove one of them"));
        }
        if !self.included.contains_key(&key) {
            self.open_files.push(key.0.clone());
            let outer_version = self.version;
            let model = self.read_file(&path)?;
            self.version = outer_version;
            self.open_files.pop();
            self.included.insert(key.clone(), model);
        }
        Ok(self.included[&key].clone())
    }

    fn read_file(&mut self, path: &Path) -> Result<Option<Rc<Model>>> {
        let text = read_source(path)?;
        let mut document = Document::parse(&text, path)?;
        if document.root().tag() == "robot" {
            return Ok(Some(Model::from_robot(urdf::read(&mut document, self.context)?).into()));
        }
        let root = document.root();
        self.version = version(root, self.context)?;
        match (root.find("model"), root.find("light"), root.find("actor")) {
            (Some(_), ..) => self.read_model(only_model(root)?).map(Some),
            (_, Some(_), _) => Ok(None),
            (.., Some(actor)) => {
                self.context.ignore(actor, "actors are animations");
                Ok(None)
            }
            _ => Err(root.error("there is no model here to include").cure("include a file that holds one <model>")),
        }
    }

    /// Gazebo's sun and ground plane need no file. Any other missing model is an error.
    fn stand_in(&mut self, address: Field, missing: Diagnostic) -> Result<Option<Rc<Model>>> {
        let name = address.text().trim_end_matches('/').rsplit('/').next().unwrap_or_default();
        match percent_decode(name).to_lowercase().as_str() {
            "sun" => Ok(None),
            "ground_plane" | "ground plane" => {
                self.context.warn(address.error("this was not found, so a level plane at z = 0 stands in for it"));
                self.read_model(Document::parse(GROUND_PLANE, address.node().file())?.root()).map(Some)
            }
            _ => Err(missing),
        }
    }
}
