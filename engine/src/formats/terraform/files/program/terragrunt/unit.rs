//! One unit: its own file, laid over those that it includes.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::config::{Merging, OutputRead};
use super::locate;
use super::scope::Reading;
use crate::documents::{Data, Form, Position, Tree};
use crate::formats::terraform::evaluation::Value;
use crate::formats::terraform::files::modules::directory;
use crate::formats::terraform::files::program::inputs::Inputs;
use crate::model::Name;

pub struct Unit {
    pub directory: String,
    pub at: Position,
    /// With none it runs the code beside it, unless a file that was not given names one.
    pub source: Option<Source>,
    /// The directory of the module that it runs, if that is local.
    pub module: Option<String>,
    /// What its inputs take from other units, each with the directory of that unit.
    pub reads: Vec<(String, OutputRead)>,
    pub inputs: Inputs,
    places: HashMap<Name, Position>,
}

pub struct Source {
    /// It is none if it is not known.
    pub text: Option<Name>,
    pub at: Position,
}

impl Unit {
    /// `modules` are the directories that hold code. The result is none for a file that runs nothing.
    pub(super) fn of(own: &Reading, at: Position, modules: &BTreeSet<String>) -> Option<Self> {
        let (folder, layers) = (directory(&own.name), Layers::of(own));
        let source = layers.source();
        let module = match &source {
            Some(source) => {
                source.local_path().and_then(|path| locate(path, folder, |dir| modules.contains(dir)))
            }
            None if modules.contains(folder) => Some(folder.to_owned()),
            None if layers.readings.iter().all(Option::is_some) => return None,
            None => None,
        };
        let (inputs, places) = layers.inputs();
        let (inputs, reads) = (Inputs { file: Some(at.file), ..inputs }, layers.reads(folder));
        Some(Self { directory: folder.to_owned(), at, source, module, reads, inputs, places })
    }

    /// Its inputs as the arguments of a call, with no value in them.
    pub fn arguments(&self) -> Tree {
        let argument = |name: &Name| {
            let at = self.places.get(name).copied().unwrap_or(self.at);
            (name.clone(), Tree { form: Form::Argument, ..Tree::new(at, Data::Unknown(None)) })
        };
        let form = if self.inputs.has_more { Form::Incomplete } else { Form::Shared };
        Tree { form, ..Tree::new(self.at, Data::Map(self.inputs.values.keys().map(argument).collect())) }
    }
}

impl Source {
    pub fn local_path(&self) -> Option<&str> {
        self.text.as_deref().filter(|text| text.starts_with(['.', '/']))
    }
}

struct Layers<'l> {
    /// A later one wins. One is none if its file was not given.
    readings: Vec<Option<&'l Reading<'l>>>,
    /// Collections are merged, and not replaced.
    is_deep: bool,
}

impl<'l> Layers<'l> {
    fn of(own: &'l Reading) -> Self {
        let includes = || own.config.includes.iter().map(|include| include.merging).zip(&own.includes);
        let merged = includes().filter(|(merging, _)| *merging != Merging::None);
        Self {
            readings: merged.map(|(_, reading)| reading.as_ref()).chain([Some(own)]).collect(),
            is_deep: includes().any(|(merging, _)| merging == Merging::Deep),
        }
    }

    /// The one that wins comes first.
    fn given(&self) -> impl Iterator<Item = &'l Reading<'l>> {
        self.readings.iter().rev().flatten().copied()
    }

    fn source(&self) -> Option<Source> {
        self.given().find_map(|reading| {
            let (source, at) = reading.config.source.as_ref()?;
            Some(Source { text: reading.value(source).spelled().as_deref().map(Name::from), at: *at })
        })
    }

    /// With the place of each.
    fn inputs(&self) -> (Inputs, HashMap<Name, Position>) {
        let (mut inputs, mut places) = (Inputs::default(), HashMap::default());
        for reading in &self.readings {
            let mut layer = reading.map_or_else(Inputs::unknown, Reading::inputs);
            for (name, value) in &mut layer.values {
                let has_earlier = inputs.has_more || inputs.values.contains_key(name);
                if self.is_deep && has_earlier && value.spelled().is_none() {
                    *value = Value::UNKNOWN;
                }
                places.extend(
                    reading.and_then(|reading| reading.config.place(name)).map(|at| (name.clone(), at)),
                );
            }
            inputs.lay_under(&layer);
        }
        if self.given().any(|reading| reading.config.passes_variables) {
            inputs.lay_under(&Inputs::unknown());
        }
        (inputs, places)
    }

    fn reads(&self, folder: &str) -> Vec<(String, OutputRead)> {
        let directory_of = |dependency: &Name| {
            let path =
                self.given().find_map(|one| Some(one.value(one.config.dependencies.get(dependency)?)))?;
            self.given().next()?.locate_unit(&path.spelled()?, folder)
        };
        let reads = self.given().flat_map(Reading::reads);
        reads.filter_map(|read| Some((directory_of(&read.dependency)?, read.clone()))).collect()
    }
}
