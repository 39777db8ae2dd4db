//! The references that code makes to what the upgrade changes.

mod spelling;

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};

use super::estate::{CodeFile, Place, Target, Targets, address_of, dir_of, within_module};
use super::route::Route;
use super::script::{Chain, Member, Piece, Value};
use crate::apply::{Action, EditLog, EntityChanges, Upgrade};
use crate::documents::{self, Accessor, Operator, Purpose, Selector, Workspace};
use crate::model::{Path, Segment, Side};

const UNREACHABLE: &str = "it cannot be rewritten where it stands, or what it reads is gone";
const HELD_BACK: &str = "what it gives is read elsewhere, in a way that has to be rewritten by hand";

struct Reference<'r> {
    /// Among the files of code.
    file: Option<usize>,
    line: u32,
    /// Of what it reads.
    address: String,
    dir: String,
    changes: &'r EntityChanges<'r>,
    accesses: Cow<'r, [Accessor]>,
    /// So many of the first accesses are those of another reference, for which a name stands.
    borrowed: usize,
    /// It names an argument, as in `ignore_changes`, and gives no value.
    is_ignored: bool,
}

/// Every reference, with its new spelling if it can have one.
pub struct References<'r>(Vec<(Reference<'r>, Option<spelling::Spelling>)>);

impl<'r> References<'r> {
    pub fn new(
        files: &mut [CodeFile],
        targets: &Targets<'r>,
        workspace: &'r Workspace,
        upgrade: &'r Upgrade<'r>,
    ) -> Self {
        let mut found = followed(files, workspace, upgrade);
        found.extend(in_json(files, targets));
        let spell = |reference: Reference<'r>| {
            let source = reference.file.map_or("", |file| files[file].script.source());
            let spelling =
                spelling::of(&reference, &Route::of(upgrade, reference.changes, Side::Output)?, source);
            Some((reference, spelling))
        };
        Self(found.into_iter().filter(|one| !one.changes.causes.is_empty()).filter_map(spell).collect())
    }

    /// The addresses to which some reference cannot be rewritten.
    pub fn stuck(&self) -> HashSet<&str> {
        let stuck = self.0.iter().filter(|(_, spelling)| spelling.is_none());
        stuck.map(|(reference, _)| reference.address.as_str()).collect()
    }

    /// For each file. Those to a type that is gone are rewritten only where it `is_renamed`.
    pub fn into_pieces(
        self,
        files: &[CodeFile],
        is_renamed: impl Fn(&Place) -> bool,
        logs: &mut [EditLog],
    ) -> Vec<Vec<Piece>> {
        // Were the first half of such a read rewritten alone, nothing would tell that the second half fails.
        let is_stuck_half = |(reference, spelling): &&(Reference, Option<_>)| {
            spelling.is_none() && reference.starts_elsewhere()
        };
        let held_back: HashSet<_> =
            self.0.iter().filter(is_stuck_half).map(|(reference, _)| reference.start()).collect();

        let mut pieces = vec![Vec::new(); files.len()];
        let mut logged = HashSet::default();
        for (reference, spelling) in &self.0 {
            let Some(file) = reference.file else { continue };
            let log = &mut logs[files[file].index];
            let path: Path = reference.accesses.iter().filter_map(|access| access.key.clone()).collect();
            let address = documents::address(&reference.address, &path);
            let is_kept = reference.changes.new.is_some();
            match spelling {
                _ if !is_kept && !is_renamed(&(reference.dir.clone(), within_module(&reference.address))) => {
                }
                None => log.obstacle(address, UNREACHABLE),
                Some(_) if held_back.contains(&reference.start()) => log.obstacle(address, HELD_BACK),
                Some(spelling) => {
                    if spelling.pieces.first().is_some_and(|(range, _)| logged.insert((file, range.start))) {
                        log.edit(
                            Action::RewriteReference,
                            reference.line,
                            address,
                            Some(spelling.path.to_string()),
                        );
                    }
                    pieces[file].extend(spelling.pieces.iter().cloned());
                }
            }
        }
        pieces
    }
}

impl Reference<'_> {
    fn first_name(&self) -> Option<(usize, &str)> {
        self.accesses
            .iter()
            .enumerate()
            .find_map(|(index, access)| Some((index, access.key.as_ref()?.name()?)))
    }

    /// What it reads, as far as the first attribute.
    fn start(&self) -> (&str, Option<&str>) {
        (&self.address, self.first_name().map(|(_, name)| name))
    }

    fn starts_elsewhere(&self) -> bool {
        self.first_name().is_some_and(|(index, _)| index < self.borrowed)
    }
}

/// Those that `impact` sees, which follows names that stand for others.
fn followed<'r>(
    files: &[CodeFile],
    workspace: &'r Workspace,
    upgrade: &'r Upgrade<'r>,
) -> Vec<Reference<'r>> {
    let by_index: HashMap<usize, usize> =
        files.iter().enumerate().map(|(own, file)| (file.index, own)).collect();
    let reference = |read: &'r documents::Read| {
        let file = by_index.get(&(read.at.file as usize)).copied();
        if read.detour.is_none() && file.is_some_and(|file| files[file].script.is_json()) {
            return None;
        }
        Some(Reference {
            file,
            line: read.at.line,
            address: read.address.clone(),
            dir: dir_of(workspace, read.at.file as usize),
            changes: upgrade.changes(&Selector::Entity(read.entity.clone()), read.owner.as_ref())?,
            accesses: Cow::Borrowed(&read.accesses),
            borrowed: read.detour.map_or(0, |detour| read.accesses.len().saturating_sub(detour.own)),
            is_ignored: read.purpose == Purpose::Ignored,
        })
    };
    workspace.reads.iter().filter_map(reference).collect()
}

/// The direct ones within the strings of JSON, for which `impact` knows no more than the line.
fn in_json<'r>(files: &mut [CodeFile], targets: &Targets<'r>) -> Vec<Reference<'r>> {
    let mut has_keys: HashSet<Place> = HashSet::default();
    for CodeFile { dir, script, .. } in files.iter() {
        let keyed = script
            .blocks
            .iter()
            .filter(|(block, _)| block.value.body().is_some_and(|body| body.has("for_each")));
        has_keys.extend(keyed.filter_map(|(block, _)| Some((dir.clone(), address_of(block)?))));
    }

    let mut found = Vec::new();
    for (index, file) in files.iter_mut().enumerate().filter(|(_, file)| file.script.is_json()) {
        let mut reads: Vec<(Target, Chain, bool)> = Vec::new();
        for (block, _) in &mut file.script.blocks {
            let own = targets.of_block(&file.dir, block);
            for chain in chains_in(block) {
                let is_self = chain[0].key == Some(Segment::field("self"));
                if let Some(own) = own.clone().filter(|_| is_self) {
                    reads.push((own, chain[1..].to_vec(), false));
                } else if let Some((address, length)) = address_in(&chain)
                    && let Some(target) = targets.at(&file.dir, &address)
                {
                    let picks_instance = chain.get(length).is_some_and(|next| next.operator != Operator::Dot)
                        || has_keys.contains(&(file.dir.clone(), address));
                    let accesses = chain.iter().skip(length + usize::from(picks_instance)).cloned();
                    reads.push((target.clone(), accesses.collect(), false));
                }
            }
            reads.extend(ignored_by(block).into_iter().filter_map(|chain| Some((own.clone()?, chain, true))));
        }
        for (Target { address, changes }, accesses, is_ignored) in reads {
            let Some(span) = accesses.first().and_then(|first| first.span.clone()) else { continue };
            let (line, dir) = (file.script.line(span.start), file.dir.clone());
            let accesses = Cow::Owned(accesses);
            found.push(Reference {
                file: Some(index),
                line,
                address,
                dir,
                changes,
                accesses,
                borrowed: 0,
                is_ignored,
            });
        }
    }
    found
}

/// The references of a top-level block.
pub fn chains_in(block: &mut Member) -> Vec<Chain> {
    let Some(body) = block.value.only_body() else { return Vec::new() };
    let holds_references = |member: &&mut Member| match block.name.as_str() {
        // These name what was there before.
        "moved" | "removed" => false,
        "variable" => member.name == "validation",
        _ => true,
    };
    let mut members: Vec<&mut Member> = body.members.iter_mut().filter(holds_references).collect();
    members.retain(|member| member.name != super::script::COMMENT);
    members.into_iter().flat_map(|member| chains_of(&mut member.value)).collect()
}

fn chains_of(value: &mut Value) -> Vec<Chain> {
    let mut chains = Vec::new();
    value.visit(&mut |expression| {
        chains.extend(expression.start.into_iter().flat_map(|start| expression.chains(start)))
    });
    chains
}

fn ignored_by(block: &mut Member) -> Vec<Chain> {
    let lifecycles =
        block.value.only_body().map(|body| body.below(&[Segment::field("lifecycle")])).unwrap_or_default();
    lifecycles
        .into_iter()
        .filter_map(|lifecycle| lifecycle.get_mut("ignore_changes"))
        .flat_map(chains_of)
        .collect()
}

/// The address that a chain starts with, and how many accesses spell that.
pub fn address_in(chain: &Chain) -> Option<(String, usize)> {
    let names: Vec<&str> = chain.iter().map_while(|access| access.key.as_ref()?.name()).collect();
    let has_prefix = crate::formats::terraform::files::kind_of_block(names.first()?).is_some();
    let length = if has_prefix { 3 } else { 2 };
    let spelled = names.get(..length)?.join(".");
    Some((spelled.strip_prefix("resource.").unwrap_or(&spelled).to_owned(), length))
}
