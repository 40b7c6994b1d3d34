//! Tests of pages, pictures, glTF and the sandbox's server. Those that need a browser are in `e2e/`.

mod gltf;
mod page;
mod picture;
mod recording;
mod sandbox;
mod sensor;
mod toy;
