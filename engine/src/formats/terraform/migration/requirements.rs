//! Where code says which provider or module it wants: the `source`, and the version constraint.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use semver::Version;

use super::estate::{CodeFile, Targets};
use super::renames::block_of;
use super::script::{Body, COMMENT, Expression, Member, Value};
use crate::apply::{Action, Detail, EditLog, Upgrade};
use crate::documents::{Owner, Position};
use crate::formats::terraform::files::DEFAULT_HOSTS;
use crate::model::{Segment, provider_name, without_host};
use crate::version::Constraint;

const NO_VERSION: &str = "Version constraints were left as they are, since the new version's number is not known. `--to-version` gives it.";

pub struct Requirements<'r> {
    pub upgrade: &'r Upgrade<'r>,
    pub version: Option<Version>,
    /// The directories whose code is now written for the new version.
    pub edited: HashSet<String>,
}

/// The top-level block that is being edited.
struct Site<'s> {
    dir: &'s str,
    line: u32,
    log: &'s mut EditLog,
}

impl Requirements<'_> {
    pub fn apply(&self, files: &mut [CodeFile], targets: &Targets, logs: &mut [EditLog]) {
        let mut declaring = HashSet::default();
        // For each module that uses the provider: the first file and line that do.
        let mut users = BTreeMap::new();
        for CodeFile { index, dir, script } in files.iter_mut() {
            let is_test = script.blocks.iter().any(|(block, _)| block.name == "run");
            for (block, line) in &mut script.blocks {
                let site = &mut Site { dir, line: *line, log: &mut logs[*index] };
                let (target, Member { name: kind, value, .. }) = (targets.of_block(dir, block), block);
                let Some(body) = value.only_body() else { continue };
                match (kind.as_str(), &target) {
                    ("terraform", _) => {
                        let entries = body.below(&[Segment::field("required_providers")]).into_iter();
                        for entry in
                            entries.flat_map(|list| &mut list.members).filter(|entry| self.is_ours(entry))
                        {
                            declaring.insert(dir.clone());
                            self.entry(entry, site);
                        }
                    }
                    ("provider", Some(target)) => {
                        self.constraint(body.get_mut("version"), &target.address, site)
                    }
                    ("module", Some(target)) => {
                        self.constraint(body.get_mut("version"), &target.address, site);
                        self.git_tag(body.get_mut("source"), &target.address, site);
                    }
                    _ => {}
                }
                if target.is_some() && kind != "module" && !is_test {
                    users.entry(dir.clone()).or_insert((*index, *line));
                }
            }
        }
        let mut modules: HashMap<String, Vec<&mut CodeFile>> = HashMap::default();
        files.iter_mut().for_each(|file| modules.entry(file.dir.clone()).or_default().push(file));
        for (dir, user) in users.into_iter().filter(|(dir, _)| !declaring.contains(dir)) {
            self.declare(modules.remove(&dir).unwrap_or_default(), user, logs);
        }
    }

    fn is_ours(&self, entry: &Member) -> bool {
        let source = source_of(entry).to_lowercase();
        let addresses = [self.upgrade.old, self.upgrade.new].map(|schema| schema.address.as_deref());
        let is_named = |address: &str| {
            without_host(address) == without_host(&source) || !address.contains('/') || !source.contains('/')
        };
        let is_same = |address: &str| provider_name(address) == provider_name(&source) && is_named(address);
        entry.name != COMMENT && addresses.into_iter().flatten().any(is_same)
    }

    /// An entry of `required_providers`.
    fn entry(&self, entry: &mut Member, site: &mut Site) {
        let address = format!("required_providers.{}", entry.name);
        if let Some(source) = self.new_source(&source_of(entry)) {
            site.log.edit(Action::ReplaceProvider, site.line, address.clone(), Some(source.into()));
            let source: Value = Expression::string(source).into();
            match &mut entry.value {
                Value::Object(body) => match body.get_mut("source") {
                    Some(old) => *old = source,
                    None => body.insert(0, vec![Member::new("source", source)]),
                },
                // Before 0.13 an entry was just the constraint.
                version => {
                    let members =
                        vec![Member::new("source", source), Member::new("version", version.clone())];
                    *version = Value::Object(Body::of(members));
                }
            }
        }
        match &mut entry.value {
            Value::Object(body) => self.constraint(body.get_mut("version"), &address, site),
            version => self.constraint(Some(version), &address, site),
        }
    }

    /// What to write in place of a `source`, if the upgrade goes to a fork.
    fn new_source(&self, source: &str) -> Option<&str> {
        let address = self
            .upgrade
            .new_address(&Owner { address: source.to_lowercase().into(), at: Position::default() })?;
        let is_default = address.split_once('/').is_some_and(|(host, _)| DEFAULT_HOSTS.contains(&host));
        Some(if is_default { without_host(address) } else { address })
    }

    /// A module inherits no `source`, so one that declares none would stay with the old provider.
    fn declare(&self, mut module: Vec<&mut CodeFile>, (user, line): (usize, u32), logs: &mut [EditLog]) {
        let Some(name) = self.upgrade.old.address.as_deref().map(provider_name) else { return };
        let Some(source) = self.new_source(name) else { return };
        let entry = Member::new(
            name,
            Value::Object(Body::of(vec![Member::new("source", Expression::string(source).into())])),
        );
        let mut log = |file: usize, line| {
            logs[file].edit(
                Action::ReplaceProvider,
                line,
                format!("required_providers.{name}"),
                Some(source.into()),
            );
        };
        // A module may have only one such list.
        for CodeFile { index, script, .. } in &mut module {
            for (block, line) in script.blocks.iter_mut().filter(|(block, _)| block.name == "terraform") {
                let lists =
                    block.value.only_body().map(|body| body.below(&[Segment::field("required_providers")]));
                if let Some(list) = lists.unwrap_or_default().pop() {
                    // The name is that of another provider here.
                    if !list.has(name) {
                        list.append(vec![entry]);
                        log(*index, *line);
                    }
                    return;
                }
            }
        }
        if let Some(file) = module.into_iter().find(|file| file.index == user) {
            file.script.added.push(block_of("terraform", vec![block_of("required_providers", vec![entry])]));
            log(user, line);
        }
    }

    fn constraint(&self, value: Option<&mut Value>, address: &str, site: &mut Site) {
        let Some((written, value)) = value.and_then(|value| Some((value.text()?, value))) else { return };
        let Some(version) = self.version_or_caveat(site) else { return };
        if let Some(raised) = admitting(&written, version, self.edited.contains(site.dir)) {
            *value = Expression::string(&raised).into();
            site.log.detailed(Detail::SetVersion, site.line, address.to_owned(), Some(raised));
        }
    }

    /// The `ref` of a module in git, if that is a version.
    fn git_tag(&self, source: Option<&mut Value>, address: &str, site: &mut Site) -> Option<()> {
        let source = source?;
        let written = source.text()?;
        let start = written.find("?ref=").or_else(|| written.find("&ref="))? + "?ref=".len();
        let tag = written[start..].split('&').next()?;
        let number = tag.trim_start_matches('v');
        let old = Version::parse(number).ok()?;
        let version = self.version_or_caveat(site).filter(|&version| *version != old)?;
        let tag_end = start + tag.len();
        let (before, after) = (&written[..tag_end - number.len()], &written[tag_end..]);
        *source = Expression::string(&format!("{before}{version}{after}")).into();
        site.log.detailed(Detail::SetVersion, site.line, address.to_owned(), Some(version.to_string()));
        Some(())
    }

    fn version_or_caveat(&self, site: &mut Site) -> Option<&Version> {
        if self.version.is_none() && !self.edited.is_empty() {
            site.log.caveat = Some(NO_VERSION);
        }
        self.version.as_ref()
    }
}

/// Without a `source`, an entry stands for the provider of its name.
fn source_of(entry: &Member) -> String {
    let source = entry.value.body().and_then(|body| body.get("source")).and_then(Value::text);
    source.unwrap_or_else(|| entry.name.clone()).into()
}

/// A constraint in the same manner that allows `version`, and if that `is_needed`, none below it.
/// The result is none if the one that is written will do.
fn admitting(written: &str, version: &Version, is_needed: bool) -> Option<String> {
    let constraint: Constraint = written.parse().ok()?;
    if constraint.allows(version) && !is_needed || written.trim().is_empty() {
        return None;
    }
    if constraint.exact().is_some() || !version.pre.is_empty() {
        let sign = if written.trim_start().starts_with('=') { "= " } else { "" };
        return Some(format!("{sign}{version}")).filter(|exact| exact != written);
    }
    let Version { major, minor, .. } = version;
    let term = |term: &str| {
        let is_met = term.parse::<Constraint>().is_ok_and(|term| term.allows(version));
        match term.chars().next() {
            Some('~') if term.matches('.').count() < 2 => Some(format!("~> {major}.{minor}")),
            Some('~') => Some(format!("~> {version}")),
            Some('>') => Some(format!(">= {version}")),
            _ if is_met => Some(term.to_owned()),
            Some('<') => Some(format!("< {}.0.0", major.saturating_add(1))),
            _ => None,
        }
    };
    let mut terms: Vec<String> = written.split(',').map(str::trim).filter_map(term).collect();
    if !terms.iter().any(|term| term.starts_with(['~', '>'])) {
        terms.insert(0, format!(">= {version}"));
    }
    let raised = terms.join(", ");
    (raised.parse::<Constraint>().ok()?.to_string() != constraint.to_string()).then_some(raised)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_constraint_keeps_its_manner() {
        for (written, is_needed, expected) in [
            ("2.17.0", false, Some("3.1.2")),
            ("= 2.17.0", false, Some("= 3.1.2")),
            ("~> 2.9", false, Some("~> 3.1")),
            ("~>2.9.1", false, Some("~> 3.1.2")),
            (">= 2.9, < 3", false, Some(">= 3.1.2, < 4.0.0")),
            (">= 2.9, < 5, != 2.10.0", true, Some(">= 3.1.2, < 5, != 2.10.0")),
            ("!= 3.1.2", false, Some(">= 3.1.2")),
            (">= 2.9", true, Some(">= 3.1.2")),
            (">= 2.9", false, None),
            (">=3.1.2", true, None),
            ("3.1.2", true, None),
            ("^2", true, None),
        ] {
            assert_eq!(
                admitting(written, &Version::new(3, 1, 2), is_needed).as_deref(),
                expected,
                "{written}"
            );
        }
    }
}
