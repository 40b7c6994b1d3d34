use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use taut_scene::{Scene, SimError, Simulator};
use taut_view::{Choice, Sandbox, Source};

use crate::page::inflated;
use crate::toy::{Toy, falling_ball};

/// Stands in for a file: the next thing to be read, if it has changed.
#[derive(Clone)]
struct Shelf(Arc<Mutex<Option<Result<Scene, SimError>>>>);

impl Source for Shelf {
    fn open(&mut self, choice: Option<&str>) -> Result<Option<Scene>, SimError> {
        match choice {
            Some("ball") => Ok(Some(falling_ball())),
            Some(_) => Err(SimError::new("no such example")),
            None => self.0.lock().unwrap().take().transpose(),
        }
    }

    fn start(&self, scene: &Scene) -> Result<Box<dyn Simulator>, SimError> {
        Ok(Box::new(Toy::new(scene)))
    }

    fn choices(&self) -> Vec<Choice> {
        vec![Choice::new("ball", "A ball falls.")]
    }

    fn has_changed(&mut self) -> bool {
        self.0.lock().unwrap().is_some()
    }
}

struct Client {
    address: SocketAddr,
    shelf: Shelf,
}

impl Client {
    fn start(scene: Option<Scene>) -> Self {
        let sandbox = Sandbox::bind(0).unwrap();
        let shelf = Shelf(Arc::new(Mutex::new(scene.map(Ok))));
        let address = sandbox.address();
        let mut source = shelf.clone();
        std::thread::spawn(move || sandbox.serve(&mut source, || {}));
        Self { address, shelf }
    }

    /// Sends raw text, with `HOST` standing for the server's address, and returns the status and the body.
    fn exchange(&self, request: &str) -> (u16, String) {
        let mut stream = BufReader::new(TcpStream::connect(self.address).unwrap());
        let request =
            request.replace("HOST", &self.address.to_string()).replace("PORT", &self.address.port().to_string());
        stream.get_mut().write_all(request.as_bytes()).unwrap();
        let head: Vec<String> =
            stream.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
        let length = head.iter().find_map(|line| line.strip_prefix("Content-Length: ")).unwrap().parse().unwrap();
        let mut body = String::new();
        stream.take(length).read_to_string(&mut body).unwrap();
        (head[0][9..12].parse().unwrap(), body)
    }

    fn post(&self, headers: &str, body: &str) -> (u16, String) {
        self.exchange(&format!(
            "POST /poll HTTP/1.1\r\nHost: HOST\r\n{headers}Content-Length: {}\r\n\r\n{body}",
            body.len()
        ))
    }

    /// Polls as a page that has just opened, so that time stands still but for `step`.
    fn poll(&self, commands: Value) -> Value {
        let (status, body) =
            self.post(JSON, &json!({ "revision": 0, "contacts": true, "commands": commands }).to_string());
        assert_eq!(status, 200, "{body}");
        serde_json::from_str(&body).unwrap()
    }

    fn poll_until(&self, done: impl Fn(&Value) -> bool) -> Value {
        let deadline = Instant::now() + Duration::from_secs(20);
        loop {
            let report = self.poll(json!([]));
            if done(&report) {
                return report;
            }
            assert!(Instant::now() < deadline, "{report}");
            std::thread::sleep(Duration::from_millis(50));
        }
    }
}

const JSON: &str = "Content-Type: application/json\r\n";

fn body_count(report: &Value) -> usize {
    let description: Value = serde_json::from_slice(&inflated(&report["set"]["description"])).unwrap();
    description["bodies"].as_array().unwrap().len()
}

#[test]
fn it_listens_on_loopback_and_serves_only_its_own_host() {
    let client = Client::start(Some(falling_ball()));
    assert!(client.address.ip().is_loopback());
    let get = |headers: &str| client.exchange(&format!("GET / HTTP/1.1\r\n{headers}\r\n")).0;
    assert_eq!([get("Host: HOST\r\n"), get("host: LocalHost:PORT\r\n")], [200; 2]);
    for headers in [
        "",
        "Host: other.example:PORT\r\n",
        "Host: localhost\r\n",
        "Host: localhost.example:PORT\r\n",
        "Host: HOST\r\nHost: x\r\n",
    ] {
        assert_eq!(get(headers), 403, "{headers}");
    }
}

#[test]
fn other_origins_cannot_command_it() {
    let client = Client::start(Some(falling_ball()));
    let step = json!({ "revision": 0, "contacts": false, "commands": [{ "do": "step" }] }).to_string();
    for origin in ["http://other.example", "null", "http://localhost:1", "https://HOST", "http://HOST.example"] {
        assert_eq!(client.post(&format!("{JSON}Origin: {origin}\r\n"), &step).0, 403, "{origin}");
    }
    assert_eq!(client.post("Content-Type: text/plain\r\n", &step).0, 415);
    assert_eq!(client.poll(json!([]))["scene"]["track"]["times"][0], 0.0);
    assert_eq!(client.post(&format!("{JSON}Origin: http://HOST\r\n"), &step).0, 200);
}

#[test]
fn bad_requests_are_refused_and_it_goes_on() {
    let client = Client::start(Some(falling_ball()));
    assert_eq!(client.exchange("\x01 nonsense\r\n\r\n").0, 400);
    assert_eq!(client.exchange("GET /../Cargo.toml HTTP/1.1\r\nHost: HOST\r\n\r\n").0, 404);
    assert_eq!(client.exchange("POST /poll HTTP/1.1\r\nHost: HOST\r\nContent-Length: 99999999999\r\n\r\n").0, 413);
    assert_eq!(client.post(JSON, "{").0, 400);
    let stray = json!({ "do": "drag", "body": 99, "point": [0, 0, 0], "target": [0, 0, 0] });
    let report = client.poll(json!([stray, { "do": "step" }, { "do": "settings", "solver": "magic" }]));
    assert!(report["problem"].as_str().unwrap().contains("magic"));
}

#[test]
fn the_cookies_of_other_local_servers_pass_but_headers_have_limits() {
    let client = Client::start(Some(falling_ball()));
    let start = "GET / HTTP/1.1\r\nHost: HOST\r\n";
    assert_eq!(client.exchange(&format!("{start}Cookie: town=Zürich; {}\r\n\r\n", "a=b; ".repeat(10_000))).0, 200);
    assert_eq!(client.exchange(&format!("{start}{}\r\n", "A: b\r\n".repeat(64))).0, 400);
    // One byte past the limit, so that the server has read it all when it hangs up.
    let unfinished = "GET / HTTP/1.1\r\nCookie: ";
    assert_eq!(client.exchange(&format!("{unfinished}{}", "a".repeat(256 * 1024 + 1 - unfinished.len()))).0, 413);
}

#[test]
fn reset_takes_back_time_and_thrown_balls_but_keeps_settings() {
    let client = Client::start(Some(falling_ball()));
    let throw = json!({ "do": "throw", "from": [5, 0, 1], "at": [0, 0, 1] });
    let report = client.poll(json!([throw, { "do": "step" }, { "do": "settings", "substeps": 7, "solver": "direct" }]));
    assert_eq!((body_count(&report), &report["scene"]["track"]["times"][0]), (3, &json!(1.0 / 60.0)));
    let report = client.poll(json!([{ "do": "reset" }]));
    assert_eq!((body_count(&report), &report["scene"]["track"]["times"][0]), (2, &json!(0.0)));
    assert_eq!(report["scene"]["settings"], json!({ "substeps": 7, "iterations": null, "solver": "direct" }));
}

#[test]
fn a_changed_scene_is_reloaded_and_a_broken_one_leaves_the_last() {
    let client = Client::start(Some(falling_ball()));
    client.poll(json!([{ "do": "settings", "iterations": 3 }]));
    *client.shelf.0.lock().unwrap() = Some(Err(SimError::new("line 3 is wrong")));
    assert_eq!(body_count(&client.poll_until(|report| report["problem"] == "line 3 is wrong")), 2);
    *client.shelf.0.lock().unwrap() = Some(Ok(Scene::default()));
    let report = client.poll_until(|report| report["problem"].is_null());
    assert_eq!((body_count(&report), &report["scene"]["settings"]["iterations"]), (0, &json!(3)));
}

#[test]
fn only_a_good_version_clears_the_fault_of_a_file() {
    let client = Client::start(Some(falling_ball()));
    assert!(client.poll(json!([]))["problem"].is_null());
    *client.shelf.0.lock().unwrap() = Some(Err(SimError::new("line 3 is wrong")));
    client.poll_until(|report| report["problem"] == "line 3 is wrong");
    for command in [json!({ "do": "reset" }), json!({ "do": "settings", "substeps": 2 }), json!({ "do": "restore" })] {
        assert_eq!(client.poll(json!([command]))["problem"], "line 3 is wrong");
    }
    assert!(client.poll(json!([{ "do": "open", "name": "ball" }]))["problem"].is_null());
    assert_eq!(client.poll(json!([{ "do": "open", "name": null }]))["problem"], "line 3 is wrong");
}

#[test]
fn with_no_scene_it_offers_the_choices() {
    let client = Client::start(None);
    let report = client.poll(json!([{ "do": "reset" }]));
    assert_eq!((&report["scene"], &report["choices"][0]["name"]), (&Value::Null, &json!("ball")));
    assert_eq!(body_count(&client.poll(json!([{ "do": "open", "name": "ball" }]))), 2);
}

#[test]
fn a_taken_port_is_named() {
    let first = Sandbox::bind(0).unwrap();
    let port = first.address().port();
    assert!(Sandbox::bind(port).unwrap_err().to_string().contains(&port.to_string()));
}
