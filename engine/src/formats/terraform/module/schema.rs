//! Lowers a module to the model: one entity, whose input is its variables and whose output is its outputs.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::BuildHasher;

use foldhash::quality::FixedState;

use super::conditions::Translator;
use super::conversions::Calls;
use super::outputs::Outputs;
use super::package::Package;
use super::parts::{Parts, block_name, nested};
use super::run::Frame;
use super::variables::flag;
use super::{faults, needs};
use crate::budget::Budget;
use crate::documents::{Data, Tree};
use crate::formats::ReadError;
use crate::formats::terraform::evaluation::Meter;
use crate::formats::terraform::files::{self, written_address};
use crate::model::module::{
    Address, Block, Content, Disposal, Key, Likeness, Module, Move, Refactoring, Removal, Step, Variable,
};
use crate::model::{
    Entity, EntityId, EntityKind, Evidence, Fact, Field, Kind, Name, NotChecked, Schema, ShapesBuilder, Side,
};
use crate::origin::Pin;
use crate::read::InputError;

const BLIND_SPOT: &str =
    "What a module sets on its resources is not compared, so a plan may still update or replace them.";
/// Modules that call each other twice over have exponentially many blocks.
const MAX_BLOCKS: usize = 20_000;
const MAX_NESTING: usize = 12;
/// How many times its text the parsed expressions of a module take.
const BYTES_FOR_EACH_WRITTEN: usize = 8;

pub fn read(package: &Package, budget: &Budget) -> Result<Schema, ReadError> {
    let meter = &Meter::new(budget);
    let modules: Vec<&files::Module> = package.modules().map(|(_, module)| module).collect();
    let parts = Parts::new(package, meter);
    let mut layout = Layout {
        parts: &parts,
        modules: &modules,
        blocks: BTreeMap::new(),
        refactoring: Refactoring::default(),
    };
    layout.add(0, &Address::default())?;
    let Layout { blocks, refactoring, .. } = layout;

    let mut shapes = ShapesBuilder::default();
    let (inputs, variables) = variables(&parts, modules[0], &mut shapes, meter);
    let outputs = Outputs::new(&parts, &modules, &mut shapes).fields();
    let unseen = blocks.iter().filter(|(_, block)| matches!(block.content, Content::Unseen(_)));
    let unseen: BTreeSet<String> = unseen.map(|(name, _)| name.to_string()).collect();
    let module = Module {
        variables,
        likenesses: likenesses(modules[0]),
        blocks,
        refactoring,
        needs: needs::of(&modules),
        digest: blake3::hash(package.substance().as_bytes()).into(),
        size: package.size() * BYTES_FOR_EACH_WRITTEN,
        code: Box::new(parts),
    };
    let entity = Entity {
        input: Some(shapes.add(Kind::object(inputs))),
        output: Some(shapes.add(Kind::object(outputs))),
        faults: faults::all(&module, &modules, meter, budget),
        ..Entity::default()
    };
    if let Some(limit) = meter.take_reached() {
        return Err(
            InputError::at("the module", format!("its variables could not be read within {limit}")).into()
        );
    }
    let entities = BTreeMap::from([(EntityId::new(EntityKind::Module, ""), entity)]);
    let mut schema = Schema::new(
        entities,
        shapes.finish(),
        &Calls,
        vec![Fact::Defaults, Fact::Deprecation, Fact::Sensitivity],
    );
    schema.module = Some(Box::new(module));
    schema.not_checked.push(NotChecked::BlindSpot(BLIND_SPOT));
    schema.not_checked.extend((!unseen.is_empty()).then_some(NotChecked::UnseenChildren(unseen)));
    Ok(schema)
}

fn variables(
    parts: &Parts,
    code: &files::Module,
    shapes: &mut ShapesBuilder,
    meter: &Meter,
) -> (Vec<Field>, BTreeMap<Name, Variable>) {
    let (part, mut fields, mut variables) = (parts.root(), Vec::new(), BTreeMap::new());
    let frame = &Frame::of_any_call(part, meter);
    let notices: BTreeMap<&str, &str> = code
        .blocks_of("variable")
        .filter_map(|block| Some((block.label(0), block.body.text_at("deprecated")?)))
        .collect();
    for (name, variable) in &part.variables {
        let deprecation = notices.get(name.as_str()).map(|&notice| notice.into());
        fields.push(Field { deprecation, ..variable.field(name, shapes) });
        let values = variable.values(shapes);
        let mut translator = Translator { part, frame, meter, shapes };
        let validations =
            variable.conditions.iter().map(|condition| translator.validation(name, condition)).collect();
        variables.insert(name.clone(), Variable { is_nullable: variable.is_nullable, values, validations });
    }
    (fields, variables)
}

/// The blocks of a module and its children, each under its address.
struct Layout<'l> {
    parts: &'l Parts,
    modules: &'l [&'l files::Module],
    blocks: BTreeMap<Name, Block>,
    refactoring: Refactoring,
}

impl Layout<'_> {
    fn add(&mut self, index: usize, call: &Address) -> Result<(), InputError> {
        if call.len() > MAX_NESTING {
            let cause =
                format!("its calls go round in a circle, or nest deeper than the limit of {MAX_NESTING}");
            return Err(InputError::at(call.to_string(), cause));
        }
        let code = self.modules[index];
        self.refactoring.add_called(call, &refactoring(code));
        if self.blocks.len() + self.refactoring.moves().count() > MAX_BLOCKS {
            return Err(InputError::at(
                "the module",
                format!("it has more than the limit of {MAX_BLOCKS} blocks"),
            ));
        }
        for block in code.blocks_of("resource").chain(code.blocks_of("module")) {
            let name = block_name(block);
            let Some(declared) = self.parts.0[index].blocks.get(&name) else { continue };
            let address = call.join(&[Step { name, key: Key::Any }]);
            let content = match &declared.child {
                Some(_) => Content::Child,
                None if block.kind == "module" => Content::Unseen(source_and_version(&block.body)),
                None => Content::Resource { r#type: block.label(0).into(), settings: settings(&block.body) },
            };
            let repetition = declared.instances.repetition();
            let is_new =
                self.blocks.insert(Address::block_of(&address), Block { repetition, content }).is_none();
            if let (Some((child, _)), true) = (&declared.child, is_new) {
                self.add(*child, &address)?;
            }
        }
        Ok(())
    }
}

pub fn refactoring(code: &files::Module) -> Refactoring {
    let end = |body: &Tree, end| Address::parse(written_address(body.get(end)?)?);
    let mut refactoring = Refactoring::default();
    for body in code.blocks_of("moved").map(|block| &block.body) {
        if let Some((from, to)) = end(body, "from").zip(end(body, "to")) {
            refactoring.add_move(Move { from, to });
        }
    }
    for body in code.blocks_of("removed").map(|block| &block.body) {
        let disposal = match nested(body, "lifecycle").iter().find_map(|lifecycle| flag(lifecycle, "destroy"))
        {
            Some(true) => Disposal::Destroy,
            Some(false) => Disposal::Forget,
            None => Disposal::Unsaid,
        };
        end(body, "from").into_iter().for_each(|from| refactoring.add_removal(Removal { from, disposal }));
    }
    refactoring
}

/// A source without the credentials that it may hold.
fn source_and_version(call: &Tree) -> Name {
    let source = call.text_at("source").unwrap_or_default();
    let (origin, version) = match Pin::module(source) {
        Ok(Pin { origin, version }) => (origin.to_string(), version),
        Err(_) => (super::callers::unfetchable(source), None),
    };
    let version = version.as_deref().or(call.text_at("version"));
    [Some(origin.as_str()), version].into_iter().flatten().collect::<Vec<_>>().join(" ").into()
}

/// A hash of each argument that has a value of its own.
fn settings(body: &Tree) -> BTreeSet<u64> {
    let arguments = body.members().iter().filter(|(name, _)| name != "count" && name != "for_each");
    arguments.map(|(name, value)| hash((name, written(value)))).collect()
}

/// The text of a value, however it is laid out.
fn written(value: &Tree) -> String {
    match &value.data {
        Data::Unknown(source) => source.iter().flat_map(|source| source.split_whitespace()).collect(),
        Data::List(items) => items.iter().map(written).collect::<Vec<_>>().join(","),
        Data::Map(members) => {
            members.iter().map(|(name, member)| format!("{name}={{{}}}", written(member))).collect()
        }
        _ => value.to_value().to_string(),
    }
}

fn hash(value: impl std::hash::Hash) -> u64 {
    FixedState::default().hash_one(value)
}

fn likenesses(code: &files::Module) -> Vec<Likeness> {
    let mut likenesses = Vec::new();
    let mut add = |side, name: &str, evidence: Evidence, text: &str| {
        likenesses.push(Likeness { side, name: name.into(), hash: hash((&evidence, text)), evidence });
    };
    for (kind, side) in [("variable", Side::Input), ("output", Side::Output)] {
        for block in code.blocks_of(kind) {
            if let Some(value) = block.body.get("value").filter(|value| value.is_unknown()) {
                add(side, block.label(0), Evidence::SameExpression, &written(value));
            }
            if let Some(description) = block.body.text_at("description").filter(|text| !text.is_empty()) {
                add(side, block.label(0), Evidence::SameDescription, description);
            }
        }
    }
    let users = code.blocks_of("resource").chain(code.blocks_of("module"));
    let mut pending: Vec<(String, &Tree)> =
        users.map(|block| (block.label(0).to_owned(), &block.body)).collect();
    while let Some((place, value)) = pending.pop() {
        let variable = written_address(value).and_then(|source| source.strip_prefix("var."));
        variable.into_iter().for_each(|name| add(Side::Input, name, Evidence::SameArgument, &place));
        pending.extend(value.members().iter().map(|(name, member)| (format!("{place}.{name}"), member)));
        pending.extend(value.items().iter().map(|item| (place.clone(), item)));
    }
    likenesses
        .retain(|likeness| !likeness.name.contains(|c: char| !(c.is_alphanumeric() || "_-".contains(c))));
    likenesses
}
