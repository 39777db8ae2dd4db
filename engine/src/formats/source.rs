//! From what somebody sent to a schema of some format.

use std::collections::BTreeSet;

use strum::VariantArray;

use super::{
    Differences, DocumentType, Format, Neighbours, Parted, ReadError, Reader, Recognition, Substance,
    differences, folders_of, pack_folder,
};
use crate::budget::Budget;
use crate::model::{Name, Schema};
use crate::read::{self, Content, File};

/// What the sender says about a file. Whatever is left out is detected.
#[derive(Clone, Debug, Default)]
pub struct Hints {
    pub format: Option<Format>,
    /// Which provider to take from a file of several.
    pub provider: Option<String>,
    /// The names of the entities that matter. A reader may leave all others empty.
    pub only: Option<BTreeSet<Name>>,
}

impl Hints {
    pub fn new(format: Option<Format>, provider: Option<String>) -> Self {
        Self { format, provider, only: None }
    }

    fn formats(&self) -> impl Iterator<Item = Format> {
        Format::VARIANTS.iter().copied().filter(|&format| self.format.is_none_or(|given| given == format))
    }
}

/// The schema in decompressed bytes.
pub fn read(bytes: &[u8], hints: &Hints, budget: &Budget) -> Result<(Format, Schema), ReadError> {
    read::ensure_wanted(budget)?;
    if let Some(format) = presumed(bytes, hints)
        && let Some(schema) = format.reader().read_presumed(bytes, hints)
    {
        return Ok((format, schema));
    }
    let source = Source::open(bytes, hints, budget)?;
    Ok((source.format, source.read()?))
}

/// The format that a file seems to have by its first bytes.
pub fn presumed(bytes: &[u8], hints: &Hints) -> Option<Format> {
    hints.formats().find(|format| format.reader().presumes(bytes))
}

pub fn part(old: &[u8], new: &[u8], hints: &Hints) -> Option<(Format, Parted)> {
    hints.formats().find_map(|format| Some((format, format.reader().part(old, new)?)))
}

/// A well-formed file or archive whose format is known.
pub struct Source<'a> {
    content: Content<'a>,
    format: Format,
    provider: Option<&'a str>,
    budget: Budget,
}

impl<'a> Source<'a> {
    /// Opens decompressed bytes.
    pub fn open(bytes: &'a [u8], hints: &'a Hints, budget: &Budget) -> Result<Self, ReadError> {
        let content = Content::new(bytes, budget)?;
        let format = detect(&content, hints.format, budget)?;
        match hints.format {
            Some(given) if given != format => {
                Err(ReadError::WrongFormat { given: given.to_string(), found: format.to_string() })
            }
            _ => Ok(Self { content, format, provider: hints.provider.as_deref(), budget: budget.clone() }),
        }
    }

    pub fn format(&self) -> Format {
        self.format
    }

    pub fn read(&self) -> Result<Schema, ReadError> {
        let schema = self.format.reader().read_schema(&self.content, self.provider, &self.budget);
        // A reader may have taken a part that was cut short for one that it can do without.
        read::ensure_wanted(&self.budget)?;
        schema
    }

    /// The version that the schema gives itself, if its format has a place for one.
    pub fn own_version(&self) -> Result<Option<String>, ReadError> {
        self.format.reader().own_version(&self.content, &self.budget)
    }

    pub fn json_schema(&self, of: &DocumentType) -> Result<Option<serde_json::Value>, ReadError> {
        self.format.reader().json_schema(&self.content, of, &self.budget)
    }

    /// Where this file says something else than `other`, however the two are laid out or packed.
    pub fn differences(&self, other: &Source) -> Result<Differences, ReadError> {
        let (mine, theirs) = (self.substance()?, other.substance()?);
        let mut differences = differences::between(&mine.json, &theirs.json)?;
        if mine.filed_under != theirs.filed_under {
            differences.record("(provider address)".to_owned());
        }
        Ok(differences)
    }

    fn substance(&self) -> Result<Substance<'_>, ReadError> {
        self.format.reader().substance(&self.content, self.provider, &self.budget)
    }
}

/// Whether a file of this name, in a folder, may be part of a schema of any format.
pub fn is_schema_file(name: &str) -> bool {
    Format::readers().any(|reader| reader.is_schema_file(name))
}

/// Whether a folder is a schema with all its files, hidden ones too. `pack` then takes them named from there down.
pub fn is_whole_folder(has_file: &dyn Fn(&str) -> bool) -> bool {
    marking(has_file).is_some()
}

fn marking(has_file: &dyn Fn(&str) -> bool) -> Option<&'static dyn Reader> {
    Format::readers().find(|reader| reader.folder_mark().is_some_and(has_file))
}

/// One upload that stands for a folder with these files.
pub fn pack(files: &[File], budget: &Budget) -> Result<Vec<u8>, ReadError> {
    let unpacked = if files.is_empty() { ReadError::EmptyFolder } else { ReadError::NoSchemaInFolder };
    let marked = marking(&|name| files.iter().any(|file| file.name == name));
    marked
        .and_then(|reader| reader.pack(files, budget))
        .or_else(|| pack_folder(&folders_of(files, ""), None, budget))
        .or_else(|| Format::readers().find_map(|reader| reader.pack(files, budget)))
        .unwrap_or(Err(unpacked))
}

/// One upload that stands for a file, which is named without its folder, and for those beside it that it needs.
pub fn gather(file: File, neighbours: &Neighbours, budget: &Budget) -> Result<Vec<u8>, ReadError> {
    if pack_folder(&folders_of(std::slice::from_ref(&file), ""), None, budget).is_some() {
        return Err(ReadError::NotASchema { found: "one file of a module", advice: "give its folder" });
    }
    let gathered = Format::VARIANTS.iter().find_map(|&format| {
        let upload = format.reader().gather(&file, neighbours, budget)?;
        let found = Source::open(&file.bytes, &Hints::default(), budget).ok()?.format;
        (found == format).then_some(upload)
    });
    gathered.unwrap_or_else(|| Ok(file.bytes.into()))
}

fn detect(content: &Content, given: Option<Format>, budget: &Budget) -> Result<Format, ReadError> {
    // A repeated key would otherwise look like no key at all.
    if let Content::Document(document) = content
        && document.is_object()
    {
        document.keys()?;
    }
    // An archive may hold the files of several formats, as a module holds manifests or a chart.
    if let (Content::Tree(_), Some(given)) = (content, given)
        && given.reader().recognise(content, false, budget).is_some()
    {
        return Ok(given);
    }
    let mut likely = None;
    for &format in Format::VARIANTS {
        match format.reader().recognise(content, given == Some(format), budget) {
            Some(Recognition::Schema) => return Ok(format),
            Some(Recognition::NotASchema { found, advice }) => {
                return Err(ReadError::NotASchema { found, advice });
            }
            Some(Recognition::Likely) => likely = likely.or(Some(format)),
            None => {}
        }
    }
    likely.ok_or_else(|| ReadError::Unrecognised(what_is_missing(content)))
}

fn what_is_missing(content: &Content) -> String {
    match content {
        Content::Tree(_) => "the files of the archive are no schema".to_owned(),
        Content::Document(document) if !document.is_object() => {
            "the top level of the file is not an object".to_owned()
        }
        Content::Document(_) => {
            let mut hallmarks: Vec<&str> = Format::readers().map(Reader::hallmark).collect();
            let last = hallmarks.pop().unwrap_or_default();
            format!("the top level has no {}, or {last}", hallmarks.join(", "))
        }
    }
}
