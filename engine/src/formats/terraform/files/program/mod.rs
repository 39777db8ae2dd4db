//! What a tree of modules defines, kept so that the arguments of a block can be evaluated when a check needs them.

mod drafts;
mod frames;
mod inputs;
mod runs;
mod specimens;
mod terragrunt;

use std::collections::BTreeMap;

use foldhash::HashMap;

pub use inputs::{InputFiles, may_give_inputs};
pub use terragrunt::{Source, Unit};

use self::frames::Session;
use self::inputs::Inputs;
use super::code::Block;
use super::installed::Installation;
use super::instances;
use super::modules::ancestors;
use crate::budget::Budget;
use crate::documents::{self, Data, Evaluate, Tree};
use crate::formats::terraform::evaluation::Value;
use crate::model::Name;

/// A caller in such a folder shows how a module may be used, and not how it is.
const SHOWCASES: [&str; 4] = ["example", "examples", "test", "tests"];
/// What lies in such a folder is there to be called.
const LIBRARY: &str = "modules";

#[derive(Default)]
pub struct Program {
    /// By directory.
    modules: BTreeMap<String, Definitions>,
    /// The directory of each file that holds a block.
    directories: HashMap<u32, String>,
    /// What each Terragrunt unit passes, by its file.
    units: HashMap<u32, Inputs>,
}

#[derive(Default)]
struct Definitions {
    /// The body of each block.
    variables: HashMap<Name, Tree>,
    locals: HashMap<Name, Tree>,
    outputs: HashMap<Name, Tree>,
    calls: HashMap<Name, Tree>,
    /// The directories that each call leads to.
    callees: HashMap<Name, Vec<String>>,
    /// The directory and the name of each call that leads here.
    callers: Vec<(String, Name)>,
    /// For a copy that `init` made, the root module and the address that it was made for.
    installed_for: Option<(String, String)>,
    has_backend: bool,
    /// `init` has installed modules for it.
    is_initialised: bool,
    /// By address, what an instance lacks of its block: how it repeats, and its `dynamic` blocks as they are written.
    unexpanded: HashMap<String, Tree>,
    /// Each set of values that files give to its variables.
    inputs: Vec<Inputs>,
    /// For each variable, any of the values that `.tfvars` files give it.
    given_anywhere: HashMap<Name, Value>,
}

impl Program {
    /// `callee` is the directory of the module that is called.
    pub fn add_call(&mut self, directory: &str, call: &str, callee: String) {
        self.module(&callee).callers.push((directory.to_owned(), call.into()));
        self.module(directory).callees.entry(call.into()).or_default().push(callee);
    }

    pub fn add_installation(&mut self, Installation { directory, root, address, call, .. }: &Installation) {
        self.add_call(&call.0, &call.1, directory.clone());
        self.module(directory).installed_for = Some((root.clone(), address.clone()));
        self.module(root).is_initialised = true;
    }

    /// Takes what only evaluation needs out of the blocks of a module. Its calls must have been added.
    pub fn add_blocks(&mut self, directory: &str, blocks: &mut [Block]) {
        for block in blocks.iter() {
            self.directories.entry(block.body.at.file).or_insert_with(|| directory.to_owned());
        }
        let module = self.module(directory);
        blocks.iter_mut().for_each(|block| module.add(block));
    }

    fn module(&mut self, directory: &str) -> &mut Definitions {
        self.modules.entry(directory.to_owned()).or_default()
    }
}

impl documents::Program for Program {
    fn evaluator(&self, budget: &Budget) -> Box<dyn Evaluate + '_> {
        Box::new(Session::new(self, budget))
    }
}

impl Definitions {
    fn add(&mut self, block: &mut Block) {
        self.unexpanded.extend(instances::unexpanded(block));
        let name = Name::from(block.label(0));
        let emptied = Tree::new(block.body.at, Data::Null);
        let mut take = || std::mem::replace(&mut block.body, emptied.clone());
        match block.kind.as_str() {
            "locals" => {
                if let Data::Map(locals) = take().data {
                    self.locals.extend(locals);
                }
            }
            "variable" => _ = self.variables.insert(name, take()),
            "module" => _ = self.calls.insert(name, take()),
            "output" if !self.callers.is_empty() => {
                self.outputs.extend(take().take("value").map(|value| (name, value)));
            }
            "terraform" => self.has_backend |= block.has_backend(),
            _ => {}
        }
    }

    /// Whether the module in `directory` is run by itself, as far as the files show.
    fn is_root(&self, directory: &str) -> bool {
        // A package that shows how it is used may also wrap itself, and that is no use of it either.
        let is_shown = self.is_shown(directory);
        let is_wrapper = |caller: &str| is_shown && ancestors(caller).any(|above| above == directory);
        let is_used = self
            .callers
            .iter()
            .any(|(caller, _)| showcases(caller) <= showcases(directory) && !is_wrapper(caller));
        let is_run = self.has_backend || self.is_initialised || !self.inputs.is_empty();
        self.installed_for.is_none() && (!is_used || is_run)
    }

    /// Whether such a root is there for callers that are not among the files.
    fn is_published(&self, directory: &str) -> bool {
        let is_shelved = self.inputs.is_empty() && directory.split('/').any(|folder| folder == LIBRARY);
        !self.has_backend && (self.is_shown(directory) || is_shelved)
    }

    fn is_shown(&self, directory: &str) -> bool {
        self.callers.iter().any(|(caller, _)| showcases(caller) > showcases(directory))
    }
}

fn showcases(directory: &str) -> usize {
    directory.split('/').filter(|folder| SHOWCASES.contains(folder)).count()
}
