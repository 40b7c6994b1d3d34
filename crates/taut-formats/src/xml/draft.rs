//! Documents that are put together from the elements of others, and still know where each came from.

use std::borrow::Cow;
use std::cell::OnceCell;

use super::{Document, Element, Node};

/// A copy of an element, which can be edited. It holds no text.
#[derive(Clone)]
pub(crate) struct Draft<'d> {
    /// Where errors point.
    pub source: Node<'d>,
    /// A number of the caller's own, which [`Node::part`] gives back.
    pub part: usize,
    pub tag: &'d str,
    pub attributes: Vec<(&'d str, Cow<'d, str>)>,
    pub children: Vec<Draft<'d>>,
}

impl<'d> Draft<'d> {
    /// An element with no attributes or children, which stands for `source`.
    pub fn bare(tag: &'d str, source: Node<'d>, part: usize) -> Self {
        Self { source, part, tag, attributes: Vec::new(), children: Vec::new() }
    }

    /// A copy without the children.
    pub fn of(source: Node<'d>, part: usize) -> Self {
        let attributes = source.attributes().map(|field| (field.key(), field.text().into())).collect();
        Self { attributes, ..Self::bare(source.tag(), source, part) }
    }

    /// An attribute, unless it is absent or empty.
    pub fn get(&self, key: &str) -> Option<&str> {
        self.attributes.iter().find(|(own, text)| *own == key && !text.is_empty()).map(|(_, text)| &**text)
    }

    pub fn set(&mut self, key: &'d str, text: impl Into<Cow<'d, str>>) {
        self.attributes.retain(|(own, _)| *own != key);
        self.attributes.push((key, text.into()));
    }

    /// Calls `look` on it and on all within it, in the order of the text.
    pub fn visit<'s>(&'s self, look: &mut impl FnMut(&'s Self)) {
        look(self);
        self.children.iter().for_each(|child| child.visit(look));
    }

    /// The levels of elements that it makes, its own included.
    pub fn height(&self) -> usize {
        1 + self.children.iter().map(Self::height).max().unwrap_or(0)
    }
}

impl<'d> Document<'d> {
    pub fn assemble(root: Draft<'d>) -> Self {
        let mut document = Self {
            source: "",
            path: root.source.file(),
            elements: Vec::new(),
            attributes: Vec::new(),
            origins: Vec::new(),
            lines: OnceCell::new(),
        };
        document.add_draft(root, 0);
        document
    }

    fn add_draft(&mut self, draft: Draft<'d>, parent: usize) {
        let index = self.elements.len();
        let first = self.attributes.len();
        self.attributes.extend(draft.attributes);
        let attributes = first..self.attributes.len();
        self.elements.push(Element { name: draft.tag, text: "".into(), attributes, offset: 0, parent, end: 0 });
        self.origins.push((draft.source, draft.part));
        draft.children.into_iter().for_each(|child| self.add_draft(child, index));
        self.close(index);
    }
}
