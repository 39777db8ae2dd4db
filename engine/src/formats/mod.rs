//! The formats. Each is one folder behind [`Reader`], and only `table` names them.

mod crd;
mod dependencies;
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

pub use dependencies::{
    Dependency, Finder, Inventory, KeptFile, ReleaseHost, Unclear, Uses, Versions, Wanted, is_branch,
    is_looked_at, looked_at, without_version,
};
pub use differences::Differences;
pub use folders::{Folders, folders_of, pack_folder, within_folders};
pub use projects::{Projects, Requirements};
pub use reader::{
    DocumentType, InstalledDocuments, Neighbours, Parted, ReadError, Reader, Recognition, Rewriting,
    Rewritten, Substance,
};
pub use source::{Hints, Source, gather, is_schema_file, is_whole_folder, pack, part, presumed, read};
pub use table::{FINDERS, Format, PROJECTS};
