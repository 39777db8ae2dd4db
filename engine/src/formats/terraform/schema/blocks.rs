//! The blocks and attributes of a dump's entities.

use std::fmt;
use std::rc::Rc;

use foldhash::HashMap;
use serde::de::value::MapAccessDeserializer;
use serde::de::{self, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::pieces::Pieces;
use super::types::{BlockSyntax, Type};
use crate::model::{
    Access, Bounds, Entity, EntityKind, Field, Kind, Name, Presence, Shape, ShapeId, ShapesBuilder, Syntax,
};
use crate::read::Entries;

#[derive(Default, Deserialize)]
#[serde(default, expecting = "an object with a `block`")]
pub struct EntitySpec {
    version: u64,
    block: Body,
    /// Identities have attributes in place of a block.
    attributes: Entries<Attribute>,
}

#[derive(Default, Deserialize)]
#[serde(default, expecting = "a block")]
struct Block {
    attributes: Entries<Attribute>,
    block_types: Entries<NestedBlock>,
    deprecated: bool,
    deprecation_message: Option<Name>,
}

#[derive(Default, Deserialize)]
#[serde(default, expecting = "an attribute")]
struct Attribute {
    r#type: Option<Type>,
    nested_type: Option<Box<NestedType>>,
    #[serde(alias = "required_for_import")]
    required: bool,
    optional: bool,
    computed: bool,
    sensitive: bool,
    write_only: bool,
    deprecated: bool,
    deprecation_message: Option<Name>,
}

#[derive(Deserialize)]
#[serde(expecting = "a nested type")]
struct NestedType {
    nesting_mode: Nesting,
    #[serde(default)]
    attributes: Entries<Attribute>,
    #[serde(default)]
    min_items: u64,
    #[serde(default)]
    max_items: u64,
}

#[derive(Deserialize)]
#[serde(expecting = "a nested block")]
struct NestedBlock {
    nesting_mode: Nesting,
    #[serde(default)]
    block: Body,
    #[serde(default)]
    min_items: u64,
    #[serde(default)]
    max_items: u64,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Nesting {
    Single,
    Group,
    List,
    Set,
    Map,
}

/// The value of a `block`.
enum Body {
    Inline(Rc<Block>),
    Piece(usize),
}

impl Default for Body {
    fn default() -> Self {
        Self::Inline(Rc::default())
    }
}

impl<'de> Deserialize<'de> for Body {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(BodyVisitor)
    }
}

struct BodyVisitor;

impl<'de> Visitor<'de> for BodyVisitor {
    type Value = Body;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a block")
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<Body, E> {
        number.try_into().map(Body::Piece).map_err(E::custom)
    }

    fn visit_map<A: MapAccess<'de>>(self, members: A) -> Result<Body, A::Error> {
        Deserialize::deserialize(MapAccessDeserializer::new(members)).map(Body::Inline)
    }
}

/// Lowers the entities of one dump, and each of its pieces once.
pub struct Lowering<'p> {
    pub shapes: ShapesBuilder,
    pieces: &'p Pieces,
    /// The pieces that the entity at hand has needed.
    parsed: HashMap<usize, Rc<Block>>,
    /// For each piece that was ever parsed.
    is_legacy: HashMap<usize, bool>,
    objects: HashMap<(usize, BlockSyntax), Object>,
}

/// A nested block's shape, and its deprecation notice.
type Object = (ShapeId, Option<Name>);

impl<'p> Lowering<'p> {
    pub fn new(pieces: &'p Pieces) -> Self {
        let (shapes, parsed, is_legacy, objects) = Default::default();
        Self { shapes, pieces, parsed, is_legacy, objects }
    }

    pub fn entity(&mut self, spec: &EntitySpec, kind: EntityKind) -> Result<Entity, String> {
        self.parsed.clear();
        let syntax = BlockSyntax::allowed_if(self.is_legacy(&spec.block)?);
        let block = self.block(&spec.block)?;
        let mut fields = self.fields(&block, syntax)?;
        fields.extend(lower_attributes(&spec.attributes, BlockSyntax::Refused, &mut self.shapes)?);
        let entity = super::entity(kind, fields, &mut self.shapes);
        Ok(Entity {
            state_version: entity.state.map(|_| spec.version),
            deprecation: deprecation(block.deprecated, &block.deprecation_message),
            ..entity
        })
    }

    /// Whether the pieces that no entity has needed are sound too.
    pub fn can_parse_the_rest(&self) -> bool {
        (0..self.pieces.count())
            .all(|number| self.is_legacy.contains_key(&number) || self.parse(number).is_ok())
    }

    fn parse(&self, number: usize) -> Result<Block, String> {
        let json = self.pieces.get(number).ok_or("a `block` is a number, and has to be an object")?;
        serde_json::from_str(json).map_err(|error| error.to_string())
    }

    fn block(&mut self, body: &Body) -> Result<Rc<Block>, String> {
        let number = match *body {
            Body::Inline(ref block) => return Ok(Rc::clone(block)),
            Body::Piece(number) => number,
        };
        if !self.parsed.contains_key(&number) {
            self.parsed.insert(number, self.parse(number)?.into());
        }
        Ok(Rc::clone(&self.parsed[&number]))
    }

    /// Whether the old plugin SDK could have declared it, with all the blocks within.
    fn is_legacy(&mut self, body: &Body) -> Result<bool, String> {
        if let Some(&known) = body.number().and_then(|number| self.is_legacy.get(&number)) {
            return Ok(known);
        }
        let block = self.block(body)?;
        let mut is_legacy = block
            .attributes
            .iter()
            .all(|(_, attribute)| attribute.r#type.as_ref().is_some_and(Type::is_legacy));
        for (_, nested) in block.block_types.iter() {
            is_legacy &= self.is_legacy(&nested.block)?;
        }
        self.is_legacy.extend(body.number().map(|number| (number, is_legacy)));
        Ok(is_legacy)
    }

    fn fields(&mut self, block: &Block, syntax: BlockSyntax) -> Result<Vec<Field>, String> {
        let mut fields = lower_attributes(&block.attributes, syntax, &mut self.shapes)?;
        for (name, nested) in block.block_types.iter() {
            if block.attributes.get(name).is_some() {
                return Err(format!("`{name}` is both an attribute and a block"));
            }
            let (object, deprecation) =
                self.object(&nested.block, syntax).map_err(|cause| format!("in `{name}`: {cause}"))?;
            let shape =
                nested.nesting_mode.wrap(object, nested.min_items, nested.max_items, &mut self.shapes);
            fields.push(Field {
                presence: Presence::required_if(nested.min_items > 0),
                syntax: Syntax::Block,
                deprecation,
                ..Field::new(name, shape)
            });
        }
        Ok(fields)
    }

    fn object(&mut self, body: &Body, syntax: BlockSyntax) -> Result<Object, String> {
        let key = body.number().map(|number| (number, syntax));
        if let Some(known) = key.and_then(|key| self.objects.get(&key)) {
            return Ok(known.clone());
        }
        let block = self.block(body)?;
        let fields = self.fields(&block, syntax)?;
        let object = (
            self.shapes.add(Kind::object(fields)),
            deprecation(block.deprecated, &block.deprecation_message),
        );
        self.objects.extend(key.map(|key| (key, object.clone())));
        Ok(object)
    }
}

impl Body {
    fn number(&self) -> Option<usize> {
        if let Self::Piece(number) = *self { Some(number) } else { None }
    }
}

fn lower_attributes(
    attributes: &Entries<Attribute>,
    blocks: BlockSyntax,
    shapes: &mut ShapesBuilder,
) -> Result<Vec<Field>, String> {
    attributes.iter().map(|(name, attribute)| attribute.lower(name, blocks, shapes)).collect()
}

impl Attribute {
    fn lower(&self, name: &str, blocks: BlockSyntax, shapes: &mut ShapesBuilder) -> Result<Field, String> {
        let unmarked = match (&self.nested_type, &self.r#type) {
            (Some(nested), _) => {
                let members = lower_attributes(&nested.attributes, BlockSyntax::Refused, shapes)
                    .map_err(|cause| format!("in `{name}`: {cause}"))?;
                let object = shapes.add(Kind::object(members));
                Field::new(name, nested.nesting_mode.wrap(object, nested.min_items, nested.max_items, shapes))
            }
            (None, Some(plain)) => plain.field(name, blocks, shapes),
            (None, None) => return Err(format!("attribute `{name}` has neither `type` nor `nested_type`")),
        };
        let access = match self {
            Self { write_only: true, .. } => Access::WriteOnly,
            Self { computed: true, optional: false, required: false, .. } => Access::ReadOnly,
            _ => Access::ReadWrite,
        };
        Ok(Field {
            presence: Presence::required_if(self.required),
            access,
            computed: self.computed,
            sensitive: self.sensitive,
            deprecation: deprecation(self.deprecated, &self.deprecation_message),
            ..unmarked
        })
    }
}

impl Nesting {
    fn wrap(self, object: ShapeId, min_items: u64, max_items: u64, shapes: &mut ShapesBuilder) -> ShapeId {
        let kind = match self {
            Self::Single | Self::Group => return object,
            Self::List => Kind::List(object),
            Self::Set => Kind::Set(object),
            Self::Map => Kind::Map(object),
        };
        // A minimum of one is the field's presence, and is not said twice.
        let size = Bounds {
            min: if min_items > 1 { min_items } else { 0 },
            max: (max_items > 0).then_some(max_items),
        };
        shapes.add(Shape { size, ..kind.into() })
    }
}

fn deprecation(deprecated: bool, message: &Option<Name>) -> Option<Name> {
    deprecated.then(|| message.clone().unwrap_or_default())
}
