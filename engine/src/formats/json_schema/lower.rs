//! JSON Schema's keywords as terms, draft by draft.

use std::ptr;

use foldhash::HashMap;
use jsonschema::Draft;
use serde_json::Value;

use super::resolver::{REFERENCES, Resolver, Target};
use super::unevaluated;
use crate::formats::keywords::{self, Applicators, Invalid, Lowered, entries, keyword, names, sorted_names};
use crate::model::{JsonType, Kind, Marks, Name, ShapeId, ShapesBuilder, Term, Terms, Types};

/// References are followed in place to this depth, and put off beyond it, so that no chain overflows the stack.
const MAX_DEPTH: usize = 150;

type Parts = Vec<Term<ShapeId>>;

pub struct Lowering<'r, 'a> {
    pub shapes: ShapesBuilder,
    /// Schemas whose reference leaves the file.
    pub outside: Vec<&'a Value>,
    /// The latest draft that has the spellings met so far, for a file that names none.
    pub implied_draft: Draft,

    resolver: &'r Resolver<'a>,
    draft: Option<Draft>,
    /// `None` for a schema that is being lowered, and that nothing has referred to meanwhile.
    known: HashMap<*const Value, Option<ShapeId>>,
    postponed: Vec<(&'a Value, ShapeId)>,
    /// `unevaluatedProperties` and `unevaluatedItems`, which look into terms that may not be finished yet.
    unevaluated: Vec<unevaluated::Pending>,
    depth: usize,
}

impl Terms for Lowering<'_, '_> {
    type Id = ShapeId;

    fn term(&mut self, term: Term<ShapeId>) -> ShapeId {
        self.shapes.term(term)
    }
}

impl<'a> Applicators<'a> for Lowering<'_, 'a> {
    fn shapes(&self) -> &ShapesBuilder {
        &self.shapes
    }

    fn subschema(&mut self, schema: &'a Value) -> Lowered<'a, ShapeId> {
        let address = ptr::from_ref(schema);
        if let Some(known) = self.known.get_mut(&address) {
            return Ok(*known.get_or_insert_with(|| self.shapes.reserve()));
        }
        if self.depth >= MAX_DEPTH {
            let reserved = self.shapes.reserve();
            self.known.insert(address, Some(reserved));

            self.postponed.push((schema, reserved));
            return Ok(reserved);
        }
        self.known.insert(address, None);
        self.depth += 1;
        let term = self.keywords(schema)?;
        self.depth -= 1;
        if let Some(Some(reserved)) = self.known.insert(address, Some(term)) {
            self.shapes.define(reserved, Kind::Term(Term::All(vec![term]).into()).into());
        }
        Ok(term)
    }
}

impl<'r, 'a> Lowering<'r, 'a> {
    pub fn new(resolver: &'r Resolver<'a>, draft: Option<Draft>) -> Self {
        Self {
            shapes: ShapesBuilder::default(),
            outside: Vec::new(),
            implied_draft: Draft::Draft202012,

            resolver,
            draft,
            known: HashMap::default(),
            postponed: Vec::new(),
            unevaluated: Vec::new(),
            depth: 0,
        }
    }

    pub fn root(&mut self, root: &'a Value) -> Lowered<'a, ShapeId> {
        let term = self.subschema(root)?;
        while let Some((schema, reserved)) = self.postponed.pop() {
            let term = self.keywords(schema)?;
            self.shapes.define(reserved, Kind::Term(Term::All(vec![term]).into()).into());
        }
        unevaluated::define_all(&self.unevaluated, &mut self.shapes);
        Ok(term)
    }

    /// A file that names no draft may use the keywords of any.
    fn has(&self, drafts: impl std::ops::RangeBounds<Draft>) -> bool {
        self.draft.is_none_or(|draft| drafts.contains(&draft))
    }

    /// The subschema of a keyword that has a meaning from this draft on.
    fn since(&mut self, draft: Draft, schema: &'a Value, name: &str) -> Lowered<'a, Option<ShapeId>> {
        let subschema = self.optional(schema, name)?;
        Ok(if self.has(draft..) { subschema } else { None })
    }

    fn keywords(&mut self, schema: &'a Value) -> Lowered<'a, ShapeId> {
        match schema {
            Value::Bool(accepts) => return Ok(self.term(if *accepts { Term::TRUE } else { Term::FALSE })),
            Value::Object(_) => {}
            _ => return Err(Invalid::new(schema, "a schema must be an object, `true` or `false`")),
        }
        // The schema's own marks come first, so that they win over those of what it refers to.
        let mut parts = Parts::from_iter(marks(schema).map(Term::Marks));
        parts.extend(self.references(schema)?);
        if schema.get("$ref").is_some() && !self.has(Draft::Draft201909..) {
            return Ok(self.conjunction(parts));
        }
        if ["exclusiveMinimum", "exclusiveMaximum"].iter().any(|bound| schema[bound].is_boolean()) {
            self.implied_draft = Draft::Draft4;
        }
        parts.extend(keywords::types(schema)?.map(Term::Type));
        parts.extend(keywords::assertions(schema)?);
        if self.has(Draft::Draft6..)
            && let Some(constant) = schema.get("const")
        {
            parts.push(Term::Values(vec![constant.clone()]));
        }
        parts.extend(self.combinators(schema)?);
        parts.extend(self.condition(schema)?);
        parts.extend(self.array(schema)?);
        parts.extend(self.object(schema)?);
        parts.extend(self.dependencies(schema)?);

        let siblings = self.conjunction(parts);
        let mut all = vec![siblings];
        for (name, of_type) in
            [("unevaluatedProperties", JsonType::Object), ("unevaluatedItems", JsonType::Array)]
        {
            if let Some(value) = self.since(Draft::Draft201909, schema, name)? {
                let id = self.shapes.reserve();
                self.unevaluated.push(unevaluated::Pending { id, of_type, siblings, value });
                all.push(id);
            }
        }
        Ok(self.all(all))
    }

    fn references(&mut self, schema: &'a Value) -> Lowered<'a, Parts> {
        let mut parts = Parts::new();
        for name in REFERENCES {
            let Some(reference) = keyword(schema, name, "a string", Value::as_str)? else { continue };
            parts.push(match self.resolver.resolve(schema, name, reference) {
                Target::Inside(target) => Term::All(vec![self.subschema(target)?]),
                Target::Missing { .. } => {
                    return Err(Invalid::new(
                        &schema[name],
                        format!("the file has nothing at {reference:?}"),
                    ));
                }
                Target::Outside(address) => {
                    self.outside.push(schema);
                    Term::Opaque(
                        format!("a match with {address}, which is outside the file").into(),
                        Vec::new(),
                    )
                }
            });
        }
        Ok(parts)
    }

    fn condition(&mut self, schema: &'a Value) -> Lowered<'a, Option<Term<ShapeId>>> {
        let Some(test) = self.since(Draft::Draft7, schema, "if")? else {
            return Ok(None);
        };
        let anything = self.term(Term::TRUE);
        let (then, otherwise) = (self.optional(schema, "then")?, self.optional(schema, "else")?);
        Ok(Some(Term::If { test, then: then.unwrap_or(anything), otherwise: otherwise.unwrap_or(anything) }))
    }

    fn array(&mut self, schema: &'a Value) -> Lowered<'a, Parts> {
        let (prefix, rest) = if schema["items"].is_array() {
            self.implied_draft = self.implied_draft.min(Draft::Draft201909);
            (self.listed(schema, "items")?, "additionalItems")
        } else if self.has(Draft::Draft202012..) {
            (self.listed(schema, "prefixItems")?, "items")
        } else {
            (None, "items")
        };
        let mut parts: Parts =
            prefix.into_iter().flatten().enumerate().map(|(index, item)| Term::Item(index, item)).collect();
        let start = parts.len();
        parts.extend(self.optional(schema, rest)?.map(|item| Term::ItemsFrom(start, item)));

        if let Some(item) = self.since(Draft::Draft6, schema, "contains")? {
            let counts = (keywords::count(schema, "minContains")?, keywords::count(schema, "maxContains")?);
            let (min, max) = if self.has(Draft::Draft201909..) { counts } else { (None, None) };
            parts.push(Term::AtLeast(min.unwrap_or(1), item));
            if let Some(max) = max {
                let too_many = self.term(Term::AtLeast(max.saturating_add(1), item));
                let [test, then, otherwise] =
                    [Term::Type(Types::of(JsonType::Array)), Term::Not(too_many), Term::TRUE]
                        .map(|term| self.term(term));
                parts.push(Term::If { test, then, otherwise });
            }
        }
        Ok(parts)
    }

    fn object(&mut self, schema: &'a Value) -> Lowered<'a, Parts> {
        let mut parts = Parts::new();
        for (name, value) in entries(schema, "properties")? {
            parts.push(Term::Property(name.into(), self.subschema(value)?));
        }
        for (pattern, value) in entries(schema, "patternProperties")? {
            parts.push(Term::Matching(pattern.into(), self.subschema(value)?));
        }
        parts.extend(sorted_names(names(schema, "required")?).into_iter().map(Term::Required));
        parts.extend(self.since(Draft::Draft6, schema, "propertyNames")?.map(Term::Keys));
        if let Some(value) = self.optional(schema, "additionalProperties")? {
            let keys = |name| Ok(entries(schema, name)?.map(|(key, _)| Name::from(key)).collect());
            parts.push(Term::Others {
                names: keys("properties")?,
                patterns: keys("patternProperties")?,
                value,
            });
        }
        Ok(parts)
    }

    fn dependencies(&mut self, schema: &'a Value) -> Lowered<'a, Parts> {
        let (is_early, is_late) = (self.has(..=Draft::Draft7), self.has(Draft::Draft201909..));
        let mut parts = Parts::new();
        for (name, _) in
            [("dependencies", is_early), ("dependentRequired", is_late), ("dependentSchemas", is_late)]
                .into_iter()
                .filter(|(_, has)| *has)
        {
            for (key, dependency) in entries(schema, name)? {
                let then = match dependency {
                    Value::Array(_) => {
                        let required = names(&schema[name], key)?
                            .into_iter()
                            .map(|name| Term::Required(name.into()))
                            .collect();
                        self.conjunction(required)
                    }
                    _ => self.subschema(dependency)?,
                };
                let test = self
                    .conjunction(vec![Term::Type(Types::of(JsonType::Object)), Term::Required(key.into())]);
                parts.push(Term::If { test, then, otherwise: self.term(Term::TRUE) });
            }
        }
        Ok(parts)
    }
}

fn marks(schema: &Value) -> Option<Marks> {
    let marks = Marks {
        default: schema.get("default").filter(|default| !default.is_null()).cloned(),
        defaults_to_null: schema.get("default").is_some_and(Value::is_null),
        deprecated: schema["deprecated"] == true,
        read_only: schema["readOnly"] == true,
        immutable: schema["immutable"] == true || schema["x-immutable"] == true,
        format: schema["format"].as_str().map(Name::from),
        ..Marks::default()
    };
    (marks != Marks::default()).then_some(marks)
}
