//! Walks the shapes of one entity beside its definition, and notes what that says of each path.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value as Json;

use super::attribute::{self, Attribute, Members};
use super::conditions::{self, Conditional};
use super::registrations::Definition;
use super::validators::Values;
use super::{framework, sdk};
use crate::annotations::go::{Machine, Value};
use crate::annotations::{Facts, List};
use crate::model::{Access, EntityKind, Field, Kind, Node, Path, Presence, Scalar, Syntax};
use crate::read::{InputError, normalise_numbers};

/// For one schema, with up to several thousand attributes.
const SCHEMA_STEPS: usize = 250_000;
/// For the code that takes part in one resource's plan.
const PLAN_STEPS: usize = 100_000;
/// The SDK adds these, and they stand in no map.
const IMPLICIT: [&str; 2] = ["id", "timeouts"];

/// Why nothing is known of an entity.
#[derive(Debug, thiserror::Error)]
pub enum Unread {
    #[error("its definition was not found")]
    NotFound,
    #[error("its schema is too large, or is built by code that could not be followed")]
    NotFollowed,
    #[error("only the source has `{0}`")]
    OnlyInSource(Path),
    #[error("the source lacks `{0}`")]
    OnlyInDump(Path),
    #[error("the source disagrees on whether `{0}` is required")]
    Requirement(Path),
}

impl Unread {
    pub fn is_difference(&self) -> bool {
        !matches!(self, Self::NotFound | Self::NotFollowed)
    }
}

pub fn entity<'a>(
    machine: &mut Machine<'a>,
    definition: Definition<'a>,
    kind: EntityKind,
    root: Node,
) -> Result<Result<Facts, Unread>, InputError> {
    let is_resource = kind == EntityKind::Resource;
    let conditional = machine.attempt(PLAN_STEPS, |machine| match definition {
        _ if !is_resource => Conditional::default(),
        Definition::Sdk(resource) => conditions::of_sdk(machine, resource),
        Definition::Framework(resource) => conditions::of_framework(machine, resource),
    })?;
    let conditional = conditional.unwrap_or_else(Conditional::everything);
    let facts = machine.attempt(SCHEMA_STEPS, |machine| {
        let (body, is_never_updated) = match definition {
            Definition::Sdk(resource) => (resource, sdk::lacks(machine, resource, "Update")),
            Definition::Framework(entity) => (framework::schema_of(machine, entity), false),
        };
        let notice = attribute::notice(machine.field(body, "DeprecationMessage")).map(str::to_owned);
        let is_sdk = matches!(definition, Definition::Sdk(_));
        let mut survey =
            Survey { machine, is_sdk, is_never_updated, conditional, parents: Vec::new(), rows: Vec::new() };
        survey.body(Some(body), root)?;
        Ok(Facts { notice, ..facts(survey.rows, is_resource) })
    })?;
    Ok(facts.unwrap_or(Err(Unread::NotFollowed)))
}

/// What is known of one path.
struct Row<'a> {
    names: Vec<&'a str>,
    is_input: bool,
    is_deprecated: bool,
    attribute: Attribute<'a>,
}

struct Survey<'m, 'a> {
    machine: &'m mut Machine<'a>,
    is_sdk: bool,
    /// Then the SDK demands that every argument at the top replaces, unless it is computed.
    is_never_updated: bool,
    conditional: Conditional<'a>,
    parents: Vec<&'a str>,
    /// Each is followed by those below it.
    rows: Vec<Row<'a>>,
}

impl<'a> Survey<'_, 'a> {
    fn path_of(&self, name: &str) -> Path {
        Path::of_names(self.parents.iter().copied().chain([name]))
    }

    fn body(&mut self, body: Option<Value<'a>>, object: Node) -> Result<(), Unread> {
        let Members { declared, is_open } = match body {
            Some(body) if self.is_sdk => sdk::members(self.machine, body),
            Some(body) => framework::members(self.machine, body),
            None => Members { is_open: true, ..Members::default() },
        };
        let is_top = self.parents.is_empty();
        if is_top && is_open && declared.is_empty() {
            return Err(Unread::NotFollowed);
        }
        let strays = declared.iter().filter(|(name, member)| member.is_sure && object.field(name).is_none());
        if let Some(name) = strays.map(|(name, _)| name).min() {
            return Err(Unread::OnlyInSource(self.path_of(name)));
        }
        for field in object.fields() {
            let (node, name) = (object.at(field.shape), field.name.as_str());
            match declared.get_key_value(name) {
                Some((name, member)) if self.is_sdk => {
                    let attribute = sdk::attribute(self.machine, member.value);
                    self.member(name, attribute, field, node)?;
                }
                Some((name, member)) => {
                    let attribute = framework::attribute(self.machine, member.value, &self.parents);
                    self.member(name, attribute, field, node)?;
                }
                None if self.is_sdk && is_top && IMPLICIT.contains(&name) => {}
                None if is_open => self.member(self.machine.keep(name), Attribute::default(), field, node)?,
                None => return Err(Unread::OnlyInDump(self.path_of(name))),
            }
        }
        Ok(())
    }

    fn member(
        &mut self,
        name: &'a str,
        mut attribute: Attribute<'a>,
        field: &Field,
        node: Node,
    ) -> Result<(), Unread> {
        if !self.machine.spend(1 + self.parents.len()) {
            return Err(Unread::NotFollowed);
        }
        // A dump has no flags for blocks, nor for the members of an object type.
        let has_flags = field.syntax != Syntax::Block
            && matches!(field.presence, Presence::Required | Presence::Optional);
        let is_comparable = has_flags && field.access != Access::Nominal;
        if is_comparable
            && attribute.is_required.is_some_and(|is_required| is_required != field.is_required())
        {
            return Err(Unread::Requirement(self.path_of(name)));
        }
        let is_plain_argument = has_flags && !field.computed && field.access == Access::ReadWrite;
        if self.is_never_updated && self.parents.is_empty() && is_plain_argument {
            attribute.replaces.get_or_insert(true);
        }
        let (_, inner) = node.innermost();
        attribute.default = match attribute.default {
            _ if field.presence == Presence::Required => Some(Json::Null),
            default => default.and_then(|default| converted(default, node)),
        };

        self.parents.push(name);
        if attribute.replaces == Some(false) && self.conditional.covers(&self.parents) {
            attribute.replaces = None;
        }
        let (index, body) = (self.rows.len(), attribute.body);
        self.rows.push(Row {
            names: self.parents.clone(),
            is_input: field.access != Access::ReadOnly,
            is_deprecated: field.deprecation.is_some() || attribute.notice.is_some(),
            attribute,
        });
        if inner.is_object() {
            self.members_of(index, body, node)?;
        }
        self.parents.pop();
        Ok(())
    }

    /// Adds the rows below the one at `index`, and passes marks between it and them.
    fn members_of(&mut self, index: usize, body: Option<Value<'a>>, node: Node) -> Result<(), Unread> {
        self.body(body, node.innermost().1)?;
        let Some((block, members)) = self.rows[index..].split_first_mut() else { return Ok(()) };
        let own = block.attribute.replaces;
        let may_replace = |row: &Row| row.is_input && row.attribute.replaces != Some(false);
        let holds_mark = members.iter().any(may_replace);
        // An item of a set that changes is taken out and put in again, with every member that it has.
        let is_spread = holds_mark && matches!(node.kind(), Kind::Set(_))
            || block.attribute.covers_members && own.is_none();
        for Row { is_input, attribute, .. } in members {
            *is_input &= block.is_input;
            if block.attribute.covers_members && own == Some(true) {
                attribute.replaces = own;
            } else if is_spread {
                attribute.replaces = attribute.replaces.filter(|replaces| *replaces);
            }
        }
        // Adding or dropping a block changes its members.
        block.attribute.replaces = own.filter(|replaces| *replaces || !holds_mark);
        Ok(())
    }
}

/// The SDK's defaults are untyped. The result is none where it is not sure what becomes of one.
fn converted(value: Json, node: Node) -> Option<Json> {
    match (value, node.scalar()) {
        (value @ Json::Null, _)
        | (value @ (Json::Array(_) | Json::Object(_)), None)
        | (value @ Json::Bool(_), Some(Scalar::Bool))
        | (value @ Json::Number(_), Some(Scalar::Integer | Scalar::Number))
        | (value @ Json::String(_), Some(Scalar::String)) => Some(value),
        (Json::Number(number), Some(Scalar::String)) => Some(number.to_string().into()),
        (Json::String(text), Some(Scalar::Bool)) => text.parse::<bool>().ok().map(Json::from),
        (Json::String(text), Some(Scalar::Integer | Scalar::Number)) => {
            text.parse().ok().map(|number| normalise_numbers(Json::Number(number)))
        }
        _ => None,
    }
}

/// A list that is complete leaves out the paths of which there is nothing to say.
fn facts(rows: Vec<Row>, is_resource: bool) -> Facts {
    let all_know =
        |knows: fn(&Attribute) -> bool| rows.iter().all(|row| !row.is_input || knows(&row.attribute));
    let lists = [
        (List::Immutable, is_resource && all_know(|attribute| attribute.replaces.is_some())),
        (List::Defaults, all_know(|attribute| attribute.default.is_some())),
        (List::Allowed, all_know(|attribute| !matches!(attribute.values, Values::Unknown))),
    ];
    let complete: BTreeSet<List> = lists.into_iter().filter_map(|(list, is)| is.then_some(list)).collect();
    let mut facts = Facts { successors: successors(&rows), ..Facts::default() };
    for Row { names, is_input, attribute, .. } in rows {
        let path = || written(&names);
        facts.notices.extend(attribute.notice.map(|notice| (path(), notice.to_owned())));
        if !is_input {
            continue;
        }
        match attribute.replaces.filter(|_| is_resource) {
            Some(true) => _ = facts.immutable.insert(path()),
            Some(false) if !complete.contains(&List::Immutable) => _ = facts.mutable.insert(path()),
            _ => {}
        }
        let default =
            attribute.default.filter(|default| !default.is_null() || !complete.contains(&List::Defaults));
        facts.defaults.extend(default.map(|default| (path(), default)));
        match attribute.values {
            Values::Listed(list) => {
                facts.any_case.extend(list.ignores_case().then(path));
                facts.allowed.insert(path(), Some(list.values().to_vec()));
            }
            Values::Any if !complete.contains(&List::Allowed) => _ = facts.allowed.insert(path(), None),
            _ => {}
        }
    }
    Facts { complete, ..facts }
}

/// Each deprecated argument that conflicts with exactly one that is here to stay, whichever of the two says so.
fn successors(rows: &[Row]) -> BTreeMap<String, String> {
    let inputs = || rows.iter().filter(|row| row.is_input);
    let is_deprecated: foldhash::HashMap<&[&str], bool> =
        inputs().map(|row| (row.names.as_slice(), row.is_deprecated)).collect();
    let mut rivals: BTreeMap<&[&str], BTreeSet<&[&str]>> = BTreeMap::new();
    for row in inputs() {
        for other in &row.attribute.conflicts {
            match (row.is_deprecated, is_deprecated.get(other.as_slice())) {
                (true, Some(false)) => _ = rivals.entry(&row.names).or_default().insert(other),
                (false, Some(true)) => _ = rivals.entry(other).or_default().insert(&row.names),
                _ => {}
            }
        }
    }
    let only = rivals.into_iter().filter(|(_, rivals)| rivals.len() == 1);
    only.filter_map(|(deprecated, rivals)| Some((written(deprecated), written(rivals.first()?)))).collect()
}

fn written(names: &[&str]) -> String {
    Path::of_names(names.iter().copied()).to_string()
}
