//! The values that files give to the variables of a root module.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::terragrunt::{self, Unit};
use super::{Definitions, Program};
use crate::budget::Budget;
use crate::documents::{Recognised, Text, Unreadable, Workspace, decode};
use crate::formats::terraform::evaluation::{Measured, Meter, Value, Variables, evaluate};
use crate::formats::terraform::files::modules::{ancestors, directory, tree_name};
use crate::formats::terraform::files::project::is_installed;
use crate::formats::terraform::files::project::{LOCK_FILE, is_query, is_test};
use crate::formats::terraform::files::{VARIABLES, hcl};
use crate::formats::terraform::syntax::Structure;
use crate::model::Name;
use crate::read::File;

#[derive(Clone, Default)]
pub struct Inputs {
    pub file: Option<u32>,
    pub values: BTreeMap<Name, Value>,
    /// Any other variable may be set too, to a value that is not known.
    pub has_more: bool,
    /// It is a file that is named when the code is run, perhaps along with others.
    pub may_be_combined: bool,
}

/// The `.tfvars` files and Terragrunt configurations among some files.
pub struct InputFiles {
    /// By their names.
    variables: Vec<(String, Inputs)>,
    pub units: Vec<Unit>,
    recognised: HashMap<u32, Recognised>,
    meter: Meter,
}

pub fn may_give_inputs(name: &str) -> bool {
    is_variable_file(name)
        || name.ends_with(".hcl") && !is_test(name) && !is_query(name) && !name.ends_with(LOCK_FILE)
}

fn is_variable_file(name: &str) -> bool {
    name.ends_with(".tfvars") || name.ends_with(".tfvars.json")
}

impl InputFiles {
    pub fn read(files: &[File], budget: &Budget) -> Self {
        let (meter, mut variables, mut recognised) = (Meter::new(budget), Vec::new(), HashMap::default());
        for (file, index) in files.iter().zip(0..).filter(|(file, _)| may_give_inputs(&file.name)) {
            if is_variable_file(&file.name) && !is_installed(&file.name) {
                let values = decode(&file.bytes, budget)
                    .and_then(|text| read_values(&file.name, &Text::new(&text, index), &meter));
                // It may be a template for such a file, so it only keeps the variables from being known.
                let passed_over = |fault: &Unreadable| Unreadable { is_other_kind: true, ..fault.clone() };
                recognised.insert(index, values.as_ref().map(|_| &VARIABLES).map_err(passed_over));
                let (has_more, values) = (values.is_err(), values.unwrap_or_default());
                variables.push((
                    tree_name(&file.name),
                    Inputs { file: Some(index), values, has_more, ..Inputs::default() },
                ));
            } else if file.is_found {
                recognised.insert(index, Err(Unreadable::other_kind(None, "no Terragrunt unit reads it")));
            }
        }
        variables.sort_by(|(a, _), (b, _)| automatic_rank(a).cmp(&automatic_rank(b)));
        let mut units = terragrunt::units(files, budget, &meter, &mut recognised);
        // Terragrunt copies the files of a unit's folder to where the module is run.
        let by_folder: HashMap<String, usize> =
            units.iter().map(|unit| unit.directory.clone()).zip(0..).collect();
        variables.retain(|(name, inputs)| {
            let unit = automatic_rank(name).and(by_folder.get(directory(name)));
            unit.inspect(|&&unit| units[unit].inputs.lay_under(inputs)).is_none()
        });
        Self { variables, units, recognised, meter }
    }

    /// What a file is, if it is one of these.
    pub fn recognised(&self, text: &Text) -> Option<Recognised> {
        self.recognised.get(&text.line(1).file).cloned()
    }
}

fn read_values(name: &str, text: &Text, meter: &Meter) -> Result<BTreeMap<Name, Value>, Unreadable> {
    if name.ends_with(".json") {
        return Ok(text
            .json()?
            .members()
            .iter()
            .map(|(key, value)| (key.clone(), Value::from_tree(value)))
            .collect());
    }
    let mut values = BTreeMap::new();
    hcl::each_structure(text, |structure| match structure {
        Structure::Attribute(given) => {
            values.insert(
                given.name,
                evaluate(&given.value, &Variables::default(), meter).unwrap_or(Value::UNKNOWN),
            );
            Ok(())
        }
        Structure::Block(block) => {
            Err(Unreadable::at(text.position(block.start), "a file of variables holds no blocks"))
        }
    })?;
    Ok(values)
}

/// Where a file comes among those that are read without being named. A later one wins.
fn automatic_rank(name: &str) -> Option<(bool, &str)> {
    let own_name = name.rsplit('/').next()?;
    let stem = own_name.trim_end_matches(".json");
    (stem == "terraform.tfvars" || stem.ends_with(".auto.tfvars"))
        .then(|| (stem != "terraform.tfvars", own_name))
}

impl Inputs {
    pub fn unknown() -> Self {
        Self { has_more: true, ..Self::default() }
    }

    pub fn lay_under(&mut self, later: &Self) {
        if later.has_more {
            self.has_more = true;
            self.values.values_mut().for_each(|value| *value = Value::UNKNOWN);
        }
        self.values.extend(later.values.clone());
    }
}

impl Program {
    /// All modules must have been added. The workspace learns what each of the files is.
    pub fn add_inputs(
        &mut self,
        InputFiles { variables, units, recognised, meter }: InputFiles,
        workspace: &mut Workspace,
    ) {
        // That goes for one that is no text too, as an encrypted one is not.
        recognised.into_iter().for_each(|(file, kind)| workspace.files[file as usize].recognised = kind);
        let (mut automatic, mut named) = (BTreeMap::<String, Inputs>::new(), Vec::new());
        for (name, inputs) in &variables {
            let roots = self.roots_for(name, inputs, &meter);
            if let Some(file) = inputs.file.filter(|_| roots.is_empty() && !inputs.has_more) {
                let cause = "it sets no variable of the code that was given";
                workspace.files[file as usize].recognised = Err(Unreadable::other_kind(None, cause));
            }
            for root in roots {
                if automatic_rank(name).is_some() && directory(name) == root {
                    let all = automatic.entry(root).or_default();
                    all.file = inputs.file;
                    all.lay_under(inputs);
                } else {
                    named.push((root, inputs));
                }
            }
        }
        let affordable = |inputs: &Inputs| {
            if meter.afford(inputs.values.len()) { inputs.clone() } else { Inputs::unknown() }
        };
        let automatic_of = |root: &str| automatic.get(root).map(affordable).unwrap_or_default();
        for (root, inputs) in named {
            let (mut all, inputs) = (automatic_of(&root), Inputs { file: inputs.file, ..affordable(inputs) });
            all.lay_under(&inputs);
            let module = self.module(&root);
            module.note_given(&inputs, &meter);
            module.inputs.push(Inputs { file: inputs.file, may_be_combined: true, ..all });
        }
        for Unit { inputs, module, at, .. } in units {
            if let Some((root, module)) =
                module.as_ref().and_then(|root| Some((root, self.modules.get_mut(root)?)))
            {
                let mut all = module.through_environment(inputs.clone());
                all.lay_under(&automatic_of(root));
                module.inputs.push(all);
            }
            self.units.insert(at.file, inputs);
        }
        for (root, inputs) in automatic {
            let module = self.module(&root);
            if module.inputs.is_empty() {
                module.inputs.push(inputs);
            }
        }
    }

    /// The module in its folder or the nearest above. Failing that, each root that declares all that it sets.
    fn roots_for(&self, name: &str, inputs: &Inputs, meter: &Meter) -> Vec<String> {
        let declared = |module: &Definitions| {
            inputs.values.keys().filter(|name| module.variables.contains_key(*name)).count()
        };
        let nearest = ancestors(directory(name)).find_map(|dir| self.modules.get_key_value(dir));
        match nearest {
            Some((dir, module)) if inputs.has_more || declared(module) > 0 => vec![dir.clone()],
            // One that sets none of its variables is for something else, such as a backend.
            _ if inputs.values.is_empty() || !meter.afford(self.modules.len() * inputs.values.len()) => {
                Vec::new()
            }
            _ => {
                let fits = |module: &Definitions| {
                    module.callers.is_empty() && declared(module) == inputs.values.len()
                };
                self.modules.iter().filter(|(_, module)| fits(module)).map(|(dir, _)| dir.clone()).collect()
            }
        }
    }
}

impl Definitions {
    /// What a variable of this root is given in a run with `inputs`.
    pub(super) fn given(
        &self,
        name: &str,
        inputs: &Inputs,
        default: impl Fn() -> Option<Value>,
    ) -> Option<Value> {
        match (inputs.values.get(name), self.given_anywhere.get(name)) {
            (Some(value), _) => Some(value.clone()),
            _ if inputs.has_more => Some(Value::UNKNOWN),
            (None, Some(other)) if inputs.may_be_combined => Some(Value::one_of([default()?, other.clone()])),
            (None, _) => None,
        }
    }

    fn note_given(&mut self, inputs: &Inputs, meter: &Meter) {
        for (name, value) in &inputs.values {
            let any = self.given_anywhere.entry(name.clone()).or_insert_with(|| value.clone());
            let is_open = matches!(any, Value::Unknown(_)) || !meter.afford(any.size() + value.size());
            *any = if is_open { Value::UNKNOWN } else { Value::one_of([any.clone(), value.clone()]) };
        }
    }

    /// Terragrunt passes values as text, which is what a variable without a type then holds.
    fn through_environment(&self, mut inputs: Inputs) -> Inputs {
        for (name, value) in &mut inputs.values {
            let is_typed = self.variables.get(name).is_some_and(|variable| variable.get("type").is_some());
            if *value == Value::Null || !is_typed && !matches!(value, Value::Text(_)) {
                *value = Value::UNKNOWN;
            }
        }
        inputs
    }
}
