//! Protobuf messages in and out of an MCAP file.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use ::mcap::records::MessageHeader;
use ::mcap::write::NoSeek;
use ::mcap::{MAGIC, McapError, MessageStream, WriteOptions};
use prost::Message;

use super::protobuf::Described;
use crate::{Diagnostic, OutputFile, Result};

const ENCODING: &str = "protobuf";

/// Whether a file's bytes start as those of an MCAP file do.
pub fn is_mcap(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC)
}

pub struct Writer {
    path: PathBuf,
    inner: ::mcap::Writer<NoSeek<OutputFile>>,
    sequence: u32,
}

impl Writer {
    pub fn create(path: &Path) -> Result<Self> {
        let options = WriteOptions::new().library(concat!("taut ", env!("CARGO_PKG_VERSION"))).disable_seeking(true);
        let inner = options.create(NoSeek::new(OutputFile::create(path)?)).map_err(|error| unwritable(path, &error))?;
        Ok(Self { path: path.to_owned(), inner, sequence: 0 })
    }

    /// Opens a topic for messages of one type, and returns its channel.
    pub fn topic<M: Described>(&mut self, topic: &str) -> Result<u16> {
        self.inner
            .add_schema(M::NAME, ENCODING, &M::schema().encode_to_vec())
            .and_then(|schema| self.inner.add_channel(schema, topic, ENCODING, &BTreeMap::new()))
            .map_err(|error| unwritable(&self.path, &error))
    }

    pub fn write(&mut self, channel_id: u16, nanoseconds: u64, message: &impl Message) -> Result<()> {
        let sequence = self.sequence;
        self.sequence = sequence.wrapping_add(1);
        let header = MessageHeader { channel_id, sequence, log_time: nanoseconds, publish_time: nanoseconds };
        self.inner.write_to_known_channel(&header, &message.encode_to_vec()).map_err(|e| unwritable(&self.path, &e))
    }

    pub fn commit(mut self) -> Result<()> {
        self.inner.finish().map_err(|error| unwritable(&self.path, &error))?;
        self.inner.into_inner().into_inner().commit()
    }
}

fn unwritable(path: &Path, error: &McapError) -> Diagnostic {
    let cause = std::error::Error::source(error).map_or_else(|| error.to_string(), ToString::to_string);
    Diagnostic::new(format!("cannot write the file: {cause}")).in_file(path)
}

pub fn damaged(cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::new(format!("the log is damaged: {cause}")).cure("copy or record it again")
}

/// A message as stored, with the name and the descriptors of its schema.
pub struct Stored {
    pub schema_name: String,
    pub schema: Vec<u8>,
    pub data: Vec<u8>,
}

/// Finds the first message that has one of the `wanted` schemas.
pub fn find(bytes: &[u8], wanted: &[&str]) -> Result<Stored> {
    if !is_mcap(bytes) {
        return Err(Diagnostic::new("this is not an MCAP file").cure("give a log of the boxes or triball benchmark"));
    }
    if !bytes[MAGIC.len()..].ends_with(MAGIC) {
        return Err(Diagnostic::new("the log is cut off before its end").cure("copy or record it again"));
    }
    let mut other = None;
    for message in MessageStream::new(bytes).map_err(damaged)? {
        let message = message.map_err(damaged)?;
        let Some(schema) = &message.channel.schema else { continue };
        if schema.encoding == ENCODING && wanted.contains(&schema.name.as_str()) {
            let (schema_name, schema) = (schema.name.clone(), schema.data.to_vec());
            return Ok(Stored { schema_name, schema, data: message.data.into_owned() });
        }
        other.get_or_insert_with(|| schema.name.clone());
    }
    let cure = format!("give a log with the schema {}", wanted.join(" or "));
    Err(match other {
        Some(name) => Diagnostic::new("this is not a benchmark log").field("schema").value(name).cure(cure),
        None => Diagnostic::new("the log holds no message with a schema").cure(cure),
    })
}
