//! A `variable` block: what it makes of an argument, and its shape.

use crate::documents::{Data, Form, Tree};
use crate::formats::terraform::evaluation::{
    Attribute, Failure, Meter, Outcome, Type, Value, Variables, evaluate,
};
use crate::formats::terraform::module::parts::nested;
use crate::formats::terraform::syntax::Expression;
use crate::model::{
    Field, JsonType, Kind, Name, Presence, QuotedRule, Scalar, ShapeId, ShapesBuilder, Term, Terms, Types,
};

pub struct Variable {
    pub of: Type,
    /// Converted to the type. It is unknown if it does not convert.
    pub default: Option<Value>,
    pub is_nullable: bool,
    pub is_sensitive: bool,
    pub conditions: Vec<Condition>,
}

pub struct Condition {
    /// The text that the spans of the expression refer to.
    pub source: Name,
    pub expression: Expression,
    pub rule: QuotedRule,
}

impl Variable {
    pub fn new(body: &Tree, meter: &Meter) -> Self {
        let of = body.get("type").and_then(|written| Type::declared(written, meter)).unwrap_or(Type::Any);
        let default =
            body.get("default").map(|written| default_of(written, &of, meter).unwrap_or(Value::UNKNOWN));
        Self {
            of,
            default,
            is_nullable: flag(body, "nullable").unwrap_or(true),
            is_sensitive: flag(body, "sensitive").unwrap_or(false),
            conditions: nested(body, "validation").iter().filter_map(Condition::new).collect(),
        }
    }

    /// What the module sees of an argument, or of its absence.
    pub fn take(&self, argument: Option<&Value>, meter: &Meter) -> Outcome {
        match argument {
            None => Ok(self.default.clone().unwrap_or_else(|| Value::Unknown(self.of.clone()))),
            Some(Value::Null) if !self.is_nullable => self.default.clone().ok_or(Failure),
            Some(given) => self.of.convert(given, meter),
        }
    }

    pub fn field(&self, name: &Name, shapes: &mut ShapesBuilder) -> Field {
        Field {
            presence: Presence::required_if(self.default.is_none()),
            default: self.default.as_ref().map(|default| default.to_json().unwrap_or_default().into()),
            sensitive: self.is_sensitive,
            ..Field::new(name.clone(), shape(&self.of, shapes))
        }
    }

    /// The term for the arguments that its callers can have given.
    pub fn values(&self, shapes: &mut ShapesBuilder) -> ShapeId {
        let may_be_null = self.default == Some(Value::Null) || !self.is_nullable && self.default.is_some();
        values(&self.of, may_be_null || self.is_nullable && takes_null_in_use(&self.of), shapes)
    }
}

pub fn default_of(written: &Tree, of: &Type, meter: &Meter) -> Outcome {
    // In JSON a default is no template.
    fn literal(tree: &mut Tree) {
        if let Data::Unknown(Some(text)) = &tree.data {
            tree.data = Data::Text(text.clone());
        }
        tree.children_mut().for_each(literal);
    }
    let value = if written.form == Form::Ambiguous {
        let mut plain = written.clone();
        literal(&mut plain);
        Value::from_tree(&plain)
    } else {
        evaluate(&Expression::of(written).ok_or(Failure)?, &Variables::default(), meter)?
    };
    of.convert(&value, meter)
}

/// An argument that is true or false, which may be spelled as a string.
pub fn flag(body: &Tree, name: &str) -> Option<bool> {
    match &body.get(name)?.data {
        Data::Bool(value) => Some(*value),
        Data::Text(text) => text.parse().ok(),
        _ => None,
    }
}

impl Condition {
    fn new(validation: &Tree) -> Option<Self> {
        let condition = validation.get("condition")?;
        let Data::Unknown(Some(written)) = &condition.data else { return None };
        let source = match condition.form {
            Form::Ambiguous => written.trim().strip_prefix("${")?.strip_suffix('}')?,
            _ => written,
        };
        let source: Name = format!("({source}\n)").into();
        let on_one_line = source[1..source.len() - 1].split_whitespace().collect::<Vec<_>>().join(" ");
        let rule = QuotedRule {
            source: on_one_line,
            message: validation.text_at("error_message").map(str::to_owned),
        };
        Some(Self { expression: Expression::parse(&source).ok()?, source, rule })
    }
}

pub fn shape(of: &Type, shapes: &mut ShapesBuilder) -> ShapeId {
    let kind = match of {
        Type::Any => Kind::Any,
        Type::Bool => Kind::Scalar(Scalar::Bool),
        Type::Number => Kind::Scalar(Scalar::Number),
        Type::String => Kind::Scalar(Scalar::String),
        Type::List(item) => Kind::List(shape(item, shapes)),
        Type::Set(item) => Kind::Set(shape(item, shapes)),
        Type::Map(value) => Kind::Map(shape(value, shapes)),
        Type::Tuple(items) => {
            Kind::Tuple { items: items.iter().map(|item| shape(item, shapes)).collect(), rest: None }
        }
        Type::Object(attributes) => {
            let field = |(name, attribute): (&Name, &Attribute)| Field {
                presence: Presence::required_if(!attribute.is_optional),
                default: attribute.default.as_ref().and_then(Value::to_json).map(Box::new),
                ..Field::new(name.clone(), shape(&attribute.of, shapes))
            };
            Kind::object(attributes.iter().map(field).collect())
        }
    };
    shapes.add(kind)
}

/// Null converts to every type, but code that loops over a collection, or reads from an object, fails on it. So
/// nobody passes it for those, unless the module expects it.
fn takes_null_in_use(of: &Type) -> bool {
    of.is_scalar() || *of == Type::Any
}

fn values(of: &Type, may_be_null: bool, shapes: &mut ShapesBuilder) -> ShapeId {
    let (types, parts) = match of {
        Type::Any => (Types::ALL, Vec::new()),
        Type::Bool => (Types::of(JsonType::Bool), Vec::new()),
        Type::Number => (Types::NUMBER, Vec::new()),
        Type::String => (Types::of(JsonType::String), Vec::new()),
        Type::List(item) | Type::Set(item) => {
            (Types::of(JsonType::Array), vec![Term::ItemsFrom(0, values(item, false, shapes))])
        }
        Type::Map(value) => {
            let each =
                Term::Others { names: Vec::new(), patterns: Vec::new(), value: values(value, false, shapes) };
            (Types::of(JsonType::Object), vec![each])
        }
        Type::Tuple(items) => {
            let length = items.len() as u64;
            let each =
                items.iter().enumerate().map(|(index, item)| Term::Item(index, values(item, false, shapes)));
            let size = [Term::MinSize(JsonType::Array, length), Term::MaxSize(JsonType::Array, length)];
            (Types::of(JsonType::Array), each.chain(size).collect())
        }
        Type::Object(attributes) => {
            let names = attributes.keys().cloned().collect();
            let mut parts =
                vec![Term::Others { names, patterns: Vec::new(), value: shapes.term(Term::FALSE) }];
            for (name, Attribute { of, is_optional, .. }) in attributes.iter() {
                parts.push(Term::Property(
                    name.clone(),
                    values(of, *is_optional || takes_null_in_use(of), shapes),
                ));
                parts.extend((!is_optional).then(|| Term::Required(name.clone())));
            }
            (Types::of(JsonType::Object), parts)
        }
    };
    let types = if may_be_null { types.or(Types::of(JsonType::Null)) } else { types };
    let parts: Vec<ShapeId> =
        parts.into_iter().chain([Term::Type(types)]).map(|part| shapes.term(part)).collect();
    shapes.all(parts)
}
