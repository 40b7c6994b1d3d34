//! A diagnosis as text, as JSON and as a page.

mod html;
mod json;
mod text;
