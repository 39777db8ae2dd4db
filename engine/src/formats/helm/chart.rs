//! The files of a chart, sorted by what Helm does with them.

use serde_json::{Map, Value};

use super::package;
use crate::budget::Budget;
use crate::documents::{Booleans, Text};
use crate::formats::ReadError;
use crate::read::{self, Content, File, InputError, normalise_numbers};

pub const METADATA: &str = "Chart.yaml";
/// Where a chart of the first API version lists its dependencies.
pub const REQUIREMENTS: &str = "requirements.yaml";
pub const VALUES: &str = "values.yaml";
pub const SCHEMA: &str = "values.schema.json";

const MAX_NESTING: usize = 8;

/// The names of its files start within its own folder.
pub struct Chart {
    pub name: String,
    pub metadata: Value,
    pub is_library: bool,
    pub dependencies: Vec<Value>,
    pub values: Value,
    pub schema: Option<File>,
    pub templates: Vec<File>,
    pub crds: Vec<File>,
    /// What templates reach through `.Files`.
    pub other_files: Vec<File>,
    pub subcharts: Vec<Chart>,
}

pub struct Loader<'b> {
    budget: &'b Budget,
    /// How much more the packages within the chart may unpack to.
    room: usize,
}

impl<'b> Loader<'b> {
    pub fn new(budget: &'b Budget) -> Self {
        Self { budget, room: package::MAX_UNPACKED.min(budget.limits.max_file_bytes()) }
    }

    /// `files` are those of an archive.
    pub fn load(&mut self, files: &[File]) -> Result<Chart, ReadError> {
        self.chart(package::contents(files)?, "", 0)
    }

    fn chart(&mut self, files: Vec<File>, folder: &str, nesting: usize) -> Result<Chart, ReadError> {
        let fault = |name: &str, cause| ReadError::InFile { name: format!("{folder}{name}"), cause };
        let budget = self.budget;
        let yaml = |name: &str| match files.iter().find(|file| file.name == name) {
            Some(file) => mapping(&file.bytes, budget).map_err(|cause| fault(name, cause)),
            None => Ok(Map::new().into()),
        };
        let (metadata, requirements, values) = (yaml(METADATA)?, yaml(REQUIREMENTS)?, yaml(VALUES)?);
        let name = metadata["name"].as_str();
        let name = name.ok_or_else(|| fault(METADATA, InputError::at("name", "a chart must have one")))?;
        if nesting > MAX_NESTING {
            return Err(fault(METADATA, InputError::at(name, "charts are nested too deeply")));
        }
        let listed = requirements["dependencies"].as_array().or(metadata["dependencies"].as_array());
        let mut chart = Chart {
            name: name.to_owned(),
            is_library: metadata["type"] == "library",
            dependencies: listed.cloned().unwrap_or_default(),
            metadata,
            values,
            schema: None,
            templates: Vec::new(),
            crds: Vec::new(),
            other_files: Vec::new(),
            subcharts: Vec::new(),
        };

        let mut included: Vec<(String, Vec<File>)> = Vec::new();
        for file in files {
            match file.name.split_once('/') {
                Some(("templates", name)) if name.starts_with('.') => {}
                Some(("templates", _)) => chart.templates.push(file),
                Some(("charts", name)) if name.starts_with(['.', '_']) => {}
                Some(("charts", name)) => match name.split_once('/') {
                    Some((subchart, within)) => {
                        let file = File::new(within, file.bytes.clone());
                        match included.last_mut() {
                            Some((last, files)) if last == subchart => files.push(file),
                            _ => included.push((subchart.to_owned(), vec![file])),
                        }
                    }
                    None if name.ends_with(".tgz") => {
                        let files = self.unpack(&file).map_err(|cause| fault(&file.name, cause))?;
                        included.push((name.to_owned(), files));
                    }
                    None => {}
                },
                Some(("crds", _)) => chart.crds.push(file),
                None if file.name == SCHEMA => chart.schema = Some(file),
                None if [METADATA, VALUES].contains(&file.name.as_str()) => {}
                _ => chart.other_files.push(file),
            }
        }
        for (name, files) in included {
            chart.subcharts.push(self.chart(files, &format!("{folder}charts/{name}/"), nesting + 1)?);
        }
        Ok(chart)
    }

    fn unpack(&mut self, package: &File) -> Result<Vec<File>, InputError> {
        let unpacked = read::decompress_within(&package.bytes, self.room).map_err(|error| match error {
            InputError::TooLarge { .. } => package::too_large(),
            other => other,
        })?;
        self.room -= unpacked.len();
        match Content::new(&unpacked, self.budget)? {
            Content::Tree(files) => package::contents(&files),
            Content::Document(_) => Err(package::no_chart()),
        }
    }
}

/// The first document of a file, as Helm reads YAML.
fn mapping(bytes: &[u8], budget: &Budget) -> Result<Value, InputError> {
    let text = read::decode(bytes)?;
    let documents = Text::new(&text, 0).documents(Booleans::Lenient, budget).map_err(|unreadable| {
        InputError::at(format!("line {}", unreadable.line.unwrap_or(1)), unreadable.cause)
    })?;
    match documents.first() {
        None => Ok(Map::new().into()),
        Some(first) if first.is_map() => Ok(normalise_numbers(first.to_value())),
        Some(first) => Err(InputError::at(format!("line {}", first.at.line), "the file must hold a mapping")),
    }
}
