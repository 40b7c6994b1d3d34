use crate::support::Folder;

const BALL: &str = "version = 1\nduration = 0.1\n[[body]]\nname = \"ball\"\nsphere = 0.5\n";

#[test]
fn one_run_writes_all_three_and_ends_in_the_same_state() {
    let folder = Folder::with_scene(BALL);
    let drawn =
        folder.json("run scene.toml --replay a.HTML --png a.png --png-size 16x9 --camera -30,10,2 --gltf a.glb");
    assert_eq!(drawn["state_hash"], folder.json("run scene.toml")["state_hash"]);
    assert!(folder.read("a.HTML").contains("<title>scene</title>"));
    assert_eq!(folder.file_count(), 4);
}

#[test]
fn versus_labels_both_runs() {
    let folder = Folder::with_scene(BALL);
    folder.exits(0, "run scene.toml --substeps 3 --replay a.html --versus --substeps=9");
    let page = folder.read("a.html");
    assert!(page.contains("--substeps 3") && page.contains(r#""label":"--substeps=9""#));
}

#[test]
fn bad_picture_flags_are_refused_and_write_nothing() {
    let folder = Folder::with_scene(BALL);
    let cases = [
        ("--png a.png --png-size 0x9", "1 to 8192"),
        ("--png a.png --png-size big", "1920x1080"),
        ("--png a.png --png-at -1", "zero or more"),
        ("--gltf a.glb --camera 10,10", "add --png"),
        ("--png a.png --camera 10", "two angles"),
        ("--png a.png --camera 10,200", "elevation is 200"),
        ("--png-at 1", "--png <FILE>"),
        ("--replay a.html --png missing/a.png", "folder does not exist"),
        ("--replay a.html --replay-limit 0", "0.2 to 500"),
        ("--replay a.html --versus --substeps=0", "--substeps"),
        ("--replay a.html --versus fast", ".csv"),
        ("--replay a.html --versus missing.csv", "missing.csv"),
        ("--replay scene.toml", "overwrite the input"),
        ("--replay other.toml", "ends in .html"),
        ("--gltf a.gltf", "ends in .glb"),
    ];
    for (flags, expected) in cases {
        let message = folder.refusal(&format!("run scene.toml {flags}"));
        assert!(message.contains(expected), "{flags}: {message}");
    }
    assert_eq!((folder.file_count(), folder.read("scene.toml").as_str()), (1, BALL));
}

#[test]
fn the_sandbox_does_not_start_on_a_bad_scene() {
    let message = Folder::with_scene(&BALL.replace("0.5", "-0.5")).refusal("view scene.toml --port 0");
    assert!(message.contains("scene.toml") && message.contains("-0.5"), "{message}");
}
