//! What is left of xacro in files that were not fully expanded.

use crate::Result;
use crate::robot::{Context, lists};
use crate::xml::{Document, Node};

pub(crate) const EXPAND_XACRO: &str =
    "expand it first: `pip install xacro`, then `xacro robot.urdf.xacro > robot.urdf`";

/// Elements in which unexpanded text cannot change the physics that is read.
const UNREAD: &str = "gazebo transmission ros2_control visual material";

const OPTENV: &str = "$(optenv ";

/// Gives each `$(optenv NAME default)` its default, and refuses any other xacro.
pub(super) fn substitute(document: &mut Document, context: &mut Context) -> Result<()> {
    let is_read = |node: Node| !node.ancestors().any(|outer| lists(UNREAD, outer.tag()));
    if let Some(node) = document.root().descendants().find(|&node| node.tag().starts_with("xacro:") && is_read(node)) {
        return Err(node.error("this is xacro, not URDF").cure(EXPAND_XACRO));
    }
    document.edit_attributes(|field| {
        if !field.text().contains('$') {
            return Ok(None);
        }
        let text = with_defaults(field.text());
        if (text.contains("$(") || text.contains("${")) && is_read(field.node()) {
            return Err(field.error("this is unexpanded xacro").cure(EXPAND_XACRO));
        }
        if text != field.text() {
            context.warn(field.error(format!("this is unexpanded xacro, so its default is used: {text:.80}")));
        }
        Ok(Some(text))
    })
}

fn with_defaults(mut text: &str) -> String {
    let mut expanded = String::new();
    while let Some((before, call)) = text.split_once(OPTENV)
        && let Some((arguments, after)) = call.split_once(')')
    {
        expanded.extend([before, arguments.trim().split_once(char::is_whitespace).map_or("", |(_, default)| default)]);
        text = after;
    }
    expanded + text
}
