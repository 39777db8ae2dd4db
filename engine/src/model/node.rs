//! A shape together with the graph it lives in, for reading.

use std::fmt;

use super::{
    Digest, Field, Kind, Marks, Name, Path, Scalar, Segment, Shape, ShapeId, Shapes, Side, Term, graph,
};

/// Collections and unions nest this deep at most before a reader or a description gives up on them.
const MAX_WRAPPING: usize = 8;

/// Unions within unions multiply, so deeper ones are cut short.
const MAX_UNION_DEPTH: usize = 2;
/// A description names this many different members of a union.
const MAX_MEMBERS_SHOWN: usize = 30;

#[derive(Clone, Copy)]
pub struct Node<'a> {
    shapes: &'a Shapes,
    pub id: ShapeId,
}

impl<'a> Node<'a> {
    pub(super) fn new(shapes: &'a Shapes, id: ShapeId) -> Self {
        Self { shapes, id }
    }

    pub fn shape(self) -> &'a Shape {
        self.shapes.shape(self.id)
    }

    pub fn kind(self) -> &'a Kind {
        &self.shape().kind
    }

    pub fn name(self) -> Option<&'a Name> {
        self.shape().name.as_ref()
    }

    /// Another node of the same graph.
    pub fn at(self, id: ShapeId) -> Self {
        Self { id, ..self }
    }

    pub fn digest(self) -> &'a Digest {
        self.shapes.digest(self.id)
    }

    pub fn same_content(self, other: Node) -> bool {
        self.digest() == other.digest()
    }

    /// The term that says exactly what this shape accepts. A term is its own.
    pub fn exact(self) -> Self {
        self.shape().accepts.map_or(self, |term| self.at(term))
    }

    pub fn term(self) -> &'a Term<ShapeId> {
        graph::term_at(&self.shapes.shapes, self.exact().id)
    }

    /// The terms that all hold for a value of this shape.
    pub fn conditions(self) -> Vec<Self> {
        graph::conjuncts(&self.shapes.shapes, &[self.exact().id]).into_iter().map(|id| self.at(id)).collect()
    }

    /// Every term that applies to a value of this shape, in any alternative or under any condition.
    pub fn applying_in_place(self) -> impl Iterator<Item = &'a Term<ShapeId>> {
        graph::applying_in_place(&self.shapes.shapes, &[self.exact().id])
            .into_iter()
            .map(move |id| self.at(id).term())
    }

    pub fn declared_keys(self) -> foldhash::HashSet<&'a str> {
        let terms = self.applying_in_place();
        let allowed = |value: &ShapeId| !self.at(*value).term().is_false();
        terms
            .filter_map(|term| match term {
                Term::Property(name, value) if allowed(value) => Some(name.as_str()),
                _ => None,
            })
            .collect()
    }

    /// The annotations on this very shape, as opposed to those that a field takes over from below.
    pub fn marks(self) -> impl Iterator<Item = &'a Marks> {
        self.conditions().into_iter().filter_map(|condition| match condition.term() {
            Term::Marks(marks) => Some(marks),
            _ => None,
        })
    }

    pub fn is_object(self) -> bool {
        matches!(self.kind(), Kind::Object(_))
    }

    pub fn is_number(self) -> bool {
        matches!(self.scalar(), Some(Scalar::Integer | Scalar::Number))
    }

    /// The scalar that this is, or that this enum is made of.
    pub fn scalar(self) -> Option<Scalar> {
        match self.kind() {
            Kind::Scalar(scalar) | Kind::Enum(scalar, _) => Some(*scalar),
            _ => None,
        }
    }

    pub fn fields(self) -> &'a [Field] {
        match self.kind() {
            Kind::Object(fields) => fields,
            _ => &[],
        }
    }

    pub fn field(self, name: &str) -> Option<&'a Field> {
        let fields = self.fields();
        fields.binary_search_by(|field| field.name.as_str().cmp(name)).ok().map(|index| &fields[index])
    }

    /// What a collection holds, and the step that leads there.
    pub fn element(self) -> Option<(Segment, Self)> {
        match *self.kind() {
            Kind::List(item) | Kind::Set(item) => Some((Segment::Items, self.at(item))),
            Kind::Map(value) => Some((Segment::Values, self.at(value))),
            Kind::Object(ref fields) if fields.is_empty() => {
                self.shape().others.first().map(|&(_, value)| (Segment::Values, self.at(value)))
            }
            _ => None,
        }
    }

    /// What lies inside any number of collections, and the way there.
    pub fn innermost(self) -> (Path, Self) {
        let (mut path, mut node) = (Path::default(), self);
        for _ in 0..MAX_WRAPPING {
            let Some((segment, inner)) = node.element() else { break };
            path.push(segment);
            node = inner;
        }
        (path, node)
    }

    /// The members of a union; anything else is its own only alternative.
    pub fn alternatives(self) -> Vec<Self> {
        match self.kind() {
            Kind::Union(members) => members.iter().map(|&id| self.at(id)).collect(),
            _ => vec![self],
        }
    }

    /// The fields on `side` one level down, through collections and unions.
    pub fn members(self, side: Side) -> Vec<Member<'a>> {
        let (outer, inner) = self.innermost();
        let mut members = Vec::new();
        for (wrapping, object) in inner.alternatives().into_iter().map(Self::innermost) {
            members.extend(object.fields().iter().filter(|field| field.is_on(side)).map(|field| Member {
                path: outer.join(&wrapping).field(&field.name),
                field,
                node: self.at(field.shape),
            }));
        }
        members
    }

    /// Follows field names down from here, whatever collections lie between them.
    pub fn descend<'n>(self, names: impl IntoIterator<Item = &'n str>, side: Side) -> Option<Member<'a>> {
        let mut reached: Option<Member> = None;
        for name in names {
            let (path, node) = reached.map_or((Path::default(), self), |member| (member.path, member.node));
            let (outer, inner) = node.innermost();
            reached = Some(inner.alternatives().into_iter().find_map(|alternative| {
                let (wrapping, object) = alternative.innermost();
                let field = object.field(name).filter(|field| field.is_on(side))?;
                let parents = path.iter().chain(outer.iter()).chain(wrapping.iter()).cloned();
                let path = parents.chain([Segment::field(name)]).collect();
                Some(Member { path, field, node: self.at(field.shape) })
            })?);
        }
        reached
    }

    fn describe(self, f: &mut fmt::Formatter, depth: usize) -> fmt::Result {
        let list = |f: &mut fmt::Formatter, open: &str, ids: &[ShapeId], separator: &str, close: &str| {
            f.write_str(open)?;
            for (index, &id) in ids.iter().enumerate() {
                f.write_str(if index == 0 { "" } else { separator })?;
                self.at(id).describe(f, depth + 1)?;
            }
            f.write_str(close)
        };
        if let Some(name) = self.name() {
            return f.write_str(name.rsplit(':').next().unwrap_or(name));
        }
        match self.kind() {
            _ if depth > MAX_WRAPPING => f.write_str("…"),
            Kind::Any => f.write_str("any"),
            Kind::Null => f.write_str("null"),
            Kind::Enum(_, values) if values.len() == 1 => write!(f, "{}", values[0]),
            Kind::Enum(scalar, _) => write!(f, "enum({scalar})"),
            Kind::Scalar(scalar) => write!(f, "{scalar}"),
            Kind::List(item) => list(f, "list(", &[*item], "", ")"),
            Kind::Set(item) => list(f, "set(", &[*item], "", ")"),
            Kind::Map(value) => list(f, "map(", &[*value], "", ")"),
            Kind::Tuple { items, rest } => {
                let all: Vec<ShapeId> = items.iter().chain(rest).copied().collect();
                list(f, "(", &all, ", ", if rest.is_some() { "...)" } else { ")" })
            }
            Kind::Object(_) => match self.element() {
                Some((_, value)) => list(f, "map(", &[value.id], "", ")"),
                None => f.write_str("object"),
            },
            Kind::Term(term) => write!(f, "{term}"),
            Kind::Union(members) if members.is_empty() => f.write_str("nothing"),
            Kind::Union(members) => {
                let mut shown: Vec<String> = Vec::new();
                let most = if depth < MAX_UNION_DEPTH { MAX_MEMBERS_SHOWN } else { 1 };
                let mut members = members.iter();
                while shown.len() < most
                    && let Some(&member) = members.next()
                {
                    let text = fmt::from_fn(|f| self.at(member).describe(f, depth + 1)).to_string();
                    shown.extend((!shown.contains(&text)).then_some(text));
                }
                write!(f, "{}{}", shown.join(" | "), if members.len() == 0 { "" } else { " | …" })
            }
            Kind::Handle(name) | Kind::Foreign(name) => f.write_str(name),
        }
    }
}

/// A field as reached from some node above it.
#[derive(Clone)]
pub struct Member<'a> {
    pub path: Path,
    pub field: &'a Field,
    pub node: Node<'a>,
}

/// The type in a few words, such as `list(string)`.
impl fmt::Display for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.describe(f, 0)
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Bool => "bool",
            Self::Integer => "integer",
            Self::Number => "number",
            Self::String => "string",
        })
    }
}
