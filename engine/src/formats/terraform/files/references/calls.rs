//! What function calls read, beyond the references among their arguments.

use super::{Collector, TemplateCall};
use crate::documents::{Position, Purpose};
use crate::formats::terraform::files::chain::{
    Chain, ReadContext, SOME_ITEM, Traversal, name_of, named, unwritten,
};
use crate::formats::terraform::syntax::{Call, Expression, Kind, Part};
use crate::model::{EntityId, EntityKind};

impl Collector<'_> {
    pub(super) fn call(&mut self, call: &Call, at: Position) {
        let (name, is_tried) = (call.name.as_str(), self.is_tried);
        match name.split("::").collect::<Vec<_>>()[..] {
            ["provider", provider, function] => self.found.traversals.push(Traversal {
                entity: EntityId::new(EntityKind::Function, function),
                name: provider.into(),
                accesses: Vec::new(),
                reading: ReadContext { purpose: Purpose::Call, detour: None, at },
            }),
            ["lookup"] => self.lookup(call, at),
            ["templatefile" | "templatestring"] => self.template(call, at),
            _ => {}
        }
        for (index, argument) in call.arguments.iter().enumerate() {
            let purpose = match (name, index) {
                ("can" | "issensitive" | "nonsensitive", _) => Purpose::Value,
                ("keys" | "length" | "lookup", 0) => self.purpose_of_outline(),
                _ => self.purpose,
            };
            self.is_tried = is_tried || name == "can" || name == "try" && index + 1 < call.arguments.len();
            self.with(purpose, argument);
        }
        self.is_tried = is_tried;
    }

    /// It is an index, except that a default takes the place of what is not there.
    fn lookup(&mut self, call: &Call, at: Position) {
        let Some((chain, _)) = self.looked_up(call).and_then(|written| self.meaning(written)) else { return };
        let is_tried = self.is_tried;
        self.is_tried |= call.arguments.len() > 2;
        self.add(chain, Some(1), at);
        self.is_tried = is_tried;
    }

    fn template(&mut self, call: &Call, at: Position) {
        let [template, variables, ..] = &call.arguments[..] else { return };
        let written = self.operand(variables);
        let Some((variables, _)) = self.meaning(written) else { return };
        let path = if call.name == "templatefile" { self.path(template) } else { None };
        self.found.templates.push(TemplateCall { path, variables: unwritten(variables), at });
    }

    /// A file's path from the module's directory, if it is written out.
    fn path(&mut self, path: &Expression) -> Option<String> {
        let Kind::Template(parts) = &path.kind else { return path.text().map(str::to_owned) };
        let [Part::Interpolation(start), Part::Literal(rest)] = &parts[..] else { return None };
        let is_directory = self.written(start)?.first().and_then(name_of)? == "path";
        is_directory.then(|| format!(".{rest}"))
    }

    /// The type of a variable reads each attribute that it names from what the variable is given.
    pub(super) fn constraint(&mut self, constraint: &Expression) {
        if self.block.kind == "variable" {
            self.constrained(vec![named("var", None), named(self.block.label(0), None)], constraint);
        }
    }

    fn constrained(&mut self, mut value: Chain, constraint: &Expression) {
        let Some(Call { name, arguments, .. }) = constraint.call() else { return };
        let Some(inner) = arguments.first() else { return };
        match (name.as_str(), &inner.kind) {
            ("optional", _) => self.constrained(value, inner),
            ("list" | "map" | "set", _) => {
                value.push(SOME_ITEM);
                self.constrained(value, inner);
            }
            ("object", Kind::Object(members)) => {
                for (key, member) in members {
                    let Some(name) = key.text() else { continue };
                    let attribute = [value.as_slice(), &[named(name, None)]].concat();
                    self.is_tried = member.call().is_some_and(|wrapper| wrapper.name == "optional");
                    self.add(attribute.clone(), Some(1), self.position(key));
                    self.constrained(attribute, member);
                }
                self.is_tried = false;
            }
            _ => {}
        }
    }
}
