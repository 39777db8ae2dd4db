//! Gathers hits into one finding for each cause, with its locations, and a result for each file.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::Options;
use super::changes::{Changes, Upgrade};
use super::place::Place;
use crate::documents::terraform::INSTALLED;
use crate::documents::{self, Data, Instance, Position, Purpose, Read, Role, Selector, Tree, Workspace};
use crate::model::{EntityId, EntityKind, Key, Kind, Path, Refusal, Side};
use crate::report::{
    Affects, DocumentKind, DocumentResult, DocumentStatus, Finding, Location, Report, Rule, Severity, Usage,
};

pub const SKIPPED: &str = "What belongs to neither version was skipped";
pub const ABSENT_MODULES: &str = "The code of these modules was not given";

/// One cause at one place of a document.
pub struct Hit<'c> {
    pub cause: Cause<'c>,
    pub severity: Severity,
    pub usage: Usage,
    pub place: Vec<Key>,
    /// Said in place of the place's own position.
    pub at: Option<Position>,
    pub note: Option<String>,
    pub fix: Option<&'static str>,
    /// The earlier and the later value, where they are not simply what the document holds.
    pub values: Option<[Option<Tree>; 2]>,
}

pub enum Cause<'c> {
    /// A finding of the comparison.
    Change(&'c Finding),
    /// A rule, and a message without its subject.
    Own(Rule, String),
}

impl<'c> Hit<'c> {
    fn new(cause: Cause<'c>, severity: Severity, usage: Usage, place: Vec<Key>) -> Self {
        Self { cause, severity, usage, place, at: None, note: None, fix: None, values: None }
    }

    pub fn of(finding: &'c Finding, severity: Severity, usage: Usage, place: Vec<Key>) -> Self {
        Self::new(Cause::Change(finding), severity, usage, place)
    }

    pub fn own(rule: Rule, severity: Severity, usage: Usage, place: Vec<Key>, predicate: String) -> Self {
        Self::new(Cause::Own(rule, predicate), severity, usage, place)
    }

    /// A refusal, told as the change that causes it where the comparison knows one.
    pub fn refusal(
        upgrade: &Upgrade,
        changes: &'c Changes,
        instance: &Instance,
        refusal: Refusal,
        severity: Severity,
    ) -> Self {
        let Refusal { place, rule, predicate, .. } = refusal;
        let value = instance.value.at_keys(&place);
        let usage = if value.is_some() { instance.role.into() } else { Usage::Omits };
        let places = Place::in_both(upgrade.roots(changes, side_of(instance.role)), &place);
        let change = places
            .iter()
            .find_map(|place| changes.at(&place.route.names()).find(|finding| finding.rule.is_like(rule)));
        let Some(finding) = change.filter(|_| rule != Rule::ConditionallyRequired) else {
            // Without a change behind it, a missing key is just a fault of the document.
            let rule = if rule == Rule::BecameRequired { Rule::InvalidValue } else { rule };
            return Self::own(rule, severity, usage, place, predicate);
        };
        let note = match rule {
            Rule::AttributeRemoved if usage == Usage::Stores && value.is_some_and(Tree::is_empty) => {
                Some("it is empty here".to_owned())
            }
            Rule::AttributeRemoved | Rule::BecameRequired | Rule::BecameReadOnly | Rule::EnumNarrowed => None,
            _ => Some(format!("it {predicate}")),
        };
        Self { note, ..Self::of(finding, severity, usage, place) }
    }
}

impl From<Role> for Usage {
    fn from(role: Role) -> Self {
        if matches!(role, Role::Saved { .. } | Role::Returned) { Self::Stores } else { Self::Sets }
    }
}

fn side_of(role: Role) -> Side {
    match role {
        Role::Saved { .. } => Side::State,
        Role::Returned => Side::Output,
        Role::Written | Role::Recorded | Role::Planned => Side::Input,
    }
}

pub struct Findings<'f> {
    upgrade: &'f Upgrade<'f>,
    options: &'f Options,
    /// By fingerprint.
    findings: BTreeMap<String, Finding>,
    documents: Vec<DocumentResult>,
    /// Where the files of the open workspace start among the documents.
    first_document: usize,
    /// How many instances each other provider or kind has.
    skipped: BTreeMap<String, usize>,
    absent_modules: BTreeSet<String>,
    pub unknown_immutable_values: usize,
}

impl<'f> Findings<'f> {
    pub fn new(upgrade: &'f Upgrade, options: &'f Options) -> Self {
        Self {
            upgrade,
            options,
            findings: BTreeMap::new(),
            documents: Vec::new(),
            first_document: 0,
            skipped: BTreeMap::new(),
            absent_modules: BTreeSet::new(),
            unknown_immutable_values: 0,
        }
    }

    /// Positions refer to this workspace from now on.
    pub fn open(&mut self, workspace: &Workspace) {
        self.first_document = self.documents.len();
        self.absent_modules.extend(workspace.absent_modules.iter().cloned());
        for (file, read) in &workspace.files {
            self.documents.push(DocumentResult::new(file, read.as_ref().ok().copied()));
            if let Err(unreadable) = read {
                let mut finding = unreadable.finding(file);
                let locations = std::mem::take(&mut finding.locations);
                self.findings
                    .entry(finding.fingerprint.clone())
                    .or_insert(finding)
                    .locations
                    .extend(locations);
            }
        }
    }

    /// Counts an instance, and gives the changes of its entity unless it is somebody else's.
    pub fn admit(&mut self, instance: &Instance) -> Option<&'f Changes<'f>> {
        let changes = self.upgrade.changes_of(instance);
        let document = &mut self.documents[self.first_document + instance.value.at.file as usize];
        match changes {
            _ if matches!(instance.role, Role::Returned | Role::Planned) => {}
            Some(_) => document.checked += 1,
            None => {
                document.skipped += 1;
                let whose = match (&instance.owner, &instance.selector) {
                    (Some(owner), _) => owner.name(),
                    (None, Selector::Entity(id)) => id.name.split(['_', ':']).next().unwrap_or_default(),
                    (None, Selector::Object { api_version, .. }) => api_version,
                };
                *self.skipped.entry(whose.to_owned()).or_default() += 1;
            }
        }
        changes
    }

    pub fn add(&mut self, changes: &Changes, instance: &Instance, hit: Hit) {
        let places = Place::in_both(self.upgrade.roots(changes, side_of(instance.role)), &hit.place);
        let passed = || instance.value.along(&hit.place);
        let is_secret = passed().any(|tree| tree.is_secret) || places.iter().any(|place| place.is_sensitive);
        let shown = |value: Option<&Tree>| {
            value.filter(|value| !is_secret && !value.is_secret).and_then(|value| self.shown(value, &places))
        };
        let [earlier_value, value] = match &hit.values {
            Some(values) => values.each_ref().map(|value| shown(value.as_ref())),
            None => [None, shown(instance.value.at_keys(&hit.place).filter(|_| !hit.place.is_empty()))],
        };
        let at = hit.at.or(passed().last().map(|tree| tree.at)).unwrap_or_default();
        let location =
            Location { value, earlier_value, ..self.location(at, &instance.address, &hit.place, &hit) };
        let party = match hit.usage {
            _ if instance.role == Role::Returned => Affects::References,
            Usage::Stores => Affects::State,
            _ => Affects::Config,
        };
        let path = places.first().map(|place| place.route.to_string()).unwrap_or_default();
        self.record(changes.id, path, hit, party, at, location);
    }

    pub fn add_read(&mut self, changes: &Changes, read: &Read, hit: Hit) {
        let keys: Vec<Key> = read.accesses.iter().filter_map(|access| access.key.clone()).collect();
        let mut location = self.location(read.at, &read.address, &keys, &hit);
        let is_ignored = read.purpose == Purpose::Ignored;
        location.note = is_ignored.then(|| "in `ignore_changes`".to_owned()).or(location.note);
        let path = Path::from(hit.place.as_slice()).to_string();
        self.record(
            changes.id,
            path,
            hit,
            if is_ignored { Affects::Config } else { Affects::References },
            read.at,
            location,
        );
    }

    fn location(&self, at: Position, address: &str, keys: &[Key], hit: &Hit) -> Location {
        let file = &self.documents[self.first_document + at.file as usize].file;
        Location {
            note: hit.note.clone(),
            ..Location::new(file, at.line, documents::address(address, keys), hit.usage, hit.severity)
        }
    }

    /// Many schemas mark nothing as sensitive, so a string is shown only if a schema lists it, or on request.
    fn shown(&self, value: &Tree, places: &[Place]) -> Option<Value> {
        let plain = match &value.data {
            Data::Bool(_) | Data::Number(_) | Data::Text(_) => value.to_value(),
            _ => return None,
        };
        let mut nodes = places.iter().flat_map(|place| &place.nodes);
        let is_listed =
            nodes.any(|node| matches!(node.kind(), Kind::Enum(_, listed) if listed.contains(&plain)));
        (!plain.is_string() || is_listed || self.options.show_values).then_some(plain)
    }

    fn record(
        &mut self,
        entity: &EntityId,
        path: String,
        hit: Hit,
        party: Affects,
        at: Position,
        mut location: Location,
    ) {
        let status = match (hit.severity, hit.usage) {
            (Severity::Breaking, Usage::Stores) => DocumentStatus::NeedsMigration,
            (Severity::Breaking, _) => DocumentStatus::NeedsEdit,
            (Severity::Undecided, _) => DocumentStatus::Undecided,
            _ => DocumentStatus::Unaffected,
        };
        let document = &mut self.documents[self.first_document + at.file as usize];
        document.status = document.status.min(status);

        let finding = match hit.cause {
            Cause::Change(change) => match self.findings.get_mut(&change.fingerprint) {
                Some(known) => known,
                None => {
                    let affects = change
                        .affects
                        .iter()
                        .copied()
                        .filter(|&party| party == Affects::Replacement)
                        .collect();
                    let mut first = Finding { severity: hit.severity, affects, ..change.clone() };
                    // Its message speaks of every party, and here each location says what becomes of it.
                    if let (Rule::TypeChanged, Some(before), Some(after), Some(_)) =
                        (change.rule, &change.before, &change.after, &hit.note)
                    {
                        first.message = format!("`{}` changed from {before} to {after}.", change.path);
                    }
                    self.findings.entry(change.fingerprint.clone()).or_insert(first)
                }
            },
            Cause::Own(rule, predicate) => {
                // The address belongs to the provider, whichever resource is saved under it.
                let provider = EntityId::new(EntityKind::Provider, "");
                let entity = if rule == Rule::ProviderAddressChanged { &provider } else { entity };
                let subject = if path.is_empty() && entity.kind == EntityKind::Root {
                    "The document".to_owned()
                } else {
                    Finding::subject(entity, &path)
                };
                let mut own =
                    Finding::new(rule, hit.severity, entity, path, format!("{subject} {predicate}."));
                own.affects.extend((rule == Rule::ImmutableValueChanged).then_some(Affects::Replacement));
                hit.fix.into_iter().for_each(|fix| own.fix = fix.to_owned());
                let message = own.message.clone();
                let known = self.findings.entry(own.fingerprint.clone()).or_insert(own);
                if known.message != message {
                    location.note = Some(
                        location
                            .note
                            .map_or(format!("it {predicate}"), |note| format!("it {predicate}; {note}")),
                    );
                }
                known
            }
        };
        finding.severity = finding.severity.min(hit.severity);
        if let Err(position) = finding.affects.binary_search(&party) {
            finding.affects.insert(position, party);
        }
        finding.locations.push(location);
    }

    pub fn into_report(self) -> Report {
        let mut not_checked = self.upgrade.not_checked.clone();
        let kinds: BTreeSet<_> = self.documents.iter().filter_map(|document| document.kind).collect();
        not_checked.extend(kinds.iter().filter_map(|&kind| unseen(kind, &kinds)).map(str::to_owned));
        if !self.skipped.is_empty() {
            let counts: Vec<String> =
                self.skipped.iter().map(|(whose, count)| format!("{whose} ({count})")).collect();
            not_checked.push(format!("{SKIPPED}: {}.", counts.join(", ")));
        }
        if !self.absent_modules.is_empty() {
            let addresses = Vec::from_iter(self.absent_modules).join(", ");
            not_checked.push(format!(
                "{ABSENT_MODULES}: {addresses}. After `init`, remote ones are in {INSTALLED}."
            ));
        }
        if self.unknown_immutable_values > 0 {
            let count = self.unknown_immutable_values;
            not_checked.push(format!("Immutable values that come from expressions were not compared ({count}); a plan shows most of them."));
        }
        let mut findings: Vec<Finding> = self.findings.into_values().collect();
        for Finding { locations, .. } in &mut findings {
            locations.sort_by(|a, b| {
                (&a.file, a.line, &a.address, a.severity).cmp(&(&b.file, b.line, &b.address, b.severity))
            });
            locations.dedup_by(|b, a| {
                (&a.file, a.line, &a.address, a.usage) == (&b.file, b.line, &b.address, b.usage)
                    && (b.note.is_none() || a.note == b.note || a.severity < b.severity)
            });
        }
        Report { documents: self.documents, ..Report::new(findings, not_checked) }
    }
}

/// What a kind of document leaves open, given the others that came with it.
fn unseen(kind: DocumentKind, given: &BTreeSet<DocumentKind>) -> Option<&'static str> {
    use DocumentKind::{Config, PulumiStack, StoredConfig, TerraformCode, TerraformPlan, TerraformState};
    let lacks = |other| !given.contains(&other);
    match kind {
        TerraformCode if lacks(TerraformState) && lacks(TerraformPlan) => {
            Some("No state was given, so saved values were not checked.")
        }
        TerraformState if lacks(TerraformCode) && lacks(TerraformPlan) => {
            Some("No configuration was given, so what it sets and reads was not checked.")
        }
        TerraformPlan if lacks(TerraformCode) => {
            Some("A plan does not show `dynamic` blocks, locals or `ignore_changes`.")
        }
        PulumiStack => {
            Some("A stack's state does not show which outputs the program reads, nor its function calls.")
        }
        StoredConfig if lacks(Config) => {
            Some("A stored copy is not validated; check the config that it was made from.")
        }
        _ => None,
    }
}
