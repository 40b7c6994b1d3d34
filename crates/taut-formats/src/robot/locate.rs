//! Finds the local file behind a path or a `package://`, `model://` or Fuel address. Nothing is ever fetched.

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashSet};
use std::env;
use std::path::{Component, Path, PathBuf};

use crate::xml::{Document, Field, read_source};
use crate::{Diagnostic, Result};

/// Variables that list folders of packages or models, each with the subfolder to look in.
const PATH_VARIABLES: [(&str, &str); 9] = [
    ("ROS_PACKAGE_PATH", ""),
    ("AMENT_PREFIX_PATH", "share"),
    ("CMAKE_PREFIX_PATH", "share"),
    ("GZ_SIM_RESOURCE_PATH", ""),
    ("IGN_GAZEBO_RESOURCE_PATH", ""),
    ("GAZEBO_MODEL_PATH", ""),
    ("GAZEBO_RESOURCE_PATH", ""),
    ("GZ_FILE_PATH", ""),
    ("SDF_PATH", ""),
];

/// How far below a search folder packages are sought: enough for `workspace/src/repository/group/package`.
const CRAWL_DEPTH: usize = 4;

/// Keeps the search for packages quick when a search folder is huge.
const CRAWL_FOLDERS: usize = 20_000;

pub(crate) struct Locator {
    given: Vec<PathBuf>,
    from_environment: Vec<PathBuf>,
    packages: OnceCell<BTreeMap<String, PathBuf>>,
}

impl Locator {
    pub fn new(search_path: &[PathBuf]) -> Self {
        let mut from_environment = Vec::new();
        for (variable, subfolder) in PATH_VARIABLES {
            let list = env::var_os(variable).unwrap_or_default();
            let folders = env::split_paths(&list).filter(|folder| !folder.as_os_str().is_empty());
            from_environment.extend(folders.map(|folder| folder.join(subfolder)));
        }
        from_environment.extend(env::home_dir().map(|home| home.join(".gazebo/models")).filter(|dir| dir.is_dir()));
        Self { given: search_path.to_vec(), from_environment, packages: OnceCell::new() }
    }

    /// The file or folder that `address` names. The error lists the places searched.
    pub fn find(&self, address: Field) -> Result<PathBuf> {
        let text = address.text().replace('\\', "/");
        let file = address.node().file();
        // What a symbolic link names is beside the link, as in a download cache, or else beside its target.
        let mut files = vec![in_real_folder(file)];
        files.extend(file.canonicalize().ok().filter(|target| *target != files[0]));
        let folders = files.iter().map(|file| file.parent().unwrap_or(Path::new("")));
        let mut places: Vec<PathBuf> = folders.flat_map(|folder| self.places(&text, folder)).collect();
        let mut seen = HashSet::new();
        places.retain(|place| seen.insert(place.clone()));
        let found = places.iter().find(|place| place.is_file() || place.is_dir()).cloned();
        let found = found.or_else(|| self.in_nested_package(&text));
        found.or_else(|| places.iter().find_map(|place| respelled(place))).ok_or_else(|| not_found(address, &places))
    }

    fn places(&self, address: &str, folder: &Path) -> Vec<PathBuf> {
        let given = self.given.iter().map(PathBuf::as_path);
        let from_environment = self.from_environment.iter().map(PathBuf::as_path);
        match address.split_once("://") {
            Some(("package" | "model", path)) => {
                let path = path.trim_start_matches('/');
                let (name, rest) = path.split_once('/').unwrap_or((path, ""));
                let roots = given.chain(folder.ancestors()).chain(from_environment);
                let within = |root: &Path| {
                    let itself = is_named(root, name).then(|| root.join(rest));
                    let models = Some(root.join("models")).filter(|models| models.is_dir());
                    itself.into_iter().chain([root.join(path)]).chain(models.map(|models| models.join(path)))
                };
                roots.flat_map(within).collect()
            }
            Some(("http" | "https", path)) => {
                fuel_places(&percent_decode(path), given.chain([folder]).chain(from_environment))
            }
            _ => {
                let path = address.strip_prefix("file://").unwrap_or(address);
                // Exporters often write paths from the package's root, one or two folders above the file.
                let roots = [folder].into_iter().chain(given).chain(from_environment);
                let roots = roots.chain(folder.ancestors().skip(1).take(2));
                roots.map(|root| root.join(path)).chain([folder.join(path.trim_start_matches('/'))]).collect()
            }
        }
    }

    /// Looks in the packages that lie some folders below the search paths, as in a ROS workspace.
    fn in_nested_package(&self, address: &str) -> Option<PathBuf> {
        let (name, rest) = address.strip_prefix("package://")?.split_once('/')?;
        let packages = self.packages.get_or_init(|| {
            let ros = env::var_os("ROS_PACKAGE_PATH").unwrap_or_default();
            crawl(self.given.iter().cloned().chain(env::split_paths(&ros)).collect())
        });
        Some(packages.get(name)?.join(rest)).filter(|path| path.is_file())
    }
}

/// A file's path with its folder made canonical, but not its own name, which may be a symbolic link.
pub(crate) fn in_real_folder(file: &Path) -> PathBuf {
    let folder = std::path::absolute(file).ok().and_then(|file| file.parent()?.canonicalize().ok());
    folder.zip(file.file_name()).map_or_else(|| file.to_owned(), |(folder, name)| folder.join(name))
}

fn not_found(address: Field, places: &[PathBuf]) -> Diagnostic {
    let places: String = places.iter().map(|place| format!("\n    {:.400}", place.to_string_lossy())).collect();
    let (problem, cure) = if address.text().starts_with("http") {
        ("nothing is fetched from a network, and there is no local copy", "download it and give its parent folder")
    } else {
        ("this was not found", "give the folder that holds it")
    };
    address.error(problem).cure(format!("{cure} with --search-path. Searched:{places}"))
}

/// Whether a folder is the package or model of this name, by its own name or by its manifest's.
fn is_named(folder: &Path, name: &str) -> bool {
    folder.file_name().is_some_and(|own| own == name) || package_name(folder).is_some_and(|own| own == name)
}

fn package_name(folder: &Path) -> Option<String> {
    let path = Some(folder.join("package.xml")).filter(|path| path.is_file())?;
    let text = read_source(&path).ok()?;
    Some(Document::parse(&text, &path).ok()?.root().field("name")?.text().to_owned())
}

fn crawl(mut level: Vec<PathBuf>) -> BTreeMap<String, PathBuf> {
    let mut packages = BTreeMap::new();
    for _ in 0..=CRAWL_DEPTH {
        let mut below = Vec::new();
        for folder in level {
            match package_name(&folder) {
                Some(name) => drop(packages.entry(name).or_insert(folder)),
                None if below.len() < CRAWL_FOLDERS => {
                    below.extend(entries(&folder).into_iter().filter(|path| path.is_dir()))
                }
                None => {}
            }
        }
        level = below;
    }
    packages
}

/// A folder's entries, sorted so that the result does not depend on the file system.
fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut entries: Vec<_> = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    entries.sort();
    entries
}

/// Local copies of `HOST/1.0/OWNER/models/NAME[/VERSION/files/PATH]`: by name under the roots, or in Gazebo's cache.
/// With no version, or with `tip`, the newest is meant.
fn fuel_places<'a>(address: &str, roots: impl Iterator<Item = &'a Path>) -> Vec<PathBuf> {
    let words: Vec<&str> = address.split('/').collect();
    let [host, _, owner, "models", name, ref rest @ ..] = words[..] else { return Vec::new() };
    let file: PathBuf = rest.iter().skip(2).collect();
    let version = rest.first().filter(|version| version.parse::<u32>().is_ok());
    let versioned = |model: PathBuf| version.map(|version| model.join(version)).into_iter().chain([model]);
    let mut places: Vec<PathBuf> = roots.flat_map(|root| versioned(root.join(name))).collect();
    let homes = env::home_dir().into_iter().flat_map(|home| [home.join(".gz/fuel"), home.join(".ignition/fuel")]);
    for cache in env::var_os("GZ_FUEL_CACHE_PATH").map(PathBuf::from).into_iter().chain(homes) {
        let model = cache.join(host).join(owner.to_lowercase()).join("models").join(name.to_lowercase());
        let newest = || entries(&model).into_iter().max_by_key(|path| path.file_name()?.to_str()?.parse::<u32>().ok());
        places.extend(version.map(|version| model.join(version)).or_else(newest));
    }
    places.into_iter().map(|place| place.join(&file)).collect()
}

/// The file that differs from `path` only in case or `%20` escapes, as when a robot was made on Windows.
fn respelled(path: &Path) -> Option<PathBuf> {
    let mut found = PathBuf::new();
    for component in path.components() {
        found.push(component);
        if let (Component::Normal(name), false) = (component, found.exists()) {
            found.pop();
            let name = percent_decode(name.to_str()?);
            let folder = if found.as_os_str().is_empty() { Path::new(".") } else { &found };
            found = entries(folder)
                .into_iter()
                .find(|entry| entry.file_name().is_some_and(|own| own.eq_ignore_ascii_case(&name)))?;
        }
    }
    Some(found).filter(|found| found.is_file() || found.is_dir())
}

/// Decodes the `%XX` escapes of an address.
pub(crate) fn percent_decode(text: &str) -> String {
    let mut parts = text.split('%');
    let mut bytes = parts.next().unwrap_or_default().as_bytes().to_vec();
    for part in parts {
        match part.split_at_checked(2).and_then(|(digits, rest)| Some((u8::from_str_radix(digits, 16).ok()?, rest))) {
            Some((byte, rest)) => bytes.extend([byte].into_iter().chain(rest.bytes())),
            None => bytes.extend([b'%'].into_iter().chain(part.bytes())),
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
