//! Protobuf messages in and out of an MCAP file.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use ::mcap::records::{MessageHeader, Record};
use ::mcap::sans_io::{LinearReadEvent, LinearReader, LinearReaderOptions};
use ::mcap::write::NoSeek;
use ::mcap::{MAGIC, McapError, WriteOptions, parse_record};
use prost::Message;

use super::protobuf::Described;
use crate::{Diagnostic, MAX_FILE_BYTES, OutputFile, Result};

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
    let mut search = Search { wanted, schemas: BTreeMap::new(), channels: BTreeMap::new(), other: None };
    // Without the limit, a damaged length would ask for all the memory there is.
    let options = LinearReaderOptions::default().with_record_length_limit(MAX_FILE_BYTES as usize);
    let mut reader = LinearReader::new_with_options(options.with_validate_chunk_crcs(true));
    let mut unread = bytes;
    let mut found = None;
    // A chunk's checksum is known only at its end, so reading goes on after the message.
    while let Some(event) = reader.next_event() {
        match event.map_err(damaged)? {
            LinearReadEvent::ReadRequest(count) => {
                let (next, rest) = unread.split_at(count.min(unread.len()));
                reader.insert(next.len()).copy_from_slice(next);
                reader.notify_read(next.len());
                unread = rest;
            }
            LinearReadEvent::Record { opcode, data } if found.is_none() => {
                found = search.see(parse_record(opcode, data).map_err(damaged)?);
            }
            LinearReadEvent::Record { .. } => {}
        }
    }
    let cure = format!("give a log with the schema {}", wanted.join(" or "));
    found.ok_or_else(|| match search.other {
        Some(name) => Diagnostic::new("this is not a benchmark log").field("schema").value(name).cure(cure),
        None => Diagnostic::new("the log holds no benchmark run").cure(cure),
    })
}

struct Search<'a> {
    wanted: &'a [&'a str],
    /// The names and descriptors of the wanted schemas, by id.
    schemas: BTreeMap<u16, (String, Vec<u8>)>,
    /// Each channel's schema.
    channels: BTreeMap<u16, u16>,
    /// The first schema that was not wanted.
    other: Option<String>,
}

impl Search<'_> {
    fn see(&mut self, record: Record) -> Option<Stored> {
        match record {
            Record::Schema { header, data } if header.encoding == ENCODING && self.wanted.contains(&&*header.name) => {
                self.schemas.insert(header.id, (header.name, data.into_owned()));
            }
            Record::Schema { header, .. } => self.other = self.other.take().or(Some(header.name)),
            Record::Channel(channel) => {
                self.channels.insert(channel.id, channel.schema_id);
            }
            Record::Message { header, data } => {
                let (schema_name, schema) = self.schemas.remove(self.channels.get(&header.channel_id)?)?;
                return Some(Stored { schema_name, schema, data: data.into_owned() });
            }
            _ => {}
        }
        None
    }
}
