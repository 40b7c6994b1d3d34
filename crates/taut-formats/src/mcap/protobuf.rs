//! Protobuf messages that describe themselves, as MCAP needs, and that are read by field name.
//!
//! `prost-reflect` is not used. One message holds a whole run, and as a dynamic message a log of 3 MB takes 480 MB where
//! it takes 48 MB here, so the long runs of a full sweep would not fit in memory.

use std::collections::HashMap;

use prost::encoding::{self, DecodeContext, WireType};
use prost_types::field_descriptor_proto::{Label, Type};
use prost_types::{DescriptorProto, FieldDescriptorProto, FileDescriptorProto, FileDescriptorSet};

/// A Rust type that a field can have.
pub trait Field {
    /// The descriptor of such a field, without its name and number.
    fn descriptor() -> FieldDescriptorProto;
}

/// A message declared by [`messages!`].
pub trait Described: prost::Message + Default {
    /// Its name, with its package.
    const NAME: &'static str;

    /// Its own file and those that it imports.
    fn schema() -> FileDescriptorSet;
}

pub fn field_of(kind: Type, message: Option<&str>) -> FieldDescriptorProto {
    FieldDescriptorProto {
        label: Some(Label::Optional.into()),
        r#type: Some(kind.into()),
        type_name: message.map(|name| format!(".{name}")),
        ..Default::default()
    }
}

macro_rules! scalars {
    ($($rust:ty => $kind:ident),*) => {$(
        impl Field for $rust {
            fn descriptor() -> FieldDescriptorProto {
                field_of(Type::$kind, None)
            }
        }
    )*};
}
scalars!(f64 => Double, bool => Bool, i32 => Int32, i64 => Int64, u32 => Fixed32, String => String);

impl<T: Field> Field for Option<T> {
    fn descriptor() -> FieldDescriptorProto {
        T::descriptor()
    }
}

impl<T: Field> Field for Vec<T> {
    fn descriptor() -> FieldDescriptorProto {
        FieldDescriptorProto { label: Some(Label::Repeated.into()), ..T::descriptor() }
    }
}

pub fn schema_of(package: &str, imports: FileDescriptorSet, messages: Vec<DescriptorProto>) -> FileDescriptorSet {
    let mut files = imports.file;
    files.push(FileDescriptorProto {
        name: Some(format!("{package}.proto")),
        package: Some(package.into()),
        syntax: Some("proto3".into()),
        dependency: files.iter().map(|file| file.name().into()).collect(),
        message_type: messages,
        ..Default::default()
    });
    FileDescriptorSet { file: files }
}

/// Declares a package's structs and their descriptors at once, so that the two cannot drift apart.
macro_rules! messages {
    (
        package $package:literal imports $imports:expr;
        $($name:ident { $($number:literal $field:ident: $rust:ty [$($wire:ident)+],)* })*
    ) => {
        fn package_schema() -> prost_types::FileDescriptorSet {
            let messages = vec![$(prost_types::DescriptorProto {
                name: Some(stringify!($name).into()),
                field: vec![$(prost_types::FieldDescriptorProto {
                    name: Some(stringify!($field).into()),
                    number: Some($number),
                    ..<$rust as $crate::mcap::protobuf::Field>::descriptor()
                }),*],
                ..Default::default()
            }),*];
            $crate::mcap::protobuf::schema_of($package, $imports, messages)
        }
        $(
            #[derive(Clone, PartialEq, prost::Message)]
            pub struct $name {
                $(#[prost($($wire,)+ tag = $number)] pub $field: $rust,)*
            }

            impl $crate::mcap::protobuf::Described for $name {
                const NAME: &'static str = concat!($package, ".", stringify!($name));

                fn schema() -> prost_types::FileDescriptorSet {
                    package_schema()
                }
            }

            impl $crate::mcap::protobuf::Field for $name {
                fn descriptor() -> prost_types::FieldDescriptorProto {
                    let name = <Self as $crate::mcap::protobuf::Described>::NAME;
                    $crate::mcap::protobuf::field_of(prost_types::field_descriptor_proto::Type::Message, Some(name))
                }
            }
        )*
    };
}
pub(super) use messages;

/// The messages of a schema, by full name with a leading dot.
struct Catalogue<'a>(HashMap<String, &'a DescriptorProto>);

impl<'a> Catalogue<'a> {
    fn new(schema: &'a FileDescriptorSet) -> Self {
        let mut all = HashMap::new();
        let mut scopes: Vec<_> = schema.file.iter().map(|f| (format!(".{}", f.package()), &f.message_type)).collect();
        while let Some((scope, messages)) = scopes.pop() {
            for message in messages {
                let name = format!("{scope}.{}", message.name());
                scopes.push((name.clone(), &message.nested_type));
                all.insert(name, message);
            }
        }
        Self(all)
    }
}

/// For each of a writer's field numbers, ours for the same name, and the same again for the fields within it.
#[derive(Default)]
struct Renumbering(Vec<(u32, u32, Option<Renumbering>)>);

impl Renumbering {
    /// The recursion follows our own messages, so its depth is bounded whatever the file says.
    fn new(theirs: (&Catalogue, &str), ours: (&Catalogue, &str)) -> Result<Self, String> {
        let their_message = theirs.0.0.get(theirs.1).ok_or_else(|| format!("its schema lacks {}", theirs.1))?;
        let mut numbers = Vec::new();
        for field in &ours.0.0[ours.1].field {
            let Some(their_field) = their_message.field.iter().find(|f| f.name == field.name) else { continue };
            if their_field.r#type != field.r#type {
                return Err(format!("its field {} has the type {:?}", field.name(), their_field.r#type()));
            }
            let within = (field.r#type() == Type::Message)
                .then(|| Self::new((theirs.0, their_field.type_name()), (ours.0, field.type_name())))
                .transpose()?
                .filter(|within| !within.changes_nothing(theirs.0.0[their_field.type_name()]));
            numbers.push((their_field.number().cast_unsigned(), field.number().cast_unsigned(), within));
        }
        Ok(Self(numbers))
    }

    fn changes_nothing(&self, theirs: &DescriptorProto) -> bool {
        self.0.len() == theirs.field.len() && self.0.iter().all(|(from, to, within)| from == to && within.is_none())
    }

    fn apply(&self, mut bytes: &[u8]) -> Result<Vec<u8>, prost::DecodeError> {
        let mut out = Vec::with_capacity(bytes.len());
        while !bytes.is_empty() {
            let (number, wire) = encoding::decode_key(&mut bytes)?;
            let rest = bytes;
            encoding::skip_field(wire, number, &mut bytes, DecodeContext::default())?;
            let mut value = &rest[..rest.len() - bytes.len()];
            let Some((_, ours, within)) = self.0.iter().find(|(theirs, ..)| *theirs == number) else { continue };
            encoding::encode_key(*ours, wire, &mut out);
            match within {
                Some(within) if wire == WireType::LengthDelimited => {
                    encoding::decode_varint(&mut value)?;
                    let inner = within.apply(value)?;
                    encoding::encode_varint(inner.len() as u64, &mut out);
                    out.extend(inner);
                }
                _ => out.extend(value),
            }
        }
        Ok(out)
    }
}

/// Decodes a message whose writer may have numbered its fields otherwise, as `schema` tells.
pub fn decode_by_name<M: Described>(schema: &[u8], bytes: &[u8]) -> Result<M, String> {
    let text = |error: prost::DecodeError| error.to_string();
    let theirs = <FileDescriptorSet as prost::Message>::decode(schema).map_err(text)?;
    let ours = M::schema();
    let name = format!(".{}", M::NAME);
    let renumbering = Renumbering::new((&Catalogue::new(&theirs), &name), (&Catalogue::new(&ours), &name))?;
    M::decode(&renumbering.apply(bytes).map_err(text)?[..]).map_err(text)
}

#[cfg(test)]
mod tests {
    use prost::Message;

    use super::{Described, decode_by_name};

    mod old {
        messages! {
            package "test" imports Default::default();
            Inner { 1 dropped: f64 [double], 2 kept: f64 [double], }
            Outer { 6 times: Vec<f64> [double repeated], 7 data: Vec<Inner> [message repeated], }
        }
    }

    mod new {
        messages! {
            package "test" imports Default::default();
            Inner { 1 kept: f64 [double], 2 added: bool [bool], }
            Outer { 7 times: Vec<f64> [double repeated], 8 data: Vec<Inner> [message repeated], }
        }
    }

    #[test]
    fn renumbered_fields_are_found_by_name() {
        let written = old::Outer { times: vec![1.0, 2.0], data: vec![old::Inner { dropped: 3.0, kept: 4.0 }] };
        let read = decode_by_name(&old::Outer::schema().encode_to_vec(), &written.encode_to_vec());
        assert_eq!(read, Ok(new::Outer { times: vec![1.0, 2.0], data: vec![new::Inner { kept: 4.0, added: false }] }));
    }
}
