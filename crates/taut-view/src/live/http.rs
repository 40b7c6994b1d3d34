//! The little HTTP that the sandbox needs, served to its own page alone.
//!
//! Any web site can make a browser send requests to loopback. A foreign `Origin` gives such a request away, and a
//! foreign `Host` gives away a name that was pointed at 127.0.0.1 to get round that.
//!
//! `httparse` reads the requests. The connections are kept here because the light servers would lose a guard or a user.
//! `tiny_http` 0.12 has no limit on the size or number of headers, on connections or on idling, and hangs up on a cookie
//! that is not ASCII, which any other server on localhost can leave. `oxhttp` 0.3 refuses 8 KiB of such cookies, and
//! cannot say which free port it took. `hyper` would add an async runtime to the first build.

use std::io::{self, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::Duration;

/// Far more than a poll takes, even with the cookies that other local servers leave.
const MAX_REQUEST_BYTES: usize = 256 * 1024;
const MAX_HEADERS: usize = 64;
/// A browser opens six.
const MAX_CONNECTIONS: usize = 64;
const IDLE_TIMEOUT: Duration = Duration::from_secs(30);

/// The body of a poll, and where its answer or its fault goes.
pub type Call = (Vec<u8>, Sender<Result<String, String>>);

/// What every connection needs.
pub struct Site {
    pub port: u16,
    pub page: String,
    pub calls: Sender<Call>,
    pub closed: AtomicBool,
}

struct Request {
    method: String,
    path: String,
    headers: Vec<(String, String)>,
    body: Vec<u8>,
}

struct Response {
    status: &'static str,
    kind: &'static str,
    body: String,
}

const OK: &str = "200 OK";

impl Response {
    fn refusal(status: &'static str, reason: impl Into<String>) -> Self {
        Self { status, kind: "text/plain", body: reason.into() }
    }
}

impl Request {
    fn values(&self, name: &str) -> impl Iterator<Item = &str> {
        self.headers.iter().filter(move |header| header.0.eq_ignore_ascii_case(name)).map(|header| header.1.as_str())
    }
}

/// Serves each connection on a thread of its own, until the site is closed and one more connection wakes it.
pub fn accept(listener: &TcpListener, site: &Arc<Site>) {
    for stream in listener.incoming().take_while(|_| !site.closed.load(Ordering::Relaxed)).flatten() {
        if Arc::strong_count(site) <= MAX_CONNECTIONS {
            let site = Arc::clone(site);
            // A connection that fails concerns only its own client.
            thread::spawn(move || converse(stream, &site));
        }
    }
}

fn converse(mut stream: TcpStream, site: &Site) -> io::Result<()> {
    stream.set_read_timeout(Some(IDLE_TIMEOUT))?;
    stream.set_write_timeout(Some(IDLE_TIMEOUT))?;
    stream.set_nodelay(true)?;
    let mut buffer = Vec::new();
    loop {
        let Response { status, kind, body } = match take_request(&mut buffer) {
            Ok(Some(request)) => respond(request, site),
            Err(refusal) => refusal,
            Ok(None) => {
                let mut chunk = [0; 8192];
                match stream.read(&mut chunk)? {
                    0 => return Ok(()),
                    count => buffer.extend(&chunk[..count]),
                }
                continue;
            }
        };
        let connection = if status == OK { "keep-alive" } else { "close" };
        let head = format!(
            "HTTP/1.1 {status}\r\nContent-Type: {kind}; charset=utf-8\r\nContent-Length: {}\r\n\
             Connection: {connection}\r\nCache-Control: no-store\r\nX-Content-Type-Options: nosniff\r\n\
             X-Frame-Options: DENY\r\nCross-Origin-Resource-Policy: same-origin\r\n\r\n",
            body.len()
        );
        stream.write_all((head + &body).as_bytes())?;
        if status != OK {
            return Ok(());
        }
    }
}

/// Removes one request from the front of the buffer, if all of it has come.
fn take_request(buffer: &mut Vec<u8>) -> Result<Option<Request>, Response> {
    let malformed = |reason: String| Response::refusal("400 Bad Request", reason);
    let too_large = || Response::refusal("413 Content Too Large", format!("send under {MAX_REQUEST_BYTES} bytes"));
    let mut slots = [httparse::EMPTY_HEADER; MAX_HEADERS];
    let mut head = httparse::Request::new(&mut slots);
    let httparse::Status::Complete(start) = head.parse(buffer).map_err(|error| malformed(error.to_string()))? else {
        return if buffer.len() > MAX_REQUEST_BYTES { Err(too_large()) } else { Ok(None) };
    };
    let mut request = Request {
        method: head.method.unwrap_or_default().to_owned(),
        path: head.path.unwrap_or_default().to_owned(),
        headers: head.headers.iter().map(|h| (h.name.to_owned(), String::from_utf8_lossy(h.value).into())).collect(),
        body: Vec::new(),
    };
    let length = request.values("content-length").next().unwrap_or("0");
    let length: usize = length.parse().map_err(|_| malformed(format!("Content-Length is {length:?}")))?;
    if length > MAX_REQUEST_BYTES {
        return Err(too_large());
    }
    if buffer.len() < start + length {
        return Ok(None);
    }
    request.body = buffer.drain(..start + length).skip(start).collect();
    Ok(Some(request))
}

fn respond(request: Request, site: &Site) -> Response {
    if !is_local(&request, site.port) {
        return Response::refusal("403 Forbidden", format!("open http://127.0.0.1:{}/ itself", site.port));
    }
    match (request.method.as_str(), request.path.split('?').next()) {
        ("GET", Some("/")) => Response { status: OK, kind: "text/html", body: site.page.clone() },
        ("POST", Some("/poll")) => {
            // No form can send this type, which covers browsers that leave out the origin.
            if !request.values("content-type").any(|kind| kind.starts_with("application/json")) {
                return Response::refusal("415 Unsupported Media Type", "send application/json");
            }
            let (reply, answer) = mpsc::channel();
            match site.calls.send((request.body, reply)).ok().and_then(|()| answer.recv().ok()) {
                Some(Ok(body)) => Response { status: OK, kind: "application/json", body },
                Some(Err(fault)) => Response::refusal("400 Bad Request", fault),
                None => Response::refusal("503 Service Unavailable", "the sandbox has stopped"),
            }
        }
        _ => Response::refusal("404 Not Found", "there is only the page at /"),
    }
}

fn is_local(request: &Request, port: u16) -> bool {
    let is_ours = |authority: &str| {
        let (name, given_port) = authority.rsplit_once(':').unwrap_or((authority, "80"));
        (name == "127.0.0.1" || name.eq_ignore_ascii_case("localhost")) && given_port == port.to_string()
    };
    request.values("host").next().is_some()
        && request.values("host").all(is_ours)
        && request.values("origin").all(|origin| origin.strip_prefix("http://").is_some_and(is_ours))
}
