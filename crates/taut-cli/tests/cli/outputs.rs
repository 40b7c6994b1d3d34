//! No command loses a file, leaves litter, or takes more disk or memory than there is.

use crate::support::Folder;

const BALL: &str = "ground = true\n[[body]]\nname = 'ball'\nsphere = 0.1\nposition = [0, 0, 0.1]\n";

const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";

/// The command must be refused with these words, and leave `file` and the folder as they were.
#[track_caller]
fn assert_spares(folder: &Folder, file: &str, words: &str, expected: &str) {
    let before = (folder.read(file), folder.file_count());
    let message = folder.refusal(words);
    assert!(message.contains(expected), "{words}: {message}");
    assert_eq!((folder.read(file), folder.file_count()), before, "{words}");
}

#[test]
fn an_included_scene_is_not_overwritten() {
    let folder = Folder::with_scene("[[include]]\nfile = 'middle.toml'");
    folder.write("middle.toml", "[[include]]\nfile = 'inner.toml'");
    folder.write("inner.toml", BALL);
    std::fs::create_dir(folder.path("sub")).unwrap();
    std::fs::hard_link(folder.path("inner.toml"), folder.path("twin.toml")).unwrap();
    for output in ["inner.toml", "sub/../inner.toml", "twin.toml"] {
        for command in ["convert scene.toml", "doctor scene.toml --report report.html --write"] {
            assert_spares(&folder, "inner.toml", &format!("{command} {output}"), "overwrite the input");
        }
    }
}

#[test]
fn a_model_that_a_folder_names_is_not_overwritten() {
    let folder = Folder::empty();
    folder.write("model.config", "<model><sdf version='1.9'>part.sdf</sdf></model>");
    folder.write("part.sdf", "<sdf version='1.9'><model name='m'><link name='l'/></model></sdf>");
    assert_spares(&folder, "part.sdf", "convert . part.sdf", "overwrite the input");
}

#[test]
fn the_reference_of_a_comparison_is_not_overwritten() {
    let folder = Folder::with_scene(BALL);
    folder.exits(0, "run scene.toml --duration 0.1 --log a.csv");
    for flag in ["--log", "--contacts"] {
        let words = format!("run scene.toml --duration 0.2 --replay a.html --versus a.csv {flag} ./a.csv");
        assert_spares(&folder, "a.csv", &words, "overwrite the input");
    }
}

#[test]
fn a_benchmark_log_is_not_converted_onto_itself() {
    let folder = Folder::empty();
    folder.write("a.csv", include_str!("../../../taut-bench/tests/samples/boxes.csv"));
    assert_spares(&folder, "a.csv", "bench convert a.csv ./a.csv", "overwrite the input");
}

#[test]
fn two_outputs_never_share_a_file() {
    let folder = Folder::with_scene(BALL);
    std::fs::create_dir(folder.path("sub")).unwrap();
    for flags in ["--log ./a.csv --contacts sub/../a.csv", "--png out --gltf out", "--log out --replay ./out"] {
        assert_spares(&folder, "scene.toml", &format!("run scene.toml {flags}"), "the same file");
    }
}

#[test]
fn converting_again_keeps_the_meshes_that_the_input_shares() {
    let folder = Folder::with_scene("[[body]]\ntype = 'fixed'\nmesh = 'floor.obj'");
    folder.write("floor.obj", TRIANGLE);
    folder.exits(0, "convert scene.toml a.sdf");
    folder.write("b.sdf", &folder.read("a.sdf"));
    folder.exits(0, "convert b.sdf a.sdf");
    assert_eq!(folder.path("a_meshes").read_dir().unwrap().count(), 1);
}

#[test]
fn absurd_logs_are_refused_with_the_limit() {
    let folder = Folder::with_scene(BALL);
    assert_spares(&folder, "scene.toml", "run scene.toml --dt 1e-9 --log a.csv", "over the limit of 50 GB");
    assert_spares(&folder, "scene.toml", "run scene.toml --dt 1e-9 --log a.mcap", "--log-every");

    // Long names make the rows add up quickly.
    let name = "n".repeat(100_000);
    folder.write("scene.toml", &BALL.replace("'ball'", &format!("'{name}'")));
    let words = "run scene.toml --duration 1e6 --no-sleep --contacts a.csv";
    assert_spares(&folder, "scene.toml", words, "over the limit of 50 GB");
}

#[test]
fn grids_are_counted_before_any_is_built() {
    // The first grid has no shape, which is an error as soon as it is built.
    let folder = Folder::with_scene("[[grid]]\ncount = [100, 100, 150]\n[[grid]]\nbox = 1\ncount = [100, 100, 150]");
    let message = folder.refusal("run scene.toml");
    assert!(message.contains("scene.toml:3") && message.contains("limit of 2000000"), "{message}");
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::symlink;
    use std::process::{Child, Command, Stdio};

    use super::{BALL, TRIANGLE, assert_spares};
    use crate::support::Folder;

    const ENDLESS: &str = "run scene.toml --duration 1e9 --no-sleep --log log.csv --log-every 1000000";

    #[test]
    fn links_do_not_hide_an_input_or_another_output() {
        let folder = Folder::with_scene("[[body]]\ntype = 'fixed'\nmesh = 'floor.obj'");
        folder.write("floor.obj", TRIANGLE);
        for (target, link) in [("floor.obj", "picture.png"), (".", "here"), ("new.csv", "dangling.csv")] {
            symlink(target, folder.path(link)).unwrap();
        }
        for (flags, expected) in [
            ("--log first.csv --png picture.png", "overwrite the input"),
            ("--log new.csv --contacts here/here/new.csv", "the same file"),
            ("--log new.csv --contacts dangling.csv", "the same file"),
        ] {
            assert_spares(&folder, "floor.obj", &format!("run scene.toml {flags}"), expected);
        }
        folder.exits(0, "run scene.toml --duration 0 --log dangling.csv");
        assert!(folder.path("dangling.csv").is_symlink() && folder.read("new.csv").starts_with("time,"));
    }

    /// The command, started by a shell after `prelude`.
    fn after(prelude: &str, folder: &Folder, words: &str) -> Command {
        let mut shell = Command::new("sh");
        let script = format!("{prelude}; exec \"$0\" {words}");
        shell.current_dir(folder.path("")).args(["-c", &script, env!("CARGO_BIN_EXE_taut")]);
        shell
    }

    /// Starts a command, and waits until it has begun a file.
    fn start_writing(folder: &Folder, mut command: Command) -> Child {
        // A signal that this process ignores would stay ignored in the child; one that it handles is reset.
        signal_hook::flag::register_conditional_default(signal_hook::consts::SIGHUP, std::sync::Arc::new(true.into()))
            .unwrap();
        let before = folder.file_count();
        let mut child = command.stderr(Stdio::null()).spawn().unwrap();
        while folder.file_count() == before {
            assert!(child.try_wait().unwrap().is_none(), "the command ended before it began a file");
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
        child
    }

    fn send(signal: &str, child: &Child) {
        assert!(Command::new("sh").args(["-c", &format!("kill -{signal} {}", child.id())]).status().unwrap().success());
    }

    #[test]
    fn a_signal_leaves_the_earlier_log_and_no_litter() {
        let folder = Folder::with_scene(BALL);
        folder.write("log.csv", "earlier");
        for signal in ["HUP", "INT", "TERM"] {
            let mut child = start_writing(&folder, folder.command(ENDLESS));
            send(signal, &child);
            assert_eq!(child.wait().unwrap().code(), Some(130), "{signal}");
            assert_eq!((folder.read("log.csv").as_str(), folder.file_count()), ("earlier", 2), "{signal}");
        }
    }

    #[test]
    fn a_signal_leaves_no_litter_while_the_command_waits_on_a_pipe() {
        let folder = Folder::with_scene(BALL);
        assert!(Command::new("mkfifo").arg(folder.path("pipe.csv")).status().unwrap().success());
        let mut child = start_writing(&folder, folder.command(&format!("{ENDLESS} --contacts pipe.csv")));
        send("HUP", &child);
        assert_eq!((child.wait().unwrap().code(), folder.file_count()), (Some(130), 2));
    }

    #[test]
    fn under_nohup_a_hang_up_does_not_stop_the_run() {
        let folder = Folder::with_scene(BALL);
        assert!(Command::new("mkfifo").arg(folder.path("pipe.csv")).status().unwrap().success());
        let words = "run scene.toml --duration 0.1 --log log.csv --contacts pipe.csv >/dev/null";
        let mut child = start_writing(&folder, after("trap '' HUP", &folder, words));
        send("HUP", &child);
        // Opening both ends never waits, even if the command has gone.
        let _pipe = std::fs::File::options().read(true).write(true).open(folder.path("pipe.csv")).unwrap();
        assert_eq!(child.wait().unwrap().code(), Some(0));
        assert_eq!(folder.rows("log.csv").len(), 7);
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn a_scene_that_would_not_fit_in_memory_is_refused() {
        let folder = Folder::with_scene("[[grid]]\nbox = 1\ncount = [200, 100, 100]");
        folder.write("0.sdf", "<sdf version='1.9'><model name='m'><link name='l'/></model></sdf>");
        for level in 1..=3 {
            let include = |name| format!("<include><uri>{}.sdf</uri><name>n{name}</name></include>", level - 1);
            let inside: String = (0..100).map(include).collect();
            folder
                .write(&format!("{level}.sdf"), &format!("<sdf version='1.9'><model name='m'>{inside}</model></sdf>"));
        }
        for (file, expected) in [("scene.toml", "10.0 GB of memory"), ("3.sdf", "GB of memory")] {
            let output = after("ulimit -v 4000000", &folder, &format!("run {file}")).output().unwrap();
            let message = String::from_utf8_lossy(&output.stderr);
            assert!(output.status.code() == Some(2) && message.contains(expected), "{file}: {message}");
        }
    }
}
