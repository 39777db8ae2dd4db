//! Terraform's type expressions in their JSON form, such as `["list", "string"]`.

use serde::de::{Deserialize, Deserializer, Error, SeqAccess, Visitor};

use crate::model::{Field, Kind, Name, Presence, Scalar, ShapeId, ShapesBuilder, Syntax};
use crate::read::Entries;

pub enum Type {
    Dynamic,
    Scalar(Scalar),
    List(Box<Type>),
    Set(Box<Type>),
    Map(Box<Type>),
    Tuple(Vec<Type>),
    Object(Object),
}

pub struct Object {
    members: Entries<Type>,
    optional: Vec<Name>,
}

/// Whether the attributes of a body that hold a list or set of objects may be written as blocks too.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum BlockSyntax {
    Allowed,
    Refused,
}

impl BlockSyntax {
    /// Terraform grants it only to a body that the old plugin SDK could have declared.
    pub fn allowed_if(is_legacy: bool) -> Self {
        if is_legacy { Self::Allowed } else { Self::Refused }
    }
}

impl Type {
    /// For a value that is only ever written as an expression.
    pub fn lower(&self, shapes: &mut ShapesBuilder) -> ShapeId {
        let kind = match self {
            Self::Dynamic => Kind::Any,
            Self::Scalar(scalar) => Kind::Scalar(*scalar),
            Self::List(item) => Kind::List(item.lower(shapes)),
            Self::Set(item) => Kind::Set(item.lower(shapes)),
            Self::Map(value) => Kind::Map(value.lower(shapes)),
            Self::Tuple(items) => {
                Kind::Tuple { items: items.iter().map(|item| item.lower(shapes)).collect(), rest: None }
            }
            Self::Object(object) => object.lower(Presence::Key, BlockSyntax::Refused, shapes),
        };
        shapes.add(kind)
    }

    /// An attribute of this type, with no marks.
    pub fn field(&self, name: &str, blocks: BlockSyntax, shapes: &mut ShapesBuilder) -> Field {
        let (collection, item): (fn(ShapeId) -> Kind, _) = match self {
            Self::List(item) => (Kind::List, &**item),
            Self::Set(item) => (Kind::Set, &**item),
            _ => return Field::new(name, self.lower(shapes)),
        };
        let (Self::Object(object), BlockSyntax::Allowed) = (item, blocks) else {
            return Field::new(name, self.lower(shapes));
        };
        let within = BlockSyntax::allowed_if(object.members.iter().all(|(_, member)| member.is_legacy()));
        let body = object.lower(Presence::InLiterals, within, shapes);
        let body = shapes.add(body);
        Field { syntax: Syntax::Either, ..Field::new(name, shapes.add(collection(body))) }
    }

    /// Whether the old plugin SDK could have given an attribute this type, as Terraform's `skipFixup` tells.
    pub fn is_legacy(&self) -> bool {
        match self {
            Self::Tuple(_) | Self::Object(_) => false,
            Self::Map(value) if matches!(**value, Self::Object(_)) => false,
            _ => self.element().and_then(Self::element).is_none_or(|inner| matches!(inner, Self::Scalar(_))),
        }
    }

    fn element(&self) -> Option<&Self> {
        match self {
            Self::List(element) | Self::Set(element) | Self::Map(element) => Some(element),
            _ => None,
        }
    }
}

impl Object {
    /// Its members have no flags of their own: how it can be written decides their `presence`.
    fn lower(&self, presence: Presence, blocks: BlockSyntax, shapes: &mut ShapesBuilder) -> Kind {
        let field = |(name, member): (&str, &Type)| {
            let is_optional = self.optional.iter().any(|key| key == name);
            let presence = if is_optional { Presence::Optional } else { presence };
            Field { presence, ..member.field(name, blocks, shapes) }
        };
        Kind::object(self.members.iter().map(field).collect())
    }
}

impl<'de> Deserialize<'de> for Type {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(TypeVisitor)
    }
}

struct TypeVisitor;

impl<'de> Visitor<'de> for TypeVisitor {
    type Value = Type;

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(r#"a Terraform type such as "string" or ["list", "string"]"#)
    }

    fn visit_str<E: Error>(self, name: &str) -> Result<Type, E> {
        match name {
            "string" => Ok(Type::Scalar(Scalar::String)),
            "number" => Ok(Type::Scalar(Scalar::Number)),
            "bool" => Ok(Type::Scalar(Scalar::Bool)),
            "dynamic" => Ok(Type::Dynamic),
            _ => Err(E::unknown_variant(name, &["string", "number", "bool", "dynamic"])),
        }
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut parts: A) -> Result<Type, A::Error> {
        fn next<'de, T: Deserialize<'de>, A: SeqAccess<'de>>(parts: &mut A) -> Result<T, A::Error> {
            parts.next_element()?.ok_or_else(|| A::Error::custom("the type needs a kind and what it holds"))
        }
        match next::<Name, _>(&mut parts)?.as_str() {
            "list" => next(&mut parts).map(Type::List),
            "set" => next(&mut parts).map(Type::Set),
            "map" => next(&mut parts).map(Type::Map),
            "tuple" => next(&mut parts).map(Type::Tuple),
            "object" => Ok(Type::Object(Object {
                members: next(&mut parts)?,
                optional: parts.next_element()?.unwrap_or_default(),
            })),
            other => Err(A::Error::unknown_variant(other, &["list", "set", "map", "tuple", "object"])),
        }
    }
}
