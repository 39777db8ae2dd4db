//! The keys that templates no longer read, read in another way, or have begun to read.

use serde_json::Value;

use super::Findings;
use crate::changes::Change;
use crate::compare::moves::{KeyMoves, KeyTarget};
use crate::model::templated::{Attention, Gap, Key, Layout, Templated, Use};
use crate::model::{Conversion, Path, Rename, Segment};
use crate::rules::{
    AttributeAdded, AttributeMoved, AttributeRemoved, Detail, TemplateUnfollowed, TypeChanged,
};

impl<'a> Findings<'a> {
    /// The result says whether the search for moves was narrowed, and may have missed one.
    pub(super) fn keys(&mut self, renames: &[Rename]) -> bool {
        let mut dropped = Vec::new();
        self.within(&Path::ROOT, &self.old.keys, &mut dropped);
        let moves = KeyMoves::new(self.old, self.new, &dropped);
        for (path, key) in &dropped {
            self.departure(path, key, &moves, renames);
        }
        self.arrivals(&Path::ROOT, &self.new.keys);
        moves.may_lack_some
    }

    /// Goes through the parts of a key that both versions read.
    fn within(&mut self, path: &Path, key: &'a Key, dropped: &mut Vec<(Path, &'a Key)>) {
        let is_dropped = self.new.keys.attention(&path.child(Segment::Values)) <= Attention::Mentioned;
        let has_parts =
            matches!(self.new.layout_at(path).or(self.old.layout_at(path)), Some(Layout::Map | Layout::List));
        if key.usage == Use::Whole && has_parts && is_dropped {
            self.loss(&path.child(every(self.old, path)), AttributeRemoved::NoLongerWhole.into());
        }
        let each = key.each.as_deref().filter(|each| each.is_read() && !each.is_computed);
        let named = key.read_parts().map(|(name, part)| (path.field(name), part));
        for (path, part) in named.chain(each.map(|each| (path.child(every(self.old, path)), each))) {
            match self.new.keys.attention(&path) {
                Attention::Read if self.is_relaid(&path, part) => {}
                Attention::Read => {
                    self.default(&path);
                    self.readers(&path, part);
                    self.within(&path, part, dropped);
                }
                // The dependency is reported as a whole.
                Attention::Perhaps if self.new.is_in_missing_part(&path) => {}
                Attention::Perhaps if self.has_left_defaults(&path) || !self.is_handed_on(&path) => {
                    self.report(&path, Change::new(TemplateUnfollowed::Key));
                }
                Attention::Perhaps => self.default(&path),
                Attention::Ignored | Attention::Mentioned => dropped.push((path, part)),
            }
        }
    }

    /// Whether the new version passes a map around the key to something that was not followed.
    fn is_handed_on(&self, path: &Path) -> bool {
        let mut around = (0..path.len()).flat_map(|depth| self.new.keys.matching(&path[..depth]));
        around.any(|key| key.usage == Use::Unfollowed)
    }

    /// Reports another layout, and says whether that leaves nothing within it to compare.
    fn is_relaid(&mut self, path: &Path, old: &Key) -> bool {
        let new = self.new.keys.matching(path);
        let is_now_taken_apart =
            new.iter().any(|key| key.is_taken_apart()) && !new.iter().any(|key| key.is_open());
        let Some((before, after)) = self.old.layout_at(path).zip(self.new.layout_at(path)) else {
            return false;
        };
        if before == after || new.iter().any(|key| key.has_type_test) {
            return false;
        }
        // How many keys of each item are named, if templates go over the items.
        let items = |key: &Key| {
            key.each.as_deref().filter(|each| each.is_read()).map(|each| each.read_parts().count())
        };
        let iterates_otherwise = items(old) != new.iter().find_map(|key| items(key));
        let conversion = if old.is_taken_apart() || is_now_taken_apart || iterates_otherwise {
            Conversion::Fails("the templates read it in its new form only")
        } else {
            Conversion::Converts("its default has the new form, and the templates may take either")
        };
        let retyped = TypeChanged::converted(conversion, before.noun().into(), after.noun().into());
        retyped.into_iter().for_each(|retyped| self.report(path, Change::new(retyped)));
        matches!(conversion, Conversion::Fails(_))
    }

    /// One change for a key that goes with all its parts, and else one for each part.
    fn departure(&mut self, path: &Path, key: &'a Key, moves: &KeyMoves<'a>, renames: &[Rename]) {
        let is_read = |to: &Path| self.new.keys.attention(to) == Attention::Read;
        let known = renames.iter().find(|rename| rename.from.names() == path.names() && is_read(&rename.to));
        let known = known.map(|Rename { to, confidence, evidence, .. }| KeyTarget {
            to: to.clone(),
            confidence: *confidence,
            evidence: vec![evidence.clone()],
        });
        let r#type = describe(self.old, path);
        let is_ignored = self.new.keys.attention(path) == Attention::Ignored && !self.is_undeclared(path);
        if let Some(KeyTarget { to, confidence, evidence }) = known.or_else(|| moves.target(path, key)) {
            let moved = AttributeMoved {
                to: to.clone(),
                confidence,
                evidence,
                new_type: r#type.clone(),
                old_type: r#type,
                is_read: false,
                is_ignored,
            };
            self.loss(path, moved.into());
            self.left_behind(path, key, &to, moves, renames);
        } else if moves.leads_anywhere(path, key)
            || renames.iter().any(|rename| rename.from.len() > path.len() && rename.from.starts_with(path))
        {
            key.read_parts().for_each(|(name, part)| self.departure(&path.field(name), part, moves, renames));
        } else {
            self.loss(path, AttributeRemoved::Undeclared { r#type, is_ignored }.into());
        }
    }

    /// The parts of a moved key that have no namesake at its target.
    fn left_behind(
        &mut self,
        path: &Path,
        key: &'a Key,
        to: &Path,
        moves: &KeyMoves<'a>,
        renames: &[Rename],
    ) {
        for (name, part) in key.read_parts() {
            let (path, to) = (path.field(name), to.field(name));
            if self.new.keys.attention(&to) >= Attention::Perhaps {
                self.left_behind(&path, part, &to, moves, renames);
            } else {
                self.departure(&path, part, moves, renames);
            }
        }
    }

    /// A key may live on in whatever the new version has and could not be followed.
    fn loss(&mut self, path: &Path, detail: Detail) {
        let may_read_it = |gap: &Gap| match gap {
            Gap::Unparsed { .. } | Gap::TooIntricate { .. } => true,
            Gap::MissingTemplate(_) => !self.old.gaps.contains(gap),
            Gap::MissingPart { .. } => false,
        };
        let is_unsure = self.new.gaps.iter().any(may_read_it);
        self.report(path, Change::new(if is_unsure { TemplateUnfollowed::Key.into() } else { detail }));
    }

    fn arrivals(&mut self, path: &Path, key: &Key) {
        for (name, part) in key.read_parts() {
            let path = path.field(name);
            let is_target = |(_, change): &(Path, Change)| matches!(&change.detail, Detail::AttributeMoved(moved) if moved.to == path);
            if self.old.keys.attention(&path) >= Attention::Perhaps {
                self.arrivals(&path, part);
            } else if !self.changes.iter().any(is_target) {
                self.report(&path, Change::new(AttributeAdded { r#type: describe(self.new, &path) }));
            }
        }
    }
}

/// The step to all that the value at `path` holds.
fn every(templated: &Templated, path: &Path) -> Segment {
    if templated.layout_at(path) == Some(Layout::Map) { Segment::Values } else { Segment::Items }
}

fn describe(templated: &Templated, path: &Path) -> String {
    let noun = match (templated.layout_at(path), templated.default_at(path)) {
        (Some(Layout::Map), _) => "object",
        (Some(Layout::List), _) => "list",
        (_, Some(Value::Bool(_))) => "bool",
        (_, Some(Value::Number(_))) => "number",
        (_, Some(Value::String(_))) => "string",
        _ => "any",
    };
    noun.to_owned()
}
