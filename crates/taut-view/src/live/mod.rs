//! The live sandbox: the replay page, fed by a running simulator.

mod game;
mod http;
mod library;
mod monitor;
mod protocol;
mod session;

use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;

use taut_scene::{Scene, SimError, Simulator};

use crate::Error;
use crate::page::shell;
pub use monitor::Monitor;
use session::Session;

/// Meshes are coarsened past this many triangles, since they are sent again whenever a body is added.
const MAX_TRIANGLES: usize = 400_000;

/// A scene that the page offers by name.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Choice {
    /// What [`Source::open`] is given.
    pub name: String,
    /// One line about it.
    pub description: String,
}

impl Choice {
    /// A choice from its parts.
    pub fn new(name: impl Into<String>, description: impl Into<String>) -> Self {
        Self { name: name.into(), description: description.into() }
    }
}

/// Where a [`Sandbox`] gets its scenes and its engine.
pub trait Source {
    /// Reads one of the [`choices`](Self::choices) or, for `None`, the source's own scene if it has one.
    ///
    /// The name comes from the page, so look it up among the choices and never use it as a path. The own scene
    /// is read again when it has changed, when the user comes back to it, and on a reset while it has a fault.
    fn open(&mut self, choice: Option<&str>) -> Result<Option<Scene>, SimError>;

    /// Starts an engine on a scene, with the scene's settings.
    fn start(&self, scene: &Scene) -> Result<Box<dyn Simulator>, SimError>;

    /// The scenes to offer.
    fn choices(&self) -> Vec<Choice> {
        Vec::new()
    }

    /// Whether the source's own scene has changed since it was last opened. It is asked a few times a second.
    fn has_changed(&mut self) -> bool {
        false
    }
}

/// A server for the live page. It listens on loopback only, and refuses other hosts and origins.
#[derive(Debug)]
pub struct Sandbox {
    listener: TcpListener,
    address: SocketAddr,
}

impl Sandbox {
    /// Opens a port on 127.0.0.1; any free one for 0.
    pub fn bind(port: u16) -> Result<Self, Error> {
        let failed = |cause| Error::Listen { port, cause };
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(failed)?;
        Ok(Self { address: listener.local_addr().map_err(failed)?, listener })
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Opens the source's own scene, calls `ready`, and serves until the process ends.
    ///
    /// The simulator runs on this thread, and only while a page is open. Once the first scene has opened, the
    /// source's and the simulator's errors are shown on the page.
    pub fn serve(self, source: &mut dyn Source, ready: impl FnOnce()) -> Result<(), Error> {
        let mut session = Session::new(source).map_err(|error| Error::Invalid(error.to_string()))?;
        let (_server, calls) = self.start();
        ready();
        session.serve(|| calls.recv().ok())
    }

    /// Starts to accept connections. The page's polls come out of the receiver.
    fn start(self) -> (Server, mpsc::Receiver<http::Call>) {
        let (calls, incoming) = mpsc::channel();
        let page = shell::html("taut", "", None::<&[()]>);
        let site = Arc::new(http::Site { port: self.address.port(), page, calls, closed: AtomicBool::new(false) });
        let listener = self.listener;
        let served = Arc::clone(&site);
        thread::spawn(move || http::accept(&listener, &served));
        (Server { site, address: self.address }, incoming)
    }
}

/// Accepts connections until it is dropped.
struct Server {
    site: Arc<http::Site>,
    address: SocketAddr,
}

impl Drop for Server {
    fn drop(&mut self) {
        // One last connection wakes the listener, which then frees the port.
        self.site.closed.store(true, Ordering::Relaxed);
        drop(TcpStream::connect(self.address));
    }
}
