//! What a value may look like.

use serde_json::Value;

use super::{Allowed, Name, Node, Path, ShapeId, Side, Term};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    pub kind: Kind,
    /// Set where the type's name is itself part of the interface, as a class in an SDK is.
    pub name: Option<Name>,
    /// How many items a collection holds.
    pub size: Bounds,
    /// What an object holds under keys that it does not declare: those that match a pattern, and with none, all the rest.
    pub others: Vec<(Option<Name>, ShapeId)>,
    /// Where the format has a validator, the term that holds for exactly the values of this shape.
    pub accepts: Option<ShapeId>,
    pub discriminator: Option<Box<Discriminator>>,
}

/// The field whose value, the tag, tells the variants of a union apart.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Discriminator {
    pub field: Name,
    /// Each tag with the name of its type. With none, the tags are not listed.
    pub variants: Vec<(Name, Name)>,
}

impl Discriminator {
    pub fn lists(&self, tag: &str) -> bool {
        self.variants.iter().any(|(listed, _)| listed == tag)
    }

    pub fn variant<'a>(&self, union: Node<'a>, tag: &str) -> Option<Node<'a>> {
        let (_, name) = self.variants.iter().find(|(listed, _)| listed == tag)?;
        union.alternatives().into_iter().find(|variant| variant.name() == Some(name))
    }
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
    /// Not a shape but a condition, kept in the same graph to be shared and hashed alike.
    Term(Box<Term<ShapeId>>),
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
    pub pinned: Pinned,
    pub default: Option<Box<Value>>,
    /// What a validator that stands outside the schema allows it, or each of its items, to be.
    pub allowed: Option<Box<Allowed>>,
    /// The deprecation notice, which may be empty.
    pub deprecation: Option<Name>,
    /// The only input that it conflicts with, if it is deprecated and that one is not. Only the names count.
    pub successor: Option<Box<Path>>,
    /// A bit for each level of the value, outermost first, that must be known before anything runs.
    pub literal_levels: u8,
    pub known: Known,
}

/// What annotations tell of one field, though its schema does not show it for all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Known {
    pub immutability: bool,
    pub default: bool,
    pub allowed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Presence {
    Required,
    Optional,
    /// Its key must be written, though its value may be null.
    Key,
    /// The same where the parent is written as a literal, and optional where that is written as a block.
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Immutability {
    /// A note on what the provider does. On an object it covers only presence and count.
    Documented,
    /// A rule that the tooling applies to the whole subtree.
    Enforced,
}

/// Which edits may not change whether a field is there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Pinned {
    pub once_set: bool,
    pub while_unset: bool,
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
            pinned: Pinned::default(),
            default: None,
            allowed: None,
            deprecation: None,
            successor: None,
            literal_levels: 0,
            known: Known::default(),
        }
    }

    pub fn is_on(&self, side: Side) -> bool {
        !matches!((side, self.access), (Side::Input, Access::ReadOnly) | (Side::Output, Access::WriteOnly))
    }

    pub fn is_required(&self) -> bool {
        matches!(self.presence, Presence::Required | Presence::Key)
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
}

impl Shape {
    pub fn children(&self) -> Vec<ShapeId> {
        let mut children = Vec::new();
        self.map_children(|id| {
            children.push(id);
            id
        });
        children
    }

    pub(super) fn map_children(&self, mut f: impl FnMut(ShapeId) -> ShapeId) -> Self {
        let mut shape = self.clone();
        let own: Vec<&mut ShapeId> = match &mut shape.kind {
            Kind::List(item) | Kind::Set(item) | Kind::Map(item) => vec![item],
            Kind::Tuple { items, rest } => items.iter_mut().chain(rest).collect(),
            Kind::Object(fields) => fields.iter_mut().map(|field| &mut field.shape).collect(),
            Kind::Union(members) => members.iter_mut().collect(),
            Kind::Term(term) => {
                **term = term.map(&mut f);
                Vec::new()
            }
            Kind::Any
            | Kind::Null
            | Kind::Scalar(_)
            | Kind::Enum(..)
            | Kind::Handle(_)
            | Kind::Foreign(_) => Vec::new(),
        };
        for id in own.into_iter().chain(shape.others.iter_mut().map(|(_, id)| id)).chain(&mut shape.accepts) {
            *id = f(*id);
        }
        shape
    }
}

impl From<Kind> for Shape {
    fn from(kind: Kind) -> Self {
        Self {
            kind,
            name: None,
            size: Bounds::default(),
            others: Vec::new(),
            accepts: None,
            discriminator: None,
        }
    }
}

impl From<Scalar> for Shape {
    fn from(scalar: Scalar) -> Self {
        Kind::Scalar(scalar).into()
    }
}
