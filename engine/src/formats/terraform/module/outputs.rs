//! What the expression of an output shows of its type, and of whether it is sensitive.

use std::collections::BTreeMap;

use super::parts::{Parts, names};
use super::variables::{self, flag};
use crate::documents::Tree;
use crate::formats::terraform::files::Module;
use crate::formats::terraform::syntax::{Access, Call, Expression, Kind as Syntax, Part, Step};
use crate::model::module::Repetition;
use crate::model::{Field, Kind, Name, Scalar, ShapeId, ShapesBuilder};

/// Through locals and children. Real code stays far below.
const MAX_DEPTH: usize = 200;

/// What is known of a value.
#[derive(Clone, Copy)]
struct Outline {
    shape: ShapeId,
    is_sensitive: bool,
}

pub struct Outputs<'o> {
    parts: &'o Parts,
    /// The `output` blocks of each part.
    blocks: Vec<BTreeMap<&'o str, &'o Tree>>,
    shapes: &'o mut ShapesBuilder,
    /// By part, and by `local.NAME` or the name of an output.
    known: BTreeMap<(usize, String), Outline>,
    depth: usize,
}

impl<'o> Outputs<'o> {
    pub fn new(parts: &'o Parts, modules: &[&'o Module], shapes: &'o mut ShapesBuilder) -> Self {
        let outputs = |module: &&'o Module| {
            module.blocks_of("output").map(|block| (block.label(0), &block.body)).collect()
        };
        Self {
            parts,
            blocks: modules.iter().map(outputs).collect(),
            shapes,
            known: BTreeMap::new(),
            depth: 0,
        }
    }

    pub fn fields(mut self) -> Vec<Field> {
        let own = self.blocks[0].clone();
        let field = |(name, body): (&str, &Tree)| {
            let Outline { shape, is_sensitive } = self.output(0, name);
            let deprecation = body.text_at("deprecated").map(Name::from);
            Field { sensitive: is_sensitive, deprecation, ..Field::new(name, shape) }
        };
        own.into_iter().map(field).collect()
    }

    fn output(&mut self, part: usize, name: &str) -> Outline {
        let body = self.blocks[part].get(name).copied();
        let value = body.and_then(|body| Expression::of(body.get("value")?));
        let outline = self.named(part, name.to_owned(), value.as_ref());
        let is_marked = body.and_then(|body| flag(body, "sensitive")).unwrap_or(false);
        Outline { is_sensitive: outline.is_sensitive || is_marked, ..outline }
    }

    fn named(&mut self, part: usize, name: String, value: Option<&Expression>) -> Outline {
        if let Some(known) = self.known.get(&(part, name.clone())) {
            return *known;
        }
        // One that names itself finds this.
        let unknown = self.plain(Kind::Any);
        self.known.insert((part, name.clone()), unknown);
        let outline = value.map_or(unknown, |value| self.outline(part, value));
        self.known.insert((part, name), outline);
        outline
    }

    fn plain(&mut self, kind: Kind) -> Outline {
        Outline { shape: self.shapes.add(kind), is_sensitive: false }
    }

    fn outline(&mut self, part: usize, expression: &Expression) -> Outline {
        if self.depth == MAX_DEPTH {
            return self.plain(Kind::Any);
        }
        self.depth += 1;
        let outline = self.reference(part, expression).unwrap_or_else(|| self.composed(part, expression));
        self.depth -= 1;
        outline
    }

    /// Whatever is made of something sensitive is sensitive.
    fn composed(&mut self, part: usize, expression: &Expression) -> Outline {
        let inner: Vec<Outline> =
            expression.children().into_iter().map(|child| self.outline(part, child)).collect();
        let shapes: Vec<ShapeId> = inner.iter().map(|outline| outline.shape).collect();
        let any = self.shapes.add(Kind::Any);
        let shape = match &expression.kind {
            Syntax::Template(parts) if matches!(parts[..], [Part::Interpolation(_)]) => shapes[0],
            Syntax::Text(_) | Syntax::Template(_) => self.shapes.add(Scalar::String),
            Syntax::Number(_) => self.shapes.add(Scalar::Number),
            Syntax::Bool(_) | Syntax::Not(_) => self.shapes.add(Scalar::Bool),
            Syntax::Tuple(_) => self.shapes.add(Kind::List(any)),
            Syntax::For(each) => {
                self.shapes.add(if each.key.is_some() { Kind::Map(any) } else { Kind::List(any) })
            }
            Syntax::Object(members) => {
                let values = shapes.iter().skip(1).step_by(2);
                let fields = members.iter().zip(values).map(|((key, _), &value)| Some((key.text()?, value)));
                let kind =
                    match fields.collect::<Option<BTreeMap<_, _>>>().filter(|fields| !fields.is_empty()) {
                        Some(fields) => Kind::object(
                            fields.into_iter().map(|(name, value)| Field::new(name, value)).collect(),
                        ),
                        None => Kind::Map(any),
                    };
                self.shapes.add(kind)
            }
            Syntax::Conditional(parts) => agreed(parts[1..].iter().zip(&shapes[1..])).unwrap_or(any),
            Syntax::Call(call) => self.result(call, &shapes).unwrap_or(any),
            Syntax::Traversal(_, steps) => self.within(shapes[0], steps),
            _ => any,
        };
        let is_sensitive = match expression.call().map(|call| call.name.as_str()) {
            Some("sensitive") => true,
            Some("nonsensitive" | "issensitive" | "can") => false,
            _ => inner.iter().any(|outline| outline.is_sensitive),
        };
        Outline { shape, is_sensitive }
    }

    fn result(&mut self, call: &Call, arguments: &[ShapeId]) -> Option<ShapeId> {
        let (any, first) = (self.shapes.add(Kind::Any), *arguments.first()?);
        let item = match self.shapes.kind(first) {
            Kind::List(item) | Kind::Set(item) | Kind::Map(item) => *item,
            _ => any,
        };
        let kind = match call.name.as_str() {
            _ if call.is_expanded => return None,
            "try" | "coalesce" | "sensitive" | "nonsensitive" => {
                return agreed(call.arguments.iter().zip(arguments));
            }
            "one" | "element" => return Some(item),
            "tolist" | "values" | "concat" | "coalescelist" | "compact" | "distinct" | "sort" => {
                Kind::List(item)
            }
            "flatten" | "keys" | "split" => Kind::List(any),
            "toset" => Kind::Set(item),
            "zipmap" => Kind::Map(any),
            "format" | "join" | "jsonencode" | "yamlencode" | "tostring" => Kind::Scalar(Scalar::String),
            _ => return None,
        };
        Some(self.shapes.add(kind))
    }

    /// The result is none for an expression that is no reference.
    fn reference(&mut self, part: usize, expression: &Expression) -> Option<Outline> {
        let Syntax::Traversal(_, steps) = &expression.kind else { return None };
        let (own, rest) = (&self.parts.0[part], steps.get(1..)?);
        let whole = match names(expression)[..] {
            ["var", name, ..] => {
                let variable = own.variables.get(name)?;
                let shape = variables::shape(&variable.of, self.shapes);
                return Some(Outline {
                    shape: self.within(shape, rest),
                    is_sensitive: variable.is_sensitive,
                });
            }
            ["local", name, ..] => self.named(part, format!("local.{name}"), own.locals.get(name)),
            ["module", name, ..] => return self.of_child(part, name, rest),
            [first, name, ..] => {
                let repetition = own.blocks.get(format!("{first}.{name}").as_str())?.instances.repetition();
                let one = self.shapes.add(Kind::Foreign(first.into()));
                Outline { shape: self.repeated(one, repetition), is_sensitive: false }
            }
            _ => return None,
        };
        // Which part of a local is the sensitive one is not kept.
        Some(Outline {
            shape: self.within(whole.shape, rest),
            is_sensitive: whole.is_sensitive && rest.is_empty(),
        })
    }

    fn of_child(&mut self, part: usize, call: &str, steps: &[Step]) -> Option<Outline> {
        let block = self.parts.0[part].blocks.get(format!("module.{call}").as_str())?;
        let repetition = block.instances.repetition();
        let at_output = usize::from(repetition != Repetition::Single);
        let Access::Attribute(name) = &steps.get(at_output)?.access else { return None };
        let output = self.output(block.child.as_ref()?.0, name);
        let instance = self.shapes.add(Kind::object(vec![Field::new(name.clone(), output.shape)]));
        let whole = self.repeated(instance, repetition);
        let is_sensitive = output.is_sensitive && steps.len() == at_output + 1;
        Some(Outline { shape: self.within(whole, steps), is_sensitive })
    }

    fn repeated(&mut self, one: ShapeId, repetition: Repetition) -> ShapeId {
        match repetition {
            Repetition::Single => one,
            Repetition::Count => self.shapes.add(Kind::List(one)),
            Repetition::ForEach => self.shapes.add(Kind::Map(one)),
        }
    }

    fn within(&mut self, shape: ShapeId, steps: &[Step]) -> ShapeId {
        if steps.len() > MAX_DEPTH {
            return self.shapes.add(Kind::Any);
        }
        let Some((step, rest)) = steps.split_first() else { return shape };
        let inner = match (self.shapes.kind(shape).clone(), &step.access) {
            (kind, Access::FullSplat | Access::AttributeSplat) => {
                let is_attribute = |step: &&Step| !matches!(step.access, Access::Index(_));
                let reach = if matches!(step.access, Access::FullSplat) {
                    rest.len()
                } else {
                    rest.iter().take_while(is_attribute).count()
                };
                let item = if let Kind::List(item) | Kind::Set(item) = kind { item } else { shape };
                let each = self.within(item, &rest[..reach]);
                let list = self.shapes.add(Kind::List(each));
                return self.within(list, &rest[reach..]);
            }
            (Kind::Object(fields), Access::Attribute(name)) => {
                fields.iter().find(|field| field.name == *name).map(|field| field.shape)
            }
            (Kind::Foreign(owner), Access::Attribute(name)) => {
                Some(self.shapes.add(Kind::Foreign(format!("{owner}.{name}").into())))
            }
            (Kind::Map(item), _) | (Kind::List(item), Access::Index(_) | Access::LegacyIndex(_)) => {
                Some(item)
            }
            _ => None,
        };
        let inner = inner.unwrap_or_else(|| self.shapes.add(Kind::Any));
        self.within(inner, rest)
    }
}

/// The shape that several choices share, apart from those that only stand for nothing.
fn agreed<'e>(choices: impl Iterator<Item = (&'e Expression, &'e ShapeId)>) -> Option<ShapeId> {
    let is_nothing = |choice: &Expression| match &choice.kind {
        Syntax::Null => true,
        Syntax::Text(text) => text.is_empty(),
        Syntax::Tuple(items) => items.is_empty(),
        Syntax::Object(members) => members.is_empty(),
        _ => false,
    };
    let mut shapes = choices.filter(|(choice, _)| !is_nothing(choice)).map(|(_, &shape)| shape);
    let first = shapes.next()?;
    shapes.all(|other| other == first).then_some(first)
}
