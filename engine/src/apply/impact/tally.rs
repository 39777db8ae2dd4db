//! Gathers hits into one cause each, with its occurrences, and a result for each file.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
use serde_json::Value;

use super::hit::{Hit, Origin};
use crate::apply::{EntityChanges, Upgrade};
use crate::budget::Exhausted;
use crate::changes::{Analysis, CallSite, Cause, CauseKey, Change, Note, Occurrence};
use crate::documents;
use crate::documents::{
    Data, DocumentKind, DocumentResult, DocumentStatus, FieldUse, InstallingCall, Instance, Place, Position,
    Purpose, Read, ReadFile, Role, Selector, Tree, Usage, Workspace,
};
use crate::model::{Affects, EntityId, EntityKind, Kind, NotChecked, Path, Scalar, Severity};
use crate::rules::{Impact, NothingChecked, Rule};

pub struct Tally<'t> {
    upgrade: &'t Upgrade<'t>,
    show_values: bool,
    causes: BTreeMap<CauseKey, Cause>,
    documents: Vec<DocumentResult>,
    kinds: BTreeSet<&'static DocumentKind>,
    /// Where the files of the open workspace start among the documents.
    first_document: usize,
    /// How many instances each other provider or kind has.
    skipped: BTreeMap<String, usize>,
    absent_modules: BTreeSet<String>,
    skipped_calls: BTreeSet<String>,
    modules_installed_in: &'static str,
    /// That of the open workspace.
    installed_by: HashMap<u32, InstallingCall>,
    /// The first limit that left an expression unknown.
    pub evaluation_limit: Option<Exhausted>,
    pub unknown_immutable_values: usize,
    /// Whether anything in the open workspace was held against the schema.
    pub has_checked: bool,
    /// The documents that hold a config of some other tool.
    other_configs: Vec<usize>,
}

impl<'t> Tally<'t> {
    pub fn new(upgrade: &'t Upgrade, show_values: bool) -> Self {
        Self {
            upgrade,
            show_values,
            causes: BTreeMap::new(),
            documents: Vec::new(),
            kinds: BTreeSet::new(),
            first_document: 0,
            skipped: BTreeMap::new(),
            absent_modules: BTreeSet::new(),
            skipped_calls: BTreeSet::new(),
            modules_installed_in: "",
            installed_by: HashMap::default(),
            evaluation_limit: None,
            unknown_immutable_values: 0,
            has_checked: false,
            other_configs: Vec::new(),
        }
    }

    /// Positions refer to this workspace from now on.
    pub fn open(&mut self, workspace: &Workspace) {
        self.first_document = self.documents.len();
        self.absent_modules.extend(workspace.absent_modules.iter().cloned());
        self.skipped_calls.extend(workspace.skipped_calls.iter().cloned());
        self.modules_installed_in = workspace.modules_installed_in;
        self.installed_by.clone_from(&workspace.installed_by);
        self.has_checked = false;
        for ReadFile { name, is_found, recognised } in &workspace.files {
            let document = match recognised {
                Ok(kind) => {
                    self.kinds.insert(kind);
                    DocumentResult::new(name, Some(kind))
                }
                Err(unreadable) if unreadable.is_other_kind && *is_found => DocumentResult::skipped(name),
                Err(unreadable) => {
                    self.add_cause(Cause::unreadable(name, unreadable));
                    DocumentResult::new(name, None)
                }
            };
            self.documents.push(document);
        }
    }

    pub fn add_cause(&mut self, mut cause: Cause) {
        let occurrences = std::mem::take(&mut cause.occurrences);
        self.causes.entry(cause.key()).or_insert(cause).occurrences.extend(occurrences);
    }

    /// Counts an instance as checked, or as somebody else's.
    pub fn count(&mut self, instance: &Instance, is_checked: bool) {
        self.has_checked |= is_checked;
        if instance.stands_beside_another() {
            return;
        }
        let document = self.document_at(instance.value.at);
        if is_checked {
            document.checked += 1;
            return;
        }
        document.skipped += 1;
        let whose = match (&instance.owner, &instance.selector) {
            (Some(owner), _) => owner.name(),
            (None, Selector::Entity(id)) => id.name.split(['_', ':']).next().unwrap_or_default(),
            (None, Selector::Object { api_version, .. }) => api_version,
        };
        *self.skipped.entry(whose.to_owned()).or_default() += 1;
    }

    /// Counts something that was checked, and is no instance.
    pub fn count_checked(&mut self, at: Position) {
        self.has_checked = true;
        self.document_at(at).checked += 1;
    }

    pub fn add_other_config(&mut self, instance: &Instance) {
        self.document_at(instance.value.at).skipped += 1;
        self.other_configs.push(self.first_document + instance.value.at.file as usize);
    }

    /// An instance that is the schema's own, of an entity that neither version has.
    pub fn add_unknown(&mut self, entity: &EntityId, instance: &Instance, hit: Hit) {
        let occurrence = self.occurrence(instance.value.at, instance.address.clone(), &hit);
        let document = self.document_at(instance.value.at);
        document.skipped += 1;
        if hit.severity == Severity::Undecided {
            document.status = document.status.min(DocumentStatus::Unchecked);
        }
        let party = if instance.role.is_saved() { Affects::State } else { Affects::Config };
        self.record(entity, Path::ROOT, hit, party, occurrence);
    }

    /// Keeps the open workspace from passing if nothing in it was checked.
    pub fn require_a_check(&mut self) {
        let documents = &mut self.documents[self.first_document..];
        let fails_anyway = documents.iter().any(|document| document.status <= DocumentStatus::Unchecked);
        if self.has_checked || fails_anyway {
            return;
        }
        let mut cause = Cause::of_entity(&EntityId::new(EntityKind::File, ""), NothingChecked);
        if let Some(DocumentResult { file, .. }) = documents.first() {
            cause.occurrences.push(Occurrence::new(
                file,
                1,
                String::new(),
                Usage::Declares,
                Severity::Undecided,
            ));
        }
        documents.iter_mut().for_each(|document| document.status = DocumentStatus::Unchecked);
        self.add_cause(cause);
    }

    pub fn add(&mut self, changes: &EntityChanges, instance: &Instance, hit: Hit) {
        let places = Place::in_both(self.upgrade.roots(changes, instance.role.side()), &hit.place);
        let passed = || instance.value.along(&hit.place);
        let is_secret = passed().any(|tree| tree.is_secret) || places.iter().any(|place| place.is_sensitive);
        let shown = |value: Option<&Tree>| self.shown(value?, &hit.place, &places);
        let [earlier_value, value] = match &hit.values {
            _ if is_secret => [None, None],
            Some(values) => values.each_ref().map(|value| shown(value.as_ref())),
            None if hit.place.is_empty() => [None, None],
            None => [None, shown(instance.value.at_keys(&hit.place))],
        };
        let at = hit.at.or(passed().last().map(|tree| tree.at)).unwrap_or_default();
        let whose = hit.occasion.as_ref().map_or(&instance.address, |occasion| &occasion.address);
        let address = documents::address(whose, &hit.place);
        let occurrence = Occurrence { value, earlier_value, ..self.occurrence(at, address, &hit) };
        let party = match hit.usage {
            _ if instance.role == Role::Returned => Affects::References,
            Usage::Stores => Affects::State,
            _ => Affects::Config,
        };
        let path = hit.path.clone().or(places.into_iter().next().map(|place| place.path)).unwrap_or_default();
        self.record(changes.id, path, hit, party, occurrence);
    }

    pub fn add_read(&mut self, changes: &EntityChanges, read: &Read, hit: Hit) {
        let mut occurrence = self.occurrence(read.at, documents::address(&read.address, &read.path()), &hit);
        let mut party = Affects::References;
        if read.purpose == Purpose::Ignored {
            (party, occurrence.note) = (Affects::Config, Note::remark("in `ignore_changes`"));
        }
        self.record(changes.id, hit.place.clone(), hit, party, occurrence);
    }

    pub fn add_field_use(&mut self, changes: &EntityChanges, used: &FieldUse, hit: Hit) {
        let occurrence = self.occurrence(used.at, documents::address(&used.address, &used.path), &hit);
        let party = if used.usage == Usage::Reads { Affects::References } else { Affects::Config };
        self.record(changes.id, hit.place.clone(), hit, party, occurrence);
    }

    /// A change that hits no value, but what stands at this place as a whole.
    pub fn add_at(&mut self, at: Position, address: String, cause: &Cause, impact: Impact, usage: Usage) {
        let hit = Hit::of(cause, impact, usage, Path::ROOT);
        let occurrence = self.occurrence(at, address, &hit);
        let party = if cause.change.hurts(Affects::State) { Affects::State } else { Affects::Config };
        self.record(&cause.entity, Path::ROOT, hit, party, occurrence);
    }

    fn document_at(&mut self, at: Position) -> &mut DocumentResult {
        &mut self.documents[self.first_document + at.file as usize]
    }

    /// The hit's place, whose file takes on the status that the hit gives it.
    fn occurrence(&mut self, at: Position, address: String, hit: &Hit) -> Occurrence {
        let status = match (hit.severity, hit.usage) {
            (Severity::Breaking, Usage::Stores) => DocumentStatus::NeedsMigration,
            (Severity::Breaking, _) => DocumentStatus::NeedsEdit,
            (Severity::Undecided, _) => DocumentStatus::Undecided,
            (Severity::Warning | Severity::Info, _) => DocumentStatus::Unaffected,
        };
        let document = self.document_at(at);
        document.status = document.status.min(status);
        let name = |file: u32| &self.documents[self.first_document + file as usize].file;
        let call_site = |InstallingCall { address, at }: &InstallingCall| {
            Box::new(CallSite { address: address.clone(), file: name(at.file).clone(), line: at.line })
        };
        let inputs = hit.occasion.iter().flat_map(|occasion| &occasion.inputs);
        Occurrence {
            note: hit.note.clone(),
            inputs: inputs.map(|&file| name(file).clone()).collect(),
            installed_by: self.installed_by.get(&at.file).map(call_site),
            ..Occurrence::new(name(at.file), at.line, address, hit.usage, hit.severity)
        }
    }

    /// Many schemas mark nothing as sensitive, so what may be a secret is shown only if a schema lists it, or on request.
    fn shown(&self, value: &Tree, keys: &Path, places: &[Place]) -> Option<Value> {
        if value.is_secret || !matches!(value.data, Data::Bool(_) | Data::Number(_) | Data::Text(_)) {
            return None;
        }
        let plain = value.to_value();
        let nodes = || places.iter().flat_map(|place| &place.nodes);
        let is_listed =
            nodes().any(|node| matches!(node.kind(), Kind::Enum(_, listed) if listed.contains(&plain)));
        let is_quantity = plain.is_number()
            && nodes().any(|node| matches!(node.scalar(), Some(Scalar::Integer | Scalar::Number)))
            && !keys.names().into_iter().any(suggests_secret);
        (plain.is_boolean() || is_quantity || is_listed || self.show_values).then_some(plain)
    }

    fn record(
        &mut self,
        entity: &EntityId,
        path: Path,
        hit: Hit,
        party: Affects,
        mut occurrence: Occurrence,
    ) {
        // The parties are those that the documents show, and none of them shows a replacement.
        let first = |mut cause: Cause| {
            cause.change.affects.retain(|&party| party == Affects::Replacement);
            cause.change.severity = hit.severity;
            cause
        };
        let cause = match hit.origin {
            Origin::Change(cause) => self
                .causes
                .entry(cause.key())
                .or_insert_with(|| first(Cause { is_brief: !hit.note.is_empty(), ..cause.clone() })),
            Origin::Own(detail) => {
                // The address belongs to the provider, whichever resource is saved under it.
                let provider = EntityId::new(EntityKind::Provider, "");
                let entity = if detail.rule() == Rule::ProviderAddressChanged { &provider } else { entity };
                let own = Cause::new(entity, path, Change::new(detail.clone()));
                let known = self.causes.entry(own.key()).or_insert_with(|| first(own));
                if known.change.detail != detail {
                    occurrence.note.detail = Some(detail.into());
                }
                known
            }
        };
        cause.change.severity = cause.change.severity.min(hit.severity);
        cause.change.affects.insert(party);
        cause.occurrences.push(occurrence);
    }

    pub fn into_analysis(mut self) -> Analysis {
        for &index in &self.other_configs {
            let document = &mut self.documents[index];
            if document.checked == 0 && document.status == DocumentStatus::Unaffected {
                *document = DocumentResult::skipped(&document.file);
            }
        }
        let mut not_checked = self.upgrade.not_checked.clone();
        for kind in &self.kinds {
            if !self.kinds.iter().any(|other| kind.completed_by.contains(&other.name)) {
                not_checked.extend(kind.blind_spot.map(NotChecked::BlindSpot));
            }
        }
        if !self.skipped.is_empty() {
            not_checked.push(NotChecked::SkippedInstances(self.skipped));
        }
        let other_files = self.documents.iter().filter(|document| document.status == DocumentStatus::Skipped);
        if let count @ 1.. = other_files.count() {
            not_checked.push(NotChecked::SkippedFiles(count));
        }
        if !self.absent_modules.is_empty() {
            not_checked.push(NotChecked::AbsentModules {
                addresses: self.absent_modules,
                installed_in: self.modules_installed_in,
            });
        }
        if !self.skipped_calls.is_empty() {
            not_checked.push(NotChecked::OtherCalls(self.skipped_calls));
        }
        not_checked.extend(self.evaluation_limit.map(NotChecked::Unevaluated));
        if self.unknown_immutable_values > 0 {
            not_checked.push(NotChecked::UnknownImmutableValues(self.unknown_immutable_values));
        }
        let mut causes: Vec<Cause> = self.causes.into_values().collect();
        for cause in &mut causes {
            tidy(&mut cause.occurrences);
        }
        Analysis { causes, not_checked, documents: self.documents }
    }
}

fn suggests_secret(name: &str) -> bool {
    const ENDINGS: [&str; 12] = [
        "credentials",
        "key",
        "otp",
        "pass",
        "passcode",
        "passphrase",
        "password",
        "pin",
        "pwd",
        "secret",
        "secrets",
        "token",
    ];
    let name = name.to_lowercase();
    ENDINGS.iter().any(|ending| name.ends_with(ending))
}

/// Sorts them, and drops each that adds nothing to one at the same place.
fn tidy(occurrences: &mut Vec<Occurrence>) {
    occurrences.sort_by(|a, b| {
        (&a.file, a.line, &a.address, a.severity).cmp(&(&b.file, b.line, &b.address, b.severity))
    });
    occurrences.dedup_by(|later, kept| {
        let is_same_place = (&kept.file, kept.line, &kept.address, kept.usage)
            == (&later.file, later.line, &later.address, later.usage);
        is_same_place && (later.note.is_empty() || kept.note == later.note || kept.severity < later.severity)
    });
}
