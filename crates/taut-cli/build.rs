//! Lists the example scenes, so that the command can embed them.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    // `scenes` is a link to the repository's examples, which `cargo package` turns into a real folder.
    // A checkout without symbolic links has only the original.
    let folder = Path::new(if Path::new("scenes").is_dir() { "scenes" } else { "../../examples" });
    println!("cargo::rerun-if-changed={}", folder.display());
    let mut files: Vec<PathBuf> =
        fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<_>>()?;
    files.retain(|file| file.extension().is_some_and(|extension| extension == "toml"));
    files.sort();
    let entries = files.iter().map(|file| {
        let name = file.file_stem().unwrap_or_default();
        format!(
            "Example {{ name: {name:?}, text: include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/\", {file:?})) }},"
        )
    });
    fs::write(Path::new(&env::var("OUT_DIR")?).join("examples.rs"), format!("&[{}]", entries.collect::<String>()))?;
    Ok(())
}
