//! A chart as an archive: which files count, and how a folder becomes one.

use serde_json::{Map, Value};
use wildmatch::WildMatch;

use super::chart::METADATA;
use crate::budget::{Budget, MIB};
use crate::read::{Document, File, InputError, pack_archive};

/// Helm's own limit.
pub const MAX_UNPACKED: usize = 100 * MIB;
const IGNORE_FILE: &str = ".helmignore";
const MAX_PATTERNS: usize = 500;
const ARCHIVE: &str = "the archive";

/// The folder that holds the chart's metadata: none, or one at the top.
pub fn top_folder(files: &[File]) -> Option<&str> {
    let folders = files.iter().filter_map(|file| file.name.strip_suffix(METADATA));
    let is_at_top = |folder: &&str| folder.is_empty() || folder.find('/') == Some(folder.len() - 1);
    folders.filter(is_at_top).min_by_key(|folder| folder.len())
}

/// The files that Helm loads, named from the chart's folder down.
pub fn contents(files: &[File]) -> Result<Vec<File>, InputError> {
    let top = top_folder(files).ok_or_else(no_chart)?;
    if files.iter().map(|file| file.bytes.len()).sum::<usize>() > MAX_UNPACKED {
        return Err(too_large());
    }
    let within = |file: &File| Some(File::new(file.name.strip_prefix(top)?, file.bytes.clone()));
    let mut files: Vec<File> = files.iter().filter_map(within).collect();
    let patterns = files.iter().find(|file| file.name == IGNORE_FILE).map(ignored).unwrap_or_default();
    files.retain(|file| {
        let is_ignored = patterns.iter().any(|pattern| pattern.covers(&file.name));
        // The `tar` of macOS adds one of these for each file.
        let is_ignored = is_ignored || file.name.split('/').any(|name| name.starts_with("._"));
        file.name == METADATA || file.name != IGNORE_FILE && !is_ignored
    });
    Ok(files)
}

pub fn no_chart() -> InputError {
    InputError::at(ARCHIVE, format!("it has no {METADATA} at its top, or in one folder there"))
}

pub fn too_large() -> InputError {
    InputError::at(ARCHIVE, format!("it unpacks to more than a chart may hold ({} MiB)", MAX_UNPACKED / MIB))
}

/// A tar archive that depends on nothing but the names and contents of the files.
pub fn pack(files: &[File]) -> Result<Vec<u8>, InputError> {
    let placed = |file: File| File::new(format!("chart/{}", file.name), file.bytes);
    pack_archive(contents(files)?.into_iter().map(placed))
}

/// One JSON object that is the same for a folder and its package, in which Helm respells the metadata.
pub fn substance(files: &[File], budget: &Budget) -> Result<String, InputError> {
    let content = |file: &File| {
        let is_respelled = file.name.ends_with(METADATA) || file.name.ends_with(".lock");
        let parsed = is_respelled.then(|| Document::new(&file.bytes, budget).ok()?.parse().ok()).flatten();
        (file.name.clone(), parsed.unwrap_or_else(|| blake3::hash(&file.bytes).to_string().into()))
    };
    Ok(Value::from(Map::from_iter(contents(files)?.iter().map(content))).to_string())
}

/// One line of the ignore file.
struct Pattern {
    names: Vec<WildMatch>,
    /// It starts at the chart's folder, and not at any depth.
    is_anchored: bool,
    is_for_folders: bool,
}

fn ignored(file: &File) -> Vec<Pattern> {
    let pattern = |line: &str| Pattern {
        names: line.trim_matches('/').split('/').map(WildMatch::new).collect(),
        is_anchored: line.trim_end_matches('/').contains('/'),
        is_for_folders: line.ends_with('/'),
    };
    let text = String::from_utf8_lossy(&file.bytes);
    let lines = text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with(['#', '!']));
    lines.take(MAX_PATTERNS).map(pattern).collect()
}

impl Pattern {
    fn covers(&self, path: &str) -> bool {
        let mut names: Vec<&str> = path.split('/').collect();
        if self.is_for_folders {
            names.pop();
        }
        let matches = |run: &[&str]| self.names.iter().zip(run).all(|(pattern, name)| pattern.matches(name));
        names.windows(self.names.len()).take(if self.is_anchored { 1 } else { usize::MAX }).any(matches)
    }
}
