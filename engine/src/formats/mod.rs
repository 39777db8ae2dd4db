//! The formats. Each is one folder behind [`Reader`], and only `table` names them.

mod crd;
mod differences;
mod folders;
mod helm;
mod json_schema;
mod keywords;
mod projects;
mod pulumi;
mod reader;
mod source;
mod table;
pub mod terraform;

pub use differences::Differences;
pub use folders::{Folders, folders_of, pack_folder, within_folders};
pub use projects::{BumpError, Bumps, LockedVersion, Projects, Requirements, VersionBump};
pub use reader::{
    InstalledDocuments, Neighbours, ReadError, Reader, Recognition, Rewriting, Rewritten, Substance,
};
pub use source::{Hints, Source, gather, is_schema_file, is_whole_folder, pack};
pub use table::{Format, PROJECTS};
