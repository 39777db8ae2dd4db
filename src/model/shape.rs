//! What a value may look like.

use serde_json::Value;

use super::{Name, ShapeId, Side};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    pub kind: Kind,
    /// Set where the type's name is itself part of the interface, as a class in an SDK is.
    pub name: Option<Name>,
    /// How many items a collection holds.
    pub size: Bounds,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Any,
    Null,
    Scalar(Scalar),
    Enum(Scalar, Vec<Value>),
    List(ShapeId),
    Set(ShapeId),
    Map(ShapeId),
    Tuple {
        items: Vec<ShapeId>,
        rest: Option<ShapeId>,
    },
    /// Fields are sorted by name.
    Object(Vec<Field>),
    Union(Vec<ShapeId>),
    /// A value known only by its name, such as a reference to a resource.
    Handle(Name),
    /// A type defined outside the file, which is never fetched.
    Foreign(Name),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    Bool,
    Integer,
    Number,
    String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Bounds {
    pub min: u64,
    pub max: Option<u64>,
}

impl Bounds {
    pub fn contains(self, other: Self) -> bool {
        self.min <= other.min && self.max.is_none_or(|max| other.max.is_some_and(|other| other <= max))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    pub name: Name,
    pub shape: ShapeId,
    pub presence: Presence,
    pub access: Access,
    /// The provider fills in a value when the user gives none.
    pub computed: bool,
    pub syntax: Syntax,
    pub sensitive: bool,
    pub immutability: Option<Immutability>,
    pub default: Option<Box<Value>>,
    /// The deprecation notice, which may be empty.
    pub deprecation: Option<Name>,
    /// How many levels of the value must be known before anything runs.
    pub literal_depth: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Presence {
    Required,
    Optional,
    /// Needed where the parent is written as a literal, optional where it is written as a block.
    InLiterals,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Access {
    ReadWrite,
    ReadOnly,
    WriteOnly,
    /// Published as settable, though setting it has no use.
    Nominal,
}

/// How a field is written in configuration.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Syntax {
    Attribute,
    Block,
    Either,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Immutability {
    /// A note on what the provider does. On an object it covers only presence and count.
    Documented,
    /// A rule that the tooling applies to the whole subtree.
    Enforced,
}

impl Field {
    /// An optional attribute with no marks.
    pub fn new(name: impl Into<Name>, shape: ShapeId) -> Self {
        Self {
            name: name.into(),
            shape,
            presence: Presence::Optional,
            access: Access::ReadWrite,
            computed: false,
            syntax: Syntax::Attribute,
            sensitive: false,
            immutability: None,
            default: None,
            deprecation: None,
            literal_depth: 0,
        }
    }

    pub fn is_on(&self, side: Side) -> bool {
        !matches!((side, self.access), (Side::Input, Access::ReadOnly) | (Side::Output, Access::WriteOnly))
    }

    pub fn is_required(&self) -> bool {
        self.presence == Presence::Required
    }
}

impl Presence {
    pub fn required_if(required: bool) -> Self {
        if required { Self::Required } else { Self::Optional }
    }
}

impl Kind {
    pub fn object(mut fields: Vec<Field>) -> Self {
        fields.sort_by(|a, b| a.name.cmp(&b.name));
        Self::Object(fields)
    }

    pub fn children(&self) -> Vec<ShapeId> {
        self.clone().children_mut().into_iter().map(|id| *id).collect()
    }

    pub(super) fn children_mut(&mut self) -> Vec<&mut ShapeId> {
        match self {
            Self::List(item) | Self::Set(item) | Self::Map(item) => vec![item],
            Self::Tuple { items, rest } => items.iter_mut().chain(rest).collect(),
            Self::Object(fields) => fields.iter_mut().map(|field| &mut field.shape).collect(),
            Self::Union(members) => members.iter_mut().collect(),
            Self::Any
            | Self::Null
            | Self::Scalar(_)
            | Self::Enum(..)
            | Self::Handle(_)
            | Self::Foreign(_) => Vec::new(),
        }
    }
}

impl From<Kind> for Shape {
    fn from(kind: Kind) -> Self {
        Self { kind, name: None, size: Bounds::default() }
    }
}

impl From<Scalar> for Shape {
    fn from(scalar: Scalar) -> Self {
        Kind::Scalar(scalar).into()
    }
}
