//! The engines, as the programs that run them.

use std::ffi::OsString;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use taut_formats::{Diagnostic, Result, write_file};

use crate::job::Setting;

macro_rules! embedded {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("../../adapters/", $name)))),*] };
}

/// The adapters travel inside the program, so that an installed `taut` needs no source tree.
const ADAPTER_FILES: &[(&str, &str)] = embedded!(
    "protocol.py",
    "run_mujoco.py",
    "run_bullet.py",
    "run_dart.py",
    "run_drake.py",
    "run_gz.py",
    "run_native.py",
    "native.h",
    "ode.cpp",
    "simbody.cpp"
);

const GZ_INSTALL: &str = "conda install -c conda-forge gz-sim gz-math-python";
const COMPARE_INSTALL: &str = "cargo run --release --manifest-path compare/Cargo.toml -- build --engines rapier,box3d,jolt \
    && export PATH=$PWD/compare/target/release:$PATH";
const COMPARE: &str = "taut-compare";

/// Name, command, install command, and the friction model that it has besides its default one.
const SHIPPED: &[(&str, &[&str], &str, Option<Setting>)] = &[
    ("mujoco", &["run_mujoco.py"], "pip install mujoco", Some(Setting::Cone)),
    ("bullet", &["run_bullet.py", "maximal"], "pip install pybullet", None),
    ("bullet-featherstone", &["run_bullet.py", "featherstone"], "pip install pybullet", Some(Setting::Pyramid)),
    ("dart", &["run_dart.py"], "pip install 'dartpy>=6.20'", Some(Setting::Cone)),
    ("drake", &["run_drake.py"], "pip install drake", None),
    ("ode", &["run_native.py", "ode"], "conda install -c conda-forge libode cxx-compiler", None),
    ("simbody", &["run_native.py", "simbody"], "conda install -c conda-forge simbody cxx-compiler", None),
    ("gz-dart", &["run_gz.py", "dartsim"], GZ_INSTALL, None),
    ("gz-bullet-featherstone", &["run_gz.py", "bullet-featherstone"], GZ_INSTALL, None),
    ("rapier", &[COMPARE, "adapter", "rapier"], COMPARE_INSTALL, None),
    ("box3d", &[COMPARE, "adapter", "box3d"], COMPARE_INSTALL, None),
    ("jolt", &[COMPARE, "adapter", "jolt"], COMPARE_INSTALL, None),
];

/// A program that speaks the adapter protocol.
#[derive(Clone, Debug)]
pub struct Engine {
    name: String,
    /// The first word is a program, or one of the shipped scripts.
    words: Vec<OsString>,
    is_script: bool,
    install: String,
    pub(super) other_friction: Option<Setting>,
}

impl Engine {
    /// An engine whose adapter is this program with these arguments.
    pub fn new(
        name: &str,
        program: impl Into<OsString>,
        arguments: impl IntoIterator<Item = impl Into<OsString>>,
    ) -> Result<Self> {
        // The name becomes a folder's.
        if name.is_empty() || name.starts_with('.') || !name.chars().all(|c| c.is_alphanumeric() || "-_.+".contains(c))
        {
            return Err(Diagnostic::new("this cannot name an engine").value(name).cure("use letters, digits, - and _"));
        }
        let words = std::iter::once(program.into()).chain(arguments.into_iter().map(Into::into)).collect();
        Ok(Self { name: name.into(), words, is_script: false, install: String::new(), other_friction: None })
    }

    /// An engine whose adapter is this command line, split into words as a shell would.
    pub fn from_command_line(name: &str, line: &str) -> Result<Self> {
        let unclear = || Diagnostic::new("the command is empty or has an open quote").field(name).value(line);
        let words = shlex::split(line).ok_or_else(unclear)?;
        let (program, arguments) = words.split_first().ok_or_else(unclear)?;
        Self::new(name, program, arguments)
    }

    /// The outside engines that have an adapter here.
    pub fn shipped() -> Vec<Self> {
        let engine = |&(name, words, install, other_friction): &(&str, &[&str], &str, _)| Self {
            name: name.into(),
            words: words.iter().map(OsString::from).collect(),
            is_script: words[0] != COMPARE,
            install: install.into(),
            other_friction,
        };
        SHIPPED.iter().map(engine).collect()
    }

    /// Its name in results.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The command that installs it; empty if there is none.
    pub fn install_command(&self) -> &str {
        &self.install
    }
}

/// Starts adapters and waits for them.
pub struct Launcher {
    pub python: PathBuf,
    pub scripts: PathBuf,
    pub timeout: Duration,
}

impl Launcher {
    fn command(&self, engine: &Engine) -> Result<Command> {
        let mut command = Command::new(if engine.is_script { self.python.as_os_str() } else { &engine.words[0] });
        if engine.is_script {
            super::make_folder(&self.scripts)?;
            for (name, text) in ADAPTER_FILES {
                let path = self.scripts.join(name);
                if !std::fs::read(&path).is_ok_and(|old| old == text.as_bytes()) {
                    write_file(path, text)?;
                }
            }
            command.arg(self.scripts.join(&engine.words[0]));
        }
        // Idle threads of a linear algebra library would count as the engine's processor time.
        command.args(&engine.words[1..]).env("OMP_NUM_THREADS", "1").env("OPENBLAS_NUM_THREADS", "1");
        Ok(command)
    }

    /// Calls the adapter, keeping what it prints in `output`. Returns why it failed, if it did.
    pub fn call(&self, engine: &Engine, argument: &Path, output: &Path, timeout: Duration) -> Result<Option<String>> {
        let unwritable = |error| Diagnostic::new(format!("cannot write the file: {error}")).in_file(output);
        let file = File::create(output).map_err(unwritable)?;
        let mut command = self.command(engine)?;
        command.arg(argument).stdin(Stdio::null()).stdout(file.try_clone().map_err(unwritable)?).stderr(file);
        let mut child = match command.spawn() {
            Ok(child) => child,
            Err(error) => return Ok(Some(format!("cannot start {}: {error}", command.get_program().display()))),
        };
        let started = Instant::now();
        while started.elapsed() < timeout {
            match child.try_wait() {
                Ok(Some(status)) if status.success() => return Ok(None),
                Ok(Some(status)) => return Ok(Some(format!("it ended with {status}{}", last_words(output)))),
                // Short runs are noticed at once, and long ones cost few wake-ups.
                Ok(None) => std::thread::sleep(
                    (started.elapsed() / 20).clamp(Duration::from_millis(1), Duration::from_millis(100)),
                ),
                Err(error) => return Ok(Some(format!("cannot wait for it: {error}"))),
            }
        }
        // It may have ended just now, which is as good.
        let _ = child.kill().and_then(|()| child.wait());
        Ok(Some(format!("it was stopped after the time limit of {} s", timeout.as_secs_f64())))
    }
}

/// The last line that a program printed, which usually names its error.
fn last_words(output: &Path) -> String {
    const SHOWN_CHARS: usize = 200;
    let bytes = taut_formats::read_bytes(output).unwrap_or_default();
    let text = String::from_utf8_lossy(&bytes);
    let line = text.lines().map(str::trim).rfind(|line| !line.is_empty());
    line.map_or_else(String::new, |line| {
        ": ".chars().chain(line.chars().filter(|c| !c.is_control())).take(SHOWN_CHARS).collect()
    })
}
