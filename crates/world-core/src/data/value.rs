use serde::{Serialize, Serializer, ser::SerializeMap};

use super::{Data, DecodeError, Defaults, Field, Reader, Shape, put_varint};
use crate::{Angle, Entity, Fx, PlayerId};

/// Any [`Data`], for code that has its [`Shape`] but not its type: tools, migrations and clients.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    /// A truth value.
    Bool(bool),
    /// An integer of any width.
    Int(i128),
    /// A fixed-point number.
    Fixed(Fx),
    /// An angle.
    Angle(Angle),
    /// An entity key.
    Entity(Entity),
    /// A player id.
    Player(PlayerId),
    /// Text.
    Text(String),
    /// The name of an enum's variant.
    Variant(String),
    /// A value that may be absent.
    Option(Option<Box<Value>>),
    /// A list.
    List(Vec<Value>),
    /// A trail: the number of its first item, and the items.
    Trail(u64, Vec<Value>),
    /// Named fields.
    Struct(Vec<(String, Value)>),
}

/// A value that does not fit the shape it is wanted in.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{}` cannot become {wanted}", path.join("."))]
pub struct Mismatch {
    /// The field names that lead to it, outermost first.
    pub path: Vec<String>,
    /// The kind of shape that was wanted.
    pub wanted: &'static str,
}

impl Mismatch {
    /// The same mismatch, seen from what holds the value under `name`.
    pub fn inside(mut self, name: &str) -> Self {
        self.path.insert(0, name.into());
        self
    }
}

impl Value {
    /// The dynamic form of `data`.
    pub fn of<T: Data>(data: &T) -> Self {
        Self::from_bytes(&T::shape(), &data.to_bytes()).expect("Data saves what its shape says")
    }

    /// The value that `bytes` hold, with nothing left over.
    pub fn from_bytes(shape: &Shape, bytes: &[u8]) -> Result<Self, DecodeError> {
        let mut reader = Reader::new(bytes);
        let value = Self::load(shape, &mut reader)?;
        reader.finish().map(|()| value)
    }

    /// Reads one value of this shape.
    pub fn load(shape: &Shape, reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
        let items = |item: &Shape, reader: &mut Reader<'_>| -> Result<_, DecodeError> {
            (0..reader.count()?).map(|_| Self::load(item, reader)).collect()
        };
        Ok(match shape {
            Shape::Bool => Self::Bool(Data::load(reader)?),
            Shape::U8 => Self::Int(u8::load(reader)?.into()),
            Shape::U16 => Self::Int(u16::load(reader)?.into()),
            Shape::U32 => Self::Int(u32::load(reader)?.into()),
            Shape::U64 => Self::Int(u64::load(reader)?.into()),
            Shape::I32 => Self::Int(i32::load(reader)?.into()),
            Shape::I64 => Self::Int(i64::load(reader)?.into()),
            Shape::Fixed => Self::Fixed(Data::load(reader)?),
            Shape::Angle => Self::Angle(Data::load(reader)?),
            Shape::Entity => Self::Entity(Data::load(reader)?),
            Shape::Player => Self::Player(Data::load(reader)?),
            Shape::Text => Self::Text(Data::load(reader)?),
            Shape::Enum(names) => {
                let tag = reader.byte()?;
                let name = names.get(usize::from(tag)).ok_or(DecodeError::UnknownTag(tag))?;
                Self::Variant(name.clone())
            }
            Shape::Option(inner) => Self::Option(
                bool::load(reader)?.then(|| Self::load(inner, reader).map(Box::new)).transpose()?,
            ),
            Shape::List(item) => Self::List(items(item, reader)?),
            Shape::Trail(item) => Self::Trail(Data::load(reader)?, items(item, reader)?),
            Shape::Struct(fields) => Self::Struct(
                fields
                    .iter()
                    .map(|field| Ok((field.name.clone(), Self::load(&field.shape, reader)?)))
                    .collect::<Result<_, _>>()?,
            ),
        })
    }

    /// A struct's field.
    pub fn field(&self, name: &str) -> Option<&Self> {
        let Self::Struct(fields) = self else { return None };
        fields.iter().find(|(own, _)| own == name).map(|(_, value)| value)
    }

    /// This value as a `T`, bound by name as in [`save_as`](Self::save_as).
    pub fn to<T: Data>(&self) -> Result<T, Mismatch> {
        let (shape, mut bytes) = (T::shape(), Vec::new());
        self.save_as(&shape, Some(&Defaults::of::<T>()), &mut bytes)?;
        T::from_bytes(&bytes).map_err(|_| Mismatch { path: Vec::new(), wanted: shape.kind() })
    }

    /// Appends this value in another layout. Fields and variants are bound by name, and integers
    /// change width if they fit. A field that this value lacks comes from `defaults`, or is zero.
    /// So does each part that does not fit: the bytes are whole, and the error names the first.
    pub fn save_as(
        &self,
        shape: &Shape,
        defaults: Option<&Defaults>,
        out: &mut Vec<u8>,
    ) -> Result<(), Mismatch> {
        let part = |position: usize| defaults.and_then(|defaults| defaults.parts.get(position));
        let save_items = |items: &[Self], item: &Shape, out: &mut Vec<u8>| {
            put_varint(out, items.len() as u64);
            first_of_all(items.iter().map(|value| value.save_as(item, part(0), out)))
        };
        match (self, shape) {
            (Self::Option(value), Shape::Option(inner)) => {
                value.is_some().save(out);
                value.iter().try_for_each(|value| value.save_as(inner, part(0), out))
            }
            (Self::List(items), Shape::List(item)) => save_items(items, item, out),
            (Self::Trail(first, items), Shape::Trail(item)) => {
                first.save(out);
                save_items(items, item, out)
            }
            (Self::Struct(_), Shape::Struct(fields)) => {
                first_of_all(fields.iter().enumerate().map(|(position, Field { name, shape })| {
                    let saved = match self.field(name) {
                        Some(value) => value.save_as(shape, part(position), out),
                        None => save_default(shape, part(position), out),
                    };
                    saved.map_err(|why| why.inside(name))
                }))
            }
            _ if self.save_leaf(shape, out).is_some() => Ok(()),
            _ => {
                save_default(shape, defaults, out)?;
                Err(Mismatch { path: Vec::new(), wanted: shape.kind() })
            }
        }
    }

    /// Appends a value that has no parts, or nothing if it does not fit.
    fn save_leaf(&self, shape: &Shape, out: &mut Vec<u8>) -> Option<()> {
        match (self, shape) {
            (Self::Bool(flag), Shape::Bool) => flag.save(out),
            (Self::Int(number), _) => save_integer(*number, shape, out)?,
            (Self::Fixed(number), Shape::Fixed) => number.save(out),
            (Self::Angle(angle), Shape::Angle) => angle.save(out),
            (Self::Entity(entity), Shape::Entity) => entity.save(out),
            (Self::Player(player), Shape::Player) => player.save(out),
            (Self::Text(text), Shape::Text) => text.save(out),
            (Self::Variant(name), Shape::Enum(names)) => {
                out.push(names.iter().position(|known| known == name)? as u8);
            }
            _ => return None,
        }
        Some(())
    }
}

/// The first mismatch, once every part has been saved.
fn first_of_all(parts: impl Iterator<Item = Result<(), Mismatch>>) -> Result<(), Mismatch> {
    parts.reduce(Result::and).unwrap_or(Ok(()))
}

fn save_default(
    shape: &Shape,
    defaults: Option<&Defaults>,
    out: &mut Vec<u8>,
) -> Result<(), Mismatch> {
    let Some(defaults) = defaults else {
        save_zero(shape, out);
        return Ok(());
    };
    defaults.value.save_as(shape, None, out)
}

fn save_integer(number: i128, shape: &Shape, out: &mut Vec<u8>) -> Option<()> {
    fn narrowed<T: Data + TryFrom<i128>>(number: i128, out: &mut Vec<u8>) -> Option<()> {
        T::try_from(number).ok().map(|narrow| narrow.save(out))
    }
    match shape {
        Shape::U8 => narrowed::<u8>(number, out),
        Shape::U16 => narrowed::<u16>(number, out),
        Shape::U32 => narrowed::<u32>(number, out),
        Shape::U64 => narrowed::<u64>(number, out),
        Shape::I32 => narrowed::<i32>(number, out),
        Shape::I64 => narrowed::<i64>(number, out),
        _ => None,
    }
}

fn save_zero(shape: &Shape, out: &mut Vec<u8>) {
    match shape {
        Shape::Struct(fields) => fields.iter().for_each(|field| save_zero(&field.shape, out)),
        Shape::Trail(_) => out.extend([0; size_of::<u64>() + 1]),
        Shape::Text | Shape::List(_) | Shape::Option(_) => out.push(0),
        scalar => out.extend(std::iter::repeat_n(0, scalar.bytes_max().unwrap_or_default())),
    }
}

/// The form that people read: fixed-point as a decimal, keys as `e12.3`, a trail as its items.
impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Bool(flag) => flag.serialize(serializer),
            Self::Int(number) => number.serialize(serializer),
            Self::Fixed(number) => number.to_f64().serialize(serializer),
            Self::Angle(angle) => angle.0.serialize(serializer),
            Self::Entity(entity) => serializer.collect_str(entity),
            Self::Player(player) => serializer.collect_str(player),
            Self::Text(text) | Self::Variant(text) => text.serialize(serializer),
            Self::Option(value) => value.serialize(serializer),
            Self::List(items) | Self::Trail(_, items) => items.serialize(serializer),
            Self::Struct(fields) => {
                let mut map = serializer.serialize_map(Some(fields.len()))?;
                fields.iter().try_for_each(|(name, value)| map.serialize_entry(name, value))?;
                map.end()
            }
        }
    }
}
