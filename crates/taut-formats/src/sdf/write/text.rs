//! Indented XML text.

use quick_xml::escape::escape;
use taut_scene::{Pose, Quat};

pub(super) struct Xml {
    text: String,
    open: Vec<&'static str>,
}

/// Numbers in the fewest digits that read back exactly.
pub(super) fn numbers<const N: usize>(values: [f64; N]) -> String {
    values.map(|value| format!("{:?}", value + 0.0).trim_end_matches(".0").to_owned()).join(" ")
}

impl Xml {
    pub fn new() -> Self {
        Self { text: "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n".to_owned(), open: Vec::new() }
    }

    pub fn finish(self) -> String {
        self.text
    }

    fn line(&mut self, line: &str) -> &mut Self {
        self.text.extend(std::iter::repeat_n("  ", self.open.len()).chain([line, "\n"]));
        self
    }

    pub fn open(&mut self, tag: &'static str, attributes: &[(&str, &str)]) -> &mut Self {
        let attributes: String =
            attributes.iter().map(|(key, value)| format!(" {key}=\"{}\"", escape(*value))).collect();
        self.line(&format!("<{tag}{attributes}>")).open.push(tag);
        self
    }

    pub fn close(&mut self) -> &mut Self {
        let tag = self.open.pop().unwrap_or_default();
        self.line(&format!("</{tag}>"))
    }

    pub fn leaf(&mut self, tag: &str, text: impl AsRef<str>) -> &mut Self {
        self.line(&format!("<{tag}>{}</{tag}>", escape(text.as_ref())))
    }

    /// A number in an element that has one attribute set to `true`.
    pub fn flagged_number(&mut self, tag: &str, flag: &str, value: f64) -> &mut Self {
        self.line(&format!("<{tag} {flag}=\"true\">{}</{tag}>", numbers([value])))
    }

    pub fn number(&mut self, tag: &str, value: f64) -> &mut Self {
        self.leaf(tag, numbers([value]))
    }

    /// Writes nothing for the identity.
    pub fn pose(&mut self, pose: Pose) -> &mut Self {
        let position = numbers(pose.position.to_array());
        let Quat { w, x, y, z } = pose.rotation;
        if pose == Pose::IDENTITY {
            self
        } else if pose.rotation == Quat::IDENTITY {
            self.leaf("pose", position + " 0 0 0")
        } else {
            self.line(&format!("<pose rotation_format=\"quat_xyzw\">{position} {}</pose>", numbers([x, y, z, w])))
        }
    }
}
