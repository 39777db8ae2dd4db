//! `impact --base`: the provider upgrades that lock files show since a revision, each against its own module's code.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Error, Result, anyhow, ensure};

use super::client::{Refused, Server};
use super::files;
use super::git::Revision;
use super::operand::{Operand, PairOptions};
use crate::documents::terraform::{LOCK_FILE, Lock, Project, is_code, read_locks};
use crate::documents::{File, Text, Workspace, decode};
use crate::formats::Format;
use crate::impact;
use crate::model::EntityKind;
use crate::report::{Report, Rule};
use crate::requirements::{self, Address};

/// A provider at a locked version.
type Pin = (Address, String);

pub async fn check(dir: &Path, base: &str, server: &Server, options: impact::Options) -> Result<Report> {
    let revision = Revision::find(base.strip_prefix("git:").unwrap_or(base), dir)?;
    let files = files::project(dir)?;
    let project = Project::read(&files);
    let mut notes = Vec::new();

    // Root modules with the same upgrade are checked together.
    let mut upgrades: BTreeMap<(Pin, Pin), BTreeSet<usize>> = BTreeMap::new();
    let mut is_any_compared = false;
    for root in project.roots().0 {
        let lock_file = Path::new(root.dir).join(LOCK_FILE).display().to_string();
        let (Some(earlier), false) = (revision.file(dir, &lock_file)?, root.locks.is_empty()) else {
            notes.push(format!("{lock_file} is not there in both revisions, so its module was not checked."));
            continue;
        };
        is_any_compared = true;
        let earlier = decode(&earlier).and_then(|content| read_locks(&Text::new(&content, 0)));
        let (before, after) =
            (
                pins(&earlier.map_err(|unreadable| {
                    anyhow!("cannot read {lock_file} at {base}: {}", unreadable.cause)
                })?),
                pins(root.locks),
            );
        for new in after.iter().filter(|new| !before.contains(new)) {
            // After a move to a fork the address is another, and the name the same.
            let is_replaced =
                |old: &&Pin| old.0.name == new.0.name && after.iter().all(|kept| kept.0 != old.0);
            if let Some(old) =
                before.iter().find(|old| old.0 == new.0).or_else(|| before.iter().find(is_replaced))
            {
                let code = (0..files.len())
                    .filter(|&index| is_code(&files[index].name) && root.holds(&files[index].name));
                upgrades.entry((old.clone(), new.clone())).or_default().extend(code);
            }
        }
    }
    ensure!(is_any_compared, "no root module in {} has a {LOCK_FILE} both now and at {base}", dir.display());
    ensure_stored(upgrades.keys().flat_map(|(old, new)| [old, new]).collect(), server).await?;

    // What keeps a module from being read keeps it from being checked.
    let mut unread = requirements::check(&project);
    unread
        .findings
        .retain(|finding| matches!(finding.rule, Rule::DocumentUnreadable | Rule::ModuleUnresolved));
    notes.extend(unread.not_checked.drain(..).filter(|note| note.starts_with(requirements::REMOTE_MODULES)));
    notes.extend(
        upgrades
            .is_empty()
            .then(|| format!("No locked version changed since {base}, so no code was checked.")),
    );
    let mut reports = vec![Report { not_checked: notes, ..unread }];
    for ((from, to), code) in upgrades {
        let (_, old, new) = PairOptions::default().load(&operand(&from)?, &operand(&to)?, server).await?;
        let code: Vec<File> = code.into_iter().map(|index| files[index].clone()).collect();
        let options = options.clone();
        let assess =
            move || impact::assess(&old, &new, &Workspace::read(&code, Format::Terraform), None, &options);
        let mut report = tokio::task::spawn_blocking(assess).await?;
        for finding in report.findings.iter_mut().filter(|finding| finding.entity.kind != EntityKind::File) {
            finding.introduced_in = Some(format!("{} {} to {}", to.0, from.1, to.1));
            if finding.entity.kind == EntityKind::Provider {
                finding.rename_entity(&to.0.subject());
            }
        }
        // Each of the other providers either has a report of its own, or did not change. Modules are listed above.
        report
            .not_checked
            .retain(|note| !note.starts_with(impact::SKIPPED) && !note.starts_with(impact::ABSENT_MODULES));
        reports.push(report);
    }
    // The files of a project are named from its top, and those of a report from where the command runs.
    let mut report = Report::merged(reports);
    let located = report
        .findings
        .iter_mut()
        .flat_map(|finding| &mut finding.locations)
        .map(|location| &mut location.file);
    located
        .chain(report.documents.iter_mut().map(|document| &mut document.file))
        .for_each(|file| *file = files::shown(&dir.join(&*file)));
    Ok(report)
}

pub fn pins(locks: &[Lock]) -> Vec<Pin> {
    locks.iter().filter_map(|lock| Some((lock.address.parse().ok()?, lock.version.clone()))).collect()
}

fn operand((address, version): &Pin) -> Result<Operand> {
    format!("{}@{version}", address.subject()).parse().map(Operand::Stored).map_err(Error::msg)
}

async fn ensure_stored(pins: BTreeSet<&Pin>, server: &Server) -> Result<()> {
    let mut missing = Vec::new();
    for pin @ (address, version) in pins {
        let Operand::Stored(reference) = operand(pin)? else { continue };
        match server.version(&reference).await {
            Err(error) if Refused::is_not_found(&error) => missing.push(format!("{address}@{version}")),
            other => drop(other?),
        }
    }
    ensure!(
        missing.is_empty(),
        "some schemas are not stored; run: schemagate capture --publish {}",
        missing.join(" ")
    );
    Ok(())
}
