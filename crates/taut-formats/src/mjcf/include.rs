//! Joins a file and those that it includes into one tree.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::Result;
use crate::xml::{Document, Field, Node, read_source};

/// The largest models in use have a few dozen.
const MAX_FILES: usize = 1000;

/// Of elements and includes together. The reader recurses over bodies, so this bounds its stack.
const MAX_DEPTH: usize = 200;

/// An element whose `<include>`s have been replaced by what they name.
pub(super) struct Element<'d> {
    pub node: Node<'d>,
    pub children: Vec<Element<'d>>,
}

impl<'d> Element<'d> {
    pub fn all<'e>(&'e self, tag: &'e str) -> impl Iterator<Item = &'e Self> {
        self.children.iter().filter(move |child| child.node.tag() == tag)
    }

    /// The children of every section with this tag.
    pub fn entries<'e>(&'e self, section: &'e str) -> impl Iterator<Item = &'e Self> {
        self.all(section).flat_map(|section| &section.children)
    }
}

struct Source {
    path: PathBuf,
    text: String,
    /// The index of the first file that it includes. The others follow, in the order of its text.
    first_included: usize,
}

/// The text of a model's files, its own first.
pub(super) struct Sources(Vec<Source>);

/// A path from a folder. Backslashes count as separators, so files from Windows work anywhere.
pub(super) fn resolve(folder: &Path, name: &str) -> PathBuf {
    folder.join(name.replace('\\', "/"))
}

pub(super) fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(Path::new(""))
}

/// The first of a file's possible places where it is.
pub(super) fn existing(name: Field, places: [PathBuf; 2]) -> Result<PathBuf> {
    let missing = format!("there is no file at {}", places[0].display());
    let found = places.into_iter().find(|path| path.is_file());
    found.ok_or_else(|| name.error(missing).cure("give a path from the model's folder"))
}

impl Sources {
    pub fn read(path: &Path) -> Result<Self> {
        let mut paths = vec![path.to_owned()];
        let mut seen = HashSet::from([path.canonicalize().unwrap_or_default()]);
        let mut sources = Vec::new();
        while let Some(own) = paths.get(sources.len()).cloned() {
            let text = read_source(&own)?;
            let first_included = paths.len();
            let document = Document::parse(&text, &own)?;
            for include in document.root().descendants().filter(|node| node.tag() == "include") {
                if let Some(inner) = include.children().next() {
                    return Err(inner.error("an <include> holds no elements").cure("move it out"));
                }
                let name = include.require_attribute("file")?;
                let found = existing(name, [path, &own].map(|file| resolve(folder_of(file), name.text())))?;
                if !seen.insert(found.canonicalize().unwrap_or_else(|_| found.clone())) {
                    return Err(name.error("this file is part of the model already").cure("include each file once"));
                }
                if paths.len() >= MAX_FILES {
                    return Err(name.error(format!("a model may have {MAX_FILES} files")).cure("include fewer"));
                }
                paths.push(found);
            }
            drop(document);
            sources.push(Source { path: own, text, first_included });
        }
        Ok(Self(sources))
    }

    pub fn parse(&self) -> Result<Vec<Document<'_>>> {
        self.0.iter().map(|source| Document::parse(&source.text, &source.path)).collect()
    }

    pub fn join<'d>(&self, documents: &'d [Document<'d>]) -> Result<Element<'d>> {
        let node = documents[0].root();
        Ok(Element { node, children: self.children(documents, node, &mut self.0[0].first_included.clone(), 0)? })
    }

    /// `next` is the index of the next file that this node's own file includes.
    fn children<'d>(
        &self,
        documents: &'d [Document<'d>],
        parent: Node<'d>,
        next: &mut usize,
        depth: usize,
    ) -> Result<Vec<Element<'d>>> {
        if depth > MAX_DEPTH {
            return Err(parent.error(format!("elements and includes nest over {MAX_DEPTH} deep")).cure("flatten them"));
        }
        let mut children = Vec::new();
        for node in parent.children() {
            if node.tag() == "include" {
                let mut inner = self.0[*next].first_included;
                children.extend(self.children(documents, documents[*next].root(), &mut inner, depth + 1)?);
                *next += 1;
            } else {
                children.push(Element { node, children: self.children(documents, node, next, depth + 1)? });
            }
        }
        Ok(children)
    }
}
