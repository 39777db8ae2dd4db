//! All that the rest of the engine knows of a format.

use std::borrow::Cow;

use serde_json::Value;

use super::{Folders, Hints};
use crate::apply::{EditLog, Upgrade};
use crate::budget::Budget;
use crate::documents::{DocumentKind, Text, Tree, Unreadable, Workspace};
use crate::model::{EntityId, Path, Schema};
use crate::read::{Content, File, InputError};

pub trait Reader: Sync {
    /// What a file of this format is known by, for an error that lists what was looked for.
    fn hallmark(&self) -> &'static str;

    /// `is_named` says that the sender gave this format.
    fn recognise(&self, content: &Content, is_named: bool, budget: &Budget) -> Option<Recognition>;

    /// Lowers a schema to the model, which carries the format's `Semantics`. `provider` picks one of several.
    fn read_schema(
        &self,
        content: &Content,
        provider: Option<&str>,
        budget: &Budget,
    ) -> Result<Schema, ReadError>;

    /// Whether the first bytes of a file are those of a schema that `read_presumed` may read.
    fn presumes(&self, _bytes: &[u8]) -> bool {
        false
    }

    /// A quicker way to what `read_schema` gives, for a sound file that has not been checked or recognised yet.
    fn read_presumed(&self, _bytes: &[u8], _: &Hints) -> Option<Schema> {
        None
    }

    /// Two versions without what they have in common, if that is much and does not bear on the rest.
    fn part(&self, _old: &[u8], _new: &[u8]) -> Option<Parted> {
        None
    }

    /// What decides whether two uploads are the same version.
    fn substance<'c>(
        &self,
        content: &'c Content,
        _provider: Option<&str>,
        _: &Budget,
    ) -> Result<Substance<'c>, ReadError> {
        Ok(Substance { filed_under: None, json: content.document()?.json().into() })
    }

    /// The version that a schema gives itself.
    fn own_version(&self, _: &Content, _: &Budget) -> Result<Option<String>, ReadError> {
        Ok(None)
    }

    /// A JSON Schema for editors and validators, if the schema describes such documents.
    fn json_schema(&self, _: &Content, _of: &DocumentType, _: &Budget) -> Result<Option<Value>, ReadError> {
        Ok(None)
    }

    /// The file that makes a folder one schema of this format, with all that the folder holds.
    fn folder_mark(&self) -> Option<&'static str> {
        None
    }

    /// Whether a file of this name, in a folder, may be part of a schema.
    fn is_schema_file(&self, _name: &str) -> bool {
        false
    }

    /// One upload that stands for a folder with these files, if they are a schema of this format.
    fn pack(&self, _files: &[File], _: &Budget) -> Option<Result<Vec<u8>, ReadError>> {
        None
    }

    /// One upload that stands for a folder and the others that its files name, if it is a schema of this format.
    fn pack_folder(&self, _: &Folders, _: &Budget) -> Option<Result<Vec<u8>, ReadError>> {
        None
    }

    /// One upload that stands for a file and those that it refers to, if it were of this format and refers to any.
    fn gather(&self, _file: &File, _: &Neighbours, _: &Budget) -> Option<Result<Vec<u8>, ReadError>> {
        None
    }

    /// Whether what earlier releases stored bears on the changes between two later ones.
    fn remembers_storage(&self) -> bool {
        false
    }

    fn document_kinds(&self) -> &'static [&'static DocumentKind];

    /// Whether a file of this name is looked at when a folder is searched for users' files.
    fn is_document(&self, name: &str) -> bool;

    /// The name of a hidden file that is looked at beside the files that such a search finds.
    fn hidden_document(&self) -> Option<&'static str> {
        None
    }

    /// What else is looked at beside them.
    fn installed_documents(&self) -> Option<InstalledDocuments> {
        None
    }

    fn read_documents(&self, files: &[File], budget: &Budget) -> Workspace;

    /// Whether `rewrite` edits what people write in this file. Otherwise a migration edits it as YAML or JSON.
    fn edits_text_of(&self, _name: &str) -> bool {
        false
    }

    /// Each of a user's files for the new version, unless nothing in it changes. There is a log for each.
    fn rewrite(&self, _: &Rewriting, logs: &mut [EditLog]) -> Vec<Option<Rewritten>> {
        logs.iter().map(|_| None).collect()
    }

    /// The attributes that force replacement, if the file is a plan of this format's tool.
    fn replaced_paths(&self, _text: &Text) -> Option<Vec<(EntityId, Path)>> {
        None
    }

    /// The configs of another format that a document keeps, each with its address, if it is a state of this one.
    fn kept_configs(&self, _document: &Tree) -> Option<Result<Vec<(String, Tree)>, Unreadable>> {
        None
    }

    /// Whether a file of this name is code of this format that may declare Kubernetes objects.
    fn may_keep_objects(&self, _name: &str) -> bool {
        false
    }

    /// The objects that such a file declares, each with its address: as a value, or as its text in YAML.
    fn kept_objects(&self, _text: &Text) -> Result<Vec<(String, Tree)>, Unreadable> {
        Ok(Vec::new())
    }
}

pub(super) const DRAFT_7: &str = "http://json-schema.org/draft-07/schema#";

/// What an editor or a validator wants a schema for.
#[derive(PartialEq, Eq)]
pub enum DocumentType {
    Values,
    Object { group: String, kind: String, version: String },
}

/// Gives the file at a path below the folder of another, if there is one.
pub type Neighbours<'n> = dyn Fn(&str) -> Option<Vec<u8>> + 'n;

/// The hidden folder where a format's tool puts the code that users' own depends on.
pub struct InstalledDocuments {
    pub folder: &'static str,
    /// It is asked of a file's own name.
    pub is_wanted: fn(&str) -> bool,
}

pub enum Recognition {
    Schema,
    /// It is taken for one unless another format is sure of it.
    Likely,
    /// It is another kind of file of this format's tool.
    NotASchema {
        found: &'static str,
        advice: &'static str,
    },
}

/// Each is a schema of its own.
pub struct Parted {
    pub old: String,
    pub new: String,
    /// In halves, for two threads.
    pub common: [String; 2],
}

pub struct Substance<'c> {
    /// The name that the version has in a file of several.
    pub filed_under: Option<String>,
    pub json: Cow<'c, str>,
}

/// What a migration goes by.
pub struct Rewriting<'r> {
    /// The files that could be read.
    pub texts: &'r [Text<'r>],
    pub workspace: &'r Workspace,
    pub upgrade: &'r Upgrade<'r>,
    /// Drop values that have no place in the new version, even if they are not empty.
    pub allow_loss: bool,
    /// The label of the new version, if that is known.
    pub version: Option<&'r str>,
    pub budget: &'r Budget,
}

pub enum Rewritten {
    /// Its changes are shown as a patch too.
    Code(String),
    /// It holds secrets, so no patch is made of it.
    State(String),
}

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error(transparent)]
    Input(#[from] InputError),
    #[error("in {name}: {cause}")]
    InFile { name: String, cause: InputError },
    #[error("the directory holds no .yaml, .yml or .json document, and no .tf file at its top")]
    EmptyFolder,
    #[error("none of the files is a schema")]
    NoSchemaInFolder,
    #[error(
        "both {first} and {second} may be the schema's root; give one of them, or name the root schema.json"
    )]
    SeveralRoots { first: String, second: String },
    #[error("this is {found}, not a schema; {advice}")]
    NotASchema { found: &'static str, advice: &'static str },
    #[error("the format is not recognised: {0}")]
    Unrecognised(String),
    #[error("the file was given as {given}, but it is a {found} schema")]
    WrongFormat { given: String, found: String },
    #[error("{0}")]
    Provider(String),
}

/// Whether a name is that of a JSON or YAML file, and not of a schema for such files.
pub(super) fn is_data_file(name: &str) -> bool {
    [".yaml", ".yml", ".json"].iter().any(|ending| name.ends_with(ending)) && !name.ends_with(".schema.json")
}
