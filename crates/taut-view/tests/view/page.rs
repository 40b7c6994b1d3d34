use base64::Engine;
use serde_json::Value;
use taut_scene::{Body, ContactMark, Frame, Geometry, Recording, Scene, Strands};
use taut_view::{Page, Report, Run};

use crate::toy::{falling_ball, noise, record, scene_of};

pub fn inflated(blob: &Value) -> Vec<u8> {
    let bytes = base64::engine::general_purpose::STANDARD.decode(blob.as_str().unwrap()).unwrap();
    miniz_oxide::inflate::decompress_to_vec_zlib(&bytes).unwrap()
}

fn runs(html: &str) -> Value {
    let (_, rest) = html.split_once(r#"id="runs">"#).unwrap();
    serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
}

/// Bodies, contacts and hair that jump about at random, which nothing can compress.
fn chaos(bodies: usize, strands: usize, frames: u32) -> Recording {
    let cube = |index| Body::dynamic(format!("cube {index}")).with_collider(Geometry::cuboid([0.1; 3]));
    let mut recording = record(&scene_of((0..bodies).map(cube)), 0, 1.0);
    let start = recording.frames()[0].bodies.clone();
    recording = Recording::new(recording.scene);
    recording.strands.extend((strands > 0).then(|| Strands::new("hair", vec![8; strands], 0.001)));
    let mut random = noise(1);
    for index in 0..frames {
        let frame = recording.push(Frame::at(f64::from(index) / 60.0));
        frame.bodies.clone_from(&start);
        for body in &mut frame.bodies {
            body.state.pose.position = random();
            body.state.linear_velocity = random();
            frame.contacts.push(ContactMark::new(random(), [0.0, 0.0, 1.0]));
        }
        frame.strand_points = (0..8 * strands).map(|_| random().to_array().map(|c| c as f32)).collect();
        frame.joint_error = if index == 1 { 0.5 } else { 0.0 };
    }
    recording
}

#[test]
fn names_and_captions_stay_text() {
    const NAME: &str = "</script><b>x<!--";
    let mut scene = falling_ball();
    scene.bodies[1].name = NAME.into();
    let recording = record(&scene, 2, 0.1);
    let html = Page::new("</title><b>&amp;")
        .with_run(Run::new(&recording).with_label(NAME).with_caption(NAME))
        .with_report(Report::new(NAME).with_section(NAME, [NAME, "<b>"]))
        .html()
        .unwrap()
        .content;
    assert!(!html.contains("<b>") && !html.contains("<!--"));
    assert!(html.contains("<title>&lt;/title&gt;&lt;b&gt;&amp;amp;</title>"));
    assert_eq!(html.matches("&lt;/script&gt;&lt;b&gt;x&lt;!--").count(), 3);
    let run = &runs(&html)[0];
    let description: Value = serde_json::from_slice(&inflated(&run["set"]["description"])).unwrap();
    assert_eq!([&run["label"], &run["caption"], &description["bodies"][1]["name"]], [NAME; 3]);
}

#[test]
fn a_page_names_no_address_and_forbids_requests() {
    let page = Page::new("").with_run(Run::new(&record(&falling_ball(), 2, 0.1))).html().unwrap();
    assert!(!page.content.contains("://") && !page.content.contains("connect-src"));
    assert!(page.content.contains("default-src 'none'"));
    assert_eq!(page.notes, [""; 0]);
}

#[test]
fn every_module_is_in_the_page() {
    let html = Page::new("").with_run(Run::new(&record(&Scene::default(), 0, 0.1))).html().unwrap().content;
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/web")).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        assert!(!name.ends_with(".js") || html.contains(&format!("\"taut/{name}\":")), "{name} is missing");
    }
}

#[test]
fn a_large_recording_is_thinned_to_fit_least_missed_first() {
    let recording = chaos(50, 0, 201);
    let thinned = |limit| {
        let page = Page::new("").with_run(Run::new(&recording)).with_max_bytes(limit).html().unwrap();
        assert!(page.content.len() <= limit, "{} bytes for {limit}", page.content.len());
        let run = runs(&page.content)[0].take();
        assert_eq!(run["note"], page.notes[0]);
        (page.notes.concat(), run["track"].clone())
    };
    let shell = Page::new("").with_run(Run::new(&record(&Scene::default(), 0, 0.1))).html().unwrap().content.len();
    let (note, _) = thinned(shell + 250_000);
    assert!(note.contains("contacts") && !note.contains("velocities") && !note.contains("frames"), "{note}");
    let (note, _) = thinned(shell + 160_000);
    assert!(note.contains("velocities") && !note.contains("frames"), "{note}");
    let (note, track) = thinned(shell + 40_000);
    assert!(note.contains("of its 201 frames"), "{note}");
    assert_eq!(track["times"].as_array().unwrap().last().unwrap(), 200.0 / 60.0);
    assert_eq!(track["jointError"][1], 0.5, "the peak in a dropped frame is kept");
}

#[test]
fn hair_is_thinned_by_strands() {
    let page = Page::new("").with_run(Run::new(&chaos(0, 200, 41))).with_max_bytes(200_000).html().unwrap();
    assert!(page.content.len() <= 200_000 && page.notes[0].contains("of its 200 strands"), "{:?}", page.notes);
}

#[test]
fn a_limit_that_cannot_be_met_is_owned_up_to() {
    let page = Page::new("").with_run(Run::new(&chaos(3, 3, 5))).with_max_bytes(1).html().unwrap();
    assert!(page.notes[1].contains("cannot be thinned further"), "{:?}", page.notes);
}

#[test]
fn two_runs_share_one_view() {
    let mut elsewhere = falling_ball();
    elsewhere.bodies[1].pose.position.x = 40.0;
    let left = record(&falling_ball(), 2, 0.1);
    let right = record(&elsewhere, 3, 0.1);
    let runs = runs(
        &Page::new("").with_run(Run::new(&left)).with_run(Run::new(&right).with_highlight([1])).html().unwrap().content,
    );
    let [a, b] =
        [0, 1].map(|run| serde_json::from_slice::<Value>(&inflated(&runs[run]["set"]["description"])).unwrap());
    assert_eq!((&a["origin"], &a["outline"]), (&b["origin"], &b["outline"]));
    assert_eq!(runs[1]["highlighted"][0], 1);
}

#[test]
fn nonsense_is_refused_with_its_value() {
    let mut recording = record(&falling_ball(), 1, 0.1);
    let refusal = |page: Page| page.html().unwrap_err().to_string();
    assert!(refusal(Page::new("")).contains("0 runs"));
    assert!(refusal(Page::new("").with_run(Run::new(&recording).with_highlight([7]))).contains("body 7"));
    recording.push(Frame::at(0.05));
    assert!(refusal(Page::new("").with_run(Run::new(&recording))).contains("0.05 s"));
}
