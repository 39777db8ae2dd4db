//! Whether an attribute is the successor of the one beside it, where their names are only partly alike.
//!
//! A provider renames by adding the new name, deprecating the old one and removing it a major version later. While
//! both stand, it usually fills in each from the other, so both are computed.

use super::target::End;
use super::words::{Difference, Words};
use crate::model::{Access, Evidence, Field};

/// With a word swapped, a shorter name keeps too little of its meaning.
const LONG_NAME: usize = 3;

pub fn resemblance(from: &End, to: &End) -> Option<Evidence> {
    let old = from.member.field;
    let earlier = to.earlier.unwrap_or(to.member.field);
    let Difference { dropped, kept, added } = from.words.difference(&to.words);
    if is_output(old) != is_output(earlier) || dropped.is_opposed_to(&added) {
        return None;
    }
    let is_new = to.earlier.is_none();
    let were_a_pair = !is_new && old.computed && earlier.computed;
    let took_over = were_a_pair && !is_output(old) && !to.member.field.computed;

    let is_alike = match (dropped.len(), added.len()) {
        // As `name` and `display_name`.
        (0, 1) if kept.is_vague() => were_a_pair && !is_output(old),
        _ if kept.is_vague() => false,
        (0, _) => is_new || old.computed == earlier.computed,
        // As `topic_name` and `topic_id`: the same thing, named another way.
        (1, 1) if dropped.is_vague() && added.is_vague() => true,
        _ if took_over => kept.len() >= dropped.len().max(added.len()),
        (_, 0) if is_new => kept.len() >= dropped.len(),
        (1, 0) if kept.len() == 1 || old.computed != earlier.computed => false,
        // Two names that stood side by side meant two things if a word in front tells them apart, as in `side_door`.
        (1, 0) => were_a_pair && !is_output(old) || from.words.iter().next() == kept.iter().next(),
        (1, 1) => were_a_pair && is_long(&from.words) && from.words.could_be_reworded(&to.words),
        _ => false,
    };
    is_alike.then_some(if took_over { Evidence::TookOver } else { Evidence::SimilarNames })
}

/// Whether a deprecated attribute gives way to one of another type, whose name adds only what that type calls for,
/// as `backup_enabled` does to `backup`.
pub fn is_retyped(from: &End, to: &End) -> bool {
    let old = from.member.field;
    if old.deprecation.is_none() || from.parents != to.parents || is_output(old) != is_output(to.member.field)
    {
        return false;
    }
    let Difference { dropped, kept, added } = from.words.difference(&to.words);
    dropped.len() == 0 && !kept.is_vague() && added.len() <= 1 && added.is_vague()
}

fn is_output(field: &Field) -> bool {
    field.access == Access::ReadOnly
}

fn is_long(name: &Words) -> bool {
    name.len() >= LONG_NAME
}
