//! The files of those who call modules: each `module` block with what is read from it, and the root module around it.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use serde::Deserialize;

use super::parts::{CALL_META, Instances, block_name};
use super::schema::refactoring;
use super::{needs, units};
use crate::budget::Budget;
use crate::documents::{
    CallBlock, Caller, DocumentKind, Instance, ModuleCall, Owner, Pin, Position, Read, Recognised, Role,
    Selector, Text, Tree, Unreadable, Workspace,
};
use crate::formats::terraform::files::{
    self, Block, CODE, InputFiles, LOCK_FILE, Modules, STATE, Sources, read_locks,
};
use crate::formats::within_folders;
use crate::model::module::{Address, Key, Step};
use crate::model::{EntityId, EntityKind, Name, without_host};
use crate::origin;
use crate::read::File;

pub const LOCKS: DocumentKind = DocumentKind::complete("terraform-lock");
/// Modules that call each other twice over have exponentially many calls.
const MAX_CALLS: usize = 50_000;
const MAX_NESTING: usize = 32;

/// Whether a file of this name may be a state, a plan or a lock file.
pub fn is_record(name: &str) -> bool {
    [".tfstate", ".json", LOCK_FILE].iter().any(|ending| name.ends_with(ending))
}

/// What a state or a lock file tells of the root module that it belongs to.
struct Record {
    directory: String,
    pins: Vec<Pin>,
    held: Option<Vec<(Address, Position)>>,
}

pub fn read(files: &[File], budget: &Budget) -> Workspace {
    let (mut sources, mut records) = (Sources::default(), Vec::new());
    let inputs = InputFiles::read(files, budget);
    let mut workspace = Workspace::read(files, budget, |name, text, _| {
        inputs.recognised(text).unwrap_or_else(|| read_file(name, text, &mut sources, &mut records))
    });
    let mut modules = sources.into_modules();
    let output_reads = modules.reads_of_outputs(&mut workspace);

    let mut walk = Walk { modules: &modules, workspace: &mut workspace, called: BTreeMap::new(), calls: 0 };
    let mut callers: BTreeMap<&str, Caller> = modules.roots().map(|root| (root, walk.root(root))).collect();
    let called = walk.called;
    for (directory, call, read) in output_reads {
        if let Some((address, owner)) = called.get(&(directory.as_str(), call)) {
            workspace.reads.push(Read { address: address.clone(), owner: Some(owner.clone()), ..read });
        }
    }
    for (directory, call) in units::calls(&inputs.units, &mut workspace) {
        callers.entry(directory).or_default().calls.push(call);
    }
    if callers.is_empty() {
        workspace.callers = records.into_iter().map(without_code).collect();
    } else {
        distribute(records, &mut callers);
        workspace.callers = callers.into_values().collect();
    }
    let mut program = modules.into_program();
    program.add_inputs(inputs, &mut workspace);
    Workspace { program: Some(Box::new(program)), ..workspace }
}

fn read_file(name: &str, text: &Text, sources: &mut Sources, records: &mut Vec<Record>) -> Recognised {
    if files::is_installed(name) {
        return Err(Unreadable::other_kind(None, "it is a copy that `init` made"));
    }
    let directory = within_folders("", files::directory(name));
    if name.ends_with(LOCK_FILE) {
        let locks = read_locks(text)?.into_iter();
        let pins = locks
            .filter_map(|lock| recorded(Some(without_host(&lock.address).into()), &lock.version, lock.at));
        records.push(Record { directory, pins: pins.collect(), held: None });
        return Ok(&LOCKS);
    }
    let mut found = Workspace::default();
    if *files::read(name, text, sources, &mut found)? == CODE {
        return Ok(&CODE);
    }
    // Of a plan, only the state that it starts from counts.
    let saved = found
        .instances
        .iter()
        .filter(|instance| instance.role.is_saved() && !instance.stands_beside_another());
    let held = saved.filter_map(|instance| Some((Address::parse(&instance.address)?, instance.value.at)));
    records.push(Record { directory, pins: Vec::from_iter(writer(text)), held: Some(held.collect()) });
    Ok(&STATE)
}

/// The version of the tool that wrote a state.
fn writer(state: &Text) -> Option<Pin> {
    #[derive(Deserialize)]
    struct Header {
        terraform_version: String,
    }
    let Header { terraform_version } = serde_json::from_str(state.content).ok()?;
    let release = terraform_version.split('-').next()?;
    recorded(None, release, state.position(state.content.find("\"terraform_version\"")?))
}

fn recorded(provider: Option<Name>, version: &str, at: Position) -> Option<Pin> {
    Some(Pin { provider, versions: version.parse().ok()?, is_record: true, at })
}

/// A record belongs to the nearest root module above it. If there is none, it may be that of any that has no other.
fn distribute(records: Vec<Record>, callers: &mut BTreeMap<&str, Caller>) {
    let mut homeless = Vec::new();
    for record in records {
        let nearest = files::ancestors(&record.directory).find(|folder| callers.contains_key(folder));
        match nearest.and_then(|root| callers.get_mut(root)) {
            Some(caller) => record.add_to(caller),
            None => homeless.push(record),
        }
    }
    for caller in callers.values_mut().filter(|caller| caller.held.is_none()) {
        let is_called =
            |(address, _): &(Address, Position)| caller.calls.iter().any(|call| call.address.holds(address));
        let own: Vec<&Record> =
            homeless.iter().filter(|record| record.held.iter().flatten().any(is_called)).collect();
        own.into_iter().for_each(|record| record.add_to(caller));
    }
}

impl Record {
    fn add_to(&self, caller: &mut Caller) {
        caller.pins.extend(self.pins.iter().cloned());
        if let Some(held) = &self.held {
            caller.held.get_or_insert_default().extend(held.iter().cloned());
        }
    }
}

/// Each module that holds something in a state counts as a call.
fn without_code(record: Record) -> Caller {
    let mut places: BTreeMap<Address, Position> = BTreeMap::new();
    for (address, at) in record.held.iter().flatten() {
        let any = |step: &Step| Step { key: Key::Any, ..step.clone() };
        (1..address.len()).for_each(|end| {
            _ = places.entry(Address(address[..end].iter().map(any).collect())).or_insert(*at)
        });
    }
    let call =
        |(address, at): (Address, _)| ModuleCall { instance: address.to_string(), address, at, block: None };
    Caller {
        calls: places.into_iter().map(call).collect(),
        pins: record.pins,
        held: record.held,
        ..Caller::default()
    }
}

struct Walk<'m, 'w> {
    modules: &'m Modules,
    workspace: &'w mut Workspace,
    /// The instance of each `module` block, by its directory and name.
    called: BTreeMap<(&'m str, Name), (String, Owner)>,
    calls: usize,
}

impl<'m> Walk<'m, '_> {
    fn root(&mut self, root: &'m str) -> Caller {
        let (mut caller, mut reached) = (Caller::default(), BTreeSet::new());
        let mut pending = VecDeque::from([(root.to_owned(), Address::default())]);
        while let Some((directory, address)) = pending.pop_front() {
            let Some((directory, module)) = self.modules.get(&directory) else { continue };
            caller.refactoring.add_called(&address, &refactoring(module));
            if reached.insert(directory) {
                let demands = needs::constraints(module)
                    .into_iter()
                    .filter(|(_, versions, _)| *versions != Default::default());
                caller.pins.extend(demands.map(|(provider, versions, at)| Pin {
                    provider,
                    versions,
                    is_record: false,
                    at,
                }));
            }
            for (block, call) in module.blocks_of("module").zip(module.calls()) {
                self.calls += 1;
                if self.calls > MAX_CALLS || address.len() == MAX_NESTING {
                    let cause =
                        Unreadable::at(call.at, "its calls go round in a circle, or are too many to follow");
                    self.workspace.files[call.at.file as usize].recognised = Err(cause);
                    return caller;
                }
                let address = address.join(&[Step { name: block_name(block), key: Key::Any }]);
                pending.extend(call.local_target(directory).map(|callee| (callee, address.clone())));
                caller.calls.push(self.call(directory, block, &call, address));
            }
        }
        caller
    }

    fn call(
        &mut self,
        directory: &'m str,
        block: &Block,
        call: &files::Call,
        address: Address,
    ) -> ModuleCall {
        let body = &block.body;
        let (instance, _) = self.called.entry((directory, call.name.into())).or_insert_with(|| {
            let mut value = body.clone();
            CALL_META.iter().for_each(|name| drop(value.take(name)));
            let (selector, address) =
                (Selector::Entity(EntityId::new(EntityKind::Module, "")), address.to_string());
            let identity = address.clone();
            self.workspace.instances.push(Instance {
                selector,
                owner: None,
                role: Role::Written,
                address: address.clone(),
                identity,
                value,
            });
            (address, Owner { address: Name::default(), at: body.at })
        });
        let origin =
            if call.is_local() { within_folders(directory, call.source) } else { remote_origin(call.source) };
        let block = CallBlock {
            directory: directory.to_owned(),
            source: call.source.into(),
            source_at: call.at,
            origin: origin.into(),
            has_meta_arguments: !matches!(Instances::of(body), Instances::One)
                || body.get("depends_on").is_some(),
            providers: body.get("providers").map(passed_providers).unwrap_or_default(),
        };
        ModuleCall { address, instance: instance.clone(), at: body.at, block: Some(block) }
    }
}

/// The names on the left of `providers`.
fn passed_providers(map: &Tree) -> Vec<Name> {
    use super::parts::names;
    use crate::formats::terraform::syntax::{Expression, Kind};
    let Some(Kind::Object(members)) = Expression::of(map).map(|map| map.kind) else { return Vec::new() };
    members
        .iter()
        .map(|(key, _)| key.text().map_or_else(|| names(key).join(".").into(), Name::from))
        .collect()
}

/// What all remote sources of one module have in common.
pub fn remote_origin(source: &str) -> String {
    origin::Pin::module(source).map_or_else(|_| unfetchable(source), |pin| pin.origin.to_string())
}

/// A source that is no known kind of address, without the parts that may hold credentials.
pub fn unfetchable(source: &str) -> String {
    let place = source.split('?').next().unwrap_or(source);
    place.rsplit('@').next().unwrap_or(place).to_owned()
}
