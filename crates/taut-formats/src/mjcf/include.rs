//! Finds a model's files, and joins a file and those that it includes into one tree.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use crate::Result;
use crate::xml::{Document, Draft, Field, Node, read_source};

/// The largest models in use have a few dozen.
const MAX_FILES: usize = 1000;

/// Of elements, includes and attachments together. The reader recurses over bodies, so this bounds its stack.
const MAX_DEPTH: usize = 200;

/// An element of a model in which nothing is left to include, attach or replicate.
pub(super) struct Element<'d> {
    pub node: Node<'d>,
    pub children: Vec<Element<'d>>,
}

impl<'d> Element<'d> {
    pub fn new(node: Node<'d>) -> Self {
        Self { node, children: node.children().map(Self::new).collect() }
    }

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
    /// The index of the model's own file: this one, or the outermost that includes it.
    model: usize,
    /// The index of each file that it names in an `<include>` or a `<model>`, by that element's place.
    named: HashMap<usize, usize>,
}

/// The text of a model's files, its own first, and of those of the models that it may attach.
pub(super) struct Sources(Vec<Source>);

/// Those files, parsed.
pub(super) struct Files<'d> {
    sources: &'d Sources,
    documents: Vec<Document<'d>>,
}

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

pub(super) fn check_depth(node: Node, depth: usize) -> Result<()> {
    if depth <= MAX_DEPTH {
        return Ok(());
    }
    Err(node.error(format!("elements, includes and attachments nest over {MAX_DEPTH} deep")).cure("flatten them"))
}

impl Sources {
    pub fn read(path: &Path) -> Result<Self> {
        let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
        // Each file that has been named, and its model.
        let mut queue = vec![(path.to_owned(), 0)];
        let mut models = HashMap::from([(real(path), 0)]);
        let mut included = HashSet::from([(real(path), 0)]);
        let mut sources = Vec::new();
        while let Some((own, model)) = queue.get(sources.len()).cloned() {
            let text = read_source(&own)?;
            let mut named = HashMap::new();
            let document = Document::parse(&text, &own)?;
            for node in document.root().descendants().filter(|node| matches!(node.tag(), "include" | "model")) {
                if let Some(inner) = node.children().next() {
                    return Err(inner.error(format!("an <{}> holds no elements", node.tag())).cure("move it out"));
                }
                let name = node.require_attribute("file")?;
                let found = existing(name, [&queue[model].0, &own].map(|file| resolve(folder_of(file), name.text())))?;
                let next = queue.len();
                let index = if node.tag() == "model" { *models.entry(real(&found)).or_insert(next) } else { next };
                named.insert(node.place(), index);
                if index < next {
                    continue;
                }
                let owner = if node.tag() == "model" { next } else { model };
                if !included.insert((real(&found), owner)) {
                    return Err(name.error("this file is part of the model already").cure("include each file once"));
                }
                if next >= MAX_FILES {
                    return Err(name.error(format!("a model may have {MAX_FILES} files")).cure("include fewer"));
                }
                queue.push((found, owner));
            }
            drop(document);
            sources.push(Source { path: own, text, model, named });
        }
        Ok(Self(sources))
    }

    pub fn parse(&self) -> Result<Files<'_>> {
        let documents = self.0.iter().map(|source| Document::parse(&source.text, &source.path));
        Ok(Files { sources: self, documents: documents.collect::<Result<_>>()? })
    }
}

impl<'d> Files<'d> {
    pub fn root(&'d self, file: usize) -> Node<'d> {
        self.documents[file].root()
    }

    /// The index of the file that an `<include>` or a `<model>` names, within the model of this index.
    pub fn named_by(&self, node: Node, model: usize) -> usize {
        let own = self.sources.0.iter().find(|source| source.model == model && source.path == node.file());
        own.map_or(0, |source| source.named[&node.place()])
    }

    /// The model in a file, with its `<include>`s replaced by what they name. Its root lies `depth` elements deep.
    pub fn join(&'d self, model: usize, part: usize, depth: usize) -> Result<Draft<'d>> {
        let root = self.root(model);
        Ok(Draft { children: self.children(model, root, part, depth)?, ..Draft::of(root, part) })
    }

    fn children(&'d self, file: usize, parent: Node<'d>, part: usize, depth: usize) -> Result<Vec<Draft<'d>>> {
        check_depth(parent, depth)?;
        let mut children = Vec::new();
        for node in parent.children() {
            if node.tag() == "include" {
                let inner = self.sources.0[file].named[&node.place()];
                children.extend(self.children(inner, self.root(inner), part, depth + 1)?);
            } else {
                children.push(Draft { children: self.children(file, node, part, depth + 1)?, ..Draft::of(node, part) });
            }
        }
        Ok(children)
    }
}
