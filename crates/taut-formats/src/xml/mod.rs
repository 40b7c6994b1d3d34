//! A read-only XML tree whose elements know their line.
//!
//! It is as lenient as the parser of ROS and Gazebo, since real files depend on that: undeclared namespace prefixes,
//! `--` inside comments, a bare `&` and blank lines before the declaration are all accepted.

mod draft;
mod node;

use std::borrow::Cow;
use std::cell::OnceCell;
use std::ops::Range;
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};
use quick_xml::Reader;
use quick_xml::encoding::detect_encoding;
use quick_xml::events::attributes::Attributes;
use quick_xml::events::{BytesStart, Event};

use crate::input::decode_as;
use crate::{Diagnostic, LineIndex, Result, read_bytes};

pub(crate) use draft::Draft;
pub(crate) use node::{Field, Node, OrDefault};

/// Real robots and meshes nest some 20 deep. Readers recurse over elements, so this also bounds their stack.
const MAX_DEPTH: usize = 200;

/// No element of the formats read here has more than a dozen attributes.
const MAX_ATTRIBUTES: usize = 200;

/// Reads an XML file's text. Some exporters end it with the zero that ends a C string.
pub(crate) fn read_source(path: &Path) -> Result<String> {
    let mut bytes = read_bytes(path)?;
    if bytes.iter().position(|&byte| byte == 0).is_some_and(|first| first + 1 == bytes.len()) {
        bytes.pop();
    }
    decode_as(encoding_of(&bytes), &bytes).map_err(|error| error.in_file(path))
}

/// The encoding that the parser finds in a file's first bytes, or else in its declaration.
fn encoding_of(bytes: &[u8]) -> &'static Encoding {
    let declared = match Reader::from_reader(bytes.trim_ascii_start()).read_event() {
        // A declaration that reads as ASCII is not in UTF-16, whatever it says.
        Ok(Event::Decl(declaration)) => declaration.encoder().map(Encoding::output_encoding),
        _ => None,
    };
    declared.or_else(|| Some(detect_encoding(bytes)?.encoding())).unwrap_or(UTF_8)
}

struct Element<'t> {
    name: &'t str,
    text: Cow<'t, str>,
    attributes: Range<usize>,
    offset: usize,
    parent: usize,
    /// The index just past its last descendant.
    end: usize,
}

/// A parsed file. Elements are stored in document order, the root first.
pub(crate) struct Document<'t> {
    source: &'t str,
    path: &'t Path,
    elements: Vec<Element<'t>>,
    attributes: Vec<(&'t str, Cow<'t, str>)>,
    /// If it was put together from [`Draft`]s, each element's source and part.
    origins: Vec<(Node<'t>, usize)>,
    lines: OnceCell<LineIndex>,
}

impl<'t> Document<'t> {
    pub fn parse(source: &'t str, path: &'t Path) -> Result<Self> {
        let mut document = Self {
            source,
            path,
            elements: Vec::new(),
            attributes: Vec::new(),
            origins: Vec::new(),
            lines: OnceCell::new(),
        };
        let mut reader = Reader::from_str(source);
        reader.config_mut().allow_dangling_amp = true;
        reader.config_mut().expand_empty_elements = true;
        let mut open = Vec::new();
        loop {
            let offset = reader.buffer_position() as usize;
            let event = reader.read_event();
            match event.map_err(|error| document.malformed(reader.error_position() as usize, error))? {
                Event::Start(tag) => document.open(&tag, offset, &mut open)?,
                Event::End(_) => open.pop().into_iter().for_each(|index| document.close(index)),
                Event::Text(text) => document.add_text(&open, text.into_inner()),
                Event::CData(text) => document.add_text(&open, text.into_inner()),
                Event::GeneralRef(name) => {
                    let reference = format!("&{};", &*name);
                    document.add_text(&open, unescape(&reference).into_owned().into());
                }
                Event::DocType(text) if text.contains("<!ENTITY") => {
                    let error = document.error_at(offset, "entity definitions are not expanded");
                    return Err(error.cure("write their text in place, as `xmllint --noent --dropdtd` does"));
                }
                Event::Eof => return document.finish(&open),
                _ => {}
            }
        }
    }

    pub fn root(&self) -> Node<'_> {
        Node::new(self, 0)
    }

    /// Replaces each attribute value for which `edit` returns a new one.
    pub fn edit_attributes(&mut self, mut edit: impl FnMut(Field) -> Result<Option<String>>) -> Result<()> {
        for index in 0..self.elements.len() {
            for slot in self.elements[index].attributes.clone() {
                let (name, value) = &self.attributes[slot];
                if let Some(value) = edit(Field::attribute(Node::new(self, index), name, value))? {
                    self.attributes[slot].1 = value.into();
                }
            }
        }
        Ok(())
    }

    fn open(&mut self, tag: &BytesStart, offset: usize, open: &mut Vec<usize>) -> Result<()> {
        if open.len() >= MAX_DEPTH {
            let error = self.error_at(offset, format!("elements nest more than {MAX_DEPTH} deep"));
            return Err(error.cure("flatten the file"));
        }
        if open.is_empty() && !self.elements.is_empty() {
            return Err(self.malformed(offset, "there is a second root element"));
        }
        // Slicing the source, rather than the event, keeps the borrow alive.
        let content = self.source.get(offset + 1..offset + 1 + tag.len()).filter(|content| *content == &**tag);
        let content = content.ok_or_else(|| self.malformed(offset, "there is stray text before an element"))?;
        let name = &content[..tag.name().0.len()];
        let first = self.attributes.len();
        for attribute in Attributes::new(content, name.len()) {
            let attribute = attribute.map_err(|error| self.malformed(offset, error))?;
            if self.attributes.len() - first >= MAX_ATTRIBUTES {
                return Err(self.malformed(offset, format!("an element has more than {MAX_ATTRIBUTES} attributes")));
            }
            let value = match attribute.value {
                Cow::Borrowed(raw) => unescape(raw),
                owned => owned,
            };
            self.attributes.push((attribute.key.0, value));
        }
        let attributes = first..self.attributes.len();
        let parent = open.last().copied().unwrap_or(0);
        open.push(self.elements.len());
        self.elements.push(Element { name, text: "".into(), attributes, offset, parent, end: 0 });
        Ok(())
    }

    fn close(&mut self, index: usize) {
        self.elements[index].end = self.elements.len();
    }

    /// Keeps the text before an element's first child, which for a leaf is all of it.
    fn add_text(&mut self, open: &[usize], text: Cow<'t, str>) {
        if let Some(&index) = open.last().filter(|&&index| index + 1 == self.elements.len()) {
            self.elements[index].text += text;
        }
    }

    fn finish(self, open: &[usize]) -> Result<Self> {
        if let Some(&index) = open.last() {
            let error = Node::new(&self, index).error("the file ends before this element does");
            return Err(error.cure("check whether the file was cut off"));
        }
        if self.elements.is_empty() {
            return Err(Diagnostic::new("there is no XML in the file").in_file(self.path).cure("check the path"));
        }
        Ok(self)
    }

    fn error_at(&self, offset: usize, message: impl Into<String>) -> Diagnostic {
        self.place(Diagnostic::new(message), offset)
    }

    fn place(&self, error: Diagnostic, offset: usize) -> Diagnostic {
        error.in_file(self.path).at_line(self.lines.get_or_init(|| LineIndex::new(self.source)).line_of(offset))
    }

    fn malformed(&self, offset: usize, reason: impl ToString) -> Diagnostic {
        self.error_at(offset, "this is not well-formed XML").value(reason.to_string()).cure("mend the markup here")
    }
}

/// Resolves character references. Text with a bare `&` or an unknown entity stays as it is.
fn unescape(raw: &str) -> Cow<'_, str> {
    quick_xml::escape::unescape(raw).unwrap_or(raw.into())
}
