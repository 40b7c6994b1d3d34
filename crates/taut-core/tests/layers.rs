//! Imports run one way.

use std::path::Path;

fn sources(path: &Path) -> Vec<(String, String)> {
    match std::fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => {
            let file = path.with_extension("rs");
            vec![(file.display().to_string(), std::fs::read_to_string(&file).unwrap())]
        }
    }
}

/// No module in `folder` may name one that its `root` file declares after it.
fn check(folder: &str, root: &str, prefix: &str) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
    let root = std::fs::read_to_string(folder.join(root)).unwrap();
    let declared =
        root.lines().filter_map(|line| line.trim_start_matches("pub ").strip_prefix("mod ")?.strip_suffix(';'));
    let layers: Vec<&str> = declared.collect();
    assert!(layers.len() > 3);
    for (index, layer) in layers.iter().enumerate() {
        for (file, text) in sources(&folder.join(layer)) {
            for later in &layers[index + 1..] {
                assert!(!text.contains(&format!("{prefix}{later}::")), "{file} imports {later}, which is above it");
            }
        }
    }
}

#[test]
fn each_module_imports_only_those_declared_before_it() {
    check("src", "lib.rs", "crate::");
    check("src/collision", "mod.rs", "crate::collision::");
    check("src/solve", "mod.rs", "crate::solve::");
}
