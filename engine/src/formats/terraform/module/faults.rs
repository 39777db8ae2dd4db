//! What makes `init` or `plan` refuse a module, whoever calls it.

use std::collections::{BTreeMap, BTreeSet};

use super::parts::{CALL_META, block_name};
use super::variables::{default_of, flag};
use crate::budget::Budget;
use crate::documents::{Form, Tree};
use crate::formats::terraform::evaluation::{Meter, Type, Value};
use crate::formats::terraform::files::{self, written_address};
use crate::model::module::{Address, Arguments, Key, Module, Move, Repetition};
use crate::model::{Fault, FaultKind, Path};
use crate::version::Constraint;

/// `modules` are the code of `module`, its own first.
pub fn all(module: &Module, modules: &[&files::Module], meter: &Meter, budget: &Budget) -> Vec<Fault> {
    let refused = |place, cause| Fault::everywhere(place, FaultKind::ModuleRefused(cause));
    let mut faults = Vec::new();
    for (index, code) in modules.iter().enumerate() {
        for block in code.blocks_of("variable") {
            let (name, cause) = (block.label(0), of_variable(block.label(0), &block.body, meter));
            faults.extend(cause.map(|cause| match index {
                0 => refused(Path::ROOT.field(name), cause.to_owned()),
                _ => refused(Path::ROOT, format!("in a child, of the variable `{name}`, {cause}")),
            }));
        }
        faults.extend(of_blocks(code).into_iter().map(|cause| refused(Path::ROOT, cause)));
    }
    faults.extend(of_moves(module).into_iter().map(|cause| refused(Path::ROOT, cause)));

    let failing =
        module.code.refusals(&Arguments::new(), budget).into_iter().filter(|refusal| refusal.is_sure);
    faults.extend(failing.filter_map(|refusal| {
        let rule = refusal.reason.failed_rule()?.source.clone();
        Some(Fault::everywhere(refusal.place, FaultKind::DefaultRefused { rule }))
    }));
    faults
}

fn of_variable(name: &str, body: &Tree, meter: &Meter) -> Option<&'static str> {
    let of = match body.get("type") {
        Some(quoted) if quoted.text().is_some() && quoted.form != Form::Ambiguous => {
            return Some("its type is in quotes, as only versions before 0.12 wrote it");
        }
        Some(written) => Type::declared(written, meter),
        None => Some(Type::Any),
    };
    let Some(of) = of else { return Some("its `type` is no type constraint") };
    match body.get("default").map(|written| default_of(written, &of, meter)) {
        _ if CALL_META.contains(&name) || name == "locals" => Some("its name is reserved"),
        Some(Err(_)) => Some("its default does not convert to its type"),
        Some(Ok(Value::Null)) if flag(body, "nullable") == Some(false) => {
            Some("its default is null, and it is not nullable")
        }
        _ => None,
    }
}

fn of_blocks(code: &files::Module) -> Vec<String> {
    let named = ["variable", "output"]
        .into_iter()
        .flat_map(|kind| code.blocks_of(kind).map(move |block| format!("{kind} {}", block.label(0))));
    let addressed =
        code.blocks_of("resource").chain(code.blocks_of("module")).map(|block| block_name(block).into());
    let mut seen = BTreeSet::new();
    let repeated = named.chain(addressed).filter(|name| !seen.insert(name.clone()));
    let mut causes: Vec<String> = repeated.map(|name| format!("`{name}` is declared twice")).collect();

    let ends = code
        .blocks_of("moved")
        .chain(code.blocks_of("removed"))
        .flat_map(|block| ["from", "to"].map(|end| block.body.get(end)));
    let is_address = |end: &str| Address::parse(end).is_some() || end.split('.').any(|name| name == "data");
    let unreadable = ends.flatten().filter_map(written_address).filter(|end| !is_address(end));
    causes.extend(unreadable.map(|end| format!("`{end}` is no address with constant keys")));

    let providers = code.declarations().into_values().filter_map(|declared| declared.version);
    let constraints = code.required_versions().into_iter().chain(providers).filter_map(Tree::text);
    causes.extend(constraints.filter_map(|written| written.parse::<Constraint>().err()));
    causes
}

fn of_moves(module: &Module) -> Vec<String> {
    let is_declared = |address: &Address| module.block(address).is_some();
    let (mut causes, mut sources) = (Vec::new(), BTreeMap::new());
    for statement @ Move { from, to } in module.refactoring.moves() {
        let is_single = module.block(from).is_some_and(|block| block.repetition == Repetition::Single);
        let is_keyless = from.iter().all(|step| matches!(step.key, Key::None | Key::Any));
        let has_plain_parents = (1..from.len()).all(|end| {
            from[end - 1].key == Key::Any
                || module.block(&from[..end]).is_some_and(|call| call.repetition == Repetition::Single)
        });
        if is_keyless && has_plain_parents && (statement.is_whole() && is_declared(from) || is_single) {
            causes.push(format!("`{from}` is moved, and still declared"));
        } else if sources.insert(to, from).is_some_and(|other| other != from) {
            causes.push(format!("two addresses are moved to `{to}`"));
        } else if module.refactoring.follow(from.clone()) == *from {
            causes.push(format!("the moves from `{from}` lead back to it"));
        }
    }
    for removal in module.refactoring.removals() {
        if removal.from.iter().any(|step| !matches!(step.key, Key::None | Key::Any)) {
            causes.push(format!("`{}` is removed, and names an instance", removal.from));
        } else if is_declared(&removal.from) {
            causes.push(format!("`{}` is removed, and still declared", removal.from));
        }
    }
    causes
}
