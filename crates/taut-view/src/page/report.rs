//! Text that explains a page's runs. It is plain markup, so it shows with no WebGL and no JavaScript.

use super::shell::escaped;

/// Text to show under the runs of a [`Page`](super::Page).
#[derive(Clone, Debug)]
pub struct Report {
    summary: String,
    sections: Vec<(String, Vec<String>)>,
}

impl Report {
    /// A report that has only its first line.
    pub fn new(summary: impl Into<String>) -> Self {
        Self { summary: summary.into(), sections: Vec::new() }
    }

    /// Adds a list of plain text under a heading.
    pub fn with_section(mut self, heading: impl Into<String>, items: impl IntoIterator<Item: Into<String>>) -> Self {
        self.sections.push((heading.into(), items.into_iter().map(Into::into).collect()));
        self
    }

    pub(super) fn html(&self) -> String {
        let mut html = format!("<article id=\"report\" tabindex=\"0\">\n<p>{}</p>\n<div>\n", wrapped(&self.summary));
        for (heading, items) in &self.sections {
            html += &format!("<section><h2>{}</h2><ul>", escaped(heading));
            html.extend(items.iter().map(|item| format!("<li>{}</li>", wrapped(item))));
            html += "</ul></section>\n";
        }
        html + "</div>\n</article>\n"
    }
}

/// Markup whose lines break between words. A browser would also break after the hyphens of `--flag` and `-1`.
fn wrapped(text: &str) -> String {
    let markup =
        |word: &str| if word.contains('-') { format!("<span>{}</span>", escaped(word)) } else { escaped(word) };
    text.split(' ').map(markup).collect::<Vec<_>>().join(" ")
}
