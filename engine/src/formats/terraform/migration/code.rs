//! Configuration: references are rewritten first, then what blocks set, then types and requirements.

use foldhash::HashSet;

use super::arguments::{self, Operation, Rewrite, Step};
use super::estate::{CodeFile, Target, Targets, address_of, arguments_of};
use super::objects::Objects;
use super::references::References;
use super::renames::Renames;
use super::requirements::Requirements;
use super::route::Route;
use super::script::Member;
use crate::apply::{Action, Detail, EditLog};
use crate::documents;
use crate::formats::Rewriting;
use crate::model::{Path, Side};

const ONLY_PROBABLE: &str = "the move is only probable; declare it in an annotation";

/// The result is the resources whose objects are imported anew: the index of each one's state, and its address.
pub fn rewrite(
    files: &mut [CodeFile],
    rewriting: &Rewriting,
    logs: &mut [EditLog],
) -> HashSet<(usize, String)> {
    let Rewriting { workspace, upgrade, version, .. } = *rewriting;
    let targets = Targets::new(workspace, upgrade);
    let references = References::new(files, &targets, workspace, upgrade);
    let objects = Objects::new(files, workspace, upgrade);
    let renames = Renames::decide(files, &targets, &objects, &references.stuck(), rewriting, logs);

    let pieces = references.into_pieces(files, |place| renames.has(place), logs);
    for (file, mut pieces) in files.iter_mut().zip(pieces) {
        let log = &mut logs[file.index];
        pieces.extend(renames.pieces(file, log));
        file.script.patch(pieces);

        let is_json = file.script.is_json();
        for (block, line) in &mut file.script.blocks {
            for block in configuring(block) {
                let Some((target, address)) = targets.of_block(&file.dir, block).zip(address_of(block))
                else {
                    continue;
                };
                let is_there = target.changes.new.is_some() || renames.has(&(file.dir.clone(), address));
                if is_there && let Some(rewrite) = rewrite_block(block, &target, rewriting, is_json) {
                    record(&rewrite, &target, *line, log);
                }
            }
        }
    }
    renames.apply(files, logs);

    let edited =
        files.iter().filter(|file| !logs[file.index].edits.is_empty()).map(|file| file.dir.clone()).collect();
    let version = version.and_then(|label| label.trim_start_matches('v').parse().ok());
    Requirements { upgrade, version, edited }.apply(files, &targets, logs);
    renames.forgotten().map(|object| (object.state, object.address.clone())).collect()
}

/// A top-level block, or those within it that count as such.
fn configuring(block: &mut Member) -> Vec<&mut Member> {
    if block.name == "check" {
        block.value.only_body().into_iter().flat_map(|check| check.named_mut("data")).collect()
    } else {
        vec![block]
    }
}

fn rewrite_block(
    block: &mut Member,
    target: &Target,
    rewriting: &Rewriting,
    is_json: bool,
) -> Option<Rewrite> {
    if target.changes.causes.is_empty() {
        return None;
    }
    let (body, route) = (arguments_of(block)?, Route::of(rewriting.upgrade, target.changes, Side::Input)?);
    let mut rewrite = arguments::rewrite(body, &route, rewriting, is_json);
    if !rewrite.steps.is_empty() {
        *body = std::mem::take(&mut rewrite.body);
    }
    Some(rewrite)
}

fn record(rewrite: &Rewrite, target: &Target, line: u32, log: &mut EditLog) {
    let address = |path: &Path| documents::address(&target.address, path);
    for Step { operation, from, to } in &rewrite.steps {
        let (from, to) = (address(from), to.as_ref().map(address));
        match operation {
            Operation::Move => log.edit(Action::Move, line, from, to),
            Operation::Wrap => log.edit(Action::Wrap, line, from, to),
            Operation::Unwrap => log.edit(Action::Unwrap, line, from, to),
            Operation::ToAttribute => log.detailed(Detail::ToAttribute, line, from, to),
            Operation::ToBlocks => log.detailed(Detail::ToBlocks, line, from, to),
        };
    }
    rewrite.obstacles.iter().for_each(|(path, obstacle)| log.obstacle(address(path), obstacle));
    for doubtful in target.changes.moves().iter().filter(|one| !one.is_sure()) {
        log.obstacle(address(&doubtful.from), ONLY_PROBABLE);
    }
}
