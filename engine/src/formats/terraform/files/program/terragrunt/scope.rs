//! The names and functions of a Terragrunt file. A path is only a name: it leads to a given file or nowhere.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use foldhash::HashMap;

use super::config::{Config, Include, OutputRead, layers};
use super::{Configs, REPOSITORY, UNIT, locate};
use crate::formats::terraform::evaluation::{Scope, Value, evaluate};
use crate::formats::terraform::files::modules::{ancestors, directory, join};
use crate::formats::terraform::files::program::inputs::Inputs;
use crate::formats::terraform::syntax::Expression;
use crate::model::Name;

/// The parts of a file that another may name, and that are not evaluated.
const OTHER_PARTS: [&str; 6] =
    ["dependencies", "dependency", "feature", "generate", "remote_state", "terraform"];

/// A file as one unit reads it.
pub struct Reading<'r> {
    configs: &'r Configs<'r>,
    pub config: Rc<Config>,
    pub name: String,
    /// The folder of the unit.
    unit: &'r str,
    /// The result for each include is none if its file was not given.
    pub includes: Vec<Option<Reading<'r>>>,
    /// One that is being worked out is unknown, which ends a cycle.
    locals: RefCell<HashMap<Name, Value>>,
}

impl<'r> Reading<'r> {
    pub fn new(configs: &'r Configs<'r>, name: &str, unit: &'r str) -> Option<Self> {
        let mut reading = Self::without_includes(configs, name, unit)?;
        // An included file includes no other.
        let include =
            |include: &Include| Self::without_includes(configs, &reading.file(&include.path)?, unit);
        reading.includes = reading.config.includes.iter().map(include).collect();
        reading.locals.take();
        Some(reading)
    }

    fn without_includes(configs: &'r Configs<'r>, name: &str, unit: &'r str) -> Option<Self> {
        let config = configs.get(name)?;
        Some(Self {
            configs,
            config,
            name: name.to_owned(),
            unit,
            includes: Vec::new(),
            locals: Default::default(),
        })
    }

    pub fn value(&self, expression: &Expression) -> Value {
        evaluate(expression, self, self.configs.meter).unwrap_or(Value::UNKNOWN)
    }

    fn file(&self, path: &Expression) -> Option<String> {
        self.configs.locate_file(&self.value(path).spelled()?, self.unit)
    }

    /// The directory of the unit that a path from the folder `from` names.
    pub fn locate_unit(&self, path: &str, from: &str) -> Option<String> {
        locate(path, from, |dir| join(dir, UNIT).is_some_and(|unit| self.configs.has_file(&unit)))
    }

    pub fn reads(&self) -> &[OutputRead] {
        if self.configs.meter.afford(self.config.reads.len()) { &self.config.reads } else { &[] }
    }

    /// Its own, without those of its includes.
    pub fn inputs(&self) -> Inputs {
        let mut inputs = Inputs::default();
        for layer in self.config.inputs.iter().flat_map(|(inputs, _)| layers(inputs)) {
            inputs.lay_under(&match self.value(layer).members() {
                Ok(values) if self.configs.meter.afford(values.len()) => {
                    Inputs { values: values.clone(), ..Inputs::default() }
                }
                _ => Inputs::unknown(),
            });
        }
        inputs
    }

    fn local(&self, name: &str) -> Option<Value> {
        let (name, definition) = self.config.locals.get_key_value(name)?;
        if let Some(known) = self.locals.borrow().get(name) {
            return Some(known.clone());
        }
        self.locals.borrow_mut().insert(name.clone(), Value::UNKNOWN);
        let value = self.value(definition);
        self.locals.borrow_mut().insert(name.clone(), value.clone());
        Some(value)
    }

    /// What another file sees of it.
    pub fn exposed(&self) -> Value {
        if !self.configs.meter.afford(self.config.locals.len()) {
            return Value::UNKNOWN;
        }
        let locals = self.config.locals.keys().filter_map(|name| Some((name.clone(), self.local(name)?)));
        let inputs = self.inputs();
        let is_known = !inputs.has_more && self.includes.is_empty();
        let mut parts = BTreeMap::from(OTHER_PARTS.map(|part| (Name::from(part), Value::UNKNOWN)));
        parts.insert("locals".into(), Value::object(locals.collect()));
        parts.insert("inputs".into(), if is_known { Value::object(inputs.values) } else { Value::UNKNOWN });
        Value::object(parts)
    }

    fn in_parent_folders(&self, name: &str) -> Option<Value> {
        let mut candidates = ancestors(self.unit).skip(1).filter_map(|folder| join(folder, name));
        Some(absolute(&candidates.find(|path| self.configs.has_file(path))?))
    }

    /// The folder of the included file that is being read, or of the only one.
    fn parent(&self) -> Option<&str> {
        match &self.includes[..] {
            [] if directory(&self.name) != self.unit => Some(directory(&self.name)),
            [Some(only)] => Some(directory(&only.name)),
            _ => None,
        }
    }

    fn below_parent(&self) -> Option<&str> {
        Some(self.unit.strip_prefix(self.parent()?)?.trim_start_matches('/'))
    }
}

impl Scope for Reading<'_> {
    fn resolve(&self, names: &[&str]) -> Option<(Value, usize)> {
        let mut includes = self.config.includes.iter().zip(&self.includes);
        match names {
            ["local", name, ..] => Some((self.local(name)?, 2)),
            ["include", name, ..] => {
                let (include, reading) =
                    includes.find(|(one, _)| one.name.as_ref().is_none_or(|own| own == name))?;
                Some((reading.as_ref()?.exposed(), 1 + usize::from(include.name.is_some())))
            }
            _ => None,
        }
    }

    fn call(&self, function: &str, arguments: &[Value]) -> Option<Value> {
        let first = || arguments.first()?.spelled();
        match function {
            "basename" => Some(
                first()?
                    .rsplit_once('/')
                    .filter(|(_, own)| !own.is_empty() && !REPOSITORY.ends_with(own))?
                    .1
                    .into(),
            ),
            "dirname" => {
                let path = first()?;
                path.starts_with('/').then(|| absolute(directory(&path[1..])))
            }
            "find_in_parent_folders" if arguments.is_empty() => self.in_parent_folders(UNIT),
            "find_in_parent_folders" => self.in_parent_folders(&first()?),
            "get_parent_terragrunt_dir" => self.parent().map(absolute),
            "get_path_to_repo_root" | "get_repo_root" => Some(REPOSITORY.into()),
            "get_terragrunt_dir" => Some(absolute(self.unit)),
            "path_relative_from_include" => {
                Some(vec![".."; self.below_parent()?.split('/').count()].join("/").into())
            }
            "path_relative_to_include" => self.below_parent().map(Value::from),
            "read_terragrunt_config" => {
                self.configs.exposed(&self.configs.locate_file(&first()?, self.unit)?)
            }
            _ => None,
        }
    }
}

fn absolute(path: &str) -> Value {
    format!("/{path}").into()
}
