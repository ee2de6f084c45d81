use serde::{Deserialize, Serialize};

use super::Data;

/// The layout of a [`Data`] type's bytes. Numbers are little-endian and nothing is padded.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Shape {
    /// One byte, 0 or 1.
    Bool,
    /// One byte.
    U8,
    /// Two bytes.
    U16,
    /// Four bytes.
    U32,
    /// Eight bytes.
    U64,
    /// Four bytes, two's complement.
    I32,
    /// Eight bytes, two's complement.
    I64,
    /// An `i32` of 65,536ths.
    Fixed,
    /// A `u16` of 65,536ths of a turn.
    Angle,
    /// An entity key: index and generation, a `u32` each.
    Entity,
    /// A player id: index and generation, a `u32` each.
    Player,
    /// A varint length and that many bytes of UTF-8.
    Text,
    /// One byte: the position of one of these names.
    Enum(Vec<String>),
    /// The byte 0, or the byte 1 and a value.
    Option(Box<Shape>),
    /// A varint count and that many items.
    List(Box<Shape>),
    /// A `u64` that numbers the first item, then a list.
    Trail(Box<Shape>),
    /// These fields, in order.
    Struct(Vec<Field>),
}

/// A named part of a [`Shape::Struct`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Field {
    /// What clients and migrations bind to.
    pub name: String,
    /// Its layout.
    pub shape: Shape,
}

impl Field {
    /// A field that holds a `T`.
    pub fn of<T: Data>(name: &str) -> Self {
        Self { name: name.into(), shape: T::shape() }
    }
}

impl Shape {
    /// The most bytes that a value can take, unless it holds text or a list.
    pub fn bytes_max(&self) -> Option<usize> {
        match self {
            Self::Bool | Self::U8 | Self::Enum(_) => Some(1),
            Self::U16 | Self::Angle => Some(2),
            Self::U32 | Self::I32 | Self::Fixed => Some(4),
            Self::U64 | Self::I64 | Self::Entity | Self::Player => Some(8),
            Self::Text | Self::List(_) | Self::Trail(_) => None,
            Self::Option(inner) => Some(1 + inner.bytes_max()?),
            Self::Struct(fields) => fields.iter().map(|field| field.shape.bytes_max()).sum(),
        }
    }

    /// What kind of value this is, for messages.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Bool => "bool",
            Self::U8 => "u8",
            Self::U16 => "u16",
            Self::U32 => "u32",
            Self::U64 => "u64",
            Self::I32 => "i32",
            Self::I64 => "i64",
            Self::Fixed => "fixed",
            Self::Angle => "angle",
            Self::Entity => "entity",
            Self::Player => "player",
            Self::Text => "text",
            Self::Enum(_) => "enum",
            Self::Option(_) => "option",
            Self::List(_) => "list",
            Self::Trail(_) => "trail",
            Self::Struct(_) => "struct",
        }
    }
}
