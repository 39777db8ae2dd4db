//! Resources and data sources whose type has another name, and what becomes of the objects that they stand for.

use foldhash::{HashMap, HashSet};

use super::arguments::{self, Obstacle};
use super::estate::{CodeFile, Place, Target, Targets, address_of, arguments_of};
use super::objects::{Object, Objects};
use super::references::{address_in, chains_in};
use super::route::Route;
use super::script::{Body, Expression, Member, Piece, Value};
use crate::apply::{Action, Detail, EditLog};
use crate::formats::Rewriting;
use crate::formats::terraform::files::without_keys;
use crate::model::{EntityKind, Name, Side};

const ONLY_PROBABLE: Obstacle = "the new type is only probable; declare it in an annotation";
const DOES_NOT_FIT: Obstacle = "the new type would refuse some of its arguments";
const READ_OTHERWISE: Obstacle = "a reference to it cannot be rewritten for the new type";
const NAMED_ELSEWHERE: Obstacle =
    "an override or an `import` block names it too, or its new address is taken";

pub struct Rename {
    /// The top-level block: its file among those of code, and its index there.
    block: (usize, usize),
    type_name: Name,
    handover: Handover,
}

/// How saved objects get to the new type.
enum Handover {
    /// A data source is read afresh.
    Needless,
    Moved,
    Imported(Vec<Object>),
}

/// Each is known by its old address.
#[derive(Default)]
pub struct Renames {
    in_order: Vec<(Place, Rename)>,
    index: HashMap<Place, usize>,
}

impl Renames {
    /// `stuck` are the addresses to which some reference cannot be rewritten.
    pub fn decide(
        files: &mut [CodeFile],
        targets: &Targets,
        objects: &Objects,
        stuck: &HashSet<&str>,
        rewriting: &Rewriting,
        logs: &mut [EditLog],
    ) -> Self {
        let (names, upgrade) = (Names::of(files), rewriting.upgrade);
        let mut renames = Self::default();
        for (file, CodeFile { index, dir, script }) in files.iter_mut().enumerate() {
            let is_json = script.is_json();
            for (position, (block, _)) in script.blocks.iter_mut().enumerate() {
                let Some((target, address)) = targets.of_block(dir, block).zip(address_of(block)) else {
                    continue;
                };
                let Target { changes, .. } = target;
                let Some(moved) = changes.renaming() else { continue };
                let place = (dir.clone(), address);
                let mut handover = || {
                    let (_, successor) = upgrade.successor(changes).ok_or(ONLY_PROBABLE)?;
                    let route = Route::of(upgrade, changes, Side::Input).ok_or(DOES_NOT_FIT)?;
                    let body = arguments_of(block).ok_or(DOES_NOT_FIT)?;
                    if !arguments::rewrite(body, &route, rewriting, is_json).is_valid {
                        Err(DOES_NOT_FIT)
                    } else if stuck.contains(target.address.as_str()) {
                        Err(READ_OTHERWISE)
                    } else if !names.is_free_to_move(&place, &retyped(&place.1, &moved.to)) {
                        Err(NAMED_ELSEWHERE)
                    } else if changes.id.kind != EntityKind::Resource {
                        Ok(Handover::Needless)
                    } else if successor.takes_state_of.contains(&changes.id.name) {
                        Ok(Handover::Moved)
                    } else {
                        objects.at(&place).map(Handover::Imported)
                    }
                };
                match handover() {
                    Ok(handover) => {
                        renames.index.insert(place.clone(), renames.in_order.len());
                        renames.in_order.push((
                            place,
                            Rename { block: (file, position), type_name: moved.to.clone(), handover },
                        ));
                    }
                    Err(obstacle) => logs[*index].obstacle(target.address, obstacle),
                }
            }
        }
        renames
    }

    pub fn has(&self, place: &Place) -> bool {
        self.index.contains_key(place)
    }

    /// The saved objects that the code no longer holds, and imports anew.
    pub fn forgotten(&self) -> impl Iterator<Item = &Object> {
        self.in_order.iter().flat_map(|(_, rename)| {
            if let Handover::Imported(objects) = &rename.handover { &objects[..] } else { &[] }
        })
    }

    /// The type in each reference that a file makes to one of them.
    pub fn pieces(&self, file: &mut CodeFile, log: &mut EditLog) -> Vec<Piece> {
        if self.in_order.is_empty() {
            return Vec::new();
        }
        let chains: Vec<_> = file.script.blocks.iter_mut().flat_map(|(block, _)| chains_in(block)).collect();
        let mut pieces = Vec::new();
        for chain in chains {
            let Some((address, length)) = address_in(&chain) else { continue };
            let index = self.index.get(&(file.dir.clone(), address.clone()));
            let Some((&index, span)) = index.zip(chain[length - 2].span.clone()) else { continue };
            let type_name = &self.in_order[index].1.type_name;
            let to = retyped(&address, type_name);
            log.edit(Action::RewriteReference, file.script.line(span.start), address, Some(to));
            pieces.push((span, if length == 2 { type_name.to_string() } else { format!(".{type_name}") }));
        }
        pieces
    }

    /// Gives the blocks their new labels, and adds those that take their objects along.
    pub fn apply(&self, files: &mut [CodeFile], logs: &mut [EditLog]) {
        for ((_, from), Rename { block: (file, position), type_name, handover }) in &self.in_order {
            let (to, CodeFile { index, script, .. }) = (retyped(from, type_name), &mut files[*file]);
            let (block, line) = &mut script.blocks[*position];
            block.after_name = block.after_name.replacen(block.label(0), type_name, 1);
            block.labels[0] = type_name.clone();
            let (line, log) = (*line, &mut logs[*index]);
            log.detailed(Detail::RenameType, line, from.clone(), Some(to.clone()));

            let address = |name, address: &str| Member::new(name, Expression::bare(address).into());
            let objects = match handover {
                Handover::Needless => continue,
                Handover::Moved => {
                    log.detailed(Detail::AddMoved, line, from.clone(), Some(to.clone()));
                    script.added.push(block_of("moved", vec![address("from", from), address("to", &to)]));
                    continue;
                }
                Handover::Imported(objects) => objects,
            };
            log.detailed(Detail::AddRemoved, line, from.clone(), None);
            let lifecycle =
                block_of("lifecycle", vec![Member::new("destroy", Expression::native("false").into())]);
            script.added.push(block_of(
                "removed",
                vec![address("from", from), Member { apart: "\n".into(), ..lifecycle }],
            ));
            for object in objects {
                let (file, line) = object.entry.unwrap_or((*file, line));
                let to = object.address_as(type_name);
                let id = Member::new("id", Expression::string(&object.id).into());
                files[file].script.added.push(block_of("import", vec![address("to", &to), id]));
                logs[files[file].index].detailed(Detail::AddImport, line, object.address.clone(), Some(to));
            }
        }
    }
}

/// What the code of each module names.
struct Names {
    declarations: HashMap<Place, usize>,
    /// The last two parts of each address that is imported to.
    imported: HashSet<String>,
}

impl Names {
    fn of(files: &[CodeFile]) -> Self {
        let mut names = Self { declarations: HashMap::default(), imported: HashSet::default() };
        for CodeFile { dir, script, .. } in files {
            for (block, _) in &script.blocks {
                if let Some(address) = address_of(block) {
                    *names.declarations.entry((dir.clone(), address)).or_default() += 1;
                } else if block.name == "import"
                    && let Some(to) = block.value.body().and_then(|body| body.get("to")?.expression())
                {
                    names.imported.insert(super::estate::within_module(&without_keys(&to.text)));
                }
            }
        }
        names
    }

    fn is_free_to_move(&self, place: &Place, to: &str) -> bool {
        self.declarations.get(place) == Some(&1)
            && !self.declarations.contains_key(&(place.0.clone(), to.to_owned()))
            && !self.imported.contains(&place.1)
    }
}

/// An address within a module, with another type.
fn retyped(address: &str, type_name: &str) -> String {
    let mut parts: Vec<&str> = address.split('.').collect();
    parts.iter_mut().rev().nth(1).into_iter().for_each(|old| *old = type_name);
    parts.join(".")
}

pub fn block_of(kind: &str, members: Vec<Member>) -> Member {
    Member::new(kind, Value::Block(Body::of(members)))
}
