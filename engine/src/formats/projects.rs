//! What a format can tell of a tree of modules that declare and lock the versions they use.

use crate::budget::Budget;
use crate::changes::Analysis;
use crate::read::File;
use crate::report::ProviderUse;

pub trait Projects: Sync {
    /// What its users call the code.
    fn code_noun(&self) -> &'static str;

    fn is_code(&self, name: &str) -> bool;

    /// The hidden files and folders that belong to a folder of code.
    fn companions(&self) -> &'static [&'static str];

    fn is_project_file(&self, name: &str) -> bool;

    /// Whether the modules agree on what they use.
    fn requirements(&self, files: &[File], budget: &Budget) -> Requirements;
}

pub struct Requirements {
    pub analysis: Analysis,
    /// With no facts from a store yet.
    pub providers: Vec<ProviderUse>,
}
