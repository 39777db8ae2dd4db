//! Sets aside the definitions that two bundles have in common, word for word.

use foldhash::HashSet;

use crate::formats::Parted;
use crate::formats::dependencies::DEFINITION_MARK;
use crate::read::opens_like_json;

/// Below this much text in common, there is too little to gain.
const MIN_COMMON_BYTES: usize = 1 << 20;

pub fn part(old: &[u8], new: &[u8]) -> Option<Parted> {
    let [old, new] = [documents(old)?, documents(new)?];
    let earlier: HashSet<&str> = old.iter().copied().collect();
    let is_common = |document: &&str| earlier.contains(document) && document.contains(DEFINITION_MARK);
    // The first stays in both, so that neither is left with no definition.
    let common: Vec<&str> = new.iter().copied().filter(is_common).skip(1).collect();
    let size: usize = common.iter().map(|document| document.len()).sum();
    if size < MIN_COMMON_BYTES {
        return None;
    }
    let (mut halves, set_aside) = ([String::new(), String::new()], HashSet::from_iter(&common));
    for document in &common {
        halves[usize::from(halves[0].len() >= size / 2)].push_str(document);
    }
    let rest =
        |documents: &[&str]| documents.iter().filter(|one| !set_aside.contains(one)).copied().collect();
    Some(Parted { old: rest(&old), new: rest(&new), common: halves })
}

/// Each with the line of `---` before it, which ends a document wherever it stands.
fn documents(stream: &[u8]) -> Option<Vec<&str>> {
    let is_json = stream.trim_ascii_start().starts_with(b"{");
    let text = (!is_json).then(|| str::from_utf8(stream).ok())?.filter(|text| !opens_like_json(text))?;
    let starts = text.match_indices("\n---\n").map(|(newline, _)| newline + 1);
    let bounds = Vec::from_iter([0].into_iter().chain(starts).chain([text.len()]));
    Some(bounds.windows(2).map(|pair| &text[pair[0]..pair[1]]).collect())
}
